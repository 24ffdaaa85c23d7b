"""The graph of a grid over a surface in three dimensions.

Each cell has a layer for each floor that lies under its middle, the lowest first. So a step may lead from one
layer to another, as where a bridge leaves the ground. All places here are upright.
"""

import itertools

import numpy as np

from ...common.axes import upright_rows
from ...common.checks import Bools, Floats, Point
from ...common.errors import OutwitError
from ...eqs import Navigator, Walker
from .cells import DIRECTIONS
from .graph import STRAIGHTENED, Places, Steps
from .grid import Grid

# No walkable ground rises by more than this many cells from one cell to the next, besides a stair.
_STEEPEST = 4.0


class SurfacePlaces(Places):
    def __init__(self, grid: Grid, points: Floats, is_open: Bools, navigator: Navigator, walker: Walker) -> None:
        super().__init__(grid, points, is_open, ())
        self.up, self.headroom, self._navigator, self._walker = navigator.up or 2, navigator.headroom, navigator, walker

    def locate(self, point: Point) -> int | None:
        """The nearest open cell that there is a straight way to, or else the nearest."""
        grid, (x, y, _) = self.grid, point
        for cells in (grid.near_on_all_floors((x, y, x, y)), np.arange(grid.size)):
            if len(cells := cells[self.is_open[cells]]):
                gaps = np.linalg.norm(self.points[cells] - point, axis=1) / grid.cell
                cells = cells[gaps.round(6).argsort(kind="stable")[:16]]
                return int(cells[self.can_walk(np.tile(point, (len(cells), 1)), self.points[cells]).argmax()])
        return None

    def can_walk(self, starts: Floats, ends: Floats) -> Bools:
        if not len(starts):
            return np.zeros(0, np.bool_)
        return self._navigator.can_walk(upright_rows(starts, self.up), upright_rows(ends, self.up), self._walker)


def drape(flat: Grid, navigator: Navigator) -> tuple[SurfacePlaces, Steps]:
    middles, walker = np.pad(flat.middles(), ((0, 0), (0, 1))), Walker(navigator.least_radius)
    rows, found = navigator.surface_at(upright_rows(middles, navigator.up), walker)
    if not len(rows):
        raise OutwitError("No cell of the map is on walkable ground. Give it a smaller cell=, or other bounds=.")
    heights = upright_rows(found, navigator.up)[:, 2]
    order = np.lexsort((heights, rows))
    rows, heights = rows[order], heights[order]
    layers = np.arange(len(rows)) - rows.searchsorted(rows)
    grid = flat.in_layers(int(layers.max()) + 1)
    points, is_open = np.tile(middles, (len(grid.heights), 1)), np.zeros(grid.size, np.bool_)
    points[layers * len(middles) + rows, 2], is_open[layers * len(middles) + rows] = heights, True
    places = SurfacePlaces(grid, points, is_open, navigator, walker)
    return places, _steps(places)


def _steps(places: SurfacePlaces) -> Steps:
    grid, points, found = places.grid, places.points, []
    cells = np.flatnonzero(places.is_open)
    _, rows, columns = np.unravel_index(cells, grid.shape)
    for (right, up), layer in itertools.product(DIRECTIONS[:4].tolist(), range(len(grid.heights))):
        is_inside = (columns + right >= 0) & (columns + right < grid.columns) & (rows + up < grid.rows)
        one, other = cells[is_inside], ((layer * grid.rows + rows + up) * grid.columns + columns + right)[is_inside]
        is_near = np.abs(points[one, 2] - points[other, 2]) < places.headroom + _STEEPEST * grid.cell
        pairs = np.column_stack([one, other])[places.is_open[other] & is_near]
        found.append(pairs[places.can_walk(points[pairs[:, 0]], points[pairs[:, 1]])])
    pairs = np.concatenate([*found, *(each[:, ::-1] for each in found)])
    sources, targets = pairs[pairs[:, 0].argsort(kind="stable")].T.copy()
    lengths = STRAIGHTENED * np.linalg.norm(points[targets] - points[sources], axis=1)
    return Steps(sources, targets, lengths, lengths, np.zeros(len(lengths)), np.zeros(len(lengths), np.bool_))
