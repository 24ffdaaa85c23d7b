"""A spatial question, and how it is asked."""

import functools
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from ..common.checks import finite
from ..common.errors import OutwitError
from . import arithmetic
from .contexts import Param, Scope, Situation
from .evaluation import Plan, Run
from .generators import Generator
from .level import Level
from .measure import Measure
from .measures import FromFacts
from .model_score import ModelScore
from .picks import Best, Pick
from .result import Result

_REMEMBERED_PLANS = 32


@dataclass(frozen=True, eq=False, init=False, repr=False)
class Query:
    """Candidates from a generator, filtered and scored by tests, then picked from.

    Args:
        pick: How to choose among the survivors. By default, the best.
        fallback: A query to run instead when nothing survives.
        name: What explanations call it.
    """

    generator: Generator
    tests: tuple[Measure, ...]
    pick: Pick
    fallback: "Query | None"
    name: str

    def __init__(
        self,
        generator: Generator,
        *tests: Measure,
        pick: Pick | None = None,
        fallback: "Query | None" = None,
        name: str = "query",
    ) -> None:
        pick = pick or Best()
        _expect(generator, Generator, "A query starts with a generator, such as eqs.Grid(...)")
        _expect(pick, Pick, "pick= takes a pick, such as eqs.RandomBest()")
        _expect(fallback, Query | None, "fallback= takes a query")
        for test in tests:
            _expect(test, Measure, 'A test is a measure, such as eqs.Distance("self").prefer_low()')
            if not (test._filter or test._preference):
                raise OutwitError(f"{test.name} neither filters nor scores. Add .require, .within or a .prefer_ call.")
        vars(self).update(generator=generator, tests=tests, pick=pick, fallback=fallback, name=name, _plans={})
        arithmetic.compile_kernels()

    def run(
        self,
        level: Level | None,
        contexts: Mapping[str, Any] | None = None,
        params: Mapping[str, Any] | None = None,
        rng: Any = None,
        radius: float = 0.0,
    ) -> Result:
        """Answer at once.

        Args:
            contexts: What each name stands for. Tags are looked for among `contexts["entities"]`.
            params: The value of each `Param`.
            rng: A seed or a random generator, for a repeatable random pick.
            radius: The size of the body that paths must fit.
        """
        if self._is_random and not hasattr(rng, "random"):
            rng = np.random.default_rng(rng)
        situation = self._ask(level, Scope(contexts or {}, params or {}), finite(radius, "radius", 0), rng)
        return Run(self, situation).finish()

    def __repr__(self) -> str:
        return f"<Query {self.name!r}: {type(self.generator).__name__}, {', '.join(t.name for t in self.tests)}>"

    def __deepcopy__(self, memo: Any) -> Self:
        return self

    # The rest is for the engine's own folders.

    def _ask(self, level: Level | None, scope: Scope, radius: float, rng: Any) -> Situation:
        """Freeze all that this query, its fallback and the queries that it refers to will look at."""
        contexts = {spec: scope.freeze(spec, self._reads_facts) for spec in self._specs}
        params = {param: scope.param(param) for param in self._params}
        return Situation(level, radius, contexts, params, rng.random() if self._is_random else 0.0)

    def _plan(self, params: Mapping[Param, Any]) -> Plan:
        """The query with its parameters filled in. They seldom change, so recent plans are kept."""
        plans: dict[Any, Plan] = vars(self)["_plans"]
        key = tuple([params[param] for param in self._params])
        try:
            return plans[key]
        except KeyError:
            if len(plans) >= _REMEMBERED_PLANS:
                plans.clear()
        except TypeError:
            raise OutwitError(f"The parameters of {self.name} must be numbers or names, not {key!r:.80}.") from None
        tests = [test._bound(params) for test in self.tests]
        plan = plans[key] = Plan(self.generator._bound(params), tests, self.pick._bound(params), self._referred)
        return plan

    @functools.cached_property
    def _own_inputs(self) -> list[Any]:
        return [each for part in (self.generator, *self.tests, self.pick) for each in part._inputs]

    @functools.cached_property
    def _referred(self) -> list["Query"]:
        return [each for each in dict.fromkeys(self._own_inputs) if isinstance(each, Query)]

    @functools.cached_property
    def _family(self) -> list["Query"]:
        others = [*self._referred, *filter(None, [self.fallback])]
        return [self, *(member for other in others for member in other._family)]

    @functools.cached_property
    def _family_inputs(self) -> list[Any]:
        return list(dict.fromkeys(each for query in self._family for each in query._own_inputs))

    @functools.cached_property
    def _specs(self) -> list[Any]:
        return [each for each in self._family_inputs if not isinstance(each, Param | Query)]

    @functools.cached_property
    def _params(self) -> list[Param]:
        return [each for each in self._family_inputs if isinstance(each, Param)]

    @functools.cached_property
    def _is_random(self) -> bool:
        return any(query.pick._random for query in self._family)

    @functools.cached_property
    def _reads_facts(self) -> bool:
        tests = [test for query in self._family for test in query.tests]
        tests += [each for test in tests if isinstance(test, ModelScore) for each in test._all_features]
        return any(isinstance(test, FromFacts) for test in tests)


def _expect(value: object, kind: Any, message: str) -> None:
    if not isinstance(value, kind):
        raise OutwitError(f"{message}, not {value!r:.80}.")
