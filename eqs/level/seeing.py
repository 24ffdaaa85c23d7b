"""Sight among a level's walls."""

import numpy as np

from ...common.checks import Bools, Floats, Point
from ..space import Sight
from .kernels import sight
from .walls import Walls


class WallSight(Sight):
    """`layers` holds the fixed walls, and those of the overlays if there are any."""

    def __init__(self, layers: tuple[Walls, ...]) -> None:
        self.layers = layers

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
