"""Tiled's .world files, which place maps by a list or by patterns in their file names."""

import re
from pathlib import Path

from ....common.checks import Point, as_point
from ....common.errors import OutwitError
from . import tiled, tiled_files, worlds
from .document import CellCount, Document, Options, blaming
from .sources import Json, files_in, referenced
from .tiled_library import Library


def read(world: Json, path: Path, options: Options) -> Document:
    places = _places(world, path)
    worlds.check_maps(len(places))
    library, cells, maps = Library(), CellCount(), []
    for name, origin in places.items():
        file = referenced(name, path)
        with blaming(file):
            data = tiled_files.load(file, f"map of {path.name}")
            maps.append(tiled.Map(data, file, options, library, origin, scope=name).document(cells))
    return worlds.join(maps)


def _places(world: Json, path: Path) -> dict[str, Point]:
    """Where each map's origin lies, by its file name."""
    places = {
        each["fileName"]: as_point((each.get("x", 0), each.get("y", 0)), "A map's position")
        for each in world.get("maps", [])
    }
    for pattern in world.get("patterns", []):
        expression = _compiled(pattern["regexp"])
        for file in files_in(path.parent):
            if found := expression.search(file.name):
                x, y = (
                    int(number) * pattern.get(f"multiplier{axis}", 1) + pattern.get(f"offset{axis}", 0)
                    for axis, number in zip("XY", found.groups(), strict=True)
                )
                places.setdefault(file.name, as_point((x, y), "A map's position"))
    return places


def _compiled(pattern: str) -> re.Pattern[str]:
    try:
        expression = re.compile(pattern)
    except re.error as error:
        raise OutwitError(f"The pattern {pattern!r:.80} is no regular expression ({error}). Correct it.") from None
    if expression.groups != 2:
        raise OutwitError(f"The pattern {pattern!r:.80} must capture two numbers, x and y. Put each in brackets.")
    return expression
