"""The tilesets and templates that a Tiled map refers to."""

import bisect
from pathlib import Path
from typing import Any

from ....common.errors import OutwitError
from . import tiled_files
from .sources import Json, referenced
from .tiled_properties import class_of, records_of
from .tiled_shapes import ID_BITS, Tile

_SHAPE_KEYS = {"ellipse", "capsule", "point", "polygon", "polyline", "text"}


class Library:
    """Reads each file once, however many objects name it."""

    def __init__(self) -> None:
        self._tilesets: dict[Path, Json] = {}
        self._templates: dict[tuple[str, Path], tuple[Json, Tilesets]] = {}

    def tileset(self, source: str, user: Path) -> tuple[Json, Path]:
        file = referenced(source, user)
        if file not in self._tilesets:
            self._tilesets[file] = tiled_files.load(file, f"tileset of {user.name}")
        return self._tilesets[file], file

    def complete(self, item: Json, user: Path) -> tuple[Json, "Tilesets | None"]:
        """An object with its template's values filled in, and the template's tileset if its tile is from it."""
        source = item.get("template")
        if not source:
            return item, None
        if (source, user) not in self._templates:
            file = referenced(source, user)
            template = tiled_files.load(file, f"template of {user.name}")
            references = [template["tileset"]] if "tileset" in template else []
            self._templates[source, user] = template["object"], Tilesets(references, file, self)
        base, tilesets = self._templates[source, user]
        if item.keys() & _SHAPE_KEYS:
            base = {key: value for key, value in base.items() if key not in _SHAPE_KEYS}
        inherited = {"type": class_of(item, base), "properties": records_of(base) + records_of(item)}
        return base | {"id": None} | item | inherited, None if "gid" in item else tilesets


class Tilesets:
    """The tilesets of a map or template, by the range of global ids that each covers, read at first use."""

    def __init__(self, references: list[Json], user: Path, library: Library) -> None:
        self._references = sorted(references, key=_first_id)
        self._user, self._library = user, library
        self._opened: dict[int, tuple[Json, dict[int, Json], Path]] = {}

    def tile(self, gid: int) -> Tile:
        number = gid & ID_BITS
        index = bisect.bisect_right(self._references, number, key=_first_id) - 1
        if index < 0:
            raise OutwitError(f"Tile {number} is in no tileset. Add its tileset to the map in Tiled.")
        reference = self._references[index]
        if index not in self._opened:
            self._opened[index] = self._open(reference)
        tileset, tiles, file = self._opened[index]
        return Tile(number, gid - number, tileset, tiles.get(number - _first_id(reference), {}), file)

    def _open(self, reference: Json) -> tuple[Json, dict[int, Json], Path]:
        tileset, file = reference, self._user
        # Sources that start with ":/" are built into the editor.
        if (source := reference.get("source")) and not source.startswith(":/"):
            tileset, file = self._library.tileset(source, self._user)
        tiles: Any = tileset.get("tiles") or {}
        # Before Tiled 1.2, JSON held the tiles as a mapping by id.
        pairs = tiles.items() if isinstance(tiles, dict) else ((tile["id"], tile) for tile in tiles)
        return tileset, {int(key): tile for key, tile in pairs}, file


def _first_id(reference: Json) -> int:
    return int(reference.get("firstgid", 1))
