"""What a belief's guesses walk by. It follows from the level, the settings and the last clue, so it is no state."""

import copy
import functools
import math
from typing import Any, NamedTuple, Self

import numpy as np

from ...common.checks import Floats, Point
from . import walking
from .goals import MAX_GOALS, Goals
from .surveying import Ground

# A target that loses this many seconds on the way to a goal, by the course that it was seen on, is e times less
# likely to be making for it.
_DETOUR = 0.4
# The odds that it runs on as it was heading are e to twice this times those that it turns back.
_MOMENTUM = 1.0
# The fastest guess, on the way that the grid shortens most, is this much faster than the target.
_FASTEST = 1.15


class Manner(NamedTuple):
    """How the target moves."""

    speed: float
    stay: float
    trip: float


class Clue(NamedTuple):
    place: Point
    time: float
    radius: float = 0.0
    """How far off it may be."""
    came_from: Point | None = None
    """Where the target was seen just before."""


class Targets:
    """The goals, as cells of one graph."""

    def __init__(self, ground: Ground, places: tuple[Point, ...]) -> None:
        graph = self.graph = ground.graph
        self.places, found = places, [graph.locate(place) for place in places]
        self.cells = np.array([-1 if cell is None else cell for cell in found], np.int64)
        self.keys = np.array(
            [MAX_GOALS * (cell or 0) + found[:k].count(cell) for k, cell in enumerate(found)], np.int64
        )
        self.fields = np.full((len(places), graph.grid.size), math.inf)
        for field, cell in zip(self.fields, found, strict=True):
            if cell is not None:
                field[:] = graph.field(cell)

    def costs_from(self, places: list[Point | None]) -> Floats:
        """From each place to each goal. From no place, all are infinite."""
        cells = [place and self.graph.locate(place) for place in places]
        return np.array([np.full(len(self.places), math.inf) if at is None else self.fields[:, at] for at in cells])

    def __deepcopy__(self, memo: Any) -> Self:
        return self


class Course:
    def __init__(self, ground: Ground, manner: Manner, clue: Clue | None) -> None:
        self.ground, self.manner, self.clue = ground, manner, clue
        self.root = clue and ground.graph.locate(clue.place)

    def __deepcopy__(self, memo: Any) -> Self:
        return self

    def after(self, ground: Ground, manner: Manner, clue: Clue | None) -> "Course":
        """For these facts. It keeps its ways if the clue is only a later one from the same place."""
        old = self.clue
        if ground is not self.ground or manner != self.manner:
            return Course(ground, manner, clue)
        if clue == old:
            return self
        if not (clue and old and (clue.place, clue.came_from) == (old.place, old.came_from)):
            return Course(ground, manner, clue)
        later = copy.copy(self)
        later.clue = clue
        return later

    @property
    def ways(self) -> walking.Ways:
        return self._tree[0]

    @property
    def times(self) -> Floats:
        """The seconds from the clue to each cell."""
        return self._tree[1]

    def within_reach(self, now: float) -> Any:
        """Whether the target could be in each cell by now."""
        if self.clue is None:
            return self.ground.graph.is_open
        return self.times <= _FASTEST * (now - self.clue.time) + self.clue.radius / self.manner.speed

    def wishes(self, goals: Goals, targets: Targets) -> walking.Wishes:
        (speed, stay, trip), graph, hints = self.manner, self.ground.graph, np.zeros(len(goals.places))
        came_from = self.clue and self.clue.came_from
        if len(hints) and came_from and self.root is not None and (before := graph.locate(came_from)) is not None:
            then, now = targets.fields[:, before], targets.fields[:, self.root]
            np.subtract(then, now, out=hints, where=np.isfinite(then + now))
        with np.errstate(divide="ignore"):
            odds = np.log(goals.weights)
        across = math.sqrt(np.count_nonzero(graph.is_open)) * graph.grid.cell / speed
        tables = targets.cells, targets.keys, targets.fields, odds, hints / (speed * _DETOUR)
        thrift = math.log(2) / (goals.near * speed)
        return walking.Wishes(*tables, thrift, goals.wander, goals.once, goals.pause, stay, min(trip, across / 2))

    @functools.cached_property
    def _tree(self) -> tuple[walking.Ways, Floats]:
        graph, size = self.ground.graph, self.ground.graph.grid.size
        _, via, order = (None, np.full(size, -1), None) if self.root is None else graph.flood(self.root)
        steps, seconds, times = graph.steps, self.ground.seconds(self.manner.speed), np.full(size, math.inf)
        ways = walking.Ways(
            graph.starts, steps.targets, steps.costs, seconds, steps.is_link, graph.points, via, np.zeros(size)
        )
        if order is not None:
            walking.grow_tree(ways, order, steps.sources, self.manner.trip, self._momentum(), times)
        return ways, times

    def _momentum(self) -> tuple[float, float]:
        """Along x and y: the logarithm of the odds that the target sets off that way."""
        clue = self.clue
        if clue is None or clue.came_from is None:
            return 0.0, 0.0
        dx, dy = clue.place[0] - clue.came_from[0], clue.place[1] - clue.came_from[1]
        scale = _MOMENTUM / max(math.hypot(dx, dy), self.manner.speed / 2)
        return dx * scale, dy * scale
