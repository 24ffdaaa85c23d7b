"""The layers of one LDtk level, in pixels."""

import functools
from typing import Any

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from ....common.checks import Bools, Point, positive
from ....common.errors import OutwitError, unknown
from ..parts import Marker
from ..shapes import from_cells
from . import roles
from .document import Layer, Options, Thing, check_cells, mentions_walls, names_walls, references_in
from .roles import Patch, Traits
from .sources import Json

_IMPLIED = {
    roles.DOOR: {"key", "locked", "open"},
    roles.COVER: {"height", "blocks"},
    roles.AREA: {"cost", "speed", "restricted"},
}
"""The role that each setting gives an IntGrid value."""
_SETTINGS = ("kind", "seconds", *sorted(setting for settings in _IMPLIED.values() for setting in settings))


def read(
    instances: list[Json], definitions: Json | None, origin: Point, options: Options, fields: Json | None
) -> list[Layer]:
    """`definitions` is None for a level file without its project, and the level's `fields` unless it is switched on."""
    layers = [_layer(instance, definitions, origin, options, fields) for instance in instances]
    grids = [layer for layer, each in zip(layers, instances, strict=True) if each["__type"] == "IntGrid"]
    for layer in _walls(layers, grids, options):
        layer.marked_solid = True
    return layers


def _walls(layers: list[Layer], grids: list[Layer], options: Options) -> list[Layer]:
    """An IntGrid is meant for collisions, so other layers count only if no IntGrid is named for walls."""
    if named := [grid for grid in grids if grid.marked_solid or names_walls(grid.path)]:
        return named
    others = [layer for layer in layers if names_walls(layer.path)]
    if len(grids) != 1:
        return others
    if options.values is not None or mentions_walls(grids[0].path):
        return grids
    # Entities named "Blocks" are usually extras, unless the grid says that it is the floor.
    return [layer for layer in others if layer.kind == "tiles" or "floor" in grids[0].path.casefold()] or grids


def _layer(instance: Json, definitions: Json | None, origin: Point, options: Options, fields: Json | None) -> Layer:
    name, size = str(instance["__identifier"]), positive(instance["__gridSize"], "A layer's grid size")
    x, y = (instance.get(f"__pxTotalOffset{axis}", instance.get(f"pxOffset{axis}", 0)) for axis in "XY")
    offset = (origin[0] + x, origin[1] + y)
    if instance["__type"] == "Entities":
        by_name = {each["identifier"]: each for each in (definitions or {}).get("entities", ())}
        markers = (
            _marker(entity, by_name.get(entity["__identifier"], {}), name, offset, size)
            for entity in instance.get("entityInstances", ())
        )
        return Layer.of_things(name, [_thing(each, fields is not None) for each in markers])

    is_grid, cells = instance["__type"] == "IntGrid", _cells(instance, size)
    values = _Values(definitions, name)

    def outline(chosen: Bools) -> BaseGeometry:
        return shapely.transform(from_cells(chosen), lambda points: points * size + offset)

    with_roles = values.with_roles(fields) if is_grid and fields is not None else {}
    patches = [
        Patch(f'Value {value} of layer "{name}"', traits, outline(cells == value))
        for value, traits in with_roles.items()
        if value in cells
    ]

    def shapes() -> list[BaseGeometry]:
        blocked = values.blocked(cells, options.values) if is_grid else cells != 0
        if with_roles and options.values is None:
            blocked &= ~np.isin(cells, list(with_roles))
        return [outline(blocked)]

    count = int(np.count_nonzero(cells))
    return Layer(name, "tiles", count, shapes, marked_solid=is_grid and bool(values.walls), patches=patches)


def _thing(marker: Marker, is_authored: bool) -> Thing:
    traits = Traits().inner(marker.kind, marker.tags, marker.properties) if is_authored else Traits()
    return Thing(marker, functools.partial(list, [marker.shape]), traits)


