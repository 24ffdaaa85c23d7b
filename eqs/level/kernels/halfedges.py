"""A triangle mesh as half-edges: its corners, its connected parts, and finding points in it.

Triangle t owns half-edges 3t to 3t + 2, anticlockwise. `xy[h]` is where half-edge h starts.
"""

import math
from typing import TypeAlias

import numpy as np

from ....common.checks import Floats, Ints, Point
from ....common.jit import inlined, kernel, step
from .cells import COLUMNS, ROWS, SCALE, cell_at, cells_between, rows_between
from .predicates import closest_on_segment, norm, side

TWIN, CORNER, INCOMING, PART = range(4)
"""The columns of `links`, per half-edge.

TWIN: the same edge in the neighbouring triangle, or WALL.
CORNER: if the start is a corner that paths can bend around, the wall half-edge that leaves it; else -1.
INCOMING: for a wall half-edge, the wall half-edge that arrives at its start.
PART: the connected part of the mesh, or REMOVED for a triangle that an obstacle has replaced.
"""
WALL = REMOVED = -1
UNLABELLED = -2

# Unsigned numbers spare numba the tests for negative ones.
_ONE, _THREE = np.uint64(1), np.uint32(3)

Triangles: TypeAlias = tuple[Floats, Ints, Floats, Ints, Ints, int]
"""`xy`, `links`, a grid's frame, starts and items, and how many triangles that grid covers.

Later triangles replace removed ones, and are searched one by one.
"""


@step
def after(h: int) -> int:
    return h - 2 if np.uint32(h) % _THREE == 2 else h + 1


@step
def before(h: int) -> int:
    return h + 2 if np.uint32(h) % _THREE == 0 else h - 1


