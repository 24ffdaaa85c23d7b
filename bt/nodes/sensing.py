"""Conditions on what the agent senses."""

import math
from dataclasses import dataclass
from typing import Any, ClassVar

from ...common.checks import Point, number
from ...common.errors import OutwitError
from ...common.text import label_of
from ...eqs.parts.contexts import as_group
from ..core.entity import Entity
from ..core.settings import Number, Setting
from ..world import Agent
from .base import Condition

_FORGET_AFTER = Setting(number, "forget_after", 0)


class Sees(Condition):
    """Succeeds while the agent sees a target, and for `forget_after` seconds more.

    Args:
        target: An entity, a point or a group. By default, anyone in `agent.visible`.
        into: A key for where the nearest one was last seen.
        who: A key for that entity.
    """

    saved: ClassVar = {"sees.until": "_until"}

    def __init__(
        self,
        target: Any = None,
        into: str | None = None,
        forget_after: Number = 0.0,
        who: str | None = None,
        name: str | None = None,
    ) -> None:
        super().__init__(name or f"Sees {'anyone' if target is None else label_of(target)}")
        self.target, self.into, self.who = target, into, who
        self.forget_after = _FORGET_AFTER.checked(forget_after)
        self._until = -math.inf

    def holds(self) -> bool:
        seen = self._nearest_seen()
        if seen is None:
            return not self.world.has_reached(self._until)
        self._until = self.world.time + _FORGET_AFTER.now(self.forget_after, self.board)
        if self.into:
            self.board[self.into] = getattr(seen, "position", seen)
        if self.who:
            self.board[self.who] = seen
        return True

    def _nearest_seen(self) -> Any:
        agent = self.agent
        if self.target is None:
            if not agent.senses.scans:
                raise OutwitError(
                    "Sees() without a target needs an agent that looks around: spawn it with senses=bt.Senses(...)."
                )
            return seen[0] if (seen := agent.visible) else None
        found = self.lookup(self.target)
        if isinstance(found, Entity):
            return found if agent.look_for(found) else None
        seen = [
            each
            for each in as_group(found, f"The target of {self.name}")
            if (agent.look_for(each) if isinstance(each, Entity) else agent.can_see(each))
        ]
        return min(seen, key=agent.distance_to) if seen else None


class Noticed(Condition):
    """Succeeds once when events of a kind have arrived, and writes the latest to `into`.

    The built-in kinds are "noise", "damage" and "sighting". An event has a position, so it can be moved to.
    """

    saved = ()
    is_momentary = True

    def __init__(self, kind: str, into: str | None = None, name: str | None = None) -> None:
        super().__init__(name or f"Noticed {kind}")
        self.kind, self.into = kind, into

    def holds(self) -> bool:
        events = self.agent.take_events(self.kind)
        if events and self.into:
            self.board[self.into] = events[-1]
        return bool(events)


@dataclass(frozen=True)
class LastKnown:
    """A target or a query's context: where the agent last sensed the entity under a key, while it remembers."""

    key: str

    @property
    def __name__(self) -> str:
        return f"last known {self.key}"

    def __call__(self, agent: Agent) -> Point | None:
        memory = agent.last_known(agent.board[self.key])
        return memory and memory.position
