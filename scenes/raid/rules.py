"""How spells, blows and effects change the characters. It is a system, so a forked or loaded world obeys it too."""

from typing import Any

import numpy as np

from ... import bt
from .spells import DRUID, SPELLS

MANA_PER_SECOND, REGEN_PER_SECOND = 5.0, 25.0
HEALTH_PER_SECOND = {"hot": 25.0, "dot": -14.0, "poison": -22.0}
BLOW_TAKEN = {"buff_armor": 0.8, "debuff_armor": 1.2}
"""What an effect multiplies the blows on its bearer by."""
CURSED, RESISTED = 0.5, 0.3
"""What is left of a cursed character's blows and heals, and of damage in a resisted element."""
SPREAD = 0.35
"""A blow is up to this share harder or softer than its average."""

# Steps of 0.2 s do not add up to exact seconds.
_TOLERANCE = 1e-6


class Rules:
    name = "raid"

    def __init__(self, seed: int = 0) -> None:
        self.dice = np.random.default_rng(seed)
        """Apart from the world's generator, so that a druid that draws its choices meets the same luck."""

    def step(self, world: bt.World, dt: float) -> None:
        now = world.time + _TOLERANCE
        characters = world.tagged("character")
        for character in characters:
            if effects := character.board["effects"]:
                _endure(character, dt)
                character.board["effects"] = {name: end for name, end in effects.items() if end > now}
        if druid := world.board["druid"]:
            board = druid.board
            gain = MANA_PER_SECOND + REGEN_PER_SECOND * ("regen_mana" in board["effects"])
            board["mana"] = min(board["mana"] + gain * dt, board["max_mana"])
            if board["casting"] and board["casting"][2] <= now:
                (skill, target, _), board["casting"] = board["casting"], None
                _land(druid, skill, target)
        for character in characters:
            if character.board["health"] <= 0:
                world.despawn(character)

    def get_state(self) -> dict[str, Any]:
        return {"dice": self.dice}

    def set_state(self, state: dict[str, Any]) -> None:
        self.dice = state["dice"]


def dice(world: bt.World) -> np.random.Generator:
    rules: Any = world.systems[Rules.name]
    return rules.dice


def cast(druid: bt.Entity, skill: str, target: bt.Entity) -> str:
    """The one way in which any druid uses a skill. Returns why it was refused, or "" if the cast has begun."""
    refusal = DRUID.why_not(druid, skill, target)
    if druid.board["health"] <= 0:
        return "the druid is dead"
    if refusal or druid.board["casting"]:
        return refusal or "already casting"
    # Written before the cost is paid, because the recorder watches this key for the situation that was chosen in.
    druid.board["casting"] = skill, target, druid.world.time + SPELLS[skill].cast_time
    DRUID.use(druid, skill, target)
    return ""


def strike(attacker: bt.Entity, victim: bt.Entity, damage: float) -> None:
    damage *= _vigour(attacker) * dice(attacker.world).uniform(1 - SPREAD, 1 + SPREAD)
    for effect in victim.board["effects"]:
        damage *= BLOW_TAKEN.get(effect, 1)
    _change_health(victim, -damage)


def heal(healer: bt.Entity, patient: bt.Entity, amount: float) -> None:
    _change_health(patient, amount * _vigour(healer))


def afflict(character: bt.Entity, effect: str, seconds: float) -> None:
    character.board["effects"][effect] = character.world.time + seconds


def health_share(character: bt.Entity) -> float:
    return character.board["health"] / character.board["max_health"]


def _land(druid: bt.Entity, skill: str, target: bt.Entity) -> None:
    spell = SPELLS[skill]
    if not target.alive or druid.board["health"] <= 0:
        return
    heal(druid, target, spell.heal)
    _change_health(target, -spell.damage * _vigour(druid) * _exposure(target, spell.element))
    if spell.skill.removes:
        target.board["effects"].pop(spell.skill.removes, None)
    if spell.skill.adds and not (skill == "root" and spell.element in target.board["resists"]):
        afflict(target, spell.skill.adds, spell.lasts)


def _endure(character: bt.Entity, dt: float) -> None:
    for effect in character.board["effects"]:
        if effect in HEALTH_PER_SECOND:
            element = SPELLS[effect].element if effect in SPELLS else None
            _change_health(character, HEALTH_PER_SECOND[effect] * dt * _exposure(character, element))


def _vigour(character: bt.Entity) -> float:
    return CURSED if "malediction" in character.board["effects"] else 1.0


def _exposure(character: bt.Entity, element: str | None) -> float:
    return RESISTED if element in character.board["resists"] else 1.0


def _change_health(character: bt.Entity, amount: float) -> None:
    board = character.board
    # A heal in the same step as a killing blow must not undo it.
    if board["health"] > 0:
        board["health"] = min(max(board["health"] + amount, 0.0), board["max_health"])
