"""What a path search remembers: its open nodes, the corners that it has visited, and its targets."""

from typing import Any, TypeAlias

import numpy as np

from ....common.checks import Floats, Ints, Point
from ....common.jit import as_index, inlined, step

START = -1
"""The root that is the start point. Every other root is a corner, named by its outgoing wall half-edge."""
FAN = -1
"""In place of an edge: the node is a corner whose shadow has yet to be opened."""


NODE = np.dtype(
    [
        ("estimate", "f8"),  # a lower bound on the whole path
        ("cost", "f8"),  # from the start to the root
        ("edge", "i4"),  # the half-edge that the cone enters by
        ("root", "i4"),
        # A bound is the ray from the root through `xy[bound]`. A negative one continues the line by which
        # the path reached the root.
        ("right", "i4"),
        ("left", "i4"),
    ]
)
VISIT = np.dtype(
    [
        ("cost", "f8"),
        ("bound", "f8"),  # the shortest way seen to this corner, also one that does not bend around it
        ("search", "i8"),  # the search that wrote the costs and `parent`; older entries count as unvisited
        ("listed", "i8"),  # the search that wrote `targets`
        ("parent", "i4"),
        ("targets", "i4"),  # on a triangle's first half-edge: the head of its list of targets
    ]
)
SEARCH = np.dtype(
    [
        *[(name, "f8") for name in ("x", "y", "x0", "y0", "x1", "y1", "certain", "limit", "worst")],
        *[(name, "i8") for name in ("number", "heap", "stack", "entries", "missing")],
        ("single", "?"),
        ("full", "?"),
    ],
    align=True,
)
"""The start; the targets' box; the estimate up to which nodes are sure to be needed; counters."""

Records: TypeAlias = Any
"""An array of one of the types above, whose fields numba reads as attributes."""
Memory: TypeAlias = tuple[Records, Records, Records, Ints, Ints]
"""The search's one record, VISIT per half-edge, nodes, target entries, found triangles.

Nodes form a heap from the front of their array and a stack from its back.
"""

X, Y, LENGTH, ROOT, MOVED = range(5)
"""The columns of `goals`: where a target is on the mesh, its best path, and how far it was moved there."""


@inlined
def root_point(xy: Floats, search: Any, root: int) -> Point:
    return (search.x, search.y) if root == START else (xy[root, 0], xy[root, 1])


@step
def push(
    nodes: Records, search: Any, estimate: float, cost: float, edge: int, root: int, right: int, left: int
) -> None:
    if estimate >= search.limit:
        return
    if search.heap + search.stack + 1 >= len(nodes):
        search.full = True
        return
    if edge != FAN and estimate <= search.certain:
        search.stack += 1
        slot = len(nodes) - search.stack
    else:
        slot = search.heap
        search.heap += 1
        while slot and nodes[(slot - 1) >> 1].estimate > estimate:
            nodes[slot] = nodes[(slot - 1) >> 1]
            slot = (slot - 1) >> 1
    node = nodes[slot]
    node.estimate, node.cost, node.edge, node.root, node.right, node.left = (
        estimate,
        cost,
        edge,
        root,
        right,
        left,
    )


@step
def pop(nodes: Records, search: Any) -> tuple[Any, ...]:
    node = nodes[len(nodes) - search.stack if search.stack else 0]
    taken = node.cost, as_index(node.edge), as_index(node.root), as_index(node.right), as_index(node.left)
    if search.stack:
        search.stack -= 1
        return taken
    search.certain = max(search.certain, node.estimate * (1 + 1e-12))
    search.heap -= 1
    last, slot = search.heap, 0
    while 2 * slot + 1 < last:
        below = 2 * slot + 1
        below += below + 1 < last and nodes[below + 1].estimate < nodes[below].estimate
        if nodes[below].estimate >= nodes[last].estimate:
            break
        nodes[slot], slot = nodes[below], below
    nodes[slot] = nodes[last]
    return taken
