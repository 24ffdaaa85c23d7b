"""Lower bounds on the paths through a cone or a corner. They order a search and prune it."""

import math
from typing import Any

from ....common.intrinsics import usually
from ....common.jit import as_index, inlined
from .frontier import START, Work, root_point
from .merging import Records
from .predicates import closest_on_segment, norm

SURELY_MORE = 1 + 1e-7
"""Far more than rounding does to a length or an estimate."""

Ray = tuple[float, float, float, float]
"""Two points, in the direction of travel."""


@inlined
def ray_of(work: Work, root: Any, bound: int) -> Ray:
    """One of a cone's bounds."""
    number, _, x, y = root
    if bound >= 0:
        return x, y, work.points[bound].x, work.points[bound].y
    from_x, from_y = root_point(work.points, work.search, as_index(work.visits[number].behind))
    return from_x, from_y, x, y


@inlined
def _gap(search: Any, x0: float, y0: float, x1: float, y1: float) -> float:
    """The distance from a box to the targets' box."""
    return norm(max(search.x0 - x1, x0 - search.x1, 0.0), max(search.y0 - y1, y0 - search.y1, 0.0))


@inlined
def _crossing(ray: Ray, x: float, y: float, ex: float, ey: float, default: float) -> float:
    """How far along an edge a ray crosses it, from 0 to 1; `default` if it is too nearly parallel to tell."""
    dx, dy = ray[2] - ray[0], ray[3] - ray[1]
    slant = dx * ey - dy * ex
    if usually(abs(slant) > 1e-6 * (abs(dx * ey) + abs(dy * ex))):
        return min(max((dx * (ray[1] - y) - dy * (ray[0] - x)) / slant, 0.0), 1.0)
    return default


@inlined
def _known_way(visits: Records, search: Any, corner: int) -> float:
    """The shortest way seen so far to a corner, if it is one."""
    visit = visits[max(corner, 0)]
    return visit.bound if (corner >= 0) & (visit.search == search.number) else math.inf


@inlined
def estimate_corner(work: Work, corner: int, x: float, y: float) -> float:
    """For the rest of the way. Where a flood from the goal has been, it is exact."""
    flood, rest = work.flood, _gap(work.search, x, y, x, y)
    return max(rest, min(_known_way(work.flood_visits, flood, corner), flood.reach)) if flood.reach else rest


@inlined
def estimate_cone(work: Work, root: Any, h: int, right: int, left: int) -> float:
    """For the whole of the paths that a cone can carry out by half-edge h; infinite if none can be shortest."""
    points, links, visits, search, (_, cost, x, y) = work.points, work.links, work.visits, work.search, root
    end = links[h].after
    lx, ly = points[end].x, points[end].y
    ex, ey = points[h].x - lx, points[h].y - ly
    if root[0] == START and not search.single:
        # Nothing beats the start's own cones, and most are needed, so a rough bound will do.
        nearest = min((lx - x) ** 2 + (ly - y) ** 2, (lx + ex - x) ** 2 + (ly + ey - y) ** 2)
        if nearest <= search.certain**2:
            return 0.0
    # The cone lights the edge from a, on its left, to b.
    a = _crossing(ray_of(work, root, left), lx, ly, ex, ey, 0.0)
    b = _crossing(ray_of(work, root, right), lx, ly, ex, ey, 1.0)
    ax, ay, bx, by = lx + a * ex, ly + a * ey, lx + b * ex, ly + b * ey
    to_a, to_b, length = cost + norm(ax - x, ay - y), cost + norm(bx - x, by - y), norm(ex, ey)
    # If walking along the edge from one of its ends beats the cone to the far end of the lit part, it beats
    # the cone everywhere on it (the window filter of Xin and Wang, 2009).
    from_left = _known_way(visits, search, as_index(links[end].corner)) + b * length
    from_right = _known_way(visits, search, as_index(links[h].corner)) + (1 - a) * length
    if (to_b > from_left * SURELY_MORE) | (to_a > from_right * SURELY_MORE):
        return math.inf
    if not search.single:
        cx, cy = closest_on_segment(ax, ay, bx, by, x, y)
        return cost + norm(cx - x, cy - y) + _gap(search, min(ax, bx), min(ay, by), max(ax, bx), max(ay, by))
    gx, gy = search.x0, search.y0
    beyond = min((ex * (gy - ly) - ey * (gx - lx)) / (length * length), 0.0)
    gx, gy = gx + 2 * beyond * ey, gy - 2 * beyond * ex
    is_beside = ((ax - x) * (gy - y) - (ay - y) * (gx - x) > 0) | ((bx - x) * (gy - y) - (by - y) * (gx - x) < 0)
    if is_beside:
        return min(to_a + norm(gx - ax, gy - ay), to_b + norm(gx - bx, gy - by))
    return cost + norm(gx - x, gy - y)
