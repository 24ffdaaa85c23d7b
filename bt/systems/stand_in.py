"""A fork has no host. It moves the host's agents itself, unless a system that it carries does."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from ...common.checks import Bools
from ..core.bodies import PLACED, Bodies
from .crowd.columns import ADRIFT, DRIVER, HOST, STOOD_IN, VX, VY


class StandIn:
    """Whether a system moves an agent shows only afterwards. So the world leaves the agent to it for one step, and
    makes up for that step if no one has written the agent's position. It then goes on until someone does.
    """

    def __init__(self, bodies: Bodies) -> None:
        self._bodies = bodies
        self._is_alone = self._is_watching = False
        self._early: set[int] = set()

    def begin_step(self, game_systems: Iterable[Any]) -> None:
        rows, claims = self._bodies.rows, [getattr(each, "moves_agents", None) for each in game_systems]
        self._is_watching = not any(claims) and None in claims
        self._is_alone = not any(claims) and None not in claims
        if any(claims):
            rows[:, STOOD_IN] = 0
        elif self._is_watching:
            written = self._written()
            rows[written, ADRIFT], rows[written, PLACED] = rows[written, ADRIFT].clip(1), 0

    def before_moving(self) -> None:
        rows = self._bodies.rows
        if self._is_alone:
            rows[:, STOOD_IN] = 1
        elif self._is_watching:
            written = self._written()
            rows[written, STOOD_IN] = 0
            self._early = {self._bodies.ids[row] for row in np.flatnonzero(written)}

    def end_step(self) -> list[int]:
        """The agents that are still to be moved."""
        if not self._is_watching:
            return []
        rows, ids, written = self._bodies.rows, self._bodies.ids, self._written()
        rows[written, STOOD_IN] = 0
        wants_to_go = (rows[:, DRIVER] == HOST) & (rows[:, STOOD_IN] == 0) & rows[:, [VX, VY]].any(axis=1)
        left = [row for row in np.flatnonzero(wants_to_go & ~written).tolist() if ids[row] not in self._early]
        rows[left, STOOD_IN] = 1
        return [ids[row] for row in left]

    def _written(self) -> Bools:
        return (self._bodies.rows[:, DRIVER] == HOST) & (self._bodies.rows[:, PLACED] > 0)
