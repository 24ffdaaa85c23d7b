"""Orders to move: planning their paths, taking them stage by stage, and ending them."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from ...common.checks import Point, finite
from ...eqs import Path, Walker
from ...eqs.level.doors import DOOR, may_open
from ..core import bodies
from ..core.bodies import PLACED, TURNED, Body, X, Y
from ..core.entity import Actor, Entity, body_of
from ..core.roster import Roster
from . import detours, walking
from .crossings import Crossing, Crossings
from .crowd import columns
from .crowd.columns import (
    ACCELERATION,
    ADRIFT,
    BRAKING,
    CLOSEST,
    DEMANDS,
    DISPLACED,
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
    WITHIN,
)
from .moves import Manner, Move
from .orders import Order
from .pursuits import Pursuits
from .queue import WorkQueue
from .replans import Replans
from .routes import Routes
from .stages import Passage, Stage, stages_of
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
        self.routes, self.crossings = Routes(roster.bodies), Crossings()
        self.stand_in: StandIn | None = None
        """Only a fork has one."""
        self._walking, self._pursuits = walking.Walking(roster, self.routes), Pursuits(roster)
        self._wayfinder, self._detours = Wayfinder(roster, queue), detours.Detours(roster, queue, self.routes)
        self._moves: dict[int, Move] = {}
        self._replans = Replans(queue, self._replan, self._detour)
        self._prepared: set[Walker] = set()
        self._is_awake, self._dt = False, 0.0
        """Whether bodies may move or be watched even with no move under way."""

    def admit(self, agent: Actor, is_moved_by_host: bool) -> None:
        body = body_of(agent)
        body.flat[body.at + DRIVER] = columns.HOST if is_moved_by_host else columns.WORLD
        self._is_awake |= agent.radius > 0
        self._prepare(agent)

    def order_of(self, agent: Entity) -> Order | None:
        move = self._moves.get(agent.id)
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
            return Order(agent, goal, "no path", complete=False)
        if not is_sequel:
            self._pursuits.tracks.pop(agent.id, None)
        if earlier := self._moves.get(agent.id):
            self.end(earlier.order, "cancelled")
        self._moves[agent.id], flat, at = move, body.flat, body.at
        flat[at + PACE], flat[at + TURNS] = pace, bool(turn)
        self._is_awake = True
        flat[at + TURNED] = 0
        self._follow(move, path, afresh=True)
        return move.order

    def set_pace(self, order: Order, speed: float) -> None:
        body = body_of(order.agent)
        body.flat[body.at + PACE] = speed

    def goal_moved(self, order: Order) -> None:
        move, pace = self._moves[order.agent.id], _pace_of(body_of(order.agent))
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
            body.flat[body.at + ADRIFT] = columns.OUT_OF_DATE
            self._replans.ask_at_next_step(move.order)

    def step(self, world: Any, dt: float) -> None:
        self._dt = dt
        if self.stand_in:
            self.stand_in.before_moving()
        if self.crossings.of:
            self._cross(dt)
        for order in self._pursuits.stopped() if self._pursuits.tracks else ():
            if order.status == "moving":
                self._goal_stopped(self._moves[order.agent.id])
        if self._replans.waiting:
            self._replans.take_turns()
        if self._is_awake:
            for row in self._walking.survey(dt):
                self._replans.ask(self._moves[self._roster.bodies.ids[row]].order, afresh=False, is_detour=True)
            self._walk(dt, self.crossings.on_links() if self.crossings.of else [])

    def make_up_for_host(self, dt: float) -> None:
        """At the end of a fork's step, move those whom none of its systems has."""
        if self.stand_in and (left := self.stand_in.end_step() - set(self.crossings.on_links())):
            self._walk(dt, [id for id in self._roster.bodies.ids if id not in left])

    def _walk(self, dt: float, aside: list[int]) -> None:
        ids = self._roster.bodies.ids
        for row, outcome in self._walking.step(dt, aside):
            move = self._moves[ids[row]]
            if outcome == columns.STUCK:
                self._give_up(move)
            elif outcome == columns.LOST:
                self._stand_and_replan(move, afresh=False)
                self._point_host_on(move, dt)
            elif outcome == columns.JAMMED:
                self._replans.ask(move.order, afresh=False, is_detour=True)
            elif outcome == columns.TOUCHED and self._pursuits.is_on(move.order):
                self._pursuits.touch(move.order)
            else:
                move.order.complete &= outcome == columns.ARRIVED or move.stages[0].passage is not None
                self._end_stage(move)

    def forget(self, entity: Entity) -> None:
        self.crossings.forget(entity)
        self._pursuits.tracks.pop(entity.id, None)
        if move := self._moves.get(entity.id):
            self.end(move.order, "cancelled")

    def close(self) -> None:
        for move in self._moves.values():
            move.order.status = "cancelled"
        self._moves, self._replans.waiting, self.crossings = {}, {}, Crossings()
        self._pursuits.tracks = {}

    def get_state(self) -> dict[str, Any]:
        moves = [move for move in self._moves.values() if move.order.agent.alive]
        return {
            "moves": [replace(move, stages=self._stages_ahead(move)) for move in moves],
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
        self._moves, self._replans.waiting = (
            {move.order.agent.id: move for move in state["moves"]},
            dict(state["replans"]),
        )
        self.crossings.set_state(state)
        self._is_awake = bool(state.get("is_awake", True))
        self._pursuits.set_state(state.get("tracks", []))
        for id, move in self._moves.items():
            if id not in self.crossings.of:
                self.routes.lay(self._roster.bodies.of[id], move.stages[0].waypoints)
        rows[:, PASSES] = passes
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
            walking.compile_kernels(width := len(self._roster.bodies.columns))
            if agent.radius:
                detours.compile_kernels(width)
            if (navigator := self._roster.space.navigator) is not None:
                navigator.prepare(walker)
            self._prepared.add(walker)

    def _path(self, move: Move) -> Path | None:
        """One who is on a link has to go on from its far end."""
        agent, crossing = move.order.agent, self.crossings.of.get(move.order.agent.id)
        start = crossing.end if crossing and crossing.kind != DOOR else agent.position
        if move.lead and (path := self._wayfinder.path(move, start, move.lead, move.within)):
            return path
        move.lead = None
        return self._wayfinder.path(move, start, move.order.goal, move.within)

    def _replan(self, order: Order, afresh: bool) -> None:
        move = self._moves[order.agent.id]
        move.lead = self._pursuits.lead(move, _pace_of(body_of(order.agent)))
        if path := self._path(move):
            self._follow(move, path, afresh)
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
        move, agent, body = self._moves[order.agent.id], order.agent, body_of(order.agent)
        is_jammed = body.flat[body.at + STALLED] >= columns.JAMMED_AFTER
        if not order.complete:
            # The place by a crowd that it had picked may have been taken.
            self._replan(order, afresh=False)
        for _ in range(_MOST_BLOCKED_WAYS):
            if order.status != "moving" or agent.id in self.crossings.of:
                return
            verdict = self._detours.clear(move, self._dt, trusts_teammates=not is_jammed)
            order.complete &= verdict != "gathers"
            if verdict != "blocked":
                break
            shunned, floor = move.shunned, agent.position[2] if body.axes == 3 else None
            move.shunned += tuple((disc, floor) for disc in self._detours.blockers if (disc, floor) not in shunned)
            goal = move.lead or order.goal
            if not (
                move.shunned != shunned
                and (path := self._wayfinder.path_shunning(move, agent.position, goal, move.within))
            ):
                move.shunned, body.flat[body.at + NUDGES] = shunned, 1
                break
            self._follow(move, path, afresh=True)
        if body.flat[body.at + NUDGES]:
            body.flat[body.at + LOOK_IN] = _RESOLVE

    def _stand_and_replan(self, move: Move, afresh: bool) -> None:
        self._replans.ask(move.order, afresh)
        if move.order in self._replans.waiting:
            _stand(body_of(move.order.agent))

    def _point_host_on(self, move: Move, dt: float) -> None:
        """Its host has lost a step otherwise, and could never walk it out of a wall."""
        body = body_of(move.order.agent)
        flat, at = body.flat, body.at
        if flat[at + DRIVER] == columns.HOST and flat[at + NEXT] < flat[at + END] and not flat[at + ADRIFT] and dt:
            x, y = self.routes.ahead_of(body)[0][:2]
            dx, dy = x - flat[at + X], y - flat[at + Y]
            share = min(1 / dt, _pace_of(body) / (math.hypot(dx, dy) or 1))
            if not (flat[at + ACCELERATION] or flat[at + BRAKING]):
                flat[at + VX], flat[at + VY] = dx * share, dy * share

    def _follow(self, move: Move, path: Path, afresh: bool) -> None:
        move.planned_for, move.stages, move.order.complete = move.order.goal, stages_of(path), path.complete
        if move.order.agent.id not in self.crossings.of:
            self._begin_stage(move, afresh)

    def _begin_stage(self, move: Move, afresh: bool) -> None:
        agent, (waypoints, passage) = move.order.agent, move.stages[0]
        body = body_of(agent)
        flat, at, first = body.flat, body.at, waypoints[0]
        if passage:
            # In a crowd, not everyone can stand on the very foot of a ladder.
            within, flat[at + GOAL_SPEED] = agent.radius, 0.0
        else:
            within, flat[at + GOAL_SPEED] = self._pursuits.ending(move, waypoints[-1])
        left = self.routes.lay(body, waypoints) + math.hypot(flat[at + X] - first[0], flat[at + Y] - first[1])
        flat[at + WITHIN] = within
        flat[at + ADRIFT] = flat[at + PLACED] = flat[at + LOOK_IN] = flat[at + DISPLACED] = 0
        if afresh:
            flat[at + CLOSEST] = left
            flat[at + STALLED] = flat[at + DEMANDS] = flat[at + NUDGES] = 0
        if left <= within * (1 + 1e-9):
            self._end_stage(move)

    def _end_stage(self, move: Move) -> None:
        order, passage = move.order, move.stages[0].passage
        if passage is None and move.lead:
            return  # It waits for the goal to come up, or to stop.
        if passage is None and order.goal == move.planned_for:
            self.end(order, "arrived")
        elif passage is None or self._replans.is_out_of_date(order):
            # The level may have changed, and the link be gone.
            self._stand_and_replan(move, afresh=True)
        else:
            self._set_across(move, passage)

    def _give_up(self, move: Move) -> None:
        """Unless it waits for a new route and new patience, or for a door that another is opening."""
        passage = move.stages[0].passage
        if (replan := self._replans.waiting.get(move.order)) and (replan.afresh or replan.is_detour):
            return
        if passage and any(each.name == passage.name for each in self.crossings.at_doors()):
            body = body_of(move.order.agent)
            body.flat[body.at + STALLED] = 0
        else:
            self.end(move.order, "stuck")

    def _set_across(self, move: Move, passage: Passage) -> None:
        agent, seconds = move.order.agent, passage.seconds
        _halt(body := body_of(agent))
        body.flat[body.at + VX] = body.flat[body.at + VY] = 0
        if seconds is None:
            if not (pace := _pace_of(body)):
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
            body, is_waiting = body_of(crossing.agent), self._replans.is_out_of_date(move.order)
            body.flat[body.at + ADRIFT] = columns.OUT_OF_DATE if is_waiting else float(crossing.kind == DOOR)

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


def _pace_of(body: Body) -> float:
    pace = body.flat[body.at + PACE]
    return pace if pace >= 0 else body.flat[body.at + SPEED]


def _halt(body: Body) -> None:
    body.flat[body.at + NEXT] = body.flat[body.at + END] = 0
    _stand(body)


def _stand(body: Body) -> None:
    """One with inertia coasts to a halt instead."""
    flat, at = body.flat, body.at
    if not (flat[at + ACCELERATION] or flat[at + BRAKING]):
        flat[at + VX] = flat[at + VY] = 0
