"""Walking on one floor or several, and across the links between places."""

import heapq
import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...common.checks import Bools, Floats, Point
from ..space import Leg, Navigator, Path, Walker
from ..space.approach import foothold
from .areas import cost_for
from .navigating import MeshNavigator
from .parts import BuiltIn, Link
from .remembering import for_walker
from .storeys import Storeys

# With up to this many ways across links, all the ways between them are found ahead.
_FEW = 64
_ROUNDING = 1e-12


class _Hop(NamedTuple):
    """One way across a link, for one walker."""

    start: Point
    end: Point
    start_floor: int
    end_floor: int
    cost: float
    length: float
    leg: Leg


class _Arrival(NamedTuple):
    """At the end of a hop."""

    cost: float
    hop: int
    length: float
    before: int | None


class _Network:
    """The hops that are open to one walker, and the ways on foot between them, each found when first needed."""

    def __init__(self, floors: Sequence[MeshNavigator], hops: list[_Hop], walker: Walker) -> None:
        self._floors, self.hops, self._walker = floors, hops, walker
        self._leaving = [[i for i, hop in enumerate(hops) if hop.start_floor == floor] for floor in range(len(floors))]
        self._starts = [np.array([hops[i].start for i in each]) for each in self._leaving]
        self._onward: dict[int, list[tuple[int, float, float]]] = {}

    def arrivals(self, start: Point, floor: int, limit: float) -> Iterator[_Arrival]:
        """The best way to the end of each hop, cheapest first."""
        queue = [_Arrival(cost, hop, length, None) for hop, cost, length in self._from(start, floor, limit)]
        heapq.heapify(queue)
        done: set[int] = set()
        while queue and queue[0].cost <= limit:
            arrival = heapq.heappop(queue)
            if arrival.hop not in done:
                done.add(arrival.hop)
                yield arrival
                for hop, cost, length in self.onward(arrival.hop):
                    if hop not in done:
                        heapq.heappush(queue, _Arrival(arrival.cost + cost, hop, arrival.length + length, arrival.hop))

    def onward(self, hop: int) -> list[tuple[int, float, float]]:
        if hop not in self._onward:
            self._onward[hop] = self._from(self.hops[hop].end, self.hops[hop].end_floor, math.inf)
        return self._onward[hop]

    def _from(self, point: Point, floor: int, limit: float) -> list[tuple[int, float, float]]:
        """Each hop that can be walked to, with the cost and the length of the way to its far end."""
        if not self._leaving[floor]:
            return []
        costs, lengths = self._floors[floor].costs_and_lengths(point, self._starts[floor], self._walker, limit)
        ways = zip(self._leaving[floor], costs.tolist(), lengths.tolist(), strict=True)
        return [(i, cost + self.hops[i].cost, way + self.hops[i].length) for i, cost, way in ways if cost < math.inf]


