"""What the movement system keeps about an order."""

from dataclasses import dataclass
from typing import Literal

from ...common.checks import Point
from .orders import Order
from .stages import Stage

Manner = Literal["catch", "intercept", "follow"]
"""What to do about a goal that moves: run after it, cut it off, or merely keep up."""

Disc = tuple[float, float, float]
"""x, y and radius."""


@dataclass(eq=False)
class Move:
    order: Order
    planned_for: Point
    """Where the goal was when the route was found."""
    within: float
    partial: bool
    stages: list[Stage]
    """The first is being walked; or, while the agent is at a link or a door, comes next."""
    manner: Manner = "catch"
    lead: Point | None = None
    """Where the route leads instead, to meet a goal that moves."""
    shunned: tuple[tuple[Disc, float | None], ...] = ()
    """Bodies that have blocked its way, with the heights of their floors. Each new route keeps clear of them."""
