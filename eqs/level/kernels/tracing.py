"""Reading paths out of a finished search."""

import math

from ....common.checks import Floats
from ....common.jit import as_index, kernel
from .frontier import LENGTH, MOVED, ROOT, START, Records, X, Y, root_point
from .predicates import norm, side


@kernel
def trace_back(xy: Floats, search: Records, visits: Records, goals: Floats, points: Floats) -> int:
    """Write the last search's path to its first target into `points`, end first, and count its points."""
    points[0, 0], points[0, 1] = goals[0, X], goals[0, Y]
    count, root = 1, as_index(goals[0, ROOT])
    while root != START:
        x, y, root = xy[root, 0], xy[root, 1], as_index(visits[root].parent)
        px, py = root_point(xy, search[0], root)
        if side(px, py, x, y, points[count - 1, 0], points[count - 1, 1]) != 0:
            points[count, 0], points[count, 1] = x, y
            count += 1
    points[count, 0], points[count, 1] = search[0].x, search[0].y
    return count + 1


@kernel
def sample_paths(xy: Floats, search: Records, visits: Records, goals: Floats, spots: Floats) -> None:
    """Put the middles of equal pieces of the last search's paths in `spots`, (targets, pieces, 2)."""
    for goal in range(len(goals)):
        if goals[goal, LENGTH] == math.inf:
            continue
        piece = (goals[goal, LENGTH] - goals[goal, MOVED]) / spots.shape[1]
        x, y, root, ahead = goals[goal, X], goals[goal, Y], as_index(goals[goal, ROOT]), piece / 2
        for k in range(spots.shape[1]):
            px, py = root_point(xy, search[0], root)
            while root != START and ahead > norm(px - x, py - y):
                ahead -= norm(px - x, py - y)
                x, y, root = px, py, as_index(visits[root].parent)
                px, py = root_point(xy, search[0], root)
            share = ahead / norm(px - x, py - y) if ahead > 0 else 0.0
            spots[goal, k, 0], spots[goal, k, 1] = x + (px - x) * share, y + (py - y) * share
            ahead += piece
