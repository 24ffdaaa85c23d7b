"""Spotting the moment for a move that hits several at once."""

import itertools
import math

from .... import eqs
from ....common.axes import ground_offset
from ....common.checks import number, positive, whole
from ... import Condition, Entity
from .news import Tags, as_tags, nearby
from .result import label


class _Opening(Condition):
    """Tries aiming at each known target within `length`, and keeps the aim that hits most."""

    saved = ()

    def __init__(self, name: str, tags: Tags, length: float, least: int, into: str) -> None:
        super().__init__(name)
        self.tags, self.into = as_tags(tags, f"The tags of {name}"), into
        self.length, self.least = positive(length, f"The range of {name}"), whole(least, f"The least of {name}", 1)

    def holds(self) -> bool:
        agent, sight = self.agent, self.world.sight
        near = nearby(agent, self.tags, self.length)
        if len(near) >= self.least and sight is not None:
            near = list(itertools.compress(near, sight.clear_from(agent.position, self.world.positions_of(near))))
        if len(near) < self.least:
            return False
        up = self.world.navigator.up if self.world.navigator else None
        offsets = [complex(*ground_offset(agent.position, each.position, up)) for each in near]
        hits = [sum(self._hits(offset * _unturn(aim)) for offset in offsets) for aim in offsets]
        best = hits.index(max(hits))
        is_enough = hits[best] >= self.least
        self._record(near, hits, best if is_enough else None)
        if is_enough:
            self.board[self.into] = near[best].position
        return is_enough

    def _hits(self, offset: complex) -> bool:
        """`offset` is how far a target is ahead (real) and to the side (imaginary)."""
        raise NotImplementedError

    def _record(self, near: list[Entity], hits: list[int], chosen: int | None) -> None:
        options = tuple(
            eqs.Option(f"at {label(each, 'target')}", count, (eqs.Term("hits", count, count),), each.position)
            for each, count in zip(near, hits, strict=True)
        )
        reason = f"the best aim hits {max(hits)}, and {self.least} are needed"
        self.agent.decisions[self.name] = eqs.Decision(self.name, options, chosen, reason, "hits")


def _unturn(aim: complex) -> complex:
    return aim.conjugate() / abs(aim) if aim else 1


class LinedUp(_Opening):
    """Succeeds if a charge down a lane, `length` by `width`, would hit `least` targets. Writes the aim to `into`."""

    saved = ()

    def __init__(
        self, tags: Tags, length: float, width: float, least: int = 2, into: str = "aim", name: str = "Lined up"
    ) -> None:
        super().__init__(name, tags, length, least, into)
        self.width = positive(width, f"The width of {name}")

    def _hits(self, offset: complex) -> bool:
        return offset.real >= 0 and abs(offset.imag) <= self.width / 2


class InZone(_Opening):
    """Succeeds if a zone of this `radius`, `angle` radians wide, can hold `least` targets. Writes the aim to `into`."""

    saved = ()

    def __init__(
        self,
        tags: Tags,
        radius: float,
        angle: float = math.tau,
        least: int = 2,
        into: str = "aim",
        name: str = "In zone",
    ) -> None:
        super().__init__(name, tags, radius, least, into)
        self.angle = number(angle, f"The angle of {name}, which is in radians,", 0, math.tau)

    def _hits(self, offset: complex) -> bool:
        return abs(math.atan2(offset.imag, offset.real)) <= self.angle / 2 + 1e-12
