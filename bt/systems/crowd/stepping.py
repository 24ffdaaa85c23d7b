"""One step of all the bodies on a floor.

Each walker wishes to go to its next waypoint. One that is alone simply goes. The others swerve, queue and stand aside,
and are then pushed apart; in several parts, if the step is long. A body that its host moves is moved here too, and
then put back: how far it got is its desired velocity.
"""

import math
from typing import Any

from ....common.checks import Ints
from ....common.jit import inlined, kernel
from ....eqs.level.kernels.contact import Layers
from ....eqs.level.kernels.predicates import norm
from .avoiding import HEADWAY, keep_off, steer
from .columns import (
    ARRIVED,
    CROWDED_OUT,
    GOING,
    HOST,
    JAMMED_AFTER,
    LOOK_EVERY,
    LOST,
    NOBODY,
    STUCK,
    TOUCHED,
    Crowd,
    Ground,
    Others,
    Routes,
    Row,
    Work,
)
from .contacts import separate
from .following import capped, face, has_route, length_left, pace_of, point_ahead, shift, unit, walk
from .hosts import hand_to_host, keep_to_line
from .idling import idle_velocity
from .inertia import braking_of, has_inertia, safe_speed, within_reach
from .manners import form_platoons, keep_claim
from .neighbours import find_neighbours
from .waypoints import has_host_arrived, pass_waypoints, regains_route, touches_goal, watch_progress

_MOST_PARTS = 16
# However long a step is, a body looks for others along no more of it than this many radii.
_LONGEST_STRIDE = 64
_SEPARATION_PASSES = 3
# Seconds over which a change of velocity among others is smoothed.
_SMOOTHING = 0.08


@kernel
def move_all(
    rows: Any, routes: Routes, walls: Layers, layers: int, least: float, keeps_to_bends: bool, dt: float,
    work: Any, buckets: Ints, news: Ints, others: Others,
) -> int:  # fmt: skip
    """Lists (row, outcome) in `news` for the walkers that are no longer just GOING, and counts them."""
    crowd, ground = (rows, work, routes), (walls, layers, least, keeps_to_bends)
    for i in range(len(rows)):
        work[i].row = i
        _begin(rows[i], work[i], dt)
        if work[i].walks:
            _wish(rows[i], work[i], routes, dt)
    if others is not None:
        find_neighbours(crowd, buckets)
    parts = 1
    for i in range(len(rows)):
        if work[i].walks:
            _check_place(crowd, ground, i, dt, others)
        if work[i].walks and _needs_parts(rows[i], work[i]):
            longest = rows[i].radius / 2 or pace_of(rows[i]) / 20
            parts = max(parts, int(min(pace_of(rows[i]) * dt / max(longest, least), _MOST_PARTS - 1)) + 1)
    for part in range(parts if dt else 0):
        _move_part(crowd, ground, part, dt / parts, dt, others)
    count = 0
    for i in range(len(rows)):
        if rows[i].driver != NOBODY:
            _finish(crowd, ground, i, dt, others)
        if work[i].outcome != GOING:
            news[count, 0], news[count, 1] = i, work[i].outcome
            count += 1
    return count


@inlined
def _begin(body: Row, own: Work, dt: float) -> None:
    if body.placed and (body.driver != HOST or norm(body.seen_vx, body.seen_vy) > 2 * body.speed):
        body.displaced = 0.0
    body.adrift, body.placed = max(body.adrift, body.placed), 0.0
    own.walks, own.is_hosted = has_route(body), body.driver == HOST and not body.stood_in
    own.from_x, own.from_y, own.from_next = body.x, body.y, body.next
    own.stride = min(pace_of(body) * dt, _LONGEST_STRIDE * body.radius) if own.walks else 0.0
    is_minding = body.wall_side or body.in_narrow or body.stalled > 0.1 or has_inertia(body)
    own.is_carefree = own.walks and not is_minding
    own.now_vx, own.now_vy = body.seen_vx, body.seen_vy
    own.outcome, own.count, own.is_held, own.hope, own.yields_to = GOING, 0, False, math.inf, -1


