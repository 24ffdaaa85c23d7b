"""A measure is a number per candidate. With a filter or a preference it is a query's test."""

import functools
import math
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Literal, NamedTuple, Self, TypeAlias

from ....common.checks import finite, number, one_of, positive
from ....common.errors import OutwitError
from .. import arithmetic
from ..contexts import Context, Param
from ..curves import Curve, as_function
from ..part import ContextSpec, Number, Part, as_spec, has_params, spec_label
from ..situation import Situation

Combine: TypeAlias = Literal["min", "max", "mean"]
Quorum: TypeAlias = Literal["all", "any"]
Bounds: TypeAlias = tuple[Number, Number]

# Filters are this much wider than written, or rounding would drop half of a ring from within its own radius.
_ROUNDING = 1e-11

NO_VALUE = "a feature's context is empty"
"""Why a model drops candidates if none of its features can be infinite. That is rare, so it runs after filters."""


@dataclass(frozen=True, eq=False)
class Filter(Part):
    low: Number
    high: Number
    of: Quorum
    _checks: ClassVar = {"low": number, "high": number}

    def __post_init__(self) -> None:
        super().__post_init__()
        one_of(self.of, "A filter's of=", ("all", "any"))
        if not has_params(self) and self.low > self.high:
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
        as_function(self.curve)
        if self.low is not None and not has_params(self) and self.low >= self.high:
            raise OutwitError(f"bounds=({self.low:g}, {self.high:g}) span nothing. Put the lower bound first.")


class Rules(NamedTuple):
    """What a measure's builder methods and its class say about how a query is to use it."""

    filter: Filter | None
    preference: Preference | None
    combine: Combine
    at: ContextSpec
    given_name: str
    infinite_means: str
    """If set, why a candidate whose value is infinite is dropped."""
    length_fields: tuple[str, ...]
    identity: Any
    """Equal for measures that always give the same raw values."""
    otherwise: Number


@dataclass(frozen=True, eq=False)
class Measure(Part):
    """The base of all tests. Each builder method returns a changed copy.

    Yours is a frozen dataclass that defines `measure`. List the fields that hold a context in `context_fields`.
    Any other field may be given a `Param`.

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
    _otherwise: Number = field(default=None, kw_only=True, repr=False)

    work: ClassVar[int] = 1
    """What each value takes out of the world's budget. Cheaper filters run first."""
    is_length: ClassVar[bool] = False
    """Whether its values are lengths, which a model's `unit` scales."""
    reads_facts: ClassVar[bool] = False
    """Whether it needs `candidates.facts`: the tags and properties of entities and markers."""

    _default_combine: ClassVar[Combine] = "mean"
    _length_fields: ClassVar[tuple[str, ...]] = ()
    _infinite_means: ClassVar[Any] = ""

    def measure(self, candidates: Context, situation: Situation) -> Any:
        """A number for each candidate; or, about a group, an array with a row of them for each member.

        A large query is measured in several batches.
        """
        raise NotImplementedError(f"{type(self).__name__} must define measure(self, candidates, situation).")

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

    def otherwise(self, value: Number) -> Self:
        """Its value while one of its contexts is empty: a tag that nothing has, or a target that has not been seen."""
        return replace(self, _otherwise=value if isinstance(value, Param) else finite(value, "otherwise()"))

    def named(self, name: str) -> Self:
        """The name to show in explanations."""
        return replace(self, _name=name)

    @property
    def is_scored(self) -> bool:
        """Whether it has been given a preference."""
        return self._preference is not None

    @functools.cached_property
    def name(self) -> str:
        about = ", ".join(self._subjects())
        place = "" if self._at is None else f" at {spec_label(self._at)}"
        return self._name or f"{type(self).__name__}({about}){place}"

    def _subjects(self) -> list[str]:
        return [spec_label(spec) for spec in super()._own_specs()]

    def _own_specs(self) -> Any:
        return (*super()._own_specs(), *([] if self._at is None else [self._at]))

    @property
    def _identity(self) -> Any:
        return id(self)

    @functools.cached_property
    def _rules(self) -> Rules:
        combine = self._combine or self._default_combine
        written = self._filter, self._preference, combine, self._at, self._name
        return Rules(*written, self._infinite_means, self._length_fields, self._identity, self._otherwise)


def rules_of(measure: Measure) -> Rules:
    return measure._rules
