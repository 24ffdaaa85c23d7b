"""One agent's tree: built by its factory, bound to the agent, and read and restored as data."""

import functools
import re
from collections.abc import Callable, Iterable
from types import MethodType
from typing import TYPE_CHECKING, Any

from py_trees.behaviour import Behaviour
from py_trees.blackboard import Blackboard, Client
from py_trees.common import Status
from py_trees.composites import Composite

from ...common.errors import OutwitError
from ..board import Board
from . import running, stock
from .node_state import BOUND, STRUCTURE, declared_state, is_code

if TYPE_CHECKING:
    from ..entity import Agent

Factory = Callable[[], Behaviour]

_STATUSES = {status.value[0]: status for status in Status}
_NUMBER = re.compile(r"[\d.]+")


class Children(list[Any]):
    """A composite's children. Whoever is added, by whatever route, joins the agent."""

    __slots__ = ("board", "tree")
    tree: "Tree | None"
    board: Board


def _notifying(name: str) -> Any:
    def edit(children: Children, *args: Any, **kwargs: Any) -> Any:
        before = list(children)
        result = getattr(list, name)(children, *args, **kwargs)
        if tree := getattr(children, "tree", None):
            tree.edited = True
            try:
                tree.graft([each for each in children if each not in before], children.board)
            except Exception:
                list.__setitem__(children, slice(None), before)
                raise
        return result

    return edit


for _name in ("append", "insert", "extend", "remove", "pop", "clear", "sort", "reverse", "__setitem__", "__delitem__", "__iadd__"):
    setattr(Children, _name, _notifying(_name))


@functools.cache
def _traits(cls: type) -> tuple[bool, bool, bool, tuple[str, ...] | None]:
    """Whether a class is ours, is a composite, has a `setup`, and what it declares as saved."""
    if not issubclass(cls, Behaviour):
        raise OutwitError(f"A tree factory must return a py_trees behaviour, not {cls.__name__}.")
    return hasattr(cls, "_run"), issubclass(cls, Composite), cls.setup is not Behaviour.setup, declared_state(cls)


