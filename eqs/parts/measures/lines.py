"""Measures of the straight line between a context and the candidate. Yes and no are 1 and 0."""

import functools
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from ....common.checks import Floats, Point, number
from ....common.errors import OutwitError
from ...space import Sight
from .. import arithmetic
from ..contexts import Context
from ..part import ContextSpec, Number
from ..situation import Situation
from .base import Measure

_not_negative = functools.partial(number, low=0)


@dataclass(frozen=True, eq=False)
class FromContext(Measure):
    context: ContextSpec
    context_fields: ClassVar = ("context",)

    def _each(self, candidates: Context, situation: Situation, measure: Callable[[Point], Any]) -> Any:
        """One row per member of the context."""
        origins = situation.contexts[self.context].points
        if len(origins) == 1:
            return measure(tuple(origins.tolist()[0]))
        raw = np.empty((len(origins), len(candidates.points)))
        for k, origin in enumerate(origins.tolist()):
            raw[k] = measure(tuple(origin))
        return raw

    def _offsets(self, candidates: Context, situation: Situation) -> tuple[Floats, Floats, Floats]:
        """Seen from above: x, y and length of the line from each member of the context to each candidate."""
        origins = situation.contexts[self.context].points
        dx, dy = candidates.points[:, 0] - origins[:, :1], candidates.points[:, 1] - origins[:, 1:2]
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


class _Repeatable(FromContext):
    @property
    def _identity(self) -> Any:
        # A subclass may have settings of its own.
        return (
            (type(self), self.context, getattr(self, "height", None))
            if type(self) in (Distance, LineOfSight)
            else id(self)
        )


class Distance(_Repeatable):
    """The straight distance to a context; by default to the nearest of a group."""

    _default_combine = "min"
    is_length = True

    def measure(self, candidates: Context, situation: Situation) -> Floats:
        origins = situation.contexts[self.context].points
        raw = np.empty((len(origins), len(candidates.points)))
        arithmetic.distances(origins, candidates.points, arithmetic.NO_ENDS, raw)
        return raw


@dataclass(frozen=True, eq=False)
class LineOfSight(_Repeatable):
    """Whether no wall hides the candidate from a context; by default, from what share of a group.

    With `height`, one who is that low there is also hidden by low cover.
    """

    height: Number = None
    _checks: ClassVar = {"height": _not_negative}
    _length_fields = ("height",)
    work = 3

    def measure(self, candidates: Context, situation: Situation) -> Floats:
        sight = sight_for(self, situation)
        return self._each(candidates, situation, lambda eye: sight.clear_from(eye, candidates.points))


def sight_for(measure: LineOfSight, situation: Situation) -> Sight:
    return situation.sight if measure.height is None else situation.sight.at_height(measure.height)


@dataclass(frozen=True, eq=False)
class ViewCone(FromContext):
    """Whether the candidate is within `range` and a cone `angle` radians wide ahead of a context.

    Walls do not count: add `LineOfSight` for those.
    """

    angle: Number = math.pi / 2
    range: Number = math.inf
    _checks: ClassVar = {"angle": functools.partial(number, low=0, high=math.tau), "range": _not_negative}
    _length_fields = ("range",)
    work = 2

    def measure(self, candidates: Context, situation: Situation) -> Any:
        dx, dy, lengths = self._offsets(candidates, situation)
        ahead = _cosines(self._headings(situation), dx, dy, lengths) >= math.cos(self.angle / 2) - 1e-12
        if candidates.points.shape[1] == 3:
            lengths = np.hypot(lengths, candidates.points[:, 2] - situation.contexts[self.context].points[:, 2:])
        return ahead & (lengths <= self.range)


@dataclass(frozen=True, eq=False)
class Facing(FromContext):
    """1 where a context faces the candidate, 0 to its side, -1 behind it.

    With `toward`, the context is taken to face that way instead of along its heading.
    """

    toward: ContextSpec = None
    context_fields: ClassVar = ("context", "toward")
    work = 2

    def measure(self, candidates: Context, situation: Situation) -> Floats:
        if self.toward is None:
            return _cosines(self._headings(situation), *self._offsets(candidates, situation))
        aims = situation.contexts[self.toward].points
        if not len(aims):
            return np.empty((0, len(candidates.points)))
        dx, dy = (aims.mean(axis=0) - situation.contexts[self.context].points).T[:2]
        return _cosines(np.arctan2(dy, dx)[:, None], *self._offsets(candidates, situation))


class Aim(FromContext):
    """1 where the candidate faces a context, -1 where it has its back to it.

    A bare point has no heading and counts as facing the context, as an agent that goes there may.
    """

    work = 2

    def measure(self, candidates: Context, situation: Situation) -> Floats:
        if not candidates.members:
            return np.ones((len(situation.contexts[self.context].points), len(candidates.points)))
        cosines = _cosines(candidates.headings + math.pi, *self._offsets(candidates, situation))
        return np.where(np.isnan(cosines), 1.0, cosines)
