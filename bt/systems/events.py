"""Carries news to agents, each after its own reaction time."""

import heapq
from collections.abc import Iterable
from typing import Any, NamedTuple

from ..core.clock import TOLERANCE
from ..core.entity import Actor, Entity
from ..core.roster import Roster
from .senses import Event, reaction_time
from .sensing import Sensing


class Delivery(NamedTuple):
    due: float
    number: int
    """Keeps those that are due together in the order that they were sent."""
    agent: Actor
    event: Event


class Events:
    name = "events"

    def __init__(self, roster: Roster, sensing: Sensing) -> None:
        self._roster, self._sensing = roster, sensing
        self._under_way: list[Delivery] = []
        self._sent = 0

    def send(self, event: Event, agents: Iterable[Entity]) -> None:
        for agent in agents:
            if isinstance(agent, Actor) and agent.alive:
                self._sent += 1
                delay = reaction_time(self._sensing.perceptions[agent.id].senses, self._roster.rng)
                heapq.heappush(self._under_way, Delivery(event.time + delay, self._sent, agent, event))

    def step(self, world: Any, dt: float) -> None:
        while self._under_way and self._under_way[0].due <= (now := self._roster.clock.time) + TOLERANCE:
            _, _, agent, event = heapq.heappop(self._under_way)
            if agent.alive:
                self._sensing.perceptions[agent.id].receive(event, now)

    def get_state(self) -> dict[str, Any]:
        return {"under_way": self._under_way, "sent": self._sent}

    def set_state(self, state: dict[str, Any]) -> None:
        self._under_way, self._sent = state["under_way"], state["sent"]
