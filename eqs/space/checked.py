"""A game's own sight and navigator, with every answer checked. The kernels trust what they are given."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from ...common.checks import Bools, Floats, Ints, Point, as_points, as_position, finite, positive
from ...common.errors import OutwitError
from .navigator import Navigator
from .routes import Path, Walker
from .sight import Sight

# An engine that works in 32 bits gives a path's ends back this nearly, as a share of their size.
_ROUNDING = 1e-6


def as_answers(found: Any, shape: tuple[int, ...], source: str) -> Bools:
    array = _numbers(found)
    if array is None or array.shape != shape or not ((array == 0) | (array == 1)).all():
        wanted = f"True or False for each of {shape[0]} rows" if shape else "True or False"
        raise OutwitError(f"{source} must return {wanted}, not {found!r:.80}.")
    return array.astype(np.bool_)


def as_lengths(found: Any, count: int, source: str) -> Floats:
    array = _numbers(found)
    if array is None or array.shape != (count,) or not (array >= 0).all():
        raise OutwitError(f"{source} must return a length from 0 to inf for each of {count} rows, not {found!r:.80}.")
    return array


def as_path(found: Any, start: Point, goal: Point, source: str) -> Path | None:
    if found is None:
        return None
    if not isinstance(found, Path):
        raise OutwitError(f"{source} must return an eqs.Path or None, not {found!r:.80}. Write eqs.Path(points).")
    what = f"A point of the path from {source}"
    points = tuple([as_position(point, what, len(start)) for point in found.points])
    slack = _ROUNDING * max(map(abs, (*start, *goal)))
    if not points or math.dist(points[0], start) > slack or (found.complete and math.dist(points[-1], goal) > slack):
        raise OutwitError(
            f"The path from {source} must start at {start} and end at {goal}, but its points are {points!r:.80}. "
            "Add both ends, or say complete=False if it stops short."
        )
    starts = [getattr(leg, "start", None) for leg in found.legs]
    if not all(start in range(len(points) - 1) for start in starts) or starts != sorted(starts):  # pyright: ignore
        raise OutwitError(f"The legs of the path from {source} must be eqs.Leg, in order, each from one of its points.")
    length, cost = (
        finite(each, f"The length and cost of the path from {source}", 0) for each in (found.length, found.cost)
    )
    return replace(found, points=points, length=length, cost=cost)


def _as_places(found: Any, count: int, source: str) -> Floats:
    array = _numbers(found)
    if array is None or array.shape != (count, 3) or np.isinf(array).any():
        raise OutwitError(f"{source} must return three numbers for each of {count} rows, not {found!r:.80}.")
    return array


def _numbers(found: Any) -> Floats | None:
    """A copy, since the engine writes into some answers, and the game may have kept its array."""
    try:
        return np.array(found, np.float64, order="C")
    except (TypeError, ValueError):
        return None


class _Checked:
    """A method that the game has not defined runs here, so that an error names the one that it has."""

    def __init__(self, own: Any) -> None:
        self._own = own

    def __getattr__(self, name: str) -> Any:
        """A game's measure may ask its navigator for more than the engine does."""
        return getattr(object.__getattribute__(self, "_own"), name)

    def _ask(self, base: type, method: str, *question: Any) -> tuple[Any, str]:
        """The answer, and what an error calls its source."""
        bound, default = getattr(self._own, method), getattr(base, method)
        found = default(self, *question) if getattr(bound, "__func__", None) is default else bound(*question)
        return found, f"{type(self._own).__name__}.{method}()"


class CheckedSight(_Checked, Sight):
    def at_height(self, height: float) -> Sight:
        found = self._own.at_height(height)
        return self if found is self._own else CheckedSight(found)

    def clear_lines(self, eyes: Floats, targets: Floats) -> Bools:
        if not len(targets):
            return np.zeros(0, np.bool_)
        found, source = self._ask(Sight, "clear_lines", eyes, targets)
        return as_answers(found, (len(targets),), source)

    def clear_from(self, eye: Point, targets: Floats) -> Bools:
        found, source = self._ask(Sight, "clear_from", eye, targets)
        return as_answers(found, (len(targets),), source)

    def clear_line(self, eye: Point, target: Point) -> bool:
        found, source = self._ask(Sight, "clear_line", eye, target)
        return bool(as_answers(found, (), source))


