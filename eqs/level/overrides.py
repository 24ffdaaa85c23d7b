"""The sight and navigator of a subclass of `Level` that answers some questions itself."""

from collections.abc import Collection
from typing import Any

from ...common.checks import Bools, Floats, Point
from ..space import Navigator, Path, Sight, Walker
from ..space.checked import as_answers, as_lengths, as_path

WALKING = ("path", "path_lengths", "path_costs", "clearance")
"""The methods of a level that its navigator stands for."""
_SURFACE = ("surface_at", "settle", "slide")


def _source(level: Any, method: str) -> str:
    return f"{type(level).__name__}.{method}()"


class SubclassSight(Sight):
    def __init__(self, level: Any) -> None:
        self._level = level

    def clear_lines(self, eyes: Floats, targets: Floats) -> Bools:
        return as_answers(self._level.sees(eyes, targets), (len(targets),), _source(self._level, "sees"))

    def clear_line(self, eye: Point, target: Point) -> bool:
        return bool(as_answers(self._level.sees(eye, target), (), _source(self._level, "sees")))


class SubclassNavigator(Navigator):
    """Asks the level for ways. The walls of its `plain` navigator still stop bodies, and make room beside goals."""

    def __init__(self, level: Any, plain: Navigator, overridden: Collection[str]) -> None:
        self._level, self.plain, self._overridden = level, plain, overridden
        self.least_radius, self.floors, self.up = plain.least_radius, plain.floors, plain.up
        self.has_speeds, self.has_areas, self.headroom = plain.has_speeds, plain.has_areas, plain.headroom
        for name in ("is_open", "nearest", "nearest_reachable", "cover_points", "speeds", "prepare", *_SURFACE):
            setattr(self, name, getattr(plain, name))

    def can_walk(self, starts: Floats, ends: Floats, walker: Walker) -> Bools:
        return self.plain.can_walk(starts, ends, walker)

    def path(self, start: Point, goal: Point, walker: Walker) -> Path | None:
        found = self._level.path(start, goal, walker.radius, **_own(walker))
        return as_path(found, start, goal, _source(self._level, "path"))

    def lengths(self, start: Point, goals: Floats, walker: Walker, limit: float) -> Floats:
        if "path" in self._overridden and "path_lengths" not in self._overridden:
            return super().lengths(start, goals, walker, limit)
        found = self._level.path_lengths(start, goals, walker.radius, limit, **_own(walker))
        return as_lengths(found, len(goals), _source(self._level, "path_lengths"))

    def costs(self, start: Point, goals: Floats, walker: Walker, limit: float) -> Floats:
        level = self._level
        if "path_costs" not in self._overridden and not (level.areas or level.links):
            return self.lengths(start, goals, walker, limit)
        if "path" in self._overridden and "path_costs" not in self._overridden:
            return super().costs(start, goals, walker, limit)
        found = level.path_costs(start, goals, walker.radius, limit=limit, **_own(walker))
        return as_lengths(found, len(goals), _source(level, "path_costs"))

    def clearance(self, points: Floats) -> Floats:
        return as_lengths(self._level.clearance(points), len(points), _source(self._level, "clearance"))


def _own(walker: Walker) -> dict[str, Any]:
    """Only what a walker has, since an override may not take the rest."""
    return {name: value for name, value in (("costs", walker.costs), ("keys", walker.keys)) if value}
