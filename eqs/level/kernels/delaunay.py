"""Constrained Delaunay triangulation by flipping edges.

Points go in one by one (Lawson, 1977). Each wall is then uncovered by flipping the edges that cross it (Sloan, 1993).
The mesh is valid by the exact `side` predicate alone. The circle test only shapes the triangles, and flips nothing
when rounding leaves it in doubt.
"""

from typing import TypeAlias

from ....common.checks import Floats, Ints
from ....common.jit import as_index, kernel, step
from .halfedges import after, before
from .predicates import side

START, TWIN, WALL_ON = range(3)
"""The columns of `edges`, per half-edge: the point that it starts at, its twin or NONE, and where a wall lies."""
NONE = -1
NEITHER, LEFT, RIGHT = 0, 1, -1
"""The side of a half-edge that is solid. Its triangle is on its left."""

Draft: TypeAlias = tuple[Floats, Ints, Ints]
"""The points, `edges`, and for each point one half-edge that starts there."""


@step
def _turn(xy: Floats, a: int, b: int, c: int) -> float:
    return side(xy[a, 0], xy[a, 1], xy[b, 0], xy[b, 1], xy[c, 0], xy[c, 1])


@step
def _surely_in_circle(xy: Floats, a: int, b: int, c: int, point: int) -> bool:
    """Whether a point is inside the circle round an anticlockwise triangle, whatever the rounding."""
    total = doubt = 0.0
    for p, q, r in ((a, b, c), (b, c, a), (c, a, b)):
        lift = (xy[p, 0] - xy[point, 0]) ** 2 + (xy[p, 1] - xy[point, 1]) ** 2
        left = (xy[q, 0] - xy[point, 0]) * (xy[r, 1] - xy[point, 1])
        right = (xy[q, 1] - xy[point, 1]) * (xy[r, 0] - xy[point, 0])
        total += lift * (left - right)
        doubt += lift * (abs(left) + abs(right))
    return total > 1e-14 * doubt


@step
def _set(draft: Draft, h: int, start: int, twin: int, wall_on: int) -> None:
    edges, leaving = draft[1], draft[2]
    edges[h, START], edges[h, TWIN], edges[h, WALL_ON], leaving[start] = start, twin, wall_on, h
    if twin != NONE:
        edges[twin, TWIN] = h


@step
def _move(draft: Draft, h: int, to: int) -> None:
    edges = draft[1]
    _set(draft, to, as_index(edges[h, START]), as_index(edges[h, TWIN]), as_index(edges[h, WALL_ON]))


@step
def _corners(edges: Ints, h: int) -> tuple[int, int, int, int]:
    """The ends of an inner half-edge, and the points across from it on its left and on its right."""
    left, right = edges[before(h), START], edges[before(as_index(edges[h, TWIN])), START]
    return as_index(edges[h, START]), as_index(edges[after(h), START]), as_index(left), as_index(right)


@step
def _flip(draft: Draft, h: int) -> None:
    """Swap an edge for the other diagonal of its two triangles, which is then `before(h)`."""
    twin = as_index(draft[1][h, TWIN])
    a, b, left, right = _corners(draft[1], h)
    draft[2][a], draft[2][b] = after(twin), after(h)
    _move(draft, before(twin), h)
    _move(draft, before(h), twin)
    _set(draft, before(h), left, before(twin), as_index(NEITHER))
    _set(draft, before(twin), right, before(h), as_index(NEITHER))


@step
def _locate(draft: Draft, h: int, point: int) -> int:
    """Walk from a half-edge to one of the triangle that holds a point."""
    xy, edges = draft[0], draft[1]
    dice, passed = point, 0
    while passed < 3:
        if _turn(xy, as_index(edges[h, START]), as_index(edges[after(h), START]), point) >= 0:
            h, passed = after(h), passed + 1
        else:
            # Trying the edges in a fixed order could lead round in a circle.
            dice = (dice * 48271 + 1) % 2147483647
            twin = as_index(edges[h, TWIN])
            h, passed = after(twin) if dice & 1024 else before(twin), 0
    return h


@step
def _insert(draft: Draft, h: int, point: int, free: int, stack: Ints) -> None:
    """Split the triangle of h at a point, using six half-edges from `free` on, and flip what the point spoils."""
    xy, edges = draft[0], draft[1]
    _move(draft, after(h), free)
    _move(draft, before(h), free + 3)
    rim = (h, free, free + 3)
    for k in range(3):
        edge, following = rim[k], rim[(k + 1) % 3]
        _set(draft, after(edge), as_index(edges[following, START]), before(following), as_index(NEITHER))
        _set(draft, before(following), point, after(edge), as_index(NEITHER))
        stack[k] = edge
    size = 3
    while size:
        size -= 1
        h = as_index(stack[size])
        twin = as_index(edges[h, TWIN])
        if twin != NONE:
            a, b, left, right = _corners(edges, h)
            # A point on an edge leaves a flat triangle there, which must go.
            if _turn(xy, a, b, left) == 0 or _surely_in_circle(xy, a, b, left, right):
                _flip(draft, h)
                stack[size], stack[size + 1] = h, after(twin)
                size += 2


