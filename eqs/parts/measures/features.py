"""Measures as a model's inputs: one code path for training and for play, and their form in a model file."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ....common.checks import Floats
from ....common.errors import OutwitError
from ..contexts import NO_DEFAULT, Context, LastKnown, Tagged
from ..part import settings_of
from ..situation import Situation
from . import facts, lines, maps, places, ways
from .base import Measure, rules_of
from .criterion import Criterion

_STORABLE: Mapping[str, type[Measure]] = {
    kind.__name__: kind
    for kind in (
        *(lines.Aim, lines.Distance, lines.Facing, lines.LineOfSight, lines.ViewCone),
        *(ways.Exposure, ways.PathCost, ways.PathLength, ways.Reachable, ways.WalkingDistance),
        *(places.Clearance, places.Inside, facts.HasTag, facts.Property, facts.Value),
        *(maps.ChanceNear, maps.Heat, maps.Reveals, maps.TimeToCutOff),
    )
}


def as_feature(feature: Any) -> Measure:
    """A measure as it is, and a board key or a function of the asker as a `Value`."""
    if isinstance(feature, str) or callable(feature):
        return facts.Value(feature)
    if not isinstance(feature, Measure):
        raise OutwitError(
            f'A feature is a measure, such as eqs.Distance("player"), a board key or a function, not {feature!r:.80}.'
        )
    return feature


def feature_rows(
    features: Sequence[Criterion], candidates: Context, situation: Situation, unit: float
) -> Floats | None:
    """(candidates, features), with lengths divided by `unit`. None if a feature has no value."""
    rows = np.empty((len(candidates.points), len(features)))
    for column, feature in enumerate(features):
        if not feature.has_value(situation) or not len(raw := feature.raw(candidates, situation)):
            return None
        rows[:, column] = in_units(feature, feature.combined(raw), unit)
    return rows


def in_units(feature: Criterion, values: Floats, unit: float) -> Floats:
    return values / unit if unit != 1 and feature.measure.is_length else values


def to_json(measure: Measure, unit: float) -> dict[str, Any] | None:
    """With its lengths divided by `unit`. None if it holds code or geometry, which a model's user must pass in."""
    if type(measure) not in _STORABLE.values():
        return None
    stored: dict[str, Any] = {"measure": type(measure).__name__}
    settings = {name: getattr(measure, name) for name in measure.context_fields} | settings_of(measure)
    for name, value in settings.items():
        if name in ("_filter", "_preference", "_name") or value is None or value is NO_DEFAULT:
            continue
        if not isinstance(value, Tagged | LastKnown | str | int | float):
            return None
        if isinstance(value, Tagged):
            stored[name.lstrip("_")] = {"tag": value.tag}
        elif isinstance(value, LastKnown):
            stored[name.lstrip("_")] = {"last_known": value.key}
        elif value != math.inf:
            stored[name.lstrip("_")] = float(value) / unit if name in _lengths_of(measure) else value
    return stored


def from_json(stored: dict[str, Any], unit: float) -> Measure:
    """The measure that `to_json` stored, with its lengths multiplied by `unit`."""
    try:
        settings: dict[str, Any] = {
            f"_{name}" if name in ("at", "combine", "otherwise") else name: _setting(value)
            for name, value in stored.items()
        }
        measure = _STORABLE[settings.pop("measure")](**settings)
        lengths = [name for name in _lengths_of(measure) if name in settings]
        return replace(measure, **{name: settings[name] * unit for name in lengths})
    except (KeyError, TypeError, AttributeError):
        raise OutwitError(f"The model's feature {stored} is unknown to this Outwit. Upgrade Outwit.") from None


def _setting(stored: Any) -> Any:
    if not isinstance(stored, dict):
        return stored
    return LastKnown(stored["last_known"]) if "last_known" in stored else Tagged(**stored)


def _lengths_of(measure: Measure) -> tuple[str, ...]:
    return (*rules_of(measure).length_fields, *(["_otherwise"] if measure.is_length else []))
