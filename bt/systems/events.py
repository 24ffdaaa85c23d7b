"""Carries news and noise to agents, each after its own reaction time."""

import heapq
import math
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from ...common.axes import upright
from ...common.checks import Floats
from ..core.bodies import POSITION, X, Y, Z
from ..core.clock import TOLERANCE
from ..core.entity import Actor, Entity
from ..core.roster import Roster
from ..core.tickets import Ticket
from . import muffling
from .queue import WorkQueue
from .senses import Event, listens_to, reaction_time
from .sensing import Sensing

# What a muffled noise takes, in units of the query budget.
_SEARCH_WORK = 3000
_LISTENER_WORK = 30


class Delivery(NamedTuple):
    due: float
    number: int
    """Keeps those that are due together in the order that they were sent."""
    agent: Actor
    event: Event
    beyond: float = 0.0
    """For a noise that came round a corner, how much further off it can have been made and still be heard."""


class WaitingNoise(NamedTuple):
    noise: Event
    radius: float
    ticket: Ticket


class Events:
    name = "events"

    def __init__(self, roster: Roster, sensing: Sensing, queue: WorkQueue) -> None:
        self._roster, self._sensing, self._queue = roster, sensing, queue
        self._under_way: list[Delivery] = []
        self._waiting: list[WaitingNoise] = []
        self._sent = 0

    def send(self, event: Event, agents: Iterable[Entity], beyond: float = 0.0) -> None:
        for agent in agents:
            if isinstance(agent, Actor) and agent.alive:
                self._sent += 1
                delay = reaction_time(self._sensing.perceptions[agent.id].senses, self._roster.rng)
                heapq.heappush(self._under_way, Delivery(event.time + delay, self._sent, agent, event, beyond))

    def sound(self, noise: Event, radius: float, muffled: bool) -> None:
        if muffled and muffling.has_walls(self._roster):
            self._spread(noise, radius, has_turn=False)
        else:
            self.send(noise, self._listeners(noise, radius))

    def _spread(self, noise: Event, radius: float, has_turn: bool) -> None:
        roster = self._roster
        listeners = self._listeners(noise, math.inf if muffling.has_short_cuts(roster) else radius)
        if not listeners:
            return
        work = _SEARCH_WORK + _LISTENER_WORK * len(listeners)
        if not has_turn and (ticket := self._queue.turn(listeners[0], work, may_succeed=False)):
            self._waiting.append(WaitingNoise(noise, radius, ticket))
            return
        own = roster.bodies.rows[[roster.bodies.row_of(each.id) for each in listeners]]
        ears: Floats = np.ascontiguousarray(own[:, POSITION[roster.space.axes, roster.space.up]])
        reaches: Floats = radius * own[:, self._sensing.hearing_column]
        places, searches = muffling.heard_from(roster, noise.position, radius, ears, reaches)
        if searches > 1:
            # How many doors and links there were to search from is known only now, so that work is paid for late.
            self._queue.turn(listeners[0], (searches - 1) * _SEARCH_WORK, may_succeed=False)
        for agent, place, reach in zip(listeners, places, reaches.tolist(), strict=True):
            if place is not None:
                beyond = 0.0 if place == noise.position else max(reach - agent.distance_to(place), 0.0)
                self.send(Event(noise.kind, noise.time, place, noise.source, noise.data), [agent], beyond)

    def _listeners(self, noise: Event, radius: float) -> list[Actor]:
        """Those who would hear it if nothing were in the way."""
        bodies, source, perceptions = self._roster.bodies, noise.source, self._sensing.perceptions
        rows, hearing = bodies.rows, bodies.rows[:, self._sensing.hearing_column]
        are_near = hearing > 0
        if radius < math.inf:
            place = upright(noise.position, self._roster.space.up)
            distances = np.hypot(rows[:, X] - place[0], rows[:, Y] - place[1])
            if len(place) == 3:
                distances = np.hypot(distances, rows[:, Z] - place[2])
            are_near &= distances <= radius * hearing
        near = [perceptions[bodies.ids[row]] for row in np.flatnonzero(are_near)]
        if source is not None:
            near = [each for each in near if each.agent is not source and listens_to(each.senses, each.agent, source)]
        return [each.agent for each in near]

    def step(self, world: Any, dt: float) -> None:
        if self._waiting:
            self._take_turns()
        while self._under_way and self._under_way[0].due <= (now := self._roster.clock.time) + TOLERANCE:
            _, _, agent, event, beyond = heapq.heappop(self._under_way)
            if agent.alive:
                self._sensing.perceptions[agent.id].be_told(event, now, beyond)

    def _take_turns(self) -> None:
        """A noise waits in the line of one listener. If that one leaves, its ticket is cancelled and it asks again."""
        waiting, self._waiting = self._waiting, []
        for each in waiting:
            has_turn = self._queue.redeem(each.ticket)
            if not (has_turn or each.ticket.status == "cancelled"):
                self._waiting.append(each)
            elif has_turn and muffling.has_walls(self._roster):
                self._spread(each.noise, each.radius, has_turn)
            else:
                self.sound(each.noise, each.radius, muffled=True)

    def get_state(self) -> dict[str, Any]:
        return {"under_way": self._under_way, "sent": self._sent, "waiting": self._waiting}

    def set_state(self, state: dict[str, Any]) -> None:
        self._under_way, self._sent, self._waiting = state["under_way"], state["sent"], state.get("waiting", [])
