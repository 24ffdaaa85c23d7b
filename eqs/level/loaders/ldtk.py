"""LDtk projects and their level files: one level in its own pixels, or a whole world in the world's."""

import itertools
import logging
from dataclasses import replace
from pathlib import Path

from ....common.checks import Point
from ....common.errors import OutwitError, listing, unknown
from ....common.files import read_text
from . import ldtk_layers, roles, worlds
from .document import CellCount, Document, Options, about
from .sources import Json, files_in, json_object, referenced

WHOLE_WORLD = "*"
CELLS_PER_DEPTH = 4
"""How high one step of a level's world depth is."""

_log = logging.getLogger("outwit")


def read(data: Json, path: Path, options: Options) -> Document:
    is_level_file = "layerInstances" in data
    project: Json = {"levels": [data]} if is_level_file else data
    definitions = _definitions_for(path) if is_level_file else data.get("defs", {})
    levels, cells = _levels(project), CellCount()

    def place(level: Json, origin: Point, is_authored: bool) -> Document:
        listed = level
        if "layerInstances" not in level:
            level = _load(referenced(level["externalRelPath"], path), f"level of {path.name}")
        instances = level["layerInstances"]
        cells.add(sum(abs(int(each["__cWid"]) * int(each["__cHei"])) for each in instances))
        cell = float(project.get("defaultGridSize") or max((each["__gridSize"] for each in instances), default=1))
        bounds = (*origin, origin[0] + level["pxWid"], origin[1] + level["pxHei"])
        fields = _fields(listed) | _fields(level) if is_authored else None
        layers = ldtk_layers.read(instances, definitions, origin, options, fields)
        if fields is not None:
            with about(f'Level "{listed["identifier"]}"'):
                floor = roles.Traits().inner("", (), fields).height()
            for layer in layers:
                layer.floor = listed.get("worldDepth", 0) * CELLS_PER_DEPTH * cell if floor is None else floor
        return Document("LDtk", bounds, layers, cell, is_authored=is_authored)

    if options.level is not None and str(options.level).rpartition("/")[2] == WHOLE_WORLD:
        name, world = options.level, _choose_world(project, options.level.rpartition("/")[0])
        loaded = world.get("levels", [])
        is_authored = _is_switched_on(loaded, options)
        document = worlds.join([place(level, origin, is_authored) for level, origin in _layout(world, is_authored)])
    else:
        name = _choose(levels, options.level)
        loaded = [levels[name]]
        document = place(levels[name], (0, 0), _is_switched_on(loaded, options))
    elsewhere = _elsewhere(document, loaded) if document.is_authored else frozenset[str]()
    return replace(document, levels=tuple(levels), level=name, elsewhere=elsewhere)


def _fields(level: Json) -> Json:
    records = level.get("fieldInstances")
    records = [each for each in records if isinstance(each, dict)] if isinstance(records, list) else []
    return {str(each.get("__identifier")): each.get("__value") for each in records}


def _is_switched_on(levels: list[Json], options: Options) -> bool:
    return any(roles.is_switched_on(options.authored, _fields(level)) for level in levels)


def _elsewhere(document: Document, loaded: list[Json]) -> frozenset[str]:
    here = {None, *(level.get("iid") for level in loaded)}
    values = (value for marker in document.markers for value in marker.properties.values())
    items = (item for value in values for item in (value if isinstance(value, list) else [value]))
    return frozenset(each["entityIid"] for each in items if isinstance(each, dict) and each.get("levelIid") not in here)


def _load(file: Path, what: str) -> Json:
    return json_object(read_text(file, what), file)


def _definitions_for(level_file: Path) -> Json | None:
    """Those of the project that lists a level file. LDtk keeps it beside the folder of level files."""
    level_file = level_file.resolve()
    folder = level_file.parent
    # The project named like the folder comes first, since a copy of it lists the same files.
    for file in sorted(files_in(folder.parent, ".ldtk"), key=lambda each: each.stem != folder.name):
        project = _load(file, f"project of {level_file.name}")
        listed = (level.get("externalRelPath") for level in _levels(project).values())
        if any(referenced(each, file).resolve() == level_file for each in listed if each):
            return project.get("defs", {})
    return None


def _worlds(project: Json) -> list[Json]:
    return project.get("worlds") or [project]


def _levels(project: Json) -> dict[str, Json]:
    """Every level by name, which is "World/Level" in a project with several worlds."""
    several = len(_worlds(project)) > 1
    return {
        f"{world['identifier']}/{level['identifier']}" if several else level["identifier"]: level
        for world in _worlds(project)
        for level in world.get("levels", ())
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


def _choose_world(project: Json, wanted: str) -> Json:
    by_name = {world.get("identifier", "World"): world for world in _worlds(project)}
    if not wanted and len(by_name) > 1:
        choices = listing(f"{name}/{WHOLE_WORLD}" for name in by_name)
        raise OutwitError(f"The project has several worlds. Give one of {choices}.")
    if wanted and wanted not in by_name:
        raise unknown("The project", "world", wanted, by_name)
    return by_name[wanted or next(iter(by_name))]


def _layout(world: Json, has_floors: bool) -> list[tuple[Json, Point]]:
    """The levels of a world, each with its place."""
    levels = world.get("levels", [])
    worlds.check_maps(len(levels))
    # In a row or column, LDtk stores no places.
    if world.get("worldLayout") == "LinearHorizontal":
        starts = itertools.accumulate((level["pxWid"] for level in levels), initial=0)
        return [(level, (x, 0)) for level, x in zip(levels, starts, strict=False)]
    if world.get("worldLayout") == "LinearVertical":
        starts = itertools.accumulate((level["pxHei"] for level in levels), initial=0)
        return [(level, (0, y)) for level, y in zip(levels, starts, strict=False)]
    if has_floors:
        return [(each, (each["worldX"], each["worldY"])) for each in levels]
    depth = min((level.get("worldDepth", 0) for level in levels), key=abs)
    if others := [level["identifier"] for level in levels if level.get("worldDepth", 0) != depth]:
        _log.warning("Levels above or below depth %d are left out. Load each with level=: %r", depth, listing(others))
    return [(each, (each["worldX"], each["worldY"])) for each in levels if each.get("worldDepth", 0) == depth]
