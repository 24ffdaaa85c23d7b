"""The sums of one ranking: each target's terms, its distance from a query, and its score."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from .... import eqs
from ....common.checks import Floats, Point
from ....common.errors import OutwitError
from ....eqs import arithmetic
from ....eqs.contexts import Facts, Situation
from ....eqs.evaluation import Run
from ...entity import Entity

TERMS = ("reward", "risk", "distance", "difficulty", "bias", "where")
REWARD, RISK, DISTANCE, DIFFICULTY, BIAS, WANTED = range(len(TERMS))

_ROUNDING = 1e-9
_BATCH_GROWTH = 32
_NO_ONE = eqs.Context.of(None)
_ABOUT_PLACES = (eqs.PathLength, eqs.Distance, eqs.LineOfSight, eqs.Reachable)


def candidates(asker: Any) -> eqs.Context:
    """Stands for the targets in a ranker's query. Each run puts those that it measures in its place."""
    return _NO_ONE


def merit(gain: Floats, effort: Floats) -> Floats:
    """Gain over effort. A loss is multiplied instead, since dividing would make it look smaller from afar."""
    return np.multiply(gain, effort, out=gain / effort, where=gain < 0)


def check_terms(terms: Floats, entities: Sequence[Entity], tags: Sequence[str]) -> None:
    if math.isfinite(terms.sum()) and terms[DISTANCE : DIFFICULTY + 1].min(initial=0) >= 0:
        return
    wrong = ~np.isfinite(terms)
    wrong[DISTANCE] = np.isnan(terms[DISTANCE])
    wrong[DISTANCE : DIFFICULTY + 1] |= terms[DISTANCE : DIFFICULTY + 1] < 0
    # What is left out may hold anything, and is given harmless terms for the sums.
    left_out = terms[WANTED] == 0
    terms[wrong & left_out] = 1
    for term, row in np.argwhere(wrong & ~left_out):
        raise OutwitError(
            f"The {TERMS[term]} of the {tags[row]} {entities[row]!r} is {terms[term, row]:g}. Terms must be finite, "
            "and distance and difficulty at least 0. To leave a target out, use the pool's where=."
        )


class Sheet:
    """A frozen copy of what the asker knew. A target is measured, by the query, when its score is first needed.

    Args:
        pace: What the query's last test is divided by to give the distance; None if `terms` holds it already.
    """

    def __init__(
        self,
        entities: list[Entity],
        tags: list[str],
        points: Floats,
        terms: Floats,
        query: eqs.Query,
        situation: Situation,
        pace: float | None,
        least_effort: float,
    ) -> None:
        self.entities, self.tags, self.points, self.terms = entities, tags, points, terms
        self.scores = np.full(len(entities), -math.inf)
        """Minus infinity for a target that is ruled out or not yet measured."""
        self.waiting = (terms[WANTED] != 0) & (terms[DISTANCE] < math.inf)
        """Which targets are still to be measured."""
        self._query, self._situation, self._pace, self._least_effort = query, situation, pace, least_effort
        net = terms[REWARD] - terms[RISK]
        self._gain = merit(net, 1 / terms[BIAS])
        self._places = self._freeze()
        self._results: list[tuple[Any, eqs.Result]] = []

    def measure_contenders(self, start: Point, bar: Callable[[float], float]) -> None:
        """Measure only the targets that could reach the bar which the best score sets.

        No path is shorter than a straight line, so that gives the most that each can hope to score.
        """
        if level := self._situation.maybe_level:
            start = level._pathfinder(self._situation.radius).foothold(start)
        arithmetic.distances(np.array([start]), self.points, gaps := np.empty((1, len(self.points))))
        hopes = np.where(
            self.waiting, self._score(slice(None), gaps[0] * ((1 - _ROUNDING) / (self._pace or 1.0))), -math.inf
        )
        rows, batch = np.array([hopes.argmax()]), 1
        while len(rows):
            self.measure(rows)
            rows, batch = ((hopes >= bar(self.scores.max())) & self.waiting).nonzero()[0], batch * _BATCH_GROWTH
            if len(rows) > batch:
                rows = rows[np.argpartition(hopes[rows], -batch)[-batch:]]

    def measure(self, rows: Any = None) -> None:
        """Run the query on some targets, or on all that are waiting."""
        rows = self.waiting.nonzero()[0] if rows is None else rows[self.waiting[rows]]
        if not len(rows):
            return
        contexts = {**self._situation.contexts, candidates: self._places.take(rows)}
        result = Run(self._query, self._situation._replace(contexts=contexts)).finish()
        self._results.append((rows, result))
        self.waiting[rows] = False
        if self._pace is not None:
            reading = result._readings[-1]
            self.terms[DISTANCE, rows] = math.inf
            self.terms[DISTANCE, rows[reading.measured]] = reading.values / self._pace
        passed = rows[result._alive]
        self.scores[passed] = self._score(passed, self.terms[DISTANCE, passed])

    def objections(self) -> dict[int, str]:
        """Why each target that has no score was ruled out."""
        self.measure()
        found = dict.fromkeys(np.isinf(self.scores).nonzero()[0].tolist(), "its distance is infinite")
        for rows, result in self._results:
            options = zip(rows.tolist(), result.explain().options, strict=True)
            found |= {row: option.ruled_out for row, option in options if option.ruled_out}
        return found | dict.fromkeys((self.terms[WANTED] == 0).nonzero()[0].tolist(), "its pool's where= left it out")

    def _score(self, rows: Any, distances: Floats) -> Floats:
        return merit(self._gain[rows], np.maximum(distances + self.terms[DIFFICULTY, rows], self._least_effort))

    def _freeze(self) -> eqs.Context:
        """Most tests need only the points, and copying more about each target would cost more than they do."""
        if all(isinstance(test, _ABOUT_PLACES) for test in self._query.tests):
            return eqs.Context(self.points, np.full(len(self.points), math.nan))
        facts = [Facts(each.tags, each.properties) for each in self.entities if self._query._reads_facts]
        headings = np.array([each.heading for each in self.entities])
        return eqs.Context(self.points, headings, tuple(self.entities), tuple(facts))
