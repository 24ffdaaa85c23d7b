"""A path as the stretches that are walked, each up to a link, a door or the goal."""

import math
from typing import NamedTuple

from ...common.checks import Point
from ...eqs import Path
from ...eqs.level.doors import DOOR


class Passage(NamedTuple):
    """A link or a door."""

    kind: str
    name: str
    end: Point
    seconds: float | None
    cost: float


class Stage(NamedTuple):
    waypoints: list[Point]
    passage: Passage | None
    """What comes after the last waypoint; None at the goal."""


def stages_of(path: Path) -> list[Stage]:
    points, stages, first = list(path.points), [], 1
    for leg in path.legs:
        is_door, here = leg.kind == DOOR, points[leg.start]
        after = leg.start if is_door else leg.start + 1
        cost = math.dist(here, points[after]) if leg.cost is None else leg.cost
        passage = Passage(leg.kind, leg.name, points[after], leg.seconds, cost)
        stages.append(Stage(points[first : leg.start + 1] or [here], passage))
        # A door is opened from a little way off, so its own point is still to be walked to.
        first = after if is_door else after + 1
    stages.append(Stage(points[first:] or points[-1:], None))
    return stages
