"""Agents look around just before they think."""

import struct
from collections.abc import Sequence
from typing import Any

import numpy as np

from ...common.checks import Bools, Floats, Ints
from ...common.errors import OutwitError
from ..core.bodies import Column
from ..core.entity import Actor, Entity
from ..core.roster import Roster
from . import looking, meters
from .awareness import Awareness
from .dials import Dials
from .perception import Look, Perception, Sensed
from .senses import DEFAULT_SENSES, Senses, visibility_of
from .thinking import Thinking
from .viewing import Viewing
from .zones import EYE_WIDTH, ROW, eye_of, sees_sides

_pack = struct.Struct(f"{EYE_WIDTH}d").pack
_NO_SHARES = np.empty(0)
# In units of the query budget: for each body in the zones of a look, and for each call of a `visibility`.
_AWARENESS_WORK, _HOOK_WORK = 5, 30


class Sensing:
    name = "sense"

    def __init__(self, roster: Roster, thinking: Thinking) -> None:
        self._roster, self._thinking = roster, thinking
        self.hearing_column = roster.bodies.add_columns(Column("hearing", is_saved=False))
        self.perceptions: dict[int, Perception] = {}
        self._viewing, self._dials = Viewing(roster), Dials()
        self._meters: meters.Meters | None = None
        self._eyes: dict[int, bytes] = {}
        """Of those who look around, packed, since joining bytes is the quickest way to an array."""
        self._wide: set[int] = set()
        self._hooked: set[int] = set()
        self._yet_to_look: set[int] = set()
        """Awareness starts to build at once, whenever the agent's first turn to think comes."""
        self._ids, self._ids_as_of = np.empty(0, np.int64), (0, 0)

    def admit(self, agent: Actor) -> Perception:
        """The agent keeps hold of its perception, so that it can still be asked once it has left."""
        perception = Perception(agent, self._roster)
        if agent.alive:
            self.perceptions[agent.id] = perception
        return perception

    def equip(self, perception: Perception, senses: Senses) -> None:
        if not isinstance(senses, Senses):
            raise OutwitError(f"senses must be bt.Senses(...), not {senses!r:.80}.")
        if senses is DEFAULT_SENSES is perception.senses:
            self._fit_ears(perception)
        else:
            self._dials.equip(perception, senses, self._fit)

    def _fit(self, perception: Perception, senses: Senses) -> None:
        perception.senses, id, is_wide = senses, perception.agent.id, sees_sides(senses)
        self._stop_looking(id)
        self._fit_ears(perception)
        self._fit_awareness(perception, senses.detection is not None and perception.agent.alive)
        slot = -1 if perception.awareness is None else perception.awareness.slot
        perception.eye = eye_of(senses, slot) if is_wide or senses.near or senses.peripheral else None
        if senses.scans and perception.agent.alive:
            self._eyes[id] = _pack(*(perception.eye or eye_of(senses, slot)))
            looking.compile_kernels()
            if is_wide:
                self._wide.add(id)
                looking.compile_sides()
            if senses.visibility is not None:
                self._hooked.add(id)
        elif perception.scanned and perception.agent.alive:
            perception.scan([], None, 0)

    def _fit_ears(self, perception: Perception) -> None:
        if perception.agent.alive:
            body = self._roster.bodies.of[perception.agent.id]
            body.flat[body.at + self.hearing_column] = perception.senses.hearing

    def _fit_awareness(self, perception: Perception, is_wanted: bool) -> None:
        if is_wanted:
            if perception.awareness is None:
                meters.compile_kernel()
                self._meters = self._meters or meters.Meters()
                perception.awareness = Awareness(self._meters, self._roster)
                self._yet_to_look.add(perception.agent.id)
            perception.awareness.tune(perception.senses)
        elif perception.awareness is not None:
            perception.awareness.close()
            perception.awareness = None
            self._yet_to_look.discard(perception.agent.id)

    def _stop_looking(self, id: int) -> None:
        if self._eyes.pop(id, None):
            self._wide.discard(id)
            self._hooked.discard(id)

    def step(self, world: Any, dt: float) -> None:
        if self._dials.unreadable:
            self._dials.check()
        if not self._eyes:
            return
        agents, now = self._thinking.due(dt), self._roster.clock.time
        if self._yet_to_look:
            ids = sorted(self._yet_to_look.union(agent.id for agent in agents))
            agents, self._yet_to_look = [self.perceptions[id].agent for id in ids], set()
        due = [agent.id for agent in agents if agent.id in self._eyes and agent.enabled]
        if self._meters and len(due) < min(len(agents), len(self._eyes)):
            self._shut_eyes(agents, now - dt)
        if not due:
            return
        bodies, lookers = self._roster.bodies, list(map(self.perceptions.__getitem__, due))
        eyes = np.ndarray((len(due), EYE_WIDTH), np.float64, bytearray().join(map(self._eyes.__getitem__, due)))
        of, width = bodies.of, len(bodies.columns)
        eyes[:, ROW] = [of[id].at // width for id in due]
        found, ends, clear = self._viewing.look(eyes, bool(self._wide))
        shares, work = self._ask_the_game(lookers, found, ends, clear) if self._hooked else (_NO_SHARES, 0)
        if self._meters and (len(found) or self._meters.may_have_any):
            self._grow_aware(self._meters, lookers, eyes, (found, ends, clear, shares), (float(now - dt), float(now)))
            work += _AWARENESS_WORK * len(found)
        if work:
            world.systems["query"].charge(work)
        self._hand_out(lookers, eyes, found, ends, clear)

    def _hand_out(self, lookers: list[Perception], eyes: Floats, found: Ints, ends: Ints, clear: Bools) -> None:
        roster, seen, look = self._roster, [], None
        if len(found):
            places = np.empty(3 * len(found))
            count = looking.keep_nearest_first(roster.bodies.rows, eyes, clear, found, ends, places)
            seen = list(map(roster.entities.__getitem__, map(roster.bodies.ids.__getitem__, found[:count].tolist())))
            look = Look(roster.clock.time, places.data, roster.space.axes)
        lasts = ends.tolist()
        for perception, first, last in zip(lookers, lasts, lasts[1:], strict=False):
            if first < last or perception.scanned:
                perception.scan(seen[first:last], look, first)

    def _shut_eyes(self, agents: Sequence[Actor], time: float) -> None:
        for agent in agents:
            if not agent.enabled and (awareness := self.perceptions[agent.id].awareness):
                awareness.look_away(time)

    def _ask_the_game(self, lookers: list[Perception], found: Ints, ends: Ints, clear: Bools) -> tuple[Floats, int]:
        """The visibility of each that is found, and the work. One that has none is no longer clear."""
        roster, shares, (pairs,) = self._roster, np.ones(len(found)), clear.nonzero()
        who = map(lookers.__getitem__, (ends.searchsorted(pairs, "right") - 1).tolist())
        whom = [roster.entities[roster.bodies.ids[row]] for row in found[pairs].tolist()]
        cast = roster.next_id, len(roster.entities)
        shares[pairs] = [visibility_of(each.senses, each.agent, other) for each, other in zip(who, whom, strict=True)]
        if cast != (roster.next_id, len(roster.entities)):
            raise OutwitError("A visibility function has added or removed an entity. It may only read the world.")
        clear &= shares > 0
        return shares, _HOOK_WORK * len(pairs)

    def _grow_aware(self, table: meters.Meters, lookers: list[Perception], eyes: Floats, view: Any, span: Any) -> None:
        roster, now = self._roster, self._roster.clock.time
        if self._ids_as_of != (cast := (roster.next_id, len(roster.entities))):
            self._ids, self._ids_as_of = np.array(roster.bodies.ids, np.int64), cast
        news = table.take_in(roster.bodies.rows, self._ids, roster.next_id, eyes, view, span)
        entities, is_flat = roster.entities, roster.space.axes == 2
        for k, id, before, after, x, y, z in news:
            target, place = entities.get(int(id)), (x, y) if is_flat else (x, y, z)
            if target is not None and before == after:
                lookers[int(k)].traces[target] = place, now, "glimpse"
            elif target is not None or id == meters.NO_ONE:
                lookers[int(k)].note((target, place, int(before), int(after)), now)

    def forget(self, entity: Entity) -> None:
        if perception := self.perceptions.pop(entity.id, None):
            self._dials.forget(entity.id)
            self._stop_looking(entity.id)
            self._fit_awareness(perception, False)

    def close(self) -> None:
        self._dials.close()
        for perception in self.perceptions.values():
            perception.clear()
        self.perceptions = {}

    def get_state(self) -> dict[str, Any]:
        sensing = (each for each in self.perceptions.items() if not each[1].is_as_new)
        return {"agents": [each.get_state(id in self._yet_to_look) for id, each in sensing]}

    def set_state(self, state: dict[str, Any]) -> None:
        sensed: dict[int, Sensed] = {each.agent.id: each for each in state["agents"]}
        for id, perception in self.perceptions.items():
            own = sensed.get(id)
            if own is None or own.senses.dials:
                self.equip(perception, DEFAULT_SENSES if own is None else own.senses)
            else:
                self._dials.forget(id)
                self._fit(perception, own.senses)
            perception.set_state(own)
        self._yet_to_look = {id for id in self._yet_to_look if sensed[id].has_yet_to_look}
        self._ids_as_of = (0, 0)
