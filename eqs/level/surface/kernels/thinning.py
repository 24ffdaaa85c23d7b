"""From two triangles for each square of a lattice to few large ones, by moving vertices onto their neighbours.

It goes only from neighbour to neighbour, so floors may lie above each other. Ground positions are whole numbers,
which makes every test of a turn exact. Half-edges are numbered as in `halfedges.py`.
"""

from typing import NamedTuple

from .....common.checks import Bools, Floats, Ints
from .....common.jit import as_index, kernel, step
from ...kernels.halfedges import after, before
from ...kernels.predicates import closest_on_segment, norm

GONE = -1
MOST_NEIGHBOURS = 48
# In cells, how far a border may move. A lattice's steps stand 0.71 off a diagonal, and its narrowest slit is 1 wide.
_STRAY = 0.8


class Sheet(NamedTuple):
    points: Floats
    """Of each node: its column, row and height."""
    nodes: Ints
    """At the start of each half-edge, or GONE."""
    twins: Ints
    """A border has the complement of the first of `borders` that it stands for."""
    borders: Ints
    """For each edge of the first outline: its node, and the next such edge."""
    fan: Ints
    """The half-edges that leave the vertex in hand, anticlockwise."""
    ring: Ints
    """The nodes round it. In the open, the first is also the last."""
    tolerance: float
    """In height."""


@kernel
def tile(squares: Ints, is_kept: Bools, nodes: Ints, twins: Ints, sides: Ints) -> int:
    """Make triangles of the squares that have three or four corners left. Gives the number of half-edges.

    `sides` remembers the half-edge that runs east, north, west or south from each node.
    """
    count = 0
    for number in range(len(squares)):
        square, kept, missing = squares[number], 0, 3
        for k in range(4):
            kept, missing = kept + is_kept[square[k]], missing if is_kept[square[k]] else k
        for half in range(kept - 2):
            first = (missing + 1 + 2 * half) % 4
            for k in range(3):
                way, h = (first + k) % 4, count + k
                nodes[h] = square[way]
                twin = sides[square[(way + 1) % 4], (way + 2) % 4] if k < 2 else (h - 3 if half else -1)
                if k < 2:
                    sides[square[way], way] = h
                twins[h] = twin
                if twin >= 0:
                    twins[twin] = h
            count += 3
    return count


@step
def _turn(points: Floats, a: int, b: int, x: float, y: float) -> float:
    return (points[b, 0] - points[a, 0]) * (y - points[a, 1]) - (points[b, 1] - points[a, 1]) * (x - points[a, 0])


@step
def _gather(sheet: Sheet, h: int) -> int:
    """Fill in the fan and the ring round the start of a half-edge. Counts its triangles, or gives 0 for too many."""
    twins, first = sheet.twins, h
    while twins[h] >= 0:
        h = after(as_index(twins[h]))
        if h == first:
            break
    for count in range(MOST_NEIGHBOURS):
        sheet.fan[count], sheet.ring[count], sheet.ring[count + 1] = h, sheet.nodes[after(h)], sheet.nodes[before(h)]
        h = as_index(twins[before(h)])
        if h < 0 or h == sheet.fan[0]:
            return count + 1
    return 0


@step
def _keeps_border(sheet: Sheet, count: int) -> bool:
    """Whether one edge can stand for both borders that meet at the vertex."""
    points, borders = sheet.points, sheet.borders
    a, b = points[sheet.ring[count]], points[sheet.ring[0]]
    edge, length = ~sheet.twins[before(as_index(sheet.fan[count - 1]))], norm(b[0] - a[0], b[1] - a[1])
    while length and borders[edge, 0] != sheet.ring[0]:
        point = points[borders[edge, 0]]
        x, y = closest_on_segment(a[0], a[1], b[0], b[1], point[0], point[1])
        height = a[2] + (b[2] - a[2]) * norm(x - a[0], y - a[1]) / length
        if norm(x - point[0], y - point[1]) > _STRAY or abs(height - point[2]) > 2 * sheet.tolerance:
            return False
        edge = borders[edge, 1]
    return length > 0


