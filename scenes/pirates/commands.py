"""All that a player can do, besides `agent.move_to`. Trees have no other way to act.

A command only states an intention on the board, and is ignored if the rules do not allow it just then.
`Combat` carries it out.
"""

import math

from ... import bt
from . import things
from .island import Point, has_sea

REACH = 1.6
WIND_UP, RECOVERY = 0.5, 0.3
CHARGE_LENGTH, CHARGE_WIDTH, CHARGE_SPEED, CHARGE_EVERY = 6.0, 1.8, 12.0, 8.0
SPECIAL_EVERY = 10.0

# Steps of 0.1 s do not add up exactly.
_ROUNDING = 1e-6


def has_passed(entity: bt.Entity, key: str) -> bool:
    """Whether the time under a key of the entity's board has come."""
    return entity.world.time + _ROUNDING >= entity.board[key]


def is_free(fighter: bt.Entity) -> bool:
    """Whether it can start a move: alive, on land, and in the middle of no other."""
    board = fighter.board
    return board["health"] > 0 and not (board["in_water"] or board["blocking"]) and has_passed(fighter, "busy_until")


def strike(fighter: bt.Agent, target: bt.Entity) -> None:
    """Wind up a blow, which lands if the target is still about within reach."""
    if is_free(fighter) and target.alive and fighter.distance_to(target) <= REACH:
        lands_at = fighter.world.time + WIND_UP
        fighter.board.update(striking=target, lands_at=lands_at, busy_until=lands_at + RECOVERY)
        if "pirate" in target.tags:
            fighter.world.notify([target], "swing", fighter.position, fighter, lands_at)


def guard(pirate: bt.Agent, up: bool) -> None:
    """Raise or lower the guard. Raising it gives up a blow that has not landed yet."""
    board = pirate.board
    if not up:
        board["blocking"] = False
    elif board["health"] > 0 and not (board["in_water"] or board["charging"]) and has_passed(pirate, "dazed_until"):
        board.update(blocking=True, striking=None, busy_until=pirate.world.time)


def can_charge(pirate: bt.Entity) -> bool:
    return has_passed(pirate, "charge_at") and is_free(pirate)


def charge(pirate: bt.Agent, toward: Point) -> None:
    """Rush in a straight line, bowling over everyone in the lane."""
    if can_charge(pirate):
        now = pirate.world.time
        pirate.board.update(
            charging=bearing(pirate.position, toward),
            bowled=[],
            busy_until=now + CHARGE_LENGTH / CHARGE_SPEED,
            charge_at=now + CHARGE_EVERY,
        )


def can_use_special(pirate: bt.Entity) -> bool:
    return has_passed(pirate, "special_at") and is_free(pirate)


def special(pirate: bt.Agent, toward: Point) -> None:
    """Hit everyone in the character's zone."""
    if can_use_special(pirate):
        now = pirate.world.time
        aim = bearing(pirate.position, toward)
        pirate.board.update(sweeping=aim, busy_until=now + WIND_UP + RECOVERY, special_at=now + SPECIAL_EVERY)


def use(pirate: bt.Agent, kind: str) -> None:
    """Use a power-up. A ghost can use only the resurrection."""
    board = pirate.board
    if kind in board["power_ups"] and not board["using"] and (board["health"] > 0 or kind == "resurrection"):
        board.update(using=kind, power_ups=[each for each in board["power_ups"] if each != kind])


def swim(pirate: bt.Agent, toward: Point) -> None:
    """Make straight for a point, in water that no path leads through."""
    pirate.board["swimming_to"] = toward


def is_adrift(fighter: bt.Agent) -> bool:
    """Whether it is in the water other than on its way across the sea."""
    if not fighter.board["in_water"]:
        return False
    return not (has_sea(things.level_of(fighter.world)) and fighter.order and fighter.order.status == "moving")


def bearing(start: Point, end: Point) -> Point:
    """The unit vector from one point to another; +x if they are the same."""
    length = math.dist(start, end)
    return ((end[0] - start[0]) / length, (end[1] - start[1]) / length) if length else (1.0, 0.0)


def fighter_board(health: float, speed: float, blow: float) -> dict[str, object]:
    """The keys that the commands and `Combat` need. `speed` and `strength` follow wounds and power-ups."""
    times = ("lands_at", "busy_until", "dazed_until", "charge_at", "special_at", "fast_until", "strong_until")
    return {
        "health": health,
        "max_health": health,
        "speed": speed,
        "top_speed": speed,
        "blow": blow,
        "strength": blow / (WIND_UP + RECOVERY),
        "kills": 0,
        **dict.fromkeys(times, 0.0),
        **dict.fromkeys(("in_water", "blocking"), False),
        **dict.fromkeys(("striking", "charging", "sweeping", "using", "swimming_to", "target"), None),
    }
