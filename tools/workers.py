"""Handing games to processes, or to any executor."""

import contextlib
import itertools
import multiprocessing
import os
import queue
import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Executor, Future, ProcessPoolExecutor
from typing import Any, TypeAlias

from ..common.checks import whole
from ..common.errors import OutwitError
from ..common.extras import require_extra

Jobs: TypeAlias = int | Executor
Play: TypeAlias = Callable[[int], Any]
Take: TypeAlias = Callable[[int, Any], None]

# Enough to keep a large cluster busy. Handing over every game at once would cost memory for each.
_IN_FLIGHT = 512
_IN_FLIGHT_PER_PROCESS = 8
_TRIES = 3
_LOST = (
    "The games could not be finished: the cluster's scheduler was lost, or they were cancelled. "
    "Check that the cluster or executor is running, and try again."
)


class Workers:
    """Whoever plays the games. Our own processes start when first needed, and serve every run until `close`."""

    def __init__(self, jobs: Jobs) -> None:
        self._jobs = jobs if isinstance(jobs, Executor) else whole(jobs, "The number of jobs", 1)
        self._pool: ProcessPoolExecutor | None = None

    def play(self, play: Play, seeds: list[int], take: Take) -> None:
        """Call `take(seed, play(seed))` for each seed, in the order that the games end."""
        if isinstance(self._jobs, Executor):
            _hand_out(play, seeds, take, self._jobs, _IN_FLIGHT)
        elif self._jobs > 1:
            self._play_in_processes(play, seeds, take, self._jobs)
        else:
            for seed in seeds:
                take(seed, play(seed))

    def close(self) -> None:
        pool, self._pool = self._pool, None
        if pool:
            pool.shutdown(cancel_futures=True)

    def _play_in_processes(self, play: Play, seeds: list[int], take: Take, count: int) -> None:
        left, deaths = dict.fromkeys(seeds), []

        def tick_off(seed: int, result: Any) -> None:
            del left[seed]
            take(seed, result)

        # loky's restarting pool replays no lost game, and shuts down any that the user's own program holds.
        while left:
            self._pool = self._pool or ProcessPoolExecutor(count, multiprocessing.get_context("spawn"), _become_worker)
            try:
                _hand_out(play, list(left), tick_off, self._pool, _IN_FLIGHT_PER_PROCESS * count)
            except BrokenExecutor:
                self.close()
                deaths.append(next(iter(left), None))
                if deaths.count(deaths[-1]) == _TRIES:
                    raise OutwitError(
                        f"A worker died {_TRIES} times, at or soon after the game with seed {deaths[-1]}. Play with "
                        'one job to see why. A script that starts jobs needs an `if __name__ == "__main__":` guard.'
                    ) from None


def _become_worker() -> None:
    """Ctrl-C reaches the workers too, which should just stop. So they should if the parent is killed."""

    def follow_the_parent() -> None:
        multiprocessing.parent_process().join()  # pyright: ignore[reportOptionalMemberAccess]
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_DFL)
    threading.Thread(target=follow_the_parent, daemon=True).start()


class _Cluster(Executor):
    """Dask's executor, and whether it still has a scheduler."""

    def __init__(self, client: Any) -> None:
        self._client, self._executor = client, client.get_executor(pure=False)

    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        return self._executor.submit(fn, *args, **kwargs)

    @property
    def is_lost(self) -> bool:
        return self._client.status != "running"


@contextlib.contextmanager
def cluster(address: str) -> Iterator[Executor]:
    """The Dask cluster whose scheduler is at an address."""
    require_extra("cluster", "distributed")
    from distributed import Client, KilledWorker

    try:
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise OutwitError(f"No Dask scheduler answers at {address} ({error}). Check the address.") from None
    with client:
        try:
            yield _Cluster(client)
        except KilledWorker:
            raise OutwitError("A game killed each worker that it was given to. Play with one job to see why.") from None


def _hand_out(play: Play, seeds: list[int], take: Take, pool: Executor, limit: int) -> None:
    waiting, flying, ended = iter(seeds), {}, queue.SimpleQueue()
    try:
        for _ in seeds:
            with _explaining_a_loss():
                for seed in itertools.islice(waiting, limit - len(flying)):
                    future = pool.submit(play, seed)
                    flying[future] = seed
                    future.add_done_callback(ended.put)
                future = _next(ended, pool)
                result = future.result()
            take(flying.pop(future), result)
    finally:
        finished = [future for future in flying if not future.cancel() and future.done()]
        for future in finished:
            if future.exception() is None:
                take(flying[future], future.result())


@contextlib.contextmanager
def _explaining_a_loss() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        # Dask's class goes by its name, since Dask may not be installed.
        if isinstance(error, CancelledError) or type(error).__name__ == "ClosedClientError":
            raise OutwitError(_LOST) from None
        raise


def _next(ended: "queue.SimpleQueue[Future[Any]]", pool: Executor) -> Future[Any]:
    while True:
        # On Windows, Ctrl-C does not break into a wait that has no time limit.
        with contextlib.suppress(queue.Empty):
            return ended.get(timeout=0.5)
        # Dask never ends a future whose result it was fetching when the scheduler went.
        if isinstance(pool, _Cluster) and pool.is_lost:
            raise OutwitError(_LOST)
