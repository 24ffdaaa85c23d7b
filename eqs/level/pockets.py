"""Dead ends, which a search enters only for a target inside.

A pocket is a polygon that has one way out, its mouth, other than into further pockets. Along ragged walls, most are.
"""

from typing import Any

import numpy as np

from ...common.checks import Ints
from .kernels.halfedges import TWIN, WALL
from .kernels.merging import AFTER, BEFORE, EXIT, INSIDE, OUTSIDE, POCKET, POLYGON

_DEEPEST = 256


def mark_pockets(links: Ints) -> None:
    """Peel off the polygons that have one way out, layer by layer."""
    ways = np.flatnonzero((links[:, TWIN] != WALL) & (links[:, BEFORE] != INSIDE))
    counts = np.bincount(links[ways, POLYGON], minlength=len(links))
    # Once a polygon has only one way left, the sum of their numbers is that one.
    sums = np.bincount(links[ways, POLYGON], ways, minlength=len(links)).astype(np.int64)
    pockets = np.flatnonzero(counts == 1)
    for _ in range(_DEEPEST):
        outside = links[links[sums[pockets], TWIN], POLYGON]
        # Of the last two polygons of a closed room, neither is the other's pocket.
        pockets, outside = pockets[counts[outside] > 1], outside[counts[outside] > 1]
        if not len(pockets):
            break
        mouths = links[sums[pockets], TWIN]
        links[pockets, OUTSIDE], links[mouths, POCKET] = mouths, pockets
        np.subtract.at(counts, outside, 1)
        np.subtract.at(sums, outside, mouths)
        pockets = np.unique(outside[counts[outside] == 1])
    _skip_to_exits(links, ways[links[ways, POCKET] < 0])


def _skip_to_exits(links: Ints, exits: Any) -> None:
    is_exit, has_exit = np.zeros((2, len(links)), np.bool_)
    is_exit[exits] = has_exit[links[exits, POLYGON]] = True
    going = np.flatnonzero(has_exit[links[:, POLYGON]] & (links[:, BEFORE] != INSIDE))
    while len(going := going[~is_exit[links[going, EXIT]]]):
        links[going, EXIT] = links[links[going, EXIT], EXIT]


def open_pockets(links: Ints, polygons: Any) -> Any:
    """Let every search into these polygons, and into the pockets that they lie in. Gives the rows that it changed."""
    changed = []
    for polygon in polygons.tolist():
        while (mouth := links.item(polygon, OUTSIDE)) >= 0:
            links[polygon, OUTSIDE] = links[mouth, POCKET] = -1
            ring = [mouth]
            while (h := links.item(ring[-1], AFTER)) != mouth:
                ring.append(h)
            for h in ring:
                links[h, EXIT] = links.item(h, AFTER)
            changed += polygon, *ring
            polygon = links.item(mouth, POLYGON)
    return np.array(changed, np.intp)
