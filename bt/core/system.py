"""What a system is."""

from typing import Any, Protocol


class System(Protocol):
    """A stage of `World.step`.

    Three more methods are optional. With `get_state()` and `set_state(state)`, over plain data, it takes part
    in forks and saves; without them it counts as an observer, and forks leave it out. `forget(entity)` is
    called when an entity has been despawned.
    """

    name: str

    def step(self, world: Any, dt: float) -> None: ...
