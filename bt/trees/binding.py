"""Joining nodes to an agent: their board, their direct calls, their blackboard clients, and their setup."""

import contextlib
import math
from collections.abc import Iterable
from types import MethodType
from typing import Any, NamedTuple

from py_trees.behaviour import Behaviour
from py_trees.blackboard import Blackboard, Client
from py_trees.composites import Composite

from ...common.errors import OutwitError
from ..core.board import Board, stop_observing
from ..core.entity import Actor
from . import dispatch, ticking
from .children import Children, tree_of
from .resting import Rest
from .shims import advice
from .shims.clients import Keys, Registrations, tidy_name


class _Traits(NamedTuple):
    is_ours: bool
    is_composite: bool
    is_hooked: bool
    is_quiet: bool
    opens_scope: bool
    needs_setup: bool


class _TraitsByClass(dict[type, _Traits]):
    def __missing__(self, cls: type) -> _Traits:
        if not issubclass(cls, Behaviour):
            raise OutwitError(f"A tree factory must return a py_trees behaviour, not {cls.__name__}.")
        if cls.__hash__ is None:
            raise OutwitError(f"{cls.__name__} compares by value, and a node must not. Use @dataclass(eq=False).")
        is_ours, calls = hasattr(cls, "_bt_run"), dispatch.calls_for(cls)
        is_quiet = is_ours and calls.halt is ticking.halt_plain_leaf
        needs_setup = cls.setup is not Behaviour.setup or cls.shutdown is not Behaviour.shutdown
        opens_scope = hasattr(cls, "_open_scope")
        self[cls] = _Traits(is_ours, issubclass(cls, Composite), calls.hooked, is_quiet, opens_scope, needs_setup)
        if is_quiet and not (needs_setup or opens_scope or issubclass(cls, Composite)):
            _QUIET_LEAVES.add(cls)
        return self[cls]


_TRAITS = _TraitsByClass()
_QUIET_LEAVES: set[type] = set()
"""Our classes of node that need nothing but to be told their agent. Most nodes are of these."""


