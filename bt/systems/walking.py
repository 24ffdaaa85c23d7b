"""One step of all bodies, among our own walls or those of a game's navigator."""

import functools
from typing import Any

import numpy as np

from ...common.checks import Floats
from ...eqs import Navigator, Walker
from ...eqs.level import Space
from ...eqs.level.kernels.contact import NO_BARRIERS, Barriers
from ...eqs.level.storeys import Storeys
from ..core.bodies import PLACED, POSITION, RADIUS, X, Y
from ..core.roster import Roster
from .crowd import stepping, surveying
from .crowd.columns import (
    ADRIFT,
    DRIVER,
    END,
    HASTE,
    HOST,
    LOST,
    NEXT,
    NOBODY,
    ROUTE_Z,
    STUCK,
    WAYPOINT,
    WORK,
    Others,
    as_records,
)
from .routes import Routes


class Walking:
    def __init__(self, roster: Roster, routes: Routes) -> None:
        self._roster, self._routes = roster, routes
        self._rows = self._records = None
        self._make_room(0)
        self._space: Space | None = None
        self._barriers: list[Barriers] | None = None
        self._keeps_to_bends = False
        self.others: Others = None

    def note_bodies(self) -> None:
        """After one has come that has a radius or a host."""
        rows = self._roster.bodies.rows
        if self.others is None and (np.count_nonzero(rows[:, RADIUS]) > 1 or (rows[:, DRIVER] == HOST).any()):
            self.others = True

    def survey(self, dt: float) -> list[int]:
        """Comes before each step. Returns the rows of those who have seen someone standing in their way."""
        rows = self._roster.bodies.rows
        if len(self._work) < len(rows):
            self._make_room(len(rows))
        records = self._as_records(rows)
        count = surveying.survey(records, self._routes.records, dt, self._buckets, self._blocked, self.others)
        return self._blocked[:count].tolist() if count else []

    def step(self, dt: float, aside: list[int]) -> list[Any]:
        """Returns (row, outcome) for each body that is no longer on its way. The entities `aside` take no part."""
        rows, space = self._roster.bodies.rows, self._roster.space
        if space is not self._space:
            self._space, self._barriers, rows[:, HASTE] = space, space.barriers(), 0
            self._keeps_to_bends = not self._barriers or bool(space.navigator and space.navigator.has_areas)
        navigator, barriers = space.navigator, self._barriers
        if navigator and navigator.has_speeds and len(going := np.flatnonzero(rows[:, NEXT] < rows[:, END])):
            rows[going, HASTE] = navigator.speeds(self._places(rows, going)) - 1
        if barriers and space.axes == 2 and not aside:
            return self._move(rows, barriers[0], dt)
        before = rows.copy()
        outcomes = self._move_by_floor(rows, dt, list(map(self._roster.bodies.row_of, aside)))
        for row in self._astray(navigator, before, rows, aside) if navigator and not barriers else ():
            if rows[row, NEXT] < rows[row, END] and outcomes.get(row) != STUCK:
                outcomes[row] = LOST
        return sorted(outcomes.items())

    def _make_room(self, count: int) -> None:
        size = 1 << count.bit_length()
        self._buckets, self._blocked = np.empty(2 * size, np.int32), np.empty(size, np.int32)
        self._work, self._news = np.empty(size, WORK), np.empty((size, 2), np.int32)

    def _as_records(self, rows: Floats) -> Any:
        if rows is not self._rows:
            self._rows, self._records = rows, as_records(rows)
        return self._records

    def _move_by_floor(self, rows: Floats, dt: float, aside: Any) -> dict[int, int]:
        navigator = self._roster.space.navigator
        storeys = Storeys(navigator.floors if navigator else ())
        floors = storeys.of_each(rows[:, POSITION[3]])
        # One whom the game has put on another floor must not walk this floor's route there.
        is_misplaced = (rows[:, NEXT] < rows[:, END]) & (floors != storeys.of_each(rows[:, [ROUTE_Z]]))
        outcomes = dict.fromkeys(np.flatnonzero(is_misplaced).tolist(), LOST)
        floors[is_misplaced] = floors[aside] = -1
        for floor in np.unique(floors[floors >= 0]).tolist():
            group = np.flatnonzero(floors == floor)
            on_floor = rows[group]
            news = self._move(on_floor, self._barriers[floor] if self._barriers else NO_BARRIERS, dt)
            rows[group] = on_floor
            outcomes.update((group.item(row), outcome) for row, outcome in news)
        return outcomes

    def _move(self, rows: Floats, barriers: Barriers, dt: float) -> list[Any]:
        if len(self._work) < len(rows):
            self._make_room(len(rows))
        least, scratch = self._roster.space.least_radius, (self._work, self._buckets, self._news)
        count = stepping.move_all(
            self._as_records(rows),
            self._routes.records,
            *barriers,
            least,
            self._keeps_to_bends,
            dt,
            *scratch,
            self.others,
        )
        return self._news[:count].tolist() if count else []

    def _places(self, rows: Floats, which: Any) -> Floats:
        return rows[np.ix_(which, POSITION[self._roster.space.axes])]

    def _astray(self, navigator: Navigator, before: Floats, rows: Floats, aside: list[int]) -> list[int]:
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
                waypoints[:, :2] = self._routes.rows[rows[going, NEXT].astype(np.intp), :2]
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
def compile_kernels(width: int, others: Others) -> None:
    """Run each once, so that no frame waits for the compiler."""
    rows, routes, indices = as_records(np.zeros((2, width))), np.zeros(2, WAYPOINT), np.zeros(2, np.int32)
    surveying.survey(rows, routes, 0.0, indices, indices, others)
    stepping.move_all(
        rows, routes, *NO_BARRIERS, 1.0, False, 0.0, np.zeros(2, WORK), indices, np.zeros((2, 2), np.int32), others
    )
