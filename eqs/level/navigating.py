"""Walking among a level's walls."""

import math

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from ...common.checks import Bools, Floats, Point
from ..space import Navigator, Path, Walker
from .kernels import sight
from .kernels.contact import Barriers
from .parts import BuiltIn
from .paths import Pathfinder
from .seeing import WallSight
from .shapes import polygons
from .terrain import PreparedOverlay, Terrain
from .walls import Walls


class MeshNavigator(Navigator, BuiltIn):
    """Searches a mesh for each radius.

    Args:
        overlays: Those that block movement.
        solid: The fixed walls, and those of these overlays if there are any.
        opaque: The same for sight.
        pathfinders: By radius, those that are already prepared.
    """

    def __init__(
        self,
        terrain: Terrain,
        overlays: list[PreparedOverlay],
        solid: tuple[Walls, ...],
        opaque: tuple[Walls, ...],
        pathfinders: dict[float, Pathfinder],
    ) -> None:
        self._terrain, self._overlays, self.solid, self._opaque = terrain, overlays, solid, opaque
        self._lines = WallSight(solid)
        self.pathfinders = pathfinders
        self.least_radius = terrain.least_radius
        self.barriers: Barriers = (solid[0].edges, solid[-1].edges), len(solid)
        """For the steps of `kernels/contact.py`, by which a whole crowd slides along walls in one call."""

    def space(self, walker: Walker) -> BaseGeometry:
        """Where the walker's centre may be."""
        blocked = shapely.union_all([each.grown(walker.radius) for each in self._overlays])
        return polygons(self._terrain.space_for(walker.radius).difference(blocked))

    def pathfinder(self, radius: float) -> Pathfinder:
        found = self.pathfinders.get(radius)
        if found is None:
            terrain = self._terrain
            mesh = terrain.mesh(radius).without(each.cutter(radius) for each in self._overlays)
            found = Pathfinder(mesh, self.barriers[0], radius, terrain.slack, terrain.workspace)
            self.pathfinders[radius] = found
        return found

    def prepare(self, walker: Walker) -> None:
        self.pathfinder(walker.radius)

    def path(self, start: Point, goal: Point, walker: Walker) -> Path | None:
        return (self.pathfinders.get(walker.radius) or self.pathfinder(walker.radius)).path(start, goal)

    def lengths(self, start: Point, goals: Floats, walker: Walker, limit: float) -> Floats:
        return self.pathfinder(walker.radius).lengths(start, goals, limit)

    def costs(self, start: Point, goals: Floats, walker: Walker, limit: float) -> Floats:
        return self.lengths(start, goals, walker, limit)

    def costs_and_lengths(self, start: Point, goals: Floats, walker: Walker, limit: float) -> tuple[Floats, Floats]:
        """Of the best ways that cost at most `limit`."""
        lengths = self.lengths(start, goals, walker, limit)
        return lengths, lengths

    def cost_range(self, walker: Walker) -> tuple[float, float]:
        """The least and the most that a unit of length costs."""
        return 1.0, 1.0

    def nearest_reachable(self, start: Point, goal: Point, walker: Walker) -> Point | None:
        return self.pathfinder(walker.radius).nearest_connected(start, goal)

    def least_costs(self, start: Point, goals: Floats, walker: Walker) -> Floats:
        return np.abs(goals.view(np.complex128)[:, 0] - complex(*start))

    def reachable(self, start: Point, goals: Floats, walker: Walker) -> Bools:
        return self.pathfinder(walker.radius).connected(start, goals)

    def samples(self, start: Point, goals: Floats, walker: Walker, count: int) -> tuple[Floats, Floats]:
        return self.pathfinder(walker.radius).samples(start, goals, count)

    def can_walk(self, starts: Floats, ends: Floats, walker: Walker) -> Bools:
        return self._lines.clear_lines(starts, ends)

    def is_open(self, point: Point, walker: Walker) -> bool:
        return self._lines.clear_line(point, point)

    def nearest(self, point: Point, walker: Walker, reach: float) -> Point | None:
        found = self.pathfinder(walker.radius).nearest(point, reach)
        if found is None or found == point:
            return found
        for walls in self.solid:
            is_outside = sight.line_is_clear(walls.edges, *point, *point)
            if is_outside and not sight.line_is_clear(walls.edges, *point, *found):
                return None
        return found

    def clearance(self, points: Floats) -> Floats:
        return self._room(points, math.inf)

    def cover_points(self, centres: Floats, radius: float, spacing: float, offset: float) -> Floats:
        points = np.concatenate([walls.points_beside(centres, radius, spacing, offset) for walls in self._opaque])
        return points[self._room(points, offset) >= 0.999 * offset]

    def _room(self, points: Floats, limit: float) -> Floats:
        room = np.full(len(points), limit)
        for walls in self.solid:
            sight.lower_to_clearance(walls.edges, points, room)
        return room
