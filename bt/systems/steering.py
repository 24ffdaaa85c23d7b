"""The movement kernel: follow routes, step around others, never enter a wall.

A body on its route follows it exactly, and needs no wall tests. Once something moves it off the route it is
ADRIFT, and slides along walls until it lands on a waypoint again.

A route is a run of rows (x, y, length left from there) in one shared array, from NEXT up to END. PACE is the
order's speed, or negative for the body's own. CLOSEST is the least length that has been left, and STALLED the
time since that last fell. The ground multiplies the speed by 1 + HASTE. All bodies in one call are on one floor.
"""

import math
from typing import Any

from ...common.checks import Floats, Ints, Point
from ...common.jit import kernel, step
from ...eqs.level.kernels.contact import Layers, clear_of_walls, slide
from ...eqs.level.kernels.predicates import norm
from ..core import bodies
from ..core.bodies import HEADING, PLACED, RADIUS, Column, X, Y

COLUMNS = (
    *map(Column, ("speed", "velocity_x", "velocity_y", "moved_by", "pace", "within", "turns", "adrift")),
    *map(Column, ("least_left", "stalled_for")),
    *(Column("next_waypoint", is_saved=False), Column("end_of_route", is_saved=False)),
    *(Column("route_height", is_saved=False), Column("haste", is_saved=False)),
)
SPEED, VX, VY, DRIVER, PACE, WITHIN, TURNS, ADRIFT, CLOSEST, STALLED, NEXT, END, ROUTE_Z, HASTE = range(
    len(bodies.COLUMNS), len(bodies.COLUMNS) + len(COLUMNS)
)
NOBODY, WORLD, HOST = range(3)
"""In DRIVER: who moves the entity along its paths."""

UNKNOWN_WALLS = -1
"""For `layers`: there are walls that only a game's own navigator knows of, so no corner may be cut."""

GOING, ARRIVED, STUCK, LOST = range(4)

OUT_OF_DATE = 2
"""In ADRIFT: the level has changed, so not even the route itself can be trusted until it is replanned."""

PATIENCE = 2.0
"""Seconds without progress after which a move fails."""
_SEPARATION_PASSES = 3


@step
def _pace(body: Floats) -> float:
    return (body[PACE] if body[PACE] >= 0 else body[SPEED]) * (1 + body[HASTE])


@step
def _length_left(body: Floats, routes: Floats) -> float:
    at = int(body[NEXT])
    return norm(routes[at, 0] - body[X], routes[at, 1] - body[Y]) + routes[at, 2]


@step
def _in_the_way(rows: Floats, routes: Floats, i: int, j: int, dt: float) -> float:
    """The gap to body j if body i is about to walk into it, and otherwise infinity."""
    me, other = rows[i], rows[j]
    if me[NEXT] == me[END]:
        return math.inf
    dx, dy, contact = other[X] - me[X], other[Y] - me[Y], me[RADIUS] + other[RADIUS]
    gap = norm(dx, dy) - contact
    if gap > me[RADIUS] + _pace(me) * dt or gap >= _length_left(me, routes) - me[WITHIN]:
        return math.inf
    # Whoever is at the goal, or was a moment ago, is being chased and not to be avoided.
    goal = int(me[END]) - 1
    if norm(routes[goal, 0] - other[X], routes[goal, 1] - other[Y]) <= contact + 0.2 * norm(other[VX], other[VY]):
        return math.inf
    ux, uy = routes[int(me[NEXT]), 0] - me[X], routes[int(me[NEXT]), 1] - me[Y]
    ux, uy = ux / norm(ux, uy), uy / norm(ux, uy)
    closing = (ux * _pace(me) - other[VX]) * dx + (uy * _pace(me) - other[VY]) * dy > 0
    return gap if closing and ux * dx + uy * dy > 0 and abs(ux * dy - uy * dx) < contact else math.inf


@step
def _find_blockers(rows: Floats, by_x: Any, routes: Floats, dt: float, reach: float, scratch: Floats) -> None:
    """Leave in `scratch` each body's least gap and the row that it is to."""
    scratch[:, 0] = math.inf
    for place in range(len(by_x)):
        i = by_x[place]
        for j in by_x[place + 1 :]:
            if rows[j, X] - rows[i, X] > reach:
                break
            if abs(rows[j, Y] - rows[i, Y]) <= reach and rows[i, RADIUS] > 0 and rows[j, RADIUS] > 0:
                for a, b in ((i, j), (j, i)):
                    gap = _in_the_way(rows, routes, a, b, dt)
                    if gap < scratch[a, 0]:
                        scratch[a, 0], scratch[a, 1] = gap, b


