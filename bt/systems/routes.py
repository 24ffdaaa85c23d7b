"""The waypoints of all moves, in the one array that the movement kernel reads."""

import math
from typing import Any

import numpy as np

from ...common.axes import upright, upright_rows
from ...common.checks import Floats, Point
from ..core.bodies import Body
from ..core.roster import Roster
from .blocks import runs
from .crowd.columns import END, NEXT, PASSES, ROUTE_Z, WAYPOINT


class Routes:
    def __init__(self, roster: Roster) -> None:
        self._roster, self._used = roster, 0
        self.rows = np.empty((0, 3))
        """x, y and the length that is left from there."""
        self._heights = np.empty(0)
        """On a surface, that of each row. Elsewhere a whole route has one, in ROUTE_Z."""
        self.records = self.rows.view(WAYPOINT)[:, 0]
        self._cells: Any = self.rows.reshape(-1).data

    def lay(self, body: Body, waypoints: list[Point]) -> float:
        """Give a body its waypoints, and return the length from the first to the last, as seen from above."""
        count = len(waypoints)
        if self._used + count > len(self.rows):
            self._compact(count)
        start, self._used = self._used, self._used + count
        if body.axes == 3 and self._roster.space.headroom:
            places = [upright(point, body.up) for point in waypoints]
            self._heights[start : self._used] = [place[2] for place in places]
            waypoints = [place[:2] for place in places]
        elif body.axes == 3:
            body.flat[body.at + ROUTE_Z] = waypoints[-1][2]
        cells, at, left, later = self._cells, 3 * self._used, 0.0, waypoints[-1]
        for point in reversed(waypoints):
            at, left, later = at - 3, left + math.dist(point, later), point
            cells[at], cells[at + 1], cells[at + 2] = point[0], point[1], left
        body.flat[body.at + NEXT], body.flat[body.at + END] = start, self._used
        body.flat[body.at + PASSES] = 0
        return left

    def places(self, rows: Any) -> Floats:
        """Of some waypoints on a surface, upright."""
        rows = rows.astype(np.intp)
        return np.column_stack([self.rows[rows, :2], self._heights[rows]])

    def ahead_of(self, body: Body) -> list[Point]:
        first, end = int(body.flat[body.at + NEXT]), int(body.flat[body.at + END])
        if body.axes == 3 and self._roster.space.headroom:
            return list(map(tuple, upright_rows(self.places(np.arange(first, end)), body.up).tolist()))
        height = [body.flat[body.at + ROUTE_Z]] if body.axes == 3 else []
        return [(*point, *height) for point in self.rows[first:end, :2].tolist()]

    def _compact(self, extra: int) -> None:
        """Drop the waypoints that no one will visit any more, and leave room for as many again."""
        rows = self._roster.bodies.rows
        counts = (rows[:, END] - rows[:, NEXT]).astype(np.int64)
        starts = np.cumsum(counts) - counts
        self._used = int(counts.sum())
        kept = runs(rows[:, NEXT].astype(np.int64), counts)
        room = self._used + extra + 256
        self.rows = np.concatenate([self.rows[kept], np.empty((room, 3))])
        self._heights = np.concatenate([self._heights[kept], np.zeros(room)])
        self.records, self._cells = self.rows.view(WAYPOINT)[:, 0], self.rows.reshape(-1).data
        rows[:, NEXT], rows[:, END] = starts, starts + counts
