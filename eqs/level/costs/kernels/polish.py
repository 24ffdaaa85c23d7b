"""Making a way through the graph cheaper: dropping needless points, and sliding crossings along their borders.

With each leg's weight held fixed, the cost is convex in where the crossings are. Damped Newton steps move
neighbouring crossings together, as the two sides of a thin area need. A change is kept only if the true cost
of the new legs bears it out, unless it gains so little that it may be taken on trust.
"""

import math
from typing import Any

import numpy as np

from .....common.checks import Floats
from .....common.jit import as_index, inlined, step
from ...kernels.frontier import Records
from ...kernels.predicates import norm
from .lookup import Patches, line_cost
from .views import NONE, Graph

BEND = np.dtype(
    [
        ("x", "f8"),
        ("y", "f8"),
        ("weight", "f8"),  # the cost per length of the leg that arrives here
        ("border", "i4"),  # that the point may slide along, or NONE
        ("vertex", "i4"),  # the node, if the point is a vertex; else NONE
        # While sliding: where on its border the point was and is, and where it is tried.
        *[(name, "f8") for name in ("was", "along", "tried", "tried_x", "tried_y", "tried_weight")],
        # Its row of Newton's equations, which are tridiagonal.
        *[(name, "f8") for name in ("slope", "curve", "coupling")],
    ]
)

_SAME = 1e-9
_MOST_STEPS = 12


@inlined
def _leg(a: Any, b: Any) -> float:
    return norm(b.x - a.x, b.y - a.y)


@inlined
def _same(a: float, b: float) -> bool:
    return abs(a - b) <= _SAME * a


@step
def measure(way: Records, count: int) -> tuple[float, float]:
    """A way's cost and length."""
    cost = length = 0.0
    for i in range(1, count):
        leg = _leg(way[i - 1], way[i])
        cost, length = cost + leg * way[i].weight, length + leg
    return cost, length


@step
def _drop_points(
    patches: Patches, graph: Graph, weights: Floats, way: Records, count: int, trusted: float, thorough: bool
) -> int:
    """Drop each point that the way is no dearer without, and count the rest. Only `thorough` tries them all."""
    kept = as_index(1)
    for i in range(1, count - 1):
        a, b, c = way[kept - 1], way[i], way[i + 1]
        before, after, direct = _leg(a, b), _leg(b, c), _leg(a, c)
        cost, same = before * b.weight + after * c.weight, _same(b.weight, c.weight)
        off_line = abs((c.x - a.x) * (b.y - a.y) - (c.y - a.y) * (b.x - a.x))
        if min(before, after) <= patches.slack / 8:
            c.weight = c.weight if after > before else b.weight
            continue
        if same and off_line <= direct * patches.slack / 8 and direct > max(before, after):
            continue
        detour = cost - direct * b.weight if same else 0.0
        if b.vertex == NONE:
            if 0 < detour < trusted:
                continue
            promising = same
        else:
            # The graph would have had the shortcut between two vertices.
            beside_crossing = (kept > 1 and a.vertex == NONE) or (i < count - 2 and c.vertex == NONE)
            promising = beside_crossing and detour > trusted / 2 and graph.nodes[b.vertex].areas > 1
        shortcut = line_cost(patches, weights, a.x, a.y, c.x, c.y) if thorough or promising else math.inf
        # A crossing stays while it can slide, even if for now the way runs straight through it.
        if shortcut < cost * (1 + _SAME if same else 1 - _SAME):
            c.weight = shortcut / direct if direct else c.weight
        else:
            way[kept] = way[i]
            kept += 1
    way[kept] = way[count - 1]
    return kept + 1


@inlined
def _fits(border: Any, weights: Floats, weight: float, offset: float) -> bool:
    """Whether a leg of this weight can end on a border, coming from the side that `offset` is toward."""
    left, right = float(weights[border.left]), float(weights[border.right])
    return _same(weight, left if offset > _SAME else right if offset < -_SAME else min(left, right))


