"""A query's arrays as few bytes. tools/inspector/packed.js reads them, and docs/inspector.md has the layout.

Most numbers can be worked out again: a length is often the straight distance, and a score follows from its value.
So each column is held against such a guess, and only what differs is stored.
"""

import math
from collections.abc import Callable
from typing import Any, cast

import numpy as np

from ...common.checks import Floats
from ...common.jit import inlined, kernel, step
from ...eqs.parts.arithmetic import scale

GUESSED, ZERO, ONE, INFINITE, SHORT, FLOAT = range(6)
_LONGEST_RUN = 32
_FACTORS = 10.0 ** np.arange(6, -1, -1)
_place = cast(Callable[[Any], int], np.uint64)
"""An index without a sign needs no check for one that counts from the end."""
# A guess stands for a number if they are about as close as 32 bits would have been.
_VALUE_SLACK, _SCORE_SLACK, _SMALL_SCORE_SLACK = 1e-6, 5e-7, 1e-4

COUNT, AXES, SURVIVORS, WITHIN, _FIRST_TEST = range(5)
"""The sizes of a run. WITHIN is NaN unless the pick was drawn from those that are so near the best."""
_MEASURED, _KEPT, _HAS_START, _SIZES_PER_TEST = range(4)
"""Those of each test follow. _KEPT is -1 if it dropped none. It has a start if it measures a length from one point."""
_MODE, _TARGET, _LOW, _HIGH, _IS_CURVED, PER_TEST = range(6)
"""A test's row in a plan. _MODE is -1 if it does not score."""


