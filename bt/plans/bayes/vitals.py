"""Keeping track of how fast each character's health is changing."""

import math
from typing import Any

from ....bt import Entity, World
from ....common.checks import finite, positive


class Vitals:
    """A system that writes `health_rate`, in health per second, on the board of each entity with a tag.

    Args:
        memory: The seconds over which a wound or a heal fades from the rate, to 37%.
    """

    name = "vitals"

    def __init__(self, tag: str = "character", memory: float = 3.0) -> None:
        self.tag, self.memory = tag, positive(memory, "memory")
        self._last: dict[Entity, tuple[float, float]] = {}
        """Each character's health and rate at the previous step."""

    def step(self, world: World, dt: float) -> None:
        if not dt:
            return
        fade = -math.expm1(-dt / self.memory)
        last, self._last = self._last, {}
        for character in world.tagged(self.tag):
            health = finite(character.board["health"], f"The health of {character.name}")
            before, rate = last.get(character, (health, 0.0))
            rate += fade * ((health - before) / dt - rate)
            self._last[character] = health, rate
            character.board["health_rate"] = rate

    def get_state(self) -> dict[str, Any]:
        return {"last": self._last}

    def set_state(self, state: dict[str, Any]) -> None:
        self._last = state["last"]
