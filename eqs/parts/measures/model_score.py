"""A trained model as a measure."""

import functools
import math
import operator
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Self

import numpy as np

from ....common.checks import Floats, positive
from ....common.errors import OutwitError, listing, unknown
from ....models import Model
from .. import arithmetic
from ..contexts import Context, Param
from ..curves import Curve
from ..heat import Mapped
from ..part import Number, inputs_of
from ..situation import Situation
from .base import NO_VALUE, Measure, Preference, rules_of
from .criterion import Criterion
from .features import as_feature, feature_rows, from_json

_WORK = 30


@dataclass(frozen=True, eq=False)
class ModelScore(Measure):
    """What an ONNX model predicts if the asker stood at the candidate.

    Args:
        path: The model's file, or a `Model`.
        features: The inputs that the file does not describe, in order or by name, as `bt.Sampler` takes them.
        output: The prediction to use, if the model makes several.
        unit: How long one of the model's length units is in this level: 32 for metres at 32 pixels each.
    """

    path: Any
    features: Any = ()
    output: str | int | None = None
    unit: Number = 1.0
    _difficulty: Any = field(default=None, kw_only=True, repr=False)

    _checks: ClassVar = {"unit": positive}

    def __post_init__(self) -> None:
        super().__post_init__()
        model = self.path if isinstance(self.path, Model) else Model.load(self.path)
        object.__setattr__(self, "path", model)
        object.__setattr__(self, "features", _passed_features(model, self.features))
        model.column(self.output)
        if self._preference and self._difficulty is not None and not isinstance(self._difficulty, Param):
            reference = model.info.reference(self._difficulty, model.info.outputs[self._column])
            mode = arithmetic.HIGH if reference is None else arithmetic.NEAR
            object.__setattr__(self, "_preference", replace(self._preference, mode=mode, target=reference or 0.0))
            object.__setattr__(self, "_difficulty", None)

    def at_difficulty(self, difficulty: str | Number, weight: Number = 1.0, curve: Curve = "linear") -> Self:
        """Prefer the prediction that a difficulty calls for: a name such as "hard", a reference value, or "6 s"."""
        if difficulty is None:
            raise OutwitError('A difficulty is a name such as "hard", or a number, not None.')
        return replace(self, _difficulty=difficulty, _preference=Preference(arithmetic.HIGH, 0.0, weight, curve))

    @functools.cached_property
    def _all_features(self) -> tuple[Measure, ...]:
        info, passed = self.path.info, {rules_of(each).given_name: each for each in self.features}
        unit = 1.0 if isinstance(self.unit, Param) else self.unit
        named = (passed.get(name) or from_json(info.measures[name], unit) for name in info.features)
        return tuple(named) or self.features

    @functools.cached_property
    def _column(self) -> int:
        return self.path.column(self.output)

    @functools.cached_property
    def _criteria(self) -> list[Criterion]:
        return list(map(Criterion, self._all_features))

    @functools.cached_property
    def _infinite_means(self) -> str:  # pyright: ignore[reportIncompatibleVariableOverride]
        is_unbounded = any(each.infinite_means for each in self._criteria)
        return "a feature is infinite, or its context is empty" if is_unbounded else NO_VALUE

    @functools.cached_property
    def work(self) -> int:  # pyright: ignore[reportIncompatibleVariableOverride]
        """A feature of a map costs far more than the model does."""
        of_maps = (each for each in self._all_features if any(isinstance(spec, Mapped) for spec in inputs_of(each)))
        return _WORK + sum(each.work for each in of_maps)

    @property
    def reads_facts(self) -> bool:  # pyright: ignore[reportIncompatibleVariableOverride]
        return any(measure.reads_facts for measure in self._all_features)

    def _own_specs(self) -> Iterator[Any]:
        yield from super()._own_specs()
        for measure in self._all_features:
            yield from inputs_of(measure)

    def _subjects(self) -> list[str]:
        return [self.path.path.stem if self.output is None else str(self.output)]

    def measure(self, candidates: Context, situation: Situation) -> Floats:
        rows = feature_rows(self._criteria, candidates, situation, self.unit)
        if rows is None:
            missing = math.inf if self._otherwise is None else self._otherwise
            return np.full(len(candidates.points), missing)
        return self._scores(rows)

    def _scores(self, rows: Floats) -> Floats:
        if self._infinite_means == NO_VALUE:
            return self._predict(rows)[:, self._column].copy()
        scores, usable = np.full(len(rows), math.inf), ~np.isinf(rows).any(axis=1)
        scores[usable] = self._predict(rows[usable])[:, self._column]
        return scores

    def _predict(self, rows: Floats) -> Floats:
        try:
            return self.path.predict(rows)
        except OutwitError as error:
            raise OutwitError(f"{self.name}: {error}") from None


features_of = operator.attrgetter("_criteria")
"""A model's inputs, in order."""
scores_for = operator.attrgetter("_scores")
"""The function from rows of those to its values."""


def _passed_features(model: Model, given: Any) -> tuple[Measure, ...]:
    """The features that the caller supplies, each under the name that the model knows it by."""
    info = model.info
    missing = [name for name in info.features if name not in info.measures]
    if isinstance(given, Mapping):
        given = [as_feature(each).named(name) for name, each in given.items()]
        for measure in given:
            if info.features and measure.name not in info.features:
                raise unknown(str(model.path), "feature", measure.name, info.features)
    given = tuple(map(as_feature, given or ()))
    if not info.features:
        if not given or len(given) != (model.width or len(given)):
            raise OutwitError(
                f"{model.path} takes {model.width or 'some'} features that it does not describe, and got "
                f"{len(given)}. Pass them in order, as features=[measure, ...]."
            )
        return given
    names = [rules_of(measure).given_name for measure in given]
    if set(missing) <= set(names) <= set(info.features):
        return given
    for slots in (info.features, missing):
        if len(given) == len(slots) and not any(names):
            return tuple(measure.named(name) for name, measure in zip(slots, given, strict=True))
    raise OutwitError(
        f"{model.path} has the features {listing(info.features)}, and cannot compute {listing(missing)}. "
        "Pass those as features={name: measure}."
    )
