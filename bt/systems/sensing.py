"""Agents look around just before they think, and hear what is near."""

import math
from itertools import repeat
from typing import Any

import numpy as np

from ...common.checks import Bools, Ints
from ...common.errors import OutwitError
from ..core.bodies import POSITION, STANCE, Column, X, Y, Z
from ..core.entity import Actor, Entity
from ..core.roster import Roster
from . import looking
from .perception import Perception, Sensed
from .senses import Event, Senses, cone_cosine, minds
from .thinking import Thinking


class Sensing:
    name = "sense"

    def __init__(self, roster: Roster, thinking: Thinking) -> None:
        self._roster, self._thinking = roster, thinking
        self._hearing = roster.bodies.add_columns(Column("hearing", is_saved=False))
        self.perceptions: dict[int, Perception] = {}
        self._lookers: dict[int, tuple[float, ...]] = {}
        self._found, self._lines = np.empty(0, np.int32), np.empty((2, 0, 2))

    def admit(self, agent: Actor) -> Perception:
        """The agent keeps hold of its perception, so that it can still be asked once it has left."""
        perception = Perception(agent, self._roster)
        if agent.alive:
            self.perceptions[agent.id] = perception
        return perception

    def equip(self, perception: Perception, senses: Senses) -> None:
        if not isinstance(senses, Senses):
            raise OutwitError(f"senses must be bt.Senses(...), not {senses!r:.80}.")
        perception.senses, agent = senses, perception.agent
        if not agent.alive:
            return
        body = self._roster.bodies.of[agent.id]
        body.flat[body.at + self._hearing] = senses.hearing
        if senses.scans:
            allies, enemies = (senses.notices in ("all", side) for side in ("allies", "enemies"))
            self._lookers[agent.id] = (float(senses.sight), cone_cosine(senses), float(allies), float(enemies))
            looking.compile_kernels()
        elif self._lookers.pop(agent.id, None):
            perception.scan([], [])

    def hearers(self, noise: Event, radius: float) -> list[Actor]:
        bodies, source = self._roster.bodies, noise.source
        rows, hearing = bodies.rows, bodies.rows[:, self._hearing]
        distances = np.hypot(rows[:, X] - noise.position[0], rows[:, Y] - noise.position[1])
        if len(noise.position) == 3:
            distances = np.hypot(distances, rows[:, Z] - noise.position[2])
        near = [
            self.perceptions[bodies.ids[row]] for row in np.flatnonzero((hearing > 0) & (distances <= radius * hearing))
        ]
        if source is not None:
            near = [each for each in near if each.agent is not source and minds(each.senses, each.agent, source)]
        return [each.agent for each in near]

    def step(self, world: Any, dt: float) -> None:
        if not self._lookers:
            return
        due = [agent.id for agent in self._thinking.due() if agent.id in self._lookers and agent.enabled]
        if not due:
            return
        found, ends = self._see(due)
        seen, traces = [], []
        if len(found):
            roster, rows, ids = self._roster, self._roster.bodies.rows, self._roster.bodies.ids
            seen = list(map(roster.entities.__getitem__, map(ids.__getitem__, found.tolist())))
            places = zip(*[rows[found, column].tolist() for column in POSITION[roster.space.axes]], strict=True)
            traces = list(zip(places, repeat(roster.clock.time), repeat("sighting")))
        for perception, first, last in zip(map(self.perceptions.__getitem__, due), ends, ends[1:], strict=False):
            if first < last or perception.scanned:
                perception.scan(seen[first:last], traces[first:last])

    def forget(self, entity: Entity) -> None:
        self._lookers.pop(entity.id, None)
        self.perceptions.pop(entity.id, None)

    def close(self) -> None:
        for perception in self.perceptions.values():
            perception.clear()
        self.perceptions = {}

    def get_state(self) -> dict[str, Any]:
        return {"agents": [each.get_state() for each in self.perceptions.values() if not each.is_as_new]}

    def set_state(self, state: dict[str, Any]) -> None:
        sensed: dict[int, Sensed] = {each.agent.id: each for each in state["agents"]}
        for id, perception in self.perceptions.items():
            perception.set_state(sensed.get(id))
            self.equip(perception, perception.senses)

    def _see(self, ids: list[int]) -> tuple[Ints, list[int]]:
        """The rows that these agents see, and where those of each agent end."""
        bodies, axes = self._roster.bodies, self._roster.space.axes
        rows, of, width = bodies.rows, bodies.of, len(bodies.columns)
        eyes = np.array([(of[id].at // width, *self._lookers[id]) for id in ids])
        by_x, ends = rows[:, X].argsort(kind="stable"), np.zeros(len(ids) + 1, np.int32)
        while self._lines.shape[2] != axes or not looking.list_in_cones(
            rows, by_x, eyes, self._found, self._lines, ends
        ):
            room = 4 * len(self._found) + 256
            self._found, self._lines = np.empty(room, np.int32), np.empty((2, room, axes))
        if ends[-1]:
            looking.keep_nearest_first(rows, eyes, self._clear(eyes[:, 0], ends), self._found, ends)
        return self._found[: ends[-1]], ends.tolist()

    def _clear(self, lookers: Any, ends: Ints) -> Bools:
        count, sight = ends.item(-1), self._roster.space.sight
        if sight is None:
            return np.ones(count, np.bool_)
        eyes, targets = self._lines[0, :count], self._lines[1, :count]
        clear = sight.clear_lines(eyes, targets)
        if sight.at_height(0.0) is not sight:
            stances = self._roster.bodies.rows[:, STANCE]
            heights = np.where(stances > 0, stances, math.inf)
            lower = np.minimum(heights[lookers.astype(np.intp).repeat(np.diff(ends))], heights[self._found[:count]])
            for height in np.unique(lower[clear & (lower < math.inf)]).tolist():
                low = clear & (lower == height)
                clear[low] = sight.at_height(height).clear_lines(eyes[low], targets[low])
        return clear
