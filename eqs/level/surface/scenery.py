"""The fixed part of a mesh level, which its variants share: its triangles, and the surface for each radius."""

import functools
import hashlib
import itertools
import math
from collections.abc import Mapping
from dataclasses import astuple
from typing import Any

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from ....common.checks import Floats, Ints, Point
from ..paths import Workspace
from ..shapes import polygons
from .baking import Body, Lattice, no_ground
from .ground import Ground
from .solids import Solids, normals_of

Baked = Mapping[float, tuple[Floats, Ints]]
"""Vertices, with the height last, and faces, by radius."""


class Scenery:
    """If `is_given`, the surface for radius 0 was made in another tool, and serves every radius as it is."""

    obstacles = shapely.MultiPolygon()

    def __init__(self, triangles: Floats, body: Body, cell: float, baked: Baked, is_given: bool = False) -> None:
        self.triangles, self.body, self.cell, self.is_given = triangles, body, cell, is_given
        self.solids, self._workspace = Solids(triangles), Workspace()
        (x0, y0, _), (x1, y1, _) = body.turned(
            np.array([triangles.min(axis=(0, 1)), triangles.max(axis=(0, 1))])
        ).tolist()
        self.bounds = x0, y0, x1, y1
        self._grounds = {radius: self._prepared(*each, radius) for radius, each in baked.items()}
        self.bare = self.ground(0.0)
        """The surface for a body without a radius."""
        if not len(self.bare.faces):
            raise no_ground(body, triangles)

    def __reduce__(self) -> tuple[Any, ...]:
        return Scenery, (self.triangles, self.body, self.cell, self.baked, self.is_given)

    @property
    def baked(self) -> Baked:
        return {radius: (each.vertices, each.faces) for radius, each in self._grounds.items()}

    @functools.cached_property
    def fingerprint(self) -> bytes:
        """The same for a level and for its bake."""
        return hashlib.sha256(self.triangles.astype("<f8").tobytes() + repr(astuple(self.body)).encode()).digest()

    def ground(self, radius: float) -> Ground:
        # The lattice cannot tell so small a radius from none.
        radius = 0.0 if self.is_given or radius <= self.cell / 4 else radius
        if radius not in self._grounds:
            vertices, faces = self._lattice.surface(radius)
            # A node is as high as the highest part of its column, which may be the edge of a step.
            vertices = self.grounded(vertices, max(2 * self.cell, 1.01 * self.body.climb))
            self._grounds[radius] = self._prepared(vertices, faces, radius)
        return self._grounds[radius]

    def grounded(self, places: Floats, reach: float | None = None) -> Floats:
        """Places of a surface, which is only near the floor, moved onto the floor itself. Their height is last."""
        reach = self.body.height / 2 if reach is None else reach
        tops, bottoms = self.body.turned(places), self.body.turned(places)
        tops[:, self.body.up] += reach
        bottoms[:, self.body.up] -= reach
        heights = places[:, 2] + reach * (1 - 2 * self.solids.first_shares(tops, bottoms, otherwise=0.5))
        # Rounding would leave a level floor at a slightly different height under each point.
        places[:, 2] = np.rint(heights * 1e9) / 1e9 + 0.0
        return places

    def is_open(self, point: Point) -> bool:
        return bool(self.bare.place(self.body.turned(np.array([point])))[1][0] >= 0)

    @functools.cached_property
    def bands(self) -> tuple[tuple[float, float], ...]:
        """Ranges of height, lowest first, that are cut so that little ground lies above other ground in one."""
        corners = self.bare.vertices[self.bare.faces]
        rows, places = self.bare.floors_at(middles := corners.mean(axis=1))
        below, above = middles[rows, 2], places[:, 2]
        weights = normals_of(corners)[rows, 2] * (above > below + self.body.height / 2)
        cuts, least = [], 0.01 * normals_of(corners)[:, 2].sum()
        while weights.sum() > least:
            # Of the heights that part the most, the highest leaves stairs with the floor that they start from.
            marks = np.linspace(below.min(), places[:, 2].max(), 129) - self.body.height / 8
            parted = np.array([weights[(below < mark) & (above >= mark)].sum() for mark in marks])
            if parted.max() <= least:
                break
            cuts.append(cut := float(marks[parted >= 0.95 * parted.max()][-1]))
            weights = weights * ~((below < cut) & (above >= cut))
        heights = corners[:, :, 2]
        return tuple(itertools.pairwise([float(heights.min()), *sorted(cuts), float(heights.max())]))

    def outline(self, low: float = -math.inf, high: float = math.inf) -> BaseGeometry:
        """From above, the walkable ground between two heights."""
        corners = self.bare.vertices[self.bare.faces]
        lowest, highest = corners[:, :, 2].min(axis=1), corners[:, :, 2].max(axis=1)
        is_within = (lowest >= low) & (highest <= high)
        parts = [_between(each, low, high) for each in corners[~is_within & (lowest < high) & (highest > low)]]
        tiles: Any = shapely.polygons(corners[is_within, :, :2])
        # The grid closes the cracks that rounding leaves between cut triangles.
        return polygons(shapely.union_all([*tiles, *parts], grid_size=self.cell / 1024))

    @functools.cached_property
    def _lattice(self) -> Lattice:
        return Lattice(self.triangles, self.solids, self.body, self.cell)

    def _prepared(self, vertices: Floats, faces: Ints, radius: float) -> Ground:
        snap = (2.0 if radius else 1.5) * self.cell
        return Ground(vertices, faces, self.body.height, snap, self._workspace)


def _between(triangle: Floats, low: float, high: float) -> BaseGeometry:
    """From above, the part of a triangle between two heights."""
    points = [corner for corner in triangle if low <= corner[2] <= high]
    for (a, b), height in itertools.product(itertools.combinations(triangle, 2), (low, high)):
        if min(a[2], b[2]) < height < max(a[2], b[2]):
            points.append(a + (b - a) * (height - a[2]) / (b[2] - a[2]))
    return shapely.MultiPoint(np.array(points)[:, :2]).convex_hull
