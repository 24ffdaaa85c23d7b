"""Measures of the candidate's own place."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from ....common.axes import upright_rows
from ....common.checks import Floats
from ...level.level import Level, layout_of
from ..contexts import Context
from ..part import ContextSpec, as_spec, spec_label
from ..situation import Situation, space_of
from .base import Measure


class Clearance(Measure):
    """The distance to the nearest wall, or zero inside one."""

    work = 4
    is_length = True

    def measure(self, candidates: Context, situation: Situation) -> Floats:
        return situation.navigator.clearance(candidates.points)


@dataclass(frozen=True, eq=False)
class Height(Measure):
    """How high the candidate is; or how far above a context, by default the highest of a group. On a flat level, 0."""

    above: ContextSpec = None

    context_fields: ClassVar = ("above",)
    is_length = True
    _default_combine = "min"

    def measure(self, candidates: Context, situation: Situation) -> Floats:
        def heights(points: Floats) -> Floats:
            return points[:, space_of(situation).up] if points.shape[1] == 3 else np.zeros(len(points))

        if self.above is None:
            return heights(candidates.points).copy()
        return heights(candidates.points) - heights(situation.contexts[self.above].points)[:, None]


@dataclass(frozen=True, eq=False)
class Inside(Measure):
    """Whether the candidate is in a shapely area, or in the level's areas or markers with this name, kind or tag."""

    area: BaseGeometry | str
    work = 5

    def _subjects(self) -> list[str]:
        return [self.area if isinstance(self.area, str) else self.area.geom_type]

    def measure(self, candidates: Context, situation: Situation) -> Any:
        points, inside = (
            upright_rows(candidates.points, space_of(situation).up),
            np.zeros(len(candidates.points), np.bool_),
        )
        if not isinstance(self.area, str):
            return shapely.intersects_xy(self.area, points[:, 0], points[:, 1])
        if situation.level.up:
            return _inside_on_mesh(situation.level, self.area, candidates.points)
        floors = layout_of(situation.level).storeys.of_each(points)
        for shape, floor in _named(situation.level, self.area):
            inside |= shapely.intersects_xy(shape, points[:, 0], points[:, 1]) & (floors == floor)
        return inside


def _inside_on_mesh(level: Level, label: str, points: Floats) -> Any:
    fitted: Any = layout_of(level).floors[0]
    shapes = [area.shape for name, area in level.areas.items() if label in (name, area.kind)] or [
        shapely.force_3d(shapely.force_2d(each.shape), each.position[level.up or 2])
        for each in level.find_markers(label)
        if each.shape
    ]
    return np.any([np.zeros(len(points), np.bool_), *(fitted.covers(shape, points) for shape in shapes)], axis=0)


def _named(level: Level, label: str) -> list[tuple[Any, int]]:
    """Shapes, each with the number of its floor."""
    layout = layout_of(level)
    areas = [
        (area.shape, floor)
        for floor in range(len(layout.floors))
        for name, area in layout.things("areas", floor).items()
        if label in (name, area.kind)
    ]
    return areas or [(each.shape, layout.storeys.of(each.position)) for each in level.find_markers(label)]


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
