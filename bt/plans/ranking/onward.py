"""Looking past a target, to what the asker could go on to from there."""

import math
from dataclasses import dataclass
from typing import Annotated, NamedTuple

import numpy as np

from ....common.checks import Floats, Range, check_fields
from .travel import gaps_between

# Only so many of the best targets are later stops, so that the work grows in step with the number of targets.
_MOST_STOPS = 64


@dataclass(frozen=True, kw_only=True)
class Onward:
    """Scores each target together with the best few to visit after it, so that a cluster beats a lone prize."""

    stops: Annotated[int, Range(1, 8)] = 2
    """How many more targets are looked at."""
    trust: Annotated[float, Range(high=1, above_zero=True)] = 0.7
    """What each stop counts for, in gain and in time, against the one before: things may have changed by then."""

    def __post_init__(self) -> None:
        check_fields(self, "The {} of Onward")


class Tours(NamedTuple):
    """What follows each first stop."""

    gain: Floats
    seconds: Floats
    stops: np.ndarray
    """(targets, stops) rows of the later stops; -1 where there was none left."""


def tours(onward: Onward, points: Floats, pace: float, gain: Floats, distance: Floats, difficulty: Floats) -> Tours:
    """From each of some paying targets, add one stop after another: that which leaves the best gain per second.

    A leg is not searched for. It is the straight line, or the difference of the two ways from the asker if that is
    more, as it is across a river.
    """
    count, effort = len(gain), distance + difficulty
    found = Tours(np.zeros(count), np.zeros(count), np.full((count, onward.stops), -1))
    later = np.argsort(effort / gain, kind="stable")[:_MOST_STOPS]
    is_visited, at = np.arange(count)[:, None] == later, np.arange(count)
    for stop in range(min(onward.stops, len(later) - 1)):
        weight = onward.trust ** (stop + 1)
        legs = np.maximum(gaps_between(points[at], points[later]) / pace, abs(distance[later] - distance[at, None]))
        more_gain, more_seconds = weight * gain[later], weight * (legs + difficulty[later])
        paces = ((effort + found.seconds)[:, None] + more_seconds) / ((gain + found.gain)[:, None] + more_gain)
        best = np.arange(count), np.where(is_visited, math.inf, paces).argmin(axis=1)
        found.gain[:] += more_gain[best[1]]
        found.seconds[:] += more_seconds[best]
        found.stops[:, stop] = at = later[best[1]]
        is_visited[best] = True
    return found
