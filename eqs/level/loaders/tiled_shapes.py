"""The shapes of Tiled objects and of the tiles in a tileset."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from ....common.checks import Floats, as_points
from .sources import Json
from .tiled_grid import Lattice

FLIP_X, FLIP_Y, FLIP_DIAGONAL, TURN_120 = (1 << bit for bit in (31, 30, 29, 28))
ID_BITS = TURN_120 - 1

_ANGLES = np.linspace(0, 2 * np.pi, 64, endpoint=False)
_CIRCLE = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)]).round(15)
_SQUARE = np.array([[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]])


def turn(points: Floats, degrees: float) -> Floats:
    """Turn points clockwise on screen about the origin. Quarter turns are exact."""
    cos, sin = (round(f(math.radians(degrees)), 15) for f in (math.cos, math.sin))
    return points @ np.array([[cos, sin], [-sin, cos]])


def object_shape(item: Json, project: Callable[[Floats], Floats] = np.asarray) -> BaseGeometry:
    """The shape of an object that is not a tile. One without a size is a point, and a flat one is a line."""
    size = np.array([item.get("width", 0), item.get("height", 0)], dtype=np.float64)
    if "polygon" in item or "polyline" in item:
        outline = as_points([(each["x"], each["y"]) for each in item.get("polygon") or item["polyline"]])
    elif item.get("point") or not size.any():
        outline = np.zeros((1, 2))
    elif not size.all():
        outline = np.array([np.zeros(2), size])
    elif item.get("ellipse"):
        outline = (_CIRCLE + 1) * size / 2
    elif item.get("capsule"):
        radius = size.min() / 2
        ends = np.concatenate([(_CIRCLE + 1) * radius, (_CIRCLE - 1) * radius + size])
        outline = shapely.get_coordinates(shapely.MultiPoint(ends).convex_hull)
    else:
        outline = _SQUARE * size
    origin = as_points((item.get("x", 0), item.get("y", 0)), "An object's position")
    points = project(outline + origin)
    if item.get("rotation"):
        points = turn(points - project(origin), item["rotation"]) + project(origin)
    if len(points) == 1:
        return shapely.Point(points[0])
    return shapely.LineString(points) if "polyline" in item or len(points) == 2 else shapely.Polygon(points)


@dataclass
class Tile:
    id: int
    flags: int
    tileset: Json
    data: Json
    file: Path
    """The file that holds the tileset."""

    @property
    def size(self) -> Floats:
        """The size of its image. In a collection of images each tile has its own."""
        own, shared = self.data, self.tileset
        sides = ("width", "height")
        return np.array([own.get(s) or own.get(f"image{s}") or shared[f"tile{s}"] for s in sides], np.float64)

    def box(self) -> BaseGeometry:
        return shapely.Polygon(_SQUARE * self.size)

    def collision_objects(self) -> list[Json]:
        return (self.data.get("objectgroup") or {}).get("objects", [])

    def collision_shape(self, item: Json) -> BaseGeometry:
        """The shape of one of its collision objects, in its image."""
        grid = self.tileset.get("grid", {})
        if grid.get("orientation") != "isometric":
            return object_shape(item)
        # Such objects lie on an isometric map of one cell, at the foot of the image.
        cell = Lattice({"tilewidth": grid["width"], "tileheight": grid["height"], "height": 1}, "isometric")
        foot = np.array([0, self.size[1] - cell.tile[1]])
        return object_shape(item, lambda points: cell.project(points) + foot)

    def drawn(self, shape: BaseGeometry, size: Floats, hexagonal: bool) -> BaseGeometry:
        """A shape in the tile's image, as drawn flipped and scaled to `size` with its bottom left at (0, 0)."""
        scale = size / self.size
        if self.tileset.get("fillmode") == "preserve-aspect-fit":
            scale[:] = scale.min()
        offset = self.tileset.get("tileoffset") or {}
        shift = np.array([offset.get("x", 0), offset.get("y", 0)]) * scale

        def place(points: Floats) -> Floats:
            points, (width, height) = (points - self.size / 2) * scale, size
            if self.flags & FLIP_DIAGONAL and not hexagonal:
                points, width, height = points[:, ::-1], height, width
            points = points * [-1 if self.flags & flip else 1 for flip in (FLIP_X, FLIP_Y)]
            if hexagonal:
                points = turn(points, 60 * bool(self.flags & FLIP_DIAGONAL) + 120 * bool(self.flags & TURN_120))
            return points + np.array([width / 2, -height / 2]) + shift

        return shapely.transform(shape, place)

    def anchor(self, size: Floats, isometric: bool) -> Floats:
        """The point of a tile object that its position names, from its bottom left corner."""
        name = self.tileset.get("objectalignment", "unspecified")
        if name == "unspecified":
            name = "bottom" if isometric else "bottomleft"
        x = 0 if "left" in name else 1 if "right" in name else 0.5
        y = 0 if "bottom" in name else -1 if "top" in name else -0.5
        return size * (x, y)
