"""Whom each agent has in view, and whom it has had, in one table.

A sighting is one spell of one entity in one agent's view. Most are never asked about, so a look only brings the table
up to date. An agent takes its sightings out, as events and memories, when something wants to know.

In a block those that are over come first, and then those that are still going on, nearest first.
"""

import functools
import math
from collections import OrderedDict
from collections.abc import Iterable
from typing import Any

import numpy as np

from ...common.checks import Bools, Floats, Ints
from ...common.jit import inlined, kernel
from ..core.bodies import ENTITY, SIGHTED, X, Y, Z
from ..core.entity import Entity, body_of
from .blocks import COUNT, ROOM, START, Blocks
from .looking import keep_nearest_first
from .zones import EYE_WIDTH, ROW

SERIAL, WHO, SINCE, UNTIL = 0, 1, 2, 6
"""The numbers of a sighting. Each of the two times is followed by the three of a place."""
WIDTH = UNTIL + 4
TAKEN, SEEN_AGAIN = 0, -1
"""In SERIAL, for one that has been taken out before. Until then it has a number that rises from one to the next."""

OWN_SLOT, MEMORY, IS_KEEN, IS_REACTING, IN_VIEW, HAS_NEWS = range(EYE_WIDTH, EYE_WIDTH + 6)
"""After an agent's eye, its settings. One that IS_KEEN takes out each new sighting at once, and one that IS_REACTING
all of them at every look."""
_SETTINGS = HAS_NEWS + 1

# In seconds. An agent whose memory is longer is keen, so that those who have left need not be kept for longer.
_LONGEST_WAIT = 30.0
_FEW_DEPARTED, _ROWS_PER_DEPARTED = 64, 100


@inlined
def _copy(source: Floats, target: Floats) -> None:
    for column in range(WIDTH):
        target[column] = source[column]


@inlined
def _stamp(sighting: Floats, column: int, now: float, body: Floats) -> None:
    sighting[column], sighting[column + 1], sighting[column + 2], sighting[column + 3] = now, body[X], body[Y], body[Z]


@inlined
def _drop_forgotten(block: Floats, in_view: int, oldest: float) -> int:
    """Returns how many are left. One that has been taken out before stays, since its agent has to hear of its end."""
    kept = 0
    for i in range(len(block)):
        if block[i, SERIAL] <= 0 or block[i, UNTIL] >= oldest or i >= len(block) - in_view:
            _copy(block[i], block[kept])
            kept += 1
    return kept


@inlined
def _update(rows: Floats, seen: Ints, before: Floats, block: Floats, now: float, serial: int) -> tuple[int, int]:
    """Write over `block` the sightings of `before` that have ended, and then one for each row that is `seen`.

    Returns how many it has written, and the last serial number.
    """
    ended = 0
    for old in before:
        is_there = False
        for other in seen:
            is_there |= rows[other, ENTITY] == old[WHO]
        if not is_there:
            _copy(old, block[ended])
            ended += 1
    for i in range(len(seen)):
        body, sighting, at = rows[seen[i]], block[ended + i], 0
        while at < len(before) and before[at, WHO] != body[ENTITY]:
            at += 1
        if at < len(before):
            _copy(before[at], sighting)
            sighting[SERIAL] = sighting[SERIAL] or SEEN_AGAIN
        else:
            serial += 1
            sighting[SERIAL], sighting[WHO], body[SIGHTED] = serial, body[ENTITY], 1
            _stamp(sighting, SINCE, now, body)
        _stamp(sighting, UNTIL, now, body)
    return ended + len(seen), serial


@kernel
def _note(
    rows: Floats, eyes: Floats, found: Ints, ends: Ints, clear: Bools, now: float, serial: int,
    table: Floats, blocks: Any, settings: Floats, nearest: Any, spare: Floats, listed: Ints,
) -> tuple[int, int]:  # fmt: skip
    """Lists the eyes that have to take their sightings out now. Returns how many, and the last serial number.

    If blocks are short of room, it lists those eyes instead, changes nothing that matters, and returns a serial of -1.
    """
    count = 0
    for k in range(len(eyes)):
        block, more = blocks[int(eyes[k, OWN_SLOT])], ends[k + 1] - ends[k]
        if block[COUNT] + more > block[ROOM]:
            own = table[block[START] : block[START] + block[COUNT]]
            block[COUNT] = _drop_forgotten(own, int(eyes[k, IN_VIEW]), now - eyes[k, MEMORY])
            if 8 * (block[COUNT] + more) > 7 * block[ROOM]:
                listed[count] = k
                count += 1
    if count:
        return count, -1
    keep_nearest_first(rows, eyes, clear, found, ends)
    for k in range(len(eyes)):
        slot, had, seen = int(eyes[k, OWN_SLOT]), int(eyes[k, IN_VIEW]), found[ends[k] : ends[k + 1]]
        if not (had or len(seen)):
            continue
        block, first_serial = blocks[slot], serial
        going_on = table[block[START] + block[COUNT] - had :]
        for i in range(had):
            _copy(going_on[i], spare[i])
        written, serial = _update(rows, seen, spare[:had], going_on, now, serial)
        block[COUNT] += written - had
        settings[slot, IN_VIEW], settings[slot, HAS_NEWS] = len(seen), 1
        nearest[slot] = int(rows[seen[0], ENTITY]) if len(seen) else -1
        if eyes[k, IS_REACTING] or (eyes[k, IS_KEEN] and serial > first_serial):
            listed[count] = k
            count += 1
    return count, serial


