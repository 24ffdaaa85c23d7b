"""Exact any-angle shortest paths on a triangle mesh: Polyanya (Cui, Harabor and Grastien, 2017).

The search pushes cones of sight from a root through triangle after triangle. A wall corner that a cone sees
becomes a new root, whose cone covers the shadow behind that corner. A cone is bounded by rays through mesh
vertices, never through computed crossings, so every decision uses the exact `side` predicate and no
tolerance is needed. Crossings are computed only to order the search.
"""

import math
from typing import Any

from ....common.checks import Floats, Ints
from ....common.jit import as_index, inlined, kernel, step
from .frontier import FAN, LENGTH, MOVED, ROOT, START, Memory, Records, X, Y, pop, push, root_point
from .halfedges import CORNER, INCOMING, PART, TWIN, WALL, Triangles, after, before, closest_point, locate
from .predicates import closest_on_segment, norm, side
from .sight import OPEN, Edges, classify, nearest_wall

ONLY_CONNECT = -1.0
"""In place of a limit: give every target that can be reached a length of zero, and do not search."""
_SURELY_MORE = 1 + 1e-7


@inlined
def _ray(xy: Floats, visits: Records, search: Any, root: int, bound: int) -> tuple[float, ...]:
    """Two points on one of a cone's bounds, in the direction of travel."""
    if bound >= 0:
        return (*root_point(xy, search, root), xy[bound, 0], xy[bound, 1])
    return (*root_point(xy, search, visits[root].parent), xy[root, 0], xy[root, 1])


@inlined
def _gap(search: Any, x0: float, y0: float, x1: float, y1: float) -> float:
    """The distance from a box to the targets' box."""
    dx, dy = max(search.x0 - x1, x0 - search.x1, 0.0), max(search.y0 - y1, y0 - search.y1, 0.0)
    return norm(dx, dy) if dx * dy else dx + dy


@inlined
def _crossing(xy: Floats, ray: tuple[float, ...], edge: int, default: float) -> float:
    """How far along an edge a ray crosses it, from 0 to 1; `default` if it is too nearly parallel to tell."""
    dx, dy = ray[2] - ray[0], ray[3] - ray[1]
    lx, ly, ex, ey = (
        xy[edge, 0],
        xy[edge, 1],
        xy[after(edge), 0] - xy[edge, 0],
        xy[after(edge), 1] - xy[edge, 1],
    )
    slant = dx * ey - dy * ex
    if abs(slant) <= 1e-6 * (abs(dx * ey) + abs(dy * ex)):
        return default
    return min(max((dx * (ray[1] - ly) - dy * (ray[0] - lx)) / slant, 0.0), 1.0)


@inlined
def _known_way(links: Ints, visits: Records, search: Any, h: int) -> float:
    """The shortest way seen so far to the start of a half-edge."""
    corner = links[h, CORNER]
    return visits[corner].bound if corner >= 0 and visits[corner].search == search.number else math.inf


