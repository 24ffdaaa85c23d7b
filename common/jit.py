"""How kernels are compiled.

Kernels allocate nothing: their callers pass in every array. That lets them skip reference counting, which
would otherwise cost more than the arithmetic in a tight loop.
"""

import functools
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np

from .compiling import Compiler
from .kernel_cache import KernelCache

F = TypeVar("F", bound=Callable[..., Any])

as_index = cast(Callable[[Any], int], np.int64)
"""Keeps every index one type, so that no function is compiled twice."""

_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True, "pipeline_class": Compiler}


def kernel(function: F) -> F:
    """A compiled function that Python calls, cached on disk."""
    return _cached(function, nogil=False)


def unlocked_kernel(function: F) -> F:
    """A kernel that lets other threads run. Each thread must bring its own scratch arrays."""
    return _cached(function, nogil=True)


def step(function: F) -> F:
    """A compiled function that only kernels call."""
    return cast(F, numba.njit(forceinline=False, no_cpython_wrapper=True, **_OPTIONS)(function))


def inlined(function: F) -> F:
    """A step in a hot loop, where passing its many arrays would cost more than its work."""
    return cast(F, numba.njit(forceinline=True, no_cpython_wrapper=True, **_OPTIONS)(function))


@functools.cache
def unchecked(compiled: F) -> F:
    """A kernel that has been called in just one form, less the look at the type of each argument.

    That look can take longer than a small task. The caller must keep to the types, though a number may be of any.
    """
    (only,) = cast(Any, compiled).overloads.values()
    return only.entry_point


def _cached(function: F, nogil: bool) -> F:
    compiled: Any = numba.njit(nogil=nogil, forceinline=False, **_OPTIONS)(function)
    compiled._cache = KernelCache(function)
    return compiled
