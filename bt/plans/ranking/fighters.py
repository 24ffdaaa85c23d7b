"""Sizing up a fighter: any entity with `health` and `strength`, its damage per second, on its board."""

from collections.abc import Iterable

from ... import Agent, Entity

# A key of the same name on the world's board, such as the speed of the game, says nothing of a fighter.
_own = dict.get


def speed_of(entity: Entity) -> float:
    """A `speed` on the board comes first: a player has no other, and an agent may be held still for a moment."""
    if (speed := _own(entity.board, "speed")) is not None:
        return speed
    return entity.speed if isinstance(entity, Agent) else 0.0


def can_catch(hunter: Entity, prey: Entity) -> bool:
    """Whether the hunter is the faster. If not, the prey can outrun it, or at least keep its lead."""
    return speed_of(hunter) > speed_of(prey)


def might(entity: Entity) -> float:
    """Of two who trade blows, the one with more health times strength is left standing."""
    return max(_own(entity.board, "health", 0.0), 0.0) * _own(entity.board, "strength", 0.0)


def odds(health: float, strength: float, foes: Iterable[Entity]) -> float:
    """From 0 to 1: the prospects of beating foes who all attack at once. An even match is a half."""
    fighters = [foe for foe in foes if might(foe)]
    theirs = sum(foe.board["health"] for foe in fighters) * sum(foe.board["strength"] for foe in fighters)
    return health * strength / (health * strength + theirs) if theirs else 1.0


def target_of(entity: Entity) -> Entity | None:
    target = _own(entity.board, "target")
    return target if isinstance(target, Entity) else None


def foe_of(entity: Entity) -> Entity | None:
    """The fighter that an entity is after, if its `target` is one."""
    target = target_of(entity)
    return target if target is not None and might(target) else None
