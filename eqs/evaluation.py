"""Working a query out, in slices that a budget can spread over frames."""

import math
from collections.abc import Callable, Sequence
from collections.abc import Generator as Slices
from typing import TYPE_CHECKING, Any

import numpy as np

from ..common.checks import Bools, Floats
from ..common.errors import OutwitError
from . import arithmetic
from .contexts import Context, Situation
from .generators import Generator, check_size
from .measure import Measure
from .picks import Pick
from .result import Reading, Result

if TYPE_CHECKING:
    from .query import Query

# The most work that one measure does in one slice, per member of its context.
_SLICE_WORK = 16_000


class Plan:
    """A query with its parameters filled in and its tests in the order that they run."""

    def __init__(self, generator: Generator, tests: list[Measure], pick: Pick, referred: Sequence["Query"]) -> None:
        self.generator, self.tests, self.pick, self.referred = generator, tests, pick, referred
        # The name settles ties, so that the order of writing never shows.
        self.order = sorted(enumerate(tests), key=lambda t: (not t[1]._can_drop, t[1]._cost, t[1].name))
        self.weight = math.fsum(test._preference.weight for test in tests if test._preference)


class Run:
    """One query on its way to a result. The slices are the same whether or not there are pauses between.

    Args:
        held: The asker's earlier choice, which stays chosen unless another beats it by `margin`.
        free: Says which candidates no one else has claimed. It is asked at the moment of picking.
    """

    def __init__(
        self,
        query: "Query",
        situation: Situation,
        held: Any = None,
        margin: float = 0.0,
        free: Callable[[Context], Bools] | None = None,
    ) -> None:
        self.result: Result | None = None
        self._work = 0
        self._slices = self._evaluate(query, situation, held, margin, free)

    def advance(self) -> int:
        """Do one slice and return its work. `result` is set by the last one."""
        before = self._work
        try:
            next(self._slices)
        except StopIteration as end:
            self.result = end.value
        return self._work - before

    def finish(self) -> Result:
        while self.result is None:
            self.advance()
        return self.result

    def _evaluate(
        self,
        query: "Query",
        situation: Situation,
        held: Any,
        margin: float,
        free: Callable[[Context], Bools] | None,
    ) -> Slices[None, None, Result]:
        """Pauses before each measurement."""
        plan = query._plan(situation.params)
        for other in plan.referred:
            answer = yield from self._evaluate(other, situation, None, 0.0, None)
            situation = situation._replace(contexts={**situation.contexts, other: answer._picked_places()})

        candidates, holder = plan.generator._generate(situation), None
        check_size(len(candidates.points), plan.generator)
        if held is not None:
            candidates, holder = _with_held(candidates, held, plan.generator._reach)
        self._work += len(candidates.points) * plan.generator._cost

        items, alive = candidates, np.arange(len(candidates.points))
        readings: list[Any] = [None] * len(plan.tests)
        working = Situation(*situation[:-1], {})
        for position, test in plan.order:
            size, parts = _SLICE_WORK // test._cost, []
            for first in range(0, len(alive), size):
                yield
                batch = items if len(alive) <= size else items.take(np.arange(first, min(first + size, len(alive))))
                parts.append(_measure(test, batch, working))
                self._work += parts[-1].size * test._cost
            raw = parts[0] if len(parts) == 1 else np.hstack(parts or [np.empty((1, 0))])
            readings[position] = Reading(test, alive, test._combined(raw))
            if test._can_drop and len(keep := test._passing(raw)) < len(alive):
                items, alive = items.take(keep), alive.take(keep)
                readings[position].kept = alive

        result = Result(query.name, situation, candidates, alive, readings, _totals(plan, readings, alive))
        result._pick(plan.pick, free(items) if free else None, holder, margin)
        if not result and query.fallback:
            result, failed = (
                (yield from self._evaluate(query.fallback, situation, held, margin, free)),
                result,
            )
            result._instead_of.insert(0, failed)
        return result


def _measure(test: Measure, items: Context, situation: Situation) -> Floats:
    raw = test._raw(items, situation)
    if arithmetic.has_nan(raw):
        x, y = items.points[np.isnan(raw).any(axis=0).argmax()]
        raise OutwitError(f"{test.name} is NaN at ({x:g}, {y:g}). A measure must be a number everywhere.")
    return raw


def _totals(plan: Plan, readings: list[Reading], alive: Any) -> Floats:
    if not plan.weight:
        return np.ones(len(alive))
    totals = np.zeros(len(alive))
    for reading in readings:
        if preference := reading.test._preference:
            values = reading.values
            if len(values) > len(alive):
                values = values.take(reading.measured.searchsorted(alive))
            reading.share = preference.weight / plan.weight
            reading.scores = reading.test._score(values, preference, reading.share, totals)
    return totals


def _with_held(candidates: Context, held: Any, reach: float) -> tuple[Context, int | None]:
    """Find the earlier choice among the candidates, or add it if they have only shifted around it."""
    if hasattr(held, "position"):
        return candidates, next((i for i, member in enumerate(candidates.members) if member is held), None)
    gaps = np.hypot(*(candidates.points - held).T)
    if not len(gaps) or gaps.min() > reach:
        return candidates, None
    if gaps.min() == 0:
        return candidates, int(gaps.argmin())
    return Context.join([candidates, Context.of(held)]), len(gaps)