@step
def _may_move(sheet: Sheet, node: int, count: int, onto: int) -> bool:
    """Whether no triangle would turn over, and the height would hold at the vertex and half way along its edges."""
    points, ring, spread = sheet.points, sheet.ring, 0.0
    for k in range(count):
        spread = max(spread, abs(points[ring[k], 2] - points[node, 2]))
        stays = ring[k] != onto and ring[k + 1] != onto
        if stays and _turn(points, as_index(ring[k]), as_index(ring[k + 1]), points[onto, 0], points[onto, 1]) <= 0:
            return False
    for sample in range(count + 1 if spread > sheet.tolerance / 2 else 0):
        own, other = points[node], points[ring[sample - 1] if sample else node]
        x, y, height = (own[0] + other[0]) / 2, (own[1] + other[1]) / 2, (own[2] + other[2]) / 2
        for k in range(count):
            a, b = as_index(ring[k]), as_index(ring[k + 1])
            u, v, w = _turn(points, a, b, x, y), _turn(points, b, onto, x, y), _turn(points, onto, a, x, y)
            if min(u, v, w) >= 0 and u + v + w > 0:
                new = (u * points[onto, 2] + v * points[a, 2] + w * points[b, 2]) / (u + v + w)
                if abs(new - height) > sheet.tolerance:
                    return False
                break
    return True


@step
def _move(sheet: Sheet, count: int, onto: int) -> None:
    """The triangles that have both vertices go, and their other two sides become one."""
    nodes, twins, fan, ring = sheet.nodes, sheet.twins, sheet.fan, sheet.ring
    if twins[fan[0]] < 0 and onto == ring[count]:
        twins[fan[0]] = twins[before(as_index(fan[count - 1]))]
    for k in range(count):
        h = as_index(fan[k])
        nodes[h] = onto
        if ring[k] == onto or ring[k + 1] == onto:
            a, b = twins[after(h)], twins[before(h) if ring[k] == onto else h]
            if a >= 0:
                twins[a] = b
            if b >= 0:
                twins[b] = a
            nodes[h] = nodes[after(h)] = nodes[before(h)] = GONE


@step
def _remove(sheet: Sheet, node: int, count: int) -> bool:
    """Move a vertex onto the nearest neighbour that will do. One on a border stays on it."""
    points, ring, is_border = sheet.points, sheet.ring, sheet.twins[sheet.fan[0]] < 0
    is_last = count == 1 and sheet.twins[after(as_index(sheet.fan[0]))] < 0
    if is_last or (is_border and not _keeps_border(sheet, count)):
        return False
    tried = -1.0
    for _ in range(2 if is_border else count):
        nearest, onto = 1e300, as_index(0)
        for k in range(0, count + is_border, count if is_border else 1):
            gap = (points[ring[k], 0] - points[node, 0]) ** 2 + (points[ring[k], 1] - points[node, 1]) ** 2 + k / 64
            if tried < gap < nearest:
                nearest, onto = gap, as_index(ring[k])
        if _may_move(sheet, node, count, onto):
            _move(sheet, count, onto)
            return True
        tried = nearest
    return False


@kernel
def thin(sheet: Sheet, live: Ints, rounds: Ints) -> int:
    """Leave the remaining triangles at the front of `live`, and count them.

    The neighbours of a vertex that went wait for the next round, which keeps the triangles even.
    """
    nodes, twins, borders, count = sheet.nodes, sheet.twins, sheet.borders, 0
    for h in range(len(twins)):
        if twins[h] < 0:
            twins[h], borders[count, 0], borders[count, 1] = ~count, nodes[h], h
            count += 1
    for edge in range(count):
        h = after(as_index(borders[edge, 1]))
        while twins[h] >= 0:
            h = after(as_index(twins[h]))
        borders[edge, 1] = ~twins[h]
    left, earlier, number = len(live), -1, 0
    while left != earlier:
        earlier, left, number = left, 0, number + 1
        for k in range(earlier):
            for h in range(3 * live[k], 3 * live[k] + 3):
                node = as_index(nodes[h])
                if node != GONE and rounds[node] != number:
                    rounds[node], count = number, _gather(sheet, h)
                    if count and _remove(sheet, node, count):
                        for each in range(count + 1):
                            rounds[sheet.ring[each]] = number
        for k in range(earlier):
            live[left] = live[k]
            left += nodes[3 * live[k]] != GONE
    return left
