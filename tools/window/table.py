"""A person's games one after another, and the files that come of them. It knows nothing of windows."""

import secrets
import warnings
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np

from ... import bt
from ...common.errors import OutwitError
from ...common.files import FilePath
from ...scenes import Action, Controls, Scene, Sitting, find_scene
from ..batch import game_seeds, maker
from ..live.workbench import Workbench
from ..playtests import add_to_playtest, read_playtest
from ..tracks import Tracks


class Table:
    game: Any
    controls: Controls
    workbench: Workbench | None = None

    def __init__(
        self,
        scene: str | Scene,
        seed: int,
        settings: Mapping[str, Any],
        playtest: FilePath | None = None,
        keep_play: FilePath | None = None,
        recording: FilePath | None = None,
    ) -> None:
        self.name = scene if isinstance(scene, str) else "Outwit"
        self._scene: Any = find_scene(scene)
        self._seed, self._settings = seed, settings
        self._playtest, self._keep_play, self._recording = playtest, keep_play, recording
        self._sitting = Sitting(scene, settings) if Sitting.is_asked_for(settings) else None
        self._games, self._recorder, self._is_open = 0, None, False
        if playtest and (self._sitting or not hasattr(self._scene, "ENEMIES")):
            raise OutwitError("A playtest draws from the scene's ENEMIES, and cannot be adaptive. Try hide-and-seek.")
        if playtest and Path(playtest).exists():
            read_playtest(playtest)
        for enemy in self._scene.ENEMIES.values() if playtest else ():
            self._scene.make(seed, {**settings, **enemy})
        self.next_game()

    @property
    def is_blind(self) -> bool:
        return self._playtest is not None

    @property
    def dials(self) -> Sequence[Action]:
        """None while the difficulty is secret, or is the director's to set."""
        return () if self.is_blind or self._sitting else self.controls.dials

    def next_game(self) -> None:
        self._put_away()
        self._games += 1
        seed, self._played_with = game_seeds(self._seed, self._games)[-1], dict(self._settings)
        if self.is_blind:
            self._enemy = str(np.random.default_rng(seed).choice(list(self._scene.ENEMIES)))
            self._played_with |= self._scene.ENEMIES[self._enemy]
        self.game = (self._sitting.make if self._sitting else maker(self._scene, self._played_with))(seed)
        self.controls = self._scene.controls(self.game) if hasattr(self._scene, "controls") else Controls()
        if (self._keep_play and not self.controls.keep) or (self.is_blind and not self.controls.avatar):
            raise OutwitError("Only a person's games of hide-and-seek or raid, or of a scene like them, can be kept.")
        self._tracks, self._is_open, self._game_seed = Tracks(self.game), True, seed
        self.needs_rating = self.is_blind
        self._recorder = None
        if self.workbench:
            self.workbench.watch(self.world)

    def open_workbench(self) -> Workbench:
        """It follows from game to game."""
        if self.is_blind:
            raise OutwitError("The workbench would show which enemy a playtest has drawn. Leave one of the two out.")
        self.workbench = Workbench(self.world)
        return self.workbench

    def may_step(self) -> bool:
        return self.workbench is None or self.workbench.may_step()

    @property
    def world(self) -> bt.World:
        if not isinstance(world := getattr(self.game, "world", None), bt.World):
            raise OutwitError(f"A game of {self.name} cannot be shown. Give it its bt.World as the attribute `world`.")
        return world

    def step(self) -> None:
        # Not before the first step, or a game that was never begun would replace the one before it.
        if self._recording and not self._recorder:
            self._recorder = bt.Recorder(self.world, self._recording)
        self.game.step()
        self._tracks.note()
        if self.game.done:
            self._put_away()

    def rate(self, felt: str) -> None:
        facts = {"enemy": self._enemy, "felt": felt, "seed": self._game_seed}
        settings = {key: str(value) for key, value in self._played_with.items() if value is not None}
        add_to_playtest(self._playtest or "", {**facts, "settings": settings, **self._tracks.result()})
        self.needs_rating = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self.workbench:
            self.workbench.close()
        self._put_away()

    def _put_away(self) -> None:
        """As soon as a game is over or is left, so that a crash later loses nothing of it."""
        if not self._is_open:
            return
        self._is_open = False
        if self._recorder:
            self._recorder.close()
        if self._keep_play and self.controls.keep and self.world.steps:
            self._keep(self.controls.keep, Path(self._keep_play))
        if self._sitting:
            self._sitting.save()

    def _keep(self, keep: Callable[[Path], object], path: Path) -> None:
        try:
            keep(path)
        except OutwitError as error:
            keep(spare := path.with_stem(f"{path.stem}-{secrets.token_hex(2)}"))
            self._keep_play = spare
            warnings.warn(f"{error} Your play is kept in {spare} instead.", stacklevel=1)
