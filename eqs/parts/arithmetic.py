"""The arithmetic of scoring. On a few hundred candidates, one compiled loop beats six numpy calls."""

import functools
import math
from typing import Any

import numpy as np

from ...common.checks import Floats
from ...common.jit import kernel, step

# Shares of a total are rounded to multiples of 2 ** -52. Such sums are exact, so their order cannot matter.
_GRAIN = 2.0**52
# Values this close, relative to their size, differ by rounding alone, which scaling must not blow up.
_TIE = 1e-12

HIGH, LOW, NEAR = range(3)
NO_ENDS = np.zeros(0, np.int64)


@kernel
def distances(origins: Floats, points: Floats, ends: Any, out: Floats) -> None:
    """With no `ends`, from each origin to all points. Otherwise, from origin k to those from `ends[k]` to the next."""
    for k in range(len(origins)):
        row, first, end = (0, ends[k], ends[k + 1]) if len(ends) else (k, 0, len(points))
        own, found, x, y = points[first:end], out[row, first:end], origins[k, 0], origins[k, 1]
        for i in range(len(own)):
            rise = own[i, 2] - origins[k, 2] if points.shape[1] == 3 else 0.0
            found[i] = math.sqrt((own[i, 0] - x) ** 2 + (own[i, 1] - y) ** 2 + rise**2)


@kernel
def has_nan(raw: Floats) -> bool:
    found = False
    for k in range(raw.shape[0]):
        for i in range(raw.shape[1]):
            found |= math.isnan(raw[k, i])
    return found


@kernel
def passing(raw: Floats, low: float, high: float, needed: int, out: Any) -> int:
    """List the columns in which at least `needed` values are within bounds, and count them."""
    count = 0
    for i in range(raw.shape[1]):
        inside = 0
        for k in range(raw.shape[0]):
            inside += low <= raw[k, i] <= high
        out[count] = i
        count += inside >= needed
    return count


@kernel
def scale_each(values: Floats, ends: Any, mode: int, target: float, low: float, high: float, out: Floats) -> None:
    """As `scale`, for each stretch of values between two of `ends`."""
    for k in range(len(ends) - 1):
        scale(values[ends[k] : ends[k + 1]], mode, target, low, high, out[ends[k] : ends[k + 1]])


@step
def scale(values: Floats, mode: int, target: float, low: float, high: float, out: Floats) -> None:
    """Scores from 0 to 1, between fixed bounds or, if `low` is NaN, between the worst and best value."""
    sign = -1.0 if mode == LOW else 1.0
    worst, best = math.inf, -math.inf
    for i in range(len(values)):
        merit = out[i] = -abs(values[i] - target) if mode == NEAR else sign * values[i]
        worst = merit if -math.inf < merit < worst else worst
        best = merit if best < merit < math.inf else best
    size = max(abs(worst), abs(best)) + abs(target)
    if not math.isnan(low):
        size = 0.0
        if mode == NEAR:
            worst, best = -max(abs(high - target), abs(target - low)), 0.0
        else:
            worst, best = min(sign * low, sign * high), max(sign * low, sign * high)
    if best - worst > _TIE * size:
        for i in range(len(values)):
            out[i] = min(max((out[i] - worst) / (best - worst), 0.0), 1.0)
    else:
        tied = 1.0
        for merit in out:
            tied = 0.5 if merit == math.inf else tied
        for i in range(len(values)):
            out[i] = 0.0 if out[i] == -math.inf else 1.0 if out[i] == math.inf else tied


@kernel
def add_share(scores: Floats, share: float, totals: Floats) -> None:
    for i in range(len(scores)):
        totals[i] = min(totals[i] + np.rint(scores[i] * share * _GRAIN) / _GRAIN, 1.0)


@functools.cache
def compile_kernels() -> None:
    """Run each kernel once, so that no frame waits for the compiler."""
    row, table = np.zeros(1), np.zeros((1, 2))
    distances(table, table, NO_ENDS, table)
    passing(table, 0.0, 1.0, 1, np.empty(2, np.int64))
    has_nan(table)
    scale_each(row, NO_ENDS, HIGH, 0.0, 0.0, 1.0, row)
    add_share(row, 1.0, row)
