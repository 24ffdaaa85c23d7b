"""The two ways to choose among ranked targets. Each leans on the scores with a bias, and then picks."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from .... import eqs
from ....common.checks import Floats, finite, number, positive
from ....eqs.picks import Pick
from ...entity import Entity
from .fighters import foe_of
from .targets import Targets


@dataclass(frozen=True, kw_only=True)
class Greedy:
    """Always the best, with a bias to rivals who are rich and weak."""

    rivals: str | None = None
    """The tag of the rivals. Without one there is no bias."""
    bias: float = 2.0
    """A rival's score is multiplied by 1 + bias x its share of your joint wealth x your share of your joint health."""
    wealth: str = "treasure"
    """The board key that says how rich one is."""

    _pick: ClassVar[Pick] = eqs.Best()

    def __post_init__(self) -> None:
        finite(self.bias, "A picker's bias", 0)

    def _lean(self, me: Entity, targets: Targets) -> Any:
        """What to multiply the scores of a pool by."""
        if targets.tag != self.rivals or not self.bias:
            return 1.0
        richer = _share(targets[self.wealth], me.board[self.wealth])
        weaker = _share(me.board["health"], targets["health"])
        return 1 + self.bias * richer * weaker

    def _bar(self, best: float) -> float:
        """The lowest score that may be picked."""
        return best

    def _luck(self, me: Entity) -> float:
        return me.world.rng.random() if self._pick._random else 0.0


@dataclass(frozen=True, kw_only=True)
class Varied(Greedy):
    """Draws among the good targets, by score, and keeps out of fights that are under way.

    Its bias is stronger than `Greedy`'s. Otherwise, with every brawl avoided, it would seem a coward.
    """

    bias: float = 4.0
    good: float = 0.5
    """The share of the best score that a target needs to be in the draw."""
    joining: float = 0.1
    """What a fighter's score is multiplied by while it is in a fight with a rival; with no `rivals`, with anyone."""

    _pick: ClassVar[Pick] = eqs.WeightedRandom()

    def __post_init__(self) -> None:
        super().__post_init__()
        number(self.good, "A picker's good", 0, 1)
        number(positive(self.joining, "A picker's joining"), "A picker's joining", 0, 1)

    def _lean(self, me: Entity, targets: Targets) -> Any:
        engaged: set[Entity] = set()
        for other in me.world.agents if self.rivals is None else targets.others(self.rivals).entities:
            foe = foe_of(other)
            if foe is not None and me is not other and me is not foe:
                engaged.update((other, foe))
        lean = super()._lean(me, targets)
        return lean * np.where(targets.each(engaged.__contains__), self.joining, 1.0) if engaged else lean

    def _bar(self, best: float) -> float:
        return self.good * best if best > 0 else best


def _share(part: Any, rest: Any) -> Floats:
    part, rest = np.maximum(part, 0.0), np.maximum(rest, 0.0)
    return part / np.maximum(part + rest, np.finfo(float).tiny)
