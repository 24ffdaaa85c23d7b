"""The sums of one ranking: each target's terms, its distance from a query, and its score."""

import functools
import math
from collections.abc import Callable, Sequence
from types import SimpleNamespace
from typing import Any

import numpy as np

from .... import eqs
from ....common.checks import Floats, Point
from ....common.errors import OutwitError
from ... import Entity
from .onward import Onward, Tours, tours

TERMS = ("reward", "risk", "distance", "difficulty", "bias", "where", "chance")
REWARD, RISK, DISTANCE, DIFFICULTY, BIAS, WANTED, CHANCE = range(len(TERMS))
LeftOut = tuple[Entity, str, Point, str]
"""A target that was not ranked, its pool, its place and the reason."""

_ROUNDING = 1e-9
_BATCH_GROWTH = 32
_ABOUT_PLACES = (eqs.PathLength, eqs.Distance, eqs.LineOfSight, eqs.Reachable)


def merit(gain: Floats, effort: Floats) -> Floats:
    """Gain over effort. A loss is multiplied instead, since dividing would make it look smaller from afar."""
    return np.multiply(gain, effort, out=gain / effort, where=gain < 0)


def check_terms(terms: Floats, entities: Sequence[Entity], tags: Sequence[str]) -> None:
    is_no_chance = (terms[CHANCE] < 0) | (terms[CHANCE] > 1)
    if math.isfinite(terms.sum()) and terms[DISTANCE : DIFFICULTY + 1].min(initial=0) >= 0 and not is_no_chance.any():
        return
    wrong = ~np.isfinite(terms)
    wrong[DISTANCE] = np.isnan(terms[DISTANCE])
    wrong[DISTANCE : DIFFICULTY + 1] |= terms[DISTANCE : DIFFICULTY + 1] < 0
    wrong[CHANCE] |= is_no_chance
    # What is left out may hold anything, and is given harmless terms for the sums.
    left_out = terms[WANTED] == 0
    terms[wrong & left_out] = 1
    for term, row in np.argwhere(wrong & ~left_out):
        raise OutwitError(
            f"The {TERMS[term]} of the {tags[row]} {entities[row]!r} is {terms[term, row]:g}. Terms must be finite, "
            "distance and difficulty at least 0, and a chance from 0 to 1. To leave a target out, use the pool's "
            "where=."
        )


