"""Conditions on what the agent senses."""

import math
from typing import Any, ClassVar

from ...common.checks import number
from ...common.errors import OutwitError, unknown
from ...common.text import label_of
from ...eqs.parts.contexts import as_group
from ..core.entity import Entity
from ..core.settings import Number, Setting
from ..world import perception_of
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
        seen = perception_of(self.agent).nearest_noticed() if self.target is None else self._nearest_seen()
        if seen is None:
            if self.target is None and not self.agent.senses.scans:
                raise OutwitError(
                    "Sees() without a target needs an agent that looks around: spawn it with senses=bt.Senses(...)."
                )
            return not self.world.has_reached(self._until)
        self._until = self.world.time + (self.forget_after and _FORGET_AFTER.now(self.forget_after, self.board))
        if self.into:
            self.board[self.into] = getattr(seen, "position", seen)
        if self.who:
            self.board[self.who] = seen
        return True

    def _nearest_seen(self) -> Any:
        agent = self.agent
        found = self.lookup(self.target)
        if isinstance(found, Entity):
            return found if agent.look_for(found) else None
        seen = [
            each
            for each in as_group(found, f"The target of {self.name}")
            if (agent.look_for(each) if isinstance(each, Entity) else agent.can_see(each))
        ]
        return min(seen, key=agent.distance_to) if seen else None


class Aware(Condition):
    """Succeeds while the agent's awareness is at a stage or above it; for the lowest stage, while it is not above.

    Args:
        target: An entity or a group. By default anyone, or a noise that had no source.
        into: A key for where the one that it is most aware of was last seen or heard.
        who: A key for that entity, which is None for a noise with no source.
    """

    saved = ()

    def __init__(
        self, stage: str, target: Any = None, into: str | None = None, who: str | None = None, name: str | None = None
    ) -> None:
        if not isinstance(stage, str):
            raise OutwitError(f'Aware starts with the name of a stage, such as "alert", not {stage!r:.80}.')
        super().__init__(name or f"Is {stage}" + ("" if target is None else f" to {label_of(target)}"))
        self.stage, self.target, self.into, self.who = stage, target, into, who

    def holds(self) -> bool:
        senses = self.agent.senses
        if senses.detection is None:
            raise OutwitError("Aware needs an agent whose awareness builds: give it senses=bt.Senses(detection=...).")
        names = [name for name, _ in senses.stages]
        if self.stage not in names:
            raise unknown(f"{self.agent!r}", "stage", self.stage, names)
        rank, readings = names.index(self.stage), perception_of(self.agent).readings()
        if self.target is not None:
            targets = self._targets()
            readings = [each for each in readings if each.target in targets]
        if rank == 0:
            return not (readings and readings[0].rank)
        if not readings or readings[0].rank < rank:
            return False
        if self.into:
            self.board[self.into] = readings[0].place
        if self.who:
            self.board[self.who] = readings[0].target
        return True

    def _targets(self) -> list[Entity]:
        targets = as_group(self.lookup(self.target), f"The target of {self.name}")
        if not all(isinstance(each, Entity) for each in targets):
            raise OutwitError(f"The target of {self.name} must be an entity or a group of them, not {targets!r:.80}.")
        return targets


class Noticed(Condition):
    """Succeeds once when events of a kind have arrived, and writes the latest to `into`.

    The built-in kinds are "noise", "damage", "sighting", "stage_up" and "stage_down". An event has a position, so
    it can be moved to.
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
