"""Getting within range of a goal from one's own side of a river or a table."""

import math

import numpy as np

from ...common.axes import upright, upright_rows
from ...common.checks import Bools, Floats, Point
from .approach import approach
from .navigator import Navigator
from .routes import Path, Walker
from .sight import Sight
from .surface import onto_surface

_TURNS = np.exp(1j * math.tau * np.arange(24) / 24)
_RINGS = np.concatenate([share * _TURNS for share in (1 - 1e-6, 0.7, 0.4)])
_PROBES = 12


def into_range(
    navigator: Navigator,
    sight: Sight | None,
    start: Point,
    goal: Point,
    walker: Walker,
    within: float,
    way: Path | None,
) -> Path | None:
    """The way to a place in range that has the goal in view, if that is better than `way`, which leads to the goal."""
    cost, gap = math.inf, math.dist(start, goal)
    if way and way.complete and math.dist(way.points[-1], goal) <= within:
        cost = way.cost - (within - math.dist(way.points[-1], goal))
        if cost <= gap - within + walker.radius:
            return way
    up = navigator.up
    places = upright_rows(_round_about(upright(start, up), upright(goal, up), within), up)
    if up:
        places = onto_surface(navigator, places, walker)
        places = places[np.linalg.norm(places - goal, axis=1) <= within]
    if gap <= within:
        places = np.vstack([start, places])
    # The rings may miss a bank that is only just in range.
    nearest = navigator.nearest_reachable(start, goal, walker) if cost == math.inf else None
    if nearest and math.dist(nearest, goal) <= within:
        places = np.vstack([places, nearest])
    places = places[_has_in_view(navigator, sight, places, goal, walker)]
    costs = navigator.costs(start, places, walker, max(cost - walker.radius, 0.0)) if len(places) else np.zeros(0)
    if not np.isfinite(costs).any():
        return way
    return approach(navigator, start, tuple(places[costs.argmin()].tolist()), walker, 0.0, False) or way


def _round_about(start: Point, goal: Point, within: float) -> Floats:
    """Rings of places, the first of each on the line to the start."""
    toward = complex(start[0] - goal[0], start[1] - goal[1]) or 1
    offsets = _RINGS * (within * toward / abs(toward))
    places = np.tile(np.array(goal, np.float64), (len(offsets), 1))
    places[:, 0] += offsets.real
    places[:, 1] += offsets.imag
    return places


def _has_in_view(navigator: Navigator, sight: Sight | None, places: Floats, goal: Point, walker: Walker) -> Bools:
    """A goal inside a table is in view if nothing but the table is between."""
    goals = np.tile(np.array(goal, np.float64), (len(places), 1))
    if sight is None:
        return navigator.can_walk(places, goals, walker) | (not navigator.is_open(goal, walker))
    if navigator.is_open(goal, walker) or sight.clear_line(goal, goal):
        return sight.clear_lines(places, goals)
    shares = np.arange(_PROBES)[:, None, None] / _PROBES
    probes = (places + (goals - places) * shares).reshape(-1, places.shape[1])
    is_open = navigator.can_walk(probes, probes, walker).reshape(_PROBES, -1)
    last_open = _PROBES - 1 - is_open[::-1].argmax(axis=0)
    rims = probes.reshape(_PROBES, len(places), -1)[last_open, np.arange(len(places))]
    return is_open[0] & sight.clear_lines(places, rims)
