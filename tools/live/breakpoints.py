"""Noticing that a node starts, succeeds or fails, or that a board key changes. Only what is watched pays for it."""

import contextlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from py_trees.common import Status

from ... import bt
from ...bt.trees.children import tree_of
from ...bt.trees.shims.clients import UUID
from ...common.checks import one_of
from ...common.errors import OutwitError

MOST_BREAKPOINTS = 32
_ENDINGS = {"succeeds": Status.SUCCESS, "fails": Status.FAILURE}

Path = tuple[tuple[str, int], ...]
"""From the root down, each name with how many earlier siblings have it too. It outlasts most edits of a tree."""


@dataclass(frozen=True)
class Breakpoint:
    agent: int | None
    """None for every agent."""
    event: str
    path: Path = ()
    key: str = ""

    def __str__(self) -> str:
        return f"{self.path[-1][0] if self.path else self.key} {self.event}"


class Breakpoints:
    """`on_hit` is called in the middle of a step, which goes on to its end."""

    def __init__(self, on_hit: Callable[[bt.Agent, Breakpoint], None]) -> None:
        self.all: dict[int, Breakpoint] = {}
        self._on_hit, self._count = on_hit, 0
        self._armed: dict[bt.Agent, tuple[Any, contextlib.ExitStack]] = {}

    def add_at_node(self, agent: bt.Agent, place: int, name: str, event: str, everyone: bool) -> None:
        """`place` counts nodes with parents first."""
        paths = list(paths_in(agent.root))[place : place + 1]
        if not paths or paths[0][-1][0] != UUID.sub("", name):
            raise OutwitError(f'The tree of {agent!r} has changed, and "{name:.40}" has moved. Go to the present.')
        one_of(event, "An event", ("starts", *_ENDINGS))
        self._add(Breakpoint(None if everyone else agent.id, event, paths[0]))

    def add_at_key(self, agent: bt.Agent, key: str, everyone: bool) -> None:
        self._add(Breakpoint(None if everyone else agent.id, "changes", key=key))

    def remove(self, number: int) -> None:
        self.all.pop(number, None)
        self.disarm()

    def arm(self, world: bt.World) -> None:
        """Before each step, since agents come and go and their trees are replaced."""
        owners = {each.agent for each in self.all.values()}
        for agent in world.agents if None in owners else [world.entities.get(id) for id in owners if id is not None]:
            if not isinstance(agent, bt.Agent):
                continue
            shape = [*agent.root.iterate()] if tree_of(agent.root).edited else agent.root
            if agent not in self._armed or self._armed[agent][0] != shape:
                self._disarm(agent)
                self._armed[agent] = shape, self._traps_for(agent)
        for agent in [each for each in self._armed if not each.alive]:
            self._disarm(agent)

    def disarm(self) -> None:
        for agent in list(self._armed):
            self._disarm(agent)

    def _add(self, breakpoint: Breakpoint) -> None:
        if len(self.all) >= MOST_BREAKPOINTS:
            raise OutwitError(f"There are {MOST_BREAKPOINTS} breakpoints already. Remove one.")
        if breakpoint not in self.all.values():
            self._count += 1
            self.all[self._count] = breakpoint
            self.disarm()

    def _disarm(self, agent: bt.Agent) -> None:
        if armed := self._armed.pop(agent, None):
            armed[1].close()

    def _traps_for(self, agent: bt.Agent) -> contextlib.ExitStack:
        traps, nodes, seen = contextlib.ExitStack(), paths_in(agent.root), _Sightings(agent, self._on_hit)
        own = [each for each in self.all.values() if each.agent in (None, agent.id)]
        for each in own:
            if not each.path:
                traps.callback(agent.board.observe(each.key, lambda *_, each=each: self._on_hit(agent, each)))
            elif each.path in nodes:
                traps.enter_context(_after_ticks(nodes[each.path], seen.watcher(each)))
        if any(each.path in nodes for each in own):
            traps.enter_context(_after_ticks(agent.root, seen.end_tick))
        return traps


class _Sightings:
    """A condition may succeed on every tick, so of such a run only the first tick counts."""

    def __init__(self, agent: bt.Agent, on_hit: Callable[[bt.Agent, Breakpoint], None]) -> None:
        self._agent, self._on_hit = agent, on_hit
        self._now: set[Breakpoint] = set()
        self._before: set[Breakpoint] = set()

    def watcher(self, breakpoint: Breakpoint) -> Callable[[Status, Status], None]:
        ending = _ENDINGS.get(breakpoint.event)

        def note(old: Status, new: Status) -> None:
            if old is not Status.RUNNING if ending is None else new is ending:
                self._now.add(breakpoint)
                if breakpoint not in self._before:
                    self._on_hit(self._agent, breakpoint)

        return note

    def end_tick(self, old: Status, new: Status) -> None:
        self._before, self._now = self._now, set()


def paths_in(node: Any, path: Path = ()) -> dict[Path, Any]:
    """Every node by its path, parents first."""
    path = path or ((UUID.sub("", node.name), 0),)
    found, names = {path: node}, []
    for child in node.children:
        name = UUID.sub("", child.name)
        found |= paths_in(child, (*path, (name, names.count(name))))
        names.append(name)
    return found


@contextlib.contextmanager
def _after_ticks(node: Any, tell: Callable[[Status, Status], None]) -> Iterator[None]:
    """Tell a node's status before and after each tick, whether that comes as our direct call or as py_trees' own."""
    run, tick, is_inside, is_on = node._bt_run, node.tick, False, True

    def watched_run() -> Status:
        nonlocal is_inside
        old, is_inside = node.status, True
        try:
            new = run()
        finally:
            is_inside = False
        if is_on:
            tell(old, new)
        return new

    def watched_tick() -> Iterator[Any]:
        # A parent stops reading once the node has yielded itself.
        old = node.status
        for visited in tick():
            if visited is node and is_on and not is_inside:
                tell(old, node.status)
            yield visited

    ours = {"_bt_run": watched_run, "tick": watched_tick}
    own = {name: vars(node)[name] for name in ours if name in vars(node)}
    vars(node).update(ours)
    try:
        yield
    finally:
        is_on = False
        # A `Profile` may have wrapped ours since, and will put it back.
        for name in [name for name in ours if vars(node).get(name) is ours[name]]:
            del vars(node)[name]
            vars(node).update({name: own[name]} if name in own else {})
