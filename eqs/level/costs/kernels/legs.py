"""The straight legs that leave each node.

A node's legs come in three runs: the short ones, the long ones through the area of its first triangle, and
the other long ones. A way gains nothing by bouncing off a border, so a search can skip the run that leads back
into the area that it came through. Short legs are kept since few nodes can be reached from afar.
"""

import math
from typing import Any

import numpy as np

from .....common.checks import Floats, Ints
from .....common.jit import as_index, inlined, kernel
from ...kernels.frontier import Records
from ...kernels.halfedges import CORNER, INCOMING, after, before
from ...kernels.predicates import norm
from .views import NONE, Graph, View, look

LEG = np.dtype([("length", "f8"), ("to", "u4"), ("area", "u4")])
SHORT, FIRST_AREA, OTHER_AREAS, RUNS = range(4)


@inlined
def _rounds_corner(graph: Graph, corner: int, dx: float, dy: float) -> bool:
    """Whether a line in this direction grazes a wall's corner, as a way that bends around it must."""
    xy, o, q = graph.xy, graph.links[corner, INCOMING], after(corner)
    ox, oy = xy[o, 0] - xy[corner, 0], xy[o, 1] - xy[corner, 1]
    qx, qy = xy[q, 0] - xy[corner, 0], xy[q, 1] - xy[corner, 1]
    rounding = 1e-9 * (dx * dx + dy * dy) * (abs(ox) + abs(oy)) * (abs(qx) + abs(qy))
    return (dx * oy - dy * ox) * (dx * qy - dy * qx) >= -rounding


@inlined
def _add(graph: Graph, node: Any, corner: int, to: int, area: int, found: Records, count: int) -> int:
    other = graph.nodes[to]
    dx, dy = other.x - node.x, other.y - node.y
    length = norm(dx, dy)
    if length > max(node.reach, other.reach) or not (node.areas > 1 or _rounds_corner(graph, corner, dx, dy)):
        return count
    found[count].length, found[count].to, found[count].area = length, to, area
    return min(count + 1, len(found) - 1)


@inlined
def _find_legs(graph: Graph, view: View, source: int, found: Records, nothing: Floats) -> int:
    node, count = graph.nodes[source], as_index(0)
    corner, homes = as_index(graph.links[graph.homes[node.first], CORNER]), as_index(node.last - node.first)
    if corner < 0 and node.areas == 1:
        return count
    for k in range(homes):
        view.triangles[k] = graph.homes[node.first + k] // 3
    for k in range(look(graph, view, homes, node.x, node.y, nothing, nothing, math.inf, math.inf, 0.0)):
        sight = view.sights[k]
        if sight.border != NONE:
            border = graph.borders[sight.border]
            for s in range(border.first + 1, border.last - 1):
                if sight.low <= graph.stops[s].along <= sight.high and graph.stops[s].node != source:
                    count = _add(graph, node, corner, graph.stops[s].node, sight.area, found, count)
        elif sight.node != source:
            count = _add(graph, node, corner, as_index(sight.node), sight.area, found, count)
    return count


@inlined
def _first_area(graph: Graph, node: Any) -> int:
    return as_index(graph.areas[graph.homes[node.first] // 3])


@kernel
def list_legs(graph: Graph, view: View, first: int, found: Records, legs: Records, runs: Ints, nothing: Floats) -> int:
    """List the legs of each node from `first` on, and the sizes of its runs. Returns the first that did not fit."""
    listed = 0
    for source in range(first, len(graph.nodes)):
        node, count = graph.nodes[source], _find_legs(graph, view, source, found, nothing)
        if listed + count > len(legs):
            return source
        area = _first_area(graph, node)
        for run in range(RUNS):
            for k in range(count):
                leg = found[k]
                if run == (SHORT if leg.length <= node.near else FIRST_AREA if leg.area == area else OTHER_AREAS):
                    legs[listed] = found[k]
                    listed += 1
                    runs[source, run] += 1
    return len(graph.nodes)


@inlined
def needless_run(graph: Graph, node: Any, area: int, dx: float, dy: float) -> int:
    """The run of no use to a way that arrives at a node through an area in this direction, or NONE."""
    if node.areas > 2:
        return NONE
    xy = graph.xy
    for k in range(node.first, node.last if node.border == NONE else node.first):
        h = as_index(graph.homes[k])
        rx, ry, lx, ly = (
            xy[after(h), 0] - node.x,
            xy[after(h), 1] - node.y,
            xy[before(h), 0] - node.x,
            xy[before(h), 1] - node.y,
        )
        rounding = 1e-9 * (abs(dx) + abs(dy)) * (abs(rx) + abs(ry) + abs(lx) + abs(ly))
        # If it could go straight on through the same area, it may be bending around a corner.
        if graph.areas[h // 3] == area and min(rx * dy - ry * dx, dx * ly - dy * lx) >= -rounding:
            return NONE
    return FIRST_AREA if area == _first_area(graph, node) else OTHER_AREAS
