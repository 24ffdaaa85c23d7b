"""Agents without a move: they coast to a halt, make way for teammates, and step back to their places."""

from ....common.checks import Point
from ....common.jit import as_index, inlined, step
from ....eqs.level.kernels.predicates import norm
from .avoiding import stand_aside
from .columns import Crowd, Others, Row
from .following import capped
from .manners import makes_way

# Seconds after which one that cannot get back stays where it is.
_HOMESICK = 3.0


@inlined
def displace(body: Row) -> None:
    """Call it before an idle body is moved for a walker's sake."""
    if not body.displaced:
        body.home_x, body.home_y = body.x, body.y
    body.displaced = _HOMESICK


@step
def idle_velocity(crowd: Crowd, i: int, dt: float, others: Others) -> Point:
    rows, work, routes = crowd
    me, vx, vy = rows[i], 0.0, 0.0
    if me.displaced:
        vx, vy = capped((me.home_x - me.x) / dt, (me.home_y - me.y) / dt, me.speed / 2)
        is_home = norm(me.home_x - me.x, me.home_y - me.y) < 1e-3 * me.radius
        is_getting_there = work[i].now_vx * vx + work[i].now_vy * vy > (vx * vx + vy * vy) / 2
        me.displaced = 0.0 if is_home else me.displaced if is_getting_there else max(me.displaced - dt, 0.0)
    if others is None:
        return vx, vy
    for k in range(work[i].count - 1, -1, -1):
        j = as_index(work[i].near[k])
        if work[j].walks and (rows[j].nudges or me.displaced) and makes_way(me, rows[j]):
            reach = 1.5 * (me.radius + rows[j].radius)
            vx, vy, is_in_the_way = stand_aside(me, rows[j], routes, reach, vx, vy, me.speed, 0.0)
            if is_in_the_way:
                displace(me)
                work[i].is_held = True
    return vx, vy
