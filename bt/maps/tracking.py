"""How clues, looks and time change a belief. It knows nothing of the world, nor of the target itself."""

import math
from typing import Any

import numpy as np

from ...common.axes import upright, upright_rows
from ...common.checks import Floats, Point
from ...eqs import Sight
from ..core.clock import TOLERANCE
from .course import Clue, Course, Manner, Targets
from .goals import Goals
from .guesses import Guesses
from .surveying import Ground
from .walking import Wishes
from .watching import View

# The target's course is taken from the sightings of so many seconds.
_COURSE_SECONDS = 1.5
# One who is seen within a walk of so many cells from a goal has reached it.
_AT_GOAL = 1.5
# A way leads past a place if it would be at most so many cells longer through it.
_PAST = 1.0
# The mean seconds until a shy target reacts to a watcher.
_STARTLE = 0.3


class Tracker:
    """Its owner keeps `ground` and `manner` up to date."""

    def __init__(
        self, ground: Ground, manner: Manner, goals: Goals, count: int, rng: np.random.Generator, now: float
    ) -> None:
        self.ground, self.manner, self._goals = ground, manner, goals
        self.guesses = Guesses(count, ground.graph.grid.size, len(goals.places), rng)
        self.clue: Clue | None = None
        self.time = now
        """That which the guesses are of."""
        self.unseen = np.ones(ground.graph.grid.size, np.bool_)
        """Whether each cell was out of view at the last look."""
        self._sightings: list[tuple[float, Point]] = []
        self._course, self._targets = Course(ground, manner, None), Targets(ground, goals.places)
        self.guesses.settle(self.course, now, self.unseen)

    @property
    def course(self) -> Course:
        self._course = self._course.after(self.ground, self.manner, self.clue)
        return self._course

    def wishes(self) -> Wishes:
        return self.course.wishes(self._goals, self._located())

    def goal_chances(self) -> Floats:
        return self.guesses.aims(self.course, self.wishes())

    def set_goals(self, goals: Goals) -> None:
        self.guesses.change_goals(goals.successors(self._goals), len(goals.places))
        self._goals = goals
        self._located()

    def saw(self, place: Point, time: float, now: float) -> None:
        cell = self.ground.graph.locate(place)
        if cell is None or self._is_old(time):
            return
        reached = np.flatnonzero(self._located().fields[:, cell] <= _AT_GOAL * self.ground.graph.grid.cell)
        earlier = [] if len(reached) else [each for each in self._sightings if self._leads_to(each, place, time)]
        self._sightings = [*earlier, (time, place)]
        self._take(Clue(place, time, 0.0, earlier[0][1] if earlier else None), np.array([cell]), np.ones(1), 1.0, now)
        for goal in reached.tolist():
            self.guesses.note_visit(goal)
        self._catch_up(now)

    def heard(self, clue: Clue, trust: float, now: float, ear: Point | None = None) -> None:
        """With an `ear`, the clue is the corner round which the noise came to that."""
        place, time, radius, _ = clue
        graph = self.ground.graph
        if not trust or self._is_old(time) or (cell := graph.locate(place)) is None:
            return
        self._walk_until(now)
        costs, _, cells = graph.flood(cell, radius)
        cells.sort()
        if ear is not None:
            cells = self._behind(cell, ear, cells, costs[cells])
        odds, self._sightings = 1 - (costs[cells] / (radius + graph.grid.cell)) ** 2, []
        root = self.course.root
        if self.clue and root is not None and costs[root] < math.inf:
            # Footsteps come often. The ways from the last one serve as well, and need not be found again.
            clue = Clue(self.clue.place, time, radius + float(costs[root]))
        self._take(clue, cells, odds, trust, now)
        self._catch_up(now)

    def checked(self, place: Point, is_visited: bool) -> bool:
        """Whether it was news to any guess."""
        is_news = self.guesses.learn_of(self._goals.places.index(place), is_visited, self._goals.once)
        if is_news:
            self.guesses.settle(self.course, self.time, self.unseen)
        return is_news

    def shy_from(self, watcher: Point, reach: float, sight: Sight | None, seconds: float) -> None:
        """The guesses that have had a watcher ahead and in sight for `seconds` may run from it."""
        guesses, points, up = self.guesses, self.ground.graph.points, self.ground.graph.up
        rows = guesses.facing(points, watcher, reach, self.ground.graph.headroom)
        rows = rows[guesses.rng.random(len(rows)) > math.exp(-seconds / _STARTLE)]
        if len(rows) and sight is not None:
            rows = rows[sight.clear_from(upright(watcher, up), upright_rows(points.take(guesses.cells[rows], 0), up))]
        if len(rows):
            guesses.scare(points, rows, watcher)

    def update(self, now: float, views: list[View], seconds: float, doubt: float) -> None:
        """Each watcher is taken to have had its view for `seconds`."""
        self._walk_until(now)
        self.guesses.doubt(self.course.within_reach(now), doubt)
        self.unseen, kept = np.ones_like(self.unseen), self.ground.graph.is_open.astype(np.float64)
        for cells, missed in views:
            kept[cells] *= missed**seconds
            self.unseen[cells] = False
        self.guesses.rule_out(kept)
        self.guesses.settle(self.course, now, self.unseen)

    def get_state(self) -> dict[str, Any]:
        times = {"time": self.time, "clue": self.clue and self.clue._asdict()}
        return times | {"sightings": self._sightings, "unseen": self.unseen, "guesses": self.guesses.get_state()}

    def set_state(self, state: dict[str, Any]) -> None:
        self.time, self._sightings = state["time"], state["sightings"]
        self.clue, self.unseen[...] = state["clue"] and Clue(**state["clue"]), state["unseen"]
        self.guesses.set_state(state["guesses"])

    def _behind(self, corner: int, ear: Point, cells: Any, from_corner: Floats) -> Any:
        """Those of the cells to which the way from the ear leads past the corner."""
        graph = self.ground.graph
        if (own := graph.locate(ear)) is None:
            return cells
        limit = math.dist(graph.points[own], graph.points[corner]) + from_corner.max() + _PAST * graph.grid.cell
        direct = graph.flood(own, limit)[0]
        return cells[direct[corner] + from_corner <= direct[cells] + _PAST * graph.grid.cell]

    def _is_old(self, time: float) -> bool:
        return time < (self.clue.time if self.clue else -math.inf) - TOLERANCE

    def _leads_to(self, sighting: tuple[float, Point], place: Point, time: float) -> bool:
        """Whether it is recent, and on one walk with the new one. A leap says nothing of the target's course."""
        seconds = time - sighting[0]
        return (
            seconds <= _COURSE_SECONDS + TOLERANCE and math.dist(sighting[1], place) <= 2 * self.manner.speed * seconds
        )

    def _located(self) -> Targets:
        if self._targets.graph is not self.ground.graph or self._targets.places != self._goals.places:
            self._targets = Targets(self.ground, self._goals.places)
        return self._targets

    def _take(self, clue: Clue, cells: Any, odds: Floats, share: float, now: float) -> None:
        self.clue, self.time = clue, now
        self.guesses.gather(self.course, cells, odds, share, now - clue.time)

    def _catch_up(self, now: float) -> None:
        if self.clue and now > self.clue.time + TOLERANCE:
            self.guesses.walk(self.course, self.wishes(), 0.0)

    def _walk_until(self, now: float) -> None:
        self.guesses.walk(self.course, self.wishes(), max(now - self.time, 0.0))
        self.time = now
