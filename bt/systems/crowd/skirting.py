"""The shortest way round discs, by A* over the corners of a polygon round each.

From each corner the search aims at the goal. When a disc is in the way it aims at that disc's two outermost corners,
and so on, so only the discs that matter are looked at (after Hechenberger and others' RayScan).
"""

import math
from typing import TypeAlias

from ....common.checks import Floats, Ints
from ....common.jit import as_index, inlined, kernel, step
from ....eqs.level.kernels.contact import WHOLLY, Layers, has_room
from ....eqs.level.kernels.predicates import closest_on_segment, norm

CORNERS = 12
X, Y, COST, PARENT, STATE, TRIED_FROM = range(6)
"""The columns of a node. The first is the start, then come the route's own waypoints, the goal, and the corners."""
UNSEEN, OPEN, CLOSED = range(3)
REACH, IS_AGENT, IS_MARKED, SCANNED_FROM, DISC_COLUMNS = range(2, 7)
"""A disc has X, Y, and the distance that the walker's centre keeps. Those of a crowd round the goal are marked."""

_OUTER = 1.01 / math.cos(math.pi / CORNERS)
_MOST_EXPANSIONS = 400
# Of the places round a crowd, one that is a step nearer to the goal is worth this many steps of walking.
_GATHERING = 4.0

Search: TypeAlias = tuple[Floats, Floats, Ints, Ints, Layers, int, float, int, float]
"""Nodes, discs, forbidden legs, a stack, the walls and their count, the radius, the goal's node, and `within`."""


@kernel
def mark_cluster(discs: Floats, x: float, y: float, within: float, only_agents: bool, stack: Ints) -> bool:
    """Mark the discs that reach to within a distance of a point, and all that join on. Says whether there are any."""
    waiting = 0
    for disc in range(len(discs)):
        gap = norm(discs[disc, X] - x, discs[disc, Y] - y) - discs[disc, REACH]
        discs[disc, IS_MARKED] = gap < (within if discs[disc, IS_AGENT] else 0.0) - 0.005 * discs[disc, REACH]
        if discs[disc, IS_MARKED]:
            stack[waiting], waiting = disc, waiting + 1
    has_any = waiting > 0
    while waiting:
        waiting -= 1
        marked = discs[stack[waiting]]
        for disc in range(len(discs)):
            joins = norm(discs[disc, X] - marked[X], discs[disc, Y] - marked[Y]) < _OUTER * (
                discs[disc, REACH] + marked[REACH]
            )
            if joins and not discs[disc, IS_MARKED] and (discs[disc, IS_AGENT] or not only_agents):
                discs[disc, IS_MARKED], stack[waiting], waiting = True, disc, waiting + 1
    return has_any


