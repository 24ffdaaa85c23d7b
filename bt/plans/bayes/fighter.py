"""From entities and their boards to a situation: what a fighter sees, and what it can do."""

import bisect
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from operator import attrgetter
from typing import Annotated, Any, Literal

from ....bt import Entity
from ....common.checks import (
    NonNegative,
    Range,
    check_fields,
    finite,
    one_of,
    positive,
)
from ....common.errors import OutwitError, listing, unknown
from .foresight import foresee, side_of
from .rows import as_mapping
from .situation import Situation
from .tables import Tables
from .variables import HEALTH_LEVELS, ZONES, as_names
from .vitals import Vitals

_MANA, _RANGE = attrgetter("mana"), attrgetter("range")
_SIDES = {"self": ("self", "ally", "any"), "ally": ("ally", "any"), "foe": ("foe", "any")}
"""For each relation to the user, the values of `Skill.on` that admit it."""
_ONLY = {"self": "only for oneself", "ally": "only for allies", "foe": "only for foes"}


@dataclass(frozen=True)
class Skill:
    """When a skill can be used. What it does is up to your game."""

    name: str
    on: Literal["ally", "foe", "self", "any"] = "any"
    """An ally is anyone of the user's team, the user included."""
    _: KW_ONLY
    mana: NonNegative = 0.0
    cooldown: Annotated[float, Range(0, math.inf)] = 0.0
    """Seconds from one use to the next."""
    range: Annotated[float, Range(0, math.inf)] = math.inf
    """In the level's units, from centre to centre."""
    adds: str | None = None
    """An effect that it leaves, which the target must not have already."""
    removes: str | None = None
    """An effect that it ends, which the target must have."""

    def __post_init__(self) -> None:
        one_of(self.on, f"`on` of {self.name}", ("ally", "foe", "self", "any"))
        check_fields(self, f"The {{}} of {self.name}")


@dataclass(frozen=True, eq=False)
class Fighter:
    """A kind of combatant. It holds no state, which is all on boards, so one serves any number of entities."""

    skills: Sequence[Skill]
    zones: Sequence[float]
    """Where the contact, close and far zones end, in the level's units."""
    _: KW_ONLY
    tag: str = "character"
    """Entities with this tag, and health above zero, are the possible targets."""
    horizon: NonNegative = 4.0
    """Seconds. A character is dying if its present losses would kill it within this time."""
    steady: NonNegative = 0.01
    """The share of full health per second that a change must exceed to count as falling or rising."""
    observe: Mapping[str, Callable[[Entity, Entity], Any]] = field(default_factory=dict)
    """For a variable of your own, or to replace a standard one: its value, as `function(user, character)`."""
    predict: Mapping[str, tuple[Tables, "Fighter"]] = field(default_factory=dict)
    """For a tag, how the other characters that have it choose. Their expected moves give the `PREDICTED` variables."""

    def __post_init__(self) -> None:
        if not isinstance(self.skills, Sequence) or not all(isinstance(each, Skill) for each in self.skills):
            raise OutwitError(f"A fighter's skills must be a list of bayes.Skill, not {self.skills!r:.80}.")
        as_names([each.name for each in self.skills], "The skills")
        zones = [positive(each, "A zone's end") for each in self.zones] if isinstance(self.zones, Sequence) else []
        if len(zones) != len(ZONES) - 1 or zones != sorted(set(zones)):
            raise OutwitError(f"zones must be three rising distances, such as (2, 10, 25), not {self.zones!r:.80}.")
        check_fields(self)
        for name, function in as_mapping(self.observe, "observe").items():
            if not callable(function):
                raise OutwitError(f"To observe {name}, give a function of (user, character), not {function!r:.80}.")
        for tag, model in as_mapping(self.predict, "predict").items():
            if not (isinstance(tag, str) and isinstance(model, tuple | list) and len(model) == 2):
                raise OutwitError(f"predict must map a tag to (tables, fighter), not {tag!r:.40} to {model!r:.80}.")
            check_model(model[0], model[1], f'Predicting "{tag}"')
        # A copy, so that no fighter can come to predict by itself, without end.
        object.__setattr__(self, "predict", dict(self.predict))
        object.__setattr__(self, "skills", tuple(self.skills))
        object.__setattr__(self, "zones", tuple(zones))

    def situation(self, user: Entity) -> Situation:
        """What an entity faces now, whether a tree or a person controls it."""
        characters, unavailable, here = {}, {}, user.position
        obstacles = {side: _Obstacles(self.skills, user, side) for side in _SIDES}
        for character in user.world.tagged(self.tag):
            if (health := _health(character)) > 0:
                distance, side = math.dist(here, character.position), side_of(user, character)
                characters[character] = self._evidence(user, character, health, distance, side)
                unavailable[character] = obstacles[side].on(character, distance)
        if self.predict:
            for character, expected in foresee(characters, self._aims(user, characters)).items():
                characters[character] = expected | characters[character]
        previous = user.board.get("last_target")
        return Situation(characters, previous if previous in characters else None, unavailable)

    def why_not(self, user: Entity, skill: str, target: Entity) -> str:
        """Why a skill cannot be used on a target now, or "" if it can."""
        skills = [self._skill(skill)]
        if not isinstance(target, Entity):
            raise OutwitError(f"The target of {skill} must be an entity, not {target!r:.80}.")
        if target.world is not user.world:
            raise OutwitError(f"{target!r} is not of this world. In a fork, find it with fork.entities[entity.id].")
        if not target.alive or self.tag not in target.tags or _health(target) <= 0:
            return "not a living character"
        return _Obstacles(skills, user, side_of(user, target)).on(target, user.distance_to(target)).get(skill, "")

    def use(self, user: Entity, skill: str, target: Entity) -> None:
        """Pay the mana, start the cooldown and remember the target."""
        if reason := self.why_not(user, skill, target):
            raise OutwitError(f"{user} cannot use {skill} on {target}: {reason}. Ask why_not first.")
        used, board = self._skill(skill), user.board
        if used.mana:
            board["mana"] -= used.mana
        if used.cooldown:
            board["ready_at"] = {**board.get("ready_at", {}), skill: user.world.time + used.cooldown}
        board["last_target"] = target

    def _aims(self, user: Entity, characters: Iterable[Entity]) -> dict[Entity, dict[Entity, float]]:
        """For each other character that it has a model of, the chance of each target."""
        aims = {}
        for other in characters:
            model = next((model for tag, model in self.predict.items() if tag in other.tags), None)
            if model and other is not user:
                tables, fighter = model
                situation = fighter.situation(other)
                chances = tables.infer(situation).chances.sum(axis=1).tolist()
                aims[other] = dict(zip(situation.characters, chances, strict=True))
        return aims

    def _skill(self, name: str) -> Skill:
        for skill in self.skills:
            if skill.name == name:
                return skill
        raise unknown("The fighter", "skill", name, (each.name for each in self.skills))

    def _evidence(self, user: Entity, character: Entity, health: float, distance: float, side: str) -> dict[str, Any]:
        board, rate = character.board, _rate(character)
        full = positive(board["max_health"], f"The max_health of {character.name}")
        resists = dict.get(board, "resists") or "none"
        seen = {
            "ally": side != "foe",
            "class": board.get("class"),
            "health": min(int(HEALTH_LEVELS * health / full), HEALTH_LEVELS - 1),
            "distance": ZONES[bisect.bisect_left(self.zones, distance)],
            "trend": "steady" if abs(rate) <= self.steady * full else "rising" if rate > 0 else "falling",
            "dying": health - (dict.get(board, "incoming") or 0) + min(rate, 0) * self.horizon <= 0,
            "resists": resists if isinstance(resists, str) else "+".join(sorted(resists)),
        }
        for name, function in self.observe.items():
            seen[name] = function(user, character)
        return seen


