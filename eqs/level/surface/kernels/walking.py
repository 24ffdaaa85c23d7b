"""Finding points on a surface whose triangles may lie above each other, and moving straight across it.

Points here are (first ground axis, second ground axis, height).
"""

import math
from typing import TypeAlias

from .....common.checks import Floats, Ints
from .....common.jit import as_index, inlined, step, unlocked_kernel
from ...kernels.cells import COLUMNS, ROWS, SCALE, cell_at, cells_between, rows_between
from ...kernels.halfedges import TWIN, WALL, after, before
from ...kernels.predicates import closest_on_segment, norm

Arrays: TypeAlias = tuple[Floats, Floats, Ints, Floats, Ints, Ints, float]
"""`xy`, the heights and `links`, by half-edge; a grid's frame, starts and items; the least room between floors."""
NOWHERE = -1
_HAIR, _PAST = 1e-8, 1e-6
_MOST_SLIDES = 6


@inlined
def _side(xy: Floats, a: int, b: int, x: float, y: float) -> float:
    return (xy[b, 0] - xy[a, 0]) * (y - xy[a, 1]) - (xy[b, 1] - xy[a, 1]) * (x - xy[a, 0])


@inlined
def _height_in(ground: Arrays, triangle: int, x: float, y: float) -> float:
    """NaN outside the triangle."""
    xy, heights, h = ground[0], ground[1], 3 * triangle
    u, v, w = _side(xy, h + 1, h + 2, x, y), _side(xy, h + 2, h, x, y), _side(xy, h, h + 1, x, y)
    if min(u, v, w) < -1e-12 * (u + v + w):
        return math.nan
    return (u * heights[h] + v * heights[h + 1] + w * heights[h + 2]) / (u + v + w)


@inlined
def inward(xy: Floats, triangle: int, x: float, y: float) -> tuple[float, float]:
    """A point of a triangle, moved off its edges."""
    h = 3 * triangle
    middle_x, middle_y = (xy[h, 0] + xy[h + 1, 0] + xy[h + 2, 0]) / 3, (xy[h, 1] + xy[h + 1, 1] + xy[h + 2, 1]) / 3
    return x + (middle_x - x) * _HAIR, y + (middle_y - y) * _HAIR


