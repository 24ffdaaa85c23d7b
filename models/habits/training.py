"""Training habits on logged games, and writing them as ONNX."""

import copy
import tempfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ...common.errors import OutwitError
from ...common.extras import require_extra
from ...common.files import FilePath, write_whole
from ..export import export
from ..info import ModelInfo
from . import predictors
from .learner import KEY, Habits, encoded, outlook

_HELD_OUT = 0.25
# After so many later choices from the same goal, one counts half.
_HALF_LIFE = 30


@dataclass(frozen=True)
class TrainedHabits:
    habits: Habits
    choices: int
    """How many choices the last quarter of the games had, each of which was predicted before it was learned."""
    hits: float
    """The share of those in which the likeliest goal was the one chosen."""
    plain_hits: float
    """The same for the plain guess."""

    def export(self, path: FilePath) -> Path:
        """Write an ONNX file that gives `Habits.chances`, and from which `Habits.load` can go on learning."""
        require_extra("train", "torch", "onnx")
        import onnx

        from .network import NextGoal

        habits, goals = copy.deepcopy(self.habits), range(len(self.habits.places))
        habits.begin()
        first_pull = habits._trust(len(goals))[: predictors.SLOW] @ habits._pulls[: predictors.SLOW]
        module = NextGoal(np.array(habits.places), outlook(habits)[0], float(first_pull))
        features = [f"start_{axis}" for axis in "xyz"[: len(habits.places[0])]]
        features += [f"{flag}_{goal}" for flag in ("last", "open") for goal in goals]
        info = ModelInfo(tuple(features), tuple(f"next_{goal}" for goal in goals))
        with tempfile.TemporaryDirectory() as folder:
            file = onnx.load(str(export(module, Path(folder, "draft.onnx"), info)))
        file.metadata_props.add(key=KEY, value=encoded(habits))
        return write_whole(path, file.SerializeToString())


def train_habits(habits: Habits, games: Iterable[Iterable[Any]], starts: Sequence[Any] | None = None) -> TrainedHabits:
    """A copy of some habits that has learned these games, and has a memory that torch has fitted to all it remembers.

    That memory never fades. It is trusted by how it predicts the last quarter of the games when fitted to the rest.

    Args:
        games: For each, oldest first, the goals in the order of their visits.
        starts: Where the player began each.
    """
    require_extra("train", "torch")
    visits, habits = list(map(habits._checked_game, games)), copy.deepcopy(habits)
    if starts is not None and len(starts) != len(visits):
        raise OutwitError(f"There are {len(visits)} games and {len(starts)} starts. Give a start for each game.")
    if not any(visits):
        raise OutwitError("The games have no visit to a goal, so there is nothing to learn. Log more play.")
    logs = list(zip(visits, [None] * len(visits) if starts is None else starts, strict=True))
    cut, hits = len(logs) - max(round(_HELD_OUT * len(logs)), 1), []
    for game, start in logs[:cut]:
        habits.learn(game, start)
    _fit(habits)
    for game, start in logs[cut:]:
        hits += _learn_and_test(habits, game, start)
    _fit(habits)
    ours, plain = np.mean(hits, axis=0).tolist() if hits else (0.0, 0.0)
    return TrainedHabits(habits, len(hits), ours, plain)


def _learn_and_test(habits: Habits, game: list[int], start: Any) -> list[tuple[float, float]]:
    """For each choice, whether the habits and the plain guess had it as their likeliest. A tie counts as a share."""
    plain, hits = Habits(habits.places, habits.near, habits.once), []
    habits.begin(start)
    for goal in game:
        plain._start, plain._visits = habits._start, habits._visits
        ours, theirs = (np.isclose(chances, chances.max()) for chances in (habits.chances(), plain.chances()))
        hits.append((ours[goal] / ours.sum(), theirs[goal] / theirs.sum()))
        habits.visit(goal)
    habits.begin()
    return hits


def _fit(habits: Habits) -> None:
    from .network import fitted

    count, lengths = len(habits.places), list(map(len, habits._choices))
    gaps = np.vstack([habits._distances / habits._gap, np.zeros(count)])
    chosen, was_open = predictors.as_arrays([each for row in habits._choices for each in row], count)
    worth = np.concatenate([0.5 ** (np.arange(length)[::-1] / _HALF_LIFE) for length in lengths])
    odds = fitted(gaps, np.repeat(np.arange(count + 1), lengths), chosen, was_open, worth)
    habits._trained = tuple(map(tuple, odds.tolist()))
