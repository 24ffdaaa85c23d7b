"""What one agent can sense, and what it has sensed."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from ..common.checks import Point, finite, number, one_of, positive
from .clock import TOLERANCE

if TYPE_CHECKING:
    from .entity import Agent, Entity

Notices = Literal["enemies", "allies", "all", "none"]


@dataclass(frozen=True, kw_only=True)
class Senses:
    sight: float = math.inf
    """How far the agent sees."""
    fov: float = math.tau
    """The full width of its sight cone, in radians."""
    hearing: float = 1.0
    """It hears a noise within the noise's radius times this."""
    notices: Notices = "enemies"
    """Whom it watches and listens for. Allies share its team; with no team, everyone is an enemy."""
    scans: bool = True
    """Whether it looks around each time it thinks. If not, it sees only what `Sees` nodes name."""
    memory: float = 10.0
    """Seconds until a last known position has faded and an event has gone stale."""
    reaction: float | tuple[float, float] = 0.0
    """Seconds from an event or a sighting until the agent knows of it. A pair is a range to draw from."""

    def __post_init__(self) -> None:
        number(self.sight, "sight", 0)
        number(self.fov, "fov, which is in radians,", 0, math.tau)
        finite(self.hearing, "hearing", 0)
        one_of(self.notices, "notices", ("enemies", "allies", "all", "none"))
        positive(self.memory, "memory")
        low, high = self._delays
        finite(high, "The longest reaction", finite(low, "reaction", 0))

    @property
    def _delays(self) -> tuple[float, float]:
        return self.reaction if isinstance(self.reaction, tuple | list) else (self.reaction, self.reaction)

    def _delay(self, agent: "Agent") -> float:
        """People mostly react quickly and now and then slowly, so draws lean to the short end."""
        low, high = self._delays
        return low if low == high else agent.world.rng.triangular(low, low + (high - low) / 4, high)

    def _minds(self, agent: "Agent", other: "Entity") -> bool:
        allied = agent.team is not None and agent.team == other.team
        return self.notices in ("all", "allies" if allied else "enemies")

    def __deepcopy__(self, memo: Any) -> "Senses":
        return self


class Event(NamedTuple):
    """News for an agent."""

    kind: str
    """ "noise", "damage", "sighting", or one of your own."""
    time: float
    """When it happened, which is before it arrived."""
    position: Point
    source: "Entity | None" = None
    data: Any = None
    """For damage, the amount."""


class Memory(NamedTuple):
    entity: "Entity"
    position: Point
    age: float
    strength: float
    """1 when fresh, falling evenly to 0."""
    sense: str
    """The kind of event that it came from."""


Trace = tuple[Point, float, str]
"""Where and when an entity was last sensed, and how."""

DEFAULT_SENSES = Senses(scans=False)
_MOST_EVENTS = 256


class Perception:
    __slots__ = ("aware_at", "events", "noticed", "scanned", "senses", "traces")

    def __init__(self) -> None:
        self.senses = DEFAULT_SENSES
        self.aware_at: dict[Entity, float] = {}
        """For each entity in view, when the agent has reacted to it; -inf once it has."""
        self.scanned: list[Entity] = []
        self.noticed: list[Entity] = []
        self.traces: dict[Entity, Trace] = {}
        self.events: list[tuple[float, Event]] = []

    def in_view(self, agent: "Agent", point: Point) -> bool:
        eye, senses, level = agent.position, self.senses, agent.world.level
        dx, dy = point[0] - eye[0], point[1] - eye[1]
        distance = math.sqrt(dx * dx + dy * dy)
        if distance > senses.sight:
            return False
        if senses.fov < math.tau:
            heading = agent.heading
            if dx * math.cos(heading) + dy * math.sin(heading) < distance * cone_cosine(senses):
                return False
        return level is None or level._sees_one(eye, point)

    def look_at(self, agent: "Agent", entity: "Entity") -> bool:
        """Whether the agent sees an entity and has had time to react."""
        position = entity.position
        if entity.alive and self.in_view(agent, position):
            return self._behold(agent, entity, position, agent.world.time)
        self.aware_at.pop(entity, None)
        return False

    def scan(self, agent: "Agent", in_view: list["Entity"], traces: list[Trace]) -> None:
        if in_view != self.scanned or len(self.noticed) < len(in_view):
            self.noticed = in_view
            still_there = set(map(id, in_view))
            for entity in self.scanned:
                if id(entity) not in still_there:
                    self.aware_at.pop(entity, None)
            for entity, (position, now, _) in zip(in_view, traces, strict=True):
                if self.aware_at.get(entity) != -math.inf and not self._behold(agent, entity, position, now):
                    self.noticed = [each for each in self.noticed if each is not entity]
            self.scanned = in_view
        known = zip(in_view, traces, strict=True)
        self.traces.update(known if len(self.noticed) == len(in_view) else (k for k in known if k[0] in self.noticed))

    def _behold(self, agent: "Agent", entity: "Entity", position: Point, now: float) -> bool:
        aware_at = self.aware_at.get(entity)
        if aware_at != -math.inf:
            if aware_at is None:
                aware_at = self.aware_at[entity] = now + self.senses._delay(agent)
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

    def recall(self, entity: "Entity", now: float) -> Memory | None:
        if entity not in self.traces:
            return None
        position, time, sense = self.traces[entity]
        strength = 1 - (now - time) / self.senses.memory
        return Memory(entity, position, now - time, strength, sense) if strength > TOLERANCE else None

    def get_state(self) -> dict[str, Any]:
        """Only what differs from a new agent's."""
        if self.senses is DEFAULT_SENSES and not (self.aware_at or self.traces or self.events):
            return {}
        return {"perception": {name: getattr(self, name) for name in self.__slots__}}

    def set_state(self, state: dict[str, Any]) -> None:
        for name, value in state.get("perception", {}).items():
            setattr(self, name, value)


def cone_cosine(senses: Senses) -> float:
    """The least cosine between heading and target, with the cone's edges counted in."""
    return math.cos(senses.fov / 2) - 1e-12
