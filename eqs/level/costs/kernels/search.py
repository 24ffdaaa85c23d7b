"""Ways of nearly least cost: A* over the waypoints, then a polish of the best few ways to each target.

The start and the targets are not in the graph. Each is joined to the nodes that it sees, either straight, or
by stepping onto a border where Snell's law would and going along its cheaper side.
"""

import math
from typing import Any

from .....common.checks import Floats, Ints
from .....common.jit import as_index, inlined, kernel, step
from ...kernels.frontier import Records
from ...kernels.halfedges import PART, closest_point, locate
from ...kernels.predicates import norm
from .astar import START, Aim, Memory, aim_at, expand, queue, set_joint
from .lookup import Patches, even_line_cost, line_cost
from .polish import measure, polish
from .views import NONE, Graph, View, look

COST, LENGTH, X, Y, HOME, BOUND, GOAL_COLUMNS = range(7)
"""The columns of `goals`: the best way, where the target is, its triangle if it has just one, and how far to search."""

_DONE = -1.0
# A way through the graph costs at most about this many times the polished one.
_ROUGHNESS = 1.5
_NEGLIGIBLE = 0.01
# Over this few gaps between stops, the straight line across borders often beats the graph.
_SHORT = 4.0


@inlined
def _offer(choices: Records, cost: float, area: int, along: float, border: int, node: int) -> None:
    """Keep a joint if it is among the best, and the best to its node."""
    slot = len(choices) - 1
    if cost >= choices[slot].cost:
        return
    for k in range(len(choices)):
        if choices[k].node == node:
            slot = k
    if cost < choices[slot].cost:
        while slot and choices[slot - 1].cost > cost:
            choices[slot] = choices[slot - 1]
            slot -= 1
        set_joint(choices[slot], cost, area, along, border, node)


@step
def _join(
    graph: Graph, weights: Floats, sights: Records, count: int, memory: Memory, x: float, y: float, end: int
) -> None:
    """Join a point to what it sees: the start by giving nodes their costs, and a target by listing its choices."""
    costs, stops, none = memory.costs, graph.stops, as_index(NONE)
    for k in range(len(memory.choices)):
        set_joint(memory.choices[k], math.inf, none, 0.0, none, none)
    for k in range(count):
        sight, weight = sights[k], float(weights[sights[k].area])
        if sight.border == NONE:
            node = as_index(sight.node)
            cost = weight * norm(graph.nodes[node].x - x, graph.nodes[node].y - y)
            if end != START:
                _offer(memory.choices, costs[node] + cost, sight.area, 0.0, none, node)
            elif cost < costs[node]:
                costs[node] = cost
                set_joint(memory.arrivals[node], cost, sight.area, 0.0, none, as_index(START))
            continue
        index = as_index(sight.border)
        border = graph.borders[index]
        cheaper = min(weights[border.left], weights[border.right])
        foot = (x - border.x) * border.ux + (y - border.y) * border.uy
        height = abs((y - border.y) * border.ux - (x - border.x) * border.uy)
        critical = height * cheaper / math.sqrt(weight * weight - cheaper * cheaper) if weight > cheaper else math.inf
        low = min(max(foot - critical, sight.low), sight.high)
        high = max(min(foot + critical, sight.high), sight.low)
        best, best_along, best_node = math.inf, 0.0, none
        for s in range(border.first, border.last):
            # Stops further off are reached through the graph, from the nearest one on each side.
            if s + 1 < border.last and stops[s + 1].along < low:
                continue
            node, along = stops[s].node, min(max(stops[s].along, low), high)
            cost = weight * norm(along - foot, height) + cheaper * abs(stops[s].along - along)
            if end != START:
                if costs[node] + cost < best:
                    best, best_along, best_node = costs[node] + cost, along, node
            elif cost < costs[node]:
                costs[node] = cost
                set_joint(memory.arrivals[node], cost, sight.area, along, index, as_index(START))
            if stops[s].along > high:
                break
        _offer(memory.choices, best, sight.area, best_along, index, best_node)


@inlined
def _append(way: Records, count: int, x: float, y: float, weight: float, border: int, vertex: int) -> int:
    bend = way[count]
    bend.x, bend.y, bend.weight, bend.border, bend.vertex = x, y, weight, border, vertex
    return count + 1


