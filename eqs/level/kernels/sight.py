"""Sight lines and distances among wall edges.

An edge runs from P to Q with open space on its left. O is where the wall comes from on its way to P, so the
open space at P is the fan that turns anticlockwise from Q round to O. Where walls meet at a point there are
several fans, and a line that changes fans there has slipped between two walls.
"""

import math
from typing import TypeAlias

import numpy as np

from ....common.checks import Bools, Floats, Ints
from ....common.intrinsics import choose
from ....common.jit import as_index, inlined, kernel, step, unlocked_kernel
from .cells import COLUMNS, ROWS, SCALE, X0, Y0, cell_at, cells_along, cells_between, rows_between
from .predicates import closest_on_segment, norm, side

Edges: TypeAlias = tuple[Floats, Ints, Floats, Bools]
"""A grid's frame and cell starts, a row of the columns below per listed edge, and the open empty cells."""

PX, PY, QX, QY, OX, OY, REPEAT = range(7)
"""REPEAT is 1 where the cell to the left lists the same edge."""

SOLID, TOUCHING, OPEN = -1, 0, 1

# Many lines from one eye are quickest with the nearby edges sorted by direction first.
_WORTH_SORTING, _SECTORS = 48, 128
SECTOR_TABLE = (_SECTORS, 32)
"""The shape of the scratch array for that."""


