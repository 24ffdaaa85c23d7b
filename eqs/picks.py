"""Ways to choose among the scored survivors. None changes a score, and ties go to the first generated."""

import functools
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from ..common.checks import Floats, number, positive, whole
from .part import Number, Part


class Pick(Part):
    _random: ClassVar[bool] = False
    _reason: ClassVar[str] = "has the highest score"

    def _choose(self, scores: Floats, luck: float) -> Any:
        """Positions in `scores`, the favourite first."""
        raise NotImplementedError


class Best(Pick):
    """The highest score."""

    def _choose(self, scores: Floats, luck: float) -> Any:
        return [scores.argmax()]


@dataclass(frozen=True, eq=False)
class RandomBest(Pick):
    """Any candidate whose score is within `within` of the highest, all equally likely."""

    within: Number = 0.05
    _checks: ClassVar = {"within": functools.partial(number, low=0, high=1)}
    _random = True
    _reason = "was drawn among the best"

    def _choose(self, scores: Floats, luck: float) -> Any:
        good = (scores >= scores[scores.argmax()] - self.within).nonzero()[0]
        return good[int(luck * len(good)) :][:1]


@dataclass(frozen=True, eq=False)
class WeightedRandom(Pick):
    """Any candidate, with a chance in proportion to its score raised to `power`."""

    power: Number = 1.0
    _checks: ClassVar = {"power": positive}
    _random = True
    _reason = "was drawn by score"

    def _choose(self, scores: Floats, luck: float) -> Any:
        top = scores.max()
        chances = np.cumsum((scores / top) ** self.power if top else np.ones(len(scores)))
        return np.searchsorted(chances, [luck * chances[-1]], side="right")


class All(Pick):
    """Every survivor, best first."""

    def _choose(self, scores: Floats, luck: float) -> Any:
        return np.argsort(-scores, kind="stable")


@dataclass(frozen=True, eq=False)
class Top(All):
    """The best `count` survivors, best first."""

    count: Number
    _checks: ClassVar = {"count": functools.partial(whole, low=1)}

    def _choose(self, scores: Floats, luck: float) -> Any:
        return super()._choose(scores, luck)[: self.count]
