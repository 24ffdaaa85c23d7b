"""Ways to choose among the scored survivors. None changes a score, and ties go to the first generated."""

import functools
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from ...common.checks import Floats, number, positive, whole
from .part import Number, Part


class Pick(Part):
    """The base of all picks. Yours defines `choose`."""

    is_random: ClassVar[bool] = False
    """Whether it uses `luck`. Only then is a number drawn for it."""
    reason: ClassVar[str] = "has the highest score"
    """What an explanation says of its choice."""

    def choose(self, scores: Floats, luck: float) -> Any:
        """Positions in `scores`, which is never empty, the favourite first. `luck` is from 0 up to 1."""
        raise NotImplementedError(f"{type(self).__name__} must define choose(self, scores, luck).")


class Best(Pick):
    """The highest score."""

    def choose(self, scores: Floats, luck: float) -> Any:
        return [scores.argmax()]


@dataclass(frozen=True, eq=False)
class RandomBest(Pick):
    """Any candidate whose score is within `within` of the highest, all equally likely."""

    within: Number = 0.05
    _checks: ClassVar = {"within": functools.partial(number, low=0, high=1)}
    is_random = True
    reason = "was drawn among the best"

    def choose(self, scores: Floats, luck: float) -> Any:
        good = (scores >= scores[scores.argmax()] - self.within).nonzero()[0]
        return good[int(luck * len(good)) :][:1]


@dataclass(frozen=True, eq=False)
class WeightedRandom(Pick):
    """Any candidate, with a chance in proportion to its score raised to `power`."""

    power: Number = 1.0
    _checks: ClassVar = {"power": positive}
    is_random = True
    reason = "was drawn by score"

    def choose(self, scores: Floats, luck: float) -> Any:
        top = scores.max()
        chances = np.cumsum((scores / top) ** self.power if top else np.ones(len(scores)))
        return np.searchsorted(chances, [luck * chances[-1]], side="right")


class All(Pick):
    """Every survivor, best first."""

    def choose(self, scores: Floats, luck: float) -> Any:
        return np.argsort(-scores, kind="stable")


@dataclass(frozen=True, eq=False)
class Top(All):
    """The best `count` survivors, best first."""

    count: Number
    _checks: ClassVar = {"count": functools.partial(whole, low=1)}

    def choose(self, scores: Floats, luck: float) -> Any:
        return super().choose(scores, luck)[: self.count]
