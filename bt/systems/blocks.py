"""A table in which each of many agents has a run of rows that can grow, so that one kernel call can serve them all."""

from typing import Any

import numpy as np

from ...common.checks import Floats

START, COUNT, ROOM = range(3)
"""The numbers of a block."""


class Blocks:
    """An agent's block is known by its slot, under which it also has a row of `settings`."""

    def __init__(self, width: int, settings: int, least_room: int) -> None:
        self.blocks, self.settings = np.zeros((0, 3), np.int64), np.zeros((0, settings))
        self.table, self._used, self._least_room = np.empty((0, width)), 0, least_room
        self._free: list[int] = []

    def open(self) -> int:
        """Returns the slot of a new, empty block."""
        if not self._free:
            had, more = len(self.blocks), len(self.blocks) + 8
            self.blocks = np.concatenate([self.blocks, np.zeros((more, 3), np.int64)])
            self.settings = np.concatenate([self.settings, np.zeros((more, self.settings.shape[1]))])
            self._free = list(range(had + more - 1, had - 1, -1))
            self._replaced()
        return self._free.pop()

    def close(self, slot: int) -> None:
        self.blocks[slot] = self.settings[slot] = 0
        self._free.append(slot)

    def of(self, slot: int) -> Floats:
        """A view, which holds until the next change to any block."""
        start, count, _ = self.blocks[slot].tolist()
        return self.table[start : start + count]

    def rows_in_use(self) -> Any:
        """The numbers of the table's rows that are in some block."""
        return runs(self.blocks[:, START], self.blocks[:, COUNT])

    def add(self, slot: int, rows: list[Any]) -> None:
        if self.blocks[slot, COUNT] + len(rows) > self.blocks[slot, ROOM]:
            self.grow(slot, len(rows))
        self.blocks[slot, COUNT] += len(rows)
        self.of(slot)[-len(rows) :] = rows

    def grow(self, slot: int, more: int) -> None:
        """The block moves to the end, with ample room for so many more rows. A full table is packed into a larger."""
        rows = self.of(slot)
        room = max(2 * (len(rows) + more), self._least_room)
        if self._used + room > len(self.table):
            self.blocks[slot, ROOM] = room
            self._pack()
            return
        self.table[self._used : self._used + len(rows)] = rows
        self.blocks[slot] = self._used, len(rows), room
        self._used += room

    def _pack(self) -> None:
        starts, counts, rooms = self.blocks.T
        ends = rooms.cumsum()
        self._used = ends.item(-1)
        table = np.empty((4 * self._used, self.table.shape[1]))
        table[runs(ends - rooms, counts)] = self.table[self.rows_in_use()]
        self.table, starts[:] = table, ends - rooms
        self._replaced()

    def _replaced(self) -> None:
        """Called when one of the arrays has been, and so first by the first `open`."""


def runs(starts: Any, counts: Any) -> Any:
    """From each start, so many numbers in a row."""
    return np.arange(counts.sum()) + (starts - (counts.cumsum() - counts)).repeat(counts)