@kernel
def pack(plan: Floats, given: Floats, work: Floats, out: Any, floats: Any, pattern: Any, at: int) -> int:
    """Write to `out` from `at` on, and return the end. Both are multiples of 4, and `floats` is a view of `out`.

    `given` has the sizes, the points, whom each filter kept, each test's start, values and scores, and for a draw the
    totals. `work` has room for three numbers per candidate. `pattern` is where in `floats` the latest offsets
    of points are, which are not written again.
    """
    count, axes, survivors, within = int(given[COUNT]), int(given[AXES]), int(given[SURVIVORS]), given[WITHIN]
    sizes = given[_FIRST_TEST : _FIRST_TEST + _SIZES_PER_TEST * len(plan)]
    points = given[_FIRST_TEST + len(sizes) :][: axes * count]
    rest, read = given[_FIRST_TEST + len(sizes) + len(points) :], 0
    everyone, guesses, other = work[:count], work[count : 2 * count], work[2 * count : 3 * count]
    for i in range(count):
        everyone[i] = i

    first_word = at // 4
    for i in range(_FIRST_TEST + len(sizes)):
        floats[at // 4], at = given[i], at + 4
    offsets = floats[at // 4 :][: len(points)]
    for axis in range(axes if count else 0):
        first = points[axis]
        for i in range(count):
            offsets[_place(axes * i + axis)] = points[_place(axes * i + axis)] - first
    differences = abs(len(points) - (pattern[1] - pattern[0]))
    latest = floats[pattern[0] : pattern[1]]
    for i in range(0 if differences else len(points)):
        differences += offsets[i] != latest[i]
    if differences or not count:
        pattern[0], pattern[1], at = at // 4, at // 4 + len(points), at + 4 * len(points)
    else:
        offsets, floats[first_word + AXES] = latest, -axes
    # The first point, as a sum of two floats.
    for axis in range(axes if count else 0):
        at = _put_float(points[axis] - np.float32(points[axis]), out, _put_float(points[axis], out, at))
    for test in range(0, len(sizes), _SIZES_PER_TEST):
        if sizes[test + _KEPT] >= 0:
            other[:] = 0
            for index in rest[read : read + int(sizes[test + _KEPT])]:
                other[_place(index)] = 1
            read, at = read + int(sizes[test + _KEPT]), _put_flags(other, out, at)

    start = _start_of_group(survivors, sizes)
    alive = everyone if start < 0 else rest[start : start + survivors]
    for test in range(len(plan)):
        rules, size = plan[test], int(sizes[_SIZES_PER_TEST * test + _MEASURED])
        start = _start_of_group(size, sizes)
        measured = everyone if start < 0 else rest[start : start + size]
        if sizes[_SIZES_PER_TEST * test + _HAS_START]:
            at = _guess_lengths(rest[read : read + axes], points, offsets, measured, guesses, out, at) if size else at
            read += axes
        else:
            guesses[:size] = math.nan
        gives_scores = rules[_MODE] >= 0 and not rules[_IS_CURVED]
        at = _put_column(rest[read : read + size], guesses, math.inf, _VALUE_SLACK, not gives_scores, out, at)
        read += size
        if rules[_MODE] < 0:
            continue
        if gives_scores:
            _keep_survivors(guesses, measured, alive)
            scale(guesses[:survivors], int(rules[_MODE]), rules[_TARGET], rules[_LOW], rules[_HIGH], other[:survivors])
        else:
            other[:] = math.nan
        at = _put_column(rest[read : read + survivors], other, _SCORE_SLACK, _SMALL_SCORE_SLACK, False, out, at)
        read += survivors

    if not math.isnan(within):
        at = _put_draw(rest[read : read + survivors], within, other[:survivors], out, at)
    while at % 4:
        out[at], at = 0, at + 1
    return at


@step
def _start_of_group(size: int, sizes: Floats) -> int:
    """Each filter that drops any leaves fewer, so a number of candidates says who they are. -1 stands for all."""
    start = 0
    for test in range(0, len(sizes), _SIZES_PER_TEST):
        if sizes[test + _KEPT] == size:
            return start
        start += max(int(sizes[test + _KEPT]), 0)
    return -1


@step
def _put_draw(totals: Floats, within: float, flags: Floats, out: Any, at: int) -> int:
    """Scores that were worked out again could fall on the other side of the edge."""
    best = -math.inf
    for total in totals:
        best = total if total > best else best
    for k in range(len(totals)):
        flags[k] = totals[k] >= best - within
    return _put_flags(flags, out, at)


@step
def _guess_lengths(
    start: Floats, points: Floats, offsets: Floats, measured: Floats, guesses: Floats, out: Any, at: int
) -> int:
    axes = len(start)
    x, y = np.float64(np.float32(start[0] - points[0])), np.float64(np.float32(start[1] - points[1]))
    z = np.float64(np.float32(start[2] - points[2])) if axes == 3 else 0.0
    for k in range(len(measured)):
        i = axes * int(measured[k])
        rise = offsets[_place(i + 2)] - z if axes == 3 else 0.0
        guesses[k] = (offsets[_place(i)] - x) ** 2 + (offsets[_place(i + 1)] - y) ** 2 + rise**2
    for k in range(len(measured)):
        guesses[k] = math.sqrt(guesses[k])
    at = _put_float(y, out, _put_float(x, out, at))
    return _put_float(z, out, at) if axes == 3 else at


@step
def _keep_survivors(values: Floats, measured: Floats, alive: Floats) -> None:
    """Move theirs to the front."""
    kept = 0
    for k in range(len(measured) if len(alive) < len(measured) else 0):
        if kept < len(alive) and measured[k] == alive[kept]:
            values[kept], kept = values[k], kept + 1


@step
def _put_column(values: Floats, guesses: Floats, slack: float, share: float, may_round: bool, out: Any, at: int) -> int:
    """Unless they may be rounded, `guesses` end up as the values that will be read."""
    # This loop has no branch, so it takes several numbers at a time, and most columns need no other.
    right = 0
    for i in range(len(values)):
        right += _is_close(values[i], guesses[i], slack, share)
    if right == len(values):
        return _put_runs(GUESSED, right, out, at)
    before, head, length = -1, 0, 0
    for i in range(len(values)):
        value, kind = values[i], FLOAT
        if _is_close(value, guesses[i], slack, share):
            kind = GUESSED
        else:
            guesses[i] = np.float32(value)
            if value == 0 or value == 1 or value == math.inf:
                kind = ZERO if value == 0 else ONE if value == 1 else INFINITE
            elif may_round and 1e-3 <= value < 9999:
                kind = SHORT
        if kind != before or length == _LONGEST_RUN:
            before, head, length, at = kind, at, 0, at + 1
        out[_place(head)], length = kind * _LONGEST_RUN + length, length + 1
        if kind >= SHORT:
            at = _put_short(value, out, at) if kind == SHORT else _put_float(value, out, at)
    return at


@step
def _put_flags(flags: Floats, out: Any, at: int) -> int:
    first = 0
    for i in range(len(flags)):
        if i + 1 == len(flags) or flags[_place(i + 1)] != flags[i]:
            first, at = i + 1, _put_runs(ONE if flags[i] else ZERO, i + 1 - first, out, at)
    return at


@inlined
def _is_close(value: float, guess: float, slack: float, share: float) -> bool:
    return (abs(value - guess) < slack) & (abs(value - guess) <= share * abs(guess))


@inlined
def _put_runs(kind: int, count: int, out: Any, at: int) -> int:
    while count > 0:
        out[_place(at)] = kind * _LONGEST_RUN + min(count, _LONGEST_RUN) - 1
        count, at = count - _LONGEST_RUN, at + 1
    return at


@inlined
def _put_short(value: float, out: Any, at: int) -> int:
    """The place among all numbers of four significant digits, from 0.001 on. That is all that a page shows."""
    decade = 0
    for limit in (0.01, 0.1, 1.0, 10.0, 100.0, 1000.0):
        decade += value >= limit
    code = 9000 * decade + int(np.rint(value * _FACTORS[_place(decade)])) - 1000
    out[_place(at)], out[_place(at + 1)] = code & 255, code >> 8
    return at + 2


@inlined
def _put_float(value: float, out: Any, at: int) -> int:
    bits = np.float32(value).view(np.uint32)
    for k in range(4):
        out[_place(at + k)] = (bits >> (8 * k)) & 255
    return at + 4