class _Obstacles:
    """What stands in the way of one user's skills on one side.

    All that does not depend on the target is worked out once, which spares a loop over every skill for every character.
    """

    def __init__(self, skills: Sequence[Skill], user: Entity, side: str) -> None:
        mana = finite(user.board["mana"], f"The mana of {user.name}") if any(map(_MANA, skills)) else 0
        world, ready_at = user.world, user.board.get("ready_at", {})
        self._barred: dict[str, str] = {}
        usable, is_dead = [], dict.get(user.board, "health", 1) <= 0
        for skill in skills:
            if is_dead:
                self._barred[skill.name] = "the user is dead"
            elif skill.on not in _SIDES[side]:
                self._barred[skill.name] = _ONLY[skill.on]
            elif skill.name in ready_at and not world.has_reached(ready_at[skill.name]):
                self._barred[skill.name] = "cooling down"
            elif skill.mana and skill.mana > mana:
                self._barred[skill.name] = "short of mana"
            else:
                usable.append(skill)
        usable.sort(key=_RANGE)
        self._ranges = [skill.range for skill in usable]
        self._too_far = [(skill.name, "out of range") for skill in usable]
        self._with_effects = [skill for skill in usable if skill.adds or skill.removes]

    def on(self, target: Entity, distance: float) -> dict[str, str]:
        """Each skill that cannot be used on a target, with a reason."""
        found, effects = self._barred.copy(), _effects(target)
        if short := bisect.bisect_left(self._ranges, distance):
            found.update(self._too_far[:short])
        for skill in self._with_effects:
            if skill.adds and skill.adds in effects:
                found[skill.name] = f"{skill.adds} is already present"
            elif skill.removes and skill.removes not in effects:
                found[skill.name] = f"there is no {skill.removes} to remove"
        return found


def check_model(tables: Any, fighter: Any, who: str) -> None:
    """That these are tables and a fighter, and go together."""
    if not (isinstance(tables, Tables) and isinstance(fighter, Fighter)):
        raise OutwitError(f"{who} takes bayes.Tables and a bayes.Fighter, not {tables!r:.40} and {fighter!r:.40}.")
    if odd := sorted(set(tables.skills) ^ {skill.name for skill in fighter.skills}):
        raise OutwitError(f"The tables and the fighter differ in {listing(odd)}. Give both the same skills.")


def _effects(character: Entity) -> Any:
    effects = dict.get(character.board, "effects") or ()
    return (effects,) if isinstance(effects, str) else effects


def _health(character: Entity) -> float:
    return finite(character.board["health"], f"The health of {character.name}")


def _rate(character: Entity) -> float:
    rate = dict.get(character.board, "health_rate")
    if rate is None and getattr(character.world.systems.get(Vitals.name), "tag", None) not in character.tags:
        raise OutwitError(
            f"{character} has no health_rate. Call world.add_system(bayes.Vitals(tag)), or write that key yourself."
        )
    # A newcomer has none until the system's next step.
    return finite(rate or 0, f"The health_rate of {character.name}")
