"""A slow, obvious twin of ways across links and floors: one table of all costs, closed by Floyd and Warshall."""

import itertools
import math

import numpy as np


def least_costs(on_foot, links, points):
    """Between all `points`. `on_foot(places)` gives a table of costs, and a link is (start, end, cost, both_ways)."""
    places = [*points, *(end for link in links for end in link[:2])]
    walks, size = np.array(on_foot(places)), len(places)
    # A way may not change sides at a point where two walls meet, so each walk is followed by a link.
    rides = np.full((size, size), math.inf)
    for number, (_, _, cost, both_ways) in enumerate(links):
        start = len(points) + 2 * number
        rides[start, start + 1] = cost
        rides[start + 1, start] = cost if both_ways else math.inf
    table = (walks[:, :, None] + rides).min(axis=1)
    for via in range(size):
        table = np.minimum(table, table[:, via, None] + table[via])
    return np.minimum(walks, (table[:, :, None] + walks).min(axis=1))[: len(points), : len(points)]


def by_floor(on_floor):
    """An `on_foot` for (x, y, height), from `on_floor(height, places)` for (x, y)."""

    def on_foot(places):
        places, table = np.array(places), np.full((len(places), len(places)), math.inf)
        for height in np.unique(places[:, 2]):
            rows = np.flatnonzero(places[:, 2] == height)
            table[np.ix_(rows, rows)] = on_floor(height, places[rows, :2])
        return table

    return on_foot


def true_cost(path, walk_cost, link_costs):
    """Of a path's points. `walk_cost(a, b)` is that of a straight line, and `link_costs` is by name."""
    links = {leg.start: leg.name for leg in path.legs if leg.kind != "door"}
    lines = enumerate(itertools.pairwise(path.points))
    return sum(link_costs[links[i]] if i in links else walk_cost(a, b) for i, (a, b) in lines)
