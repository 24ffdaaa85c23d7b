"""The places of a formation, as (ahead, aside) in spacings from the leader."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ...common.checks import Point, as_point
from ...common.errors import OutwitError, unknown

SHAPES = ("wedge", "line", "column")
Shape = str | Sequence[Point]


def checked_shape(shape: Any) -> Shape:
    if isinstance(shape, str):
        if shape not in SHAPES:
            raise unknown("InFormation", "shape", shape, SHAPES)
        return shape
    if not (isinstance(shape, Sequence | np.ndarray) and len(shape)):
        raise OutwitError(f'A formation is a shape such as "wedge", or a list of (ahead, aside), not {shape!r:.80}.')
    return tuple(as_point(each, "A place in a formation") for each in shape)


def offset_of(shape: Shape, rank: int) -> Point:
    """(ahead, aside) in spacings, for a rank from 1. Those whom a list has no place for bring up the rear."""
    if not isinstance(shape, str):
        rear = min(0.0, *(ahead for ahead, _ in shape))
        return shape[rank - 1] if rank <= len(shape) else (rear - (rank - len(shape)), 0.0)
    row = (rank + 1) // 2
    aside = row if rank % 2 else -row
    return {"column": (-rank, 0), "line": (0, aside), "wedge": (-row, aside)}[shape]
