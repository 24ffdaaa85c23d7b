"""Exact any-angle shortest paths on a triangle mesh: Polyanya (Cui, Harabor and Grastien, 2017).

The search pushes cones of sight from a root through triangle after triangle. A wall corner that a cone sees
becomes a new root, whose cone covers the shadow behind that corner. A cone is bounded by rays through mesh
vertices, never through computed crossings, so every decision uses the exact `side` predicate and no
tolerance is needed. Crossings are computed only to order the search.
"""

import math
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ....common.checks import Floats, Ints, Point
from ....common.jit import kernel, step
from .halfedges import CORNER, INCOMING, PART, TWIN, WALL, Triangles, after, before, closest_point, locate
from .predicates import closest_on_segment, norm, side
from .sight import OPEN, Edges, classify, nearest_wall

START = -1
"""The root that is the start point. Every other root is a corner, named by its outgoing wall half-edge."""
ONLY_CONNECT = -1.0
"""In place of a limit: give every target that can be reached a length of zero, and do not search."""
_FAN = -1
"""In place of an edge: the node is a corner whose shadow has yet to be opened."""

NODE = np.dtype(
    [
        ("cost", "f8"),  # from the start to the root
        ("edge", "i4"),  # the half-edge that the cone enters by
        ("root", "i4"),
        # A bound is the ray from the root through `xy[bound]`. A negative one continues the line by which
        # the path reached the root.
        ("right", "i4"),
        ("left", "i4"),
    ]
)
VISIT = np.dtype(
    [
        ("cost", "f8"),
        ("search", "i8"),  # the search that wrote `cost` and `parent`; older entries count as unvisited
        ("listed", "i8"),  # the search that wrote `targets`
        ("parent", "i4"),
        ("targets", "i4"),  # on a triangle's first half-edge: the head of its list of targets
    ]
)
SEARCH = np.dtype(
    [
        *[(name, "f8") for name in ("x", "y", "x0", "y0", "x1", "y1", "certain", "limit", "worst")],
        *[(name, "i8") for name in ("number", "heap", "stack", "entries", "missing")],
        ("single", "?"),
        ("full", "?"),
    ],
    align=True,
)
"""The start; the targets' box; the estimate up to which nodes are sure to be needed; counters."""

Records: TypeAlias = NDArray[Any]
Memory: TypeAlias = tuple[Records, Records, Records, Floats, Ints, Ints]
"""The search's one record, VISIT per half-edge, nodes and their estimates, target entries, found triangles.

Nodes form a heap from the front of their array and a stack from its back.
"""

X, Y, LENGTH, ROOT, MOVED = range(5)
"""The columns of `goals`: where a target is on the mesh, its best path, and how far it was moved there."""


@step
def _root_point(xy: Floats, search: Any, root: int) -> Point:
    return (search.x, search.y) if root == START else (xy[root, 0], xy[root, 1])


@step
def _ray(xy: Floats, visits: Records, search: Any, root: int, bound: int) -> tuple[float, ...]:
    """Two points on one of a cone's bounds, in the direction of travel."""
    if bound >= 0:
        return (*_root_point(xy, search, root), xy[bound, 0], xy[bound, 1])
    return (*_root_point(xy, search, visits[root].parent), xy[root, 0], xy[root, 1])


@step
def _gap(search: Any, x0: float, y0: float, x1: float, y1: float) -> float:
    """The distance from a box to the targets' box."""
    return norm(max(search.x0 - x1, x0 - search.x1, 0.0), max(search.y0 - y1, y0 - search.y1, 0.0))


@step
def _estimate(xy: Floats, visits: Records, search: Any, root: int, edge: int, right: int, left: int) -> float:
    """A lower bound on the way from a root, through a cone's edge, to the targets."""
    x, y = _root_point(xy, search, root)
    lx, ly, rx, ry = xy[edge, 0], xy[edge, 1], xy[after(edge), 0], xy[after(edge), 1]
    if not search.single:
        cx, cy = closest_on_segment(lx, ly, rx, ry, x, y)
        return norm(cx - x, cy - y) + _gap(search, min(lx, rx), min(ly, ry), max(lx, rx), max(ly, ry))
    ex, ey, gx, gy = rx - lx, ry - ly, search.x0, search.y0
    beyond = (ex * (gy - ly) - ey * (gx - lx)) / (ex * ex + ey * ey)
    if beyond < 0:
        gx, gy = gx + 2 * beyond * ey, gy - 2 * beyond * ex
    for bound, outward in ((right, -1.0), (left, 1.0)):
        ax, ay, bx, by = _ray(xy, visits, search, root, bound)
        dx, dy = bx - ax, by - ay
        if outward * (dx * (gy - y) - dy * (gx - x)) > 0:
            # The goal is outside the cone, so the best way is by one end of the lit part of the edge.
            return min(
                _by_crossing(_ray(xy, visits, search, root, right), lx, ly, ex, ey, x, y, gx, gy),
                _by_crossing(_ray(xy, visits, search, root, left), lx, ly, ex, ey, x, y, gx, gy),
            )
    return norm(gx - x, gy - y)


