"""Thinking less often far from the player."""

from collections.abc import Mapping
from typing import Any, final

import numpy as np

from ...common.checks import finite, positive
from ...common.errors import OutwitError
from ...eqs import Context
from ..core.bodies import POSITION
from .thinking import Thinking


@final
class ThinkRates:
    """A system that slows the thinking, and so the looking, of agents who are far from all who matter.

    Args:
        around: A key of the world's board, which holds an entity, a point or a group. While that is None or empty,
            no one is slowed.
        rates: For each distance, the most ticks a second of those who are further off than that.
    """

    name = "think rates"

    def __init__(self, around: str, rates: Mapping[float, float]) -> None:
        self.set_state({"around": around, "rates": list(rates.items()) if isinstance(rates, Mapping) else None})

    def step(self, world: Any, dt: float) -> None:
        thinking: Thinking = world.systems[Thinking.name]
        rows, centres = thinking.rows, Context.of(world.board[self._around], self._around).points
        places = rows[:, POSITION[centres.shape[1]]]
        nearest = np.full(len(rows), np.inf if len(centres) else 0.0)
        for centre in centres:
            offsets = places - centre
            np.minimum(nearest, np.einsum("ij,ij->i", offsets, offsets), out=nearest)
        thinking.slow_down(self._periods[self._squares.searchsorted(nearest)])

    def get_state(self) -> dict[str, Any]:
        return {"around": self._around, "rates": self._rates}

    def set_state(self, state: dict[str, Any]) -> None:
        around, rates = state["around"], state["rates"]
        if not (isinstance(around, str) and rates):
            raise OutwitError('ThinkRates takes a key and rates by distance, as in ThinkRates("player", {30: 5}).')
        self._around = around
        self._rates = sorted((finite(far, "A distance", 0), positive(rate, "A think rate")) for far, rate in rates)
        self._squares = np.array([far * far for far, _ in self._rates])
        self._periods = np.array([0.0, *(1 / rate for _, rate in self._rates)])
