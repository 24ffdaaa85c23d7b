"""The numbers behind every entity, in one table, so that a whole crowd moves and looks in one kernel call."""

import struct
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from ...common.checks import Floats


class Column(NamedTuple):
    name: str
    """Its name in saves, which never changes."""
    is_saved: bool = True
    """If not, whoever owns it works it out again."""


COLUMNS = (
    *map(Column, ("x", "y", "heading", "radius", "height", "stance", "placed", "turned")),
    *(Column(name, is_saved=False) for name in ("team", "entity", "sighted")),
)
"""Those of every world. Each system adds its own, which are zero for a new body."""
X, Y, HEADING, RADIUS, Z, STANCE, PLACED, TURNED, TEAM, ENTITY, SIGHTED = range(len(COLUMNS))
"""Z is 0 on a flat level. STANCE is how high an entity reaches above the ground, or 0 if above all low cover.

PLACED is set when the game writes a position, and cleared once movement has taken that in. TURNED is set when it
writes another heading, and cleared when a move starts. ENTITY is its id. SIGHTED is set once anyone has had it in view.
"""
NO_TEAM = -1
POSITION = {2: [X, Y], 3: [X, Y, Z]}
"""The columns of a position, by its number of axes."""


class Body:
    """Where one entity's numbers are: column c is `flat[at + c]`.

    Reading one number through a memoryview is several times faster than through numpy.
    """

    __slots__ = ("at", "axes", "flat")

    def __init__(self, flat: Any, at: int, axes: int) -> None:
        self.flat, self.at, self.axes = flat, at, axes


def lone_body(row: Iterable[float], axes: int = 2) -> Body:
    """One that is in no table."""
    return Body(np.array(row, np.float64).data, 0, axes)


class Bodies:
    """One row per entity, with no gaps: the last row moves into the place of one that leaves."""

    def __init__(self) -> None:
        self.columns = list(COLUMNS)
        self.ids: list[int] = []
        """The entity of each row."""
        self.of: dict[int, Body] = {}
        self._use(np.zeros((0, len(COLUMNS))))

    def add_columns(self, *columns: Column) -> int:
        """Returns the index of the first. A system calls it before there are any bodies."""
        self.columns += columns
        self._use(np.zeros((0, len(self.columns))))
        return len(self.columns) - len(columns)

    def row_of(self, id: int) -> int:
        return self.of[id].at // len(self.columns)

    def positions_at(self, starts: list[int], axes: int) -> Floats:
        """Of the bodies whose `at` these are."""
        # Packing turns a list into an array in under half the time that numpy takes.
        cells, points = np.frombuffer(struct.pack(f"{len(starts)}n", *starts), np.intp), np.empty((len(starts), axes))
        for axis, column in enumerate(POSITION[axes]):
            points[:, axis] = self._cells[column:][cells]
        return points

    def radius_at(self, x: float, y: float, reach: float) -> float:
        """The largest of the bodies whose centres are within reach of a point, or 0."""
        rows = self.rows[np.abs(self.rows[:, X] - x) <= reach]
        return rows[np.hypot(rows[:, X] - x, rows[:, Y] - y) <= reach, RADIUS].max(initial=0.0).item()

    def reserve(self, count: int) -> None:
        """Make room for this many more."""
        self._use(np.concatenate([self._table, np.zeros((count, len(self.columns)))]))

    def attach(self, id: int, axes: int) -> Body:
        if len(self.ids) == len(self._table):
            self.reserve(len(self._table) + 8)
        body = self.of[id] = Body(self._flat, len(self.ids) * len(self.columns), axes)
        self.ids.append(id)
        body.flat[body.at + ENTITY] = id
        self.rows = self._table[: len(self.ids)]
        return body

    def detach(self, id: int) -> None:
        """The body keeps a copy of its row, so that its entity can still be asked where it was."""
        row, last, body = self.row_of(id), len(self.ids) - 1, self.of.pop(id)
        if row != last:
            self.of[self.ids[last]].at = body.at
        body.flat, body.at = self._table[row].copy().data, 0
        self._table[row], self.ids[row] = self._table[last], self.ids[last]
        self._table[last] = 0
        self.ids.pop()
        self.rows = self._table[:last]

    def restore(self, ids: Iterable[int], rows: Floats) -> None:
        """Put the same bodies in this order, with these numbers. The order settles ties, so it is state."""
        self.ids, width = list(ids), len(self.columns)
        self.rows = self._table[: len(self.ids)]
        self.rows[:] = rows
        self.rows[:, ENTITY] = self.ids
        for row, id in enumerate(self.ids):
            self.of[id].at = row * width

    def _use(self, table: Floats) -> None:
        self._table, self._cells = table, table.reshape(-1)
        self._flat, self.rows = self._cells.data, table[: len(self.ids)]
        for body in self.of.values():
            body.flat = self._flat