@step
def _around(me: Floats, other: Floats, ux: float, uy: float) -> Point:
    """The direction that just misses another body, for one that wants to go along (ux, uy)."""
    dx, dy = other[X] - me[X], other[Y] - me[Y]
    distance = norm(dx, dy)
    sin = min(1.05 * (me[RADIUS] + other[RADIUS]) / distance, 1.0)
    cos = math.sqrt(1 - sin * sin)
    # Those who meet head on, or are jammed, all turn the same way, which makes a roundabout.
    jammed = min(me[STALLED], other[STALLED]) > PATIENCE / 10 and other[NEXT] < other[END]
    # Judged by relative motion, which passes behind someone who is crossing and does not race them.
    wx, wy = ux * _pace(me) - other[VX], uy * _pace(me) - other[VY]
    if dx * wy - dy * wx < -0.05 * distance * norm(wx, wy) and not jammed:
        sin = -sin
    return (dx * cos - dy * sin) / distance, (dx * sin + dy * cos) / distance


@step
def _skip_waypoints(body: Floats, routes: Floats, walls: Layers, layers: int, near: float) -> None:
    """In a crowd not everyone can stand on a corner: it is passed once the next one is in sight."""
    while body[NEXT] + 1 < body[END]:
        at = int(body[NEXT])
        if norm(routes[at, 0] - body[X], routes[at, 1] - body[Y]) > near:
            return
        if not clear_of_walls(walls, layers, body[X], body[Y], routes[at + 1, 0], routes[at + 1, 1]):
            return
        body[NEXT] += 1


@step
def _walk(body: Floats, routes: Floats, walls: Layers, layers: int, distance: float, radius: float) -> None:
    """Move a body along its route, turning at waypoints."""
    while distance > 0:
        at = int(body[NEXT])
        dx, dy = routes[at, 0] - body[X], routes[at, 1] - body[Y]
        leg = norm(dx, dy)
        share = distance / leg if distance * (1 + 1e-9) < leg else 1.0
        x, y = (routes[at, 0], routes[at, 1]) if share == 1 else (body[X] + dx * share, body[Y] + dy * share)
        if body[ADRIFT]:
            sx, sy = slide(walls, layers, body[X], body[Y], dx * share, dy * share, radius)
            if norm(sx - x, sy - y) > 1e-7 * radius:
                x, y, share = sx, sy, 0.0
        body[X], body[Y] = x, y
        if leg:
            body[VX], body[VY] = dx / leg * _pace(body), dy / leg * _pace(body)
        if share < 1 or at + 1 == body[END]:
            return
        distance -= leg
        body[NEXT] += 1
        if body[ADRIFT] != OUT_OF_DATE:
            body[ADRIFT] = 0


@step
def _advance(
    rows: Floats,
    i: int,
    blocker: int,
    routes: Floats,
    walls: Layers,
    layers: int,
    dt: float,
    least: float,
    host: bool,
    has_areas: bool,
) -> int:
    body = rows[i]
    radius, stride = max(body[RADIUS], least), _pace(body) * dt
    if body[ADRIFT] or host:
        near = max(radius, stride) if layers == UNKNOWN_WALLS else 3 * radius + stride
        # The bend may lead round a fire, so only one who is held up may cut it.
        if has_areas and blocker < 0 and body[STALLED] <= PATIENCE / 10:
            near = max(radius / 2, stride)
        _skip_waypoints(body, routes, walls, layers, near)
    at = int(body[NEXT])
    if body[ADRIFT] and not clear_of_walls(walls, layers, body[X], body[Y], routes[at, 0], routes[at, 1]):
        return _watch_progress(body, routes, dt) or LOST
    dx, dy = routes[at, 0] - body[X], routes[at, 1] - body[Y]
    leg, to_go = norm(dx, dy), _length_left(body, routes) - body[WITHIN]
    if leg and (host or blocker >= 0):
        ux, uy = _around(body, rows[blocker], dx / leg, dy / leg) if blocker >= 0 else (dx / leg, dy / leg)
        pace = min(_pace(body), max(to_go, 0.0) / dt) if dt else _pace(body)
        body[VX], body[VY] = ux * pace, uy * pace
        if not host:
            sidestep = min(pace * dt, 2 * (radius + rows[blocker, RADIUS]))
            body[X], body[Y] = slide(walls, layers, body[X], body[Y], ux * sidestep, uy * sidestep, radius)
            body[ADRIFT] = max(body[ADRIFT], 1.0)
    elif not host:
        _walk(body, routes, walls, layers, min(stride, to_go), radius)
    if body[TURNS] and (body[VX] or body[VY]):
        body[HEADING] = math.atan2(body[VY], body[VX])
    # A host's physics never lands exactly on the goal.
    if _length_left(body, routes) - body[WITHIN] <= (max(radius, stride) / 4 if host else 1e-3 * least):
        return ARRIVED
    # Waiting in a queue that moves is not being stuck.
    queueing = blocker >= 0 and rows[blocker, NEXT] < rows[blocker, END]
    return _watch_progress(body, routes, dt / 4 if queueing else dt)


