"""Pools of targets, ranked by (chance x reward - risk) / (distance + difficulty)."""

import functools
import math
from collections.abc import Callable, Iterable
from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np

from .... import eqs
from ....common.checks import Floats, NonNegative, check_fields, number, positive
from ....common.errors import OutwitError
from ... import Entity
from .fighters import speed_of
from .news import known_with
from .onward import Onward
from .pickers import Greedy, bar, lean
from .result import Ranking
from .sheet import TERMS, Sheet, check_terms, places_of
from .targets import Formula, Targets, checked_term, evaluate, pool_of
from .travel import Travel, short_of

# Up to this many targets, one search for all costs less than working out which can be skipped.
_FEW = 48
_WORK, _WORK_PER_TARGET = 2000, 5
# The searches of a few rivals and the onward stops make a ranking about so many times the work.
_FURTHER_WORK = 3


@dataclass(frozen=True)
class Pool:
    """The targets with one tag, and what each is worth.

    A term is a number, a key of the target's board, or `function(me, targets)`: see `Targets`.
    """

    tag: str
    _: KW_ONLY
    reward: Formula
    """What there is to gain, in any unit that all the pools share."""
    risk: Formula = 0.0
    """What may be lost, in the same unit."""
    difficulty: Formula = 0.0
    """Seconds of work after arriving."""
    where: Formula = 1.0
    """Targets for which this is false are ruled out."""
    standoff: NonNegative = 0.0
    """For targets that are obstacles: how far short of their middle a path ends, in the level's units."""
    chance: Formula = 1.0
    """From 0 to 1: of getting the reward, such as `Race(rivals)`. The risk and the time are spent either way."""

    def __post_init__(self) -> None:
        if not isinstance(self.tag, str):
            raise OutwitError(f'A pool starts with one tag, such as "chest", not {self.tag!r:.80}.')
        for name in ("reward", "risk", "difficulty", "where", "chance"):
            checked_term(getattr(self, name), f'The {name} of the pool "{self.tag}"')
        check_fields(self, f'The {{}} of the pool "{self.tag}"')


