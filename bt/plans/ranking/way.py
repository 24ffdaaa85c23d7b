"""The measure of how far off a target is."""

import math

import numpy as np

from .... import eqs
from ....common.checks import Floats
from ....eqs.contexts import Situation


class Way(eqs.PathLength):
    """The length of the way that `MoveTo` would take.

    That is straight in a world with no level, and leads to beside a target that is too near a wall to stand on.
    """

    def _measure(self, items: eqs.Context, situation: Situation) -> Floats:
        if situation.maybe_level is None:
            return self._offsets(items, situation)[2]
        lengths = super()._measure(items, situation)
        if lengths.max() < math.inf:
            return lengths
        limit = self._filter.ceiling if self._filter else math.inf
        missed = (np.isinf(lengths[0]) & (self._offsets(items, situation)[2][0] <= limit)).nonzero()[0]
        finder, points = situation.level._pathfinder(situation.radius), items.points[missed]
        beside = np.array([finder.foothold((x, y)) for x, y in points.tolist()]).reshape(-1, 2)
        gaps = np.hypot(*(beside - points).T)
        if gaps.any():
            places = eqs.Context(beside, items.headings[missed])
            lengths[:, missed] = super()._measure(places, situation) + gaps
        return lengths
