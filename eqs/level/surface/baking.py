"""The bake: from any heap of triangles to the surface that a body can walk on.

The level is sampled on a lattice, which does not mind gaps, overlaps or triangles that cross. Each radius keeps the
nodes that have room for it, and thins their triangles out.
"""

import math
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from ....common.checks import Floats, Ints, finite, number, one_of, positive
from ....common.errors import OutwitError
from ..kernels.halfedges import unite
from .kernels import thinning, voxels
from .kernels.voxels import EAST, NORTH
from .solids import Solids, normals_of

MAX_COLUMNS = 32_000_000
MAX_SPANS = 16_000_000
_CELLS_PER_HEIGHT, _FEWEST_CELLS_PER_HEIGHT = 16, 2
_USUAL_NODES = 1_000_000
_SAMPLES = 8
# A body steps over a gap that is narrower than this share of its height.
_CRACK = 1 / 8
# As rise over run. Stairs may be steeper than the slopes that a body can walk on.
_STEEPEST_STAIRS = 1.5
_ALL_ROUND, _DOWN = [(1, 0.1, 0), (-0.1, 1, 0), (-1, -0.1, 0), (0.1, -1, 0), (0.01, 0.02, 1)], (0, 0, -1)


@dataclass(frozen=True)
class Body:
    """Whom a level is baked for, in the level's units. `slope` is in degrees, and `up` is the number of an axis."""

    up: int
    height: float
    climb: float
    slope: float
    eye: float

    @classmethod
    def of(cls, up: Any, height: Any, climb: Any, slope: Any, eye: Any) -> Self:
        """From a caller's values. The step and the eyes are by default in proportion to the height."""
        axis = "xyz".index(one_of("y" if up is None else up, "up", ("y", "z")))
        height = positive(finite(2.0 if height is None else height, "height"), "height")
        climb = finite(0.45 * height if climb is None else climb, "climb", 0)
        if climb >= height:
            raise OutwitError(f"climb is {climb:g}, and must be less than the height, {height:g}. Lower it.")
        slope = number(45.0 if slope is None else slope, "slope, in degrees,", 0, 85)
        return cls(axis, height, climb, slope, number(0.8 * height if eye is None else eye, "eye", 0, height))

    def turned(self, points: Floats) -> Floats:
        """A copy with the height last, or the other way round."""
        return np.asarray(points, np.float64).take((0, 2, 1) if self.up == 1 else (0, 1, 2), axis=-1)


def no_ground(body: Body, triangles: Floats) -> OutwitError:
    size = " by ".join(f"{each:.4g}" for each in np.ptp(triangles, axis=(0, 1)))
    return OutwitError(
        f'The level has no ground that a body {body.height:g} high can walk on, with up="{"xyz"[body.up]}". It '
        f"measures {size}. The likely causes are the up axis and the scale: check up=, and height= in its units."
    )


def cell_for(triangles: Floats, body: Body, wanted: float | None) -> float:
    """The lattice's spacing. It has few binary digits, so that points on a line stay exactly on it."""
    turned = body.turned(triangles)
    (width, depth, _), facing = np.ptp(turned, axis=(0, 1)), normals_of(turned)[:, 2] / 2
    area = max(facing[facing > 0].sum(), -facing[facing < 0].sum())
    least = max(math.sqrt(width * depth / MAX_COLUMNS) * 1.2, (width + depth) / 20_000)
    if wanted is None:
        cell = body.height / _CELLS_PER_HEIGHT
        is_small = area / cell**2 < _USUAL_NODES / 8
        cell = max(cell / 2 if is_small else cell, math.sqrt(area / _USUAL_NODES), least)
        cell = min(cell, body.height / _FEWEST_CELLS_PER_HEIGHT)
    else:
        cell = number(wanted, "cell", body.height / 1000, body.height / _FEWEST_CELLS_PER_HEIGHT)
    if cell < least or area / cell**2 > MAX_SPANS / 2:
        raise _too_large(triangles, body, cell)
    digits, exponent = math.frexp(cell)
    return math.ldexp(math.floor(digits * 32) / 32, exponent)


def _too_large(triangles: Floats, body: Body, cell: float) -> OutwitError:
    size = " by ".join(f"{each:.4g}" for each in np.ptp(triangles, axis=(0, 1)))
    return OutwitError(
        f"The level measures {size}, which is past the limit of {MAX_SPANS // 2:,} cells of {cell:.3g} for a body "
        f"{body.height:g} high. Give height= in its units, leave out sky and scenery with nodes=, or widen cell=."
    )


