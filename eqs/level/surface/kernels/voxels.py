"""Where a body can stand, sampled on a square lattice, after the height fields of Mononen's Recast.

Positions are in cells on the ground axes, and column (i, j) covers the unit square from there. What triangles
fill of a column is a list of spans, from the bottom up. A node is the top of a span that has room above it.
"""

import math

from .....common.checks import Bools, Floats, Ints
from .....common.jit import as_index, kernel, step

LOW, HIGH, TREAD = range(3)
"""Of a span. TREAD is the highest part of it that is flat enough to stand on."""
EAST, NORTH, WEST, SOUTH = range(4)
FULL = -1


@step
def _split(shape: Floats, count: int, axis: int, at: float, below: Floats, above: Floats) -> tuple[int, int]:
    """Cut a convex polygon in two, and count the corners of each half."""
    lower = upper = 0
    for k in range(count):
        a, b = shape[k - 1 if k else count - 1], shape[k]
        if (a[axis] < at) != (b[axis] < at):
            share = (at - a[axis]) / (b[axis] - a[axis])
            for each in range(3):
                below[lower, each] = above[upper, each] = a[each] + (b[each] - a[each]) * share
            lower, upper = lower + 1, upper + 1
        half, slot = (below, lower) if b[axis] < at else (above, upper)
        half[slot, 0], half[slot, 1], half[slot, 2] = b[0], b[1], b[2]
        lower, upper = lower + (b[axis] < at), upper + (b[axis] >= at)
    return lower, upper


@step
def _extent(shape: Floats, count: int, axis: int) -> tuple[float, float]:
    low, high = math.inf, -math.inf
    for k in range(count):
        low, high = min(low, shape[k, axis]), max(high, shape[k, axis])
    return low, high


@step
def _add(nexts: Ints, spans: Floats, column: int, used: int, low: float, high: float, tread: float) -> int:
    """Merge a span into its column. `nexts` has an entry for each span, and after those one for each column."""
    before, slot = len(spans) + column, used
    while nexts[before] >= 0 and spans[nexts[before], LOW] <= high:
        other = as_index(nexts[before])
        if spans[other, HIGH] < low:
            before = other
        else:
            low, high = min(low, spans[other, LOW]), max(high, spans[other, HIGH])
            tread, slot, nexts[before] = max(tread, spans[other, TREAD]), other, nexts[other]
    spans[slot, LOW], spans[slot, HIGH], spans[slot, TREAD] = low, high, tread
    nexts[slot], nexts[before] = nexts[before], slot
    return used + (slot == used)


