"""It should have gone here: the weights that make a query pick the points that a designer wanted."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...common.checks import Floats, finite
from ...common.errors import OutwitError
from ...common.extras import require_extra
from ..parts.measures.base import Measure, rules_of
from .query import Query
from .result import Result
from .weighing import cheapest_factors
from .wishes import Wish

MAX_EXAMPLES = 50


@dataclass(frozen=True)
class WeightFit:
    """The outcome of `fit_weights`. Falsy if no weights will do."""

    name: str
    """That of the query."""
    weights: dict[int, float]
    """The new weight of each test that has to change, by its place in the query."""
    reason: str
    """The change in words, or what makes it impossible."""
    is_possible: bool

    def __bool__(self) -> bool:
        return self.is_possible

    def __str__(self) -> str:
        return self.reason

    def apply(self, query: Query) -> Query:
        """A copy of the query with these weights. If it was a fallback that answered, the fallback gets them."""
        tests, fallback = list(query.tests), query.fallback
        if query.name == self.name and all(i < len(tests) and rules_of(tests[i]).preference for i in self.weights):
            for place, weight in self.weights.items():
                tests[place] = _reweighted(tests[place], weight)
        elif fallback is not None:
            fallback = self.apply(fallback)
        else:
            raise OutwitError(f'These weights are for the query "{self.name}", not for {query!r}.')
        return Query(query.generator, *tests, pick=query.pick, fallback=fallback, name=query.name)


def fit_weights(examples: Iterable[tuple[Result, Any]], within: float = 0.0) -> WeightFit:
    """The smallest change of a query's weights that gives each wanted point the highest score in its result.

    Args:
        examples: Pairs of a result of that query and a point or entity. A point means its nearest candidate.
        within: Any other candidate this near to a wanted point will do as well.
    """
    require_extra("tune", "scipy")
    wishes = _wishes(examples, finite(within, "within", 0))
    name, tests, weights = wishes[0].name, wishes[0].tests, wishes[0].weights
    if all(wish.is_met(weights) for wish in wishes):
        return WeightFit(name, {}, "The weights need no change.", True)
    if (factors := _factors(wishes)) is None:
        return WeightFit(name, {}, _why_not(wishes), False)
    new = _rounded(weights, factors, wishes)
    changed = np.flatnonzero(new != weights).tolist()
    places = list(tests)
    changes = ", and ".join(f"{tests[places[k]]} from {weights[k]:g} to {new[k]:.12g}" for k in changed)
    return WeightFit(name, {places[k]: float(new[k]) for k in changed}, f"Change the weight of {changes}.", True)


def _wishes(examples: Any, within: float) -> list[Wish]:
    pairs = list(examples) if isinstance(examples, Iterable) else []
    if not pairs or not all(isinstance(p, tuple | list) and len(p) == 2 and isinstance(p[0], Result) for p in pairs):
        raise OutwitError(f"fit_weights takes a list of pairs, such as [(result, (3, 4))], not {examples!r:.80}.")
    if len(pairs) > MAX_EXAMPLES:
        raise OutwitError(f"fit_weights takes at most {MAX_EXAMPLES} examples, not {len(pairs)}. Keep the latest.")
    wishes = [Wish(result, wanted, within) for result, wanted in pairs]
    for number, wish in enumerate(wishes, 1):
        if (wish.name, wish.tests) != (wishes[0].name, wishes[0].tests):
            raise OutwitError(
                f'Example {number} is from "{wish.name}", whose name or tests differ from those of the first, '
                f'"{wishes[0].name}". Fit one query at a time.'
            )
    return wishes


def _factors(wishes: list[Wish]) -> Floats | None:
    return cheapest_factors(wishes[0].weights, [wish.leads for wish in wishes])


def _why_not(wishes: list[Wish]) -> str:
    for number, wish in enumerate(wishes, 1):
        if cheapest_factors(wishes[0].weights, [wish.leads]) is None:
            return (f"In example {number}: " if len(wishes) > 1 else "") + wish.obstacle()
    # What is left once all that are not needed for the conflict have been dropped.
    at_odds = list(wishes)
    for wish in wishes:
        if _factors(rest := [each for each in at_odds if each is not wish]) is None:
            at_odds = rest
    *others, last = (str(wishes.index(each) + 1) for each in at_odds)
    return f"Examples {', '.join(others)} and {last} contradict each other. Add a test that tells them apart."


def _rounded(weights: Floats, factors: Floats, wishes: list[Wish]) -> Floats:
    """With as few digits as will do."""
    exact = weights * factors
    for digits in range(2, 12):
        rounded = np.where(factors == 1, weights, [float(f"{each:.{digits}g}") for each in exact])
        if all(wish.is_met(rounded) for wish in wishes):
            return rounded
    return exact


def _reweighted(test: Measure, weight: float) -> Measure:
    preference: Any = rules_of(test).preference
    return replace(test, _preference=replace(preference, weight=weight))
