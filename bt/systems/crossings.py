"""Agents at links and doors: the world takes them through, unless the game or their tree takes over."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Literal

from ...common.checks import Point
from ...eqs.level.doors import DOOR
from ..core.clock import TOLERANCE
from ..core.entity import Entity

TELEPORTER = "teleporter"
"""The kind of link on which an agent stays where it is until the time is up."""


@dataclass(eq=False)
class Crossing:
    """An agent on a link, or at a door that it is opening. It goes on even if the move is cancelled."""

    agent: Any
    kind: str
    name: str
    start: Point
    end: Point
    seconds_left: float
    """Of the time that the world would take."""
    status: Literal["crossing", "done", "failed"] = "crossing"

    def finish(self) -> None:
        """Say that the agent is across, or the door open. The next step puts it at `end`, and its move goes on."""
        if self.status == "crossing":
            self.status = "done"

    def fail(self) -> None:
        """The next step puts the agent back at `start`, and its move ends as "stuck"."""
        if self.status == "crossing":
            self.status = "failed"


@dataclass(eq=False)
class Takeover:
    """While it is active, the world leaves an agent's crossings with this name or kind to its tree."""

    agent: Any
    label: str
    is_active: bool = True

    def cancel(self) -> None:
        self.is_active = False


class Crossings:
    def __init__(self) -> None:
        self.of: dict[int, Crossing] = {}
        self.takeovers: dict[int, list[Takeover]] = {}
        self.callbacks: dict[str, Callable[[Crossing], object]] = {}
        """By name or kind. They are the game's, so forks and saves leave them out."""
        self._announced: set[Crossing] = set()

    def on_links(self) -> list[int]:
        """Those who are off the ground, and in no one's way."""
        return [id for id, crossing in self.of.items() if crossing.kind != DOOR and crossing.agent.alive]

    def at_doors(self) -> list[Crossing]:
        return [crossing for crossing in self.of.values() if crossing.kind == DOOR]

    def take_over(self, takeover: Takeover) -> None:
        kept = [each for each in self.takeovers.get(takeover.agent.id, ()) if each.is_active]
        self.takeovers[takeover.agent.id] = [*kept, takeover]

    def announce(self, crossing: Crossing) -> bool:
        """Whether it is left to the tree or to the game, whose callback gets it once."""
        labels = crossing.name, crossing.kind
        if any(each.is_active and each.label in labels for each in self.takeovers.get(crossing.agent.id, ())):
            return True
        callback = self.callbacks.get(crossing.name) or self.callbacks.get(crossing.kind)
        if callback and crossing not in self._announced:
            self._announced.add(crossing)
            callback(crossing)
        return callback is not None

    def step(self, dt: float) -> Iterator[Crossing]:
        """Yields each that ends, with its agent in place, before the next one's callback can raise."""
        for crossing in list(self.of.values()):
            if crossing.status == "crossing" and crossing.agent.alive and not self.announce(crossing):
                _carry(crossing, dt)
            if crossing.status != "crossing" and crossing.agent.alive:
                del self.of[crossing.agent.id]
                self._announced.discard(crossing)
                if crossing.kind != DOOR:
                    crossing.agent.position = crossing.end if crossing.status == "done" else crossing.start
                yield crossing

    def forget(self, entity: Entity) -> None:
        self.takeovers.pop(entity.id, None)
        if not entity.alive and (crossing := self.of.pop(entity.id, None)):
            crossing.fail()
            self._announced.discard(crossing)

    def get_state(self) -> dict[str, Any]:
        takeovers = [
            each for of_one in self.takeovers.values() for each in of_one if each.is_active and each.agent.alive
        ]
        return {"crossings": [each for each in self.of.values() if each.agent.alive], "takeovers": takeovers}

    def set_state(self, state: dict[str, Any]) -> None:
        self.of, self.takeovers = {each.agent.id: each for each in state["crossings"]}, {}
        for takeover in state["takeovers"]:
            self.take_over(takeover)


def _carry(crossing: Crossing, dt: float) -> None:
    if crossing.seconds_left <= dt + TOLERANCE:
        crossing.seconds_left, crossing.status = 0.0, "done"
        return
    if crossing.kind not in (DOOR, TELEPORTER) and crossing.seconds_left < math.inf:
        share, agent = dt / crossing.seconds_left, crossing.agent
        agent.position = [
            here + (there - here) * share for here, there in zip(agent.position, crossing.end, strict=True)
        ]
    crossing.seconds_left -= dt
