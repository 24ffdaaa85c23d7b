"""The measure of how far off a target is."""

import numpy as np

from .... import eqs
from ....common.checks import Floats
from ....eqs.contexts import Situation


class Way(eqs.PathLength):
    """The length of the walk that `MoveTo` would take.

    That is straight in a world with no level, and ends beside a target that is too near a wall to stand on.
    """

    def _measure(self, items: eqs.Context, situation: Situation) -> Floats:
        if situation.maybe_level is None:
            return self._offsets(items, situation)[2]
        lengths = super()._measure(items, situation)
        missed = np.isinf(lengths[0]).nonzero()[0]
        if len(missed):
            finder, points = situation.level._pathfinder(situation.radius), items.points[missed]
            beside = np.array([finder.foothold((x, y)) for x, y in points.tolist()])
            moved = (beside != points).any(axis=1)
            if moved.any():
                places = eqs.Context(beside[moved], items.headings[missed[moved]])
                lengths[:, missed[moved]] = super()._measure(places, situation)
        return lengths
