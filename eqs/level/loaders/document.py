"""What all level formats have in common: layers, markers, and the choice of the layers that are walls."""

import contextlib
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple, Self

import numpy as np
import shapely
from shapely.errors import ShapelyError
from shapely.geometry.base import BaseGeometry

from ....common.checks import one_of, positive
from ....common.errors import OutwitError, listing, unknown
from ....common.files import FilePath
from ..parts import LayerSummary, Marker, Source
from .roles import Patch, Traits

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
    authored: bool | None = None

    @classmethod
    def of(
        cls,
        walls: Any,
        tiles: str | None,
        values: Any,
        level: str | None,
        line_width: float | None,
        authored: bool | None,
    ) -> Self:
        return cls(
            _several(walls),
            one_of(tiles or "cells", "tiles", ("cells", "shapes")),
            _several(values),
            level,
            None if line_width is None else positive(line_width, "line_width"),
            one_of(authored, "authored", (None, True, False)),
        )

    def solid_part(self, shape: BaseGeometry | None, properties: Any) -> list[BaseGeometry]:
        """What a shape in a wall layer blocks: an area itself, a line if it has a width, a point nothing."""
        if shape is not None and shapely.get_dimensions(shape) == 2:
            if shape.area or shape.convex_hull.area:
                return [shape]
            shape = shape.convex_hull
        if shape is None or shapely.get_dimensions(shape) == 0:
            return []
        width = self.line_width if properties.get("width") is None else properties["width"]
        if not width:
            return []
        half = positive(float(width), "A line's width") / 2
        return [shape.buffer(half, cap_style="flat", join_style="mitre")]


def _several(value: Any) -> tuple[Any, ...] | None:
    if value is None:
        return None
    return (value,) if isinstance(value, str) or not hasattr(value, "__iter__") else tuple(value)


class Thing(NamedTuple):
    """An object in a layer."""

    marker: Marker
    shapes: Callable[[], list[BaseGeometry]]
    """Builds what it blocks. It is called for walls only."""
    traits: Traits = Traits()


@dataclass(eq=False)
class Layer:
    path: str
    kind: Literal["tiles", "objects"]
    count: int
    shapes: Callable[[], list[BaseGeometry]]
    """Builds what the layer blocks. It is called for wall layers only."""
    things: list[Thing] = field(default_factory=list)
    marked_solid: bool = False
    """Whether the file makes it plain that this layer blocks."""
    part_of: "Layer | None" = None
    floor: float | None = None
    patches: list[Patch] = field(default_factory=list)
    """The cells that have a role, and so are not among its `shapes`."""
    joined: Sequence["Layer"] = ()
    """In a world, the layers of its maps that this is made of. They keep their own `floor` and `patches`."""

    @classmethod
    def of_things(cls, path: str, things: list[Thing], part_of: "Layer | None" = None) -> Self:
        def shapes() -> list[BaseGeometry]:
            return [shape for thing in things for shape in thing.shapes()]

        return cls(path, "objects", len(things), shapes, things, part_of=part_of)


@dataclass
class Document:
    format: str
    bounds: Sequence[float]
    layers: list[Layer]
    cell: float = 1.0
    levels: tuple[str, ...] = ()
    level: str = ""
    gaps: BaseGeometry | None = None
    """The ground within a world's bounds that none of its maps covers."""
    maps: Sequence["Document"] = ()
    """Those that a world is made of."""
    is_authored: bool = False
    """Whether roles and floors are switched on."""
    elsewhere: frozenset[str] = frozenset()
    """The ids that markers refer to in LDtk levels that are not loaded."""

    @property
    def markers(self) -> list[Marker]:
        return [thing.marker for layer in self.layers for thing in layer.things]

    def wall_layers(self, options: Options) -> list[Layer]:
        """All that blocks: layers, parts of layers, and the gaps of a world."""
        if options.walls is None:
            walls = self._default_walls(options)
        else:
            named = [layer for name in options.walls for layer in self._named(str(name))]
            walls = [layer for layer in self.layers if layer in named]
            walls += [part for part in named if part.part_of and part.part_of not in walls]
        gaps = self.gaps
        return walls if gaps is None else [*walls, Layer("", "objects", 1, lambda: [gaps])]

    def obvious_walls(self) -> list[Layer]:
        likely = [layer for layer in self.layers if mentions_walls(layer.path)]
        return [layer for layer in self.layers if layer.marked_solid] or (likely if len(likely) == 1 else [])

    def _default_walls(self, options: Options) -> list[Layer]:
        if (obvious := self.obvious_walls()) or not self.layers:
            return obvious
        if options.tiles == "shapes":
            return [layer for layer in self.layers if layer.kind == "tiles"]
        layers = listing(f"{layer.path} ({layer.count} {layer.kind})" for layer in self.layers)
        classes = f" Classes: {listing(self._classes())}." if self._classes() else ""
        raise OutwitError(
            f"No layer is plainly the walls. Name a layer or a class with walls= or --walls. Layers: {layers}.{classes}"
        )

    def _named(self, name: str) -> list[Layer]:
        """The layers with this path or name, or inside a group of it; or else the objects of this class."""
        for find in (self._layers_named, self._objects_of_class):
            # Letter case counts only to break ties.
            for spell in (str, str.casefold):
                if found := find(spell(name), spell):
                    return found
        known = [*(layer.path for layer in self.layers), *self._classes()]
        raise unknown("The level", "layer or class" if self._classes() else "layer", name, known)

    def _layers_named(self, wanted: str, spell: Callable[[str], str]) -> list[Layer]:
        paths = [(layer, spell(layer.path)) for layer in self.layers]
        exact = [layer for layer, path in paths if path == wanted]
        return exact or [layer for layer, path in paths if f"/{wanted}/" in f"/{path}/"]

    def _objects_of_class(self, wanted: str, spell: Callable[[str], str]) -> list[Layer]:
        return [
            Layer.of_things(layer.path, things, part_of=layer)
            for layer in self.layers
            if wanted and layer.kind == "objects"
            if (things := [thing for thing in layer.things if spell(thing.marker.kind) == wanted])
        ]

    def _classes(self) -> list[str]:
        things = (thing for layer in self.layers if layer.kind == "objects" for thing in layer.things)
        return sorted({thing.marker.kind for thing in things} - {""})

    def summary(self, walls: list[Layer]) -> Source:
        chosen = {each.part_of or each for each in walls}
        layers = (LayerSummary(each.path, each.kind, each.count, each in chosen) for each in self.layers)
        return Source(self.format, tuple(layers), self.cell, self.levels, self.level)


