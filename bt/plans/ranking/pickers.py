"""The two ways to choose among ranked targets. Each is a query's pick, with a bias that leans on the scores first."""

from dataclasses import dataclass
from typing import Annotated, Any, ClassVar

import numpy as np

from .... import eqs
from ....common.checks import Floats, NonNegative, Range, Share, check_fields
from ... import Entity
from .fighters import foe_of
from .targets import Targets

_DRAW = eqs.WeightedRandom()


@dataclass(frozen=True, kw_only=True)
class Greedy(eqs.Best):
    """Always the best, with a bias to rivals who are rich and weak."""

    rivals: str | None = None
    """The tag of the rivals. Without one there is no bias."""
    bias: NonNegative = 2.0
    """A rival's score is multiplied by 1 + bias x its share of your joint wealth x your share of your joint health."""
    wealth: str = "treasure"
    """The board key that says how rich one is."""

    def __post_init__(self) -> None:
        check_fields(self, "A picker's {}")


@dataclass(frozen=True, kw_only=True)
class Varied(Greedy):
    """Draws among the good targets, by score, and keeps out of fights that are under way.

    Its bias is stronger than `Greedy`'s. Otherwise, with every brawl avoided, it would seem a coward.
    """

    bias: NonNegative = 4.0
    good: Share = 0.5
    """The share of the best score that a target needs to be in the draw."""
    joining: Annotated[float, Range(high=1, above_zero=True)] = 0.1
    """What a fighter's score is multiplied by while it is in a fight with a rival; with no `rivals`, with anyone."""

    is_random: ClassVar[bool] = True
    reason: ClassVar[str] = _DRAW.reason

    def choose(self, scores: Floats, luck: float) -> Any:
        good = (scores >= bar(self, scores.max())).nonzero()[0]
        return good[_DRAW.choose(scores[good], luck)] if scores.max() > 0 else good[:1]


def bar(picker: Greedy, best: float) -> float:
    """The lowest score that may be picked."""
    return picker.good * best if isinstance(picker, Varied) and best > 0 else best


def lean(picker: Greedy, me: Entity, targets: Targets) -> Any:
    """What to multiply the scores of a pool by."""
    factor = 1.0
    if targets.tag == picker.rivals and picker.bias:
        richer = _share(targets[picker.wealth], me.board[picker.wealth])
        weaker = _share(me.board["health"], targets["health"])
        factor = 1 + picker.bias * richer * weaker
    if isinstance(picker, Varied) and (engaged := _engaged(picker, me, targets)):
        return factor * np.where(targets.each(engaged.__contains__), picker.joining, 1.0)
    return factor


def _engaged(picker: Varied, me: Entity, targets: Targets) -> set[Entity]:
    engaged: set[Entity] = set()
    for other in me.world.agents if picker.rivals is None else targets.others(picker.rivals).entities:
        foe = foe_of(other)
        if foe is not None and me is not other and me is not foe:
            engaged.update((other, foe))
    return engaged


def _share(part: Any, rest: Any) -> Floats:
    part, rest = np.maximum(part, 0.0), np.maximum(rest, 0.0)
    return part / np.maximum(part + rest, np.finfo(float).tiny)
