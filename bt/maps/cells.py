"""Where one can stand in each cell of a floor, and which of its eight neighbours one can walk to."""

from typing import Any, NamedTuple

import numpy as np

from ...common.checks import Bools, Floats
from ...eqs import Navigator
from ...eqs.space.routes import plain_walker
from .grid import Grid

DIRECTIONS = np.array([(1, 0), (0, 1), (1, 1), (-1, 1), (-1, 0), (0, -1), (-1, -1), (1, -1)])
"""In columns and rows. The last four are the first four backward."""
# In cells from the middle: where else to stand if that is blocked, and where to look for a gap in a cell's side.
_NUDGES = ((0.3, 0), (-0.3, 0), (0, 0.3), (0, -0.3), (0.3, 0.3), (-0.3, -0.3), (0.3, -0.3), (-0.3, 0.3))
_GAPS = (0, 0.2, -0.2, 0.4, -0.4)
_HAIR = 1e-3


class Cells(NamedTuple):
    places: Floats
    is_open: Bools
    can_step: Bools
    """For each cell, in each of the directions."""


def find_cells(grid: Grid, floor: Navigator | None, known: Cells | None = None, changed: Any = None) -> Cells:
    """Given the cells as they are `known` to be but for some that have `changed`, it asks only about those."""
    middles = grid.middles()
    if known is None:
        known = Cells(middles, np.ones(len(middles), np.bool_), np.zeros((len(middles), 8), np.bool_))
        changed = np.arange(len(middles))
    places, is_open, can_step = known.places.copy(), known.is_open.copy(), known.can_step.copy()
    places[changed], is_open[changed] = _standing_places(floor, middles[changed], grid.cell)
    rows, columns = np.divmod(changed, grid.columns)
    for direction, (right, up) in enumerate(DIRECTIONS[:4].tolist()):
        one = changed[(columns + right >= 0) & (columns + right < grid.columns) & (rows + up < grid.rows)]
        other = one + right + up * grid.columns
        free = is_open[one] & is_open[other]
        tried = np.flatnonzero(free)
        free[tried] = can_walk(floor, places.take(one[tried], 0), places.take(other[tried], 0))
        # A doorway may be narrower than a cell, and off the line between two places.
        for gap in _GAPS if direction < 2 else ():
            tried = tried[~free[tried]]
            turns = middles[one[tried]] + grid.cell * np.array([right / 2 + gap * up, up / 2 + gap * right])
            # The two stretches overlap, or they could meet on a wall without thickness, from either side.
            past = _HAIR * grid.cell * np.array([right, up])
            gets_there = can_walk(floor, places[one[tried]], turns + past)
            through = tried[gets_there]
            free[through] = can_walk(floor, turns[gets_there] - past, places[other[through]])
        can_step[one, direction] = can_step[other, direction + 4] = free
    return Cells(places, is_open, can_step)


def can_walk(floor: Navigator | None, starts: Floats, ends: Floats) -> Bools:
    if floor is None or not len(starts):
        return np.ones(len(starts), np.bool_)
    walker = plain_walker(floor.least_radius)
    return np.array(floor.can_walk(np.ascontiguousarray(starts), np.ascontiguousarray(ends), walker))


def _standing_places(floor: Navigator | None, middles: Floats, cell: float) -> tuple[Floats, Bools]:
    places, is_open = middles.copy(), np.zeros(len(middles), np.bool_)
    # A place that is exactly on the side of a wall would not do, so a short line across it must be clear.
    across = _HAIR * cell * np.array([1, 0.7])
    for nudge in ((0, 0), *_NUDGES):
        blocked = np.flatnonzero(~is_open)
        tried = middles[blocked] + np.multiply(nudge, cell)
        fits = is_open[blocked] = can_walk(floor, tried - across, tried + across)
        places[blocked[fits]] = tried[fits]
    return places, is_open
