"""The system that records a world."""

import logging
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Self

from ...common.checks import number, positive
from ...common.files import FilePath
from ...common.text import printable
from ..core.clock import next_beat
from ..core.entity import Entity
from ..world import World
from .file import Writer
from .frames import FrameMaker, without_collections

_SEGMENT_SECONDS = 5.0

_log = logging.getLogger("outwit")


class Recorder:
    """Records a world from now until it is closed, for `outwit inspect`. Forks and saves leave it out.

    Each frame goes to the file at once, so a crash loses none. If a write fails, as on a full disk, only
    those frames are lost: the failure is logged, and the game goes on.

    Args:
        rate: Frames per game second, or `math.inf` for every step. What comes and goes between two is missed.
        last: Keep only about this many of the latest seconds.
        decisions_of: The agents whose queries and decisions are kept, which are most of a file. By default, all.
    """

    name = "record"

    def __init__(
        self,
        world: World,
        path: FilePath,
        *,
        rate: float = 10.0,
        last: float | None = None,
        decisions_of: Iterable[Entity] | Entity | None = None,
    ) -> None:
        self._period = 1 / number(rate, "rate", 1e-3)
        last = None if last is None else positive(last, "last")
        self._segment_seconds = min(_SEGMENT_SECONDS, (last or _SEGMENT_SECONDS * 4) / 4)
        self._world, self._frames = world, FrameMaker(world, decisions_of)
        self._due = self._segment_due = world.time
        self._is_failing = False
        world.add_system(self)
        try:
            self._writer = Writer(path, {**self._frames.header, "last": last}, last)
        except BaseException:
            world.remove_system(self.name)
            raise
        self.step(world, 0.0)

    @property
    def path(self) -> Path:
        return self._writer.path

    def step(self, world: World, dt: float) -> None:
        if world.has_reached(self._due):
            self._due = next_beat(self._due, self._period, world.time) if self._period else world.time
            self._record()

    def close(self) -> None:
        """Add a frame of how things ended, and stop."""
        try:
            if self._world.systems.get(self.name) is self:
                self._world.remove_system(self.name)
                self._record()
        finally:
            self._attempt(self._writer.close)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @without_collections()
    def _record(self) -> None:
        starts_segment = self._writer.has_gap or self._world.has_reached(self._segment_due)
        if starts_segment:
            self._segment_due = self._world.time + self._segment_seconds
        frame = self._frames.frame(in_full=starts_segment)
        self._attempt(lambda: self._writer.write(frame, starts_segment))

    def _attempt(self, write: Callable[[], None]) -> None:
        try:
            write()
        except OSError as error:
            if not self._is_failing:
                _log.warning(
                    "%s", printable(f"{self.path} cannot be written ({error}). The game and the recording go on.")
                )
            self._is_failing = True
        else:
            self._is_failing = False
