"""One step of all bodies, among our own walls or those of a game's navigator."""

import functools
from typing import Any

import numpy as np

from ...common.checks import Floats
from ...eqs import Navigator, Walker
from ...eqs.level.kernels.contact import NO_BARRIERS
from ...eqs.level.navigating import MeshNavigator
from ..core.bodies import PLACED, RADIUS, X, Y
from ..core.roster import Roster
from . import steering
from .steering import ADRIFT, DRIVER, END, LOST, NEXT, NOBODY, STUCK, UNKNOWN_WALLS


class Walking:
    def __init__(self, roster: Roster) -> None:
        self._roster = roster
        self.hosted = True
        """False in a fork, which moves every agent itself."""
        self._scratch, self._news = np.empty((0, 2)), np.empty((0, 2), np.int32)

    def step(self, routes: Floats, dt: float) -> list[Any]:
        """Returns (row, outcome) for each body that is no longer on its way."""
        rows, navigator = self._roster.bodies.rows, self._roster.space.navigator
        if navigator is None or isinstance(navigator, MeshNavigator):
            return self._move(rows, routes, *(navigator.barriers if navigator else NO_BARRIERS), dt)
        before = rows.copy()
        outcomes: dict[int, int] = dict(self._move(rows, routes, NO_BARRIERS[0], UNKNOWN_WALLS, dt))
        for row in self._astray(navigator, before, rows, routes):
            if rows[row, NEXT] < rows[row, END] and outcomes.get(row) != STUCK:
                outcomes[row] = LOST
        return sorted([row, outcome] for row, outcome in outcomes.items())

    def _move(self, rows: Floats, routes: Floats, walls: tuple, layers: int, dt: float) -> list[Any]:
        if len(self._news) < len(rows):
            self._scratch, self._news = np.empty((2 * len(rows), 2)), np.empty((2 * len(rows), 2), np.int32)
        by_x, least = rows[:, X].argsort(kind="stable"), self._roster.least_radius
        count = steering.move_all(rows, by_x, routes, walls, layers, dt, least, self.hosted, self._scratch, self._news)
        return self._news[:count].tolist() if count else []

    def _astray(self, navigator: Navigator, before: Floats, rows: Floats, routes: Floats) -> list[int]:
        """Put back those whom the kernel has moved into a wall, and list them with all who cannot reach a waypoint.

        A body that has kept to its route needs no check.
        """
        is_off_route = (before[:, ADRIFT] + before[:, PLACED] + rows[:, ADRIFT] > 0) & (rows[:, DRIVER] != NOBODY)
        found = []
        for radius in np.unique(rows[is_off_route, RADIUS]).tolist():
            group, walker = np.flatnonzero(is_off_route & (rows[:, RADIUS] == radius)), self._roster.walker(radius)
            moved = group[(rows[group, : Y + 1] != before[group, : Y + 1]).any(axis=1)]
            if len(moved):
                allowed = navigator.can_walk(before[moved, : Y + 1], rows[moved, : Y + 1], walker)
                blocked = moved[np.logical_not(allowed)]
                rows[blocked, : Y + 1] = _slid(navigator, before[blocked, : Y + 1], rows[blocked, : Y + 1], walker)
                found += blocked.tolist()
            if len(going := group[rows[group, NEXT] < rows[group, END]]):
                waypoints = routes[rows[going, NEXT].astype(np.intp), :2]
                found += going[np.logical_not(navigator.can_walk(rows[going, : Y + 1], waypoints, walker))].tolist()
        return found


def _slid(navigator: Navigator, starts: Floats, ends: Floats, walker: Walker) -> Floats:
    """As far as blocked moves get along each axis in turn, so that bodies against a wall can still part."""
    for axis in (X, Y) if len(starts) else ():
        tried = starts.copy()
        tried[:, axis] = ends[:, axis]
        starts = np.where(navigator.can_walk(starts, tried, walker)[:, None], tried, starts)
    return starts


@functools.cache
def compile_kernel(width: int) -> None:
    """Run it once, so that no frame waits for the compiler."""
    rows, news = np.zeros((0, width)), np.empty((0, 2), np.int32)
    by_x = rows[:, X].argsort()
    steering.move_all(rows, by_x, np.empty((0, 3)), *NO_BARRIERS, 0.0, 1.0, True, np.empty((0, 2)), news)
