"""The ground: an island in the sea, with a lagoon and rocks. Lengths throughout this scene are in metres."""

import functools
import math
from dataclasses import dataclass

import numpy as np
import shapely

from ... import eqs

Point = tuple[float, float]

SIZE = 44.0
BODY_RADIUS = 0.4
CHEST_RADIUS = 0.6
SEATS = 4

_MIDDLE, _COAST = SIZE / 2, (16.0, 19.0)
_HOME_RING = 12.0
_ROCKS, _ROCK_RING = 5, (7.0, 10.0)
_LAGOON_RADIUS = 3.0
_SPOTS = 600
# A chest on any spot leaves room to walk all round it.
_ELBOW_ROOM = 2.0


@dataclass(frozen=True, eq=False)
class Island:
    level: eqs.Level
    """The rocks are its walls. The water is an overlay that blocks paths but not sight."""
    homes: tuple[Point, ...]
    spots: tuple[Point, ...]
    """Places where things may appear."""


@functools.lru_cache(maxsize=8)
def island(layout: int) -> Island:
    rng = np.random.default_rng(layout)
    land = shapely.Polygon(_ring(rng.uniform(*_COAST, 14)))
    lagoon = shapely.Polygon(_ring(_LAGOON_RADIUS * rng.uniform(0.8, 1.2, 6)))
    rocks = [_hexagon(at, rng.uniform(1.0, 1.4)) for at in _ring(rng.uniform(*_ROCK_RING, _ROCKS), rng.random())]
    water = shapely.box(0, 0, SIZE, SIZE).difference(land).union(lagoon)
    level = eqs.Level((0, 0, SIZE, SIZE), rocks).with_obstacle("water", water, blocks="movement")
    spots = rng.uniform(0, SIZE, (_SPOTS, 2))
    spots = spots[level.clearance(spots) >= _ELBOW_ROOM]
    homes = [dry_ground(level, at) for at in _ring(np.full(SEATS, _HOME_RING), math.pi / 4)]
    return Island(level, tuple(homes), tuple((x, y) for x, y in spots.tolist()))


def is_wet(level: eqs.Level, point: Point) -> bool:
    return bool(shapely.contains_xy(level.overlays["water"].shape, *point))


def dry_ground(level: eqs.Level, point: Point) -> Point:
    """The nearest place to stand."""
    return level.nearest_open(point, BODY_RADIUS) or point


def chest_shape(at: Point) -> shapely.Polygon:
    return shapely.Point(at).buffer(CHEST_RADIUS, quad_segs=1)


def _ring(radii: np.ndarray, turn: float = 0.0) -> list[Point]:
    angles = turn + np.arange(len(radii)) * math.tau / len(radii)
    xs, ys = _MIDDLE + radii * np.cos(angles), _MIDDLE + radii * np.sin(angles)
    return list(zip(xs.tolist(), ys.tolist(), strict=True))


def _hexagon(at: Point, radius: float) -> shapely.Polygon:
    angles = np.arange(6) * math.tau / 6
    return shapely.Polygon(np.column_stack([np.cos(angles), np.sin(angles)]) * radius + at)
