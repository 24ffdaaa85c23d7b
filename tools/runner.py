"""How a batch is run: who plays the games, who hears of the progress, and where finished games are kept."""

import contextlib
import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from ..common.errors import OutwitError
from ..common.files import FilePath
from .journal import Journal, identify
from .workers import Jobs, Workers

Progress = Callable[[float], object]


def as_json(result: Any) -> bytes:
    return json.dumps(result, default=_plain).encode()


def _plain(value: Any) -> Any:
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    raise OutwitError(f"A game's result may hold numbers, text, lists and dictionaries, not {value!r:.80}.")


@dataclass(frozen=True)
class Work:
    """What to do with a seed, and how to store what comes of it."""

    about: tuple[str, Any, Any]
    """The task's name, the scene and the settings, by which kept games are known."""
    play: Callable[[int], Any]
    encode: Callable[[Any], bytes] = as_json
    decode: Callable[[bytes], Any] = json.loads
    recall: Callable[[Any], object] | None = None
    """Is told of each result that was read back in place of playing."""


@dataclass(frozen=True)
class Runner:
    workers: Workers
    progress: Progress
    keep: FilePath | None

    def stage(self, index: int, count: int, length: int = 1) -> Self:
        """For `length` of several equal stages, whose progress is reported as that of the whole."""
        return replace(self, progress=lambda share: self.progress((index + length * share) / count))

    def in_order(self) -> Self:
        """For games that depend on those before them, and so are played in this process."""
        return replace(self, workers=Workers(1))

    def run(self, work: Work, seeds: list[int]) -> list[Any]:
        """Each seed's result. An error carries those that there were, as `finished`."""
        # The first game runs here: bad settings fail at once, and the workers find the kernels compiled.
        results = {seeds[0]: work.play(seeds[0])}
        with Journal(self.keep, self.keep and identify(*work.about, work.encode(results[seeds[0]]))) as journal:
            for seed, stored in journal.read(seeds[1:]):
                results[seed] = work.decode(stored)
                if work.recall:
                    work.recall(results[seed])
            self.progress(len(results) / len(seeds))

            def take(seed: int, result: Any) -> None:
                results[seed] = result
                if self.keep:
                    journal.write(seed, work.encode(result))
                self.progress(len(results) / len(seeds))

            try:
                self.workers.play(work.play, [seed for seed in seeds if seed not in results], take)
            except BaseException as error:
                vars(error)["finished"] = [results[seed] for seed in seeds if seed in results]
                raise
        return [results[seed] for seed in seeds]


@contextlib.contextmanager
def running(jobs: Jobs = 1, progress: Progress | None = None, keep: FilePath | None = None) -> Iterator[Runner]:
    """A runner from a public function's arguments. All its runs and stages share one set of processes."""
    with contextlib.closing(Workers(jobs)) as workers:
        yield Runner(workers, progress or (lambda share: None), keep)
