"""Sight among a level's walls."""

from collections.abc import Mapping, Sequence

import numpy as np

from ...common.checks import Bools, Floats, Point
from ..space import Sight
from .kernels import sight
from .parts import BuiltIn
from .storeys import Storeys
from .walls import Walls


class WallSight(Sight, BuiltIn):
    """`layers` holds the fixed walls, and those of the overlays if there are any.

    `low` has, for each height of low cover from the lowest up, the sight of those who are just under it.
    """

    def __init__(self, layers: tuple[Walls, ...], low: Mapping[float, "WallSight"] | None = None) -> None:
        self.layers, self._low = layers, low or {}

    @property
    def lowest(self) -> "WallSight":
        return next(iter(self._low.values()), self)

    def at_height(self, height: float) -> "WallSight":
        return next((each for cover, each in self._low.items() if height < cover), self)

    def clear_lines(self, eyes: Floats, targets: Floats) -> Bools:
        clear = np.empty(len(targets), np.bool_)
        clear.fill(True)
        for walls in self.layers:
            sight.keep_clear_lines(walls.edges, eyes, targets, clear, np.empty(sight.SECTOR_TABLE, np.int32))
        return clear

    def clear_from(self, eye: Point, targets: Floats) -> Bools:
        return self.clear_lines(np.array([eye]), targets)

    def clear_line(self, eye: Point, target: Point) -> bool:
        layers = self.layers
        return sight.line_is_clear(layers[0].edges, *eye, *target) and (
            len(layers) == 1 or sight.line_is_clear(layers[1].edges, *eye, *target)
        )


class StackSight(Sight, BuiltIn):
    """No one sees from one floor to another."""

    def __init__(self, storeys: Storeys, floors: Sequence[Sight]) -> None:
        self._storeys, self._floors = storeys, floors

    def at_height(self, height: float) -> Sight:
        floors = [each.at_height(height) for each in self._floors]
        return self if floors == self._floors else StackSight(self._storeys, floors)

    def clear_lines(self, eyes: Floats, targets: Floats) -> Bools:
        eyes = np.broadcast_to(eyes, targets.shape)
        clear = self._storeys.of_each(eyes) == self._storeys.of_each(targets)
        for floor, rows, places in self._storeys.groups(eyes):
            clear[rows] &= self._floors[floor].clear_lines(places, targets[rows, :2])
        return clear

    def clear_from(self, eye: Point, targets: Floats) -> Bools:
        floor = self._storeys.of(eye)
        clear = self._storeys.of_each(targets) == floor
        clear[clear] = self._floors[floor].clear_from(eye[:2], np.ascontiguousarray(targets[clear, :2]))
        return clear

    def clear_line(self, eye: Point, target: Point) -> bool:
        floor = self._storeys.of(eye)
        return floor == self._storeys.of(target) and self._floors[floor].clear_line(eye[:2], target[:2])