class _Values:
    """The values of an IntGrid layer, by their names and by those of their groups."""

    def __init__(self, definitions: Json | None, layer: str) -> None:
        self._layer, self._has_project = layer, definitions is not None
        definition = next((each for each in (definitions or {}).get("layers", ()) if each["identifier"] == layer), {})
        values = {each.get("value", n): each for n, each in enumerate(definition.get("intGridValues", ()), start=1)}
        groups: dict[str, list[int]] = {}
        for group in definition.get("intGridValuesGroups", ()):
            members = [value for value, each in values.items() if each.get("groupUid") == group["uid"]]
            groups.setdefault(group.get("identifier", ""), []).extend(members)
        names = {each.get("identifier", ""): [value] for value, each in values.items()}
        self.walls = [value for name, some in (*groups.items(), *names.items()) if names_walls(name) for value in some]
        self._known = groups | names | {str(value): [value] for value in values}
        self._known.pop("", None)
        self._groups, self._values = groups, values

    def with_roles(self, fields: Json) -> dict[int, Traits]:
        """A value has no fields, so it takes the level's that start with its name or its group's: "mud_cost"."""
        found = {}
        for value, definition in self._values.items():
            labels = [group for group, members in self._groups.items() if group and value in members]
            labels += filter(None, [definition.get("identifier")])
            properties = {
                setting: given
                for label in labels
                for setting in _SETTINGS
                for name, given in fields.items()
                if given is not None and roles.folded(name) == roles.folded(label + setting)
            }
            tags = [role for role, settings in _IMPLIED.items() if properties.keys() & settings][:1]
            traits = Traits().inner(labels[-1], [*labels, *tags], properties) if labels else Traits()
            if traits.role == roles.LINK:
                traits = Traits(tags[0] if tags else None, labels[-1], traits.properties)
            if traits.role:
                found[value] = traits
        return found

    def blocked(self, cells: Any, wanted: tuple[int | str, ...] | None) -> Bools:
        if wanted is not None:
            return np.isin(cells, [value for each in wanted for value in self._named(str(each))])
        if not self._has_project and len(np.unique(cells[cells != 0])) > 1:
            raise OutwitError(
                f'Layer "{self._layer}" has several values, and only the .ldtk project says which are walls. '
                "Load the project with level=, or give their numbers with values=."
            )
        return np.isin(cells, self.walls) if self.walls else cells != 0

    def _named(self, name: str) -> list[int]:
        if name in self._known:
            return self._known[name]
        if self._known or not name.isdecimal():
            raise unknown(f'Layer "{self._layer}"', "value", name, self._known)
        return [int(name)]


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


def _marker(entity: Json, definition: Json, layer: str, offset: Any, size: float) -> Marker:
    # Older versions keep an entity's size, pivot and tags in its definition only.
    x, y = entity["px"][0] + offset[0], entity["px"][1] + offset[1]
    width, height = (entity.get(side, definition.get(side, size)) for side in ("width", "height"))
    pivot = entity.get("__pivot") or (definition.get("pivotX", 0), definition.get("pivotY", 0))
    left, top = x - pivot[0] * width, y - pivot[1] * height
    fields = {
        field["__identifier"]: _field(field.get("__value"), offset, size) for field in entity.get("fieldInstances", ())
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
        id=entity.get("iid"),
        references=references_in(fields, _target),
    )


def _target(value: Any) -> str | None:
    return value.get("entityIid") if isinstance(value, dict) else None


def _field(value: Any, offset: Point, size: float) -> Any:
    """A field's value, with grid points turned into the pixel at the middle of their cell."""
    if isinstance(value, list):
        return [_field(each, offset, size) for each in value]
    if isinstance(value, dict) and value.keys() == {"cx", "cy"}:
        return (value["cx"] + 0.5) * size + offset[0], (value["cy"] + 0.5) * size + offset[1]
    return value
