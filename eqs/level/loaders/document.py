"""What all level formats have in common: layers, markers, and the choice of the layers that are walls."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, Self

import shapely
from shapely.geometry.base import BaseGeometry

from ....common.checks import one_of, positive
from ....common.errors import OutwitError, listing, unknown
from ..parts import LayerSummary, Marker, Source

MAX_CELLS = 4096 * 4096
MAX_CELLS_PER_FILE = 4 * MAX_CELLS

_WALL_WORD = r"(walls?|collisions?|colliders?|collides|solids?|obstacles?|block(s|ed|ing|ers?)|impassable)"
_PLAIN_WALL_NAME = re.compile(rf"{_WALL_WORD}( (layer|level|tiles|objects|shapes|map|grid|\d+))*")
_HAS_WALL_WORD = re.compile(rf"\b{_WALL_WORD}\b")


@dataclass(frozen=True)
class Options:
    """The arguments of `Level.load`, checked."""

    walls: tuple[str, ...] | None = None
    tiles: str = "cells"
    values: tuple[int | str, ...] | None = None
    level: str | None = None
    line_width: float | None = None

    @classmethod
    def of(cls, walls: Any, tiles: str | None, values: Any, level: str | None, line_width: float | None) -> Self:
        return cls(
            _several(walls),
            one_of(tiles or "cells", "tiles", ("cells", "shapes")),
            _several(values),
            level,
            None if line_width is None else positive(line_width, "line_width"),
        )

    def solid_part(self, shape: BaseGeometry | None, properties: Any) -> list[BaseGeometry]:
        """What a shape in a wall layer blocks: an area itself, a line if it has a width, a point nothing."""
        if shape is None or shapely.get_dimensions(shape) == 0:
            return []
        if shapely.get_dimensions(shape) == 2:
            return [shape]
        width = properties.get("width", self.line_width)
        if not width:
            return []
        half = positive(float(width), "A line's width") / 2
        return [shape.buffer(half, cap_style="flat", join_style="mitre")]


def _several(value: Any) -> tuple[Any, ...] | None:
    if value is None:
        return None
    return (value,) if isinstance(value, str) or not hasattr(value, "__iter__") else tuple(value)


@dataclass
class Layer:
    path: str
    kind: Literal["tiles", "objects"]
    count: int
    shapes: Callable[[], list[BaseGeometry]]
    """Builds what the layer blocks. It is called for wall layers only."""
    markers: list[Marker] = field(default_factory=list)
    marked_solid: bool = False
    """Whether the file makes it plain that this layer blocks."""


@dataclass
class Document:
    format: str
    bounds: Sequence[float]
    layers: list[Layer]
    cell: float = 1.0
    levels: tuple[str, ...] = ()
    level: str = ""

    @property
    def markers(self) -> list[Marker]:
        return [marker for layer in self.layers for marker in layer.markers]

    def wall_layers(self, options: Options) -> list[Layer]:
        if options.walls is not None:
            named = [layer for name in options.walls for layer in self._named(str(name))]
            return [layer for layer in self.layers if any(layer is each for each in named)]
        marked = [layer for layer in self.layers if layer.marked_solid]
        likely = [layer for layer in self.layers if _HAS_WALL_WORD.search(_words(layer.path))]
        if marked or len(likely) == 1 or not self.layers:
            return marked or likely
        if options.tiles == "shapes":
            return [layer for layer in self.layers if layer.kind == "tiles"]
        layers = listing(f"{layer.path} ({layer.count} {layer.kind})" for layer in self.layers)
        raise OutwitError(f"No layer is plainly the walls. Name one with walls= or --walls. Layers: {layers}.")

    def _named(self, name: str) -> list[Layer]:
        """The layers with this path or name, or inside a group of it. Letter case counts only to break ties."""
        for spell in (str, str.casefold):
            wanted = spell(name)
            paths = [(layer, spell(layer.path)) for layer in self.layers]
            exact = [layer for layer, path in paths if path == wanted]
            if found := exact or [layer for layer, path in paths if f"/{wanted}/" in f"/{path}/"]:
                return found
        raise unknown("The level", "layer", name, (layer.path for layer in self.layers))

    def summary(self, walls: list[Layer]) -> Source:
        chosen = set(map(id, walls))
        layers = (LayerSummary(each.path, each.kind, each.count, id(each) in chosen) for each in self.layers)
        return Source(self.format, tuple(layers), self.cell, self.levels, self.level)


def _words(name: str) -> str:
    """ "WallTiles_2" as "wall tiles 2"."""
    return " ".join(re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+|[^\W\d_]+", name)).lower()


def names_walls(path: str) -> bool:
    """Whether a name, or any group on its path, says "walls" and nothing else: not "Wall shadows"."""
    return any(_PLAIN_WALL_NAME.fullmatch(_words(part)) for part in path.split("/"))


def check_cells(width: int, height: int) -> None:
    if width < 0 or height < 0:
        raise OutwitError(f"A grid of {width} x {height} cells is impossible. Correct its size.")
    if max(width, 1) * max(height, 1) > MAX_CELLS:
        raise OutwitError(
            f"A grid of {width:,} x {height:,} cells is over the limit of {MAX_CELLS:,} cells. Split the level."
        )


def check_total_cells(cells: int) -> None:
    if cells > MAX_CELLS_PER_FILE:
        raise OutwitError(
            f"The layers hold {cells:,} cells, over the limit of {MAX_CELLS_PER_FILE:,}. Split the level."
        )


def referenced(reference: str, beside: Path) -> Path:
    """The file that another names, as Windows would find it: with either slash, in any letter case."""
    written = Path(reference.replace("\\", "/"))
    path = beside.parent / written.anchor
    for part in written.parts[bool(written.anchor) :]:
        if not (path / part).exists() and path.is_dir():
            part = next((each.name for each in path.iterdir() if each.name.casefold() == part.casefold()), part)
        path /= part
    return path


def tags_of(kind: str, properties: Any) -> frozenset[str]:
    """A marker's class, and the words of its "tags" property."""
    extra = properties.get("tags", ())
    words = extra.split(",") if isinstance(extra, str) else extra if isinstance(extra, list) else ()
    return frozenset(str(word).strip() for word in (kind, *words)) - {""}