@step
def _find(draft: Draft, a: int, b: int) -> int:
    """The half-edge from a to b, which must exist. Turning about both ends spares a point with many edges."""
    edges, leaving = draft[1], draft[2]
    out, back = as_index(leaving[a]), as_index(leaving[b])
    while edges[after(out), START] != b:
        if edges[after(back), START] == a:
            return as_index(edges[back, TWIN])
        out, back = _next_around(edges, out), _next_around(edges, back)
    return out


@step
def _next_around(edges: Ints, h: int) -> int:
    """The next half-edge anticlockwise from the same point. At a corner of the frame, the last leads to the first."""
    if edges[before(h), TWIN] != NONE:
        return as_index(edges[before(h), TWIN])
    while edges[h, TWIN] != NONE:
        h = after(as_index(edges[h, TWIN]))
    return h


@step
def _list_crossings(draft: Draft, a: int, b: int, queue: Ints) -> tuple[int, int]:
    """Queue the ends of the edges that cross from a toward b. Gives their count, and the first point on the line."""
    xy, edges = draft[0], draft[1]
    h = as_index(draft[2][a])
    while True:
        right, left = as_index(edges[after(h), START]), as_index(edges[before(h), START])
        if _turn(xy, a, b, right) <= 0 < _turn(xy, a, b, left):
            break
        h = _next_around(edges, h)
    h = after(h)
    count, point = 0, as_index(edges[h, START])
    while _turn(xy, a, b, point) != 0:
        queue[count, 0], queue[count, 1] = edges[h, START], edges[after(h), START]
        count += 1
        twin = as_index(edges[h, TWIN])
        point = as_index(edges[before(twin), START])
        h = after(twin) if _turn(xy, a, b, point) > 0 else before(twin)
    return count, point


@step
def _uncover(draft: Draft, a: int, b: int, queue: Ints) -> int:
    """Make a wall from a toward b, as far as the first point on the way, and give that point."""
    xy, edges = draft[0], draft[1]
    count, b = _list_crossings(draft, a, b, queue)
    first = 0
    while count:
        p, q = as_index(queue[first, 0]), as_index(queue[first, 1])
        first, count = (first + 1) % len(queue), count - 1
        h = _find(draft, p, q)
        left, right = _corners(edges, h)[2:]
        if _turn(xy, left, right, p) < 0 < _turn(xy, left, right, q):
            _flip(draft, h)
            p, q = left, right
        p_side, q_side = _turn(xy, a, b, p), _turn(xy, a, b, q)
        if min(p_side, q_side) < 0 < max(p_side, q_side):
            last = (first + count) % len(queue)
            queue[last, 0], queue[last, 1] = p, q
            count += 1
    h = _find(draft, a, b)
    edges[h, WALL_ON], edges[edges[h, TWIN], WALL_ON] = RIGHT, LEFT
    return b


@step
def _improve(draft: Draft, stack: Ints) -> None:
    """Flip each edge, walls apart, whose one triangle has the other's far point in its circle."""
    xy, edges = draft[0], draft[1]
    for first in range(len(edges)):
        stack[0], size = first, 1
        while size:
            size -= 1
            h = as_index(stack[size])
            twin = as_index(edges[h, TWIN])
            if twin == NONE or edges[h, WALL_ON] != NEITHER:
                continue
            a, b, left, right = _corners(edges, h)
            if _surely_in_circle(xy, a, b, left, right):
                _flip(draft, h)
                for neighbour in (h, after(h), twin, after(twin)):
                    if size < len(stack):
                        stack[size] = neighbour
                        size += 1


@kernel
def build(draft: Draft, walls: Ints, queue: Ints, stack: Ints) -> None:
    """Triangulate the points, of which the first three frame the rest, with every (start, end) of `walls` an edge.

    Walls must not cross. `queue` and `stack` have a row for each half-edge.
    """
    for corner in range(3):
        _set(draft, corner, corner, as_index(NONE), as_index(NEITHER))
    for point in range(3, len(draft[0])):
        h = _locate(draft, as_index(draft[2][point - 1]), point)
        _insert(draft, h, point, 6 * point - 15, stack)
    for wall in range(len(walls)):
        a, b = as_index(walls[wall, 0]), as_index(walls[wall, 1])
        while a != b:
            a = _uncover(draft, a, b, queue)
    _improve(draft, stack)


@kernel
def mark_open(edges: Ints, is_open: Ints, stack: Ints) -> None:
    """Flag the triangles on the open side of the walls."""
    size = 0
    for h in range(len(edges)):
        if edges[h, WALL_ON] == RIGHT and not is_open[h // 3]:
            is_open[h // 3], stack[size] = 1, h // 3
            size += 1
    while size:
        size -= 1
        triangle = stack[size]
        for h in range(3 * triangle, 3 * triangle + 3):
            neighbour = edges[h, TWIN] // 3
            if edges[h, WALL_ON] == NEITHER and neighbour >= 0 and not is_open[neighbour]:
                is_open[neighbour], stack[size] = 1, neighbour
                size += 1
