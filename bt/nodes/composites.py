"""Nodes that choose among children."""

from collections import abc
from typing import Any, Literal

from py_trees import composites
from py_trees.behaviour import Behaviour
from py_trees.common import ParallelPolicy, Status

from ...common.checks import finite, one_of, positive
from ...common.errors import OutwitError
from ...eqs import Decision, Option, Term
from ..trees import running
from ..trees.children import Children
from ..trees.running import FAILURE, INVALID, RUNNING
from .base import Branch, If, Node

_Nodes = abc.Sequence[Behaviour]


def _start(node: Any, name: str, children: _Nodes | None) -> None:
    Node.__init__(node, name)
    node.children, node.current_child = Children(children or ()), None
    for child in node.children:
        if getattr(child, "parent", node) is not None:
            # py_trees' own check words the error.
            composites.Composite.add_child(node, child)
        child.parent = node


def _checked(memory: bool) -> bool:
    if isinstance(memory, list | tuple):
        raise OutwitError("The second argument is memory, not the children. Write memory=False, children=[...].")
    return memory


class Sequence(Node, composites.Sequence):
    """Ticks its children in order until one does not succeed. With `memory`, it resumes a running one."""

    saved = ()

    def __init__(self, name: str, memory: bool, children: _Nodes | None = None) -> None:
        _start(self, name, children)
        self.memory = _checked(memory)


class Selector(Node, composites.Selector):
    """Ticks its children in order until one does not fail. With `memory`, it resumes a running one."""

    saved = ()

    def __init__(self, name: str, memory: bool, children: _Nodes | None = None) -> None:
        _start(self, name, children)
        self.memory = _checked(memory)

    @running.same_as(running.run_selector)
    def tick(self) -> abc.Iterator[Behaviour]:
        if self.memory and self.status is RUNNING:
            running.resume_selector(self)
        yield from super().tick()


class Parallel(Node, composites.Parallel):
    """Ticks all its children. It fails when one fails, and succeeds when "all" or "any" have succeeded."""

    saved = ()

    def __init__(
        self, name: str, policy: Literal["all", "any"] | ParallelPolicy.Base, children: _Nodes | None = None
    ) -> None:
        _start(self, name, children)
        if isinstance(policy, str):
            policies = {"all": ParallelPolicy.SuccessOnAll, "any": ParallelPolicy.SuccessOnOne}
            policy = policies[one_of(policy, "policy", policies)]()
        self.policy = policy

    # The policy is checked on every tick anyway.
    setup = Behaviour.setup


class _Chooser(Branch, composites.Composite):
    def __init__(self, name: str, children: _Nodes) -> None:
        _start(self, name, children)

    def _try_in_order(self, children: abc.Iterable[Behaviour]) -> Status:
        before, status = self.current_child, FAILURE
        for child in children:
            self.current_child, status = child, self.run(child)
            if status is not FAILURE:
                break
        if before is not None and before is not self.current_child and before.status is RUNNING:
            before.stop(INVALID)
        return status


class WeightedSelector(_Chooser):
    """A selector with memory that draws its order each time it starts. Heavier children tend to come first."""

    saved = ("_untried",)

    def __init__(self, name: str, options: abc.Iterable[tuple[Behaviour, float]]) -> None:
        pairs = list(options)
        super().__init__(name, [child for child, _ in pairs])
        self._weights = {child: positive(weight, f"The weight of {child.name}") for child, weight in pairs}
        self._untried: list[Behaviour] = []

    def initialise(self) -> None:
        # Sorting exponential waits, each divided by its weight, is drawing without replacement.
        waits = {child: self.world.rng.exponential() / self._weights.get(child, 1.0) for child in self.children}
        self._untried = sorted(waits, key=waits.__getitem__)

    def update(self) -> Status:
        untried = [child for child in self._untried if child in self.children]
        status = self._try_in_order(untried)
        self._untried = untried[untried.index(self.current_child) :] if status is RUNNING else []  # pyright: ignore
        return status


