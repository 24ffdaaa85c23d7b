"""How to get from here to there."""

import math
from abc import ABC, abstractmethod

import numpy as np

from ...common.checks import Bools, Floats, Ints, Point
from ...common.errors import OutwitError
from .routes import Path, Walker


class Navigator(ABC):
    """Answers every question of walking that movement, queries and the minds ask. Subclass it to use your own.

    Only `path` and `can_walk` are needed. The batch methods fall back on those, and are there to be made faster.
    Input is already checked, and must not be changed or kept. An array has one position in each row.
    """

    least_radius = 1e-9
    """A body without a radius walks with this one, or rounding would put it inside the walls that it runs along."""
    floors: tuple[float, ...] = ()
    """The heights of its floors, lowest first. With any, positions are (x, y, height)."""
    up: int | None = None
    """On a surface in three dimensions, which number of a position is its height: 1 or 2. The other two are the
    ground axes, in order. Such a navigator has no `floors`, and needs `surface_at`, `settle` and `slide`."""
    headroom = 0.0
    """On a surface, the least height from one floor to the next above. Places that differ by less are on one floor."""
    has_speeds = False
    """Whether `speeds` is to be asked."""
    has_areas = False
    """Whether open ground may be costly or forbidden. Bodies then keep closer to their paths."""

    @abstractmethod
    def path(self, start: Point, goal: Point, walker: Walker) -> Path | None:
        """The best way, with both ends among its points, or None if there is none."""

    @abstractmethod
    def can_walk(self, starts: Floats, ends: Floats, walker: Walker) -> Bools:
        """For each pair, whether the straight line from start to end stays out of all that blocks movement."""

    def is_open(self, point: Point, walker: Walker) -> bool:
        """Whether a point is outside all that blocks movement."""
        return bool(self.can_walk(np.array([point]), np.array([point]), walker)[0])

    def nearest(self, point: Point, walker: Walker, reach: float) -> Point | None:
        """The nearest place within `reach` where the walker fits, without crossing a wall; or None.

        From inside a wall, the way out does not count as crossing it.
        """
        return point if self.is_open(point, walker) else None

    def lengths(self, start: Point, goals: Floats, walker: Walker, limit: float) -> Floats:
        """The length of the best way to each goal: `inf` if there is none, or none within `limit`."""
        return self._of_each_path("length", start, goals, walker, limit)

    def costs(self, start: Point, goals: Floats, walker: Walker, limit: float) -> Floats:
        """As `lengths`, for the cost of each way."""
        return self._of_each_path("cost", start, goals, walker, limit)

    def least_costs(self, start: Point, goals: Floats, walker: Walker) -> Floats:
        """For each goal, a cost that no way can beat, found without a search. A ranking skips goals by it."""
        return np.zeros(len(goals))

    def nearest_reachable(self, start: Point, goal: Point, walker: Walker) -> Point | None:
        """Of the places that there is a way to, the one nearest to the goal. Partial paths lead there."""
        return None

    def speeds(self, points: Floats) -> Floats:
        """What the ground at each point multiplies a walker's speed by."""
        return np.ones(len(points))

    def reachable(self, start: Point, goals: Floats, walker: Walker) -> Bools:
        """For each goal, whether there is any way to it."""
        return np.isfinite(self.lengths(start, goals, walker, math.inf))

    def samples(self, start: Point, goals: Floats, walker: Walker, count: int) -> tuple[Floats, Floats]:
        """As `lengths`, and with it (goals, count, 2) points that are spread evenly along each way."""
        lengths, spots = np.full(len(goals), math.inf), np.zeros((len(goals), count, goals.shape[1]))
        for row, goal in enumerate(goals.tolist()):
            path = self.path(start, tuple(goal), walker)
            if path and path.complete:
                lengths[row], spots[row] = path.length, _spread_along(np.array(path.points), count)
        return lengths, spots

    def clearance(self, points: Floats) -> Floats:
        """The distance from each point to whatever blocks movement, or zero inside it."""
        raise self._lacks("clearance", "Clearance")

    def cover_points(self, centres: Floats, radius: float, spacing: float, offset: float) -> Floats:
        """Places within `radius` of a centre, about `spacing` apart and `offset` out from what blocks sight."""
        raise self._lacks("cover_points", "CoverPoints")

    def surface_at(self, points: Floats, walker: Walker) -> tuple[Ints, Floats]:
        """Every place of the surface straight above or below a point: the rows of the points, and the places."""
        raise self._lacks("surface_at", "A query on a surface")

    def settle(self, points: Floats, walker: Walker) -> Floats:
        """Each point moved straight up or down onto the surface that it stands on or is just above; else NaN."""
        raise self._lacks("settle", "A body on a surface")

    def slide(self, starts: Floats, ends: Floats, walker: Walker) -> Floats:
        """Where bodies end up that head for the ground positions of `ends`, on the surface and along its edges."""
        raise self._lacks("slide", "Movement on a surface")

    def prepare(self, walker: Walker) -> None:  # noqa: B027
        """Do now whatever this walker's first path would otherwise wait for. A world calls it at each spawn."""

    def _of_each_path(self, what: str, start: Point, goals: Floats, walker: Walker, limit: float) -> Floats:
        paths = [self.path(start, tuple(goal), walker) for goal in goals.tolist()]
        found = np.array([getattr(path, what) if path and path.complete else math.inf for path in paths], np.float64)
        return np.where(found <= limit, found, math.inf)

    def _lacks(self, method: str, asker: str) -> OutwitError:
        return OutwitError(f"{asker} needs a navigator that has {method}(). Define it in {type(self).__name__}.")


def _spread_along(points: Floats, count: int) -> Floats:
    """The middles of `count` equal stretches."""
    travelled = np.append(0, np.linalg.norm(np.diff(points, axis=0), axis=1).cumsum())
    marks = (np.arange(count) + 0.5) / count * travelled[-1]
    return np.column_stack([np.interp(marks, travelled, axis) for axis in points.T])
