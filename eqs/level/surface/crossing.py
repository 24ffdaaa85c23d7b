"""Where a path on a surface meets doors and areas."""

import itertools
import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from ....common.checks import Floats, Point
from ...space import Leg, Path
from ..doors import DOOR
from ..parts import Door
from ..shapes import grow
from .fitting import Fitted

# A walker stops this many radii short of a door.
_STANDOFF = 1.05


def cost_along(fitted: Fitted, points: Sequence[Point], prices: Sequence[tuple[BaseGeometry, float]]) -> float:
    """The cost of a path, given that of each area from the bottom up."""
    total, shapes = 0.0, np.array([shape for shape, _ in prices])
    for a, b in itertools.pairwise(points):
        if not len(crossings := _crossings(fitted, a, b, shapes)):
            total += math.dist(a, b)
            continue
        marks = np.unique([0.0, 1.0, *crossings])
        costs, middles = np.ones(len(marks) - 1), _on_the_floor(fitted, a, b, (marks[:-1] + marks[1:]) / 2)
        for shape, cost in prices:
            costs[fitted.covers(shape, middles)] = cost
        total += math.dist(a, b) * float(costs @ np.diff(marks))
    return total


def with_door_legs(fitted: Fitted, path: Path, doors: Mapping[str, Door], radius: float) -> Path:
    """A path with a point and a leg where the walker has to stop for each of these doors."""
    points, legs, waiting = [path.points[0]], [], dict(doors)
    radius = max(radius, fitted.terrain.cell)
    for (a, b), near in zip(itertools.pairwise(path.points), _doors_near(fitted, path, doors, radius), strict=True):
        shares = {name: _stop(fitted, a, b, waiting[name], radius) for name in near if name in waiting}
        stops = [(share, name) for name, share in shares.items() if share >= 0]
        for share, name in sorted(stops):
            if share or legs:
                points.append(tuple(_on_the_floor(fitted, a, b, np.array([share]))[0].tolist()))
            legs.append(Leg(len(points) - 1, DOOR, name, waiting.pop(name).seconds))
        points.append(b)
    return replace(path, points=tuple(points), legs=tuple(legs))


def _doors_near(fitted: Fitted, path: Path, doors: Mapping[str, Door], radius: float) -> list[list[str]]:
    """For each stretch, those whose boxes are near its own, as seen from above."""
    names, boxes = list(doors), shapely.bounds([each.shape for each in doors.values()])
    points = fitted.terrain.body.turned(np.array(path.points))[:, None, :2]
    lows, highs = np.minimum(points[:-1], points[1:]) - radius, np.maximum(points[:-1], points[1:]) + radius
    are_near: Any = ((lows <= boxes[:, 2:]) & (highs >= boxes[:, :2])).all(axis=2)
    return [[names[k] for k in row.nonzero()[0].tolist()] for row in are_near]


def _stop(fitted: Fitted, a: Point, b: Point, door: Door, radius: float) -> float:
    """The share of a stretch after which the walker has to stop, or -1 if its body would not run into the door."""
    line = _line(fitted, a, b)
    # One who starts too near may still walk away.
    gap, first_gap = door.shape.distance(line), door.shape.distance(shapely.get_point(line, 0))
    if not line.length or (gap >= 0.99 * min(radius, first_gap) and not line.crosses(door.shape)):
        return -1.0
    met = line.project(shapely.get_point(shapely.shortest_line(line, door.shape), 0), normalized=True)
    low, high = fitted.reach_of(door.shape)
    if not low <= _on_the_floor(fitted, a, b, np.array([met]))[0, fitted.terrain.body.up] <= high:
        return -1.0
    return float(_crossings(fitted, a, b, grow(door.shape, _STANDOFF * radius)).min(initial=met))


def _line(fitted: Fitted, a: Point, b: Point) -> Any:
    return shapely.linestrings(fitted.terrain.body.turned(np.array([a, b]))[:, :2])


def _crossings(fitted: Fitted, a: Point, b: Point, shapes: Any) -> Floats:
    """Seen from above, the shares of a stretch at which its parts inside some shapes begin and end."""
    line = _line(fitted, a, b)
    if not line.length:
        return np.empty(0)
    ends = shapely.points(shapely.get_coordinates(shapely.intersection(line, shapes)))
    return shapely.line_locate_point(line, ends, normalized=True)


def _on_the_floor(fitted: Fitted, a: Point, b: Point, shares: Floats) -> Floats:
    """Places along a stretch. The floor rises and falls between corners, so they are found by walking."""
    scenery = fitted.terrain
    start, end = scenery.body.turned(np.array([a, b]))
    wanted = start + (end - start) * shares[:, None]
    wanted[:, 2] = scenery.bare.slide(np.tile(start, (len(shares), 1)), wanted, scenery.bare.snap)[0][:, 2]
    return scenery.body.turned(scenery.grounded(wanted))
