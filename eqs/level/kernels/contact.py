"""A circle among walls, as steps for kernels that move bodies. They pass `walls` and `layers` on unread.

Even a body without a radius keeps far more than a rounding error from walls, so plain arithmetic will do here. The
exact tests of `sight.py` would take many times as long to compile into every caller.
"""

from typing import TypeAlias

import numpy as np

from ....common.checks import Point
from ....common.jit import inlined, step
from .cells import SCALE, Y0, cells_between, rows_between
from .predicates import closest_on_segment, norm
from .sight import PX, PY, QX, QY, Edges, nearest_wall

Layers: TypeAlias = tuple[Edges, Edges]
Barriers: TypeAlias = tuple[Layers, int]
"""A level's fixed walls and its overlays, and how many of the two count."""

_NO_EDGES: Edges = (np.zeros(5), np.zeros(1, np.int32), np.zeros((0, 7)), np.zeros(0, np.bool_))
NO_BARRIERS: Barriers = (_NO_EDGES, _NO_EDGES), 0

WHOLLY, NEARLY = 1 - 1e-7, 0.995
"""For `has_room`. No straight line joins two points of a curve round a corner without cutting it a little."""
_MOST_PUSHES = 6


@step
def is_clear(walls: Layers, layers: int, ax: float, ay: float, bx: float, by: float, room: float) -> bool:
    """Whether the line from a to b crosses no wall, and passes no corner nearer than `room`."""
    dx, dy = bx - ax, by - ay
    for layer in range(layers):
        frame, starts, rows, _ = walls[layer]
        first_row, last_row = rows_between(frame, min(ay, by) - room, max(ay, by) + room)
        for row in range(first_row, last_row + 1):
            low, high = ax, bx
            if dy:
                bottom, top = frame[Y0] + row / frame[SCALE] - room, frame[Y0] + (row + 1) / frame[SCALE] + room
                low = ax + dx * min(max((bottom - ay) / dy, 0.0), 1.0)
                high = ax + dx * min(max((top - ay) / dy, 0.0), 1.0)
            first, last = cells_between(frame, row, min(low, high) - room, max(low, high) + room)
            for e in range(np.uint32(starts[first]), np.uint32(starts[last + 1])):
                px, py, qx, qy = rows[e, PX] - ax, rows[e, PY] - ay, rows[e, QX] - ax, rows[e, QY] - ay
                a_side, b_side = px * qy - py * qx, (px - dx) * (qy - dy) - (py - dy) * (qx - dx)
                crosses = (a_side * b_side < 0) & ((dx * py > dy * px) != (dx * qy > dy * qx))
                x, y = closest_on_segment(0.0, 0.0, dx, dy, px, py)
                if crosses | ((px - x) ** 2 + (py - y) ** 2 < room * room):
                    return False
    return True


@step
def _nearest(walls: Layers, layers: int, x: float, y: float, limit: float) -> tuple[float, float, float]:
    best = limit, x, y
    for layer in range(layers):
        found = nearest_wall(walls[layer], x, y, best[0])
        if found[0] < best[0]:
            best = found
    return best


@step
def slide(walls: Layers, layers: int, x: float, y: float, dx: float, dy: float, radius: float) -> Point:
    """Where a circle ends up that tries to move by (dx, dy), in hops too short to pass through a gap."""
    hops = int(min(2 * norm(dx, dy) / radius, 16.0)) + 1 if layers else 1
    for _ in range(hops):
        nx, ny, fits = x + dx / hops, y + dy / hops, False
        for _ in range(_MOST_PUSHES):
            distance, wx, wy = _nearest(walls, layers, nx, ny, radius)
            fits = distance >= radius * (1 - 1e-9)
            if fits or not distance:
                break
            nx, ny = wx + (nx - wx) * radius / distance, wy + (ny - wy) * radius / distance
        if not (fits and is_clear(walls, layers, x, y, nx, ny, 0.0)):
            break
        x, y = nx, ny
    return x, y


@step
def has_room(
    walls: Layers, layers: int, ax: float, ay: float, bx: float, by: float, radius: float, share: float
) -> bool:
    """Whether a circle can go straight from a to b, keeping a share of its radius, or of the room that it has now."""
    return _keeps_room(walls, layers, ax, ay, bx, by, share * _nearest(walls, layers, ax, ay, radius)[0])


@inlined
def _keeps_room(walls: Layers, layers: int, ax: float, ay: float, bx: float, by: float, room: float) -> bool:
    return _nearest(walls, layers, bx, by, room)[0] >= room and is_clear(walls, layers, ax, ay, bx, by, room)


@step
def look_at_walls(
    walls: Layers, layers: int, x: float, y: float, radius: float, abreast: int
) -> tuple[bool, float, float]:
    """Whether so many such circles would not fit abreast here, and the direction to a wall that is near."""
    distance, wx, wy = _nearest(walls, layers, x, y, 2.5 * radius)
    if not 0 < distance < 2.5 * radius:
        return False, 0.0, 0.0
    dx, dy = (wx - x) / distance, (wy - y) / distance
    across, room = (2 * abreast - 1) * radius, NEARLY * min(distance, radius)
    return not _keeps_room(walls, layers, x, y, wx - across * dx, wy - across * dy, room), dx, dy
