"""One walkable surface, prepared for questions. Points here have their height last."""

import functools
import math
from collections.abc import Iterable
from typing import Any

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from ....common.checks import Bools, Floats, Ints
from ..floods import NO_GUIDE
from ..kernels import halfedges
from ..kernels.cells import index_shapes
from ..kernels.halfedges import PART, TWIN, UNLABELLED, WALL, following
from ..kernels.merging import COLUMNS, as_polygons, merge
from ..kernels.placing import OUT_OF_MEMORY
from ..paths import Workspace
from ..pockets import mark_pockets
from ..shapes import polygons
from ..triangles import triangulate
from .kernels import searching, walking
from .solids import normals_of

_CELLS_PER_TRIANGLE = 8.0
# Paths run along borders and touch their corners. A line may reach this share of the room past one.
_GRAZE = 1e-3


class Ground:
    """Anticlockwise faces, joined where they share two vertices. Floors are at least `room` apart.

    A point that is within `snap` of its border counts as on it.
    """

    def __init__(self, vertices: Floats, faces: Ints, room: float, snap: float, workspace: Workspace) -> None:
        self.vertices, self.faces, self.room, self.snap, self._workspace = vertices, faces, room, snap, workspace
        self._corners = vertices[faces.ravel()]
        xy, heights = self._corners[:, :2].copy(), self._corners[:, 2].copy()
        self._links = links = np.full((len(xy), COLUMNS), UNLABELLED, np.int32)
        links[:, TWIN] = _twins(faces.ravel().astype(np.int64))
        halfedges.label(xy, links)
        merge(xy, links, np.arange(len(xy)))
        mark_pockets(links)
        bounds = (*xy.min(axis=0), *xy.max(axis=0)) if len(xy) else (0.0, 0.0, 1.0, 1.0)
        cells = index_shapes(xy.reshape(-1, 3, 2), bounds, _CELLS_PER_TRIANGLE)
        self._arrays: walking.Arrays = xy, heights, links, cells.frame, cells.starts, cells.items, room
        self._polygons = as_polygons(xy, links)

    @functools.cached_property
    def borders(self) -> tuple[Floats, Floats, Ints]:
        """The start and end of each edge that has the ground only on its left, and the part that it bounds."""
        edges = np.flatnonzero(self._links[:, TWIN] == WALL)
        return self._corners[edges], self._corners[following(edges)], self._links[edges, PART]

    def place(self, points: Floats, reach: float | None = None, drop: float | None = None) -> tuple[Floats, Ints]:
        """Where each point is on the surface, and its triangle or -1."""
        places, homes = points.copy(), np.empty(len(points), np.int32)
        reach, drop = self.snap if reach is None else float(reach), self.room if drop is None else float(drop)
        walking.place_all(self._arrays, places, reach, drop, False, homes)
        return places, homes

    def parts(self, points: Floats) -> Ints:
        """A number that points share if there is a way between them, or -1."""
        homes = self.place(points)[1]
        homes[homes >= 0] = self._links[3 * homes[homes >= 0], PART]
        return homes

    def to_border(self, points: Floats) -> Floats:
        """The distance to the nearest border at about the height of each point."""
        places, homes = points.copy(), np.empty(len(points), np.int32)
        walking.place_all(self._arrays, places, math.inf, 0.75 * self.room, True, homes)
        return np.where(homes < 0, math.inf, np.hypot(*(places - points).T[:2]))

    def floors_at(self, points: Floats) -> tuple[Ints, Floats]:
        """The rows of the points, and the places above and below them."""
        count = 2 * len(points)
        while True:
            rows, heights = np.empty(count, np.int32), np.empty(count)
            if (count := walking.list_floors(self._arrays, points, rows, heights)) <= len(rows):
                break
        places = points[rows[:count]]
        places[:, 2] = heights[:count]
        return rows[:count], places

    def slide(self, starts: Floats, ends: Floats, reach: float, slip: float = 0.0) -> tuple[Floats, Bools]:
        """Where bodies end up, and which of them were on this surface at all. They go round corners within `slip`."""
        places, homes = self.place(starts, reach)
        walking.move_all(self._arrays, places, homes, ends, float(slip), np.empty(len(homes)))
        return places, homes >= 0

    def are_straight(self, starts: Floats, ends: Floats, slack: float | None = None) -> Bools:
        """Whether a straight walk leads from each start to its end, on that one's floor, give or take `slack`."""
        (places, homes), (goals, goal_homes) = self.place(starts, slack), self.place(ends, slack)
        strays, slack = np.empty(len(homes)), _GRAZE * self.room if slack is None else slack
        walking.move_all(self._arrays, places, homes, goals, 2 * slack, strays)
        return (strays <= slack) & (goal_homes >= 0) & (np.abs(places[:, 2] - goals[:, 2]) < self.room / 2)

    def search(self, start: Floats, goals: Floats, limit: float) -> tuple[Floats, Floats]:
        """The length of the way to each goal, and the corners of the last."""
        scratch, size = self._workspace.scratch, len(self._links)
        if scratch.half_edges < size or scratch.targets < len(goals):
            scratch.make_room(size, len(goals))
        lengths, corners = np.empty(len(goals)), np.empty(size, np.int32)
        while True:
            count = searching.find_ways(
                self._arrays, self._polygons, scratch.memory, NO_GUIDE, start, goals, self.snap, float(limit),
                lengths, corners,
            )  # fmt: skip
            if count != OUT_OF_MEMORY:
                return lengths, self._corners[corners[:count][::-1]]
            scratch.grow()

    def without(self, holes: Iterable[tuple[BaseGeometry, float, float]]) -> "Ground":
        """Less some shapes, each on the triangles whose part in it reaches between two heights."""
        triangles = self._corners.reshape(-1, 3, 3)
        lows, highs = triangles.min(axis=1), triangles.max(axis=1)
        is_kept, added = np.ones(len(triangles), np.bool_), triangles[:0]
        for shape, low, high in holes:
            x0, y0, x1, y1 = shape.bounds
            near = np.flatnonzero(is_kept & (highs[:, 0] >= x0) & (lows[:, 0] <= x1))
            near = near[((highs[near] >= (x0, y0, low)) & (lows[near] <= (x1, y1, high))).all(axis=1)]
            is_kept[near], added = False, _cut(np.concatenate([added, triangles[near]]), shape, low, high)
        vertices, faces = welded(np.concatenate([triangles[is_kept], added]), self.room)
        return Ground(vertices, faces, self.room, self.snap, self._workspace)


