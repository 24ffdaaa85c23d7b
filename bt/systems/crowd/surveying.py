"""Before a step: how each body has really moved, and whether someone stands on a walker's route."""

import math
from typing import Any

from ....common.checks import Floats, Ints
from ....common.jit import as_index, inlined, kernel
from ....eqs.level.kernels.predicates import closest_on_segment, norm
from .columns import HOST, LOOK_EVERY, NOBODY, Others, Routes, Row
from .following import capped, has_route, length_left, pace_of
from .manners import makes_way
from .waypoints import covers_goal, place_of

_SETTLING = 0.2


@kernel
def survey(rows: Any, routes: Routes, dt: float, standers: Ints, blocked: Ints, others: Others) -> int:
    """Lists in `blocked` the walkers that have looked ahead and seen someone standing, and counts them."""
    standing = count = 0
    for i in range(len(rows)):
        _observe(rows[i], dt)
        if stands(rows[i]):
            standers[standing] = i
            standing += 1
    for i in range(len(rows)):
        if has_route(rows[i]) and rows[i].radius:
            rows[i].look_in -= dt
            if rows[i].look_in <= 0:
                rows[i].look_in = LOOK_EVERY
                if others is not None and first_in_the_way(rows, as_index(i), routes, standers[:standing], dt)[0] >= 0:
                    blocked[count] = i
                    count += 1
                else:
                    rows[i].nudges = 0
    return count


@inlined
def stands(body: Row) -> bool:
    return body.radius > 0 and not has_route(body) and (not body.restless or body.displaced > 0)


@inlined
def _observe(body: Row, dt: float) -> None:
    if body.last_dt:
        vx, vy = (body.x - body.last_x) / body.last_dt, (body.y - body.last_y) / body.last_dt
        if body.driver == HOST:
            _gauge_host(body, vx, vy)
        body.seen_vx, body.seen_vy = vx, vy
        body.restless = _SETTLING if norm(vx, vy) > body.radius / 2 else max(body.restless - dt, 0.0)
    if dt:
        body.last_x, body.last_y, body.last_dt = body.x, body.y, dt


@inlined
def _gauge_host(body: Row, vx: float, vy: float) -> None:
    """Learn the host's inertia from how it speeds a body up. Slowing down proves nothing: it may have hit a wall."""
    wanted, before, now = norm(body.vx, body.vy), norm(body.seen_vx, body.seen_vy), norm(vx, vy)
    if before < wanted / 2 and before < now and body.seen_acceleration >= 0:
        is_prompt = before == 0 and abs(now - wanted) < 1e-6 * wanted
        gained = max(body.seen_acceleration, (now - before) / body.last_dt)
        body.seen_acceleration = -1.0 if is_prompt else gained


@kernel
def first_in_the_way(rows: Any, i: int, routes: Routes, standers: Ints, dt: float) -> tuple[int, int]:
    """The first of these rows that walker i would walk into, and the waypoint that it is then heading for; or -1.

    An agent may soon walk on, so it counts only when it is near.
    """
    me = rows[i]
    x, y, walked = me.x, me.y, 0.0
    to_go, soon = length_left(me, routes) - me.within, 8 * me.radius + pace_of(me) * (LOOK_EVERY + dt)
    for at in range(int(me.next), int(me.end)):
        dx, dy = capped(routes[at].x - x, routes[at].y - y, max(to_go - walked, 0.0))
        first, least = -1, math.inf
        for j in standers:
            other = rows[j]
            along = _meets(me, other, x, y, dx, dy)
            is_heeded = other.driver == NOBODY or walked + along < soon + other.radius
            if along < least and is_heeded and not covers_goal(me, other, routes):
                first, least = j, along
        if first >= 0:
            return first, at
        x, y, walked = x + dx, y + dy, walked + norm(dx, dy)
    return -1, -1


@inlined
def _meets(me: Row, other: Row, x: float, y: float, dx: float, dy: float) -> float:
    """How far along a leg the two are nearest, if they would overlap there."""
    contact = me.radius + other.radius
    ox, oy = place_of(other)
    if abs(ox - x - dx / 2) > abs(dx) / 2 + contact or abs(other.height - me.height) > contact:
        return math.inf
    qx, qy = closest_on_segment(x, y, x + dx, y + dy, ox, oy)
    is_hit = norm(ox - qx, oy - qy) < 0.9999 * contact and (qx != x or qy != y)
    return norm(qx - x, qy - y) if is_hit else math.inf


@kernel
def places_of(rows: Any, standers: Ints, places: Floats) -> None:
    for k in range(len(standers)):
        places[k, 0], places[k, 1] = place_of(rows[standers[k]])


@kernel
def list_standers(rows: Any, i: int, leaves_out_obliging: bool, standers: Ints) -> int:
    """Those who stand on walker i's floor; if asked, less those who would make way for it."""
    count = 0
    for j in range(len(rows)):
        is_level = abs(rows[j].height - rows[i].height) <= rows[i].radius + rows[j].radius
        if j != i and stands(rows[j]) and is_level and not (leaves_out_obliging and makes_way(rows[j], rows[i])):
            standers[count] = j
            count += 1
    return count
