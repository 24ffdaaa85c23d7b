"""How kernels are compiled.

numba checks its cache against the kernel's own file only. After editing a kernel that another file calls,
delete the `*.nbi` files; `make` does so by itself.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

F = TypeVar("F", bound=Callable[..., Any])


def kernel(function: F) -> F:
    """A compiled function that Python calls, cached on disk."""
    return cast(F, numba.njit(cache=True, error_model="numpy", no_cfunc_wrapper=True)(function))


def step(function: F) -> F:
    """A compiled function that only kernels call, and that allocates nothing.

    It skips reference counting, which would otherwise cost more than the arithmetic in a tight loop.
    """
    options = {"_nrt": False, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return cast(F, numba.njit(error_model="numpy", **options)(function))
