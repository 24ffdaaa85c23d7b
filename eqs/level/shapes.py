"""Operations on shapely geometry: repair, inflation and tiles."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from ...common.checks import Bools, Floats, Point, as_point
from ...common.errors import OutwitError

MAX_VERTICES = 500_000
MAX_COORDINATE = 1e12

# GEOS is quadratic in separate walls, so larger shapes take other routes. They give the same areas, with corners
# and triangles in another order. Moving this limit changes how recorded games break ties.
_MOST_VERTICES_AT_ONCE = 2_000

# A corner sharper than about 28 degrees of turn is cut off at this multiple of the radius.
_MITRE_LIMIT = 1.03
_PAST_RIGHT_ANGLE = 1.42


def check_vertices(count: int) -> None:
    if count > MAX_VERTICES:
        raise OutwitError(
            f"The walls have {count:,} vertices, over the limit of {MAX_VERTICES:,}. Simplify them or split the level."
        )


def is_large(shapes: Any) -> bool:
    return shapely.get_num_coordinates(shapes).sum() > _MOST_VERTICES_AT_ONCE


def solid(shapes: Iterable[BaseGeometry] | BaseGeometry) -> BaseGeometry:
    """The union of some obstacles, with self-crossing outlines repaired."""
    given = [shapes] if isinstance(shapes, BaseGeometry) else list(shapes)
    for shape in given:
        if not isinstance(shape, BaseGeometry):
            raise OutwitError(
                f"An obstacle must be shapely geometry, such as shapely.box(0, 0, 1, 1), not {shape!r:.80}."
            )
    is_single = len(given) == 1 and isinstance(given[0], shapely.Polygon) and not given[0].is_empty
    parts = np.array(given, dtype=object) if is_single else simple_parts(given)
    check_vertices(int(shapely.get_num_coordinates(parts).sum()))
    if not (np.abs(shapely.get_coordinates(parts)) <= MAX_COORDINATE).all():
        raise OutwitError(f"An obstacle has a coordinate that is NaN or beyond {MAX_COORDINATE:g}. Remove it.")
    for part in parts[shapely.get_dimensions(parts) < 2][:1]:
        raise OutwitError(f"A {part.geom_type} has no inside to block. Give it a width with .buffer(width / 2).")
    if len(given) == 1 and given[0].geom_type.endswith("Polygon") and given[0].is_valid:
        return shapely.force_2d(given[0])
    broken = ~shapely.is_valid(parts)
    parts[broken] = shapely.make_valid(parts[broken], method="structure", keep_collapsed=False)
    return _union(shapely.force_2d(parts))


def _union(parts: Any) -> BaseGeometry:
    return polygons(shapely.disjoint_subset_union_all(parts) if is_large(parts) else shapely.union_all(parts))


def simple_parts(shapes: Any) -> Any:
    """The points, lines and polygons in some geometries, as an array."""
    parts = shapely.get_parts(np.array(shapes, dtype=object))
    while (shapely.get_type_id(parts) > shapely.GeometryType.POLYGON).any():
        parts = shapely.get_parts(parts)
    return parts[~shapely.is_empty(parts)]


def parts_of(area: BaseGeometry) -> Any:
    """The polygons of an area. For just one, `shapely.get_parts` would take longer than most work on it."""
    return [area] if isinstance(area, shapely.Polygon) else shapely.get_parts(area)


def polygons(shape: BaseGeometry) -> BaseGeometry:
    """Only the parts of a geometry that have an area."""
    if isinstance(shape, shapely.Polygon | shapely.MultiPolygon):
        return shape
    parts = simple_parts([shape])
    return shapely.MultiPolygon(list(parts[shapely.get_dimensions(parts) == 2]))


def anchor_of(shape: BaseGeometry) -> Point:
    """The one point that stands for a shape: the start of a line, and otherwise the middle of its box."""
    if shape.geom_type == "LineString":
        return as_point(shape.coords[0])
    x0, y0, x1, y1 = shape.bounds
    return (x0 + x1) / 2, (y0 + y1) / 2


def floor_of(shape: BaseGeometry) -> float:
    """On a mesh level, the height of the ground that an obstacle, a door or an area stands on."""
    return float(shapely.get_coordinates(shape, include_z=True)[0, 2])


def grow(shape: Any, distance: float, blunts: bool = True) -> Any:
    """Move an outline outward, or inward if negative: exactly along flat sides, and never less at corners.

    Unless it `blunts` them, right angles and wider ones stay single vertices.
    """
    limit = _MITRE_LIMIT if blunts else _PAST_RIGHT_ANGLE
    return shapely.buffer(shape, distance, join_style="mitre", mitre_limit=limit) if distance else shape


def shrink(space: BaseGeometry, distance: float, blunts: bool = True) -> BaseGeometry:
    """What is left of an area that far from its outline."""
    if not distance or not is_large(space):
        return grow(space, -distance, blunts)
    kept = []
    for part in simple_parts([space]):
        shell, *holes = shapely.polygons(shapely.get_rings(part))  # pyright: ignore[reportGeneralTypeIssues]
        inner = grow(shell, -distance, blunts)
        kept.append(polygons(inner.difference(_union(grow(holes, distance, blunts)))) if holes else inner)
    return shapely.MultiPolygon(list(simple_parts(kept)))


def outline(space: BaseGeometry) -> tuple[Floats, Any]:
    """The (n, 2, 2) edges that have an area on their left, and the number of the ring that each is in."""
    rings = shapely.get_rings(parts_of(shapely.orient_polygons(space)))
    points, ring = shapely.get_coordinates(rings, return_index=True)
    is_edge = (ring[:-1] == ring[1:]) & (points[:-1] != points[1:]).any(axis=1)
    edges = is_edge.nonzero()[0]
    return points[edges[:, None] + (0, 1)], ring[edges]


def from_cells(blocked: Bools) -> BaseGeometry:
    """The union of the unit squares (x, y) to (x + 1, y + 1) where `blocked[y, x]` is set."""
    padded = np.pad(blocked, 1)
    nw, ne, sw, se = padded[:-1, :-1], padded[:-1, 1:], padded[1:, :-1], padded[1:, 1:]
    is_corner = (nw ^ ne ^ sw ^ se) | ((nw == se) & (ne == sw) & (nw != ne))
    check_vertices(int(np.count_nonzero(is_corner)))
    # Every straight run of outline joins one corner to the next in its row or column.
    y, x = np.nonzero(is_corner)
    corners = np.column_stack([x, y]).astype(np.float64)
    across = np.flatnonzero(ne[y, x] != se[y, x])
    by_column = np.lexsort((y, x))
    down = np.flatnonzero((sw[y, x] != se[y, x])[by_column])
    ends = np.concatenate([[across, across + 1], [by_column[down], by_column[down + 1]]], axis=1)
    if not ends.size:
        return shapely.MultiPolygon()
    runs: Any = shapely.linestrings(corners[ends.T])
    faces = shapely.get_parts(shapely.polygonize(runs))
    inside = shapely.get_coordinates(shapely.point_on_surface(faces)).astype(np.int64)
    return shapely.MultiPolygon(list(faces[blocked[inside[:, 1], inside[:, 0]]]))
