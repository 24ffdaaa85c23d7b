"""The arrays that searches work in."""

from typing import Any

import numpy as np

from .kernels import frontier
from .kernels.frontier import Guide, Memory
from .kernels.placing import Desk

_MOST_TRIANGLES_AT_A_POINT = 256


class Scratch:
    """Each search leaves it ready for the next, so that none pays for the size of the level."""

    def __init__(self) -> None:
        self.half_edges = self.targets = 0
        self._nodes = 1024
        self.make_room(1, 1)

    def make_room(self, half_edges: int, targets: int) -> None:
        """It forgets its search."""
        self.half_edges, self.targets = max(self.half_edges, half_edges * 5 // 4), max(self.targets, targets * 5 // 4)
        self.search: Any = np.zeros(1, frontier.SEARCH)
        self.points, self.lengths = np.empty((max(self.half_edges // 3 + 4, self.targets), 2)), np.empty(self.targets)
        self.coordinates: Any = self.points.reshape(-1).data
        self.steps: Any = self.search["steps"].data
        visits = np.zeros(self.half_edges, frontier.VISIT)
        self.guide: Guide = self.search, visits
        self.search["room"] = room = self._nodes + self.targets
        self.memory: Memory = (
            self.search,
            visits,
            np.empty(room, frontier.NODE),
            np.zeros(self.half_edges, frontier.LISTING),
            np.empty(room, frontier.ENTRY),
            np.empty(self.targets, frontier.GOAL),
        )
        found, table = np.empty((2, _MOST_TRIANGLES_AT_A_POINT), np.int32), np.empty((5, self.targets + 1), np.int32)
        self.desk: Desk = self.points, self.lengths, found, table

    def grow(self) -> None:
        """After a search has run out of memory."""
        self._nodes *= 4
        self.make_room(0, 0)
