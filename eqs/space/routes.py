"""Who walks, and the way that they take."""

import itertools
import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from ...common.checks import Point


@dataclass(frozen=True, slots=True)
class Walker:
    """All that a navigator is told about whoever is asking. Equal walkers get equal answers."""

    radius: float = 0.0
    """How far it must stay from walls."""
    costs: Mapping[str, float] = field(default_factory=dict, hash=False)
    """Its own cost for an area or a link, by name. `inf` forbids it."""


@dataclass(frozen=True, slots=True)
class Leg:
    """A stretch of a path that is not plain walking: a ladder, a jump, a teleporter."""

    start: int
    """The leg leads from this one of the path's points to the next."""
    kind: str
    name: str = ""


@dataclass(frozen=True, slots=True)
class Path:
    """A way between two points."""

    points: tuple[Point, ...]
    """The start, each corner on the way, and the goal."""
    length: Any = None
    """By default, that of the straight lines between the points."""
    cost: Any = None
    """By default, the length."""
    complete: bool = True
    """False if it only leads as near to the goal as it can."""
    legs: tuple[Leg, ...] = ()
    """In order. Every other stretch is walked."""

    def __post_init__(self) -> None:
        if self.length is None:
            object.__setattr__(self, "length", math.fsum(itertools.starmap(math.dist, itertools.pairwise(self.points))))
        if self.cost is None:
            object.__setattr__(self, "cost", self.length)

    @property
    def links(self) -> tuple[str, ...]:
        """The names of its `legs`, in order."""
        return tuple(leg.name for leg in self.legs)
