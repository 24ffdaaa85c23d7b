"""What the others are expected to do next, as evidence about each character."""

from collections.abc import Collection, Mapping
from typing import Any

from ....bt import Entity
from .variables import Variable

_COUNTS = (0, 1, 2)
_WEAK = 0.5
"""The share of full health under which a victim counts as weak."""

PREDICTED = (
    Variable("attackers", _COUNTS, given=["ally"]),
    Variable("helpers", _COUNTS, given=["ally"]),
    Variable("threatens", ("nobody", "strong", "weak"), given=["ally"]),
)
"""The variables that a `Fighter` with `predict` observes as well."""


def foresee(
    characters: Collection[Entity], aims: Mapping[Entity, Mapping[Entity, float]]
) -> dict[Entity, dict[str, Any]]:
    """Each character's predicted variables. `aims` has the chance of each target, for everyone who is predicted."""
    attackers, helpers = dict.fromkeys(characters, 0.0), dict.fromkeys(characters, 0.0)
    threats = dict.fromkeys(characters, "nobody")
    for mover, chances in aims.items():
        victims = {target: chance for target, chance in chances.items() if side_of(mover, target) == "foe"}
        for target, chance in chances.items():
            if target in characters:
                (attackers if target in victims else helpers)[target] += chance
        if _rounded(sum(victims.values())):
            board = max(victims, key=victims.__getitem__).board
            threats[mover] = "weak" if board["health"] < _WEAK * board["max_health"] else "strong"
    return {
        each: {"attackers": _rounded(attackers[each]), "helpers": _rounded(helpers[each]), "threatens": threats[each]}
        for each in characters
    }


def side_of(user: Entity, character: Entity) -> str:
    if character is user:
        return "self"
    return "ally" if user.team is not None and character.team == user.team else "foe"


def _rounded(expected: float) -> int:
    # A half rounds up, even if the chances that make it add up to a hair less.
    return min(int(expected + 0.5 + 1e-9), _COUNTS[-1])
