"""Taking a level one floor at a time. A floor goes by its height, and that of a flat level by None."""

from collections.abc import Sequence
from typing import TypeAlias

from .. import eqs
from ..common.checks import Point
from ..common.errors import OutwitError, listing

Floor: TypeAlias = float | None


def floors_of(level: eqs.Level) -> dict[Floor, eqs.Level]:
    return {**level.floors} or {None: level}


def heights_of(level: eqs.Level | None) -> Sequence[float]:
    return level.navigator.floors if level else ()


def floor_at(heights: Sequence[float], position: Sequence[float]) -> Floor:
    """Between two floors it is the nearer, as in the engine."""
    if len(position) < 3:
        return min(heights, default=None)
    return min(heights, key=lambda height: abs(height - position[2]), default=None)


def lifted(point: Sequence[float], floor: Floor) -> Point:
    return (point[0], point[1]) if floor is None else (point[0], point[1], floor)


def check_floor(level: eqs.Level | None, floor: Floor) -> None:
    if floor is None or floor in (heights := heights_of(level)):
        return
    if not heights:
        raise OutwitError(f"floor={floor!r:.40} is given, and there are no floors. Leave it out.")
    choices = listing(f"{height:g}" for height in heights)
    raise OutwitError(f"The level has no floor at height {floor!r:.40}. Give one of the heights {choices}.")
