"""A point that a designer wanted in one result: what it would take, or what stands in its way."""

from typing import Any

import numpy as np

from ...common.checks import Floats, as_position
from .result import Result, scoring_of

# Of the candidates near a wanted point, only so many of the nearest are tried.
_MOST_OPTIONS = 25
_SAME = 1e-12


class Wish:
    def __init__(self, result: Result, wanted: Any, within: float) -> None:
        self._result, self._scoring = result, scoring_of(result)
        scoring, self.name = self._scoring, result.name
        scored = {place: each for place, each in enumerate(scoring.readings) if each.test.preference}
        self.tests = {place: each.test.name for place, each in scored.items()}
        """The names of those that score, by their place in the query."""
        self.weights = np.array([each.test.preference.weight for each in scored.values() if each.test.preference])
        is_free = np.ones(len(scoring.alive), np.bool_) if scoring.free is None else scoring.free
        self._rivals: list[int] = scoring.alive[is_free].tolist()
        self._scores = np.zeros((len(self._rivals), len(scored)))
        for column, each in enumerate(scored.values() if self._rivals else ()):
            self._scores[:, column] = each.scores[is_free]
        self._near = self._candidates_near(wanted, within)
        self._options = [self._rivals.index(each) for each in self._near if each in self._rivals][:_MOST_OPTIONS]
        self.leads = [self._lead_of(each) for each in self._options if self._unbeatable_by(each) is None]
        """For each candidate that would do: by how much it leads, in each test, each rival that it might lose to."""

    def is_met(self, weights: Floats) -> bool:
        if not self._options:
            return False
        totals = (self._scores * weights).sum(axis=1)
        return int(totals.argmax()) in self._options

    def obstacle(self) -> str:
        """Why no weights can make it win."""
        if not self._near:
            return "No candidate is there. Change the generator, so that it reaches that place."
        if not self._options:
            return f"{self._result.why_not(self._scoring.item(self._near[0]))} No weight changes that."
        own, names = self._options[0], list(self.tests.values())
        if (rival := self._unbeatable_by(own)) is not None:
            gaps = self._scores[rival] - self._scores[own]
            if not (better := [name for name, gap in zip(names, gaps, strict=True) if gap > _SAME]):
                return f"No test tells {self._label(own)} from {self._label(rival)}, which comes first. Add one."
            return (
                f"{self._label(rival)} beats {self._label(own)} on {' and '.join(better)}, and is no worse on any "
                "test. Add a test that favours it, or change what that one aims for."
            )
        winner = int((self._scores @ self.weights).argmax())
        worst = names[((self._scores[winner] - self._scores[own]) * self.weights).argmax()]
        return (
            f"{self._label(own)} is a compromise that some candidate beats at any weights. {worst} costs it most. "
            'Give that test prefer_near, bounds or the curve "sqrt", or accept a place nearby.'
        )

    def _candidates_near(self, wanted: Any, within: float) -> list[int]:
        """Nearest first. A point that is farther from its candidate than that is from the next has none."""
        candidates = self._scoring.candidates
        points = candidates.points
        place = as_position(getattr(wanted, "position", wanted), "A wanted point", points.shape[1])
        if found := [i for i, member in enumerate(candidates.members) if member is wanted]:
            place = points[found[0]]
        gaps = np.linalg.norm(points - place, axis=1)
        order = found + [each for each in gaps.argsort(kind="stable").tolist() if each not in found]
        if not order:
            return []
        spacings = np.linalg.norm(points - points[order[0]], axis=1)
        if gaps[order[0]] > max(within, spacings[spacings > 0].min(initial=np.inf)):
            return []
        return [order[0], *(each for each in order[1:] if within and gaps[each] <= within)]

    def _lead_of(self, own: int) -> Floats:
        leads = self._scores[own] - self._scores
        return np.unique(leads[(leads < -_SAME).any(axis=1)], axis=0)

    def _unbeatable_by(self, own: int) -> int | None:
        """The best rival that is no worse in any test, and is better in one or wins the tie."""
        leads = self._scores[own] - self._scores
        wins = (leads < -_SAME).any(axis=1) | (np.arange(len(leads)) < own)
        found = np.flatnonzero((leads <= _SAME).all(axis=1) & wins)
        return int(found[(self._scores[found] @ self.weights).argmax()]) if len(found) else None

    def _label(self, rival: int) -> str:
        return self._result.explain().options[self._rivals[rival]].label
