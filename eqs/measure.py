"""A measure is a number per candidate. With a filter or a preference it is a query's test."""

import functools
import math
import sys
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Literal, Self, TypeAlias

import numpy as np

from ..common.checks import Floats, finite, number, one_of, positive
from ..common.errors import OutwitError
from . import arithmetic
from .contexts import Context, Situation
from .curves import Curve, as_function
from .part import ContextSpec, Number, Part, as_spec, spec_label

Combine: TypeAlias = Literal["min", "max", "mean"]
Quorum: TypeAlias = Literal["all", "any"]
Bounds: TypeAlias = tuple[Number, Number]

# Filters are this much wider than written, or rounding would drop half of a ring from within its own radius.
_ROUNDING = 1e-11


@dataclass(frozen=True, eq=False)
class Filter(Part):
    low: Number
    high: Number
    of: Quorum
    _checks: ClassVar = {"low": number, "high": number}

    def __post_init__(self) -> None:
        super().__post_init__()
        one_of(self.of, "A filter's of=", ("all", "any"))
        if not self._has_params and self.low > self.high:
            raise OutwitError(f"within({self.low:g}, {self.high:g}) can keep nothing. Put the lower bound first.")

    @property
    def floor(self) -> float:
        return self.low * (1 - math.copysign(_ROUNDING, self.low))

    @property
    def ceiling(self) -> float:
        return self.high * (1 + math.copysign(_ROUNDING, self.high))

    def __str__(self) -> str:
        return f"{self.low:g}" if self.low == self.high else f"{self.low:g} to {self.high:g}"


@dataclass(frozen=True, eq=False)
class Preference(Part):
    mode: int
    target: Number
    weight: Number
    curve: Any
    low: Number = None
    high: Number = None
    _checks: ClassVar = {"target": finite, "weight": positive, "low": finite, "high": finite}

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "curve", as_function(self.curve))
        if self.low is not None and not self._has_params and self.low >= self.high:
            raise OutwitError(f"bounds=({self.low:g}, {self.high:g}) span nothing. Put the lower bound first.")


