"""A belief's chances: a particle filter, and beside it a chance for each cell that all its particles are wrong.

That stray chance grows evenly wherever the target could be, and is cleared by looking as the guesses are. So it is
highest where no one has looked for longest, and new guesses come from there when the old ones have been ruled out.
"""

import math
from typing import Any

import numpy as np

from ...common.checks import Floats, Point
from . import walking
from .course import Course
from .walking import (
    AIM,
    CELL,
    CHOICE,
    CHOSE_AT,
    DICE,
    DUE,
    HEADING,
    IS_FIRST,
    LAST,
    NEXT,
    PACE,
    RESTING,
    ROAM,
    UNDECIDED,
)

# Past this share, most of the stray chance is turned into guesses.
_MOST_STRAY, _KEPT_STRAY = 0.3, 0.25
# A longer time than this moves the guesses no further, so that a huge step is quick.
_LONGEST = 120.0
_PACES = 0.9, 1.1
# A guess that is wrong about whether a goal has been visited keeps this share of its weight.
_FORGIVEN = 0.03
# The standard deviation, in radians, of a flight from straight away.
_SWERVE = 0.6


class Guesses:
    """The weights and the stray chances together sum to 1."""

    def __init__(self, count: int, cells: int, goals: int, rng: np.random.Generator) -> None:
        self.rng = rng
        self.wholes, self.numbers = np.zeros((count, DICE + 1), np.int64), np.ones((count, HEADING + 1))
        self.wholes[:, LAST] = -1
        self.visited = np.zeros((count, goals), np.bool_)
        self.weights, self.stray = np.zeros(count), np.zeros(cells)

    @property
    def cells(self) -> Any:
        return self.wholes[:, CELL]

    def chances(self) -> Floats:
        """By cell."""
        return np.bincount(self.cells, self.weights, len(self.stray)) + self.stray

    def walk(self, course: Course, wishes: walking.Wishes, seconds: float) -> None:
        trail = np.empty((len(self.weights), 1), np.int64)
        walking.walk(course.ways, wishes, self.wholes, self.numbers, self.visited, min(float(seconds), _LONGEST), trail)

    def foresee(self, course: Course, wishes: walking.Wishes, count: int, moments: int, interval: float) -> Any:
        """The cells of some equally likely guesses, now and at later moments. Nothing changes."""
        rows = evenly(self.weights, count, 0.5)
        wholes, trail = self.wholes[rows], np.empty((count, moments), np.int64)
        wholes[:, DICE] += np.arange(count)
        walking.walk(course.ways, wishes, wholes, self.numbers[rows], self.visited[rows], interval, trail)
        return np.column_stack([self.cells[rows], trail])

    def aims(self, course: Course, wishes: walking.Wishes) -> Floats:
        """The chance of each goal that the target is on its way there. Nothing changes."""
        wholes, numbers = self.wholes.copy(), self.numbers.copy()
        numbers[:, DUE] = 0
        walking.walk(course.ways, wishes, wholes, numbers, self.visited.copy(), 0.0, wholes[:, :1].copy())
        has_goal = wholes[:, AIM] >= 0
        return np.bincount(wholes[has_goal, AIM], self.weights[has_goal], self.visited.shape[1]).astype(np.float64)

    def gather(self, course: Course, cells: Any, odds: Floats, share: float, late: float) -> None:
        """Move a share of the belief to some cells, from which it set off `late` seconds ago.

        Those who are moved take their past from the guesses that were nearest.
        """
        graph, count, speed = course.ground.graph, len(self.weights), course.manner.speed
        moved = max(round(share * count), 1)
        if moved == count and len(cells) == 1 and self._are_together():
            # While the target stays in sight, nothing has been drawn on yet.
            self.wholes[:, CELL] = self.wholes[:, NEXT] = self.wholes[:, CHOSE_AT] = cells[0]
        else:
            gaps = graph.points.take(self.cells, 0) - graph.points[cells[odds.argmax()]]
            likeness = self.weights * (np.exp(-np.einsum("ij,ij->i", gaps, gaps) / speed**2) + 1e-6)
            rows = evenly(likeness, moved, self.rng.random()), evenly(self.weights, count - moved, self.rng.random())
            self.stray *= 1 - moved / count
            self._keep(np.concatenate(rows))
            if moved < count:
                # The stray chance comes out of the share that stays.
                self.weights[:moved] = 1 / count
                self.weights[moved:] = 1 / count - self.stray.sum() / (count - moved)
            self._place(slice(moved), self.rng.permutation(cells[evenly(odds, moved, self.rng.random())]), True)
        # A guess is in a cell until it reaches the middle of the next, which a head start of half a cell makes up for.
        self.numbers[:moved, DUE] = -min(late, _LONGEST) - self.rng.random(moved) * graph.grid.cell / speed

    def note_visit(self, goal: int) -> None:
        """All that have just been gathered are at this goal."""
        gathered = (self.wholes[:, IS_FIRST] == 1) & (self.wholes[:, AIM] == UNDECIDED)
        self.wholes[gathered, LAST], self.visited[gathered, goal] = goal, True

    def learn_of(self, goal: int, is_visited: bool, once: bool) -> bool:
        """Weigh down those that have it otherwise, and put them right. If there were any, `settle` must follow."""
        wrong = self.visited[:, goal] != is_visited
        if not wrong.any():
            return False
        before = self.weights.sum()
        self.weights[wrong] *= _FORGIVEN
        # The stray chance has no past, so this is no evidence for or against it.
        self.weights *= before / max(self.weights.sum(), 1e-300)
        self.visited[:, goal] = is_visited
        if is_visited and once:
            rows = self.wholes[:, AIM] == goal
            self.wholes[rows, AIM], self.wholes[rows, LAST] = UNDECIDED, goal
        return True

    def facing(self, points: Floats, place: Point, reach: float, headroom: float) -> Any:
        """The rows of those who are within reach of a place, on its floor, and are not walking away from it."""
        here = points.take(self.cells, 0)
        gaps, steps = np.subtract(place[:2], here[:, :2]), (points.take(self.wholes[:, NEXT], 0) - here)[:, :2]
        is_facing = np.einsum("ij,ij->i", gaps, steps) >= -1e-9 * reach**2
        is_facing &= np.einsum("ij,ij->i", gaps, gaps) <= (reach * (1 + 1e-9)) ** 2
        return np.flatnonzero(is_facing & (np.abs(here[:, 2:] - place[2:]) <= headroom * (1 - 1e-9)).all(axis=1))

    def scare(self, points: Floats, rows: Any, place: Point) -> None:
        """These give up their aims, and run from a place."""
        away = points[self.cells[rows], :2] - place[:2]
        self.numbers[rows, HEADING] = np.arctan2(away[:, 1], away[:, 0]) + self.rng.normal(0, _SWERVE, len(rows))
        self.numbers[rows[self.wholes[rows, AIM] == RESTING], DUE] = 0.0
        self.wholes[rows, AIM], self.wholes[rows, IS_FIRST] = ROAM, 0

    def rule_out(self, kept: Floats) -> None:
        """Keep only this share of the chance in each cell. `settle` must follow."""
        self.weights *= kept[self.cells]
        self.stray *= kept

    def doubt(self, cells: Any, chance: float) -> None:
        """Add a chance that is spread evenly over the cells that are true."""
        np.add(self.stray, chance / max(np.count_nonzero(cells), 1), out=self.stray, where=cells)

    def settle(self, course: Course, now: float, unseen: Any) -> None:
        """Bring the sum back to 1, and draw new guesses if few still count. `unseen` marks what is out of view."""
        count, total = len(self.weights), self.weights.sum() + self.stray.sum()
        if total < 1e-100:
            reach = course.within_reach(now)
            self.doubt(next(each for each in (reach & unseen, reach, course.ground.graph.is_open) if each.any()), 1.0)
            total = 1.0
        self.weights /= total
        self.stray /= total
        if self.stray.sum() <= _MOST_STRAY and self.weights.sum() ** 2 >= count / 2 * np.square(self.weights).sum():
            return
        rows = evenly(np.concatenate([self.weights, (1 - _KEPT_STRAY) * self.stray]), count, self.rng.random())
        is_new = rows >= count
        cells = rows[is_new] - count
        rows[is_new] = self.rng.integers(count, size=len(cells))
        self.stray *= _KEPT_STRAY
        self._keep(rows)
        self._place(is_new, cells, is_first=False)
        if not self.visited.shape[1]:
            self.wholes[is_new, AIM] = RESTING
            self.numbers[is_new, DUE] = course.manner.stay * (self.rng.exponential(size=len(cells)) + 1e-9)

    def change_goals(self, successors: list[int], count: int) -> None:
        """Those who are on their way choose again. With the first goals, so do those who rest."""
        visited = np.zeros((len(self.weights), count), np.bool_)
        for old, new in enumerate(successors):
            if new >= 0:
                visited[:, new] = self.visited[:, old]
        self.visited, self.wholes[:, LAST] = visited, np.array([*successors, -1])[self.wholes[:, LAST]]
        rests = self.wholes[:, AIM] == RESTING
        self.wholes[~rests, AIM] = UNDECIDED
        if count and not successors:
            self.wholes[rests, AIM], self.numbers[rests, DUE] = UNDECIDED, 0.0

    def get_state(self) -> dict[str, Any]:
        # Each fits in 32 bits, which halves its size in a save.
        tables = {"wholes": self.wholes.astype(np.int32), "numbers": self.numbers, "visited": self.visited}
        return tables | {"weights": self.weights, "stray": self.stray, "random": self.rng}

    def set_state(self, state: dict[str, Any]) -> None:
        """The kernel trusts every index, so a damaged save must be refused here."""
        for name in ("wholes", "numbers", "visited", "weights", "stray"):
            getattr(self, name)[...] = state[name]
        self.rng, wholes, goals = state["random"], self.wholes, self.visited.shape[1]
        wholes[:, [CHOICE, DICE]] &= 0xFFFFFFFF
        cells = wholes[:, [CELL, NEXT, CHOSE_AT]]
        limits = (cells, 0, len(self.stray)), (wholes[:, AIM], UNDECIDED, goals), (wholes[:, LAST], -1, goals)
        limits += (self.numbers[:, PACE], 0.5, 2), (self.weights, 0, 2), (self.stray, 0, 2)
        is_timely = self.numbers[:, DUE].min() > -1e3 * _LONGEST
        if not (is_timely and all(low <= each.min() and each.max() < end for each, low, end in limits)):
            raise ValueError("a belief's guesses are out of range")

    def _are_together(self) -> bool:
        """Whether all have been gathered in one cell, and none has set off."""
        wholes = self.wholes
        return bool(
            (wholes[:, AIM] == UNDECIDED).all()
            and wholes[:, IS_FIRST].all()
            and not np.ptp(self.cells)
            and not self.stray.any()
        )

    def _keep(self, rows: Any) -> None:
        """These guesses, with equal weights and dice of their own."""
        self.wholes, self.numbers, self.visited = (
            each.take(rows, 0) for each in (self.wholes, self.numbers, self.visited)
        )
        self.weights = np.full(len(rows), (1 - self.stray.sum()) / len(rows))
        self.wholes[:, DICE] = self.rng.integers(2**32, size=len(rows))

    def _place(self, rows: Any, cells: Any, is_first: bool) -> None:
        wholes, count = self.wholes, len(cells)
        wholes[rows, CELL] = wholes[rows, NEXT] = wholes[rows, CHOSE_AT] = cells
        wholes[rows, AIM], wholes[rows, IS_FIRST] = UNDECIDED, is_first
        wholes[rows, CHOICE] = self.rng.integers(2**32, size=count)
        self.numbers[rows, DUE], self.numbers[rows, PACE] = 0.0, self.rng.uniform(*_PACES, count)
        self.numbers[rows, HEADING] = self.rng.uniform(0, math.tau, count)


def evenly(weights: Floats, count: int, offset: float) -> Any:
    """Rows in proportion to their weights, by equal strides from an offset between 0 and 1."""
    sums = weights.cumsum()
    marks = (np.arange(count) + offset) * (sums[-1] / max(count, 1))
    return sums.searchsorted(marks, side="right").clip(max=sums.searchsorted(sums[-1]))
