"""The weights, curves and aims that a designer has changed. Nodes keep their own queries, so saves hold none of it."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from ... import eqs
from ...common.checks import one_of
from ...common.errors import OutwitError
from ...eqs.parts import arithmetic
from ...eqs.parts.curves import as_function
from ...eqs.parts.measures.base import rules_of
from ...eqs.parts.part import has_params, settings_of

_MOST_REMEMBERED = 4096
_SAMPLES = np.linspace(0, 1, 21)

Changes = dict[int, dict[str, Any]]
"""By a test's place in its query, the new value of each setting."""


class Tuning:
    def __init__(self) -> None:
        self.changed: dict[Any, tuple[eqs.Query, Changes]] = {}
        """By signature, a query as it is written and its changes."""
        self._revised: dict[eqs.Query, eqs.Query] = {}

    def revise(self, query: eqs.Query) -> eqs.Query:
        """With its changes and those of its fallbacks; itself if there are none."""
        if not self.changed:
            return query
        if (found := self._revised.get(query)) is None:
            if len(self._revised) >= _MOST_REMEMBERED:
                self._revised.clear()
            changes, fallback = self.changes_of(query), query.fallback and self.revise(query.fallback)
            is_same = not changes and fallback is query.fallback
            found = self._revised[query] = query if is_same else with_changes(query, changes, fallback)
        return found

    def changes_of(self, query: eqs.Query) -> Changes:
        return self.changed.get(signature(query), (query, {}))[1]

    def change(self, query: eqs.Query, place: int, setting: str, value: Any) -> None:
        """Nothing changes if the value will not do."""
        if place >= len(query.tests) or not query.tests[place].is_scored:
            raise OutwitError(f'Test {place + 1} of "{query.name}" does not score, so it has no {setting:.20}.')
        written = settings_in(query.tests[place])
        one_of(setting, f"A setting of {query.tests[place].name}", written)
        changes = self.changes_of(query)
        own = changes.get(place, {}) | {setting: value}
        own = {name: each for name, each in own.items() if each != written[name]}
        changes = {at: each for at, each in sorted((changes | {place: own}).items()) if each}
        with_changes(query, changes, None)
        self._set(query, changes)

    def reset(self, query: eqs.Query) -> None:
        self._set(query, {})

    def drop_rewritten(self, queries: Iterable[eqs.Query]) -> None:
        """Given all that are in use, forget the changes of those that are now written otherwise."""
        in_use = {signature(each) for query in set(queries) for each in chain(query)}
        for key, (query, _) in list(self.changed.items()):
            if key not in in_use and any(name == query.name for name, *_ in in_use):
                self.reset(query)

    def _set(self, query: eqs.Query, changes: Changes) -> None:
        key = signature(query)
        if changes:
            self.changed[key] = query, changes
        else:
            self.changed.pop(key, None)
        self._revised = {old: new for old, new in self._revised.items() if key not in map(signature, chain(old))}


def signature(query: eqs.Query) -> Any:
    """The same for the copies of a query that a factory or a reload makes, until its tests are written otherwise."""
    return query.name, *((test.name, repr(settings_in(test))) for test in query.tests)


def chain(query: eqs.Query | None) -> Iterator[eqs.Query]:
    """A query and its fallbacks."""
    while query is not None:
        yield query
        query = query.fallback


def with_changes(query: eqs.Query, changes: Changes, fallback: eqs.Query | None) -> eqs.Query:
    tests = [_changed(test, changes[place]) if place in changes else test for place, test in enumerate(query.tests)]
    return eqs.Query(query.generator, *tests, pick=query.pick, fallback=fallback, name=query.name)


def settings_in(test: eqs.Measure) -> dict[str, Any]:
    """What can be tuned, as a page writes it. A `Param` stays one, and None is what has no such form."""
    if not (preference := rules_of(test).preference):
        return {}
    settings = {"weight": preference.weight, "curve": curve_as_data(preference.curve)}
    if isinstance(test, eqs.ModelScore):
        if (given := difficulty_param(test)) or preference.low is not None or preference.mode == arithmetic.LOW:
            return settings | ({"difficulty": given} if given else {})
        aim = preference.target if preference.mode == arithmetic.NEAR else None
        return settings | {
            "difficulty": next((name for name, each in test.path.info.levels.items() if each == aim), aim)
        }
    return settings | ({"near": preference.target} if preference.mode == arithmetic.NEAR else {})


def difficulty_param(test: eqs.Measure) -> eqs.Param | None:
    given = settings_of(test).get("_difficulty")
    return given if isinstance(given, eqs.Param) else None


def curve_as_data(curve: Any) -> Any:
    """A name, a logistic's steepness and middle, or points."""
    if isinstance(curve, eqs.Piecewise):
        return curve.points.tolist()
    if isinstance(curve, eqs.Logistic) and not has_params(curve):
        return [curve.steepness, curve.middle]
    return curve if isinstance(curve, str) else None


def outline_of(curve: Any) -> list[float]:
    """Its values at even steps, for a small picture."""
    if isinstance(curve, eqs.Logistic) and has_params(curve):
        return []
    function = as_function(curve)
    return np.nan_to_num(_SAMPLES if function is None else function(_SAMPLES.copy())).clip(0, 1).round(3).tolist()


def _curve_from(data: Any) -> Any:
    if isinstance(data, str):
        return data
    if type(data) is list and data and type(data[0]) is list:
        return eqs.Piecewise(data)
    if type(data) is list and len(data) == 2:
        return eqs.Logistic(*data)
    raise OutwitError(f"A curve is a name, a logistic's steepness and middle, or points, not {data!r:.40}.")


def _changed(test: Any, settings: dict[str, Any]) -> eqs.Measure:
    written: Any = rules_of(test).preference
    weight = settings.get("weight", written.weight)
    curve = _curve_from(settings["curve"]) if "curve" in settings else written.curve
    if "difficulty" in settings:
        return test.at_difficulty(settings["difficulty"], weight, curve)
    target = settings.get("near", written.target)
    return replace(test, _preference=replace(written, weight=weight, curve=curve, target=target))
