"""Doors, and where a path meets those that are shut."""

import itertools
import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import shapely
from shapely.geometry.base import BaseGeometry

from ...common.checks import Point
from ..space import Leg, Path, Walker
from .areas import cost_for
from .parts import Door
from .terrain import PreparedOverlay

DOOR = "door"
"""The kind of every door, in a walker's costs and in a path's legs."""

# A walker stops this many radii short of a door.
_STANDOFF = 1.05
# It brushes past one that is this many radii away.
_TOUCHING = 0.99


class PreparedDoor(NamedTuple):
    door: Door
    leaf: PreparedOverlay
    """What it blocks while it is shut."""
    inside: BaseGeometry
    """A hair smaller, so that a path which only runs along the door does not meet it."""
    stop_lines: dict[float, BaseGeometry]
    """By radius, where walkers stop for it. Each is made when first needed."""


def may_open(walker: Walker, name: str, door: Door) -> bool:
    return (door.key is None or door.key in walker.keys) and cost_for(walker, name, DOOR, 0.0) < math.inf


def with_door_legs(path: Path, doors: Mapping[str, PreparedDoor], radius: float) -> Path:
    """A path with a point and a leg where the walker has to stop for each of these doors."""
    if not path.length:
        return path
    line, stops = shapely.linestrings(path.points), []
    are_near = shapely.dwithin([each.door.shape for each in doors.values()], line, radius)
    for name, prepared in itertools.compress(doors.items(), are_near):
        if (distance := _stop_for(prepared, line, radius)) is not None:
            stops.append((distance, name, prepared.door))
    if not stops:
        return path
    stops.sort(key=lambda stop: stop[0], reverse=True)
    points, legs, travelled = [path.points[0]], [], 0.0
    for a, b in itertools.pairwise(path.points):
        length = math.dist(a, b)
        while stops and stops[-1][0] < travelled + length:
            distance, name, door = stops.pop()
            if distance > travelled or legs:
                points.append(_between(a, b, (distance - travelled) / length))
            legs.append(Leg(len(points) - 1, DOOR, name, door.seconds))
        points.append(b)
        travelled += length
    return replace(path, points=tuple(points), legs=tuple(legs))


def _stop_for(prepared: PreparedDoor, line: Any, radius: float) -> float | None:
    """How far along a line the walker has to stop, if its body would run into the door."""
    shape, met = prepared.door.shape, _along(line, prepared.inside)
    if not len(met):
        # One who starts too near may still walk away.
        if shape.distance(line) >= _TOUCHING * min(radius, shape.distance(shapely.get_point(line, 0))):
            return None
        met = shapely.line_locate_point(line, shapely.get_point(shapely.shortest_line(line, shape), [0]))
    if radius not in prepared.stop_lines:
        prepared.stop_lines[radius] = shape.buffer(_STANDOFF * radius).boundary
    entries = _along(line, prepared.stop_lines[radius])
    return float(entries[entries <= met.min()].max(initial=0.0))


def _along(line: Any, shape: BaseGeometry) -> Any:
    """The distances along a line at which it meets and leaves a shape."""
    return shapely.line_locate_point(line, shapely.points(shapely.get_coordinates(line.intersection(shape))))


def _between(a: Point, b: Point, share: float) -> Point:
    return a[0] + (b[0] - a[0]) * share, a[1] + (b[1] - a[1]) * share
