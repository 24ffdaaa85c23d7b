"""A mesh level with the obstacles, doors and areas that come and go.

Each has a shape on the ground axes, whose third coordinate is the height of the floor that it stands on.
"""

import functools
import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from ....common.checks import Bools, Floats
from ..geometry import Fittings
from ..remembering import recent
from ..shapes import floor_of, grow, outline, polygons
from ..triangles import triangulate
from .baking import Body
from .cutting import Hole
from .ground import Ground
from .scenery import Scenery
from .solids import RaySight, Solids

# A door, or an obstacle without a height, is this many bodies high.
_TALL = 1.25


class Fitted:
    """It never changes. Later versions share its `cuts`, so that a door is quick to open again."""

    def __init__(self, terrain: Scenery, fittings: Fittings, cuts: dict[Any, Ground] | None = None) -> None:
        self.terrain, self.fittings, self._cuts = terrain, fittings, {} if cuts is None else cuts
        self.shut = {name: each for name, each in fittings.doors.items() if not each.is_open}
        self.obstacles = [each.shape for each in fittings.overlays.values() if each.blocks != "sight"]
        self.impassable = (*self.obstacles, *(each.shape for each in self.shut.values()))
        opaque = [(each.shape, each.height) for each in fittings.overlays.values() if each.blocks != "movement"]
        opaque += [(each.shape, math.inf) for each in self.shut.values()]
        layers, body = [terrain.solids], terrain.body
        if opaque:
            layers.append(Solids(np.concatenate([_prism(body, *each) for each in opaque])))
        self.sight = RaySight(layers, body.up, body.eye, body.height)

    def changed(self, **parts: Any) -> Self:
        return type(self)(self.terrain, replace(self.fittings, **parts), self._cuts)

    def __reduce__(self) -> tuple[Any, ...]:
        return Fitted, (self.terrain, self.fittings)

    def covers(self, shape: BaseGeometry, points: Floats) -> Bools:
        """Which positions are in the shape of an obstacle, a door or an area, and on its floor."""
        x, y, heights = self.terrain.body.turned(points).T
        low, high = self.reach_of(shape)
        return shapely.intersects_xy(shape, x, y) & (heights >= low) & (heights <= high)

    def reach_of(self, shape: BaseGeometry) -> tuple[float, float]:
        """The heights between which the ground counts as a shape's floor."""
        floor, reach = floor_of(shape), 0.75 * self.terrain.body.height
        return floor - reach, floor + reach

    def uncovered(self, prices: Sequence[tuple[BaseGeometry, float]], cost: float) -> list[BaseGeometry]:
        """The areas of one cost, less the cheaper ones that lie on top of them, as a bridge does."""
        found = []
        for number, (shape, own) in enumerate(prices):
            low, high = self.reach_of(shape)
            over = [each for each, its in prices[number + 1 :] if its < own == cost and low <= floor_of(each) <= high]
            left = polygons(shape.difference(shapely.union_all(over))) if over else shape
            if own == cost and not left.is_empty:
                found.append(shapely.force_3d(shapely.force_2d(left), floor_of(shape)))
        return found

    def ground(self, radius: float, blocked: Sequence[BaseGeometry]) -> Ground:
        """The surface for a radius, less some shapes."""
        ground = self.terrain.ground(radius)
        if not blocked:
            return ground
        # Without a margin, a point that is snapped onto the surface could cross a thin door.
        margin = max(radius, self.terrain.cell)
        holes = (Hole(grow(shapely.force_2d(each), margin), *self.reach_of(each)) for each in blocked)
        return recent(self._cuts, (radius, *(each.wkb for each in blocked)), lambda: ground.without(holes))


@functools.lru_cache(maxsize=1024)
def _prism(body: Body, shape: BaseGeometry, height: float) -> Floats:
    floor = floor_of(shape)
    low, high = floor - body.climb / 2, floor + (_TALL * body.height if height == math.inf else height)
    lid = triangulate(shapely.force_2d(shape))
    a, b = outline(shapely.force_2d(shape))[0].transpose(1, 0, 2)
    a0, a1, b0, b1 = (np.insert(each, 2, z, axis=1) for each in (a, b) for z in (low, high))
    sides = [np.stack(each, axis=1) for each in ((a0, b0, b1), (a0, b1, a1))]
    return body.turned(np.concatenate([*sides, np.insert(lid, 2, high, axis=2)]))