@inlined
def _append_joint(graph: Graph, way: Records, count: int, joint: Any, weight: float) -> int:
    border, none = graph.borders[joint.border], as_index(NONE)
    x, y = border.x + border.ux * joint.along, border.y + border.uy * joint.along
    return _append(way, count, x, y, weight, as_index(joint.border), none)


@inlined
def _steps_onto_border(graph: Graph, joint: Any, node: int, slack: float) -> bool:
    if joint.border == NONE:
        return False
    border, at = graph.borders[joint.border], graph.nodes[node]
    return abs((at.x - border.x) * border.ux + (at.y - border.y) * border.uy - joint.along) > slack / 8


@inlined
def _border_weight(graph: Graph, weights: Floats, joint: Any) -> float:
    border = graph.borders[joint.border]
    return float(min(weights[border.left], weights[border.right]))


@step
def _trace(graph: Graph, weights: Floats, memory: Memory, joint: Any, ends: tuple[float, ...], slack: float) -> int:
    """Write out the way that ends with a joint, and count its points. `ends` is the start and the target."""
    way, none, node, weight = memory.ways[0], as_index(NONE), as_index(joint.node), float(weights[joint.area])
    count = _append(way, as_index(0), ends[2], ends[3], 0.0, none, none)
    if _steps_onto_border(graph, joint, node, slack):
        count = _append_joint(graph, way, count, joint, weight)
        weight = _border_weight(graph, weights, joint)
    while node != START:
        at, arrival = graph.nodes[node], memory.arrivals[node]
        count = _append(way, count, at.x, at.y, weight, as_index(at.border), node if at.border == NONE else none)
        if _steps_onto_border(graph, arrival, node, slack):
            count = _append_joint(graph, way, count, arrival, _border_weight(graph, weights, arrival))
        node, weight = as_index(arrival.node), float(weights[arrival.area])
    return _append(way, count, ends[0], ends[1], weight, none, none)


@step
def _place(patches: Patches, x: float, y: float, found: Ints) -> tuple[int, float, float]:
    """Locate a point, first moving it onto the mesh if only rounding keeps it off."""
    for moved in (False, True):
        count = locate(patches.mesh, x, y, found)
        if count or moved:
            return count, x, y
        x, y = closest_point(patches.mesh, x, y, 2 * patches.slack)
        if math.isnan(x):
            break
    return 0, x, y


@step
def _doubt(graph: Graph, weights: Floats, way: Records, count: int) -> float:
    """About the most that a polish can gain."""
    doubt = 0.0
    for i in range(1, count - 1):
        border, vertex = way[i].border, way[i].vertex
        if vertex != NONE and graph.nodes[vertex].areas > 1:
            for k in range(graph.nodes[vertex].first, graph.nodes[vertex].last):
                border = max(border, graph.border_of[graph.homes[k]])
        if border != NONE:
            doubt = max(doubt, graph.borders[border].spacing * min(way[i].weight, way[i + 1].weight))
    return doubt


@inlined
def _choose(
    patches: Patches, graph: Graph, weights: Floats, memory: Memory, ends: tuple[float, ...], goal: Floats, keep: bool
) -> int:
    """Polish a target's choices, and put the best in `goal`. With `keep`, write out its points and count them."""
    way, kept = memory.ways[0], as_index(0)
    for k in range(len(memory.choices)):
        joint = memory.choices[k]
        if joint.cost == math.inf:
            break
        count = _trace(graph, weights, memory, joint, ends, patches.slack)
        doubt = _doubt(graph, weights, way, count)
        if joint.cost - doubt >= goal[COST] * (1.0 if keep and not k else 1 - _NEGLIGIBLE):
            continue
        if keep or doubt > _NEGLIGIBLE * joint.cost:
            count = polish(patches, graph, weights, way, count, keep)
        cost, length = measure(way, count)
        if cost * (1 + 1e-9) < goal[COST]:
            goal[COST], goal[LENGTH], kept = cost, length, count
            for i in range(count if keep else 0):
                memory.ways[1, i] = way[i]
    return kept


@inlined
def _open_start(
    graph: Graph,
    starts: Ints,
    weights: Floats,
    view: View,
    memory: Memory,
    aim: Aim,
    homes: int,
    x: float,
    y: float,
) -> int:
    """Begin a search with the nodes that the start sees. Returns the heap's size."""
    for node in range(len(memory.costs)):
        memory.costs[node], memory.heap[1, node] = math.inf, NONE
    for k in range(homes):
        view.triangles[k] = memory.homes[k]
    count, size = look(graph, view, homes, x, y, weights, memory.costs[:0], math.inf, math.inf, 0.0), as_index(0)
    _join(graph, weights, view.sights, count, memory, x, y, as_index(START))
    for node in range(len(memory.costs)):
        if memory.costs[node] < math.inf:
            size = queue(graph, starts, memory, aim, size, node)
    return size


