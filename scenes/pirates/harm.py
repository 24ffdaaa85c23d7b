"""Being hurt, being knocked about, dying and rising again."""

from ... import bt
from . import things
from .commands import bearing
from .island import Point, dry_ground, is_wet

BLOCKED_SHARE = 0.2
STAGGER = 0.7
"""Seconds for which a blocked attacker is dazed."""
TRUCE = 5.0
"""A blow between two pirates starts a new fight if they have traded none for this many seconds."""


def hurt(victim: bt.Entity, amount: float, by: bt.Agent, knock: float = 0.0, can_block: bool = True) -> None:
    world, board = victim.world, victim.board
    if not victim.alive or board["health"] <= 0:
        return
    if can_block and board.get("blocking"):
        amount, knock = amount * BLOCKED_SHARE, 0.0
        daze(by, STAGGER)
    board["health"] = max(board["health"] - amount, 0.0)
    if "pirate" in victim.tags:
        world.damage(victim, amount, by)
        if "pirate" in by.tags:
            _count_fight(by, victim)
    if not board["health"]:
        destroy(victim, by)
    elif knock and isinstance(victim, bt.Agent) and "boss" not in victim.tags:
        shove(victim, bearing(by.position, victim.position), knock)


def daze(fighter: bt.Entity, seconds: float) -> None:
    """Stop it moving, and spoil whatever it was doing."""
    board, until = fighter.board, fighter.world.time + seconds
    board.update(dazed_until=until, busy_until=until, striking=None, charging=None, blocking=False)


def shove(fighter: bt.Entity, direction: Point, distance: float) -> bool:
    """Move it in a straight line, into the water if need be. False if a rock or a chest is in the way."""
    level, (x, y) = things.level_of(fighter.world), fighter.position
    end = (x + direction[0] * distance, y + direction[1] * distance)
    if not level.sees((x, y), (end[0] + direction[0] * fighter.radius, end[1] + direction[1] * fighter.radius)):
        return False
    fighter.position = end
    wet_or_dry(fighter)
    return True


def wet_or_dry(fighter: bt.Entity) -> None:
    """Note whether it is in the water, which spoils whatever it was doing."""
    board = fighter.board
    board["in_water"] = is_wet(things.level_of(fighter.world), fighter.position)
    board.update(
        {"striking": None, "charging": None, "blocking": False} if board["in_water"] else {"swimming_to": None}
    )


def destroy(victim: bt.Entity, by: bt.Entity | None) -> None:
    victim.board["health"] = 0.0
    if "chest" in victim.tags:
        things.break_chest(victim, by)
        return
    if by is not None:
        by.board["kills"] += 1
    if "enemy" in victim.tags:
        things.remove(victim, by)
        things.spill(victim.world, victim.position, things.bounty(victim))
    else:
        _become_a_ghost(victim, by)


def revive(pirate: bt.Entity) -> None:
    pirate.board["health"] = pirate.board["max_health"]
    if "ghost" in pirate.tags:
        pirate.tags = pirate.tags - {"ghost"} | {"pirate"}
        things.tell(pirate)


def _become_a_ghost(pirate: bt.Entity, by: bt.Entity | None) -> None:
    board, world = pirate.board, pirate.world
    dropped = int(board["treasure"] * things.DEATH_TOLL)
    daze(pirate, 1.0)
    board.update(treasure=board["treasure"] - dropped, deaths=board["deaths"] + 1, in_water=False, sweeping=None)
    board.update(fast_until=0.0, strong_until=0.0)
    pirate.position = dry_ground(things.level_of(world), pirate.position)
    pirate.tags = pirate.tags - {"pirate"} | {"ghost"}
    things.tell(pirate, by)
    things.spill(world, pirate.position, dropped)


def _count_fight(attacker: bt.Entity, victim: bt.Entity) -> None:
    now = attacker.world.time
    attacker.board["fights"] += now >= attacker.board["truce_at"].get(victim.id, 0.0)
    attacker.board["truce_at"][victim.id] = victim.board["truce_at"][attacker.id] = now + TRUCE
