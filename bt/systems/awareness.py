"""How sure one agent is of each target."""

import itertools
import math
from collections.abc import Sequence
from typing import NamedTuple

from ...common.checks import Point, finite, number, whole
from ..core.entity import Entity
from ..core.roster import Roster
from .blocks import COUNT
from .meters import BEGINS, FALL, NO_ONE, PLACE, RANK, RATE, SINCE, TARGET, TOP, VALUE, Meters, advanced, ranked
from .senses import MOST_STAGES, Senses

Change = tuple[Entity | None, Point, int, int]
"""The target, its place, and the ranks of the stages before and after."""

_AT_ONCE = 1e-12


class Reading(NamedTuple):
    target: Entity | None
    """None for a noise or a blow that had no source."""
    value: float
    stage: str
    rank: int
    """That of the stage, from 0."""
    place: Point
    """Where the target was last seen or heard."""


class Meter(NamedTuple):
    """A meter, as forks and saves keep it."""

    target: Entity | None
    value: float
    since: float
    rate: float
    rank: int
    place: Point


class Awareness:
    """Between two looks, a meter runs on at the rate of the last, so it can be read at any time."""

    def __init__(self, meters: Meters, roster: Roster) -> None:
        self._meters, self._roster, self.slot = meters, roster, meters.open()
        self._names: list[str] = []
        self._tuning: list[float] = []

    def tune(self, senses: Senses) -> None:
        self._names, begins = [name for name, _ in senses.stages], [start for _, start in senses.stages]
        ends = [0.0, *(high - senses.hysteresis * (high - low) for low, high in itertools.pairwise(begins))]
        unused = [math.inf] * (MOST_STAGES - len(begins))
        rates = 1 / max(senses.detection, _AT_ONCE), -1 / (senses.fade or senses.memory)
        self._tuning = [*rates, len(begins) - 1, *begins, *unused, math.inf, *ends, *unused]
        self._meters.settings[self.slot] = self._tuning
        if len(meters := self._meters.of(self.slot)):
            meters[:, RANK] = meters[:, RANK].clip(0, len(begins) - 1)

    def close(self) -> None:
        self._meters.close(self.slot)

    def level_of(self, target: Entity) -> tuple[float, int]:
        """The value, and the rank of the stage."""
        meters = self._meters.of(self.slot)
        ids = meters[:, TARGET].tolist()
        return self._level(meters[ids.index(target.id)].tolist()) if target.alive and target.id in ids else (0.0, 0)

    def readings(self) -> list[Reading]:
        found = []
        for target, meter in self._living():
            value, rank = self._level(meter)
            if value:
                found.append(Reading(target, value, self._names[rank], rank, self._place(meter)))
        return sorted(found, key=lambda each: (-each.rank, -each.value))

    def alarm(self, source: Entity | None, place: Point, is_sure: bool, is_latest: bool) -> list[Change]:
        """Raise a meter to 1 if the agent can be sure; if not, to the middle of the second stage or its own start.

        Args:
            is_latest: Whether the agent has no later news of the source's place.
        """
        id, now, tuning = NO_ONE if source is None else source.id, self._roster.clock.time, self._tuning
        place = (*place, 0.0)[:3]
        ids = self._meters.of(self.slot)[:, TARGET].tolist()
        if id not in ids:
            self._meters.add(self.slot, [[id, 0.0, now, tuning[FALL], 0, *place]])
        meter = self._meters.of(self.slot)[[*ids, id].index(id)]
        before, (value, rank) = int(meter[RANK]), self._level(meter.tolist())
        # With only two stages, a noise must not reach the second.
        low, high = tuning[BEGINS + 1 : BEGINS + 3] if tuning[TOP] > 1 else (0.0, tuning[BEGINS + 1])
        value = 1.0 if is_sure else max(value, (low + high) / 2, tuning[BEGINS + rank])
        after = ranked(value, rank, tuning)
        meter[VALUE], meter[SINCE], meter[RANK] = value, now, after
        if is_latest:
            meter[PLACE:] = place
        place = self._place(meter.tolist())
        return [(source, place, a, b) for a, b in ((before, rank), (rank, after)) if a != b]

    def look_away(self, time: float) -> None:
        """From this time on, everything fades."""
        for meter in self._meters.of(self.slot):
            if meter[RATE] > 0:
                meter[VALUE] = advanced(meter[VALUE], meter[RATE], time - meter[SINCE])
                meter[SINCE], meter[RATE] = max(time, meter[SINCE]), self._tuning[FALL]
                meter[RANK] = ranked(meter[VALUE], int(meter[RANK]), self._tuning)

    def get_state(self) -> list[Meter]:
        return [
            Meter(target, meter[VALUE], meter[SINCE], meter[RATE], int(meter[RANK]), self._place(meter))
            for target, meter in self._living()
        ]

    def set_state(self, state: Sequence[Meter]) -> None:
        """The kernel trusts these numbers, so they are checked."""
        self._meters.blocks[self.slot, COUNT] = 0
        rows = [
            [
                NO_ONE if target is None else self._roster.entities[target.id].id,
                number(value, "An awareness", 0, 1),
                finite(since, "The time of an awareness"),
                finite(rate, "The rate of an awareness"),
                min(whole(rank, "A stage"), len(self._names) - 1),
                *(*self._roster.position(place), 0.0)[:3],
            ]
            for target, value, since, rate, rank, place in state
        ]
        if rows:
            self._meters.add(self.slot, rows)

    def _living(self) -> list[tuple[Entity | None, list[float]]]:
        """The meter of one who has left fades unseen."""
        entities, meters = self._roster.entities, self._meters.of(self.slot).tolist()
        return [
            (entities.get(each[TARGET]), each) for each in meters if each[TARGET] in entities or each[TARGET] == NO_ONE
        ]

    def _level(self, meter: list[float]) -> tuple[float, int]:
        value = advanced(meter[VALUE], meter[RATE], self._roster.clock.time - meter[SINCE])
        return value, ranked(value, int(meter[RANK]), self._tuning)

    def _place(self, meter: list[float]) -> Point:
        return tuple(meter[PLACE : PLACE + self._roster.space.axes])
