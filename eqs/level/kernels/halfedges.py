"""A triangle mesh as half-edges: its corners, its connected parts, and finding points in it.

Triangle t owns half-edges 3t to 3t + 2, anticlockwise. `xy[h]` is where half-edge h starts.
"""

import math
from typing import Any, TypeAlias

import numpy as np

from ....common.checks import Floats, Ints, Point
from ....common.intrinsics import choose, prefetch
from ....common.jit import as_index, inlined, kernel, step
from .cells import COLUMNS, ROWS, SCALE, cell_at, cells_between, rows_between
from .predicates import closest_on_segment, norm, side

TWIN, CORNER, INCOMING, PART = range(4)
"""The columns of `links`, per half-edge.

TWIN: the same edge in the neighbouring triangle, or WALL.
CORNER: if the start is a corner that paths can bend around, the wall half-edge that leaves it; else -1.
INCOMING: for a wall half-edge, the wall half-edge that arrives at its start.
PART: a connected part of the mesh, or REMOVED for a triangle that an obstacle has replaced.
"""
WALL = REMOVED = -1
UNLABELLED = -2
UNSURE, OFF_MESH = -1, -2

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


def following(half_edges: Any) -> Any:
    """The next half-edge of each one's triangle."""
    return half_edges - half_edges % 3 + (half_edges + 1) % 3


def label(xy: Floats, links: Ints) -> None:
    """Fill in CORNER, INCOMING and PART from TWIN, where all else is UNLABELLED."""
    links[:, CORNER] = -1
    label_corners(xy, links, np.flatnonzero(links[:, TWIN] == WALL))
    count = len(links) // 3
    label_parts(links, np.arange(count), 0, np.empty(count, np.int32))


@kernel
def label_corners(xy: Floats, links: Ints, half_edges: Any) -> None:
    """Fill in CORNER and INCOMING all round the start of each of these half-edges, if that is on a wall."""
    for k in range(len(half_edges)):
        outgoing = half_edges[k]
        while links[outgoing, TWIN] != WALL:
            outgoing = after(as_index(links[outgoing, TWIN]))
            if outgoing == half_edges[k]:
                break
        if links[outgoing, TWIN] != WALL:
            continue
        o, q = before(outgoing), after(outgoing)
        while links[o, TWIN] != WALL:
            o = before(as_index(links[o, TWIN]))
        links[outgoing, INCOMING] = o
        is_corner = side(xy[o, 0], xy[o, 1], xy[outgoing, 0], xy[outgoing, 1], xy[q, 0], xy[q, 1]) < 0
        h = outgoing
        while h != WALL:
            links[h, CORNER] = outgoing if is_corner else -1
            h = links[before(h), TWIN]


@kernel
def label_parts(links: Ints, triangles: Any, part: int, queue: Ints) -> int:
    """Put these triangles, if UNLABELLED, into connected parts that fit the queue. Gives the next unused number."""
    for k in range(len(triangles)):
        if links[3 * triangles[k], PART] != UNLABELLED:
            continue
        links[3 * triangles[k], PART], queue[0] = part, triangles[k]
        done, size = 0, 1
        while done < size:
            for h in range(3 * queue[done], 3 * queue[done] + 3):
                links[h, PART] = part
                neighbour = links[h, TWIN] // 3
                if neighbour >= 0 and links[3 * neighbour, PART] == UNLABELLED and size < len(queue):
                    links[3 * neighbour, PART], queue[size] = part, neighbour
                    size += 1
            done += 1
        part += 1
    return part


@kernel
def unite(pairs: Ints, groups: Ints) -> None:
    """Give the two members of each pair the same, lowest number in `groups`, which starts as 0, 1, 2 and so on."""
    for k in range(len(pairs)):
        a, b = pairs[k, 0], pairs[k, 1]
        while groups[a] != groups[b]:
            if groups[a] < groups[b]:
                a, b = b, a
            above = groups[a]
            groups[a] = groups[b]
            a = above
    for k in range(len(groups)):
        groups[k] = groups[groups[k]]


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


@step
def locate(mesh: Triangles, x: float, y: float, found: Ints) -> int:
    """Put the triangles that contain a point in `found`, and count them. On a border there are several."""
    xy, links, frame, starts, items, indexed = mesh
    cell = cell_at(frame, x, y)
    count, replaced = 0, False
    for k in range(starts[cell], starts[cell + 1]):
        depth = _depth(xy, as_index(items[k]), x, y)
        if depth > 0 or (depth == 0 and contains(xy, as_index(items[k]), x, y)):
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


@inlined
def locate_plainly(mesh: Triangles, points: Floats, count: int, table: Ints) -> None:
    """For so many points, whose numbers are in row 0 of a table, put in row 1 a triangle that each is plainly inside.

    Other points get OFF_MESH or UNSURE. Each round tries one triangle for every point that is left, so the processor
    has no branch to guess and can work on several at once. Rows 2 to 4 hold those points and their stretch of items.
    """
    xy, links, frame, starts, items, _ = mesh
    numbers, homes, waiting, firsts, lasts = table[0], table[1], table[2], table[3], table[4]
    # On a large level, none of this is in the cache. Each pass asks for all that the next will read.
    for k in range(count):
        number = np.uint32(numbers[k])
        homes[k] = cell_at(frame, points[number, 0], points[number, 1])
        prefetch(starts, homes[k])
    left = 0
    for k in range(count):
        cell = np.uint32(homes[k])
        homes[k], waiting[left], firsts[left], lasts[left] = OFF_MESH, k, starts[cell], starts[cell + _ONE]
        left += starts[cell] < starts[cell + _ONE]
        prefetch(items, starts[cell])
    for j in range(left):
        for item in (firsts[j], np.int32(lasts[j] - 1)):
            h = 3 * as_index(items[np.uint32(item)])
            prefetch(xy, 2 * h)
            prefetch(xy, 2 * h + 5)
            prefetch(links, links.shape[1] * h + PART)
    while left:
        count, left = left, 0
        for j in range(count):
            k, item, last = np.uint32(waiting[j]), np.uint32(firsts[j]), lasts[j]
            number, triangle = np.uint32(numbers[k]), as_index(np.uint32(items[item]))
            depth = _depth(xy, triangle, points[number, 0], points[number, 1])
            is_plain = (depth > 0) & (links[np.uint64(3 * triangle), PART] != REMOVED)
            homes[k] = choose(is_plain, triangle, choose(depth < 0, OFF_MESH, UNSURE))
            waiting[left], firsts[left], lasts[left] = k, item + 1, last
            left += (depth < 0) & (item + 1 < last)


@inlined
def may_be_near(mesh: Triangles, x: float, y: float, reach: float) -> bool:
    """False if the grid shows at once that no triangle is within reach."""
    frame, starts, count = mesh[2], mesh[3], 0
    first_row, last_row = rows_between(frame, y - reach, y + reach)
    for row in range(first_row, last_row + 1):
        first, last = cells_between(frame, row, x - reach, x + reach)
        count += starts[last + 1] - starts[first]
    return count > 0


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
                    cx, cy = _closest_inside(xy, as_index(items[k]), x, y, limit)
                    if not math.isnan(cx):
                        limit, best_x, best_y = norm(cx - x, cy - y), cx, cy
        if limit <= reach or searched == frame[ROWS] * frame[COLUMNS]:
            return best_x, best_y
        reach = min(2 * reach, limit)
