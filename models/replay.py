"""Prioritised replay (Schaul and others, 2016): rare surprises, such as a capture, are drawn more often."""

from typing import Any

import numpy as np

from ..common.checks import Floats

_FLOOR = 0.01


class Replay:
    def __init__(self, size: int, strength: float, rng: np.random.Generator) -> None:
        self._priority = np.ones(size)
        self._strength = strength
        self._rng = rng

    def draw(self, count: int) -> tuple[Any, Floats]:
        """Indices, and the importance weights that undo the bias of drawing them unevenly."""
        cumulative = np.cumsum(self._priority)
        spots = (np.arange(count) + self._rng.random(count)) * (cumulative[-1] / count)
        indices = np.minimum(np.searchsorted(cumulative, spots), len(cumulative) - 1)
        return indices, cumulative[-1] / len(cumulative) / self._priority[indices]

    def update(self, indices: Any, errors: Floats) -> None:
        self._priority[indices] = (errors + _FLOOR) ** self._strength
