"""Square cells over a rectangle, on each floor. They are numbered along x, then y, then by floor."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np

from ...common.checks import Point
from ...common.errors import OutwitError
from ...eqs.level.storeys import Storeys

MAX_CELLS = 250_000


class Grid(NamedTuple):
    x0: float
    y0: float
    cell: float
    columns: int
    rows: int
    heights: tuple[float, ...]
    """Those of the floors; or on a surface, the numbers of the layers."""

    @classmethod
    def over(cls, bounds: Sequence[float], cell: float, heights: tuple[float, ...], what: str) -> Self:
        x0, y0, x1, y1 = bounds
        columns, rows = (max(np.ceil(length / cell - 1e-9), 1.0) for length in (x1 - x0, y1 - y0))
        floors = max(len(heights), 1)
        if (count := float(columns) * float(rows) * floors) > MAX_CELLS:
            enough = 1.05 * math.sqrt((x1 - x0) * (y1 - y0) * floors / MAX_CELLS)
            raise OutwitError(
                f"{what} would have {count:,.0f} cells, over the limit of {MAX_CELLS:,} on all floors together. "
                f"Give it a cell= of {enough:.3g} or more, or smaller bounds=."
            )
        return cls(x0, y0, cell, int(columns), int(rows), heights)

    def in_layers(self, count: int) -> Self:
        bounds = self.x0, self.y0, self.x0 + self.columns * self.cell, self.y0 + self.rows * self.cell
        return self.over(bounds, self.cell, tuple(map(float, range(count))), "The map")

    @property
    def shape(self) -> tuple[int, int, int]:
        return max(len(self.heights), 1), self.rows, self.columns

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    def cell_at(self, point: Point) -> int:
        """From outside, the nearest."""
        column = min(max((point[0] - self.x0) / self.cell + 1e-9, 0), self.columns - 1)
        row = min(max((point[1] - self.y0) / self.cell + 1e-9, 0), self.rows - 1)
        return (self.floor_of(point) * self.rows + int(row)) * self.columns + int(column)

    def middles(self) -> Any:
        """Of the cells of one floor, as x and y."""
        xs, ys = np.meshgrid(np.arange(0.5, self.columns), np.arange(0.5, self.rows))
        return np.column_stack([self.x0 + self.cell * xs.ravel(), self.y0 + self.cell * ys.ravel()])

    def floor_of(self, point: Point) -> int:
        return Storeys(self.heights).of(point) if self.heights else 0

    def around(self, point: Point, reach: float) -> Any:
        """The cells of a point's floor that a square of this half width touches."""
        rows = self._span(point[1] - self.y0, reach, self.rows) + self.floor_of(point) * self.rows
        return (rows[:, None] * self.columns + self._span(point[0] - self.x0, reach, self.columns)).ravel()

    def near(self, bounds: Sequence[float], floor: int) -> Any:
        """The cells of a floor in and round a rectangle, so that no other has a step that meets it."""
        (x0, y0, x1, y1), margin = bounds, 2 * self.cell
        rows = self._span((y0 + y1) / 2 - self.y0, (y1 - y0) / 2 + margin, self.rows) + floor * self.rows
        columns = self._span((x0 + x1) / 2 - self.x0, (x1 - x0) / 2 + margin, self.columns)
        return (rows[:, None] * self.columns + columns).ravel()

    def near_on_all_floors(self, bounds: Sequence[float]) -> Any:
        return np.concatenate([self.near(bounds, floor) for floor in range(self.shape[0])])

    def _span(self, middle: float, reach: float, count: int) -> Any:
        first, end = (min(max(each / self.cell, 0), count) for each in (middle - reach, middle + reach + self.cell))
        return np.arange(int(first), int(end))
