"""One floor: its fixed walls, with the obstacles, doors and areas that come and go, prepared for questions."""

import functools
import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from ...common.errors import OutwitError
from .areas import Areas
from .doors import PreparedDoor
from .navigating import MeshNavigator
from .parts import Area, Door, Overlay
from .pricing import PricingNavigator
from .seeing import WallSight
from .shapes import grow
from .terrain import PreparedOverlay, Terrain

MAX_DOORS = 500


@dataclass(frozen=True)
class Fittings:
    """All of a floor that can change."""

    overlays: Mapping[str, Overlay] = field(default_factory=dict)
    doors: Mapping[str, Door] = field(default_factory=dict)
    areas: Mapping[str, Area] = field(default_factory=dict)


class Geometry:
    """It never changes. Given an `earlier` one on the same terrain, it takes over whatever still holds."""

    def __init__(self, terrain: Terrain, fittings: Fittings, earlier: Self | None = None) -> None:
        if len(fittings.doors) > MAX_DOORS:
            raise OutwitError(f"A floor may have {MAX_DOORS} doors. Split the level.")
        self.terrain, self.fittings = terrain, fittings
        self.overlays = {name: self._overlay(name, each, earlier) for name, each in fittings.overlays.items()}
        self.doors = {name: self._door(name, each, earlier) for name, each in fittings.doors.items()}
        has_same_areas = earlier is not None and earlier.fittings.areas is fittings.areas
        self.areas: Areas = earlier.areas if earlier and has_same_areas else Areas(terrain, fittings.areas)
        self.prepared: dict[Any, Any] = earlier.prepared if earlier else {}

        shut = {name: each for name, each in self.doors.items() if not each.door.is_open}
        present = [*self.overlays.values(), *(each.leaf for each in shut.values())]
        self.opaque = [each for each in present if each.overlay.blocks != "movement"]
        self.impassable = [each for each in present if each.overlay.blocks != "sight"]
        self.sight: WallSight = earlier.sight if earlier and earlier.opaque == self.opaque else self._sight()
        self.navigator = self._navigator(shut, earlier)

    def changed(self, **parts: Any) -> "Geometry":
        return Geometry(self.terrain, replace(self.fittings, **parts), earlier=self)

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process gets the shapes, and prepares them itself."""
        return build, (self.terrain.bounds, self.terrain.obstacles, self.fittings)

    def _overlay(self, name: str, overlay: Overlay, earlier: Self | None) -> PreparedOverlay:
        before = earlier and earlier.overlays.get(name)
        return before if before and before.overlay is overlay else PreparedOverlay(overlay, self.terrain)

    def _door(self, name: str, door: Door, earlier: Self | None) -> PreparedDoor:
        before = earlier and earlier.doors.get(name)
        if before and before.door.shape is door.shape:
            return before._replace(door=door)
        inside = grow(door.shape, -1e4 * self.terrain.slack)
        return PreparedDoor(door, PreparedOverlay(Overlay(door.shape, "both"), self.terrain), inside, {})

    def _sight(self) -> WallSight:
        heights = sorted({each.overlay.height for each in self.opaque} | {math.inf})
        layers = {
            low: self.terrain.layers([each for each in self.opaque if each.overlay.height >= low]) for low in heights
        }
        return WallSight(layers.pop(math.inf), {height: WallSight(each) for height, each in layers.items()})

    def _navigator(self, shut: dict[str, PreparedDoor], earlier: Self | None) -> MeshNavigator:
        terrain, cover = self.terrain, self.sight.lowest.layers
        if earlier and earlier.impassable == self.impassable:
            solid, pathfinders = earlier.navigator.solid, earlier.navigator.pathfinders
        else:
            solid, pathfinders = cover if self.impassable == self.opaque else terrain.layers(self.impassable), {}
        if self.doors or self.areas.by_name:
            return PricingNavigator(terrain, self.impassable, solid, cover, self.areas, shut, self.prepared)
        navigator = MeshNavigator(terrain, self.impassable, solid, cover, pathfinders)
        for radius in list(earlier.navigator.pathfinders) if earlier else ():
            navigator.pathfinder(radius)
        return navigator


def build(bounds: Any, obstacles: BaseGeometry, fittings: Fittings) -> Geometry:
    _compile_kernels()
    return Geometry(Terrain(bounds, obstacles), fittings)


@functools.cache
def _compile_kernels() -> None:
    """Run each kernel once, so that no frame waits for the compiler."""
    empty, points = Geometry(Terrain((0.0, 0.0, 1.0, 1.0), shapely.MultiPolygon()), Fittings()), np.zeros((1, 2))
    empty.sight.clear_line((0.0, 0.0), (1.0, 1.0))
    empty.sight.clear_lines(points, points)
    empty.navigator.clearance(points)
    pathfinder = empty.navigator.pathfinder(0.0)
    pathfinder.path((0.0, 0.0), (1.0, 1.0))
    pathfinder.samples((0.0, 0.0), points, 1)
    pathfinder.nearest((0.0, 0.0), 1.0)
