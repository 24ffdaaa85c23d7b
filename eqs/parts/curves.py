"""Curves that reshape a score from 0..1 to 0..1."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, TypeAlias

import numpy as np

from ...common.checks import Floats, as_points, number, one_of, positive
from ...common.errors import OutwitError
from .part import Number, Part

Curve: TypeAlias = Literal["linear", "square", "sqrt", "logistic"] | Callable[[Floats], Any]


@dataclass(frozen=True, eq=False)
class Logistic(Part):
    """An S from (0, 0) to (1, 1), steepest at `middle`."""

    steepness: Number = 10.0
    middle: Number = 0.5
    _checks: ClassVar = {"steepness": positive, "middle": functools.partial(number, low=0, high=1)}

    def __call__(self, scores: Floats) -> Floats:
        low, high, values = (np.tanh((x - self.middle) * self.steepness / 2) for x in (0, 1, scores))
        return (values - low) / (high - low)


@dataclass(frozen=True, eq=False)
class Piecewise(Part):
    """Straight lines through (x, y) points, with x rising and both from 0 to 1."""

    points: Any

    def __post_init__(self) -> None:
        points = as_points(self.points, "A piecewise curve")
        if points.ndim != 2 or len(points) < 2 or np.abs(points - 0.5).max() > 0.5 or np.diff(points[:, 0]).min() <= 0:
            raise OutwitError("A piecewise curve needs two or more (x, y) points from 0 to 1, with x rising.")
        object.__setattr__(self, "points", points)

    def __call__(self, scores: Floats) -> Floats:
        return np.interp(scores, *self.points.T)


_NAMED = {"linear": None, "square": np.square, "sqrt": np.sqrt, "logistic": Logistic()}


def as_function(curve: Curve | None) -> Callable[[Floats], Any] | None:
    """None stands for the straight line."""
    return curve if curve is None or callable(curve) else _NAMED[one_of(curve, "A curve's name", _NAMED)]


def is_built_in(curve: Curve | None) -> bool:
    """Those reshape each score by itself, which a game's own function may not."""
    return not callable(curve) or type(curve) in (Logistic, Piecewise)
