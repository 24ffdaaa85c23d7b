"""Handing games to processes, or to any executor."""

import contextlib
import itertools
import multiprocessing
import os
import queue
import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, ProcessPoolExecutor
from typing import Any, TypeAlias

from ..common.checks import whole
from ..common.errors import OutwitError
from ..common.extras import require_extra

Jobs: TypeAlias = int | Executor

# Enough to keep a large cluster busy. Handing over every game at once would cost memory for each.
_IN_FLIGHT = 512
_TRIES = 3


def _become_a_worker() -> None:
    """Ctrl-C reaches the workers too, which should just stop. So they should if the parent is killed."""

    def follow_the_parent() -> None:
        multiprocessing.parent_process().join()  # pyright: ignore[reportOptionalMemberAccess]
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_DFL)
    threading.Thread(target=follow_the_parent, daemon=True).start()


class _OwnPool(Executor):
    """Processes that start when first needed, and again after one has died."""

    def __init__(self, size: int) -> None:
        self.size = size
        self._pool: ProcessPoolExecutor | None = None

    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        if self._pool is None:
            self._pool = ProcessPoolExecutor(self.size, multiprocessing.get_context("spawn"), _become_a_worker)
        return self._pool.submit(fn, *args, **kwargs)

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = True) -> None:
        pool, self._pool = self._pool, None
        if pool is not None:
            pool.shutdown(wait, cancel_futures=cancel_futures)


@contextlib.contextmanager
def executor_for(jobs: Jobs) -> Iterator[Any]:
    """What to pass on as `jobs`, so that several runs share one set of processes."""
    if isinstance(jobs, Executor) or whole(jobs, "The number of jobs", 1) == 1:
        yield jobs
    else:
        with _OwnPool(int(jobs)) as pool:
            yield pool


@contextlib.contextmanager
def cluster(address: str) -> Iterator[Executor]:
    """The Dask cluster whose scheduler is at an address."""
    require_extra("cluster", "distributed")
    from distributed import Client

    try:
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise OutwitError(f"No Dask scheduler answers at {address} ({error}). Check the address.") from None
    with client:
        yield client.get_executor(pure=False)


def as_finished(play: Callable[[int], Any], seeds: list[int], jobs: Jobs, take: Callable[[int, Any], None]) -> None:
    """Call `take(seed, play(seed))` for each seed, in the order that the games end."""
    if not isinstance(jobs, Executor):
        for seed in seeds:
            take(seed, play(seed))
        return
    left, deaths = dict.fromkeys(seeds), []

    def tick_off(seed: int, result: Any) -> None:
        del left[seed]
        take(seed, result)

    while left:
        try:
            _hand_out(play, list(left), jobs, tick_off)
        except BrokenExecutor:
            if not isinstance(jobs, _OwnPool):
                raise
            jobs.shutdown()
            deaths.append(next(iter(left), None))
            if deaths.count(deaths[-1]) == _TRIES:
                raise OutwitError(
                    f"A worker died {_TRIES} times, at or soon after the game with seed {deaths[-1]}. Play with one "
                    'job to see why. A script that starts jobs needs an `if __name__ == "__main__":` guard.'
                ) from None


def _hand_out(play: Callable[[int], Any], seeds: list[int], pool: Executor, take: Callable[[int, Any], None]) -> None:
    waiting, flying, ended = iter(seeds), {}, queue.SimpleQueue()
    limit = 8 * pool.size if isinstance(pool, _OwnPool) else _IN_FLIGHT
    try:
        for _ in seeds:
            for seed in itertools.islice(waiting, limit - len(flying)):
                future = pool.submit(play, seed)
                flying[future] = seed
                future.add_done_callback(ended.put)
            future = _next(ended)
            take(flying.pop(future), future.result())
    finally:
        finished = [future for future in flying if not future.cancel() and future.done()]
        for future in finished:
            if future.exception() is None:
                take(flying[future], future.result())


def _next(ended: "queue.SimpleQueue[Future[Any]]") -> Future[Any]:
    while True:
        # On Windows, Ctrl-C does not break into a wait that has no time limit.
        with contextlib.suppress(queue.Empty):
            return ended.get(timeout=0.5)
