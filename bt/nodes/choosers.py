"""Selectors that order their children by chance or by utility."""

from collections import abc
from typing import ClassVar, NamedTuple

from py_trees.behaviour import Behaviour
from py_trees.common import Status

from ...common.chance import weighted_shuffle
from ...common.checks import finite, positive
from ...common.errors import listing
from ...eqs import Decision, Option, Param, Term
from ..core.settings import Number, Setting
from ..trees.ticking import FAILURE, RUNNING
from .base import Node
from .composites import Composite

_MARGIN = Setting(finite, "margin", 0)


def _weight_of(child: Behaviour) -> Setting:
    return Setting(positive, f"The weight of {child.name}")


class WeightedSelector(Composite):
    """A selector with memory that draws its order each time it starts. Heavier children tend to come first."""

    saved: ClassVar = {"selector.untried": "_untried"}

    def __init__(self, name: str, options: abc.Iterable[tuple[Behaviour, Number]]) -> None:
        pairs = list(options)
        super().__init__(name, [child for child, _ in pairs])
        self._weights = {child: _weight_of(child).checked(weight) for child, weight in pairs}
        self._untried: list[Behaviour] = []

    def initialise(self) -> None:
        self._untried = weighted_shuffle(self.children, self._current_weight, self.world.rng)

    def _current_weight(self, child: Behaviour) -> float:
        weight = self._weights.get(child, 1.0)
        return _weight_of(child).now(weight, self.board) if isinstance(weight, Param) else weight

    def update(self) -> Status:
        untried = [child for child in self._untried if child in self.children]
        status = self.try_in_order(untried)
        self._untried = untried[untried.index(self.current_child) :] if status is RUNNING else []  # pyright: ignore
        return status


class ShuffledSelector(WeightedSelector):
    """A selector with memory that shuffles its children each time it starts."""

    saved = ()

    def __init__(self, name: str, children: abc.Sequence[Behaviour]) -> None:
        super().__init__(name, ((child, 1.0) for child in children))


class UtilitySelector(Composite):
    """Ticks the child with the highest utility, and the next best if that one fails.

    Each utility is a function of this node, read on every tick. The running child keeps its place until
    another beats it by more than `margin`.
    """

    def __init__(
        self,
        name: str,
        options: abc.Iterable[tuple[Behaviour, abc.Callable[[Node], float]]],
        margin: Number = 0.0,
    ) -> None:
        self._utilities = dict(options)
        super().__init__(name, list(self._utilities))
        self.margin = _MARGIN.checked(margin)
        self._scores: dict[Behaviour, float] = {}

    def update(self) -> Status:
        """A child that was added later has no utility, and counts as zero."""
        before = self._scores, self.current_child, self.status
        self._scores = scores = {
            child: finite(utility(self), f"The utility of {child.name}")
            if (utility := self._utilities.get(child))
            else 0.0
            for child in self.children
        }
        holder = self.current_child if self.status is RUNNING else None
        margin = _MARGIN.now(self.margin, self.board)
        ranked = sorted(scores, key=lambda c: (-scores[c] - margin * (c is holder), c is not holder))
        status = self.try_in_order(ranked)
        if before != (scores, self.current_child, status) or self.name not in self.agent.decisions:
            self.agent.decisions[self.name] = self._weighing(status)
        return status

    def explain(self) -> Decision:
        """The utilities of the last tick. `agent.decisions` has them too, under this node's name."""
        return self._weighing(self.status).explain()

    def _weighing(self, status: Status) -> "_Weighing":
        failed = [child for child in self._scores if child.status is FAILURE]
        return _Weighing(self.name, self._scores, failed, None if status is FAILURE else self.current_child)


class _Weighing(NamedTuple):
    """One tick of a `UtilitySelector`, which works out its reasons only when asked."""

    name: str
    scores: dict[Behaviour, float]
    failed: list[Behaviour]
    chosen: Behaviour | None

    def explain(self) -> Decision:
        name, scores, failed, chosen = self
        options = tuple(Option(child.name, score, (Term("utility", score, score),)) for child, score in scores.items())
        if chosen is None or chosen not in scores:
            return Decision(name, options, None, "no child could run", "utility")
        better = [child for child in scores if scores[child] > scores[chosen]]
        if not better:
            reason = "has the highest utility"
        elif all(child in failed for child in better):
            reason = f"is next, since the better ones failed: {listing(child.name for child in better)}"
        else:
            reason = "is within the margin, and keeps its place"
        return Decision(name, options, list(scores).index(chosen), f"{chosen.name} {reason}", "utility")
