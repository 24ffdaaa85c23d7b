"""The desired velocity of a body that the game moves."""

from ....common.jit import merged
from ....eqs.level.kernels.contact import NEARLY, has_room, slide
from ....eqs.level.kernels.predicates import norm
from .columns import Crowd, Ground
from .following import capped, has_route, pace_of
from .inertia import has_inertia
from .waypoints import is_free_of_standers

_MOST_HALVINGS = 12


@merged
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
        for _ in range(_MOST_HALVINGS):
            end_x, end_y = slide(walls, layers, x, y, dx, dy, radius)
            if has_room(walls, layers, x, y, end_x, end_y, radius, NEARLY):
                dx, dy = capped(end_x - x, end_y - y, norm(dx, dy))
                break
            dx, dy = dx / 2, dy / 2
    body.vx, body.vy = dx / dt, dy / dt
