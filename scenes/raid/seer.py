"""What the seer adds to the other druids with tables: it predicts the others, minds its mana, and can rest."""

import dataclasses
import functools
from pathlib import Path

from ... import bt
from ...bt.plans import bayes
from .spells import DRUID

REST, REST_SECONDS = "rest", 0.4
MANA_LEVELS = 10

OTHERS = {
    "striker": bayes.Fighter([bayes.Skill("strike", "foe")], DRUID.zones),
    "mender": bayes.Fighter([bayes.Skill("mend", "ally")], DRUID.zones),
}
"""How it pictures the characters with each tag. The tables for each are in the file of that name."""


def mana_level(druid: bt.Entity, character: bt.Entity) -> int:
    return min(int(MANA_LEVELS * druid.board["mana"] / druid.board["max_mana"]), MANA_LEVELS - 1)


def file_of(tag: str) -> Path:
    return Path(__file__).with_name(f"{tag}.json")


@functools.cache
def fighter(predicts: bool = True) -> bayes.Fighter:
    return dataclasses.replace(
        DRUID,
        skills=[*DRUID.skills, bayes.Skill(REST, "self")],
        observe={**DRUID.observe, "mana": mana_level},
        predict={tag: (bayes.Tables.load(file_of(tag)), other) for tag, other in OTHERS.items() if predicts},
    )


def fighter_for(tables: bayes.Tables) -> bayes.Fighter:
    """Predicting takes most of a seer's time, so it is left out for tables that would ignore it."""
    declared = {variable.name for variable in tables.variables}
    return fighter(any(variable.name in declared for variable in bayes.PREDICTED))


def resting(node: bt.Node) -> bool:
    return not node.world.has_reached(node.board.get("rests_until", 0.0))