@kernel
def label(xy: Floats, links: Ints, stack: Ints) -> None:
    """Fill in CORNER, INCOMING and PART from TWIN. `stack` has room for every triangle."""
    for h in range(len(links)):
        if links[h, PART] != REMOVED:
            links[h, PART], links[h, CORNER] = UNLABELLED, -1
    for h in range(len(links)):
        if links[h, PART] != REMOVED and links[h, TWIN] == WALL:
            _label_fan(xy, links, h)
        if links[h, PART] == UNLABELLED:
            _label_part(links, h // 3, stack)


@step
def _label_fan(xy: Floats, links: Ints, outgoing: int) -> None:
    h = outgoing
    while links[before(h), TWIN] != WALL:
        h = links[before(h), TWIN]
    o, q = before(h), after(outgoing)
    links[outgoing, INCOMING] = o
    if side(xy[o, 0], xy[o, 1], xy[h, 0], xy[h, 1], xy[q, 0], xy[q, 1]) < 0:
        h = outgoing
        while h != WALL:
            links[h, CORNER] = outgoing
            h = links[before(h), TWIN]


@step
def _label_part(links: Ints, first: int, stack: Ints) -> None:
    stack[0], size = first, 1
    links[3 * first, PART] = first
    while size:
        size -= 1
        triangle = stack[size]
        for h in range(3 * triangle, 3 * triangle + 3):
            links[h, PART] = first
            neighbour = links[h, TWIN] // 3
            if neighbour >= 0 and links[3 * neighbour, PART] == UNLABELLED:
                links[3 * neighbour, PART] = first
                stack[size] = neighbour
                size += 1


@step
def contains(xy: Floats, triangle: int, x: float, y: float) -> bool:
    """Whether a point is in a triangle or on its border. A triangle without area contains nothing."""
    h = 3 * triangle
    ax, ay, bx, by, cx, cy = xy[h, 0], xy[h, 1], xy[h + 1, 0], xy[h + 1, 1], xy[h + 2, 0], xy[h + 2, 1]
    ab, bc, ca = side(ax, ay, bx, by, x, y), side(bx, by, cx, cy, x, y), side(cx, cy, ax, ay, x, y)
    return min(ab, bc, ca) >= 0 and ab + bc + ca > 0


@inlined
def _depth(xy: Floats, triangle: int, x: float, y: float) -> float:
    """Positive if a point is plainly inside a triangle, negative if plainly outside, else zero. No branches."""
    h = np.uint64(3 * triangle)
    ax, ay, bx, by = xy[h, 0] - x, xy[h, 1] - y, xy[h + _ONE, 0] - x, xy[h + _ONE, 1] - y
    cx, cy = xy[h + _ONE + _ONE, 0] - x, xy[h + _ONE + _ONE, 1] - y
    least = min(ax * by - ay * bx, bx * cy - by * cx, cx * ay - cy * ax)
    doubt = 1e-14 * (abs(ax) + abs(bx) + abs(cx)) * (abs(ay) + abs(by) + abs(cy))
    return least if abs(least) > doubt else 0.0


@inlined
def locate(mesh: Triangles, x: float, y: float, found: Ints) -> int:
    """Put the triangles that contain a point in `found`, and count them. On a border there are several."""
    xy, links, frame, starts, items, indexed = mesh
    cell = cell_at(frame, x, y)
    count, replaced = 0, False
    for k in range(starts[cell], starts[cell + 1]):
        depth = _depth(xy, items[k], x, y)
        if depth > 0 or (depth == 0 and contains(xy, items[k], x, y)):
            if links[3 * items[k], PART] == REMOVED:
                replaced = True
            elif count < len(found):
                found[count] = items[k]
                count += 1
            if depth > 0:
                break
    if not count and indexed < len(xy) // 3:
        # A cut rounds its crossings, so a replacement can reach a hair past the triangle that it replaces.
        for k in range(starts[cell], starts[cell + 1]):
            replaced |= links[3 * items[k], PART] == REMOVED
    if replaced:
        for triangle in range(indexed, len(xy) // 3):
            if count < len(found) and contains(xy, triangle, x, y):
                found[count] = triangle
                count += 1
    return count


@step
def _closest_inside(xy: Floats, triangle: int, x: float, y: float, limit: float) -> Point:
    """The triangle's point nearest to (x, y), moved in by as little as rounding needs. NaN past `limit`."""
    if contains(xy, triangle, x, y):
        return x, y
    best_x = best_y = math.nan
    mid_x = mid_y = 0.0
    for h in range(3 * triangle, 3 * triangle + 3):
        cx, cy = closest_on_segment(xy[h, 0], xy[h, 1], xy[after(h), 0], xy[after(h), 1], x, y)
        if norm(cx - x, cy - y) < limit:
            limit, best_x, best_y = norm(cx - x, cy - y), cx, cy
        mid_x, mid_y = mid_x + xy[h, 0] / 3, mid_y + xy[h, 1] / 3
    share = 2.0**-48
    while share <= 1 and not math.isnan(best_x):
        cx, cy = best_x + (mid_x - best_x) * share, best_y + (mid_y - best_y) * share
        if contains(xy, triangle, cx, cy):
            return cx, cy
        share *= 16
    return math.nan, math.nan


@kernel
def closest_point(mesh: Triangles, x: float, y: float, limit: float) -> Point:
    """The mesh's point nearest to (x, y), or NaN if none is within `limit`."""
    xy, links, frame, starts, items, indexed = mesh
    best_x = best_y = math.nan
    for triangle in range(indexed, len(xy) // 3):
        cx, cy = _closest_inside(xy, triangle, x, y, limit)
        if not math.isnan(cx):
            limit, best_x, best_y = norm(cx - x, cy - y), cx, cy
    reach = min(limit, 0.25 / frame[SCALE])
    while True:
        first_row, last_row = rows_between(frame, y - reach, y + reach)
        searched = 0
        for row in range(first_row, last_row + 1):
            first, last = cells_between(frame, row, x - reach, x + reach)
            searched += last - first + 1
            for k in range(starts[first], starts[last + 1]):
                if links[3 * items[k], PART] != REMOVED:
                    cx, cy = _closest_inside(xy, items[k], x, y, limit)
                    if not math.isnan(cx):
                        limit, best_x, best_y = norm(cx - x, cy - y), cx, cy
        if limit <= reach or searched == frame[ROWS] * frame[COLUMNS]:
            return best_x, best_y
        reach = min(2 * reach, limit)
