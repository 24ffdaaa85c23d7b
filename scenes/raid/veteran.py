"""The strongest scripted druid. It reads exact health, and whom each character is striking and how hard."""

from collections.abc import Iterator
from typing import Any

from ... import bt
from .roles import blow_of, side
from .spells import SPELLS

HABITS: dict[str, Any] = {
    "look_ahead": 2.11,
    "rescue_under": 0.139,
    "heal_under": 0.619,
    "hot_under": 0.455,
    "regen_under": 0.719,
    "reserve": 0.204,
    "first_foe": "fiercest",
    "weaken": 0.46,
    "cure": 0.107,
    "shield": 0.84,
    "tend": 0.637,
    "attack": 0.051,
}
"""A board key of the same name overrides each. `look_ahead` is in seconds, and the next five are shares of health or
mana. The last five rank the duties that follow a rescue, the highest first."""


def veteran(druid: bt.Entity) -> Iterator[tuple[str, bt.Entity]]:
    habits = {key: druid.board.get(key, usual) for key, usual in HABITS.items()}
    party, foes = side(druid.world, "party"), side(druid.world, "foes")
    blows = dict.fromkeys(party + foes, 0.0)
    for each in party + foes:
        if each.board["focus"] in blows and "root" not in each.board["effects"]:
            blows[each.board["focus"]] += blow_of(each)

    def outlook(ally: bt.Entity) -> float:
        board = ally.board
        return (board["health"] - board["incoming"] - habits["look_ahead"] * blows[ally]) / board["max_health"]

    def heals(under: float, *skills: str) -> list[tuple[str, bt.Entity]]:
        return [(skill, ally) for ally in party if outlook(ally) < under for skill in skills]

    party.sort(key=outlook)
    mana = druid.board["mana"] / druid.board["max_mana"]
    yield from heals(habits["rescue_under"], "big_heal", "small_heal")
    if mana < habits["regen_under"]:
        yield "regen_mana", druid

    foes.sort(key=lambda foe: _place_in_line(foe, habits["first_foe"], blows[foe]))
    most_struck = max(foes, key=blows.__getitem__, default=None)
    rootable = sorted((foe for foe in foes if "ice" not in foe.board["resists"]), key=blow_of, reverse=True)
    duties = {
        "weaken": [("debuff_armor", foe) for foe in foes if foe is most_struck] + [("root", foe) for foe in rootable],
        "cure": [(skill, ally) for skill in ("poison_abol", "malediction_abol") for ally in party],
        "shield": [("buff_armor", ally) for ally in party if blows[ally] == max(map(blows.__getitem__, party)) > 0],
        "tend": heals(habits["hot_under"], "hot") + heals(habits["heal_under"], "big_heal"),
        "attack": [wish for foe in foes for wish in _attacks(foe)] if mana > habits["reserve"] else [],
    }
    for duty in sorted(duties, key=habits.__getitem__, reverse=True):
        yield from duties[duty]


def _place_in_line(foe: bt.Entity, first: str, blows: float) -> float:
    health = foe.board["health"]
    return {"weakest": health, "most struck": -blows, "fiercest": -blow_of(foe) / max(health, 1)}[first]


def _attacks(foe: bt.Entity) -> list[tuple[str, bt.Entity]]:
    unresisted = [skill for skill in ("dot", "big_dd", "small_dd") if SPELLS[skill].element not in foe.board["resists"]]
    return [(skill, foe) for skill in unresisted]
