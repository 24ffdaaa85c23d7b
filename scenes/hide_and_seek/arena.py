"""The ground that a game is played on: the pillar field, rooms, or a level from a file."""

import functools
import itertools
import math
from dataclasses import dataclass

import numpy as np
import shapely

from ... import eqs
from ...common import OutwitError

Point = tuple[float, float]

# Lengths throughout this scene are in metres.
SIZE = 40.0
PILLARS, PILLAR_RADIUS = 29, 1.2
ITEMS = 16
BODY_RADIUS = 0.4
SPAWN_DISTANCE = 15.0

ROOM, DOOR, WALL = 10, 3, 1

_SPOTS = 4000


@dataclass(frozen=True, eq=False)
class Arena:
    level: eqs.Level
    metre: float
    """In the level's units."""
    items: tuple[Point, ...]
    spots: np.ndarray
    """Places to stand, all connected."""

    def spawns(self, rng: np.random.Generator) -> tuple[Point, Point]:
        """The player's and the enemy's; on a small level, as far apart as most places allow."""
        player = self.spots[rng.integers(len(self.spots))]
        distances = np.hypot(*(self.spots - player).T)
        far = self.spots[distances >= min(SPAWN_DISTANCE * self.metre, 0.75 * distances.max())]
        return tuple(player.tolist()), tuple(far[rng.integers(len(far))].tolist())


@functools.lru_cache(maxsize=8)
def pillar_field(layout: int) -> Arena:
    rng = np.random.default_rng(layout)
    centres = _spread(rng.uniform(3, SIZE - 3, (_SPOTS, 2)), PILLARS, gap=5.2)
    pillars = [shapely.Point(centre).buffer(PILLAR_RADIUS, quad_segs=4) for centre in centres]
    return _furnish(eqs.Level((0, 0, SIZE, SIZE), pillars), 1.0, rng)


@functools.lru_cache(maxsize=8)
def rooms(layout: int) -> Arena:
    """Four by four. Each long wall has a door for every room along it, or for all but one, so there are loops."""
    rng, walls = np.random.default_rng([layout, 1]), []
    starts = range(0, int(SIZE), ROOM)
    for across, is_upright in itertools.product(starts[1:], (True, False)):
        doors = [start + int(rng.integers(1, ROOM - DOOR)) for start in starts]
        if rng.random() < 2 / 3:
            del doors[rng.integers(len(doors))]
        for low, high in zip([0, *(door + DOOR for door in doors)], [*doors, SIZE], strict=True):
            box = (across, low, across + WALL, high) if is_upright else (low, across, high, across + WALL)
            walls.append(shapely.box(*box))
    return _furnish(eqs.Level((0, 0, SIZE, SIZE), walls), 1.0, rng)


@functools.lru_cache(maxsize=8)
def from_file(path: str, version: object, walls: str | None, metre: float | None, layout: int) -> Arena:
    """`version` tells the cache when the file has changed. By default one cell is one metre."""
    level = eqs.Level.load(path, walls=walls, authored=False)
    return _furnish(level, metre or (level.source.cell if level.source else 1.0), np.random.default_rng(layout))


def _furnish(level: eqs.Level, metre: float, rng: np.random.Generator) -> Arena:
    """Scatter items over the largest connected part of a level."""
    radius = BODY_RADIUS * metre
    left = rng.uniform(level.bounds[:2], level.bounds[2:], (_SPOTS, 2))
    left = left[level.clearance(left) >= 1.2 * radius]
    spots = left[:0]
    while len(left) > len(spots):
        connected = np.isfinite(level.path_lengths(left[0], left, radius))
        connected[0] = True
        spots, left = max(spots, left[connected], key=len), left[~connected]
    if len(spots) < 2 * ITEMS:
        raise OutwitError("The level has too little open ground for a game. Check its walls=, or set a smaller metre=.")
    x0, y0, x1, y1 = level.bounds
    area = (x1 - x0) * (y1 - y0) * len(spots) / _SPOTS
    return Arena(level, metre, tuple(_spread(spots, ITEMS, gap=0.8 * math.sqrt(area / ITEMS))), spots)


def _spread(candidates: np.ndarray, count: int, gap: float) -> list[Point]:
    """The first candidates that keep a gap between them, which narrows until there are enough."""
    while True:
        chosen: list[Point] = []
        for x, y in candidates.tolist():
            if all(math.dist((x, y), other) >= gap for other in chosen):
                chosen.append((x, y))
                if len(chosen) == count:
                    return chosen
        gap *= 0.95
