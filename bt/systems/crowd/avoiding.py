"""The velocity of a body among others: swerve early, stand aside, and walk into no one who will not give."""

import math

from ....common.checks import Point
from ....common.jit import inlined, step
from ....eqs.level.kernels.predicates import closest_on_segment, norm
from .columns import Crowd, Routes, Row, Work
from .following import capped, has_route, length_left, unit
from .inertia import braking_of, speed_to_stop
from .manners import EQUAL, PREVAILS, YIELDS, agreement, shoves, standing_of

SQUEEZE = 0.04
"""One who shoves another overlaps it by this share of their radii at most."""
# Bodies mean to pass at this multiple of their radii.
_BERTH = 1.15
# In seconds: how far ahead a meeting matters, and the least time allowed for a swerve.
_HORIZON, _SWERVE = 1.2, 0.15
# How far a walker bears right for each of a crowd that comes toward it, as a share of its speed.
_BEARING = 0.15
HEADWAY = 0.1
"""Seconds that a walker leaves to the one in front."""


@step
def off_the_goal(me: Row, other: Row, vx: float, vy: float, routes: Routes) -> float:
    """Under 1 for one whom the walker may be after: it was at the goal a moment ago, or is to be met there."""
    goal = int(me.end) - 1
    x, y = other.x, other.y
    soon = _HORIZON if me.goal_speed else 0.0
    x, y = closest_on_segment(x - 0.2 * vx, y - 0.2 * vy, x + soon * vx, y + soon * vy, routes[goal].x, routes[goal].y)
    return norm(routes[goal].x - x, routes[goal].y - y) / (me.radius + other.radius)


@inlined
def _share_a_lane(me: Row, own: Work, other: Row, theirs: Work) -> bool:
    """Whether two meet head on along the wall on the first one's right."""
    is_by_wall = theirs.walks and me.wall_side > 0 > other.wall_side
    return is_by_wall and own.wish_x * theirs.wish_x + own.wish_y * theirs.wish_y < -0.9


@step
def _swerve(me: Row, own: Work, other: Row, theirs: Work, standing: int, routes: Routes) -> Point:
    """The sideways velocity with which a walker does its part in missing another body."""
    vx, vy, share, is_opposed = theirs.now_vx, theirs.now_vy, 1.0, False
    if theirs.walks:
        # By its wish, or each would stop swerving on seeing the other swerve.
        vx, vy = theirs.wish_x * theirs.wish, theirs.wish_y * theirs.wish
        is_opposed = agreement(own, theirs) < -0.5
        share = 0.5 if standing == EQUAL else 0.0 if standing > EQUAL else 1.0
        if agreement(own, theirs) > 0.7 and theirs.wish > 0.97 * own.wish:
            return 0.0, 0.0
    dx, dy, contact = other.x - me.x, other.y - me.y, me.radius + other.radius
    wx, wy = own.wish_x * own.wish - vx, own.wish_y * own.wish - vy
    closing = norm(wx, wy)
    if not share or dx * wx + dy * wy <= 0:
        return 0.0, 0.0
    wx, wy = wx / closing, wy / closing
    left, seconds = wx * dy - wy * dx, max(dx * wx + dy * wy - contact, 0.0) / closing
    if abs(left) >= _BERTH * contact or seconds > _HORIZON or off_the_goal(me, other, vx, vy, routes) <= 1:
        return 0.0, 0.0
    if seconds * own.wish > length_left(me, routes) - me.within:
        return 0.0, 0.0
    keeps_right = _share_a_lane(me, own, other, theirs)
    side = 1.0 if keeps_right or left > -(0.5 if is_opposed else 1e-6) * contact else -1.0
    speed = side * share * (_BERTH * contact - side * left) / max(seconds, _SWERVE)
    return wy * speed, -wx * speed


@inlined
def _is_in_wrong_lane(me: Row, tx: float, ty: float, routes: Routes) -> bool:
    """Whether it walks against this direction with a wall on its left, and so has to cross over."""
    if me.wall_side >= 0 or me.in_narrow or not has_route(me):
        return False
    ux, uy = unit(routes[int(me.next)].x - me.x, routes[int(me.next)].y - me.y)
    return ux * tx + uy * ty < -0.9


@step
def off_the_lane(me: Row, walker: Row, routes: Routes, reach: float) -> tuple[float, float, float, float, float]:
    """How far a body is from the next stretch of a walker's route, the way off it, and the way that it runs there."""
    best = math.inf, 0.0, 0.0, 0.0, 0.0
    x, y = walker.x, walker.y
    for at in range(int(walker.next), int(walker.end)):
        dx, dy = capped(routes[at].x - x, routes[at].y - y, reach)
        qx, qy = closest_on_segment(x, y, x + dx, y + dy, me.x, me.y)
        distance = norm(me.x - qx, me.y - qy)
        if distance < best[0] and (qx != walker.x or qy != walker.y):
            tx, ty = unit(dx, dy)
            # One who is on the very line goes to the walker's left, as if keeping right.
            side = 1.0 if tx * (me.y - qy) - ty * (me.x - qx) > -1e-6 * me.radius else -1.0
            if _is_in_wrong_lane(me, tx, ty, routes):
                side = 1.0
            best = distance, -ty * side, tx * side, tx, ty
        x, y, reach = x + dx, y + dy, reach - norm(dx, dy)
        if reach <= 1e-9 * me.radius:
            break
    return best


