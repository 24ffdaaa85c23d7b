"""The desired velocity of a body that the game moves."""

from ....common.checks import Point
from ....common.jit import inlined, step
from ....eqs.level.kernels.contact import NEARLY, has_room, slide
from ....eqs.level.kernels.predicates import norm
from .columns import Crowd, Ground
from .following import capped, has_route, pace_of, unit
from .inertia import has_inertia
from .waypoints import is_free_of_standers

_MOST_HALVINGS = 12


@step
def _clear_of_walls(ground: Ground, x: float, y: float, dx: float, dy: float, radius: float) -> Point:
    """The most of a move that can be made in a straight line."""
    walls, layers = ground[:2]
    for _ in range(_MOST_HALVINGS):
        end_x, end_y = slide(walls, layers, x, y, dx, dy, radius)
        if has_room(walls, layers, x, y, end_x, end_y, radius, NEARLY):
            return capped(end_x - x, end_y - y, norm(dx, dy))
        dx, dy = dx / 2, dy / 2
    return dx, dy


@inlined
def keep_to_line(crowd: Crowd, ground: Ground, i: int, is_first_part: bool) -> None:
    """After a part of a step, hold a body where its host can take it, so that others do not count on more.

    One that has turned a corner goes straight on instead, or else stops.
    """
    body, own = crowd[0][i], crowd[1][i]
    x, y = own.from_x, own.from_y
    if is_first_part:
        own.line_x, own.line_y, own.line_next = x, y, own.from_next
    for attempt in range(2):
        is_open = has_room(ground[0], ground[1], x, y, body.x, body.y, body.radius, NEARLY)
        if is_open and (is_first_part or body.nudges or is_free_of_standers(crowd, i, x, y, body.x, body.y)):
            break
        dx, dy = own.line_x - x, own.line_y - y
        if is_first_part:
            dx, dy = _clear_of_walls(ground, x, y, body.x - x, body.y - y, body.radius)
        elif not attempt:
            ux, uy = unit(dx, dy)
            onward = max((body.x - own.line_x) * ux + (body.y - own.line_y) * uy, 0.0)
            dx, dy = dx + ux * onward, dy + uy * onward
        else:
            own.now_vx = own.now_vy = 0.0
        body.x, body.y, body.next = x + dx, y + dy, own.line_next
        body.adrift, own.is_held = max(body.adrift, 1.0), True
    own.line_x, own.line_y, own.line_next = body.x, body.y, body.next


@inlined
def hand_to_host(crowd: Crowd, ground: Ground, i: int, dt: float) -> None:
    """Put a body back where its step began. The host will go in one straight line, which must cut no corner."""
    rows, work, routes = crowd
    walls, layers, least, keeps_to_bends = ground
    body, own = rows[i], work[i]
    x, y, radius = own.from_x, own.from_y, max(body.radius, least)
    dx, dy = body.x - x, body.y - y
    if not has_inertia(body):
        dx, dy = capped(dx, dy, (pace_of(body) if has_route(body) else body.speed) * dt)
    body.x, body.y, body.passes, body.next = x, y, body.next - own.from_next, own.from_next
    is_fine = not (dx or dy) or has_room(walls, layers, x, y, x + dx, y + dy, radius, NEARLY)
    if is_fine and body.passes and not own.is_held and norm(dx, dy) > body.radius / 2:
        # Beyond its stride, it does not know who stands there.
        is_known = not body.radius or norm(dx, dy) <= own.stride * (1 + 1e-9)
        is_fine = is_known and not keeps_to_bends and is_free_of_standers(crowd, i, x, y, x + dx, y + dy)
    if not is_fine:
        if body.passes and not own.is_held:
            waypoint = routes[int(body.next)]
            dx, dy = capped(waypoint.x - x, waypoint.y - y, own.wish * dt)
        body.passes = 0.0
        dx, dy = _clear_of_walls(ground, x, y, dx, dy, radius)
    body.vx, body.vy = dx / dt, dy / dt
