"""Ready-made terms for games with fighting in them. Call them inside your own to add them up."""

import sys
from dataclasses import dataclass
from operator import attrgetter
from typing import Any

import numpy as np

from ....common.checks import Count, Finite, Floats, NonNegative, Share, check_fields, positive
from ... import Entity
from .fighters import might, speed_of
from .news import Tags, as_tags
from .targets import Formula, Targets, checked_term, evaluate
from .travel import gaps_between

_id_of = attrgetter("id")


@dataclass(frozen=True)
class Danger:
    """A risk: the stake times the square of the opposition's share of all the power at a target.

    A fighter's power is its health times its strength times its speed, which counts as at least half of the asker's,
    so that a turret is dangerous too. The opposition is the target itself, if it fights, and its guards. Squaring
    makes a weak opponent nearly free and a strong one nearly fatal.
    """

    stake: Formula
    """What a defeat would cost, in the units of reward."""
    guards: Tags = ()
    """Those who may join in."""
    radius: Finite = 0.0
    """How near to the target they must be, in the level's units."""
    guard_share: NonNegative = 0.5
    """How much of a guard's power counts, since it may have other things to do."""

    def __post_init__(self) -> None:
        checked_term(self.stake, "The stake of Danger")
        object.__setattr__(self, "guards", as_tags(self.guards, "The guards of Danger"))
        check_fields(self, "The {} of Danger")
        if self.guards:
            positive(self.radius, "The radius of Danger, within which guards count,")

    def __call__(self, me: Entity, targets: Targets) -> Floats:
        slowest = speed_of(me) / 2 or 1e-9

        def power(entity: Entity) -> float:
            return (fighting := might(entity)) and fighting * max(speed_of(entity), slowest)

        against = targets.each(power)
        for tag in self.guards:
            if guards := targets.others(tag):
                near = gaps_between(targets.points, guards.points) <= self.radius
                if any(tag in entity.tags for entity in targets.entities):
                    near &= targets.each(_id_of)[:, None] != guards.each(_id_of)
                against += self.guard_share * (near @ guards.each(power))
        share = against / np.maximum(against + power(me), sys.float_info.min)
        return evaluate(self.stake, me, targets) * share**2


@dataclass(frozen=True)
class Culling:
    """A reward for the team's sake: each of a pool is worth more, the more there are past a bearable number."""

    worth: NonNegative
    """In the units of reward, for each one too many."""
    bearable: Count = 0

    def __post_init__(self) -> None:
        check_fields(self, "The {} of Culling")

    def __call__(self, me: Entity, targets: Targets) -> float:
        return self.worth * max(len(targets.others(targets.tag)) - self.bearable, 0)


@dataclass(frozen=True)
class Contested:
    """A reward that someone else may reach first. It counts for less wherever a rival is nearer than the asker."""

    reward: Formula
    rivals: str
    """Their tag."""
    chance: Share = 0.4
    """Of getting it all the same."""

    def __post_init__(self) -> None:
        checked_term(self.reward, "The reward of Contested")
        check_fields(self, "The {} of Contested")

    def __call__(self, me: Entity, targets: Targets) -> Any:
        reward, rivals = evaluate(self.reward, me, targets), targets.others(self.rivals)
        if not rivals:
            return reward
        gaps = gaps_between(targets.points, np.vstack([me.position, rivals.points]))
        return reward * np.where(gaps.argmin(axis=1) == 0, 1.0, self.chance)