@step
def _estimate(
    xy: Floats,
    links: Ints,
    visits: Records,
    search: Any,
    cost: float,
    edge: int,
    root: int,
    right: int,
    left: int,
) -> float:
    """A lower bound on the paths that a cone can carry through an edge; infinite if none can be shortest."""
    x, y = root_point(xy, search, root)
    lx, ly, ex, ey = (
        xy[edge, 0],
        xy[edge, 1],
        xy[after(edge), 0] - xy[edge, 0],
        xy[after(edge), 1] - xy[edge, 1],
    )
    # The cone lights the edge from a, on its left, to b.
    a = _crossing(xy, _ray(xy, visits, search, root, left), edge, 0.0)
    b = _crossing(xy, _ray(xy, visits, search, root, right), edge, 1.0)
    ax, ay, bx, by = lx + a * ex, ly + a * ey, lx + b * ex, ly + b * ey
    to_a, to_b, length = cost + norm(ax - x, ay - y), cost + norm(bx - x, by - y), norm(ex, ey)
    # If walking along the edge from one of its ends beats the cone to the far end of the lit part, it beats
    # the cone everywhere on it (the window filter of Xin and Wang, 2009).
    from_left = _known_way(links, visits, search, edge) + b * length
    from_right = _known_way(links, visits, search, after(edge)) + (1 - a) * length
    if to_b > from_left * _SURELY_MORE or to_a > from_right * _SURELY_MORE:
        return math.inf
    if not search.single:
        gap = _gap(search, min(ax, bx), min(ay, by), max(ax, bx), max(ay, by))
        if min(to_a, to_b) + gap <= search.certain:
            return cost
        cx, cy = closest_on_segment(ax, ay, bx, by, x, y)
        return cost + norm(cx - x, cy - y) + gap
    gx, gy = search.x0, search.y0
    beyond = (ex * (gy - ly) - ey * (gx - lx)) / (length * length)
    if beyond < 0:
        gx, gy = gx + 2 * beyond * ey, gy - 2 * beyond * ex
    if (ax - x) * (gy - y) - (ay - y) * (gx - x) > 0 or (bx - x) * (gy - y) - (by - y) * (gx - x) < 0:
        return min(to_a + norm(gx - ax, gy - ay), to_b + norm(gx - bx, gy - by))
    return cost + norm(gx - x, gy - y)


@inlined
def _pass_through(mesh: Triangles, memory: Memory, cost: float, h: int, root: int, right: int, left: int) -> None:
    """Send a cone out of its triangle by half-edge h."""
    edge, search = as_index(mesh[1][h, TWIN]), memory[0][0]
    if edge != WALL:
        estimate = _estimate(mesh[0], mesh[1], memory[1], search, cost, edge, root, right, left)
        push(memory[2], search, estimate, cost, edge, root, right, left)


@inlined
def _see_vertex(mesh: Triangles, memory: Memory, cost: float, root: int, h: int) -> None:
    """If the start of half-edge h is a corner that casts a shadow from this root, queue it."""
    xy, links, search, visits = mesh[0], mesh[1], memory[0][0], memory[1]
    corner = as_index(links[h, CORNER])
    if corner < 0:
        return
    x, y = root_point(xy, search, root)
    cx, cy, visit = xy[corner, 0], xy[corner, 1], visits[corner]
    cost += norm(cx - x, cy - y)
    if visit.search != search.number:
        visit.search, visit.cost, visit.bound = search.number, math.inf, cost
    if visit.cost <= cost or visit.bound * _SURELY_MORE < cost:
        return
    visit.bound = min(visit.bound, cost)
    q, o = after(corner), links[corner, INCOMING]
    q_side, o_side = side(x, y, cx, cy, xy[q, 0], xy[q, 1]), side(x, y, cx, cy, xy[o, 0], xy[o, 1])
    turns_right = q_side < 0 and o_side <= 0
    if turns_right or (o_side > 0 and q_side >= 0):
        visit.cost, visit.parent = cost, root
        fan, turn = as_index(FAN), as_index(turns_right)
        push(memory[2], search, cost + _gap(search, cx, cy, cx, cy), cost, fan, corner, turn, turn)


@inlined
def _see_targets(
    mesh: Triangles, memory: Memory, goals: Floats, cost: float, h: int, root: int, right: int, left: int
) -> None:
    """Offer a path to the targets in the triangle of h that lie in the cone; to all if `right == left`."""
    xy, search, visits, entries = mesh[0], memory[0][0], memory[1], memory[3]
    visit = visits[h - h % 3]
    if visit.listed != search.number or visit.targets < 0:
        return
    x, y = root_point(xy, search, root)
    rax, ray, rbx, rby = _ray(xy, visits, search, root, right)
    lax, lay, lbx, lby = _ray(xy, visits, search, root, left)
    entry, previous = visit.targets, -1
    while entry >= 0:
        goal, following = entries[entry, 0], entries[entry, 1]
        gx, gy = goals[goal, X], goals[goal, Y]
        if right == left or min(side(rax, ray, rbx, rby, gx, gy), -side(lax, lay, lbx, lby, gx, gy)) >= 0:
            length = cost + norm(gx - x, gy - y)
            if length < goals[goal, LENGTH]:
                search.missing -= goals[goal, LENGTH] == math.inf
                search.worst = length if search.single else max(search.worst, length)
                goals[goal, LENGTH], goals[goal, ROOT] = length, root
            if root == START:
                # Nothing beats a straight line, so later cones need not look at this target.
                if previous < 0:
                    visit.targets = following
                else:
                    entries[previous, 1] = following
                entry = following
                continue
        entry, previous = following, entry


