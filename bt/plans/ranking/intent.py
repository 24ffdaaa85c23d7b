"""The agent's present plan, on its board for all to see: `plan`, `target` and `planned_at`."""

import math
from collections.abc import Sequence
from typing import ClassVar

from py_trees.behaviour import Behaviour
from py_trees.common import Status

from ....common.checks import finite
from ... import Composite, Entity


class Planner(Composite):
    """A node whose children are plans, one running at a time. All of an agent's planners share one pace of change."""

    saved: ClassVar = {"planner.since": "_since"}

    def __init__(self, name: str, children: Sequence[Behaviour], commit: float) -> None:
        super().__init__(name, children)
        self.commit = finite(commit, "commit", 0)
        self._since: float | None = None
        """When this node's plan began; None while it has none."""

    def terminate(self, new_status: Status) -> None:
        self._drop()

    def _may_change(self) -> bool:
        return self.world.has_reached(self.agent.board.get("planned_at", -math.inf) + self.commit)

    def _owns_the_board(self) -> bool:
        return self._since is not None and self.agent.board.get("planned_at") == self._since

    def _adopt(self, plan: str, target: Entity | None, child: Behaviour) -> None:
        self._drop()
        self._since, self.current_child = self.world.time, child
        self.agent.board.update(plan=plan, target=target, planned_at=self._since)

    def _drop(self) -> None:
        if self.current_child is not None and self.current_child.status is not Status.INVALID:
            self.current_child.stop(Status.INVALID)
        # py_trees starts the new branch before it stops the old one, so only the plan's owner may clear it.
        if self._owns_the_board():
            self.agent.board.update(plan=None, target=None)
        self._since = self.current_child = None
