"""A* over the waypoints, toward a box of targets. It can be stopped and taken up again."""

import math
from typing import Any, NamedTuple

import numpy as np

from .....common.checks import Floats, Ints
from .....common.jit import as_index, inlined, step
from ...kernels.frontier import Records
from ...kernels.predicates import norm
from .legs import RUNS, needless_run
from .views import NONE, Graph

START = -1
"""In place of a node."""

JOINT = np.dtype(
    [
        ("cost", "f8"),
        ("area", "i8"),  # that the straight leg from the point runs through
        ("along", "f8"),  # where that leg meets the border
        ("border", "i4"),  # NONE if the leg goes all the way to the node
        ("node", "i4"),
    ]
)
"""How the start or a target is joined to a node. For a node that is reached from another, `node` is that one."""


class Memory(NamedTuple):
    """Scratch arrays for one search."""

    costs: Floats
    """Per node, of the best way to it so far."""
    arrivals: Records
    """Per node, the JOINT by which that way arrives."""
    keys: Floats
    heap: Ints
    """Rows: the open nodes as a heap ordered by `keys`; each node's slot in it, or NONE."""
    homes: Ints
    """The triangles that hold the start."""
    choices: Records
    """The best JOINTs of one target, in order."""
    ways: Records
    """Rows: the way being polished, and the best one so far. Each runs from the target to the start."""


class Aim(NamedTuple):
    """The targets' box, and the least that it costs to close in on it."""

    x0: float
    y0: float
    x1: float
    y1: float
    near_weight: float
    near: float
    """Within this of the box, no way to a target crosses ground that is cheaper than `near_weight`."""
    middle_weight: float
    middle: float
    """Likewise for `middle_weight`."""
    far_weight: float


@inlined
def aim_at(graph: Graph, weights: Floats, box: tuple[float, float, float, float], lowest: float, least: float) -> Aim:
    """`lowest` is the least weight at any target, and `least` the least of all."""
    x0, y0, x1, y1 = box
    x, y, radius = (x0 + x1) / 2, (y0 + y1) / 2, norm(x1 - x0, y1 - y0) / 2
    near = middle = math.inf
    middle_weight = min(lowest, 1.0)
    for k in range(len(graph.borders)):
        border = graph.borders[k]
        cheaper = min(weights[border.left], weights[border.right])
        if cheaper < lowest:
            along = min(max((x - border.x) * border.ux + (y - border.y) * border.uy, 0.0), border.length)
            gap = max(norm(border.x + border.ux * along - x, border.y + border.uy * along - y) - radius, 0.0)
            near = min(near, gap)
            middle = min(middle, gap) if cheaper < middle_weight else middle
    return Aim(x0, y0, x1, y1, lowest, near, middle_weight, middle, least)


@inlined
def _rise(memory: Memory, slot: int, node: int, key: float) -> None:
    keys, heap = memory.keys, memory.heap
    while slot and keys[(slot - 1) >> 1] > key:
        above = (slot - 1) >> 1
        keys[slot], heap[0, slot] = keys[above], heap[0, above]
        heap[1, heap[0, slot]], slot = slot, above
    keys[slot], heap[0, slot], heap[1, node] = key, node, slot


@inlined
def _pop(memory: Memory, size: int) -> int:
    """Take the best node from a heap that will then have `size` left."""
    keys, heap = memory.keys, memory.heap
    best, slot = as_index(heap[0, 0]), as_index(0)
    while 2 * slot + 1 < size:
        below = 2 * slot + 1
        below += below + 1 < size and keys[below + 1] < keys[below]
        keys[slot], heap[0, slot] = keys[below], heap[0, below]
        heap[1, heap[0, slot]], slot = slot, below
    _rise(memory, slot, as_index(heap[0, size]), keys[size])
    heap[1, best] = NONE
    return best


@inlined
def queue(graph: Graph, starts: Ints, memory: Memory, aim: Aim, size: int, node: int) -> int:
    """Queue a node whose cost has fallen."""
    if starts[RUNS * node] == starts[RUNS * node + RUNS]:
        return size
    x, y, slot = graph.nodes[node].x, graph.nodes[node].y, as_index(memory.heap[1, node])
    gap = norm(max(aim.x0 - x, x - aim.x1, 0.0), max(aim.y0 - y, y - aim.y1, 0.0))
    near, middle = min(gap, aim.near), min(gap, aim.middle)
    rest = aim.near_weight * near + aim.middle_weight * (middle - near) + aim.far_weight * (gap - middle)
    _rise(memory, size if slot == NONE else slot, node, memory.costs[node] + rest)
    return size + (slot == NONE)


@step
def expand(
    graph: Graph,
    starts: Ints,
    legs: Records,
    weights: Floats,
    memory: Memory,
    aim: Aim,
    size: int,
    bound: float,
    fewest: int,
) -> int:
    """Run A* for `fewest` nodes, and on until every way that costs up to `bound` is known. Returns the heap's size."""
    costs = memory.costs
    while size and (fewest > 0 or memory.keys[0] <= bound):
        size, fewest = size - 1, fewest - 1
        node = _pop(memory, size)
        here, arrival, at, needless = costs[node], memory.arrivals[node], graph.nodes[node], as_index(NONE)
        if arrival.node != START:
            source = graph.nodes[arrival.node]
            needless = needless_run(graph, at, arrival.area, at.x - source.x, at.y - source.y)
        for run in range(RUNS * node, RUNS * node + RUNS):
            if run - RUNS * node == needless:
                continue
            for k in range(np.uint32(starts[run]), np.uint32(starts[run + 1])):
                leg = legs[k]
                cost = here + leg.length * weights[leg.area]
                # The margin keeps rounding from leading a way through every stop of a border that it follows.
                if cost * (1 + 1e-12) < costs[leg.to]:
                    costs[leg.to] = cost
                    set_joint(memory.arrivals[leg.to], cost, as_index(leg.area), 0.0, as_index(NONE), node)
                    size = queue(graph, starts, memory, aim, size, as_index(leg.to))
    return size


@inlined
def set_joint(joint: Any, cost: float, area: int, along: float, border: int, node: int) -> None:
    joint.cost, joint.area, joint.along, joint.border, joint.node = cost, area, along, border, node
