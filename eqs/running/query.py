"""A spatial question, and how it is asked."""

import functools
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from ...common.checks import finite
from ...common.errors import OutwitError
from ..level import Level, Space
from ..parts import arithmetic
from ..parts.contexts import Subquery
from ..parts.generators import Generator
from ..parts.measures.base import Measure, rules_of
from ..parts.part import inputs_of
from ..parts.picks import Best, Pick
from ..parts.scope import Scope
from ..space import Navigator, Sight
from ..space.routes import plain_walker
from .evaluation import Run
from .planning import Blueprint
from .question import Question
from .result import Result


@dataclass(frozen=True, eq=False, init=False, repr=False)
class Query(Subquery):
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
            if not (rules_of(test).filter or rules_of(test).preference):
                raise OutwitError(f"{test.name} neither filters nor scores. Add .require, .within or a .prefer_ call.")
        vars(self).update(generator=generator, tests=tests, pick=pick, fallback=fallback, name=name)
        arithmetic.compile_kernels()

    def run(
        self,
        level: Level | None,
        contexts: Mapping[str, Any] | None = None,
        params: Mapping[str, Any] | None = None,
        rng: Any = None,
        radius: float = 0.0,
        sight: Sight | None = None,
        navigator: Navigator | None = None,
        costs: Mapping[str, float] | None = None,
        keys: Iterable[str] = (),
    ) -> Result:
        """Answer at once.

        Args:
            contexts: What each name stands for. Tags are looked for among `contexts["entities"]`.
            params: The value of each `Param`.
            rng: A seed or a random generator, for a repeatable random pick.
            radius: The size of the body that paths must fit.
            sight, navigator: Your own, in place of the level's.
            costs, keys: The walker's own, as for `Level.path`.
        """
        blueprint, scope = self._blueprint, Scope(contexts or {}, params or {})
        if blueprint.is_random and not hasattr(rng, "random"):
            rng = np.random.default_rng(rng)
        space, radius = Space.of(level, sight, navigator), finite(radius, "radius", 0)
        walker = space.walker(radius, costs, keys) if costs or keys else plain_walker(radius)
        return Run(Question.ask(blueprint, space, walker, scope, rng)).finish()

    def __repr__(self) -> str:
        return f"<Query {self.name!r}: {type(self.generator).__name__}, {', '.join(t.name for t in self.tests)}>"

    def __deepcopy__(self, memo: Any) -> Self:
        return self

    @functools.cached_property
    def _blueprint(self) -> Blueprint:
        inputs = (each for part in (self.generator, *self.tests, self.pick) for each in inputs_of(part))
        referred: Any = {each: blueprint_of(each) for each in inputs if isinstance(each, Query)}
        fallback = self.fallback and blueprint_of(self.fallback)
        return Blueprint(self.name, self.generator, self.tests, self.pick, fallback, referred)


def blueprint_of(query: Query) -> Blueprint:
    return query._blueprint


def _expect(value: object, kind: Any, message: str) -> None:
    if not isinstance(value, kind):
        raise OutwitError(f"{message}, not {value!r:.80}.")