class Sightings(Blocks):
    def __init__(self) -> None:
        self._nearest = np.zeros(0, np.int64)
        super().__init__(WIDTH, _SETTINGS, least_room=64)
        self._serial, self._spare = 0, np.empty((0, WIDTH))
        self._departed: OrderedDict[int, tuple[Entity, float]] = OrderedDict()
        """By id, those who have left the world and may be in a sighting that is still to be taken out; and when."""
        self._sweep_at = _FEW_DEPARTED

    def _replaced(self) -> None:
        # Reading one number through a memoryview is several times faster than through numpy.
        self._cells, self._blocks = self.table.reshape(-1).data, self.blocks.reshape(-1).data
        self._settings: Any = self.settings.reshape(-1).data
        self._listed = np.empty(len(self.blocks), np.int32)
        self._nearest = np.append(self._nearest, np.full(len(self.blocks) - len(self._nearest), -1))
        self.nearest = self._nearest.data
        """By slot, the first of `in_view`, or -1. Trees ask for that at nearly every tick."""

    def close(self, slot: int) -> None:
        super().close(slot)
        self._nearest[slot] = -1

    def tune(self, slot: int, eye: tuple[float, ...], memory: float, takes_time_to_react: bool) -> None:
        """A reaction time is drawn by the world's dice, so that cannot be put off."""
        self.settings[slot, :IS_REACTING] = *eye, slot, memory, takes_time_to_react or memory > _LONGEST_WAIT

    def see_off(self, entity: Entity, now: float) -> None:
        """It has just left the world."""
        body, departed = body_of(entity), self._departed
        if body.flat[body.at + SIGHTED]:
            departed[entity.id] = entity, now
        while departed and next(iter(departed.values()))[1] < now - _LONGEST_WAIT:
            departed.popitem(last=False)

    def _sweep(self) -> None:
        """Let go of the departed whom no sighting waits for. It reads the whole table, so it is done seldom."""
        rows = self.rows_in_use()
        awaited = set(self.table[rows[self.table[rows, SERIAL] > TAKEN], WHO].tolist())
        self._departed = OrderedDict(each for each in self._departed.items() if each[0] in awaited)
        self._sweep_at = 2 * len(self._departed) + _FEW_DEPARTED + len(rows) // _ROWS_PER_DEPARTED

    def departed(self, id: int) -> Entity | None:
        """For a sighting that is still to be taken out. None if it left so long ago that no one can remember it."""
        return self._departed[id][0] if id in self._departed else None

    def set_reacting(self, slot: int, is_reacting: bool) -> None:
        self._settings[slot * _SETTINGS + IS_REACTING] = float(is_reacting)

    def eyes(self, slots: Any, rows: Any) -> Floats:
        eyes = self.settings.take(slots, 0)
        eyes[:, ROW] = rows
        return eyes

    def note(self, rows: Floats, eyes: Floats, view: tuple[Ints, Ints, Bools], now: float) -> list[int]:
        """Take in what `Viewing.look` has found. Returns the eyes that have to take their sightings out now."""
        if len(self._departed) > self._sweep_at:
            self._sweep()
        if len(self._spare) < len(rows):
            # No one has ever had more in view than there have been bodies.
            self._spare = np.empty((2 * len(rows), WIDTH))
        while True:
            arrays = self.table, self.blocks, self.settings, self._nearest, self._spare, self._listed
            count, serial = _note(rows, eyes, *view, now, self._serial, *arrays)
            listed = self._listed[:count].tolist() if count else []
            if serial >= 0:
                self._serial = serial
                return listed
            for k in listed:
                self.grow(int(eyes[k, OWN_SLOT]), int(view[1][k + 1] - view[1][k]))

    def clear(self) -> None:
        self._departed.clear()

    def count(self, slot: int) -> int:
        return self._blocks[3 * slot + COUNT]

    def in_view(self, slot: int) -> Iterable[Any]:
        """The ids, as floats, nearest first."""
        end = (self._blocks[3 * slot + START] + self._blocks[3 * slot + COUNT]) * WIDTH
        return self._cells[end - int(self._settings[slot * _SETTINGS + IN_VIEW]) * WIDTH + WHO : end : WIDTH]

    def take(self, slot: int) -> tuple[list[list[float]], int] | None:
        """All in a block, and how many of them are over; unless there has been no look since the last time."""
        if not self._settings[slot * _SETTINGS + HAS_NEWS]:
            return None
        self._settings[slot * _SETTINGS + HAS_NEWS] = 0.0
        block = self.of(slot)
        sightings, over = block.tolist(), len(block) - int(self._settings[slot * _SETTINGS + IN_VIEW])
        if over:
            block[:-over], self._blocks[3 * slot + COUNT] = block[over:], len(block) - over
        block[:, SERIAL] = TAKEN
        return sightings, over

    def put(self, slot: int, ids: list[int]) -> None:
        """Give an agent these in view, as if it had just taken them out."""
        self.blocks[slot, COUNT], self.settings[slot, IN_VIEW:] = 0, (len(ids), 0)
        self._nearest[slot] = ids[0] if ids else -1
        if ids:
            self.add(slot, [(TAKEN, id, *[math.nan] * (WIDTH - SINCE)) for id in ids])
        if len(self._spare) < len(ids):
            self._spare = np.empty((2 * len(ids), WIDTH))


@functools.cache
def compile_kernel() -> None:
    """Run it once, so that no frame waits for the compiler."""
    rows, indices = np.zeros((0, 5)), np.zeros(1, np.int32)
    (sightings := Sightings()).open()
    sightings.note(rows, rows, (indices, indices, np.ones(1, np.bool_)), 0.0)
