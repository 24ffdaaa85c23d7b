"""Rays among triangles, through a tree of boxes that is split by the surface area heuristic."""

import math
from typing import Any, TypeAlias

import numpy as np

from .....common.checks import Floats, Ints
from .....common.jit import as_index, inlined, kernel, step, unlocked_kernel
from .boxes import WIDTH, boxes_met, lowest_bit

Tree: TypeAlias = tuple[Any, Ints, Floats, float]
"""Each node's boxes and children; the triangles; how far through a triangle a line may end and still be clear.

A child is a node, or the complement of four times its first triangle plus their count.
A triangle is three planes: its own, and two that give a point's barycentric coordinates.
"""
BINS, DEEPEST = 12, 96
_LEAF = 2
# Below this depth nodes are halved, so that no input can make the tree deeper than DEEPEST.
_UNEVEN = 60
# Triangles overlap by this share, so that no ray slips between two.
_SEAM = 1e-9
# Where the boxes are that a node does not use.
_FAR = 1e36


@step
def _empty(box: Floats) -> None:
    for axis in range(3):
        box[axis], box[axis + 3] = math.inf, -math.inf


@step
def _take_in(box: Floats, other: Floats) -> None:
    for axis in range(3):
        box[axis], box[axis + 3] = min(box[axis], other[axis]), max(box[axis + 3], other[axis + 3])


@step
def _area(box: Floats) -> float:
    x, y, z = box[3] - box[0], box[4] - box[1], box[5] - box[2]
    return x * y + y * z + z * x


@step
def _bin_of(box: Floats, whole: Floats, axis: int) -> int:
    share = ((box[axis] + box[axis + 3]) / 2 - whole[axis]) / (whole[axis + 3] - whole[axis])
    return min(int(share * BINS), BINS - 1)


@step
def _best_split(boxes: Floats, members: Ints, whole: Floats, bins: Floats) -> tuple[int, int]:
    """An axis, and the last bin of the lower half. A row of `bins` is a box, a count, and the cost of all above."""
    best, best_axis, best_bin, swept = math.inf, 0, -1, bins[BINS]
    for axis in range(3):
        for k in range(BINS):
            _empty(bins[k])
            bins[k, 6] = 0
        for k in range(len(members)):
            row = bins[_bin_of(boxes[members[k]], whole, axis)]
            _take_in(row, boxes[members[k]])
            row[6] += 1
        _empty(swept)
        count = 0.0
        for k in range(BINS - 1, 0, -1):
            _take_in(swept, bins[k])
            count += bins[k, 6]
            bins[k - 1, 7] = count * _area(swept) if count else math.inf
        _empty(swept)
        count = 0.0
        for k in range(BINS - 1):
            _take_in(swept, bins[k])
            count += bins[k, 6]
            if count and count * _area(swept) + bins[k, 7] < best:
                best, best_axis, best_bin = count * _area(swept) + bins[k, 7], axis, k
    return best_axis, best_bin


@kernel
def build(boxes: Floats, order: Ints, nodes: Floats, spans: Ints, depths: Ints, bins: Floats) -> int:
    """Sort `order` into leaves, given boxes that all have some thickness. Gives the number of nodes.

    Each gets a box, and a span: the first of its two children and 0, or its first triangle and their count.
    """
    spans[0, 0], spans[0, 1], depths[0] = 0, len(order), 0
    node, made = 0, 1
    while node < made:
        first, count = spans[node, 0], spans[node, 1]
        members = order[first : first + count]
        _empty(nodes[node])
        for k in range(count):
            _take_in(nodes[node], boxes[members[k]])
        if count > _LEAF:
            (axis, last), lower = _best_split(boxes, members, nodes[node], bins), 0
            for k in range(count):
                if _bin_of(boxes[members[k]], nodes[node], axis) <= last:
                    members[k], members[lower] = members[lower], members[k]
                    lower += 1
            if not lower or depths[node] > _UNEVEN:
                lower = count // 2
            spans[made, 0], spans[made, 1] = first, lower
            spans[made + 1, 0], spans[made + 1, 1] = first + lower, count - lower
            depths[made] = depths[made + 1] = depths[node] + 1
            spans[node, 0], spans[node, 1] = made, 0
            made += 2
        node += 1
    return made


