"""Nodes that move and turn the agent. A target is whatever `Node.lookup` takes."""

import functools
import math
from typing import Any, ClassVar, Literal

from py_trees.common import Status

from ... import eqs
from ...common.checks import Point, finite, number, one_of, positive
from ...common.text import label_of
from ...eqs.level.doors import DOOR
from ...eqs.parts.contexts import as_group
from ..core.entity import Entity, body_of
from ..core.settings import Number, Setting
from ..systems.crowd.columns import TURN_RATE
from ..systems.moves import Manner
from ..systems.orders import Order
from ..trees.resting import Rest
from ..trees.ticking import FAILURE, RUNNING, SUCCESS, run_leaf
from ..world import engine_of
from .base import Node

# About what a flight's query and its route take together, in units of the query budget.
_FLIGHT_WORK = 3000
# Kinds of stop that cannot drop out of a route, as a despawned entity does.
_FIXED = frozenset({tuple, eqs.Marker})

_SPEED, _WITHIN, _PAUSE = Setting(finite, "speed", 0), Setting(finite, "within", 0), Setting(number, "pause", 0)
_DISTANCE, _RATE = Setting(positive, "distance"), Setting(positive, "rate")


class Mover(Node):
    """The base of a movement node of your own. Its `update` calls `head_for`, and stopping it stops the move.

    Args:
        speed: By default, the agent's.
        turn: Whether to face the direction of travel.
        partial: If there is no path, go as near as possible, and count that as arriving.
    """

    saved: ClassVar = {"move.order": "_order"}

    def __init__(
        self, name: str | None = None, speed: Number | None = None, turn: bool = True, partial: bool = False
    ) -> None:
        super().__init__(name)
        self.speed = None if speed is None else _SPEED.checked(speed)
        self.turn, self.partial = turn, partial
        self._order: Order | None = None

    def head_for(self, goal: Point, within: float = 0.0) -> Status:
        """Set off, or go on, toward a point that may move. SUCCESS on arrival; FAILURE with no path, or if stuck."""
        return self._go(engine_of(self.world).roster.position(goal, "A goal"), within, has_turn=False)

    def _go(self, goal: Point, within: float, has_turn: bool) -> Status:
        order = self._order
        if order is not None and order.status == "moving":
            if type(self.speed) is eqs.Param:
                engine_of(self.world).movement.set_pace(order, _SPEED.now(self.speed, self.board))
            if goal != order.goal:
                order.goal = goal
                engine_of(self.world).movement.goal_moved(order)
        elif order is None or order.status == "cancelled" or (order.status == "arrived" and goal != order.goal):
            if not (has_turn or self._may_set_off(goal, within)):
                return RUNNING
            speed, is_sequel = _SPEED.now(self.speed, self.board), order is not None and order.status == "arrived"
            order = self._order = engine_of(self.world).movement.start(
                self.agent, goal, within, speed, self.turn, self.partial, self._manner(), is_sequel
            )
        if order.status == "moving":
            return RUNNING
        self._order = None
        return SUCCESS if order.status == "arrived" else FAILURE

    def _manner(self) -> Manner:
        return "catch"

    def _is_on_way_to(self, target: Any) -> bool:
        """Whether there is nothing to do but let the move go on, if the target is a point, a marker or an entity."""
        order = self._order
        if order is None or order.status != "moving" or type(self.speed) is eqs.Param:
            return False
        if isinstance(target, Entity | eqs.Marker) and getattr(target, "alive", True):
            target = target.position
        return type(target) is tuple and target == order.goal

    def _may_set_off(self, goal: Point, within: float) -> bool:
        ticket = self._bt_tree.tickets.get(self)
        # One who is there already has no search to wait for, and whatever comes next must not be held up.
        if math.dist(self.agent.position, goal) <= within * (1 + 1e-9):
            if ticket:
                ticket.cancel()
            return self._wait_with(None)
        if ticket and ticket.status != "cancelled":
            return self._is_served(ticket)
        return self._wait_with(engine_of(self.world).queue.turn_to_route(self.agent))

    def terminate(self, new_status: Status) -> None:
        # py_trees starts the new branch before it stops the old one, so each cancels only its own order.
        if self._order is not None:
            self._order.cancel()
            self._order = None


