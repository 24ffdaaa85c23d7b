"""How kernels are compiled.

Kernels allocate nothing: their callers pass in every array. That lets them skip reference counting, which
would otherwise cost more than the arithmetic in a tight loop.

numba checks its cache against the kernel's own file only. After editing a kernel that another file calls,
delete the `*.nbi` files; `make` does so by itself.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

F = TypeVar("F", bound=Callable[..., Any])

_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: F) -> F:
    """A compiled function that Python calls, cached on disk."""
    return cast(F, numba.njit(cache=True, **_OPTIONS)(function))


def step(function: F) -> F:
    """A compiled function that only kernels call."""
    return cast(F, numba.njit(no_cpython_wrapper=True, **_OPTIONS)(function))


def inlined(function: F) -> F:
    """A step in a hot loop, where passing its many arrays would cost more than its work."""
    return cast(F, numba.njit(no_cpython_wrapper=True, forceinline=True, **_OPTIONS)(function))
