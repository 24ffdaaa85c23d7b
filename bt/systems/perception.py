"""What one agent has sensed."""

import math
from typing import NamedTuple

from ...common.checks import Point
from ..core.bodies import STANCE
from ..core.clock import TOLERANCE
from ..core.entity import Actor, Entity, body_of, stance_of
from ..core.roster import Roster
from .senses import DEFAULT_SENSES, Event, Memory, Senses, cone_cosine, reaction_time

LastSensed = tuple[Point, float, str]
"""Where, when and how."""

_MOST_EVENTS = 256


class Sensed(NamedTuple):
    """A perception, as forks and saves keep it."""

    agent: Actor
    senses: Senses
    aware_at: dict[Entity, float]
    in_view: list[Entity]
    noticed: list[Entity]
    last_sensed: dict[Entity, LastSensed]
    events: list[tuple[float, Event]]


class Perception:
    __slots__ = ("_body", "_roster", "agent", "aware_at", "events", "noticed", "scanned", "senses", "traces")

    def __init__(self, agent: Actor, roster: Roster) -> None:
        self.agent, self._roster, self._body = agent, roster, body_of(agent)
        self.clear()

    def clear(self) -> None:
        self.senses = DEFAULT_SENSES
        self.aware_at: dict[Entity, float] = {}
        """For each entity in view, when the agent has reacted to it; -inf once it has."""
        self.scanned: list[Entity] = []
        self.noticed: list[Entity] = []
        self.traces: dict[Entity, LastSensed] = {}
        self.events: list[tuple[float, Event]] = []

    def in_view(self, point: Point, stance: float = 0.0) -> bool:
        """`stance` is that of whoever is at the point."""
        eye, senses, sight = self.agent.position, self.senses, self._roster.space.sight
        dx, dy = point[0] - eye[0], point[1] - eye[1]
        distance = math.sqrt(dx * dx + dy * dy)
        if (distance if len(eye) == 2 else math.dist(eye, point)) > senses.sight:
            return False
        if senses.fov < math.tau:
            heading = self.agent.heading
            if dx * math.cos(heading) + dy * math.sin(heading) < distance * cone_cosine(senses):
                return False
        if sight is None:
            return True
        own = self._body.flat[self._body.at + STANCE]
        if own or stance:
            sight = sight.at_height(min(own or math.inf, stance or math.inf))
        return sight.clear_line(eye, point)

    def look_at(self, entity: Entity) -> bool:
        """Whether the agent sees an entity and has had time to react."""
        position = entity.position
        if entity.alive and self.in_view(position, stance_of(entity)):
            return self._behold(entity, position, self._roster.clock.time)
        self.aware_at.pop(entity, None)
        return False

    def scan(self, in_view: list[Entity], traces: list[LastSensed]) -> None:
        if in_view != self.scanned or len(self.noticed) < len(in_view):
            self.noticed = in_view
            still_there = set(map(id, in_view))
            for entity in self.scanned:
                if id(entity) not in still_there:
                    self.aware_at.pop(entity, None)
            for entity, (position, now, _) in zip(in_view, traces, strict=True):
                if self.aware_at.get(entity) != -math.inf and not self._behold(entity, position, now):
                    self.noticed = [each for each in self.noticed if each is not entity]
            self.scanned = in_view
        known = zip(in_view, traces, strict=True)
        self.traces.update(known if len(self.noticed) == len(in_view) else (k for k in known if k[0] in self.noticed))

    def _behold(self, entity: Entity, position: Point, now: float) -> bool:
        aware_at = self.aware_at.get(entity)
        if aware_at != -math.inf:
            if aware_at is None:
                aware_at = self.aware_at[entity] = now + reaction_time(self.senses, self._roster.rng)
            if now + TOLERANCE < aware_at:
                return False
            self.aware_at[entity] = -math.inf
            self.receive(Event("sighting", now, position, entity), now)
        self.traces[entity] = (position, now, "sighting")
        return True

    def receive(self, event: Event, now: float) -> None:
        oldest = now - self.senses.memory
        while self.events and (self.events[0][0] < oldest or len(self.events) >= _MOST_EVENTS):
            del self.events[0]
        self.events.append((now, event))
        if event.source is not None and event.time >= self.traces.get(event.source, (0, -math.inf))[1]:
            self.traces[event.source] = (event.position, event.time, event.kind)
            if len(self.traces) % 16 == 0:
                self.traces = {entity: trace for entity, trace in self.traces.items() if trace[1] > oldest}
                self.aware_at = {entity: time for entity, time in self.aware_at.items() if entity.alive}

    def take(self, kind: str, now: float) -> list[Event]:
        taken = [(time, event) for time, event in self.events if event.kind == kind]
        if taken:
            self.events = [each for each in self.events if each[1].kind != kind]
        return [event for time, event in taken if time >= now - self.senses.memory]

    def recall(self, entity: Entity, now: float) -> Memory | None:
        if entity not in self.traces:
            return None
        position, time, sense = self.traces[entity]
        strength = 1 - (now - time) / self.senses.memory
        return Memory(entity, position, now - time, strength, sense) if strength > TOLERANCE else None

    @property
    def is_as_new(self) -> bool:
        return self.senses is DEFAULT_SENSES and not (self.aware_at or self.traces or self.events)

    def get_state(self) -> Sensed:
        return Sensed(self.agent, self.senses, self.aware_at, self.scanned, self.noticed, self.traces, self.events)

    def set_state(self, state: Sensed | None) -> None:
        if state is not None:
            _, self.senses, self.aware_at, self.scanned, self.noticed, self.traces, self.events = state
        elif not self.is_as_new:
            self.clear()
