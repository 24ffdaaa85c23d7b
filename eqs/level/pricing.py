"""Walking on a floor where walkers differ: one that has areas or doors."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...common.checks import Bools, Floats, Point
from ..space import Navigator, Path, Walker
from .areas import Areas
from .costs import Router, Waypoints
from .doors import PreparedDoor, may_open, with_door_legs
from .navigating import MeshNavigator
from .remembering import for_walker, recent
from .terrain import PreparedOverlay, Terrain
from .walls import Walls

# The mesh blunts a corner by up to this many radii, and a walker may stand in what it has cut off.
_BLUNTING = 1.45


@dataclass(frozen=True, slots=True)
class _View:
    """The floor as one walker plans on it."""

    open_ground: MeshNavigator
    """Without the doors that it can open, and with the areas that it may not enter."""
    router: Router | None
    """None if all its ground costs 1."""
    lowest: float
    highest: float
    doors: dict[str, PreparedDoor]
    """Those that it would have to open."""


def blocked_for(
    walker: Walker, impassable: list[PreparedOverlay], doors: Mapping[str, PreparedDoor], areas: Areas
) -> tuple[PreparedOverlay, ...]:
    """What a walker must go round: all that is impassable but the doors that it can open, and forbidden areas."""
    leaves = {each.leaf for each in _openable(walker, doors).values()}
    return (*(each for each in impassable if each not in leaves), *areas.forbidden(areas.costs_for(walker)))


def _openable(walker: Walker, doors: Mapping[str, PreparedDoor]) -> dict[str, PreparedDoor]:
    return {name: each for name, each in doors.items() if may_open(walker, name, each.door)}


class PricingNavigator(MeshNavigator):
    """What physically blocks is the same for all. Ways are found on each walker's own view.

    Args:
        doors: Those that are shut. Their leaves are among `overlays`.
        prepared: Meshes and waypoints, which the floor's later versions share, so that a door is quick to open.
    """

    def __init__(
        self,
        terrain: Terrain,
        overlays: list[PreparedOverlay],
        solid: tuple[Walls, ...],
        opaque: tuple[Walls, ...],
        areas: Areas,
        doors: Mapping[str, PreparedDoor],
        prepared: dict[Any, Any],
    ) -> None:
        super().__init__(terrain, overlays, solid, opaque, {})
        self._areas, self._doors, self._prepared = areas, doors, prepared
        self._views: dict[Walker, _View] = {}
        self.has_speeds, self.has_areas = areas.change_speed, bool(areas.by_name)

    def prepare(self, walker: Walker) -> None:
        self._view(walker)
        if self.has_speeds:
            self.speeds(np.zeros((1, 2)))

    def path(self, start: Point, goal: Point, walker: Walker) -> Path | None:
        view = self._view(walker)
        if view.router is None:
            path = view.open_ground.path(start, goal, walker)
        elif route := view.router.path(start, goal):
            path = Path(*route)
        else:
            path = self._path_from_a_corner(view, view.router, start, goal, walker)
        return with_door_legs(path, view.doors, walker.radius) if path and view.doors else path

    def costs_and_lengths(self, start: Point, goals: Floats, walker: Walker, limit: float) -> tuple[Floats, Floats]:
        view = self._view(walker)
        if view.router is None:
            return view.open_ground.costs_and_lengths(start, goals, walker, limit)
        origin = self._on_the_mesh(view, start, walker) if walker.radius else start
        if origin is None:
            return np.full(len(goals), math.inf), np.full(len(goals), math.inf)
        found, lengths = view.router.costs(origin, goals, limit)
        if walker.radius and len(missed := np.flatnonzero(np.isinf(found))):
            room = view.open_ground.clearance(goals[missed])
            cornered = missed[(room >= 0.999 * walker.radius) & (room <= _BLUNTING * walker.radius)]
            places = [self._on_the_mesh(view, (x, y), walker) or (x, y) for x, y in goals[cornered].tolist()]
            if places and not np.array_equal(places, goals[cornered]):
                found[cornered], lengths[cornered] = view.router.costs(origin, np.array(places), limit)
        return found, lengths

    def costs(self, start: Point, goals: Floats, walker: Walker, limit: float) -> Floats:
        return self.costs_and_lengths(start, goals, walker, limit)[0]

    def lengths(self, start: Point, goals: Floats, walker: Walker, limit: float) -> Floats:
        lengths = self.costs_and_lengths(start, goals, walker, limit * self._view(walker).highest)[1]
        return np.where(lengths <= limit, lengths, math.inf)

    def cost_range(self, walker: Walker) -> tuple[float, float]:
        view = self._view(walker)
        return view.lowest, view.highest

    def least_costs(self, start: Point, goals: Floats, walker: Walker) -> Floats:
        return super().least_costs(start, goals, walker) * self._view(walker).lowest

    def reachable(self, start: Point, goals: Floats, walker: Walker) -> Bools:
        return self._view(walker).open_ground.reachable(start, goals, walker)

    def samples(self, start: Point, goals: Floats, walker: Walker, count: int) -> tuple[Floats, Floats]:
        view = self._view(walker)
        if view.router is None:
            return view.open_ground.samples(start, goals, walker, count)
        return Navigator.samples(self, start, goals, walker, count)

    def nearest(self, point: Point, walker: Walker, reach: float) -> Point | None:
        ground = self._view(walker).open_ground
        if not self.has_areas or ground.is_open(point, walker) or not self.is_open(point, walker):
            return ground.nearest(point, walker, reach)

        def are_ways_out(places: Floats) -> Bools:
            return self.can_walk(np.array([point]), places, walker) & (places != point).any(axis=1)

        # The nearest way out of forbidden ground may lie behind a wall or a door.
        found = ground.pathfinder(walker.radius).nearest(point, reach)
        if found and not are_ways_out(np.array([found]))[0]:
            found = ground.pathfinder(walker.radius).nearest_that(are_ways_out, point)
        return found if found and math.dist(point, found) <= reach else None

    def nearest_reachable(self, start: Point, goal: Point, walker: Walker) -> Point | None:
        return self._view(walker).open_ground.nearest_reachable(start, goal, walker)

    def speeds(self, points: Floats) -> Floats:
        return self._areas.speeds(points) if self.has_speeds else super().speeds(points)

    def _path_from_a_corner(
        self, view: _View, router: Router, start: Point, goal: Point, walker: Walker
    ) -> Path | None:
        a, b = self._on_the_mesh(view, start, walker), self._on_the_mesh(view, goal, walker)
        if a is None or b is None or (a, b) == (start, goal) or not (route := router.path(a, b)):
            return None
        before, after = [start] * (a != start), [goal] * (b != goal)
        area_costs = [1.0 if each == math.inf else each for each in self._areas.costs_for(walker)]
        extra = self._areas.ground.cost([start, a], area_costs) + self._areas.ground.cost([b, goal], area_costs)
        return Path((*before, *route.points, *after), cost=route.cost + extra)

    def _on_the_mesh(self, view: _View, point: Point, walker: Walker) -> Point | None:
        """Where the mesh takes a point to be; None if the walker does not fit there."""
        pathfinder = view.open_ground.pathfinder(walker.radius)
        found = pathfinder.nearest(point, pathfinder.slack + walker.radius / 2)
        return found if found == point or (found and pathfinder.path(point, point)) else None

    def _view(self, walker: Walker) -> _View:
        return for_walker(self._views, walker, self._new_view)

    def _new_view(self, walker: Walker) -> _View:
        area_costs = self._areas.costs_for(walker)
        doors = _openable(walker, self._doors)
        blocked = blocked_for(walker, self._overlays, doors, self._areas)
        open_ground = recent(self._prepared, blocked, lambda: self._open_ground(list(blocked)))
        open_ground.prepare(walker)
        usable, router = [1.0 if each == math.inf else each for each in area_costs], None
        if any(each != 1 for each in usable):
            key = self._areas, blocked, walker.radius
            waypoints = recent(self._prepared, key, lambda: Waypoints(self._areas.ground, open_ground.space(walker)))
            router = Router(waypoints, usable)
        return _View(open_ground, router, min([1.0, *usable]), max([1.0, *usable]), doors)

    def _open_ground(self, blocked: list[PreparedOverlay]) -> MeshNavigator:
        return MeshNavigator(self._terrain, blocked, self._terrain.layers(blocked), (), {})
