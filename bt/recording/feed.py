"""A world's frames as messages, for a page that watches it run."""

from collections.abc import Iterable

from ...eqs import Explainable
from ..core.entity import Entity
from ..world import World
from .decisions import describe_decision
from .file import Frame
from .frames import FrameMaker, without_collections
from .queries import QueryPacker


class Feed:
    """It works only when asked for a frame, which must be between steps or from a system."""

    def __init__(self, world: World, decisions_of: Iterable[Entity] | Entity | None = ()) -> None:
        self._frames = FrameMaker(world, decisions_of)
        self._has_begun = False

    def keep_decisions_of(self, agents: Iterable[Entity] | Entity | None) -> None:
        """None stands for all. The next frame has the latest decisions of those who were not kept before."""
        self._frames.choices.keep_to(agents)

    @without_collections()
    def frame(self, in_full: bool = False) -> bytes:
        """What has changed since the last one. A page can begin from one `in_full`, as the first always is."""
        in_full, self._has_begun = in_full or not self._has_begun, True
        frame = self._frames.frame(in_full, repeats_decisions=in_full)
        if in_full:
            frame.facts["header"] = self._frames.header
        return b"".join(frame.parts())


def decision_message(choice: Explainable) -> bytes:
    """A decision that is no part of the game, such as that of a query which is only tried."""
    packer = QueryPacker()
    decisions = describe_decision(None, "tried", choice, packer)
    return b"".join(Frame({"decisions": decisions}, packer.take()).parts())
