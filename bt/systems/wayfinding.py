"""The path for a move: to its goal or into range of it, and clear of the bodies that have blocked it."""

import math
from dataclasses import replace

import shapely

from ...common.checks import Point
from ...eqs import Level, Navigator, Path
from ...eqs.level import Space
from ...eqs.space.approach import approach
from ...eqs.space.ranges import into_range
from ..core.roster import Roster
from .moves import Disc, Move
from .queue import WorkQueue

# Cutting one body out of a mesh takes about as long as this many corners of a path.
_CORNERS_PER_CUT = 72
_SIDES = 12


class Wayfinder:
    def __init__(self, roster: Roster, queue: WorkQueue) -> None:
        self._roster, self._queue = roster, queue
        self._space: Space | None = None
        self._has_gaps = False
        self._cut: dict[object, Level] = {}

    def path(self, move: Move, start: Point, goal: Point, within: float) -> Path | None:
        navigator = self._roster.space.navigator
        if navigator is None:
            return Path((start, goal), 0.0)
        self._note_space()
        if move.shunned:
            move.shunned = tuple(each for each in move.shunned if self._is_still_there(each[0]))
            if path := self.path_shunning(move, start, goal, within):
                return path
            move.shunned = ()
        return self._path(navigator, move, start, goal, within, move.partial)

    def path_shunning(self, move: Move, start: Point, goal: Point, within: float) -> Path | None:
        """Only our own levels can have bodies cut out of them."""
        level = self._roster.space.level
        if level is None or self._roster.own_navigator is not None or not move.shunned:
            return None
        self._note_space()
        self._queue.note_route(_CORNERS_PER_CUT)
        if move.shunned not in self._cut:
            self._cut = dict(list(self._cut.items())[-7:]) | {move.shunned: _without(level, move.shunned)}
        path = self._path(self._cut[move.shunned].navigator, move, start, goal, within, partial=False)
        # A goal that is just clear of a body may lie inside the polygon that stands for it.
        walker = self._roster.walker_of(move.order.agent)
        is_just_short = path and 0 < math.dist(path.points[-1], goal) < walker.radius / 4
        if path and is_just_short and level.navigator.nearest(goal, walker, walker.radius) == goal:
            return replace(path, points=(*path.points, goal))
        return path

    def _path(
        self, navigator: Navigator, move: Move, start: Point, goal: Point, within: float, partial: bool
    ) -> Path | None:
        walker, sight = self._roster.walker_of(move.order.agent), self._roster.space.sight
        path = approach(navigator, start, goal, walker, within, partial)
        self._queue.note_route(len(path.points) - 2 if path else 0)
        if within and (self._has_gaps or path is None or path.points[-1] != goal):
            return into_range(navigator, sight, start, goal, walker, within, path)
        return path

    def _note_space(self) -> None:
        roster = self._roster
        if roster.space is not self._space:
            self._space, self._cut = roster.space, {}
            self._has_gaps = roster.space.has_gaps()

    def _is_still_there(self, disc: Disc) -> bool:
        return self._roster.bodies.radius_at(*disc) > 0


def _without(level: Level, shunned: tuple[tuple[Disc, float | None], ...]) -> Level:
    for floor in dict.fromkeys(floor for _, floor in shunned):
        outlines = [
            shapely.Point(x, y).buffer(radius / math.cos(math.pi / _SIDES), quad_segs=_SIDES // 4)
            for (x, y, radius), on in shunned
            if on == floor
        ]
        level = level.with_obstacle(f"bodies on {floor}", shapely.union_all(outlines), "movement", floor=floor)
    return level