@dataclass(frozen=True, eq=False)
class Measure(Part):
    """The base of all tests. Each method returns a changed copy.

    The `prefer_` methods share these arguments:
        weight: This test's share of the total, relative to the others. Above zero.
        curve: "linear", "square", "sqrt", "logistic", or a function from and to arrays of 0..1.
        bounds: The raw values that score 0 and 1. By default, those of the worst and best survivor.
    """

    _filter: Filter | None = field(default=None, kw_only=True, repr=False)
    _preference: Preference | None = field(default=None, kw_only=True, repr=False)
    _combine: Combine | None = field(default=None, kw_only=True, repr=False)
    _at: ContextSpec = field(default=None, kw_only=True, repr=False)
    _name: str = field(default="", kw_only=True, repr=False)

    _cost: ClassVar[int] = 1
    """Work per candidate and context. Cheaper filters run first."""
    _default_combine: ClassVar[Combine] = "mean"
    _lengths: ClassVar[tuple[str, ...]] = ()
    """The fields that are lengths, and "value" if the result is one."""
    _infinite_means: ClassVar[str] = ""
    """If set, why a candidate whose value is infinite is dropped."""

    def require(self, value: Number, of: Quorum = "all") -> Self:
        """Keep the candidates with exactly this value, for all or any members of a group."""
        return self.within(value, value, of)

    def within(self, low: Number = None, high: Number = None, of: Quorum = "all") -> Self:
        """Keep the candidates from `low` to `high` inclusive, for all or any members of a group."""
        lowest, highest = (self._filter.low, self._filter.high) if self._filter else (-math.inf, math.inf)
        return replace(self, _filter=Filter(lowest if low is None else low, highest if high is None else high, of))

    def prefer_high(self, weight: Number = 1.0, curve: Curve = "linear", bounds: Bounds | None = None) -> Self:
        return replace(self, _preference=Preference(arithmetic.HIGH, 0.0, weight, curve, *bounds or ()))

    def prefer_low(self, weight: Number = 1.0, curve: Curve = "linear", bounds: Bounds | None = None) -> Self:
        return replace(self, _preference=Preference(arithmetic.LOW, 0.0, weight, curve, *bounds or ()))

    def prefer_near(
        self, value: Number, weight: Number = 1.0, curve: Curve = "linear", bounds: Bounds | None = None
    ) -> Self:
        """Score highest where the measure is nearest to `value`, in the measure's own units."""
        return replace(self, _preference=Preference(arithmetic.NEAR, value, weight, curve, *bounds or ()))

    def combine(self, how: Combine) -> Self:
        """How the values for the members of a group become one, for scoring."""
        return replace(self, _combine=one_of(how, "combine", ("min", "max", "mean")))

    def at(self, context: ContextSpec) -> Self:
        """Measure at this context instead of at the candidate: a model's feature about the player, say."""
        return replace(self, _at=as_spec(context))

    def named(self, name: str) -> Self:
        """The name to show in explanations."""
        return replace(self, _name=name)

    @functools.cached_property
    def name(self) -> str:
        about = ", ".join(self._subjects())
        place = "" if self._at is None else f" at {spec_label(self._at)}"
        return self._name or f"{type(self).__name__}({about}){place}"

    def _subjects(self) -> list[str]:
        return [spec_label(spec) for spec in super()._own_specs()]

    def _own_specs(self) -> Any:
        return (*super()._own_specs(), *([] if self._at is None else [self._at]))

    def _measure(self, items: Context, situation: Situation) -> Floats:
        """(members of the context, candidates) raw values."""
        raise NotImplementedError

    @functools.cached_property
    def _identity(self) -> Any:
        """Equal for measures that always give the same raw values."""
        return self

    def _raw(self, items: Context, situation: Situation) -> Floats:
        if self._at is not None:
            place = situation.contexts[self._at]
            if len(place.points) != 1:
                raise OutwitError(f"{self.name} needs one place to measure at, and got {len(place.points)}.")
            return self._measure(place, situation).repeat(len(items.points), axis=1)
        memo = situation.memo
        if memo is None:
            return self._measure(items, situation)
        known = memo.get(self._identity)
        if known is None or known[0] is not items:
            known = memo[self._identity] = items, self._measure(items, situation)
        return known[1]

    def _combined(self, raw: Floats) -> Floats:
        if len(raw) == 1:
            return raw[0]
        if not len(raw):
            # An empty group says nothing about any candidate, so all tie.
            return np.zeros(raw.shape[1])
        return getattr(raw, self._combine or self._default_combine)(axis=0)

    @property
    def _can_drop(self) -> bool:
        return self._filter is not None or bool(self._infinite_means)

    def _passing(self, raw: Floats) -> Any:
        """The columns of `raw` that stay in the query."""
        ceiling = sys.float_info.max if self._infinite_means else math.inf
        keep, rule = np.empty(raw.shape[1], np.int64), self._filter
        if rule:
            needed = len(raw) if rule.of == "all" else 1
            keep = keep[: arithmetic.passing(raw, rule.floor, min(rule.ceiling, ceiling), needed, keep)]
            if len(raw) == 1 or not (self._preference and self._infinite_means):
                return keep
            return keep[self._combined(raw)[keep] <= ceiling]
        return keep[: arithmetic.passing(self._combined(raw)[None], -math.inf, ceiling, 1, keep)]

    def _score(self, values: Floats, preference: Preference, share: float, totals: Floats) -> Floats:
        """Add this test's share to the totals, and return its own scores from 0 to 1."""
        scores = np.empty(len(values))
        low, high = (math.nan, math.nan) if preference.low is None else (preference.low, preference.high)
        arithmetic.scale(values, preference.mode, preference.target, low, high, scores)
        if preference.curve is not None:
            curved = np.asarray(preference.curve(scores), dtype=np.float64)
            if curved.shape != scores.shape or not (np.abs(curved - 0.5) <= 0.5 + 1e-9).all():
                raise OutwitError(f"The curve of {self.name} must return one number from 0 to 1 for each score.")
            scores = curved.clip(0, 1)
        arithmetic.add_share(scores, share, totals)
        return scores
