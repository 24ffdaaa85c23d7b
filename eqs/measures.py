"""The built-in measures. Yes and no are 1 and 0."""

import functools
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from ..common.checks import Floats, number
from ..common.errors import OutwitError, unknown
from . import arithmetic
from .contexts import NO_DEFAULT, Context, Facts, Situation
from .measure import Measure
from .part import ContextSpec, Number, as_spec, spec_label

_not_negative = functools.partial(number, low=0)
_EXPOSURE_SAMPLES = 32


@dataclass(frozen=True, eq=False)
class _FromContext(Measure):
    context: ContextSpec
    _contexts: ClassVar = ("context",)

    def _each(self, items: Context, situation: Situation, measure: Callable[[Any], Any]) -> Floats:
        """One row per member of the context."""
        origins = situation.contexts[self.context].points
        if len(origins) == 1:
            return measure(origins.tolist()[0]).astype(np.float64, copy=False)[None]
        raw = np.empty((len(origins), len(items.points)))
        for k, origin in enumerate(origins.tolist()):
            raw[k] = measure(origin)
        return raw

    def _offsets(self, items: Context, situation: Situation) -> tuple[Floats, Floats, Floats]:
        """x, y and length of the line from each member of the context to each candidate."""
        origins = situation.contexts[self.context].points
        dx, dy = items.points[:, 0] - origins[:, :1], items.points[:, 1] - origins[:, 1:]
        return dx, dy, np.sqrt(dx * dx + dy * dy)

    def _headings(self, situation: Situation) -> Floats:
        headings = situation.contexts[self.context].headings
        if math.isnan(headings.sum()):
            raise OutwitError(f"{self.name} needs a context with a heading, such as an entity, not a bare point.")
        return headings[:, None]


def _cosines(headings: Floats, dx: Floats, dy: Floats, lengths: Floats) -> Floats:
    """Between headings and lines. A line of no length counts as straight ahead."""
    along = dx * np.cos(headings) + dy * np.sin(headings)
    return np.divide(along, lengths, out=np.ones(along.shape), where=lengths > 0)


class _Repeatable(_FromContext):
    @functools.cached_property
    def _identity(self) -> Any:
        return type(self), self.context


class Distance(_Repeatable):
    """The straight distance to a context; by default to the nearest of a group."""

    _default_combine = "min"
    _lengths = ("value",)

    def _measure(self, items: Context, situation: Situation) -> Floats:
        origins = situation.contexts[self.context].points
        raw = np.empty((len(origins), len(items.points)))
        arithmetic.distances(origins, items.points, raw)
        return raw


class LineOfSight(_Repeatable):
    """Whether no wall hides the candidate from a context; by default, from what share of a group."""

    _cost = 3

    def _measure(self, items: Context, situation: Situation) -> Floats:
        return self._each(items, situation, lambda eye: situation.level._sees_many(np.array([eye]), items.points))


@dataclass(frozen=True, eq=False)
class ViewCone(_FromContext):
    """Whether the candidate is within `range` and a cone `angle` radians wide ahead of a context.

    Walls do not count: add `LineOfSight` for those.
    """

    angle: Number = math.pi / 2
    range: Number = math.inf
    _checks: ClassVar = {"angle": functools.partial(number, low=0, high=math.tau), "range": _not_negative}
    _lengths = ("range",)
    _cost = 2

    def _measure(self, items: Context, situation: Situation) -> Floats:
        dx, dy, lengths = self._offsets(items, situation)
        ahead = _cosines(self._headings(situation), dx, dy, lengths) >= math.cos(self.angle / 2) - 1e-12
        return (ahead & (lengths <= self.range)).astype(np.float64)


@dataclass(frozen=True, eq=False)
class Facing(_FromContext):
    """1 where a context faces the candidate, 0 to its side, -1 behind it.

    With `toward`, the context is taken to face that way instead of along its heading.
    """

    toward: ContextSpec = None
    _contexts: ClassVar = ("context", "toward")
    _cost = 2

    def _measure(self, items: Context, situation: Situation) -> Floats:
        if self.toward is None:
            return _cosines(self._headings(situation), *self._offsets(items, situation))
        aims = situation.contexts[self.toward].points
        if not len(aims):
            return np.empty((0, len(items.points)))
        dx, dy = (aims.mean(axis=0) - situation.contexts[self.context].points).T
        return _cosines(np.arctan2(dy, dx)[:, None], *self._offsets(items, situation))


class Aim(_FromContext):
    """1 where the candidate faces a context, -1 where it has its back to it.

    A bare point has no heading and counts as facing the context, as an agent that goes there may.
    """

    _cost = 2

    def _measure(self, items: Context, situation: Situation) -> Floats:
        if not items.members:
            return np.ones((len(situation.contexts[self.context].points), len(items.points)))
        cosines = _cosines(items.headings + math.pi, *self._offsets(items, situation))
        return np.where(np.isnan(cosines), 1.0, cosines)


class PathLength(_FromContext):
    """The length of the shortest path from a context. Candidates that it cannot reach are dropped."""

    _cost = 10
    _default_combine = "min"
    _lengths = ("value",)
    _infinite_means = "no path short enough"

    def _measure(self, items: Context, situation: Situation) -> Floats:
        alone = len(situation.contexts[self.context].points) == 1
        limit = max(self._filter.ceiling, 0.0) if self._filter and alone else math.inf
        finder = situation.level._pathfinder(situation.radius)
        return self._each(items, situation, lambda start: finder.lengths(finder.foothold(start), items.points, limit))


