"""A slow, obvious twin of paths with costs, on shapely and scipy, and levels to try them on."""

import itertools
import math

import numpy as np
import shapely
import shapely.affinity
from scipy.sparse import coo_array
from scipy.sparse.csgraph import dijkstra

from outwit import eqs
from outwit.eqs.level import costs

HAIR = 1e-7
SIZE = 60


def walkable(level, radius):
    """Where the centre of a walker may be."""
    return level.navigator.space(eqs.Walker(radius))


class Scene:
    """A level with areas, each a shape and a cost."""

    def __init__(self, walls, areas, radius=0.0, bounds=(0, 0, SIZE, SIZE)):
        self.level, self.radius = eqs.Level(bounds, walls), radius
        self.shapes, self.costs = [shape for shape, _ in areas], [cost for _, cost in areas]
        self.space = walkable(self.level, radius)
        self.ground = costs.Ground(self.level.bounds, [(f"area {i}", shape) for i, shape in enumerate(self.shapes)])
        self.waypoints = costs.Waypoints(self.ground, self.space)
        self.router = costs.Router(self.waypoints, self.costs)

    def open_points(self, rng, count):
        points = rng.uniform(self.level.bounds[:2], self.level.bounds[2:], (10 * count + 20, 2))
        return points[shapely.contains_xy(self.space, *points.T)][:count]

    def open_points_near(self, rng, centres, spread):
        points = np.repeat(centres, 4, axis=0) + rng.normal(0, spread, (4 * len(centres), 2))
        return points[shapely.contains_xy(self.space, *points.T)]


def published_scene(entry):
    """A scene from an entry of costs.json."""
    areas = [(shapely.Polygon(area["points"]), area["cost"]) for area in entry["areas"]]
    return Scene([shapely.Polygon(wall) for wall in entry["walls"]], areas, bounds=entry["bounds"])


class SlowCosts:
    """Dijkstra over every pair of many points, within regions of one cost.

    Each region is grown by a hair, so that a line along a border lies in both of its sides. It would slip
    between walls that meet at a point, so scenes for it must have none.
    """

    def __init__(self, scene):
        self.regions, rest = [], scene.space
        for shape, cost in reversed(list(zip(scene.shapes, scene.costs, strict=True))):
            self.regions += [(part, cost) for part in shapely.get_parts(rest.intersection(shape)) if part.area > HAIR]
            rest = rest.difference(shape)
        self.regions += [(part, 1.0) for part in shapely.get_parts(rest) if part.area > HAIR]
        self.regions.sort(key=lambda region: region[1])
        self.grown = [region.buffer(HAIR, join_style="mitre") for region, _ in self.regions]
        shapely.prepare(self.grown)
        self.walls = scene.space.boundary

    def cost(self, points):
        """The true cost of a polyline: each part of it is paid at the cheapest region that it lies in."""
        total = 0.0
        for a, b in itertools.pairwise(points):
            rest = shapely.LineString([a, b])
            for grown, (_, cost) in zip(self.grown, self.regions, strict=True):
                total += cost * rest.intersection(grown).length
                rest = rest.difference(grown)
            if rest.length > HAIR:
                return math.inf
        return total

    def least_costs(self, starts, targets, spacing):
        """From each start to each target. It is an upper bound, which tightens as the spacing shrinks."""
        outlines = shapely.union_all([region.boundary for region, _ in self.regions])
        borders = outlines.difference(self.walls.buffer(HAIR))
        points = np.concatenate(
            [shapely.get_coordinates(outlines), shapely.get_coordinates(borders.segmentize(spacing))]
        )
        points = np.concatenate([starts, targets, np.unique(points.round(9), axis=0)])
        table = np.full((len(points), len(points)), np.inf)
        for grown, (_, cost) in zip(self.grown, self.regions, strict=True):
            inside = np.flatnonzero(shapely.intersects_xy(grown, *points.T))
            a, b = (inside[each] for each in np.triu_indices(len(inside), 1))
            clear = shapely.covers(grown, shapely.linestrings(np.stack([points[a], points[b]], axis=1)))
            a, b = a[clear], b[clear]
            table[a, b] = np.minimum(table[a, b], cost * np.hypot(*(points[a] - points[b]).T) + 1e-12)
        a, b = np.nonzero(np.isfinite(table))
        graph = coo_array((table[a, b], (a, b)), shape=table.shape)
        return dijkstra(graph, directed=False, indices=range(len(starts)))[:, len(starts) : len(starts) + len(targets)]


def _bar(rng, length, width):
    x, y = rng.uniform(5, SIZE - 5, 2)
    box = shapely.box(x - length / 2, y - width / 2, x + length / 2, y + width / 2)
    return shapely.affinity.rotate(box, rng.uniform(0, 180))


def _walls(rng):
    return [_bar(rng, rng.uniform(5, 14), rng.uniform(1, 3)) for _ in range(7)]


def patches(rng):
    """Large areas that overlap each other, the walls and the bounds."""
    return _walls(rng), [(_bar(rng, *rng.uniform(8, 22, 2)), cost) for cost in rng.permutation([0.5, 1.5, 2, 3, 5, 10])]


def roads(rng):
    """Fast roads, one of them winding, over a swamp."""
    winding = shapely.LineString(np.column_stack([np.linspace(0, SIZE, 6), rng.uniform(15, 45, 6)]))
    fast = [(_bar(rng, 60, 1.5), 0.2), (winding.buffer(1, join_style="mitre", cap_style="flat"), 0.4)]
    return _walls(rng), [(_bar(rng, 25, 20), 4), *fast]


def strips(rng):
    """Long, thin, costly areas."""
    return _walls(rng), [(_bar(rng, 50, rng.uniform(0.2, 1)), cost) for cost in (3, 10, 30)]


def specks(rng):
    """Many small areas."""
    return _walls(rng), [(_bar(rng, *rng.uniform(1, 4, 2)), rng.choice([0.3, 2, 5, 20])) for _ in range(16)]


def fires(rng):
    """Very costly areas, round and with a hole."""
    discs = [shapely.Point(rng.uniform(10, 50, 2)).buffer(rng.uniform(6, 10), quad_segs=5) for _ in range(3)]
    ring = discs[0].difference(discs[0].centroid.buffer(4, quad_segs=2))
    return _walls(rng), [(ring, 100), (discs[1], 1000), (discs[2], 30)]


def tiles(rng):
    """Lakes and a road made of hundreds of map tiles, among walls on the same grid."""

    def tiled(shape):
        cells = [(x, y) for x in range(SIZE) for y in range(SIZE) if shapely.contains_xy(shape, x + 0.5, y + 0.5)]
        return shapely.union_all([shapely.box(x, y, x + 1, y + 1) for x, y in cells])

    # Walls start on even lines and end on odd ones, so that none meet at a point.
    corners = zip(2 * rng.integers(2, 26, (7, 2)), 2 * rng.integers(0, 4, (7, 2)) + 1, strict=True)
    walls = [shapely.box(*corner, *(corner + size)) for corner, size in corners]
    lakes = [(tiled(shapely.Point(rng.uniform(10, 50, 2)).buffer(rng.uniform(7, 11))), cost) for cost in (2, 6)]
    return walls, [*lakes, (tiled(_bar(rng, 50, 3)), 0.5)]


KINDS = [patches, roads, strips, specks, fires, tiles]
