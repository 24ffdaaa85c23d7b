"""Shortest paths for one radius: the Python side of the search kernel."""

import functools
import math
import threading
from collections.abc import Callable

import numpy as np

from ...common.checks import Bools, Floats, Point
from ...common.jit import unchecked
from ..space import Path
from .floods import NO_GUIDE, WORTH_SHARING, Floods
from .kernels import halfedges, tracing
from .kernels.halfedges import PART, REMOVED, TWIN, WALL, following
from .kernels.placing import CONNECT, MEASURE, OUT_OF_MEMORY, TRACE, MeshArrays, find_paths
from .kernels.sight import Edges
from .scratch import Scratch

_BATCH = 256


class Workspace(threading.local):
    """What one thread's searches of a level share."""

    def __init__(self) -> None:
        self.scratch, self.floods = Scratch(), Floods()


class Pathfinder:
    """Threads may share it. `slack` is how far off the mesh rounding may leave a point that belongs on it."""

    def __init__(
        self, mesh: MeshArrays, walls: tuple[Edges, Edges], radius: float, slack: float, workspace: Workspace
    ) -> None:
        self.mesh, self.slack, self._workspace = mesh, slack, workspace
        self._fit, self._half_edges = (walls, float(radius), slack), len(mesh[0][0])
        self._name = object()
        """Floods know it by this, so that they do not keep its mesh alive."""
        self._find_paths, self._closest_point = find_paths, halfedges.closest_point
        # These calls compile the kernels, and make sure of the types.
        self.nearest((0.0, 0.0), 0.0)
        self.connected((0.0, 0.0), np.empty((0, 2)))
        self._find_paths, self._closest_point = unchecked(find_paths), unchecked(halfedges.closest_point)

    def path(self, a: Point, b: Point) -> Path | None:
        scratch, goal = self._scratch(1), (self._name, b)
        flood = (floods := self._workspace.floods).by_goal and floods.by_goal.get(goal)
        guide = flood.guide if flood else NO_GUIDE
        while True:
            xy = scratch.coordinates
            xy[0], xy[1] = b
            count = self._find_paths(
                self.mesh, self._fit, scratch.memory, guide, scratch.desk, TRACE, a[0], a[1], 1, math.inf
            )
            if count != OUT_OF_MEMORY:
                break
            scratch.grow()
        if not count:
            return None
        length, last = scratch.lengths.item(0), 2 * count - 1
        points = tuple(zip(xy[last - 1 :: -2], xy[last::-2], strict=False))
        if scratch.steps[0] > WORTH_SHARING:
            floods.note_search(goal, scratch.steps[0], length, self._half_edges, functools.partial(self._pour, b))
        # An end that was moved onto the mesh is joined by a short leg, unless the move was mere rounding.
        if points[0] != a:
            points = a, *(points[1:] if math.dist(points[0], a) <= self.slack else points)
        if points[-1] != b:
            points = *(points[:-1] if math.dist(points[-1], b) <= self.slack else points), b
        return Path(points, length, length)

    def lengths(self, a: Point, targets: Floats, limit: float) -> Floats:
        return self._search(MEASURE, a, targets, limit).copy()

    def connected(self, a: Point, targets: Floats) -> Bools:
        """Which targets can be reached, found without a search."""
        return self._search(CONNECT, a, targets, math.inf) < math.inf

    def samples(self, a: Point, targets: Floats, count: int) -> tuple[Floats, Floats]:
        """Each path's length, and (targets, count, 2) points spread evenly along those that exist."""
        lengths, spots = self.lengths(a, targets, math.inf), np.empty((len(targets), count, 2))
        tracing.sample_paths(self.mesh[1][0], self._workspace.scratch.memory, spots)
        return lengths, spots

    def nearest(self, point: Point, reach: float) -> Point | None:
        found = self._closest_point(self.mesh[0], point[0], point[1], reach)
        return None if math.isnan(found[0]) else found

    def nearest_connected(self, a: Point, b: Point) -> Point | None:
        """Of the points that can be reached from a, the nearest to b: b itself, or one on the mesh's border."""
        return self.nearest_that(lambda points: self.connected(a, points), b)

    def nearest_that(self, passes: Callable[[Floats], Bools], b: Point) -> Point | None:
        """The first to pass a test of b itself and each border edge's nearest point to b, from near to far."""
        xy, links = self.mesh[0][:2]
        edges = np.flatnonzero((links[:, TWIN] == WALL) & (links[:, PART] != REMOVED))
        starts, spans = xy[edges], xy[following(edges)] - xy[edges]
        shares = ((b - starts) * spans).sum(axis=1) / np.maximum((spans * spans).sum(axis=1), np.finfo(float).tiny)
        # An edge's very end may be a point where two walls meet, which belongs to neither side.
        points = np.vstack([b, starts + spans * shares.clip(1e-9, 1 - 1e-9)[:, None]])
        points = points[np.hypot(*(points - b).T).argsort(kind="stable")]
        for first in range(0, len(points), _BATCH):
            if (found := passes(batch := points[first : first + _BATCH])).any():
                return tuple(batch[found.argmax()].tolist())
        return None

    def _scratch(self, targets: int) -> Scratch:
        scratch = self._workspace.scratch
        if scratch.half_edges < self._half_edges or scratch.targets < targets:
            scratch.make_room(self._half_edges, targets)
        return scratch

    def _search(self, task: int, a: Point, targets: Floats, limit: float) -> Floats:
        """The lengths last until this thread's next search."""
        scratch = self._scratch(count := len(targets))
        while True:
            scratch.points[:count] = targets
            found = self._find_paths(
                self.mesh, self._fit, scratch.memory, NO_GUIDE, scratch.desk, task, a[0], a[1], count, limit
            )
            if found != OUT_OF_MEMORY:
                return scratch.lengths[:count]
            scratch.grow()

    def _pour(self, goal: Point, flood: Scratch, task: int, steps: int) -> int:
        return self._find_paths(
            self.mesh, self._fit, flood.memory, NO_GUIDE, flood.desk, task, goal[0], goal[1], steps, math.inf
        )
