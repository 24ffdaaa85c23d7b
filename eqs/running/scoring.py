"""The numbers of one run, from which its result, its explanation and its recording are read."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from ...common.checks import Bools, Floats
from ..parts.contexts import Context
from ..parts.measures.criterion import Criterion
from ..parts.picks import Pick
from .planning import Plan
from .question import Question


@dataclass(slots=True)
class Reading:
    """What one test found."""

    test: Criterion
    measured: Any
    """The candidates that were still in when its turn came."""
    values: Floats
    kept: Any = None
    """Those still in afterwards, if it dropped any."""
    scores: Any = None
    """From 0 to 1, for the final survivors."""
    share: float = 0.0


class Measured(NamedTuple):
    """All of a run's numbers, short of its pick."""

    alive: Any
    readings: list[Reading]
    totals: Floats


def totals_of(plan: Plan, readings: list[Reading], alive: Any, ends: Any) -> Floats:
    """Score the survivors. Those from `ends[k]` up to `ends[k + 1]` are one query's, and are scaled together."""
    if not plan.weight:
        return np.ones(len(alive))
    totals = np.zeros(len(alive))
    for reading in readings:
        if preference := reading.test.preference:
            values = reading.values
            if len(values) > len(alive):
                values = values.take(reading.measured.searchsorted(alive))
            reading.share = preference.weight / plan.weight
            reading.scores = reading.test.score(values, ends, preference, reading.share, totals)
    return totals


@dataclass(slots=True)
class Scoring:
    name: str
    candidates: Context
    alive: Any
    """The candidates that passed every filter."""
    readings: list[Reading]
    totals: Floats
    """For each of `alive`."""
    picked: Any = ()
    free: Bools | None = None
    """For each of `alive`, whether no one else had claimed it."""
    reason: str = ""
    instead_of: list["Scoring"] = field(default_factory=list)
    """If this is a fallback, the queries that found nothing."""
    question: Question | None = None
    """What was asked, so that a tool can ask it again."""

    def pick(self, pick: Pick, luck: float, holder: int | None, margin: float) -> None:
        """`holder` is the asker's earlier choice, which stays unless another beats it by more than `margin`."""
        free, self.reason = self.free, pick.reason
        alive, totals = (self.alive, self.totals) if free is None else (self.alive[free], self.totals[free])
        self.picked = picked = alive[pick.choose(totals, luck)] if len(alive) else alive
        if holder is None or not len(picked) or holder == picked[0]:
            return
        if (totals[alive == holder] >= totals.max() - margin).any():
            self.picked = np.append(holder, picked[picked != holder])[: len(picked)]
            self.reason = f"was kept, since nothing beat it by more than {margin:g}"

    def item(self, index: int) -> Any:
        """The entity or marker at a candidate, or else its point."""
        members = self.candidates.members
        if members and members[index] is not None:
            return members[index]
        return tuple(self.candidates.points[index].tolist())
