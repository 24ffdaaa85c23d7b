"""Tiled maps, in screen pixels with y down. Parallax and visibility are ignored, and no image is opened."""

import functools
import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from ....common.checks import Floats, Point, as_points
from ....common.errors import OutwitError
from ..parts import Marker
from ..shapes import anchor_of, solid
from . import roles, tiled_files
from .document import (
    CellCount,
    Document,
    Layer,
    Options,
    Thing,
    about,
    check_cells,
    names_walls,
    references_in,
    tags_of,
)
from .roles import Patch, Traits
from .sources import Json
from .stamps import EMPTY, stamp
from .tiled_grid import grid_of
from .tiled_library import Library, Tilesets
from .tiled_properties import Classes, Reference, class_of, full_id, plain, records_of
from .tiled_shapes import ID_BITS, Tile, object_shape, turn


def read(data: Json, path: Path, options: Options) -> Document:
    return Map(data, path, options, Library()).document(CellCount())


class Map:
    """One map file. In a world, `origin` is its place and `scope` the name that its ids go with."""

    def __init__(
        self, data: Json, path: Path, options: Options, library: Library, origin: Point = (0, 0), scope: str = ""
    ) -> None:
        kind = data.get("type", "map" if "layers" in data else "tileset")
        if kind != "map":
            raise OutwitError(f"This is a {kind} file, not a Tiled map. Load the map that uses it.")
        self.data, self.path, self.options, self.library = data, path, options, library
        self.origin, self.scope = np.array(origin, np.float64), scope
        self.grid = grid_of(data)
        self.tilesets = Tilesets(data.get("tilesets", []), path, library)
        self.classes = Classes(path)
        self.extents: list[Floats] = []
        # Until it is switched on, a map's other properties are not read, so that they cannot be at fault.
        records = records_of(data) if isinstance(data.get("properties"), list | dict) else []
        switch = [each for each in records if isinstance(each, dict) and roles.folded(each.get("name")) == roles.SWITCH]
        self.is_authored = roles.is_switched_on(options.authored, self._map_properties({"properties": switch}))

    def _map_properties(self, holder: Json) -> Json:
        return self.classes.properties(self.data.get("class", ""), ("map",), holder)

    def _traits(self, outer: Traits, kind: str, properties: Json, unnamed: str | None = None) -> Traits:
        return outer.inner(kind, tags_of(kind, properties), properties, unnamed) if self.is_authored else outer

    def document(self, count: CellCount) -> Document:
        whole = Traits().inner("", (), self._map_properties(self.data)) if self.is_authored else Traits()
        flat = list(self._flatten(self.data.get("layers", []), "", self.origin, False, whole))
        spans = [_span(self._chunks(data)) for data, *_ in flat if data["type"] == "tilelayer"]
        cells = sum(width * height for _, _, width, height in spans)
        count.add(cells)
        layers = []
        for data, path, offset, marked_solid, traits in flat:
            read_layer = self._tile_layer if data["type"] == "tilelayer" else self._object_layer
            layer = read_layer(data, path, offset, traits)
            with about(f'Layer "{path}"'):
                layer.floor = traits.height()
            layer.marked_solid = marked_solid or names_walls(path)
            layers.append(layer)
        return Document(
            "Tiled", self._bounds(has_tiles=cells > 0), layers, float(self.grid.tile[1]), is_authored=self.is_authored
        )

    def _flatten(
        self, layers: list[Json], group: str, offset: Floats, marked_solid: bool, outer: Traits
    ) -> Iterator[tuple[Json, str, Floats, bool, Traits]]:
        """Each tile or object layer, its path, total offset, whether a property calls it solid, and traits."""
        for layer in layers:
            path = group + str(layer.get("name", ""))
            total = offset + as_points((layer.get("offsetx", 0), layer.get("offsety", 0)), "A layer's offset")
            properties = plain(self.classes.properties(layer.get("class", ""), ("layer",), layer), "")
            marked = marked_solid or any(
                value in (True, "true") and names_walls(name) for name, value in properties.items()
            )
            name = "" if layer["type"] == "group" else str(layer.get("name", ""))
            traits = self._traits(outer, layer.get("class", ""), properties, name)
            if layer["type"] == "group":
                yield from self._flatten(layer.get("layers", []), path + "/", total, marked, traits)
            elif layer["type"] in ("tilelayer", "objectgroup"):
                yield layer, path, total, marked, traits

    def _bounds(self, has_tiles: bool) -> tuple[float, ...]:
        """The map's rectangle. That of an infinite map means little, so there it is whatever was drawn."""
        stated = [self.grid.extent(0, 0, self.data["width"], self.data["height"]) + self.origin]
        if self.data.get("infinite"):
            stated = self.extents if has_tiles else stated + self.extents
        points = np.concatenate(stated)
        return (*points.min(axis=0).tolist(), *points.max(axis=0).tolist())

    def _chunks(self, layer: Json) -> list[Json]:
        if self.data.get("infinite") or layer.get("chunks"):
            return layer.get("chunks", [])
        size = {side: layer.get(side, self.data[side]) for side in ("width", "height")}
        return [{"x": layer.get("x", 0), "y": layer.get("y", 0), "data": layer["data"], **size}]

    def _tile_layer(self, layer: Json, path: str, offset: Floats, traits: Traits) -> Layer:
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
        count, patches = int(np.count_nonzero(filled)), []
        for gids, alike in self._tiles_with_roles(ids, traits, str(layer.get("name", ""))) if self.is_authored else ():
            cells = np.isin(ids & ID_BITS, gids)
            shape = shapely.transform(self.grid.outline(cells, first), lambda points: points + offset)
            y, x = np.argwhere(cells)[0].tolist()
            patches.append(Patch(f'The tile at {x + left}, {y + top} in layer "{path}"', alike, shape))
            filled &= ~cells

        def shapes() -> list[BaseGeometry]:
            if self.options.tiles == "cells":
                joined = self.grid.outline(filled, first)
            else:
                joined = self._collision_shapes(ids, filled, first)
            # The offset comes last, so that its rounding cannot open gaps between tiles.
            return [shapely.transform(joined, lambda points: points + offset)]

        return Layer(path, "tiles", count, shapes, patches=patches)

    def _tiles_with_roles(self, ids: Any, layer: Traits, name: str) -> list[tuple[list[int], Traits]]:
        """The tiles of a layer that are areas, cover or doors, in sets that are alike."""
        alike: dict[str, tuple[list[int], Traits]] = {}
        for gid in filter(None, np.unique(ids & ID_BITS).tolist()):
            tile = self.tilesets.tile(gid).data
            properties = self.classes.properties(class_of(tile), ("tile",), tile)
            traits = self._traits(layer, class_of(tile), properties, name)
            if traits.role not in (None, roles.LINK):
                alike.setdefault(repr(traits), ([], traits))[0].append(gid)
        return list(alike.values())

    def _collision_shapes(self, ids: Any, filled: Any, first: Any) -> BaseGeometry:
        gids = np.unique(ids[filled])
        shapes: dict[BaseGeometry, int] = {}
        chosen = np.full(len(gids), EMPTY, np.int32)
        for index, gid in enumerate(gids.tolist()):
            tile = self.tilesets.tile(gid)
            if tile.collision_objects():
                size = self.grid.tile if tile.tileset.get("tilerendersize") == "grid" else tile.size
                chosen[index] = shapes.setdefault(solid(self._tile_solids(tile, size)), len(shapes))
        choices = np.full(ids.shape, EMPTY, np.int32)
        choices[filled] = chosen[np.searchsorted(gids, ids[filled])]
        return shapely.simplify(stamp(list(shapes), choices, first, self.grid.image_corners), 0)

    def _tile_solids(self, tile: Tile, size: Floats) -> list[BaseGeometry]:
        items = (self.library.complete(item, tile.file)[0] for item in tile.collision_objects())
        return [
            tile.drawn(shape, size, self.grid.orientation == "hexagonal")
            for item in items
            for properties in [self.classes.properties(class_of(item), ("object",), item)]
            for shape in self.options.solid_part(tile.collision_shape(item), properties)
        ]

    def _object_layer(self, layer: Json, path: str, offset: Floats, outer: Traits) -> Layer:
        things = []
        for item, tile in map(self._with_tile, layer.get("objects", [])):
            marker = self._marker(item, tile, path, offset)
            self.extents.append(np.reshape(marker.shape.bounds if marker.shape else marker.position, (-1, 2)))
            # Notes and points among a layer's areas, cover or doors are only markers.
            is_aside = "text" in item or (marker.shape is None and outer.role != roles.LINK)
            traits = self._traits(Traits() if is_aside else outer, marker.kind, dict(marker.properties))
            things.append(Thing(marker, functools.partial(self._object_solids, item, tile, marker, offset), traits))
        return Layer.of_things(path, things)

    def _object_solids(self, item: Json, tile: Tile | None, marker: Marker, offset: Floats) -> list[BaseGeometry]:
        if tile and self.options.tiles == "shapes":
            return [self._place(shape, item, tile, offset) for shape in self._tile_solids(tile, _size(item, tile))]
        return [] if "text" in item else self.options.solid_part(marker.shape, marker.properties)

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
        kind = class_of(item, inherited)
        properties = self.classes.properties(kind, ("object", "tile") if tile else ("object",), inherited, item)
        return Marker(
            name=str(item.get("name", "")),
            position=anchor_of(shape),
            kind=kind,
            layer=layer,
            heading=math.radians(item.get("rotation", 0)),
            shape=None if shape.geom_type == "Point" else shape,
            tags=tags_of(kind, properties),
            properties=plain(properties, self.scope),
            tile=tile.id if tile else None,
            id=full_id(item["id"], self.scope) if item.get("id") else None,
            references=references_in(properties, self._target),
        )

    def _target(self, value: Any) -> int | str | None:
        return full_id(value, self.scope) if isinstance(value, Reference) and value else None

    def _place(self, shape: BaseGeometry, item: Json, tile: Tile, offset: Floats) -> BaseGeometry:
        """Move a shape drawn at the origin to where a tile object is."""
        anchor = tile.anchor(_size(item, tile), self.grid.orientation == "isometric")
        origin = self.grid.project(as_points((item.get("x", 0), item.get("y", 0)))) + offset
        return shapely.transform(shape, lambda points: turn(points - anchor, item.get("rotation", 0)) + origin)


def _span(chunks: list[Json]) -> tuple[int, int, int, int]:
    """The first cell and the size of the block that covers some chunks."""
    left, top = (min((int(each[axis]) for each in chunks), default=0) for axis in ("x", "y"))
    width = max((int(each["x"] + each["width"]) for each in chunks), default=0) - left
    height = max((int(each["y"] + each["height"]) for each in chunks), default=0) - top
    check_cells(width, height)
    return left, top, width, height


def _size(item: Json, tile: Tile) -> Floats:
    return np.array([item.get("width") or tile.size[0], item.get("height") or tile.size[1]], np.float64)