@step
def classify(edges: Edges, x: float, y: float) -> int:
    """Whether a point is inside a wall, exactly on one, or in the open."""
    frame, starts, rows, is_open = edges
    if not 0 <= (y - frame[Y0]) * frame[SCALE] < frame[ROWS] or x < frame[X0]:
        return SOLID
    home = cell_at(frame, x, y)
    row_end = (home // int(frame[COLUMNS]) + 1) * int(frame[COLUMNS])
    # Count crossings toward +x as far as the first empty cell, whose state is known.
    flipped = False
    for cell in range(home, row_end):
        if starts[cell] == starts[cell + 1]:
            return OPEN if is_open[cell] != flipped else SOLID
        for e in range(starts[cell], starts[cell + 1]):
            px, py, qx, qy = rows[e, PX], rows[e, PY], rows[e, QX], rows[e, QY]
            if (cell != home and rows[e, REPEAT]) or not min(py, qy) <= y <= max(py, qy):
                continue
            turn = side(px, py, qx, qy, x, y)
            if turn == 0 and min(px, qx) <= x <= max(px, qx):
                return TOUCHING
            if (py > y) != (qy > y) and (turn > 0) == (qy > py):
                flipped = not flipped
    return OPEN if flipped else SOLID


@kernel
def mark_open_cells(edges: Edges) -> None:
    """Work out the empty cells from right to left, since `classify` relies on those to the right."""
    frame, starts, _, is_open = edges
    columns = int(frame[COLUMNS])
    for row in range(int(frame[ROWS])):
        y = frame[Y0] + (row + 0.5) / frame[SCALE]
        state = False
        for column in range(columns - 1, -1, -1):
            cell = row * columns + column
            if starts[cell] == starts[cell + 1]:
                is_open[cell] = state
            elif column and starts[cell - 1] == starts[cell]:
                # No wall comes near the border of an empty cell, so a point just past it stands for the cell.
                state = classify(edges, frame[X0] + (column + 5e-7) / frame[SCALE], y) == OPEN


@step
def _in_fan(rows: Floats, e: int, x: float, y: float) -> bool:
    px, py, qx, qy, ox, oy = rows[e, PX], rows[e, PY], rows[e, QX], rows[e, QY], rows[e, OX], rows[e, OY]
    past_q, before_o = side(px, py, qx, qy, x, y) >= 0, side(ox, oy, px, py, x, y) >= 0
    return (past_q and before_o) if side(ox, oy, px, py, qx, qy) > 0 else (past_q or before_o)


@step
def _between(ax: float, ay: float, bx: float, by: float, x: float, y: float) -> bool:
    """For a point on the line through a and b: whether it lies strictly between them."""
    return min(ax, bx) < x < max(ax, bx) or min(ay, by) < y < max(ay, by)


@step
def _heads_into_open(edges: Edges, ax: float, ay: float, bx: float, by: float) -> bool:
    """For a point a on a wall: whether the line to b starts outside the wall."""
    frame, starts, rows, _ = edges
    cell = cell_at(frame, ax, ay)
    for e in range(starts[cell], starts[cell + 1]):
        px, py, qx, qy = rows[e, PX], rows[e, PY], rows[e, QX], rows[e, QY]
        if px == ax and py == ay:
            if _in_fan(rows, as_index(e), bx, by):
                return True
        elif _between(px, py, qx, qy, ax, ay) and side(px, py, qx, qy, ax, ay) == 0:
            return side(px, py, qx, qy, bx, by) >= 0
    return False


@step
def _changes_fans(rows: Floats, e: int, ax: float, ay: float, bx: float, by: float) -> bool:
    """For an edge whose start is on the line through a and b."""
    is_passed = _between(ax, ay, bx, by, rows[e, PX], rows[e, PY])
    return is_passed and _in_fan(rows, e, ax, ay) != _in_fan(rows, e, bx, by)


@inlined
def _stops(rows: Floats, e: int, ax: float, ay: float, bx: float, by: float) -> bool:
    """Whether the line from a to b crosses an edge, or leaves the fan at the edge's start."""
    px, py, qx, qy = rows[e, PX], rows[e, PY], rows[e, QX], rows[e, QY]
    p_side = side(ax, ay, bx, by, px, py)
    if p_side == 0:
        return _changes_fans(rows, e, ax, ay, bx, by)
    if p_side * side(ax, ay, bx, by, qx, qy) >= 0:
        return False
    return side(px, py, qx, qy, ax, ay) * side(px, py, qx, qy, bx, by) < 0


@step
def _blocker(edges: Edges, ax: float, ay: float, bx: float, by: float) -> int:
    """An edge that stops the line from a to b, or -1."""
    frame, starts, rows, _ = edges
    dx, dy = bx - ax, by - ay
    # Far more than the rounding error of the cross products below.
    doubt = 1e-12 * (abs(dx) + abs(dy)) * (frame[COLUMNS] + frame[ROWS]) / frame[SCALE]
    first_row, last_row = rows_between(frame, min(ay, by), max(ay, by))
    for k in range(last_row - first_row + 1):
        first, last = cells_along(frame, first_row + k if dy > 0 else last_row - k, ax, ay, bx, by, dx / dy)
        for e in range(np.uint32(starts[first]), np.uint32(starts[last + 1])):
            p_side = dx * (rows[e, PY] - ay) - dy * (rows[e, PX] - ax)
            q_side = dx * (rows[e, QY] - ay) - dy * (rows[e, QX] - ax)
            near = (min(p_side, q_side) <= doubt) & (max(p_side, q_side) >= -doubt)
            if near and _stops(rows, as_index(e), ax, ay, bx, by):
                return as_index(e)
    return -1


@step
def _starts_clear(edges: Edges, state: int, ax: float, ay: float, bx: float, by: float) -> bool:
    return state == OPEN or (state == TOUCHING and _heads_into_open(edges, ax, ay, bx, by))


@kernel
def line_is_clear(edges: Edges, ax: float, ay: float, bx: float, by: float) -> bool:
    """Whether a sees b."""
    return _starts_clear(edges, classify(edges, ax, ay), ax, ay, bx, by) and (_blocker(edges, ax, ay, bx, by) < 0)


@step
def _sector(dx: float, dy: float) -> float:
    """A direction as a number from 0 to _SECTORS that rises with its angle, without trigonometry."""
    share = dx / (abs(dx) + abs(dy) + 1e-300)
    return (_SECTORS / 4) * (1 - share if dy >= 0 else 3 + share)


@step
def _sort_into_sectors(edges: Edges, ax: float, ay: float, b: Floats, sectors: Ints) -> bool:
    """List each edge near the lines from a under the directions that it covers. False if they do not fit.

    A row of `sectors` is a count and then that many edges.
    """
    frame, starts, rows, _ = edges
    x0, y0, x1, y1 = ax, ay, ax, ay
    for i in range(len(b)):
        x0, y0, x1, y1 = min(x0, b[i, 0]), min(y0, b[i, 1]), max(x1, b[i, 0]), max(y1, b[i, 1])
    sectors[:, 0] = 0
    first_row, last_row = rows_between(frame, y0, y1)
    for row in range(first_row, last_row + 1):
        first, last = cells_between(frame, row, x0, x1)
        for e in range(starts[first], starts[last + 1]):
            if rows[e, REPEAT] and e >= starts[first + 1]:
                continue
            px, py, qx, qy = rows[e, PX] - ax, rows[e, PY] - ay, rows[e, QX] - ax, rows[e, QY] - ay
            low, high = _sector(px, py), _sector(qx, qy)
            facing = side(rows[e, PX], rows[e, PY], rows[e, QX], rows[e, QY], ax, ay)
            if facing <= 0:
                # A line from the open meets a wall's near side first. The far side counts only at P.
                high = low
            elif high < low - 1:
                high += _SECTORS
            for k in range(int(low + _SECTORS - 1e-9), int(high + _SECTORS + 1e-9) + 1):
                count = sectors[k % _SECTORS, 0] + 1
                if count == sectors.shape[1]:
                    return False
                sectors[k % _SECTORS, 0], sectors[k % _SECTORS, count] = count, e
    return True


@unlocked_kernel
def keep_clear_lines(edges: Edges, a: Floats, b: Floats, clear: Bools, sectors: Ints) -> None:
    """Unset `clear[i]` where a[i] does not see b[i]. A single point in `a` stands for all."""
    first = 0
    while first < len(b):
        ax, ay, end = a[first, 0], a[first, 1], len(b) if len(a) == 1 else first + 1
        while end < len(b) and a[end, 0] == ax and a[end, 1] == ay:
            end += 1
        targets, state = b[first:end], classify(edges, ax, ay)
        if end - first >= _WORTH_SORTING and state == OPEN and _sort_into_sectors(edges, ax, ay, targets, sectors):
            _clear_by_sector(edges[2], sectors, ax, ay, targets, clear[first:end])
        else:
            _clear_by_walking(edges, state, ax, ay, targets, clear[first:end])
        first = end


@step
def _clear_by_sector(rows: Floats, sectors: Ints, ax: float, ay: float, b: Floats, clear: Bools) -> None:
    for i in range(len(b)):
        bx, by = b[i, 0], b[i, 1]
        sector = int(_sector(bx - ax, by - ay)) % _SECTORS
        for k in range(1, sectors[sector, 0] + 1):
            e = as_index(sectors[sector, k])
            px, py, qx, qy = rows[e, PX], rows[e, PY], rows[e, QX], rows[e, QY]
            # Most edges in a point's direction are beyond it, which their boxes show at once.
            apart = (min(px, qx) > max(ax, bx)) | (max(px, qx) < min(ax, bx))
            apart |= (min(py, qy) > max(ay, by)) | (max(py, qy) < min(ay, by))
            if not apart and _stops(rows, e, ax, ay, bx, by):
                clear[i] = False
                break


@step
def _clear_by_walking(edges: Edges, state: int, ax: float, ay: float, b: Floats, clear: Bools) -> None:
    blocker = as_index(-1)
    for i in range(len(clear)):
        bx, by = b[i, 0], b[i, 1]
        # Neighbouring points tend to hide behind the same edge, so the last one found is tried first.
        if (
            not clear[i]
            or not _starts_clear(edges, state, ax, ay, bx, by)
            or (blocker >= 0 and _stops(edges[2], blocker, ax, ay, bx, by))
        ):
            clear[i] = False
        else:
            blocker = _blocker(edges, ax, ay, bx, by)
            clear[i] = blocker < 0


@step
def nearest_wall(edges: Edges, x: float, y: float, limit: float) -> tuple[float, float, float]:
    """The distance to the nearest wall and the point on it, or `limit` if none is nearer than that."""
    frame, starts, rows, _ = edges
    best, best_x, best_y = limit * limit, x, y
    reach = min(limit, 1 / frame[SCALE])
    while True:
        first_row, last_row = rows_between(frame, y - reach, y + reach)
        for row in range(first_row, last_row + 1):
            first, last = cells_between(frame, row, x - reach, x + reach)
            for e in range(np.uint32(starts[first]), np.uint32(starts[last + 1])):
                wx, wy = closest_on_segment(rows[e, PX], rows[e, PY], rows[e, QX], rows[e, QY], x, y)
                distance2 = (wx - x) ** 2 + (wy - y) ** 2
                best_x, best_y = choose(distance2 < best, wx, best_x), choose(distance2 < best, wy, best_y)
                best = min(best, distance2)
        if best <= reach * reach:
            return (norm(best_x - x, best_y - y) if best < limit * limit else limit), best_x, best_y
        reach = min(2 * reach, math.sqrt(best) * (1 + 1e-9))


@kernel
def lower_to_clearance(edges: Edges, points: Floats, room: Floats) -> None:
    """Lower `room[i]` to the distance from point i to the nearest wall, or to zero inside one."""
    for i in range(len(points)):
        x, y = points[i, 0], points[i, 1]
        room[i] = nearest_wall(edges, x, y, room[i])[0] if classify(edges, x, y) == OPEN else 0.0