@inlined
def _cross_triangle(
    mesh: Triangles, memory: Memory, goals: Floats, cost: float, edge: int, root: int, right: int, left: int
) -> None:
    """Carry a cone over the triangle that it enters by `edge`, splitting it at the far vertex."""
    xy, search, visits = mesh[0], memory[0][0], memory[1]
    _see_targets(mesh, memory, goals, cost, edge, root, right, left)
    apex = before(edge)
    ax, ay, bx, by = _ray(xy, visits, search, root, right)
    of_right = side(ax, ay, bx, by, xy[apex, 0], xy[apex, 1])
    ax, ay, bx, by = _ray(xy, visits, search, root, left)
    of_left = side(ax, ay, bx, by, xy[apex, 0], xy[apex, 1])
    if of_right >= 0 and of_left <= 0:
        _see_vertex(mesh, memory, cost, root, apex)
    if of_right > 0:
        _pass_through(mesh, memory, cost, after(edge), root, right, apex if of_left < 0 else left)
    if of_left < 0:
        _pass_through(mesh, memory, cost, apex, root, apex if of_right > 0 else right, left)


@step
def _open_shadow(mesh: Triangles, memory: Memory, goals: Floats, cost: float, root: int, rightward: bool) -> None:
    """Send cones from a corner into its shadow, from the wall round to the line that reached the corner."""
    xy, links = mesh[0], mesh[1]
    ahead = as_index(-1)
    ax, ay, bx, by = _ray(xy, memory[1], memory[0][0], root, ahead)
    h = root if rightward else after(as_index(links[root, INCOMING]))
    _see_vertex(mesh, memory, cost, root, after(h) if rightward else before(h))
    while True:
        _see_targets(mesh, memory, goals, cost, h, root, h, h)
        right, left = after(h), before(h)
        far = left if rightward else right
        shade = side(ax, ay, bx, by, xy[far, 0], xy[far, 1]) * (-1.0 if rightward else 1.0)
        if shade >= 0:
            _see_vertex(mesh, memory, cost, root, far)
        elif rightward:
            left = ahead
        else:
            right = ahead
        _pass_through(mesh, memory, cost, after(h), root, right, left)
        if shade <= 0:
            return
        h = as_index(links[before(h), TWIN]) if rightward else after(as_index(links[h, TWIN]))


@step
def _open_start(mesh: Triangles, memory: Memory, goals: Floats, count: int) -> None:
    """Send cones from the start across each triangle that it lies in."""
    xy, search, start = mesh[0], memory[0][0], as_index(START)
    for k in range(count):
        first = 3 * as_index(memory[4][0, k])
        _see_targets(mesh, memory, goals, 0.0, first, start, first, first)
        for h in range(first, first + 3):
            _see_vertex(mesh, memory, 0.0, start, h)
            if side(xy[h, 0], xy[h, 1], xy[after(h), 0], xy[after(h), 1], search.x, search.y) > 0:
                _pass_through(mesh, memory, 0.0, h, start, h, after(h))


@inlined
def _place(
    mesh: Triangles, walls: tuple[Edges, Edges], radius: float, slack: float, x: float, y: float, found: Ints
) -> tuple[int, float, float]:
    """Locate a point, first moving it onto the mesh if only rounding or a blunted corner keeps it off."""
    count = locate(mesh, x, y, found)
    return (count, x, y) if count else _move_onto_mesh(mesh, walls, radius, slack, x, y, found)


