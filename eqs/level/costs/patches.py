"""Cutting a space along borders into triangles that each lie in one area."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from ....common.checks import Floats, Ints
from ..kernels import halfedges
from ..kernels.cells import index_shapes
from ..kernels.halfedges import TWIN, UNLABELLED, WALL, following
from ..triangles import triangulate
from .kernels.lookup import NOWHERE, Patches

_CELLS_PER_TRIANGLE = 8.0
_CELLS_PER_EDGE = 2.0
_VERTICES_PER_TILE = 250
_FEWEST_TILES_ACROSS = 3


def cut_up(
    space: BaseGeometry,
    borders: Any,
    areas_at: Callable[[Floats], Ints],
    bounds: tuple[float, ...],
    slack: float,
    snap: float | None = None,
) -> Patches:
    """Cut `space` along an array of lines. `areas_at` tells which area each piece is, from a point inside it.

    With `snap`, vertices are rounded to its multiples, which closes hairline gaps between the lines.
    """
    lines = [*shapely.get_rings(shapely.get_parts(space)), *borders]
    noded = shapely.union_all([*lines, *_tile_lines(shapely.get_coordinates(lines), bounds)], grid_size=snap)
    faces = shapely.get_parts(shapely.polygonize([noded]))
    inside = shapely.get_coordinates(shapely.point_on_surface(faces))
    shapely.prepare(space)
    kept = shapely.intersects_xy(space, *inside.T)
    triangles, face = _triangulate_faces(faces[kept])
    areas = areas_at(inside[kept])[face]

    xy = triangles.reshape(-1, 2)
    vertices = np.unique(xy.view(np.complex128).ravel(), return_inverse=True)[1]
    links = np.full((len(xy), 4), UNLABELLED, np.int32)
    links[:, TWIN] = _twins(vertices)
    halfedges.label(xy, links)
    cells = index_shapes(triangles, bounds, _CELLS_PER_TRIANGLE)
    mesh = (xy, links, cells.frame, cells.starts, cells.items, len(triangles))

    edges = _edge_table(xy, links[:, TWIN], areas, vertices)
    frame, starts, listed = index_shapes(edges[:, :4].reshape(-1, 2, 2), bounds, _CELLS_PER_EDGE)
    return Patches(mesh, areas, frame, starts, edges[listed], slack)


def border_half_edges(twins: Ints, areas: Ints) -> Any:
    """One half-edge of each edge between two areas."""
    inner = np.flatnonzero(twins > np.arange(len(twins)))
    return inner[areas[inner // 3] != areas[twins[inner] // 3]]


def _tile_lines(vertices: Floats, bounds: tuple[float, ...]) -> list[shapely.LineString]:
    """Cuts that keep each piece small, since triangulating one is quadratic in its holes."""
    across = round(math.sqrt(len(vertices) / _VERTICES_PER_TILE))
    if across < _FEWEST_TILES_ACROSS:
        return []
    x0, y0, x1, y1 = bounds
    # An odd shift keeps the cuts off the vertices, and off the lines of a tile map.
    shift = min(x1 - x0, y1 - y0) / across / (100 * math.pi)
    cuts = np.quantile(vertices, np.arange(1, across) / across, axis=0) + shift
    upright = [shapely.LineString([(x, y0 - shift), (x, y1 + shift)]) for x in cuts[:, 0]]
    return upright + [shapely.LineString([(x0 - shift, y), (x1 + shift, y)]) for y in cuts[:, 1]]


def _triangulate_faces(faces: Any) -> tuple[Floats, Any]:
    """Anticlockwise triangles, and the face of each. Only faces with holes need the care of `triangulate`."""
    has_holes = shapely.get_num_interior_rings(faces) > 0
    plain, holed = np.flatnonzero(~has_holes), np.flatnonzero(has_holes)
    tiles = shapely.orient_polygons(shapely.constrained_delaunay_triangles(faces[plain]))
    pieces = [triangulate(face) for face in faces[holed]]
    triangles = np.concatenate([shapely.get_coordinates(tiles).reshape(-1, 4, 2)[:, :3], *pieces])
    counts = [*shapely.get_num_geometries(tiles), *map(len, pieces)]
    return np.array(triangles, order="C"), np.repeat(np.append(plain, holed), counts)


def _twins(vertices: Any) -> Any:
    """For each half-edge, given the vertex at its start, the one that runs the other way, or WALL."""
    count = len(vertices)
    ends = vertices[following(np.arange(count))]
    forward, backward = vertices * count + ends, ends * count + vertices
    order = np.argsort(forward)
    found = order[np.searchsorted(forward[order], backward).clip(max=count - 1)]
    return np.where((forward[found] == backward) & (found[found] == np.arange(count)), found, WALL)


def _edge_table(xy: Floats, twins: Ints, areas: Ints, vertices: Any) -> Any:
    walls = np.flatnonzero(twins == WALL)
    edges = np.concatenate([walls, border_half_edges(twins, areas)])
    right = np.where(twins[edges] == WALL, NOWHERE, areas[twins[edges] // 3])
    is_pinch = np.bincount(vertices[walls], minlength=len(xy)) > 1
    return np.column_stack([xy[edges], xy[following(edges)], areas[edges // 3], right, is_pinch[vertices[edges]]])
