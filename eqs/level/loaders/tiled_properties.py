"""Tiled's custom properties: classes from the project file, lists, and references to objects."""

import functools
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from . import tiled_files
from .sources import Json, files_in


class Reference(int):
    """The value of an "object" property: an object's id, or 0 for none."""


class Classes:
    """The custom classes that a map can use. A map holds only the members that differ from their class."""

    def __init__(self, map_file: Path) -> None:
        self._map_file = map_file
        self._defaults: dict[tuple[str, tuple[str, ...]], Json] = {}

    def properties(self, kind: str, uses: tuple[str, ...], *holders: Json) -> Json:
        """The members of a class, overridden by the properties of each holder in turn."""
        own = {record.get("name", ""): self._value(record) for holder in holders for record in records_of(holder)}
        return self._members(kind, uses) | own

    @functools.cached_property
    def _declared(self) -> list[Json]:
        return [each for each in _project_of(self._map_file).get("propertyTypes", []) if each.get("type") == "class"]

    def _members(self, kind: str, uses: tuple[str, ...]) -> Json:
        if kind and (kind, uses) not in self._defaults:
            self._defaults[kind, uses] = {
                member["name"]: self._value(member)
                for each in self._declared
                # Before Tiled 1.9, classes were for properties only.
                if each.get("name") == kind and set(uses) & set(each.get("useAs", ["property"]))
                for member in each.get("members", [])
            }
        return self._defaults.get((kind, uses), {})

    def _value(self, record: Json, default: Any = None) -> Any:
        """What a {type, value} record holds. JSON leaves the members of a class untyped, so `default` tells."""
        kind, value = record.get("type"), record.get("value")
        if value is None:
            return None
        if kind == "class" or isinstance(value, dict):
            name = record.get("propertytype") or record.get("propertyType", "")
            members = default if isinstance(default, dict) else self._members(name, ("property",))
            given = records_of({"properties": value})
            return members | {each["name"]: self._value(each, members.get(each["name"])) for each in given}
        if isinstance(value, list):
            return [self._value(item if _is_record(item) else {"value": item}) for item in value]
        if kind == "object" or (kind is None and isinstance(default, Reference)):
            return Reference(value or 0)
        return value


def records_of(holder: Json) -> list[Json]:
    """Properties as {name, type, value} records. Before Tiled 1.2, JSON held two mappings."""
    found = holder.get("properties") or []
    if isinstance(found, list):
        return found
    types = holder.get("propertytypes", {})
    return [{"name": name, "type": types.get(name), "value": value} for name, value in found.items()]


def class_of(*holders: Json) -> str:
    """The first class that is set. Tiled 1.9 wrote "class" where every other version writes "type"."""
    return next((str(each[key]) for each in holders for key in ("type", "class") if each.get(key)), "")


def full_id(number: Any, scope: str) -> int | str:
    """An object's id. Each map of a world counts from 1, so there it goes with the map's name."""
    return f"{scope}#{int(number)}" if scope else int(number)


def plain(value: Any, scope: str) -> Any:
    """A fresh copy of some properties, with each reference as the id of a marker."""
    if isinstance(value, dict):
        return {name: plain(member, scope) for name, member in value.items()}
    if isinstance(value, list):
        return [plain(item, scope) for item in value]
    if isinstance(value, Reference):
        return full_id(value, scope) if value else 0
    return value


def _is_record(item: Any) -> bool:
    return (
        isinstance(item, dict) and "type" in item and item.keys() <= {"type", "propertytype", "propertyType", "value"}
    )


def _project_of(map_file: Path) -> Json:
    """The nearest project above a map that lists a folder of it; or else one right beside it."""
    home, beside = map_file.parent.resolve(), {}
    for file in _project_files(home):
        project = tiled_files.load(file, f"Tiled project of {map_file.name}")
        if any(home.is_relative_to((file.parent / folder).resolve()) for folder in project.get("folders", [])):
            return project
        if file.parent == home:
            beside = beside or project
    return beside


def _project_files(home: Path) -> Iterator[Path]:
    for folder in (home, *home.parents):
        yield from files_in(folder, ".tiled-project")
