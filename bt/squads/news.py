"""What members tell each other, while it is on its way."""

import bisect
import math
from operator import itemgetter
from typing import Any

from ..core.clock import TOLERANCE
from ..core.entity import Entity
from ..core.tickets import Ticket
from ..systems.senses import Event, Memory
from ..world import Agent, World, engine_of
from .budget import wait_for_turn
from .rules import DELAY, RANGE, Rules

REPORT = "report"
"""The kind of event that another's sighting arrives as."""

# In units of the query budget, for one sighting and one hearer.
_REPORT_WORK = 60


class News:
    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self._under_way: list[tuple[float, Event, list[Agent]]] = []
        """When each is due, soonest first, and who was in range when it was told."""
        self._reported: dict[Agent, tuple[float, float]] = {}
        """The time of the newest sighting that each has passed on, and when it may report again."""
        self._ticket: Ticket | None = None

    def send(self, teller: Entity, event: Event, agents: list[Agent]) -> None:
        reach = RANGE.now(self._rules.range, teller.board)
        if hearers := [each for each in agents if each is not teller and teller.distance_to(each) <= reach]:
            due = teller.world.time + DELAY.now(self._rules.delay, teller.board)
            bisect.insort(self._under_way, (due, event, hearers), key=itemgetter(0))

    def drop(self, agent: Agent) -> None:
        self._reported.pop(agent, None)

    def step(self, world: World, agents: list[Agent], members: list[Entity]) -> None:
        if self._rules.report_every is not None and len(agents) > 1:
            self._report(world, agents, members, self._rules.report_every)
        while self._under_way and world.has_reached(self._under_way[0][0]):
            _, event, hearers = self._under_way.pop(0)
            for hearer in hearers:
                if hearer in agents and not _knows_better(hearer, event):
                    # `world.notify` would stamp it with the present time.
                    perception = engine_of(world).sensing.perceptions[hearer.id]
                    is_latest = perception.receive(event, world.time)
                    if event.kind == REPORT:
                        perception.alarm(event, world.time, is_latest)

    def get_state(self) -> dict[str, Any]:
        return {"under_way": self._under_way, "reported": self._reported, "ticket": self._ticket}

    def set_state(self, state: dict[str, Any]) -> None:
        self._under_way, self._reported, self._ticket = state["under_way"], state["reported"], state["ticket"]

    def _report(self, world: World, agents: list[Agent], members: list[Entity], interval: float) -> None:
        """Those who have been quiet longest come first, so that a short budget silences no one."""
        never = -math.inf, -math.inf
        for teller in sorted(agents, key=lambda agent: self._reported.get(agent, never)[1]):
            newest, quiet_until = self._reported.get(teller, never)
            if not world.has_reached(quiet_until):
                return
            if sightings := _sightings(teller, newest, members):
                self._ticket = wait_for_turn(self._ticket, teller, _REPORT_WORK * len(sightings) * len(agents))
                if self._ticket is not None:
                    return
                self._reported[teller] = world.time - sightings[0].age, world.time + interval
                # The freshest goes last, where `Noticed` looks.
                for seen in reversed(sightings):
                    self.send(teller, Event(REPORT, world.time - seen.age, seen.position, seen.entity, teller), agents)


def _sightings(agent: Agent, since: float, members: list[Entity]) -> list[Memory]:
    """What it has seen itself, of those who are not on its side. The freshest comes first."""
    oldest = agent.world.time - since - TOLERANCE
    return [
        memory
        for memory in agent.memories
        if memory.age < oldest
        and memory.sense == "sighting"
        and memory.entity.alive
        and memory.entity not in members
        and (agent.team is None or memory.entity.team != agent.team)
    ]


def _knows_better(hearer: Agent, event: Event) -> bool:
    """A report is no news to one who has sensed the same entity since."""
    memory = event.kind == REPORT and event.source is not None and hearer.last_known(event.source)
    return bool(memory) and hearer.world.time - memory.age >= event.time - TOLERANCE