class Lattice:
    """The places where the body can stand, and how much room each has."""

    def __init__(self, triangles: Floats, solids: Solids, body: Body, cell: float) -> None:
        self._body, self._cell = body, cell
        turned = body.turned(triangles)
        normals = normals_of(turned)
        steepest = math.radians(body.slope)
        are_flat = np.abs(normals[:, 2]) > (math.cos(steepest) - 1e-6) * np.linalg.norm(normals, axis=1)
        # Nodes are in the middles of columns, and on round numbers, where walls tend to be. The rim stays empty.
        self._corner = np.floor(turned.min(axis=(0, 1))[:2] / cell) - 2
        turned[:, :, :2] = turned[:, :, :2] / cell - self._corner + 0.5
        width, depth = (int(each) + 3 for each in turned.max(axis=(0, 1))[:2])
        room = min(int(np.abs(normals).sum() / cell**2 * 0.6) + 4 * len(turned), MAX_SPANS)
        # From one column to the next, the steepest slope is a step too.
        climb = min(max(body.climb, 1.5 * cell * math.tan(steepest)) * 1.0001, 0.99 * body.height)
        # A triangle fills each column that it touches, which closes one more.
        widest = math.ceil(_CRACK * body.height / cell) - 1
        while True:
            nexts, spans = np.full(room + width * depth, -1, np.int32), np.empty((room, 3))
            used = voxels.fill(turned, are_flat, width, nexts, spans, np.empty((5, 12, 3)))
            if used != voxels.FULL:
                used = voxels.cover_cracks(nexts, spans, used, width, body.height * 0.9999, climb, widest)
            if used != voxels.FULL:
                break
            if room == MAX_SPANS:
                raise _too_large(triangles, body, cell)
            room = min(4 * room, MAX_SPANS)
        places, gaps, around = np.empty((used, 2), np.int32), np.empty((used, 2)), np.full((used, 4), -1, np.int32)
        count = voxels.find_nodes(nexts, spans, width, body.height * 0.9999, climb, places, gaps, around)
        self._points: Any = np.column_stack([places[:count], gaps[:count, 0]])
        around = around[:count]
        rise = cell * max(math.tan(steepest), _STEEPEST_STAIRS)
        voxels.part_at_cliffs(gaps, around, climb, rise, round(body.height / 2 / cell))
        offsets = np.full((count, 2), 30_000, np.int32)
        voxels.mark_brinks(nexts, spans, width, body.height, climb, places[:count], gaps, offsets)
        voxels.measure_room(around, offsets)
        self._room = np.hypot(*offsets.T)
        self._squares = _squares(around)
        self._squares = self._squares[~self._are_sham(solids, float(np.ptp(triangles, axis=(0, 1)).max()))]

    def surface(self, radius: float) -> tuple[Floats, Ints]:
        """Vertices, with the height last, and anticlockwise faces."""
        count = len(self._points)
        nodes, twins = np.empty((2, 6 * len(self._squares)), np.int32)
        is_kept = self._room >= radius / self._cell - 0.25
        size = thinning.tile(self._squares, is_kept, nodes, twins, np.full((count, 4), -1, np.int32))
        nodes, twins = nodes[:size], twins[:size]
        fan, ring = np.empty((2, thinning.MOST_NEIGHBOURS + 1), np.int32)
        borders, live = np.empty((np.count_nonzero(twins < 0), 2), np.int32), np.arange(size // 3, dtype=np.int32)
        sheet = thinning.Sheet(self._points, nodes, twins, borders, fan, ring, self._body.height / 10)
        left = thinning.thin(sheet, live, np.zeros(count, np.int32))
        used, faces = np.unique(nodes.reshape(-1, 3)[live[:left]], return_inverse=True)
        return self._positions(used), faces.reshape(-1, 3).astype(np.int32)

    def _positions(self, nodes: Any) -> Floats:
        points = self._points[nodes]
        points[:, :2] = (points[:, :2] + self._corner) * self._cell
        return points

    def _are_sham(self, solids: Solids, reach: float) -> Any:
        """For each square, whether its island is inside a pillar or a wall, or on the back of a room's ceiling."""
        squares, islands, height = self._squares, np.arange(len(self._points), dtype=np.int32), self._body.height
        for corner in range(1, 4):
            unite(squares.take((0, corner), axis=1), islands)
        of_square = islands[squares[:, 0]]
        names, sizes = np.unique(of_square, return_counts=True)
        picks = (sizes.cumsum() - sizes)[:, None] + sizes[:, None] * (2 * np.arange(_SAMPLES) + 1) // (2 * _SAMPLES)
        feet = self._positions(squares[of_square.argsort(kind="stable")[picks.ravel()], 0])

        def facing(rise: float, way: tuple[float, float, float]) -> Any:
            """By island and sample, 1 where a ray meets the back of a triangle, -1 the front, and NaN none."""
            eyes, along = self._body.turned(feet + np.array([0, 0, rise * height])), self._body.turned(np.array(way))
            shares, normals = solids.first_hits(eyes, eyes + 2 * reach * along)
            return np.sign(shares * (normals @ along)).reshape(-1, _SAMPLES)

        is_buried = np.all([facing(0.5, way) > 0 for way in _ALL_ROUND], axis=(0, 2))
        is_ceiling = ((facing(0.5, _DOWN) > 0) & (facing(-1, _DOWN) < 0)).mean(axis=1) > 0.7
        # The largest may be a room that was modelled as a plain box, or belong to a level that is inside out.
        largest = sizes.max(initial=0)
        return np.isin(of_square, names[(is_buried & (sizes < largest / 2)) | (is_ceiling & (sizes < largest))])


def _squares(around: Ints) -> Ints:
    """Each four nodes that are joined in a ring, anticlockwise from the south-west."""
    east, north = around[:, EAST], around[:, NORTH]
    first = np.flatnonzero((east >= 0) & (north >= 0) & (north[east] >= 0) & (north[east] == east[north]))
    return np.column_stack([first, east[first], north[east[first]], north[first]]).astype(np.int32)