class ShuffledSelector(WeightedSelector):
    """A selector with memory that shuffles its children each time it starts."""

    saved = ()

    def __init__(self, name: str, children: _Nodes) -> None:
        super().__init__(name, ((child, 1.0) for child in children))


class UtilitySelector(_Chooser):
    """Ticks the child with the highest utility, and the next best if that one fails.

    Each utility is a function of this node, read on every tick. The running child keeps its place until
    another beats it by more than `margin`.
    """

    def __init__(
        self,
        name: str,
        options: abc.Iterable[tuple[Behaviour, abc.Callable[[Node], float]]],
        margin: float = 0.0,
    ) -> None:
        self._utilities = dict(options)
        super().__init__(name, list(self._utilities))
        self.margin = finite(margin, "margin", 0)
        self._scores: dict[Behaviour, float] = {}

    def update(self) -> Status:
        """A child that was added later has no utility, and counts as zero."""
        self._scores = scores = {
            child: finite(utility(self), f"The utility of {child.name}")
            if (utility := self._utilities.get(child))
            else 0.0
            for child in self.children
        }
        holder = self.current_child if self.status is RUNNING else None
        ranked = sorted(scores, key=lambda c: (-scores[c] - self.margin * (c is holder), c is not holder))
        return self._try_in_order(ranked)

    def explain(self) -> Decision:
        """The utilities of the last tick."""
        children = list(self._scores)
        options = tuple(Option(c.name, score, (Term("utility", score, score),)) for c, score in self._scores.items())
        if self.current_child not in children or self.status is FAILURE:
            return Decision(self.name, options, None, "no child could run")
        chosen = self.current_child
        assert chosen is not None
        best = self._scores[chosen] == max(self._scores.values())
        reason = "has the highest utility" if best else "is within the margin, or the better ones failed"
        return Decision(self.name, options, children.index(chosen), f"{chosen.name} {reason}")


class When(_Chooser):
    """Enters a branch only if a condition succeeds, and can abort when the condition changes.

    The condition is a node, or a function of the node. `abort` is one of:
        "self": the branch stops as soon as the condition fails.
        "lower": a later, running branch of the parent selector stops when the condition becomes true.
        "both", or "none".
    A selector without memory retries its earlier branches on every tick anyway.
    """

    saved = ("_held",)

    def __init__(
        self,
        condition: Behaviour | abc.Callable[[Node], Any],
        child: Behaviour,
        abort: Literal["none", "self", "lower", "both"] = "both",
        name: str | None = None,
    ) -> None:
        test = condition if isinstance(condition, Behaviour) else If(condition)
        super().__init__(name or f"When {test.name.removeprefix('If ')}", [test, child])
        self.abort = one_of(abort, "abort", ("none", "self", "lower", "both"))
        self._held = self._primed = False

    def initialise(self) -> None:
        if self.abort in ("lower", "both") and type(self.parent) is composites.Selector and self.parent.memory:
            raise OutwitError(f"{self.name} can abort lower branches of a bt.Selector only. Use one as its parent.")

    def update(self) -> Status:
        test, child = self.children
        if self._primed:
            # The condition has just been ticked, and may have used up the event that made it true.
            self._primed = False
        elif self.status is not RUNNING or self.abort in ("self", "both"):
            self._held = self.run(test) is running.SUCCESS
            if not self._held:
                if child.status is not INVALID:
                    child.stop(INVALID)
                self.current_child = test
                return FAILURE
        self.current_child = child
        return self.run(child)

    def _interrupts(self) -> bool:
        """Only a change counts. Otherwise a branch that fails would restart the lower one on every tick."""
        if self.abort not in ("lower", "both"):
            return False
        held, self._held = self._held, self.run(self.children[0]) is running.SUCCESS
        self._primed = self._held and not held
        return self._primed
