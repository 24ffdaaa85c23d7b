"""Working a query out, in slices that a budget can spread over frames."""

import functools
from collections.abc import Callable
from collections.abc import Generator as Slices
from typing import Any, NamedTuple

import numpy as np

from ...common.checks import Bools, Floats
from ...common.errors import OutwitError
from ..parts import arithmetic
from ..parts.contexts import Context, bare
from ..parts.generators import candidates_of
from ..parts.measures.criterion import Criterion
from ..parts.situation import Situation
from .planning import SLICE_WORK, Blueprint, Plan
from .question import Question
from .result import BriefResult, Result, scoring_of
from .scoring import Measured, Reading, totals_of


class Opening(NamedTuple):
    """What a run has before it measures anything."""

    plan: Plan
    situation: Situation
    candidates: Context
    holder: int | None
    """Where the asker's earlier choice is among the candidates."""


class Gist(NamedTuple):
    """As much of a run as its pick needs."""

    plan: Plan
    slices: list[int]
    """The work of those that are still to be paid for, the next one last."""
    points: Floats
    totals: Floats
    """Both of the survivors."""


class Run:
    """One question on its way to a result. The slices are the same whether or not there are pauses between.

    Args:
        held: The asker's earlier choice, which stays chosen unless another beats it by `margin`.
        free: Says which candidates no one else has claimed. It is asked at the moment of picking.
        candidates: To measure in place of those of the query's generator.
    """

    def __init__(
        self,
        question: Question,
        held: Any = None,
        margin: float = 0.0,
        free: Callable[[Context], Bools] | None = None,
        candidates: Context | None = None,
    ) -> None:
        self.question, self.held, self._margin, self._free, self._given = question, held, margin, free, candidates
        self.result: Result | None = None
        self.is_fresh = candidates is None
        """Whether it has neither begun, nor been offered to a batch."""
        self.opening: Opening | None = None
        self.measured: Measured | None = None
        self.gist: Gist | None = None
        """What a batch has worked out before the run's turn: either the first two, or the last."""
        self._slices: Slices[None, None, Result] | None = None
        self._work = 0

    def advance(self) -> int:
        """Do one slice and return its work. `result` is set by the last one."""
        before, self.is_fresh = self._work, False
        if (gist := self.gist) is not None:
            self._work += gist.slices.pop()
            if not gist.slices:
                self.result, self.gist = self._pick_from(gist), None
            return self._work - before
        if self._slices is None:
            self._slices = self._evaluate(self.question.blueprint, self.held, self._free, self._given)
        try:
            next(self._slices)
        except StopIteration as end:
            self.result = end.value
        return self._work - before

    def finish(self) -> Result:
        while self.result is None:
            self.advance()
        return self.result

    @property
    def work(self) -> int:
        """All that has been done so far."""
        return self._work

    def open_ahead(self, plan: Plan) -> Opening:
        """Generate its candidates now."""
        self.opening = self.opening or self._open(plan, self.question.contexts, self.held, None)
        return self.opening

    def _open(self, plan: Plan, contexts: dict[Any, Context], held: Any, given: Context | None) -> Opening:
        situation = Situation(self.question.space, self.question.walker, contexts)
        candidates, holder = candidates_of(plan.generator, situation) if given is None else given, None
        if held is not None:
            candidates, holder = _with_held(candidates, held, plan.generator.holds_within)
        return Opening(plan, situation, candidates, holder)

    def _evaluate(
        self,
        blueprint: Blueprint,
        held: Any = None,
        free: Callable[[Context], Bools] | None = None,
        given: Context | None = None,
    ) -> Slices[None, None, Result]:
        """Pauses before each measurement."""
        question, opening, measured = self.question, self.opening, self.measured
        self.opening = self.measured = None
        if opening is None:
            plan, contexts = blueprint.plan(question.params), question.contexts
            for query, other in blueprint.referred.items():
                answer = scoring_of((yield from self._evaluate(other)))
                contexts = {**contexts, query: answer.candidates.take(answer.picked)}
            opening = self._open(plan, contexts, held, given)
        plan, situation, candidates, holder = opening
        self._work += len(candidates.points) * plan.generator.work
        measured = yield from self._measure(opening) if measured is None else self._pay_for(plan, measured)

        result = Result(blueprint.name, situation, candidates, *measured)
        scoring = scoring_of(result)
        scoring.question, scoring.free = question, free(candidates.take(measured.alive)) if free else None
        scoring.pick(plan.pick, question.luck, holder, self._margin)
        if not len(scoring.picked) and blueprint.fallback:
            result = yield from self._evaluate(blueprint.fallback, held, free)
            scoring_of(result).instead_of.insert(0, scoring)
        return result

    def _measure(self, opening: Opening) -> Slices[None, None, Measured]:
        plan, situation, items, _ = opening
        alive = _everyone(len(items.points))
        readings: list[Any] = [None] * len(plan.tests)
        for position, test in plan.order:
            size, parts = max(SLICE_WORK // test.work, 1), []
            for first in range(0, len(alive), size):
                yield
                batch = items if len(alive) <= size else items.take(np.arange(first, min(first + size, len(alive))))
                parts.append(_checked(test, batch, situation))
                self._work += parts[-1].size * test.work
            raw = parts[0] if len(parts) == 1 else np.hstack(parts or [np.empty((1, 0))])
            readings[position] = Reading(test, alive, test.combined(raw))
            if test.can_drop and len(keep := test.passing(raw)) < len(alive):
                items, alive = items.take(keep), alive.take(keep)
                readings[position].kept = alive
        return Measured(alive, readings, totals_of(plan, readings, alive, np.array([0, len(alive)])))

    def _pay_for(self, plan: Plan, measured: Measured) -> Slices[None, None, Measured]:
        """The slices of `_measure`, with nothing left to do in them, so that no game can tell the difference."""
        for position, test in plan.order:
            count, size = len(measured.readings[position].measured), max(SLICE_WORK // test.work, 1)
            for first in range(0, count, size):
                yield
                self._work += min(size, count - first) * test.work
        return measured

    def _pick_from(self, gist: Gist) -> Result:
        question, points, totals, free = self.question, gist.points, gist.totals, None
        if self._free:
            free = self._free(bare(points))
            points, totals = points[free], totals[free]
        picked = points[gist.plan.pick.choose(totals, question.luck)].tolist() if len(points) else []
        return BriefResult(question.blueprint.name, list(map(tuple, picked)), _recall, (question, free))


def _recall(question: Question, free: Bools | None) -> Result:
    """The whole of a brief result. From now on, batches keep all the numbers of its plan."""
    question.blueprint.plan(question.params).is_inspected = True
    return Run(question, free=None if free is None else lambda _: free).finish()


@functools.lru_cache(maxsize=16)
def _everyone(count: int) -> Any:
    indices = np.arange(count)
    indices.flags.writeable = False
    return indices


def _checked(test: Criterion, items: Context, situation: Situation) -> Floats:
    raw = test.raw(items, situation)
    if arithmetic.has_nan(raw):
        place = ", ".join(f"{each:g}" for each in items.points[np.isnan(raw).any(axis=0).argmax()])
        raise OutwitError(f"{test.name} is NaN at ({place}). A measure must be a number everywhere.")
    return raw


def _with_held(candidates: Context, held: Any, reach: float) -> tuple[Context, int | None]:
    """Find the earlier choice among the candidates, or add it if they have only shifted around it."""
    if hasattr(held, "position"):
        return candidates, next((i for i, member in enumerate(candidates.members) if member is held), None)
    gaps = functools.reduce(np.hypot, (candidates.points - held).T)
    if not len(gaps) or gaps.min() > reach:
        return candidates, None
    if gaps.min() == 0:
        return candidates, int(gaps.argmin())
    return Context.join([candidates, Context.of(held)]), len(gaps)
