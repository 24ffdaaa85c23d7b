"""Walls for the crowd kernels on a mesh level, so that bodies queue at a door and do not dodge into its posts.

A mesh has no walls that hold at every height. So each body is given a set that is right near it: the border of the
surface for its radius, within a window round its height, and moved out by that radius. The surface has the last word.
"""

from typing import Any

import numpy as np

from ...common.checks import Floats
from ...eqs.level.kernels.cells import index_shapes
from ...eqs.level.kernels.contact import NO_BARRIERS, Barriers
from ...eqs.level.kernels.sight import OX, REPEAT
from ..core.bodies import RADIUS, Z

# In headrooms: the height between two sets, and how far up and down each reaches.
_APART, _WINDOW = 0.25, 0.6
# Bodies whose centres are on the border must not count as touching the wall.
_SLACK = 1.01
_MOST_SETS = 256


class Fences:
    """For one version of a level. A set is made when a body first needs it."""

    def __init__(self, fitted: Any, headroom: float) -> None:
        self._fitted, self._headroom = fitted, headroom
        self._outlines: dict[float, Floats] = {}
        self._forget()

    def numbers_for(self, rows: Floats) -> Floats:
        """The set of each body, from 1; or -1 for one without a radius."""
        if len(self._numbers) > _MOST_SETS + len(rows):
            self._forget()
        # Complex numbers sort many times faster than rows.
        keys = rows[:, RADIUS] + 1j * np.rint(rows[:, Z] / (_APART * self._headroom))
        keys, places = np.unique(keys, return_inverse=True)
        return np.array([self._numbers.get(key) or self._add(key) for key in keys.tolist()], np.float64)[places]

    def _forget(self) -> None:
        self._numbers: dict[complex, int] = {}
        self._edges = np.zeros(0), np.zeros(0, np.int32), np.zeros((0, REPEAT + 1)), np.zeros(0, np.bool_)
        self.barriers: Barriers = NO_BARRIERS
        """All sets end to end, as `crowd.following.ground_of` reads them."""

    def _add(self, key: complex) -> int:
        radius, height, reach = key.real, key.imag * _APART * self._headroom, _WINDOW * self._headroom
        if not radius:
            return -1
        if radius not in self._outlines:
            starts, ends, _ = self._fitted.ground(radius, self._fitted.impassable).borders
            self._outlines[radius] = _moved_out(starts, ends, _SLACK * radius)
        segments = _between(self._outlines[radius], height - reach, height + reach)
        x0, y0, x1, y1 = np.add(self._fitted.terrain.bounds, np.multiply((-2, -2, 2, 2), radius)).tolist()
        frame, cells, items = index_shapes(segments, (x0, y0, x1, y1), 1.0)
        frames, all_cells, rows, unused = self._edges
        own = np.pad(segments.reshape(-1, 4)[items], ((0, 0), (0, REPEAT + 1 - OX)))
        self._edges = (
            np.concatenate([frames, frame, [len(all_cells)]]),
            np.concatenate([all_cells, cells + np.int32(len(rows))]),
            np.concatenate([rows, own]),
            unused,
        )
        self.barriers, self._numbers[key] = ((self._edges, self._edges), 0), len(self._numbers) + 1
        return self._numbers[key]


def _moved_out(starts: Floats, ends: Floats, distance: float) -> Floats:
    """(n, 2, 3) edges that had the ground on their left, moved right, and cut short where they would then cross."""
    lengths = np.hypot(*(ends - starts).T[:2])
    starts, ends, lengths = starts[lengths > 0], ends[lengths > 0], lengths[lengths > 0]
    forward = (ends - starts) / lengths[:, None]
    following = _following(starts, ends)
    ways = forward[:, 0] + 1j * forward[:, 1]
    at_end, at_start = distance * np.tan(np.maximum(-np.angle(ways[following] / ways), 0) / 2), np.zeros(len(ways))
    at_start[following] = at_end
    # One that is too short for both cuts shrinks to a point.
    shares = lengths / np.maximum(at_start + at_end, lengths)
    aside = forward[:, [1, 0, 2]] * (distance, -distance, 0)
    cut = starts + forward * (shares * at_start)[:, None], ends - forward * (shares * at_end)[:, None]
    return np.stack(cut, axis=1) + aside[:, None]


def _following(starts: Floats, ends: Floats) -> Any:
    """For each edge, one that starts at its end; or else itself."""
    corners, count = np.vstack([starts, ends]), len(starts)
    order = np.lexsort(corners.T)
    names = np.zeros(2 * count, np.intp)
    names[order[1:]] = np.diff(corners[order], axis=0).any(axis=1).cumsum()
    leaving = np.full(2 * count, -1)
    np.maximum.at(leaving, names[:count], np.arange(count))
    found = leaving[names[count:]]
    return np.where(found < 0, np.arange(count), found)


def _between(edges: Floats, low: float, high: float) -> Floats:
    """From above, the parts of some edges between two heights."""
    edges = edges[(edges[:, :, 2].max(axis=1) >= low) & (edges[:, :, 2].min(axis=1) <= high)]
    spans, beyond = edges[:, 1:] - edges[:, :1], edges[:, :, 2:] - edges[:, :, 2:].clip(low, high)
    shares = np.divide(beyond, spans[:, :, 2:], out=np.zeros(beyond.shape), where=beyond != 0)
    return (edges - spans * shares)[:, :, :2]
