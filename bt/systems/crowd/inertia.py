"""Bodies that take time to speed up, turn and stop."""

import math

from ....common.checks import Point
from ....common.jit import inlined, step
from ....eqs.level.kernels.predicates import norm
from .columns import Routes, Row
from .following import capped, length_left, pace_of, unit

# Plans count on this share of what a body can do. The rest is left for steering, or for a wrong guess about a host.
_OF_OWN, _OF_SEEN = 0.85, 0.5


@inlined
def has_inertia(body: Row) -> bool:
    """Whether the game has asked for any."""
    return body.acceleration > 0 or body.braking > 0


@step
def braking_of(body: Row, is_hosted: bool, dt: float) -> float:
    """What it can count on; infinite if it can turn right round within one step."""
    most = body.braking or body.acceleration
    if most:
        return _OF_OWN * most if most * dt < 2 * pace_of(body) else math.inf
    return _OF_SEEN * body.seen_acceleration if is_hosted and body.seen_acceleration > 0 else math.inf


@inlined
def speed_to_stop(braking: float, distance: float, dt: float) -> float:
    """The most from which steps of `dt` come to a halt within a distance."""
    if braking == math.inf:
        return math.inf
    half = braking * dt / 2
    return math.sqrt(half * half + 2 * braking * max(distance, 0.0)) - half


@step
def safe_speed(body: Row, routes: Routes, braking: float, dt: float) -> float:
    """The most at which it can take the bends ahead, and stop at the end or keep up with a goal that moves."""
    pace, at = pace_of(body), int(body.next)
    speed = min(pace, body.goal_speed + speed_to_stop(braking, length_left(body, routes) - body.within, dt))
    grip = min(braking, _OF_OWN * body.acceleration) if body.acceleration else braking
    # At a bend it may swing this wide.
    swing = body.radius / 2 or pace / 20
    ux, uy = unit(routes[at].x - body.x, routes[at].y - body.y)
    distance = norm(routes[at].x - body.x, routes[at].y - body.y)
    while at + 1 < body.end and 2 * braking * distance < speed * speed:
        tx, ty = unit(routes[at + 1].x - routes[at].x, routes[at + 1].y - routes[at].y)
        sine = abs(ux * ty - uy * tx) if ux * tx + uy * ty > 0 else 1.0
        if sine:
            speed = min(speed, speed_to_stop(braking, distance + grip / braking * swing / (sine * sine), dt))
        distance += routes[at].left - routes[at + 1].left
        at += 1
    return speed


@step
def within_reach(body: Row, vx: float, vy: float, dt: float) -> Point:
    """The velocity nearest to this one that the body can have after `dt`."""
    speeding = body.acceleration * dt if body.acceleration else math.inf
    slowing = body.braking * dt if body.braking else speeding
    dx, dy = vx - body.vx, vy - body.vy
    ux, uy = unit(body.vx, body.vy)
    # Brakes work only against its motion, and only down to a halt.
    braked = min(max(-(dx * ux + dy * uy), 0.0), norm(body.vx, body.vy))
    dx, dy = dx + ux * braked, dy + uy * braked
    if speeding == math.inf and braked > slowing:
        dx, dy = capped(dx, dy, slowing)
    effort = max(norm(braked / slowing, norm(dx, dy) / speeding), 1.0)
    return body.vx + (dx - ux * braked) / effort, body.vy + (dy - uy * braked) / effort
