"""Measures of the way that the asker would walk from a context to the candidate."""

import math
import operator
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from ....common.checks import Floats, Point
from ....common.errors import OutwitError
from ...space import Navigator, Walker
from ...space.approach import approach_costs, starting_place
from ..contexts import Context
from ..part import ContextSpec
from ..situation import Situation, space_of
from .lines import FromContext

_EXPOSURE_SAMPLES = 32


class PathLength(FromContext):
    """The length of the best path from a context. Candidates that it cannot reach are dropped."""

    work = 10
    is_length = True
    _default_combine = "min"
    _infinite_means = "no path short enough"

    def measure(self, candidates: Context, situation: Situation) -> Floats:
        search = self._search(situation)
        return self._each(candidates, situation, lambda start: search(start, candidates.points))

    def _search(self, situation: Situation) -> Callable[[Point, Floats], Floats]:
        """The function from a start and goals to its values."""
        navigator, walker, limit = situation.navigator, situation.walker, self._limit(situation)
        return lambda start, goals: self._ways(
            navigator, starting_place(navigator, start, walker), goals, walker, limit
        )

    def _ways(self, navigator: Navigator, start: Point, goals: Floats, walker: Walker, limit: float) -> Floats:
        return navigator.lengths(start, goals, walker, limit)

    def _limit(self, situation: Situation) -> float:
        """Where the search may end. A candidate may pass by one member of a group, and be scored by them all."""
        alone = len(situation.contexts[self.context].points) == 1
        return max(self._filter.ceiling, 0.0) if self._filter and alone else math.inf


search_of = operator.attrgetter("_search")


class PathCost(PathLength):
    """The cost of the best path from a context, for the asker. Candidates that it cannot reach are dropped."""

    _infinite_means = "no path cheap enough"

    def _ways(self, navigator: Navigator, start: Point, goals: Floats, walker: Walker, limit: float) -> Floats:
        return navigator.costs(start, goals, walker, limit)


class WalkingDistance(PathLength):
    """The cost of the way that `MoveTo` would take. Candidates that it cannot reach are dropped.

    That is straight where there is no level, and leads to beside a candidate that is too near a wall to stand on.
    """

    def measure(self, candidates: Context, situation: Situation) -> Floats:
        if space_of(situation).navigator is None:
            return self._offsets(candidates, situation)[2]
        return super().measure(candidates, situation)

    def _ways(self, navigator: Navigator, start: Point, goals: Floats, walker: Walker, limit: float) -> Floats:
        return approach_costs(navigator, start, goals, walker, limit)


class Reachable(FromContext):
    """Whether there is any path from a context to the candidate."""

    work = 4

    def measure(self, candidates: Context, situation: Situation) -> Any:
        navigator, walker = situation.navigator, situation.walker

        def reachable(start: Point) -> Any:
            return navigator.reachable(starting_place(navigator, start, walker), candidates.points, walker)

        return self._each(candidates, situation, reachable)


@dataclass(frozen=True, eq=False)
class Exposure(FromContext):
    """How much of the path from `start` to the candidate a context can see, as a length.

    Candidates that cannot be reached are dropped.
    """

    start: ContextSpec = "self"
    context_fields: ClassVar = ("context", "start")
    work = 100
    is_length = True
    _infinite_means = "no path"

    def measure(self, candidates: Context, situation: Situation) -> Floats:
        starts, navigator, walker = situation.contexts[self.start].points, situation.navigator, situation.walker
        if len(starts) != 1:
            raise OutwitError(f"{self.name} needs one place to start from, and got {len(starts)}.")
        start = starting_place(navigator, tuple(starts.tolist()[0]), walker)
        lengths, spots = navigator.samples(start, candidates.points, walker, _EXPOSURE_SAMPLES)
        reached = np.isfinite(lengths)
        spots = spots[reached].reshape(-1, len(start))

        def exposed(eye: Point) -> Floats:
            seen = lengths.copy()
            seen[reached] *= np.reshape(situation.sight.clear_from(eye, spots), (-1, _EXPOSURE_SAMPLES)).mean(axis=1)
            return seen

        return self._each(candidates, situation, exposed)
