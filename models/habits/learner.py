"""One player's habits."""

import functools
import itertools
import json
import math
import numbers
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Self

import numpy as np

from ...common.checks import Floats, Point, as_position, finite, number, positive, whole
from ...common.errors import OutwitError
from ...common.files import FilePath, check_version, existing, parse_json, read_versioned, write_whole
from ..session import open_session
from . import predictors
from .predictors import Choice

FORMAT = 1
KEY = "outwit_habits"
MAX_GOALS = 64

# The tag of an ONNX file's first field, its IR version. No text starts with it.
_ONNX_START = b"\x08"
_UNJUDGED = (0.0,) * len(predictors.NAMES)


@dataclass(eq=False, repr=False)
class Habits:
    """Where one player goes next, learned from the order of its visits to some goals. It needs only numpy.

    Each visit first tests the plain guess and several memories, and only then is learned from. They have their say by
    how well they have lately predicted. A goal is given by its index, its place, or anything with that position.

    Args:
        places: The goals: points, or anything with a position, which is read now.
        near: The plain guess: each so much straight distance halves a goal's chance.
        once: The player never goes back to a goal within a game, as for things that it picks up.
    """

    places: Any
    near: float = math.inf
    once: bool = False

    games: int = field(default=0, kw_only=True)
    """How many games it has learned a visit from."""
    _start: Point | None = field(default=None, kw_only=True)
    _visits: tuple[int, ...] = field(default=(), kw_only=True)
    """In this game. Without `once`, only the last."""
    _choices: Any = field(default=(), kw_only=True)
    """The latest from each goal, and then the first ones of the latest games."""
    _first_losses: tuple[float, ...] = field(default=_UNJUDGED, kw_only=True)
    _later_losses: tuple[float, ...] = field(default=_UNJUDGED, kw_only=True)
    _trained: Any = field(default=(), kw_only=True)
    """The logarithms of the weights that torch found, as for `_choices`."""

    def __post_init__(self) -> None:
        self.places, self.once = _checked_places(self.places), bool(self.once)
        self.near = math.inf if number(self.near, "near") == math.inf else positive(self.near, "near")
        count = len(self.places)
        self.games, self._start = whole(self.games, "games"), self._point(self._start)
        self._visits = tuple(map(self._index, self._visits))
        rows = self._choices or [()] * (count + 1)
        self._choices = [tuple(self._checked_choice(*each) for each in row) for row in rows]
        self._first_losses, self._later_losses = (
            _numbers(each, len(_UNJUDGED)) for each in (self._first_losses, self._later_losses)
        )
        self._trained = tuple(_numbers(row, count) for row in self._trained)
        if len(self._choices) != count + 1 or len(self._trained) not in (0, count + 1):
            raise OutwitError(f"Habits of {count} goals have {count + 1} rows of choices and of weights.")

    def learn(self, visits: Iterable[Any], start: Any = None) -> None:
        """From a whole game: the goals in the order of their visits, and where the player began, if that is known."""
        goals = self._checked_game(visits)
        self.begin(start)
        for goal in goals:
            self.visit(goal)
        self.begin()

    def begin(self, start: Any = None) -> None:
        """A new game starts, with the player at this place if that is known."""
        self._start, self._visits = self._point(start), ()

    def visit(self, goal: Any, closed: Iterable[Any] = ()) -> None:
        """The player has reached a goal. `closed` lists any that it could not have chosen, such as locked ones.

        Staying at the same goal is no visit.
        """
        goal, row = self._index(goal), self._row
        if goal == row:
            return
        if goal in (ruled_out := self._closed(closed)):
            raise OutwitError(f"Goal {goal} is closed, or was visited with once=True. Call begin() for a new game.")
        choice = Choice(goal, ruled_out)
        if self._visits:
            self._later_losses = predictors.judged(self._later_losses, self._rivals(row), choice)
        else:
            self._first_losses = predictors.judged(self._first_losses, self._rivals(row), choice)
            self.games += 1
        self._choices[row] = (*self._choices[row], tuple(choice))[-predictors.REMEMBERED :]
        self._memories.pop(row, None)
        self._visits = (*self._visits, goal) if self.once else (goal,)

    def chances(self, after: Any = None, closed: Iterable[Any] = ()) -> Floats:
        """For each goal, the chance that it is next: in this game so far, or `after` a goal. All 0 if none is open."""
        row = self._row if after is None else self._index(after)
        ruled_out = self._closed(closed) if after is None else {row, *map(self._index, closed)}
        if len(ruled_out) == len(self.places):
            return np.zeros(len(self.places))
        return predictors.shares(self._odds(row), ruled_out)

    @property
    def trust(self) -> float:
        """From 0 to 1: how much of the say its memories of this player have, against guesses by distance alone."""
        return float(self._trust(0)[predictors.SLOW :].sum())

    def save(self, path: FilePath) -> Path:
        return write_whole(path, encoded(self).encode())

    @classmethod
    def load(cls, path: FilePath) -> Self:
        """From a file of `save`, or an ONNX file of `train_habits`. Either goes on learning, without torch."""
        with existing(path, "habits file").open("rb") as file:
            is_onnx = file.read(1) == _ONNX_START
        if not is_onnx:
            return cls._from(read_versioned(path, KEY, FORMAT, "habits file"), path)
        metadata = open_session(Path(path)).get_modelmeta().custom_metadata_map
        stored = parse_json(metadata.get(KEY, "0"), path)
        if not isinstance(stored, dict):
            raise OutwitError(f"{path} is a model, but not of habits. Train one with models.train_habits.")
        check_version(stored.pop(KEY, None), FORMAT, path)
        return cls._from(stored, path)

    def __repr__(self) -> str:
        return f"Habits({len(self.places)} goals, {self.games} games, trust {self.trust:.2f})"

    @classmethod
    def _from(cls, stored: Mapping[str, Any], path: FilePath) -> Self:
        try:
            given = {each.name: stored[each.name.lstrip("_")] for each in fields(cls)}
            given["near"] = math.inf if given["near"] is None else given["near"]
            return cls(**given)
        except (KeyError, TypeError, ValueError, OutwitError) as error:
            cause = f"It lacks {error}." if isinstance(error, KeyError) else error
            raise OutwitError(f"{path} is damaged: {cause} Correct it, or delete it to start afresh.") from None

    @property
    def _row(self) -> int:
        return self._visits[-1] if self._visits else len(self.places)

    @functools.cached_property
    def _distances(self) -> Floats:
        points = np.array(self.places)
        return np.linalg.norm(points[:, None] - points, axis=2)

    @functools.cached_property
    def _gap(self) -> float:
        """The usual distance from a goal to the nearest other. It makes all else free of units."""
        others = self._distances[~np.eye(len(self.places), dtype=np.bool_)].reshape(len(self.places), -1)
        return float(others.min(axis=1).mean())

    @functools.cached_property
    def _memories(self) -> dict[int, Floats]:
        """By row. They follow from the choices, so they are no state."""
        return {}

    @property
    def _pulls(self) -> Floats:
        return predictors.pulls(math.log(2) / self.near, self._gap)

    def _rivals(self, row: int) -> Floats:
        """The logarithms of each predictor's weights, after a goal or, in the last row, at the start."""
        is_first, nothing = row == len(self.places), np.zeros(len(self.places))
        distances = nothing if is_first else self._distances[row]
        if row not in self._memories:
            own = None if is_first else row
            self._memories[row] = predictors.by_memory(self._choices[row], distances, self._gap, own)
        if is_first and self._start is not None:
            distances = np.linalg.norm(np.subtract(self.places, self._start), axis=1)
        memories, plain = self._memories[row], math.log(2) / self.near
        trained = self._trained[row] if self._trained else memories[0]
        return np.vstack([predictors.by_distance(distances, plain, self._gap), memories, trained])

    def _trust(self, row: int) -> Floats:
        losses = self._first_losses if row == len(self.places) else self._later_losses
        return predictors.trust(losses, bool(self._trained))

    def _odds(self, row: int) -> Floats:
        return self._trust(row) @ self._rivals(row)

    def _closed(self, others: Iterable[Any]) -> tuple[int, ...]:
        return tuple(sorted({*self._visits, *map(self._index, others)}))

    def _index(self, goal: Any) -> int:
        if isinstance(goal, numbers.Integral) and not isinstance(goal, bool):
            if 0 <= int(goal) < len(self.places):
                return int(goal)
        elif (place := as_position(getattr(goal, "position", goal), "A goal that is no index")) in self.places:
            return self.places.index(place)
        raise OutwitError(
            f"The habits have no goal {goal!r:.80}. Give one of their places, or an index below {len(self.places)}."
        )

    def _point(self, start: Any) -> Point | None:
        if start is None:
            return None
        return as_position(getattr(start, "position", start), "The start", len(self.places[0]))

    def _checked_game(self, visits: Any) -> list[int]:
        if isinstance(visits, str) or not isinstance(visits, Iterable):
            raise OutwitError(f"The visits of a game are a list of goals, not {visits!r:.80}.")
        goals = [goal for goal, _ in itertools.groupby(map(self._index, visits))]
        if self.once and len(set(goals)) < len(goals):
            raise OutwitError(f"The visits {goals!r:.80} return to a goal. Make the habits with once=False.")
        return goals

    def _checked_choice(self, goal: Any, closed: Iterable[Any]) -> tuple[int, tuple[int, ...]]:
        goal, closed = self._index(goal), tuple(sorted(set(map(self._index, closed))))
        if goal in closed:
            raise OutwitError(f"Goal {goal} was chosen while it was closed.")
        return goal, closed