@inlined
def _needs_parts(body: Row, own: Work) -> bool:
    return own.count > 0 or has_inertia(body)


@inlined
def _stop(body: Row, own: Work, outcome: int) -> None:
    """One who has touched a goal that moves keeps up with it."""
    own.walks, own.outcome = outcome == TOUCHED and body.goal_speed > 0, outcome


@inlined
def _is_there(own: Work) -> bool:
    return own.outcome == ARRIVED or own.outcome == TOUCHED


@inlined
def _check_place(crowd: Crowd, ground: Ground, i: int, dt: float, others: Others) -> None:
    """Take in where others have put a walker since its last step."""
    rows, work, routes = crowd
    body, own = rows[i], work[i]
    if (body.adrift or own.is_hosted) and body.next + 1 < body.end:
        pass_waypoints(crowd, ground, i, dt)
        own.from_next = body.next
        _wish(body, own, routes, dt)
    if body.adrift and ground[1] and not regains_route(body, routes, ground):
        _stop(body, own, CROWDED_OUT if own.count and body.stalled < JAMMED_AFTER else LOST)
    elif others is not None and own.is_hosted:
        slack = (body.radius or pace_of(body) * dt) / 4
        if touches_goal(crowd, i, slack):
            _stop(body, own, TOUCHED)
        elif has_host_arrived(body, routes, slack, 1e-3 * ground[2]):
            _stop(body, own, ARRIVED)


@inlined
def _move_part(crowd: Crowd, ground: Ground, part: int, dt: float, whole: float, others: Others) -> None:
    """Those who have no need of parts take the whole step in the first."""
    rows, work, routes = crowd
    has_company = False
    for i in range(len(rows)):
        has_company |= work[i].count > 0
        if work[i].walks and _needs_parts(rows[i], work[i]):
            if part and rows[i].adrift:
                pass_waypoints(crowd, ground, i, dt)
            _wish(rows[i], work[i], routes, dt)
    if others is not None and has_company:
        form_platoons(crowd)
    for i in range(len(rows)):
        body, own = rows[i], work[i]
        is_in_parts = _needs_parts(body, own)
        if body.driver != NOBODY and (is_in_parts or not part):
            if own.walks:
                _advance(crowd, ground, i, dt if is_in_parts else whole, others)
            elif not _is_there(own) or own.is_hosted or has_inertia(body):
                _idle(crowd, ground, i, dt if is_in_parts else whole, others)
    if others is not None:
        _settle(crowd, ground, has_company, dt < whole, part == 0)


@inlined
def _settle(crowd: Crowd, ground: Ground, has_company: bool, has_parts: bool, is_first: bool) -> None:
    rows, work, _ = crowd
    for _ in range(_SEPARATION_PASSES if has_company else 0):
        if not separate(crowd, ground):
            break
    for i in range(len(rows) if has_parts else 0):
        if work[i].is_hosted and work[i].count:
            keep_to_line(crowd, ground, i, is_first)


@inlined
def _wish(body: Row, own: Work, routes: Routes, dt: float) -> None:
    at, braking = int(body.next), braking_of(body, own.is_hosted, dt)
    own.wish_x, own.wish_y = unit(routes[at].x - body.x, routes[at].y - body.y)
    own.wish = pace_of(body) if braking == math.inf else safe_speed(body, routes, braking, dt)
    if own.count:
        x, y = point_ahead(body, routes, 8 * body.radius)
        own.course_x, own.course_y = unit(x - body.x, y - body.y)


