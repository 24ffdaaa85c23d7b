"""A uniform grid that lists the segments or triangles in each of its square cells.

Cells are numbered row by row, so the items of neighbouring cells in a row are one run of the item list.
"""

import math
from typing import NamedTuple

import numpy as np

from ....common.checks import Floats, Ints
from ....common.jit import kernel, step

# Shapes are listed in every cell within this share of a cell, so rounding never hides one.
_PAD = 1e-6
_MAX_SIDE = 2048

X0, Y0, SCALE, COLUMNS, ROWS = range(5)


class Cells(NamedTuple):
    frame: Floats
    """The grid's corner, cells per unit of length, and size: see X0 to ROWS."""
    starts: Ints
    """Cell c holds `items[starts[c]:starts[c + 1]]`."""
    items: Ints


def index_shapes(shapes: Floats, bounds: tuple[float, ...], cells_per_shape: float) -> Cells:
    """Sort (n, corners, 2) convex shapes into a grid over `bounds`."""
    x0, y0, x1, y1 = bounds
    width, height = x1 - x0, y1 - y0
    scale = math.sqrt(max(len(shapes), 1) * cells_per_shape / (width * height))
    scale = min(scale, _MAX_SIDE / max(width, height))
    frame = np.array([x0, y0, scale, int(width * scale) + 1, int(height * scale) + 1], dtype=np.float64)
    shapes = np.array(shapes, dtype=np.float64, order="C")
    ends = np.zeros(int(frame[COLUMNS] * frame[ROWS]) + 1, np.int32)
    _scatter(shapes, frame, ends, np.empty(0, np.int32))
    starts = np.cumsum(ends, dtype=np.int32)
    items = np.empty(starts[-1], np.int32)
    _scatter(shapes, frame, starts, items)
    return Cells(frame, starts, items)


@kernel
def _scatter(shapes: Floats, frame: Floats, marks: Ints, items: Ints) -> None:
    """With no room for items, count them per cell. Otherwise fill each cell from its end mark down."""
    corners = shapes.shape[1]
    for shape in range(len(shapes) - 1, -1, -1):
        low, high = math.inf, -math.inf
        for k in range(corners):
            low, high = min(low, shapes[shape, k, 1]), max(high, shapes[shape, k, 1])
        first_row, last_row = rows_between(frame, low, high)
        for row in range(first_row, last_row + 1):
            first, last = len(marks), -1
            for k in range(corners):
                ax, ay = shapes[shape, k, 0], shapes[shape, k, 1]
                bx, by = shapes[shape, k - 1, 0], shapes[shape, k - 1, 1]
                top, bottom = rows_between(frame, min(ay, by), max(ay, by))
                if top <= row <= bottom:
                    left, right = cells_along(frame, row, ax, ay, bx, by, (bx - ax) / (by - ay))
                    first, last = min(first, left), max(last, right)
            for cell in range(first, last + 1):
                if len(items):
                    marks[cell] -= 1
                    items[marks[cell]] = shape
                else:
                    marks[cell] += 1


@step
def _clamp(index: float, count: float) -> int:
    return int(min(max(index, 0.0), count - 1))


@step
def rows_between(frame: Floats, low: float, high: float) -> tuple[int, int]:
    """The first and last row that a range of y touches."""
    return (
        _clamp((low - frame[Y0]) * frame[SCALE] - _PAD, frame[ROWS]),
        _clamp((high - frame[Y0]) * frame[SCALE] + _PAD, frame[ROWS]),
    )


@step
def cells_between(frame: Floats, row: int, low: float, high: float) -> tuple[int, int]:
    """The first and last cell of a row that a range of x touches."""
    base = row * int(frame[COLUMNS])
    return (
        base + _clamp((low - frame[X0]) * frame[SCALE] - _PAD, frame[COLUMNS]),
        base + _clamp((high - frame[X0]) * frame[SCALE] + _PAD, frame[COLUMNS]),
    )


@step
def cells_along(frame: Floats, row: int, ax: float, ay: float, bx: float, by: float, slope: float) -> tuple[int, int]:
    """The first and last cell of a row that a segment touches. `slope` is its dx / dy."""
    low, high = min(ax, bx), max(ax, bx)
    if abs(slope) < 1 / _PAD:
        size = 1 / frame[SCALE]
        middle = ax + (frame[Y0] + (row + 0.5) * size - ay) * slope
        reach = abs(slope) * size * (0.5 + _PAD)
        low, high = min(max(low, middle - reach), high), max(min(high, middle + reach), low)
    return cells_between(frame, row, low, high)


@step
def cell_at(frame: Floats, x: float, y: float) -> int:
    """The cell that holds a point, or the nearest cell."""
    row = _clamp((y - frame[Y0]) * frame[SCALE], frame[ROWS])
    return row * int(frame[COLUMNS]) + _clamp((x - frame[X0]) * frame[SCALE], frame[COLUMNS])
