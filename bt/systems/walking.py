"""One step of all bodies, among our own walls or those of a game's navigator."""

import functools
from typing import Any

import numpy as np

from ...common.checks import Floats
from ...eqs import Navigator, Walker
from ...eqs.level import Space
from ...eqs.level.kernels.contact import NO_BARRIERS, Barriers
from ...eqs.level.storeys import Storeys
from ..core.bodies import PLACED, POSITION, X, Y
from ..core.roster import Roster
from . import steering
from .steering import ADRIFT, DRIVER, END, HASTE, LOST, NEXT, NOBODY, ROUTE_Z, STUCK, UNKNOWN_WALLS

_UNKNOWN: Barriers = NO_BARRIERS[0], UNKNOWN_WALLS


class Walking:
    def __init__(self, roster: Roster) -> None:
        self._roster = roster
        self.hosted = True
        """False in a fork, which moves every agent itself."""
        self._scratch, self._news = np.empty((0, 2)), np.empty((0, 2), np.int32)
        self._space: Space | None = None
        self._barriers: list[Barriers] | None = None
        self._has_areas = False

    def step(self, routes: Floats, dt: float, aside: list[int]) -> list[Any]:
        """Returns (row, outcome) for each body that is no longer on its way. The entities `aside` take no part."""
        rows, space = self._roster.bodies.rows, self._roster.space
        if space is not self._space:
            self._space, self._barriers, rows[:, HASTE] = space, space.barriers(), 0
            self._has_areas = bool(space.navigator and space.navigator.has_areas)
        navigator, barriers = space.navigator, self._barriers
        if navigator is None:
            return self._move(rows, routes, NO_BARRIERS, dt)
        if navigator.has_speeds and len(going := np.flatnonzero(rows[:, NEXT] < rows[:, END])):
            rows[going, HASTE] = navigator.speeds(self._places(rows, going)) - 1
        if barriers and not (navigator.floors or aside):
            return self._move(rows, routes, barriers[0], dt)
        before = rows.copy()
        outcomes = self._move_by_floor(navigator, rows, routes, dt, list(map(self._roster.bodies.row_of, aside)))
        for row in () if barriers else self._astray(navigator, before, rows, routes, aside):
            if rows[row, NEXT] < rows[row, END] and outcomes.get(row) != STUCK:
                outcomes[row] = LOST
        return sorted(outcomes.items())

    def _move_by_floor(
        self, navigator: Navigator, rows: Floats, routes: Floats, dt: float, aside: Any
    ) -> dict[int, int]:
        storeys = Storeys(navigator.floors)
        floors = storeys.of_each(rows[:, POSITION[3]])
        # One whom the game has put on another floor must not walk this floor's route there.
        is_misplaced = (rows[:, NEXT] < rows[:, END]) & (floors != storeys.of_each(rows[:, [ROUTE_Z]]))
        outcomes = dict.fromkeys(np.flatnonzero(is_misplaced).tolist(), LOST)
        floors[is_misplaced] = floors[aside] = -1
        for floor in np.unique(floors[floors >= 0]).tolist():
            group = np.flatnonzero(floors == floor)
            on_floor = rows[group]
            news = self._move(on_floor, routes, self._barriers[floor] if self._barriers else _UNKNOWN, dt)
            rows[group] = on_floor
            outcomes.update((group.item(row), outcome) for row, outcome in news)
        return outcomes

    def _move(self, rows: Floats, routes: Floats, barriers: Barriers, dt: float) -> list[Any]:
        if len(self._news) < len(rows):
            self._scratch, self._news = np.empty((2 * len(rows), 2)), np.empty((2 * len(rows), 2), np.int32)
        by_x, least = rows[:, X].argsort(kind="stable"), self._roster.space.least_radius
        count = steering.move_all(
            rows, by_x, routes, *barriers, dt, least, self.hosted, self._has_areas, self._scratch, self._news
        )
        return self._news[:count].tolist() if count else []

    def _places(self, rows: Floats, which: Any) -> Floats:
        return rows[np.ix_(which, POSITION[self._roster.space.axes])]

    def _astray(
        self, navigator: Navigator, before: Floats, rows: Floats, routes: Floats, aside: list[int]
    ) -> list[int]:
        """Put back those whom the kernel has moved into a wall, and list them with all who cannot reach a waypoint.

        A body that has kept to its route needs no check.
        """
        roster, groups, found = self._roster, {}, []
        is_off_route = (before[:, ADRIFT] + before[:, PLACED] + rows[:, ADRIFT] > 0) & (rows[:, DRIVER] != NOBODY)
        for row in np.flatnonzero(is_off_route).tolist():
            if (id := roster.bodies.ids[row]) not in aside:
                groups.setdefault(roster.walker_of(roster.entities[id]), []).append(row)
        for walker, group in ((walker, np.array(each)) for walker, each in groups.items()):
            if len(moved := group[(rows[group, : Y + 1] != before[group, : Y + 1]).any(axis=1)]):
                blocked = moved[~navigator.can_walk(self._places(before, moved), self._places(rows, moved), walker)]
                slid = _slid(navigator, self._places(before, blocked), self._places(rows, blocked), walker)
                rows[blocked, : Y + 1] = slid[:, :2]
                found += blocked.tolist()
            if len(going := group[rows[group, NEXT] < rows[group, END]]):
                places, waypoints = self._places(rows, going), self._places(rows, going)
                waypoints[:, :2] = routes[rows[going, NEXT].astype(np.intp), :2]
                found += going[~navigator.can_walk(places, waypoints, walker)].tolist()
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
    steering.move_all(rows, by_x, np.empty((0, 3)), *NO_BARRIERS, 0.0, 1.0, True, False, np.empty((0, 2)), news)
