"""A small keep, built of blocks: a yard, a rampart with stairs, and a bridge from it to a tower. z is up."""

import numpy as np

from outwit import eqs

Colour = tuple[float, float, float]
Span = tuple[float, float]
Block = tuple[Colour, np.ndarray]

STONE, PAVING, WOOD, GRASS = (0.62, 0.6, 0.57), (0.78, 0.74, 0.66), (0.6, 0.42, 0.24), (0.45, 0.58, 0.36)
RAMPART = 3.0

_SIDES = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
_FACES = [face for a, b, c, d in _SIDES for face in ((a, b, c), (a, c, d))]


def block(colour: Colour, xs: Span, ys: Span, zs: Span) -> Block:
    """A colour, and twelve triangles."""
    return colour, np.array([(x, y, z) for x in xs for y in ys for z in zs], float)[_FACES]


def stairs(xs: Span, foot: float) -> list[Block]:
    """They rise northward to the rampart."""
    return [block(PAVING, xs, (foot + 0.5 * k, foot + 0.5 * k + 0.5), (0, 0.25 * k + 0.25)) for k in range(12)]


BLOCKS = [
    block(GRASS, (0, 30), (0, 22), (-0.5, 0)),
    block(STONE, (0, 30), (19, 22), (0, RAMPART)),
    *(block(STONE, (x, x + 1.2), (21.5, 22), (RAMPART, RAMPART + 1.2)) for x in np.arange(0, 30, 2.4)),
    *stairs((1, 3.5), 13),
    *stairs((26.5, 29), 13),
    block(WOOD, (14, 16.5), (12, 19), (RAMPART - 0.3, RAMPART)),
    block(STONE, (13, 17.5), (7.5, 12), (0, RAMPART)),
    block(STONE, (6, 6.6), (3, 11), (0, 2.2)),
    block(STONE, (21, 27), (8, 8.6), (0, 2.2)),
    *(block(WOOD, (x, x + 1.4), (y, y + 1.4), (0, 1.3)) for x, y in [(9.5, 14), (20, 13), (19, 2.5), (10, 1.5)]),
]


def make_level() -> eqs.Level:
    vertices = np.concatenate([triangles for _, triangles in BLOCKS]).reshape(-1, 3)
    return eqs.Level.from_triangles(vertices, np.arange(len(vertices)).reshape(-1, 3), up="z", height=1.8, climb=0.4)
