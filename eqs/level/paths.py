"""Shortest paths for one radius: the Python side of the search kernel."""

import math
import threading
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ...common.checks import Bools, Floats, Point
from ..space import Path
from .kernels import frontier, halfedges, polyanya, tracing
from .kernels.frontier import LENGTH, X, Y
from .kernels.halfedges import PART, REMOVED, TWIN, WALL
from .kernels.sight import Edges

_MOST_TRIANGLES_AT_A_POINT = 256
_BATCH = 256


class Workspace(threading.local):
    """Scratch arrays that the searches of one level reuse, so that none pays for the level's size."""

    def __init__(self) -> None:
        self.goal = np.empty((1, 5))
        self.grow(0, 1024)

    def grow(self, half_edges: int, nodes: int) -> None:
        self.points = np.empty((half_edges // 3 + 4, 2))
        self.memory: frontier.Memory = (
            np.zeros(1, frontier.SEARCH),
            np.zeros(half_edges, frontier.VISIT),
            np.empty(nodes, frontier.NODE),
            np.empty((nodes, 2), np.int32),
            np.empty((2, _MOST_TRIANGLES_AT_A_POINT), np.int32),
        )


@dataclass(frozen=True, slots=True)
class Pathfinder:
    mesh: halfedges.Triangles
    walls: tuple[Edges, Edges]
    radius: float
    slack: float
    """How far off the mesh rounding may leave a point that belongs on it."""
    workspace: Workspace

    def path(self, a: Point, b: Point) -> Path | None:
        goals = self.workspace.goal
        goals[0, X], goals[0, Y] = b
        self._search(a, goals, math.inf)
        return self._trace(a, b, goals)

    def lengths(self, a: Point, targets: Floats, limit: float) -> Floats:
        return self._search_many(a, targets, limit)[:, LENGTH].copy()

    def connected(self, a: Point, targets: Floats) -> Bools:
        """Which targets can be reached, found without a search."""
        return self._search_many(a, targets, polyanya.ONLY_CONNECT)[:, LENGTH] == 0

    def samples(self, a: Point, targets: Floats, count: int) -> tuple[Floats, Floats]:
        """Each path's length, and (targets, count, 2) points spread evenly along those that exist."""
        goals, spots = self._search_many(a, targets, math.inf), np.empty((len(targets), count, 2))
        search, visits = self.workspace.memory[:2]
        tracing.sample_paths(self.mesh[0], search, visits, goals, spots)
        return goals[:, LENGTH].copy(), spots

    def nearest(self, point: Point, reach: float) -> Point | None:
        found = halfedges.closest_point(self.mesh, point[0], point[1], reach)
        return None if math.isnan(found[0]) else found

    def nearest_connected(self, a: Point, b: Point) -> Point | None:
        """Of the points that can be reached from a, the nearest to b: b itself, or one on the mesh's border."""
        return self.nearest_that(lambda points: self.connected(a, points), b)

    def nearest_that(self, passes: Callable[[Floats], Bools], b: Point) -> Point | None:
        """The first to pass a test of b itself and each border edge's nearest point to b, from near to far."""
        xy, links = self.mesh[:2]
        edges = np.flatnonzero((links[:, TWIN] == WALL) & (links[:, PART] != REMOVED))
        starts, spans = xy[edges], xy[edges - edges % 3 + (edges + 1) % 3] - xy[edges]
        shares = ((b - starts) * spans).sum(axis=1) / np.maximum((spans * spans).sum(axis=1), np.finfo(float).tiny)
        # An edge's very end may be a point where two walls meet, which belongs to neither side.
        points = np.vstack([b, starts + spans * shares.clip(1e-9, 1 - 1e-9)[:, None]])
        points = points[np.hypot(*(points - b).T).argsort(kind="stable")]
        for first in range(0, len(points), _BATCH):
            if (found := passes(batch := points[first : first + _BATCH])).any():
                return tuple(batch[found.argmax()].tolist())
        return None

    def _search_many(self, a: Point, targets: Floats, limit: float) -> Floats:
        goals = np.empty((len(targets), 5))
        goals[:, :2] = targets
        self._search(a, goals, limit)
        return goals

    def _search(self, a: Point, goals: Floats, limit: float) -> None:
        space, half_edges = self.workspace, len(self.mesh[0])
        if len(space.memory[1]) < half_edges:
            space.grow(half_edges * 5 // 4, len(space.memory[2]))
        while not polyanya.find_paths(
            self.mesh, self.walls, space.memory, self.radius, self.slack, a[0], a[1], goals, limit
        ):
            space.grow(len(space.memory[1]), 4 * len(space.memory[2]))

    def _trace(self, a: Point, b: Point, goals: Floats) -> Path | None:
        length = goals.item(0, LENGTH)
        if length == math.inf:
            return None
        memory, buffer = self.workspace.memory, self.workspace.points
        count = tracing.trace_back(self.mesh[0], memory[0], memory[1], goals, buffer)
        points = tuple(map(tuple, buffer[count - 1 :: -1].tolist()))
        # An end that was moved onto the mesh is joined by a short leg, unless the move was mere rounding.
        if points[0] != a:
            points = a, *(points[1:] if math.dist(points[0], a) <= self.slack else points)
        if points[-1] != b:
            points = *(points[:-1] if math.dist(points[-1], b) <= self.slack else points), b
        return Path(points, length, length)
