"""It should have gone here: the points that a designer wanted, and the weights that would give them."""

import threading
from concurrent.futures import Future
from typing import Any, NamedTuple

from ... import eqs
from ...common.checks import Point, finite
from ...common.errors import OutwitError
from .trials import Subject, Trial, trial_of
from .tuning import Tuning

MOST_WISHES = 20


class Wish(NamedTuple):
    subject: Subject
    point: Point


class Wishes:
    """Those for one query. The fit reads only finished results, so it runs beside the game."""

    def __init__(self) -> None:
        self.all: tuple[Wish, ...] = ()
        self.within = 0.0
        self._fit: Future[eqs.WeightFit] | None = None
        self._fitted: Any = None
        self._results: list[tuple[Trial, eqs.Result]] = []

    def add(self, wish: Wish) -> None:
        """A second one for the same decision replaces the first."""
        place = (wish.subject.asked.question, wish.subject.moved)
        others = [e for e in self.all if not (e.subject.asked.question is place[0] and e.subject.moved == place[1])]
        if len(others) >= MOST_WISHES:
            raise OutwitError(f"There are {MOST_WISHES} examples already. Remove one.")
        self.all = (*others, wish)

    def remove(self, number: int) -> None:
        self.all = self.all[:number] + self.all[number + 1 :]

    def set_within(self, distance: float) -> None:
        self.within = finite(distance, "The distance", 0)

    def fit(self, tuning: Tuning) -> eqs.WeightFit | None:
        """None until it is ready. Each call does at most one query, so call again."""
        if self._fit and not self._fit.done():
            return None
        trials = [(each, trial) for each in self.all if (trial := trial_of(each.subject, tuning))]
        self.all = tuple(wish for wish, _ in trials)
        inputs = self.all, self.within, [(trial.tuned, trial.params) for _, trial in trials]
        if self._fit and inputs == self._fitted:
            return self._fit.result()
        self._fit, examples = None, []
        self._results = [each for each in self._results if any(trial.is_like(each[0]) for _, trial in trials)]
        for wish, trial in trials:
            result = next((result for old, result in self._results if trial.is_like(old)), None)
            if result is None:
                self._results.append((trial, trial.run()))
                return None
            examples.append((result, wish.point))
        if examples:
            self._fit, self._fitted = Future(), inputs
            threading.Thread(target=_solve, args=(self._fit, examples, self.within), daemon=True).start()
        return None


def _solve(fit: Future[eqs.WeightFit], examples: list[Any], within: float) -> None:
    try:
        fit.set_result(eqs.fit_weights(examples, within))
    except Exception as error:
        fit.set_exception(error)
