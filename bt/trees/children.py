"""A list that tells its tree when it is edited."""

from collections.abc import Iterable
from typing import Any, Protocol

from ..core.board import Board


class Editable(Protocol):
    def take_edit(self, added: Iterable[Any], board: Board) -> None: ...

    def take_assignment(self, composite: Any) -> "Children": ...


def _notifying(method: Any) -> Any:
    def edit(children: "Children", *args: Any, **kwargs: Any) -> Any:
        before = list(children)
        result = method(children, *args, **kwargs)
        if tree := getattr(children, "tree", None):
            children.quiet = False
            try:
                tree.take_edit([each for each in children if each not in before], children.board)
            except Exception:
                list.__setitem__(children, slice(None), before)
                raise
        return result

    return edit


class Children(list[Any]):
    """A composite's children, with what its ticks need to know. Whoever is added, by any route, joins the agent."""

    __slots__ = ("__weakref__", "board", "hooked", "quiet", "tree")
    tree: Editable
    board: Board
    hooked: bool
    """Whether the composite has an `initialise`, `terminate` or `stop` of its own, which must then be called."""
    quiet: bool
    """Whether stopping any of the children does no more than set its status."""

    append, insert, extend = map(_notifying, (list.append, list.insert, list.extend))
    remove, pop, clear = map(_notifying, (list.remove, list.pop, list.clear))
    sort, reverse = map(_notifying, (list.sort, list.reverse))
    __setitem__, __delitem__, __iadd__ = map(_notifying, (list.__setitem__, list.__delitem__, list.__iadd__))


def tree_of(node: Any) -> Any:
    """None until the node has joined an agent."""
    return getattr(node, "_bt_tree", None)


def children_of(composite: Any) -> Children:
    """py_trees lets a composite assign a plain list to its `children`, which the tree must then take in."""
    children = composite.children
    if type(children) is Children and hasattr(children, "tree"):
        return children
    tree = tree_of(composite)
    return children if tree is None else tree.take_assignment(composite)


def wake(node: Any) -> None:
    """Have a node's tree ticked at its next turn, even if it is resting."""
    if (tree := tree_of(node)) is not None and tree.wake:
        tree.wake()
