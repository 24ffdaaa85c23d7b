"""The prepared geometry behind a level: the fixed part, which its variants share, and their overlays."""

import functools
from collections.abc import Sequence

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from ...common.checks import Point
from .kernels import sight
from .mesh import Cutter, Mesh
from .parts import Overlay
from .paths import Workspace
from .shapes import grow, polygons, shrink
from .walls import Walls

# Radii shrink by this share, so that a gap exactly as wide as an agent stays open.
_SQUEEZE = 1e-9


class Terrain:
    """Everything that is computed from the bounds and the fixed walls."""

    def __init__(self, bounds: tuple[float, float, float, float], obstacles: BaseGeometry) -> None:
        self.bounds = bounds
        self.obstacles = obstacles
        self.box = shapely.box(*bounds)
        self.space = polygons(self.box.difference(obstacles))
        self.walls = Walls(self.space, bounds)
        self.slack = 1e-10 * float(np.abs(bounds).max())
        self.least_radius = 1e3 * self.slack
        self.workspace = Workspace()
        self._meshes: dict[float, Mesh] = {}
        self._spaces: dict[float, BaseGeometry] = {}

    @property
    def fingerprint(self) -> bytes:
        """What a save knows it again by."""
        return self.obstacles.wkb

    def is_open(self, point: Point) -> bool:
        return sight.line_is_clear(self.walls.edges, point[0], point[1], point[0], point[1])

    def space_for(self, radius: float) -> BaseGeometry:
        """Where the centre of a body may be."""
        if radius not in self._spaces:
            # To blunt corners by a hair would shorten no path, and double the work of a search.
            self._spaces[radius] = shrink(self.space, radius * (1 - _SQUEEZE), blunts=radius > self.least_radius)
        return self._spaces[radius]

    def mesh(self, radius: float) -> Mesh:
        if radius not in self._meshes:
            self._meshes[radius] = Mesh(self.space_for(radius), self.bounds)
        return self._meshes[radius]

    @functools.cached_property
    def wall_parts(self) -> shapely.STRtree:
        return shapely.STRtree(shapely.get_parts(self.obstacles))

    def layers(self, overlays: Sequence["PreparedOverlay"]) -> tuple[Walls, ...]:
        """The fixed walls, and the edges of some overlays alone if there are any."""
        if not overlays:
            return (self.walls,)
        shapes = [overlay.sealed for overlay in overlays]
        blocked = shapely.disjoint_subset_union_all(shapes) if len(shapes) > 1 else shapes[0]
        return self.walls, Walls(polygons(self.box.difference(blocked)), self.bounds)


class PreparedOverlay:
    """An overlay with the geometry derived from it, which outlives changes to other overlays."""

    def __init__(self, overlay: Overlay, terrain: Terrain) -> None:
        self.overlay, self._terrain = overlay, terrain
        self._cutters: dict[float, Cutter] = {}
        # A line along the seam between a door and its frame touches each and crosses neither. With the
        # nearby fixed walls joined on, the seam is inside one solid.
        self.sealed = overlay.shape
        if len(touching := terrain.wall_parts.geometries[terrain.wall_parts.query(overlay.shape)]):
            surroundings = grow(overlay.shape.envelope, overlay.shape.length / 64).envelope
            stubs = shapely.intersection(touching, surroundings)
            self.sealed = polygons(shapely.union_all([overlay.shape, *stubs]))

    def grown(self, radius: float) -> BaseGeometry:
        return grow(self.overlay.shape, radius * (1 - _SQUEEZE))

    def cutter(self, radius: float) -> Cutter:
        if radius not in self._cutters:
            self._cutters[radius] = Cutter(self.grown(radius), self._terrain.mesh(radius))
        return self._cutters[radius]