def _cut(triangles: Floats, shape: BaseGeometry, low: float, high: float) -> Floats:
    """Each is cut alone, since their union could lie above itself. `welded` joins the crossings up again."""
    x0, y0, x1, y1 = shape.bounds
    overlap = (triangles.max(axis=1) >= (x0, y0, low)) & (triangles.min(axis=1) <= (x1, y1, high))
    near = np.flatnonzero(overlap.all(axis=1))
    tiles: Any = shapely.polygons(triangles[near, :, :2])
    inside, owners = shapely.get_coordinates(shapely.intersection(tiles, shape), return_index=True)
    heights = _heights_on(triangles[near[owners]], inside)
    cut = np.intersect1d(owners[heights >= low], owners[heights <= high])
    pieces = [np.delete(triangles, near[cut], axis=0)]
    for tile, triangle in zip(tiles[cut], triangles[near[cut]], strict=True):
        flat = triangulate(polygons(tile.difference(shape))).reshape(-1, 2)
        pieces.append(np.column_stack([flat, _heights_on(triangle[None], flat)]).reshape(-1, 3, 3))
    triangles = np.concatenate(pieces)
    return triangles[normals_of(triangles)[:, 2] > 0]


def welded(triangles: Floats, room: float) -> tuple[Floats, Ints]:
    """Vertices and anticlockwise faces. Corners are one if they all but share a ground position, on one floor."""
    corners = triangles.reshape(-1, 3)
    # An odd grain keeps round numbers away from where rounding changes its mind.
    keys = np.round(corners[:, :2] / (room * 1.2345e-6))
    order = np.lexsort((corners[:, 2], *keys.T))
    is_new = np.ones(len(order), np.bool_)
    is_new[1:] = np.diff(keys[order], axis=0).any(axis=1) | (np.diff(corners[order, 2]) > room / 4)
    faces = np.empty(len(order), np.int32)
    faces[order] = is_new.cumsum() - 1
    vertices, faces = corners[order[is_new]], faces.reshape(-1, 3)
    areas = normals_of(vertices[faces])[:, 2]
    faces = np.where(areas[:, None] > 0, faces, faces[:, ::-1])[areas != 0]
    names = np.sort(faces, axis=1).view(f"V{3 * faces.itemsize}")
    return vertices, faces[np.sort(np.unique(names, return_index=True)[1])]


def _heights_on(triangles: Floats, points: Floats) -> Floats:
    corner = triangles[:, 0]
    normals = normals_of(triangles)
    heights = corner[:, 2] - ((points - corner[:, :2]) * normals[:, :2]).sum(axis=1) / normals[:, 2]
    return heights.clip(triangles[:, :, 2].min(axis=1), triangles[:, :, 2].max(axis=1))


def _twins(starts: Any) -> Any:
    """An edge that more than two faces share joins only two of them."""
    ends = starts[following(np.arange(len(starts)))]
    keys, firsts = np.unique(starts << 32 | ends, return_index=True)
    wanted = (ends << 32 | starts)[firsts]
    found = keys.searchsorted(wanted).clip(max=len(keys) - 1)
    twins = np.full(len(starts), WALL)
    twins[firsts] = np.where(keys[found] == wanted, firsts[found], WALL)
    return twins
