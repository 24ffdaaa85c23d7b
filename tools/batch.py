"""Playing many games."""

import functools
import json
import numbers
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..common.checks import finite, whole
from ..common.errors import OutwitError
from ..common.files import FilePath
from ..models import Dataset, Director
from ..scenes import Game, Scene, Sitting, find_scene
from .intervals import Interval
from .journal import Journal, identify
from .workers import Jobs, as_finished, executor_for

Progress = Callable[[float], object]

_REQUIRED = ("score", "duration", "outcome")


@dataclass(frozen=True)
class Simulation:
    games: list[dict[str, Any]]
    """Each game's seed and result, in order."""
    director: Director | None = None
    """As it was after the last game, if the difficulty was adaptive."""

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
    return watch(scene, games, seed, settings, jobs, progress, keep, play_out, saves_director=True)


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
    settings = dict(settings or {})
    work = _Work(functools.partial(_record, scene, settings), Dataset._to_bytes, Dataset._from_bytes)
    return Dataset.join(work.run(game_seeds(seed, games), jobs, progress, keep, ("record", scene, settings)))


def game_seeds(seed: int, games: int) -> list[int]:
    """Unrelated for different `seed`s, so that two runs share no games, and exact as JavaScript numbers."""
    words = np.random.SeedSequence(whole(seed, "The seed")).generate_state(
        whole(games, "The number of games", 1), np.uint64
    )
    return [word >> 11 for word in words.tolist()]


def part_of(progress: Progress | None, index: float, count: float) -> Progress | None:
    """The progress of one of several equal stages, reported as that of the whole."""
    return progress and (lambda share: progress((index + share) / count))


def maker(scene: str | Scene, settings: Mapping[str, Any]) -> Callable[[int], Game]:
    """What makes each next game from its seed, under a director if the settings ask for one."""
    return (
        Sitting(scene, settings).make if Sitting.is_asked_for(settings) else functools.partial(_make, scene, settings)
    )


def play_out(game: Game) -> dict[str, Any]:
    while not game.done:
        game.step()
    return dict(game.result())


def watch(
    scene: str | Scene,
    games: int,
    seed: int,
    settings: Mapping[str, Any] | None,
    jobs: Jobs,
    progress: Progress | None,
    keep: FilePath | None,
    watcher: Callable[[Game], dict[str, Any]],
    saves_director: bool = False,
) -> Simulation:
    """`simulate`, with another way to play a game to its end and sum it up."""
    settings, seeds = dict(settings or {}), game_seeds(seed, games)
    about = watcher.__name__, scene, settings
    if not Sitting.is_asked_for(settings):
        make = maker(scene, settings)
        return Simulation(_Work(functools.partial(_play, make, watcher)).run(seeds, jobs, progress, keep, about))
    sitting = Sitting(scene, settings)
    work = _Work(functools.partial(_play, sitting.make, watcher), recall=lambda g: sitting.director.finish(g["score"]))
    results = work.run(seeds, 1, progress, keep, about)
    if saves_director:
        sitting.save()
    return Simulation(results, sitting.director)


def as_json(result: Any) -> bytes:
    return json.dumps(result, default=_plain).encode()


@dataclass(frozen=True)
class _Work:
    """What to do with a seed, and how to store what comes of it."""

    play: Callable[[int], Any]
    encode: Callable[[Any], bytes] = as_json
    decode: Callable[[bytes], Any] = json.loads
    recall: Callable[[Any], object] | None = None
    """Is told of each result that was read back in place of playing."""

    def run(
        self,
        seeds: list[int],
        jobs: Jobs,
        progress: Progress | None,
        keep: FilePath | None,
        about: tuple[str, Any, Any],
    ) -> list[Any]:
        with executor_for(jobs) as executor:
            # The first game runs here: bad settings fail at once, and the workers find the kernels compiled.
            results = {seeds[0]: self.play(seeds[0])}
            with Journal(keep, keep and identify(*about, self.encode(results[seeds[0]]))) as journal:
                for seed, stored in journal.read(seeds[1:]):
                    results[seed] = self.decode(stored)
                    if self.recall:
                        self.recall(results[seed])
                report = progress or (lambda share: None)
                report(len(results) / len(seeds))

                def take(seed: int, result: Any) -> None:
                    results[seed] = result
                    if keep:
                        journal.write(seed, self.encode(result))
                    report(len(results) / len(seeds))

                try:
                    as_finished(self.play, [seed for seed in seeds if seed not in results], executor, take)
                except BaseException as error:
                    vars(error)["finished"] = [results[seed] for seed in seeds if seed in results]
                    raise
        return [results[seed] for seed in seeds]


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


def _plain(value: Any) -> Any:
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    raise OutwitError(f"A game's result may hold numbers, text, lists and dictionaries, not {value!r:.80}.")


def _record(scene: str | Scene, settings: dict[str, Any], seed: int) -> Dataset:
    found: Any = find_scene(scene)
    if not hasattr(found, "record"):
        raise OutwitError(f"{scene} cannot be trained on. Give it record(seed, settings), returning a Dataset.")
    return found.record(seed, dict(settings))
