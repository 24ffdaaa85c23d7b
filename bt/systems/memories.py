"""What one agent has sensed: whom it has noticed, where it last sensed each, and the events that have reached it."""

import math
from collections.abc import Container

from ...common.checks import Point
from ..core.clock import TOLERANCE
from ..core.entity import Entity
from ..core.roster import Roster
from .senses import DEFAULT_SENSES, Event, Memory, reaction_time
from .sightings import SERIAL, SINCE, TAKEN, UNTIL, WHO, Sightings

LastSensed = tuple[Point, float, str]
"""Where, when and how."""

_MOST_EVENTS = 256


class Memories:
    """Whatever reads or writes its fields calls `catch_up` first."""

    __slots__ = (
        *("_in_view", "_roster", "_sightings", "_unnoticed"),
        *("aware_at", "beyond", "events", "senses", "slot", "traces"),
    )

    def __init__(self, roster: Roster, sightings: Sightings) -> None:
        self._roster, self._sightings = roster, sightings
        self.clear()

    def clear(self) -> None:
        self.senses = DEFAULT_SENSES
        self.slot = -1
        """In the sightings, while it looks around."""
        self._in_view: dict[int, Entity] = {}
        self._unnoticed: Container[int] = ()
        """By id: those that its latest look found, nearest first, and those of them that it has not reacted to."""
        self.aware_at: dict[Entity, float] = {}
        """For each entity in view, when the agent has reacted to it; -inf once it has."""
        self.traces: dict[Entity, LastSensed] = {}
        self.beyond: dict[Entity, float] = {}
        """For each whose latest noise came round a corner, how much further off that may have been made."""
        self.events: list[tuple[float, Event]] = []

    def noticed(self) -> list[Entity]:
        """The living, nearest first."""
        ids, entities = self._in_view if self.slot < 0 else self._sightings.in_view(self.slot), self._roster.entities
        return [entities[id] for id in ids if id in entities and id not in self._unnoticed]

    def nearest_noticed(self) -> Entity | None:
        if self.slot >= 0 and not self._unnoticed:
            if (id := self._sightings.nearest[self.slot]) < 0:
                return None
            if (entity := self._roster.entities.get(id)) is not None:
                return entity
        return next(iter(self.noticed()), None)

    def catch_up(self) -> None:
        """Take in its sightings. It comes to the same whether that is done after every look or seldom."""
        if self.slot < 0 or not (taken := self._sightings.take(self.slot)):
            return
        (sightings, over), known, unnoticed = taken, self._in_view, set()
        for _, number in sorted([(max(each[SERIAL], TAKEN), number) for number, each in enumerate(sightings)]):
            sighting = sightings[number]
            id = int(sighting[WHO])
            if sighting[SERIAL] > TAKEN and (new := self._roster.entities.get(id) or self._sightings.departed(id)):
                known[id] = new
                self._react(new, *self._moment(sighting, SINCE))
            if (entity := known.get(id)) is None:
                continue
            if sighting[SERIAL] != TAKEN and not self.behold(entity, *self._moment(sighting, UNTIL)):
                unnoticed.add(id)
            if number < over:
                self.aware_at.pop(entity, None)
        self._in_view = {id: known[id] for each in sightings[over:] if (id := int(each[WHO])) in known}
        self._unnoticed = unnoticed or ()
        self._sightings.set_reacting(self.slot, bool(unnoticed))

    def _moment(self, sighting: list[float], column: int) -> tuple[Point, float]:
        return tuple(sighting[column + 1 : column + 1 + self._roster.space.axes]), sighting[column]

    def _react(self, entity: Entity, position: Point, now: float) -> bool:
        """To one who is in view. Returns whether its reaction time is over."""
        aware_at = self.aware_at.get(entity)
        if aware_at == -math.inf:
            return True
        if aware_at is None:
            aware_at = now + reaction_time(self.senses, self._roster.rng)
        if now + TOLERANCE < aware_at:
            self.aware_at[entity] = aware_at
            return False
        self.aware_at[entity] = -math.inf
        self._take_in(Event("sighting", now, position, entity), now)
        return True

    def behold(self, entity: Entity, position: Point, now: float) -> bool:
        """As `_react`, and from then on it knows where the entity is."""
        if has_reacted := self._react(entity, position, now):
            self.traces[entity] = (position, now, "sighting")
        return has_reacted

    def miss(self, entity: Entity) -> None:
        """It has looked for an entity in vain. If its next look around finds that one, it has to react afresh."""
        if self.aware_at.pop(entity, None) is not None and entity.id in self._in_view:
            self._sightings.set_reacting(self.slot, True)

    def open_eyes(self) -> None:
        if self.slot < 0:
            self.slot = self._sightings.open()

    def shut_eyes(self, loses_sight: bool) -> None:
        """One who has left the world does not lose sight, and can still be asked what it saw last."""
        if self.slot >= 0:
            self.catch_up()
            self._sightings.close(self.slot)
            self.slot = -1
        if loses_sight:
            for entity in self._in_view.values():
                self.aware_at.pop(entity, None)
            self._in_view, self._unnoticed = {}, ()

    def receive(self, event: Event, now: float) -> bool:
        """Returns whether it is the latest news of its source."""
        self.catch_up()
        return self._take_in(event, now)

    def _take_in(self, event: Event, now: float) -> bool:
        self._keep(event, now)
        if event.source is None or event.time < self.traces.get(event.source, (0, -math.inf))[1]:
            return False
        self.traces[event.source] = (event.position, event.time, event.kind)
        if len(self.traces) % 16 == 0:
            self.tidy(now)
        return True

    def _keep(self, event: Event, now: float) -> None:
        events, oldest = self.events, now - self.senses.memory
        while events and (events[0][0] < oldest or len(events) >= _MOST_EVENTS):
            del events[0]
        events.append((now, event))

    def tidy(self, now: float) -> None:
        """Drop what has faded."""
        oldest = now - self.senses.memory
        self.traces = {entity: trace for entity, trace in self.traces.items() if trace[1] > oldest}
        self.beyond = {entity: length for entity, length in self.beyond.items() if entity in self.traces}
        self.aware_at = {entity: time for entity, time in self.aware_at.items() if entity.alive}
        self.events = [each for each in self.events if each[0] >= oldest]

    def take(self, kind: str, now: float) -> list[Event]:
        # Sightings matter to another kind of event only if there are enough of them to crowd it out.
        if self.slot >= 0 and (
            kind == "sighting" or len(self.events) + self._sightings.count(self.slot) > _MOST_EVENTS
        ):
            self.catch_up()
        taken = [(time, event) for time, event in self.events if event.kind == kind]
        if taken:
            self.events = [each for each in self.events if each[1].kind != kind]
        return [event for time, event in taken if time >= now - self.senses.memory]

    def drop_events(self, kinds: Container[str], before: float) -> None:
        if "sighting" in kinds:
            self.catch_up()
        self.events = [
            (arrived, event) for arrived, event in self.events if arrived >= before or event.kind not in kinds
        ]

    def recall(self, entity: Entity, now: float) -> Memory | None:
        self.catch_up()
        if entity not in self.traces:
            return None
        position, time, sense = self.traces[entity]
        strength = 1 - (now - time) / self.senses.memory
        return Memory(entity, position, now - time, strength, sense) if strength > TOLERANCE else None

    def recall_all(self, now: float) -> list[Memory]:
        """The freshest first, and of those that are as fresh, the entity that has been in the world longest."""
        self.catch_up()
        found = (self.recall(entity, now) for entity in self.traces)
        return sorted(filter(None, found), key=lambda memory: (memory.age, memory.entity.id))

    def view(self) -> tuple[list[Entity], list[Entity]]:
        """Those that its latest look found, and those of them that it has reacted to."""
        return list(self._in_view.values()), [each for id, each in self._in_view.items() if id not in self._unnoticed]

    def set_view(self, in_view: list[Entity], noticed: list[Entity]) -> None:
        self._in_view = {each.id: each for each in in_view}
        self._unnoticed = self._in_view.keys() - {each.id for each in noticed} or ()
        if self.slot >= 0:
            self._sightings.put(self.slot, list(self._in_view))
            self._sightings.set_reacting(self.slot, bool(in_view))
