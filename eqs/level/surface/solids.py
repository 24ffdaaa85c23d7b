"""Triangles that stop rays, and sight among them."""

from collections.abc import Sequence

import numpy as np

from ....common.checks import Bools, Floats, Ints, Point
from ...space import Sight
from ..parts import BuiltIn
from .kernels import rays
from .kernels.boxes import WIDTH

# Files keep positions in 32 bits, so a point on a floor may lie this share of the level's size under it.
_ROUNDING = 5e-7
_NO_LIFT = 0.0, 0.0
_STACK = WIDTH * rays.DEEPEST


class Solids:
    """(n, 3, 3) triangles in the file's own axes, of which at least one has an area."""

    def __init__(self, triangles: Floats) -> None:
        farthest, size = float(np.abs(triangles).max()), float(np.ptp(triangles, axis=(0, 1)).max())
        triangles = triangles[np.linalg.norm(normals_of(triangles), axis=1) > 0]
        slack, pad = _ROUNDING * min(farthest, 100 * size), 4 * _ROUNDING * farthest
        count = len(triangles)
        boxes = np.hstack([triangles.min(axis=1) - pad, triangles.max(axis=1) + pad])
        order, nodes = np.arange(count, dtype=np.int32), np.empty((2 * count, 6))
        spans, depths = np.empty((2 * count, 2), np.int32), np.empty(2 * count, np.int32)
        made = rays.build(boxes, order, nodes, spans, depths, np.empty((rays.BINS + 1, 8)))
        wide, children = np.empty((made, 6, WIDTH), np.float32), np.zeros((made, WIDTH), np.int32)
        made = rays.widen(nodes, spans, wide, children, depths)
        self._tree: rays.Tree = wide[:made].copy(), children[:made].copy(), _planes(triangles[order]), slack

    def are_clear(self, starts: Floats, ends: Floats, lift: tuple[float, float] = _NO_LIFT) -> Bools:
        return self._cast(starts, ends, lift, False)[1] < 0

    def first_shares(self, starts: Floats, ends: Floats, otherwise: float) -> Floats:
        """How far along each line it first meets a triangle."""
        shares, hits = self._cast(starts, ends, _NO_LIFT, True)
        shares[hits < 0] = otherwise
        return shares

    def first_hits(self, starts: Floats, ends: Floats) -> tuple[Floats, Floats]:
        """How far along each line it first meets a triangle, and that one's normal. NaN if it meets none."""
        shares, hits = self._cast(starts, ends, _NO_LIFT, True)
        shares[hits < 0] = np.nan
        return shares, self._tree[2][hits, :3]

    def _cast(self, starts: Floats, ends: Floats, lift: tuple[float, float], first: bool) -> tuple[Floats, Ints]:
        shares, hits, stack = np.empty(len(ends)), np.empty(len(ends), np.int32), np.empty(_STACK, np.int32)
        rays.cast(self._tree, plain(starts), plain(ends), lift, first, shares, hits, stack)
        return shares, hits


class RaySight(Sight, BuiltIn):
    """Sight between positions on the floor, each lifted by `eye` along the axis `up`."""

    def __init__(self, layers: Sequence[Solids], up: int, eye: float, tallest: float) -> None:
        self._layers, self._up, self._tallest = layers, up, tallest
        self._lift = (eye, 0.0) if up == 1 else (0.0, eye)

    def at_height(self, height: float) -> "RaySight":
        return RaySight(self._layers, self._up, float(min(height, self._tallest)), self._tallest)

    def clear_lines(self, eyes: Floats, targets: Floats) -> Bools:
        clear = self._layers[0].are_clear(eyes, targets, self._lift)
        for solids in self._layers[1:]:
            clear &= solids.are_clear(eyes, targets, self._lift)
        return clear

    def clear_from(self, eye: Point, targets: Floats) -> Bools:
        return self.clear_lines(np.array([eye]), targets)


def plain(points: Floats) -> Floats:
    """In the one form that the kernels are compiled for."""
    is_plain = points.flags.carray and points.dtype == np.float64
    return points if is_plain else np.array(points, np.float64, order="C")


def normals_of(triangles: Floats) -> Floats:
    """Each is twice as long as its triangle's area."""
    return np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])


def _planes(triangles: Floats) -> Floats:
    corner, normals = triangles[:, 0], normals_of(triangles)
    sizes = np.linalg.norm(normals, axis=1, keepdims=True)
    normals /= sizes
    u, v = np.cross(triangles[:, 2] - corner, normals) / sizes, np.cross(normals, triangles[:, 1] - corner) / sizes
    return np.hstack([np.column_stack([each, -(each * corner).sum(axis=1)]) for each in (normals, u, v)])
