"""What a companion makes of the field: the features that predict the player, and the score of a future."""

import math

from . import pieces, waves
from .state import PLAYER, State

# Everything is valued in gold, for when enemies are this tough. Gold buys ever less as the end nears, so most values
# are multiplied by a power of how late it is. They were tuned for the seconds survived.
_MIDWAY = 5.0
_LIFE = 30.0
_ENEMY_HEALTH = 0.06
_FIREPOWER = 8.0
"""For a point of damage per second. It is above the price, because a tower fires long after the horizon."""
_ONE_LANE, _RUINED = 0.6, 0.8
"""The shares of that for a tower at the edge, and for one that is about to fall."""
_FORGE, _FORGE_FOR_A_FIGHTER = 27.0, 38.0
"""For each level: whatever the player does, and on top of that if the player fights."""
_FIGHTER = 0.1
"""The zeal from which a player counts as one."""
_HEALTH = 0.38
_SPARE_SECOND, _SPARE_BY_ZEAL = 2.0, 1.35
"""A companion who finishes sooner could have earned something in the time saved, and more so beside a fighter."""
_METRE_FROM_HOME = 0.2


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
    late, zeal = waves.toughness(field.wave, field.steepness) / _MIDWAY, field.heroes[PLAYER].zeal
    threat = sum(enemy.health for enemy in field.enemies)
    total = field.gold + _LIFE * late**3 * (field.lives - pieces.LIVES) - _ENEMY_HEALTH * late**2 * threat
    second = _SPARE_SECOND * late**0.35 * math.exp(_SPARE_BY_ZEAL * zeal)
    for name, hero in field.heroes.items():
        if name != PLAYER:
            total += _HEALTH * hero.health + second * hero.idled - _METRE_FROM_HOME * hero.x
    total += field.forge_level * (_FORGE + _FORGE_FOR_A_FIGHTER * min(zeal / _FIGHTER, 1)) / late**0.5
    return total + sum(_worth(each, late) for each in field.buildings.values())


def _worth(building: pieces.Building, late: float) -> float:
    """Work in progress counts at its price, so merely spending changes nothing. A wall counts only by what it stops."""
    paid = pieces.PRICES["upgrade" if building.level else building.kind] if building.work_left else 0
    if building.kind != "tower":
        return paid
    place = 1 if pieces.LANES[0] < building.y < pieces.LANES[-1] else _ONE_LANE
    condition = _RUINED + (1 - _RUINED) * building.health / building.max_health
    return paid + _FIREPOWER * late**0.5 * pieces.TOWER_DAMAGE[building.level] * place * condition
