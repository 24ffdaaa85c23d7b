"""The cells of a grid that can be stood on, and the steps between them."""

import functools
import math
from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from ...common.checks import Bools, Floats, Point
from ...eqs import Navigator
from . import flooding
from .cells import can_walk
from .grid import Grid

# A way in eight directions is up to 8% longer than the straight one. With this it is at most 4% off, either way.
STRAIGHTENED = 0.96
_REMEMBERED_FIELDS = 128


class Steps(NamedTuple):
    """One row for each way from a cell to another, in the order of their sources."""

    sources: Any
    targets: Any
    costs: Floats
    """What a route is chosen by."""
    lengths: Floats
    """Each takes as long as walking this far on plain ground, and then its `delays`."""
    delays: Floats
    is_link: Bools

    def with_more(self, others: list[Self]) -> Self:
        if not others:
            return self
        columns = list(map(np.concatenate, zip(self, *others, strict=True)))
        order = columns[0].argsort(kind="stable")
        return type(self)(*(column.take(order) for column in columns))


class Places:
    """Where one stands in each cell. `floors` has, for each floor, what knows its walls, or None if it has none."""

    up, headroom = 2, 0.0
    """Those of the level. The points here and in a graph, and all that a map keeps, are upright."""

    def __init__(self, grid: Grid, points: Floats, is_open: Bools, floors: Sequence[Navigator | None]) -> None:
        self.grid, self.points, self.is_open, self._floors = grid, points, is_open, floors

    def locate(self, point: Point) -> int | None:
        """A point's own cell, or the nearest open one on its side of any wall, or the nearest on its floor."""
        grid, here = self.grid, np.array([point[:2]])
        own, floor = grid.cell_at(point), self._floors[grid.floor_of(point)]
        if self.is_open[own] and can_walk(floor, here, self.points[own : own + 1, :2])[0]:
            return own
        for reach in (1.5 * grid.cell, math.inf):
            cells = grid.around(point, reach)
            if len(cells := cells[self.is_open[cells]]):
                places = self.points[cells, :2]
                # Rounding keeps the order of equal gaps the same in any unit.
                order = (np.hypot(*(places - here).T) / grid.cell).round(6).argsort(kind="stable")[:16]
                return int(cells[order[can_walk(floor, here.repeat(len(order), 0), places[order]).argmax()]])
        return None


class Graph:
    """It never changes, so worlds and forks share it."""

    def __init__(self, places: Places, steps: Steps, is_two_way: bool) -> None:
        grid = places.grid
        self.grid, self.points, self.is_open, self.locate = grid, places.points, places.is_open, places.locate
        self.steps, self.up, self.headroom = steps, places.up, places.headroom
        self.starts = _starts(steps.sources, grid.size)
        """The steps from cell c are the rows from `starts[c]` up to `starts[c + 1]`."""
        self.most_steps = int(np.diff(self.starts).max())
        self._backward: Any = (self.starts, steps.targets, steps.costs) if is_two_way else None
        self._fields: dict[int, Any] = {}
        self._entering: dict[tuple[BaseGeometry, int], Any] = {}

    def flood(self, cell: int, limit: float = math.inf) -> tuple[Floats, Any, Any]:
        """The cost from a cell to each other, the step that leads there, and those within the limit, nearest first."""
        return flooding.flood(self.starts, self.steps.targets, self.steps.costs, cell, limit)

    def field(self, goal: int) -> Any:
        """The cost from each cell to a goal."""
        if (found := self._fields.get(goal)) is None:
            if self._backward is None:
                steps, rows = self.steps, self.steps.targets.argsort(kind="stable")
                self._backward = _starts(steps.targets, self.grid.size), steps.sources[rows], steps.costs[rows]
            if len(self._fields) >= _REMEMBERED_FIELDS:
                self._fields = {}
            starts, sources, costs = self._backward
            found = self._fields[goal] = flooding.flood(starts, sources, costs, goal, math.inf)[0]
        return found

    @functools.cached_property
    def by_blocks(self) -> Any:
        """The open cells, in squares of 4 by 4."""
        cells = np.flatnonzero(self.is_open)
        floor, row, column = np.unravel_index(cells, self.grid.shape)
        return cells[np.lexsort((column // 4, row // 4, floor))]

    def entering(self, shape: BaseGeometry, floor: int) -> Any:
        """The rows of the steps that lead into a shape, or through it."""
        if (shape, floor) not in self._entering:
            steps, near = self.steps, np.zeros(self.grid.size, np.bool_)
            near[self.grid.near(shape.bounds, floor)] = True
            rows = np.flatnonzero(near[steps.sources] & ~steps.is_link)
            ends = np.stack([self.points[steps.sources[rows], :2], self.points[steps.targets[rows], :2]], axis=1)
            meets = shapely.intersects(shape, shapely.linestrings(ends))
            self._entering[shape, floor] = rows[meets & ~shapely.intersects_xy(shape, ends[:, 0])]
        return self._entering[shape, floor]

    def spread(self, values: Floats, share: float, times: int, sides: Any, by_links: bool) -> Floats:
        """Each cell passes a share of its value along each of its steps, to the cells of its own side."""
        barred = np.zeros_like(self.steps.is_link) if by_links else self.steps.is_link
        return flooding.spread(self.starts, self.steps.targets, barred, sides, values, share, times)


def _starts(cells: Any, size: int) -> Any:
    return np.append(0, np.bincount(cells, minlength=size).cumsum())
