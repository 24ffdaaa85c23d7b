"""The awareness of all agents in one table, so that a whole crowd's is brought up to date in one kernel call.

A meter is one agent's awareness of one target. It has a value at a time, and a rate that holds until the next look.
"""

import functools
import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from ...common.checks import Bools, Floats, Ints
from ...common.jit import inlined, kernel
from ..core.bodies import ENTITY, HEADING, X, Y, Z
from .blocks import COUNT, ROOM, START, Blocks
from .looking import strength_for
from .senses import MOST_STAGES
from .zones import ROW, SLOT

TARGET, VALUE, SINCE, RATE, RANK, PLACE = range(6)
"""The numbers of a meter. RANK is that of its stage, and PLACE is the first of three."""
WIDTH = PLACE + 3
NO_ONE = -1
"""The target of a noise that has no source."""
RISE, FALL, TOP, BEGINS, ENDS = 0, 1, 2, 3, 4 + MOST_STAGES
"""An agent's tuning: its best rate and that of fading, its highest rank, and where each stage begins and ends."""

# Sixty rises of 1/60 must reach 1.
_ROUNDING = 1e-9


def advanced(value: float, rate: float, seconds: float) -> float:
    value += rate * max(seconds, 0.0)
    return 1.0 if rate > 0 and value > 1 - _ROUNDING else max(value, 0.0)


def ranked(value: float, rank: int, tuning: Any) -> int:
    """The stage that a meter is in, if it has gone straight from that of `rank` to this value."""
    while value + _ROUNDING >= tuning[BEGINS + rank + 1]:
        rank += 1
    while rank and value <= tuning[ENDS + rank] and value + _ROUNDING < tuning[BEGINS + rank]:
        rank -= 1
    return rank


_advanced, _ranked = inlined(advanced), inlined(ranked)


@inlined
def _list(meter: Floats, rank: int, k: int, news: Floats, count: int) -> int:
    """Adds (eye, target, rank before, rank after, x, y, z) to the news, and returns the new count."""
    row = news[count]
    row[0], row[1], row[2], row[3] = k, meter[TARGET], meter[RANK], rank
    row[4], row[5], row[6] = meter[PLACE], meter[PLACE + 1], meter[PLACE + 2]
    meter[RANK] = rank
    return count + 1


@inlined
def _bring_to(time: float, meter: Floats, tuning: Floats, k: int, news: Floats, count: int) -> int:
    """Lists any change of stage."""
    if time > meter[SINCE]:
        meter[VALUE], meter[SINCE] = _advanced(meter[VALUE], meter[RATE], time - meter[SINCE]), time
    rank = _ranked(meter[VALUE], int(meter[RANK]), tuning)
    return count if rank == meter[RANK] else _list(meter, rank, k, news, count)


