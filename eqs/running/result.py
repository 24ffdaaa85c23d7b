"""A query's answer."""

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from ...common.checks import Floats
from ..level import Level
from ..parts.contexts import Context
from ..parts.situation import Situation, space_of
from .decision import Decision
from .explaining import Explanation
from .scoring import Reading, Scoring


class Result:
    """Falsy if nothing was picked. An item is an entity or marker if the generator gave one, else a point."""

    def __init__(
        self, name: str, situation: Situation, candidates: Context, alive: Any, readings: list[Reading], scores: Floats
    ) -> None:
        self.name = name
        """The query that answered, which may be a fallback."""
        self.scores = scores
        """From 0 to 1, for each of `items`."""
        self._level, self._contexts = space_of(situation).level, situation.contexts
        self._scoring = Scoring(name, candidates, alive, readings, scores)

    def __bool__(self) -> bool:
        return len(self._scoring.picked) > 0

    @property
    def best(self) -> Any:
        """The pick, or the first of several; None if nothing was left."""
        return self._scoring.item(self._scoring.picked[0]) if self else None

    @property
    def picks(self) -> list[Any]:
        return list(map(self._scoring.item, self._scoring.picked))

    @functools.cached_property
    def items(self) -> list[Any]:
        """The candidates that passed every filter, in the order that they were generated."""
        return list(map(self._scoring.item, self._scoring.alive.tolist()))

    @property
    def indices(self) -> Any:
        """Where each of `items` was among all candidates, as an array."""
        return self._scoring.alive.copy()

    def values(self, test: int) -> Floats:
        """What a test, by its place in the query, measured for all candidates: NaN for those dropped before it."""
        reading, count = self._scoring.readings[test], len(self._scoring.candidates.points)
        if len(reading.measured) == count:
            return reading.values.copy()
        values = np.full(count, math.nan)
        values[reading.measured] = reading.values
        return values

    @property
    def level(self) -> Level | None:
        return self._level

    @property
    def contexts(self) -> dict[str, Context]:
        """The contexts that have a name, as the query saw them."""
        return {name: each for name, each in self._contexts.items() if isinstance(name, str)}

    def explain(self) -> Decision:
        """Every candidate with its raw values and their contributions, or the reason that it was dropped."""
        return self._explanation.decision()

    def why_not(self, point: Any) -> str:
        """Why the candidate at or nearest to a point, or an entity, was not picked."""
        return self._explanation.why_not(point)

    def __repr__(self) -> str:
        left, count = len(self._scoring.alive), len(self._scoring.candidates.points)
        return f"<Result of {self.name}: best {self.best}, {left} of {count} left>"

    @functools.cached_property
    def _explanation(self) -> Explanation:
        return Explanation(self._scoring)


class BriefResult(Result):
    """One that has kept only its picks, as that is all that most are asked for, and a crowd holds thousands.

    Its numbers follow from its question, so `recall(*clues)` can work them out again.
    """

    def __init__(self, name: str, picks: list[Any], recall: Callable[..., Result], clues: tuple[Any, ...]) -> None:
        self.name, self._picks, self._recall, self._clues = name, picks, recall, clues

    def __bool__(self) -> bool:
        return bool(self._picks)

    @property
    def best(self) -> Any:
        return self._picks[0] if self._picks else None

    @property
    def picks(self) -> list[Any]:
        return list(self._picks)

    def __getattr__(self, name: str) -> Any:
        if name not in ("scores", "_level", "_contexts", "_scoring"):
            raise AttributeError(f"A result has no attribute {name!r}.")
        vars(self).update(vars(self._recall(*self._clues)))
        return vars(self)[name]


def scoring_of(result: Result) -> Scoring:
    return result._scoring
