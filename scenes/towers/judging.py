"""What a companion makes of the field: the features that predict the player, and the score of a future."""

from typing import TYPE_CHECKING

from . import pieces

if TYPE_CHECKING:
    from .field import Field

# Everything is valued in gold.
_LIFE = 25.0
_ENEMY_HEALTH = 0.15
_FIREPOWER = 10.0
"""For a point of damage per second. It is above the price, because a tower fires long after the horizon."""
_WALL = 12.0
_HERO_HEALTH = 0.03


def features(field: "Field", player: pieces.Hero) -> dict[str, float]:
    buildings = field.buildings.values()
    return {
        "gold": field.gold,
        "health": player.health,
        "enemies": len(field.enemies),
        "front": min((enemy.x for enemy in field.enemies), default=pieces.BOUNDS[2]),
        "weakest": min((each.health / each.max_health for each in buildings), default=1.0),
    }


def score(field: "Field") -> float:
    total = field.gold + _LIFE * field.lives - _ENEMY_HEALTH * sum(enemy.health for enemy in field.enemies)
    total += _HERO_HEALTH * sum(hero.health for hero in field.heroes.values())
    return total + sum(map(_worth, field.buildings.values()))


def _worth(building: pieces.Building) -> float:
    """Work in progress counts at its price, so merely spending changes nothing."""
    paid = pieces.PRICES["upgrade" if building.level else building.kind] if building.work_left else 0
    condition = building.health / building.max_health
    if building.kind == "wall":
        return paid + _WALL * building.level * condition
    lanes = sum(abs(lane - building.y) < pieces.TOWER_RANGE for lane in pieces.LANES)
    return paid + _FIREPOWER * pieces.TOWER_DAMAGE[building.level] * (1 + lanes) / 3 * (1 + condition) / 2