@step
def _move_onto_mesh(
    mesh: Triangles, walls: tuple[Edges, Edges], radius: float, slack: float, x: float, y: float, found: Ints
) -> tuple[int, float, float]:
    for edges in walls:
        room = nearest_wall(edges, x, y, radius + slack)[0]
        if room < radius - slack or ((radius > slack or room >= radius + slack) and classify(edges, x, y) != OPEN):
            return 0, x, y
    x, y = closest_point(mesh, x, y, slack + radius / 2)
    return (0 if math.isnan(x) else locate(mesh, x, y, found)), x, y


@inlined
def _list_target(mesh: Triangles, memory: Memory, goal: int, starts: int, count: int) -> bool:
    """Enter a target in each triangle that holds it and connects to the start."""
    links, search, visits, entries, found = mesh[1], memory[0][0], memory[1], memory[3], memory[4]
    listed = False
    for k in range(count):
        connected = False
        for s in range(starts):
            connected |= links[3 * found[0, s], PART] == links[3 * found[1, k], PART]
        if connected and search.entries == len(entries):
            search.full = True
        elif connected:
            visit = visits[3 * found[1, k]]
            entries[search.entries, 0] = goal
            entries[search.entries, 1] = visit.targets if visit.listed == search.number else -1
            visit.listed, visit.targets = search.number, search.entries
            search.entries += 1
            listed = True
    return listed


@kernel
def find_paths(
    mesh: Triangles,
    walls: tuple[Edges, Edges],
    memory: Memory,
    radius: float,
    slack: float,
    x: float,
    y: float,
    goals: Floats,
    limit: float,
) -> bool:
    """Fill in `goals` with the shortest path to each, if no longer than `limit`. False if memory ran out."""
    search, visits, nodes, found = memory[0][0], memory[1], memory[2], memory[4]
    starts, search.x, search.y = _place(mesh, walls, radius, slack, x, y, found[0])
    search.number += 1
    search.heap = search.stack = search.entries = search.missing = 0
    search.x0 = search.y0 = math.inf
    search.x1 = search.y1 = -math.inf
    search.certain = search.worst = 0.0
    search.limit, search.full = limit * _SURELY_MORE + slack, False
    for goal in range(len(goals)):
        goals[goal, LENGTH], goals[goal, MOVED] = math.inf, 0.0
        gx, gy = goals[goal, X], goals[goal, Y]
        direct = norm(gx - x, gy - y)
        if not starts or 0 <= limit < direct:
            continue
        count, px, py = _place(mesh, walls, radius, slack, gx, gy, found[1])
        if _list_target(mesh, memory, goal, starts, count):
            goals[goal, X], goals[goal, Y] = px, py
            goals[goal, MOVED] = norm(px - gx, py - gy) + norm(search.x - x, search.y - y)
            search.x0, search.y0 = min(search.x0, px), min(search.y0, py)
            search.x1, search.y1 = max(search.x1, px), max(search.y1, py)
            search.certain = max(search.certain, direct)
            search.missing += 1
            if limit == ONLY_CONNECT:
                goals[goal, LENGTH] = 0.0
    if limit == ONLY_CONNECT:
        return not search.full
    search.single = search.missing == 1
    if search.missing:
        _open_start(mesh, memory, goals, starts)
    while search.stack or (search.heap and (search.missing or nodes[0].estimate < search.worst)):
        cost, edge, root, right, left = pop(nodes, search)
        if root != START and cost > visits[root].cost:
            continue
        if edge == FAN:
            _open_shadow(mesh, memory, goals, cost, root, right == 1)
        else:
            _cross_triangle(mesh, memory, goals, cost, edge, root, right, left)
    for goal in range(len(goals)):
        length = goals[goal, LENGTH] + goals[goal, MOVED]
        goals[goal, LENGTH] = length if length <= limit else math.inf
    return not search.full
