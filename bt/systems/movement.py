"""Orders to move: planning their paths, replanning them, and ending them."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ...common.checks import Point, finite
from ...eqs.space.approach import approach
from ..core.bodies import COLUMNS, PLACED, Body
from ..core.entity import Actor, Entity
from ..core.roster import Roster
from ..core.tickets import Ticket
from . import steering
from .orders import Order
from .queue import WorkQueue
from .routes import Routes
from .steering import ADRIFT, CLOSEST, DRIVER, END, NEXT, PACE, STALLED, TURNS, VX, VY, WITHIN
from .walking import Walking, compile_kernel

# A goal that has moved by less than this share of its distance is not worth a new path yet.
_DRIFT = 0.1


@dataclass(slots=True, eq=False)
class _Trip:
    order: Order
    body: Body
    planned_for: Point


class Replan(NamedTuple):
    """A move that keeps to its old route until it has its turn for a new one."""

    ticket: Ticket | None
    """None until the next step asks for one."""
    afresh: bool
    """Whether it gets new patience. One that was merely jostled keeps counting."""


class Move(NamedTuple):
    """A move under way, as forks and saves keep it."""

    order: Order
    planned_for: Point
    waypoints: list[Point]


class Movement:
    name = "move"

    def __init__(self, roster: Roster, queue: WorkQueue) -> None:
        first = roster.bodies.add_columns(*steering.COLUMNS)
        assert first == len(COLUMNS), "The kernel is compiled for columns that come right after the common ones."
        self._roster, self._queue = roster, queue
        self.routes, self.walking = Routes(roster.bodies), Walking(roster)
        self._trips: dict[int, _Trip] = {}
        self._replans: dict[Order, Replan] = {}
        self._radii: set[float] = set()

    def admit(self, agent: Actor, is_moved_by_host: bool) -> None:
        body = self._roster.bodies.of[agent.id]
        body.flat[body.at + DRIVER] = steering.HOST if is_moved_by_host else steering.WORLD
        self._prepare(agent.radius)

    def order_of(self, agent: Entity) -> Order | None:
        trip = self._trips.get(agent.id)
        return trip and trip.order

    def start(self, agent: Actor, goal: Point, within: float, speed: float | None, turn: bool) -> Order:
        within, pace = finite(within, "within", 0), -1.0 if speed is None else finite(speed, "speed", 0)
        route = self._route(agent, goal, within) if agent.alive else None
        if route is None:
            return Order(agent, goal, "no path")
        self.forget(agent)
        body = self._roster.bodies.of[agent.id]
        trip = self._trips[agent.id] = _Trip(Order(agent, goal), body, goal)
        flat, at = body.flat, body.at
        flat[at + WITHIN], flat[at + PACE], flat[at + TURNS] = within, pace, bool(turn)
        self._follow(trip, route, afresh=True)
        return trip.order

    def goal_moved(self, order: Order) -> None:
        trip = self._trips[order.agent.id]
        distance = math.dist(order.agent.position, order.goal) - trip.body.flat[trip.body.at + WITHIN]
        if math.dist(order.goal, trip.planned_for) > _DRIFT * distance:
            self._ask_to_replan(order, afresh=True)

    def waypoints(self, order: Order) -> list[Point]:
        return self.routes.ahead_of(self._trips[order.agent.id].body)

    def end(self, order: Order, status: Any) -> None:
        order.status, body = status, self._trips.pop(order.agent.id).body
        flat, at = body.flat, body.at
        flat[at + NEXT] = flat[at + END] = flat[at + VX] = flat[at + VY] = 0
        if self._replans and (replan := self._replans.pop(order, None)) and replan.ticket:
            replan.ticket.cancel()

    def space_changed(self) -> None:
        """Replanning is spread over the next steps. Meanwhile walls still stop everyone."""
        self._radii = set()
        for agent in self._roster.actors:
            self._prepare(agent.radius)
            if trip := self._trips.get(agent.id):
                trip.body.flat[trip.body.at + ADRIFT] = steering.OUT_OF_DATE
                self._replans.setdefault(trip.order, Replan(None, afresh=True))

    def step(self, world: Any, dt: float) -> None:
        if self._replans:
            self._take_turns()
        if not (self._trips or any(self._radii)):
            return
        for row, outcome in self.walking.step(self.routes.rows, dt):
            trip = self._trips[self._roster.bodies.ids[row]]
            if outcome == steering.STUCK:
                # One that waits for a new route and new patience is held up by the queue.
                if not ((replan := self._replans.get(trip.order)) and replan.afresh):
                    self.end(trip.order, "stuck")
            elif outcome == steering.LOST or trip.order.goal != trip.planned_for:
                self._ask_to_replan(trip.order, afresh=outcome != steering.LOST)
                if trip.order in self._replans:
                    trip.body.flat[trip.body.at + VX] = trip.body.flat[trip.body.at + VY] = 0
            else:
                self.end(trip.order, "arrived")

    def forget(self, entity: Entity) -> None:
        if trip := self._trips.get(entity.id):
            self.end(trip.order, "cancelled")

    def close(self) -> None:
        for trip in self._trips.values():
            trip.order.status = "cancelled"
        self._trips, self._replans = {}, {}

    def get_state(self) -> dict[str, Any]:
        trips = [trip for trip in self._trips.values() if trip.order.agent.alive]
        moves = [Move(trip.order, trip.planned_for, self.routes.ahead_of(trip.body)) for trip in trips]
        return {"moves": moves, "replans": [each for each in self._replans.items() if each[0].agent.alive]}

    def set_state(self, state: dict[str, Any]) -> None:
        rows = self._roster.bodies.rows
        rows[:, NEXT] = rows[:, END] = 0
        self._trips, self._replans = {}, dict(state["replans"])
        for order, planned_for, waypoints in state["moves"]:
            body = self._roster.bodies.of[order.agent.id]
            self._trips[order.agent.id] = _Trip(order, body, planned_for)
            self.routes.lay(body, waypoints)
        for agent in self._roster.actors:
            self._prepare(agent.radius)

    def check(self) -> None:
        """The kernel trusts its arrays, so those that came from a file are checked first."""
        waypoints = [point for trip in self._trips.values() for point in self.routes.ahead_of(trip.body)]
        if not (np.isfinite(self._roster.bodies.rows).all() and np.isfinite(waypoints).all()):
            raise ValueError("a body or its route has a number that is not finite")

    def _prepare(self, radius: float) -> None:
        """Do now whatever the first move of such a body would otherwise wait for."""
        if radius not in self._radii:
            compile_kernel(len(self._roster.bodies.columns))
            if (navigator := self._roster.space.navigator) is not None:
                navigator.prepare(self._roster.walker(radius))
            self._radii.add(radius)

    def _take_turns(self) -> None:
        for order, (ticket, afresh) in list(self._replans.items()):
            if ticket is None or ticket.status == "cancelled":
                del self._replans[order]
                self._ask_to_replan(order, afresh)
            elif ticket.status == "served":
                del self._replans[order]
                self._replan(order, afresh)

    def _ask_to_replan(self, order: Order, afresh: bool) -> None:
        waiting = self._replans.pop(order, None)
        ticket = (waiting and waiting.ticket) or self._queue.turn_to_route(order.agent)
        afresh = afresh or bool(waiting and waiting.afresh)
        if ticket is None:
            self._replan(order, afresh)
        else:
            self._replans[order] = Replan(ticket, afresh)

    def _replan(self, order: Order, afresh: bool) -> None:
        trip = self._trips[order.agent.id]
        route = self._route(order.agent, order.goal, trip.body.flat[trip.body.at + WITHIN])
        if route is None:
            self.end(order, "no path")
        else:
            self._follow(trip, route, afresh)

    def _route(self, agent: Actor, goal: Point, within: float) -> list[Point] | None:
        navigator = self._roster.space.navigator
        if navigator is None:
            return [agent.position, goal]
        return approach(navigator, agent.position, goal, self._roster.walker(agent.radius), within)

    def _follow(self, trip: _Trip, route: list[Point], afresh: bool) -> None:
        flat, at = trip.body.flat, trip.body.at
        trip.planned_for, waypoints = trip.order.goal, route[1:] or route
        left = self.routes.lay(trip.body, waypoints) + math.dist(route[0], waypoints[0])
        if left <= flat[at + WITHIN] * (1 + 1e-9):
            self.end(trip.order, "arrived")
            return
        flat[at + ADRIFT] = flat[at + PLACED] = 0
        if afresh:
            flat[at + CLOSEST], flat[at + STALLED] = left, 0
