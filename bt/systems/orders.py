"""A move, as whoever ordered it holds it."""

from dataclasses import dataclass
from typing import Any, Literal

from ...common.checks import Point, as_position


@dataclass(eq=False)
class Order:
    """One move. Only its holder can cancel it, so an old branch that stops late cannot halt a new one."""

    agent: Any
    goal: Point
    status: Literal["moving", "arrived", "no path", "stuck", "cancelled"] = "moving"
    complete: bool = True
    """False if it only leads as near to the goal as it can, or there is no path."""

    def retarget(self, goal: Any) -> None:
        """Head for a goal that has moved."""
        self.goal = as_position(goal, "A goal", len(self.goal))
        if self.status == "moving":
            self._movement.goal_moved(self)

    def cancel(self) -> None:
        if self.status == "moving":
            self._movement.end(self, "cancelled")

    @property
    def waypoints(self) -> list[Point]:
        """The rest of the path."""
        return self._movement.waypoints(self) if self.status == "moving" else []

    @property
    def _movement(self) -> Any:
        return self.agent.world.systems["move"]
