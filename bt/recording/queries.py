"""A query's result as it is stored: as its arrays, since explaining it takes far longer than running it."""

import itertools
import math
from typing import Any

import numpy as np
import orjson

from ...eqs import Pick, RandomBest, Result, WeightedRandom
from ...eqs.parts.measures.criterion import Criterion
from ...eqs.parts.measures.lines import FromContext
from ...eqs.running.result import scoring_of
from ...eqs.running.scoring import Scoring
from .file import as_json
from .packing import PER_TEST, WITHIN, pack
from .words import name_of

_MOST_SHAPES = 256
_AS_FLOATS = itertools.repeat(np.dtype(np.float64))


class _Shape:
    """What is the same in every run of a query, worked out once."""

    __slots__ = ("contexts", "facts", "pick", "plan")

    def __init__(self, scoring: Scoring) -> None:
        tests = [reading.test for reading in scoring.readings]
        self.contexts = list(map(_start_of, tests))
        self.plan = np.array(list(map(_scaling, tests)), np.float64).reshape(-1, PER_TEST)
        shares = [None if reading.scores is None else reading.share for reading in scoring.readings]
        rules = [(test.filter and str(test.filter), test.infinite_means) for test in tests]
        facts = zip([test.name for test in tests], shares, rules, map(_aim, tests), strict=True)
        self.facts = orjson.Fragment(as_json(list(facts)))
        self.pick: Pick | None = None

    def pick_of(self, scoring: Scoring) -> Pick | None:
        """All queries without tests have one shape."""
        if (self.pick is None or not scoring.readings) and scoring.question:
            blueprint: Any = scoring.question.blueprint
            for _ in scoring.instead_of:
                blueprint = blueprint.fallback
            self.pick = blueprint.plan(scoring.question.params).pick
        return self.pick


class QueryPacker:
    """Collects the arrays of one frame's queries."""

    def __init__(self) -> None:
        self._shapes: dict[Criterion | None, _Shape] = {}
        # These are reused, since fresh memory costs more to touch than to fill.
        self._work, self._floats, self._end = np.empty(0), np.empty(0, np.float32), 0
        self._bytes, self._pattern = self._floats.view(np.uint8), np.zeros(2, np.int64)
        # So that no frame waits for the compiler.
        self._pack(np.empty((0, PER_TEST)), [[0, 2, 0, math.nan]], 0)
        self.take()

    def take(self) -> memoryview:
        """What has been packed since the last call. It lasts until the next query."""
        end, self._end = self._end, 0
        self._pattern[:] = 0
        return self._bytes.data[:end]

    def add(self, result: Result, key: str, agent: int) -> list[dict[str, Any]]:
        """A query that needed its fallback comes after those that found nothing."""
        scoring = scoring_of(result)
        if not scoring.instead_of:
            return [self._stored(scoring, key, agent)]
        failed = [self._stored(each, f"{key}: {each.name}", agent) for each in scoring.instead_of]
        return [*failed, self._stored(scoring, key, agent) | {"instead_of": [each.name for each in scoring.instead_of]}]

    def _stored(self, scoring: Scoring, key: str, agent: int) -> dict[str, Any]:
        points, _, members, _ = scoring.candidates
        (count, axes), shape, free = points.shape, self._shape_of(scoring), scoring.free
        # Only one that found something has to say how it picked, and only then is it known how deep a fallback it is.
        pick = shape.pick_of(scoring) if len(scoring.picked) else None
        contexts = scoring.question.contexts if scoring.question else {}
        stored = {
            "agent": agent,
            "key": key,
            "name": scoring.name,
            "query": shape.facts,
            "reason": scoring.reason,
            "picked": scoring.picked.tolist(),
        }
        sizes, columns = [count, axes, len(scoring.alive), math.nan], []
        arrays = [sizes, points]
        for reading, name in zip(scoring.readings, shape.contexts, strict=True):
            kept, start = reading.kept, contexts[name].points if name in contexts else ()
            sizes += len(reading.values), -1 if kept is None else len(kept), len(start) == 1
            if kept is not None:
                arrays.append(kept)
            if len(start) == 1:
                columns.append(start)
            columns.append(reading.values)
            if reading.scores is not None:
                columns.append(reading.scores)
        # With another reason, the earlier choice was kept and nothing was drawn.
        if type(pick) is RandomBest and pick.reason == scoring.reason:
            sizes[WITHIN], stored["draw"] = pick.within, "even"
            columns.append(scoring.totals if free is None else np.where(free, scoring.totals, -math.inf))
        elif type(pick) is WeightedRandom and pick.reason == scoring.reason:
            stored["draw"] = pick.power
        stored["size"] = self._pack(shape.plan, arrays + columns, count)
        if members:
            stored["labels"] = [name_of(each) for each in members]
        if free is not None:
            stored["claimed"] = scoring.alive[~free].tolist()
        return stored

    def _shape_of(self, scoring: Scoring) -> _Shape:
        """A query makes its own criteria for each setting of its parameters, so the first stands for all."""
        first = scoring.readings[0].test if scoring.readings else None
        if (shape := self._shapes.get(first)) is None:
            if len(self._shapes) >= _MOST_SHAPES:
                self._shapes.clear()
            shape = self._shapes[first] = _Shape(scoring)
        return shape

    def _pack(self, plan: Any, arrays: list[Any], count: int) -> int:
        """Returns the size, in 32-bit words."""
        # Joining their bytes takes half the time that np.concatenate does.
        parts: Any = map(np.ascontiguousarray, arrays, _AS_FLOATS)
        given, start = np.frombuffer(b"".join(parts)), self._end
        # At worst a number takes a run and a float, and a filter a run for each candidate.
        if (most := start + 5 * len(given) + len(arrays) * count + 32) > len(self._bytes):
            self._bytes = np.resize(self._bytes, 4 * most)
            self._floats = self._bytes.view(np.float32)
        if 3 * count > len(self._work):
            self._work = np.empty(3 * count)
        self._end = pack(plan, given, self._work, self._bytes, self._floats, self._pattern, start)
        return (self._end - start) // 4


def _start_of(test: Criterion) -> Any:
    """The context from which it measures a length, if it does."""
    return test.measure.context if isinstance(test.measure, FromContext) and test.measure.is_length else None


def _curve_of(test: Criterion) -> str | None:
    curve = test.preference and test.preference.curve
    return None if curve is None else "its own" if callable(curve) else None if curve == "linear" else curve


def _scaling(test: Criterion) -> tuple[float, ...]:
    if (liking := test.preference) is None:
        return -1, 0, 0, 0, False
    bounds = (math.nan, math.nan) if liking.low is None else (liking.low, liking.high)
    return liking.mode, liking.target, *bounds, _curve_of(test) is not None


def _aim(test: Criterion) -> tuple[Any, ...] | None:
    if (liking := test.preference) is None:
        return None
    return liking.mode, liking.target, None if liking.low is None else (liking.low, liking.high), _curve_of(test)
