"""The druid's twelve skills, and what it observes. Lengths are in metres and times in seconds."""

from dataclasses import dataclass

from ... import bt
from ...bt.plans import bayes

FAR = 25.0
LOW_MANA = 0.4
"""The share of full mana under which a character counts as drained."""


@dataclass(frozen=True)
class Spell:
    skill: bayes.Skill
    cast_time: float = 1.0
    heal: float = 0.0
    damage: float = 0.0
    lasts: float = 0.0
    """How long the effect that the skill adds stays."""
    element: str | None = None


SPELLS = {
    spell.skill.name: spell
    for spell in (
        Spell(bayes.Skill("small_heal", "ally", mana=22, range=FAR), heal=130),
        Spell(bayes.Skill("big_heal", "ally", mana=50, range=FAR, cooldown=6), cast_time=2, heal=400),
        Spell(bayes.Skill("hot", "ally", mana=25, range=FAR, adds="hot"), lasts=10),
        Spell(bayes.Skill("poison_abol", "ally", mana=12, range=FAR, removes="poison")),
        Spell(bayes.Skill("malediction_abol", "ally", mana=12, range=FAR, removes="malediction")),
        Spell(bayes.Skill("buff_armor", "ally", mana=20, range=FAR, adds="buff_armor"), lasts=25),
        Spell(bayes.Skill("regen_mana", "self", cooldown=30, adds="regen_mana"), lasts=10),
        Spell(bayes.Skill("small_dd", "foe", mana=10, range=FAR), damage=55, element="nature"),
        Spell(bayes.Skill("big_dd", "foe", mana=30, range=FAR, cooldown=6), cast_time=2, damage=170, element="fire"),
        Spell(bayes.Skill("dot", "foe", mana=18, range=FAR, adds="dot"), lasts=12, element="nature"),
        Spell(bayes.Skill("debuff_armor", "foe", mana=15, range=FAR, adds="debuff_armor"), lasts=20),
        Spell(bayes.Skill("root", "foe", mana=15, range=12, cooldown=15, adds="root"), lasts=5, element="ice"),
    )
}


def ailment(druid: bt.Entity, character: bt.Entity) -> str:
    effects = character.board["effects"]
    return "poison" if "poison" in effects else "malediction" if "malediction" in effects else "none"


def drained(druid: bt.Entity, character: bt.Entity) -> bool:
    return character is druid and druid.board["mana"] < LOW_MANA * druid.board["max_mana"]


DRUID = bayes.Fighter(
    [spell.skill for spell in SPELLS.values()], zones=(3, 12, FAR), observe={"ailment": ailment, "drained": drained}
)
