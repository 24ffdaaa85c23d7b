"""Agents look around just before they think."""

import math
from itertools import repeat
from typing import TYPE_CHECKING, Any

import numpy as np

from ...common.checks import Floats, Ints
from ...common.errors import OutwitError
from ...common.jit import kernel
from ...eqs.level.kernels.predicates import norm
from ..bodies import HEADING, HEARING, NO_TEAM, TEAM, WIDTH, X, Y
from ..entity import Agent, Entity
from ..perception import Senses, cone_cosine
from .steering import Layers, clear_of_walls, edges_of
from .thinking import due_agents

if TYPE_CHECKING:
    from ..world import World


class Sensing:
    name = "sense"

    def __init__(self) -> None:
        self._lookers: dict[int, tuple[float, ...]] = {}
        self._room = 256

    def equip(self, agent: Agent, senses: Senses) -> None:
        if not isinstance(senses, Senses):
            raise OutwitError(f"senses must be bt.Senses(...), not {senses!r:.80}.")
        agent._perception.senses = senses
        agent._bodies.flat[agent._at + HEARING] = senses.hearing
        if senses.scans and agent.alive:
            allies, enemies = (senses.notices in ("all", side) for side in ("allies", "enemies"))
            self._lookers[agent.id] = (float(senses.sight), cone_cosine(senses), float(allies), float(enemies))
            self.prepare(agent.world)
        elif self._lookers.pop(agent.id, None):
            agent._perception.scan(agent, [], [])

    def prepare(self, world: "World") -> None:
        """Compile the kernel before a frame needs it."""
        if self._lookers and not _look.signatures:  # pyright: ignore[reportFunctionMemberAccess]
            self._see(world, [])

    def step(self, world: "World", dt: float) -> None:
        if not self._lookers:
            return
        now, owners = world.time, world._bodies.owners
        due = [agent for agent in due_agents(world) if agent.id in self._lookers and agent.enabled]
        rows, ends = self._see(world, due)
        seen, table = [owners[row] for row in rows.tolist()], world._bodies.rows
        traces = list(
            zip(
                zip(table[rows, X].tolist(), table[rows, Y].tolist(), strict=True),
                repeat(now),
                repeat("sighting"),
            )
        )
        for agent, first, last in zip(due, ends, ends[1:], strict=False):
            if first < last or agent._perception.scanned:
                agent._perception.scan(agent, seen[first:last], traces[first:last])

    def _see(self, world: "World", agents: list[Agent]) -> tuple[Ints, list[int]]:
        rows, walls = world._bodies.rows, edges_of(world.level, "sight")
        eyes = np.array([(agent._at // WIDTH, *self._lookers[agent.id]) for agent in agents]).reshape(-1, 5)
        by_x, ends = rows[:, X].argsort(kind="stable"), np.zeros(len(agents) + 1, np.int32)
        while not _look(rows, by_x, eyes, *walls, found := np.empty(self._room, np.int32), ends):
            self._room *= 4
        return found[: ends[-1]], ends.tolist()

    def forget(self, entity: Entity) -> None:
        self._lookers.pop(entity.id, None)

    def get_state(self) -> dict[int, tuple[float, ...]]:
        return self._lookers

    def set_state(self, state: dict[int, tuple[float, ...]]) -> None:
        self._lookers = state


@kernel
def _look(rows: Floats, by_x: Any, eyes: Floats, walls: Layers, layers: int, found: Ints, ends: Ints) -> bool:
    """List the rows in view of each eye, nearest first. False if out of room.

    An eye is (row, range, cone cosine, whether it notices allies, whether it notices enemies).
    """
    count = 0
    for k in range(len(eyes)):
        me, reach = rows[int(eyes[k, 0])], eyes[k, 1]
        x, y, ahead_x, ahead_y = me[X], me[Y], math.cos(me[HEADING]), math.sin(me[HEADING])
        low, high = 0, len(rows)
        while low < high:
            middle = (low + high) // 2
            low, high = (middle + 1, high) if rows[by_x[middle], X] - x < -reach else (low, middle)
        for place in range(low, len(rows)):
            other = by_x[place]
            dx, dy = rows[other, X] - x, rows[other, Y] - y
            if dx > reach:
                break
            allied = me[TEAM] != NO_TEAM and me[TEAM] == rows[other, TEAM]
            if abs(dy) > reach or other == eyes[k, 0] or not eyes[k, 3 if allied else 4]:
                continue
            distance = norm(dx, dy)
            in_cone = distance <= reach and dx * ahead_x + dy * ahead_y >= distance * eyes[k, 2]
            if in_cone and clear_of_walls(walls, layers, x, y, rows[other, X], rows[other, Y]):
                if count == len(found):
                    return False
                slot = count
                while slot > ends[k] and norm(rows[found[slot - 1], X] - x, rows[found[slot - 1], Y] - y) > distance:
                    found[slot] = found[slot - 1]
                    slot -= 1
                found[slot] = other
                count += 1
        ends[k + 1] = count
    return True
