"""Pushing apart the bodies that overlap."""

import math

from ....common.jit import as_index, step
from ....eqs.level.kernels.predicates import norm
from .avoiding import SQUEEZE
from .columns import NOBODY, UNPUSHABLE, Crowd, Ground
from .following import capped, ground_of, shift
from .idling import displace
from .manners import can_push, shoves, weight_against


@step
def _gives(crowd: Crowd, i: int, j: int) -> bool:
    """Whether body i is moved at all by body j."""
    rows, work, _ = crowd
    me, other = rows[i], rows[j]
    if me.driver == NOBODY or me.mass == UNPUSHABLE:
        return False
    if work[i].is_hosted and not (work[i].walks or work[j].walks or other.displaced):
        return False
    # Even the heaviest cannot walk through a crate.
    return can_push(other, me) or (work[i].walks and other.driver == NOBODY and not other.restless)


@step
def _share(crowd: Crowd, i: int, j: int, is_deep: bool) -> float:
    """How much of the way apart body i goes, if both can give."""
    rows, work, _ = crowd
    if not is_deep:
        if shoves(rows[i], work[i], rows[j], work[j]):
            return 0.0
        if shoves(rows[j], work[j], rows[i], work[i]):
            return 1.0
        if work[i].walks != work[j].walks:
            return 1.0 if work[i].walks else 0.0
    return 1 / (1 + weight_against(rows[i], rows[j]))


@step
def _push(crowd: Crowd, ground: Ground, i: int, j: int, dx: float, dy: float) -> None:
    rows, work, _ = crowd
    if not work[i].walks and (work[j].walks or rows[j].displaced):
        displace(rows[i])
    dx, dy = capped(dx, dy, rows[i].radius)
    shift(rows[i], ground_of(rows[i], ground, True), dx, dy)


@step
def separate(crowd: Crowd, ground: Ground) -> bool:
    """One pass over all pairs. Says whether anyone was pushed."""
    rows, work, _ = crowd
    pushed = False
    for i in range(len(rows)):
        for k in range(work[i].count):
            j = as_index(work[i].near[k])
            dx, dy, contact = rows[j].x - rows[i].x, rows[j].y - rows[i].y, rows[i].radius + rows[j].radius
            if dx * dx + dy * dy >= (0.999 * contact) ** 2:
                continue
            i_gives, j_gives, overlap = _gives(crowd, i, j), _gives(crowd, j, i), contact - norm(dx, dy)
            if not (dx or dy):
                dx, dy = math.cos(i + 2.4 * j), math.sin(i + 2.4 * j)
            share = _share(crowd, i, j, overlap > 1.5 * SQUEEZE * contact) if i_gives and j_gives else 1.0 * i_gives
            scale = overlap / norm(dx, dy)
            if i_gives and share > 0:
                _push(crowd, ground, i, j, -dx * scale * share, -dy * scale * share)
            if j_gives and share < 1:
                _push(crowd, ground, j, i, dx * scale * (1 - share), dy * scale * (1 - share))
            pushed |= i_gives or j_gives
    return pushed
