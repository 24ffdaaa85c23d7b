"""A list that tells its tree when it is edited."""

from typing import TYPE_CHECKING, Any

from ..board import Board

if TYPE_CHECKING:
    from .tree import Tree


def _notifying(method: Any) -> Any:
    def edit(children: "Children", *args: Any, **kwargs: Any) -> Any:
        before = list(children)
        result = method(children, *args, **kwargs)
        if tree := getattr(children, "tree", None):
            tree.edited, children.quiet = True, False
            try:
                tree.graft([each for each in children if each not in before], children.board)
            except Exception:
                list.__setitem__(children, slice(None), before)
                raise
        return result

    return edit


class Children(list[Any]):
    """A composite's children. Whoever is added, by whatever route, joins the agent."""

    __slots__ = ("board", "quiet", "tree")
    tree: "Tree"
    board: Board
    quiet: bool
    """Whether stopping any of them does no more than set its status."""

    append, insert, extend = map(_notifying, (list.append, list.insert, list.extend))
    remove, pop, clear = map(_notifying, (list.remove, list.pop, list.clear))
    sort, reverse = map(_notifying, (list.sort, list.reverse))
    __setitem__, __delitem__, __iadd__ = map(_notifying, (list.__setitem__, list.__delitem__, list.__iadd__))
