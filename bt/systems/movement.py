"""The movement system: it takes orders, plans their paths, and steps the bodies."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from ...common.axes import upright
from ...common.checks import Point, finite
from ...eqs import Path, Walker
from ...eqs.level.doors import DOOR
from ..core import bodies
from ..core.bodies import TURNED, X, Y
from ..core.entity import Actor, Entity, body_of
from ..core.roster import Roster
from . import detours, walking
from .crossings import Crossings
from .crowd import columns
from .crowd.columns import (
    ACCELERATION,
    ADRIFT,
    BRAKING,
    DRIVER,
    END,
    GOAL_SPEED,
    LOOK_IN,
    NEXT,
    NUDGES,
    PACE,
    PASSES,
    SPEED,
    STALLED,
    TURNS,
    VX,
    VY,
)
from .journeys import Journeys, pace_of
from .moves import Manner, Move
from .orders import Order
from .pursuits import Pursuits
from .queue import WorkQueue
from .replans import Replans
from .routes import Routes
from .stand_in import StandIn
from .wayfinding import Wayfinder

# A goal that has moved by less than this share of its distance is not worth a new path yet.
_DRIFT = 0.1
# Seconds for which a walker keeps to its plan of going through idle agents.
_RESOLVE = 1.0
_MOST_BLOCKED_WAYS = 4


class Movement:
    name = "move"

    def __init__(self, roster: Roster, queue: WorkQueue) -> None:
        first = roster.bodies.add_columns(*columns.COLUMNS)
        assert first == len(bodies.COLUMNS), "The kernels are compiled for columns right after the common ones."
        self._roster = roster
        self.routes = Routes(roster)
        self.stand_in: StandIn | None = None
        """Only a fork has one."""
        self._walking, self._pursuits = walking.Walking(roster, self.routes), Pursuits(roster)
        self._wayfinder, self._detours = Wayfinder(roster, queue), detours.Detours(roster, queue, self.routes)
        self._replans = Replans(queue, self._replan, self._detour)
        self._journeys = Journeys(roster, self.routes, self._pursuits, self._replans)
        self.crossings, self.treading = self._journeys.crossings, self._walking.treading
        self._prepared: set[Walker] = set()
        self._dt = 0.0
        self._is_awake = False
        """Whether bodies may move or be watched even with no move under way."""

    def admit(self, agent: Actor, is_moved_by_host: bool) -> None:
        body = body_of(agent)
        body.flat[body.at + DRIVER] = columns.HOST if is_moved_by_host else columns.WORLD
        self._is_awake |= agent.radius > 0
        if agent.radius or is_moved_by_host:
            self._walking.note_bodies()
        self._prepare(agent)

    def admit_thing(self, entity: Entity) -> None:
        if entity.radius:
            self._walking.note_bodies()
            if self._prepared:
                self._compile_kernels()

    def order_of(self, agent: Entity) -> Order | None:
        move = self._journeys.moves.get(agent.id)
        return move and move.order

    def start(
        self, agent: Actor, goal: Point, within: float, speed: float | None, turn: bool, partial: bool,
        manner: Manner = "catch", is_sequel: bool = False,
    ) -> Order:  # fmt: skip
        """A sequel goes on after a goal that has moved since the last order arrived at it."""
        within, pace = finite(within, "within", 0), -1.0 if speed is None else finite(speed, "speed", 0)
        move, body = Move(Order(agent, goal), goal, within, bool(partial), [], manner), body_of(agent)
        if is_sequel:
            self._pursuits.note(move.order, agent_pace := pace if pace >= 0 else body.flat[body.at + SPEED])
            move.lead = self._pursuits.lead(move, agent_pace)
        path = self._path(move) if agent.alive else None
        if path is None:
            move.order.status, move.order.complete = "no path", False
            return move.order
        if not is_sequel:
            self._pursuits.tracks.pop(agent.id, None)
        if earlier := self._journeys.moves.get(agent.id):
            self.end(earlier.order, "cancelled")
        self._journeys.moves[agent.id], flat, at = move, body.flat, body.at
        flat[at + PACE], flat[at + TURNS] = pace, bool(turn)
        self._is_awake = True
        flat[at + TURNED] = 0
        self._journeys.follow(move, path, afresh=True)
        return move.order

    def set_pace(self, order: Order, speed: float) -> None:
        body = body_of(order.agent)
        body.flat[body.at + PACE] = speed

    def goal_moved(self, order: Order) -> None:
        move, pace = self._journeys.moves[order.agent.id], pace_of(body_of(order.agent))
        self._pursuits.note(order, pace)
        lead, distance = self._pursuits.lead(move, pace), math.dist(order.agent.position, order.goal)
        drift = math.dist(lead or order.goal, move.lead or move.planned_for)
        if (reach := self._pursuits.reach(move)) == math.inf:
            self.end(order, "arrived")
        elif distance <= reach or drift > _DRIFT * (distance - move.within):
            self._replans.ask(order, afresh=True)

    def waypoints(self, order: Order) -> list[Point]:
        crossing = self.crossings.of.get(order.agent.id)
        points = [crossing.end] if crossing and crossing.kind != DOOR else []
        for waypoints, passage in self._journeys.stages_ahead(self._journeys.moves[order.agent.id]):
            points += [*waypoints, passage.end] if passage and passage.kind != DOOR else waypoints
        return points

    def end(self, order: Order, status: Any) -> None:
        self._journeys.end(order, status)

    def space_changed(self) -> None:
        """Replanning is spread over the next steps. Meanwhile walls still stop everyone."""
        self._prepared = set()
        for agent in self._roster.actors:
            self.walker_changed(agent)

    def walker_changed(self, agent: Actor) -> None:
        self._prepare(agent)
        if move := self._journeys.moves.get(agent.id):
            body = body_of(agent)
            body.flat[body.at + ADRIFT] = columns.OUT_OF_DATE
            self._replans.ask_at_next_step(move.order)

    def step(self, world: Any, dt: float) -> None:
        self._dt = dt
        if self.stand_in:
            self.stand_in.before_moving()
        if self.crossings.of:
            self._journeys.cross(dt)
        for order in self._pursuits.stopped() if self._pursuits.tracks else ():
            if order.status == "moving":
                self._goal_stopped(self._journeys.moves[order.agent.id])
        if self._replans.waiting:
            self._replans.take_turns()
        if self._is_awake:
            for row in self._walking.survey(dt):
                self._replans.ask(
                    self._journeys.moves[self._roster.bodies.ids[row]].order, afresh=False, is_detour=True
                )
            self._walk(dt, self.crossings.on_links() if self.crossings.of else [])

    def make_up_for_host(self, dt: float) -> None:
        """At the end of a fork's step, move those whom none of its systems has."""
        if self.stand_in and (left := self.stand_in.end_step() - set(self.crossings.on_links())):
            self._walk(dt, [id for id in self._roster.bodies.ids if id not in left])

    def _walk(self, dt: float, aside: list[int]) -> None:
        ids = self._roster.bodies.ids
        for row, outcome in self._walking.step(dt, aside):
            move = self._journeys.moves[ids[row]]
            if outcome == columns.STUCK:
                self._journeys.give_up(move)
            elif outcome == columns.LOST:
                self._journeys.stand_and_replan(move, afresh=False)
                self._point_host_on(move, dt)
            elif outcome == columns.CROWDED_OUT:
                self._journeys.stand_and_replan(move, afresh=False)
            elif outcome == columns.JAMMED:
                self._replans.ask(move.order, afresh=False, is_detour=True)
            elif outcome == columns.TOUCHED and self._pursuits.is_on(move.order):
                self._pursuits.touch(move.order)
            else:
                move.order.complete &= outcome == columns.ARRIVED or move.stages[0].passage is not None
                self._journeys.end_stage(move)

    def forget(self, entity: Entity) -> None:
        self.crossings.forget(entity)
        self._pursuits.tracks.pop(entity.id, None)
        if move := self._journeys.moves.get(entity.id):
            self.end(move.order, "cancelled")

    def close(self) -> None:
        for move in self._journeys.moves.values():
            move.order.status = "cancelled"
        self._journeys.moves, self._replans.waiting, self._pursuits.tracks = {}, {}, {}
        self.crossings = self._journeys.crossings = Crossings()

    def get_state(self) -> dict[str, Any]:
        moves = [move for move in self._journeys.moves.values() if move.order.agent.alive]
        return {
            "moves": [replace(move, stages=self._journeys.stages_ahead(move)) for move in moves],
            "replans": [each for each in self._replans.waiting.items() if each[0].agent.alive],
            "walkers": [(self._roster.entities[id], walker) for id, walker in self._roster.walkers.items()],
            "is_awake": self._is_awake,
            "tracks": self._pursuits.get_state(),
            **self.crossings.get_state(),
        }

    def set_state(self, state: dict[str, Any]) -> None:
        rows = self._roster.bodies.rows
        rows[:, NEXT] = rows[:, END] = 0
        passes = rows[:, PASSES].copy()
        self._roster.walkers = {entity.id: Walker.of(0.0, each.costs, each.keys) for entity, each in state["walkers"]}
        self._journeys.moves, self._replans.waiting = (
            {move.order.agent.id: move for move in state["moves"]},
            dict(state["replans"]),
        )
        self.crossings.set_state(state)
        self._is_awake = bool(state.get("is_awake", True))
        self._pursuits.set_state(state.get("tracks", []))
        for id, move in self._journeys.moves.items():
            if id not in self.crossings.of:
                self.routes.lay(self._roster.bodies.of[id], move.stages[0].waypoints)
        rows[:, PASSES] = passes
        self._walking.note_bodies()
        for agent in self._roster.actors:
            self._prepare(agent)

    def check(self) -> None:
        """The kernel trusts its arrays, so those that came from a file are checked first."""
        waypoints = [point for move in self._journeys.moves.values() for point in self.waypoints(move.order)]
        if not (np.isfinite(self._roster.bodies.rows).all() and np.isfinite(waypoints).all()):
            raise ValueError("a body or its route has a number that is not finite")

    def _prepare(self, agent: Actor) -> None:
        """Do now whatever its first move would otherwise wait for."""
        self._compile_kernels()
        walker = self._roster.walker_of(agent)
        if walker not in self._prepared:
            if (navigator := self._roster.space.navigator) is not None:
                navigator.prepare(walker)
            self._prepared.add(walker)

    def _compile_kernels(self) -> None:
        walking.compile_kernels(width := len(self._roster.bodies.columns), self._walking.others)
        if self._walking.others:
            detours.compile_kernels(width)

    def _path(self, move: Move) -> Path | None:
        """One who is on a link has to go on from its far end."""
        agent, crossing = move.order.agent, self.crossings.of.get(move.order.agent.id)
        start = crossing.end if crossing and crossing.kind != DOOR else agent.position
        if move.lead and (path := self._wayfinder.path(move, start, move.lead, move.within)):
            return path
        move.lead = None
        return self._wayfinder.path(move, start, move.order.goal, move.within)

    def _replan(self, order: Order, afresh: bool) -> None:
        move = self._journeys.moves[order.agent.id]
        move.lead = self._pursuits.lead(move, pace_of(body_of(order.agent)))
        if path := self._path(move):
            self._journeys.follow(move, path, afresh)
        else:
            order.complete = False
            self.end(order, "no path")

    def _goal_stopped(self, move: Move) -> None:
        body = body_of(move.order.agent)
        body.flat[body.at + GOAL_SPEED] = 0
        if move.lead:
            self._replans.ask(move.order, afresh=True)

    def _detour(self, order: Order) -> None:
        """Go round those who stand in the way: closely, or else by another door, or else through them."""
        move, agent, body = self._journeys.moves[order.agent.id], order.agent, body_of(order.agent)
        is_jammed = body.flat[body.at + STALLED] >= columns.JAMMED_AFTER
        if not order.complete:
            # The place by a crowd that it had picked may have been taken.
            self._replan(order, afresh=False)
        for _ in range(_MOST_BLOCKED_WAYS):
            if order.status != "moving" or agent.id in self.crossings.of:
                return
            if agent.radius and not self._walking.others:
                body.flat[body.at + NUDGES] = 0
                return
            verdict = self._detours.clear(move, self._dt, trusts_teammates=not is_jammed)
            order.complete &= verdict != "gathers"
            if verdict != "blocked":
                break
            shunned, floor = move.shunned, agent.position[body.up] if body.axes == 3 else None
            move.shunned += tuple((disc, floor) for disc in self._detours.blockers if (disc, floor) not in shunned)
            goal = move.lead or order.goal
            if not (
                move.shunned != shunned
                and (path := self._wayfinder.path_shunning(move, agent.position, goal, move.within))
            ):
                move.shunned, body.flat[body.at + NUDGES] = shunned, 1
                break
            self._journeys.follow(move, path, afresh=True)
        if body.flat[body.at + NUDGES]:
            body.flat[body.at + LOOK_IN] = _RESOLVE

    def _point_host_on(self, move: Move, dt: float) -> None:
        """Its host has lost a step otherwise, and could never walk it out of a wall."""
        body = body_of(move.order.agent)
        flat, at = body.flat, body.at
        if flat[at + DRIVER] == columns.HOST and flat[at + NEXT] < flat[at + END] and not flat[at + ADRIFT] and dt:
            x, y = upright(self.routes.ahead_of(body)[0], body.up)[:2]
            dx, dy = x - flat[at + X], y - flat[at + Y]
            share = min(1 / dt, pace_of(body) / (math.hypot(dx, dy) or 1))
            if not (flat[at + ACCELERATION] or flat[at + BRAKING]):
                flat[at + VX], flat[at + VY] = dx * share, dy * share
