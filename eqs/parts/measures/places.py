"""Measures of the candidate's own place."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from ....common.checks import Floats
from ...level.level import Level, layout_of
from ..contexts import Context
from ..part import as_spec, spec_label
from ..situation import Situation
from .base import Measure


class Clearance(Measure):
    """The distance to the nearest wall, or zero inside one."""

    work = 4
    is_length = True

    def measure(self, candidates: Context, situation: Situation) -> Floats:
        return situation.navigator.clearance(candidates.points)


@dataclass(frozen=True, eq=False)
class Inside(Measure):
    """Whether the candidate is in a shapely area, or in the level's areas or markers with this name, kind or tag."""

    area: BaseGeometry | str
    work = 5

    def _subjects(self) -> list[str]:
        return [self.area if isinstance(self.area, str) else self.area.geom_type]

    def measure(self, candidates: Context, situation: Situation) -> Any:
        points, inside = candidates.points, np.zeros(len(candidates.points), np.bool_)
        for shape, height in _named(situation.level, self.area) if isinstance(self.area, str) else [(self.area, None)]:
            found = shapely.intersects_xy(shape, points[:, 0], points[:, 1])
            inside |= found if height is None else found & (points[:, 2] == height)
        return inside


def _named(level: Level, label: str) -> list[tuple[Any, float | None]]:
    """Shapes, each with the height of its floor."""
    layout = layout_of(level)
    areas = [
        (area.shape, height)
        for floor, height in enumerate(layout.heights or [None])
        for name, area in layout.things("areas", floor).items()
        if label in (name, area.kind)
    ]
    return areas or [(each.shape, each.position[2] if layout.heights else None) for each in level.find_markers(label)]


@dataclass(frozen=True, eq=False)
class Custom(Measure):
    """Your own measure: `function(points, *contexts)` returns one number for each of the (n, 2) points.

    Each context arrives as a `Context`. The function may get the candidates in several batches.
    """

    function: Callable[..., Any]
    contexts: Any = ()
    work = 20

    def __post_init__(self) -> None:
        contexts = self.contexts if isinstance(self.contexts, list | tuple) else [self.contexts]
        object.__setattr__(self, "contexts", tuple(map(as_spec, contexts)))

    def _subjects(self) -> list[str]:
        return [spec_label(self.function)]

    def _own_specs(self) -> Any:
        return (*self.contexts, *super()._own_specs())

    def measure(self, candidates: Context, situation: Situation) -> Floats:
        given = self.function(candidates.points.copy(), *(situation.contexts[spec] for spec in self.contexts))
        # The function may fill the same array again for the next batch.
        return np.array(given, dtype=np.float64)[None]