class CheckedNavigator(_Checked, Navigator):
    def __init__(self, own: Navigator) -> None:
        super().__init__(own)
        self.least_radius, self.has_speeds, self.has_areas = own.least_radius, own.has_speeds, own.has_areas
        self.floors = tuple(sorted(finite(each, f"A floor of {type(own).__name__}") for each in own.floors))
        self.up, self.headroom = None, 0.0
        if own.up is not None:
            if own.up not in (1, 2) or self.floors:
                raise OutwitError(f"{type(own).__name__}.up must be 1 or 2, with no floors, or else None.")
            self.up, self.headroom = int(own.up), positive(own.headroom, f"{type(own).__name__}.headroom")

    def path(self, start: Point, goal: Point, walker: Walker) -> Path | None:
        found, source = self._ask(Navigator, "path", start, goal, walker)
        return as_path(found, start, goal, source)

    def can_walk(self, starts: Floats, ends: Floats, walker: Walker) -> Bools:
        found, source = self._ask(Navigator, "can_walk", starts, ends, walker)
        return as_answers(found, (len(starts),), source)

    def is_open(self, point: Point, walker: Walker) -> bool:
        found, source = self._ask(Navigator, "is_open", point, walker)
        return bool(as_answers(found, (), source))

    def nearest(self, point: Point, walker: Walker, reach: float) -> Point | None:
        found, source = self._ask(Navigator, "nearest", point, walker, reach)
        return None if found is None else as_position(found, f"The answer of {source}", len(point))

    def lengths(self, start: Point, goals: Floats, walker: Walker, limit: float) -> Floats:
        found, source = self._ask(Navigator, "lengths", start, goals, walker, limit)
        lengths = as_lengths(found, len(goals), source)
        return np.where(lengths <= limit, lengths, math.inf)

    def costs(self, start: Point, goals: Floats, walker: Walker, limit: float) -> Floats:
        found, source = self._ask(Navigator, "costs", start, goals, walker, limit)
        costs = as_lengths(found, len(goals), source)
        return np.where(costs <= limit, costs, math.inf)

    def nearest_reachable(self, start: Point, goal: Point, walker: Walker) -> Point | None:
        found, source = self._ask(Navigator, "nearest_reachable", start, goal, walker)
        return None if found is None else as_position(found, f"The answer of {source}", len(start))

    def speeds(self, points: Floats) -> Floats:
        found, source = self._ask(Navigator, "speeds", points)
        factors = _numbers(found)
        if factors is None or factors.shape != (len(points),) or not ((factors > 0) & (factors < math.inf)).all():
            raise OutwitError(
                f"{source} must return a number above zero for each of {len(points)} rows, not {found!r:.80}."
            )
        return factors

    def least_costs(self, start: Point, goals: Floats, walker: Walker) -> Floats:
        found, source = self._ask(Navigator, "least_costs", start, goals, walker)
        return as_lengths(found, len(goals), source)

    def reachable(self, start: Point, goals: Floats, walker: Walker) -> Bools:
        found, source = self._ask(Navigator, "reachable", start, goals, walker)
        return as_answers(found, (len(goals),), source)

    def samples(self, start: Point, goals: Floats, walker: Walker, count: int) -> tuple[Floats, Floats]:
        found, source = self._ask(Navigator, "samples", start, goals, walker, count)
        shape = len(goals), count, goals.shape[1]
        spots = _numbers(found[1]) if isinstance(found, tuple | list) and len(found) == 2 else None
        if spots is None or spots.shape != shape:
            raise OutwitError(f"{source} must return lengths, and points of shape {shape}, not {found!r:.80}.")
        lengths = as_lengths(found[0], len(goals), source)
        as_points(spots[np.isfinite(lengths)], f"The points from {source}", goals.shape[1])
        return lengths, spots

    def clearance(self, points: Floats) -> Floats:
        return as_lengths(self._own.clearance(points), len(points), f"{type(self._own).__name__}.clearance()")

    def cover_points(self, centres: Floats, radius: float, spacing: float, offset: float) -> Floats:
        found = self._own.cover_points(centres, radius, spacing, offset)
        axes = centres.shape[1]
        return as_points(found, f"The answer of {type(self._own).__name__}.cover_points()", axes).reshape(-1, axes)

    def surface_at(self, points: Floats, walker: Walker) -> tuple[Ints, Floats]:
        found, source = self._own.surface_at(points, walker), f"{type(self._own).__name__}.surface_at()"
        rows = _numbers(found[0]) if isinstance(found, tuple | list) and len(found) == 2 else None
        if rows is None or rows.ndim != 1 or not np.isin(rows, np.arange(len(points))).all():
            raise OutwitError(f"{source} must return rows of the points, and a place for each, not {found!r:.80}.")
        places = as_points(found[1], f"The places from {source}", 3)
        return rows.astype(np.int32), _as_places(places, len(rows), source)

    def settle(self, points: Floats, walker: Walker) -> Floats:
        return _as_places(self._own.settle(points, walker), len(points), f"{type(self._own).__name__}.settle()")

    def slide(self, starts: Floats, ends: Floats, walker: Walker) -> Floats:
        return _as_places(self._own.slide(starts, ends, walker), len(starts), f"{type(self._own).__name__}.slide()")

    def prepare(self, walker: Walker) -> None:
        self._own.prepare(walker)
