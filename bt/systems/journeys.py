"""Moves under way: taking a path stage by stage, across its links and doors, to its end."""

import math
from typing import Any

from ...common.axes import upright
from ...common.checks import Point
from ...eqs import Path
from ...eqs.level.doors import DOOR, may_open
from ..core.bodies import PLACED, Body, X, Y
from ..core.entity import Actor, body_of
from ..core.roster import Roster
from .crossings import Crossing, Crossings
from .crowd import columns
from .crowd.columns import (
    ACCELERATION,
    ADRIFT,
    BRAKING,
    CLOSEST,
    DEMANDS,
    DISPLACED,
    END,
    GOAL_SPEED,
    LOOK_IN,
    NEXT,
    NUDGES,
    PACE,
    SPEED,
    STALLED,
    VX,
    VY,
    WITHIN,
)
from .moves import Move
from .orders import Order
from .pursuits import Pursuits
from .replans import Replans
from .routes import Routes
from .stages import Passage, Stage, stages_of


class Journeys:
    def __init__(self, roster: Roster, routes: Routes, pursuits: Pursuits, replans: Replans) -> None:
        self._roster, self._routes, self._pursuits, self._replans = roster, routes, pursuits, replans
        self.moves: dict[int, Move] = {}
        """By the agent's id."""
        self.crossings = Crossings()

    def end(self, order: Order, status: Any) -> None:
        order.status = status
        del self.moves[order.agent.id]
        _halt(body_of(order.agent))
        if self._replans.waiting:
            self._replans.cancel(order)

    def stand_and_replan(self, move: Move, afresh: bool) -> None:
        self._replans.ask(move.order, afresh)
        if move.order in self._replans.waiting:
            _stand(body_of(move.order.agent))

    def follow(self, move: Move, path: Path, afresh: bool) -> None:
        move.planned_for, move.stages, move.order.complete = move.order.goal, stages_of(path), path.complete
        if move.order.agent.id not in self.crossings.of:
            self._begin_stage(move, afresh)

    def _begin_stage(self, move: Move, afresh: bool) -> None:
        agent, (waypoints, passage) = move.order.agent, move.stages[0]
        body = body_of(agent)
        flat, at, first = body.flat, body.at, upright(waypoints[0], body.up)
        if passage:
            # In a crowd, not everyone can stand on the very foot of a ladder.
            within, flat[at + GOAL_SPEED] = agent.radius, 0.0
        else:
            within, flat[at + GOAL_SPEED] = self._pursuits.ending(move, waypoints[-1])
        left = self._routes.lay(body, waypoints) + math.hypot(flat[at + X] - first[0], flat[at + Y] - first[1])
        flat[at + WITHIN] = within
        flat[at + ADRIFT] = flat[at + PLACED] = flat[at + LOOK_IN] = flat[at + DISPLACED] = 0
        if afresh:
            flat[at + CLOSEST] = left
            flat[at + STALLED] = flat[at + DEMANDS] = flat[at + NUDGES] = 0
        if body.axes == 3 and self._roster.space.headroom:
            left = max(left, math.dist(agent.position, waypoints[-1]))
        if left <= within * (1 + 1e-9):
            self.end_stage(move)

    def end_stage(self, move: Move) -> None:
        order, passage = move.order, move.stages[0].passage
        if passage is None and move.lead:
            return  # It waits for the goal to come up, or to stop.
        if passage is None and order.goal == move.planned_for:
            self.end(order, "arrived")
        elif passage is None or self._replans.is_out_of_date(order):
            # The level may have changed, and the link be gone.
            self.stand_and_replan(move, afresh=True)
        else:
            self._set_across(move, passage)

    def give_up(self, move: Move) -> None:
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
            if not (pace := pace_of(body)):
                self.end(move.order, "stuck")
                return
            seconds = passage.cost / pace
        del move.stages[0]
        self.crossings.of[agent.id] = Crossing(agent, passage.kind, passage.name, agent.position, passage.end, seconds)

    def cross(self, dt: float) -> None:
        for crossing in self.crossings.at_doors():
            if (door := self._roster.space.door_at(crossing.name, crossing.end)) and door.is_open:
                crossing.seconds_left = 0.0
        for crossing in self.crossings.step(dt):
            self._come_through(crossing)

    def _come_through(self, crossing: Crossing) -> None:
        if crossing.kind == DOOR and crossing.status == "done":
            self._open_door(crossing.agent, crossing.name, crossing.end)
        move = self.moves.get(crossing.agent.id)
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
        floor = place[roster.space.up] if place[2:] else None
        roster.space = roster.space_with(roster.space.level.with_door_open(name, floor=floor))
        for move in self.moves.values():
            would_stop = any(passage and passage.name == name for _, passage in move.stages)
            if would_stop or not may_open(roster.walker_of(move.order.agent), name, door):
                self._replans.ask_at_next_step(move.order)

    def stages_ahead(self, move: Move) -> list[Stage]:
        if move.order.agent.id in self.crossings.of:
            return move.stages
        return [Stage(self._routes.ahead_of(body_of(move.order.agent)), move.stages[0].passage), *move.stages[1:]]


def pace_of(body: Body) -> float:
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
