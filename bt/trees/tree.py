"""One agent's tree: built by its factory, and read and restored as data."""

import copy
import functools
import weakref
from collections.abc import Callable, Sequence
from operator import attrgetter
from types import FunctionType
from typing import Any, NamedTuple

from py_trees.behaviour import Behaviour
from py_trees.common import Status
from py_trees.composites import Composite

from ...common.errors import OutwitError
from ..core.entity import Actor
from ..core.tickets import Ticket
from . import dispatch
from .binding import Binding
from .children import Children, children_of
from .factories import loose_variables
from .node_state import ABSENT, Fields, NodeStates, find_fields, put, split, state_of_added
from .shims.clients import Registrations, detach_clients

Factory = Callable[[], Behaviour]

_status_of, _name_of, _children_in = attrgetter("status"), attrgetter("name"), attrgetter("children")


class TreeState(NamedTuple):
    """Nodes are named by their position among the tree's `members`."""

    statuses: Sequence[Status]
    current: dict[int, int | None]
    """The current child of each composite."""
    values: dict[str, Any]
    """Under keys such as "3.ammo"."""
    tickets: dict[int, Ticket]
    children: dict[int, list[int]]
    """Those of each composite, if the tree has been edited."""


class _Survey(NamedTuple):
    kinds: list[type]
    fields: Fields
    composites: list[int]
    patched: list[int]
    """The nodes that were given a hook as an attribute, which their class knows nothing of."""
    names: list[str]
    sizes: list[int]


_WEAKLY_KEPT = (FunctionType, functools.partial, type)
_SURVEYS: "weakref.WeakKeyDictionary[Any, _Survey]" = weakref.WeakKeyDictionary()


