"""The kernels of looking around. Between the two, a `Sight` says which of the lines are clear."""

import functools
import math
from typing import Any

import numpy as np

from ...common.checks import Bools, Floats, Ints, Point
from ...common.jit import inlined, kernel
from ...eqs.level.kernels.predicates import norm
from ..core.bodies import HEADING, NO_TEAM, RADIUS, TEAM, X, Y, Z
from . import grid
from .zones import ALLIES, ENEMIES, IS_WIDE, NEAR, ROW, SIGHT, strength, to_side

_strength, _to_side = inlined(strength), inlined(to_side)


@inlined
def _distance(a: Floats, b: Floats) -> float:
    level = norm(b[X] - a[X], b[Y] - a[Y])
    return level if a[Z] == b[Z] else norm(level, b[Z] - a[Z])


@inlined
def strength_for(eye: Floats, me: Floats, other: Floats, ahead_x: float, ahead_y: float) -> float:
    """`zones.strength` for two rows of the bodies."""
    dx, dy = other[X] - me[X], other[Y] - me[Y]
    along, across = dx * ahead_x + dy * ahead_y, dy * ahead_x - dx * ahead_y
    return _strength(eye, along, across, norm(dx, dy), _distance(me, other), other[RADIUS])


def strengths_at(eye: Floats, here: Point, heading: float, points: Floats) -> Floats:
    """`zones.strength` for bare points on the eye's floor."""
    found = np.empty(len(points))
    _strengths_at(eye, float(here[0]), float(here[1]), math.cos(heading), math.sin(heading), points, found)
    return found


@kernel
def _strengths_at(
    eye: Floats, x: float, y: float, ahead_x: float, ahead_y: float, points: Floats, found: Floats
) -> None:
    for i in range(len(points)):
        dx, dy = points[i, 0] - x, points[i, 1] - y
        along, across, distance = dx * ahead_x + dy * ahead_y, dy * ahead_x - dx * ahead_y, norm(dx, dy)
        found[i] = _strength(eye, along, across, distance, distance, 0.0)


@inlined
def _reach(eye: Floats, widest: float) -> float:
    return max(eye[SIGHT], eye[NEAR]) + eye[IS_WIDE] * widest


@kernel
def list_in_cones(
    rows: Floats, eyes: Floats, places: Floats, buckets: Ints, found: Ints, lines: Floats, ends: Ints
) -> bool:
    """List the rows in the zones of each eye, with the two ends of the line to each. False if out of room.

    `places` and `buckets` are scratch, for `grid.fill`.
    """
    count, widest, size, bounded = 0, 0.0, 0.0, 0
    for other in range(len(rows)):
        widest = max(widest, rows[other, RADIUS])
    for k in range(len(eyes)):
        if _reach(eyes[k], widest) < math.inf:
            size, bounded = size + _reach(eyes[k], widest), bounded + 1
    scale = grid.fill(rows, size / bounded if bounded else 0.0, places, buckets)
    for k in range(len(eyes)):
        eye = eyes[k]
        me, reach = rows[int(eye[ROW])], _reach(eye, widest)
        x, y, ahead_x, ahead_y = me[X], me[Y], math.cos(me[HEADING]), math.sin(me[HEADING])
        left, right, low, high = grid.cells_within(x, y, reach, scale, len(rows))
        for cell_y in range(low, high + 1):
            for cell_x in range(left, right + 1):
                first, end = grid.span(buckets, cell_x, cell_y) if left < right else (0, len(rows))
                for place in places[first:end]:
                    other, allied = int(place[grid.ROW]), me[TEAM] != NO_TEAM and me[TEAM] == place[grid.TEAM]
                    is_near = (place[X] - x) ** 2 + (place[Y] - y) ** 2 <= (reach * (1 + 1e-9)) ** 2
                    if not (is_near & (other != eye[ROW]) & (eye[ALLIES if allied else ENEMIES] > 0)):
                        continue
                    if left < right and not grid.is_in(place, scale, cell_x, cell_y):
                        continue
                    if strength_for(eye, me, rows[other], ahead_x, ahead_y) > 0:
                        if count == len(found):
                            return False
                        found[count] = other
                        _set_line(lines, count, me, rows[other], 0.0, 0.0)
                        count += 1
        ends[k + 1] = count
    return True


@inlined
def _set_line(lines: Floats, line: int, me: Floats, other: Floats, side_x: float, side_y: float) -> None:
    lines[0, line, 0], lines[0, line, 1] = me[X], me[Y]
    lines[1, line, 0], lines[1, line, 1] = other[X] + side_x, other[Y] + side_y
    if lines.shape[2] == 3:
        lines[0, line, 2], lines[1, line, 2] = me[Z], other[Z]


@kernel
def list_sides(rows: Floats, eyes: Floats, clear: Bools, found: Ints, ends: Ints, pairs: Any, lines: Floats) -> int:
    """After the lines to the centres, list those to both sides of each wide body that is not `clear`.

    Returns how many lines there are in all. `pairs` gets the place in `found` of each.
    """
    count = len(found)
    for i in range(count):
        pairs[i] = i
    for k in range(len(eyes)):
        me = rows[int(eyes[k, ROW])]
        for i in range(ends[k], ends[k + 1] if eyes[k, IS_WIDE] else 0):
            other = rows[found[i]]
            if clear[i] or other[RADIUS] == 0:
                continue
            side_x, side_y = _to_side(other[X] - me[X], other[Y] - me[Y], other[RADIUS])
            for sign in (1.0, -1.0):
                pairs[count] = i
                _set_line(lines, count, me, other, sign * side_x, sign * side_y)
                count += 1
    return count


@kernel
def clear_by_sides(clear: Bools, pairs: Any, are_clear: Bools, first: int) -> None:
    """`are_clear` is about the lines from the `first` on."""
    for line in range(len(are_clear)):
        clear[pairs[first + line]] |= are_clear[line]


@inlined
def keep_nearest_first(rows: Floats, eyes: Floats, clear: Bools, found: Ints, ends: Ints) -> None:
    """Keep, of each eye's rows, those whose line is clear, in order of distance."""
    count = first = 0
    for k in range(len(eyes)):
        me = rows[int(eyes[k, ROW])]
        for i in range(first, ends[k + 1]):
            if clear[i]:
                other, slot = found[i], count
                while slot > ends[k] and _comes_first(rows, me, other, found[slot - 1]):
                    found[slot] = found[slot - 1]
                    slot -= 1
                found[slot] = other
                count += 1
        first, ends[k + 1] = ends[k + 1], count


@inlined
def _comes_first(rows: Floats, me: Floats, a: int, b: int) -> bool:
    """Ties go by x and then by row, so that the order owes nothing to the grid."""
    to_a, to_b = _distance(me, rows[a]), _distance(me, rows[b])
    if to_a != to_b:
        return to_a < to_b
    return a < b if rows[a, X] == rows[b, X] else rows[a, X] < rows[b, X]


@functools.cache
def compile_kernels() -> None:
    """Run each once, so that no frame waits for the compiler."""
    rows, indices = np.zeros((0, 5)), np.zeros(1, np.int32)
    list_in_cones(rows, rows, rows, np.zeros(3, np.int32), indices, np.zeros((2, 1, 2)), indices)


@functools.cache
def compile_sides() -> None:
    rows, indices = np.zeros((0, 5)), np.zeros(1, np.int32)
    clear, pairs = np.ones(1, np.bool_), np.zeros(1, np.intp)
    list_sides(rows, rows, clear, indices, indices, pairs, np.zeros((2, 1, 2)))
    clear_by_sides(clear, pairs, clear, 0)
