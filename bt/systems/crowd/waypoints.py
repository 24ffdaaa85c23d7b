"""When a body that is off its route has passed a waypoint, and when it has arrived or is getting nowhere."""

from ....common.checks import Point
from ....common.jit import as_index, inlined, step
from ....eqs.level.kernels.contact import NEARLY, WHOLLY, has_room, is_clear
from ....eqs.level.kernels.predicates import closest_on_segment, norm
from .avoiding import off_the_goal
from .columns import GOING, JAMMED, JAMMED_AFTER, OUT_OF_DATE, STUCK, STUCK_AFTER, Crowd, Ground, Routes, Row, Work
from .following import length_left, pace_of
from .inertia import has_inertia
from .neighbours import gap_between

# A waypoint on a mesh may be only this share of a radius from a fence, so a body cannot always land on it.
_OF_FENCE = 0.6


@step
def is_free_of_standers(crowd: Crowd, i: int, ax: float, ay: float, bx: float, by: float) -> bool:
    rows, work, _ = crowd
    for k in range(work[i].count):
        other = rows[work[i].near[k]]
        if not work[work[i].near[k]].walks:
            qx, qy = closest_on_segment(ax, ay, bx, by, other.x, other.y)
            if norm(other.x - qx, other.y - qy) < 0.9999 * (rows[i].radius + other.radius):
                return False
    return True


@step
def pass_waypoints(crowd: Crowd, ground: Ground, i: int, dt: float) -> None:
    """Not everyone can stand on a corner: it is passed once the body has room to go straight to the next."""
    rows, work, routes = crowd
    walls, layers, least, keeps_to_bends = ground
    body = rows[i]
    radius, stride = max(body.radius, least), pace_of(body) * max(dt, body.last_dt)
    if body.passes > 0 and norm(body.seen_vx - body.vx, body.seen_vy - body.vy) < 0.02 * pace_of(body):
        body.next = min(body.next + body.passes, body.end - 1)
    body.passes, is_jostled = 0.0, False
    for k in range(work[i].count):
        is_jostled |= work[work[i].near[k]].walks
    if keeps_to_bends:
        near = 3 * radius if body.stalled > STUCK_AFTER / 10 else body.radius / 2
    else:
        near = (8 if is_jostled else 2) * body.radius
    while body.next + 1 < body.end:
        bend, after = routes[int(body.next)], routes[int(body.next) + 1]
        dx, dy = bend.x - body.x, bend.y - body.y
        distance, is_beyond = norm(dx, dy), dx * (after.x - bend.x) + dy * (after.y - bend.y) < 0
        has_passed = is_beyond and dx * body.seen_vx + dy * body.seen_vy < 0
        if distance > (8 * radius + stride if has_passed else near if body.radius else stride):
            return
        if body.fence and body.next >= body.in_reach and distance > 1e-3 * radius:
            return
        if distance > (1 - _OF_FENCE if body.fence else 1e-3) * radius:
            if not has_room(
                walls, layers, body.x, body.y, after.x, after.y, radius, _OF_FENCE if body.fence else NEARLY
            ):
                return
            if not (body.nudges or is_free_of_standers(crowd, i, body.x, body.y, after.x, after.y)):
                return
        body.next += 1


@inlined
def regains_route(body: Row, routes: Routes, ground: Ground) -> bool:
    """Whether one that is adrift has no wall before its waypoint. With room all the way, it is adrift no longer."""
    walls, layers, least, _ = ground
    waypoint = routes[int(body.next)]
    for room in (max(body.radius, least) * WHOLLY, 0.0):
        if is_clear(walls, layers, body.x, body.y, waypoint.x, waypoint.y, room):
            if room and body.adrift != OUT_OF_DATE:
                body.adrift = 0.0
            return True
    return False


@inlined
def place_of(body: Row) -> Point:
    """One who has stepped aside will be back."""
    return (body.home_x, body.home_y) if body.displaced else (body.x, body.y)


@inlined
def covers_goal(me: Row, other: Row, routes: Routes) -> bool:
    """Whether the other stands so that no one can come as near to the goal as was asked."""
    goal, (x, y) = routes[int(me.end) - 1], place_of(other)
    return norm(goal.x - x, goal.y - y) + me.within < 0.99 * (me.radius + other.radius)


@step
def touches_goal(crowd: Crowd, i: int, slack: float) -> bool:
    """Whether a walker has come up against someone who is on its goal."""
    rows, work, routes = crowd
    me = rows[i]
    for k in range(work[i].count):
        j = as_index(work[i].near[k])
        other, contact = rows[j], me.radius + rows[j].radius
        if gap_between(me, other) < max(slack, 0.01 * contact):
            if me.goal_speed and off_the_goal(me, other, work[j].now_vx, work[j].now_vy, routes) < 0.5:
                return True
            if not work[j].walks and covers_goal(me, other, routes) and length_left(me, routes) < 2.1 * contact:
                return True
    return False


@step
def has_host_arrived(body: Row, routes: Routes, slack: float, exactly: float) -> bool:
    """A host's physics may never land on the goal, so to have passed near it will do; once it stops closing in."""
    left = length_left(body, routes) - body.within
    if left <= exactly:
        return True
    goal = int(body.end) - 1
    dx, dy = body.seen_vx * body.last_dt, body.seen_vy * body.last_dt
    if left > slack + norm(dx, dy):
        return False
    x, y = closest_on_segment(body.x - dx, body.y - dy, body.x, body.y, routes[goal].x, routes[goal].y)
    passed_at = norm(routes[goal].x - x, routes[goal].y - y) - body.within
    is_closing = x == body.x and y == body.y and (dx != 0 or dy != 0)
    return passed_at <= (slack / 8 if is_closing else slack)


@step
def watch_progress(body: Row, own: Work, routes: Routes, dt: float) -> int:
    left, pace, before = length_left(body, routes), pace_of(body), body.stalled
    if left > body.closest + pace / 2:
        body.closest = left  # knocked back, or sent round another way
    if left < body.closest - pace / 10:
        body.closest, body.stalled = left, 0.0
        return GOING
    speed, wanted = norm(body.seen_vx, body.seen_vy), norm(body.vx, body.vy)
    # One who coasts past a bend, or is slow to get going, is not being held up.
    is_under_way = not own.is_held and (speed > pace / 5 or (has_inertia(body) and 0 < wanted < 2 * speed))
    # One long step, after a pause, proves nothing.
    waited = min(dt, STUCK_AFTER / 8) / (10 if is_under_way else 1)
    # Nor is one who waits for someone who is getting on.
    body.stalled = min(before, own.hope) + (waited / 2 if own.yields_to >= 0 else waited)
    if body.stalled > STUCK_AFTER:
        return STUCK
    return JAMMED if before < JAMMED_AFTER <= body.stalled else GOING
