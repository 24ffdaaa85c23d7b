"""How kernels are compiled.

Kernels allocate nothing: their callers pass in every array. That lets them skip reference counting, which
would otherwise cost more than the arithmetic in a tight loop.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np

from .kernel_cache import KernelCache

F = TypeVar("F", bound=Callable[..., Any])

as_index = cast(Callable[[Any], int], np.int64)
"""Keeps every index one type, so that no function is compiled twice."""

_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_INNER: dict[str, Any] = _OPTIONS | {"no_cpython_wrapper": True}


def kernel(function: F) -> F:
    """A compiled function that Python calls, cached on disk."""
    compiled: Any = numba.njit(**_OPTIONS)(function)
    compiled._cache = KernelCache(function)
    return compiled


def step(function: F) -> F:
    """A compiled function that only kernels call."""
    return cast(F, numba.njit(**_INNER)(function))


def merged(function: F) -> F:
    """A step with one caller. It is compiled as part of that, which saves compiling all that it calls once more."""
    return cast(F, numba.njit(inline="always", **_INNER)(function))


def inlined(function: F) -> F:
    """A step in a hot loop, where passing its many arrays would cost more than its work."""
    return cast(F, numba.njit(forceinline=True, **_INNER)(function))
