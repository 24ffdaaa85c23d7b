"""LDtk projects and their external levels, in the pixels of one level."""

from pathlib import Path
from typing import Any

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from ....common.checks import Bools, Point, positive
from ....common.errors import OutwitError, listing, unknown
from ....common.files import parse_json, read_text
from ..parts import Marker
from ..shapes import from_cells
from .document import Document, Layer, Options, check_cells, check_total_cells, names_walls, referenced

Json = dict[str, Any]


def read(project: Json, path: Path, options: Options) -> Document:
    levels = _levels(project)
    name = _choose(levels, options.level)
    level = levels[name]
    if level.get("layerInstances") is None:
        external = referenced(level["externalRelPath"], path)
        level = parse_json(read_text(external, f"level of {path.name}"), external)
    definitions = project.get("defs") or {}
    instances = level["layerInstances"]
    check_total_cells(sum(abs(int(each["__cWid"]) * int(each["__cHei"])) for each in instances))
    layers = [_layer(instance, definitions, options) for instance in instances]
    grids = [layer for layer, each in zip(layers, instances, strict=True) if each["__type"] == "IntGrid"]
    for grid in grids:
        grid.marked_solid |= len(grids) == 1 or names_walls(grid.path)
    cell = float(project.get("defaultGridSize") or max((each["__gridSize"] for each in instances), default=1))
    return Document("LDtk", (0, 0, level["pxWid"], level["pxHei"]), layers, cell, tuple(levels), name)


def _levels(project: Json) -> dict[str, Json]:
    """Every level by name, which is "World/Level" in a project with several worlds."""
    if "layerInstances" in project:
        return {project["identifier"]: project}
    worlds = project.get("worlds") or [project]
    return {
        f"{world['identifier']}/{level['identifier']}" if len(worlds) > 1 else level["identifier"]: level
        for world in worlds
        for level in world["levels"]
    }


def _choose(levels: dict[str, Json], wanted: str | None) -> str:
    if not levels:
        raise OutwitError("The project has no levels. Add one in LDtk.")
    if wanted is None:
        return next(iter(levels))
    found = [name for name in levels if wanted in (name, name.rpartition("/")[2])]
    if not found:
        raise unknown("The project", "level", wanted, levels)
    if len(found) > 1:
        raise OutwitError(f'Several worlds have a level "{wanted}". Give one of {listing(found)}.')
    return found[0]


def _layer(instance: Json, definitions: Json, options: Options) -> Layer:
    name, size = str(instance["__identifier"]), positive(instance["__gridSize"], "A layer's grid size")
    offset = tuple(instance.get(f"__pxTotalOffset{axis}", instance.get(f"pxOffset{axis}", 0)) for axis in ("X", "Y"))
    if instance["__type"] == "Entities":
        by_name = {each["identifier"]: each for each in definitions.get("entities", ())}
        markers = [
            _marker(entity, by_name.get(entity["__identifier"], {}), name, offset, size)
            for entity in instance["entityInstances"]
        ]
        return Layer(name, "objects", len(markers), lambda: [m.shape for m in markers if m.shape], markers)

    names = _value_names(definitions, name) if instance["__type"] == "IntGrid" else None
    cells = _cells(instance, size)

    def shapes() -> list[BaseGeometry]:
        blocked = cells != 0 if names is None else _blocked(cells, names, name, options)
        return [shapely.transform(from_cells(blocked), lambda points: points * size + offset)]

    marked = any(names_walls(label) for label in (names or {}).values())
    return Layer(name, "tiles", int(np.count_nonzero(cells)), shapes, marked_solid=marked)


def _cells(instance: Json, size: float) -> Any:
    width, height = int(instance["__cWid"]), int(instance["__cHei"])
    check_cells(width, height)
    cells = np.zeros((height, width), np.int32)
    if instance["__type"] != "IntGrid":
        for tile in (*instance.get("gridTiles", ()), *instance.get("autoLayerTiles", ())):
            x, y = (int(pixel // size) for pixel in tile["px"])
            if 0 <= x < width and 0 <= y < height:
                cells[y, x] = 1
    elif (values := instance.get("intGridCsv")) is not None:
        if len(values) != cells.size:
            raise OutwitError(
                f'Layer "{instance["__identifier"]}" has {len(values):,} cells where its size needs '
                f"{cells.size:,}. Save the project again in LDtk."
            )
        cells.flat[:] = values
    else:
        # Before version 0.8 only filled cells were listed, and values counted from zero.
        for cell in instance["intGrid"]:
            cells.flat[cell["coordId"]] = cell["v"] + 1
    return cells


def _value_names(definitions: Json, layer: str) -> dict[int, str]:
    return {
        value.get("value", position): value.get("identifier") or ""
        for definition in definitions.get("layers", ())
        if definition["identifier"] == layer
        for position, value in enumerate(definition.get("intGridValues", ()), start=1)
    }


def _blocked(cells: Any, names: dict[int, str], layer: str, options: Options) -> Bools:
    if options.values is None:
        walls = [value for value, name in names.items() if names_walls(name)]
        return np.isin(cells, walls) if walls else cells != 0
    known = {name: value for value, name in names.items() if name} | {str(value): value for value in names}
    for value in options.values:
        if str(value) not in known and (names or not str(value).isdecimal()):
            raise unknown(f'Layer "{layer}"', "value", value, known)
    return np.isin(cells, [known.get(str(value)) or int(value) for value in options.values])


def _marker(entity: Json, definition: Json, layer: str, offset: Any, size: float) -> Marker:
    # Older versions keep an entity's size, pivot and tags in its definition only.
    x, y = entity["px"][0] + offset[0], entity["px"][1] + offset[1]
    width, height = (entity.get(side, definition.get(side, size)) for side in ("width", "height"))
    pivot = entity.get("__pivot") or (definition.get("pivotX", 0), definition.get("pivotY", 0))
    left, top = x - pivot[0] * width, y - pivot[1] * height
    fields = {
        field["__identifier"]: _field(field["__value"], offset, size) for field in entity.get("fieldInstances", ())
    }
    kind = str(entity["__identifier"])
    return Marker(
        name=str(fields.get("name") or fields.get("Name") or kind),
        position=(x, y),
        kind=kind,
        layer=layer,
        shape=shapely.box(left, top, left + width, top + height),
        tags=frozenset([kind, *entity.get("__tags", definition.get("tags", ()))]),
        properties={"iid": entity["iid"], **fields} if "iid" in entity else fields,
    )


def _field(value: Any, offset: Point, size: float) -> Any:
    """A field's value, with grid points turned into the pixel at the middle of their cell."""
    if isinstance(value, list):
        return [_field(each, offset, size) for each in value]
    if isinstance(value, dict) and value.keys() == {"cx", "cy"}:
        return (value["cx"] + 0.5) * size + offset[0], (value["cy"] + 0.5) * size + offset[1]
    return value
