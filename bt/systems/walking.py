"""One step of all bodies, among our own walls or those of a game's navigator."""

import functools
from typing import Any

import numpy as np

from ...common.axes import upright_rows
from ...common.checks import Floats
from ...eqs import Navigator, Walker
from ...eqs.level import Space
from ...eqs.level.kernels.contact import NO_BARRIERS, Barriers
from ...eqs.level.level import layout_of
from ...eqs.level.storeys import Storeys
from ..core.bodies import PLACED, POSITION, RADIUS, X, Y, Z
from ..core.roster import Roster
from .crowd import stepping, surveying
from .crowd.columns import (
    ADRIFT,
    CROWDED_OUT,
    DRIVER,
    END,
    FENCE,
    HASTE,
    HOST,
    JAMMED_AFTER,
    LOST,
    NEXT,
    NOBODY,
    ROUTE_Z,
    STALLED,
    STUCK,
    WAYPOINT,
    WITHIN,
    WORK,
    Others,
    as_records,
)
from .fences import Fences
from .routes import Routes
from .treading import Treading


class Walking:
    def __init__(self, roster: Roster, routes: Routes) -> None:
        self._roster, self._routes = roster, routes
        self._rows = self._records = None
        self._make_room(0)
        self._space: Space | None = None
        self._barriers: list[Barriers] | None = None
        self._keeps_to_bends, self._headroom = False, 0.0
        self._fences: Fences | None = None
        self.treading = Treading(roster, routes)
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
        records, scratch = self._as_records(rows), (self._buckets, self._blocked)
        count = surveying.survey(records, self._routes.records, dt, self._roster.space.headroom, *scratch, self.others)
        return self._blocked[:count].tolist() if count else []

    def step(self, dt: float, aside: list[int]) -> list[Any]:
        """Returns (row, outcome) for each body that is no longer on its way. The entities `aside` take no part."""
        rows, space = self._roster.bodies.rows, self._roster.space
        if space is not self._space:
            self._space, self._barriers, rows[:, HASTE] = space, space.barriers(), 0
            self._keeps_to_bends = not self._barriers or bool(space.navigator and space.navigator.has_areas)
            self._headroom, self._fences = space.headroom, None
            if self._headroom and space.level and space.navigator is (layout := layout_of(space.level)).navigator:
                self._fences, self._keeps_to_bends = (
                    Fences(layout.floors[0], self._headroom),
                    layout.navigator.has_areas,
                )
        navigator, barriers = space.navigator, self._barriers
        if navigator and navigator.has_speeds and len(going := np.flatnonzero(rows[:, NEXT] < rows[:, END])):
            rows[going, HASTE] = navigator.speeds(self._places(rows, going)) - 1
        if barriers and space.axes == 2 and not aside:
            return self._move(rows, barriers[0], dt)
        before, aside = rows.copy(), list(map(self._roster.bodies.row_of, aside))
        if self._headroom:
            outcomes = self._move_on_surface(before, rows, dt, aside)
        else:
            outcomes = self._move_by_floor(rows, dt, aside)
        for row in self._astray(navigator, before, rows, aside) if navigator and not barriers else ():
            if rows[row, NEXT] < rows[row, END] and outcomes.get(row) != STUCK:
                outcomes[row] = CROWDED_OUT if self._headroom and self._is_crowded(rows, row, aside) else LOST
        return sorted(outcomes.items())

    def _is_crowded(self, rows: Floats, row: int, aside: list[int]) -> bool:
        """After the one call of the kernel that moves all on a surface."""
        own = self._work[row - sum(each < row for each in aside)]
        return own["count"] > 0 and rows[row, STALLED] < JAMMED_AFTER

    def _make_room(self, count: int) -> None:
        size = 1 << count.bit_length()
        self._buckets, self._blocked = np.empty(2 * size, np.int32), np.empty(size, np.int32)
        self._work, self._news = np.empty(size, WORK), np.empty((size, 2), np.int32)

    def _as_records(self, rows: Floats) -> Any:
        if rows is not self._rows:
            self._rows, self._records = rows, as_records(rows)
        return self._records

    def _move_on_surface(self, before: Floats, rows: Floats, dt: float, aside: list[int]) -> dict[int, int]:
        group = np.delete(np.arange(len(rows)), aside)
        if len(going := group[rows[group, NEXT] < rows[group, END]]):
            self.treading.mind_slopes(rows, going, dt)
            self.treading.look_past_bends(rows, going, dt)
        moving = rows[group]
        fences = self._fences if self.others else None
        moving[:, FENCE] = fences.numbers_for(moving) if fences else -1
        news = self._move(moving, fences.barriers if fences else NO_BARRIERS, dt)
        moving[:, FENCE] = 0
        rows[group] = moving
        rows[:, WITHIN], rows[:, HASTE] = before[:, WITHIN], before[:, HASTE]
        self.treading.land(before, rows)
        if dt and self.others:
            self.treading.guide_hosts(rows, dt)
        return {group.item(row): outcome for row, outcome in news}

    def _move_by_floor(self, rows: Floats, dt: float, aside: Any) -> dict[int, int]:
        navigator = self._roster.space.navigator
        storeys = Storeys(navigator.floors if navigator else ())
        floors = storeys.of_each(rows[:, [Z]])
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
            self._headroom,
            *scratch,
            self.others,
        )
        return self._news[:count].tolist() if count else []

    def _places(self, rows: Floats, which: Any) -> Floats:
        return rows[np.ix_(which, POSITION[self._roster.space.axes, self._roster.space.up])]

    def _astray(self, navigator: Navigator, before: Floats, rows: Floats, aside: list[int]) -> list[int]:
        """Put back those whom the kernel has moved into a wall, and list them with all who cannot reach a waypoint.

        A body that has kept to its route needs no check, and one on a surface has been held back already.
        """
        roster, found = self._roster, []
        is_off_route = (before[:, ADRIFT] + before[:, PLACED] + rows[:, ADRIFT] > 0) & (rows[:, DRIVER] != NOBODY)
        is_off_route[aside] = False
        (astray,) = is_off_route.nonzero()
        for walker, places in roster.by_walker(astray):
            group = astray[places]
            moved = group[(rows[group, : Y + 1] != before[group, : Y + 1]).any(axis=1)]
            if len(moved) and not self._headroom:
                blocked = moved[~navigator.can_walk(self._places(before, moved), self._places(rows, moved), walker)]
                slid = _slid(navigator, self._places(before, blocked), self._places(rows, blocked), walker)
                rows[blocked, : Y + 1] = slid[:, :2]
                found += blocked.tolist()
            if len(going := group[rows[group, NEXT] < rows[group, END]]):
                is_clear = navigator.can_walk(self._places(rows, going), self._waypoints(rows, going), walker)
                found += going[~is_clear].tolist()
        return found

    def _waypoints(self, rows: Floats, going: Any) -> Floats:
        if self._headroom:
            return upright_rows(self._routes.places(rows[going, NEXT]), self._roster.space.up)
        waypoints = self._places(rows, going)
        waypoints[:, :2] = self._routes.rows[rows[going, NEXT].astype(np.intp), :2]
        return waypoints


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
    surveying.survey(rows, routes, 0.0, 0.0, indices, indices, others)
    stepping.move_all(
        rows, routes, *NO_BARRIERS, 1.0, False, 0.0, 0.0, np.zeros(2, WORK), indices, np.zeros((2, 2), np.int32), others
    )
