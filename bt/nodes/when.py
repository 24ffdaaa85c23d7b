"""A branch behind a condition."""

from collections import abc
from typing import Any, ClassVar, Literal

from py_trees import composites
from py_trees.behaviour import Behaviour
from py_trees.common import Status

from ...common.checks import one_of
from ...common.errors import OutwitError
from ..trees.patience import has_asked, only_waits, withdraw
from ..trees.ticking import FAILURE, INVALID, RUNNING, SUCCESS
from .base import Condition, If, Node, may_start
from .composites import Composite
from .decorators import Decorator


class When(Composite):
    """Enters a branch only if a condition succeeds, and can abort when the condition changes.

    The condition is a node, or a function of the node. `abort` is one of:
        "self": the branch stops as soon as the condition fails.
        "lower": a later, running branch of the parent selector stops when the condition becomes true.
        "both", or "none".
    A condition that holds for only a moment, such as `Noticed`, never stops its own branch. A `Cooldown` or
    `RunLimit` at the start of the branch counts as part of the condition for "lower".
    A selector without memory retries its earlier branches on every tick anyway.
    """

    saved: ClassVar = {"when.held": "_held"}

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
        if self.children[0].status is RUNNING and has_asked(self.children[0]):
            # It asked while a lower branch ran, which may be long ago.
            self.children[0].stop(INVALID)

    def update(self) -> Status:
        test, child = self.children
        is_inside = self.status is RUNNING and self.current_child is not test
        if self._primed:
            # The condition has just been ticked, and may have used up the event that made it true.
            self._primed = False
        elif not is_inside or self.abort in ("self", "both"):
            self._held = self.run(test) is SUCCESS
            is_undecided = not self._held and only_waits(test, SUCCESS)
            if is_undecided and is_inside:
                self._held = True
            elif not (self._held or (is_inside and _is_momentary(test))):
                if child.status is not INVALID:
                    child.stop(INVALID)
                self.current_child = test
                return RUNNING if is_undecided else FAILURE
        self.current_child = child
        status = self.run(child)
        if status is FAILURE and not may_start(child):
            self._held = False
        if status is not RUNNING and has_asked(test):
            withdraw(test)
        return status

    def _interrupts(self) -> bool:
        """Only a change counts. Otherwise a branch that fails would restart the lower one on every tick."""
        if self.abort not in ("lower", "both"):
            return False
        test, child = self.children
        outcome, held = self.run(test), self._held
        if not only_waits(test, SUCCESS):
            self._held = outcome is SUCCESS and may_start(child)
        self._primed = self._held and not held
        return self._primed


def _is_momentary(test: Behaviour) -> bool:
    """Whether a condition cannot hold on two ticks without two events."""
    if isinstance(test, Condition):
        return test.is_momentary
    if isinstance(test, composites.Selector):
        return all(map(_is_momentary, test.children))
    return isinstance(test, composites.Sequence | Decorator) and any(map(_is_momentary, test.children))
