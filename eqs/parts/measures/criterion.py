"""A measure at work: its raw values, whom they pass, and what they score."""

import math
import sys
from typing import Any

import numpy as np

from ....common.checks import Floats, finite
from ....common.errors import OutwitError
from .. import arithmetic
from ..contexts import Context
from ..curves import as_function
from ..situation import Situation, memo_of
from .base import NO_VALUE, Measure, Preference, rules_of


class Criterion:
    """Made once for a query's test or a model's feature, after its parameters have their values."""

    def __init__(self, measure: Measure) -> None:
        rules = rules_of(measure)
        self.measure, self.name, self.work = measure, measure.name, measure.work
        self.filter, self.preference, self.infinite_means = rules.filter, rules.preference, rules.infinite_means
        self.can_drop = rules.filter is not None or bool(rules.infinite_means)
        self.runs_early = rules.filter is not None or rules.infinite_means not in ("", NO_VALUE)
        self._otherwise, self.places = rules.otherwise, _places_of(measure)
        self._combine, self._at, self._identity = rules.combine, rules.at, rules.identity
        self._curve = rules.preference and as_function(rules.preference.curve)

    def raw(self, candidates: Context, situation: Situation) -> Floats:
        """(members of the context, candidates) values."""
        if self._otherwise is not None and self.lacks_a_place(situation):
            return np.full((1, len(candidates.points)), finite(self._otherwise, f"The otherwise() of {self.name}"))
        if self._at is not None:
            place = situation.contexts[self._at]
            if len(place.points) != 1:
                raise OutwitError(f"{self.name} needs one place to measure at, and got {len(place.points)}.")
            return self._measured(place, situation).repeat(len(candidates.points), axis=1)
        memo = memo_of(situation)
        known = memo.get(self._identity)
        if known is None or known[0] is not candidates:
            known = memo[self._identity] = candidates, self._measured(candidates, situation)
        return known[1]

    def has_value(self, situation: Situation) -> bool:
        """As a feature. A test on an empty context has none either, and lets all tie."""
        return self._otherwise is not None or not self.lacks_a_place(situation)

    def lacks_a_place(self, situation: Situation) -> bool:
        return not all(len(situation.contexts[spec].points) for spec in self.places)

    def combined(self, raw: Floats) -> Floats:
        if len(raw) == 1:
            return raw[0]
        if not len(raw):
            # An empty group says nothing about any candidate, so all tie.
            return np.zeros(raw.shape[1])
        return getattr(raw, self._combine)(axis=0)

    def passing(self, raw: Floats) -> Any:
        """The columns of `raw` that stay in the query."""
        ceiling = sys.float_info.max if self.infinite_means else math.inf
        keep, rule = np.empty(raw.shape[1], np.int64), self.filter
        if rule:
            needed = len(raw) if rule.of == "all" else 1
            keep = keep[: arithmetic.passing(raw, rule.floor, min(rule.ceiling, ceiling), needed, keep)]
            if len(raw) == 1 or not (self.preference and self.infinite_means):
                return keep
            return keep[self.combined(raw)[keep] <= ceiling]
        return keep[: arithmetic.passing(self.combined(raw)[None], -math.inf, ceiling, 1, keep)]

    def score(self, values: Floats, ends: Any, preference: Preference, share: float, totals: Floats) -> Floats:
        """Add this test's share to the totals, and return its own scores from 0 to 1."""
        scores = np.empty(len(values))
        low, high = (math.nan, math.nan) if preference.low is None else (preference.low, preference.high)
        arithmetic.scale_each(values, ends, preference.mode, preference.target, low, high, scores)
        if self._curve is not None:
            curved = np.asarray(self._curve(scores), dtype=np.float64)
            if curved.shape != scores.shape or not (np.abs(curved - 0.5) <= 0.5 + 1e-9).all():
                raise OutwitError(f"The curve of {self.name} must return one number from 0 to 1 for each score.")
            scores = curved.clip(0, 1)
        arithmetic.add_share(scores, share, totals)
        return scores

    def _measured(self, candidates: Context, situation: Situation) -> Floats:
        raw, count = np.asarray(self.measure.measure(candidates, situation), np.float64, "C"), len(candidates.points)
        if (shape := raw.shape) == (count,):
            return raw[None]
        if shape[1:] != (count,):
            raise OutwitError(f"{self.name} must return one number for each of {count} points, not {shape}.")
        return raw


def _places_of(measure: Measure) -> list[Any]:
    """Its contexts that stand for places, unlike a map or a number that is frozen along with them."""
    specs = [*(getattr(measure, name) for name in measure.context_fields), rules_of(measure).at]
    return [spec for spec in specs if spec is not None]
