"""Carries news to agents, each after its own reaction time."""

import heapq
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from ..bodies import HEARING, X, Y
from ..clock import TOLERANCE
from ..entity import Agent
from ..perception import Event

if TYPE_CHECKING:
    from ..world import World


class Events:
    name = "events"

    def __init__(self) -> None:
        self._under_way: list[tuple[float, int, Agent, Event]] = []
        self._sent = 0

    def send(self, event: Event, agents: Iterable[Any]) -> None:
        for agent in agents:
            if isinstance(agent, Agent) and agent.alive:
                self._sent += 1
                heapq.heappush(self._under_way, (event.time + agent.senses._delay(agent), self._sent, agent, event))

    def sound(self, world: "World", event: Event, radius: float) -> None:
        rows, source = world._bodies.rows, event.source
        distances = np.hypot(rows[:, X] - event.position[0], rows[:, Y] - event.position[1])
        in_earshot = np.flatnonzero((rows[:, HEARING] > 0) & (distances <= radius * rows[:, HEARING]))
        hearers: list[Any] = [world._bodies.owners[row] for row in in_earshot]
        self.send(event, (a for a in hearers if source is None or (a is not source and a.senses._minds(a, source))))

    def step(self, world: "World", dt: float) -> None:
        while self._under_way and self._under_way[0][0] <= world.time + TOLERANCE:
            _, _, agent, event = heapq.heappop(self._under_way)
            if agent.alive:
                agent._perception.receive(event, world.time)

    def get_state(self) -> dict[str, Any]:
        return {"under_way": self._under_way, "sent": self._sent}

    def set_state(self, state: dict[str, Any]) -> None:
        self._under_way, self._sent = state["under_way"], state["sent"]
