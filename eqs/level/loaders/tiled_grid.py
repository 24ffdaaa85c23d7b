"""Where the cells and objects of a Tiled map appear on screen, for each orientation."""

from typing import Any

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from ....common.checks import Bools, Floats, one_of, positive
from ..shapes import from_cells
from .sources import Json
from .stamps import EMPTY, stamp

_ORIENTATIONS = ("orthogonal", "isometric", "oblique", "staggered", "hexagonal")


class Lattice:
    """Orthogonal, isometric and oblique maps, whose cells are one square under one linear map."""

    def __init__(self, data: Json, orientation: str) -> None:
        self.orientation = orientation
        width, height = _tile_size(data)
        self.tile = np.array([width, height])
        self._origin = np.zeros(2)
        if orientation == "isometric":
            self._axes = np.array([[width, height], [-width, height]]) / 2
            self._origin[0] = data["height"] * width / 2
            # Isometric objects measure both axes in tile heights.
            self._object_axes = self._axes / height
        else:
            skew = [data.get(key, 0) if orientation == "oblique" else 0 for key in ("skewx", "skewy")]
            self._axes = np.array([[width, skew[1]], [skew[0], height]])
            self._object_axes = self._axes / self.tile[:, None]

    def project(self, points: Floats) -> Floats:
        """From the coordinates that objects are stored in, to the screen."""
        return points @ self._object_axes + self._origin

    def image_corners(self, cells: Any) -> Floats:
        """Where the bottom left corner of each cell's tile image goes."""
        corner = (-self.tile[0] / 2, self.tile[1]) if self.orientation == "isometric" else self._axes[1]
        return cells @ self._axes + self._origin + corner

    def outline(self, blocked: Bools, first: Any) -> BaseGeometry:
        """The union of some cells. `first` is the cell at `blocked[0, 0]`."""
        return shapely.transform(from_cells(blocked), lambda xy: (xy + first) @ self._axes + self._origin)

    def extent(self, x: int, y: int, width: int, height: int) -> Floats:
        """Points whose box covers a block of cells."""
        corners = np.array([[x, y], [x + width, y], [x, y + height], [x + width, y + height]])
        return corners @ self._axes + self._origin


class Honeycomb:
    """Hexagonal maps, and staggered ones, whose diamonds are hexagons with two sides of no length."""

    def __init__(self, data: Json, orientation: str) -> None:
        self.orientation = orientation
        self._axis = 0 if data.get("staggeraxis") == "x" else 1
        self._shifted = 0 if data.get("staggerindex") == "even" else 1
        flat = np.zeros(2)
        flat[self._axis] = data.get("hexsidelength", 0) if orientation == "hexagonal" else 0
        # Tiled lays these maps out in whole pixels.
        slant = (np.array(_tile_size(data)) - flat) // 2
        self._pitch = slant + flat
        self.tile = self._pitch + slant
        (sx, sy), (px, py), (w, h) = slant, self._pitch, self.tile
        ring = [(0, py), (0, sy), (sx, 0), (px, 0), (w, sy), (w, py), (px, h), (sx, h)]
        self._cell = np.array(list(dict.fromkeys(ring)))

    def project(self, points: Floats) -> Floats:
        return points

    def _top_left(self, cells: Any) -> Floats:
        along, across = self._axis, 1 - self._axis
        corners = cells * self._pitch
        corners[:, across] = (2 * cells[:, across] + (cells[:, along] % 2 == self._shifted)) * self._pitch[across]
        return corners

    def image_corners(self, cells: Any) -> Floats:
        return self._top_left(cells) + np.array([0, self.tile[1]])

    def outline(self, blocked: Bools, first: Any) -> BaseGeometry:
        choices = np.where(blocked, np.int8(0), np.int8(EMPTY))
        return stamp([shapely.Polygon(self._cell)], choices, first, self._top_left)

    def extent(self, x: int, y: int, width: int, height: int) -> Floats:
        columns, rows = ({a, min(a + 1, a + n - 1), a + n - 1} for a, n in ((x, width), (y, height)))
        corners = self._top_left(np.array([(column, row) for column in columns for row in rows]))
        return np.concatenate([corners, corners + self.tile])


def _tile_size(data: Json) -> tuple[float, float]:
    return positive(data["tilewidth"], "tilewidth"), positive(data["tileheight"], "tileheight")


def grid_of(data: Json) -> Lattice | Honeycomb:
    orientation = one_of(data.get("orientation", "orthogonal"), "The orientation", _ORIENTATIONS)
    return (Honeycomb if orientation in ("staggered", "hexagonal") else Lattice)(data, orientation)
