"""The ground axes and the height of a position.

A position is in its level's own axes, and `up` says which of its numbers is the height. Code that tells the ground from
the height works on upright positions, which have the height last. Turning a position twice gives it back.
"""

from .checks import Floats, Point


def upright(point: Point, up: int | None) -> Point:
    """With the height last; or, from that, back in the level's axes."""
    return (point[0], point[2], point[1]) if up == 1 else point


def upright_rows(points: Floats, up: int | None) -> Floats:
    """As `upright`, for an array of positions. It may be the same array."""
    return points.take((0, 2, 1), axis=-1) if up == 1 else points


def shifted(point: Point, along: float, across: float, up: int | None) -> Point:
    """Moved along the two ground axes, at the same height."""
    x, y, *height = upright(point, up)
    return upright((x + along, y + across, *height), up)


def ground_offset(start: Point, end: Point, up: int | None) -> tuple[float, float]:
    """From one position to another, seen from above."""
    second = 2 if up == 1 else 1
    return end[0] - start[0], end[second] - start[second]


def are_level(a: Point, b: Point, up: int, headroom: float) -> bool:
    """Whether two positions are on one floor: at one height, or on a surface, less than its headroom apart in that."""
    return len(a) == 2 or a[up] == b[up] or abs(a[up] - b[up]) < headroom
