"""One player's games in a row, under a director."""

import dataclasses
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..bt import World
from ..common.errors import OutwitError
from ..models import Director
from .protocol import Game, Scene, find_scene
from .settings import read_settings


@dataclasses.dataclass(frozen=True)
class _Settings:
    director: str | None = None
    """A file to start from, if it exists, and to save to."""
    target: float | None = None
    easiest: float | None = None
    hardest: float | None = None
    response: float | None = None
    pressure: float | None = None
    relief: float | None = None
    swing: float | None = None


class Sitting:
    """Makes the games of any scene that has a `difficulty` setting, and gives each its director's reference.

    A game with a `world` is also steered as it goes on, by its `score` if it has one, through the key "difficulty"
    of the world's board. Settings named like a `Director`'s arguments go to the director, and the rest to the scene.
    """

    def __init__(self, scene: str | Scene, settings: Mapping[str, Any]) -> None:
        names = {field.name for field in dataclasses.fields(_Settings)}
        self._scene = find_scene(scene)
        self._settings = {key: value for key, value in settings.items() if key not in names}
        own = read_settings(_Settings, {key: value for key, value in settings.items() if key in names})
        given = {key: value for key, value in dataclasses.asdict(own).items() if value is not None}
        self._file = given.pop("director", None)
        if self._file and Path(self._file).exists():
            self.director = dataclasses.replace(Director.load(self._file), **given)
        elif own.target is None:
            raise OutwitError("difficulty=adaptive needs the score to hold. Add the setting target=N.")
        else:
            self.director = Director(**given)

    @staticmethod
    def is_asked_for(settings: Mapping[str, Any]) -> bool:
        return str(settings.get("difficulty")).strip().casefold() == "adaptive"

    def make(self, seed: int) -> Game:
        """The next game. Its result, once it is done, goes to the director."""
        return _Directed(
            self._scene.make(seed, self._settings | {"difficulty": self.director.reference}), self.director
        )

    def save(self) -> None:
        """Write the director to the file that the setting `director` names, if any."""
        if self._file:
            self.director.save(self._file)


class _Directed:
    """Stands in for a game, whose other attributes are read and written through it."""

    def __init__(self, game: Any, director: Director) -> None:
        vars(self).update(_game=game, _director=director, _reference=director.reference, _is_judged=False)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._game, name)

    def __setattr__(self, name: str, value: Any) -> None:
        setattr(self._game, name, value)

    @property
    def done(self) -> bool:
        if self._game.done and not self._is_judged:
            vars(self)["_is_judged"] = True
            self._director.finish(self._game.result().get("score"))
        return self._game.done

    def step(self) -> None:
        if isinstance(world := getattr(self._game, "world", None), World):
            world.board["difficulty"] = self._director.during(world.time, getattr(self._game, "score", None))
        self._game.step()

    def result(self) -> dict[str, Any]:
        return {**self._game.result(), "reference": self._reference}
