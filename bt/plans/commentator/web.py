"""What has been discovered in one game: places, items and actions, how they depend on each other, and their ranks."""

import bisect
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from ....common.checks import one_of
from ....common.errors import OutwitError, unknown

Kind: TypeAlias = Literal["place", "item", "action"]


@dataclass
class Topic:
    kind: Kind
    order: int
    """How many were discovered before it. This breaks ties in rank."""
    needs: tuple[str, ...] = ()
    """An action needs all of these."""
    gives: str | None = None
    """The place or item that an action leads to."""
    ways: list[str] = field(default_factory=list)
    """A place or item needs any one of these actions."""


@dataclass
class Web:
    importances: dict[str, float]
    """From -1 to 1. Names that are not yet discovered may be here, but take no part until they are."""
    topics: dict[str, Topic] = field(default_factory=dict)
    ranked: list[str] = field(default_factory=list)
    """The discovered names, the most important first."""
    place: str | None = None
    held: list[str] = field(default_factory=list)
    reached: set[str] = field(default_factory=set)
    """Whatever has been visited, held or done."""
    stalled: set[str] = field(default_factory=set)
    """Actions that were not on offer although their known needs were met."""

    def add(self, name: str, kind: Kind, needs: Iterable[str] | None, gives: str | None) -> None:
        """Add a topic, or put what is now known of it in place of what was."""
        check_name(name)
        one_of(kind, f'The kind of "{name}"', ("place", "item", "action"))
        if kind != "action" and (needs or gives):
            raise OutwitError(f'The {kind} "{name}" cannot need or give anything. Discover an action that gives it.')
        if needs is not None:
            needs = (needs,) if isinstance(needs, str) else tuple(dict.fromkeys(needs))
            for need in needs:
                self.topic(need)
        if gives is not None and self.topic(gives).kind == "action":
            raise OutwitError(f'"{name}" must give a place or an item. List it in the needs of "{gives}" instead.')

        if name not in self.topics:
            self.topics[name] = Topic(kind, len(self.topics))
            bisect.insort(self.ranked, name, key=self.rank_key)
        topic = self.topic(name, kind)
        if needs is not None and needs != topic.needs:
            topic.needs = needs
            self.stalled.discard(name)
        if gives is not None and gives != topic.gives:
            if topic.gives is not None:
                self.topics[topic.gives].ways.remove(name)
            topic.gives = gives
            self.topics[gives].ways.append(name)

    def topic(self, name: str, kind: Kind | None = None) -> Topic:
        if not isinstance(name, str) or name not in self.topics:
            raise unknown("The commentator", "discovery", name, self.topics)
        topic = self.topics[name]
        if kind not in (None, topic.kind):
            raise OutwitError(f'"{name}" is among the {topic.kind}s, not the {kind}s. Give each thing its own name.')
        return topic

    def importance(self, name: str) -> float:
        return self.importances.get(name, 0.0)

    def set_importance(self, name: str, value: float) -> None:
        """Move one topic to its new rank, and leave the others where they are."""
        del self.ranked[bisect.bisect_left(self.ranked, self.rank_key(name), key=self.rank_key)]
        self.importances[name] = value
        bisect.insort(self.ranked, name, key=self.rank_key)

    def rank_key(self, name: str) -> tuple[float, int]:
        return -self.importance(name), self.topics[name].order

    def worth(self, action: str) -> float:
        """An action's importance together with that of what it gives, from -1 to 1."""
        gives = self.topics[action].gives
        return max(-1.0, min(1.0, self.importance(action) + (self.importance(gives) if gives else 0.0)))

    def is_met(self, name: str) -> bool:
        """Whether the player is at a place, holds an item, or has done an action."""
        match self.topics[name].kind:
            case "place":
                return name == self.place
            case "item":
                return name in self.held
            case "action":
                return name in self.reached

    def meet(self, name: str) -> None:
        kind = self.topics[name].kind
        if kind == "place":
            self.place = name
        elif kind == "item" and name not in self.held:
            self.held.append(name)
        if name not in self.reached:
            self.reached.add(name)
            # Anything new may be what a stalled action was waiting for.
            self.stalled.clear()

    @property
    def goal(self) -> str | None:
        return self.ranked[0] if self.ranked and self.importance(self.ranked[0]) > 0 else None

    @property
    def progress(self) -> float:
        if self.goal is None:
            return 0.0
        if self.goal in self.reached:
            return 1.0
        needs = self.topics[self.goal].needs
        return (1 + sum(map(self.is_met, needs))) / (2 + len(needs))


def check_name(name: object) -> str:
    if not isinstance(name, str) or not name.strip():
        raise OutwitError(f"The name of a place, item or action must be some text, not {name!r:.80}.")
    return name