@step
def _by_crossing(
    ray: tuple[float, ...], lx: float, ly: float, ex: float, ey: float, x: float, y: float, gx: float, gy: float
) -> float:
    dx, dy = ray[2] - ray[0], ray[3] - ray[1]
    slant = dx * ey - dy * ex
    if abs(slant) <= 1e-7 * (abs(dx * ey) + abs(dy * ex)):
        return norm(gx - x, gy - y)
    share = min(max((dx * (y - ly) - dy * (x - lx)) / slant, 0.0), 1.0)
    cx, cy = lx + share * ex, ly + share * ey
    return norm(cx - x, cy - y) + norm(gx - cx, gy - cy)


@step
def _push(memory: Memory, estimate: float, cost: float, edge: int, root: int, right: int, left: int) -> None:
    search, nodes, estimates = memory[0][0], memory[2], memory[3]
    if estimate > search.limit:
        return
    if search.heap + search.stack + 1 >= len(nodes):
        search.full = True
        return
    if edge != _FAN and estimate <= search.certain:
        search.stack += 1
        slot = len(nodes) - search.stack
    else:
        slot = search.heap
        search.heap += 1
        while slot and estimates[(slot - 1) >> 1] > estimate:
            above = (slot - 1) >> 1
            nodes[slot], estimates[slot] = nodes[above], estimates[above]
            slot = above
    node = nodes[slot]
    estimates[slot], node.cost, node.edge, node.root, node.right, node.left = estimate, cost, edge, root, right, left


@step
def _pop(memory: Memory) -> tuple[float, int, int, int, int]:
    search, nodes, estimates = memory[0][0], memory[2], memory[3]
    node = nodes[len(nodes) - search.stack if search.stack else 0]
    taken = node.cost, np.int64(node.edge), np.int64(node.root), np.int64(node.right), np.int64(node.left)
    if search.stack:
        search.stack -= 1
        return taken  # pyright: ignore[reportReturnType]
    search.certain = max(search.certain, estimates[0] * (1 + 1e-12))
    search.heap -= 1
    last, slot = search.heap, 0
    while 2 * slot + 1 < last:
        below = 2 * slot + 1
        if below + 1 < last and estimates[below + 1] < estimates[below]:
            below += 1
        if estimates[below] >= estimates[last]:
            break
        nodes[slot], estimates[slot] = nodes[below], estimates[below]
        slot = below
    nodes[slot], estimates[slot] = nodes[last], estimates[last]
    return taken  # pyright: ignore[reportReturnType]


@step
def _pass_through(mesh: Triangles, memory: Memory, cost: float, h: int, root: int, right: int, left: int) -> None:
    """Send a cone out of its triangle by half-edge h."""
    edge = np.int64(mesh[1][h, TWIN])
    if edge != WALL:
        estimate = cost + _estimate(mesh[0], memory[1], memory[0][0], root, edge, right, left)
        _push(memory, estimate, cost, edge, root, right, left)


@step
def _see_vertex(mesh: Triangles, memory: Memory, cost: float, root: int, h: int) -> None:
    """If the start of half-edge h is a corner that casts a shadow from this root, queue it."""
    xy, links, search, visits = mesh[0], mesh[1], memory[0][0], memory[1]
    corner = np.int64(links[h, CORNER])
    if corner < 0:
        return
    x, y = _root_point(xy, search, root)
    cx, cy, visit = xy[corner, 0], xy[corner, 1], visits[corner]
    cost += norm(cx - x, cy - y)
    if visit.search == search.number and visit.cost <= cost:
        return
    q, o = after(corner), links[corner, INCOMING]
    q_side, o_side = side(x, y, cx, cy, xy[q, 0], xy[q, 1]), side(x, y, cx, cy, xy[o, 0], xy[o, 1])
    turns_right = q_side < 0 and o_side <= 0
    if turns_right or (o_side > 0 and q_side >= 0):
        visit.search, visit.cost, visit.parent = search.number, cost, root
        fan, turn = np.int64(_FAN), np.int64(turns_right)
        _push(memory, cost + _gap(search, cx, cy, cx, cy), cost, fan, corner, turn, turn)


@step
def _see_targets(
    mesh: Triangles, memory: Memory, goals: Floats, cost: float, h: int, root: int, right: int, left: int
) -> None:
    """Offer a path to the targets in the triangle of h that lie in the cone; to all if `right == left`."""
    xy, search, visits, entries = mesh[0], memory[0][0], memory[1], memory[4]
    visit = visits[h - h % 3]
    if visit.listed != search.number:
        return
    x, y = _root_point(xy, search, root)
    rax, ray, rbx, rby = _ray(xy, visits, search, root, right)
    lax, lay, lbx, lby = _ray(xy, visits, search, root, left)
    entry = visit.targets
    while entry >= 0:
        goal, entry = entries[entry, 0], entries[entry, 1]
        gx, gy = goals[goal, X], goals[goal, Y]
        if right == left or (side(rax, ray, rbx, rby, gx, gy) >= 0 and side(lax, lay, lbx, lby, gx, gy) <= 0):
            length = cost + norm(gx - x, gy - y)
            if length < goals[goal, LENGTH]:
                search.missing -= goals[goal, LENGTH] == math.inf
                search.worst = length if search.single else max(search.worst, length)
                goals[goal, LENGTH], goals[goal, ROOT] = length, root


