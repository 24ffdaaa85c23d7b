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
    openings = [each for _, each in batch]
    # A fallback's result tells why the query before it found nothing.
    keeps_readings = openings[0].plan.is_inspected or batch[0][0].question.blueprint.fallback is not None
    with contextlib.suppress(Exception):
        for (run, _), measured in zip(batch, measure_together(openings, keeps_readings), strict=True):
            run.measured = measured


def measure_together(openings: Sequence[Opening], keeps_readings: bool) -> list[Measured]:
    plan, points = openings[0].plan, [each.candidates.points for each in openings]
    ends = np.array([0, *itertools.accumulate(map(len, points))])
    batch = Batch([each.situation for each in openings], np.concatenate(points), ends)
    alive, counts = np.arange(len(batch.points)), np.empty((len(openings), len(plan.tests)), np.int64)
    readings: list[Any] = [None] * len(plan.tests)
    for turn, (position, test) in enumerate(plan.order):
        values = batch.values(test) if len(alive) else np.empty(0)
        if arithmetic.has_nan(values[None]):
            raise ArithmeticError(f"{test.name} is NaN somewhere.")
        readings[position], counts[:, turn] = Reading(test, alive, values), batch.counts
        if test.can_drop and len(keep := test.passing(values[None])) < len(alive):
            batch, alive = batch.take(keep), alive.take(keep)
    totals = _cut(totals_of(plan, readings, alive, batch.ends), batch.ends)
    survivors = _cut(alive - ends[:-1].repeat(batch.counts), batch.ends)
    if not keeps_readings:
        return list(map(Measured, survivors, itertools.repeat(None), totals, counts.tolist()))
    # These are kept, and a view would keep the arrays of the whole batch.
    survivors, totals = _copies(survivors), _copies(totals)
    own_readings = _apart(plan, readings, ends, survivors, batch.ends)
    return list(map(Measured, survivors, own_readings, totals, counts.tolist()))


def _cut(values: Any, ends: Any) -> list[Any]:
    return [values[first:end] for first, end in itertools.pairwise(ends.tolist())]


def _copies(arrays: list[Any]) -> list[Any]:
    return [each.copy() for each in arrays]


def _apart(plan: Plan, joint: list[Reading], ends: Any, survivors: list[Any], last_ends: Any) -> list[list[Reading]]:
    """The readings of each run. `ends` are those of their candidates, and `last_ends` those of their `survivors`."""
    readings: list[list[Any]] = [[None] * len(joint) for _ in survivors]
    before, where = survivors, last_ends
    for position, test in reversed(plan.order):
        whole, after = joint[position], before
        if len(whole.measured) > where[-1]:
            where = whole.measured.searchsorted(ends)
            before = _copies(_cut(whole.measured - ends[:-1].repeat(np.diff(where)), where))
        values = _copies(_cut(whole.values, where))
        scores = [None] * len(survivors) if whole.scores is None else _copies(_cut(whole.scores, last_ends))
        for k, own in enumerate(readings):
            kept = after[k] if len(after[k]) < len(before[k]) else None
            own[position] = Reading(test, before[k], values[k], kept, scores[k], whole.share)
    return readings
