"""A search on a flat mesh, from end to end: finding the polygons of its start and targets, and reading its answers."""

import math
from typing import TypeAlias

from ....common.checks import Ints
from ....common.jit import as_index, inlined, step, unlocked_kernel
from .estimating import SURELY_MORE
from .frontier import Guide, Memory
from .halfedges import Triangles, closest_point, locate, locate_plainly
from .merging import Polygons
from .polyanya import begin, list_target, open_start, run
from .predicates import norm
from .sight import OPEN, Edges, classify, nearest_wall
from .tracing import trace_back

MeshArrays: TypeAlias = tuple[Triangles, Polygons, Ints]
"""The last gives each PART a number that it shares with those that it is connected to."""
Fit: TypeAlias = tuple[tuple[Edges, Edges], float, float]
"""The walls, the radius, and how far off the mesh rounding may leave a point that belongs on it."""

MEASURE, TRACE, CONNECT, FLOOD, FLOOD_ON = range(5)
"""What is asked of `find_paths`.

MEASURE: the length of the shortest path to each target.
TRACE: also the points of the path to the only target.
CONNECT: some finite length for every target that can be reached, without a search.
FLOOD, FLOOD_ON: begin or continue a search that has no targets, for `count` steps in all.
"""
OUT_OF_MEMORY = -1
_ENDLESS = 1 << 62


@unlocked_kernel
def find_paths(
    mesh: MeshArrays, fit: Fit, memory: Memory, guide: Guide, task: int, x: float, y: float, count: int, limit: float
) -> int:
    """Search from a point to the first `count` of the memory's points. Gives how many it traced, or OUT_OF_MEMORY.

    A length is infinite if there is no path within `limit`.
    """
    search, goals, lengths, floods = memory[0][0], memory[5], memory[8], task >= FLOOD
    if task != FLOOD_ON:
        starts = _set_out(mesh, fit, memory, x, y, 0 if floods else count, limit)
        search.single, search.floods = search.missing == 1, floods
        if floods:
            search.missing, search.x0, search.y0, search.x1, search.y1 = 1, -math.inf, -math.inf, math.inf, math.inf
        for k in range(starts if search.missing and task != CONNECT else 0):
            open_start(mesh[1], memory, guide, as_index(memory[6][0, k]))
    run(mesh[1], memory, guide, count if floods else _ENDLESS)
    for k in range(0 if floods else count):
        length = (0.0 if task == CONNECT else goals[k].length) + goals[k].moved
        lengths[k] = length if length <= limit else math.inf
    if search.full:
        return OUT_OF_MEMORY
    return trace_back(mesh[1][0], memory) if task == TRACE and lengths[0] < math.inf else 0


@inlined
def _set_out(mesh: MeshArrays, fit: Fit, memory: Memory, x: float, y: float, count: int, limit: float) -> int:
    """Begin a search, with the targets that connect to its start. Lists the start's polygons, and counts them."""
    search, goals, points, links, regions = memory[0][0], memory[5], memory[7], mesh[1][1], mesh[2]
    homes, found, plain = memory[6][0], memory[6][1], memory[9]
    starts, start_x, start_y = _place(mesh, fit, x, y, homes)
    begin(search, start_x, start_y, limit * SURELY_MORE + fit[2])
    moved, near = norm(start_x - x, start_y - y), 0
    for number in range(count):
        goals[number].length = goals[number].moved = math.inf
        plain[0, near] = number
        near += norm(points[number, 0] - x, points[number, 1] - y) <= limit
    locate_plainly(mesh[0], points, near, plain)
    x0, y0, x1, y1, farthest, missing = math.inf, math.inf, -math.inf, -math.inf, 0.0, 0
    for k in range(near):
        number = as_index(plain[0, k])
        goal, gx, gy, held = goals[number], points[number, 0], points[number, 1], 1
        if plain[1, k] >= 0:
            goal.x, goal.y, found[0] = gx, gy, links[3 * plain[1, k]].polygon
        else:
            held, goal.x, goal.y = _place(mesh, fit, gx, gy, found)
        entries = search.entries
        for f in range(held):
            for s in range(starts):
                if regions[links[found[f]].part] == regions[links[homes[s]].part]:
                    list_target(mesh[1], memory, number, as_index(found[f]))
                    break
        if search.entries > entries:
            goal.moved = norm(goal.x - gx, goal.y - gy) + moved
            x0, y0, x1, y1 = min(x0, goal.x), min(y0, goal.y), max(x1, goal.x), max(y1, goal.y)
            farthest, missing = max(farthest, (gx - x) ** 2 + (gy - y) ** 2), missing + 1
    search.x0, search.y0, search.x1, search.y1, search.missing = x0, y0, x1, y1, missing
    search.certain, search.sure = math.sqrt(farthest), farthest
    return starts


@step
def _place(mesh: MeshArrays, fit: Fit, x: float, y: float, found: Ints) -> tuple[int, float, float]:
    """List a point's polygons, first moving it onto the mesh if only rounding or a blunted corner keeps it off."""
    count = locate(mesh[0], x, y, found)
    if not count:
        count, x, y = _move_onto_mesh(mesh[0], fit, x, y, found)
    kept = 0
    for k in range(count):
        found[kept] = mesh[1][1][3 * found[k]].polygon
        kept += kept == 0 or found[kept] != found[kept - 1]
    return kept, x, y


@step
def _move_onto_mesh(mesh: Triangles, fit: Fit, x: float, y: float, found: Ints) -> tuple[int, float, float]:
    walls, radius, slack = fit
    for edges in walls:
        room = nearest_wall(edges, x, y, radius + slack)[0]
        if room < radius - slack or ((radius > slack or room >= radius + slack) and classify(edges, x, y) != OPEN):
            return 0, x, y
    x, y = closest_point(mesh, x, y, slack + radius / 2)
    return (0 if math.isnan(x) else locate(mesh, x, y, found)), x, y
