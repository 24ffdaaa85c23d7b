"""Who is near whom, by a hashed grid."""

import math

from ....common.checks import Ints
from ....common.jit import as_index, inlined, step
from ....eqs.level.kernels.predicates import norm
from ..grid import hash_of
from .columns import MOST_NEIGHBOURS, NOBODY, Crowd, Row, Work

# Walkers mind those within this many radii, of the smaller of the two.
_ALERT = 6.0


@inlined
def gap_between(a: Row, b: Row) -> float:
    return norm(b.x - a.x, b.y - a.y) - a.radius - b.radius


@step
def find_neighbours(crowd: Crowd, buckets: Ints) -> None:
    """List the nearest neighbours of each agent with a radius. The number of buckets is a power of two."""
    rows, work, _ = crowd
    size, mask = 0.0, len(buckets) - 1
    for i in range(len(rows)):
        size = max(size, 2 * ((2 + _ALERT) * rows[i].radius + 2 * work[i].stride))
    for bucket in range(len(buckets) if size else 0):
        buckets[bucket] = -1
    for i in range(len(rows)):
        me, own = rows[i], work[i]
        if not me.radius:
            continue
        # A cell is twice as wide as anyone's reach, so the four round the nearest corner hold all that matter.
        left, low = math.floor(me.x / size - 0.5), math.floor(me.y / size - 0.5)
        for cell in range(4):
            cell_x, cell_y = left + (cell & 1), low + (cell >> 1)
            j = as_index(buckets[hash_of(cell_x, cell_y) & mask])
            while j >= 0:
                if work[j].cell_x == cell_x and work[j].cell_y == cell_y:
                    _introduce(me, own, i, rows[j], work[j], j)
                j = work[j].link
        own.cell_x, own.cell_y = math.floor(me.x / size), math.floor(me.y / size)
        bucket = hash_of(own.cell_x, own.cell_y) & mask
        own.link, buckets[bucket] = buckets[bucket], i


@inlined
def _introduce(a: Row, of_a: Work, i: int, b: Row, of_b: Work, j: int) -> None:
    reach = min(a.radius, b.radius) * (_ALERT if of_a.walks or of_b.walks else 1.0) + of_a.stride + of_b.stride
    if (b.x - a.x) ** 2 + (b.y - a.y) ** 2 < (reach + a.radius + b.radius) ** 2:
        gap = gap_between(a, b)
        if of_a.is_carefree and of_b.is_carefree and _pass_well_apart(a, of_a, b, of_b, gap):
            return
        if a.driver != NOBODY:
            _insert(of_a, j, gap)
        if b.driver != NOBODY:
            _insert(of_b, i, gap)


@inlined
def _pass_well_apart(a: Row, of_a: Work, b: Row, of_b: Work, gap: float) -> bool:
    contact, strides = a.radius + b.radius, of_a.stride + of_b.stride
    if gap < contact / 2 + 2 * strides:
        return False
    dx, dy = b.x - a.x, b.y - a.y
    wx, wy = of_a.wish_x * of_a.wish - of_b.wish_x * of_b.wish, of_a.wish_y * of_a.wish - of_b.wish_y * of_b.wish
    return dx * wx + dy * wy <= 0 or (dx * wy - dy * wx) ** 2 > (1.25 * contact + strides) ** 2 * (wx * wx + wy * wy)


@step
def _insert(own: Work, row: int, gap: float) -> None:
    """Keep them nearest first, so that their order owes nothing to the grid."""
    slot, own.count = own.count, min(own.count + 1, MOST_NEIGHBOURS)
    while slot and (own.gaps[slot - 1] > gap or (own.gaps[slot - 1] == gap and own.near[slot - 1] > row)):
        if slot < MOST_NEIGHBOURS:
            own.near[slot], own.gaps[slot] = own.near[slot - 1], own.gaps[slot - 1]
        slot -= 1
    if slot < MOST_NEIGHBOURS:
        own.near[slot], own.gaps[slot] = row, gap
