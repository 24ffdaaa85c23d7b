"""The system that watches the source of a world's trees."""

import functools
import logging
import time
import traceback
from pathlib import Path
from typing import Any, final

from ... import bt
from ...bt.state.handover import Handover
from ...bt.state.notes import Notes
from ...bt.trees.factories import name_of, with_arguments
from ...bt.world import engine_of
from ...common.text import printable
from .patching import Patch, Sources

_LOOK_EVERY = 0.25
_log = logging.getLogger("outwit")


@final
class Reloader:
    """Swaps a world's running trees when their source is saved. It adds itself to the world as a system."""

    name = "reload"

    def __init__(self, world: bt.World) -> None:
        self.error: str | None = None
        """Why the files as they are now cannot be used, with the file and the line."""
        self.reloads = 0
        self.notes: list[str] = []
        """What the last reload could not keep."""
        self._world, self._sources, self._look_at = world, Sources(), 0.0
        self._successors: dict[int, tuple[Any, Any]] = {}
        self._factories: dict[int, Any] = {}
        self._forgiven = 0
        world.add_system(self)
        self._take_in_newcomers()

    @property
    def files(self) -> list[Path]:
        return [source.path for source in self._sources.all.values()]

    def step(self, world: bt.World, dt: float) -> None:
        if (now := time.monotonic()) >= self._look_at:
            self._look_at = now + _LOOK_EVERY
            self.check()

    def check(self) -> bool:
        """Look at the files now, as for a game that is paused. Returns whether the trees were swapped."""
        self._take_in_newcomers()
        if not [source for source in self._sources.all.values() if source.has_been_saved()]:
            return False
        engine = engine_of(self._world)
        trees = [tree for tree in engine.thinking.trees.values() if self._sources.of(tree.factory)]
        patch = Patch(self._sources, {id(tree.factory): tree.factory for tree in trees}.values())
        successors = dict(self._successors)
        try:
            is_swapped = self._swap(trees, patch)
        except Exception as error:
            self._successors, self.error = successors, self._describe(error)
            _log.error("%s. The old trees go on.", self.error)
            return False
        patch.accept()
        self._sources.follow_imports()
        self.error, self.reloads = None, self.reloads + is_swapped
        return is_swapped

    def close(self) -> None:
        if self._world.systems.get(self.name) is self:
            self._world.remove_system(self.name)

    def _take_in_newcomers(self) -> None:
        """The game may still spawn with a factory that it imported before a reload."""
        trees = list(engine_of(self._world).thinking.trees.values())
        known, self._factories = self._factories, {id(tree.factory): tree.factory for tree in trees}
        for key in [each for each in self._factories if each not in known]:
            self._sources.watch(factory := self._factories[key])
            if (latest := self._latest(factory)) is not factory:
                del self._factories[key]
                for tree in [each for each in trees if each.factory is factory]:
                    engine_of(self._world).replace_tree(tree.agent, latest)

    def _swap(self, trees: list[Any], patch: Patch) -> bool:
        engine, handovers = engine_of(self._world), []
        try:
            handovers = [Handover(engine, tree) for tree in trees]
            if not patch.apply():
                return False
            self._successors |= patch.successors
            latest = {id(tree.factory): self._latest(tree.factory) for tree in trees}
            for tree, handover in zip(trees, handovers, strict=True):
                handover.prepare(latest[id(tree.factory)])
        except Exception:
            patch.undo()
            for handover in handovers:
                handover.cancel()
            raise
        notes = Notes()
        for tree, handover in zip(trees, handovers, strict=True):
            handover.finish(name_of(tree.factory), notes)
        self.notes = list(notes.all)
        self._factories = {}
        self._revive()
        return True

    def _revive(self) -> None:
        """Those that an error has disabled get another chance."""
        errors = self._world.errors
        for error in errors[self._forgiven :]:
            error.agent.enabled = True
        self._forgiven = len(errors)

    def _latest(self, value: Any) -> Any:
        if isinstance(value, functools.partial) and id(value) not in self._successors:
            updated, function = with_arguments(value, self._latest), self._latest(value.func)
            return updated if function is value.func else functools.partial(function, *updated.args, **updated.keywords)
        seen = set()
        while id(value) in self._successors and id(value) not in seen:
            seen.add(id(value))
            value = self._successors[id(value)][1]
        return value

    def _describe(self, error: Exception) -> str:
        if isinstance(error, SyntaxError) and error.filename:
            return printable(f"{Path(error.filename).name}, line {error.lineno}: {error.msg}")
        frames = [
            each for each in traceback.extract_tb(error.__traceback__) if Path(each.filename).resolve() in self.files
        ]
        place = f"{Path(frames[-1].filename).name}, line {frames[-1].lineno}: " if frames else ""
        return printable(f"{place}{type(error).__name__}: {error}".rstrip("."))