@inlined
def _connected(graph: Graph, a: Ints, a_count: int, b: Ints, b_count: int) -> bool:
    for i in range(a_count):
        for j in range(b_count):
            if graph.links[3 * a[i], PART] == graph.links[3 * b[j], PART]:
                return True
    return False


@kernel
def find_ways(
    patches: Patches,
    graph: Graph,
    starts: Ints,
    legs: Records,
    weights: Floats,
    view: View,
    memory: Memory,
    start_x: float,
    start_y: float,
    goals: Floats,
    limit: float,
    spacing: float,
    keep: bool,
) -> int:
    """Fill in `goals`, whose X and Y are given, with the best way to each that costs at most `limit`.

    With `keep`, the last target's way is left in `memory.ways[1]`, and its points are counted: 0 if it is straight.
    """
    least = 1.0
    for area in range(len(weights)):
        least = min(least, weights[area])
    homes, x, y = _place(patches, start_x, start_y, memory.homes)
    x0 = y0 = lowest = math.inf
    x1 = y1 = -math.inf
    bound, missing = 0.0, 0
    for g in range(len(goals)):
        goal = goals[g]
        goal[COST], goal[LENGTH], goal[BOUND] = math.inf, math.inf, _DONE
        if not homes or least * norm(goal[X] - x, goal[Y] - y) > limit + patches.slack:
            continue
        count, gx, gy = _place(patches, goal[X], goal[Y], view.triangles)
        if _connected(graph, memory.homes, homes, view.triangles, count):
            goal[X], goal[Y], goal[HOME] = gx, gy, view.triangles[0] if count == 1 else NONE
            goal[LENGTH] = norm(gx - x, gy - y)
            if keep or goal[LENGTH] < _SHORT * spacing:
                goal[COST] = line_cost(patches, weights, x, y, gx, gy)
            else:
                goal[COST] = even_line_cost(patches, weights, x, y, gx, gy)
            # Nothing beats a straight line over the cheapest ground.
            if goal[COST] > least * goal[LENGTH] * (1 + 1e-12):
                goal[BOUND], bound, missing = 0.0, max(bound, min(goal[COST], 1.2 * goal[LENGTH])), missing + 1
                x0, y0, x1, y1 = min(x0, gx), min(y0, gy), max(x1, gx), max(y1, gy)
                for k in range(count):
                    lowest = min(lowest, weights[as_index(graph.areas[view.triangles[k]])])

    aim, size, kept = aim_at(graph, weights, (x0, y0, x1, y1), lowest, least), as_index(0), as_index(0)
    if missing:
        size = _open_start(graph, starts, weights, view, memory, aim, homes, x, y)
    furthest = limit * _ROUGHNESS + spacing
    while missing:
        # Looking from a target too early, and so again, costs more than a node does.
        size = expand(graph, starts, legs, weights, memory, aim, size, min(bound + spacing, furthest), 2 * missing)
        certain = memory.keys[0] if size else math.inf
        bound = certain
        for g in range(len(goals)):
            goal = goals[g]
            if goal[BOUND] == _DONE or (goal[BOUND] > certain and certain <= furthest):
                continue
            count, gx, gy, view.triangles[0] = as_index(1), goal[X], goal[Y], goal[HOME]
            if goal[HOME] == NONE:
                count = _place(patches, gx, gy, view.triangles)[0]
            count = look(graph, view, count, gx, gy, weights, memory.costs, certain, goal[COST], spacing)
            _join(graph, weights, view.sights, count, memory, gx, gy, g)
            rough = min(memory.choices[0].cost, goal[COST])
            if rough <= certain or certain > furthest:
                kept = _choose(patches, graph, weights, memory, (x, y, gx, gy), goal, keep)
                goal[BOUND], missing = _DONE, missing - 1
            else:
                goal[BOUND] = min(rough, _ROUGHNESS * certain)
                bound = max(bound, goal[BOUND])
    for g in range(len(goals)):
        if goals[g, COST] > limit or goals[g, COST] == math.inf:
            goals[g, COST] = goals[g, LENGTH] = math.inf
    return kept
