"""Which floor a position is on."""

import bisect
import itertools
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from ...common.checks import Floats, Point


class Storeys:
    """A position is on the floor that is nearest in height. A flat level has no heights, and one floor."""

    def __init__(self, heights: Sequence[float], axes: int = 2) -> None:
        self.heights, self.axes = tuple(heights), axes
        """`axes` is how many numbers of a position a floor's own navigator takes: all three on a mesh."""
        self._between = [(low + high) / 2 for low, high in itertools.pairwise(heights)]

    def of(self, point: Point) -> int:
        return bisect.bisect_left(self._between, point[-1]) if self.heights else 0

    def of_each(self, points: Floats) -> Any:
        return np.searchsorted(self._between, points[:, -1])

    def groups(self, points: Floats) -> Iterator[tuple[int, Any, Floats]]:
        """For each floor that has any of the points: its number, their rows, and their x and y."""
        floors = self.of_each(points)
        for floor in np.unique(floors).tolist():
            rows = np.flatnonzero(floors == floor)
            yield floor, rows, points[rows, : self.axes]

    def lift(self, point: Point, floor: int) -> Point:
        return (*point, self.heights[floor]) if self.heights else point
