"""Playing many games."""

import functools
import json
import numbers
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..common.checks import finite, whole
from ..common.errors import OutwitError
from ..common.files import FilePath
from ..models import Dataset, Director
from ..models.dataset import decode_dataset, encode_dataset
from ..scenes import Game, Scene, Sitting, find_scene
from .intervals import Interval
from .runner import Progress, Runner, Work, as_json, running
from .workers import Jobs

_REQUIRED = ("score", "duration", "outcome")
_OUTCOMES_SHOWN = 5


@dataclass(frozen=True)
class Simulation:
    games: list[dict[str, Any]]
    """Each game's seed and result, in order."""
    director: Director | None = None
    """As it was after the last game, if the difficulty was adaptive."""

    def __repr__(self) -> str:
        if not self.games:
            return "Simulation(0 games)"
        outcomes = Counter(game["outcome"] for game in self.games)
        common = [f"{count} {outcome}" for outcome, count in outcomes.most_common(_OUTCOMES_SHOWN)]
        listed = ", ".join([*common, "..."] if len(outcomes) > _OUTCOMES_SHOWN else common)
        director = f"; director at {self.director.reference:.3g}" if self.director else ""
        return f"Simulation({len(self.games)} games: {listed}; score {self.mean():.4g}{director})"

    def mean(self, key: str = "score") -> Interval:
        return Interval.of(game[key] for game in self.games)

    def minus(self, other: "Simulation", key: str = "score") -> Interval:
        """The mean difference between games with the same seed, which is sharper than comparing two means."""
        if [game["seed"] for game in self.games] != [game["seed"] for game in other.games]:
            raise OutwitError("Only runs with the same seed and number of games can be paired.")
        return Interval.of(a[key] - b[key] for a, b in zip(self.games, other.games, strict=True))

    @property
    def summary(self) -> dict[str, Any]:
        """The number of games, the count of each outcome, and the mean of everything that is a number."""
        keys = [key for key in self.games[0] if key not in ("seed", "outcome")]
        numeric = [key for key in keys if all(isinstance(game.get(key), numbers.Real) for game in self.games)]
        outcomes = dict(Counter(game["outcome"] for game in self.games).most_common())
        return {
            "games": len(self.games),
            "outcomes": outcomes,
            **{key: self.mean(key)._asdict() for key in numeric},
            **({"director": self.director.summary} if self.director else {}),
        }


def simulate(
    scene: str | Scene,
    games: int,
    seed: int = 0,
    settings: Mapping[str, Any] | None = None,
    *,
    jobs: Jobs = 1,
    progress: Progress | None = None,
    keep: FilePath | None = None,
) -> Simulation:
    """Play games without a window. Game i has the same seed whatever the settings and whoever plays it.

    With the setting `difficulty="adaptive"` the games are one player's `Sitting`, and are played here, in order.

    Args:
        jobs: A number of processes, or any `concurrent.futures.Executor`. For either, give the scene by name.
        progress: Is called with the share of games done.
        keep: A file for the finished games. The same call then goes on where an interrupted one stopped.
    """
    with running(jobs, progress, keep) as runner:
        return play_games(runner, scene, games, seed, settings)


def record(
    scene: str | Scene,
    games: int,
    seed: int = 0,
    settings: Mapping[str, Any] | None = None,
    *,
    jobs: Jobs = 1,
    progress: Progress | None = None,
    keep: FilePath | None = None,
) -> Dataset:
    """Like `simulate`, but returns the samples that the scene takes for training."""
    with running(jobs, progress, keep) as runner:
        return record_games(runner, scene, games, seed, settings)


def game_seeds(seed: int, games: int) -> list[int]:
    """Unrelated for different `seed`s, so that two runs share no games, and exact as JavaScript numbers."""
    words = np.random.SeedSequence(whole(seed, "The seed")).generate_state(
        whole(games, "The number of games", 1), np.uint64
    )
    return [word >> 11 for word in words.tolist()]


def maker(scene: str | Scene, settings: Mapping[str, Any]) -> Callable[[int], Game]:
    """What makes each next game from its seed, under a director if the settings ask for one."""
    return (
        Sitting(scene, settings).make if Sitting.is_asked_for(settings) else functools.partial(_make, scene, settings)
    )


def play_out(game: Game) -> dict[str, Any]:
    while not game.done:
        game.step()
    return dict(game.result())


def play_games(
    runner: Runner,
    scene: str | Scene,
    games: int,
    seed: int,
    settings: Mapping[str, Any] | None,
    watcher: Callable[[Game], dict[str, Any]] = play_out,
    saves_director: bool = True,
) -> Simulation:
    """`simulate` on a runner. The watcher plays a game to its end and sums it up."""
    settings, seeds = dict(settings or {}), game_seeds(seed, games)
    about = watcher.__name__, scene, settings
    if (in_order := getattr(find_scene(scene), "plays_in_order", None)) and in_order(settings):
        # What a game leaves for the next is in the scene's own files, so no kept result could stand in for it.
        runner = replace(runner.in_order(), keep=None)
    if not Sitting.is_asked_for(settings):
        return Simulation(runner.run(Work(about, functools.partial(_play, maker(scene, settings), watcher)), seeds))
    sitting = Sitting(scene, settings)
    play = functools.partial(_play, sitting.make, watcher)
    results = runner.in_order().run(
        Work(about, play, recall=lambda game: sitting.director.finish(game["score"])), seeds
    )
    if saves_director:
        sitting.save()
    return Simulation(results, sitting.director)


def record_games(
    runner: Runner, scene: str | Scene, games: int, seed: int, settings: Mapping[str, Any] | None
) -> Dataset:
    """`record` on a runner."""
    settings = dict(settings or {})
    decode = functools.partial(decode_dataset, source="A kept game")
    work = Work(("record", scene, settings), functools.partial(_record, scene, settings), encode_dataset, decode)
    return Dataset.join(runner.run(work, game_seeds(seed, games)))


def _make(scene: str | Scene, settings: Mapping[str, Any], seed: int) -> Game:
    return find_scene(scene).make(seed, dict(settings))


def _play(make: Callable[[int], Game], watcher: Callable[[Game], dict[str, Any]], seed: int) -> dict[str, Any]:
    result = watcher(make(seed))
    for key in _REQUIRED:
        if key not in result:
            raise OutwitError(f'The game\'s result has no "{key}". It needs: {", ".join(_REQUIRED)}.')
    for key in ("score", "duration"):
        finite(result[key], f"The {key} of the game with seed {seed}")
    # Through JSON, so that a result is the same whether it was just played or read back. JSON has no infinity.
    return json.loads(as_json({"seed": seed, **result}), parse_constant=lambda name: None)


def _record(scene: str | Scene, settings: dict[str, Any], seed: int) -> Dataset:
    found: Any = find_scene(scene)
    if not hasattr(found, "record"):
        raise OutwitError(f"{scene} cannot be trained on. Give it record(seed, settings), returning a Dataset.")
    return found.record(seed, dict(settings))
