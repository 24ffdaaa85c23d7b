"""The outline of a level's open space, indexed for sight lines and distances."""

from typing import Any

import numpy as np
from shapely.geometry.base import BaseGeometry

from ...common.checks import Floats
from ...common.errors import OutwitError
from .kernels import sight
from .kernels.cells import index_shapes
from .shapes import outline

_CELLS_PER_EDGE = 1.0
_FEWEST_POINTS_AROUND = 4
_MOST_POINTS = 1_000_000


class Walls:
    """The edges around `space`, with everything outside it solid."""

    def __init__(self, space: BaseGeometry, bounds: tuple[float, ...]) -> None:
        segments, self._ring = outline(space)
        self._segments, self._bounds = segments, bounds

        frame, starts, items = index_shapes(segments, bounds, _CELLS_PER_EDGE)
        self._listed = items
        table = np.column_stack([segments.reshape(-1, 4), _fan_ends(segments)])
        cell = np.repeat(np.arange(len(starts) - 1), np.diff(starts))
        listing = cell * len(table) + items
        repeat = listing[np.searchsorted(listing, listing - len(table))] == listing - len(table)
        rows = np.ascontiguousarray(np.column_stack([table[items], repeat]))
        self.edges: sight.Edges = (frame, starts, rows, np.zeros(len(starts) - 1, np.bool_))
        sight.mark_open_cells(self.edges)
        self._lengths = np.hypot(*(segments[:, 1] - segments[:, 0]).T)
        self._perimeters = np.bincount(self._ring, self._lengths)
        self._travelled = np.cumsum(self._lengths) - self._lengths
        self._travelled -= self._travelled[np.searchsorted(self._ring, self._ring)]

    def points_beside(self, centres: Floats, radius: float, spacing: float, offset: float) -> Floats:
        """Points within `radius` of a centre, `offset` out from the walls and evenly spread along them."""
        near = self._edges_near(centres, radius + offset)
        a, b = self._segments[near, 0], self._segments[near, 1]
        on_bounds = ((a == b) & ((a == self._bounds[:2]) | (a == self._bounds[2:]))).any(axis=1)
        # Each outline is divided on its own, so a point does not depend on where the asker stands.
        perimeters, start, lengths = (
            self._perimeters[self._ring[near]],
            self._travelled[near],
            self._lengths[near],
        )
        steps = perimeters / np.maximum(np.round(perimeters / spacing), _FEWEST_POINTS_AROUND)
        first, last = np.ceil(start / steps - 0.5), np.ceil((start + lengths) / steps - 0.5)
        counts = np.where(on_bounds, 0, last - first)
        if counts.sum() > _MOST_POINTS:
            raise OutwitError(f"A spacing of {spacing:g} puts over {_MOST_POINTS:,} points on the walls. Widen it.")
        edge = np.repeat(np.arange(len(near)), counts.astype(np.int64))
        along = (first[edge] + np.arange(len(edge)) - np.searchsorted(edge, edge) + 0.5) * steps[edge] - start[edge]
        forward = (b - a)[edge] / lengths[edge, None]
        points = a[edge] + forward * along[:, None] + forward[:, ::-1] * (-offset, offset)
        return points[(np.linalg.norm(points[:, None] - centres, axis=2) <= radius).any(axis=1)]

    def _edges_near(self, centres: Floats, reach: float) -> Any:
        (x0, y0, scale, columns, rows), starts = self.edges[:2]
        corners = (np.stack([centres - reach, centres + reach], axis=1) - (x0, y0)) * scale
        runs = [
            self._listed[starts[row * int(columns) + left] : starts[row * int(columns) + right + 1]]
            for (left, top), (right, bottom) in corners.clip(0, (columns - 1, rows - 1)).astype(np.int64).tolist()
            for row in range(top, bottom + 1)
        ]
        return np.unique(np.concatenate([self._listed[:0], *runs]))


def _fan_ends(segments: Floats) -> Floats:
    """For each edge, the far end of the next edge anticlockwise around its start."""
    count = len(segments)
    hub = np.concatenate([segments[:, 0], segments[:, 1]])
    tip = np.concatenate([segments[:, 1], segments[:, 0]])
    angle = np.arctan2(*(tip - hub).T[::-1])
    order: Any = np.lexsort((angle, hub[:, 1], hub[:, 0]))
    is_last = np.ones(2 * count, np.bool_)
    is_last[:-1] = (hub[order[1:]] != hub[order[:-1]]).any(axis=1)
    following = np.arange(1, 2 * count + 1)
    following[is_last] = np.flatnonzero(np.roll(is_last, 1))
    ends = np.empty((2 * count, 2))
    ends[order] = tip[order[following]]
    return ends[:count]
