"""The triangles that an agent of one radius can walk on, and obstacles cut out of them."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from ...common.checks import Floats, Ints
from .kernels import halfedges
from .kernels.cells import index_shapes
from .kernels.halfedges import PART, REMOVED, TWIN, UNLABELLED, WALL
from .shapes import polygons
from .triangles import triangulate

_CELLS_PER_TRIANGLE = 16.0


class Cut(NamedTuple):
    """Triangles that an obstacle touched, and those that tile what is left of them, with their boxes."""

    before: bytes
    after: Floats
    boxes: Floats


class Cutter:
    """An obstacle, grown by the mesh's radius. It remembers its last cut, which is the costly part."""

    def __init__(self, shape: BaseGeometry, mesh: "Mesh") -> None:
        self._shape, self._bounds = shape, shape.bounds
        shapely.prepare(shape)
        self.near_fixed = self.near(mesh.boxes)
        self._near = b""
        self._touched = np.empty(0, np.bool_)
        self._cut = Cut(b"", np.empty((0, 3, 2)), np.empty((4, 0)))

    def near(self, boxes: Floats) -> Any:
        x0, y0, x1, y1 = self._bounds
        return ((boxes[0] <= x1) & (boxes[1] <= y1) & (boxes[2] >= x0) & (boxes[3] >= y0)).nonzero()[0]

    def cut(self, near: Floats) -> tuple[Any, Cut]:
        """Which of these triangles the obstacle touches, and what replaces them."""
        if near.tobytes() != self._near:
            tiles: Any = shapely.polygons(near)
            self._near, self._touched = near.tobytes(), shapely.intersects(self._shape, tiles)
            if (before := near[self._touched].tobytes()) != self._cut.before:
                tiles = tiles[self._touched]
                region = shapely.union_all(tiles[shapely.area(tiles) > 0])
                after = triangulate(polygons(region.difference(self._shape)))
                self._cut = Cut(before, after, _boxes(after))
        return self._touched, self._cut


class Mesh:
    """The triangulation of a level's fixed walls."""

    def __init__(self, space: BaseGeometry, bounds: tuple[float, ...]) -> None:
        self._triangles = np.array(triangulate(space), order="C")
        self.boxes = _boxes(self._triangles)
        xy = self._triangles.reshape(-1, 2)
        links = np.full((len(xy), 4), UNLABELLED, np.int32)
        _connect(xy, links, np.arange(len(xy)))
        cells = index_shapes(self._triangles, bounds, _CELLS_PER_TRIANGLE)
        self.arrays: halfedges.Triangles = (xy, links, cells.frame, cells.starts, cells.items, len(self._triangles))

    def without(self, cutters: Iterable[Cutter]) -> halfedges.Triangles:
        """The arrays of this mesh with obstacles cut out, in order. Only triangles near them are redone."""
        removed = np.zeros(len(self._triangles), np.bool_)
        added, boxes = np.empty((0, 3, 2)), np.empty((4, 0))
        for cutter in cutters:
            old, new = cutter.near_fixed[~removed[cutter.near_fixed]], cutter.near(boxes)
            touched, cut = cutter.cut(np.concatenate([self._triangles[old], added[new]]))
            removed[old[touched[: len(old)]]] = True
            # A replacement that is itself replaced gets a box that nothing overlaps.
            boxes[0, new[touched[len(old) :]]] = np.inf
            added, boxes = np.concatenate([added, cut.after]), np.concatenate([boxes, cut.boxes], axis=1)
        added = added[boxes[0] < np.inf]
        if not removed.any():
            return self.arrays

        fixed_xy, fixed_links, *index = self.arrays
        xy = np.concatenate([fixed_xy, added.reshape(-1, 2)])
        links = np.concatenate([fixed_links, np.full((3 * len(added), 4), UNLABELLED, np.int32)])
        gone = (3 * np.flatnonzero(removed)[:, None] + np.arange(3)).ravel()
        links[gone, PART] = REMOVED
        rim = links[gone, TWIN]
        rim = rim[(rim != WALL) & (links[rim, PART] != REMOVED)]
        _connect(xy, links, np.concatenate([rim, np.arange(len(fixed_xy), len(xy))]))
        return (xy, links, *index)  # pyright: ignore[reportReturnType]


def _boxes(triangles: Floats) -> Floats:
    a, b, c = triangles.transpose(1, 2, 0)
    return np.concatenate([np.minimum(np.minimum(a, b), c), np.maximum(np.maximum(a, b), c)])


def _connect(xy: Floats, links: Ints, loose: Any) -> None:
    """Pair up the loose half-edges that run between the same two points, and label the mesh afresh."""
    a, b = xy[loose], xy[loose - loose % 3 + (loose + 1) % 3]
    forward = (a[:, 0] < b[:, 0]) | ((a[:, 0] == b[:, 0]) & (a[:, 1] < b[:, 1]))
    ends = np.where(forward[:, None], np.hstack([a, b]), np.hstack([b, a]))
    order = np.lexsort((forward, *ends.T))
    ends, forward, loose = ends[order], forward[order], loose[order]
    pairs = np.flatnonzero((ends[:-1] == ends[1:]).all(axis=1) & (forward[:-1] != forward[1:]))
    links[loose, TWIN] = WALL
    links[loose[pairs], TWIN], links[loose[pairs + 1], TWIN] = loose[pairs + 1], loose[pairs]
    halfedges.label(xy, links, np.empty(len(xy) // 3, np.int32))
