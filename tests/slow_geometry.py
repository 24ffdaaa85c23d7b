"""Slow, obvious twins of the geometry kernels, on shapely and exact fractions, and levels to try them on."""

import itertools
import math
from fractions import Fraction

import numpy as np
import shapely
import shapely.affinity
from scipy.sparse.csgraph import dijkstra

from outwit import eqs


def exact_side(a, b, p):
    ax, ay, bx, by, x, y = map(Fraction, (*a, *b, *p))
    value = (bx - ax) * (y - ay) - (by - ay) * (x - ax)
    return (value > 0) - (value < 0)


class SlowLevel:
    def __init__(self, bounds, obstacles):
        self.space = shapely.box(*bounds).difference(shapely.union_all(obstacles))
        shapely.prepare(self.space)
        rings = shapely.get_rings(shapely.get_parts(self.space))
        vertices = [point for ring in rings for point in ring.coords[:-1]]
        self.corners = sorted(set(vertices))
        self.pinches = {point: self.fans_at(point) for point in self.corners if vertices.count(point) > 1}

    def fans_at(self, point):
        """The separate wedges of open space at a point where walls meet."""
        around = shapely.Point(point).buffer(1e-4)
        return list(shapely.get_parts(self.space.intersection(around)))

    def fan(self, pinch, toward):
        step = np.subtract(toward, pinch)
        probe = shapely.Point(pinch + step / np.hypot(*step) * 5e-5)
        return int(np.argmin([probe.distance(fan) for fan in self.pinches[pinch]]))

    def sees(self, a, b):
        a, b = tuple(a), tuple(b)
        if not self.space.covers(shapely.Point(a) if a == b else shapely.LineString([a, b])):
            return False
        passed = [p for p in self.pinches if min(a, b) < p < max(a, b) and exact_side(a, b, p) == 0]
        return all(self.fan(pinch, a) == self.fan(pinch, b) for pinch in passed)

    def nearly_sees(self, a, b):
        return shapely.LineString([a[:2], b[:2]]).difference(self.space.buffer(1e-9)).length < 1e-9

    def path_lengths(self, start, goals):
        """Dijkstra over the visibility graph."""
        graph = self._graph([start, *goals])
        graph[1 : len(goals) + 1] = np.inf  # a way may end at a goal, but not pass through one
        return dijkstra(np.where(np.isinf(graph), 0, graph), indices=0)[1 : len(goals) + 1]

    def table(self, points):
        """The lengths between all of some points, none of which is at a pinch."""
        graph = self._graph(points)
        return dijkstra(np.where(np.isinf(graph), 0, graph), indices=range(len(points)))[:, : len(points)]

    def _graph(self, points):
        """A pinch is one node per fan."""
        nodes = [(tuple(point), None) for point in points]
        for corner in self.corners:
            fans = range(len(self.pinches[corner])) if corner in self.pinches else [None]
            nodes += [(corner, fan) for fan in fans]
        graph = np.full((len(nodes), len(nodes)), np.inf)
        for (i, (a, a_fan)), (j, (b, b_fan)) in itertools.combinations(enumerate(nodes), 2):
            if a == b and a_fan is not None and b_fan is not None:
                continue
            in_fans = a == b or all(f is None or self.fan(p, q) == f for p, f, q in ((a, a_fan, b), (b, b_fan, a)))
            if in_fans and self.sees(a, b):
                graph[i, j] = graph[j, i] = max(math.dist(a, b), 1e-7 if a == b else 0)
        return graph


def tile_level(rng, size=7):
    """Cells at random: full of collinear walls, sealed rooms and corners that touch."""
    cells = np.argwhere(rng.random((size, size)) < rng.uniform(0.15, 0.45))
    return (0, 0, size, size), [shapely.box(x, y, x + 1, y + 1) for y, x in cells]


def lattice_level(rng, size=8):
    """Triangles with whole coordinates that only touch, so that every answer is exact."""
    kept = []
    for _ in range(14):
        triangle = shapely.Polygon(rng.integers(0, size - 2, 2) + rng.integers(0, 4, (3, 2)))
        if triangle.area and all(triangle.intersection(other).area == 0 for other in kept):
            kept.append(triangle)
    return (0, 0, size, size), kept


def rotated_level(rng, size=8):
    boxes = [shapely.box(x, y, x + w, y + h) for x, y, w, h in rng.random((7, 4)) * [size, size, 3, 1] + 0.1]
    return (0, 0, size, size), [shapely.affinity.rotate(box, rng.uniform(0, 180)) for box in boxes]


def awkward_points(rng, slow, count):
    """Wall corners, points on the half grid, and points anywhere."""
    size = slow.space.bounds[2] if not slow.space.is_empty else 1
    corners = np.array(slow.corners)[rng.integers(len(slow.corners), size=count)]
    points = np.concatenate([corners, rng.integers(0, 2 * size + 1, (count, 2)) / 2, rng.random((count, 2)) * size])
    return rng.permutation(points)[:count]


def pillar_field(seed=0, count=29, size=40):
    centres = np.random.default_rng(seed).uniform(2, size - 2, (count, 2))
    return eqs.Level((0, 0, size, size), [shapely.Point(c).buffer(1.2, quad_segs=3) for c in centres])
