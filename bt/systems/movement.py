"""Orders to move: planning their paths, taking them stage by stage, and ending them."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...common.checks import Point, finite
from ...eqs import Path, Walker
from ...eqs.level.doors import DOOR, may_open
from ...eqs.space.approach import approach
from ..core.bodies import COLUMNS, PLACED, Body, X, Y
from ..core.entity import Actor, Entity, body_of
from ..core.roster import Roster
from . import steering
from .crossings import Crossing, Crossings
from .orders import Order
from .queue import WorkQueue
from .replans import Replans
from .routes import Routes
from .stages import Passage, Stage, stages_of
from .steering import ADRIFT, CLOSEST, DRIVER, END, NEXT, PACE, SPEED, STALLED, TURNS, VX, VY, WITHIN
from .walking import Walking, compile_kernel

# A goal that has moved by less than this share of its distance is not worth a new path yet.
_DRIFT = 0.1


@dataclass(eq=False)
class Move:
    """What the movement system keeps about an order."""

    order: Order
    planned_for: Point
    within: float
    partial: bool
    stages: list[Stage]
    """The first is being walked; or, while the agent is at a link or a door, comes next."""


class Movement:
    name = "move"

    def __init__(self, roster: Roster, queue: WorkQueue) -> None:
        first = roster.bodies.add_columns(*steering.COLUMNS)
        assert first == len(COLUMNS), "The kernel is compiled for columns that come right after the common ones."
        self._roster, self._queue = roster, queue
        self.routes, self.walking, self.crossings = Routes(roster.bodies), Walking(roster), Crossings()
        self._moves: dict[int, Move] = {}
        self._replans = Replans(queue, self._replan)
        self._prepared: set[Walker] = set()
        self._has_bodies = False

    def admit(self, agent: Actor, is_moved_by_host: bool) -> None:
        body = body_of(agent)
        body.flat[body.at + DRIVER] = steering.HOST if is_moved_by_host else steering.WORLD
        self._prepare(agent)

    def order_of(self, agent: Entity) -> Order | None:
        move = self._moves.get(agent.id)
        return move and move.order

    def start(self, agent: Actor, goal: Point, within: float, speed: float | None, turn: bool, partial: bool) -> Order:
        within, pace = finite(within, "within", 0), -1.0 if speed is None else finite(speed, "speed", 0)
        path = self._path(agent, goal, within, partial) if agent.alive else None
        if path is None:
            return Order(agent, goal, "no path", complete=False)
        if earlier := self._moves.get(agent.id):
            self.end(earlier.order, "cancelled")
        move = self._moves[agent.id] = Move(Order(agent, goal), goal, within, bool(partial), [])
        body = body_of(agent)
        body.flat[body.at + PACE], body.flat[body.at + TURNS] = pace, bool(turn)
        self._follow(move, path, afresh=True)
        return move.order

    def goal_moved(self, order: Order) -> None:
        move = self._moves[order.agent.id]
        distance = math.dist(order.agent.position, order.goal) - move.within
        if math.dist(order.goal, move.planned_for) > _DRIFT * distance:
            self._replans.ask(order, afresh=True)

    def waypoints(self, order: Order) -> list[Point]:
        crossing = self.crossings.of.get(order.agent.id)
        points = [crossing.end] if crossing and crossing.kind != DOOR else []
        for waypoints, passage in self._stages_ahead(self._moves[order.agent.id]):
            points += [*waypoints, passage.end] if passage and passage.kind != DOOR else waypoints
        return points

    def end(self, order: Order, status: Any) -> None:
        order.status = status
        del self._moves[order.agent.id]
        _halt(body_of(order.agent))
        if self._replans.waiting:
            self._replans.cancel(order)

    def space_changed(self) -> None:
        """Replanning is spread over the next steps. Meanwhile walls still stop everyone."""
        self._prepared = set()
        for agent in self._roster.actors:
            self.walker_changed(agent)

    def walker_changed(self, agent: Actor) -> None:
        self._prepare(agent)
        if move := self._moves.get(agent.id):
            body = body_of(agent)
            body.flat[body.at + ADRIFT] = steering.OUT_OF_DATE
            self._replans.ask_at_next_step(move.order)

    def step(self, world: Any, dt: float) -> None:
        if self.crossings.of:
            self._cross(dt)
        if self._replans.waiting:
            self._replans.take_turns()
        if not (self._moves or self._has_bodies):
            return
        aside, ids = self.crossings.on_links() if self.crossings.of else [], self._roster.bodies.ids
        for row, outcome in self.walking.step(self.routes.rows, dt, aside):
            move = self._moves[ids[row]]
            if outcome == steering.STUCK:
                self._give_up(move)
            elif outcome == steering.LOST:
                self._stand_and_replan(move, afresh=False)
            else:
                self._end_stage(move)

    def forget(self, entity: Entity) -> None:
        self.crossings.forget(entity)
        if move := self._moves.get(entity.id):
            self.end(move.order, "cancelled")

    def close(self) -> None:
        for move in self._moves.values():
            move.order.status = "cancelled"
        self._moves, self._replans.waiting, self.crossings = {}, {}, Crossings()

    def get_state(self) -> dict[str, Any]:
        moves = [move for move in self._moves.values() if move.order.agent.alive]
        return {
            "moves": [replace(move, stages=self._stages_ahead(move)) for move in moves],
            "replans": [each for each in self._replans.waiting.items() if each[0].agent.alive],
            "walkers": [(self._roster.entities[id], walker) for id, walker in self._roster.walkers.items()],
            **self.crossings.get_state(),
        }

    def set_state(self, state: dict[str, Any]) -> None:
        rows = self._roster.bodies.rows
        rows[:, NEXT] = rows[:, END] = 0
        self._roster.walkers = {entity.id: Walker.of(0.0, each.costs, each.keys) for entity, each in state["walkers"]}
        self._moves, self._replans.waiting = (
            {move.order.agent.id: move for move in state["moves"]},
            dict(state["replans"]),
        )
        self.crossings.set_state(state)
        for id, move in self._moves.items():
            if id not in self.crossings.of:
                self.routes.lay(self._roster.bodies.of[id], move.stages[0].waypoints)
        for agent in self._roster.actors:
            self._prepare(agent)

    def check(self) -> None:
        """The kernel trusts its arrays, so those that came from a file are checked first."""
        waypoints = [point for move in self._moves.values() for point in self.waypoints(move.order)]
        if not (np.isfinite(self._roster.bodies.rows).all() and np.isfinite(waypoints).all()):
            raise ValueError("a body or its route has a number that is not finite")

    def _prepare(self, agent: Actor) -> None:
        """Do now whatever its first move would otherwise wait for."""
        walker = self._roster.walker_of(agent)
        if walker not in self._prepared:
            compile_kernel(len(self._roster.bodies.columns))
            if (navigator := self._roster.space.navigator) is not None:
                navigator.prepare(walker)
            self._prepared.add(walker)
            self._has_bodies |= agent.radius > 0

    def _path(self, agent: Actor, goal: Point, within: float, partial: bool) -> Path | None:
        """One who is on a link has to go on from its far end."""
        crossing, navigator = self.crossings.of.get(agent.id), self._roster.space.navigator
        start = crossing.end if crossing and crossing.kind != DOOR else agent.position
        if navigator is None:
            return Path((start, goal), 0.0)
        path = approach(navigator, start, goal, self._roster.walker_of(agent), within, partial)
        self._queue.note_route(len(path.points) - 2 if path else 0)
        return path

    def _replan(self, order: Order, afresh: bool) -> None:
        move = self._moves[order.agent.id]
        if path := self._path(order.agent, order.goal, move.within, move.partial):
            self._follow(move, path, afresh)
        else:
            order.complete = False
            self.end(order, "no path")

    def _stand_and_replan(self, move: Move, afresh: bool) -> None:
        self._replans.ask(move.order, afresh)
        if move.order in self._replans.waiting:
            body = body_of(move.order.agent)
            body.flat[body.at + VX] = body.flat[body.at + VY] = 0

    def _follow(self, move: Move, path: Path, afresh: bool) -> None:
        move.planned_for, move.stages, move.order.complete = move.order.goal, stages_of(path), path.complete
        if move.order.agent.id not in self.crossings.of:
            self._begin_stage(move, afresh)

    def _begin_stage(self, move: Move, afresh: bool) -> None:
        agent, (waypoints, passage) = move.order.agent, move.stages[0]
        body = body_of(agent)
        flat, at, first = body.flat, body.at, waypoints[0]
        # In a crowd, not everyone can stand on the very foot of a ladder.
        within = flat[at + WITHIN] = agent.radius if passage else move.within
        left = self.routes.lay(body, waypoints) + math.hypot(flat[at + X] - first[0], flat[at + Y] - first[1])
        flat[at + ADRIFT] = flat[at + PLACED] = 0
        if afresh:
            flat[at + CLOSEST], flat[at + STALLED] = left, 0
        if left <= within * (1 + 1e-9):
            self._end_stage(move)

    def _end_stage(self, move: Move) -> None:
        order, passage = move.order, move.stages[0].passage
        if passage is None and order.goal == move.planned_for:
            self.end(order, "arrived")
        elif passage is None or order in self._replans.waiting:
            # The level may have changed, and the link be gone.
            self._stand_and_replan(move, afresh=True)
        else:
            self._set_across(move, passage)

    def _give_up(self, move: Move) -> None:
        """Unless it waits for a new route and new patience, or for a door that another is opening."""
        passage = move.stages[0].passage
        if (replan := self._replans.waiting.get(move.order)) and replan.afresh:
            return
        if passage and any(each.name == passage.name for each in self.crossings.at_doors()):
            body = body_of(move.order.agent)
            body.flat[body.at + STALLED] = 0
        else:
            self.end(move.order, "stuck")

    def _set_across(self, move: Move, passage: Passage) -> None:
        agent, seconds = move.order.agent, passage.seconds
        _halt(body := body_of(agent))
        if seconds is None:
            pace = body.flat[body.at + PACE] if body.flat[body.at + PACE] >= 0 else body.flat[body.at + SPEED]
            if not pace:
                self.end(move.order, "stuck")
                return
            seconds = passage.cost / pace
        del move.stages[0]
        self.crossings.of[agent.id] = Crossing(agent, passage.kind, passage.name, agent.position, passage.end, seconds)

    def _cross(self, dt: float) -> None:
        for crossing in self.crossings.at_doors():
            if (door := self._roster.space.door_at(crossing.name, crossing.end)) and door.is_open:
                crossing.seconds_left = 0.0
        for crossing in self.crossings.step(dt):
            self._come_through(crossing)

    def _come_through(self, crossing: Crossing) -> None:
        if crossing.kind == DOOR and crossing.status == "done":
            self._open_door(crossing.agent, crossing.name, crossing.end)
        move = self._moves.get(crossing.agent.id)
        if move and crossing.status == "failed":
            self.end(move.order, "stuck")
        elif move:
            self._begin_stage(move, afresh=True)
            # At a door it has stopped near its route, and not on it.
            body, is_waiting = body_of(crossing.agent), move.order in self._replans.waiting
            body.flat[body.at + ADRIFT] = steering.OUT_OF_DATE if is_waiting else float(crossing.kind == DOOR)

    def _open_door(self, agent: Actor, name: str, place: Point) -> None:
        """Only those who meant to stop there, or could not have opened it, have new ways."""
        roster = self._roster
        if (door := roster.space.door_at(name, place)) is None or door.is_open or roster.space.level is None:
            return
        if not may_open(roster.walker_of(agent), name, door):  # The lock or the keys have changed meanwhile.
            return
        roster.space = roster.space_with(roster.space.level.with_door_open(name, floor=place[2] if place[2:] else None))
        for move in self._moves.values():
            would_stop = any(passage and passage.name == name for _, passage in move.stages)
            if would_stop or not may_open(roster.walker_of(move.order.agent), name, door):
                self._replans.ask_at_next_step(move.order)

    def _stages_ahead(self, move: Move) -> list[Stage]:
        if move.order.agent.id in self.crossings.of:
            return move.stages
        return [Stage(self.routes.ahead_of(body_of(move.order.agent)), move.stages[0].passage), *move.stages[1:]]


def _halt(body: Body) -> None:
    flat, at = body.flat, body.at
    flat[at + NEXT] = flat[at + END] = flat[at + VX] = flat[at + VY] = 0
