"""A circle among walls, as steps for kernels that move bodies. They pass `walls` and `layers` on unread."""

from typing import TypeAlias

import numpy as np

from ....common.checks import Point
from ....common.jit import step
from .predicates import norm
from .sight import Edges, line_is_clear, nearest_wall

Layers: TypeAlias = tuple[Edges, Edges]
Barriers: TypeAlias = tuple[Layers, int]
"""A level's fixed walls and its overlays, and how many of the two count."""

_NO_EDGES: Edges = (np.zeros(5), np.zeros(1, np.int32), np.zeros((0, 7)), np.zeros(0, np.bool_))
NO_BARRIERS: Barriers = (_NO_EDGES, _NO_EDGES), 0


@step
def clear_of_walls(walls: Layers, layers: int, ax: float, ay: float, bx: float, by: float) -> bool:
    clear = True
    for layer in range(layers):
        clear = clear and line_is_clear(walls[layer], ax, ay, bx, by)
    return clear


@step
def _push_out(walls: Layers, layers: int, x: float, y: float, radius: float) -> tuple[float, float, bool]:
    """Move a circle out of the walls that it overlaps. False if it does not fit there."""
    for _ in range(4):
        fits = True
        for layer in range(layers):
            distance, wx, wy = nearest_wall(walls[layer], x, y, radius)
            if distance == 0:
                return x, y, False
            if distance < radius * (1 - 1e-9):
                x, y, fits = wx + (x - wx) * radius / distance, wy + (y - wy) * radius / distance, False
        if fits:
            return x, y, True
    return x, y, False


@step
def slide(walls: Layers, layers: int, x: float, y: float, dx: float, dy: float, radius: float) -> Point:
    """Where a circle ends up that tries to move by (dx, dy), in hops too short to pass through a gap."""
    hops = int(min(2 * norm(dx, dy) / radius, 16.0)) + 1 if layers else 1
    for _ in range(hops):
        nx, ny, fits = _push_out(walls, layers, x + dx / hops, y + dy / hops, radius)
        if not (fits and clear_of_walls(walls, layers, x, y, nx, ny)):
            break
        x, y = nx, ny
    return x, y
