"""One walkable surface, prepared for questions. Points here have their height last."""

import functools
import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from ....common.checks import Bools, Floats, Ints
from ..floods import NO_GUIDE
from ..kernels import halfedges
from ..kernels.cells import index_shapes
from ..kernels.halfedges import PART, TWIN, UNLABELLED, WALL, following
from ..kernels.merging import COLUMNS, as_polygons, merge
from ..kernels.placing import OUT_OF_MEMORY
from ..paths import Workspace
from ..pockets import mark_pockets
from .cutting import Cutter, Hole
from .kernels import searching, walking

# For each triangle. A surface that is cut during the game has a coarser grid, which is quicker to make.
_CELLS, _CELLS_WHEN_CUT = 8.0, 2.0
# Paths run along borders and touch their corners. A line may reach this share of the room past one.
_GRAZE = 1e-3


class Ground:
    """Anticlockwise faces, joined where they share two vertices. Floors are at least `room` apart.

    A point that is within `snap` of its border counts as on it.
    """

    def __init__(
        self, vertices: Floats, faces: Ints, room: float, snap: float, workspace: Workspace, density: float = _CELLS
    ) -> None:
        self.vertices, self.faces, self.room, self.snap, self._workspace = vertices, faces, room, snap, workspace
        self._corners = vertices[faces.ravel()]
        xy, heights = self._corners[:, :2].copy(), self._corners[:, 2].copy()
        self._links = links = np.full((len(xy), COLUMNS), UNLABELLED, np.int32)
        links[:, TWIN] = _twins(faces.ravel().astype(np.int64))
        halfedges.label(xy, links)
        merge(xy, links, np.arange(len(xy)))
        mark_pockets(links)
        bounds = (*xy.min(axis=0), *xy.max(axis=0)) if len(xy) else (0.0, 0.0, 1.0, 1.0)
        cells = index_shapes(xy.reshape(-1, 3, 2), bounds, density)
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

    def without(self, holes: Iterable[Hole]) -> "Ground":
        vertices, faces = self._cutter.without(holes)
        if faces is self.faces:
            return self
        return Ground(vertices, faces, self.room, self.snap, self._workspace, _CELLS_WHEN_CUT)

    @functools.cached_property
    def _cutter(self) -> Cutter:
        return Cutter(self.vertices, self.faces, self.room)


def _twins(starts: Any) -> Any:
    """An edge that more than two faces share joins only two of them."""
    ends = starts[following(np.arange(len(starts)))]
    # The two directions of an edge differ in the last bit alone, so they are sorted side by side.
    keys = np.minimum(starts, ends) << 32 | np.maximum(starts, ends) << 1 | (starts < ends)
    keys, firsts = np.unique(keys, return_index=True)
    pairs = np.flatnonzero(keys[:-1] ^ keys[1:] == 1)
    twins = np.full(len(starts), WALL)
    twins[firsts[pairs]], twins[firsts[pairs + 1]] = firsts[pairs + 1], firsts[pairs]
    return twins
