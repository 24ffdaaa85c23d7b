"""What a level holds besides its fixed walls."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

from shapely.geometry.base import BaseGeometry

from ...common.checks import Point, as_position

Blocks: TypeAlias = Literal["both", "sight", "movement"]


class BuiltIn:
    """Marks our own sights and navigators, whose answers need no check and never change."""


@dataclass(frozen=True)
class Marker:
    """A thing that the designer placed: a Tiled object, an LDtk entity, a GeoJSON point or a letter."""

    name: str
    position: Point
    kind: str = ""
    """Tiled's class, or LDtk's entity identifier."""
    layer: str = ""
    heading: float = 0.0
    shape: BaseGeometry | None = None
    """Its outline in level coordinates, if it is more than a point."""
    tags: frozenset[str] = frozenset()
    properties: Mapping[str, Any] = field(default_factory=dict, hash=False)
    tile: int | None = None
    """The global tile id of a Tiled tile object, without its flip bits."""
    id: int | str | None = field(default=None, compare=False)
    """What other markers call it: Tiled's object id, LDtk's iid or GeoJSON's feature id."""
    references: Mapping[str, tuple[int | str, ...]] = field(default_factory=dict, compare=False)
    """The ids that its properties refer to, by property. A member of a class is under "property.member"."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "position", as_position(self.position, f'The position of marker "{self.name}"'))
        object.__setattr__(self, "tags", frozenset(self.tags))

    def __deepcopy__(self, memo: Any) -> "Marker":
        return self


@dataclass(frozen=True)
class Overlay:
    """An obstacle that comes and goes: a door, a built wall, smoke or water."""

    shape: BaseGeometry
    blocks: Blocks
    height: float = math.inf
    """Low cover hides only those who are lower than this."""


@dataclass(frozen=True)
class Area:
    """Ground that costs more or less to cross: mud, a road, fire."""

    shape: BaseGeometry
    cost: float = 1.0
    """For each unit of length. `inf` forbids it."""
    speed: float = 1.0
    """What a walker's speed there is multiplied by."""
    kind: str = "area"


@dataclass(frozen=True)
class Link:
    """A way between two places other than by walking: a jump, a drop, a ladder, a teleporter."""

    start: Point
    end: Point
    cost: float
    both_ways: bool = True
    kind: str = "link"
    seconds: float | None = None
    """How long it takes. By default, as long as walking its cost would."""


@dataclass(frozen=True)
class Door:
    """While it is shut it is a wall, but walkers plan through it and open it on their way."""

    shape: BaseGeometry
    key: str | None = None
    """If it is locked, what a walker needs among its `keys`."""
    is_open: bool = False
    seconds: float = 0.0
    """How long it takes to open."""


@dataclass(frozen=True)
class LayerSummary:
    path: str
    kind: Literal["tiles", "objects", "triangles"]
    count: int
    """Cells that are not empty, objects, or triangles."""
    is_wall: bool


@dataclass(frozen=True)
class Source:
    """What the file behind a level held."""

    format: str
    layers: tuple[LayerSummary, ...]
    cell: float = 1.0
    """The height of one tile or cell, in the level's units."""
    levels: tuple[str, ...] = ()
    """All levels of an LDtk project."""
    level: str = ""
    """The one that was loaded."""
