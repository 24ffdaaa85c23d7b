"""The map, the prices, and the things on the field. Lengths are in metres and times in seconds."""

from dataclasses import dataclass
from typing import NamedTuple

Point = tuple[float, float]

CELL = 3.0
BOUNDS = (0.0, 0.0, 48.0, 21.0)
LANES = (4.5, 10.5, 16.5)
BASE = (1.5, 10.5)
GOAL = 3.0
"""An enemy whose x is below this has got through."""
MINES = ((4.5, 1.5), (4.5, 19.5))
FORGE = (1.5, 13.5)
_COLUMNS = [CELL * (i + 0.5) for i in range(2, 12)]
SITES = {
    "wall": tuple((x, y) for x in _COLUMNS for y in LANES),
    "tower": tuple((x, y) for x in _COLUMNS for y in (1.5, 7.5, 13.5, 19.5)),
    "forge": (FORGE,),
}

ACTIONS = ("gather", "wall", "tower", "upgrade", "repair", "fight", "forge")
PRICES = {"wall": 10, "tower": 30, "upgrade": 30, "forge": 30}
WORK = {"gather": 2.0, "wall": 1.5, "tower": 3.0, "upgrade": 3.0, "fight": 3.0, "forge": 3.0}
"""Seconds, once the hero is there. A repair takes as long as the damage needs."""
LIVES, FIRST_GOLD, LOAD = 10, 50, 10
BOUNTY = 5
"""The gold for an enemy that a hero strikes down."""

WALL_HEALTH, TOWER_HEALTH = 200.0, 100.0
WALL_SIZE = (1.0, CELL)
TOWER_RANGE = 7.0
TOWER_DAMAGE = (0.0, 5.0, 11.0, 18.0)
"""Per second, at each level."""
TOP_LEVEL = len(TOWER_DAMAGE) - 1
REPAIR_RATE = 40.0
WORN = 0.7
"""A building can be repaired once its health is below this share."""

HERO_HEALTH, HERO_SPEED, HERO_DAMAGE, HERO_HEALING = 100.0, 6.0, 14.0, 4.0
FORGE_DAMAGE = 8.0
"""What each level of the forge adds to every hero's damage."""
HERO_REACH = 2.0
FIT_TO_FIGHT = 25.0


class Breed(NamedTuple):
    speed: float
    health: float
    damage: float
    """Per second: to a wall in its way, to a hero who strikes it, and to a tower in its range. See `waves.fury`."""
    share: float
    """Of all enemies."""
    leaps: bool = False
    """Over walls."""
    armour: float = 0.0
    """The share of a tower's damage that it shrugs off."""
    range: float = 0.0


BREEDS = {
    "grunt": Breed(speed=2.0, health=20, damage=5, share=0.45),
    "runner": Breed(speed=3.5, health=10, damage=2, share=0.2, leaps=True),
    "brute": Breed(speed=1.3, health=40, damage=14, share=0.15, armour=0.4),
    "archer": Breed(speed=1.8, health=14, damage=3, share=0.2, range=5.0),
}


@dataclass(slots=True)
class Enemy:
    number: int
    breed: str
    x: float
    y: float
    health: float
    max_health: float


@dataclass(slots=True)
class Building:
    number: int
    kind: str
    x: float
    y: float
    health: float
    max_health: float
    level: int = 0
    """0 until it is built."""
    work_left: float = 0.0
    """Seconds of one hero's work until its next level, which has been paid for."""


@dataclass(slots=True)
class Hero:
    """The player and every companion have the same body."""

    x: float
    y: float
    health: float = HERO_HEALTH
    action: str = ""
    """One of the actions, "walk", or nothing."""
    goal_x: float = 0.0
    goal_y: float = 0.0
    work_left: float = 0.0
    idled: float = 0.0
    """Seconds spent doing nothing, in all."""
    zeal: float = 0.0
    """The share of its recent time that it has spent fighting."""


def cell_of(point: Point) -> Point:
    """The centre of the cell that a point is in."""
    return (point[0] // CELL + 0.5) * CELL, (point[1] // CELL + 0.5) * CELL
