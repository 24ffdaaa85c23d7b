"""What every picture of a world has in common. No two looks differ by hue alone."""

import math
from collections.abc import Callable, Iterable, Iterator
from typing import Literal, NamedTuple

from shapely.geometry.base import BaseGeometry

from .. import eqs
from ..common.checks import Point
from .floors import Floor, floor_at, heights_of


class Look(NamedTuple):
    name: str
    """For a legend."""
    fill: str
    line: str
    hatch: str = ""
    """In matplotlib's signs."""


CHEAP = Look("cheap ground", "#cdeadf", "#009e73", "--")
PLAIN = Look("area", "#e6e6e6", "#8a8f99")
COSTLY = Look("costly ground", "#f8e3b4", "#c98a00", "..")
FORBIDDEN = Look("forbidden ground", "#f5cdb3", "#d55e00", "xx")
WATER = Look("water", "#cfe8f7", "#56b4e9", "..")
COVER = Look("low cover", "#e2c6a3", "#a6611a", "///")
OPEN = Look("open door", "#ffffff", "#0072b2")
SHUT = Look("shut door", "#56b4e9", "#0072b2")
LOCKED = Look("locked door", "#332288", "#332288")
OVERLAYS = {
    "both": Look("obstacle", "#a6611a", "#a6611a"),
    "sight": Look("blocks sight", "#b8b8c8", "#b8b8c8"),
    "movement": Look("blocks movement", "#9fd0ee", "#9fd0ee"),
}
"""An added obstacle, by what it blocks."""
LINK = "#882255"
MOST_LABELS = 40


class Patch(NamedTuple):
    shape: BaseGeometry
    look: Look
    label: str = ""

    @property
    def middle(self) -> Point:
        x, y = self.shape.representative_point().coords[0]
        return x, y


class LinkSign(NamedTuple):
    """A link as one floor shows it: an arrow to `end`, or a triangle if its other end is on another floor."""

    place: Point
    label: str
    end: Point | None = None
    both_ways: bool = False
    direction: Literal["up", "down", None] = None
    is_way_in: bool = True
    """False where a one-way link only arrives."""


def group_of(name: str, team: str | None, tags: Iterable[str]) -> str:
    """Entities of one group look alike."""
    return team or " ".join(sorted(tags)) or name


def area_patches(flat: eqs.Level) -> Iterator[Patch]:
    """They lie under the walls."""
    for name, area in flat.areas.items():
        look = FORBIDDEN if area.cost == math.inf else COSTLY if area.cost > 1 else CHEAP if area.cost < 1 else PLAIN
        if area.kind == "water" and look is not FORBIDDEN:
            look = WATER
        yield Patch(area.shape, look, f"{name!s:.24}: {describe_area(area)}")


def obstacle_patches(flat: eqs.Level) -> Iterator[Patch]:
    """Added obstacles and doors."""
    for name, overlay in flat.overlays.items():
        if is_low_cover(overlay):
            yield Patch(overlay.shape, COVER, f"{name!s:.24}: {overlay.height:g} high")
        else:
            yield Patch(overlay.shape, OVERLAYS[overlay.blocks])
    for name, door in flat.doors.items():
        look, state = (OPEN, "open") if door.is_open else (SHUT, "shut")
        if not door.is_open and door.key is not None:
            look, state = LOCKED, f"key {door.key!s:.24}"
        yield Patch(door.shape, look, f"{name!s:.24}: {state}")


def is_low_cover(overlay: eqs.Overlay) -> bool:
    return overlay.height < math.inf and overlay.blocks != "movement"


def describe_area(area: eqs.Area) -> str:
    price = "forbidden" if area.cost == math.inf else f"cost {area.cost:g}"
    return price if area.speed == 1 else f"{price}, speed {area.speed:g}"


def link_signs(
    level: eqs.Level, floor: Floor, floor_name: Callable[[float], str] = "floor {:g}".format
) -> Iterator[LinkSign]:
    heights = heights_of(level)
    for name, link in level.links.items():
        title = f"{name!s:.24}" if link.kind in ("link", name) else f"{name!s:.24} ({link.kind!s:.24})"
        first, last = floor_at(heights, link.start), floor_at(heights, link.end)
        if first == floor == last:
            yield LinkSign(link.start[:2], title, link.end[:2], link.both_ways)
        elif floor in (first, last):
            here, there = (link.start, link.end) if first == floor else (link.end, link.start)
            is_way_in = link.both_ways or first == floor
            way = "to and from" if link.both_ways else "to" if is_way_in else "from"
            direction = "up" if (there[2] > here[2]) == is_way_in else "down"
            yield LinkSign(
                here[:2], f"{title} {way} {floor_name(there[2])}", None, link.both_ways, direction, is_way_in
            )