@inlined
def _best_border(graph: Graph, weights: Floats, a: Any, b: Any, c: Any) -> int:
    """Of the borders that meet at the vertex b, the one along which the cost falls fastest, or NONE."""
    node, best, steepest = graph.nodes[b.vertex], as_index(NONE), 1e-6
    if node.areas == 1:
        return best
    to_a, to_c = _leg(a, b), _leg(b, c)
    ax, ay, cx, cy = (a.x - b.x) / to_a, (a.y - b.y) / to_a, (c.x - b.x) / to_c, (c.y - b.y) / to_c
    for k in range(node.first, node.last):
        index = as_index(graph.border_of[graph.homes[k]])
        if index != NONE:
            border = graph.borders[index]
            ux, uy = border.ux, border.uy
            fall = (b.weight * (ax * ux + ay * uy) + c.weight * (cx * ux + cy * uy)) / b.weight
            fall = fall if graph.stops[border.first].node == b.vertex else -fall
            fits = _fits(border, weights, b.weight, ux * ay - uy * ax)
            if fall > steepest and fits and _fits(border, weights, c.weight, ux * cy - uy * cx):
                best, steepest = index, fall
    return best


@inlined
def _try_at(borders: Records, bend: Any, along: float) -> None:
    border = borders[bend.border]
    bend.tried = min(along, border.length) if along > 0 else 0.0
    bend.tried_x, bend.tried_y = border.x + border.ux * bend.tried, border.y + border.uy * bend.tried


@step
def _weigh(borders: Records, way: Records, first: int, last: int, damping: float, slack: float) -> float:
    """The cost from `first` to `last` with the points where they are tried, and Newton's equations there.

    A damping of 1 gives a step that never overshoots.
    """
    cost = ux = uy = 0.0
    for i in range(first + 1, last + 1):
        a, b = way[i - 1], way[i]
        vx, vy = (borders[b.border].ux, borders[b.border].uy) if i < last else (0.0, 0.0)
        dx, dy = b.tried_x - a.tried_x, b.tried_y - a.tried_y
        length = max(norm(dx, dy), slack)
        inverse = 1 / length
        du, dv, stiffness = (dx * ux + dy * uy) * inverse, (dx * vx + dy * vy) * inverse, b.weight * inverse
        a.slope -= b.weight * du
        a.curve += stiffness * (1 - (1 - damping) * du * du)
        b.slope, b.curve = b.weight * dv, stiffness * (1 - (1 - damping) * dv * dv)
        b.coupling = stiffness * ((1 - damping) * du * dv - ux * vx - uy * vy)
        cost, ux, uy = cost + b.weight * length, vx, vy
    return cost


@inlined
def _try_step(borders: Records, way: Records, first: int, last: int) -> float:
    """Solve Newton's equations, and return the gain that they promise. A point pressed to its border's end stays."""
    promise = 0.0
    for i in range(first + 1, last):
        a, b = way[i - 1], way[i]
        if b.along <= 0 if b.slope > 0 else b.along >= borders[b.border].length:
            b.curve = math.inf
        if i > first + 1:
            b.curve -= b.coupling * b.coupling / a.curve
            b.slope -= b.coupling * a.slope / a.curve
        promise += b.slope * b.slope / (2 * b.curve)
    move = 0.0
    for i in range(last - 1, first, -1):
        move = -(way[i].slope + way[i + 1].coupling * move) / way[i].curve
        _try_at(borders, way[i], way[i].along + move)
    return promise


@inlined
def _settle(borders: Records, way: Records, first: int, last: int, slack: float, precision: float) -> float:
    """Move `along` toward the least cost, walls and other areas aside. Returns the gain."""
    damping = 0.1
    at_first = cost = _weigh(borders, way, first, last, damping, slack)
    for _ in range(_MOST_STEPS):
        if not _try_step(borders, way, first, last) > precision:
            break
        gain = cost - _weigh(borders, way, first, last, damping / 3, slack)
        if gain >= 0:
            cost, damping = cost - gain, damping / 3
            for i in range(first + 1, last):
                way[i].along = way[i].tried
        elif damping == 1:
            break
        else:
            damping = min(10 * damping, 1.0)
            for i in range(first + 1, last):
                _try_at(borders, way[i], way[i].along)
            _weigh(borders, way, first, last, damping, slack)
    return at_first - cost


