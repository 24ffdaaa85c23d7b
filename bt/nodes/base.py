"""The classes that nodes are made from."""

import functools
import inspect
import math
import uuid
from collections.abc import Callable, Iterator
from typing import Any, ClassVar

import numpy as np
import py_trees
from py_trees.behaviour import Behaviour
from py_trees.common import BlackBoxLevel, Status

from ...common.checks import Point, finite, number
from ...common.errors import OutwitError
from ...common.text import label_of
from ...eqs import Param
from ..core.board import Board
from ..core.scope import counterpart
from ..core.settings import Number, Setting
from ..core.tickets import Ticket
from ..trees import dispatch, ticking
from ..trees.ticking import FAILURE, INVALID, SUCCESS
from ..world import Agent, World, engine_of


class Node(Behaviour):
    """A py_trees behaviour that knows its `board`, `agent` and `world`, from `setup` onward.

    Attributes that hold plain data are forked and saved by themselves. A class that holds anything else lists
    the attributes that are its state: `saved = ("count",)`.
    """

    agent: Agent
    world: World
    board: Board

    feedback_message = ""
    blackbox_level = BlackBoxLevel.NOT_A_BLACKBOX
    _bt_run: ClassVar[Any]
    _bt_halt: ClassVar[Any]

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        dispatch.equip_class(cls)

    def __init__(self, name: str | None = None) -> None:
        # Behaviour.__init__ makes an id, a logger and a generator, which cost more than the rest of a spawn.
        # Here they appear when first asked for.
        if name is not None and type(name) is not str:
            raise TypeError(f"The name of a {type(self).__name__} must be text, not {name!r:.80}.")
        self.name = type(self).__name__ if name is None else name
        self.status = INVALID
        self.parent = None
        self.children = []
        self._bt_tree: Any = None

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
        return target(self.agent) if callable(target) else counterpart(self.world, target)

    def number(self, setting: Number, low: float = -math.inf, high: float = math.inf) -> float:
        """A plain number as it is, or what an `eqs.Param` stands for now, which must be from `low` to `high`."""
        # Built-in nodes do not call this, since a game's subclass may have an attribute of the same name.
        if not isinstance(setting, Param):
            return setting
        return Setting(number, f"A setting of {self.name}", low, high).now(setting, self.board)

    def position_of(self, target: Any) -> Point | None:
        """Where a target is, or None if it is None or has been despawned."""
        return self._place_of(self.lookup(target))

    def _place_of(self, found: Any) -> Point | None:
        if found is None or not getattr(found, "alive", True):
            return None
        return engine_of(self.world).roster.position(found, f"The target of {self.name}")

    def has_turn(self, work: float, may_succeed: bool = True) -> bool:
        """Whether the node may now do this much work, in the units of the world's `query_budget`.

        If not, it has a place in the queue: return RUNNING, and ask again at the next tick.

        Args:
            may_succeed: Whether the node may succeed as soon as it has its turn. If so, a sequence without
                memory lets a later child that is running go on meanwhile.
        """
        if (ticket := self._bt_tree.tickets.get(self)) and ticket.status != "cancelled":
            if ticket.is_for_route and ticket.status == "served":
                # It has had this turn before, and `head_for` needs the ticket, or the two would wait for ever.
                ticket.is_for_route, ticket.work = False, 0.0
                return True
            return self._is_served(ticket)
        return self._wait_with(engine_of(self.world).queue.turn(self.agent, finite(work, "work", 0), may_succeed))

    def _is_in_line(self) -> bool:
        ticket = self._bt_tree.tickets.get(self)
        return ticket is not None and ticket.status == "waiting"

    def _is_served(self, ticket: Ticket) -> bool:
        """A ticket is good for one turn."""
        if ticket.status == "waiting" or not engine_of(self.world).queue.redeem(ticket):
            return False
        del self._bt_tree.tickets[self]
        return True

    def _wait_with(self, ticket: Ticket | None) -> bool:
        """Returns True if there is nothing to wait for."""
        if ticket is None:
            self._bt_tree.tickets.pop(self, None)
        else:
            self._bt_tree.tickets[self] = ticket
        return ticket is None


class Condition(Node):
    """Succeeds while `holds` is true, and fails otherwise."""

    is_momentary: ClassVar[bool] = False
    """Whether it holds for one tick only, as at an event. `When` then does not stop its branch at the next."""

    def holds(self) -> Any:
        raise NotImplementedError(f"{type(self).__name__} must define holds(self).")

    @dispatch.same_as(ticking.run_plain_condition)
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

    def _may_start(self) -> bool:
        """False only if it is sure to fail at once."""
        return True

    def run(self, child: Any) -> Status:
        """Tick a child, and return its status."""
        if self._visited is None:
            return child._bt_run()
        self._visited += child.tick()
        return child.status

    @dispatch.same_as(ticking.run_leaf)
    def tick(self) -> Iterator[Behaviour]:
        visited = self._visited = []
        try:
            ticking.run_leaf(self)
        finally:
            self._visited = None
        yield from visited
        yield self


def may_start(node: Any) -> bool:
    """Whether no gate at the very start of a branch, such as a `Cooldown`, is sure to fail it."""
    if isinstance(node, py_trees.composites.Sequence) and node.children:
        return may_start(node.children[0])
    return not isinstance(node, Branch) or node._may_start()
