"""Things coming into play and leaving it, and the news of that."""

import math

from ... import bt, eqs
from ...bt.plans import ranking
from .island import Point, chest_shape, dry_ground

POWER_UPS = ("speed", "strength", "health", "curse", "resurrection")
CHEST_HEALTH, CHEST_TREASURE, CHEST_POWER_UP = 40.0, (8, 16), 0.6
"""The last is the chance that a chest also holds a power-up."""
ENEMY_TREASURE = 3
DEATH_TOLL = 0.5
"""The share of its treasure that a pirate drops."""
SCATTER = 1.5

_MOST_PILES = 3
_SMALLEST_PILE = 3


def crew(world: bt.World) -> list[bt.Agent]:
    """The four pirates, alive or not."""
    return world.board["crew"]


def bounty(enemy: bt.Entity) -> int:
    return enemy.board.get("bounty", ENEMY_TREASURE)


def tell(entity: bt.Entity, by: bt.Entity | None = None) -> None:
    """Pirates hear of everything, and enemies of those who fight."""
    ranking.announce(entity, entity.world.agents if isinstance(entity, bt.Agent) else crew(entity.world), by)


def remove(entity: bt.Entity, by: bt.Entity | None = None) -> None:
    entity.world.despawn(entity)
    tell(entity, by)


def add_treasure(world: bt.World, at: Point, value: int) -> bt.Entity:
    return _add(world, at, "treasure", value=value)


def add_power_up(world: bt.World, at: Point, kind: str) -> bt.Entity:
    return _add(world, at, "power-up", kind=kind)


def add_chest(world: bt.World, at: Point, value: int, power_up: str | None = None) -> bt.Entity:
    chest = _add(world, at, "chest", health=CHEST_HEALTH, max_health=CHEST_HEALTH, contents=(value, power_up))
    world.level = level_of(world).with_obstacle(f"chest {chest.id}", chest_shape(at))
    return chest


def break_chest(chest: bt.Entity, by: bt.Entity | None) -> None:
    world, (value, power_up) = chest.world, chest.board["contents"]
    world.level = level_of(world).without_obstacle(f"chest {chest.id}")
    remove(chest, by)
    spill(world, chest.position, value)
    if power_up:
        add_power_up(world, chest.position, power_up)


def spill(world: bt.World, at: Point, value: int) -> None:
    """Scatter treasure in a few piles, on dry ground."""
    piles, turn = min(math.ceil(value / _SMALLEST_PILE), _MOST_PILES), world.rng.uniform(0, math.tau)
    for pile in range(piles):
        angle = turn + pile * math.tau / piles
        place = (at[0] + SCATTER * math.cos(angle), at[1] + SCATTER * math.sin(angle))
        add_treasure(world, dry_ground(level_of(world), place), (value + pile) // piles)


def level_of(world: bt.World) -> eqs.Level:
    assert world.level is not None
    return world.level


def _add(world: bt.World, at: Point, tag: str, **board: object) -> bt.Entity:
    entity = world.add(at=at, tags=[tag], board=board)
    tell(entity)
    return entity
