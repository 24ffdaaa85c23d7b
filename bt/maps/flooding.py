"""What spreads through a graph of cells: the cheapest ways from one cell, by Dijkstra's search, and diffusion.

The steps from cell c are the rows from `starts[c]` up to `starts[c + 1]`.
"""

import math
from typing import Any

import numpy as np

from ...common.checks import Bools, Floats
from ...common.jit import kernel

# Of ways that differ by no more than rounding, the first that was found stays, in any unit.
_CLEARLY = 1 - 1e-9


def flood(starts: Any, targets: Any, costs: Floats, origin: int, limit: float) -> tuple[Floats, Any, Any]:
    """The cost to each cell, the step that leads there, and the cells within the limit, nearest first."""
    size = len(starts) - 1
    found, via, order = np.full(size, math.inf), np.full(size, -1), np.empty(size, np.int64)
    heap, keys = np.empty(len(targets) + 1, np.int64), np.empty(len(targets) + 1)
    return found, via, order[: _flood(starts, targets, costs, origin, float(limit), found, via, order, heap, keys)]


@kernel
def _flood(
    starts: Any,
    targets: Any,
    costs: Floats,
    origin: int,
    limit: float,
    found: Floats,
    via: Any,
    order: Any,
    heap: Any,
    keys: Floats,
) -> int:
    found[origin], heap[0], keys[0] = 0.0, origin, 0.0
    waiting, count = 1, 0
    while waiting:
        cell, cost = heap[0], keys[0]
        waiting -= 1
        hole, child = 0, 1
        while child < waiting:
            child += keys[child + 1] < keys[child] * _CLEARLY
            if keys[child] >= keys[waiting] * _CLEARLY:
                break
            heap[hole], keys[hole] = heap[child], keys[child]
            hole, child = child, 2 * child + 1
        heap[hole], keys[hole] = heap[waiting], keys[waiting]
        if cost > found[cell] or count == len(order):
            continue
        order[count] = cell
        count += 1
        for row in range(starts[cell], starts[cell + 1]):
            other, total = targets[row], cost + costs[row]
            if total < found[other] * _CLEARLY and total <= limit:
                found[other], via[other] = total, row
                hole = waiting
                waiting += 1
                while hole and total < keys[(hole - 1) >> 1] * _CLEARLY:
                    heap[hole], keys[hole] = heap[(hole - 1) >> 1], keys[(hole - 1) >> 1]
                    hole = (hole - 1) >> 1
                heap[hole], keys[hole] = other, total
    return count


def spread(starts: Any, targets: Any, barred: Bools, sides: Any, values: Floats, share: float, times: int) -> Floats:
    """New values with the same sum. Nothing passes along a barred step, nor between cells of different sides."""
    for _ in range(times):
        before, values = values, values.copy()
        _spread(starts, targets, barred, sides, before, share, values)
    return values


@kernel
def _spread(starts: Any, targets: Any, barred: Bools, sides: Any, before: Floats, share: float, after: Floats) -> None:
    for cell in range(len(before)):
        part, given = share * before[cell], 0.0
        if part != 0:
            for row in range(starts[cell], starts[cell + 1]):
                if not barred[row] and sides[targets[row]] == sides[cell]:
                    after[targets[row]] += part
                    given += part
            after[cell] -= given
