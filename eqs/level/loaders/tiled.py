"""Tiled maps, in screen pixels with y down. Parallax and visibility are ignored, and no image is opened."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from ....common.checks import Floats, as_points
from ....common.errors import OutwitError
from ..parts import Marker
from ..shapes import anchor_of, check_vertices, solid
from . import tiled_files
from .document import (
    Document,
    Layer,
    Options,
    check_cells,
    check_total_cells,
    names_walls,
    tags_of,
)
from .tiled_files import Json, properties_of
from .tiled_grid import grid_of
from .tiled_library import Library, Tilesets
from .tiled_shapes import ID_BITS, Tile, object_shape, turn


def read(data: Json, path: Path, options: Options) -> Document:
    kind = data.get("type", "map" if "layers" in data else "tileset")
    if kind != "map":
        raise OutwitError(f"This is a {kind} file, not a Tiled map. Load the map that uses it.")
    return _Map(data, path, options).document()


class _Map:
    def __init__(self, data: Json, path: Path, options: Options) -> None:
        self.data, self.path, self.options = data, path, options
        self.grid = grid_of(data)
        self.library = Library()
        self.tilesets = Tilesets(data.get("tilesets", []), path, self.library)
        self.extents: list[Floats] = []

    def document(self) -> Document:
        flat = list(_flatten(self.data.get("layers", []), "", np.zeros(2), False))
        spans = [_span(self._chunks(data)) for data, *_ in flat if data["type"] == "tilelayer"]
        cells = sum(width * height for _, _, width, height in spans)
        check_total_cells(cells)
        layers = []
        for data, path, offset, marked_solid in flat:
            layer = (self._tile_layer if data["type"] == "tilelayer" else self._object_layer)(data, path, offset)
            layer.marked_solid = marked_solid or names_walls(path)
            layers.append(layer)
        return Document("Tiled", self._bounds(has_tiles=cells > 0), layers, float(self.grid.tile[1]))

    def _bounds(self, has_tiles: bool) -> tuple[float, ...]:
        """The map's rectangle. That of an infinite map means little, so there it is whatever was drawn."""
        stated = [self.grid.extent(0, 0, self.data["width"], self.data["height"])]
        if self.data.get("infinite"):
            stated = self.extents if has_tiles else stated + self.extents
        points = np.concatenate(stated)
        return (*points.min(axis=0).tolist(), *points.max(axis=0).tolist())

    def _chunks(self, layer: Json) -> list[Json]:
        if self.data.get("infinite") or layer.get("chunks"):
            return layer.get("chunks", [])
        size = {side: layer.get(side, self.data[side]) for side in ("width", "height")}
        return [{"x": layer.get("x", 0), "y": layer.get("y", 0), "data": layer["data"], **size}]

    def _tile_layer(self, layer: Json, path: str, offset: Floats) -> Layer:
        chunks = self._chunks(layer)
        left, top, width, height = _span(chunks)
        ids = np.zeros((height, width), np.uint32)
        for chunk in chunks:
            x, y, w, h = _span([chunk])
            block = tiled_files.tile_ids(chunk["data"], layer, w * h).reshape(h, w)
            ids[y - top : y - top + h, x - left : x - left + w] = block
        if ids.size:
            self.extents.append(self.grid.extent(left, top, width, height) + offset)
        filled, first = (ids & ID_BITS) != 0, np.array([left, top])

        def shapes() -> list[BaseGeometry]:
            if self.options.tiles == "cells":
                joined = self.grid.outline(filled, first)
            else:
                joined = self._collision_shapes(ids[filled], np.argwhere(filled)[:, ::-1] + first)
            # The offset comes last, so that its rounding cannot open gaps between tiles.
            return [shapely.transform(joined, lambda points: points + offset)]

        return Layer(path, "tiles", int(np.count_nonzero(filled)), shapes)

    def _collision_shapes(self, ids: Any, cells: Any) -> BaseGeometry:
        by_id = {}
        vertices = 0
        for gid, count in zip(*np.unique(ids, return_counts=True), strict=True):
            tile = self.tilesets.tile(int(gid))
            if tile.collision_objects():
                size = self.grid.tile if tile.tileset.get("tilerendersize") == "grid" else tile.size
                by_id[gid] = solid(self._tile_solids(tile, size))
                vertices += int(count) * int(shapely.get_num_coordinates(by_id[gid]))
        check_vertices(vertices)
        placed = []
        for gid, shape in by_id.items():
            corners = self.grid.image_corners(cells[ids == gid])
            shifts = np.repeat(corners, shapely.get_num_coordinates(shape), axis=0)
            placed.extend(shapely.transform(np.full(len(corners), shape), shifts.__add__))
        return shapely.simplify(solid(placed), 0)

    def _tile_solids(self, tile: Tile, size: Floats) -> list[BaseGeometry]:
        items = (self.library.complete(item, tile.file)[0] for item in tile.collision_objects())
        return [
            tile.drawn(shape, size, self.grid.orientation == "hexagonal")
            for item in items
            for shape in self.options.solid_part(object_shape(item), properties_of(item))
        ]

    def _object_layer(self, layer: Json, path: str, offset: Floats) -> Layer:
        objects = [self._with_tile(item) for item in layer.get("objects", [])]
        markers = [self._marker(item, tile, path, offset) for item, tile in objects]
        self.extents += [np.reshape(m.shape.bounds if m.shape else m.position, (-1, 2)) for m in markers]

        def shapes() -> list[BaseGeometry]:
            found = []
            for (item, tile), marker in zip(objects, markers, strict=True):
                if tile and self.options.tiles == "shapes":
                    solids = self._tile_solids(tile, _size(item, tile))
                    found += [self._place(shape, item, tile, offset) for shape in solids]
                elif "text" not in item:
                    found += self.options.solid_part(marker.shape, marker.properties)
            return found

        return Layer(path, "objects", len(markers), shapes, markers)

    def _with_tile(self, item: Json) -> tuple[Json, Tile | None]:
        item, tilesets = self.library.complete(item, self.path)
        gid = int(item.get("gid", 0))
        return item, (tilesets or self.tilesets).tile(gid) if gid & ID_BITS else None

    def _marker(self, item: Json, tile: Tile | None, layer: str, offset: Floats) -> Marker:
        if tile:
            shape = self._place(tile.drawn(tile.box(), _size(item, tile), False), item, tile, offset)
        else:
            shape = shapely.transform(object_shape(item, self.grid.project), lambda points: points + offset)
        inherited = tile.data if tile else {}
        properties = properties_of(inherited) | properties_of(item)
        # Tiled 1.9 wrote "class" where every other version writes "type".
        kind = next((str(h[key]) for h in (item, inherited) for key in ("type", "class") if h.get(key)), "")
        return Marker(
            name=str(item.get("name", "")),
            position=anchor_of(shape),
            kind=kind,
            layer=layer,
            heading=math.radians(item.get("rotation", 0)),
            shape=None if shape.geom_type == "Point" else shape,
            tags=tags_of(kind, properties),
            properties=properties,
            tile=tile.id if tile else None,
        )

    def _place(self, shape: BaseGeometry, item: Json, tile: Tile, offset: Floats) -> BaseGeometry:
        """Move a shape drawn at the origin to where a tile object is."""
        anchor = tile.anchor(_size(item, tile), self.grid.orientation == "isometric")
        origin = self.grid.project(as_points((item.get("x", 0), item.get("y", 0)))) + offset
        return shapely.transform(shape, lambda points: turn(points - anchor, item.get("rotation", 0)) + origin)


