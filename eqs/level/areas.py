"""The areas of one floor, and what each walker makes of them."""

import functools
import math
from collections.abc import Mapping

import numpy as np
import shapely

from ...common.checks import Floats
from ...common.errors import OutwitError
from ..space import Walker
from . import costs
from .costs.ground import MAX_AREAS, MAX_VERTICES, check_crossings
from .parts import Area, Overlay
from .shapes import polygons
from .terrain import PreparedOverlay, Terrain


def cost_for(walker: Walker, name: str, kind: str, usual: float) -> float:
    """A walker's own cost for a thing, by its name or else by its kind."""
    return walker.costs.get(name, walker.costs.get(kind, usual))


class Areas:
    """It never changes. The last area lies on top."""

    def __init__(self, terrain: Terrain, by_name: Mapping[str, Area]) -> None:
        if len(by_name) > MAX_AREAS:
            raise OutwitError(f"A floor may have {MAX_AREAS:,} areas. Join those of one kind into one.")
        shapes = [each.shape for each in by_name.values()]
        vertices = int(shapely.get_num_coordinates(shapes).sum())
        if vertices > MAX_VERTICES:
            raise OutwitError(
                f"The areas have {vertices:,} vertices, over the limit of {MAX_VERTICES:,} for a floor. Simplify them."
            )
        if shapes:
            check_crossings(shapely.get_rings(shapely.get_parts(shapes)))
        self._terrain, self.by_name = terrain, by_name
        self.change_speed = any(each.speed != 1 for each in by_name.values())
        self._forbidden: dict[tuple[bool, ...], list[PreparedOverlay]] = {}

    @functools.cached_property
    def ground(self) -> costs.Ground:
        costs.compile_kernels()
        return costs.Ground(self._terrain.bounds, [(name, each.shape) for name, each in self.by_name.items()])

    def costs_for(self, walker: Walker) -> list[float]:
        return [cost_for(walker, name, each.kind, each.cost) for name, each in self.by_name.items()]

    def forbidden(self, area_costs: list[float]) -> list[PreparedOverlay]:
        """The ground whose cost is infinite, as an obstacle; or nothing. A bridge on top of it is left out."""
        key = tuple([cost == math.inf for cost in area_costs])
        if key not in self._forbidden:
            shape = shapely.Polygon()
            for area, is_forbidden in zip(self.by_name.values(), key, strict=True):
                shape = shape.union(area.shape) if is_forbidden else shape.difference(area.shape)
            obstacle = Overlay(polygons(shape), "movement")
            self._forbidden[key] = [] if obstacle.shape.is_empty else [PreparedOverlay(obstacle, self._terrain)]
        return self._forbidden[key]

    def speeds(self, points: Floats) -> Floats:
        """On a border, the faster side counts, as the cheaper one does for a path."""
        speeds = [each.speed for each in self.by_name.values()]
        return np.array([*speeds, 1.0])[self.ground.areas_at(points, [1 / each for each in speeds])]
