"""Who is in the view of whom, for all who look in one step."""

import math
from typing import Any

import numpy as np

from ...common.checks import Bools, Floats, Ints
from ..core.bodies import STANCE, X
from ..core.roster import Roster
from . import looking
from .zones import ROW


class Viewing:
    """It holds only scratch arrays, so an answer lasts until the next question."""

    def __init__(self, roster: Roster) -> None:
        self._roster = roster
        self._found, self._lines = np.empty(0, np.int32), np.empty((2, 0, 2))
        self._pairs, self._side_lines = np.empty(0, np.intp), self._lines
        self._all_clear = np.ones(0, np.bool_)

    def look(self, eyes: Floats, any_is_wide: bool) -> tuple[Ints, Ints, Bools]:
        """The rows in the eyes' zones, where those of each eye end, and which of them no wall hides."""
        rows, axes, sight = self._roster.bodies.rows, self._roster.space.axes, self._roster.space.sight
        by_x, ends = rows[:, X].argsort(kind="stable"), np.zeros(len(eyes) + 1, np.int32)
        while self._lines.shape[2] != axes or not looking.list_in_cones(
            rows, by_x, eyes, self._found, self._lines, ends
        ):
            room = 4 * len(self._found) + 256
            self._found, self._lines = np.empty(room, np.int32), np.empty((2, room, axes))
            self._pairs, self._side_lines = np.empty(2 * room, np.intp), np.empty((2, 2 * room, axes))
            self._all_clear = np.ones(room, np.bool_)
        count = ends.item(-1)
        found = self._found[:count]
        if sight is None or not count:
            return found, ends, self._all_clear[:count].copy()
        heights = None
        if sight.at_height(0.0) is not sight:
            stances = np.where(rows[:, STANCE] > 0, rows[:, STANCE], math.inf)
            heights = np.minimum(stances[eyes[:, ROW].astype(np.intp).repeat(np.diff(ends))], stances[found])
        clear = _clear(sight, self._lines[0, :count], self._lines[1, :count], heights, slice(None))
        if any_is_wide and (sides := looking.list_sides(rows, eyes, clear, found, ends, self._pairs, self._side_lines)):
            pairs, starts, points = self._pairs[:sides], self._side_lines[0, :sides], self._side_lines[1, :sides]
            clear[pairs[_clear(sight, starts, points, heights, pairs)]] = True
        return found, ends, clear


def _clear(sight: Any, starts: Floats, ends: Floats, heights: Floats | None, pairs: Any) -> Bools:
    """`heights[pairs]` has the lower stance for each line, if there is low cover."""
    clear = sight.clear_lines(starts, ends)
    if heights is not None:
        lower = heights[pairs]
        for height in np.unique(lower[clear & (lower < math.inf)]).tolist():
            low = clear & (lower == height)
            clear[low] = sight.at_height(height).clear_lines(starts[low], ends[low])
    return clear
