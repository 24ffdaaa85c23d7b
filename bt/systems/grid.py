"""Bodies sorted into square cells. The cells are hashed, so no shape of crowd is slow, nor one body that is far off."""

import math

import numpy as np

from ...common.checks import Floats, Ints
from ...common.jit import inlined
from ..core import bodies
from ..core.bodies import X, Y

ROW, TEAM = 2, 3
"""After x and y, the numbers of a place in the grid."""

# Cells further out than this are one cell, so that their numbers fit an integer.
_FARTHEST = 1e9


def room_for(count: int) -> tuple[Floats, Ints]:
    """The `places` and `buckets` for so many bodies."""
    return np.empty((count, 4)), np.empty((2 << count.bit_length()) + 1, np.int32)


@inlined
def hash_of(cell_x: int, cell_y: int) -> int:
    return cell_x * 73856093 + cell_y * 19349663


@inlined
def _cell(coordinate: float, scale: float) -> int:
    return math.floor(min(max(coordinate * scale, -_FARTHEST), _FARTHEST))


@inlined
def _bucket(buckets: Ints, cell_x: int, cell_y: int) -> int:
    return hash_of(cell_x, cell_y) & (len(buckets) - 2)


@inlined
def fill(rows: Floats, size: float, places: Floats, buckets: Ints) -> float:
    """Sort the bodies by bucket, for cells of this size. Returns the cells per unit of length."""
    scale = 1 / size if size > 0 else 0.0
    for bucket in range(len(buckets)):
        buckets[bucket] = 0
    for row in range(len(rows)):
        buckets[_bucket(buckets, _cell(rows[row, X], scale), _cell(rows[row, Y], scale))] += 1
    for bucket in range(1, len(buckets)):
        buckets[bucket] += buckets[bucket - 1]
    for row in range(len(rows) - 1, -1, -1):
        bucket = _bucket(buckets, _cell(rows[row, X], scale), _cell(rows[row, Y], scale))
        buckets[bucket] -= 1
        place = places[buckets[bucket]]
        place[X], place[Y], place[ROW], place[TEAM] = rows[row, X], rows[row, Y], row, rows[row, bodies.TEAM]
    return scale


@inlined
def cells_within(x: float, y: float, reach: float, scale: float, most: int) -> tuple[int, int, int, int]:
    """The first and last cell along x, and along y. One column of cells, all 0, stands for a search of everyone."""
    if not 0 < (2 * reach * scale + 2) ** 2 < most or not scale:
        return 0, 0, 0, 0
    # Rounding must not hide a body that is exactly at the reach.
    reach *= 1 + 1e-9
    left = _cell(x - reach, scale)
    return left, max(_cell(x + reach, scale), left + 1), _cell(y - reach, scale), _cell(y + reach, scale)


@inlined
def span(buckets: Ints, cell_x: int, cell_y: int) -> tuple[int, int]:
    """The places of a cell lie from the first of these up to the second, among those of others in its bucket."""
    bucket = _bucket(buckets, cell_x, cell_y)
    return int(buckets[bucket]), int(buckets[bucket + 1])


@inlined
def is_in(place: Floats, scale: float, cell_x: int, cell_y: int) -> bool:
    return _cell(place[X], scale) == cell_x and _cell(place[Y], scale) == cell_y
