"""Garbage collection in small, even doses."""

import gc
from typing import Any, final

# In steps. An object that lives through so many is looked at by the next, rarer collection.
_MIDDLE_EVERY, _OLD_EVERY = 8, 512


@final
class SteadyGC:
    """A system that takes over Python's garbage collection, for the whole process, from its first step until `close`.

    What exists at that step is never searched again, so add it once the level and the agents are loaded.
    """

    name = "steady gc"

    def __init__(self) -> None:
        self._steps = 0
        self._was_enabled: bool | None = None
        """None while it is not in charge."""

    def step(self, world: Any, dt: float) -> None:
        if self._was_enabled is None:
            self._was_enabled = gc.isenabled()
            gc.disable()
            gc.freeze()
        self._steps += 1
        gc.collect(2 if self._steps % _OLD_EVERY == 0 else 1 if self._steps % _MIDDLE_EVERY == 0 else 0)

    def close(self) -> None:
        """Give collection back to Python. Removing the system, or closing its world, does so too."""
        if self._was_enabled is not None:
            gc.unfreeze()
            if self._was_enabled:
                gc.enable()
            self._was_enabled = None