@step
def _watch_progress(body: Floats, routes: Floats, dt: float) -> int:
    left = _length_left(body, routes)
    if left > body[CLOSEST] + PATIENCE * _pace(body) / 4:
        body[CLOSEST] = left  # knocked back, or sent round another way
    if left < body[CLOSEST] - 0.05 * PATIENCE * _pace(body):
        body[CLOSEST], body[STALLED] = left, 0.0
    else:
        # One long step, after a pause, proves nothing.
        body[STALLED] += min(dt, PATIENCE / 8)
    return STUCK if body[STALLED] > PATIENCE else GOING


@step
def _separate(rows: Floats, by_x: Any, walls: Layers, layers: int, reach: float, hosted: bool, push: Floats) -> bool:
    """Push overlapping bodies apart, and say whether there were any."""
    push[:, :] = 0.0
    for place in range(len(by_x)):
        i = by_x[place]
        for j in by_x[place + 1 :]:
            dx, dy = rows[j, X] - rows[i, X], rows[j, Y] - rows[i, Y]
            if dx > reach:
                break
            contact = rows[i, RADIUS] + rows[j, RADIUS]
            if abs(dy) >= contact or norm(dx, dy) >= contact * 0.999 or not rows[i, RADIUS] * rows[j, RADIUS]:
                continue
            overlap = contact - norm(dx, dy)
            if not (dx or dy):
                dx, dy = math.cos(i + 2.4 * j), math.sin(i + 2.4 * j)
            i_yields, j_yields = _yields(rows[i], hosted), _yields(rows[j], hosted)
            scale = overlap / norm(dx, dy) / max(i_yields + j_yields, 1.0)
            push[i, 0], push[i, 1] = push[i, 0] - dx * scale * i_yields, push[i, 1] - dy * scale * i_yields
            push[j, 0], push[j, 1] = push[j, 0] + dx * scale * j_yields, push[j, 1] + dy * scale * j_yields
    pushed = False
    for i in range(len(rows)):
        if push[i, 0] or push[i, 1]:
            body, share = rows[i], min(rows[i, RADIUS] / norm(push[i, 0], push[i, 1]), 1.0)
            body[X], body[Y] = slide(
                walls, layers, body[X], body[Y], push[i, 0] * share, push[i, 1] * share, body[RADIUS]
            )
            body[ADRIFT], pushed = max(body[ADRIFT], 1.0), True
    return pushed


@step
def _yields(body: Floats, hosted: bool) -> float:
    return 1.0 if body[DRIVER] == WORLD or (body[DRIVER] != NOBODY and not hosted) else 0.0


@kernel
def move_all(
    rows: Floats, by_x: Any, routes: Floats, walls: Layers, layers: int, dt: float, least: float, hosted: bool,
    has_areas: bool, scratch: Floats, news: Ints,
) -> int:  # fmt: skip
    """Move every body. Lists (row, outcome) in `news` for those that are no longer GOING, and counts them.

    `least` is the radius that bodies without one keep from walls. `hosted` is False in a fork, which has no
    host to move anything.
    """
    widest = longest = 0.0
    for i in range(len(rows)):
        rows[i, ADRIFT], rows[i, PLACED] = max(rows[i, ADRIFT], rows[i, PLACED]), 0.0
        widest = max(widest, rows[i, RADIUS])
        if rows[i, NEXT] < rows[i, END]:
            longest = max(longest, _pace(rows[i]) * dt)
    if widest:
        _find_blockers(rows, by_x, routes, dt, 3 * widest + min(longest, 4 * widest), scratch)
    count = 0
    for i in range(len(rows)):
        if rows[i, NEXT] < rows[i, END]:
            blocker = int(scratch[i, 1]) if widest and scratch[i, 0] < math.inf else -1
            host = hosted and rows[i, DRIVER] == HOST
            outcome = _advance(rows, i, blocker, routes, walls, layers, dt, least, host, has_areas)
            if outcome != GOING:
                news[count, 0], news[count, 1] = i, outcome
                count += 1
    for _ in range(_SEPARATION_PASSES if widest and dt else 0):
        _sort_by_x(rows, by_x)
        if not _separate(rows, by_x, walls, layers, 2 * widest, hosted, scratch):
            break
    return count


@step
def _sort_by_x(rows: Floats, by_x: Any) -> None:
    """Insertion sort, since one step leaves the order nearly right."""
    for place in range(1, len(by_x)):
        row, slot = by_x[place], place
        while slot and rows[by_x[slot - 1], X] > rows[row, X]:
            by_x[slot] = by_x[slot - 1]
            slot -= 1
        by_x[slot] = row
