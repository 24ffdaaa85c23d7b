"""A fork has no host. It moves the host's agents itself, unless a system that it carries does."""

from typing import Any

import numpy as np

from ..core.bodies import PLACED, Bodies
from ..core.system import System
from .crowd.columns import DRIVER, HOST, STOOD_IN, VX, VY


class StandIn:
    """Whether a system moves an agent shows only afterwards, unless it says so in `moves_agents`.

    So the world leaves the agent to the systems for one step, and makes up for that step if none has written its
    position. It then goes on moving it until one does.
    """

    def __init__(self, bodies: Bodies) -> None:
        self._bodies = bodies
        self._claims: list[bool | None] = []
        self._written: set[int] = set()

    def begin_step(self, game_systems: list[System]) -> None:
        self._claims, self._written = [getattr(each, "moves_agents", None) for each in game_systems], set()

    def watch(self, system: System, world: Any, dt: float) -> None:
        """Step one of the game's systems."""
        earlier = self._placed()
        self._write(earlier, PLACED, 0)
        try:
            system.step(world, dt)
        finally:
            if getattr(system, "moves_agents", None) is None:
                self._written.update(written := self._placed())
                self._write(written, STOOD_IN, 0)
            self._write(earlier, PLACED, 1)

    def before_moving(self) -> None:
        if not self._is_in_doubt:
            self._bodies.rows[:, STOOD_IN] = not any(self._claims)

    def end_step(self) -> set[int]:
        """The agents that are still to be moved."""
        if not self._is_in_doubt:
            return set()
        rows = self._bodies.rows
        left = set(self._hosted((rows[:, STOOD_IN] == 0) & rows[:, [VX, VY]].any(axis=1))) - self._written
        self._write(list(left), STOOD_IN, 1)
        return left

    @property
    def _is_in_doubt(self) -> bool:
        return None in self._claims and not any(self._claims)

    def _placed(self) -> list[int]:
        return self._hosted(self._bodies.rows[:, PLACED] > 0)

    def _hosted(self, which: Any) -> list[int]:
        return [self._bodies.ids[row] for row in np.flatnonzero(which & (self._bodies.rows[:, DRIVER] == HOST))]

    def _write(self, ids: list[int], column: int, value: float) -> None:
        for body in filter(None, map(self._bodies.of.get, ids)):
            body.flat[body.at + column] = value