@kernel
def fill(triangles: Floats, are_flat: Bools, width: int, nexts: Ints, spans: Floats, room: Floats) -> int:
    """Put triangles into columns. Gives the number of spans used, or FULL. `room` is for five small polygons."""
    used = as_index(0)
    for number in range(len(triangles)):
        rest, spare, left = room[0], room[1], as_index(3)
        for k in range(9):
            rest[k // 3, k % 3] = triangles[number, k // 3, k % 3]
        south, north = _extent(rest, left, as_index(1))
        for j in range(int(south), int(north) + 1):
            strip, other = room[2], room[3]
            count, left = _split(rest, left, as_index(1), j + 1.0, strip, spare)
            rest, spare = spare, rest
            west, east = _extent(strip, count, as_index(0))
            for i in range(int(west), int(east) + 1) if count else range(0):
                corners, count = _split(strip, count, as_index(0), i + 1.0, room[4], other)
                strip, other = other, strip
                if used == len(spans):
                    return FULL
                if corners:
                    low, high = _extent(room[4], corners, as_index(2))
                    used = _add(nexts, spans, j * width + i, used, low, high, high if are_flat[number] else -math.inf)
    return used


@step
def _floor_near(nexts: Ints, spans: Floats, own: int, column: int, level: float, height: float, climb: float) -> float:
    """The floor of the column's node that is within a step of a height, or NaN. Spans from `own` on are no floors."""
    span, tread = nexts[len(spans) + column], -math.inf
    while span >= 0:
        floor, tread, is_own, span = spans[span, HIGH], max(tread, spans[span, TREAD]), span < own, nexts[span]
        has_room = span < 0 or spans[span, LOW] - floor >= height
        if is_own and has_room and abs(floor - level) <= climb and floor - tread <= climb:
            return float(floor)
    return math.nan


@step
def _is_empty(nexts: Ints, spans: Floats, column: int, low: float, high: float) -> bool:
    span = nexts[len(spans) + column]
    while span >= 0 and spans[span, HIGH] <= low:
        span = nexts[span]
    return bool(span < 0 or spans[span, LOW] >= high)


@kernel
def cover_cracks(nexts: Ints, spans: Floats, own: int, width: int, height: float, climb: float, widest: int) -> int:
    """Lay a floor over gaps of up to `widest` columns, as between planks. Gives the number of spans used, or FULL.

    The level itself has `own` spans. Only those carry a cover, or a wide gap would close from its narrow end.
    """
    columns, used = len(nexts) - len(spans), own
    for column in range(columns):
        span = nexts[len(spans) + column]
        while span >= 0:
            near, span = float(spans[span, HIGH]), nexts[span]
            if _floor_near(nexts, spans, own, as_index(column), near, height, climb) != near:
                continue
            for aside, end in ((as_index(1), column - column % width + width), (width, columns)):
                count, far = 0, math.nan
                while math.isnan(far) and count <= widest and column + (count + 1) * aside < end:
                    count += 1
                    far = _floor_near(nexts, spans, own, column + count * aside, near, height, climb)
                top, is_crack = max(near, far), not math.isnan(far)
                for k in range(1, count):
                    is_crack = is_crack and _is_empty(nexts, spans, column + k * aside, top, top + height)
                for k in range(1, count if is_crack else 0):
                    if used == len(spans):
                        return FULL
                    level = near + (far - near) * k / count
                    used = _add(nexts, spans, column + k * aside, used, level, level, level)
    return used


@kernel
def find_nodes(
    nexts: Ints, spans: Floats, width: int, height: float, climb: float, places: Ints, gaps: Floats, around: Ints
) -> int:
    """List each node's column and row, its floor and ceiling, and the neighbours that a body can step to."""
    count = south = west = 0
    for column in range(len(nexts) - len(spans)):
        span, tread = nexts[len(spans) + column], -math.inf
        while span >= 0:
            floor, tread, span = spans[span, HIGH], max(tread, spans[span, TREAD]), nexts[span]
            ceiling = spans[span, LOW] if span >= 0 else math.inf
            if floor - tread > climb or ceiling - floor < height:
                continue
            places[count, 0], places[count, 1] = column % width, column // width
            gaps[count, 0], gaps[count, 1] = floor, ceiling
            for way in (WEST, SOUTH):
                wanted, other = (column - 1, west) if way == WEST else (column - width, south)
                while places[other, 1] * width + places[other, 0] < wanted:
                    other += 1
                west, south = (other, south) if way == WEST else (west, other)
                while places[other, 1] * width + places[other, 0] == wanted:
                    has_room = min(ceiling, gaps[other, 1]) - max(floor, gaps[other, 0]) >= height
                    if has_room and abs(floor - gaps[other, 0]) <= climb:
                        around[count, way], around[other, way - 2] = other, count
                    other += 1
            count += 1
    return count


@kernel
def part_at_cliffs(gaps: Floats, around: Ints, climb: float, rise: float, longest: int) -> None:
    """Part the nodes at the highest step of each run that gains more than one step and `rise` for each column.

    Otherwise the slats of a fence, or the ledges of a wall, would be stairs.
    """
    for first in range(len(around)):
        for way in (EAST, NORTH):
            node, sheerest, highest = as_index(first), as_index(first), 0.0
            for count in range(1, longest + 1):
                other = as_index(around[node, way])
                if other < 0:
                    break
                if abs(gaps[other, 0] - gaps[node, 0]) > highest:
                    sheerest, highest = node, abs(gaps[other, 0] - gaps[node, 0])
                if highest <= rise:
                    break
                if abs(gaps[other, 0] - gaps[first, 0]) > climb + count * rise:
                    around[around[sheerest, way], way + 2] = -1
                    around[sheerest, way] = -1
                    break
                node = other


@kernel
def mark_brinks(
    nexts: Ints, spans: Floats, width: int, height: float, climb: float, places: Ints, gaps: Floats, offsets: Ints
) -> None:
    """Give no room to the nodes beside a drop. The floor may end anywhere in their columns, and a wall only beyond."""
    for node in range(len(places)):
        for step_aside in (1, width, -1, -width):
            span = nexts[len(spans) + places[node, 1] * width + places[node, 0] + step_aside]
            while span >= 0 and spans[span, HIGH] < gaps[node, 0] - climb:
                span = nexts[span]
            if span < 0 or spans[span, LOW] > gaps[node, 0] + height:
                offsets[node, 0] = offsets[node, 1] = 0


@kernel
def measure_room(around: Ints, offsets: Ints) -> None:
    """For each node, the way to the nearest brink, or lattice point that cannot be stepped to (Danielsson, 1980)."""
    for sweep in range(4):
        for k in range(len(around)):
            node = len(around) - 1 - k if sweep % 2 else k
            for way in range(4):
                x, y, other = (way == EAST) - (way == WEST), (way == NORTH) - (way == SOUTH), around[node, way]
                if other >= 0:
                    x, y = x + offsets[other, 0], y + offsets[other, 1]
                if x * x + y * y < offsets[node, 0] ** 2 + offsets[node, 1] ** 2:
                    offsets[node, 0], offsets[node, 1] = x, y
