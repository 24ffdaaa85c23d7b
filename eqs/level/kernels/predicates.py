"""Which side of a line a point is on, with no rounding error, and distances to segments.

Walls on a tile grid put points exactly on lines all the time, and rotated walls put them almost on lines.
One wrong sign lets a sight line through a wall, so the sign is computed exactly when plain arithmetic
cannot vouch for it (the method of Shewchuk's adaptive predicates).
"""

import math

from ....common.checks import Point
from ....common.intrinsics import choose, usually
from ....common.jit import inlined, step

_ROUNDING = 4 * 2.0**-53
_SPLITTER = 2.0**27 + 1


@inlined
def side(ax: float, ay: float, bx: float, by: float, x: float, y: float) -> float:
    """Positive if (x, y) is left of the line from a to b, negative if right, zero if exactly on it."""
    left, right = (bx - ax) * (y - ay), (by - ay) * (x - ax)
    if usually(abs(left - right) >= _ROUNDING * (abs(left) + abs(right))):
        return left - right
    return _exact_side(ax, ay, bx, by, x, y)


@step
def _exact_side(ax: float, ay: float, bx: float, by: float, x: float, y: float) -> float:
    if x == bx and y == by:
        return 0.0
    (dx, lost_dx), (dy, lost_dy) = _sum(bx, -ax), _sum(by, -ay)
    (px, lost_px), (py, lost_py) = _sum(x, -ax), _sum(y, -ay)
    if dx * py == dy * px and abs(lost_dx) + abs(lost_dy) + abs(lost_px) + abs(lost_py) == 0:
        # The usual case on a grid.
        return _product(dx, py)[1] - _product(dy, px)[1]
    t0, t1 = _product(ax, by)
    t2, t3 = _product(-ay, bx)
    t4, t5 = _product(bx, y)
    t6, t7 = _product(-by, x)
    t8, t9 = _product(x, ay)
    ta, tb = _product(-y, ax)
    # Each pass keeps the exact total and sweeps it into the last term, until the rest cannot flip its sign.
    while True:
        t1, t0 = _sum(t0, t1)
        t2, t1 = _sum(t1, t2)
        t3, t2 = _sum(t2, t3)
        t4, t3 = _sum(t3, t4)
        t5, t4 = _sum(t4, t5)
        t6, t5 = _sum(t5, t6)
        t7, t6 = _sum(t6, t7)
        t8, t7 = _sum(t7, t8)
        t9, t8 = _sum(t8, t9)
        ta, t9 = _sum(t9, ta)
        tb, ta = _sum(ta, tb)
        rest = abs(t0) + abs(t1) + abs(t2) + abs(t3) + abs(t4) + abs(t5)
        rest += abs(t6) + abs(t7) + abs(t8) + abs(t9) + abs(ta)
        if not 2 * rest > abs(tb):
            return tb


@step
def _sum(a: float, b: float) -> Point:
    """The rounded sum, and what the rounding lost."""
    total = a + b
    part = total - a
    return total, (a - (total - part)) + (b - part)


@step
def _product(a: float, b: float) -> Point:
    """The rounded product, and what the rounding lost."""
    a_high = _SPLITTER * a - (_SPLITTER * a - a)
    b_high = _SPLITTER * b - (_SPLITTER * b - b)
    a_low, b_low = a - a_high, b - b_high
    rounded = a * b
    return rounded, ((a_high * b_high - rounded) + a_low * b_high + a_high * b_low) + a_low * b_low


@step
def closest_on_segment(ax: float, ay: float, bx: float, by: float, x: float, y: float) -> Point:
    """The point of the segment from a to b that is nearest to (x, y)."""
    dx, dy = bx - ax, by - ay
    along, length2 = (x - ax) * dx + (y - ay) * dy, dx * dx + dy * dy
    share, is_before, is_past = along / length2, along <= 0, along >= length2
    return (
        choose(is_before, ax, choose(is_past, bx, ax + dx * share)),
        choose(is_before, ay, choose(is_past, by, ay + dy * share)),
    )


@step
def norm(dx: float, dy: float) -> float:
    """The length of a vector; several times faster than `hypot`."""
    return math.sqrt(dx * dx + dy * dy)
