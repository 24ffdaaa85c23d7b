"""Knowing that a tick would change nothing, without the tick.

A tree may rest while all that a tick would run is plain composites and built-in nodes that wait. A game's own nodes
may do anything, so they are always ticked, and so are its subclasses of ours.

A class takes part by defining `_rest(rest)` itself. That notes in `rest` what the running node waits for, and returns
the child that it passes its ticks on to, or itself if none, or None if it has work to do.
"""

import math
from collections.abc import Callable
from typing import Any

from ..core.clock import TOLERANCE
from .children import Children
from .ticking import FAILURE, INVALID, RUNNING, run_selector, run_sequence


class Rest:
    """It reads all that it depends on afresh, so nothing has to tell it of a change, other than an edit of children."""

    __slots__ = ("_composites", "_leaf", "is_idle", "until")

    def __init__(self) -> None:
        self.until = math.inf
        self.is_idle: Callable[[], bool] | None = None
        """For a leaf that waits for more than the time: whether it still does."""
        self._composites: list[tuple[Any, Children, bool]] = []
        self._leaf: Any = None

    def end_at(self, time: float) -> None:
        self.until = min(self.until, time)

    def goes_on(self, now: float) -> bool:
        if now + TOLERANCE >= self.until or self._leaf.status is not RUNNING:
            return False
        for node, children, memory in self._composites:
            if node.children is not children or node.memory is not memory:
                return False
        return self.is_idle is None or self.is_idle()

    def begin(self, root: Any, now: float) -> bool:
        """Follow the running nodes down. Returns whether the tree may rest."""
        node = root
        while node is not None and node.status is RUNNING:
            runner = getattr(node._bt_run, "__func__", None)
            if runner is run_sequence or runner is run_selector:
                node = self._into(node, runner is run_selector)
            elif runner and (rule := _own(node, "_rest")):
                node, self._leaf = rule(node, self), node
                if node is self._leaf:
                    return self.goes_on(now)
            else:
                break
        return False

    def _into(self, composite: Any, is_selector: bool) -> Any:
        children, current = composite.children, composite.current_child
        if type(children) is not Children or current not in children:
            return None
        earlier = children[: children.index(current)]
        if not composite.memory:
            is_quiet = not earlier or (is_selector and all(map(self._is_shut, earlier)))
        else:
            is_quiet = not is_selector or all(_stays_stopped(child) for child in earlier)
        self._composites.append((composite, children, composite.memory))
        return current if is_quiet else None

    def _is_shut(self, node: Any) -> bool:
        """Whether it is a gate that has failed, and will for a time."""
        rule = _own(node, "_shut_until")
        if rule is None or node.status is not FAILURE:
            return False
        self.end_at(rule(node))
        return True


def _own(node: Any, name: str) -> Any:
    """A method that the node's very class defines, unless the node has been given an `update` of its own."""
    kind = type(node)
    method = vars(kind).get(name)
    return method if method and getattr(node.update, "__func__", None) is kind.update else None


def _stays_stopped(node: Any) -> bool:
    return node.status is INVALID and not hasattr(node, "_interrupts")
