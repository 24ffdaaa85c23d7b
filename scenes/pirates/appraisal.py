"""What things on the island are worth to a pirate, in coins and seconds, and the minds that choose among them."""

import functools
from dataclasses import replace
from typing import Any

from ... import bt, eqs
from ...bt.plans import ranking
from . import combat, commands, things
from .supply import PICKUP_RANGE

FIGHTERS = ("pirate", "enemy")
CHEST_STANDOFF = 1.3

INCOME = 1.0
"""Coins a second, which time as a ghost costs."""
WALK_HOME = 5.0
"""Seconds, on average."""
GUARD_RADIUS = 4.0
GRUDGE_WORTH = 10.0
PLUNDERED = 0.3
"""The share of what a rival would drop that hunting it brings in, since most hunts fail and others share the spoils."""
SLIPPERY = 4.0
"""Extra seconds to bring down a rival who can run away."""
PICKING_UP = 1.5
"""Seconds to gather what a target drops."""


def at_stake(me: bt.Entity) -> float:
    return things.DEATH_TOLL * me.board["treasure"]


def feared_loss(me: bt.Entity, targets: ranking.Targets) -> float:
    """The timid make more of it, and the brave less."""
    return (at_stake(me) + INCOME * WALK_HOME) * 2 * (1 - me.board["personality"].courage)


POWER_UPS = ranking.PowerUps(foes=FIGHTERS, near=combat.CURSE_RADIUS, far=9.0, worth=2.0, income=INCOME, stake=at_stake)
DANGER = ranking.Danger(feared_loss, guards=FIGHTERS, radius=GUARD_RADIUS, guard_share=0.3)
CULLING = ranking.Culling(worth=1.5, bearable=2)
TREASURE = ranking.Contested("value", rivals="pirate")
CHEST_WORTH = sum(things.CHEST_TREASURE) / 2 + things.CHEST_POWER_UP * POWER_UPS.worth
"""The average, since no one can see inside."""
CHEST = ranking.Contested(CHEST_WORTH, rivals="pirate")


def enemy_bounty(me: bt.Entity, enemies: ranking.Targets) -> Any:
    return enemies.each(things.bounty) + CULLING(me, enemies)


def plunder(me: bt.Entity, rivals: ranking.Targets) -> Any:
    grudges = rivals.each(lambda rival: ranking.grudge(me, rival))
    return PLUNDERED * things.DEATH_TOLL * rivals["treasure"] + GRUDGE_WORTH * grudges


def time_to_break(me: bt.Entity, targets: ranking.Targets) -> Any:
    return targets["health"] / me.board["strength"] + PICKING_UP


def time_to_hunt(me: bt.Entity, rivals: ranking.Targets) -> Any:
    return time_to_break(me, rivals) + SLIPPERY * rivals.each(lambda rival: not ranking.can_catch(me, rival))


def can_carry(me: bt.Entity, power_ups: ranking.Targets) -> Any:
    return power_ups.each(lambda each: each.board["kind"] not in me.board["power_ups"])


POOLS = (
    ranking.Pool("treasure", reward=TREASURE, risk=DANGER),
    ranking.Pool("power-up", reward=POWER_UPS.reward, risk=DANGER, where=can_carry),
    ranking.Pool("chest", reward=CHEST, risk=DANGER, difficulty=time_to_break, standoff=CHEST_STANDOFF),
    ranking.Pool("enemy", reward=enemy_bounty, risk=DANGER, difficulty=time_to_break),
    ranking.Pool("pirate", reward=plunder, risk=DANGER, difficulty=time_to_hunt),
)


LIKINGS = {"power-up": 1.0, "chest": 1.0, "enemy": 0.0, "pirate": 0.0, "value": 0.0}
"""The looter goes so many times as far for each as for one coin, and for a pile its value to the power of the last.

A board key such as `chest_liking` overrides one. Going farther for chests and piles brings in more, and loses
more still in the fights that it leads to.
"""


def _liking(me: bt.Entity, targets: ranking.Targets) -> Any:
    def liking(name: str) -> float:
        return me.board.get(f"{name}_liking", LIKINGS[name])

    return targets["value"] ** liking("value") if targets.tag == "treasure" else liking(targets.tag)


@functools.cache
def ranker(mind: str) -> ranking.Ranker:
    """The baselines have the same pools, but to them all targets of a kind are worth the same."""
    if mind in ("ranked", "varied"):
        return ranking.Ranker(*POOLS, picker=(ranking.Greedy if mind == "ranked" else ranking.Varied)(rivals="pirate"))
    if mind == "looter":
        return ranking.Ranker(*(replace(pool, reward=_liking, risk=0, difficulty=0) for pool in POOLS))
    alike = [replace(pool, reward=1, risk=0, difficulty=0) for pool in POOLS]
    if mind == "nearest":
        return ranking.Ranker(*alike)
    reachable = eqs.Reachable("self").require(True)
    return ranking.Ranker(*alike, picker=ranking.Varied(joining=1), distance=1, tests=[reachable])


@functools.cache
def looting() -> ranking.Looting:
    """The same for every mind."""
    pools = ranking.Pool("treasure", reward="value"), ranking.Pool("power-up", reward=POWER_UPS.worth, where=can_carry)
    loot = ranking.Ranker(*pools, reach=2 * things.SCATTER + 2 * commands.REACH, name="loot")
    return ranking.Looting(ranker=loot, reach=PICKUP_RANGE, detour=2.5, scatter=things.SCATTER + 1)
