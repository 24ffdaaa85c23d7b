"""Cutting an area into triangles."""

import itertools
from typing import Any

import numpy as np
import shapely
from shapely.errors import GEOSException
from shapely.geometry.base import BaseGeometry

from ...common.checks import Floats
from .kernels import delaunay
from .shapes import grow, is_large, outline, parts_of

_FRAME = np.array([[-1.0, -1.0], [1.0, -1.0], [0.0, 1.0]]) * 1024
_MIRRORS = [np.diag(signs)[:, axes] for axes, *signs in itertools.product(([0, 1], [1, 0]), (1, -1), (1, -1))]


def triangulate(space: BaseGeometry) -> Floats:
    """(n, 3, 2) anticlockwise triangles that tile `space`, using only its own vertices."""
    if is_large(space):
        triangles = _triangulate_outline(outline(space)[0])
        # Rounding in GEOS can leave an outline that crosses itself, and then the inside leaks.
        if _add_up(_areas(triangles), space):
            return triangles
    parts = [_triangulate_polygon(part) for part in parts_of(space) if part.area > 0]
    return np.concatenate([np.empty((0, 3, 2)), *parts])


def _areas(triangles: Floats) -> Floats:
    u, v = (triangles[:, 1] - triangles[:, 0]).T, (triangles[:, 2] - triangles[:, 0]).T
    return (u[0] * v[1] - u[1] * v[0]) / 2


def _add_up(areas: Floats, space: BaseGeometry) -> bool:
    area = space.area
    return abs(float(np.abs(areas).sum()) - area) <= 1e-9 * area + 1e-14 * space.length**2


def _triangulate_polygon(polygon: BaseGeometry) -> Floats:
    # GEOS now and then fails where holes touch, depending on the direction from which it meets them.
    # Mirroring changes that direction and no digit of any coordinate.
    for mirror in _MIRRORS:
        try:
            turned = polygon if mirror is _MIRRORS[0] else shapely.transform(polygon, mirror.T.__rmatmul__)
            tiles = shapely.constrained_delaunay_triangles(turned)
        except GEOSException:
            continue
        triangles = shapely.get_coordinates(tiles).reshape(-1, 4, 2)[:, :3] @ mirror
        areas = _areas(triangles)
        if _add_up(areas, polygon):
            return triangles if areas.sum() > 0 else triangles[:, ::-1]
    # Shrinking by a hair joins the holes that touch.
    return triangulate(grow(polygon, -1e-11 * float(np.abs(polygon.bounds).max())))


def _triangulate_outline(segments: Floats) -> Floats:
    # Points sort many times faster as complex numbers than as rows.
    distinct, ends = np.unique(segments.reshape(-1, 2).view(np.complex128).ravel(), return_inverse=True)
    points = distinct.view(np.float64).reshape(-1, 2)
    order = _insertion_order(points)
    xy = np.concatenate([points[0] + _FRAME * np.ptp(points, axis=0).max(), points[order]])
    walls = (np.argsort(order)[ends] + len(_FRAME)).reshape(-1, 2).astype(np.int32)

    count = 2 * len(points) + 1
    edges, stack = np.empty((3 * count, 3), np.int32), np.empty(3 * count, np.int32)
    delaunay.build((xy, edges, np.empty(len(xy), np.int32)), walls, np.empty((3 * count, 2), np.int32), stack)
    is_open = np.zeros(count, np.int32)
    delaunay.mark_open(edges, is_open, stack)
    triangles = xy[edges[:, delaunay.START].reshape(-1, 3)[is_open == 1]]
    # Searches are faster when neighbours on the ground are neighbours in memory.
    return triangles[_snake(triangles.mean(axis=1))]


def _insertion_order(points: Floats) -> Any:
    """Ever larger random rounds, which keep flips few, each in an order that keeps the walks between points short."""
    shuffled = np.random.default_rng(0).permutation(len(points))
    rounds = np.split(shuffled, [4**k for k in range(1, 16) if 4**k < len(points)])
    return np.concatenate([each[_snake(points[each])] for each in rounds])


def _snake(points: Floats) -> Any:
    """The order that goes up and down strips of equally many points."""
    width, height = np.ptp(points, axis=0)
    strips = np.sqrt(len(points) * width / height) / 2 if height else len(points)
    strip = (np.argsort(np.argsort(points[:, 0], kind="stable")) * (strips / len(points))).astype(np.int64)
    return np.lexsort((np.where(strip % 2, -points[:, 1], points[:, 1]), strip))
