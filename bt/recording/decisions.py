"""A decision as it is stored. A query's goes as its arrays, since explaining it takes far longer than running it."""

import functools
import math
from typing import Any

import numpy as np

from ...eqs import Decision, Explainable, Result
from ...eqs.parts.measures.criterion import Criterion
from ...eqs.running.result import scoring_of
from ...eqs.running.scoring import Scoring


def describe_decision(agent: int, key: str, choice: Explainable, numbers: list[Any]) -> list[dict[str, Any]]:
    """Adds its arrays to `numbers`. A query that needed its fallback comes with those that found nothing."""
    if not isinstance(choice, Result):
        return [{"agent": agent, "key": str(key), **_options(choice.explain())}]
    scoring = scoring_of(choice)
    failed = [{"agent": agent, "key": f"{key}: {each.name}", **_query(each, numbers)} for each in scoring.instead_of]
    return [*failed, {"agent": agent, "key": str(key), **_query(scoring, numbers)}]


def _query(scoring: Scoring, numbers: list[Any]) -> dict[str, Any]:
    """The arrays are the points and for each test its values, whom it kept, and its scores.

    Whom a test measured follows from its count: all candidates, or those that the test with that many kept.
    """
    candidates, tests = scoring.candidates, []
    origin, offsets = _from_the_first(candidates.points)
    numbers.append(offsets)
    for reading in scoring.readings:
        test, kept, scores = reading.test, reading.kept, reading.scores
        numbers.append(reading.values)
        if kept is not None:
            numbers.append(kept)
        if scores is not None:
            numbers.append(scores)
        rule = None if kept is None else _rule(test)
        sizes = len(reading.values), None if kept is None else len(kept)
        tests.append((test.name, *sizes, None if scores is None else reading.share, rule))
    stored = {
        "name": scoring.name,
        "origin": origin,
        "counts": (len(candidates.points), len(scoring.alive)),
        "tests": tests,
        "picked": scoring.picked.tolist(),
        "reason": scoring.reason,
    }
    if candidates.members:
        stored["labels"] = [str(getattr(each, "name", "")) for each in candidates.members]
    if scoring.free is not None:
        stored["claimed"] = scoring.alive[~scoring.free].tolist()
    if scoring.instead_of:
        stored["instead_of"] = [each.name for each in scoring.instead_of]
    return stored


def _from_the_first(points: Any) -> tuple[Any, Any]:
    """Seen from its first point, a pattern is the same every time, and compresses to nothing."""
    if not len(points):
        return (0.0, 0.0), points.ravel()
    if points.shape[1] == 3:
        return points[0].tolist(), (points - points[0]).ravel()
    # As complex numbers, pairs subtract several times faster.
    pairs = np.ascontiguousarray(points).view(np.complex128)
    origin = pairs.item(0)
    return (origin.real, origin.imag), (pairs - origin).view(np.float64).ravel()


@functools.lru_cache(maxsize=256)
def _rule(test: Criterion) -> tuple[str | None, str]:
    return test.filter and str(test.filter), test.infinite_means


def _options(decision: Decision) -> dict[str, Any]:
    options = [
        (
            str(each.label),
            as_json_number(each.score),
            each.position and list(map(as_json_number, each.position)),
            each.ruled_out,
            [(str(term.name), as_json_number(term.value), as_json_number(term.contribution)) for term in each.terms],
        )
        for each in decision.options
    ]
    chosen = None if decision.chosen is None else int(decision.chosen)
    return {"name": decision.name, "reason": decision.reason, "chosen": chosen, "options": options}


def as_json_number(value: Any) -> float | str | None:
    """JSON has no infinity, so that goes as the text that JavaScript reads back."""
    if value is None:
        return None
    return float(value) if math.isfinite(value) else str(value).replace("inf", "Infinity")