@kernel
def _take_in(
    rows: Floats,
    eyes: Floats,
    found: Ints,
    ends: Ints,
    clear: Bools,
    shares: Floats,
    before: float,
    now: float,
    meters: Floats,
    blocks: Any,
    tunings: Floats,
    where: Any,
    news: Floats,
) -> tuple[int, bool]:
    """Returns how much news it has listed, and whether anyone has a meter left.

    If a block may overflow, it does nothing and returns -1.
    `where` is scratch: by a target's id, the row of its meter, which is believed only if that row agrees.
    """
    for k in range(len(eyes)):
        slot = int(eyes[k, SLOT])
        if slot >= 0 and blocks[slot, COUNT] + ends[k + 1] - ends[k] > blocks[slot, ROOM]:
            return -1, True
    listed = 0
    for k in range(len(eyes)):
        slot = int(eyes[k, SLOT])
        if slot < 0 or not (blocks[slot, COUNT] or ends[k + 1] > ends[k]):
            continue
        me, tuning, start = rows[int(eyes[k, ROW])], tunings[slot], blocks[slot, START]
        ahead_x, ahead_y, end = math.cos(me[HEADING]), math.sin(me[HEADING]), start + blocks[slot, COUNT]
        # What this look finds is taken to have been so since the step began.
        for m in range(start, end):
            listed = _bring_to(before, meters[m], tuning, k, news, listed)
            meters[m, RATE], where[int(meters[m, TARGET])] = tuning[FALL], m
        for i in range(ends[k], ends[k + 1]):
            if not clear[i]:
                continue
            other, id = rows[found[i]], int(rows[found[i], ENTITY])
            m = where[id]
            if not (start <= m < end and meters[m, TARGET] == id):
                m, end = end, end + 1
                meters[m, TARGET], meters[m, VALUE], meters[m, SINCE], meters[m, RANK] = id, 0, before, 0
            meter = meters[m]
            meter[RATE] = tuning[RISE] * strength_for(eyes[k], me, other, ahead_x, ahead_y)
            meter[RATE] *= shares[i] if len(shares) else 1.0
            meter[PLACE], meter[PLACE + 1], meter[PLACE + 2] = other[X], other[Y], other[Z]
            listed = _bring_to(now, meter, tuning, k, news, listed)
            clear[i] = meter[RANK] == tuning[TOP]
            if 0 < meter[RANK] < tuning[TOP]:
                listed = _list(meter, int(meter[RANK]), k, news, listed)
        kept = start
        for m in range(start, end):
            if meters[m, RATE] < 0:
                listed = _bring_to(now, meters[m], tuning, k, news, listed)
            if meters[m, VALUE] > 0 or meters[m, RATE] > 0:
                for column in range(WIDTH if kept < m else 0):
                    meters[kept, column] = meters[m, column]
                kept += 1
        blocks[slot, COUNT] = kept - start
    for slot in range(len(blocks)):
        if blocks[slot, COUNT]:
            return listed, True
    return listed, False


class Meters(Blocks):
    """An agent's `settings` are its tuning."""

    def __init__(self) -> None:
        super().__init__(WIDTH, ENDS + MOST_STAGES, least_room=10)
        self.may_have_any = False
        """If not, a look that finds no one changes nothing."""
        self._where = np.zeros(1, np.int64)

    def _replaced(self) -> None:
        # In one look, a meter may change its stage by its old rate and again by its new one, and be glimpsed.
        self._news = np.empty((3 * len(self.table), 7))

    def add(self, slot: int, rows: list[Any]) -> None:
        super().add(slot, rows)
        self.may_have_any = True

    def take_in(
        self,
        rows: Floats,
        next_id: int,
        eyes: Floats,
        view: tuple[Ints, Ints, Bools, Floats],
        span: tuple[float, float],
    ) -> Iterable[tuple[float, ...]]:
        """Bring the meters of these eyes up to date, and leave as clear only what they are fully aware of.

        Returns the changes of stage, as `_list` has them. A glimpse is listed as a change to the same stage.

        Args:
            view: The rows in the eyes' zones, where those of each eye end, which are clear, and their visibility,
                which is empty if all have 1.
            span: When the step began and ended.
        """
        if len(self._where) <= next_id:
            # The last is that of NO_ONE.
            self._where = np.zeros(2 * next_id + 1, np.int64)
        while True:
            table = self.table, self.blocks, self.settings, self._where, self._news
            listed, self.may_have_any = _take_in(rows, eyes, *view, *span, *table)
            if listed >= 0:
                # A list for each row would keep the garbage collector busy.
                return zip(*self._news[:listed].T.tolist(), strict=True) if listed else ()
            slots, more = eyes[:, SLOT].astype(np.intp), np.diff(view[1])
            are_short = (slots >= 0) & (self.blocks[slots, COUNT] + more > self.blocks[slots, ROOM])
            for slot, count in zip(slots[are_short].tolist(), more[are_short].tolist(), strict=True):
                self.grow(slot, count)


@functools.cache
def compile_kernel() -> None:
    """Run it once, so that no frame waits for the compiler."""
    rows, indices = np.zeros((0, 5)), np.zeros(1, np.int32)
    view = indices, indices, np.ones(1, np.bool_), np.ones(1)
    (meters := Meters()).open()
    meters.take_in(rows, 0, rows, view, (0.0, 0.0))
