"""Checks that turn what a caller passed into the plain values that the engine works with."""

import math
from collections.abc import Collection
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from .errors import OutwitError, listing

Point: TypeAlias = tuple[float, float]
Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.int32]
Bools: TypeAlias = NDArray[np.bool_]

T = TypeVar("T")


def as_point(value: Any, what: str = "A position") -> Point:
    """Any 2-sequence of finite numbers, as a pair of floats."""
    try:
        x, y = value
        if math.isfinite(x) and math.isfinite(y):
            return float(x), float(y)
    except (TypeError, ValueError):
        pass
    raise OutwitError(f"{what} must be two finite numbers (x, y), not {value!r:.80}.")


def as_points(value: Any, what: str = "Points") -> Floats:
    """Finite points of shape (..., 2), in the one memory layout that the kernels are compiled for."""
    try:
        points = np.array(value, dtype=np.float64, order="C")
    except (TypeError, ValueError):
        points = np.empty(())
    if points.shape == (0,):
        return points.reshape(0, 2)
    if points.shape[-1:] != (2,) or not np.isfinite(points).all():
        raise OutwitError(f"{what} must be pairs of finite numbers (x, y), not {value!r:.80}.")
    return points


def number(value: Any, what: str, low: float = -math.inf, high: float = math.inf) -> float:
    """A number from `low` to `high`. NaN is never one; an infinity is, if the range reaches it."""
    try:
        if low <= value <= high:
            return float(value)
    except (TypeError, ValueError):
        pass
    wanted = f" of at least {low:g}" if low > -math.inf else ""
    if high < math.inf:
        wanted = f" from {low:g} to {high:g}"
    raise OutwitError(f"{what} must be a number{wanted}, not {value!r:.80}.")


def finite(value: Any, what: str, low: float = -math.inf) -> float:
    """A finite number of at least `low`."""
    result = number(value, what, low)
    if math.isinf(result):
        raise OutwitError(f"{what} must be finite, not {result}.")
    return result


def positive(value: Any, what: str) -> float:
    """A finite number above zero."""
    result = finite(value, what)
    if result <= 0:
        raise OutwitError(f"{what} must be above zero, not {result:g}.")
    return result


def whole(value: Any, what: str, low: int = 0) -> int:
    """A whole number of at least `low`."""
    if finite(value, what, low) != int(value):
        raise OutwitError(f"{what} must be a whole number, not {value!r}.")
    return int(value)


def one_of(value: T, what: str, choices: Collection[Any]) -> T:
    """`value`, if it is among the choices."""
    if value not in choices:
        raise OutwitError(f"{what} must be one of {listing(choices)}, not {value!r:.80}.")
    return value
