"""Getting as near as one can to a place that cannot be stood on."""

import math
from dataclasses import replace

import numpy as np

from ...common.axes import upright_rows
from ...common.checks import Floats, Point
from .navigator import Navigator
from .routes import Path, Walker

# In a square corner, the nearest place with room is 1.41 radii away.
_RADII = 1.5


def foothold(navigator: Navigator, point: Point, walker: Walker, reach: float | None = None) -> Point:
    """Where to measure from: the point, or the nearest place with room if it is only too close to a wall."""
    found = navigator.nearest(point, walker, _RADII * walker.radius)
    if found is None and reach and navigator.is_open(point, walker):
        found = navigator.nearest(point, walker, reach)
    if found is None or found == point or not navigator.is_open(point, walker):
        return point
    return found


def starting_place(navigator: Navigator, point: Point, walker: Walker) -> Point:
    """As `foothold`, for a start. One who stands on forbidden ground may walk out of it, however far that is."""
    return foothold(navigator, point, walker, math.inf if navigator.has_areas else None)


def approach(
    navigator: Navigator, start: Point, goal: Point, walker: Walker, within: float, partial: bool
) -> Path | None:
    """The way to the goal, or to a place beside it. One who was caught in a door may walk out."""
    if navigator.up:
        # A surface forgives a goal that is just off it, but a body could not get there.
        goal = navigator.nearest(goal, walker, 0.0) or goal
    path = navigator.path(start, goal, walker)
    if path and path.complete:
        return path
    entry = navigator.nearest(start, walker, math.inf)
    if entry is None:
        return None
    end = navigator.nearest(goal, walker, within + _RADII * walker.radius)
    path = None if end is None or (entry, end) == (start, goal) else navigator.path(entry, end, walker)
    if not (path and path.complete):
        path = path_toward(navigator, entry, goal, walker) if partial else None
    if path is None:
        return None
    legs = tuple(replace(leg, start=leg.start + 1) for leg in path.legs)
    return Path((start, *path.points), complete=path.complete, legs=legs)


def path_toward(navigator: Navigator, start: Point, goal: Point, walker: Walker) -> Path | None:
    """For a goal that there is no way to: the way to the nearest place that there is one to."""
    end = navigator.nearest_reachable(start, goal, walker)
    path = navigator.path(start, goal if end is None else end, walker)
    return path and replace(path, complete=False)


def approach_costs(navigator: Navigator, start: Point, goals: Floats, walker: Walker, limit: float) -> Floats:
    """As `Navigator.costs`, by way of the foothold of each goal that has no room."""
    costs = navigator.costs(start, goals, walker, limit)
    if costs.max(initial=0) < math.inf:
        return costs
    missed = np.flatnonzero(np.isinf(costs) & (navigator.least_costs(start, goals, walker) <= limit))
    beside = np.reshape([foothold(navigator, tuple(goal), walker) for goal in goals[missed].tolist()], (-1, len(start)))
    gaps = np.hypot(*upright_rows(beside - goals[missed], navigator.up).T[:2])
    if gaps.any():
        costs[missed] = navigator.costs(start, beside, walker, limit) + gaps
    return costs
