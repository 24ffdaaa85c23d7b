"""Terms that compare travel times: who gets to a target first, and who can catch the asker there."""

import math
from dataclasses import KW_ONLY, dataclass

import numpy as np

from ....common.checks import Floats, Positive, Share, check_fields
from ... import Entity
from .fighters import might, target_of
from .news import Tags, as_tags
from .targets import Formula, Targets, checked_term, evaluate

# A foe with less of a chance to defeat the asker is not worth a search.
_NEGLIGIBLE = 0.002


@dataclass(frozen=True)
class Race:
    """A chance: that no rival takes a target before the asker gets there, each by its own cheapest way and speed."""

    rivals: Tags
    _: KW_ONLY
    interest: Share = 0.3
    """The chance that a rival goes for it. One whose board has it as `target` is sure to."""
    slack: Positive = 0.5
    """Seconds. A dead heat is an even chance, and a lead of this much wins 73 times in 100."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "rivals", as_tags(self.rivals, "The rivals of Race"))
        check_fields(self, "The {} of Race")

    def __call__(self, me: Entity, targets: Targets) -> Floats:
        chance = np.ones(len(targets))
        for rival in _known(targets, self.rivals):
            interest = np.where(_is(targets, target_of(rival)), 1.0, self.interest)
            interest[_is(targets, rival)] = 0.0
            chance *= 1 - interest * _sooner(targets.seconds(rival), targets.seconds(), self.slack)
        return chance


@dataclass(frozen=True)
class Ambush:
    """A risk: the stake times the chance that a foe gets to a target before the asker has left it, and wins.

    A foe wins with the square of its share of the two's health times strength, as in `Danger`. A target that fights
    is a foe that is there already.
    """

    stake: Formula
    """What a defeat would cost, in the units of reward."""
    foes: Tags
    _: KW_ONLY
    stay: Formula = 0.0
    """Seconds that the asker spends at the target: usually the pool's difficulty."""
    interest: Share = 0.1
    """The chance that a foe comes after the asker. One whose board has the asker as `target` is sure to."""
    slack: Positive = 0.5
    """As in `Race`."""

    def __post_init__(self) -> None:
        checked_term(self.stake, "The stake of Ambush")
        checked_term(self.stay, "The stay of Ambush")
        object.__setattr__(self, "foes", as_tags(self.foes, "The foes of Ambush"))
        check_fields(self, "The {} of Ambush")

    def __call__(self, me: Entity, targets: Targets) -> Floats:
        safety = 1 - targets.each(lambda target: _defeat(me, target))
        for foe in _known(targets, self.foes):
            threat = _defeat(me, foe) * (1.0 if target_of(foe) is me else self.interest)
            if threat > _NEGLIGIBLE:
                gone_at = targets.seconds() + evaluate(self.stay, me, targets)
                safety *= 1 - threat * _sooner(targets.seconds(foe), gone_at, self.slack) * ~_is(targets, foe)
        return evaluate(self.stake, me, targets) * (1 - safety)


def _known(targets: Targets, tags: Tags) -> list[Entity]:
    """Each once, however many of the tags it has."""
    return list(dict.fromkeys(each for tag in tags for each in targets.others(tag).entities))


def _is(targets: Targets, entity: Entity | None) -> np.ndarray:
    return np.array([each is entity for each in targets.entities], bool)


def _defeat(me: Entity, foe: Entity) -> float:
    theirs = might(foe)
    return (theirs / (theirs + might(me))) ** 2 if theirs else 0.0


def _sooner(theirs: Floats, mine: Floats, slack: float) -> Floats:
    """The chance that they come first: the logistic curve of their lead, and none if they have no way there."""
    lead = np.subtract(mine, theirs, out=np.full(len(mine), -math.inf), where=theirs < math.inf)
    return (1 + np.tanh(lead / (2 * slack))) / 2
