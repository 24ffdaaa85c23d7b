"""A level's fixed walls together with its overlays, prepared for questions."""

import functools
from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from .navigating import MeshNavigator
from .parts import Blocks, Overlay
from .seeing import WallSight
from .terrain import PreparedOverlay, Terrain
from .walls import Walls


class Geometry:
    """It never changes. Given an `earlier` one on the same terrain, it takes over whatever still holds."""

    def __init__(self, terrain: Terrain, overlays: dict[str, PreparedOverlay], earlier: Self | None = None) -> None:
        self.terrain, self.overlays = terrain, overlays
        opaque, impassable = self.blocking("sight"), self.blocking("movement")
        if earlier and earlier.blocking("sight") == opaque:
            self.sight: WallSight = earlier.sight
        else:
            self.sight = WallSight(self._layers(opaque))
        if earlier and earlier.blocking("movement") == impassable:
            self.navigator: MeshNavigator = earlier.navigator.beside(self.sight.layers)
        else:
            solid = self.sight.layers if impassable == opaque else self._layers(impassable)
            self.navigator = MeshNavigator(terrain, impassable, solid, self.sight.layers, {})
            for radius in earlier.navigator.pathfinders if earlier else ():
                self.navigator.pathfinder(radius)

    def blocking(self, what: Blocks) -> list[PreparedOverlay]:
        return [each for each in self.overlays.values() if each.overlay.blocks in ("both", what)]

    def _layers(self, overlays: Sequence[PreparedOverlay]) -> tuple[Walls, ...]:
        return (self.terrain.walls, self.terrain.walls_around(overlays)) if overlays else (self.terrain.walls,)

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process gets the shapes, and prepares them itself."""
        overlays = {name: each.overlay for name, each in self.overlays.items()}
        return build, (self.terrain.bounds, self.terrain.obstacles, overlays)


def build(bounds: Any, obstacles: BaseGeometry, overlays: Mapping[str, Overlay]) -> Geometry:
    _compile_kernels()
    terrain = Terrain(bounds, obstacles)
    return Geometry(terrain, {name: PreparedOverlay(each, terrain) for name, each in overlays.items()})


@functools.cache
def _compile_kernels() -> None:
    """Run each kernel once, so that no frame waits for the compiler."""
    empty, points = Geometry(Terrain((0.0, 0.0, 1.0, 1.0), shapely.MultiPolygon()), {}), np.zeros((1, 2))
    empty.sight.clear_line((0.0, 0.0), (1.0, 1.0))
    empty.sight.clear_lines(points, points)
    empty.navigator.clearance(points)
    pathfinder = empty.navigator.pathfinder(0.0)
    pathfinder.path((0.0, 0.0), (1.0, 1.0))
    pathfinder.samples((0.0, 0.0), points, 1)
    pathfinder.nearest((0.0, 0.0), 1.0)
