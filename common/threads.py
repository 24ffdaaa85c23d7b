"""Sharing work among threads. It pays only for work in kernels and models, which let go of Python's lock."""

import functools
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")


def spread(function: Callable[[T], object], parts: Sequence[T], threads: int) -> None:
    """Call a function for each part, on this thread and up to `threads - 1` others, and wait for them all."""

    def take_turns(first: int) -> None:
        for part in parts[first::threads]:
            function(part)

    others = [_pool(threads - 1, os.getpid()).submit(take_turns, first) for first in range(1, min(threads, len(parts)))]
    take_turns(0)
    for each in others:
        each.result()


@functools.cache
def _pool(size: int, process: int) -> ThreadPoolExecutor:
    """Worlds share these. A forked process has none of its parent's threads, so it needs its own."""
    return ThreadPoolExecutor(size, "outwit")
