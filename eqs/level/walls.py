"""The outline of a level's open space, indexed for sight lines and distances."""

import functools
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
        rows = np.empty((len(items), sight.REPEAT + 1))
        rows[:, : sight.OX] = segments.reshape(-1, 4)[items]
        rows[:, sight.OX : sight.REPEAT] = _fan_ends(segments)[items]
        listing = np.arange(len(starts) - 1).repeat(starts[1:] - starts[:-1]) * len(segments) + items
        to_the_left = listing - len(segments)
        rows[:, sight.REPEAT] = listing[listing.searchsorted(to_the_left)] == to_the_left
        self.edges: sight.Edges = (frame, starts, rows, np.zeros(len(starts) - 1, np.bool_))
        sight.mark_open_cells(self.edges)

    @functools.cached_property
    def _distances(self) -> Floats:
        """For each edge: the length of its outline, how far along that it starts, and its own length."""
        lengths = np.hypot(*(self._segments[:, 1] - self._segments[:, 0]).T)
        travelled = np.cumsum(lengths) - lengths
        travelled -= travelled[np.searchsorted(self._ring, self._ring)]
        return np.array([np.bincount(self._ring, lengths)[self._ring], travelled, lengths])

    def points_beside(self, centres: Floats, radius: float, spacing: float, offset: float) -> Floats:
        """Points within `radius` of a centre, `offset` out from the walls and evenly spread along them."""
        near = self._edges_near(centres, radius + offset)
        a, b = self._segments[near, 0], self._segments[near, 1]
        on_bounds = ((a == b) & ((a == self._bounds[:2]) | (a == self._bounds[2:]))).any(axis=1)
        # Each outline is divided on its own, so a point does not depend on where the asker stands.
        perimeters, start, lengths = self._distances[:, near]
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
    # Points sort many times faster as complex numbers than as rows.
    starts, ends = segments.view(np.complex128)[:, :, 0].T
    hub, tip = np.concatenate([starts, ends]), np.concatenate([ends, starts])
    spokes = tip - hub
    order = np.lexsort((np.arctan2(spokes.imag, spokes.real), hub))
    hub, following = hub[order], np.arange(1, len(order) + 1)
    is_last = hub.searchsorted(hub, "right") == following
    following[is_last] = hub.searchsorted(hub[is_last])
    found = np.empty_like(tip)
    found[order] = tip[order[following]]
    return found[: len(segments), None].view(np.float64)
