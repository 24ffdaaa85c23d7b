"""One agent's tree: built by its factory, bound to the agent, and read and restored as data."""

import functools
import re
import weakref
from collections.abc import Callable, Iterable
from types import FunctionType, MethodType
from typing import TYPE_CHECKING, Any, NamedTuple

from py_trees.behaviour import Behaviour
from py_trees.blackboard import Blackboard, Client
from py_trees.common import Status
from py_trees.composites import Composite

from ...common.errors import OutwitError
from ..board import Board
from . import running, stock
from .children import Children
from .factories import loose_variables
from .node_state import NodeStates

if TYPE_CHECKING:
    from ..entity import Agent

Factory = Callable[[], Behaviour]

_STATUSES = {status.value[0]: status for status in Status}
_NUMBER = re.compile(r"[\d.]+")


class _Traits(dict[type, tuple[bool, bool, bool]]):
    """For each class of node: whether it is ours, is a composite, and has a `setup`."""

    def __missing__(self, cls: type) -> tuple[bool, bool, bool]:
        if not issubclass(cls, Behaviour):
            raise OutwitError(f"A tree factory must return a py_trees behaviour, not {cls.__name__}.")
        if cls.__hash__ is None:
            raise OutwitError(f"{cls.__name__} compares by value, and a node must not. Use @dataclass(eq=False).")
        self[cls] = hasattr(cls, "_bt_run"), issubclass(cls, Composite), cls.setup is not Behaviour.setup
        return self[cls]


_TRAITS = _Traits()


class _Survey(NamedTuple):
    kinds: list[type]
    code: list[str]
    patched: list[int]
    """The nodes that were given a hook as an attribute, which their class knows nothing of."""


_SURVEYS: "weakref.WeakKeyDictionary[Any, _Survey]" = weakref.WeakKeyDictionary()
_HOOKS = frozenset({"initialise", "update", "terminate", "stop", "tick"})