class Reachable(_FromContext):
    """Whether there is any path from a context to the candidate."""

    _cost = 4

    def _measure(self, items: Context, situation: Situation) -> Floats:
        finder = situation.level._pathfinder(situation.radius)
        return self._each(items, situation, lambda start: finder.connected(finder.foothold(start), items.points))


@dataclass(frozen=True, eq=False)
class Exposure(_FromContext):
    """How much of the path from `start` to the candidate a context can see, as a length.

    Candidates that cannot be reached are dropped.
    """

    start: ContextSpec = "self"
    _contexts: ClassVar = ("context", "start")
    _cost = 100
    _lengths = ("value",)
    _infinite_means = "no path"

    def _measure(self, items: Context, situation: Situation) -> Floats:
        starts, level = situation.contexts[self.start].points.tolist(), situation.level
        if len(starts) != 1:
            raise OutwitError(f"{self.name} needs one place to start from, and got {len(starts)}.")
        finder = level._pathfinder(situation.radius)
        lengths, spots = finder.samples(finder.foothold(starts[0]), items.points, _EXPOSURE_SAMPLES)
        reached = np.isfinite(lengths)
        spots = spots[reached].reshape(-1, 2)

        def exposed(eye: Any) -> Floats:
            seen = lengths.copy()
            seen[reached] *= level._sees_many(np.array([eye]), spots).reshape(-1, _EXPOSURE_SAMPLES).mean(axis=1)
            return seen

        return self._each(items, situation, exposed)


class Clearance(Measure):
    """The distance to the nearest wall, or zero inside one."""

    _cost = 4
    _lengths = ("value",)

    def _measure(self, items: Context, situation: Situation) -> Floats:
        return situation.level._clearance(items.points)[None]


@dataclass(frozen=True, eq=False)
class Inside(Measure):
    """Whether the candidate is in a shapely area, or in a level marker with this name or tag."""

    area: BaseGeometry | str
    _cost = 5

    def _subjects(self) -> list[str]:
        return [self.area if isinstance(self.area, str) else self.area.geom_type]

    def _measure(self, items: Context, situation: Situation) -> Floats:
        areas = [self.area]
        if isinstance(self.area, str):
            areas = [marker.shape for marker in situation.level.find_markers(self.area)]
        inside = shapely.intersects_xy(np.array(areas)[:, None], *items.points.T)
        return np.any(inside, axis=0, keepdims=True).astype(np.float64)


class FromFacts(Measure):
    """A measure of what an entity or marker is, rather than where."""

    def _measure(self, items: Context, situation: Situation) -> Floats:
        nothing = Facts(frozenset(), {})
        facts = items.facts or [None] * len(items.points)
        return np.array([[self._read(each or nothing) for each in facts]], dtype=np.float64)

    def _read(self, facts: Facts) -> float:
        raise NotImplementedError


@dataclass(frozen=True, eq=False)
class HasTag(FromFacts):
    """Whether the candidate is an entity or marker with this tag."""

    tag: str

    def _subjects(self) -> list[str]:
        return [self.tag]

    def _read(self, facts: Facts) -> float:
        return self.tag in facts.tags


@dataclass(frozen=True, eq=False)
class Property(FromFacts):
    """A number on an entity's board or in a marker's properties; with `equals`, whether it has that value."""

    key: str
    default: Any = NO_DEFAULT
    equals: Any = NO_DEFAULT

    def _subjects(self) -> list[str]:
        return [self.key if self.equals is NO_DEFAULT else f"{self.key} = {self.equals}"]

    def _read(self, facts: Facts) -> float:
        value = facts.properties.get(self.key, self.default)
        if self.equals is not NO_DEFAULT:
            return value == self.equals
        if value is NO_DEFAULT:
            raise unknown(f"A candidate of {self.name}, which has no default=,", "property", self.key, facts.properties)
        return number(value, f"{self.name}, unless it has equals=,")


@dataclass(frozen=True, eq=False)
class Custom(Measure):
    """Your own measure: `function(points, *contexts)` returns one number for each of the (n, 2) points.

    Each context arrives as a `Context`. The function may get the candidates in several batches.
    """

    function: Callable[..., Any]
    contexts: Any = ()
    _cost = 20

    def __post_init__(self) -> None:
        contexts = self.contexts if isinstance(self.contexts, list | tuple) else [self.contexts]
        object.__setattr__(self, "contexts", tuple(map(as_spec, contexts)))

    def _subjects(self) -> list[str]:
        return [spec_label(self.function)]

    def _own_specs(self) -> Any:
        return (*self.contexts, *super()._own_specs())

    def _measure(self, items: Context, situation: Situation) -> Floats:
        given = self.function(items.points.copy(), *(situation.contexts[spec] for spec in self.contexts))
        raw = np.array(given, dtype=np.float64)
        if raw.shape != (len(items.points),):
            raise OutwitError(
                f"{self.name} must return one number for each of {len(items.points)} points, not {raw.shape}."
            )
        return raw[None]
