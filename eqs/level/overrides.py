"""The sight and navigator of a subclass of `Level` that answers some questions itself."""

from collections.abc import Collection
from typing import Any

from ...common.checks import Bools, Floats, Point
from ..space import Navigator, Path, Sight, Walker
from ..space.checked import as_answers, as_lengths, as_path
from .navigating import MeshNavigator

WALKING = ("path", "path_lengths", "clearance")
"""The methods of a level that its navigator stands for."""


def _source(level: Any, method: str) -> str:
    return f"{type(level).__name__}.{method}()"


class SubclassSight(Sight):
    def __init__(self, level: Any) -> None:
        self._level = level

    def clear_lines(self, eyes: Floats, targets: Floats) -> Bools:
        return as_answers(self._level.sees(eyes, targets), (len(targets),), _source(self._level, "sees"))

    def clear_line(self, eye: Point, target: Point) -> bool:
        return bool(as_answers(self._level.sees(eye, target), (), _source(self._level, "sees")))


class SubclassNavigator(MeshNavigator):
    """Asks the level for whatever it has `overridden`. Its walls still stop bodies that are pushed."""

    def __init__(self, level: Any, plain: MeshNavigator, overridden: Collection[str]) -> None:
        vars(self).update(vars(plain))
        self._level, self._overridden = level, overridden

    def path(self, start: Point, goal: Point, walker: Walker) -> Path | None:
        return as_path(self._level.path(start, goal, walker.radius), start, goal, _source(self._level, "path"))

    def lengths(self, start: Point, goals: Floats, walker: Walker, limit: float) -> Floats:
        if "path" in self._overridden and "path_lengths" not in self._overridden:
            return Navigator.lengths(self, start, goals, walker, limit)
        found = self._level.path_lengths(start, goals, walker.radius, limit)
        return as_lengths(found, len(goals), _source(self._level, "path_lengths"))

    def clearance(self, points: Floats) -> Floats:
        return as_lengths(self._level.clearance(points), len(points), _source(self._level, "clearance"))

    # The mesh's short cuts would go round the level's own answers.
    least_lengths = Navigator.least_lengths  # pyright: ignore[reportAssignmentType]
    reachable = Navigator.reachable  # pyright: ignore[reportAssignmentType]
    samples = Navigator.samples  # pyright: ignore[reportAssignmentType]
