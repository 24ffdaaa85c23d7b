"""How heroes get round walls.

The world's level has the same walls, but a look-ahead builds and breaks them in thousands of copies of the field, and
cannot wait for a mesh each time. No two walls touch, so every open place can be reached.
"""

import functools
import heapq
import math
from collections.abc import Sequence

from . import pieces
from .pieces import Hero, Point

_HALF_X, _HALF_Y = pieces.WALL_SIZE[0] / 2, pieces.WALL_SIZE[1] / 2
_GRAZE = 1e-9
"""So that rounding does not make a way that only touches a wall cross it."""
_ROOM = 0.1
"""Between a wall and a hero who passes it."""
_CORNERS = [(x * (_HALF_X + _ROOM), y * (_HALF_Y + _ROOM)) for x in (-1, 1) for y in (-1, 1)]


def approach(hero: Hero, walls: Sequence[Point], dt: float) -> float:
    """Walk until the goal is in reach, and return the time that is left."""
    goal, reach = (hero.goal_x, hero.goal_y), pieces.HERO_REACH
    if hero.action == "walk":
        goal, reach = clear_of(walls, goal), 0.0
    while dt > 0:
        here = hero.x, hero.y
        distance = math.dist(here, goal)
        if distance <= reach + 1e-9:
            return dt
        corner = _first_in_the_way(here, goal, walls) and _first_corner(here, goal, tuple(walls))
        end = corner or _part_way(here, goal, 1 - reach / distance)
        seconds = math.dist(here, end) / pieces.HERO_SPEED
        hero.x, hero.y = end if seconds <= dt else _part_way(here, end, dt / seconds)
        dt -= seconds
    return 0.0


def clear_of(walls: Sequence[Point], point: Point) -> Point:
    """The point, or if it is in a wall, the place in front of the nearer face."""
    for wall in walls:
        if _is_inside(point, wall):
            return wall[0] + math.copysign(_HALF_X + _ROOM, point[0] - wall[0]), point[1]
    return point


def _part_way(start: Point, end: Point, share: float) -> Point:
    return start[0] + (end[0] - start[0]) * share, start[1] + (end[1] - start[1]) * share


def _is_inside(point: Point, wall: Point) -> bool:
    return abs(point[0] - wall[0]) < _HALF_X and abs(point[1] - wall[1]) < _HALF_Y


def _first_in_the_way(start: Point, end: Point, walls: Sequence[Point]) -> Point | None:
    crossed = [wall for wall in walls if _crosses(start, end, wall)]
    return min(crossed, key=lambda wall: math.dist(start, wall)) if crossed else None


def _crosses(start: Point, end: Point, wall: Point) -> bool:
    """By separating axes: x, y and the line's normal. A wall that is the goal, or holds it, is not in the way."""
    dx, dy = (end[0] - start[0]) / 2, (end[1] - start[1]) / 2
    x, y = start[0] + dx - wall[0], start[1] + dy - wall[1]
    return (
        abs(x) + _GRAZE < _HALF_X + abs(dx)
        and abs(y) + _GRAZE < _HALF_Y + abs(dy)
        and abs(x * dy - y * dx) + _GRAZE < _HALF_X * abs(dy) + _HALF_Y * abs(dx)
        and not (_is_inside(start, wall) or _is_inside(end, wall))
    )


@functools.lru_cache(maxsize=256)
def _first_corner(start: Point, goal: Point, walls: tuple[Point, ...]) -> Point | None:
    """Of the shortest way, by A* over the corners of those walls that turn out to be in the way."""
    frontier: list[tuple[float, float, Point, Point | None]] = [(0.0, 0.0, start, None)]
    reached = set()
    while frontier:
        _, walked, here, first = heapq.heappop(frontier)
        if here == goal:
            return first
        if here in reached:
            continue
        reached.add(here)
        targets = [goal]
        for target in targets:
            if wall := _first_in_the_way(here, target, walls):
                corners = [(wall[0] + x, wall[1] + y) for x, y in _CORNERS]
                targets += [each for each in corners if each not in targets and each not in reached]
            else:
                length = walked + math.dist(here, target)
                turn = first or (None if target == goal else target)
                heapq.heappush(frontier, (length + math.dist(target, goal), length, target, turn))
    return None