def _flatten(
    layers: list[Json], group: str, offset: Floats, marked_solid: bool
) -> Iterator[tuple[Json, str, Floats, bool]]:
    """Tile and object layers, each with its path, its total offset, and whether a property calls it solid."""
    for layer in layers:
        path = group + str(layer.get("name", ""))
        total = offset + as_points((layer.get("offsetx", 0), layer.get("offsety", 0)), "A layer's offset")
        marked = marked_solid or any(
            value in (True, "true") and names_walls(name) for name, value in properties_of(layer).items()
        )
        if layer["type"] == "group":
            yield from _flatten(layer.get("layers", []), path + "/", total, marked)
        elif layer["type"] in ("tilelayer", "objectgroup"):
            yield layer, path, total, marked


def _span(chunks: list[Json]) -> tuple[int, int, int, int]:
    """The first cell and the size of the block that covers some chunks."""
    left, top = (min((int(each[axis]) for each in chunks), default=0) for axis in ("x", "y"))
    width = max((int(each["x"] + each["width"]) for each in chunks), default=0) - left
    height = max((int(each["y"] + each["height"]) for each in chunks), default=0) - top
    check_cells(width, height)
    return left, top, width, height


def _size(item: Json, tile: Tile) -> Floats:
    return np.array([item.get("width") or tile.size[0], item.get("height") or tile.size[1]], np.float64)
