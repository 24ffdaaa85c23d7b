"""py_trees' three composites, and the base of others."""

from collections import abc
from typing import Any, Literal

from py_trees import composites
from py_trees.behaviour import Behaviour
from py_trees.common import ParallelPolicy, Status

from ...common.checks import one_of
from ...common.errors import OutwitError
from ..trees import dispatch, ticking
from ..trees.children import Children, children_of
from ..trees.patience import gives_way, has_asked, patiently, withdraw
from ..trees.ticking import FAILURE, INVALID, RUNNING, SUCCESS
from .base import Branch, Node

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

    @dispatch.same_as(ticking.run_sequence)
    def tick(self) -> abc.Iterator[Behaviour]:
        yield from super().tick() if self.memory else patiently(self, super().tick(), SUCCESS)


class Selector(Node, composites.Selector):
    """Ticks its children in order until one does not fail. With `memory`, it resumes a running one."""

    saved = ()

    def __init__(self, name: str, memory: bool, children: _Nodes | None = None) -> None:
        _start(self, name, children)
        self.memory = _checked(memory)

    @dispatch.same_as(ticking.run_selector)
    def tick(self) -> abc.Iterator[Behaviour]:
        if self.memory and self.status is RUNNING:
            ticking.resume_selector(self)
        yield from patiently(self, super().tick(), FAILURE)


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


class Composite(Branch, composites.Composite):
    """The base of a composite of your own. Its `update` ticks children with `run` or `try_in_order`.

    Stopping it stops its children. If it ends in SUCCESS or FAILURE while a child runs, stop that child yourself.
    """

    def __init__(self, name: str, children: _Nodes) -> None:
        _start(self, name, children)

    def run(self, child: Any) -> Status:
        if type(self.children) is not Children:
            children_of(self)
        return child._bt_run() if self._visited is None else super().run(child)

    def try_in_order(self, children: abc.Iterable[Behaviour]) -> Status:
        """As a selector: tick these until one does not fail, and stop the one that ran before if it is another."""
        before, status, waiters = self.current_child, FAILURE, []
        for child in (order := list(children)):
            self.current_child, status = child, self.run(child)
            if status is RUNNING and gives_way(self, child, before, FAILURE):
                waiters.append(child)
                status = FAILURE
            if status is not FAILURE:
                break
        if before is not None and before is not self.current_child and before.status is RUNNING:
            before.stop(INVALID)
        # One that waited on an earlier tick may have dropped down the order since, and its answer would go stale.
        for child in order if self.current_child is before else self.children:
            if child is not self.current_child and has_asked(child) and not (status is RUNNING and child in waiters):
                withdraw(child)
        return status
