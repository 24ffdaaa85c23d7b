"""What a careful programmer would write without Outwit, on shapely, numpy, scipy and onnxruntime."""

import numpy as np
import shapely
from scipy.sparse.csgraph import dijkstra


class ShapelyLevel:
    """Prepared, vectorised sight, and paths over a visibility graph whose all-pairs lengths are prebuilt."""

    def __init__(self, shapes: list[shapely.Polygon], with_graph: bool = True) -> None:
        self.walls = shapely.union_all(shapes)
        shapely.prepare(self.walls)
        rings = [np.array(shape.exterior.coords[:-1]) for shape in shapes]
        self.edges = np.concatenate([np.stack([ring, np.roll(ring, -1, axis=0)], axis=1) for ring in rings])
        if not with_graph:
            return
        # A hair outside the walls, so that `intersects` lets a path round them.
        rings = [ring + (ring - ring.mean(axis=0)) * 1e-6 for ring in rings]
        self.corners = np.concatenate(rings)
        self.sides = [np.concatenate([np.roll(ring, k, axis=0) - ring for ring in rings]) for k in (1, -1)]
        lengths = self.tangent_lengths(self.corners)
        i, j = np.nonzero(np.triu(np.isfinite(lengths + lengths.T), 1))
        clear = self.sees(self.corners[i], self.corners[j])
        graph = np.zeros(lengths.shape)
        graph[i[clear], j[clear]] = lengths[i[clear], j[clear]]
        self.between, self.previous = dijkstra(graph, directed=False, return_predecessors=True)

    def sees(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        ends = np.empty((len(b), 2, 2))
        ends[:, 0], ends[:, 1] = a, b
        return ~shapely.intersects(self.walls, shapely.linestrings(ends))

    def sees_with_numpy(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """The textbook crossing test, against the edges in the lines' box. It is wrong at corners."""
        low, high = np.minimum(a, b.min(axis=0)), np.maximum(a, b.max(axis=0))
        p, q = self.edges[:, 0], self.edges[:, 1]
        near = ((np.maximum(p, q) >= low) & (np.minimum(p, q) <= high)).all(axis=1)
        p, q, normals = p[near] - a, q[near] - a, (b - a)[:, ::-1] * (-1, 1)
        p_side, q_side, a_side = normals @ p.T, normals @ q.T, p[:, 0] * q[:, 1] - p[:, 1] * q[:, 0]
        return ~((p_side * q_side < 0) & (a_side * (a_side + p_side - q_side) < 0)).any(axis=1)

    def tangent_lengths(self, points: np.ndarray, among: slice | np.ndarray = slice(None)) -> np.ndarray:
        """(points, corners) distances, infinite where no shortest path would leave the corner that way."""
        dx, dy = points[:, :1] - self.corners[among, 0], points[:, 1:] - self.corners[among, 1]
        one, other = (dx * side[among, 1] - dy * side[among, 0] for side in self.sides)
        return np.where(one * other >= -1e-12, np.sqrt(dx * dx + dy * dy), np.inf)

    def to_corners(self, start: np.ndarray, limit: float) -> tuple[np.ndarray, np.ndarray]:
        """The path length to every corner, and the first corner on the way."""
        direct = self.tangent_lengths(start[None])[0]
        first = np.flatnonzero(direct <= limit)
        first = first[self.sees(start, self.corners[first])]
        if not len(first):
            return np.full(len(direct), np.inf), first
        ways = direct[first, None] + self.between[first]
        return ways.min(axis=0), first[ways.argmin(axis=0)]

    def path_lengths(self, start: np.ndarray, points: np.ndarray, limit: float) -> np.ndarray:
        lengths = np.hypot(*(points - start).T)
        hidden = np.flatnonzero(~self.sees(start, points))
        lengths[hidden] = np.inf
        hidden = hidden[~shapely.contains_xy(self.walls, *points[hidden].T)]
        reached = self.to_corners(start, limit)[0]
        near = np.flatnonzero(reached <= limit)
        ways = reached[near] + self.tangent_lengths(points[hidden], near)
        # Try each point's most promising corner, then the next, so that few sight lines are needed.
        while len(hidden) and len(near):
            best, rows = ways.argmin(axis=1), np.arange(len(hidden))
            way = ways[rows, best]
            found = self.sees(self.corners[near[best]], points[hidden])
            lengths[hidden[found]] = way[found]
            ways[rows, best] = np.inf
            hidden, ways = hidden[~found & (way <= limit)], ways[~found & (way <= limit)]
        return np.where(lengths <= limit, lengths, np.inf)

    def path(self, start: np.ndarray, goal: np.ndarray, limit: float) -> list[np.ndarray]:
        """The waypoints after the start."""
        if self.sees(start, goal[None])[0]:
            return [goal]
        reached, first = self.to_corners(start, limit)
        ways = reached + self.tangent_lengths(goal[None])[0]
        last = np.flatnonzero(ways <= limit)
        last = last[self.sees(goal, self.corners[last])]
        if not len(last):
            return []
        chain = [last[ways[last].argmin()]]
        while chain[-1] != first[chain[0]]:
            chain.append(self.previous[first[chain[0]], chain[-1]])
        return [*self.corners[chain[::-1]], goal]


def scaled(values: np.ndarray) -> np.ndarray:
    low, high = values.min(), values.max()
    return (values - low) / (high - low) if high > low else np.ones(len(values))


def grid(radius: int) -> np.ndarray:
    line = np.arange(-radius, radius + 1.0)
    return np.stack(np.meshgrid(line, line), axis=-1).reshape(-1, 2)
