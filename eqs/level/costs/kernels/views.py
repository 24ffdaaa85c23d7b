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

# Unsigned numbers spare numba the tests for negative ones.
_unsigned = np.uint32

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
CONE = np.dtype(
    [
        ("right_cost", "f8"),  # of a way through each end of the edge
        ("left_cost", "f8"),
        ("edge", "u4"),  # the half-edge that the cone leaves its triangle by
        ("right", "u4"),  # half-edges that start on the cone's bounds
        ("left", "u4"),
    ],
    align=True,
)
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
    cones: Records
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
def _via(graph: Graph, costs: Floats, h: Any, weight: float, x: float, y: float) -> float:
    """The cost of a way that ends with a straight leg from the start of a half-edge. Zero without costs."""
    if not len(costs):
        return 0.0
    return costs[_unsigned(graph.node_of[h])] + weight * norm(graph.xy[h, 0] - x, graph.xy[h, 1] - y)


@inlined
def _note(sights: Records, count: int, area: int, node: int, border: int, low: float, high: float) -> int:
    sight = sights[_unsigned(count)]
    sight.area, sight.node, sight.border, sight.low, sight.high = area, node, border, low, high
    return min(count + 1, len(sights) - 1)


@inlined
def _push(
    graph: Graph, cones: Records, size: int, edge: Any, right: Any, left: Any, right_cost: float, left_cost: float
) -> int:
    cone = cones[_unsigned(size)]
    cone.edge, cone.right, cone.left, cone.right_cost, cone.left_cost = edge, right, left, right_cost, left_cost
    return min(size + (graph.links[edge, TWIN] != WALL), len(cones) - 1)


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
    spacing: float,
) -> int:
    """List what a point in `view.triangles[:homes]` sees, and count it.

    Given each node's cost, which is final for ways to the point that cost up to `certain`, it leaves out what
    is plainly dearer than `enough`, or than the best way that it has seen. `spacing` is the widest of any stops.
    """
    xy, cones, sights, none = graph.xy, view.cones, view.sights, as_index(NONE)
    count = as_index(0)
    for k in range(homes):
        first, area, size = 3 * as_index(view.triangles[k]), as_index(graph.areas[view.triangles[k]]), as_index(0)
        weight = weights[area] if len(costs) else 0.0
        doubt = spacing * max(weight / 2, 1.0)
        for corner in range(first, first + 3):
            h, end = _unsigned(corner), _unsigned(after(corner))
            cost, border = _via(graph, costs, h, weight, x, y), as_index(graph.border_of[h])
            enough = min(enough, cost)
            count = _note(sights, count, area, as_index(graph.node_of[h]), none, 0.0, 0.0)
            if border != NONE:
                count = _note(sights, count, area, none, border, 0.0, graph.borders[border].length)
            elif side(xy[h, 0], xy[h, 1], xy[end, 0], xy[end, 1], x, y) > 0:
                size = _push(graph, cones, size, h, h, end, cost, _via(graph, costs, end, weight, x, y))
        while size:
            size -= 1
            cone = cones[_unsigned(size)]
            h, right, left, right_cost, left_cost = cone.edge, cone.right, cone.left, cone.right_cost, cone.left_cost
            edge = _unsigned(graph.links[h, TWIN])
            # Along an edge, the cost of a way through it changes by at most twice the weight.
            excess = (min(right_cost, certain) + min(left_cost, certain)) / 2 - enough - doubt
            dx, dy = weight * (xy[h, 0] - xy[edge, 0]), weight * (xy[h, 1] - xy[edge, 1])
            if excess > 0 and excess * excess > dx * dx + dy * dy:
                continue
            border = as_index(graph.border_of[h])
            if border != NONE:
                a = _along(graph.borders[border], x, y, xy[right, 0], xy[right, 1])
                b = _along(graph.borders[border], x, y, xy[left, 0], xy[left, 1])
                count = _note(sights, count, area, none, border, min(a, b), max(a, b))
                continue
            apex = _unsigned(before(as_index(edge)))
            cost = _via(graph, costs, apex, weight, x, y)
            of_right = side(x, y, xy[right, 0], xy[right, 1], xy[apex, 0], xy[apex, 1])
            of_left = side(x, y, xy[left, 0], xy[left, 1], xy[apex, 0], xy[apex, 1])
            if of_right >= 0 and of_left <= 0 and cost <= enough + doubt:
                count = _note(sights, count, area, as_index(graph.node_of[apex]), none, 0.0, 0.0)
                enough = min(enough, cost)
            if of_right > 0:
                onward = _unsigned(after(as_index(edge)))
                size = _push(graph, cones, size, onward, right, apex if of_left < 0 else left, right_cost, cost)
            if of_left < 0:
                size = _push(graph, cones, size, apex, apex if of_right > 0 else right, left, cost, left_cost)
    return count
