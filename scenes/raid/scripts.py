"""Scripted druids. Each lists its wishes in order, from exact health and mana, and casts the first that it can."""

from collections.abc import Callable, Iterator
from typing import TypeAlias

from ... import bt
from .roles import side
from .rules import health_share
from .spells import SPELLS, drained
from .veteran import veteran

Wishes: TypeAlias = Iterator[tuple[str, bt.Entity]]


def heal_only(druid: bt.Entity) -> Wishes:
    """Uses all seven supporting skills, wastes no heal, and saves its mana when nobody is in need."""
    yield from _rescue(druid, under=0.45)
    yield from _upkeep(druid)
    yield from _protect(druid)
    for ally in _party(druid):
        missing = ally.board["max_health"] - ally.board["health"] + ally.board["incoming"]
        for skill, worth in (("big_heal", SPELLS["big_heal"].heal), ("hot", 200), ("small_heal", 200)):
            if missing >= worth:
                yield skill, ally


def medic(druid: bt.Entity) -> Wishes:
    """Looks after the party first, and attacks when it is safe."""
    yield from _rescue(druid, under=0.5)
    yield from _upkeep(druid)
    yield from (("hot", ally) for ally in _party(druid) if health_share(ally) < 0.8)
    yield from _protect(druid)
    yield from _attack(druid)


def striker(druid: bt.Entity) -> Wishes:
    """Attacks, and heals only those who are close to death."""
    yield from _rescue(druid, under=0.25)
    if drained(druid, druid):
        yield "regen_mana", druid
    yield from _attack(druid)


def at_random(druid: bt.Entity) -> Wishes:
    """Every available pair is as likely as any other."""
    pairs = [(skill, target) for target in druid.world.tagged("character") for skill in SPELLS]
    return (pairs[place] for place in druid.world.rng.permutation(len(pairs)))


SCRIPTS: dict[str, Callable[[bt.Entity], Wishes]] = {
    "heal-only": heal_only,
    "medic": medic,
    "striker": striker,
    "veteran": veteran,
    "random": at_random,
}


def _party(druid: bt.Entity) -> list[bt.Entity]:
    return sorted(side(druid.world, "party"), key=health_share)


def _rescue(druid: bt.Entity, under: float) -> Wishes:
    for ally in _party(druid):
        if health_share(ally) < under:
            yield from (("big_heal", ally), ("small_heal", ally))


def _upkeep(druid: bt.Entity) -> Wishes:
    if drained(druid, druid):
        yield "regen_mana", druid
    for skill in ("poison_abol", "malediction_abol"):
        yield from ((skill, ally) for ally in _party(druid) if SPELLS[skill].skill.removes in ally.board["effects"])


def _protect(druid: bt.Entity) -> Wishes:
    if tank := druid.world.board["tank"]:
        yield "buff_armor", tank


def _attack(druid: bt.Entity) -> Wishes:
    """The boss last, and in an element that the foe does not resist if there is one."""
    for foe in sorted(side(druid.world, "foes"), key=lambda foe: foe.board["class"] == "tank"):
        for skill in ("debuff_armor" if foe.board["class"] == "tank" else "root", "dot", "big_dd"):
            if SPELLS[skill].element not in foe.board["resists"]:
                yield skill, foe
        yield "small_dd", foe
