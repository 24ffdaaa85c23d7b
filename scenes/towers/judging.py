"""What a companion makes of the field: the features that predict the player, and the score of a future."""

import math

from . import pieces
from .state import State

# Everything is valued in gold.
_LIFE = 25.0
_ENEMY_HEALTH = 0.15
_FIREPOWER = 10.0
"""For a point of damage per second. It is above the price, because a tower fires long after the horizon."""
_WALL = 12.0
_HERO_HEALTH = 0.03
_SPARE_SECOND = 1.0
"""A hero who finishes sooner could have earned something in the time saved."""


def features(field: State, player: pieces.Hero) -> dict[str, float]:
    """As things should stand when the player's current action is over, which is when the next is chosen."""
    buildings = field.buildings.values()
    busy = player.work_left + math.hypot(player.goal_x - player.x, player.goal_y - player.y) / pieces.HERO_SPEED
    busy *= bool(player.action)
    fronts = [enemy.x - pieces.BREEDS[enemy.breed].speed * busy for enemy in field.enemies]
    return {
        "gold": field.gold + pieces.LOAD * (player.action == "gather"),
        "health": player.health,
        "enemies": len(field.enemies),
        "front": min(fronts, default=pieces.BOUNDS[2]),
        "weakest": min((each.health / each.max_health for each in buildings), default=1.0),
    }


def score(field: State) -> float:
    total = field.gold + _LIFE * field.lives - _ENEMY_HEALTH * sum(enemy.health for enemy in field.enemies)
    total += sum(_HERO_HEALTH * hero.health + _SPARE_SECOND * hero.idled for hero in field.heroes.values())
    return total + sum(map(_worth, field.buildings.values()))


def _worth(building: pieces.Building) -> float:
    """Work in progress counts at its price, so merely spending changes nothing."""
    paid = pieces.PRICES["upgrade" if building.level else building.kind] if building.work_left else 0
    condition = building.health / building.max_health
    if building.kind == "wall":
        return paid + _WALL * building.level * condition
    if building.kind == "forge":
        return paid + pieces.PRICES["forge"] * building.level
    lanes = sum(abs(lane - building.y) < pieces.TOWER_RANGE for lane in pieces.LANES)
    return paid + _FIREPOWER * pieces.TOWER_DAMAGE[building.level] * (1 + lanes) / 3 * (1 + condition) / 2
