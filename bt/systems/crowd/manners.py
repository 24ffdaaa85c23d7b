"""Who goes first, and who may push whom.

Of two who go the same way, the one ahead goes first. Two who meet both keep right. Where there is no room for that,
those who go one way together form a platoon, and the platoon that has been in the narrow place longest has it.
"""

import math
from typing import Any

from ....common.jit import as_index, inlined, step
from ....eqs.level.kernels.contact import look_at_walls
from ....eqs.level.kernels.predicates import norm
from .columns import LOOK_EVERY, NOBODY, UNPUSHABLE, Crowd, Ground, Row, Work
from .following import pace_of
from .neighbours import gap_between

YIELDS, FOLLOWS, EQUAL, LEADS, PREVAILS = range(-2, 3)
"""How one walker stands to another. One who YIELDS keeps off the route of one who PREVAILS."""

# A body this many times as heavy as another is not pushed by it, and does not make way for it.
_MUCH_HEAVIER = 2.0
# Seconds without progress after which keeping right has evidently failed; and letting the one ahead go first.
_AT_ODDS, _WEDGED = 0.4, 0.7
# Seconds of standing aside after which it is one's own turn; and of that for someone who is not getting on either.
_TURN, _DEADLOCK = 8.0, 1.5
MOST_DEMANDS = 3
# For this many radii beyond a corridor or a narrow place, one who is leaving it still has the way.
_LET_OUT = 16.0


@inlined
def weight_against(a: Row, b: Row) -> float:
    """How many times as heavy a is. A body without a mass weighs 1 at the other's size, which needs no unit."""
    if a.mass == UNPUSHABLE or b.mass == UNPUSHABLE:
        return 1.0 if a.mass == b.mass else 1e9 if a.mass == UNPUSHABLE else 1e-9
    if a.mass and b.mass:
        return a.mass / b.mass
    if a.mass == b.mass and a.radius == b.radius:
        return 1.0
    return (a.mass or 1.0) / (b.mass or 1.0) * (a.radius / b.radius) ** 2


@inlined
def can_push(a: Row, b: Row) -> bool:
    return b.driver != NOBODY and b.mass != UNPUSHABLE and weight_against(b, a) <= _MUCH_HEAVIER


@inlined
def makes_way(idler: Row, walker: Row) -> bool:
    if idler.driver == NOBODY or idler.mass == UNPUSHABLE or idler.team != walker.team or not idler.speed:
        return False
    if idler.priority != walker.priority:
        return idler.priority < walker.priority
    return can_push(walker, idler)


@inlined
def agreement(a: Work, b: Work) -> float:
    """The cosine between two walkers' courses."""
    return a.course_x * b.course_x + a.course_y * b.course_y


@step
def standing_of(me: Row, own: Work, other: Row, theirs: Work) -> int:
    """Of one walker to another."""
    first, weight, agrees = 0.0, weight_against(me, other), agreement(own, theirs)
    if me.priority != other.priority:
        first = me.priority - other.priority
    elif weight > _MUCH_HEAVIER or weight < 1 / _MUCH_HEAVIER:
        first = weight - 1
    if agrees < 0:
        # One on its wrong side of a corridor has room to swerve, and one who is leaving it is let out.
        first = first or own.rank - theirs.rank or me.wall_side - other.wall_side
        if not first and min(me.stalled, other.stalled) > _AT_ODDS:
            first = 1.0 * (theirs.platoon - own.platoon or theirs.row - own.row)
        return PREVAILS if first > 0 else YIELDS if first < 0 else EQUAL
    if min(me.stalled, other.stalled) > _WEDGED:
        return PREVAILS if (first or 1.0 * (theirs.row - own.row)) > 0 else YIELDS
    if not first or agrees > 0.7:
        ux, uy = own.wish_x + theirs.wish_x, own.wish_y + theirs.wish_y
        first = (me.x - other.x) * ux + (me.y - other.y) * uy or 1.0 * (theirs.row - own.row)
    return LEADS if first > 0 else FOLLOWS