def encoded(habits: Habits) -> str:
    stored = {each.name.lstrip("_"): getattr(habits, each.name) for each in fields(habits)}
    return json.dumps({KEY: FORMAT, **stored, "near": None if habits.near == math.inf else habits.near})


def outlook(habits: Habits) -> tuple[Floats, float, Point | None]:
    """For a belief: the logarithms of the weights after each goal and at the start, their pull, and that start."""
    odds = np.array([habits._odds(row) for row in range(len(habits.places) + 1)])
    return odds, float(habits._trust(0) @ habits._pulls), habits._start


def _checked_places(given: Any) -> tuple[Point, ...]:
    if isinstance(given, str) or not isinstance(given, Iterable):
        raise OutwitError(f"The goals of habits are a list of points, entities or markers, not {given!r:.80}.")
    places = tuple(as_position(getattr(each, "position", each), "A goal") for each in given)
    if not 2 <= len(places) <= MAX_GOALS:
        raise OutwitError(f"Habits are about 2 to {MAX_GOALS} goals, not {len(places)}. Give the ones that matter.")
    if len(set(places)) < len(places) or len(set(map(len, places))) > 1:
        raise OutwitError("A goal is known by its place. Give each its own, and all of them the same axes.")
    return places


def _numbers(values: Iterable[Any], count: int) -> tuple[float, ...]:
    found = tuple(finite(each, "A weight or a loss") for each in values)
    if len(found) != count:
        raise OutwitError(f"A row has {len(found)} numbers, and not {count}.")
    return found
