"""Standing beside a place that is too near a wall to stand on."""

import math

import numpy as np

from ...common.checks import Floats, Point
from .navigator import Navigator
from .routes import Walker

# In a square corner, the nearest place with room is 1.41 radii away.
_RADII = 1.5


def foothold(navigator: Navigator, point: Point, walker: Walker) -> Point:
    """Where to measure from: the point, or the nearest place with room if it is only too close to a wall."""
    found = navigator.nearest(point, walker, _RADII * walker.radius)
    if found is None or found == point or not navigator.is_open(point, walker):
        return point
    return found


def approach(navigator: Navigator, start: Point, goal: Point, walker: Walker, within: float) -> list[Point] | None:
    """The points from the start to the goal, or to a place beside it. One who was caught in a door may walk out."""
    path = navigator.path(start, goal, walker)
    if path and path.complete:
        return list(path.points)
    entry = navigator.nearest(start, walker, math.inf)
    end = navigator.nearest(goal, walker, within + _RADII * walker.radius)
    if entry is None or end is None or (entry, end) == (start, goal):
        return None
    path = navigator.path(entry, end, walker)
    return [start, *path.points] if path and path.complete else None


def approach_lengths(navigator: Navigator, start: Point, goals: Floats, walker: Walker, limit: float) -> Floats:
    """As `Navigator.lengths`, by way of the foothold of each goal that has no room."""
    lengths = navigator.lengths(start, goals, walker, limit)
    if lengths.max(initial=0) < math.inf:
        return lengths
    missed = np.flatnonzero(np.isinf(lengths) & (navigator.least_lengths(start, goals, walker) <= limit))
    beside = np.array([foothold(navigator, (x, y), walker) for x, y in goals[missed].tolist()]).reshape(-1, 2)
    gaps = np.hypot(*(beside - goals[missed]).T)
    if gaps.any():
        lengths[missed] = navigator.lengths(start, beside, walker, limit) + gaps
    return lengths