class Tree:
    def __init__(self, factory: Factory, agent: "Agent") -> None:
        if isinstance(factory, Behaviour) or not callable(factory):
            raise OutwitError("spawn takes a function that builds a tree, not the tree: spawn(guard), not spawn(guard()).")
        self.factory = factory
        self.edited = False
        """Whether children have been added, removed or reordered since the factory built it."""
        self._keys = stock.Keys()
        self._agent = agent
        self._scopes: list[Board] = []
        registrations, board = stock.Registrations(), None
        try:
            self.root: Any = factory()
            self.nodes = self._adopt(self.root, agent.board, registrations)
            """As built, parents first. A node's position here names it in forks and saves."""
            board = agent.board
        finally:
            registrations.settle(board, self._keys)
        traits = [_traits(type(node)) for node in self.nodes]
        self._composites = [node for node, each in zip(self.nodes, traits, strict=True) if each[1]]
        self._stateful = [(i, self.nodes[i], each[3]) for i, each in enumerate(traits) if each[3] != ()]
        self.needs_setup = any(each[2] for each in traits)
        self._position = {node: i for i, node in enumerate(self.nodes)}
        self._parents = [self._position.get(node.parent) for node in self.nodes]
        self._code: dict[int, dict[str, Any]] = {}

    def rebind(self, agent: "Agent") -> None:
        """Hand a pooled tree to another agent."""
        self._agent = agent
        self._adopt(self.root, agent.board, stock.Registrations())

    def set_up(self) -> None:
        """Call each node's `setup`, and note which of its attributes are code."""
        if self.needs_setup:
            self._call_setup(self.nodes)
        elif self._code:
            return
        for i, node, declared in self._stateful:
            if declared is None:
                self._code[i] = {name: value for name, value in _attributes(node).items() if is_code(value)}

    def graft(self, roots: Iterable[Any], board: Board) -> None:
        """Take in subtrees that were added while the agent runs."""
        for root in roots:
            is_new = getattr(root, "_tree", None) is not self
            registrations = stock.Registrations()
            nodes = self._adopt(root, board, registrations)
            registrations.settle(board, self._keys)
            if is_new:
                self._call_setup(nodes)

    def release(self) -> None:
        """Let go of everything outside the agent."""
        for board in self._scopes:
            board._stop_observing()
        self._scopes.clear()

    def _adopt(self, root: Any, board: Board, registrations: stock.Registrations) -> list[Any]:
        agent, world, nodes, waiting = self._agent, self._agent.world, [], [(root, board)]
        has_clients = bool(Blackboard.clients or self._keys)
        while waiting:
            node, board = waiting.pop()
            is_ours, is_composite, _, _ = _traits(type(node))
            owner = getattr(node, "_tree", None)
            if owner is not None and owner is not self:
                owner._give_up(node)
            node._tree = self
            nodes.append(node)
            if is_ours:
                node.agent, node.world, node.board = agent, world, board
                if node._opens_scope:
                    self._scopes.append(board := node._open_scope())
            elif owner is None:
                _equip_stock_node(node)
            if has_clients or owner is not None and owner is not self:
                for client in registrations.clients_of(node):
                    registrations.adopt(client, board, self._keys)
            if not is_ours:
                node._outwit_board = board
            if is_composite:
                if type(node.children) is not Children:
                    node.children = Children(node.children)
                node.children.tree, node.children.board = self, board
            for child in reversed(node.children):
                waiting.append((child, board))
        return nodes

    def _give_up(self, node: Any) -> None:
        if self._agent.alive and any(each is node for each in self.root.iterate()):
            raise OutwitError(
                f'The node "{node.name}" is already in the tree of {self._agent!r}. '
                "A factory must build new nodes each time it is called."
            )

    def _call_setup(self, nodes: list[Any]) -> None:
        for node in reversed(nodes):
            if _traits(type(node))[2]:
                registrations = stock.Registrations()
                try:
                    node.setup()
                    for client in registrations.clients_of(node):
                        registrations.adopt(client, _board_of(node), self._keys)
                finally:
                    registrations.settle(_board_of(node), self._keys)

    def attach_client(self, node: Any, name: str | None, namespace: str | None) -> Client:
        """A client that a node asks for after it has joined the agent."""
        registrations = stock.Registrations()
        client = Behaviour.attach_blackboard_client(node, name, namespace)
        registrations.adopt(client, _board_of(node), self._keys)
        registrations.settle(None, self._keys)
        return client

    def path_to(self, target: Any) -> str:
        """Names from the root down. It searches, since py_trees does not always keep `parent` right."""

        def search(node: Any) -> list[str]:
            if node is target:
                return [node.name]
            return next(([node.name, *below] for child in node.children if (below := search(child))), [])

        return " / ".join(" ".join(name.split()) for name in search(self.root) or [target.name])

    def position_of(self, node: Any) -> int:
        if node not in self._position:
            raise OutwitError(
                f"{self._agent!r} has the node {self.path_to(node)}, which was added while it ran, so its factory "
                "cannot rebuild it. Build the node in the factory, and guard it with a condition."
            )
        return self._position[node]

    def outline(self) -> list[str]:
        """What a saved state must fit. Numbers in names are left out, so that tuning a node keeps old saves."""
        names = (_NUMBER.sub("#", stock.UUID.sub("", node.name)) for node in self.nodes)
        return [
            f'{type(node).__name__} "{name}" under node {parent}'
            for node, name, parent in zip(self.nodes, names, self._parents, strict=True)
        ]

    def get_state(self) -> dict[str, Any]:
        state: dict[str, Any] = {}
        if self.edited:
            state["children"] = [list(map(self.position_of, node.children)) for node in self._composites]
        position, nodes = self._position, {}
        for i, node, declared in self._stateful:
            if declared is None:
                code = self._code[i]
                values = {k: v for k, v in _attributes(node).items() if k not in code or code[k] is not v}
            else:
                values = {name: getattr(node, name) for name in declared}
            if values:
                nodes[i] = values
        state["statuses"] = "".join([node.status._value_[0] for node in self.nodes])
        state["current"] = tuple([position.get(node.current_child) for node in self._composites])
        state["nodes"] = nodes
        return state

    def set_state(self, state: dict[str, Any]) -> None:
        nodes, saved = self.nodes, state["nodes"]
        for node, children in zip(self._composites, state.get("children", ()), strict=False):
            node.children[:] = [nodes[i] for i in children]
            for child in node.children:
                child.parent = node
        for node, letter in zip(nodes, state["statuses"], strict=True):
            node.status = _STATUSES[letter]
        for node, current in zip(self._composites, state["current"], strict=True):
            node.current_child = None if current is None else nodes[current]
        for i, node, _ in self._stateful:
            if i in saved:
                for name, value in saved[i].items():
                    setattr(node, name, value)

    def wipe(self) -> None:
        """Forget what the nodes have picked up, before the tree waits in a pool."""
        for i, node, declared in self._stateful:
            if declared is None:
                for name in _attributes(node):
                    delattr(node, name)
                vars(node).update(self._code[i])


def _attributes(node: Any) -> dict[str, Any]:
    skipped = BOUND if _traits(type(node))[0] else STRUCTURE
    return {name: value for name, value in vars(node).items() if name not in skipped}


def _board_of(node: Any) -> Board:
    return node.board if _traits(type(node))[0] else node._outwit_board


def _equip_stock_node(node: Any) -> None:
    stock.warn_if_unrepeatable(node)
    run, halt, node._hooked = running.choose(type(node), vars(node))
    node._run, node._halt = MethodType(run, node), MethodType(halt, node)
    node.attach_blackboard_client = MethodType(_attach_client, node)


def _attach_client(node: Any, name: str | None = None, namespace: str | None = None) -> Client:
    return node._tree.attach_client(node, name, namespace)
