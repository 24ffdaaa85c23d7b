"""Checks that turn what a caller passed into the plain values that the engine works with."""

import contextlib
import dataclasses
import functools
import inspect
import math
from collections.abc import Callable, Collection
from typing import Annotated, Any, TypeAlias, TypeVar, Union, get_args, get_origin

import numpy as np
from numpy.typing import NDArray

from .errors import OutwitError, listing

Point: TypeAlias = tuple[Any, ...]
"""(x, y), or on a level with floors (x, y, height)."""
Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.int32]
Bools: TypeAlias = NDArray[np.bool_]

T = TypeVar("T")
_PLAIN = (float, int)


def as_point(value: Any, what: str = "A position") -> Point:
    """Any 2-sequence of finite numbers, as a pair of floats."""
    try:
        x, y = value
        if math.isfinite(x) and math.isfinite(y):
            return float(x), float(y)
    except (TypeError, ValueError):
        pass
    raise OutwitError(f"{what} must be two finite numbers (x, y), not {value!r:.80}.")


def as_position(value: Any, what: str = "A position", axes: int | None = None) -> Point:
    """As `as_point`; with 3 `axes`, a triple; and with None, either."""
    try:
        if axes == 2 or (axes is None and len(value) == 2):
            x, y = value
            if math.isfinite(x) and math.isfinite(y):
                return float(x), float(y)
        elif axes != 2 and len(value) == 3:
            x, y, height = value
            if math.isfinite(x) and math.isfinite(y) and math.isfinite(height):
                return float(x), float(y), float(height)
    except (TypeError, ValueError):
        pass
    if axes != 3:
        return as_point(value, what)
    raise OutwitError(
        f"{what} must be three finite numbers (x, y, height) on a level with floors, or (x, y, z) on a mesh, "
        f"not {value!r:.80}."
    )


def as_points(value: Any, what: str = "Points", axes: int = 2) -> Floats:
    """Finite points of shape (..., axes), in the one memory layout that the kernels are compiled for."""
    try:
        points = np.array(value, dtype=np.float64, order="C")
    except (TypeError, ValueError):
        points = np.empty(())
    if points.shape == (0,):
        return points.reshape(0, axes)
    if points.shape[-1:] != (axes,) or not np.isfinite(points).all():
        wanted = "pairs of finite numbers (x, y)" if axes == 2 else "triples of finite numbers (x, y, height)"
        raise OutwitError(f"{what} must be {wanted}, not {value!r:.80}.")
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
    if type(value) in _PLAIN and low <= value and math.isfinite(value):
        return float(value)
    result = number(value, what, low)
    if math.isinf(result):
        raise OutwitError(f"{what} must be finite, not {result}.")
    return result


def positive(value: Any, what: str) -> float:
    """A finite number above zero."""
    if type(value) in _PLAIN and 0 < value < math.inf:
        return float(value)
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


@dataclasses.dataclass(frozen=True)
class Range:
    """The values that a dataclass field may have, both ends included, as in `Annotated[float, Range(0, 1)]`.

    An `int` field must also be whole, and `Annotated[...] | None` may be None.
    """

    low: float = -math.inf
    high: float | None = None
    """By default any finite number. `math.inf` admits infinity too."""
    above_zero: bool = dataclasses.field(default=False, kw_only=True)


Finite: TypeAlias = Annotated[float, Range()]
Positive: TypeAlias = Annotated[float, Range(above_zero=True)]
NonNegative: TypeAlias = Annotated[float, Range(0)]
Share: TypeAlias = Annotated[float, Range(0, 1)]
Count: TypeAlias = Annotated[int, Range(0)]
PositiveCount: TypeAlias = Annotated[int, Range(1)]


def check_fields(settings: Any, naming: str = "{}") -> dict[str, Any]:
    """Check each field of a dataclass that has a `Range`, and return their plain values. No field is changed.

    Args:
        naming: What an error calls a field, with `{}` for its name.
    """
    return {
        name: check(getattr(settings, name), naming.replace("{}", name, 1))
        for name, check in _field_checks(type(settings)).items()
    }


@functools.cache
def _field_checks(kind: Any) -> dict[str, Callable[[Any, str], Any]]:
    """A subclass that only gives a field another default keeps the range of its base."""
    checks = {}
    for base in reversed(kind.__mro__):
        # A user's subclass may name types that are imported only for a type checker.
        with contextlib.suppress(NameError):
            hints = inspect.get_annotations(base, eval_str=True)
            checks |= {name: check for name, hint in hints.items() if (check := _check_for(hint))}
    return checks


def _check_for(hint: Any) -> Callable[[Any, str], Any] | None:
    choices = [each for each in get_args(hint) if each is not type(None)]
    is_optional = get_origin(hint) is Union and len(choices) == 1
    if is_optional:
        hint = choices[0]
    for mark in getattr(hint, "__metadata__", ()):
        if isinstance(mark, Range):
            check = functools.partial(_in_range, mark, get_args(hint)[0] is int)
            return functools.partial(_unless_none, check) if is_optional else check
    return None


def _unless_none(check: Callable[[Any, str], Any], value: Any, what: str) -> Any:
    return None if value is None else check(value, what)


def _in_range(limits: Range, is_whole: bool, value: Any, what: str) -> float:
    result = finite(value, what, limits.low) if limits.high is None else number(value, what, limits.low, limits.high)
    if limits.above_zero and result <= 0:
        raise OutwitError(f"{what} must be above zero, not {result:g}.")
    if is_whole and not result.is_integer():
        raise OutwitError(f"{what} must be a whole number, not {value!r}.")
    return int(value) if is_whole else result