class LinkedNavigator(Navigator, BuiltIn):
    """Dijkstra's search over the ends of links, with each floor's own navigator for the ways between them."""

    def __init__(self, storeys: Storeys, floors: Sequence[MeshNavigator], links: Mapping[str, Link]) -> None:
        self.storeys, self.on_floor, self._links = storeys, floors, links
        self.floors, self._axes = storeys.heights, storeys.axes
        self.least_radius = max(each.least_radius for each in floors)
        self.has_speeds = any(each.has_speeds for each in floors)
        self.has_areas = any(each.has_areas for each in floors)
        self._networks: dict[Walker, _Network] = {}

    def prepare(self, walker: Walker) -> None:
        for floor in self.on_floor:
            floor.prepare(walker)
        network = self._network(walker)
        for hop in range(len(network.hops)) if len(network.hops) <= _FEW else ():
            network.onward(hop)

    def path(self, start: Point, goal: Point, walker: Walker) -> Path | None:
        network, first, last = self._network(walker), self.storeys.of(start), self.storeys.of(goal)
        floor = self.on_floor[last]
        direct = floor.path(start[: self._axes], goal[: self._axes], walker) if first == last else None
        best, last_hop = direct.cost if direct else math.inf, None
        # Every way on foot costs the same in both directions, so one search from the goal serves for all hops.
        landing = [i for i, hop in enumerate(network.hops) if hop.end_floor == last]
        ends = np.array([network.hops[i].end for i in landing]).reshape(-1, self._axes)
        rest = (
            dict(zip(landing, floor.costs(goal[: self._axes], ends, walker, best).tolist(), strict=True))
            if landing
            else {}
        )
        before: dict[int, int | None] = {}
        for arrival in network.arrivals(start[: self._axes], first, best) if rest else ():
            if arrival.cost >= best:
                break
            before[arrival.hop] = arrival.before
            if (cost := arrival.cost + rest.get(arrival.hop, math.inf)) < best:
                best, last_hop = cost, arrival.hop
        hops: list[_Hop] = []
        while last_hop is not None:
            hops.insert(0, network.hops[last_hop])
            last_hop = before[last_hop]
        hops = _without_round_trips(hops)
        linked = self._through(start, hops, goal, walker) if hops else None
        if direct and not (linked and linked.cost < direct.cost * (1 - _ROUNDING)):
            return self._joined([(direct, first)], [])
        return linked

    def costs(self, start: Point, goals: Floats, walker: Walker, limit: float) -> Floats:
        return self._costs_and_lengths(start, goals, walker, limit)[0]

    def lengths(self, start: Point, goals: Floats, walker: Walker, limit: float) -> Floats:
        dearest = max(floor.cost_range(walker)[1] for floor in self.on_floor)
        most = limit * dearest + sum(hop.cost for hop in self._network(walker).hops)
        lengths = self._costs_and_lengths(start, goals, walker, most)[1]
        return np.where(lengths <= limit, lengths, math.inf)

    def reachable(self, start: Point, goals: Floats, walker: Walker) -> Bools:
        found, landings = np.zeros(len(goals), np.bool_), self._landings(start, walker)
        for floor, rows, points in self.storeys.groups(goals):
            for landing in (point for point, its_floor in landings if its_floor == floor):
                found[rows] |= self.on_floor[floor].reachable(landing, points, walker)
        return found

    def nearest_reachable(self, start: Point, goal: Point, walker: Walker) -> Point | None:
        found = [
            self.storeys.lift(place, floor)
            for point, floor in self._landings(start, walker)
            if (place := self.on_floor[floor].nearest_reachable(point, goal[: self._axes], walker))
        ]
        return min(found, key=lambda place: math.dist(place, goal), default=None)

    def nearest(self, point: Point, walker: Walker, reach: float) -> Point | None:
        floor = self.storeys.of(point)
        found = self.on_floor[floor].nearest(point[: self._axes], walker, reach)
        return found and self.storeys.lift(found, floor)

    def is_open(self, point: Point, walker: Walker) -> bool:
        return self.on_floor[self.storeys.of(point)].is_open(point[: self._axes], walker)

    def can_walk(self, starts: Floats, ends: Floats, walker: Walker) -> Bools:
        clear = self.storeys.of_each(starts) == self.storeys.of_each(ends)
        for floor, rows, points in self.storeys.groups(starts):
            clear[rows] &= self.on_floor[floor].can_walk(points, ends[rows, : self._axes], walker)
        return clear

    def clearance(self, points: Floats) -> Floats:
        room = np.empty(len(points))
        for floor, rows, places in self.storeys.groups(points):
            room[rows] = self.on_floor[floor].clearance(places)
        return room

    def speeds(self, points: Floats) -> Floats:
        factors = np.empty(len(points))
        for floor, rows, places in self.storeys.groups(points):
            factors[rows] = self.on_floor[floor].speeds(places)
        return factors

    def cover_points(self, centres: Floats, radius: float, spacing: float, offset: float) -> Floats:
        found = [np.empty((0, centres.shape[1]))]
        for floor, _, places in self.storeys.groups(centres):
            points = self.on_floor[floor].cover_points(places, radius, spacing, offset)
            found.append(np.insert(points, 2, self.floors[floor], axis=1) if self.floors else points)
        return np.concatenate(found)

    def _costs_and_lengths(self, start: Point, goals: Floats, walker: Walker, limit: float) -> tuple[Floats, Floats]:
        network, first = self._network(walker), self.storeys.of(start)
        costs, lengths = np.full(len(goals), math.inf), np.full(len(goals), math.inf)
        groups = {floor: (rows, points) for floor, rows, points in self.storeys.groups(goals)}

        def walk_on(point: Point, floor: int, cost: float, length: float) -> None:
            (rows, points), navigator = groups[floor], self.on_floor[floor]
            at_least = cost + navigator.least_costs(point, points, walker)
            may_gain = (at_least < costs[rows]) & (at_least <= limit)
            if may_gain.any():
                rows = rows[may_gain]
                most = min(limit, costs[rows].max()) - cost
                found, ways = navigator.costs_and_lengths(point, points[may_gain], walker, most)
                better = cost + found < costs[rows]
                costs[rows[better]], lengths[rows[better]] = cost + found[better], length + ways[better]

        if first in groups:
            walk_on(start[: self._axes], first, 0.0, 0.0)
        for arrival in network.arrivals(start[: self._axes], first, limit):
            if arrival.cost >= costs.max(initial=0):
                break
            if (hop := network.hops[arrival.hop]).end_floor in groups:
                walk_on(hop.end, hop.end_floor, arrival.cost, arrival.length)
        return costs, lengths

    def _landings(self, start: Point, walker: Walker) -> list[tuple[Point, int]]:
        """One point, with its floor, in each stretch of ground that can be reached."""
        network, landings = self._network(walker), [(start[: self._axes], self.storeys.of(start))]
        hops = network.hops
        for point, floor in landings:
            leaving = [hop for hop in hops if hop.start_floor == floor]
            starts = np.array([hop.start for hop in leaving]).reshape(-1, self._axes)
            for hop in itertools.compress(leaving, self.on_floor[floor].reachable(point, starts, walker)):
                known = np.array([place for place, its_floor in landings if its_floor == hop.end_floor]).reshape(
                    -1, self._axes
                )
                if not self.on_floor[hop.end_floor].reachable(hop.end, known, walker).any():
                    landings.append((hop.end, hop.end_floor))
        return landings

    def _through(self, start: Point, hops: list[_Hop], goal: Point, walker: Walker) -> Path | None:
        walks = []
        origins = [(start[: self._axes], self.storeys.of(start)), *((hop.end, hop.end_floor) for hop in hops)]
        for (origin, floor), end in zip(origins, [*(hop.start for hop in hops), goal[: self._axes]], strict=True):
            if (walk := self.on_floor[floor].path(origin, end, walker)) is None:
                return None
            walks.append((walk, floor))
        return self._joined(walks, hops)

    def _joined(self, walks: list[tuple[Path, int]], hops: list[_Hop]) -> Path:
        points: list[Point] = []
        legs: list[Leg] = []
        for (walk, floor), hop in zip(walks, [*hops, None], strict=True):
            legs += [replace(leg, start=leg.start + len(points)) for leg in walk.legs]
            places = walk.points if walk.length or not hops else walk.points[:1]
            points += [self.storeys.lift(point, floor) for point in places]
            if hop:
                legs.append(replace(hop.leg, start=len(points) - 1))
        parts = [*(walk for walk, _ in walks), *hops]
        return Path(
            tuple(points), sum(each.length for each in parts), sum(each.cost for each in parts), legs=tuple(legs)
        )

    def _network(self, walker: Walker) -> _Network:
        return for_walker(self._networks, walker, self._new_network)

    def _new_network(self, walker: Walker) -> _Network:
        hops = [hop for name, link in self._links.items() for hop in self._hops(name, link, walker)]
        return _Network(self.on_floor, hops, walker)

    def _hops(self, name: str, link: Link, walker: Walker) -> Iterator[_Hop]:
        """A ladder stands against its wall, so a walker steps on from where it has room."""
        cost = cost_for(walker, name, link.kind, link.cost)
        if cost == math.inf:
            return
        start, end = (foothold(self, point, walker) for point in (link.start, link.end))
        if not all(
            self.on_floor[self.storeys.of(each)].path(each[: self._axes], each[: self._axes], walker)
            for each in (start, end)
        ):
            return
        leg = Leg(0, link.kind, name, link.seconds, cost)
        for a, b in [(start, end), (end, start)][: 2 if link.both_ways else 1]:
            yield _Hop(
                a[: self._axes], b[: self._axes], self.storeys.of(a), self.storeys.of(b), cost, math.dist(a, b), leg
            )


def _without_round_trips(hops: list[_Hop]) -> list[_Hop]:
    """Where links are free, the least error in the ways on foot makes a trip there and back look like a gain."""
    kept: list[_Hop] = []
    for hop in hops:
        kept.append(hop)
        starts = [(each.start, each.start_floor) for each in kept]
        if (hop.end, hop.end_floor) in starts:
            del kept[starts.index((hop.end, hop.end_floor)) :]
    return kept
