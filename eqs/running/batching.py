"""Measuring and scoring several queries of one plan at once.

A question is frozen, so its numbers can be worked out before its turn. Each run still pays for its own slices and
makes its own pick when that comes, so a batch changes nothing but the time that it all takes.
"""

import contextlib
import itertools
import math
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from ...common.checks import Floats
from ...common.threads import spread
from ..parts import arithmetic
from ..parts.contexts import bare
from ..parts.generators import around_of
from ..parts.measures.batched import Batch
from ..parts.situation import Situation
from .evaluation import Gist, Run
from .planning import Plan
from .scoring import Measured, Reading, totals_of

# Past this many candidates, the arrays of a batch no longer fit the processor's cache.
_MOST_CANDIDATES = 20_000


class _Part(NamedTuple):
    plan: Plan
    runs: list[Run]


class _Joint(NamedTuple):
    """The numbers of a batch. Its indices run over all its candidates."""

    survivors: Batch
    measured: Measured
    counts: Any
    """For each run, how many candidates each test measured, in the order that they ran."""


def work_ahead(runs: Iterable[Run], most_work: float, threads: int = 1) -> None:
    """Measure the first of these fresh runs in batches, for as long as their work is sure to fit `most_work`."""
    groups: dict[tuple[Any, ...], list[Run]] = {}
    sizes: dict[tuple[Any, ...], int] = {}
    for run in runs:
        plan, size = _plan_and_size(run)
        if plan is not None:
            if (most_work := most_work - size * plan.most_work) < 0:
                break
            key = plan, id(run.question.space), run.question.walker, run.opening is None
            groups.setdefault(key, []).append(run)
            sizes[key] = sizes.get(key, 0) + size
        run.is_fresh = False
    parts = []
    for key, group in groups.items():
        count = threads * math.ceil(sizes[key] / _MOST_CANDIDATES / threads)
        parts += [_Part(key[0], runs) for first in range(count) if len(runs := group[first::count]) > 1]
    spread(_work_out, parts, threads)


def _plan_and_size(run: Run) -> tuple[Plan | None, int]:
    """No plan if it has to run alone. If it fails here, it will fail again in its turn, and be reported then.

    It is opened, unless only the gist of it is wanted and the batch can lay the candidates out.
    """
    question = run.question
    if question.blueprint.referred or not question.space.is_frozen:
        return None, 0
    try:
        plan, shape = question.blueprint.plan(question.params), (1, question.space.axes)
        if not plan.can_batch or any(question.contexts[spec].points.shape != shape for spec in plan.places):
            return None, 0
        if plan.size_in_gists and run.held is None and not (plan.is_inspected or question.blueprint.fallback):
            return plan, plan.size_in_gists
        return plan, len(run.open_ahead(plan).candidates.points)
    except Exception:
        return None, 0


def _work_out(part: _Part) -> None:
    """If it fails, each runs alone, so that the error goes to the one that caused it."""
    with contextlib.suppress(Exception):
        (_give_gists if part.runs[0].opening is None else _give_all_numbers)(*part)


def _give_gists(plan: Plan, runs: Sequence[Run]) -> None:
    space, walker, contexts = runs[0].question.space, runs[0].question.walker, [run.question.contexts for run in runs]
    around = around_of(plan.generator)
    centres = bare(np.concatenate([each[around].points for each in contexts]))
    points = plan.generator.generate(Situation(space, walker, {around: centres})).points
    joint = _measure(plan, Batch(space, walker, contexts, points, np.arange(len(runs) + 1) * plan.size_in_gists))
    first = plan.size_in_gists * plan.generator.work
    slices = (joint.counts * [test.work for _, test in plan.order]).tolist()
    ends, points, totals = joint.survivors.ends.tolist(), joint.survivors.points, joint.measured.totals
    for run, works, start, end in zip(runs, slices, ends, ends[1:], strict=False):
        run.gist = Gist(plan, [*filter(None, reversed(works)), first], points[start:end], totals[start:end])


def _give_all_numbers(plan: Plan, runs: Sequence[Run]) -> None:
    points = [run.open_ahead(plan).candidates.points for run in runs]
    ends, question = np.array([0, *itertools.accumulate(map(len, points))]), runs[0].question
    contexts = [run.question.contexts for run in runs]
    joint = _measure(plan, Batch(question.space, question.walker, contexts, np.concatenate(points), ends))
    for run, measured in zip(runs, _apart(plan, joint, ends), strict=True):
        run.measured = measured


def _measure(plan: Plan, batch: Batch) -> _Joint:
    alive, counts = np.arange(len(batch.points)), np.empty((len(batch.counts), len(plan.tests)), np.int64)
    readings: list[Any] = [None] * len(plan.tests)
    for turn, (position, test) in enumerate(plan.order):
        values = batch.values(test) if len(alive) else np.empty(0)
        if arithmetic.has_nan(values[None]):
            raise ArithmeticError(f"{test.name} is NaN somewhere.")
        readings[position], counts[:, turn] = Reading(test, alive, values), batch.counts
        if test.can_drop and len(keep := test.passing(values[None])) < len(alive):
            batch, alive = batch.take(keep), alive.take(keep)
    return _Joint(batch, Measured(alive, readings, totals_of(plan, readings, alive, batch.ends)), counts)


def _apart(plan: Plan, joint: _Joint, ends: Any) -> list[Measured]:
    """The numbers of each run. `ends` are those of their candidates."""

    def own_indices(indices: Any, where: Any) -> list[Any]:
        return _cut(indices - ends[:-1].repeat(np.diff(where)), where)

    (alive, joint_readings, totals), last = joint.measured, joint.survivors.ends
    survivors = own_indices(alive, last)
    readings: list[list[Any]] = [[None] * len(joint_readings) for _ in survivors]
    before, where = survivors, last
    for position, test in reversed(plan.order):
        whole, after = joint_readings[position], before
        if len(whole.measured) > where[-1]:
            where = whole.measured.searchsorted(ends)
            before = own_indices(whole.measured, where)
        values = _cut(whole.values, where)
        scores = [None] * len(survivors) if whole.scores is None else _cut(whole.scores, last)
        for k, own in enumerate(readings):
            kept = after[k] if len(after[k]) < len(before[k]) else None
            own[position] = Reading(test, before[k], values[k], kept, scores[k], whole.share)
    return list(map(Measured, survivors, readings, _cut(totals, last)))


def _cut(values: Floats, ends: Any) -> list[Any]:
    """Into copies, or one result that is kept would keep the arrays of the whole batch."""
    return [values[first:end].copy() for first, end in itertools.pairwise(ends.tolist())]
