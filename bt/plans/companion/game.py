"""What the companion needs to know about your game."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from ....common.checks import Point
from ....eqs import Level
from .regions import Region


class Act(NamedTuple):
    """An action at an exact spot."""

    action: str
    spot: Point


class Game(ABC):
    """Subclass it in your rules, or in an adapter around them. An actor is the player's or a companion's name."""

    bounds: tuple[float, float, float, float]
    """The map, as (x0, y0, x1, y1)."""
    actions: Sequence[str]
    level: Level | None = None
    """For spot queries that look at walls."""
    queue_work: float = 0
    """What a copy, or one step of it, takes from the `query_budget` of the world that a companion lives in."""

    @abstractmethod
    def features(self) -> Mapping[str, float]:
        """The numbers that the player's choices may depend on, always under the same names."""

    @abstractmethod
    def is_possible(self, actor: str, action: str, spot: Point) -> bool:
        """Whether the actor could start this now, if it were free. Where the player is at work, that is helping."""

    @abstractmethod
    def perform(self, actor: str, action: str, spot: Point) -> None:
        """Start an action that is possible."""

    @abstractmethod
    def doing(self, actor: str) -> Act | None:
        """The action that the actor has started and not yet finished."""

    @abstractmethod
    def advance(self, dt: float) -> None:
        """Let seconds pass, in which actors finish what they began and start nothing. Called only on copies."""

    @abstractmethod
    def score(self) -> float:
        """How well things stand for the player. Higher is better."""

    @abstractmethod
    def copy(self, seed: int) -> "Game":
        """An independent copy, whose random draws from here on come from `seed`."""

    def spots(self, action: str, region: Region) -> Iterable[Point]:
        """Where in a region an action might be done. By default, at the centres of a 3 x 3 grid."""
        x0, y0, x1, y1 = region
        return [(x0 + (x1 - x0) * i / 6, y0 + (y1 - y0) * j / 6) for j in (1, 3, 5) for i in (1, 3, 5)]

    def regions_to_try(self, actor: str, action: str) -> Iterable[Region]:
        """Where a companion considers an action now, besides where the player has done it. By default, nowhere."""
        return ()

    def contexts(self, actor: str) -> Mapping[str, Any]:
        """What the names in your spot queries stand for."""
        return {}

    def resources(self) -> Mapping[str, float]:
        """What the player and companions share. Needed only for a reserve."""
        return {}

    def cost(self, action: str, spot: Point) -> Mapping[str, float]:
        """What an action would spend. Needed only for a reserve."""
        return {}

    def get_state(self) -> Any:
        """The game as plain data. Without it, a save or a fork forgets a decision that is half made."""
        return None

    def set_state(self, state: Any) -> None:
        raise NotImplementedError(f"{type(self).__name__} has get_state, so it must define set_state too.")

    def on_party_step(self, world: Any, actors: tuple[str, ...], dt: float) -> None:  # noqa: B027
        """Called on the live game at each step of its party, and with a `dt` of 0 when an actor joins."""

    def close(self) -> None:  # noqa: B027
        """Called on a copy when its simulation is over."""
