"""The numbers behind every entity, in one table, so that a whole crowd moves and looks in one kernel call."""

from typing import TYPE_CHECKING, Any

import numpy as np

from ..common.checks import Floats

if TYPE_CHECKING:
    from .entity import Entity

X, Y, HEADING, RADIUS, TEAM, SPEED, VX, VY, DRIVER, HEARING, DUE = range(11)
NEXT, END, PACE, WITHIN, TURNS, ADRIFT, CLOSEST, STALLED = range(11, 19)
"""The movement system's columns: see `systems/steering.py`."""
WIDTH = 19

NOBODY, WORLD, HOST = range(3)
"""DRIVER: who moves the entity along its paths."""
NO_TEAM = -1


class Bodies:
    """One row per entity, with no gaps: the last row moves into the place of one that leaves."""

    def __init__(self, table: Floats | None = None) -> None:
        self.owners: list[Entity] = []
        self.use(np.zeros((8, WIDTH)) if table is None else table)

    def use(self, table: Floats) -> None:
        self._table = table
        # Reading one number through a memoryview is several times faster than through numpy.
        self.flat: Any = table.reshape(-1).data

    @property
    def rows(self) -> Floats:
        return self._table[: len(self.owners)]

    def attach(self, entity: "Entity") -> None:
        """Give an entity the next row, as it is."""
        if len(self.owners) == len(self._table):
            self.use(np.concatenate([self._table, np.zeros((len(self._table) + 1, WIDTH))]))
        entity._bodies, entity._at = self, len(self.owners) * WIDTH
        self.owners.append(entity)

    def detach(self, entity: "Entity") -> None:
        """Take an entity out. It keeps a copy of its row, so that it can still be asked where it was."""
        row, last = entity._at // WIDTH, len(self.owners) - 1
        entity._bodies, entity._at = Bodies(self._table[row : row + 1].copy()), 0
        self._table[row] = self._table[last]
        self._table[last] = 0
        moved = self.owners.pop()
        if moved is not entity:
            self.owners[row], moved._at = moved, row * WIDTH
