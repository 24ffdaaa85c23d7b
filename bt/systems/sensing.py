"""Agents look around just before they think."""

import operator
from collections.abc import Sequence
from typing import Any

import numpy as np

from ...common.checks import Bools, Floats, Ints
from ...common.errors import OutwitError
from ..core.bodies import Column
from ..core.entity import Actor, Entity, are_enabled
from ..core.roster import Roster
from . import looking, meters, sightings
from .awareness import Awareness
from .dials import Dials
from .perception import Perception, Sensed
from .senses import DEFAULT_SENSES, Senses, visibility_of
from .thinking import Thinking
from .viewing import Viewing
from .zones import ROW, eye_of, sees_sides

_is_enabled = operator.attrgetter("enabled")
_NO_SHARES = np.empty(0)
# In units of the query budget: for each body in the zones of a look, and for each call of a `visibility`.
_AWARENESS_WORK, _HOOK_WORK = 5, 30


class Sensing:
    name = "sense"

    def __init__(self, roster: Roster, thinking: Thinking) -> None:
        self._roster, self._thinking = roster, thinking
        self.hearing_column = roster.bodies.add_columns(Column("hearing", False), Column("sight_slot", False))
        self._slot_column = self.hearing_column + 1
        """One more than its slot in the sightings, and so 0 if it does not look around."""
        self.perceptions: dict[int, Perception] = {}
        self._viewing, self._dials = Viewing(roster), Dials()
        self._meters: meters.Meters | None = None
        self.sightings = sightings.Sightings()
        self._looking: set[int] = set()
        self._wide: set[int] = set()
        self._hooked: set[int] = set()
        self._yet_to_look: set[int] = set()
        """Awareness starts to build at once, whenever the agent's first turn to think comes."""

    def admit(self, agent: Actor) -> Perception:
        """The agent keeps hold of its perception, so that it can still be asked once it has left."""
        perception = Perception(agent, self._roster, self.sightings)
        if agent.alive:
            self.perceptions[agent.id] = perception
        return perception

    def equip(self, perception: Perception, senses: Senses) -> None:
        if not isinstance(senses, Senses):
            raise OutwitError(f"senses must be bt.Senses(...), not {senses!r:.80}.")
        if senses is DEFAULT_SENSES is perception.senses:
            self._fill_columns(perception)
        else:
            self._dials.equip(perception, senses, self._fit)

    def _fit(self, perception: Perception, senses: Senses) -> None:
        perception.catch_up()
        if senses.memory > perception.senses.memory:
            perception.tidy(self._roster.clock.time)
        perception.senses, agent, is_wide = senses, perception.agent, sees_sides(senses)
        self._stop_looking(agent.id)
        self._fit_awareness(perception, senses.detection is not None and agent.alive)
        eye = eye_of(senses, -1 if perception.awareness is None else perception.awareness.slot)
        perception.eye = eye if is_wide or senses.near or senses.peripheral else None
        if senses.scans and agent.alive:
            looking.compile_kernels()
            sightings.compile_kernel()
            perception.open_eyes()
            self.sightings.tune(perception.slot, eye, senses.memory, senses.longest_reaction > 0)
            self._looking.add(agent.id)
            if is_wide:
                self._wide.add(agent.id)
                looking.compile_sides()
            if senses.visibility is not None:
                self._hooked.add(agent.id)
        elif agent.alive:
            perception.shut_eyes(loses_sight=True)
        self._fill_columns(perception)

    def _fill_columns(self, perception: Perception) -> None:
        if perception.agent.alive:
            body = self._roster.bodies.of[perception.agent.id]
            body.flat[body.at + self.hearing_column] = perception.senses.hearing
            body.flat[body.at + self._slot_column] = perception.slot + 1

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
        if id in self._looking:
            self._looking.remove(id)
            self._wide.discard(id)
            self._hooked.discard(id)

    def step(self, world: Any, dt: float) -> None:
        if self._dials.unreadable:
            self._dials.check()
        if not self._looking or not len(eyes := self._eyes_due(dt)):
            return
        now = float(self._roster.clock.time)
        found, ends, clear = self._viewing.look(eyes, bool(self._wide))
        shares, work = self._ask_the_game(eyes, found, ends, clear) if self._hooked else (_NO_SHARES, 0)
        if self._meters and (len(found) or self._meters.may_have_any):
            self._grow_aware(self._meters, eyes, (found, ends, clear, shares), (now - dt, now))
            work += _AWARENESS_WORK * len(found)
        if work:
            world.systems["query"].charge(work)
        if keen := self.sightings.note(self._roster.bodies.rows, eyes, (found, ends, clear), now):
            for perception in self._owners(eyes[keen]):
                perception.catch_up()

    def _eyes_due(self, dt: float) -> Floats:
        (agents, rows), bodies = self._thinking.due(dt), self._roster.bodies
        if self._yet_to_look:
            ids = sorted(self._yet_to_look.union(agent.id for agent in agents))
            agents, self._yet_to_look = [self.perceptions[id].agent for id in ids], set()
            rows = np.array(list(map(bodies.row_of, ids)), np.intp)
        if not all(map(_is_enabled, agents)):
            self._shut_eyes(agents, self._roster.clock.time - dt)
            rows = rows[are_enabled(agents)]
        slots = bodies.rows[rows, self._slot_column]
        if len(self._looking) < len(self.perceptions):
            rows, slots = rows[slots > 0], slots[slots > 0]
        return self.sightings.eyes(slots.astype(np.intp) - 1, rows)

    def _owners(self, eyes: Floats) -> list[Perception]:
        ids = self._roster.bodies.ids
        return [self.perceptions[ids[int(row)]] for row in eyes[:, ROW].tolist()]

    def _shut_eyes(self, agents: Sequence[Actor], time: float) -> None:
        for agent in agents:
            if not agent.enabled and (awareness := self.perceptions[agent.id].awareness):
                awareness.look_away(time)

    def _ask_the_game(self, eyes: Floats, found: Ints, ends: Ints, clear: Bools) -> tuple[Floats, int]:
        """The visibility of each that is found, and the work. One that has none is no longer clear."""
        roster, shares, (pairs,) = self._roster, np.ones(len(found)), clear.nonzero()
        who = map(self._owners(eyes).__getitem__, (ends.searchsorted(pairs, "right") - 1).tolist())
        whom = [roster.entities[roster.bodies.ids[row]] for row in found[pairs].tolist()]
        cast = roster.next_id, len(roster.entities)
        shares[pairs] = [visibility_of(each.senses, each.agent, other) for each, other in zip(who, whom, strict=True)]
        if cast != (roster.next_id, len(roster.entities)):
            raise OutwitError("A visibility function has added or removed an entity. It may only read the world.")
        clear &= shares > 0
        return shares, _HOOK_WORK * len(pairs)

    def _grow_aware(self, table: meters.Meters, eyes: Floats, view: Any, span: Any) -> None:
        roster, now = self._roster, self._roster.clock.time
        news = table.take_in(roster.bodies.rows, roster.next_id, eyes, view, span)
        entities, is_flat, lookers = roster.entities, roster.space.axes == 2, self._owners(eyes) if news else []
        for k, id, before, after, x, y, z in news:
            target, place = entities.get(int(id)), (x, y) if is_flat else (x, y, z)
            if target is not None and before == after:
                lookers[int(k)].glimpse(target, place, now)
            elif target is not None or id == meters.NO_ONE:
                lookers[int(k)].note((target, place, int(before), int(after)), now)

    def forget(self, entity: Entity) -> None:
        if perception := self.perceptions.pop(entity.id, None):
            self._dials.forget(entity.id)
            self._stop_looking(entity.id)
            perception.shut_eyes(loses_sight=False)
            self._fit_awareness(perception, False)

    def close(self) -> None:
        self._dials.close()
        for perception in self.perceptions.values():
            perception.clear()
        self.perceptions = {}
        self.sightings.clear()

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
