"""Doors, and where a path meets those that are shut."""

import itertools
import math
from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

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


class PreparedDoor(NamedTuple):
    door: Door
    leaf: PreparedOverlay
    """What it blocks while it is shut."""
    inside: BaseGeometry
    """A hair smaller, so that a path which only runs along the door does not meet it."""


def may_open(walker: Walker, name: str, door: Door) -> bool:
    return (door.key is None or door.key in walker.keys) and cost_for(walker, name, DOOR, 0.0) < math.inf


def with_door_legs(path: Path, doors: Mapping[str, PreparedDoor], radius: float) -> Path:
    """A path with a point and a leg where the walker has to stop for each of these doors."""
    line, stops = shapely.LineString(path.points), []
    for name, (door, _, inside) in doors.items():
        if inside.intersects(line):
            met = shapely.points(shapely.get_coordinates(line.intersection(inside)))
            stops.append((max(float(shapely.line_locate_point(line, met).min()) - _STANDOFF * radius, 0.0), name, door))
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


def _between(a: Point, b: Point, share: float) -> Point:
    return a[0] + (b[0] - a[0]) * share, a[1] + (b[1] - a[1]) * share