def _words(name: str) -> str:
    """ "WallTiles_2" as "wall tiles 2"."""
    return " ".join(re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+|[^\W\d_]+", name)).lower()


def names_walls(path: str) -> bool:
    """Whether a name, or any group on its path, says "walls" and nothing else: not "Wall shadows"."""
    return any(_PLAIN_WALL_NAME.fullmatch(_words(part)) for part in path.split("/"))


def mentions_walls(path: str) -> bool:
    return bool(_HAS_WALL_WORD.search(_words(path)))


def check_cells(width: int, height: int) -> None:
    if width < 0 or height < 0:
        raise OutwitError(f"A grid of {width} x {height} cells is impossible. Correct its size.")
    if max(width, 1) * max(height, 1) > MAX_CELLS:
        raise OutwitError(
            f"A grid of {width:,} x {height:,} cells is over the limit of {MAX_CELLS:,} cells. Split the level."
        )


class CellCount:
    """The cells of all layers so far, in all maps of a world."""

    def __init__(self) -> None:
        self._total = 0

    def add(self, cells: int) -> None:
        self._total += cells
        if self._total > MAX_CELLS_PER_FILE:
            raise OutwitError(
                f"The layers hold {self._total:,} cells, over the limit of {MAX_CELLS_PER_FILE:,}. Split the level."
            )


def tags_of(kind: str, properties: Any) -> frozenset[str]:
    """A marker's class, and the words of its "tags" property."""
    extra = properties.get("tags", ())
    words = extra.split(",") if isinstance(extra, str) else extra if isinstance(extra, list) else ()
    return frozenset(str(word).strip() for word in (kind, *words) if word is not None) - {""}


def references_in(properties: Any, target: Callable[[Any], int | str | None]) -> dict[str, tuple[int | str, ...]]:
    """The ids that some properties refer to. `target` gives the id in a value that is a reference."""
    found: dict[str, list[int | str]] = {}

    def visit(path: str, value: Any) -> None:
        if (marker := target(value)) is not None:
            found.setdefault(path, []).append(marker)
        elif isinstance(value, list):
            for item in value:
                visit(path, item)
        elif isinstance(value, dict):
            for name, member in value.items():
                visit(f"{path}.{name}", member)

    for name, value in properties.items():
        visit(name, value)
    return {path: tuple(ids) for path, ids in found.items()}


def label_of(marker: Marker) -> str:
    """How a designer would find an object in the editor."""
    words = [marker.kind or "Object", f'"{marker.name}"' if marker.name not in ("", marker.kind) else ""]
    words += ["" if marker.id is None else f"(id {marker.id})", "at {:g}, {:g}".format(*marker.position)]
    return " ".join(filter(None, words)) + f' in layer "{marker.layer}"'


@contextlib.contextmanager
def about(label: str) -> Iterator[None]:
    """Name a thing in every error."""
    try:
        yield
    except OutwitError as error:
        raise type(error)(f"{label}: {error}") from None


@contextlib.contextmanager
def blaming(path: FilePath) -> Iterator[None]:
    """Name the file in every error, and report a field of the wrong shape as damage to that file."""
    try:
        with np.errstate(over="raise", invalid="raise", divide="raise"):
            yield
    except OutwitError as error:
        if str(Path(path)) in str(error):
            raise
        raise type(error)(f"{path}: {error}") from None
    except (
        LookupError, TypeError, ValueError, AttributeError, ArithmeticError, RecursionError, ShapelyError
    ) as error:  # fmt: skip
        cause = f"the field {error} is missing" if isinstance(error, KeyError) else f"{error!s:.120}"
        raise OutwitError(f"{path} is damaged: {cause}. Open it in its editor and save it again.") from error
