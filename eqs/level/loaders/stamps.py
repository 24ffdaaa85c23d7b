"""The union of shapes that repeat on a grid of cells."""

import hashlib
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from ....common.checks import Floats
from ..shapes import check_vertices, solid

EMPTY = -1

_MOST_VERTICES_UNMERGED = 50_000
# Blocks start at even cells, so that on a staggered grid equal blocks have equal shapes.
_SMALLEST_BLOCK, _BLOCKS_PER_SIDE = 8, 4


def stamp(shapes: Sequence[BaseGeometry], choices: Any, first: Any, position: Callable[[Any], Floats]) -> BaseGeometry:
    """The union of `shapes[choices[y, x]]`, each moved to the `position` of cell `first + (x, y)`."""
    stamper = _Stamper(shapes, position)
    counts = np.bincount(choices[choices != EMPTY], minlength=len(shapes))
    if counts @ shapely.get_num_coordinates(list(shapes)) <= _MOST_VERTICES_UNMERGED:
        return stamper.at_once(choices, first)
    return stamper.by_blocks(choices, first)


class _Stamper:
    def __init__(self, shapes: Sequence[BaseGeometry], position: Callable[[Any], Floats]) -> None:
        self._shapes, self._position = shapes, position
        self._merged: dict[tuple[Any, bytes], tuple[BaseGeometry, Floats]] = {}

    def at_once(self, choices: Any, first: Any) -> BaseGeometry:
        placed = []
        for choice in np.unique(choices[choices != EMPTY]):
            shape, spots = self._shapes[choice], self._position(np.argwhere(choices == choice)[:, ::-1] + first)
            shifts = np.repeat(spots, shapely.get_num_coordinates(shape), axis=0)
            placed.extend(shapely.transform(np.full(len(spots), shape), shifts.__add__))
        return solid(placed)

    def by_blocks(self, choices: Any, first: Any) -> BaseGeometry:
        """Merge small blocks first, so that only outlines pile up, and merge equal blocks only once."""
        key, spot = (choices.shape, hashlib.sha256(choices.tobytes()).digest()), self._position(first[None])[0]
        if key not in self._merged:
            merge = self.at_once if max(choices.shape) <= _SMALLEST_BLOCK else self._from_smaller_blocks
            self._merged[key] = shapely.simplify(merge(choices, first), 0), spot
        shape, made_at = self._merged[key]
        return shapely.transform(shape, (spot - made_at).__add__)

    def _from_smaller_blocks(self, choices: Any, first: Any) -> BaseGeometry:
        side = _SMALLEST_BLOCK
        while side * _BLOCKS_PER_SIDE < max(choices.shape):
            side *= _BLOCKS_PER_SIDE
        blocks, vertices = [], 0
        for y in range(0, choices.shape[0], side):
            for x in range(0, choices.shape[1], side):
                blocks.append(self.by_blocks(choices[y : y + side, x : x + side], first + np.array([x, y])))
                vertices += int(shapely.get_num_coordinates(blocks[-1]))
                check_vertices(vertices)
        return solid(blocks)