class Binding:
    """The part of a tree that ties its nodes to one agent."""

    def __init__(self, agent: Actor) -> None:
        self.agent = agent
        self.root: Any = None
        self.edited = False
        """Whether children have been added, removed or reordered since the factory built it."""
        self.needs_setup = False
        self.rest: Rest | None = None
        """The latest that it has been given."""
        self._is_plain = True
        """Whether all nodes are ours, with no scopes and no py_trees clients."""
        self._keys = Keys()
        self._scopes: list[Board] = []
        self._set_up: dict[Any, None] = {}

    def take_edit(self, added: Iterable[Any], board: Board) -> None:
        """Take in subtrees that were added while the agent runs."""
        self.edited = True
        self.wake()
        for root in added:
            nodes = []
            with Registrations(self._keys, board) as registrations:
                self._adopt([root], board, registrations, nodes)
            self._call_setup(nodes)

    def wake(self) -> None:
        if self.rest is not None:
            self.rest.end_at(-math.inf)

    def take_assignment(self, composite: Any) -> Children:
        children = composite.children = Children(composite.children)
        children.tree, children.board, children.quiet = self, board_of(composite), False
        children.hooked = dispatch.calls_for(type(composite), vars(composite)).hooked
        self.take_edit([child for child in children if tree_of(child) is not self], children.board)
        return children

    def attach_client(self, node: Any, name: str | None, namespace: str | None) -> Client:
        """A client that a node asks for after it has joined the agent."""
        self._is_plain = False
        with Registrations(self._keys, None) as registrations:
            client = Behaviour.attach_blackboard_client(node, name, namespace)
            registrations.adopt(client, board_of(node))
        return client

    @property
    def needs_shutdown(self) -> bool:
        return bool(self._scopes or self._set_up)

    def shut_down(self) -> None:
        """Call the `shutdown` of each node that was set up, even if one of them fails."""
        for board in self._scopes:
            stop_observing(board)
        self._scopes.clear()
        if self._set_up:
            nodes, self._set_up = self._set_up, {}
            with contextlib.ExitStack() as stack:
                for node in reversed(nodes):
                    stack.callback(node.shutdown)

    def give_up(self, node: Any) -> None:
        """Let another tree have a node that has been taken out of this one."""
        if self.agent.alive and self.root is getattr(self.agent, "root", None) and node in self.root.iterate():
            raise OutwitError(
                f'The node "{node.name}" is already in the tree of {self.agent!r}. '
                "A factory must build new nodes each time it is called."
            )
        if node in self._set_up:
            del self._set_up[node]
            node.shutdown()

    def path_to(self, target: Any) -> str:
        """Names from the root down. It searches, since py_trees does not always keep `parent` right."""

        def search(node: Any) -> list[str]:
            if node is target:
                return [node.name]
            return next(([node.name, *below] for child in node.children if (below := search(child))), [])

        return " / ".join(map(tidy_name, search(self.root) or [target.name]))

    def _adopt(self, siblings: Iterable[Any], board: Board, registrations: Registrations, found: list[Any]) -> bool:
        """Bind subtrees to the agent, listing their nodes in `found`. Returns whether the siblings are quiet."""
        agent, world, all_quiet = self.agent, self.agent.world, True
        has_clients = bool(Blackboard.clients)
        for node in siblings:
            if type(node) in _QUIET_LEAVES and not has_clients and getattr(node, "_bt_tree", self) is None:
                node._bt_tree, node.agent, node.world, node.board = self, agent, world, board
                found.append(node)
                if node.children:
                    self._adopt(node.children, board, registrations, found)
                continue
            is_ours, is_composite, is_hooked, is_quiet, opens_scope, needs_setup = _TRAITS[type(node)]
            owner = getattr(node, "_bt_tree", None)
            if owner is None and not hasattr(node, "children"):
                raise OutwitError(f"{type(node).__name__}.__init__ must call super().__init__(name).")
            if owner is not None and owner is not self:
                owner.give_up(node)
            node._bt_tree = self
            found.append(node)
            if is_ours:
                node.agent, node.world, node.board = agent, world, board
            else:
                node._bt_board, self._is_plain = board, False
                if owner is None:
                    _equip_stock_node(node)
            if has_clients or owner is not None or not is_ours:
                for client in registrations.clients_of(node):
                    registrations.adopt(client, board, may_move=owner is not None)
                    self._is_plain = False
            if needs_setup:
                self.needs_setup = True
            if is_composite:
                if type(node.children) is not Children:
                    node.children = Children(node.children)
                children = node.children
                children.tree, children.board = self, board
                children.quiet = self._adopt(children, board, registrations, found) and owner is None
                if not is_ours or owner is not None:
                    is_hooked = dispatch.calls_for(type(node), vars(node)).hooked
                children.hooked = is_hooked
            elif opens_scope:
                self._scopes.append(scope := node._open_scope())
                self._is_plain = False
                self._adopt(node.children, scope, registrations, found)
            elif node.children:
                self._adopt(node.children, board, registrations, found)
            all_quiet = all_quiet and is_quiet
        return all_quiet

    def _call_setup(self, nodes: list[Any]) -> None:
        for node in reversed(nodes):
            if _TRAITS[type(node)].needs_setup and node not in self._set_up:
                try:
                    with Registrations(self._keys, board_of(node)) as registrations:
                        node.setup()
                        self._set_up[node] = None
                        for client in registrations.clients_of(node):
                            registrations.adopt(client, board_of(node))
                except Exception as error:
                    error.add_note(f"In the setup of {self.path_to(node)}, for {self.agent!r}.")
                    raise


def board_of(node: Any) -> Board:
    return node.board if _TRAITS[type(node)].is_ours else node._bt_board


def _equip_stock_node(node: Any) -> None:
    advice.warn_if_unrepeatable(node)
    dispatch.equip_node(node)
    node.attach_blackboard_client = MethodType(_attach_client, node)


def _attach_client(node: Any, name: str | None = None, namespace: str | None = None) -> Client:
    return tree_of(node).attach_client(node, name, namespace)