class Ranker:
    """Ranks the targets in some pools. It keeps no state: build one and share it.

    Args:
        picker: `Greedy()` by default, or `Varied()`.
        distance: By default, the seconds that the shortest path takes at the asker's speed. In its place: another
            measure of length, such as `eqs.Distance("self")`, or a term that gives seconds.
        reach: The longest way worth going, in the level's units.
        tests: Filters, as in a query, such as `eqs.LineOfSight("self").require(True)`.
        least_effort: Distance plus difficulty counts as at least this many seconds.
        onward: With `Onward()`, a target's score takes in the best ones to visit after it.
    """

    def __init__(
        self,
        *pools: Pool,
        picker: Greedy | None = None,
        distance: eqs.Measure | Formula | None = None,
        reach: float = math.inf,
        tests: Iterable[eqs.Measure] = (),
        least_effort: float = 0.01,
        name: str = "targets",
        onward: Onward | None = None,
    ) -> None:
        self.pools, self.picker, self.name = _checked_pools(pools), picker or Greedy(), name
        if not isinstance(self.picker, Greedy):
            raise OutwitError(f"picker= takes ranking.Greedy() or ranking.Varied(), not {picker!r:.80}.")
        if not (onward is None or isinstance(onward, Onward)):
            raise OutwitError(f"onward= takes ranking.Onward() or None, not {onward!r:.80}.")
        self.onward = onward
        self._least_effort = positive(least_effort, "least_effort")
        self._by_path = distance is None
        self._distance: Formula | None = None
        """The term that gives the distance, if the query does not."""
        tests, limit = list(tests), None if number(reach, "reach", 0) == math.inf else reach
        if any(isinstance(test, eqs.Measure) and test.is_scored for test in tests):
            raise OutwitError("The tests of a ranker only filter. Put a preference into a pool's reward or risk.")
        measure = distance if isinstance(distance, eqs.Measure) else eqs.WalkingDistance("self")
        if not (distance is None or isinstance(distance, eqs.Measure)):
            self._distance = checked_term(distance, "distance=")
        if self._distance is None or limit is not None:
            tests.append(measure.within(0, limit))
        # The targets take the generator's place, so it names a context that is frozen anyway.
        self._query = eqs.Query(eqs.Points("self"), *tests, name=name)

    def rank(self, me: Entity, only: Callable[[Entity], Any] | None = None) -> Ranking:
        """Rank the targets that `me` knows of, or `only` those that pass a test, and pick one."""
        if not isinstance(me, Entity):
            raise OutwitError(f"A ranker ranks for an agent or entity of a world, not for {me!r:.80}.")
        sheet = self._survey(me, only)
        if self.onward:
            sheet.look_onward(self.onward, speed_of(me) or 1.0)
        elif self._by_path and len(sheet.entities) > _FEW:
            sheet.measure_contenders(_least_costs(me, sheet.points), functools.partial(bar, self.picker))
        else:
            sheet.measure()
        return Ranking(self.name, sheet, self.picker, me.world.rng.random() if self.picker.is_random else 0.0)

    def __deepcopy__(self, memo: Any) -> Self:
        return self

    def _survey(self, me: Entity, only: Callable[[Entity], Any] | None) -> Sheet:
        known: dict[str, Targets] = {}
        travel, found = Travel(me), []
        for pool in self.pools:
            targets = pool_of(me, pool.tag, known, travel)
            if only is not None and len(kept := list(filter(only, targets.entities))) < len(targets):
                targets = Targets(me, pool.tag, kept, known, travel)
            if targets:
                travel.add(targets, targets.points, pool.standoff)
                found.append((pool, targets))
        count = sum(len(targets) for _, targets in found)
        entities, tags, points, terms = [], [], np.empty((count, len(me.position))), np.empty((len(TERMS), count))
        for pool, targets in found:
            rows = slice(len(entities), len(entities) + len(targets))
            entities += targets.entities
            tags += [pool.tag] * len(targets)
            points[rows] = short_of(targets.points, me, pool.standoff) if pool.standoff else targets.points
            self._appraise(me, pool, targets, terms[:, rows])
        check_terms(terms, entities, tags)
        places, answer = places_of(entities, points, self._query.tests), me.world.freeze_query(self._query, me)
        pace = (speed_of(me) or 1.0) if self._distance is None else None
        return Sheet(entities, tags, terms, places, answer, pace, self._least_effort)

    def _appraise(self, me: Entity, pool: Pool, targets: Targets, out: Floats) -> None:
        terms = (
            pool.reward,
            pool.risk,
            self._distance or 0.0,
            pool.difficulty,
            functools.partial(lean, self.picker),
            pool.where,
            pool.chance,
        )
        for row, term in enumerate(terms):
            values = evaluate(term, me, targets)
            try:
                out[row] = values
            except (TypeError, ValueError):
                raise OutwitError(
                    f'The {TERMS[row]} of the pool "{pool.tag}" must give one number, or one for each of its '
                    f"{len(targets)} targets, not {values!r:.80}."
                ) from None


def work_of(ranker: Ranker, me: Entity) -> int:
    """About what one ranking takes, in units of the world's query budget."""
    work = _WORK + _WORK_PER_TARGET * sum(len(known_with(me, pool.tag)) for pool in ranker.pools)
    looks_further = ranker.onward or any(callable(pool.chance) for pool in ranker.pools)
    return work * _FURTHER_WORK if looks_further else work


def _least_costs(me: Entity, points: Floats) -> Floats:
    """A way is measured from where the asker has room, which is within two radii of where it stands."""
    world, walker = me.world, me.world.walker_of(me)
    if world.navigator is None:
        return np.hypot(*(points - me.position).T)
    least = np.asarray(world.navigator.least_costs(me.position, points, walker), np.float64)
    if least.shape != (len(points),) or not least.min() >= 0:
        raise OutwitError(
            f"{type(world.navigator).__name__}.least_costs() must return a cost from 0 to inf for each of "
            f"{len(points)} rows, not {least!r:.80}."
        )
    # Any slack costs a second search, since even the best target then hopes for more than it scores.
    footing = world.navigator.nearest(me.position, walker, 2 * walker.radius)
    if footing is None and world.navigator.has_areas:  # Deep in forbidden ground, the way out may be anywhere.
        return np.zeros(len(points))
    has_room = footing is None or tuple(footing) == me.position
    return least if has_room else np.maximum(least - 2 * walker.radius, 0)


def _checked_pools(pools: tuple[Pool, ...]) -> tuple[Pool, ...]:
    if not pools or not all(isinstance(pool, Pool) for pool in pools):
        raise OutwitError(f'A ranker takes pools, such as ranking.Pool("coin", reward=1), not {pools!r:.80}.')
    tags = [pool.tag for pool in pools]
    for tag in tags:
        if tags.count(tag) > 1:
            raise OutwitError(f'A ranker has two pools of "{tag}". Merge them, or tag their targets differently.')
    return pools
