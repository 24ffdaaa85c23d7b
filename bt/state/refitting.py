"""Putting the saved state of a tree into the tree that its factory builds today."""

from collections.abc import Mapping
from typing import Any, Protocol

from py_trees.common import Status
from py_trees.composites import Composite, Parallel

from ..core.tickets import Ticket
from ..systems.claims import Claim
from ..systems.crossings import Takeover
from ..systems.orders import Order
from ..trees.attributes import attributes_of
from ..trees.node_state import ABSENT, field, split
from ..trees.ticking import INVALID, RUNNING, halt
from ..trees.tree import Tree, TreeState
from . import records
from .notes import Notes
from .outlines import Outline, match

_HELD = [records.NAMES[kind] for kind in (Order, Ticket, Claim, Takeover)]


class Decoder(Protocol):
    lost_nodes: int
    """How many references it has met to nodes that are gone."""

    def decode(self, value: Any, /) -> Any: ...

    def record_name(self, value: Any, /) -> str | None: ...


class Fit:
    """Which saved node is which in a factory's tree. Making one notes how the two differ."""

    def __init__(self, name: str, old: Outline, new: Outline, notes: Notes) -> None:
        self._name, self.new, self.notes = name, new, notes
        found = match(old, new)
        self.position_of = {old.entries[before].path: now for before, now in found.items()}
        self._paths = {each.path for each in old.entries}
        self.added = set(range(len(new.entries))) - set(found.values())
        is_same_order = list(found.items()) == [(each, each) for each in range(len(new.entries))]
        # Version 1 leaves the shape of some trees open, and the same nodes in the same order settle it.
        is_sure = not is_same_order or any(not each.path.startswith("#") for each in old.entries)
        moved = {now for before, now in found.items() if found.get(old.parents[before], -1) != new.parents[now]}  # pyright: ignore
        self.moved = moved - {0} if is_sure else set()
        for before in range(len(old.entries)):
            if before not in found and (old.parents[before] in found or not before):
                notes.add(f'The tree "{name}" no longer has {old.describe(before)}, so its state is dropped.')
        for now in sorted(self.added):
            if new.parents[now] not in self.added:
                self.note(now, "is new, and starts afresh")
        for now in sorted(self.moved):
            self.note(now, "has moved")
        for before, now in found.items():
            staying = [found[each] for each in old.children[before] if found.get(each) in new.children[now]]
            if staying != sorted(staying):
                self.note(now, "has its children in another order")

    def note(self, position: int, what: str) -> None:
        self.notes.add(f'In the tree "{self._name}", {self.new.describe(position)} {what}.')

    def children(self, nodes: Mapping[str, Any]) -> dict[int, list[int]]:
        """Those of the composites that were edited while the game ran. A child that is new comes last."""
        arranged = {}
        for path, node in nodes.items():
            for each in (path, node.get("current", path), *node.get("children", ())):
                if each not in self._paths:
                    raise ValueError(f'the outline of "{self._name}" has no "{each}"')
            if "children" in node and (position := self.position_of.get(path)) is not None:
                kept = [self.position_of[each] for each in node["children"] if each in self.position_of]
                arrivals = [each for each in self.new.children[position] if each in self.added | self.moved]
                arranged[position] = [each for each in kept if each not in self.moved] + arrivals
        return arranged


class Refit:
    """One agent's saved nodes, as the `state` of its tree. Call `finish` once the whole world has its state."""

    def __init__(self, tree: Tree, nodes: Mapping[str, Any], fit: Fit, decoder: Decoder) -> None:
        self._tree, self._fit, self._decoder = tree, fit, decoder
        self._statuses = [INVALID] * len(tree.nodes)
        current = {i: None for i, node in enumerate(tree.nodes) if isinstance(node, Composite)}
        self.state = TreeState(self._statuses, dict(current), {}, {}, {})
        self._displaced = set(fit.moved)
        self._restarting: set[int] = set()
        self._orphans: list[Any] = []
        for path, node in nodes.items():
            fit.notes.unknown(node, ("status", "current", "children", "ticket", "state"), "a node")
            if path in fit.position_of:
                self._take(fit.position_of[path], node)
            else:
                self._drop(node.get("ticket"), *node.get("state", {}).values())
                # The game may have put nodes under it that the patch has left alone.
                children = node.get("children", ())
                self._displaced.update(fit.position_of[each] for each in children if each in fit.position_of)
        self._waiting = {position: each for position, each in self.state.tickets.items() if each.status == "waiting"}

    def finish(self, fresh: TreeState) -> None:
        """End what cannot go on. `fresh` is the state that the tree had when it was new."""
        for key, value in fresh.values.items():
            position, attribute = split(key)
            if key not in self.state.values and value is not ABSENT and position not in self._fit.added:
                self._fit.note(position, f'has no saved "{attribute}", which starts afresh')
        for position, ticket in self._waiting.items():
            if ticket.status == "cancelled":
                self._fit.note(position, "was waiting for a query that has changed, and asks again")
        for position in sorted(self._restarting | self._displaced):
            node = self._tree.nodes[position]
            if node.status is RUNNING:
                self._fit.note(position, "was running, and starts again")
            # One that has finished may still hold a claim, which its new parent would never end.
            if node.status is RUNNING or (node.status is not INVALID and position in self._displaced):
                halt(node)
        for orphan in self._orphans:
            orphan.cancel()

    def _take(self, position: int, saved: Mapping[str, Any]) -> None:
        node, fit = self._tree.nodes[position], self._fit
        self._statuses[position] = Status[saved.get("status", "INVALID")]
        if "current" in saved:
            current = fit.position_of.get(saved["current"])
            if current is not None and current not in fit.moved:
                self.state.current[position] = current
            elif not isinstance(node, Parallel):
                self._restarting.add(position)
        if "ticket" in saved:
            self.state.tickets[position] = self._decoder.decode(saved["ticket"])
        for name, encoded in saved.get("state", {}).items():
            attribute, lost = attributes_of(type(node)).attribute_called(name), self._decoder.lost_nodes
            if attribute is None:
                fit.note(position, f'no longer keeps "{name}", so that value is dropped')
                self._drop(encoded)
                continue
            value = self._decoder.decode(encoded)
            if self._decoder.lost_nodes == lost:
                self.state.values[field(position, attribute)[0]] = value
            else:
                self._decoder.lost_nodes = lost
                self._restarting.add(position)

    def _drop(self, *values: Any) -> None:
        """A move, a claim or a place in the queue must not outlive the node that held it."""
        # Anything else is left unread: it may be of a class that the same patch has removed.
        self._orphans += [self._decoder.decode(each) for each in values if self._decoder.record_name(each) in _HELD]
