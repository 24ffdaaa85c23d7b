"""A map that is cut finer where the player acts."""

import copy
import math
from typing import Any, NamedTuple, Self

from ....common.checks import Point, finite, positive
from ....common.errors import OutwitError

_DEFAULT_CUTS = 16


class Region(NamedTuple):
    """A rectangle of the map, edges included."""

    x0: float
    y0: float
    x1: float
    y1: float

    @property
    def centre(self) -> Point:
        return (self.x0 + self.x1) / 2, (self.y0 + self.y1) / 2

    def contains(self, point: Point) -> bool:
        return self.x0 <= point[0] <= self.x1 and self.y0 <= point[1] <= self.y1

    def __str__(self) -> str:
        return f"({self.x0:g}..{self.x1:g}, {self.y0:g}..{self.y1:g})"


class Cut(NamedTuple):
    number: int
    """How many actions came before the one that made it."""
    axis: int
    low: Region
    high: Region


class Regions:
    """Cuts are only ever added, so a background fit can read the map as it was while the game cuts on."""

    def __init__(self, bounds: Any, smallest: float | None) -> None:
        self.whole = whole = _as_region(bounds)
        longer = max(whole.x1 - whole.x0, whole.y1 - whole.y0)
        self._smallest = longer / _DEFAULT_CUTS if smallest is None else positive(smallest, "smallest_region")
        self.cuts: dict[Region, Cut] = {}
        self._actions = 0
        self.all = [whole]

    def at(self, point: Point, after: float = math.inf) -> Region:
        """The region of a point, today or after so many actions. A point off the map is in the nearest one."""
        region = self.whole
        while (cut := self.cuts.get(region)) and cut.number < after:
            region = cut.low if point[cut.axis] < cut.high[cut.axis] else cut.high
        return region

    def split(self, point: Point) -> None:
        """Halve the point's region across its longer side, unless the halves would be too small."""
        x0, y0, x1, y1 = region = self.at(point)
        # Without the allowance, rounding would treat the same map differently in different units.
        if max(x1 - x0, y1 - y0) / 2 >= self._smallest * (1 - 1e-9):
            x, y = region.centre
            if x1 - x0 >= (y1 - y0) * (1 - 1e-9):
                cut = Cut(self._actions, 0, Region(x0, y0, x, y1), Region(x, y0, x1, y1))
            else:
                cut = Cut(self._actions, 1, Region(x0, y0, x1, y), Region(x0, y, x1, y1))
            self.cuts[region] = cut
            self.all.remove(region)
            self.all += cut.low, cut.high
        self._actions += 1

    def __deepcopy__(self, memo: Any) -> Self:
        """Regions and cuts never change, so copies share them."""
        twin = copy.copy(self)
        twin.cuts, twin.all = dict(self.cuts), list(self.all)
        return twin


def _as_region(bounds: Any) -> Region:
    try:
        region = Region(*(finite(each, "A bound") for each in bounds))
        if region.x0 < region.x1 and region.y0 < region.y1:
            return region
    except (TypeError, OutwitError):
        pass
    raise OutwitError(f"The bounds must be (x0, y0, x1, y1), finite, with x0 < x1 and y0 < y1, not {bounds!r:.80}.")
