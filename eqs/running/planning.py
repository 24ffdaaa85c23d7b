"""What a query needs, and the order in which its tests run."""

import functools
import math
from collections.abc import Mapping, Sequence
from typing import Any

from ...common.errors import OutwitError
from ..parts.contexts import Param, Subquery
from ..parts.generators import Generator, around_of, fixed_size, is_built_in_pattern
from ..parts.measures.base import Measure
from ..parts.measures.batched import can_batch, places_of
from ..parts.measures.criterion import Criterion
from ..parts.part import bind, inputs_of
from ..parts.picks import All, Best, Pick, RandomBest, Top, WeightedRandom

SLICE_WORK = 16_000
"""The most work that one measure does in one slice, per member of its context."""

_REMEMBERED_PLANS = 32


class Plan:
    """A query with its parameters filled in and its tests in the order that they run."""

    def __init__(self, generator: Generator, tests: list[Measure], pick: Pick) -> None:
        self.generator, self.pick = generator, pick
        self.tests = list(map(Criterion, tests))
        # The name settles ties, so that the order of writing never shows.
        self.order = sorted(enumerate(self.tests), key=lambda t: (not t[1].runs_early, t[1].work, t[1].name))
        self.weight = math.fsum(test.preference.weight for test in self.tests if test.preference)
        self.most_work = generator.work + sum(test.work for test in self.tests)
        """For each candidate, if no context is a group."""
        self.is_inspected = False
        """Whether anyone has wanted more of one of its batched results than the picks."""

    @functools.cached_property
    def can_batch(self) -> bool:
        """If so, its questions may share a batch while each of their `places` is a single one."""
        return is_built_in_pattern(self.generator) and all(can_batch(test.measure) for test in self.tests)

    @functools.cached_property
    def places(self) -> list[Any]:
        centres = [around_of(self.generator)] if self.size_in_gists else []
        return list(dict.fromkeys([*centres, *(spec for test in self.tests for spec in places_of(test))]))

    @functools.cached_property
    def size_in_gists(self) -> int:
        """How many candidates it has, if a batch can lay them out and keep only what the pick needs; or else 0."""
        size = fixed_size(self.generator)
        is_small = all(size * test.work <= SLICE_WORK for test in self.tests)
        return size if is_small and type(self.pick) in (Best, RandomBest, WeightedRandom, All, Top) else 0


class Blueprint:
    """A query as the engine works with it.

    Args:
        referred: The blueprint of each query that stands as a context in this one.
    """

    def __init__(
        self,
        name: str,
        generator: Generator,
        tests: Sequence[Measure],
        pick: Pick,
        fallback: "Blueprint | None",
        referred: Mapping[Subquery, "Blueprint"],
    ) -> None:
        self.name, self.fallback, self.referred = name, fallback, referred
        self._generator, self._tests, self._pick = generator, tests, pick
        self.names = name, *(test.name for test in tests)
        self._plans: dict[Any, Plan] = {}
        others = [*referred.values(), *filter(None, [fallback])]
        inputs = [each for part in (generator, *tests, pick) for each in inputs_of(part)]
        self.inputs = list(dict.fromkeys([*inputs, *(each for other in others for each in other.inputs)]))
        """These, like all below, take in its fallback and the queries that it refers to."""
        self.specs = [each for each in self.inputs if not isinstance(each, Param | Subquery)]
        self.params = [each for each in self.inputs if isinstance(each, Param)]
        self.is_random = pick.is_random or any(other.is_random for other in others)
        self.reads_facts = any(each.reads_facts for each in (*tests, *others))

    def plan(self, params: Mapping[Param, Any]) -> Plan:
        """Parameters seldom change, so recent plans are kept."""
        key = tuple([params[param] for param in self.params]) if params else ()
        try:
            return self._plans[key]
        except KeyError:
            if len(self._plans) >= _REMEMBERED_PLANS:
                self._plans.clear()
        except TypeError:
            raise OutwitError(f"The parameters of {self.name} must be numbers or names, not {key!r:.80}.") from None
        tests = [bind(test, params) for test in self._tests]
        plan = self._plans[key] = Plan(bind(self._generator, params), tests, bind(self._pick, params))
        return plan
