"""Carries out the fighters' commands, and sets how fast and strong each is."""

import math

from ... import bt
from . import commands, harm, things
from .commands import bearing, has_passed
from .island import has_sea

SLACK = 0.6
"""How far out of reach a target may have got by the time that the blow lands."""
KNOCK, BIG_KNOCK = 0.5, 2.0
CHARGE_BLOWS, SPECIAL_BLOWS = 1.25, 1.5
"""Damage, in ordinary blows."""
SWIM_SPEED, DROWNING = 2.0, 5.0
"""Metres, and health lost, per second in the water."""
HEALING = 1.5
"""A pirate's health regained per second."""
SWINGING_PACE, DYING_PACE, GHOST_PACE = 0.8, 0.75, 0.9
"""Shares of the full speed. A pirate slows evenly toward the second as it loses health."""
HASTE, MIGHT, POWER_LASTS = 1.5, 2.0, 6.0
CURE = 50.0
CURSE_RADIUS, CURSE_DAMAGE, CURSE_DAZE = 4.0, 30.0, 2.0
HOME_RADIUS = 1.0


class Combat:
    """All its state is on the fighters' boards."""

    name = "combat"

    def step(self, world: bt.World, dt: float) -> None:
        for pirate in world.tagged("pirate") if has_sea(things.level_of(world)) else ():
            harm.wet_or_dry(pirate)
        for fighter in world.agents:
            board = fighter.board
            if not fighter.alive:
                continue
            if board["using"]:
                _apply_power_up(fighter)
            if board["striking"] and has_passed(fighter, "lands_at"):
                _land_blow(fighter)
            if board["sweeping"]:
                _sweep(fighter)
            if board["charging"]:
                _rush(fighter, dt)
            if board["in_water"]:
                _flounder(fighter, dt)
        for fighter in world.agents:
            _refresh(fighter, dt)

    def get_state(self) -> None:
        """Having this is what makes forks and saves keep the system."""

    def set_state(self, state: None) -> None:
        pass


def _blow(fighter: bt.Agent) -> float:
    return fighter.board["blow"] * (1.0 if has_passed(fighter, "strong_until") else MIGHT)


def _others_within(fighter: bt.Agent, radius: float) -> list[bt.Agent]:
    near = [each for each in fighter.world.agents if each is not fighter and fighter.distance_to(each) <= radius]
    return [each for each in near if each.board["health"] > 0]


def _land_blow(fighter: bt.Agent) -> None:
    target, fighter.board["striking"] = fighter.board["striking"], None
    if fighter.distance_to(target) <= commands.REACH + SLACK:
        harm.hurt(target, _blow(fighter), fighter, KNOCK)


def _sweep(pirate: bt.Agent) -> None:
    (ahead_x, ahead_y), pirate.board["sweeping"] = pirate.board["sweeping"], None
    radius, angle = pirate.board["zone"]
    for other in _others_within(pirate, radius + SLACK):
        x, y = bearing(pirate.position, other.position)
        if x * ahead_x + y * ahead_y >= math.cos(angle / 2) - 1e-9:
            harm.hurt(other, SPECIAL_BLOWS * _blow(pirate), pirate, BIG_KNOCK)


def _rush(pirate: bt.Agent, dt: float) -> None:
    board = pirate.board
    if has_passed(pirate, "busy_until") or not harm.shove(pirate, board["charging"], commands.CHARGE_SPEED * dt):
        board["charging"] = None
        return
    # The lane is swept in hops, so the circle round each is a little wider than the lane.
    for other in _others_within(pirate, math.hypot(commands.CHARGE_WIDTH, commands.CHARGE_SPEED * dt) / 2):
        if other not in board["bowled"]:
            board["bowled"].append(other)
            harm.hurt(other, CHARGE_BLOWS * _blow(pirate), pirate, BIG_KNOCK, can_block=False)


def _flounder(fighter: bt.Agent, dt: float) -> None:
    board = fighter.board
    board["health"] -= DROWNING * dt
    if board["health"] <= 0 or "enemy" in fighter.tags:
        harm.destroy(fighter, None)
    elif board["swimming_to"] and commands.is_adrift(fighter):
        harm.shove(fighter, bearing(fighter.position, board["swimming_to"]), SWIM_SPEED * dt)


def _apply_power_up(pirate: bt.Agent) -> None:
    board = pirate.board
    kind, board["using"] = board["using"], None
    board["power_ups_used"] += 1
    if kind == "resurrection":
        harm.revive(pirate)
    elif kind == "curse":
        for other in _others_within(pirate, CURSE_RADIUS):
            harm.daze(other, CURSE_DAZE)
            harm.hurt(other, CURSE_DAMAGE, pirate)
    elif kind != "health":
        board["fast_until" if kind == "speed" else "strong_until"] = pirate.world.time + POWER_LASTS
    elif board["health"] > 0:
        board["health"] = min(board["health"] + CURE, board["max_health"])


def _refresh(fighter: bt.Agent, dt: float) -> None:
    """The board's `speed` is what it could do; the agent's is what it does at this moment."""
    board = fighter.board
    if "ghost" in fighter.tags:
        board["speed"] = GHOST_PACE * board["top_speed"]
        if has_passed(fighter, "dazed_until") and fighter.distance_to(board["home"]) <= HOME_RADIUS:
            harm.revive(fighter)
    elif "pirate" in fighter.tags:
        health = board["health"] = min(board["health"] + HEALING * dt, board["max_health"])
        pace = DYING_PACE + (1 - DYING_PACE) * health / board["max_health"]
        board["speed"] = board["top_speed"] * pace * (1.0 if has_passed(fighter, "fast_until") else HASTE)
        board["strength"] = _blow(fighter) / (commands.WIND_UP + commands.RECOVERY)
    if board["blocking"] or board["charging"] or commands.is_adrift(fighter) or not has_passed(fighter, "dazed_until"):
        fighter.speed = 0.0
    else:
        fighter.speed = board["speed"] * (1.0 if has_passed(fighter, "busy_until") else SWINGING_PACE)