@step
def stand_aside(
    me: Row, walker: Row, routes: Routes, reach: float, vx: float, vy: float, speed: float, retreat: float
) -> tuple[float, float, bool]:
    """A velocity that keeps a body off a walker's route, and whether that route concerns it at all."""
    lane = _BERTH * (me.radius + walker.radius)
    distance, nx, ny, tx, ty = off_the_lane(me, walker, routes, reach)
    if distance < 0.95 * lane:
        # Against a wall, what is left of this carries it on ahead of the walker.
        haste = retreat * min(1.0, 4 * (1 - distance / lane))
        ux, uy = unit(nx + haste * tx, ny + haste * ty)
        return ux * speed, uy * speed, True
    inward = -(vx * nx + vy * ny) - max(distance - lane, 0.0) / _SWERVE
    if inward > 0 and distance < math.inf:
        return vx + nx * inward, vy + ny * inward, True
    return vx, vy, False


@step
def steer(crowd: Crowd, me: Row, own: Work) -> Point:
    """The velocity that a walker would like, in view of those who move near it."""
    rows, work, routes = crowd
    side_x = side_y = 0.0
    must_yield, oncoming = False, 0
    for k in range(own.count):
        other, theirs = rows[own.near[k]], work[own.near[k]]
        is_ahead = (other.x - me.x) * own.wish_x + (other.y - me.y) * own.wish_y > 0
        if theirs.walks or (other.restless and is_ahead):
            standing = standing_of(me, own, other, theirs) if theirs.walks else EQUAL
            must_yield |= standing == YIELDS
            if theirs.walks and standing == EQUAL and agreement(own, theirs) < 0 and not (own.rank or theirs.rank):
                oncoming += is_ahead
            if standing == PREVAILS and _share_a_lane(me, own, other, theirs) and own.rank == theirs.rank:
                standing = EQUAL  # It has to make room for the other to change lanes.
            if abs(standing) != PREVAILS:
                x, y = _swerve(me, own, other, theirs, standing, routes)
                side_x, side_y = side_x + x, side_y + y
    vx, vy = own.wish_x * own.wish, own.wish_y * own.wish
    if oncoming > 1:
        # Crowds that meet all bear right, which makes lanes and roundabouts.
        bearing = min(_BEARING * oncoming, 1.0)
        side_x, side_y = side_x + vy * bearing, side_y - vx * bearing
    if side_x or side_y:
        side_x, side_y = capped(side_x, side_y, own.wish)
        vx, vy = capped(vx + side_x, vy + side_y, own.wish)
    # The nearest has the last word.
    for k in range(own.count - 1 if must_yield else -1, -1, -1):
        other, theirs = rows[own.near[k]], work[own.near[k]]
        if theirs.walks and standing_of(me, own, other, theirs) == YIELDS:
            reach = (5.0 if theirs.rank else 2.5) * (me.radius + other.radius)
            is_head_on = own.wish_x * theirs.wish_x + own.wish_y * theirs.wish_y < -0.8
            retreat = 1.0 if me.in_narrow or (me.wall_side and is_head_on) else 0.0
            vx, vy, is_in_the_way = stand_aside(me, other, routes, reach, vx, vy, own.wish, retreat)
            if is_in_the_way:
                own.yields_to, own.hope = theirs.row, min(own.hope, other.stalled)
    return vx, vy


@step
def keep_off(crowd: Crowd, me: Row, own: Work, vx: float, vy: float, headway: float, dt: float) -> Point:
    """What is left of a velocity that takes a body into no one. It slides past where it can."""
    rows, work, routes = crowd
    wanted, is_queueing = norm(vx, vy), False
    ux, uy = unit(vx, vy)
    braking = braking_of(me, own.is_hosted, dt) if headway else math.inf
    reach = wanted * (dt + 2 * headway + wanted / braking) + me.radius / 4
    for attempt in range(3):
        is_clear = True
        for k in range(own.count):
            other, theirs = rows[own.near[k]], work[own.near[k]]
            dx, dy, contact = other.x - me.x, other.y - me.y, me.radius + other.radius
            if vx * dx + vy * dy <= 0 or dx * dx + dy * dy > (contact + reach) ** 2:
                continue
            distance = norm(dx, dy)
            nx, ny, gap = dx / distance, dy / distance, distance - contact
            most, toward = max(gap, 0.0) / dt, vx * nx + vy * ny
            if shoves(me, own, other, theirs):
                most = max(gap + SQUEEZE * contact, 0.0) / dt
            elif headway and theirs.walks and off_the_goal(me, other, theirs.now_vx, theirs.now_vy, routes) > 1:
                room, away = max(gap - 0.05 * contact, 0.0), max(theirs.now_vx * nx + theirs.now_vy * ny, 0.0)
                most = min(most, away + min(room / headway, speed_to_stop(braking, room, dt)))
            if toward > most + 1e-9 * wanted:
                is_clear = False
                if attempt < 2:
                    vx, vy = vx - nx * (toward - most), vy - ny * (toward - most)
                else:
                    vx, vy = vx * most / toward, vy * most / toward
                if theirs.walks:
                    own.hope = min(own.hope, other.stalled)
                    is_queueing |= agreement(own, theirs) > 0.7
        if is_clear:
            break
    onward, aside = max(vx * ux + vy * uy, 0.0), abs(vx * uy - vy * ux)
    if headway and is_queueing and own.yields_to < 0 and aside > onward:
        # In a queue it shuffles sideways only so far as that gets it on.
        return vx * (onward / aside) ** 2, vy * (onward / aside) ** 2
    return vx, vy
