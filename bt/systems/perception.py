"""What one agent has sensed."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from ...common.checks import Point
from ...common.errors import OutwitError
from ...eqs import Sight
from ..core.bodies import STANCE
from ..core.clock import TOLERANCE
from ..core.entity import Actor, Entity, body_of, stance_of
from ..core.roster import Roster
from .awareness import Awareness, Change, Meter, Reading
from .senses import DEFAULT_SENSES, Event, Memory, Senses, minds, reaction_time, visibility_of
from .zones import IS_WIDE, cone_cosine, strength, to_side

LastSensed = tuple[Point, float, str]
"""Where, when and how."""

_MOST_EVENTS = 256
# From this many on, a set finds an entity sooner than a list does.
_MANY = 24
_SURE = ("damage", "sighting")


class Sensed(NamedTuple):
    """A perception, as forks and saves keep it."""

    agent: Actor
    senses: Senses
    aware_at: dict[Entity, float]
    in_view: list[Entity]
    noticed: list[Entity]
    last_sensed: dict[Entity, LastSensed]
    events: list[tuple[float, Event]]
    meters: Sequence[Meter] = ()
    has_yet_to_look: bool = False
    beyond: Sequence[tuple[Entity, float]] = ()


class Look(NamedTuple):
    """All that the agents saw in one step."""

    time: float
    places: Any
    """Three numbers for each sighting, in a flat memoryview."""
    axes: int

    def trace(self, number: int) -> LastSensed:
        at, places = 3 * number, self.places
        place = (places[at], places[at + 1]) if self.axes == 2 else (places[at], places[at + 1], places[at + 2])
        return place, self.time, "sighting"


class Perception:
    __slots__ = (
        "_body",
        "_first",
        "_look",
        "_roster",
        "_traces",
        "agent",
        "aware_at",
        "awareness",
        "beyond",
        "events",
        "eye",
        "noticed",
        "scanned",
        "senses",
    )

    def __init__(self, agent: Actor, roster: Roster) -> None:
        self.agent, self._roster, self._body = agent, roster, body_of(agent)
        self.clear()

    def clear(self) -> None:
        self.senses = DEFAULT_SENSES
        self.eye: tuple[float, ...] | None = None
        """Its zones, if they are more than a cone."""
        self.awareness: Awareness | None = None
        """With a `detection`."""
        self.aware_at: dict[Entity, float] = {}
        """For each entity in view, when the agent has reacted to it; -inf once it has."""
        self.scanned: list[Entity] = []
        self.noticed: list[Entity] = []
        self._traces: dict[Entity, LastSensed] = {}
        self._look: Look | None = None
        self._first = 0
        """Where those that it has scanned begin in its latest look, until that is written into the traces."""
        self.beyond: dict[Entity, float] = {}
        """For each whose latest noise came round a corner, how much further off that may have been made."""
        self.events: list[tuple[float, Event]] = []

    @property
    def traces(self) -> dict[Entity, LastSensed]:
        """Most looks are never asked about, so one is written in only when that happens."""
        if (look := self._look) is not None:
            self._look, is_all = None, self.noticed is self.scanned
            for number, entity in enumerate(self.scanned, self._first):
                if is_all or entity in self.noticed:
                    self._traces[entity] = look.trace(number)
        return self._traces

    def in_view(self, point: Point, stance: float = 0.0) -> bool:
        """`stance` is that of whoever is at the point."""
        if self.eye is not None:
            return self._is_in_zones(self.eye, point, stance, 0.0)
        eye, senses = self.agent.position, self.senses
        dx, dy = point[0] - eye[0], point[1] - eye[1]
        distance = math.sqrt(dx * dx + dy * dy)
        if (distance if len(eye) == 2 else math.dist(eye, point)) > senses.sight:
            return False
        if senses.fov < math.tau:
            heading = self.agent.heading
            if dx * math.cos(heading) + dy * math.sin(heading) < distance * cone_cosine(senses.fov):
                return False
        return (sight := self._sight_of(stance)) is None or sight.clear_line(eye, point)

    def _sight_of(self, stance: float) -> Sight | None:
        """For lines to one who has this stance. The lower of the two decides what low cover hides."""
        sight, own = self._roster.space.sight, self._body.flat[self._body.at + STANCE]
        if sight is None or not (own or stance):
            return sight
        return sight.at_height(min(own or math.inf, stance or math.inf))

    def has_in_view(self, entity: Entity) -> bool:
        """As `in_view`, by the entity's stance, width and visibility."""
        if self.eye is None:
            is_in_view = self.in_view(entity.position, stance_of(entity))
        else:
            is_in_view = self._is_in_zones(self.eye, entity.position, stance_of(entity), entity.radius)
        return is_in_view and (self.senses.visibility is None or visibility_of(self.senses, self.agent, entity) > 0)

    def _is_in_zones(self, eye: tuple[float, ...], point: Point, stance: float, radius: float) -> bool:
        here, heading = self.agent.position, self.agent.heading
        dx, dy, ahead_x, ahead_y = point[0] - here[0], point[1] - here[1], math.cos(heading), math.sin(heading)
        level = math.sqrt(dx * dx + dy * dy)
        distance = level if here[2:] == point[2:] else math.dist(here, point)
        if not strength(eye, dx * ahead_x + dy * ahead_y, dy * ahead_x - dx * ahead_y, level, distance, radius):
            return False
        if (sight := self._sight_of(stance)) is None or sight.clear_line(here, point):
            return True
        if not (radius and eye[IS_WIDE]):
            return False
        x, y = to_side(dx, dy, radius)
        sides = (point[0] + x, point[1] + y, *point[2:]), (point[0] - x, point[1] - y, *point[2:])
        return any(sight.clear_line(here, side) for side in sides)

    def look_at(self, entity: Entity) -> bool:
        """Whether the agent sees an entity and has had time to react."""
        position = entity.position
        if self.eye is None and self.senses.visibility is None and self.awareness is None:
            is_seen = entity.alive and self.in_view(position, stance_of(entity))
        else:
            is_sure = self.awareness is None or entity in self.scanned or not self._is_target(entity)
            is_seen = is_sure and entity.alive and self.has_in_view(entity)
        if is_seen:
            return self._behold(entity, position, self._roster.clock.time)
        self.aware_at.pop(entity, None)
        return False

    def _is_target(self, entity: Entity) -> bool:
        return entity is not self.agent and minds(self.senses, self.agent, entity)

    def readings(self) -> list[Reading]:
        """All that it is aware of, the highest first. With no `detection`, nothing."""
        return [] if self.awareness is None else self.awareness.readings()

    def awareness_of(self, target: Entity) -> float:
        return self._level_of(target)[0]

    def stage_of(self, target: Entity | None) -> str:
        if target is not None:
            rank = self._level_of(target)[1]
        elif self.awareness is None:
            rank = max((self._level_of(each)[1] for each in self.aware_at), default=0)
        else:
            rank = max((each.rank for each in self.readings()), default=0)
        return self.senses.stages[rank][0]

    def _level_of(self, target: Entity) -> tuple[float, int]:
        """The awareness, and the number of the stage. With no `detection`, it is all or nothing."""
        if not (isinstance(target, Entity) and target.world is self.agent.world):
            raise OutwitError(f"Awareness is of an entity in the agent's own world, not of {target!r:.80}.")
        if self.awareness is not None:
            return self.awareness.level_of(target)
        is_seen = target.alive and self.aware_at.get(target) == -math.inf
        return (1.0, len(self.senses.stages) - 1) if is_seen else (0.0, 0)

    def scan(self, in_view: list[Entity], look: Look | None, first: int) -> None:
        """`in_view` are the sightings of a look, from the `first` on."""
        if in_view != self.scanned or len(self.noticed) < len(in_view):
            self._lose_sight(in_view)
            self.scanned = self.noticed = in_view
            for entity in in_view if look else ():
                if self.aware_at.get(entity) != -math.inf and not self._behold(entity, entity.position, look.time):
                    self.noticed = [each for each in self.noticed if each is not entity]
        self._look, self._first = look if in_view else None, first

    def _lose_sight(self, in_view: list[Entity]) -> None:
        """Of those who are no longer among these."""
        look, self._look, is_all = self._look, None, self.noticed is self.scanned
        still_there = in_view if len(in_view) < _MANY else set(in_view)
        for number, entity in enumerate(self.scanned, self._first):
            if entity not in still_there:
                self.aware_at.pop(entity, None)
                if look and (is_all or entity in self.noticed):
                    self._traces[entity] = look.trace(number)

    def _behold(self, entity: Entity, position: Point, now: float) -> bool:
        aware_at = self.aware_at.get(entity)
        if aware_at != -math.inf:
            if aware_at is None:
                aware_at = now + reaction_time(self.senses, self._roster.rng)
            if now + TOLERANCE < aware_at:
                self.aware_at[entity] = aware_at
                return False
            self.aware_at[entity] = -math.inf
            self._keep(Event("sighting", now, position, entity), now)
        traces = self.traces
        traces[entity] = (position, now, "sighting")
        if aware_at != -math.inf and len(traces) % 16 == 0:
            self._tidy(now)
        return True

    def be_told(self, event: Event, now: float, beyond: float = 0.0) -> None:
        """Take in an event that has come from the world."""
        source = event.source
        if self.senses.hears and event.kind == "noise" and source is not None and not self._is_target(source):
            self._keep(event, now)
            return
        is_latest = self.receive(event, now)
        if is_latest and source is not None and (beyond or source in self.beyond):
            self.beyond[source] = beyond
        if event.kind == "noise" or event.kind in _SURE:
            self.alarm(event, now, is_latest)

    def alarm(self, event: Event, now: float, is_latest: bool) -> None:
        """Raise its awareness of an event's source. `is_latest` is what `receive` gave for the event."""
        source = event.source
        if self.awareness is not None and (source is None or self._is_target(source)):
            is_sure = source is not None and event.kind in _SURE
            for change in self.awareness.alarm(source, event.position, is_sure, is_latest or source is None):
                self.note(change, now)

    def receive(self, event: Event, now: float) -> bool:
        """Returns whether it is the latest news of its source."""
        self._keep(event, now)
        if event.source is None or event.time < self.traces.get(event.source, (0, -math.inf))[1]:
            return False
        self.traces[event.source] = (event.position, event.time, event.kind)
        if len(self.traces) % 16 == 0:
            self._tidy(now)
        return True

    def note(self, change: Change, now: float) -> None:
        """One event for each stage on the way, so that a long step skips none."""
        target, place, before, after = change
        kind, step = ("stage_up", 1) if after > before else ("stage_down", -1)
        for rank in range(before + step, after + step, step):
            self._keep(Event(kind, now, place, target, self.senses.stages[rank][0]), now)
        if before == 0 and len(self.traces) % 16 == 15:
            # Those who are only ever glimpsed must not pile up.
            self._tidy(now)

    def _keep(self, event: Event, now: float) -> None:
        events, oldest = self.events, now - self.senses.memory
        while events and (events[0][0] < oldest or len(events) >= _MOST_EVENTS):
            del events[0]
        events.append((now, event))

    def _tidy(self, now: float) -> None:
        oldest = now - self.senses.memory
        self._traces = {each: trace for each, trace in self.traces.items() if trace[1] > oldest or each in self.scanned}
        self.beyond = {entity: length for entity, length in self.beyond.items() if entity in self.traces}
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

    def get_state(self, has_yet_to_look: bool) -> Sensed:
        sensed = self.aware_at, self.scanned, self.noticed, self.traces, self.events
        meters = self.awareness.get_state() if self.awareness else ()
        return Sensed(self.agent, self.senses, *sensed, meters, has_yet_to_look, tuple(self.beyond.items()))

    def set_state(self, state: Sensed | None) -> None:
        """It has been given its senses before."""
        self._look = None
        if state is not None:
            _, _, self.aware_at, self.scanned, self.noticed, self._traces, self.events, meters, _, beyond = state
            self.beyond = dict(beyond)
            if self.awareness is not None:
                self.awareness.set_state(meters)
        elif not self.is_as_new:
            self.aware_at, self.scanned, self.noticed, self._traces, self.events, self.beyond = {}, [], [], {}, [], {}
