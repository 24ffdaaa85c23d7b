"""All of a level that can change while a game runs, as plain data for a save."""

import math
from dataclasses import fields
from typing import Any

import shapely

from ...common.errors import OutwitError
from .level import Level, layout_of, with_layout
from .parts import Area, Door, Link, Overlay

_PARTS = {"overlays": Overlay, "doors": Door, "areas": Area}


def has_same_walls(a: Level, b: Level) -> bool:
    """Whether two levels were made from one, and differ at most in what can change."""
    return [each.terrain for each in layout_of(a).floors] == [each.terrain for each in layout_of(b).floors]


def changes_of(level: Level) -> dict[str, Any]:
    layout = layout_of(level)
    floors = [{part: _listed(getattr(floor.fittings, part)) for part in _PARTS} for floor in layout.floors]
    return {"floors": floors, "links": _listed(layout.links)}


def with_changes(level: Level, changes: dict[str, Any]) -> Level:
    """The same walls with these changes: the level itself, if it has them already.

    A part that the changes leave out, as those of an old save do, stays as the level has it.
    """
    layout, now = layout_of(level), changes_of(level)
    if len(changes["floors"]) != len(layout.floors):
        raise OutwitError(f"It was saved with a level of {len(changes['floors'])} floors. Pass the same one.")
    floors, links = list(layout.floors), changes.get("links", now["links"])
    for floor, saved in enumerate(changes["floors"]):
        differing = {
            part: _read(_PARTS[part], each) for part, each in saved.items() if each != now["floors"][floor][part]
        }
        if differing:
            floors[floor] = floors[floor].changed(**differing)
    if tuple(floors) == layout.floors and links == now["links"]:
        return level
    return with_layout(level, layout.with_parts(floors, _read(Link, links)))


def _listed(things: Any) -> list[dict[str, Any]]:
    return [
        {"name": name} | {each.name: _plain(getattr(thing, each.name)) for each in fields(thing)}
        for name, thing in things.items()
    ]


def _plain(value: Any) -> Any:
    if isinstance(value, shapely.Geometry):
        return shapely.to_wkb(value, hex=True)
    return list(value) if isinstance(value, tuple) else "inf" if value == math.inf else value


def _read(kind: Any, entries: list[dict[str, Any]]) -> dict[str, Any]:
    readers = {"shape": shapely.from_wkb, "start": tuple, "end": tuple, "cost": float, "height": float}
    return {
        entry["name"]: kind(**{key: readers.get(key, _same)(value) for key, value in entry.items() if key != "name"})
        for entry in entries
    }


def _same(value: Any) -> Any:
    return value
