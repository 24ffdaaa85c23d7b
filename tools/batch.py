"""Playing many games."""

import functools
import math
import multiprocessing
import numbers
import statistics
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from ..common.checks import whole
from ..common.errors import OutwitError
from ..models import Dataset
from ..scenes import Scene, find_scene

Progress = Callable[[float], object]

_REQUIRED = ("score", "duration", "outcome")


class Interval(NamedTuple):
    """A mean and its 95% confidence interval, whose ends are None for a single value."""

    mean: float
    low: float | None
    high: float | None

    @classmethod
    def of(cls, values: Iterable[float]) -> Self:
        values = list(map(float, values))
        mean = statistics.fmean(values)
        if len(values) < 2:
            return cls(mean, None, None)
        margin = _t_quantile(len(values) - 1) * statistics.stdev(values) / math.sqrt(len(values))
        return cls(mean, mean - margin, mean + margin)

    def __format__(self, spec: str) -> str:
        spread = "" if self.low is None else f" ({self.low:{spec}} to {self.high:{spec}})"
        return f"{self.mean:{spec}}{spread}"


def _t_quantile(freedom: int) -> float:
    """Student's t at 97.5%: tabled where the Cornish-Fisher series is still off by more than 0.1%."""
    if freedom <= 5:
        return (12.706, 4.303, 3.182, 2.776, 2.571)[freedom - 1]
    z = statistics.NormalDist().inv_cdf(0.975)
    terms = (
        (z**3 + z) / 4,
        (5 * z**5 + 16 * z**3 + 3 * z) / 96,
        (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384,
    )
    return z + sum(term / freedom**power for power, term in enumerate(terms, start=1))


@dataclass(frozen=True)
class Simulation:
    games: list[dict[str, Any]]
    """Each game's seed and result, in order."""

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
        }


def simulate(
    scene: str | Scene,
    games: int,
    seed: int = 0,
    settings: Mapping[str, Any] | None = None,
    jobs: int = 1,
    progress: Progress | None = None,
) -> Simulation:
    """Play games without a window. Game i has the same seed whatever the settings or the number of jobs.

    With several `jobs`, give the scene by name. `progress` is called with the share of games done.
    """
    return Simulation(list(_each_game(_play, scene, games, seed, settings, jobs, progress)))


def record(
    scene: str | Scene,
    games: int,
    seed: int = 0,
    settings: Mapping[str, Any] | None = None,
    jobs: int = 1,
    progress: Progress | None = None,
) -> Dataset:
    """Like `simulate`, but returns the samples that the scene takes for training."""
    return Dataset.join(_each_game(_record, scene, games, seed, settings, jobs, progress))


def game_seeds(seed: int, games: int) -> list[int]:
    """Unrelated for different `seed`s, so that two runs share no games, and exact as JavaScript numbers."""
    words = np.random.SeedSequence(whole(seed, "The seed")).generate_state(
        whole(games, "The number of games", 1), np.uint64
    )
    return [word >> 11 for word in words.tolist()]


def _each_game(
    work: Callable[..., Any],
    scene: str | Scene,
    games: int,
    seed: int,
    settings: Mapping[str, Any] | None,
    jobs: int,
    progress: Progress | None,
) -> Iterator[Any]:
    seeds, play = game_seeds(seed, games), functools.partial(work, scene, dict(settings or {}))
    for done, result in enumerate(_map(play, seeds, min(whole(jobs, "The number of jobs", 1), games - 1)), start=1):
        if progress:
            progress(done / games)
        yield result


def _map(play: Callable[[int], Any], seeds: list[int], jobs: int) -> Iterator[Any]:
    # The first game runs here: bad settings fail at once, and the workers find the kernels compiled.
    yield play(seeds[0])
    if jobs <= 1:
        yield from map(play, seeds[1:])
        return
    pool = ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn"))
    try:
        yield from pool.map(play, seeds[1:], chunksize=min(len(seeds) // (4 * jobs) + 1, 25))
    finally:
        pool.shutdown(cancel_futures=True)


def _play(scene: str | Scene, settings: dict[str, Any], seed: int) -> dict[str, Any]:
    game = (find_scene(scene) if isinstance(scene, str) else scene).make(seed, dict(settings))
    while not game.done:
        game.step()
    result = {key: value.item() if isinstance(value, np.generic) else value for key, value in game.result().items()}
    for key in _REQUIRED:
        if key not in result:
            raise OutwitError(f'The result of {scene} has no "{key}". It needs: {", ".join(_REQUIRED)}.')
    return {"seed": seed, **result}


def _record(scene: str | Scene, settings: dict[str, Any], seed: int) -> Dataset:
    found: Any = find_scene(scene) if isinstance(scene, str) else scene
    if not hasattr(found, "record"):
        raise OutwitError(f"{scene} cannot be trained on. Give it record(seed, settings), returning a Dataset.")
    return found.record(seed, dict(settings))
