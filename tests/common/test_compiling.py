"""Our shorter way through numba's compiler, against plain Python."""

import gc
import math

import numpy as np
import pytest

from outwit.common.intrinsics import items_of, usually
from outwit.common.jit import inlined, kernel, step, unchecked

PAIR = np.dtype([("weight", "f8"), ("next", "i4")])


def last_but(table, skipped):
    if skipped > len(table):
        raise IndexError("too many")
    skipped += 1
    return table[-skipped, -1], table[np.uint32(0), 1]


def mixed(table, pairs, flags, number, out):
    a, b = last_but(table, number)
    out[0], out[1], out[-1] = min(a, b, number), max(math.nan, a), max(1.5, math.nan, b)
    out[2] = int(-2.7) + min(-number, number) + int(max(np.uint8(200), np.uint8(number)) > 100)
    flags[number] = not flags[-1]
    table[1, -2] = weight_after(pairs, number)


def weight_after(pairs, first):
    return pairs[pairs[first]["next"]]["weight"]


@inlined
def compiled_weight_after(pairs, first):
    items = items_of(pairs)
    return items[items[first].next].weight if usually(first >= 0) else 0.0


def arguments(number):
    pairs = np.array([(5.0, 1), (7.0, 0)], PAIR)
    return np.arange(6, dtype=np.int32).reshape(2, 3), pairs, np.zeros(3, np.bool_), number, np.zeros(4)


@pytest.fixture(scope="module")
def compiled():
    steps = {"last_but": step(last_but), "weight_after": compiled_weight_after}
    return kernel(type(mixed)(mixed.__code__, globals() | steps))


@pytest.mark.parametrize("number", [0, 1])
def test_a_kernel_indexes_calls_and_compares_as_python_does(compiled, number):
    expected, found, found_unchecked = arguments(number), arguments(number), arguments(number)
    mixed(*expected[:-1], out := [0.0] * 4)
    expected[-1][:] = out
    compiled(*found)
    unchecked(compiled)(*found_unchecked)
    np.testing.assert_equal((found, found_unchecked), (expected, expected))
    assert gc.isenabled()


def test_an_exception_in_a_step_reaches_python(compiled):
    with pytest.raises(IndexError, match="too many"):
        compiled(*arguments(3))