@inlined
def _advance(crowd: Crowd, ground: Ground, i: int, dt: float, others: Others) -> None:
    rows, work, routes = crowd
    body, own = rows[i], work[i]
    x, y, to_go = body.x, body.y, max(length_left(body, routes) - body.within, 0.0)
    is_slow = has_inertia(body) and braking_of(body, own.is_hosted, dt) < math.inf
    leg = length_left(body, routes) - routes[int(body.next)].left
    most = min(to_go, max(leg, body.radius)) / dt
    vx, vy = wish = capped(own.wish_x * own.wish, own.wish_y * own.wish, most)
    if others is not None and own.count:
        vx, vy = steer(crowd, body, own)
        if (vx, vy) != (own.wish_x * own.wish, own.wish_y * own.wish) and not has_inertia(body):
            kept = math.exp(-dt / _SMOOTHING)
            vx, vy = vx + (body.vx - vx) * kept, vy + (body.vy - vy) * kept
        vx, vy = capped(vx, vy, most if own.yields_to < 0 else math.inf)
        vx, vy = keep_off(crowd, body, own, vx, vy, HEADWAY, dt)
    is_held = (vx, vy) != wish
    if is_held or is_slow or (body.adrift and ground[1]):
        vx, vy = capped(vx, vy, math.inf if is_held or is_slow else leg / dt)
        _drift(crowd, ground, i, vx, vy, dt, others)
    else:
        walk(body, routes, min(own.wish * dt, to_go))
    own.now_vx, own.now_vy = (body.x - x) / dt, (body.y - y) / dt
    own.is_held = own.is_held or is_held
    exactly = (body.radius or pace_of(body) * dt) / 100 if is_slow else 1e-3 * ground[2]
    if own.is_hosted:
        return
    if others is not None and own.count and touches_goal(crowd, i, 0.0):
        _stop(body, own, TOUCHED)
    elif length_left(body, routes) - body.within <= exactly:
        _stop(body, own, ARRIVED)


@inlined
def _idle(crowd: Crowd, ground: Ground, i: int, dt: float, others: Others) -> None:
    rows, work, _ = crowd
    body, own = rows[i], work[i]
    vx, vy = idle_velocity(crowd, i, dt, others)
    if vx or vy or (has_inertia(body) and (body.vx or body.vy)):
        if others is not None:
            vx, vy = keep_off(crowd, body, own, vx, vy, 0.0, dt)
        _drift(crowd, ground, i, vx, vy, dt, others)
    else:
        body.vx = body.vy = 0.0
    own.now_vx, own.now_vy = body.vx, body.vy


@inlined
def _drift(crowd: Crowd, ground: Ground, i: int, vx: float, vy: float, dt: float, others: Others) -> None:
    """Move a body freely, as near to a velocity as its inertia, other bodies and the walls allow."""
    body, own = crowd[0][i], crowd[1][i]
    x, y = body.x, body.y
    if has_inertia(body):
        vx, vy = within_reach(body, vx, vy, dt)
        if others is not None:
            vx, vy = keep_off(crowd, body, own, vx, vy, 0.0, dt)
    if vx or vy:
        shift(body, ground, vx * dt, vy * dt)
    body.vx, body.vy = capped((body.x - x) / dt, (body.y - y) / dt, norm(vx, vy))


@inlined
def _goes_straight_on(body: Row, own: Work) -> bool:
    """If so it already faces its way, which saves an arc tangent. A new route always begins with a look."""
    is_settled = body.radius > 0 and body.look_in != LOOK_EVERY and not (own.is_hosted or body.turn_rate)
    return is_settled and abs(body.vx - body.seen_vx) + abs(body.vy - body.seen_vy) < 1e-9 * own.wish


@inlined
def _finish(crowd: Crowd, ground: Ground, i: int, dt: float, others: Others) -> None:
    rows, work, routes = crowd
    body, own = rows[i], work[i]
    if others is not None and own.is_hosted and dt:
        hand_to_host(crowd, ground, i, dt)
    if not has_route(body):
        return
    if own.is_held:
        # In a queue it faces where it wants to go, and not each little shuffle.
        face(body, body.vx + own.wish_x * own.wish / 2, body.vy + own.wish_y * own.wish / 2, dt)
    elif not _goes_straight_on(body, own):
        face(body, body.vx, body.vy, dt)
    if not _is_there(own):
        verdict = watch_progress(body, own, routes, dt)
        if verdict == STUCK or own.outcome == GOING:
            own.outcome = verdict
    if own.walks and body.radius and dt and (own.count or body.in_narrow or body.look_in == LOOK_EVERY):
        keep_claim(crowd, ground, i, dt)