class Sheet:
    """A frozen copy of what the asker knew. A target is measured, by the query, when its score is first needed.

    Args:
        answer: Runs the query on some of the `places`.
        pace: What the query's last test is divided by to give the distance; None if `terms` holds it already.
    """

    def __init__(
        self,
        entities: list[Entity],
        tags: list[str],
        terms: Floats,
        places: eqs.Context,
        answer: Callable[[eqs.Context], eqs.Result],
        pace: float | None,
        least_effort: float,
    ) -> None:
        self.entities, self.tags, self.points, self.terms = entities, tags, places.points, terms
        self.scores = np.full(len(entities), -math.inf)
        """Minus infinity for a target that is ruled out or not yet measured."""
        self.waiting = (terms[WANTED] != 0) & (terms[DISTANCE] < math.inf)
        """Which targets are still to be measured."""
        self.picked: int | None = None
        self.reason = ""
        self.bar: float | None = None
        """The least score in the draw, if there was one."""
        self.left_out: list[LeftOut] = []
        self.tours: Tours | None = None
        """What follows each target, if the ranker looks onward."""
        self._places, self._answer, self._pace, self._least_effort = places, answer, pace, least_effort
        self._net = terms[CHANCE] * terms[REWARD] - terms[RISK]
        self._gain = merit(self._net, 1 / terms[BIAS])
        self._results: list[tuple[Any, eqs.Result]] = []

    def measure_contenders(self, least_costs: Floats, bar: Callable[[float], float]) -> None:
        """Measure only the targets that, with ways this short, could reach the bar which the best score sets."""
        best_cases = self._score(slice(None), least_costs * ((1 - _ROUNDING) / (self._pace or 1.0)))
        hopes = np.where(self.waiting, best_cases, -math.inf)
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
        result = self._answer(self._places.take(rows))
        self._results.append((rows, result))
        self.waiting[rows] = False
        if self._pace is not None:
            lengths = result.values(-1)
            self.terms[DISTANCE, rows] = np.where(np.isnan(lengths), math.inf, lengths / self._pace)
        passed = rows[result.indices]
        self.scores[passed] = self._score(passed, self.terms[DISTANCE, passed])

    def look_onward(self, onward: Onward, pace: float) -> None:
        """Score each target that pays by itself as the first stop of a tour. A loss is not made up for."""
        self.measure()
        count, rows = len(self.entities), (self.scores > 0).nonzero()[0]
        self.tours = Tours(np.zeros(count), np.zeros(count), np.full((count, onward.stops), -1))
        distance, difficulty = self.terms[DISTANCE, rows], self.terms[DIFFICULTY, rows]
        gain, seconds, stops = tours(onward, self.points[rows], pace, self._net[rows], distance, difficulty)
        self.tours.gain[rows], self.tours.seconds[rows] = gain, seconds
        self.tours.stops[rows] = np.where(stops < 0, -1, rows[stops])
        self._gain[rows] += gain * self.terms[BIAS, rows]
        self.scores[rows] = self._score(rows, distance + seconds)

    def objections(self) -> dict[int, str]:
        """Why each target that has no score was ruled out."""
        self.measure()
        found = dict.fromkeys(np.isinf(self.scores).nonzero()[0].tolist(), "its distance is infinite")
        for rows, result in self._results:
            options = zip(rows.tolist(), result.explain().options, strict=True)
            found |= {row: option.ruled_out for row, option in options if option.ruled_out}
        return found | dict.fromkeys((self.terms[WANTED] == 0).nonzero()[0].tolist(), "its pool's where= left it out")

    def keep(self, target: Entity, reason: str) -> None:
        """Make the pick one that the asker already had."""
        self.picked, self.reason, self.bar = self.entities.index(target), reason, None

    def leave_out(self, targets: list[LeftOut]) -> None:
        """So that the explanation lists those that the asker would not have ranked."""
        self.left_out = targets
        if targets and not self.entities:
            self.reason = "every target was ruled out"

    def formula(self, row: int) -> str:
        """How a target's score follows from its terms, for `eqs.Option`."""
        gain, effort = "{reward} - {risk}", "{distance} + {difficulty}"
        seconds = self.terms[DISTANCE, row] + self.terms[DIFFICULTY, row]
        if self.has_chances:
            gain = "{chance} * " + gain
        if self.tours:
            gain, effort = gain + " + {onward gain}", effort + " + {onward time}"
            seconds += self.tours.seconds[row]
        effort = f"{{least effort={self._least_effort}}}" if seconds < self._least_effort else f"({effort})"
        return f"({gain})" + (" / {bias} * " if self._net[row] < 0 else " * {bias} / ") + effort

    @functools.cached_property
    def has_chances(self) -> bool:
        return bool((self.terms[CHANCE] < 1).any())

    def _score(self, rows: Any, distances: Floats) -> Floats:
        return merit(self._gain[rows], np.maximum(distances + self.terms[DIFFICULTY, rows], self._least_effort))


def places_of(entities: list[Entity], points: Floats, tests: Sequence[eqs.Measure]) -> eqs.Context:
    """Most tests need only the points, and copying more about each target would cost more than they do."""
    if all(isinstance(test, _ABOUT_PLACES) for test in tests):
        return eqs.Context(points, np.full(len(points), math.nan))
    headings, facts = np.array([each.heading for each in entities]), ()
    if any(test.reads_facts for test in tests):
        # One that has gone, unknown to the asker, is still a target.
        copies = [
            SimpleNamespace(position=each.position, tags=each.tags, properties=each.properties) for each in entities
        ]
        facts = eqs.Context.of(copies, with_facts=True).facts
    return eqs.Context(points, headings, tuple(entities), facts)
