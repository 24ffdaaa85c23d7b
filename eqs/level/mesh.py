"""The triangles that an agent of one radius can walk on, and obstacles cut out of them."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from ...common.checks import Bools, Floats, Ints
from .copies import Copier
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
        strip = ((boxes[0] <= x1) & (boxes[2] >= x0)).nonzero()[0]
        return strip[(boxes[1, strip] <= y1) & (boxes[3, strip] >= y0)]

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


class _Groups:
    """Triangles or half-edges, given the group of each."""

    def __init__(self, groups: Any) -> None:
        self.of = np.array(groups, np.int32)
        self._order = self.of.argsort(kind="stable")
        self._starts = np.append(0, np.bincount(self.of).cumsum())

    def fellows(self, members: Any) -> Any:
        """All that share a group with any of these."""
        groups, starts = sorted(set(self.of[members].tolist())), self._starts.data
        return np.concatenate([self._order[starts[each] : starts[each + 1]] for each in groups])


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
        self._borders = np.unique(borders[borders[:, 0] < borders[:, 1]].view(np.int64)).view(np.int32).reshape(-1, 2)
        self._parts, self._polygons = _Groups(links[::3, PART]), _Groups(links[::3, POLYGON])
        self._vertices = _Groups(np.unique(xy.view(np.complex128)[:, 0], return_inverse=True)[1])
        self._copier = Copier(xy, links)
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
        fixed, removed = 3 * len(is_removed), is_removed.nonzero()[0]
        new, gone = np.arange(len(is_removed), len(is_removed) + len(added)), _half_edges_of(removed)
        with self._copier.copy(3 * len(added)) as (xy, links, changed):
            xy[fixed:], links[fixed:] = added.reshape(-1, 2), UNLABELLED
            changed += open_pockets(links, self._polygons.of[removed]), self._vertices.fellows(gone)
            links[gone, PART], links[fixed:, CORNER] = REMOVED, -1
            rim = links[gone, TWIN]
            rim = rim[(rim != WALL) & (links[rim, PART] != REMOVED)]
            loose = np.concatenate([rim, np.arange(fixed, len(xy))])
            _connect(xy, links, loose)
            halfedges.label_corners(xy, links, np.concatenate([loose, following(rim)]))

            broken = self._polygons.fellows(removed)
            changed.append(unmerged := _half_edges_of(np.concatenate([broken[~is_removed[broken]], new])))
            merge(xy, links, unmerged)

            stale = self._parts.fellows(removed)
            changed.append(_half_edges_of(stale))
            stale = stale[~is_removed[stale]]
            links[3 * stale, PART] = UNLABELLED
            count, borders = _label_parts(links, np.concatenate([stale, new]), self._part_count)
        is_cut = np.zeros(self._part_count, np.bool_)
        is_cut[self._parts.of[removed]] = True
        are_cut = is_cut.take(self._borders)
        kept = self._borders.compress(~(are_cut[:, 0] | are_cut[:, 1]), axis=0)
        return self._arrays(xy, links, count, np.concatenate([kept, borders]))

    def _arrays(self, xy: Floats, links: Ints, part_count: int, borders: Ints) -> MeshArrays:
        regions = np.arange(part_count, dtype=np.int32)
        halfedges.unite(borders, regions)
        return (xy, links, *self._index), as_polygons(xy, links), regions


def _boxes(triangles: Floats) -> Floats:
    a, b, c = triangles.transpose(1, 2, 0)
    return np.ascontiguousarray(np.concatenate([np.minimum(np.minimum(a, b), c), np.maximum(np.maximum(a, b), c)]))


def _half_edges_of(triangles: Any) -> Any:
    return (3 * triangles[:, None] + np.arange(3)).ravel()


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
    # Points sort many times faster as complex numbers than as rows.
    points = xy.view(np.complex128)[:, 0]
    a, b = points[loose], points[following(loose)]
    forward, low, high = a < b, np.minimum(a, b), np.maximum(a, b)
    order = np.lexsort((forward, low, high))
    low, high, forward, loose = low[order], high[order], forward[order], loose[order]
    pairs = ((low[:-1] == low[1:]) & (high[:-1] == high[1:]) & (forward[:-1] != forward[1:])).nonzero()[0]
    links[loose, TWIN] = WALL
    links[loose[pairs], TWIN], links[loose[pairs + 1], TWIN] = loose[pairs + 1], loose[pairs]
