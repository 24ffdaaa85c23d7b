"""Measuring the candidates of several queries at once. Each value is the one that its query would find alone."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from ....common.checks import Floats
from ....models.inference import ignores_other_rows
from ...level import Space
from ...space import Walker
from .. import arithmetic
from ..contexts import Context, bare
from ..curves import is_built_in
from ..situation import Situation, space_of
from . import facts, lines, places, ways
from .base import Measure, rules_of
from .criterion import Criterion
from .features import in_units
from .model_score import ModelScore, features_of, scores_for


class Batch:
    """Bare points, of which those from `ends[k]` up to `ends[k + 1]` are the candidates that go with `contexts[k]`.

    Each context that stands for a place has exactly one.
    """

    def __init__(
        self, space: Space, walker: Walker, contexts: Sequence[dict[Any, Context]], points: Floats, ends: Any
    ) -> None:
        self._contexts, self.points, self.ends, self.counts = contexts, points, ends, ends[1:] - ends[:-1]
        self.first = Situation(space, walker, contexts[0])
        """For what they all share."""
        self._known: dict[Any, Floats] = {}

    def take(self, indices: Any) -> "Batch":
        space, walker = space_of(self.first), self.first.walker
        return Batch(space, walker, self._contexts, self.points.take(indices, 0), indices.searchsorted(self.ends))

    def values(self, test: Criterion) -> Floats:
        rules, fused = rules_of(test.measure), _FUSED.get(type(test.measure))
        if fused is None or rules.at is not None:
            return np.concatenate([test.combined(test.raw(*each)) for each in self._one_by_one()])
        if rules.identity not in self._known:
            self._known[rules.identity] = fused(test.measure, self)
        return self._known[rules.identity]

    def parts(self) -> list[Floats]:
        return [self.points[first:end] for first, end in itertools.pairwise(self.ends.tolist())]

    def places(self, spec: Any) -> Floats:
        """Where a context is, for each part."""
        return np.concatenate([each[spec].points for each in self._contexts])

    def _one_by_one(self) -> Iterator[tuple[Context, Situation]]:
        for points, contexts in zip(self.parts(), self._contexts, strict=True):
            if len(points):
                yield bare(points), Situation(space_of(self.first), self.first.walker, contexts)


def _distances(measure: lines.Distance, batch: Batch) -> Floats:
    values = np.empty((1, len(batch.points)))
    arithmetic.distances(batch.places(measure.context), batch.points, batch.ends, values)
    return values[0]


def _sight_lines(measure: lines.LineOfSight, batch: Batch) -> Floats:
    eyes = batch.places(measure.context).repeat(batch.counts, axis=0)
    return lines.sight_for(measure, batch.first).clear_lines(eyes, batch.points).astype(np.float64)


def _ways(measure: ways.PathLength, batch: Batch) -> Floats:
    search, starts = ways.search_of(measure)(batch.first), batch.places(measure.context).tolist()
    return np.concatenate(
        [search(tuple(at), goals) for at, goals in zip(starts, batch.parts(), strict=True) if len(goals)]
    )


def _model_scores(measure: ModelScore, batch: Batch) -> Floats:
    features = features_of(measure)
    rows = np.empty((len(batch.points), len(features)))
    for column, feature in enumerate(features):
        rows[:, column] = in_units(feature, batch.values(feature), measure.unit)
    return scores_for(measure)(rows)


_FUSED: dict[type, Callable[[Any, Batch], Floats]] = {
    lines.Distance: _distances,
    lines.LineOfSight: _sight_lines,
    ModelScore: _model_scores,
    ways.PathCost: _ways,
    ways.PathLength: _ways,
}
_ONE_BY_ONE = {
    *(lines.Aim, lines.Facing, lines.ViewCone, places.Clearance, facts.Value),
    *(ways.Exposure, ways.Reachable, ways.WalkingDistance),
}


def can_batch(measure: Measure) -> bool:
    """A game's own code may look at the world, so it must not run before its turn. Its subclasses count as that."""
    preference = rules_of(measure).preference
    if preference and not is_built_in(preference.curve):
        return False
    if type(measure) is ModelScore:
        return ignores_other_rows(measure.path) and all(can_batch(each.measure) for each in features_of(measure))
    return type(measure) in _FUSED or type(measure) in _ONE_BY_ONE


def places_of(test: Criterion) -> list[Any]:
    """The contexts that stand for places, in a test and in its features."""
    features = features_of(test.measure) if type(test.measure) is ModelScore else []
    return [*test.places, *(spec for each in features for spec in places_of(each))]
