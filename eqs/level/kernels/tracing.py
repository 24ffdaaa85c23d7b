"""Reading paths out of a finished search."""

import math

from ....common.checks import Floats
from ....common.intrinsics import items_of
from ....common.jit import as_index, kernel, step
from .frontier import START, Memory, Work, root_point
from .merging import Records
from .predicates import norm, side


@step
def trace_back(work: Work, points: Floats) -> int:
    """Write the path to the first target into `points`, end first, and count them."""
    vertices, search, visits, goal = work.points, work.search, work.visits, work.goals[0]
    points[0, 0], points[0, 1] = goal.x, goal.y
    count, root = 1, goal.root
    while root != START:
        x, y, root = vertices[root].x, vertices[root].y, as_index(visits[root].parent)
        px, py = root_point(vertices, search, root)
        if side(px, py, x, y, points[count - 1, 0], points[count - 1, 1]) != 0:
            points[count, 0], points[count, 1] = x, y
            count += 1
    points[count, 0], points[count, 1] = search.x, search.y
    return count + 1


@kernel
def sample_paths(points: Records, memory: Memory, spots: Floats) -> None:
    """Put the middles of equal pieces of the last search's paths in `spots`, (targets, pieces, 2)."""
    vertices, search, visits, goals = items_of(points), memory[0][0], memory[1], memory[5]
    for number in range(len(spots)):
        goal = goals[number]
        if goal.length == math.inf:
            continue
        piece = goal.length / spots.shape[1]
        x, y, root, ahead = goal.x, goal.y, goal.root, piece / 2
        for k in range(spots.shape[1]):
            px, py = root_point(vertices, search, root)
            while root != START and ahead > norm(px - x, py - y):
                ahead -= norm(px - x, py - y)
                x, y, root = px, py, as_index(visits[root].parent)
                px, py = root_point(vertices, search, root)
            share = ahead / norm(px - x, py - y) if ahead > 0 else 0.0
            spots[number, k, 0], spots[number, k, 1] = x + (px - x) * share, y + (py - y) * share
            ahead += piece
