"""The graph of waypoints, and what a point sees of it without leaving its area.

A node is a vertex of the mesh, or a stop on a border. Where two walls meet at a vertex, each open wedge has
its own node, so that no way slips between them. A view pushes cones through triangle after triangle, as
Polyanya does, until they meet a wall or a border.
"""

from typing import Any, NamedTuple

import numpy as np

from .....common.checks import Floats, Ints
from .....common.jit import as_index, inlined, kernel, step
from ...kernels.frontier import Records
from ...kernels.halfedges import TWIN, WALL, after, before
from ...kernels.predicates import norm, side

NONE = -1

NODE = np.dtype(
    [
        ("x", "f8"),
        ("y", "f8"),
        ("reach", "f8"),  # two nodes are joined only within the reach of one of them
        ("near", "f8"),  # legs up to this long are always tried
        ("border", "i4"),  # the border that a stop lies on; NONE for a vertex
        ("areas", "i4"),  # how many wedges the borders cut around it
        ("first", "i4"),  # `homes[first:last]` has a half-edge of each triangle that holds the node
        ("last", "i4"),
    ]
)
BORDER = np.dtype(
    [
        *[(name, "f8") for name in ("x", "y", "ux", "uy", "length")],  # its start, direction and length
        ("spacing", "f8"),  # of its stops
        ("left", "i4"),  # the area on each side
        ("right", "i4"),
        ("first", "i4"),  # `stops[first:last]` are its nodes in order, with the vertices at its ends
        ("last", "i4"),
    ]
)
STOP = np.dtype([("along", "f8"), ("node", "i8")])
SIGHT = np.dtype(
    [
        ("low", "f8"),  # the part of the border that is seen
        ("high", "f8"),
        ("border", "i4"),  # NONE if a vertex is seen
        ("node", "i4"),
        ("area", "i8"),  # that the sight line runs through
    ]
)


class Graph(NamedTuple):
    xy: Floats
    links: Ints
    areas: Ints
    node_of: Ints
    """Per half-edge, the node at its start."""
    border_of: Ints
    """Per half-edge, its border or NONE."""
    homes: Ints
    nodes: Records
    borders: Records
    stops: Records


class View(NamedTuple):
    """Scratch arrays for looking around."""

    triangles: Ints
    """Those that hold the eye."""
    cones: Ints
    """A stack of rows: the half-edge that a cone leaves by, and vertices on its right and left bounds."""
    sights: Records


@kernel
def number_vertices(links: Ints, node_of: Ints) -> int:
    """Give one number to the half-edges that fan out from a vertex, in place of NONE. Returns how many."""
    count = 0
    for only_walls in (True, False):
        for first in range(len(links)):
            if node_of[first] == NONE and (links[first, TWIN] == WALL or not only_walls):
                h = first
                while h != WALL and node_of[h] == NONE:
                    node_of[h] = count
                    h = as_index(links[before(h), TWIN])
                count += 1
    return count


@inlined
def _along(border: Any, x: float, y: float, toward_x: float, toward_y: float) -> float:
    """Where the ray from (x, y) through another point meets a border."""
    dx, dy = toward_x - x, toward_y - y
    along = (dx * (y - border.y) - dy * (x - border.x)) / (dx * border.uy - dy * border.ux)
    return min(along, border.length) if along > 0 else 0.0


@inlined
def _via(graph: Graph, costs: Floats, h: int, weight: float, x: float, y: float) -> float:
    return costs[graph.node_of[h]] + weight * norm(graph.xy[h, 0] - x, graph.xy[h, 1] - y)


@inlined
def _note(sights: Records, count: int, area: int, node: int, border: int, low: float, high: float) -> int:
    sight = sights[count]
    sight.area, sight.node, sight.border, sight.low, sight.high = area, node, border, low, high
    return min(count + 1, len(sights) - 1)


@inlined
def _push(cones: Ints, size: int, h: int, right: int, left: int) -> int:
    cones[size, 0], cones[size, 1], cones[size, 2] = h, right, left
    return min(size + 1, len(cones) - 1)


@step
def look(
    graph: Graph,
    view: View,
    homes: int,
    x: float,
    y: float,
    weights: Floats,
    costs: Floats,
    certain: float,
    enough: float,
    doubt: float,
) -> int:
    """List what a point in `view.triangles[:homes]` sees, and count it.

    Given each node's cost, which is final for ways to the point that cost up to `certain`, it leaves out what
    is dearer by `doubt` than `enough`, or than the best way that it has seen.
    """
    xy, cones, sights, none = graph.xy, view.cones, view.sights, as_index(NONE)
    count = size = as_index(0)
    for k in range(homes):
        first = 3 * as_index(view.triangles[k])
        area = as_index(graph.areas[first // 3])
        for h in range(first, first + 3):
            count = _note(sights, count, area, as_index(graph.node_of[h]), none, 0.0, 0.0)
            if len(costs):
                enough = min(enough, _via(graph, costs, h, weights[area], x, y))
            border, end = as_index(graph.border_of[h]), after(h)
            if border != NONE:
                count = _note(sights, count, area, none, border, 0.0, graph.borders[border].length)
            elif side(xy[h, 0], xy[h, 1], xy[end, 0], xy[end, 1], x, y) > 0:
                size = _push(cones, size, h, h, end)
    while size:
        size -= 1
        h, right, left = as_index(cones[size, 0]), as_index(cones[size, 1]), as_index(cones[size, 2])
        edge = as_index(graph.links[h, TWIN])
        if edge == WALL:
            continue
        area = as_index(graph.areas[h // 3])
        if len(costs):
            # Along an edge, the cost of a way through it changes by at most twice the weight.
            weight = weights[area]
            ends = min(_via(graph, costs, h, weight, x, y), certain)
            ends += min(_via(graph, costs, edge, weight, x, y), certain)
            if ends / 2 - weight * norm(xy[h, 0] - xy[edge, 0], xy[h, 1] - xy[edge, 1]) > enough + doubt:
                continue
        border = as_index(graph.border_of[h])
        if border != NONE:
            a = _along(graph.borders[border], x, y, xy[right, 0], xy[right, 1])
            b = _along(graph.borders[border], x, y, xy[left, 0], xy[left, 1])
            count = _note(sights, count, area, none, border, min(a, b), max(a, b))
            continue
        apex = before(edge)
        of_right = side(x, y, xy[right, 0], xy[right, 1], xy[apex, 0], xy[apex, 1])
        of_left = side(x, y, xy[left, 0], xy[left, 1], xy[apex, 0], xy[apex, 1])
        if of_right >= 0 and of_left <= 0:
            count = _note(sights, count, area, as_index(graph.node_of[apex]), none, 0.0, 0.0)
            if len(costs):
                enough = min(enough, _via(graph, costs, apex, weights[area], x, y))
        if of_right > 0:
            size = _push(cones, size, after(edge), right, apex if of_left < 0 else left)
        if of_left < 0:
            size = _push(cones, size, apex, apex if of_right > 0 else right, left)
    return count
