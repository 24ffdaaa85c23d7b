"""A small surface worked out by formulas: a yard, and a ramp up to a bridge that crosses it.

Upright, the yard is 30 by 20. The ramp runs from (4, 8..12) up to a height of 3 at x = 10, and the bridge on to x = 26.
The ramp is solid, and one can walk under the bridge.
"""

import heapq
import math

import numpy as np

from outwit import bt, eqs
from outwit.common.axes import upright, upright_rows

TOP, EYE = 3.0, 1.5
CORNERS = [(3.5, 7.5), (3.5, 12.5), (3.5, 9), (3.5, 11), (10.5, 7.5), (10.5, 12.5)]


def floors_at(x, y):
    """The heights of the yard and of the ramp or bridge, each NaN where there is none."""
    in_lane = (y >= 8) & (y <= 12) & (x >= 4)
    yard = np.where((x >= 0) & (x <= 30) & (y >= 0) & (y <= 20) & ~(in_lane & (x <= 10)), 0.0, np.nan)
    return np.array([yard, np.where(in_lane & (x <= 26), np.minimum((x - 4) / 2, TOP), np.nan)])


def nearest_floor(x, y, height, most):
    floors = floors_at(x, y)
    rises = np.nan_to_num(np.abs(floors - height), nan=math.inf)
    return np.where(rises.min(axis=0) <= most, np.where(rises[0] <= rises[1], floors[0], floors[1]), np.nan)


def walk(starts, ends):
    """Where each straight walk ends, or NaN if it leaves the surface."""
    count = int(np.hypot(*(ends - starts).T[:2]).max(initial=0) / 0.25) + 2
    spots = starts + (ends - starts) * np.linspace(0, 1, count)[:, None, None]
    floors = floors_at(spots[..., 0], spots[..., 1])
    is_high = np.abs(floors[1, 0] - starts[:, 2]) < np.nan_to_num(np.abs(floors[0, 0] - starts[:, 2]), nan=math.inf)
    # The two are joined only at the foot of the ramp.
    has_met = np.maximum.accumulate(floors[1] < 0.13, axis=0)
    heights = np.where(is_high | has_met, np.fmax(*floors), np.where(np.isnan(floors[0]), floors[1], floors[0]))
    is_whole = (np.abs(np.diff(heights, axis=0)) < 0.13).all(axis=0) & (np.abs(heights[0] - starts[:, 2]) < 1)
    return np.where(is_whole[:, None], np.column_stack([ends[:, :2], heights[-1]]), np.nan)


class Bridge(eqs.Navigator):
    headroom = 2.0

    def __init__(self, up):
        self.up = up

    def surface_at(self, points, walker):
        x, y, _ = upright_rows(points, self.up).T
        floors = floors_at(x, y)
        layers, rows = np.isfinite(floors).nonzero()
        return rows, upright_rows(np.column_stack([x[rows], y[rows], floors[layers, rows]]), self.up)

    def settle(self, points, walker):
        x, y, height = upright_rows(points, self.up).T
        return upright_rows(np.column_stack([x, y, nearest_floor(x, y, height, 1)]), self.up)

    def slide(self, starts, ends, walker):
        starts, ends = upright_rows(starts, self.up), upright_rows(ends, self.up)
        found = walk(starts, ends)
        for kept in ((1, 0, 0), (0, 1, 0), (0, 0, 0)):
            if len(rows := np.flatnonzero(np.isnan(found[:, 0]))):
                found[rows] = walk(starts[rows], starts[rows] + (ends - starts)[rows] * kept)
        return upright_rows(found, self.up)

    def can_walk(self, starts, ends, walker):
        ends = upright_rows(ends, self.up)
        return np.abs(walk(upright_rows(starts, self.up), ends)[:, 2] - ends[:, 2]) < 1

    def path(self, start, goal, walker):
        nodes = [goal, *(upright((x, y, 0.0), self.up) for x, y in CORNERS)]
        queue, done = [(0.0, (start,))], set()
        while queue:
            length, way = heapq.heappop(queue)
            if len(way) > 1 and way[-1] == goal:
                return eqs.Path(way)
            if way[-1] not in done:
                done.add(way[-1])
                are_clear = self.can_walk(np.array([way[-1]] * len(nodes)), np.array(nodes), walker)
                for node in (each for each, is_clear in zip(nodes, are_clear, strict=True) if is_clear):
                    heapq.heappush(queue, (length + math.dist(way[-1], node), (*way, node)))
        return None


class BridgeSight(eqs.Sight):
    """Only the deck of the bridge hides anything."""

    def __init__(self, up):
        self.up = up

    def clear_lines(self, eyes, targets):
        a, b = (np.add(upright_rows(each, self.up), (0, 0, EYE)) for each in (eyes, targets))
        with np.errstate(divide="ignore", invalid="ignore"):
            share = (TOP - a[:, 2]) / (b[:, 2] - a[:, 2])
            x, y, _ = (a + (b - a) * share[:, None]).T
        return ~((share > 0) & (share < 1) & (x >= 10) & (x <= 26) & (y >= 8) & (y <= 12))


def bridge_world(up, **settings):
    return bt.World(sight=BridgeSight(up), navigator=Bridge(up), **settings)
