"""A squad's settings. They are code, as a tree's are: forks share them, and a load takes today's."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

from ...common.checks import finite, number, whole
from ...common.errors import OutwitError
from ..core.settings import Number, Setting

DELAY, RANGE = Setting(finite, "A squad's delay", 0), Setting(number, "A squad's range", 0)
LIMIT = Setting(whole, "A number of turns at once", 0)

Score = Callable[[Any], Any]


class Role(NamedTuple):
    score: Score
    places: float


@dataclass(frozen=True)
class Rules:
    name: str
    roles: Mapping[str, Role]
    turns: Mapping[str, Number]
    delay: Number
    range: Number
    report_every: float | None
    review_every: float
    margin: float
    able: Callable[[Any], object] | None

    def __deepcopy__(self, memo: Any) -> Self:
        return self


def roles_from(given: Any) -> dict[str, Role]:
    roles = {}
    for name, role in _by_name(given, "roles", '{"scout": lambda agent: agent.speed}').items():
        score, places = role if isinstance(role, tuple | list) and len(role) == 2 else (role, 1)
        if not callable(score):
            raise OutwitError(
                f'The role "{name}" needs a function that scores an agent, or (function, places), not {role!r:.80}.'
            )
        roles[name] = Role(score, places if places == math.inf else whole(places, f'The places of the role "{name}"'))
    return roles


def turns_from(given: Any) -> dict[str, Number]:
    return {kind: LIMIT.checked(limit) for kind, limit in _by_name(given, "turns", '{"attack": 2}').items()}


def _by_name(given: Any, what: str, example: str) -> Mapping[str, Any]:
    if not (isinstance(given, Mapping) and all(isinstance(name, str) for name in given)):
        raise OutwitError(f"A squad takes its {what} by name, as in {example}, not {given!r:.80}.")
    return given
