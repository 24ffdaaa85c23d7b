"""Measuring and scoring several queries of one plan at once.

A question is frozen, so its numbers can be worked out before its turn. Each run still pays for its own slices and
makes its own pick when that comes, so a batch changes nothing but the time that it all takes.
"""

import contextlib
import itertools
import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from ...common.threads import spread
from ..parts import arithmetic
from ..parts.measures.batched import Batch
from .evaluation import Opening, Run
from .planning import Plan
from .scoring import Measured, Reading, totals_of

# Past this many candidates, the arrays of a batch no longer fit the processor's cache.
_MOST_CANDIDATES = 20_000


def work_ahead(runs: Iterable[Run], most_work: float, threads: int = 1) -> None:
    """Measure the first of these fresh runs in batches, for as long as their work is sure to fit `most_work`."""
    groups: dict[tuple[Any, ...], list[tuple[Run, Opening]]] = {}
    for run in runs:
        if opening := _opening_of(run):
            most_work -= len(opening.candidates.points) * opening.plan.most_work
            if most_work < 0:
                break
            groups.setdefault((opening.plan, id(run.question.space), run.question.walker), []).append((run, opening))
        run.is_fresh = False
    batches = [batch for group in groups.values() for batch in _split(group, threads) if len(batch) > 1]
    spread(_measure, batches, threads)


def _opening_of(run: Run) -> Opening | None:
    """None if it has to run alone. If it fails here, it will fail again in its turn, and be reported then."""
    question = run.question
    if question.blueprint.referred or not question.space.is_frozen():
        return None
    try:
        plan = question.blueprint.plan(question.params)
        if plan.can_batch and all(len(question.contexts[spec].points) == 1 for spec in plan.places):
            return run.open_ahead(plan)
    except Exception:
        return None


def _split(group: list[tuple[Run, Opening]], threads: int) -> list[list[tuple[Run, Opening]]]:
    count = threads * math.ceil(sum(len(each.candidates.points) for _, each in group) / _MOST_CANDIDATES / threads)
    return [group[first::count] for first in range(count)]


def _measure(batch: list[tuple[Run, Opening]]) -> None:
    """If it fails, each runs alone, so that the error goes to the one that caused it."""
    with contextlib.suppress(Exception):
        for (run, _), measured in zip(batch, measure_together([each for _, each in batch]), strict=True):
            run.measured = measured


def measure_together(openings: Sequence[Opening]) -> list[Measured]:
    plan, points = openings[0].plan, [each.candidates.points for each in openings]
    ends = np.array([0, *itertools.accumulate(map(len, points))])
    batch = Batch([each.situation for each in openings], np.concatenate(points), ends)
    alive = np.arange(len(batch.points))
    readings: list[Any] = [None] * len(plan.tests)
    for position, test in plan.order:
        values = batch.values(test) if len(alive) else np.empty(0)
        if arithmetic.has_nan(values[None]):
            raise ArithmeticError(f"{test.name} is NaN somewhere.")
        readings[position] = Reading(test, alive, values)
        if test.can_drop and len(keep := test.passing(values[None])) < len(alive):
            batch, alive = batch.take(keep), alive.take(keep)
    totals = totals_of(plan, readings, alive, batch.ends)
    return _apart(plan, Measured(alive, readings, totals), ends)


def _apart(plan: Plan, joint: Measured, ends: Any) -> list[Measured]:
    """Each run gets copies, or one result that is kept would keep the arrays of the whole batch."""

    def cut(values: Any, where: list[int]) -> list[Any]:
        return [values[first:end].copy() for first, end in itertools.pairwise(where)]

    def cut_indices(indices: Any) -> tuple[list[int], list[Any]]:
        where = indices.searchsorted(ends)
        return where.tolist(), cut(indices - ends[:-1].repeat(where[1:] - where[:-1]), where.tolist())

    last, survivors = cut_indices(joint.alive)
    readings: list[list[Any]] = [[None] * len(plan.tests) for _ in survivors]
    indices, where, before = joint.alive, last, survivors
    for position, test in reversed(plan.order):
        whole, after = joint.readings[position], before
        if whole.measured is not indices:
            indices, (where, before) = whole.measured, cut_indices(whole.measured)
        scores = [None] * len(survivors) if whole.scores is None else cut(whole.scores, last)
        for own, measured, values, kept, scored in zip(
            readings, before, cut(whole.values, where), after, scores, strict=True
        ):
            dropped_any = len(kept) < len(measured)
            own[position] = Reading(test, measured, values, kept if dropped_any else None, scored, whole.share)
    return list(map(Measured, survivors, readings, cut(joint.totals, last)))