@step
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
    ahead = np.int64(-1)
    ax, ay, bx, by = _ray(xy, memory[1], memory[0][0], root, ahead)
    h = root if rightward else after(np.int64(links[root, INCOMING]))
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
        h = np.int64(links[before(h), TWIN]) if rightward else after(np.int64(links[h, TWIN]))


@step
def _open_start(mesh: Triangles, memory: Memory, goals: Floats, count: int) -> None:
    """Send cones from the start across each triangle that it lies in."""
    xy, search, start = mesh[0], memory[0][0], np.int64(START)
    for k in range(count):
        first = 3 * np.int64(memory[5][0, k])
        _see_targets(mesh, memory, goals, 0.0, first, start, first, first)
        for h in range(first, first + 3):
            _see_vertex(mesh, memory, 0.0, start, h)
            if side(xy[h, 0], xy[h, 1], xy[after(h), 0], xy[after(h), 1], search.x, search.y) > 0:
                _pass_through(mesh, memory, 0.0, h, start, h, after(h))


@step
def _place(
    mesh: Triangles, walls: tuple[Edges, Edges], radius: float, slack: float, x: float, y: float, found: Ints
) -> tuple[int, float, float]:
    """Locate a point, first moving it onto the mesh if only rounding or a blunted corner keeps it off."""
    count = locate(mesh, x, y, found)
    if count:
        return count, x, y
    if radius > slack:
        for edges in walls:
            if classify(edges, x, y) != OPEN or nearest_wall(edges, x, y, radius)[0] < radius - slack:
                return 0, x, y
    x, y = closest_point(mesh, x, y, slack + radius / 2)
    return (0 if math.isnan(x) else locate(mesh, x, y, found)), x, y


@step
def _list_target(mesh: Triangles, memory: Memory, goal: int, starts: int, count: int) -> bool:
    """Enter a target in each triangle that holds it and connects to the start."""
    links, search, visits, entries, found = mesh[1], memory[0][0], memory[1], memory[4], memory[5]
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
    search, visits, estimates, found = memory[0][0], memory[1], memory[3], memory[5]
    starts, search.x, search.y = _place(mesh, walls, radius, slack, x, y, found[0])
    search.number += 1
    search.heap = search.stack = search.entries = search.missing = 0
    search.x0 = search.y0 = math.inf
    search.x1 = search.y1 = -math.inf
    search.certain = search.worst = 0.0
    search.limit, search.full = limit * (1 + 1e-9), False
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
    while search.stack or (search.heap and (search.missing or estimates[0] < search.worst)):
        cost, edge, root, right, left = _pop(memory)
        if root != START and cost > visits[root].cost:
            continue
        if edge == _FAN:
            _open_shadow(mesh, memory, goals, cost, root, right == 1)
        else:
            _cross_triangle(mesh, memory, goals, cost, edge, root, right, left)
    for goal in range(len(goals)):
        length = goals[goal, LENGTH] + goals[goal, MOVED]
        goals[goal, LENGTH] = length if length <= limit else math.inf
    return not search.full


@kernel
def trace_back(xy: Floats, search: Records, visits: Records, goals: Floats, points: Floats) -> int:
    """Write the last search's path to its first target into `points`, end first, and count its points."""
    points[0, 0], points[0, 1] = goals[0, X], goals[0, Y]
    count, root = 1, np.int64(goals[0, ROOT])
    while root != START:
        x, y, root = xy[root, 0], xy[root, 1], np.int64(visits[root].parent)
        px, py = _root_point(xy, search[0], root)
        if side(px, py, x, y, points[count - 1, 0], points[count - 1, 1]) != 0:
            points[count, 0], points[count, 1] = x, y
            count += 1
    points[count, 0], points[count, 1] = search[0].x, search[0].y
    return count + 1


@kernel
def sample_paths(xy: Floats, search: Records, visits: Records, goals: Floats, spots: Floats) -> None:
    """Put the middles of equal pieces of the last search's paths in `spots`, (targets, pieces, 2)."""
    for goal in range(len(goals)):
        if goals[goal, LENGTH] == math.inf:
            continue
        piece = (goals[goal, LENGTH] - goals[goal, MOVED]) / spots.shape[1]
        x, y, root, ahead = goals[goal, X], goals[goal, Y], np.int64(goals[goal, ROOT]), piece / 2
        for k in range(spots.shape[1]):
            px, py = _root_point(xy, search[0], root)
            while root != START and ahead > norm(px - x, py - y):
                ahead -= norm(px - x, py - y)
                x, y, root = px, py, np.int64(visits[root].parent)
                px, py = _root_point(xy, search[0], root)
            share = ahead / norm(px - x, py - y) if ahead > 0 else 0.0
            spots[goal, k, 0], spots[goal, k, 1] = x + (px - x) * share, y + (py - y) * share
            ahead += piece
