"""How well an agent senses, and what it gets from that."""

import math
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np

from ...common.checks import Point, finite, number, one_of, positive
from ..core.entity import Entity

Notices = Literal["enemies", "allies", "all", "none"]


@dataclass(frozen=True, kw_only=True)
class Senses:
    sight: float = math.inf
    """How far the agent sees."""
    fov: float = math.tau
    """The full width of its sight cone, in radians."""
    hearing: float = 1.0
    """It hears a noise within the noise's radius times this."""
    notices: Notices = "enemies"
    """Whom it watches and listens for. Allies share its team; with no team, everyone is an enemy."""
    scans: bool = True
    """Whether it looks around each time it thinks. If not, it sees only what `Sees` nodes name."""
    memory: float = 10.0
    """Seconds until a last known position has faded and an event has gone stale."""
    reaction: float | tuple[float, float] = 0.0
    """Seconds from an event or a sighting until the agent knows of it. A pair is a range to draw from."""

    def __post_init__(self) -> None:
        number(self.sight, "sight", 0)
        number(self.fov, "fov, which is in radians,", 0, math.tau)
        finite(self.hearing, "hearing", 0)
        one_of(self.notices, "notices", ("enemies", "allies", "all", "none"))
        positive(self.memory, "memory")
        low, high = _reaction_range(self)
        finite(high, "The longest reaction", finite(low, "reaction", 0))

    @property
    def longest_reaction(self) -> float:
        return _reaction_range(self)[1]

    def __deepcopy__(self, memo: Any) -> "Senses":
        return self


class Event(NamedTuple):
    """News for an agent."""

    kind: str
    """ "noise", "damage", "sighting", or one of your own."""
    time: float
    """When it happened, which is before it arrived."""
    position: Point
    source: Entity | None = None
    data: Any = None
    """For damage, the amount."""


class Memory(NamedTuple):
    entity: Entity
    position: Point
    age: float
    strength: float
    """1 when fresh, falling evenly to 0."""
    sense: str
    """The kind of event that it came from."""


def _reaction_range(senses: Senses) -> tuple[float, float]:
    reaction = senses.reaction
    return reaction if isinstance(reaction, tuple | list) else (reaction, reaction)


def reaction_time(senses: Senses, rng: np.random.Generator) -> float:
    """People mostly react quickly and now and then slowly, so draws lean to the short end."""
    low, high = _reaction_range(senses)
    return low if low == high else rng.triangular(low, low + (high - low) / 4, high)


def minds(senses: Senses, agent: Entity, other: Entity) -> bool:
    allied = agent.team is not None and agent.team == other.team
    return senses.notices in ("all", "allies" if allied else "enemies")


def cone_cosine(senses: Senses) -> float:
    """The least cosine between heading and target, with the cone's edges counted in."""
    return math.cos(senses.fov / 2) - 1e-12


DEFAULT_SENSES = Senses(scans=False)
