"""Merging triangles into convex polygons (Hertel and Mehlhorn, 1983), of which a search has fewer to cross.

A polygon is a ring of its triangles' half-edges, so all of them keep their numbers and their other columns.
"""

from typing import Any, TypeAlias

import numpy as np

from ....common.checks import Floats, Ints
from ....common.jit import as_index, kernel, step
from .halfedges import TWIN, after, before, following
from .predicates import side

AFTER, BEFORE, POLYGON, EXIT, POCKET, OUTSIDE, COLUMNS = range(4, 11)
"""More columns of `links`.

AFTER, BEFORE: the next half-edge round the polygon, anticlockwise, and the one before, or INSIDE if it is none of them.
POLYGON: the half-edge of the ring that stands for the polygon.
EXIT: a half-edge further round, skipping only walls and the mouths of pockets (see `pockets.py`).
POCKET: the pocket that lies behind this half-edge, or -1.
OUTSIDE: on the half-edge that stands for a pocket, the half-edge that leads into it; else -1.
"""
INSIDE = -1

Records: TypeAlias = Any
"""An array of a structured type, whose fields numba reads as attributes."""
Polygons: TypeAlias = tuple[Records, Records]
"""`xy` and `links` as records, which are quicker to index."""

_POINT = np.dtype([("x", "f8"), ("y", "f8")])
_NAMES = "twin", "corner", "incoming", "part", "after", "before", "polygon", "exit", "pocket", "outside"
_LINK = np.dtype([(name, "i4") for name in _NAMES])


def as_polygons(xy: Floats, links: Ints) -> Polygons:
    return xy.reshape(-1).view(_POINT), links.reshape(-1).view(_LINK)


def merge(xy: Floats, links: Ints, half_edges: Any) -> None:
    """Make polygons afresh of the triangles with these half-edges. Long edges go first, since most cones cross them."""
    spans = xy[following(half_edges)] - xy[half_edges]
    order = (-(spans[:, 0] ** 2) - spans[:, 1] ** 2).argsort(kind="stable")
    _merge(xy, links, half_edges[order])


@kernel
def _merge(xy: Floats, links: Ints, half_edges: Ints) -> None:
    for k in range(len(half_edges)):
        h = half_edges[k]
        links[h, AFTER], links[h, BEFORE], links[h, POCKET], links[h, OUTSIDE] = after(h), before(h), -1, -1
        links[h, EXIT] = after(h)
        # A triangle without area stays alone.
        links[h, POLYGON] = -1 if _turn(xy, before(h), h, after(h)) > 0 else h - h % 3
    for k in range(len(half_edges)):
        h = half_edges[k]
        twin = as_index(links[h, TWIN])
        if twin > h and links[h, POLYGON] < 0 and links[twin, POLYGON] < 0:
            a, b = as_index(links[h, BEFORE]), as_index(links[twin, AFTER])
            c, d = as_index(links[twin, BEFORE]), as_index(links[h, AFTER])
            if _is_convex(xy, a, b) and _is_convex(xy, c, d):
                links[a, AFTER], links[b, BEFORE], links[c, AFTER], links[d, BEFORE] = b, a, d, c
                links[h, BEFORE] = links[twin, BEFORE] = INSIDE
    for k in range(len(half_edges)):
        # An edge that went inside still leads to the ring.
        first = half_edges[k]
        while links[first, BEFORE] == INSIDE and links[first, POLYGON] < 0:
            first = as_index(links[first, AFTER])
        h = first
        while links[h, POLYGON] < 0:
            links[h, POLYGON], links[h, EXIT] = first, links[h, AFTER]
            h = as_index(links[h, AFTER])
        links[half_edges[k], POLYGON] = links[first, POLYGON]


@step
def _turn(xy: Floats, a: int, b: int, c: int) -> float:
    return side(xy[a, 0], xy[a, 1], xy[b, 0], xy[b, 1], xy[c, 0], xy[c, 1])


@step
def _is_convex(xy: Floats, a: int, b: int) -> bool:
    """Whether half-edge b turns left from half-edge a, or goes straight on."""
    c = after(b)
    turn = _turn(xy, a, b, c)
    ahead = (xy[b, 0] - xy[a, 0]) * (xy[c, 0] - xy[b, 0]) + (xy[b, 1] - xy[a, 1]) * (xy[c, 1] - xy[b, 1])
    return turn > 0 or (turn == 0 and ahead > 0)
