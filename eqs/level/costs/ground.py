"""Which area lies where, whatever the walls and whoever walks."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from ....common.checks import Floats, Ints, as_points, positive
from ....common.errors import OutwitError
from ..kernels.halfedges import TWIN, following
from ..shapes import MAX_COORDINATE, polygons, solid
from .kernels import lookup
from .patches import border_half_edges, cut_up

MAX_AREAS = 1_000
MAX_VERTICES = 20_000
"""Of all areas together, within the bounds, and not counting vertices in the middle of a straight side."""
MAX_CROSSINGS = 20_000
"""Pairs of outlines that cross or touch."""

# The ground reaches this share past the bounds, so that a border that leaves the level plainly crosses them.
_MARGIN = 1 / 64


class Ground:
    """Named areas within a level's bounds. A later area lies on top, and a border counts as its cheaper side.

    Costs are given as one number per area, in the order of `names`. Plain ground costs 1.
    """

    def __init__(self, bounds: tuple[float, float, float, float], areas: Sequence[tuple[str, BaseGeometry]]) -> None:
        if len(areas) > MAX_AREAS:
            raise OutwitError(
                f"The level has {len(areas):,} areas, over the limit of {MAX_AREAS:,}. Join those of one kind into one."
            )
        self.names = tuple(name for name, _ in areas)
        self.plain = len(areas)
        """The number that stands for plain ground."""
        x0, y0, x1, y1 = self.bounds = bounds
        self.slack = 1e-10 * float(np.abs(bounds).max())
        margin = _MARGIN * max(x1 - x0, y1 - y0)
        box = shapely.box(x0 - margin, y0 - margin, x1 + margin, y1 + margin)
        shapes = _checked_shapes(areas, box)
        rings = shapely.get_rings(shapely.get_parts(shapes))
        check_crossings(rings)
        self.patches = cut_up(
            box,
            rings,
            lambda points: _topmost(shapes, points),
            box.bounds,
            self.slack,
            snap=10.0 ** math.floor(math.log10(self.slack / 10)),
        )
        """What `kernels.lookup.area_at` reads."""
        xy, links = self.patches.mesh[:2]
        edges = border_half_edges(links[:, TWIN], self.patches.areas)
        lines: Any = shapely.multilinestrings(np.stack([xy[edges], xy[following(edges)]], axis=1))
        self.borders = shapely.get_parts(shapely.simplify(shapely.line_merge(lines), 0)) if len(edges) else []
        """The lines between areas, without the parts that a later area hides."""

    def weights(self, costs: Sequence[float]) -> Floats:
        """Costs as the kernels take them."""
        if len(costs) != len(self.names):
            raise OutwitError(f"There are {len(costs)} costs for {len(self.names)} areas. Give one for each.")
        named = zip(self.names, costs, strict=True)
        return np.array([*(positive(cost, f'The cost of the area "{name}"') for name, cost in named), 1.0, math.inf])

    def areas_at(self, points: Any, costs: Sequence[float] | None = None) -> Ints:
        """The number of the area at each point, or `plain`. Without costs, a border counts as either side."""
        points = as_points(points).reshape(-1, 2)
        weights = np.append(np.ones(self.plain + 1), math.inf) if costs is None else self.weights(costs)
        areas = np.empty(len(points), np.int32)
        lookup.find_areas(self.patches, weights, points, areas)
        areas[areas == lookup.NOWHERE] = self.plain
        return areas

    def cost(self, points: Any, costs: Sequence[float]) -> float:
        """The cost of a polyline that stays within the bounds."""
        return lookup.polyline_cost(self.patches, self.weights(costs), as_points(points).reshape(-1, 2))


def _checked_shapes(areas: Sequence[tuple[str, BaseGeometry]], box: BaseGeometry) -> Any:
    shapes, vertices = [], 0
    for name, shape in areas:
        if not isinstance(shape, BaseGeometry) or shapely.get_dimensions(shape) < 2 or shape.is_empty:
            raise OutwitError(
                f'The area "{name}" must be a shapely polygon, such as shapely.box(0, 0, 1, 1), not {shape!r:.80}.'
            )
        if not (np.abs(shapely.get_coordinates(shape)) <= MAX_COORDINATE).all():
            raise OutwitError(f'The area "{name}" has a coordinate that is NaN or beyond {MAX_COORDINATE:g}. Fix it.')
        clipped = polygons(solid(polygons(shape)).intersection(box))
        shapes.append(shapely.simplify(clipped, 0, preserve_topology=False))
        vertices += shapely.get_num_coordinates(shapes[-1])
        if vertices > MAX_VERTICES:
            raise OutwitError(
                f'With "{name}", the areas have {vertices:,} vertices, over the limit of {MAX_VERTICES:,}. '
                "Simplify them or split the level."
            )
    return np.array(shapes, dtype=object)


def check_crossings(rings: Any) -> None:
    most = 2 * MAX_CROSSINGS + len(rings)
    if len(rings) ** 2 <= most or (tree := shapely.STRtree(rings)).query(rings).shape[1] <= most:
        return
    pairs = (tree.query(rings, predicate="intersects").shape[1] - len(rings)) // 2
    if pairs > MAX_CROSSINGS:
        raise OutwitError(
            f"{pairs:,} pairs of areas' outlines cross, over the limit of {MAX_CROSSINGS:,}. "
            "Simplify the areas, or join those of one kind into one."
        )


def _topmost(shapes: Any, points: Floats) -> Ints:
    spots: Any = shapely.points(points)
    area, point = shapely.STRtree(spots).query(shapes, predicate="intersects")
    top = np.full(len(points), -1, np.int32)
    np.maximum.at(top, point, area)
    top[top < 0] = len(shapes)
    return top
