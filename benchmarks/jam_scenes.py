"""Crowds that have to get through too little room. Each walker has one goal, and a place of its own there."""

import math
from typing import NamedTuple

import numpy as np
import shapely

from outwit import eqs

RADIUS, SPEED = 0.4, 3.0
Point = tuple[float, float]


class Jam(NamedTuple):
    level: eqs.Level
    trips: list[tuple[Point, Point]]


def two_rooms(bodies_wide: float, length: float) -> eqs.Level:
    """Joined along y = 10 by a gap from x = 0 to `length`."""
    half = bodies_wide * RADIUS
    walls = [shapely.box(0, 0, length, 10 - half), shapely.box(0, 10 + half, length, 20)]
    return eqs.Level((-20, 0, length + 20, 20), walls)


def block(count: int, abreast: int) -> list[Point]:
    """Ranks of places 1.5 bodies apart: how far back each is, and its y."""
    return [(i // abreast * 1.2, 10 + (i % abreast - (abreast - 1) / 2) * 1.2) for i in range(count)]


def _shaken(level: eqs.Level, trips: list[tuple[Point, Point]], seed: int) -> Jam:
    """Seed 0 is perfectly regular, which is the hardest case for breaking ties."""
    if not seed:
        return Jam(level, trips)
    rng = np.random.default_rng(seed)
    shifts, order = rng.uniform(-0.15, 0.15, (len(trips), 2)).tolist(), rng.permutation(len(trips))
    return Jam(level, [((trips[i][0][0] + shifts[i][0], trips[i][0][1] + shifts[i][1]), trips[i][1]) for i in order])


def one_way(seed: int) -> Jam:
    """100 through a door 1.25 bodies wide."""
    return _shaken(two_rooms(1.25, 1), [((-3.5 - back, y), (18.5 - back, y)) for back, y in block(100, 10)], seed)


def _both_ways(level: eqs.Level, length: float, places: list[Point], seed: int) -> Jam:
    deepest = 5 + max(back for back, _ in places)
    east = [((-3 - back, y), (length + deepest - back, y)) for back, y in places]
    west = [((length + 3 + back, y), (back - deepest, y)) for back, y in places]
    return _shaken(level, east + west, seed)


def swap(seed: int) -> Jam:
    """16 each way through that door."""
    return _both_ways(two_rooms(1.25, 1), 1, block(16, 4), seed)


def corridor(seed: int) -> Jam:
    """50 each way through a corridor 2.5 bodies wide and 15 bodies long."""
    return _both_ways(two_rooms(2.5, 12), 12, block(50, 10), seed)


def head_on(seed: int) -> Jam:
    """50 each way, who start two abreast inside such a corridor, and leave by its ends."""
    length, places = 70, block(50, 10)
    east = [((32 - i // 2 * 1.2, 9.55 + i % 2 * 0.9), (length + 12 - back, y)) for i, (back, y) in enumerate(places)]
    west = [((length - x, y), (length - gx, gy)) for (x, y), (gx, gy) in east]
    return _shaken(two_rooms(2.5, length), east + west, seed)


def circle(seed: int) -> Jam:
    """48 cross to the far side of a ring."""
    places = [(10 * math.cos(a), 10 * math.sin(a)) for a in np.arange(48) * math.tau / 48]
    return _shaken(eqs.Level((-15, -15, 15, 15)), [((x, y), (-x, -y)) for x, y in places], seed)


JAMS = {"door": one_way, "swap": swap, "corridor": corridor, "head-on": head_on, "circle": circle}
