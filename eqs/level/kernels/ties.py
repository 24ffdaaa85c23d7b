"""Choosing among ways that are equally long, in whatever order they are found. Grids are full of them.

The way with the shortest last leg wins. Of several corners on one straight line, not every order offers a way from
each, but all offer that from the nearest.
"""

from ....common.jit import as_index, step
from .frontier import Work, root_point
from .predicates import norm, side

TIE = 1e-12
"""Lengths that differ by less than this share are equal but for rounding."""


@step
def nearer_root(work: Work, a: int, b: int, x: float, y: float) -> int:
    """To a point. If neither is nearer, the lower."""
    (ax, ay), (bx, by) = root_point(work.points, work.search, a), root_point(work.points, work.search, b)
    to_a, to_b = norm(x - ax, y - ay), norm(x - bx, y - by)
    return a if to_a < to_b or (to_a == to_b and a < b) else b


@step
def settle_tie(work: Work, corner: int, root: int, turns_right: bool) -> bool:
    """Take another way to a corner into account. Tells whether its shadow is wider, and so has to be searched."""
    visit, at = work.visits[corner], work.points[corner]
    x, y = root_point(work.points, work.search, root)
    # Legs that are no longer than a tie could lead round in a circle.
    if norm(at.x - x, at.y - y) > 10 * TIE * visit.cost:
        visit.parent = nearer_root(work, as_index(visit.parent), root, at.x, at.y)
    old_x, old_y = root_point(work.points, work.search, as_index(visit.behind))
    turn = side(at.x, at.y, old_x, old_y, x, y)
    return turn > 0 if turns_right else turn < 0
