"""Which area a point is in, and what a straight line costs.

Areas are numbered in the order given. Plain ground comes after them, and last of all stands NOWHERE.
`weights` has a cost for each, and an infinite one for NOWHERE.
"""

import math
from typing import NamedTuple

from .....common.checks import Floats, Ints
from .....common.jit import as_index, inlined, kernel, step
from ...kernels.cells import cell_at, cells_along, rows_between
from ...kernels.halfedges import Triangles, contains
from ...kernels.predicates import closest_on_segment, norm

NOWHERE = -1
"""In place of an area: a wall, or outside the level."""

PX, PY, QX, QY, LEFT, RIGHT, PINCH = range(7)
"""The columns of an edge from P to Q: the area on each side, and 1 if two walls meet at P."""


class Patches(NamedTuple):
    """A space in triangles that each lie in one area, and a grid of its walls and borders."""

    mesh: Triangles
    areas: Ints
    """Per triangle."""
    frame: Floats
    starts: Ints
    edges: Floats
    """Cell c holds `edges[starts[c]:starts[c + 1]]`."""
    slack: float
    """How far rounding may leave a point from an edge that it belongs on."""


@inlined
def area_at(patches: Patches, weights: Floats, x: float, y: float) -> int:
    """The area at a point. On a border, that is the cheaper side."""
    xy, _, frame, starts, triangles, _ = patches.mesh
    area, cell = as_index(NOWHERE), cell_at(frame, x, y)
    for k in range(starts[cell], starts[cell + 1]):
        if contains(xy, as_index(triangles[k]), x, y):
            area = as_index(patches.areas[triangles[k]])
            break
    edges, slack, cell = patches.edges, patches.slack, cell_at(patches.frame, x, y)
    for e in range(patches.starts[cell], patches.starts[cell + 1]):
        left, right = int(edges[e, LEFT]), int(edges[e, RIGHT])
        cheaper = left if weights[left] <= weights[right] else right
        if weights[cheaper] < weights[area]:
            cx, cy = closest_on_segment(edges[e, PX], edges[e, PY], edges[e, QX], edges[e, QY], x, y)
            if abs(cx - x) <= slack and abs(cy - y) <= slack:
                area = cheaper
    return area


@inlined
def _next_edge(patches: Patches, x: float, y: float, ux: float, uy: float, length: float) -> float:
    """How far a line with direction u goes before it meets an edge. NaN if it touches a pinch."""
    edges, slack, nearest = patches.edges, patches.slack, length
    bx, by = x + ux * length, y + uy * length
    first_row, last_row = rows_between(patches.frame, min(y, by), max(y, by))
    for row in range(first_row, last_row + 1):
        first, last = cells_along(patches.frame, row, x, y, bx, by, ux / uy)
        for e in range(patches.starts[first], patches.starts[last + 1]):
            px, py, qx, qy = edges[e, PX] - x, edges[e, PY] - y, edges[e, QX] - x, edges[e, QY] - y
            p_side, q_side = ux * py - uy * px, ux * qy - uy * qx
            if (min(p_side, q_side) > slack) | (max(p_side, q_side) < -slack):
                continue
            to_p, to_q = ux * px + uy * py, ux * qx + uy * qy
            if abs(p_side) > slack and abs(q_side) > slack:
                to_p = to_q = to_p + (to_q - to_p) * p_side / (p_side - q_side)
            elif abs(p_side) > slack:
                to_p = to_q
            elif edges[e, PINCH] and -slack <= to_p <= length + slack:
                return math.nan
            elif abs(q_side) > slack:
                to_q = to_p
            if slack < to_p < nearest:
                nearest = to_p
            if slack < to_q < nearest:
                nearest = to_q
    return length if nearest > length - slack else nearest


@step
def line_cost(patches: Patches, weights: Floats, ax: float, ay: float, bx: float, by: float) -> float:
    """The cost of a straight line: infinite if it enters a wall, or touches a point where two walls meet."""
    length = norm(bx - ax, by - ay)
    ux, uy = (bx - ax) / length, (by - ay) / length
    left, total = length, 0.0
    while left > 0 and total < math.inf:
        x, y = bx - ux * left, by - uy * left
        piece = _next_edge(patches, x, y, ux, uy, left)
        if math.isnan(piece):
            return math.inf
        total += piece * weights[area_at(patches, weights, x + ux * piece / 2, y + uy * piece / 2)]
        left -= piece
    return total


@inlined
def even_line_cost(patches: Patches, weights: Floats, ax: float, ay: float, bx: float, by: float) -> float:
    """The cost of a straight line that meets no edge on its way, and infinity for any other."""
    length = norm(bx - ax, by - ay)
    if not length:
        return 0.0
    if _next_edge(patches, ax, ay, (bx - ax) / length, (by - ay) / length, length) != length:
        return math.inf
    return length * weights[area_at(patches, weights, (ax + bx) / 2, (ay + by) / 2)]


@kernel
def find_areas(patches: Patches, weights: Floats, points: Floats, areas: Ints) -> None:
    for i in range(len(points)):
        areas[i] = area_at(patches, weights, points[i, 0], points[i, 1])


@kernel
def polyline_cost(patches: Patches, weights: Floats, points: Floats) -> float:
    total = 0.0
    for i in range(1, len(points)):
        total += line_cost(patches, weights, points[i - 1, 0], points[i - 1, 1], points[i, 0], points[i, 1])
    return total
