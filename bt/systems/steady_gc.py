"""Garbage collection in small, even doses."""

import gc
import sys
from typing import Any, final

# In steps. An object that lives through so many is searched again only once the process has grown by a quarter.
_MIDDLE_EVERY, _MEASURE_EVERY = 8, 128
_GROWTH = 1.25


@final
class SteadyGC:
    """A system that takes over Python's garbage collection, for the whole process, from its first step until `close`.

    What exists at that step is never searched again, so add it once the level and the agents are loaded.
    """

    name = "steady gc"

    def __init__(self) -> None:
        self._steps = self._blocks = 0
        self._was_enabled: bool | None = None
        """None while it is not in charge."""

    def step(self, world: Any, dt: float) -> None:
        if self._was_enabled is None:
            self._was_enabled = gc.isenabled()
            gc.disable()
            gc.freeze()
            self._blocks = sys.getallocatedblocks()
        self._steps += 1
        if self._steps % _MEASURE_EVERY == 0 and sys.getallocatedblocks() > _GROWTH * self._blocks:
            gc.collect()
            self._blocks = sys.getallocatedblocks()
        else:
            gc.collect(0 if self._steps % _MIDDLE_EVERY else 1)

    def close(self) -> None:
        """Give collection back to Python. Removing the system, or closing its world, does so too."""
        if self._was_enabled is not None:
            gc.unfreeze()
            if self._was_enabled:
                gc.enable()
            self._was_enabled = None