class MoveTo(Mover):
    """Walks to a target, following it if it moves. Fails if there is no target or no path, or if stuck.

    Args:
        within: How far from the target to stop. By default on a point, or touching an entity.
        speed: By default, the agent's.
        turn: Whether to face the direction of travel.
        partial: If there is no path, go as near as possible, and succeed there.
        intercept: Head for where a moving target can be met, if it keeps going as it is.
    """

    saved = ()

    def __init__(
        self,
        target: Any,
        within: Number | None = None,
        speed: Number | None = None,
        turn: bool = True,
        name: str | None = None,
        partial: bool = False,
        intercept: bool = False,
    ) -> None:
        super().__init__(name or f"Move to {label_of(target)}", speed, turn, partial)
        self.target, self.intercept = target, intercept
        self.within = None if within is None else _WITHIN.checked(within)

    def _short_cut(self) -> Status:
        order, key = self._order, self.target
        if order is not None and order.status == "moving" and self.status is RUNNING and type(key) is str:
            goal = self.board[key] if key != "self" else None
            if type(goal) is tuple and goal == order.goal and type(self.speed) is not eqs.Param:
                return RUNNING
        return run_leaf(self)

    def update(self) -> Status:
        order = self._order
        if order is None and self._is_in_line():
            return RUNNING
        found = self.lookup(self.target)
        is_on_its_way = order is not None and order.status == "moving" and type(found) is tuple and found == order.goal
        if is_on_its_way and type(self.speed) is not eqs.Param:
            return RUNNING
        within = _WITHIN.now(self.within, self.board)
        if not (isinstance(found, Entity) and found.alive):
            return FAILURE if (goal := self._place_of(found)) is None else self._go(goal, within or 0.0, False)
        if within is None:
            within = 1.02 * (self.agent.radius + found.radius) if found.radius else 0.0
        if (crossing := self.world.crossing_of(found)) and crossing.kind != DOOR:
            # One who is on a link can be reached only at its far end, and not yet.
            return FAILURE if self._go(crossing.end, within, False) is FAILURE else RUNNING
        return self._go(found.position, within, False)

    def _manner(self) -> Manner:
        return "intercept" if self.intercept else "catch"

    def _rest(self, rest: Rest) -> Node:
        rest.is_idle = self._is_idle
        return self

    def _is_idle(self) -> bool:
        if self._order is None:
            return self._is_in_line()
        found = self.board.get(self.target) if type(self.target) is str and self.target != "self" else self.target
        if isinstance(found, Entity) and (found.world is not self.world or self.world.crossing_of(found)):
            return False
        return type(self.within) is not eqs.Param and self._is_on_way_to(found)


class Follow(MoveTo):
    """Stays within `distance` of a target, and keeps running until the target is gone or out of reach."""

    saved = ()

    def __init__(
        self, target: Any, distance: Number, speed: Number | None = None, name: str | None = None, partial: bool = False
    ) -> None:
        super().__init__(target, distance, speed, name=name or f"Follow {label_of(target)}", partial=partial)

    def update(self) -> Status:
        return FAILURE if super().update() is FAILURE else RUNNING

    def _manner(self) -> Manner:
        return "follow"


class Flee(Mover):
    """Runs from a threat, or a group, until `distance` away from it. Fails when cornered."""

    saved: ClassVar = {"flee.look_again_at": "_look_again_at"}

    def __init__(self, threat: Any, distance: Number, speed: Number | None = None, name: str | None = None) -> None:
        super().__init__(name or f"Flee {label_of(threat)}", speed)
        self.threat, self.distance = threat, _DISTANCE.checked(distance)
        self._look_again_at = 0.0
        # Building a query compiles its kernels, which must not wait for the first flight.
        _escape(1.0, eqs.PathCost)

    def update(self) -> Status:
        threats = as_group(self.lookup(self.threat), f"The threat of {self.name}")
        gap = min(map(self.agent.distance_to, threats), default=math.inf)
        if gap >= (distance := _DISTANCE.now(self.distance, self.board)):
            return SUCCESS
        if self._order is not None and self._order.status == "stuck":
            return FAILURE
        if self.world.crossing_of(self.agent):
            # From halfway over a pit there is no way to anywhere.
            return RUNNING
        if self._order is None or self._order.status != "moving" or self.world.has_reached(self._look_again_at):
            if not self.has_turn(_FLIGHT_WORK, may_succeed=False):
                return RUNNING
            self._look_again_at = self.world.time + 0.5
            refuge = self._refuge(threats, distance)
            if refuge is None or min(math.dist(refuge, getattr(each, "position", each)) for each in threats) <= gap:
                return FAILURE
            return FAILURE if self._go(refuge, 0.0, has_turn=True) is FAILURE else RUNNING
        return RUNNING

    def _refuge(self, threats: list[Any], distance: float) -> Point | None:
        world, contexts = self.world, {"self": self.agent, "threats": threats}
        navigator, walker = world.navigator, world.walker_of(self.agent)
        if navigator is None:
            return _escape(distance, None).run(None, contexts, radius=walker.radius).best

        def best_within(way: type[eqs.PathLength]) -> Point | None:
            return (
                _escape(distance, way)
                .run(None, contexts, radius=walker.radius, navigator=navigator, costs=walker.costs, keys=walker.keys)
                .best
            )

        # Deep in a swamp no way is cheap, and wading is better than standing still.
        return best_within(eqs.PathCost) or (best_within(eqs.PathLength) if navigator.has_areas else None)


