"""Keeping compiled kernels on disk, and in the bundle of a frozen game.

numba's own cache checks only the file that a kernel is in, so it would go on running the old machine code of what that
calls. It also fails at import where nothing is writable, and knows a frozen game's files by the working folder.
"""

import contextlib
import functools
import hashlib
import logging
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
from numba.core import caching
from numba.core.dispatcher import Dispatcher
from numba.core.runtime import rtsys

from .bytecode import names_in

BUNDLE_VARIABLE = "OUTWIT_KERNEL_BUNDLE"
"""Names the folder to compile into, while a bundle is being made."""
BUNDLE = "outwit/kernels"
"""Where that folder lies in a frozen game."""

_IS_FROZEN = getattr(sys, "frozen", False)
_COMPILER_FILES = "jit.py", "compiling.py", "lowering.py", "intrinsics.py"
_CONSTANTS = bool, int, float, str, tuple, np.generic, np.dtype


class KernelCache(caching.NullCache):
    """It touches no file until its kernel is first called, by when all that the kernel calls has been defined."""

    def __init__(self, function: Any) -> None:
        self._function = function

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        # Left to itself, numba would first import all that it needs to compile, which is a quarter of a warm start.
        context = target_context.subtarget(refresh=lambda: rtsys.initialize(target_context))
        for cache in self._caches:
            try:
                if (found := cache.load_overload(sig, context)) is not None:
                    return found
            except Exception:  # A damaged cache only costs the time to compile.
                with contextlib.suppress(OSError):
                    cache.flush()
        _announce()
        return None

    def save_overload(self, sig: Any, cres: Any) -> None:
        for cache in self._caches[1:] if _IS_FROZEN else self._caches:
            with contextlib.suppress(OSError):
                cache.save_overload(sig, cres)

    @functools.cached_property
    def _caches(self) -> list[Any]:
        """In a frozen game the bundle comes first, and is only read."""
        if os.environ.get(BUNDLE_VARIABLE):
            return [_BundleCache(self._function)]
        caches: list[Any] = [_BundleCache(self._function)] if _IS_FROZEN else []
        with contextlib.suppress(RuntimeError):  # There is nowhere to write.
            caches.append(_Cache(self._function))
        return caches


class _Cache(caching.FunctionCache):
    def __init__(self, py_func: Any) -> None:
        super().__init__(py_func)
        if not _IS_FROZEN:
            self._cache_file = caching.IndexDataCacheFile(self.cache_path, self._impl.filename_base, digest(py_func))


class _BundleLocator(caching.InTreeCacheLocator):
    @classmethod
    def from_function(cls, py_func: Any, py_file: str) -> Any:
        return cls(py_func, py_file)

    def __init__(self, py_func: Any, py_file: str) -> None:
        super().__init__(py_func, py_file)
        folder = os.environ.get(BUNDLE_VARIABLE) or Path(__file__).parents[2] / BUNDLE
        self._cache_path = str(Path(folder, py_func.__module__))

    def get_source_stamp(self) -> Any:
        return None


class _BundleImplementation(caching.CompileResultCacheImpl):
    _locator_classes = (_BundleLocator,)


class _BundleCache(caching.FunctionCache):
    """Its code is for the plainest processor of the platform, so it is used whichever this one is."""

    _impl_class = _BundleImplementation

    def _index_key(self, sig: Any, codegen: Any) -> Any:
        return sig


def digest(function: Any) -> str:
    """Of the source files of a kernel and of all that it calls, and of the constants that they take from elsewhere."""
    functions = [function]
    facts = {_digest_of_file(str(Path(__file__).with_name(name))) for name in _COMPILER_FILES}
    for each in functions:
        facts.add(_digest_of_file(each.__code__.co_filename))
        for name, value in _globals_of(each):
            if isinstance(value, Dispatcher) and value.py_func not in functions:
                functions.append(value.py_func)
            elif isinstance(value, np.ndarray):
                facts.add(f"{each.__module__}.{name} {value.tolist()}")
            elif isinstance(value, _CONSTANTS):
                facts.add(f"{each.__module__}.{name} {value!r}")
    return hashlib.sha256(repr(sorted(facts)).encode()).hexdigest()


def _globals_of(function: Any) -> Iterator[tuple[str, Any]]:
    """Also what it may reach as `module.name`."""
    names = names_in(function.__code__)
    for name in names & function.__globals__.keys():
        yield name, (value := function.__globals__[name])
        if isinstance(value, ModuleType) and value.__name__.startswith("outwit."):
            yield from ((f"{name}.{each}", vars(value)[each]) for each in names & vars(value).keys())


@functools.cache
def _digest_of_file(path: str) -> str:
    return hashlib.sha256(Path(path).read_bytes()).hexdigest()


@functools.cache
def _announce() -> None:
    """A person at a terminal would take the silence for a hang. Elsewhere it is no cause for alarm."""
    level = logging.WARNING if sys.stderr and sys.stderr.isatty() else logging.INFO
    message = "Outwit is compiling the kernels that this game uses. That may take half a minute, on the first run only."
    logging.getLogger("outwit").log(level, message)