@inlined
def _keep_tried(graph: Graph, way: Records, first: int, last: int) -> None:
    for i in range(first + 1, last + 1):
        way[i].weight = way[i].tried_weight
    for i in range(first + 1, last):
        bend = way[i]
        border = graph.borders[bend.border]
        bend.x, bend.y, bend.vertex = bend.tried_x, bend.tried_y, NONE
        if not 0 < bend.tried < border.length:
            bend.vertex = graph.stops[border.last - 1 if bend.tried else border.first].node
            bend.x, bend.y = graph.nodes[bend.vertex].x, graph.nodes[bend.vertex].y


@step
def _slide(
    patches: Patches,
    graph: Graph,
    weights: Floats,
    way: Records,
    first: int,
    last: int,
    precision: float,
    trusted: float,
) -> float:
    """Slide the points between `first` and `last`. Returns the gain, or -1 if something was in the way."""
    cost = 0.0
    for i in range(first, last + 1):
        bend = way[i]
        bend.tried_x, bend.tried_y, bend.slope, bend.curve = bend.x, bend.y, 0.0, 0.0
        if i > first:
            cost += bend.weight * _leg(way[i - 1], bend)
        if first < i < last:
            border = graph.borders[bend.border]
            along = (bend.x - border.x) * border.ux + (bend.y - border.y) * border.uy
            if bend.vertex != NONE:
                along = border.length if 2 * along > border.length else 0.0
            bend.was = bend.along = along
    gain = _settle(graph.borders, way, first, last, patches.slack, precision)
    if not gain:
        return 0.0
    for share in (1.0, 0.5, 0.2):
        true_cost = 0.0
        for i in range(first + 1, last + 1):
            a, b = way[i - 1], way[i]
            if i < last:
                _try_at(graph.borders, b, b.along + (b.was - b.along) * (1 - share))
            b.tried_weight, length = b.weight, norm(b.tried_x - a.tried_x, b.tried_y - a.tried_y)
            if length and gain > trusted:
                b.tried_weight = line_cost(patches, weights, a.tried_x, a.tried_y, b.tried_x, b.tried_y) / length
            true_cost += length * b.tried_weight
        if true_cost < cost:
            _keep_tried(graph, way, first, last)
            return cost - true_cost
    return -1.0


@step
def polish(patches: Patches, graph: Graph, weights: Floats, way: Records, count: int, thorough: bool) -> int:
    """Improve the first `count` points of a way in place, and count what is left of them.

    Unless `thorough`, the way is good only for its cost and length: it may clip a corner.
    """
    cost = measure(way, count)[0]
    precision, trusted = (2e-5 * cost, 0.0) if thorough else (1e-3 * cost, 0.012 * cost)
    for turn in range(5 if thorough else 2):
        count = _drop_points(patches, graph, weights, way, count, trusted, thorough and turn > 0)
        first, gain = as_index(0), 0.0
        for last in range(1, count):
            bend = way[last]
            if last < count - 1 and bend.vertex != NONE:
                bend.border = _best_border(graph, weights, way[last - 1], bend, way[last + 1])
            if last < count - 1 and bend.border != NONE:
                continue
            if last > first + 1:
                together = _slide(patches, graph, weights, way, first, last, precision, trusted)
                gain += max(together, 0.0)
                if together < 0 and last > first + 2:
                    for i in range(first + 1, last):
                        gain += max(_slide(patches, graph, weights, way, i - 1, i + 1, precision, trusted), 0.0)
            first = last
        if (turn or not thorough) and gain <= 40 * precision:
            break
    return count
