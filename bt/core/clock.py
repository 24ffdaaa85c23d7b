"""Game time."""

# Sixty steps of 1/60 s add up to a hair under one second, which must still count as one.
TOLERANCE = 1e-7


class Clock:
    __slots__ = ("steps", "time")

    def __init__(self) -> None:
        self.time, self.steps = 0.0, 0


def next_beat(due: float, period: float, now: float) -> float:
    """The first time after `now` in the rhythm of `due`. Beats that a long step jumped over are dropped."""
    return due + period * ((now + TOLERANCE - due) // period + 1)
