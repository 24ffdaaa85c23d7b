"""One agent's senses: what they let it see now, and how aware it is."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from ...common.checks import Point
from ...common.errors import OutwitError
from ...eqs import Sight
from ..core.bodies import STANCE
from ..core.entity import Actor, Entity, body_of, stance_of
from ..core.roster import Roster
from .awareness import Awareness, Change, Meter, Reading
from .memories import LastSensed, Memories
from .senses import DEFAULT_SENSES, Event, Senses, minds, visibility_of
from .sightings import Sightings
from .zones import IS_WIDE, cone_cosine, strength, to_side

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


class Perception(Memories):
    __slots__ = ("_body", "agent", "awareness", "eye")

    def __init__(self, agent: Actor, roster: Roster, sightings: Sightings) -> None:
        super().__init__(roster, sightings)
        self.agent, self._body = agent, body_of(agent)

    def clear(self) -> None:
        super().clear()
        self.eye: tuple[float, ...] | None = None
        """Its zones, if they are more than a cone."""
        self.awareness: Awareness | None = None
        """With a `detection`."""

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
        self.catch_up()
        position = entity.position
        if self.eye is None and self.senses.visibility is None and self.awareness is None:
            is_seen = entity.alive and self.in_view(position, stance_of(entity))
        else:
            is_sure = self.awareness is None or self._in_view.get(entity.id) is entity or not self._is_target(entity)
            is_seen = is_sure and entity.alive and self.has_in_view(entity)
        if is_seen:
            return self.behold(entity, position, self._roster.clock.time)
        self.miss(entity)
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
            self.catch_up()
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
        self.catch_up()
        is_seen = target.alive and self.aware_at.get(target) == -math.inf
        return (1.0, len(self.senses.stages) - 1) if is_seen else (0.0, 0)

    def glimpse(self, entity: Entity, place: Point, now: float) -> None:
        self.catch_up()
        self.traces[entity] = place, now, "glimpse"

    def be_told(self, event: Event, now: float, beyond: float = 0.0) -> None:
        """Take in an event that has come from the world."""
        self.catch_up()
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

    def note(self, change: Change, now: float) -> None:
        """One event for each stage on the way, so that a long step skips none."""
        self.catch_up()
        target, place, before, after = change
        kind, step = ("stage_up", 1) if after > before else ("stage_down", -1)
        for rank in range(before + step, after + step, step):
            self._keep(Event(kind, now, place, target, self.senses.stages[rank][0]), now)
        if before == 0 and len(self.traces) % 16 == 15:
            # Those who are only ever glimpsed must not pile up.
            self.tidy(now)

    @property
    def is_as_new(self) -> bool:
        return self.senses is DEFAULT_SENSES and not (self.aware_at or self.traces or self.events)

    def get_state(self, has_yet_to_look: bool) -> Sensed:
        self.catch_up()
        sensed = self.aware_at, *self.view(), self.traces, self.events
        meters = self.awareness.get_state() if self.awareness else ()
        return Sensed(self.agent, self.senses, *sensed, meters, has_yet_to_look, tuple(self.beyond.items()))

    def set_state(self, state: Sensed | None) -> None:
        """It has been given its senses before."""
        if state is not None:
            _, _, self.aware_at, in_view, noticed, self.traces, self.events, meters, _, beyond = state
            self.beyond = dict(beyond)
            self.set_view(in_view, noticed)
            if self.awareness is not None:
                self.awareness.set_state(meters)
        elif not self.is_as_new:
            self.aware_at, self.traces, self.events, self.beyond = {}, {}, [], {}
