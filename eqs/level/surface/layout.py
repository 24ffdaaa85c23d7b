"""A mesh level's parts together, in the place of a flat level's layout."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import shapely

from ....common.checks import Floats, Ints, Point, as_position, finite
from ....common.errors import OutwitError
from ...space import Sight, Walker
from ..layout import Layout, check_counts
from ..linking import LinkedNavigator
from ..parts import Link
from ..storeys import Storeys
from .navigating import SurfaceNavigator


class LinkedSurface(LinkedNavigator):
    def __init__(self, storeys: Storeys, surface: Any, links: Mapping[str, Link]) -> None:
        super().__init__(storeys, [surface], links)
        self._surface: SurfaceNavigator = surface
        self.up, self.headroom = surface.up, surface.headroom

    def surface_at(self, points: Floats, walker: Walker) -> tuple[Ints, Floats]:
        return self._surface.surface_at(points, walker)

    def settle(self, points: Floats, walker: Walker) -> Floats:
        return self._surface.settle(points, walker)

    def slide(self, starts: Floats, ends: Floats, walker: Walker) -> Floats:
        return self._surface.slide(starts, ends, walker)


class SurfaceLayout(Layout):
    """It has no heights, and one `Fitted` for its only floor."""

    def __init__(self, heights: Sequence[float], floors: Sequence[Any], links: Mapping[str, Link]) -> None:
        check_counts(floors, links)
        (self.fitted,) = self.floors = tuple(floors)
        self.heights, self.links, self.axes, self.storeys = (), links, 3, Storeys((), 3)
        self._surface, self.sight = SurfaceNavigator(self.fitted), self.fitted.sight
        self.navigator = LinkedSurface(self.storeys, self._surface, links) if links else self._surface

    def lines(self, height: float | None) -> Sight:
        return self.sight.at_height(height or 0.0)

    def nearest_open(self, point: Point, radius: float) -> Point | None:
        return self._surface.nearest_open(point, Walker(radius), math.inf)

    def floor_at(self, height: float | None, what: str) -> int:
        return 0

    def with_thing(self, part: str, name: str, thing: Any, height: float | None, what: str) -> Layout:
        if height is None:
            raise OutwitError(f"{what} needs a floor on a mesh level. Give the height of the ground there as floor=.")
        shape = shapely.force_3d(shapely.force_2d(thing.shape), finite(height, "floor"))
        return super().with_thing(part, name, replace(thing, shape=shape), height, what)

    def link_end(self, point: Any, what: str) -> Point:
        end = as_position(getattr(point, "position", point), what, 3)
        if not self.fitted.terrain.is_open(end):
            raise OutwitError(f"{what}, {end}, is not on the walkable surface. Move it there: see nearest_open.")
        return end
