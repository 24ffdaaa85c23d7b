"""The sight and navigator of a subclass of `Level` that answers some questions itself."""

from collections.abc import Collection
from typing import Any

import numpy as np

from ...common.checks import Bools, Floats, Point
from ..space import Navigator, Path, Sight, Walker
from .navigating import MeshNavigator

WALKING = ("path", "path_lengths", "clearance")
"""The methods of a level that its navigator stands for."""


class SubclassSight(Sight):
    def __init__(self, level: Any) -> None:
        self._level = level

    def clear_lines(self, eyes: Floats, targets: Floats) -> Bools:
        return np.asarray(self._level.sees(eyes, targets), np.bool_)

    def clear_line(self, eye: Point, target: Point) -> bool:
        return bool(self._level.sees(eye, target))


class SubclassNavigator(MeshNavigator):
    """Asks the level for whatever it has `overridden`. Its walls still stop bodies that are pushed."""

    def __init__(self, level: Any, plain: MeshNavigator, overridden: Collection[str]) -> None:
        vars(self).update(vars(plain))
        self._level, self._overridden = level, overridden

    def path(self, start: Point, goal: Point, walker: Walker) -> Path | None:
        return self._level.path(start, goal, walker.radius)

    def lengths(self, start: Point, goals: Floats, walker: Walker, limit: float) -> Floats:
        if "path" in self._overridden and "path_lengths" not in self._overridden:
            return Navigator.lengths(self, start, goals, walker, limit)
        return np.array(self._level.path_lengths(start, goals, walker.radius, limit), np.float64)

    def clearance(self, points: Floats) -> Floats:
        return np.asarray(self._level.clearance(points), np.float64)

    # The mesh's short cuts would go round the level's own answers.
    least_lengths = Navigator.least_lengths  # pyright: ignore[reportAssignmentType]
    reachable = Navigator.reachable  # pyright: ignore[reportAssignmentType]
    samples = Navigator.samples  # pyright: ignore[reportAssignmentType]
