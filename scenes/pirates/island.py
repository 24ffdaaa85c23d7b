"""The ground: an island with a lagoon and rocks, or several islands. Lengths throughout this scene are in metres."""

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
MOST_ISLANDS = 4
SEA = "sea"
"""The name of the area between several islands."""
SWIMMING_PACE, SEA_COST = 0.5, 3.0
"""The share of its speed that a swimmer keeps, and the cost of the sea: that time, and something for the health."""
NO_SWIMMING = {SEA: math.inf}

_MIDDLE, _COAST = SIZE / 2, (16.0, 19.0)
_HOME_RING = 12.0
_ROCKS, _ROCK_RING = 5, (7.0, 10.0)
_LAGOON_RADIUS = 3.0
_ISLETS = {2: (10.2, 9.0), 3: (11.5, 8.3), 4: (13.5, 7.8)}
"""By their number: how far they lie from the middle, and their radius."""
_SANDBAR_WIDTH = 2.5
# The cheapest way often runs along the very shore, and those who stray from it by this much are not yet swimming.
_ANKLE_DEEP = 0.2
_SPOTS = 600
# A chest on any spot leaves room to walk all round it.
_ELBOW_ROOM = 2.0


@dataclass(frozen=True, eq=False)
class Island:
    level: eqs.Level
    """The rocks are its walls. The water blocks paths but not sight; between several islands it is an area."""
    homes: tuple[Point, ...]
    spots: tuple[Point, ...]
    """Places where things may appear."""

    @property
    def lair(self) -> Point:
        """The spot that is farthest from all homes."""
        return max(self.spots, key=lambda spot: min(math.dist(spot, home) for home in self.homes))


@functools.lru_cache(maxsize=8)
def island(layout: int, count: int = 1) -> Island:
    rng = np.random.default_rng(layout)
    level, homes = _one_island(rng) if count == 1 else _islands(rng, count)
    spots = rng.uniform(0, SIZE, (_SPOTS, 2))
    spots = spots[level.clearance(spots) >= _ELBOW_ROOM]
    if has_sea(level):
        spots = spots[shapely.distance(level.areas[SEA].shape, shapely.points(spots)) >= _ELBOW_ROOM]
    return Island(level, tuple(dry_ground(level, at) for at in homes), tuple((x, y) for x, y in spots.tolist()))


def _one_island(rng: np.random.Generator) -> tuple[eqs.Level, list[Point]]:
    land = shapely.Polygon(_ring(rng.uniform(*_COAST, 14)))
    lagoon = shapely.Polygon(_ring(_LAGOON_RADIUS * rng.uniform(0.8, 1.2, 6)))
    rocks = [_hexagon(at, rng.uniform(1.0, 1.4)) for at in _ring(rng.uniform(*_ROCK_RING, _ROCKS), rng.random())]
    water = shapely.box(0, 0, SIZE, SIZE).difference(land).union(lagoon)
    level = eqs.Level((0, 0, SIZE, SIZE), rocks).with_obstacle("water", water, blocks="movement")
    return level, _ring(np.full(SEATS, _HOME_RING), math.pi / 4)


def _islands(rng: np.random.Generator, count: int) -> tuple[eqs.Level, list[Point]]:
    """Each has a rock. A sandbar joins the first two, off to one side, so that there is a dry way round."""
    distance, radius = _ISLETS[count]
    middles = _ring(np.full(count, distance), math.pi / 4)
    islets = [shapely.Polygon(_ring(radius * rng.uniform(0.88, 1.05, 9), rng.random(), at)) for at in middles]
    sandbar = shapely.LineString(middles[:2]).offset_curve(-0.7 * radius).buffer(_SANDBAR_WIDTH / 2, cap_style="flat")
    sea = shapely.box(0, 0, SIZE, SIZE).difference(shapely.union_all([*islets, sandbar]))
    level = eqs.Level((0, 0, SIZE, SIZE), [_hexagon(at, rng.uniform(1.0, 1.4)) for at in middles])
    homes = [_ring(np.full(SEATS, radius / 2), math.pi / 4, middles[seat % count])[seat] for seat in range(SEATS)]
    return level.with_area(SEA, sea, cost=SEA_COST, speed=SWIMMING_PACE, kind="water"), homes


def has_sea(level: eqs.Level) -> bool:
    """Whether paths may lead through the water."""
    return SEA in level.areas


def is_wet(level: eqs.Level, point: Point) -> bool:
    if has_sea(level):
        return not shapely.intersects_xy(_land(level.bounds, level.areas[SEA].shape, _ANKLE_DEEP), *point)
    return bool(shapely.contains_xy(level.overlays["water"].shape, *point))


def dry_ground(level: eqs.Level, point: Point) -> Point:
    """The nearest place to stand."""
    if has_sea(level):
        x, y = shapely.shortest_line(
            _land(level.bounds, level.areas[SEA].shape, -BODY_RADIUS), shapely.Point(point)
        ).coords[0]
        point = x, y
    return level.nearest_open(point, BODY_RADIUS) or point


@functools.lru_cache(maxsize=16)
def _land(bounds: tuple[float, float, float, float], sea: shapely.Geometry, margin: float) -> shapely.Geometry:
    return shapely.box(*bounds).difference(sea).buffer(margin, join_style="mitre")


def chest_shape(at: Point) -> shapely.Polygon:
    return shapely.Point(at).buffer(CHEST_RADIUS, quad_segs=1)


def _ring(radii: np.ndarray, turn: float = 0.0, around: Point = (_MIDDLE, _MIDDLE)) -> list[Point]:
    angles = turn + np.arange(len(radii)) * math.tau / len(radii)
    xs, ys = around[0] + radii * np.cos(angles), around[1] + radii * np.sin(angles)
    return list(zip(xs.tolist(), ys.tolist(), strict=True))


def _hexagon(at: Point, radius: float) -> shapely.Polygon:
    angles = np.arange(6) * math.tau / 6
    return shapely.Polygon(np.column_stack([np.cos(angles), np.sin(angles)]) * radius + at)
