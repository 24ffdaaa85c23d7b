"""Danger or presence that a game stamps on the ground."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, final

import numpy as np

from ...common.checks import finite, number, positive
from ...eqs import HeatMap
from ..world import World, engine_of
from .base import Map, heat_map, made_by_loads
from .surveying import Ground

# A step to each of the eight neighbours adds this many square cells to the mean square of the distance covered.
_SQUARES = 12
_MOST_PASSES = 200
# What has faded to this share of the largest stamp is dropped, so that a quiet map costs nothing.
_FAINT = 1e-9


@final
@made_by_loads
class Influence(Map):
    """A number for each cell of the level, which spreads round walls and fades. Queries read it with `eqs.Heat`.

    It adds itself to the world as a system, and to the world's board, under its name.

    Args:
        cell: The width of a cell.
        half_life: Seconds until a value has faded to half, or `math.inf`.
        spread: How far a value typically seeps in one second. It goes twice as far in four.
        costs, keys: Those of a walker whose ways it follows.
        bounds: The rectangle to cover. By default, the level's.
        rate: Updates per second.
    """

    def __init__(
        self,
        world: World,
        name: str = "influence",
        *,
        cell: float,
        half_life: float = 5.0,
        spread: float = 0.0,
        costs: Mapping[str, float] | None = None,
        keys: Iterable[str] = (),
        bounds: Sequence[float] | None = None,
        rate: float = 5.0,
    ) -> None:
        super().__init__(world, name)
        self._lay_out(cell, bounds, rate, costs, keys)
        self.half_life, self.spread = half_life, spread
        graph = self._ground().graph
        # So that no frame waits for the compiler.
        graph.flood(0, 0.0)
        graph.spread(self._values, 0.0, 1, np.zeros(len(self._values), np.int8), by_links=True)
        self._enter()

    @property
    def half_life(self) -> float:
        return self._half_life

    @half_life.setter
    def half_life(self, seconds: float) -> None:
        self._half_life = math.inf if number(seconds, "half_life") == math.inf else positive(seconds, "half_life")

    @property
    def spread(self) -> float:
        return self._spread

    @spread.setter
    def spread(self, distance: float) -> None:
        self._spread = finite(distance, "spread", 0)

    def stamp(self, at: Any, amount: float = 1.0, radius: float = 0.0) -> None:
        """Add an amount, which may be negative, at a point or entity. It falls evenly to zero at a walk of `radius`."""
        at, amount, radius = self._position(at), finite(amount, "amount"), finite(radius, "radius", 0)
        graph = self._ground().graph
        cell = graph.locate(at)
        if cell is None or math.dist(graph.points[cell, :2], at[:2]) > radius + 2 * graph.grid.cell:
            return
        costs, _, reached = graph.flood(cell, radius)
        self._values[reached] += amount * (1 - costs[reached] / radius) if radius else amount
        self._largest, self._snapshot = max(self._largest, abs(amount)), None
        engine_of(self._world).queue.charge(1000 + 3 * len(reached))

    def at(self, points: Any) -> Any:
        """The value at a point or entity, or at each of an array of points."""
        return self.snapshot().at(points)

    def clear(self) -> None:
        self._start_afresh(self._ground())

    def get_state(self) -> dict[str, Any]:
        settings = super().get_state() | {"half_life": self._half_life, "spread": self._spread}
        return settings | {"values": self._values, "largest": self._largest, "time": self._time}

    def set_state(self, state: dict[str, Any]) -> None:
        super().set_state(state)
        self.half_life, self.spread = state["half_life"], state["spread"]
        self._largest, self._time = state["largest"], state["time"]
        self._values = np.asarray(state["values"], np.float64).reshape(self._grid and self._grid.size)

    def _start_afresh(self, ground: Ground) -> None:
        self._values, self._largest, self._time = np.zeros(ground.graph.grid.size), 0.0, self._world.time
        self._snapshot = None

    def _passes(self, ground: Ground) -> tuple[int, float]:
        """How often each cell must pass on what share to each neighbour. It always keeps half."""
        graph, seconds = ground.graph, max(self._world.time - self._time, 0.0)
        whole, most = (self._spread / graph.grid.cell) ** 2 * seconds / _SQUARES, 0.5 / max(graph.most_steps, 1)
        passes = math.ceil(min(whole / most * (1 - 1e-9), _MOST_PASSES))
        return passes, min(whole / max(passes, 1), most)

    def _work(self, ground: Ground) -> float:
        return len(self._values) * (0.1 + self._passes(ground)[0] / 3) if self._largest else 0.0

    def _update(self, ground: Ground) -> None:
        (passes, share), now = self._passes(ground), self._world.time
        if self._largest:
            values = self._values * 0.5 ** (max(now - self._time, 0.0) / self._half_life)
            values[np.abs(values) < _FAINT * self._largest] = 0
            self._values = ground.graph.spread(values, share, passes, np.zeros(len(values), np.int8), by_links=True)
            self._largest *= bool(values.any())
        self._time = now

    def _draw(self, ground: Ground) -> HeatMap:
        values = self._values * ground.graph.is_open
        # By the largest stamp, or a picture would never fade.
        return heat_map(ground.graph, values, max(np.abs(values).max(), self._largest))
