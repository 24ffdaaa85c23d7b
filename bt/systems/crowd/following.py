"""One body and its route."""

import math

from ....common.checks import Point
from ....common.jit import inlined, step
from ....eqs.level.kernels.cells import ROWS
from ....eqs.level.kernels.contact import slide
from ....eqs.level.kernels.predicates import norm
from .columns import OUT_OF_DATE, Ground, Routes, Row


@inlined
def has_route(body: Row) -> bool:
    return body.next < body.end


@inlined
def pace_of(body: Row) -> float:
    return (body.pace if body.pace >= 0 else body.speed) * (1 + body.haste)


@inlined
def length_left(body: Row, routes: Routes) -> float:
    at = int(body.next)
    return norm(routes[at].x - body.x, routes[at].y - body.y) + routes[at].left


@inlined
def unit(dx: float, dy: float) -> Point:
    length = norm(dx, dy)
    return (dx / length, dy / length) if length else (0.0, 0.0)


@inlined
def capped(dx: float, dy: float, most: float) -> Point:
    length = norm(dx, dy)
    return (dx * most / length, dy * most / length) if length > most else (dx, dy)


@step
def point_ahead(body: Row, routes: Routes, distance: float) -> Point:
    """The point that far along its route, or the route's end."""
    x, y = body.x, body.y
    for at in range(int(body.next), int(body.end)):
        dx, dy = routes[at].x - x, routes[at].y - y
        leg = norm(dx, dy)
        if leg > distance:
            return x + dx * distance / leg, y + dy * distance / leg
        x, y, distance = routes[at].x, routes[at].y, distance - leg
    return x, y


@step
def walk(body: Row, routes: Routes, distance: float) -> None:
    """Move a body along its route, turning at waypoints. It must have no wall before the first."""
    while distance > 0:
        waypoint = routes[int(body.next)]
        dx, dy = waypoint.x - body.x, waypoint.y - body.y
        leg = norm(dx, dy)
        if leg:
            body.vx, body.vy = dx / leg * pace_of(body), dy / leg * pace_of(body)
        if distance * (1 + 1e-9) < leg:
            body.x, body.y = body.x + dx * (distance / leg), body.y + dy * (distance / leg)
            return
        body.x, body.y, distance = waypoint.x, waypoint.y, distance - leg
        if body.next + 1 == body.end:
            return
        body.next += 1
        if body.adrift != OUT_OF_DATE:
            body.adrift = 0.0


@inlined
def ground_of(body: Row, ground: Ground, minds_fence: bool) -> Ground:
    """As one body has it. The frame of each set of walls is followed by the place of its first cell."""
    if not body.fence:
        return ground
    walls, _, least, keeps_to_bends = ground
    if body.fence < 0 or not minds_fence:
        return walls, 0, least, True
    frames, cells, rows, unused = walls[0]
    frame = frames[(ROWS + 2) * (int(body.fence) - 1) :]
    own = frame, cells[int(frame[ROWS + 1]) :], rows, unused
    return (own, own), 1, least, keeps_to_bends


@step
def shift(body: Row, ground: Ground, dx: float, dy: float) -> None:
    """Move a body off its route, as far as walls allow."""
    walls, layers, least, _ = ground
    body.x, body.y = slide(walls, layers, body.x, body.y, dx, dy, max(body.radius, least))
    body.adrift = max(body.adrift, 1.0)


@step
def face(body: Row, dx: float, dy: float, dt: float) -> None:
    """Turn it toward its direction of travel, unless the game has turned it during this move."""
    if body.turned or not body.turns or not (dx or dy):
        return
    wanted = math.atan2(dy, dx)
    if body.turn_rate:
        turn, most = _wrapped(wanted - body.heading), body.turn_rate * dt
        wanted = _wrapped(body.heading + math.copysign(most, turn)) if abs(turn) > most else wanted
    body.heading = wanted


@inlined
def _wrapped(angle: float) -> float:
    return (angle + math.pi) % math.tau - math.pi
