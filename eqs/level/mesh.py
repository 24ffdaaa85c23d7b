"""The triangles that an agent of one radius can walk on, and obstacles cut out of them."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from ...common.checks import Bools, Floats, Ints
from .kernels import halfedges
from .kernels.cells import index_shapes
from .kernels.halfedges import CORNER, PART, REMOVED, TWIN, UNLABELLED, WALL, following
from .kernels.merging import COLUMNS, POLYGON, as_polygons, merge
from .kernels.placing import MeshArrays
from .pockets import mark_pockets, open_pockets
from .shapes import polygons
from .triangles import triangulate

_CELLS_PER_TRIANGLE = 16.0
_TRIANGLES_PER_PART = 64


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
    """The triangulation of a level's fixed walls, merged into convex polygons.

    Its PARTs are small, and a table tells which of them are connected. So an obstacle relabels only those that it cuts.
    """

    def __init__(self, space: BaseGeometry, bounds: tuple[float, ...]) -> None:
        self._triangles = np.array(triangulate(space), order="C")
        self.boxes = _boxes(self._triangles)
        xy, everything = self._triangles.reshape(-1, 2), np.arange(len(self._triangles))
        links = np.full((len(xy), COLUMNS), UNLABELLED, np.int32)
        _connect(xy, links, np.arange(len(xy)))
        links[:, CORNER] = -1
        halfedges.label_corners(xy, links, np.flatnonzero(links[:, TWIN] == WALL))
        merge(xy, links, _half_edges_of(everything))
        mark_pockets(links)
        self._part_count, borders = _label_parts(links, everything, 0)
        self._borders = np.unique(borders.view(np.int64)).view(np.int32).reshape(-1, 2)
        self._part_of, self._polygon_of = links[::3, PART].astype(np.intp), links[::3, POLYGON].astype(np.intp)
        self._index = (*index_shapes(self._triangles, bounds, _CELLS_PER_TRIANGLE), len(self._triangles))
        self.arrays = self._arrays(xy, links, self._part_count, self._borders)

    def without(self, cutters: Iterable[Cutter]) -> MeshArrays:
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
        return self._replacing(removed, added[boxes[0] < np.inf]) if removed.any() else self.arrays

    def _replacing(self, is_removed: Bools, added: Floats) -> MeshArrays:
        (fixed_xy, fixed_links), removed = self.arrays[0][:2], np.flatnonzero(is_removed)
        xy = np.concatenate([fixed_xy, added.reshape(-1, 2)])
        links = np.concatenate([fixed_links, np.full((3 * len(added), COLUMNS), UNLABELLED, np.int32)])
        new, gone = np.arange(len(is_removed), len(is_removed) + len(added)), _half_edges_of(removed)
        open_pockets(links, self._polygon_of[removed])
        links[gone, PART] = REMOVED
        rim = links[gone, TWIN]
        rim = rim[(rim != WALL) & (links[rim, PART] != REMOVED)]
        loose = np.concatenate([rim, _half_edges_of(new)])
        _connect(xy, links, loose)
        links[len(fixed_links) :, CORNER] = -1
        halfedges.label_corners(xy, links, np.concatenate([loose, following(rim)]))

        _, broken = _sharing(self._polygon_of, len(fixed_links), removed)
        merge(xy, links, _half_edges_of(np.concatenate([broken, new])))

        is_cut, stale = _sharing(self._part_of, self._part_count, removed)
        links[3 * stale, PART] = UNLABELLED
        count, borders = _label_parts(links, np.concatenate([stale, new]), self._part_count)
        kept = self._borders[~(is_cut[self._borders[:, 0]] | is_cut[self._borders[:, 1]])]
        return self._arrays(xy, links, count, np.concatenate([kept, borders]))

    def _arrays(self, xy: Floats, links: Ints, part_count: int, borders: Ints) -> MeshArrays:
        regions = np.arange(part_count, dtype=np.int32)
        halfedges.unite(borders, regions)
        return (xy, links, *self._index), as_polygons(xy, links), regions


def _boxes(triangles: Floats) -> Floats:
    a, b, c = triangles.transpose(1, 2, 0)
    return np.concatenate([np.minimum(np.minimum(a, b), c), np.maximum(np.maximum(a, b), c)])


def _half_edges_of(triangles: Any) -> Any:
    return (3 * triangles[:, None] + np.arange(3)).ravel()


def _sharing(group_of: Any, group_count: int, triangles: Any) -> tuple[Bools, Any]:
    """Which groups some triangles are in, and the other triangles of those."""
    is_shared = np.zeros(group_count, np.bool_)
    is_shared[group_of[triangles]] = True
    is_other = is_shared.take(group_of)
    is_other[triangles] = False
    return is_shared, is_other.nonzero()[0]


def _label_parts(links: Ints, triangles: Any, first: int) -> tuple[int, Ints]:
    """Gives the number after the last new part, and the pairs of parts that meet at these triangles."""
    count = halfedges.label_parts(links, triangles, first, np.empty(_TRIANGLES_PER_PART, np.int32))
    own = _half_edges_of(triangles)
    twins = links[own, TWIN]
    here, there = links[own, PART], links[twins, PART]
    meet = (twins != WALL) & (here != there)
    return count, np.column_stack([here[meet], there[meet]])


def _connect(xy: Floats, links: Ints, loose: Any) -> None:
    """Pair up the loose half-edges that run between the same two points."""
    a, b = xy[loose], xy[following(loose)]
    forward = (a[:, 0] < b[:, 0]) | ((a[:, 0] == b[:, 0]) & (a[:, 1] < b[:, 1]))
    ends = np.where(forward[:, None], np.hstack([a, b]), np.hstack([b, a]))
    order = np.lexsort((forward, *ends.T))
    ends, forward, loose = ends[order], forward[order], loose[order]
    pairs = np.flatnonzero((ends[:-1] == ends[1:]).all(axis=1) & (forward[:-1] != forward[1:]))
    links[loose, TWIN] = WALL
    links[loose[pairs], TWIN], links[loose[pairs + 1], TWIN] = loose[pairs + 1], loose[pairs]
