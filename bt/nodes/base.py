"""The classes that nodes are made from."""

import functools
import inspect
import uuid
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
import py_trees
from py_trees.behaviour import Behaviour
from py_trees.common import BlackBoxLevel, Status

from ...common.checks import Point, as_point
from ...common.errors import OutwitError
from ...common.text import label_of
from ..board import Board
from ..clock import TOLERANCE
from ..trees import running
from ..trees.running import FAILURE, INVALID, SUCCESS

if TYPE_CHECKING:
    from ..entity import Agent
    from ..trees.tree import Tree
    from ..world import World


class Node(Behaviour):
    """A py_trees behaviour that knows its `board`, `agent` and `world`, from `setup` onward.

    Attributes that hold plain data are forked and saved by themselves. A class that holds anything else lists
    the attributes that are its state: `saved = ("count",)`.
    """

    agent: "Agent"
    world: "World"
    board: Board

    feedback_message = ""
    blackbox_level = BlackBoxLevel.NOT_A_BLACKBOX
    _opens_scope: ClassVar[bool] = False
    _quiet: ClassVar[bool]
    _bt_run: ClassVar[Any]
    _bt_halt: ClassVar[Any]
    _bt_hooked: ClassVar[bool]

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        cls._bt_run, cls._bt_halt, cls._bt_hooked = running.choose(cls)
        cls._quiet = cls._bt_halt is running.halt_plain_leaf

    def __init__(self, name: str | None = None) -> None:
        # Behaviour.__init__ makes an id, a logger and a generator, which cost more than the rest of a spawn.
        # Here they appear when first asked for.
        if name is not None and type(name) is not str:
            raise TypeError(f"The name of a {type(self).__name__} must be text, not {name!r:.80}.")
        self.name = type(self).__name__ if name is None else name
        self.status = INVALID
        self.parent = None
        self.children = []
        self._bt_tree: Tree | None = None

    id = functools.cached_property(lambda self: uuid.uuid4())  # pyright: ignore[reportAssignmentType]
    logger = functools.cached_property(lambda self: py_trees.logging.Logger(self.name))  # pyright: ignore
    iterator = functools.cached_property(lambda self: self.tick())  # pyright: ignore[reportAssignmentType]
    blackboards = functools.cached_property(lambda self: [])  # pyright: ignore[reportAssignmentType]
    qualified_name = functools.cached_property(lambda self: f"{type(self).__qualname__}/{self.name}")  # pyright: ignore

    def attach_blackboard_client(self, name: str | None = None, namespace: str | None = None) -> Any:
        if self._bt_tree is None:
            return super().attach_blackboard_client(name, namespace)
        return self._bt_tree.attach_client(self, name, namespace)

    def lookup(self, target: Any) -> Any:
        """What a target stands for: "self", a board key, a function of the agent, or the thing itself."""
        if type(target) is str:
            return self.agent if target == "self" else self.board[target]
        return target(self.agent) if callable(target) else self.world._own(target)

    def position_of(self, target: Any) -> Point | None:
        """Where a target is, or None if it is None or has been despawned."""
        found = self.lookup(target)
        if found is None or not getattr(found, "alive", True):
            return None
        return as_point(getattr(found, "position", found), f"The target of {self.name}")

    def _reached(self, time: float) -> bool:
        return self.world.time + TOLERANCE >= time


class Condition(Node):
    """Succeeds while `holds` is true, and fails otherwise."""

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        if cls._bt_run is running.run_plain_leaf and cls.update is Condition.update:
            cls._bt_run = running.run_plain_condition

    def holds(self) -> Any:
        raise NotImplementedError(f"{type(self).__name__} must define holds(self).")

    def update(self) -> Status:
        return SUCCESS if self.holds() else FAILURE


class If(Condition):
    """A function as a condition: `If(lambda node: node.board["ammo"] > 0)`."""

    def __init__(self, function: Callable[[Node], Any], name: str | None = None) -> None:
        super().__init__(name or f"If {label_of(function)}")
        self.function = _function(function)

    def holds(self) -> Any:
        outcome = self.function(self)
        return outcome is SUCCESS if type(outcome) is Status else outcome


class Do(Node):
    """A function of the node as an action. It may return a status; False fails, and anything else succeeds."""

    def __init__(self, function: Callable[[Node], Any], name: str | None = None) -> None:
        super().__init__(name or label_of(function))
        self.function = _function(function)

    def update(self) -> Status:
        outcome = self.function(self)
        return outcome if type(outcome) is Status else FAILURE if outcome is False or outcome is np.False_ else SUCCESS


def _function(function: Any) -> Any:
    if not callable(function):
        raise OutwitError(f"Give a function that takes the node, not {function!r:.80}.")
    if getattr(getattr(function, "__code__", None), "co_flags", 0) & (inspect.CO_GENERATOR | inspect.CO_COROUTINE):
        raise OutwitError(
            f"{label_of(function)} yields or awaits, which cannot be saved. Return Status.RUNNING instead."
        )
    return function


class Branch(Node):
    """A node whose `update` decides which children to tick, by calling `run`."""

    _visited: list[Behaviour] | None = None

    def run(self, child: Any) -> Status:
        """Tick a child, and return its status."""
        if self._visited is None:
            return child._bt_run()
        self._visited += child.tick()
        return child.status

    @running.same_as(running.run_leaf)
    def tick(self) -> Iterator[Behaviour]:
        visited = self._visited = []
        try:
            running.run_leaf(self)
        finally:
            self._visited = None
        yield from visited
        yield self
