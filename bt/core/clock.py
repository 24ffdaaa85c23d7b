"""Game time."""

from typing import Any

# Sixty steps of 1/60 s add up to a hair under one second, which must still count as one.
TOLERANCE = 1e-7


class Clock:
    __slots__ = ("steps", "time")

    def __init__(self) -> None:
        self.time, self.steps = 0.0, 0


def next_beat(due: Any, period: Any, now: float) -> Any:
    """The first time after `now` in the rhythm of `due`. Beats that a long step jumped over are dropped.

    It also takes arrays.
    """
    return due + period * ((now + TOLERANCE - due) // period + 1)