@functools.lru_cache(maxsize=64)
def _escape(distance: float, way: type[eqs.PathLength] | None) -> eqs.Query:
    return eqs.Query(
        eqs.Donut(inner=distance / 4, outer=distance, rings=3, count=16, all_floors=True),
        eqs.Distance("threats").prefer_high(),
        eqs.Facing("self", toward="threats").prefer_low(weight=0.3),
        *([way("self").within(0, 1.5 * distance)] if way else []),
        name="escape",
    )


class Face(Node):
    """Turns toward a target, at `rate` radians per second. By default that is the agent's turn rate, or at once."""

    saved: ClassVar = {"face.last_turn": "_last_turn"}

    def __init__(self, target: Any, rate: Number | None = None, name: str | None = None) -> None:
        super().__init__(name or f"Face {label_of(target)}")
        self.target = target
        self.rate = None if rate is None else _RATE.checked(rate)
        self._last_turn = 0.0

    def initialise(self) -> None:
        self._last_turn = self.world.time

    def update(self) -> Status:
        place, agent = self.position_of(self.target), self.agent
        if place is None:
            return FAILURE
        x, y = agent.position[:2]
        wanted = agent.heading if place[:2] == (x, y) else math.atan2(place[1] - y, place[0] - x)
        turn = math.remainder(wanted - agent.heading, math.tau)
        body = body_of(agent)
        rate = _RATE.now(self.rate, self.board) or body.flat[body.at + TURN_RATE]
        allowed = rate * (self.world.time - self._last_turn) if rate else math.inf
        self._last_turn = self.world.time
        if abs(turn) <= allowed + 1e-9:
            agent.heading = wanted
            return SUCCESS
        agent.heading = math.remainder(agent.heading + math.copysign(allowed, turn), math.tau)
        return RUNNING


class Patrol(Mover):
    """Walks a route, pausing at each stop, and picks it up again after an interruption.

    The route is a list of points or markers, a polyline marker, or a key that holds one. `mode` is "loop",
    "bounce" for there and back, or "once", which succeeds at the end. A stop that cannot be reached fails the
    node, and the next start heads for the stop after it. With `partial`, it goes as near to that stop as it can.
    """

    saved: ClassVar = {"patrol.leg": "_leg", "patrol.rest_until": "_rest_until"}

    def __init__(
        self,
        route: Any,
        pause: Number = 0.0,
        mode: Literal["loop", "bounce", "once"] = "loop",
        speed: Number | None = None,
        name: str | None = None,
        partial: bool = False,
    ) -> None:
        super().__init__(name or "Patrol", speed, partial=partial)
        self.route, self.pause = route, _PAUSE.checked(pause)
        self.mode = one_of(mode, "mode", ("loop", "bounce", "once"))
        self._leg, self._rest_until = 0, 0.0

    def update(self) -> Status:
        if not self.world.has_reached(self._rest_until):
            return RUNNING
        stops = self._stops()
        if not stops:
            return FAILURE
        pause = _PAUSE.now(self.pause, self.board)
        # After arriving with no pause, the next leg starts on the same tick.
        for _ in range(1 if pause else 2):
            self._leg %= len(stops)
            stop = stops[self._leg]
            status = self._go(engine_of(self.world).roster.position(stop, "A stop"), 0.0, False)
            if status is RUNNING:
                break
            self._leg += 1
            if status is FAILURE or (self.mode == "once" and self._leg == len(stops)):
                return status
            self._rest_until = self.world.time + pause
        return RUNNING

    def _rest(self, rest: Rest) -> Node:
        if self.world.has_reached(self._rest_until):
            rest.is_idle = self._is_idle
        else:
            rest.end_at(self._rest_until)
        return self

    def _is_idle(self) -> bool:
        route = self.board.get(self.route) if type(self.route) is str else self.route
        if type(route) is not list or self.mode == "bounce" or type(self.pause) is eqs.Param:
            return False
        return self._leg < len(route) and _FIXED.issuperset(map(type, route)) and self._is_on_way_to(route[self._leg])

    def _stops(self) -> list[Any]:
        route = self.lookup(self.route)
        if isinstance(route, eqs.Marker) and route.shape is not None:
            outline: Any = getattr(route.shape, "exterior", route.shape)
            route = [(*xy, *route.position[2:]) for xy in outline.coords][: -1 if outline.is_closed else None]
        stops = as_group(route, f"The route of {self.name}")
        return stops + stops[-2:0:-1] if self.mode == "bounce" else stops
