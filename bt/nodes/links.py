"""Taking over at a link or a door, in a tree."""

from typing import ClassVar

from py_trees.behaviour import Behaviour
from py_trees.common import Status

from ...common.errors import OutwitError
from ..systems.crossings import Crossing, Takeover
from ..trees.ticking import FAILURE, INVALID, RUNNING, SUCCESS
from ..world import engine_of
from .composites import Composite


class OnLink(Composite):
    """Runs `child`. When that brings the agent to a link or door with this name or kind, `action` takes it across.

    When `action` succeeds, the agent is put at the far end, or the door opens, and the move goes on. When it fails,
    so does the move. If this node is interrupted, the world takes the agent the rest of the way.

    Args:
        into: The key under which `action` finds the `Crossing`.
    """

    saved: ClassVar = {"link.takeover": "_takeover"}

    def __init__(
        self, label: str, action: Behaviour, child: Behaviour, into: str = "link", name: str | None = None
    ) -> None:
        if not isinstance(label, str):
            raise OutwitError(f'OnLink starts with the name or kind of a link, such as "ladder", not {label!r:.80}.')
        super().__init__(name or f"On {label}", [action, child])
        self.label, self.into = label, into
        self._takeover: Takeover | None = None

    def update(self) -> Status:
        if self._takeover is None or not self._takeover.is_active:
            self._takeover = Takeover(self.agent, self.label)
            engine_of(self.world).movement.crossings.take_over(self._takeover)
        action, child = self.children
        if crossing := self._crossing():
            if action.status is RUNNING and self.board.get(self.into) is not crossing:
                action.stop(INVALID)  # The game has ended the last one, and this one began on the same step.
            self.current_child, self.board[self.into] = action, crossing
            status = self.run(action)
            if status is SUCCESS:
                crossing.finish()
            elif status is FAILURE:
                crossing.fail()
            return RUNNING
        if action.status is RUNNING:
            action.stop(INVALID)
        self.current_child = child
        return self.run(child)

    def terminate(self, new_status: Status) -> None:
        if self._takeover is not None:
            self._takeover.cancel()
            self._takeover = None

    def _crossing(self) -> Crossing | None:
        found = self.world.crossing_of(self.agent)
        return found if found and found.status == "crossing" and self.label in (found.name, found.kind) else None
