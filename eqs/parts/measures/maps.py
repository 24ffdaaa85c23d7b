"""Measures of a belief about an unseen target, and of an influence map."""

import functools
import math
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from ....common.axes import upright_rows
from ....common.checks import Bools, Floats, finite, number, positive
from ....common.errors import OutwitError
from ...space import Sight
from ...space.approach import approach_costs, starting_place
from ..contexts import Context
from ..heat import HeatMap, Mapped, MapSpec, check_source, distinct_rows
from ..part import ContextSpec, Number
from ..situation import Situation, space_of
from .base import Measure

_length = functools.partial(finite, low=0)
_not_negative = functools.partial(number, low=0)


@dataclass(frozen=True, eq=False)
class _OfMap(Measure):
    source: MapSpec = "belief"

    def __post_init__(self) -> None:
        super().__post_init__()
        check_source(self.source)

    def _subjects(self) -> list[str]:
        return [Mapped(self.source).name]

    def _own_specs(self) -> Any:
        return (Mapped(self.source), *super()._own_specs())

    def _map(self, situation: Situation, needs_belief: bool = True) -> Any:
        return Mapped(self.source).map_in(situation.contexts, needs_belief)


@dataclass(frozen=True, eq=False)
class Heat(_OfMap):
    """The value of an influence map in the candidate's cell."""

    source: MapSpec = "influence"
    work = 2

    def measure(self, candidates: Context, situation: Situation) -> Floats:
        return self._map(situation, needs_belief=False).at(candidates.points)


@dataclass(frozen=True, eq=False, kw_only=True)
class ChanceNear(_OfMap):
    """The chance that the target is within a straight `radius` of the candidate, now or `after` some seconds."""

    radius: Number
    after: Number = 0.0
    _checks: ClassVar = {"radius": _length, "after": _length}
    _length_fields = ("radius",)
    work = 50

    def measure(self, candidates: Context, situation: Situation) -> Floats:
        heat = self._map(situation)
        if not self.after:
            return heat.within(candidates.points, self.radius).clip(0, 1)
        if (moment := round(self.after / heat.interval)) >= heat.routes.shape[1]:
            foresight = heat.interval * (heat.routes.shape[1] - 1)
            raise OutwitError(
                f"{self.name} asks about {self.after:g} s from now, and the belief looks {foresight:g} s ahead. "
                "Give the belief a longer foresight=."
            )
        return _are_near(heat, candidates.points, heat.routes[:, moment], self.radius).mean(axis=1)


@dataclass(frozen=True, eq=False, kw_only=True)
class Reveals(_OfMap):
    """How much of a belief, from 0 to 1, is in sight of one who looks all round from the candidate, as far as `range`.

    With `height`, low cover hides a target that is that low.
    """

    range: Number = math.inf
    height: Number = None
    _checks: ClassVar = {"range": _not_negative, "height": _not_negative}
    _length_fields = ("range", "height")
    work = 300

    def measure(self, candidates: Context, situation: Situation) -> Floats:
        heat, sight = self._map(situation), space_of(situation).sight
        if sight is not None and self.height is not None:
            sight = sight.at_height(self.height)
        eyes, seen = _in_sight(heat, sight, candidates.points, heat.places, self.range)
        return np.bincount(eyes, heat.chances[seen], len(candidates.points)).clip(0, 1)


@dataclass(frozen=True, eq=False, kw_only=True)
class TimeToCutOff(_OfMap):
    """The mean seconds until the target comes within `reach` and sight of one who goes to the candidate and waits.

    A route of the target that does not come by counts as the belief's whole foresight, plus the time from the
    candidate straight to where that route ends. Candidates that cannot be reached are dropped.

    Args:
        speed: That of the one who goes there from `start`.
    """

    speed: Number
    reach: Number
    start: ContextSpec = "self"
    context_fields: ClassVar = ("start",)
    _checks: ClassVar = {"speed": positive, "reach": _length}
    _length_fields = ("speed", "reach")
    _infinite_means = "no path"
    work = 1000

    def measure(self, candidates: Context, situation: Situation) -> Floats:
        heat, points = self._map(situation), candidates.points
        arrival = self._ways(points, situation) / self.speed
        routes, moments = heat.routes.shape[:2]
        spots, spot_at = _spots_on_routes(heat)
        covers = np.zeros((len(points), len(spots)), np.bool_)
        covers[_in_sight(heat, space_of(situation).sight, points, spots, self.reach)] = True
        times = np.arange(moments) * heat.interval
        meets = covers.take(spot_at, 1).reshape(-1, routes, moments) & (times >= arrival[:, None])[:, None]
        chase = np.linalg.norm(points[:, None] - heat.routes[:, -1], axis=2) / self.speed
        missed = np.maximum(arrival, times[-1])[:, None] + chase
        return np.where(meets.any(axis=2), times[meets.argmax(axis=2)], missed).mean(axis=1)

    def _ways(self, points: Floats, situation: Situation) -> Floats:
        starts, navigator = situation.contexts[self.start].points, space_of(situation).navigator
        if len(starts) != 1:
            raise OutwitError(f"{self.name} needs one place to start from, and got {len(starts)}.")
        if navigator is None:
            return np.linalg.norm(points - starts, axis=1)
        start = starting_place(navigator, tuple(starts.tolist()[0]), situation.walker)
        return approach_costs(navigator, start, points, situation.walker, math.inf)


@functools.lru_cache(maxsize=4)
def _spots_on_routes(heat: HeatMap) -> tuple[Floats, Any]:
    """Routes share most of their places, and a query is measured in several slices."""
    routes: Any = heat.routes
    return distinct_rows(routes.reshape(-1, routes.shape[2]))


def _are_near(heat: HeatMap, points: Floats, others: Floats, reach: float) -> Bools:
    """(points, others): whether the two are on one floor and within reach."""
    points, others = upright_rows(points, heat.up), upright_rows(others, heat.up)
    dx, dy = (others[:, axis] - points[:, axis, None] for axis in (0, 1))
    near = dx * dx + dy * dy <= (reach * (1 + 1e-9)) ** 2
    if points.shape[1] == 2:
        return near
    return near & (np.abs(others[:, 2] - points[:, 2, None]) <= heat.headroom * (1 - 1e-9))


def _in_sight(heat: HeatMap, sight: Sight | None, eyes: Floats, targets: Floats, reach: float) -> tuple[Any, Any]:
    """The rows of each eye and each target within reach that it sees. On a mesh, that may be on another floor."""
    if heat.headroom:
        are_near = np.linalg.norm(eyes[:, None] - targets, axis=2) <= reach * (1 + 1e-9)
    else:
        are_near = _are_near(heat, eyes, targets, reach)
    eye, target = np.divmod(np.flatnonzero(are_near), len(targets))
    if sight is None or not len(eye):
        return eye, target
    clear = sight.clear_lines(eyes.take(eye, 0), targets.take(target, 0))
    return eye[clear], target[clear]
