"""Who walks, and the way that they take."""

import functools
import itertools
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Self

from ...common.checks import Point, finite, number
from ...common.errors import OutwitError


@dataclass(frozen=True, slots=True)
class Walker:
    """All that a navigator is told about whoever is asking. Equal walkers get equal answers."""

    radius: float = 0.0
    """How far it must stay from walls."""
    costs: Mapping[str, float] = field(default_factory=dict, hash=False)
    """Its own cost for an area or a link, by name or kind. `inf` forbids it."""
    keys: frozenset[str] = frozenset()
    """For locked doors."""

    @classmethod
    def of(cls, radius: float = 0.0, costs: Mapping[str, float] | None = None, keys: Iterable[str] = ()) -> Self:
        """From a caller's values, which are checked and copied."""
        if not (costs is None or isinstance(costs, Mapping)):
            raise OutwitError(f'costs= maps names to costs, as in {{"mud": 1}}, and cannot be {costs!r:.80}.')
        own = {name: number(cost, f'The cost of "{name}"', 0) for name, cost in (costs or {}).items()}
        held = list(keys) if isinstance(keys, Iterable) and not isinstance(keys, str) else [keys]
        if not all(isinstance(key, str) for key in held):
            raise OutwitError(f'keys= takes the names of keys, as in ["brass"], not {keys!r:.80}.')
        return cls(finite(radius, "radius", 0), own, frozenset(held))


plain_walker = functools.lru_cache(maxsize=256)(Walker.of)
"""One that has only a radius."""


@dataclass(frozen=True, slots=True)
class Leg:
    """A stretch of a path that is not plain walking: a ladder, a jump, a teleporter, a door to open."""

    start: int
    """The leg leads from this one of the path's points to the next. At a "door", the walker stops there."""
    kind: str
    name: str = ""
    seconds: float | None = None
    """How long it takes. By default, as long as walking its cost would."""
    cost: float | None = None
    """By default, its straight length."""


@dataclass(frozen=True, init=False)
class Path:
    """A way between two points."""

    points: tuple[Point, ...]
    """The start, each corner on the way, and the goal."""
    length: float
    """By default, that of the straight lines between the points."""
    cost: float
    """By default, the length."""
    complete: bool
    """False if it only leads as near to the goal as it can."""
    legs: tuple[Leg, ...]
    """In order. Every other stretch is walked."""

    def __init__(
        self,
        points: tuple[Point, ...],
        length: float | None = None,
        cost: float | None = None,
        complete: bool = True,
        legs: tuple[Leg, ...] = (),
    ) -> None:
        if length is None:
            length = math.fsum(itertools.starmap(math.dist, itertools.pairwise(points)))
        # A frozen class's own way of setting its fields would take a tenth of the time of a short search.
        own = self.__dict__
        own["points"], own["length"], own["cost"] = points, length, length if cost is None else cost
        own["complete"], own["legs"] = complete, legs

    @property
    def links(self) -> tuple[str, ...]:
        """The names of the links that it takes, in order."""
        return tuple(leg.name for leg in self.legs if leg.kind != "door")

    @property
    def doors(self) -> tuple[str, ...]:
        """The names of the doors that are shut on it, in order."""
        return tuple(leg.name for leg in self.legs if leg.kind == "door")
