"""Cutting shapes out of a surface. Points here have their height last."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from ....common.checks import Floats, Ints
from ..shapes import polygons
from ..triangles import triangulate
from .solids import normals_of
from .welding import joined_corners, sound_faces

_REMEMBERED = 20_000


class Hole(NamedTuple):
    """A shape, which is cut from the triangles whose part in it reaches between two heights."""

    shape: BaseGeometry
    low: float
    high: float


class Cutter:
    """It remembers what is left of each triangle, since a door that opens leaves the other holes as they were."""

    def __init__(self, vertices: Floats, faces: Ints, room: float) -> None:
        self._vertices, self._faces, self._room = vertices, faces, room
        self._triangles = vertices[faces]
        self._lows, self._highs = self._triangles.min(axis=1), self._triangles.max(axis=1)
        self._met: dict[Any, list[int]] = {}
        self._left: dict[Any, Floats] = {}

    def without(self, holes: Iterable[Hole]) -> tuple[Floats, Ints]:
        """Vertices and faces."""
        if len(self._met) + len(self._left) > _REMEMBERED:
            self._met, self._left = {}, {}
        by_face: dict[int, dict[Any, Hole]] = defaultdict(dict)
        for hole in holes:
            key = hole.shape.wkb, hole.low, hole.high
            for face in self._faces_in(hole, key):
                by_face[face][key] = hole
        if not by_face:
            return self._vertices, self._faces
        pieces = np.concatenate([self._left_of(*each) for each in by_face.items()])
        # The pieces join the rest of the surface at the vertices of the faces that they replace.
        old = np.unique(self._faces[list(by_face)])
        added, numbers = joined_corners(np.vstack([self._vertices[old], pieces.reshape(-1, 3)]), self._room)
        names = np.arange(len(added), dtype=np.int32) + np.int32(len(self._vertices))
        names[numbers[: len(old)]] = old
        vertices = np.vstack([self._vertices, added])
        faces = sound_faces(vertices, names[numbers[len(old) :]].reshape(-1, 3))
        return vertices, np.vstack([np.delete(self._faces, list(by_face), axis=0), faces])

    def _faces_in(self, hole: Hole, key: Any) -> list[int]:
        if (found := self._met.get(key)) is None:
            x0, y0, x1, y1 = hole.shape.bounds
            near = np.flatnonzero((self._highs[:, 0] >= x0) & (self._lows[:, 0] <= x1))
            near = near[((self._highs[near] >= (x0, y0, hole.low)) & (self._lows[near] <= (x1, y1, hole.high))).all(1)]
            found = self._met[key] = near[_rows_in(self._triangles[near], hole)].tolist()
        return found

    def _left_of(self, face: int, holes: dict[Any, Hole]) -> Floats:
        if (pieces := self._left.get(key := (face, *holes))) is None:
            # Each triangle is cut alone, since a union of several could lie above itself.
            triangle = self._triangles[[face]]
            shapes = shapely.union_all([each.shape for each in holes.values()])
            flat = triangulate(polygons(shapely.Polygon(triangle[0, :, :2]).difference(shapes))).reshape(-1, 2)
            pieces = np.column_stack([flat, _heights_on(triangle, flat)]).reshape(-1, 3, 3)
            pieces = self._left[key] = pieces[normals_of(pieces)[:, 2] > 0]
        return pieces


def _rows_in(triangles: Floats, hole: Hole) -> Any:
    tiles: Any = shapely.polygons(triangles[:, :, :2])
    inside, owners = shapely.get_coordinates(shapely.intersection(tiles, hole.shape), return_index=True)
    heights = _heights_on(triangles[owners], inside)
    return np.intersect1d(owners[heights >= hole.low], owners[heights <= hole.high])


def _heights_on(triangles: Floats, points: Floats) -> Floats:
    corner = triangles[:, 0]
    normals = normals_of(triangles)
    heights = corner[:, 2] - ((points - corner[:, :2]) * normals[:, :2]).sum(axis=1) / normals[:, 2]
    return heights.clip(triangles[:, :, 2].min(axis=1), triangles[:, :, 2].max(axis=1))
