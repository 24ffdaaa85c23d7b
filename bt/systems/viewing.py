"""Who is in the view of whom, for all who look in one step."""

import math
from typing import Any

import numpy as np

from ...common.axes import upright_rows
from ...common.checks import Bools, Floats, Ints
from ..core.bodies import STANCE
from ..core.roster import Roster
from . import grid, looking
from .zones import ROW

# Up to this many pairs, asking a level a second time costs more than the side rays that it would save.
_FEW = 16
_NONE_CLEAR, _NO_PAIRS = np.zeros(_FEW, np.bool_), np.zeros(0, np.bool_)


class Viewing:
    """It holds only scratch arrays, so an answer lasts until the next question."""

    def __init__(self, roster: Roster) -> None:
        self._roster = roster
        self._found, self._lines = np.empty(0, np.int32), np.empty((2, 0, 2))
        self._pairs = np.empty(0, np.intp)
        self._places, self._buckets = grid.room_for(0)

    def look(self, eyes: Floats, any_is_wide: bool) -> tuple[Ints, Ints, Bools]:
        """The rows in the eyes' zones, where those of each eye end, and which of them no wall hides."""
        rows, axes, sight = self._roster.bodies.rows, self._roster.space.axes, self._roster.space.sight
        ends = np.zeros(len(eyes) + 1, np.int32)
        if len(self._places) != len(rows):
            self._places, self._buckets = grid.room_for(len(rows))
        while self._lines.shape[2] != axes or not looking.list_in_cones(
            rows, eyes, self._places, self._buckets, self._found, self._lines, ends
        ):
            room = 4 * len(self._found) + 256
            self._found, self._lines = np.empty(room, np.int32), np.empty((2, 3 * room, axes))
            self._pairs = np.empty(3 * room, np.intp)
        count = ends.item(-1)
        found = self._found[:count]
        if sight is None or not count:
            return found, ends, np.ones(count, np.bool_) if count else _NO_PAIRS
        heights = None
        if sight.at_height(0.0) is not sight:
            stances = np.where(rows[:, STANCE] > 0, rows[:, STANCE], math.inf)
            heights = np.minimum(stances[eyes[:, ROW].astype(np.intp).repeat(np.diff(ends))], stances[found])
        if any_is_wide and count <= _FEW and self._roster.own_sight is None:
            lines = looking.list_sides(rows, eyes, _NONE_CLEAR, found, ends, self._pairs, self._lines)
            clear = self._clear(sight, 0, lines, heights, self._pairs)
            looking.clear_by_sides(clear, self._pairs, clear, 0)
            return found, ends, clear[:count]
        clear = self._clear(sight, 0, count, heights, None)
        if (
            any_is_wide
            and (lines := looking.list_sides(rows, eyes, clear, found, ends, self._pairs, self._lines)) > count
        ):
            looking.clear_by_sides(clear, self._pairs, self._clear(sight, count, lines, heights, self._pairs), count)
        return found, ends, clear

    def _clear(self, sight: Any, first: int, end: int, heights: Floats | None, pairs: Any) -> Bools:
        """With low cover, `heights` has the lower stance of each pair. `pairs` has each line's, unless it is None."""
        up = self._roster.space.up
        eyes, targets = upright_rows(self._lines[0, first:end], up), upright_rows(self._lines[1, first:end], up)
        clear = sight.clear_lines(eyes, targets)
        if heights is not None:
            lower = heights if pairs is None else heights[pairs[first:end]]
            for height in np.unique(lower[clear & (lower < math.inf)]).tolist():
                low = clear & (lower == height)
                clear[low] = sight.at_height(height).clear_lines(eyes[low], targets[low])
        return clear