@kernel
def widen(nodes: Floats, spans: Ints, boxes: Any, children: Ints, sources: Ints) -> int:
    """Gather what `build` made into nodes of WIDTH children, opening the largest first. Gives their number."""
    wide, made, sources[0] = 0, 1, 0
    while wide < made:
        own, count = children[wide], 1
        own[0] = sources[wide]
        while count < WIDTH:
            largest, area = -1, -1.0
            for k in range(count):
                if not spans[own[k], 1] and _area(nodes[own[k]]) > area:
                    largest, area = k, _area(nodes[own[k]])
            if largest < 0:
                break
            own[largest], own[count], count = spans[own[largest], 0], spans[own[largest], 0] + 1, count + 1
        for k in range(WIDTH):
            for side in range(6):
                boxes[wide, side, k] = nodes[own[k], side] if k < count else _FAR
            if k < count and spans[own[k], 1]:
                own[k] = ~(4 * spans[own[k], 0] + spans[own[k], 1])
            elif k < count:
                sources[made], own[k], made = own[k], made, made + 1
        wide += 1
    return made


@inlined
def _crossing(planes: Floats, triangle: int, line: tuple[float, ...], slack: float) -> float:
    """How far along a line it passes through a triangle; infinite if it does not, or only touches its plane."""
    x, y, z, dx, dy, dz = line
    k = np.uint64(triangle)
    start = planes[k, 0] * x + planes[k, 1] * y + planes[k, 2] * z + planes[k, 3]
    end = start + planes[k, 0] * dx + planes[k, 1] * dy + planes[k, 2] * dz
    if min(start, end) >= -slack or max(start, end) <= slack:
        return math.inf
    share = start / (start - end)
    x, y, z = x + dx * share, y + dy * share, z + dz * share
    u = planes[k, 4] * x + planes[k, 5] * y + planes[k, 6] * z + planes[k, 7]
    v = planes[k, 8] * x + planes[k, 9] * y + planes[k, 10] * z + planes[k, 11]
    return share if min(u, v, 1 - u - v) >= -_SEAM else math.inf


@inlined
def _per(length: float) -> float:
    return 1 / length if abs(length) > 1e-20 else 1e20


@unlocked_kernel
def cast(
    tree: Tree, starts: Floats, ends: Floats, lift: tuple[float, float], first: bool, shares: Floats, hits: Ints,
    stack: Ints,
) -> None:  # fmt: skip
    """For each line, a triangle that it crosses, or -1, and how far along. It is the first, if that is asked for.

    There may be one start for all. `lift` is added to the second and third numbers of both ends.
    """
    boxes, children, planes, slack = tree
    last = as_index(-1)
    for row in range(len(ends)):
        own = min(row, len(starts) - 1)
        x, y, z = starts[own, 0], starts[own, 1], starts[own, 2]
        dx, dy, dz = ends[row, 0] - x, ends[row, 1] - y, ends[row, 2] - z
        y, z = y + lift[0], z + lift[1]
        line, per_x, per_y, per_z = (x, y, z, dx, dy, dz), _per(dx), _per(dy), _per(dz)
        best, hit, waiting, stack[0] = 1.0, as_index(-1), 1, 0
        # What hid the last target is likely to hide this one.
        if not first and last >= 0 and _crossing(planes, last, line, slack) < 1:
            hit, waiting = last, 0
        while waiting and (first or hit < 0):
            waiting -= 1
            node = as_index(stack[np.uint64(waiting)])
            if node >= 0:
                met = boxes_met(boxes, node, (x, y, z, per_x, per_y, per_z, best))
                while met:
                    stack[np.uint64(waiting)] = children[np.uint64(node), np.uint64(lowest_bit(met))]
                    met, waiting = met & (met - 1), waiting + 1
                continue
            for triangle in range(~node >> 2, (~node >> 2) + (~node & 3)):
                share = _crossing(planes, triangle, line, slack)
                if share < best:
                    best, hit = share, triangle
        shares[row], hits[row], last = best, hit, hit if hit >= 0 else last
