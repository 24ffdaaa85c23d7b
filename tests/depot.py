"""A small mesh level: a yard with a wall across it, two doorways, and stairs and a ladder up to a gallery."""

import functools

import numpy as np
import shapely

from outwit import bt, eqs
from outwit.common.axes import upright, upright_rows

GALLERY = 3.0
_SIDES = (0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)
_BOXES = [
    ((0, 30), (0, 20), (-0.2, 0)),
    *(((4 + 0.3 * k, 8.5), (8, 10.5), (0, 0.2 * (k + 1))) for k in range(15)),
    ((8.5, 26), (8, 10.5), (2.8, GALLERY)),
    ((22, 26), (3, 8), (2.8, GALLERY)),
    *(((15, 15.3), stretch, (0, 2.4)) for stretch in ((0, 4), (5.5, 14), (15.5, 20))),
]


@functools.cache
def depot(up):
    corners = np.array([(x, y, z) for xs, ys, zs in _BOXES for x in xs for y in ys for z in zs], float)
    box = np.array([face for a, b, c, d in _SIDES for face in ((a, b, c), (a, c, d))])
    faces = np.concatenate([box + 8 * k for k in range(len(_BOXES))])
    level = eqs.Level.from_triangles(upright_rows(corners, up), faces, up="xyz"[up], height=2, climb=0.4)
    level = level.with_door("gate", shapely.box(15, 4, 15.3, 5.5), floor=0, seconds=0.2)
    level = level.with_area("oil", shapely.box(18, 7, 21, 12), cost=2, speed=0.5, floor=0)
    return level.with_link("ladder", upright((24, 2.2, 0), up), upright((24, 3.8, GALLERY), up), seconds=0.5)


def idle():
    return bt.Wait(999)


def step(world, seconds, hosted=()):
    for _ in range(round(10 * seconds)):
        world.step(0.1)
        for agent in hosted:
            agent.position = np.add(agent.position, np.multiply(agent.desired_velocity, 0.1))
