"""A search on a flat mesh, from end to end: finding the polygons of its start and targets, and reading its answers."""

import math
from typing import TypeAlias

import numpy as np

from ....common.checks import Floats, Ints
from ....common.intrinsics import items_of
from ....common.jit import as_index, inlined, step, unlocked_kernel
from .estimating import SURELY_MORE
from .frontier import Guide, Memory, Work
from .halfedges import OFF_MESH, Triangles, closest_point, locate, locate_plainly, may_be_near
from .merging import POLYGON, Polygons
from .polyanya import begin, list_target, open_start, run
from .predicates import norm
from .sight import OPEN, Edges, classify, nearest_wall
from .tracing import trace_back

MeshArrays: TypeAlias = tuple[Triangles, Polygons, Ints]
"""The last gives each PART a number that it shares with those that it is connected to."""
Fit: TypeAlias = tuple[tuple[Edges, Edges], float, float]
"""The walls, the radius, and how far off the mesh rounding may leave a point that belongs on it."""
Desk: TypeAlias = tuple[Floats, Floats, Ints, Ints]
"""The targets, which a traced path replaces; their lengths; two rows of polygons; a table for `locate_plainly`."""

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
    mesh: MeshArrays, fit: Fit, memory: Memory, guide: Guide, desk: Desk,
    task: int, x: float, y: float, count: int, limit: float,
) -> int:  # fmt: skip
    """Search from a point to the first `count` of the desk's points. Gives how many it traced, or OUT_OF_MEMORY.

    A length is infinite if there is no path within `limit`.
    """
    (vertices, links), (points, lengths, found, _), floods = mesh[1], desk, task >= FLOOD
    search, goals = memory[0][0], items_of(memory[5])
    work = Work(
        items_of(vertices), items_of(links), search, items_of(memory[1]), items_of(memory[2]), items_of(memory[3]),
        items_of(memory[4]), goals, guide[0][0], items_of(guide[1]),
    )  # fmt: skip
    if task != FLOOD_ON:
        starts = _set_out(mesh, fit, work, desk, x, y, 0 if floods else count, limit)
        search.single, search.floods = search.missing == 1, floods
        if floods:
            search.missing, search.x0, search.y0, search.x1, search.y1 = 1, -math.inf, -math.inf, math.inf, math.inf
        for k in range(starts if search.missing and task != CONNECT else 0):
            open_start(work, as_index(found[0, k]))
    run(work, count if floods else _ENDLESS)
    for k in range(0 if floods else count):
        length = (0.0 if task == CONNECT else goals[k].length) + goals[k].moved
        lengths[k] = length if length <= limit else math.inf
    if search.full:
        return OUT_OF_MEMORY
    return trace_back(work, points) if task == TRACE and lengths[0] < math.inf else 0


@inlined
def _set_out(mesh: MeshArrays, fit: Fit, work: Work, desk: Desk, x: float, y: float, count: int, limit: float) -> int:
    """Begin a search, with the targets that connect to its start. Lists the start's polygons, and counts them."""
    search, goals, links, regions = work.search, work.goals, work.links, items_of(mesh[2])
    points, homes, found, table = desk[0], desk[2][0], desk[2][1], desk[3]
    starts, start_x, start_y = _place(mesh[0], fit, x, y, homes)
    begin(search, start_x, start_y, limit * SURELY_MORE + fit[2])
    moved, near, numbers, triangles = norm(start_x - x, start_y - y), as_index(0), table[0], table[1]
    for number in range(count if starts else 0):
        numbers[near] = number
        near += (points[number, 0] - x) ** 2 + (points[number, 1] - y) ** 2 <= search.limit**2
    for number in range(count):
        goals[number].length = goals[number].moved = math.inf
    locate_plainly(mesh[0], points, near, table)
    x0, y0, x1, y1, farthest, missing = math.inf, math.inf, -math.inf, -math.inf, 0.0, 0
    region = regions[links[homes[0]].part] if starts else -1
    for k in range(near):
        number = np.uint32(numbers[k])
        goal, gx, gy = goals[number], points[number, 0], points[number, 1]
        if triangles[k] >= 0 and regions[links[3 * triangles[k]].part] == region:
            goal.x, goal.y, goal.moved = gx, gy, moved
            list_target(work, as_index(number), as_index(links[3 * triangles[k]].polygon))
        elif triangles[k] != OFF_MESH or may_be_near(mesh[0], gx, gy, fit[1] / 2 + fit[2]):
            held, goal.x, goal.y = _place(mesh[0], fit, gx, gy, found)
            for f in range(held):
                for s in range(starts):
                    if regions[links[found[f]].part] == regions[links[homes[s]].part]:
                        goal.moved = norm(goal.x - gx, goal.y - gy) + moved
                        list_target(work, as_index(number), as_index(found[f]))
                        break
        if goal.moved < math.inf:
            x0, y0, x1, y1 = min(x0, goal.x), min(y0, goal.y), max(x1, goal.x), max(y1, goal.y)
            farthest, missing = max(farthest, (gx - x) ** 2 + (gy - y) ** 2), missing + 1
    search.x0, search.y0, search.x1, search.y1, search.missing = x0, y0, x1, y1, missing
    search.certain = math.sqrt(farthest)
    return starts


@step
def _place(mesh: Triangles, fit: Fit, x: float, y: float, found: Ints) -> tuple[int, float, float]:
    """List a point's polygons, first moving it onto the mesh if only rounding or a blunted corner keeps it off."""
    walls, radius, slack = fit
    count = locate(mesh, x, y, found)
    if not count:
        for edges in walls:
            room = nearest_wall(edges, x, y, radius + slack)[0]
            if room < radius - slack or ((radius > slack or room >= radius + slack) and classify(edges, x, y) != OPEN):
                return 0, x, y
        x, y = closest_point(mesh, x, y, slack + radius / 2)
        count = 0 if math.isnan(x) else locate(mesh, x, y, found)
    kept = 0
    for k in range(count):
        found[kept] = mesh[1][3 * found[k], POLYGON]
        kept += kept == 0 or found[kept] != found[kept - 1]
    return kept, x, y
