"""The outline of a level's open space, indexed for sight lines and distances."""

from typing import Any

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from ...common.checks import Floats
from .kernels import sight
from .kernels.cells import index_shapes

_CELLS_PER_EDGE = 1.0


class Walls:
    """The edges around `space`, with everything outside it solid."""

    def __init__(self, space: BaseGeometry, bounds: tuple[float, ...]) -> None:
        rings = shapely.get_rings(shapely.get_parts(shapely.orient_polygons(space)))
        points, ring = shapely.get_coordinates(rings, return_index=True)
        is_edge = (ring[:-1] == ring[1:]) & (points[:-1] != points[1:]).any(axis=1)
        self.segments = np.stack([points[:-1][is_edge], points[1:][is_edge]], axis=1)
        """(n, 2, 2): each edge's start and end, ring by ring, with open space on the left."""
        self.ring = ring[:-1][is_edge]

        frame, starts, items = index_shapes(self.segments, bounds, _CELLS_PER_EDGE)
        table = np.column_stack([self.segments.reshape(-1, 4), _fan_ends(self.segments)])
        cell = np.repeat(np.arange(len(starts) - 1), np.diff(starts))
        listing = cell * len(table) + items
        repeat = listing[np.searchsorted(listing, listing - len(table))] == listing - len(table)
        rows = np.ascontiguousarray(np.column_stack([table[items], repeat]))
        self.edges: sight.Edges = (frame, starts, rows, np.zeros(len(starts) - 1, np.bool_))
        sight.mark_open_cells(self.edges)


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
