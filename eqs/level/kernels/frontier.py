"""What a path search remembers: its open nodes, the corners that it has visited, and its targets."""

from typing import Any, NamedTuple, TypeAlias

import numpy as np

from ....common.checks import Point
from ....common.jit import as_index, inlined
from .merging import Records

START = -1
"""The root that is the start point. Every other root is a corner, named by its outgoing wall half-edge."""
FAN = -1
"""In place of an edge: the node is a corner whose shadow has yet to be opened."""
AHEAD = -1
"""In place of a bound: the line by which the path reached the root, continued."""

NODE = np.dtype(
    [
        ("estimate", "f8"),  # a lower bound on the whole path
        ("cost", "f8"),  # from the start to the root
        ("edge", "i4"),  # the half-edge that the cone enters by
        ("root", "i4"),
        ("right", "i4"),  # a bound is the ray from the root through the start of this half-edge
        ("left", "i4"),
    ]
)
VISIT = np.dtype(
    [
        ("cost", "f8"),
        ("bound", "f8"),  # the shortest way seen to this corner, also one that does not bend around it
        ("search", "i8"),  # the search that wrote this; older entries count as unvisited
        ("behind", "i4"),  # the root from which it casts its shadow
        ("parent", "i4"),  # the same, or a lower one from which the way is exactly as long
    ]
)
LISTING = np.dtype([("search", "i8"), ("first", "i4"), ("opens", "i4")])
"""The head of a polygon's list of entries, or 0; and whether it leads to a pocket that has targets."""
ENTRY = np.dtype([("x", "f8"), ("y", "f8"), ("goal", "i4"), ("next", "i4")])
"""A target in one polygon. Entry 0 is none."""
GOAL = np.dtype([("x", "f8"), ("y", "f8"), ("length", "f8"), ("moved", "f8"), ("root", "i8")])
"""Where a target is on the mesh, the length and the last root of its best path, and how far its ends were moved."""
SEARCH = np.dtype(
    [
        *[(name, "f8") for name in ("x", "y", "x0", "y0", "x1", "y1", "certain", "limit", "worst", "reach")],
        *[(name, "i8") for name in ("number", "heap", "stack", "entries", "missing", "steps", "room")],
        *[(name, "?") for name in ("single", "floods", "full")],
    ],
    align=True,
)
"""The start; the targets' box; the estimate up to which nodes are sure to be needed; counters.

There is `room` for that many nodes, and as many entries. A search that `floods` has no targets, and its visits have
their final bounds as far as its `reach`.
"""

Memory: TypeAlias = tuple[Records, Records, Records, Records, Records, Records]
"""The arrays of a `Work`, from `search` to `goals`. numba recognises a plain tuple many times faster."""
Guide: TypeAlias = tuple[Records, Records]
"""The search and the visits of a flood from the goal."""


class Work(NamedTuple):
    """All that the steps of a search share. Its arrays are as `items_of` gives them."""

    points: Records
    links: Records
    search: Any
    visits: Records
    """One for each half-edge, as are the listings."""
    nodes: Records
    """A heap from the front, and a stack from the back."""
    listings: Records
    entries: Records
    goals: Records
    flood: Any
    flood_visits: Records


@inlined
def root_point(points: Records, search: Any, root: int) -> Point:
    return (search.x, search.y) if root < 0 else (points[root].x, points[root].y)


@inlined
def push(work: Work, estimate: float, cost: float, edge: int, root: int, right: int, left: int) -> None:
    nodes, search = work.nodes, work.search
    if estimate >= search.limit:
        return
    if search.heap + search.stack + 1 >= search.room:
        search.full = True
        return
    if edge != FAN and estimate <= search.certain:
        search.stack += 1
        slot = search.room - search.stack
    else:
        slot = search.heap
        search.heap += 1
        while slot and nodes[(slot - 1) >> 1].estimate > estimate:
            _copy(nodes[(slot - 1) >> 1], nodes[slot])
            slot = (slot - 1) >> 1
    node = nodes[slot]
    node.estimate, node.cost, node.edge = estimate, cost, edge
    node.root, node.right, node.left = root, right, left


@inlined
def pop(work: Work) -> tuple[Any, ...]:
    nodes, search = work.nodes, work.search
    node = nodes[search.room - search.stack if search.stack else 0]
    taken = node.cost, as_index(node.edge), as_index(node.root), as_index(node.right), as_index(node.left)
    if search.stack:
        search.stack -= 1
        return taken
    search.certain = max(search.certain, node.estimate * (1 + 1e-12))
    search.heap -= 1
    last, slot = search.heap, 0
    while 2 * slot + 1 < last:
        below = 2 * slot + 1
        below += nodes[below + 1].estimate < nodes[below].estimate
        if nodes[below].estimate >= nodes[last].estimate:
            break
        _copy(nodes[below], nodes[slot])
        slot = below
    _copy(nodes[last], nodes[slot])
    return taken


@inlined
def _copy(node: Any, to: Any) -> None:
    to.estimate, to.cost, to.edge = node.estimate, node.cost, node.edge
    to.root, to.right, to.left = node.root, node.right, node.left
