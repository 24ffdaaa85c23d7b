"""A game's own sight and paths: a tile grid in pixels, with ray marching and a breadth-first search."""

import functools

import numpy as np

from outwit import eqs

TILE = 32
ROWS = [
    "############",
    "#....#.....#",
    "#....#.....#",
    "#....#..##.#",
    "#....#..#..#",
    "#.......#..#",
    "#.......####",
    "#....#..#..#",
    "############",
]
"""Two rooms with a gap between, and a sealed cell at the bottom right."""
SOLID = np.array([[tile == "#" for tile in row] for row in ROWS])


def middle(column, row):
    return (column + 0.5) * TILE, (row + 0.5) * TILE


def in_wall(points):
    cells = np.floor(np.asarray(points) / TILE).astype(int)
    return SOLID[cells[..., 1].clip(0, len(ROWS) - 1), cells[..., 0].clip(0, len(ROWS[0]) - 1)]


def march(starts, ends):
    return ~in_wall(starts[:, None] + (ends - starts)[:, None] * np.linspace(0, 1, 100)[:, None]).any(axis=1)


@functools.cache
def ways_from(cell):
    ways, frontier = {cell: (cell,)}, [cell]
    for x, y in frontier:
        for near in ((x + 1, y), (x, y + 1), (x - 1, y), (x, y - 1)):
            if near not in ways and not in_wall(middle(*near)):
                ways[near] = (*ways[x, y], near)
                frontier.append(near)
    return ways


class Rays(eqs.Sight):
    def clear_lines(self, eyes, targets):
        return march(eyes, targets)


class Tiles(eqs.Navigator):
    def path(self, start, goal, walker):
        first, last = ((int(x // TILE), int(y // TILE)) for x, y in (start, goal))
        way = None if in_wall(start) else ways_from(first).get(last)
        return way and eqs.Path((start, *(middle(*cell) for cell in way[1:-1]), goal))

    def can_walk(self, starts, ends, walker):
        return march(starts, ends)