@kernel
def skirt(
    nodes: Floats, goal: int, within: float, discs: Floats, banned: Ints, stack: Ints, walls: Layers, layers: int,
    radius: float, longest: float,
) -> int:  # fmt: skip
    """The goal's node if there is a way no longer than `longest`; or the best place by the crowd; or -1."""
    search = nodes, discs, banned, stack, walls, layers, radius, goal, within
    _lay_out(nodes, goal, discs)
    best, best_score = -1, math.inf
    for disc in range(len(discs)):
        is_beside = norm(discs[disc, X] - nodes[0, X], discs[disc, Y] - nodes[0, Y]) < 1.2 * discs[disc, REACH]
        if is_beside and discs[disc, IS_MARKED]:
            best, best_score = 0, _GATHERING * _distance(nodes, as_index(0), goal)
    for _ in range(_MOST_EXPANSIONS):
        node, least = -1, longest
        for each in range(len(nodes)):
            if nodes[each, STATE] == OPEN:
                promise = nodes[each, COST] + max(_distance(nodes, as_index(each), goal) - within, 0.0)
                if promise < least:
                    node, least = each, promise
        if node < 0 or node == goal:
            return goal if node == goal else best
        nodes[node, STATE] = CLOSED
        if node > goal and discs[(node - goal - 1) // CORNERS, IS_MARKED]:
            score = nodes[node, COST] + _GATHERING * _distance(nodes, as_index(node), goal)
            if score < best_score:
                best, best_score = node, score
        _expand(search, as_index(node))
    return best


@step
def _lay_out(nodes: Floats, goal: int, discs: Floats) -> None:
    for node in range(len(nodes)):
        nodes[node, COST], nodes[node, STATE], nodes[node, TRIED_FROM] = math.inf, UNSEEN, -1
    nodes[0, COST], nodes[0, STATE] = 0.0, OPEN
    for corner in range(CORNERS):
        cos, sin = math.cos(math.tau * corner / CORNERS), math.sin(math.tau * corner / CORNERS)
        for disc in range(len(discs)):
            node, reach = goal + 1 + disc * CORNERS + corner, _OUTER * discs[disc, REACH]
            nodes[node, X], nodes[node, Y] = discs[disc, X] + reach * cos, discs[disc, Y] + reach * sin
            discs[disc, SCANNED_FROM] = -1


@step
def _distance(nodes: Floats, a: int, b: int) -> float:
    return norm(nodes[b, X] - nodes[a, X], nodes[b, Y] - nodes[a, Y])


@inlined
def _expand(search: Search, node: int) -> None:
    """Aim at the waypoints and at the corners on either side, and then round each disc that comes in the way."""
    nodes, discs, _, stack, _, _, _, goal, _ = search
    waiting, aimed = goal, 0
    for waypoint in range(goal):
        stack[waypoint] = waypoint + 1
    if node > goal:
        first = node - (node - goal - 1) % CORNERS
        stack[waiting], stack[waiting + 1] = first + (node - first + 1) % CORNERS, first + (node - first - 1) % CORNERS
        waiting += 2
    while aimed < waiting:
        disc = _aim(search, node, as_index(stack[aimed]))
        aimed += 1
        if disc >= 0 and discs[disc, SCANNED_FROM] != node:
            discs[disc, SCANNED_FROM] = node
            dx, dy = nodes[node, X] - discs[disc, X], nodes[node, Y] - discs[disc, Y]
            facing = math.atan2(dy, dx) / math.tau * CORNERS
            spread = math.acos(min(discs[disc, REACH] / norm(dx, dy), 1.0)) / math.tau * CORNERS
            for corner in (facing - spread, facing + spread, facing):
                stack[waiting] = goal + 1 + disc * CORNERS + math.floor(corner + 0.5) % CORNERS
                waiting += 1


@inlined
def _aim(search: Search, node: int, target: int) -> int:
    """Open the target if the way to it is free. Returns the first disc that is in the way, or -1."""
    nodes, discs, banned, _, walls, layers, radius, goal, within = search
    if nodes[target, STATE] == CLOSED or nodes[target, TRIED_FROM] == node:
        return -1
    nodes[target, TRIED_FROM] = node
    ax, ay, distance = nodes[node, X], nodes[node, Y], _distance(nodes, node, target)
    walked = max(distance - within, 0.0) if target == goal else distance
    share = walked / distance if distance else 0.0
    bx, by = ax + (nodes[target, X] - ax) * share, ay + (nodes[target, Y] - ay) * share
    first, least = -1, math.inf
    for disc in range(len(discs)):
        qx, qy = closest_on_segment(ax, ay, bx, by, discs[disc, X], discs[disc, Y])
        is_hit = norm(discs[disc, X] - qx, discs[disc, Y] - qy) < discs[disc, REACH]
        if is_hit and 0 < norm(qx - ax, qy - ay) < least:
            first, least = disc, norm(qx - ax, qy - ay)
    if first >= 0:
        return first
    for leg in range(len(banned)):
        if banned[leg, 0] == node and banned[leg, 1] == target:
            return -1
    cost = nodes[node, COST] + walked
    if cost < nodes[target, COST] and has_room(
        walls, layers, ax, ay, nodes[target, X], nodes[target, Y], radius, WHOLLY
    ):
        nodes[target, COST], nodes[target, PARENT], nodes[target, STATE] = cost, node, OPEN
    return -1
