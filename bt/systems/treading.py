"""Keeping bodies on a surface in three dimensions. The kernel moves them as seen from above, and knows no slope."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ...common.axes import upright_rows
from ...common.checks import Floats
from ...eqs import Walker
from ..core.bodies import PLACED, RADIUS, X, Y, Z
from ..core.entity import Entity, body_of
from ..core.roster import Roster
from .crowd.columns import (
    ADRIFT,
    DRIVER,
    END,
    HASTE,
    HOST,
    IN_REACH,
    LAST_DT,
    NEXT,
    PACE,
    SPEED,
    STOOD_IN,
    VX,
    VY,
    WITHIN,
)
from .routes import Routes

# A stair is a sheer rise. It slows a walker to this share of its speed at most, or it would never get up one.
_SLOWEST = 0.5
# Two places are the same if they differ by less than this share of the headroom.
_ROUNDING = 1e-6
# No one cuts a bend from farther off than this many radii, and a stride or two.
_BEND = 8
_PLACE = [X, Y, Z]
_MOTION = [X, Y, Z, VX, VY, LAST_DT]
_POINT = Walker()


class Treading:
    """All places here are upright."""

    def __init__(self, roster: Roster, routes: Routes) -> None:
        self._roster, self._routes = roster, routes
        self._climbs: dict[tuple[float, ...], float] = {}
        """By the columns of `_MOTION`. A host asks for one at a time, which would cost more than the whole step."""

    def mind_slopes(self, rows: Floats, going: Any, dt: float) -> None:
        """Before a step, shorten strides and ranges to what they are from above. The caller restores WITHIN."""
        own = rows[going]
        here, offsets = own[:, _PLACE], self._routes.places(own[:, NEXT]) - own[:, _PLACE]
        legs = np.hypot(offsets[:, X], offsets[:, Y])
        shares = np.divide(np.minimum(_paces(own) * dt, legs), legs, out=np.zeros(len(legs)), where=legs > 0)
        ahead = self._slide(going, here, here + offsets * shares[:, None])
        # A host may hold its body a little off the surface, which is no slope.
        if (is_loose := own[:, PLACED] + (own[:, DRIVER] == HOST) > 0).any():
            here[is_loose] = self._ask(
                going[is_loose], lambda walker, at: self._navigator.settle(at, walker), here[is_loose]
            )
        level, whole = np.hypot(*(ahead - here).T[:2]), np.linalg.norm(ahead - here, axis=1)
        cosines = np.divide(level, whole, out=np.ones(len(level)), where=level > 0)
        rows[going, HASTE] = (1 + own[:, HASTE]) * np.maximum(cosines, _SLOWEST) - 1
        rises = self._routes.places(own[:, END] - 1)[:, 2] - own[:, Z]
        rows[going, WITHIN] = np.sqrt(np.maximum(own[:, WITHIN] ** 2 - rises**2, 0))

    def look_past_bends(self, rows: Floats, going: Any, dt: float) -> None:
        """Before a step, note who may cut a bend. One who did so against a wall would be lost, again and again."""
        rows[going, IN_REACH] = rows[going, NEXT]
        own = rows[going]
        is_off_route = own[:, ADRIFT] + own[:, PLACED] + (own[:, DRIVER] == HOST) > 0
        legs = np.hypot(*(self._routes.places(own[:, NEXT]) - own[:, _PLACE]).T[:2])
        is_near = legs <= _BEND * own[:, RADIUS] + 2 * _paces(own) * np.maximum(own[:, LAST_DT], dt)
        going, up = going[is_off_route & is_near & (own[:, NEXT] + 1 < own[:, END])], self._roster.space.up
        for walker, places in self._roster.by_walker(going):
            group = going[places]
            line = rows[group][:, _PLACE], self._routes.places(rows[group, NEXT] + 1)
            rows[group, IN_REACH] += self._navigator.can_walk(*(upright_rows(each, up) for each in line), walker)

    def land(self, before: Floats, rows: Floats) -> None:
        """After a step, give those who have moved their heights, and hold back any who would have left the surface."""
        (moved,) = (rows[:, : Y + 1] != before[:, : Y + 1]).any(axis=1).nonzero()
        if not len(moved):
            return
        was, now = before[moved], rows[moved]
        is_on_route = (was[:, ADRIFT] + was[:, PLACED] + now[:, ADRIFT] == 0) & (now[:, NEXT] < now[:, END])
        starts, ends, has_turned = was[:, _PLACE], now[:, _PLACE], is_on_route & (now[:, NEXT] > was[:, NEXT])
        starts[has_turned] = self._routes.places(now[has_turned, NEXT] - 1)
        found, slack = self._slide(moved, starts, ends), _ROUNDING * self._roster.space.headroom
        is_held = ~is_on_route & (np.hypot(*(found - ends).T[:2]) > slack)
        ends[is_held], ends[:, 2] = found[is_held], found[:, 2]
        # One who has reached a waypoint is exactly there.
        (going,) = (now[:, NEXT] < now[:, END]).nonzero()
        waypoints = self._routes.places(now[going, NEXT])
        is_there = (np.abs(waypoints - ends[going]) <= (0, 0, slack)).all(axis=1)
        ends[going[is_there]] = waypoints[is_there]
        rows[np.ix_(moved, _PLACE)] = ends
        rows[moved[is_held], ADRIFT] = np.maximum(now[is_held, ADRIFT], 1)

    def guide_hosts(self, rows: Floats, dt: float) -> None:
        """Turn along the edge each desired velocity that leads off the surface."""
        (hosted,) = ((rows[:, DRIVER] == HOST) & (rows[:, STOOD_IN] == 0) & rows[:, [VX, VY]].any(axis=1)).nonzero()
        if not len(hosted):
            return
        here, wanted = rows[np.ix_(hosted, _PLACE)], rows[np.ix_(hosted, [VX, VY])] * dt
        moves = (self._slide(hosted, here, here + np.pad(wanted, ((0, 0), (0, 1)))) - here)[:, :2]
        is_held = np.hypot(*(moves - wanted).T) > _ROUNDING * self._roster.space.headroom + rows[hosted, RADIUS] / 100
        lengths, most = np.hypot(*moves[is_held].T), np.hypot(*wanted[is_held].T)
        rows[np.ix_(hosted[is_held], [VX, VY])] = moves[is_held] * (most / np.maximum(lengths, most) / dt)[:, None]
        motions = rows[np.ix_(hosted, _MOTION)]
        self._climbs = dict(zip(map(tuple, motions.tolist()), self._climb_rates(motions).tolist(), strict=True))

    def climb_rate(self, entity: Entity) -> float:
        """How fast a body rises if it keeps its desired velocity for a step, and stays on the surface."""
        body = body_of(entity)
        *_, vx, vy, dt = motion = tuple([body.flat[body.at + column] for column in _MOTION])
        if self._navigator is None or not (dt and (vx or vy)):
            return 0.0
        known = self._climbs.get(motion)
        return self._climb_rates(np.array([motion])).item() if known is None else known

    def _climb_rates(self, motions: Floats) -> Floats:
        """A host goes straight, even through the room that its radius would have kept round a corner."""
        here, dts, up = motions[:, :3], motions[:, 5], self._roster.space.up
        ahead = here.copy()
        ahead[:, :2] += motions[:, 3:5] * dts[:, None]
        rises = self._navigator.slide(upright_rows(here, up), upright_rows(ahead, up), _POINT)[:, up] - here[:, 2]
        return np.divide(rises, dts, out=np.zeros(len(dts)), where=~np.isnan(rises) & (dts > 0))

    @property
    def _navigator(self) -> Any:
        return self._roster.space.navigator

    def _slide(self, which: Any, starts: Floats, ends: Floats) -> Floats:
        return self._ask(which, lambda walker, *line: self._navigator.slide(*line, walker), starts, ends)

    def _ask(self, which: Any, question: Callable[..., Floats], *places: Floats) -> Floats:
        """Once for each kind of walker among these rows. Where there is no answer, the last of `places` stands."""
        up, found = self._roster.space.up, places[-1].copy()
        for walker, group in self._roster.by_walker(which):
            answers = upright_rows(question(walker, *(upright_rows(each[group], up) for each in places)), up)
            found[group] = np.where(np.isnan(answers).any(axis=1, keepdims=True), found[group], answers)
        return found


def _paces(rows: Floats) -> Floats:
    return np.where(rows[:, PACE] >= 0, rows[:, PACE], rows[:, SPEED]) * (1 + rows[:, HASTE])