@step
def _nearest_edge(
    ground: Arrays, x: float, y: float, z: float, limit: float, rise: float, drop: float
) -> tuple[int, float, float, float]:
    """The nearest point of a border within `limit`, and at most so far above and below. Another floor counts as far."""
    xy, heights, links, frame, starts, items, room = ground
    found, best, reach = (as_index(NOWHERE), x, y, z), math.inf, min(limit, 1 / frame[SCALE])
    while True:
        (first_row, last_row), searched = rows_between(frame, y - reach, y + reach), 0
        for row in range(first_row, last_row + 1):
            first, last = cells_between(frame, row, x - reach, x + reach)
            searched += last - first + 1
            for k in range(3 * starts[first], 3 * starts[last + 1]):
                h = 3 * items[k // 3] + k % 3
                if links[h, TWIN] != WALL:
                    continue
                a, b = xy[h], xy[after(h)]
                cx, cy = closest_on_segment(a[0], a[1], b[0], b[1], x, y)
                share, gap = norm(cx - a[0], cy - a[1]) / norm(b[0] - a[0], b[1] - a[1]), norm(cx - x, cy - y)
                cz = heights[h] + (heights[after(h)] - heights[h]) * share
                score = gap + 2 * max(abs(cz - z) - room / 4, 0.0)
                if gap <= limit and -drop <= cz - z <= rise and score < best:
                    found, best = (h // 3, cx, cy, cz), score
        if min(best, limit) <= reach or searched == frame[ROWS] * frame[COLUMNS]:
            return found
        reach = min(2 * reach, limit)


@step
def place(ground: Arrays, x: float, y: float, z: float, reach: float, drop: float) -> tuple[int, float, float, float]:
    """The triangle that a point stands on or up to `drop` above, and where. Else the nearest within reach."""
    frame, starts, items, room = ground[3:]
    cell, under, floor = cell_at(frame, x, y), as_index(NOWHERE), z - drop
    for k in range(starts[cell], starts[cell + 1]):
        height = _height_in(ground, as_index(items[k]), x, y)
        if floor <= height <= z + room / 2:
            under, floor = as_index(items[k]), height
            if height >= z - room / 2:
                return under, x, y, floor
    triangle, cx, cy, cz = _nearest_edge(ground, x, y, z, reach, max(room / 2, drop - room), drop)
    if triangle == NOWHERE or (under != NOWHERE and z - floor <= abs(cz - z) + norm(cx - x, cy - y)):
        return under, x, y, floor
    cx, cy = inward(ground[0], triangle, cx, cy)
    return triangle, cx, cy, cz


@unlocked_kernel
def place_all(ground: Arrays, points: Floats, reach: float, drop: float, on_border: bool, homes: Ints) -> None:
    """Move points onto the surface, or onto its border, and note their triangles."""
    for k in range(len(points)):
        x, y, z = points[k, 0], points[k, 1], points[k, 2]
        found = _nearest_edge(ground, x, y, z, reach, drop, drop) if on_border else place(ground, x, y, z, reach, drop)
        homes[k], points[k, 0], points[k, 1], points[k, 2] = found


@unlocked_kernel
def list_floors(ground: Arrays, points: Floats, rows: Ints, heights: Floats) -> int:
    """Every height of the surface over each point. Counts them all, even if there is no room for all."""
    frame, starts, items, room = ground[3:]
    count = 0
    for row in range(len(points)):
        cell, first = cell_at(frame, points[row, 0], points[row, 1]), count
        for k in range(starts[cell], starts[cell + 1]):
            height = _height_in(ground, as_index(items[k]), points[row, 0], points[row, 1])
            is_new = not math.isnan(height)
            for known in range(first, min(count, len(rows))):
                is_new &= abs(heights[known] - height) > room / 4
            if is_new and count < len(rows):
                rows[count], heights[count] = row, height
            count += is_new
    return count


@step
def _walk(ground: Arrays, triangle: int, x: float, y: float, to_x: float, to_y: float) -> tuple[int, int, float, float]:
    """Go straight. Gives the last triangle, the border that was in the way or -1, and where it stopped."""
    xy, links, first = ground[0], ground[2], triangle
    for _ in range(len(links)):
        way_out, share = -1, 1.0
        for h in range(3 * triangle, 3 * triangle + 3):
            start, end = _side(xy, h, after(h), x, y), _side(xy, h, after(h), to_x, to_y)
            if end < min(start, 0.0) and start / (start - end) < share:
                way_out, share = h, start / (start - end)
        if way_out < 0:
            return triangle, way_out, to_x, to_y
        if links[way_out, TWIN] == WALL:
            x, y = inward(xy, triangle, x + (to_x - x) * max(share, 0.0), y + (to_y - y) * max(share, 0.0))
            return triangle, way_out, x, y
        triangle = links[way_out, TWIN] // 3
    return first, 3 * first, x, y


@step
def _onward(ground: Arrays, border: int, at_end: bool, dx: float, dy: float) -> float:
    """How much of a move runs along the border that comes after one end of this one."""
    xy, links = ground[0], ground[2]
    h = after(border) if at_end else before(border)
    while links[h, TWIN] != WALL:
        twin = as_index(links[h, TWIN])
        h = after(twin) if at_end else before(twin)
    ex, ey = xy[after(h), 0] - xy[h, 0], xy[after(h), 1] - xy[h, 1]
    return (dx * ex + dy * ey) / norm(ex, ey) * (1 if at_end else -1)


@step
def _slide(
    ground: Arrays, triangle: int, x: float, y: float, to_x: float, to_y: float, slip: float
) -> tuple[int, float, float, float]:
    """Gives the last triangle, where it ended up, and the farthest that it was from the straight line, or from its end.

    The room round a corner is a polygon, whose side can lead a body away where a circle would let it by. So one that is
    stopped within `slip` of a corner goes round it, if the far side lies more along its way.
    """
    xy, from_x, from_y, strayed = ground[0], x, y, 0.0
    for _ in range(_MOST_SLIDES):
        triangle, border, x, y = _walk(ground, triangle, x, y, to_x, to_y)
        if border < 0:
            break
        a, b, way_x, way_y = xy[border], xy[after(border)], to_x - x, to_y - y
        dx, dy = b[0] - a[0], b[1] - a[1]
        length, left = norm(dx, dy), norm(way_x, way_y)
        now, gain = ((x - a[0]) * dx + (y - a[1]) * dy) / length**2, (way_x * dx + way_y * dy) / length
        wanted, is_at_end = now + gain / length, now > 0.5
        corner = b if is_at_end else a
        gap = norm(corner[0] - x, corner[1] - y)
        if gap < slip and _onward(ground, border, is_at_end, way_x, way_y) > abs(gain) + _PAST * left:
            wanted = now + (left if is_at_end else -left) / length
        # Along the edge. Just past its end, it heads for its goal again.
        along = min(max(wanted, -_PAST), 1 + _PAST)
        triangle, border, x, y = _walk(ground, triangle, x, y, x + dx * (along - now), y + dy * (along - now))
        near_x, near_y = closest_on_segment(from_x, from_y, to_x, to_y, x, y)
        strayed = max(strayed, norm(near_x - x, near_y - y))
        if border < 0 and along == wanted:
            break
    return triangle, x, y, max(strayed, norm(to_x - x, to_y - y))


@unlocked_kernel
def move_all(ground: Arrays, points: Floats, homes: Ints, ends: Floats, slip: float, strays: Floats) -> None:
    """Slide placed points toward the ground positions of `ends`, and note how far each was led astray."""
    for k in range(len(points)):
        triangle, strays[k] = as_index(homes[k]), math.inf
        if triangle != NOWHERE:
            x, y = inward(ground[0], triangle, points[k, 0], points[k, 1])
            triangle, x, y, strays[k] = _slide(ground, triangle, x, y, ends[k, 0], ends[k, 1], slip)
            height = _height_in(ground, triangle, x, y)
            points[k, 0], points[k, 1], points[k, 2] = x, y, points[k, 2] if math.isnan(height) else height
