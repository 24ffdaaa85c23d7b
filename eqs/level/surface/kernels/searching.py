"""The search of `polyanya.py` on a surface. It finds the shortest way as seen from above, and measures it in 3D."""

import math

from .....common.checks import Floats, Ints
from .....common.intrinsics import items_of
from .....common.jit import as_index, step, unlocked_kernel
from ...kernels.estimating import SURELY_MORE
from ...kernels.frontier import START, Guide, Memory, Work
from ...kernels.merging import Polygons
from ...kernels.placing import OUT_OF_MEMORY
from ...kernels.polyanya import begin, list_target, open_start, run
from .walking import NOWHERE, Arrays, inward, place

_ENDLESS = 1 << 62


@step
def _trace(work: Work, heights: Floats, root: int, start: Floats, goal: Floats, corners: Ints) -> tuple[int, float]:
    """Note a path's corners from its end back. Gives their count, and its length."""
    x, y, z, count, length = goal[0], goal[1], goal[2], 0, 0.0
    while root != START:
        corner, corners[count] = work.points[root], root
        length += math.sqrt((corner.x - x) ** 2 + (corner.y - y) ** 2 + (heights[root] - z) ** 2)
        x, y, z, root, count = corner.x, corner.y, heights[root], as_index(work.visits[root].parent), count + 1
    return count, length + math.sqrt((start[0] - x) ** 2 + (start[1] - y) ** 2 + (start[2] - z) ** 2)


@unlocked_kernel
def find_ways(
    ground: Arrays, polygons: Polygons, memory: Memory, guide: Guide, start: Floats, targets: Floats,
    snap: float, limit: float, lengths: Floats, corners: Ints,
) -> int:  # fmt: skip
    """The length to each target, or infinity. Gives the number of corners on the last way, or OUT_OF_MEMORY."""
    search, goals, links, room = memory[0][0], items_of(memory[5]), items_of(polygons[1]), ground[6]
    work = Work(
        items_of(polygons[0]), links, search, items_of(memory[1]), items_of(memory[2]), items_of(memory[3]),
        items_of(memory[4]), goals, guide[0][0], items_of(guide[1]),
    )  # fmt: skip
    home, x, y, _ = place(ground, start[0], start[1], start[2], snap, room)
    x, y = inward(ground[0], home, x, y) if home != NOWHERE else (x, y)
    begin(search, x, y, limit * SURELY_MORE + 2 * snap)
    for k in range(len(targets)):
        goal, target = goals[k], targets[k]
        goal.length = math.inf
        if home == NOWHERE or (target[0] - x) ** 2 + (target[1] - y) ** 2 > search.limit**2:
            continue
        triangle, gx, gy, _ = place(ground, target[0], target[1], target[2], snap, room)
        if triangle != NOWHERE and links[3 * triangle].part == links[3 * home].part:
            goal.x, goal.y = inward(ground[0], triangle, gx, gy)
            list_target(work, as_index(k), as_index(links[3 * triangle].polygon))
            search.x0, search.y0 = min(search.x0, goal.x), min(search.y0, goal.y)
            search.x1, search.y1 = max(search.x1, goal.x), max(search.y1, goal.y)
            search.certain = max(search.certain, math.sqrt((gx - x) ** 2 + (gy - y) ** 2))
            search.missing += 1
    search.single, search.floods = search.missing == 1, False
    if search.missing:
        open_start(work, as_index(links[3 * home].polygon))
    run(work, as_index(_ENDLESS))
    if search.full:
        return OUT_OF_MEMORY
    count = 0
    for k in range(len(targets)):
        length = math.inf
        if goals[k].length < math.inf:
            count, length = _trace(work, ground[1], as_index(goals[k].root), start, targets[k], corners)
        lengths[k] = length if length <= limit else math.inf
    return count