class Tree(Binding):
    """Call `set_up` before its first tick, and `shut_down` after its last."""

    def __init__(self, factory: Factory, agent: Actor) -> None:
        if not callable(factory):
            raise OutwitError("Give a function that builds a tree, not the tree: spawn(guard), not spawn(guard()).")
        super().__init__(agent)
        self.factory, self.variables = factory, loose_variables(factory)
        self.tickets: dict[Any, Ticket] = {}
        """For the nodes that have a place in the work queue."""
        self.nodes: list[Any] = []
        """As built, parents first."""
        with Registrations(self._keys, None) as registrations:
            self.root = factory()
            self._adopt([self.root], agent.board, registrations, self.nodes)
            registrations.board = agent.board
        self.kinds: list[type] = list(map(type, self.nodes))
        self.names: list[str] = list(map(_name_of, self.nodes))
        self.sizes = list(map(len, map(_children_in, self.nodes)))
        """The class, the name and the number of children that each node was built with."""
        self._members = self.nodes
        self._composites: list[int] = []
        self._states: Any = None
        self._is_reused = False

    def set_up(self, will_be_reused: bool = False) -> None:
        """Call each node's `setup`, and note what the factory and the setup have given the nodes."""
        if self._is_reused:
            return
        try:
            if self.needs_setup:
                self._call_setup(self.nodes)
        finally:
            self._take_stock(will_be_reused)

    def _take_stock(self, will_be_reused: bool) -> None:
        survey = self._survey()
        self._composites, self._states = survey.composites, NodeStates(self.nodes, survey.fields)
        if will_be_reused:
            self._states.watch_unlisted()
        self.kinds = survey.kinds
        if self.names == survey.names and self.sizes == survey.sizes:
            self.names, self.sizes = survey.names, survey.sizes
        for position in survey.patched:
            dispatch.equip_node(self.nodes[position])
        for position in self._composites if survey.patched else ():
            node = self.nodes[position]
            children_of(node).quiet, children_of(node).hooked = False, dispatch.calls_for(type(node), vars(node)).hooked

    @property
    def is_set_up(self) -> bool:
        return self._states is not None

    @property
    def is_reusable(self) -> bool:
        """A setup may keep hold of its world, and an edited tree is no longer what its factory builds."""
        self.take_assignments()
        return not (self.edited or self.needs_setup) and self.is_set_up and self._states.can_be_reset

    def rebind(self, agent: Actor) -> None:
        """Hand the tree of a closed fork to another agent."""
        self.agent, self._is_reused = agent, True
        if not self._is_plain:
            with Registrations(self._keys, None) as registrations:
                self._adopt([self.root], agent.board, registrations, [])
            return
        world, board, nodes = agent.world, agent.board, self.nodes
        for node in nodes:
            node.agent, node.world, node.board = agent, world, board
        for position in self._composites:
            nodes[position].children.board = board

    def take_assignments(self) -> None:
        nodes = self.nodes
        for position in self._composites:
            if type(nodes[position].children) is not Children:
                children_of(nodes[position])

    def members(self) -> list[Any]:
        """The nodes as built, and then those that have been added."""
        self.take_assignments()
        if not self.edited:
            return self.nodes
        # A branch that has been taken out may be put back, with all that was added to it.
        members, known = list(self.nodes), set(self.nodes)
        for node in members:
            added = [child for child in node.children if child not in known]
            members += added
            known.update(added)
        return members

    def copy_added_nodes(self, original: "Tree") -> list[Any]:
        """Make a stand-in for each node that was added to the original, and return all `members` in its order."""
        members = original.members()
        twins = dict(zip(members, self.nodes, strict=False))
        twins |= {node: unbound_copy(node) for node in members[len(self.nodes) :]}
        for node in members[len(self.nodes) :]:
            twin = twins[node]
            twin.children = [twins[child] for child in node.children]
            for child in twin.children:
                child.parent = twin
            if hasattr(node, "decorated"):
                twin.decorated = twins[node.decorated]
        self._members = list(twins.values())
        return self._members

    def arrange(self, children: dict[int, list[int]]) -> None:
        """Give composites these children. Any that are new to the tree join it, and are set up."""
        for position, listed in children.items():
            node = self._members[position]
            for child in node.children:
                if child.parent is node:
                    child.parent = None
            node.children[:] = [self._members[i] for i in listed]
            for child in node.children:
                child.parent = node

    def get_state(self) -> TreeState:
        members, values, children = self.members(), self._states.get(), {}
        positions, composites = self._built_positions, self._composites
        if self.edited:
            positions = {node: i for i, node in enumerate(members)}
            composites = [i for i, node in enumerate(members) if isinstance(node, Composite)]
            children = {i: [positions[child] for child in members[i].children] for i in composites}
            for position in range(len(self.nodes), len(members)):
                values |= state_of_added(members[position], position)
        current = {i: positions.get(members[i].current_child) for i in composites}
        tickets = self.tickets and {positions[node]: each for node, each in self.tickets.items() if node in positions}
        return TreeState(list(map(_status_of, members)), current, values, tickets or {}, children)

    def settings_unlike(self, other: "Tree") -> dict[str, Any]:
        """The `values` that make another tree from the same factory start as this one did."""
        theirs = other._states
        return {} if theirs is None else self._states.settings_unlike(theirs)

    def set_state(self, state: TreeState) -> None:
        """Its children must have been arranged."""
        members = self._members
        for node, status in zip(members, state.statuses, strict=True):
            node.status = status
        for position, current in state.current.items():
            members[position].current_child = None if current is None else members[current]
        if self._is_reused:
            self._states.forget_all_but(state.values)
        for key, value in state.values.items():
            position, name = split(key)
            if value is ABSENT:
                put(members[position], name, value)
            else:
                setattr(members[position], name, value)
        self.tickets.clear()
        for position, ticket in state.tickets.items():
            self.tickets[members[position]] = ticket

    @functools.cached_property
    def _built_positions(self) -> dict[Any, int]:
        return {node: i for i, node in enumerate(self.nodes)}

    def _survey(self) -> _Survey:
        """Only a factory's first tree is searched: `vars` slows every later tick of a node by a third."""
        nodes, kinds = self.nodes, self.kinds
        can_remember = isinstance(self.factory, _WEAKLY_KEPT)
        survey = _SURVEYS.get(self.factory) if can_remember else None
        if survey is None or survey.kinds != kinds:
            composites = [i for i, node in enumerate(nodes) if isinstance(node, Composite)]
            patched = [i for i, node in enumerate(nodes) if not dispatch.HOOKS.isdisjoint(vars(node))]
            survey = _Survey(kinds, find_fields(nodes), composites, patched, self.names, self.sizes)
            if can_remember:
                _SURVEYS[self.factory] = survey
        return survey


def forget_survey(factory: Factory) -> None:
    """After an edit of the code that it calls."""
    if isinstance(factory, _WEAKLY_KEPT):
        _SURVEYS.pop(factory, None)


def unbound_copy(node: Any) -> Any:
    """A shallow copy, which can join another agent."""
    twin = copy.copy(node)
    for name in ("_bt_tree", "_bt_run", "_bt_halt", "attach_blackboard_client", "scope", "iterator"):
        vars(twin).pop(name, None)
    vars(twin).update(parent=None, status=Status.INVALID, iterator=twin.tick())
    detach_clients(twin)
    return twin
