"""Measures of what a candidate or the asker is, rather than where."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ....common.checks import Floats, finite, number
from ....common.errors import OutwitError, unknown
from ..contexts import NO_DEFAULT, Context, Facts
from ..part import spec_label
from ..situation import Situation
from .base import Measure


class _FromFacts(Measure):
    reads_facts = True

    def measure(self, candidates: Context, situation: Situation) -> Floats:
        nothing = Facts(frozenset(), {})
        facts = candidates.facts or [None] * len(candidates.points)
        return np.array([[self._read(each or nothing) for each in facts]], dtype=np.float64)

    def _read(self, facts: Facts) -> float:
        raise NotImplementedError


@dataclass(frozen=True, eq=False)
class HasTag(_FromFacts):
    """Whether the candidate is an entity or marker with this tag."""

    tag: str

    def _subjects(self) -> list[str]:
        return [self.tag]

    def _read(self, facts: Facts) -> float:
        return self.tag in facts.tags


@dataclass(frozen=True, eq=False)
class Property(_FromFacts):
    """A number on an entity's board or in a marker's properties; with `equals`, whether it has that value."""

    key: str
    default: Any = NO_DEFAULT
    equals: Any = NO_DEFAULT

    def _subjects(self) -> list[str]:
        return [self.key if self.equals is NO_DEFAULT else f"{self.key} = {self.equals}"]

    def _read(self, facts: Facts) -> float:
        value = facts.properties.get(self.key, self.default)
        if self.equals is not NO_DEFAULT:
            return value == self.equals
        if value is NO_DEFAULT:
            raise unknown(f"A candidate of {self.name}, which has no default=,", "property", self.key, facts.properties)
        return number(value, f"{self.name}, unless it has equals=,")


@dataclass(frozen=True, eq=False)
class Value(Measure):
    """A number that is the same for every candidate: a key of the asker's boards, or a function of the asker."""

    source: str | Callable[[Any], Any]

    def _subjects(self) -> list[str]:
        return [spec_label(self.source)]

    def _own_specs(self) -> Any:
        return (_Reader(self.source), *super()._own_specs())

    def measure(self, candidates: Context, situation: Situation) -> Floats:
        facts: Any = situation.contexts[_Reader(self.source)].facts[0]
        return np.full((1, len(candidates.points)), facts.properties["value"])


@dataclass(frozen=True)
class _Reader:
    """Passes for a context, so that the number is frozen and saved with all else that a waiting query looks at."""

    source: str | Callable[[Any], float]

    def __call__(self, asker: Any) -> Context:
        label = f"Value({spec_label(self.source)})"
        if callable(self.source):
            value = self.source(asker)
        elif hasattr(asker, "board"):
            value = asker.board[self.source]
        else:
            raise OutwitError(f'{label} reads a board. Give the query an entity as "self", not {asker!r:.80}.')
        return Context(np.empty((0, 2)), np.empty(0), (), (Facts(frozenset(), {"value": finite(value, label)}),))
