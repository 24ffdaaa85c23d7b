"""Walking on the surface of a mesh level."""

import itertools
import math
from typing import NamedTuple

import numpy as np
from shapely.geometry.base import BaseGeometry

from ....common.checks import Bools, Floats, Ints, Point
from ....common.errors import OutwitError
from ...space import Navigator, Path, Walker
from ..areas import cost_for
from ..doors import may_open
from ..parts import BuiltIn, Door
from ..remembering import for_walker
from .crossing import cost_along, with_door_legs
from .fitting import Fitted
from .ground import Ground

_MOST_POINTS = 1_000_000
# Cover is whatever hides a body up to this share of its height.
_CROUCHING = 0.3


class _View(NamedTuple):
    """The level as one walker plans on it."""

    ground: Ground
    """Without the doors that it can open, and with the areas that it may not enter."""
    detours: list[Ground]
    """The same, less the dearest areas, then less the next dearest as well, and so on."""
    prices: list[tuple[BaseGeometry, float]]
    """Its cost for each area, from the bottom up; none if all its ground costs 1."""
    doors: dict[str, Door]
    """Those that it would have to open."""


class SurfaceNavigator(Navigator, BuiltIn):
    """Positions are in the file's own axes, and are turned for the ground, which has the height last."""

    def __init__(self, fitted: Fitted) -> None:
        self._fitted, self._scenery, self._turned = fitted, fitted.terrain, fitted.terrain.body.turned
        self._areas = fitted.fittings.areas
        self.up, self.least_radius = fitted.terrain.body.up, 1e-6 * fitted.terrain.body.height
        self.headroom = fitted.terrain.body.height
        self.has_areas, self.has_speeds = bool(self._areas), any(each.speed != 1 for each in self._areas.values())
        self._views: dict[Walker, _View] = {}
        self._solid: dict[float, Ground] = {}

    def prepare(self, walker: Walker) -> None:
        self._view(walker)
        self._physical(walker.radius)
        self._physical(0.0)

    def path(self, start: Point, goal: Point, walker: Walker) -> Path | None:
        view, ends, best = self._view(walker), self._turned(np.array([start, goal])), None
        for ground in (view.ground, *view.detours):
            lengths, corners = ground.search(
                ends[0], ends[1:], best.cost / self.cost_range(walker)[0] if best else math.inf
            )
            if (length := lengths.item()) == math.inf:
                break
            points = start, *map(tuple, self._turned(corners).tolist()), goal
            cost = cost_along(self._fitted, points, view.prices) if view.prices else length
            if best is None or cost < best.cost:
                best = Path(points, length, cost)
        return with_door_legs(self._fitted, best, view.doors, walker.radius) if best and view.doors else best

    def costs_and_lengths(self, start: Point, goals: Floats, walker: Walker, limit: float) -> tuple[Floats, Floats]:
        """Of the best ways that cost at most `limit`."""
        view = self._view(walker)
        most = limit / self.cost_range(walker)[0] if view.prices else limit
        lengths = view.ground.search(self._turned(np.array(start)), self._turned(goals), most)[0]
        if not view.prices:
            return lengths, lengths
        costs = lengths.copy()
        for row in np.flatnonzero(lengths < math.inf).tolist():
            path = self.path(start, tuple(goals[row].tolist()), walker)
            costs[row], lengths[row] = (path.cost, path.length) if path and path.cost <= limit else (math.inf,) * 2
        return costs, lengths

    def costs(self, start: Point, goals: Floats, walker: Walker, limit: float) -> Floats:
        return self.costs_and_lengths(start, goals, walker, limit)[0]

    def lengths(self, start: Point, goals: Floats, walker: Walker, limit: float) -> Floats:
        if not self.has_areas:
            return self.costs(start, goals, walker, limit)
        lengths = self.costs_and_lengths(start, goals, walker, limit * self.cost_range(walker)[1])[1]
        return np.where(lengths <= limit, lengths, math.inf)

    def cost_range(self, walker: Walker) -> tuple[float, float]:
        """The least and the most that a unit of length costs."""
        costs = [1.0, *(cost for _, cost in self._view(walker).prices)]
        return min(costs), max(costs)

    def least_costs(self, start: Point, goals: Floats, walker: Walker) -> Floats:
        return np.linalg.norm(goals - start, axis=1) * self.cost_range(walker)[0]

    def reachable(self, start: Point, goals: Floats, walker: Walker) -> Bools:
        parts = self._view(walker).ground.parts(self._turned(np.vstack([start, goals])))
        return (parts[1:] == parts[0]) & (parts[0] >= 0)

    def nearest_reachable(self, start: Point, goal: Point, walker: Walker) -> Point | None:
        ground, ends = self._view(walker).ground, self._turned(np.array([start, goal]))
        own, wanted = ground.parts(ends).tolist()
        if own < 0 or own == wanted:
            return None if own < 0 else goal
        a, b, parts = ground.borders
        a, spans = a[parts == own], (b - a)[parts == own]
        shares = ((ends[1] - a) * spans).sum(axis=1) / (spans * spans).sum(axis=1)
        # An edge's very end may be a point where two parts meet.
        rim, under = a + spans * shares.clip(1e-6, 1 - 1e-6)[:, None], ground.floors_at(ends[1:])[1]
        places = np.vstack([rim, under[ground.parts(under) == own]])
        return self._positions(places[[np.linalg.norm(places - ends[1], axis=1).argmin()]])[0]

    def can_walk(self, starts: Floats, ends: Floats, walker: Walker) -> Bools:
        starts, ends = self._turned(np.broadcast_to(starts, ends.shape)), self._turned(ends)
        are_clear = self._physical(0.0).are_straight(starts, ends)
        # Each surface is thinned by itself, so the walker's may cut a corner of the one that has no radius.
        if walker.radius > self._scenery.cell / 4 and len(rows := np.flatnonzero(~are_clear)):
            are_clear[rows] = self._physical(walker.radius).are_straight(starts[rows], ends[rows], walker.radius / 2)
        return are_clear

    def is_open(self, point: Point, walker: Walker) -> bool:
        return bool(self._physical(0.0).place(self._turned(np.array([point])))[1][0] >= 0)

    def nearest(self, point: Point, walker: Walker, reach: float) -> Point | None:
        found = self.nearest_open(point, walker, reach)
        if found is None or found == point or not self.is_open(point, walker):
            return found
        return found if self.can_walk(np.array([point]), np.array([found]), walker)[0] else None

    def nearest_open(self, point: Point, walker: Walker, reach: float) -> Point | None:
        """As `nearest`, whatever is between."""
        ground, turned = self._view(walker).ground, self._turned(np.array([point]))
        places, homes = ground.place(turned, reach + ground.snap, ground.room + reach)
        if homes[0] < 0:
            return None
        slack = 1e3 * self.least_radius
        if math.dist(places[0].tolist(), turned[0].tolist()) <= slack:
            return point
        found = self._positions(places)[0]
        return point if math.dist(found, point) <= slack else found

    def surface_at(self, points: Floats, walker: Walker) -> tuple[Ints, Floats]:
        rows, places = self._scenery.bare.floors_at(self._turned(points))
        return rows, self._turned(self._scenery.grounded(places))

    def settle(self, points: Floats, walker: Walker) -> Floats:
        turned = self._turned(points)
        places, homes = self._scenery.bare.place(turned)
        turned[:, 2] = self._scenery.grounded(places)[:, 2]
        turned[homes < 0] = np.nan
        return self._turned(turned)

    def slide(self, starts: Floats, ends: Floats, walker: Walker) -> Floats:
        """One who is too near to a wall is kept out of it at least. One who is caught in a door may walk out."""
        starts, ends, own = self._turned(starts), self._turned(ends), self._physical(walker.radius)
        places, are_on = own.slide(starts, ends, self.least_radius, max(walker.radius, own.snap))
        bare = self._scenery.bare
        for ground, reach in (self._physical(0.0), self.least_radius), (bare, bare.snap):
            if not are_on.all():
                rows = np.flatnonzero(~are_on)
                places[rows], are_on[rows] = ground.slide(starts[rows], ends[rows], reach, ground.snap)
        return self._turned(np.where(are_on[:, None], self._scenery.grounded(places), starts))

    def speeds(self, points: Floats) -> Floats:
        factors = np.ones(len(points))
        for area in self._areas.values():
            factors[self._fitted.covers(area.shape, points)] = area.speed
        return factors

    def clearance(self, points: Floats) -> Floats:
        ground, turned = self._physical(0.0), self._turned(points)
        places, homes = ground.place(turned)
        room = ground.to_border(places) - np.hypot(*(places - turned).T[:2]) + self._margin
        return np.where(homes < 0, 0.0, room.clip(min=0))

    def cover_points(self, centres: Floats, radius: float, spacing: float, offset: float) -> Floats:
        ground, centres = self._physical(0.0), self._turned(centres)
        a, b, _ = ground.borders
        reach = radius + offset
        near = (np.maximum(a, b) >= centres.min(axis=0) - reach) & (np.minimum(a, b) <= centres.max(axis=0) + reach)
        a, spans = a[near.all(axis=1)], (b - a)[near.all(axis=1)]
        lengths = np.hypot(*spans.T[:2])
        counts = np.round(lengths / spacing).clip(min=lengths > 2 * ground.snap)
        if counts.sum() > _MOST_POINTS:
            raise OutwitError(f"A spacing of {spacing:g} puts over {_MOST_POINTS:,} points on the walls. Widen it.")
        edges = np.arange(len(a)).repeat(counts.astype(np.int64))
        shares = (np.arange(len(edges)) - edges.searchsorted(edges) + 0.5) / counts[edges]
        feet = a[edges] + spans[edges] * shares[:, None]
        inward = spans[edges][:, [1, 0, 2]] * (-1, 1, 0) / lengths[edges, None]
        points, are_on = ground.slide(feet, feet + inward * max(offset - self._margin, 0.0), ground.snap)
        keep = are_on & (np.linalg.norm(points[:, None] - centres, axis=2) <= radius).any(axis=1)
        points, feet, inward = self._turned(self._scenery.grounded(points[keep])), feet[keep], inward[keep]
        # A border may as well be the edge of a drop.
        sight = self._fitted.sight.at_height(_CROUCHING * ground.room)
        hide = ~sight.clear_lines(points, self._turned(feet - inward * max(3 * ground.snap, ground.room / 2)))
        return points[hide & (self.clearance(points) >= offset - self._scenery.cell)]

    @property
    def _margin(self) -> float:
        """How far the border of the bare surface is from a wall."""
        return 0.0 if self._scenery.is_given else self._scenery.cell

    def _positions(self, places: Floats) -> list[Point]:
        return list(map(tuple, self._turned(self._scenery.grounded(places)).tolist()))

    def _physical(self, radius: float) -> Ground:
        """What stops a body is the same for all of one radius."""
        if (ground := self._solid.get(radius)) is None:
            ground = self._solid[radius] = self._fitted.ground(radius, self._fitted.impassable)
        return ground

    def _view(self, walker: Walker) -> _View:
        return for_walker(self._views, walker, self._new_view)

    def _new_view(self, walker: Walker) -> _View:
        fitted = self._fitted
        doors = {name: each for name, each in fitted.shut.items() if may_open(walker, name, each)}
        blocked = [*fitted.obstacles, *(each.shape for name, each in fitted.shut.items() if name not in doors)]
        prices = [(each.shape, cost_for(walker, name, each.kind, each.cost)) for name, each in self._areas.items()]
        bars = [math.inf, *sorted({cost for _, cost in prices if 1 < cost < math.inf}, reverse=True)]
        shunned = itertools.accumulate(fitted.uncovered(prices, cost) for cost in bars)
        ground, *detours = [fitted.ground(walker.radius, [*blocked, *each]) for each in shunned]
        usable = [(shape, 1.0 if cost == math.inf else cost) for shape, cost in prices]
        return _View(ground, detours, usable if any(cost != 1 for _, cost in usable) else [], doors)
