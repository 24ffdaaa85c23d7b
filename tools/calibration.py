"""Finding reference values that feel evenly spaced."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from ..common.checks import Floats, positive, whole
from ..common.errors import OutwitError
from ..common.files import FilePath
from ..models import Model
from ..models.export import copy_with_levels
from ..scenes import Scene, find_scene
from .batch import Simulation, play_games
from .intervals import Interval
from .runner import Progress, running
from .workers import Jobs

_NAMES = {2: ("easy", "hard"), 3: ("easy", "medium", "hard"), 5: ("easiest", "easy", "medium", "hard", "hardest")}
_SWEEP = 9
# Predictions fall by a factor for each sample of delay, so the sweep is even on a log scale, down to this share.
_LOWEST = 0.004
_REFINEMENTS = 2


@dataclass(frozen=True)
class Calibration:
    model: Path
    levels: dict[str, float]
    """Reference values by name, from the highest score to the lowest."""
    expected: dict[str, float]
    """The score that each level should give."""
    curve: dict[float, Interval] = field(repr=False)
    """The score at each reference that was tried, over all players."""
    by_player: dict[str, dict[float, float]] = field(repr=False)

    def export(self, path: FilePath) -> Path:
        """Write a copy of the model that has these levels."""
        return copy_with_levels(self.model, path, self.levels)


def calibrate(
    scene: str | Scene,
    levels: int | Sequence[str] = 5,
    games: int = 300,
    seed: int = 0,
    settings: Mapping[str, Any] | None = None,
    *,
    jobs: Jobs = 1,
    progress: Progress | None = None,
    keep: FilePath | None = None,
    players: Sequence[str] = (),
    highest: float = 1.0,
) -> Calibration:
    """Try values of the setting `difficulty`, and choose those whose mean scores are evenly spaced.

    The model is that of the setting `model`, or else the scene's default. Other arguments are as for `simulate`.

    Args:
        levels: How many, or their names from easy to hard. The easiest is the one with the highest score.
        games: For each reference value and player.
        players: Values of the setting `player` to average over.
        highest: The largest reference to try: the most that the model predicts.
    """
    names, settings, highest = _names(levels), dict(settings or {}), positive(highest, "highest")
    model = model_of(scene, settings)
    if model is None:
        raise OutwitError("Name the model to calibrate, with the setting model=FILE.onnx.")
    casts = {player: {"player": player} for player in players} or {"": {}}
    runs: dict[float, dict[str, Simulation]] = {}
    stages = (_SWEEP + 1 + _REFINEMENTS * (len(names) - 2)) * len(casts)
    references = [0.0, *map(_rounded, np.geomspace(_LOWEST * highest, highest, _SWEEP))]
    scores, expected = {}, []
    with running(jobs, progress, keep) as runner:
        for _ in range(1 + _REFINEMENTS):
            for reference in (each for each in references if each not in runs):
                runs[reference] = {}
                for player, cast in casts.items():
                    stage = runner.stage(sum(map(len, runs.values())), stages)
                    changed = settings | cast | {"difficulty": reference}
                    runs[reference][player] = play_games(stage, scene, games, seed, changed)
            scores = {reference: _scores(runs[reference]) for reference in sorted(runs)}
            references, expected = _evenly_spaced(scores, len(names), _LOWEST * highest)
    return Calibration(
        model.path,
        dict(zip(names, references, strict=True)),
        dict(zip(names, expected, strict=True)),
        {reference: Interval.of(values) for reference, values in scores.items()},
        {player: {each: runs[each][player].mean().mean for each in scores} for player in players},
    )


def model_of(scene: str | Scene, settings: Mapping[str, Any]) -> Model | None:
    default = getattr(find_scene(scene), "default_model", None)
    path = settings.get("model") or (default and default(settings))
    return Model.load(path) if path else None


def _names(levels: int | Sequence[str]) -> Sequence[str]:
    if isinstance(levels, int):
        return _NAMES.get(whole(levels, "The number of levels", 2)) or [f"level {i + 1}" for i in range(levels)]
    if isinstance(levels, str) or len(levels) < 2 or len(set(levels)) < len(levels) or not all(levels):
        raise OutwitError(f"Levels need two or more different names, from easy to hard, not {levels!r:.80}.")
    return levels


def _scores(by_player: Mapping[str, Simulation]) -> Floats:
    """For each seed, the mean over the players."""
    return np.array([[game["score"] for game in run.games] for run in by_player.values()], np.float64).mean(axis=0)


def _evenly_spaced(scores: Mapping[float, Floats], count: int, offset: float) -> tuple[list[float], list[float]]:
    """References and their scores, from the highest score to the lowest."""
    references, table = np.array(list(scores)), np.array(list(scores.values()))
    means = table.mean(axis=1)
    top, bottom = int(means.argmax()), int(means.argmin())
    spread = Interval.of(table[top] - table[bottom])
    # The highest and lowest of many noisy means are bound to differ, so they must clear twice the usual margin.
    if spread.low is None or spread.mean <= 2 * (spread.mean - spread.low):
        raise OutwitError(
            f"The score stays between {means[bottom]:.3g} and {means[top]:.3g} at every reference, which is within "
            "the noise. Play more games, or check that the scene passes its setting difficulty to the model's query."
        )
    rising = slice(None, None, 1 if bottom < top else -1)
    places, fitted = np.log(references + offset)[rising], _never_falling(means[rising])
    wanted = np.linspace(fitted[-1], fitted[0], count)
    found = np.interp(wanted, fitted, places)
    found[0], found[-1] = places[-1], places[0]
    return [_rounded(round(math.exp(each) - offset, 12)) for each in found], wanted.tolist()


def _never_falling(values: Floats) -> Floats:
    """The nearest sequence, in least squares, that has no dips: neighbours that are out of order are pooled."""
    pools: list[list[float]] = []
    for value in values.tolist():
        pools.append([value])
        while len(pools) > 1 and np.mean(pools[-2]) > np.mean(pools[-1]):
            pools[-2:] = [pools[-2] + pools[-1]]
    return np.array([np.mean(pool) for pool in pools for _ in pool], np.float64)


def _rounded(reference: float) -> float:
    return abs(float(f"{reference:.3g}"))