class Tree:
    def __init__(self, factory: Factory, agent: "Agent") -> None:
        if not callable(factory):
            raise OutwitError(
                "spawn takes a function that builds a tree, not the tree: spawn(guard), not spawn(guard())."
            )
        self.factory = factory
        self.variables = loose_variables(factory)
        self.agent = agent
        self.edited = False
        """Whether children have been added, removed or reordered since the factory built it."""
        self.needs_setup = False
        self._is_reused = False
        self._is_plain = True
        """Whether all nodes are ours, with no scopes and no py_trees clients."""
        self._keys = stock.Keys()
        self._scopes: list[Board] = []
        self.nodes: list[Any] = []
        """As built, parents first. A node's position here names it in forks and saves."""
        registrations, board = stock.Registrations(), None
        try:
            self.root: Any = factory()
            self._adopt([self.root], agent.board, registrations, self.nodes)
            board = agent.board
        finally:
            registrations.settle(board, self._keys)
        self._composites = [node for node in self.nodes if type(node.children) is Children]
        self._sizes = [len(node.children) for node in self._composites]
        self._states = NodeStates(self.nodes)

    @property
    def is_reusable(self) -> bool:
        """A setup may keep hold of its world, and an edited tree is no longer what its factory builds."""
        return not (self.edited or self.needs_setup or self._states.edited_code())

    def rebind(self, agent: "Agent") -> None:
        """Hand a pooled tree to another agent."""
        self.agent, self._is_reused = agent, True
        if not self._is_plain:
            self._scopes.clear()
            self._adopt([self.root], agent.board, stock.Registrations(), [])
            return
        world, board = agent.world, agent.board
        for node in self.nodes:
            node.agent, node.world, node.board = agent, world, board
        for node in self._composites:
            node.children.board = board

    def set_up(self) -> None:
        """Call each node's `setup`, and note which attributes are code."""
        if self.needs_setup:
            self._call_setup(self.nodes)
        if not self._is_reused:
            survey = self._survey()
            self._states.note_code(survey.code)
            for position in survey.patched:
                _equip(self.nodes[position])
                for composite in self._composites:
                    composite.children.quiet = False

    def _survey(self) -> _Survey:
        """Only a factory's first tree is searched: `vars` slows every later tick of a node by a third."""
        kinds = list(map(type, self.nodes))
        can_remember = isinstance(self.factory, FunctionType | functools.partial | type)
        survey = _SURVEYS.get(self.factory) if can_remember else None
        if survey is None or survey.kinds != kinds:
            patched = [i for i, node in enumerate(self.nodes) if not _HOOKS.isdisjoint(vars(node))]
            survey = _Survey(kinds, self._states.find_code(), patched)
            if can_remember:
                _SURVEYS[self.factory] = survey
        return survey

    def graft(self, roots: Iterable[Any], board: Board) -> None:
        """Take in subtrees that were added while the agent runs."""
        for root in roots:
            is_new = getattr(root, "_bt_tree", None) is not self
            registrations = stock.Registrations()
            self._adopt([root], board, registrations, nodes := [])
            registrations.settle(board, self._keys)
            if is_new:
                self._call_setup(nodes)

    def release(self) -> None:
        """Let go of everything outside the agent."""
        for board in self._scopes:
            board._stop_observing()
        self._scopes.clear()

    def _adopt(
        self, siblings: Iterable[Any], board: Board, registrations: stock.Registrations, found: list[Any]
    ) -> bool:
        """Bind subtrees to the agent, listing their nodes in `found`. Returns whether the siblings are quiet."""
        agent, world, all_quiet = self.agent, self.agent.world, True
        for node in siblings:
            is_ours, is_composite, has_setup = _TRAITS[type(node)]
            owner = getattr(node, "_bt_tree", None)
            if owner is None and not hasattr(node, "children"):
                raise OutwitError(f"{type(node).__name__}.__init__ must call super().__init__(name).")
            if owner is not None and owner is not self:
                owner._give_up(node)
            node._bt_tree = self
            found.append(node)
            if is_ours:
                node.agent, node.world, node.board = agent, world, board
            else:
                node._bt_board, self._is_plain = board, False
                if owner is None:
                    _equip_stock_node(node)
            if Blackboard.clients or owner is not None or not is_ours:
                for client in registrations.clients_of(node):
                    registrations.adopt(client, board, self._keys, may_move=owner is not None)
                    self._is_plain = False
            if has_setup:
                self.needs_setup = True
            if is_composite:
                if type(node.children) is not Children:
                    node.children = Children(node.children)
                children = node.children
                children.tree, children.board = self, board
                children.quiet = self._adopt(children, board, registrations, found)
            elif is_ours and node._opens_scope:
                self._scopes.append(scope := node._open_scope())
                self._is_plain = False
                self._adopt(node.children, scope, registrations, found)
            elif node.children:
                self._adopt(node.children, board, registrations, found)
            all_quiet = all_quiet and is_ours and node._quiet
        return all_quiet

    def _give_up(self, node: Any) -> None:
        if self.agent.alive and any(each is node for each in self.root.iterate()):
            raise OutwitError(
                f'The node "{node.name}" is already in the tree of {self.agent!r}. '
                "A factory must build new nodes each time it is called."
            )

    def _call_setup(self, nodes: list[Any]) -> None:
        for node in reversed(nodes):
            if _TRAITS[type(node)][2]:
                registrations = stock.Registrations()
                try:
                    node.setup()
                    for client in registrations.clients_of(node):
                        registrations.adopt(client, _board_of(node), self._keys)
                except Exception as error:
                    error.add_note(f"In the setup of {self.path_to(node)}, for {self.agent!r}.")
                    raise
                finally:
                    registrations.settle(_board_of(node), self._keys)

    def attach_client(self, node: Any, name: str | None, namespace: str | None) -> Client:
        """A client that a node asks for after it has joined the agent."""
        self._is_plain = False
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

        return " / ".join(
            " ".join(stock.UUID.sub("", name).rstrip("_").split()) for name in search(self.root) or [target.name]
        )

    def position_of(self, node: Any) -> int:
        if node not in self._position:
            raise OutwitError(
                f"{self.agent!r} has the node {self.path_to(node)}, which was added while it ran, so its factory "
                "cannot rebuild it. Build the node in the factory, and guard it with a condition."
            )
        return self._position[node]

    def outline(self) -> list[str]:
        """What a saved state must fit. Numbers in names are left out, so that tuning a node keeps old saves."""
        sizes = dict(zip(self._composites, self._sizes, strict=True))
        return [
            f'{type(node).__name__} "{_NUMBER.sub("#", stock.UUID.sub("", node.name))}"'
            + (f" with {sizes[node]} children" if node in sizes else "")
            for node in self.nodes
        ]

    def get_state(self) -> dict[str, Any]:
        position = self._position
        state: dict[str, Any] = {
            "statuses": "".join([node.status._value_[0] for node in self.nodes]),
            "current": tuple([position.get(node.current_child) for node in self._composites]),
            "nodes": self._states.get(),
        }
        if self.edited:
            state["children"] = [list(map(self.position_of, node.children)) for node in self._composites]
        return state

    def set_state(self, state: dict[str, Any]) -> None:
        nodes = self.nodes
        for node, children in zip(self._composites, state.get("children", ()), strict=False):
            node.children[:] = [nodes[i] for i in children]
            for child in node.children:
                child.parent = node
        for node, letter in zip(nodes, state["statuses"], strict=True):
            node.status = _STATUSES[letter]
        for node, current in zip(self._composites, state["current"], strict=True):
            node.current_child = None if current is None else nodes[current]
        if self._is_reused:
            self._states.forget_all_but(state["nodes"])
        self._states.set(state["nodes"])

    @functools.cached_property
    def _position(self) -> dict[Any, int]:
        return {node: i for i, node in enumerate(self.nodes)}


def _board_of(node: Any) -> Board:
    return node.board if _TRAITS[type(node)][0] else node._bt_board


def _equip(node: Any) -> None:
    """Give a node its own direct calls, where its class has none or the wrong ones."""
    run, halt, node._bt_hooked = running.choose(type(node), vars(node))
    node._bt_run, node._bt_halt = MethodType(run, node), MethodType(halt, node)


def _equip_stock_node(node: Any) -> None:
    stock.warn_if_unrepeatable(node)
    _equip(node)
    node.attach_blackboard_client = MethodType(_attach_client, node)


def _attach_client(node: Any, name: str | None = None, namespace: str | None = None) -> Client:
    return node._bt_tree.attach_client(node, name, namespace)
