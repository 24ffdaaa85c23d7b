"""Levels that are one grid of cells: Moving AI maps, ASCII pictures and arrays."""

import textwrap
from collections.abc import Iterable
from typing import Any

import numpy as np
import shapely

from ....common.checks import Bools, positive
from ....common.errors import OutwitError
from ..parts import Marker
from ..shapes import from_cells
from .document import Document, Layer, Thing, check_cells

_MOVING_AI_OPEN, _MOVING_AI_BLOCKED = ".GS", "@OTW"
MAX_LETTER_MARKERS = 100_000


def read_moving_ai(text: str) -> Document:
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    header = [line.casefold().split() for line in lines[:4]]
    size = {words[0]: words[1] for words in header if len(words) == 2 and words[1].isdecimal()}
    if header[3:] != [["map"]] or not {"width", "height"} <= size.keys():
        raise OutwitError(
            'A Moving AI map starts with the lines "type octile", "height N", "width N" and "map". '
            "Add them, or name a plain ASCII level .txt."
        )
    width, height, rows = int(size["width"]), int(size["height"]), lines[4:]
    check_cells(width, height)
    if len(rows) != height:
        raise OutwitError(f"The map has {len(rows)} rows but its header says {height}. It may be cut short.")
    for y, row in enumerate(rows):
        if len(row) != width:
            raise OutwitError(f"Row {y + 1} has {len(row)} cells but the header says {width}. Correct one.")
    letters = _letters(rows)
    blocked = np.isin(letters, list(_MOVING_AI_BLOCKED))
    for y, x in np.argwhere(~blocked & ~np.isin(letters, list(_MOVING_AI_OPEN)))[:1]:
        raise OutwitError(
            f"Row {y + 1}, column {x + 1} holds {rows[y][x]!r}. Use one of {_MOVING_AI_OPEN} for open "
            f"ground or {_MOVING_AI_BLOCKED} for walls."
        )
    return _document("Moving AI", blocked, 1.0, [])


def from_tiles(tiles: Any, walls: Iterable[Any] | None = None, size: float = 1.0) -> Document:
    size = positive(size, "size")
    if isinstance(tiles, str):
        tiles = textwrap.dedent("\n".join(line.rstrip() for line in tiles.splitlines())).strip("\n").split("\n")
    if len(tiles) and all(isinstance(row, str) for row in tiles):
        grid = _letters(tiles)
    elif len({np.shape(row) for row in tiles}) == 1 and np.ndim(tiles[0]) == 1:
        check_cells(len(tiles[0]), len(tiles))
        grid = np.asarray(tiles)
    else:
        raise OutwitError("Tiles must be text, or rows of equal length such as [[0, 1], [1, 1]].")
    if not grid.size:
        raise OutwitError("The level has no cells. Give it at least one.")
    if grid.dtype.kind != "U":
        return _document("array", grid != 0 if walls is None else np.isin(grid, list(walls)), size, [])
    blocked = np.isin(grid, list("#" if walls is None else walls))
    marked = np.argwhere(np.char.isalnum(grid) & ~blocked)
    if len(marked) > MAX_LETTER_MARKERS:
        raise OutwitError(f'The level has over {MAX_LETTER_MARKERS:,} markers. Write open ground as ".".')
    markers = [
        Marker(letter, ((x + 0.5) * size, (y + 0.5) * size), letter, tags=frozenset([letter]))
        for y, x in marked.tolist()
        for letter in [str(grid[y, x])]
    ]
    return _document("ASCII", blocked, size, markers)


def _letters(rows: list[str]) -> Any:
    width = max(map(len, rows), default=0)
    check_cells(width, len(rows))
    return np.array(rows, dtype=f"U{max(width, 1)}").view("U1").reshape(len(rows), max(width, 1))[:, :width]


def _document(format: str, blocked: Bools, size: float, markers: list[Marker]) -> Document:
    def shapes() -> list[Any]:
        return [shapely.transform(from_cells(blocked), lambda points: points * size)]

    height, width = blocked.shape
    things = [Thing(marker, list) for marker in markers]
    layer = Layer("walls", "tiles", int(blocked.sum()), shapes, things, marked_solid=True)
    return Document(format, (0, 0, width * size, height * size), [layer], size)