@step
def shoves(me: Row, own: Work, other: Row, theirs: Work) -> bool:
    """Whether one body may go on into another, which then has to give."""
    if not can_push(me, other):
        return False
    if not own.walks:
        return own.is_held and not (theirs.walks or theirs.is_held)
    return standing_of(me, own, other, theirs) > EQUAL if theirs.walks else me.nudges > 0 or other.displaced > 0


@inlined
def _root(work: Any, i: int) -> int:
    while work[i].platoon != i:
        work[i].platoon = work[work[i].platoon].platoon
        i = work[i].platoon
    return i


@step
def form_platoons(crowd: Crowd) -> None:
    rows, work, _ = crowd
    for i in range(len(rows)):
        work[i].platoon, work[i].rank = i, 0.0
    for i in range(len(rows)):
        for k in range(work[i].count if work[i].walks else 0):
            j = as_index(work[i].near[k])
            if (
                work[j].walks
                and agreement(work[i], work[j]) > 0.7
                and gap_between(rows[i], rows[j]) < 4 * rows[i].radius
            ):
                a, b = _root(work, i), _root(work, j)
                work[max(a, b)].platoon = min(a, b)
    for i in range(len(rows)):
        root = work[i].platoon = _root(work, i)
        work[root].rank = max(work[root].rank, rows[i].in_narrow)
    for i in range(len(rows)):
        work[i].rank = work[work[i].platoon].rank


@inlined
def keep_claim(crowd: Crowd, ground: Ground, i: int, dt: float) -> None:
    """Bring a walker's claim to a narrow place up to date, after its step."""
    rows, work, _ = crowd
    me, own, winner = rows[i], work[i], work[i].yields_to
    is_opposed = False
    for k in range(own.count):
        j = as_index(work[i].near[k])
        ahead = (rows[j].x - me.x) * own.wish_x + (rows[j].y - me.y) * own.wish_y
        is_opposed |= work[j].walks and agreement(work[i], work[j]) < 0 and ahead > 0
    if own.is_carefree and not is_opposed and me.look_in != LOOK_EVERY:
        return
    # Where lanes have failed, a corridor that is two bodies wide is as good as narrow.
    abreast = 3 if is_opposed and winner < 0 and me.stalled > _WEDGED else 2
    is_narrow, dx, dy = look_at_walls(ground[0], ground[1], me.x, me.y, me.radius, abreast)
    rightward = own.wish_y * dx - own.wish_x * dy
    is_by_wall = abs(rightward) > 0.7
    me.let_out -= norm(me.vx, me.vy) * dt / me.radius
    if is_narrow or (is_by_wall and not me.in_narrow):
        me.let_out = _LET_OUT
    keeps = is_opposed and winner < 0 and me.let_out > 0
    has_a_lane = me.in_narrow > 1 and rightward > 0.7 and me.stalled < 0.1
    me.in_narrow = me.in_narrow + dt if is_narrow or (keeps and me.in_narrow and not has_a_lane) else 0.0
    me.wall_side = math.copysign(1.0, rightward) if is_by_wall else max(me.wall_side, 0.0) if keeps else 0.0
    _wait_for_turn(me, own, rows[max(winner, 0)], work[max(winner, 0)], dt)


@step
def _wait_for_turn(me: Row, own: Work, winner: Row, theirs: Work, dt: float) -> None:
    """One who has stood aside for long outbids the other's claim."""
    is_deadlock = winner.stalled > (_AT_ODDS if theirs.rank else _DEADLOCK)
    if own.yields_to < 0 or not (theirs.rank or is_deadlock) or norm(own.now_vx, own.now_vy) > pace_of(me) / 2:
        me.waited = max(me.waited - dt / 4, 0.0)
        return
    me.waited += dt * (_TURN / _DEADLOCK if is_deadlock else 1.0)
    if me.waited > _TURN and me.demands < MOST_DEMANDS:
        me.in_narrow, me.waited, me.stalled = theirs.rank + 1, 0.0, 0.0
        me.let_out = _LET_OUT / 2
        me.demands += is_deadlock
