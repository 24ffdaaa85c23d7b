"""The waypoints of all moves, in the one array that the movement kernel reads."""

import math

import numpy as np

from ...common.checks import Point
from ..core.bodies import Bodies, Body
from .steering import END, NEXT, ROUTE_Z


class Routes:
    def __init__(self, bodies: Bodies) -> None:
        self._bodies, self._used = bodies, 0
        self.rows = np.empty((0, 3))
        """x, y and the length that is left from there."""

    def lay(self, body: Body, waypoints: list[Point]) -> float:
        """Give a body its waypoints, and return the length from the first to the last."""
        rows, left = [(*waypoints[-1][:2], 0.0)], 0.0
        for k in range(len(waypoints) - 2, -1, -1):
            left += math.dist(waypoints[k], waypoints[k + 1])
            rows.append((*waypoints[k][:2], left))
        if self._used + len(rows) > len(self.rows):
            self._compact(len(rows))
        start, self._used = self._used, self._used + len(rows)
        self.rows[start : self._used] = rows[::-1]
        body.flat[body.at + NEXT], body.flat[body.at + END] = start, self._used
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
        rows[:, NEXT], rows[:, END] = starts, starts + counts
