"""The waypoints of all moves, in the one array that the movement kernel reads."""

import math
from typing import Any

import numpy as np

from ...common.checks import Point
from ..core.bodies import Bodies, Body
from .crowd.columns import END, NEXT, PASSES, ROUTE_Z, WAYPOINT


class Routes:
    def __init__(self, bodies: Bodies) -> None:
        self._bodies, self._used = bodies, 0
        self.rows = np.empty((0, 3))
        """x, y and the length that is left from there."""
        self.records = self.rows.view(WAYPOINT)[:, 0]
        self._cells: Any = self.rows.reshape(-1).data

    def lay(self, body: Body, waypoints: list[Point]) -> float:
        """Give a body its waypoints, and return the length from the first to the last."""
        count = len(waypoints)
        if self._used + count > len(self.rows):
            self._compact(count)
        start, self._used = self._used, self._used + count
        cells, at, left, later = self._cells, 3 * self._used, 0.0, waypoints[-1]
        for point in reversed(waypoints):
            at, left, later = at - 3, left + math.dist(point, later), point
            cells[at], cells[at + 1], cells[at + 2] = point[0], point[1], left
        body.flat[body.at + NEXT], body.flat[body.at + END] = start, self._used
        body.flat[body.at + PASSES] = 0
        if body.axes == 3:
            body.flat[body.at + ROUTE_Z] = waypoints[-1][2]
        return left

    def ahead_of(self, body: Body) -> list[Point]:
        first, end = int(body.flat[body.at + NEXT]), int(body.flat[body.at + END])
        height = [body.flat[body.at + ROUTE_Z]] if body.axes == 3 else []
        return [(*point, *height) for point in self.rows[first:end, :2].tolist()]

    def _compact(self, extra: int) -> None:
        """Drop the waypoints that no one will visit any more, and leave room for as many again."""
        rows = self._bodies.rows
        counts = (rows[:, END] - rows[:, NEXT]).astype(np.int64)
        starts = np.cumsum(counts) - counts
        self._used = int(counts.sum())
        kept = self.rows[np.repeat(rows[:, NEXT].astype(np.int64) - starts, counts) + np.arange(self._used)]
        self.rows = np.concatenate([kept, np.empty((self._used + extra + 256, 3))])
        self.records, self._cells = self.rows.view(WAYPOINT)[:, 0], self.rows.reshape(-1).data
        rows[:, NEXT], rows[:, END] = starts, starts + counts
