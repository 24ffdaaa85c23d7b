"""Ways of nearly least cost for one walker: the Python side of the search kernel."""

import functools
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import shapely

from ....common.checks import Floats, Point
from .ground import Ground
from .kernels import astar, polish, search
from .kernels.search import COST, GOAL_COLUMNS, LENGTH, X, Y
from .waypoints import Waypoints

# How many ways to a target are polished, at most.
_CHOICES_FOR_A_PATH = 3
_CHOICES_FOR_A_COST = 2


class Route(NamedTuple):
    points: tuple[Point, ...]
    """The start, each bend on the way, and the goal."""
    length: float
    cost: float


class Router:
    """Finds ways for one cost per area. It is quick to make, and threads may share it."""

    def __init__(self, waypoints: Waypoints, costs: Sequence[float]) -> None:
        self._waypoints, self._weights = waypoints, waypoints.ground.weights(costs)

    def path(self, a: Point, b: Point) -> Route | None:
        """The best way from a to b, or None if there is none."""
        goals, memory = np.empty((1, GOAL_COLUMNS)), self._new_memory(_CHOICES_FOR_A_PATH)
        goals[0, X], goals[0, Y] = b
        count = self._search(a, goals, math.inf, memory, keep=True)
        if goals.item(0, COST) == math.inf:
            return None
        bends = memory.ways[1, :count][-2:0:-1]
        points = (a, *zip(bends["x"].tolist(), bends["y"].tolist(), strict=True), b)
        return Route(points, goals.item(0, LENGTH), goals.item(0, COST))

    def costs(self, a: Point, targets: Floats, limit: float = math.inf) -> tuple[Floats, Floats]:
        """The cost and the length of the best way to each target: `inf` if none costs at most `limit`."""
        goals = np.empty((len(targets), GOAL_COLUMNS))
        goals[:, X : Y + 1] = targets
        self._search(a, goals, limit, self._new_memory(_CHOICES_FOR_A_COST), keep=False)
        return goals[:, COST].copy(), goals[:, LENGTH].copy()

    def _new_memory(self, choices: int) -> astar.Memory:
        nodes = len(self._waypoints.graph.nodes)
        return astar.Memory(
            costs=np.empty(nodes),
            arrivals=np.empty(nodes, astar.JOINT),
            keys=np.empty(nodes),
            heap=np.empty((2, nodes), np.int32),
            homes=np.empty(self._waypoints.most_homes, np.int32),
            choices=np.empty(choices, astar.JOINT),
            ways=np.empty((2, nodes + 4), polish.BEND),
        )

    def _search(self, a: Point, goals: Floats, limit: float, memory: astar.Memory, keep: bool) -> int:
        shared = self._waypoints
        return search.find_ways(
            shared.patches,
            shared.graph,
            shared.starts,
            shared.legs,
            self._weights,
            shared.new_view(),
            memory,
            float(a[0]),
            float(a[1]),
            goals,
            float(limit),
            shared.spacing,
            keep,
        )


@functools.cache
def compile_kernels() -> None:
    """Run each kernel once, so that no frame waits for the compiler."""
    ground = Ground((0.0, 0.0, 3.0, 3.0), [("mud", shapely.box(1, 1, 2, 2))])
    ground.cost([(0, 0), (3, 3)], [2])
    Router(Waypoints(ground, shapely.box(0, 0, 3, 3)), [2]).path((0.0, 0.0), (3.0, 3.0))
