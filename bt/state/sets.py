"""Sets that come back in the order that they had.

Python's order depends on all that a set has ever held, and for text on the process, so a plain copy may differ.
"""

from collections.abc import Iterator
from typing import Any


class _InOrder:
    """Members that were there from the start come first, in their order."""

    order: dict[Any, None]

    def __iter__(self: Any) -> Iterator[Any]:
        yield from (each for each in self.order if each in self)
        yield from (each for each in super().__iter__() if each not in self.order)  # pyright: ignore

    def __repr__(self: Any) -> str:
        members = "{" + ", ".join(map(repr, self)) + "}" if self else "set()"
        return members if isinstance(self, set) else f"frozenset({members})"


class OrderedSet(_InOrder, set[Any]):
    def pop(self) -> Any:
        if not self:
            return super().pop()
        first = next(iter(self))
        self.remove(first)
        self.order.pop(first, None)
        return first


class OrderedFrozenSet(_InOrder, frozenset[Any]):
    pass


SETS: dict[type, str] = {set: "set", OrderedSet: "set", frozenset: "frozenset", OrderedFrozenSet: "frozenset"}


def in_order(kind: str, members: list[Any]) -> Any:
    """A plain set or frozenset, if that has the right order."""
    plain = set(members) if kind == "set" else frozenset(members)
    if all(a is b for a, b in zip(plain, members, strict=False)):
        return plain
    ordered = OrderedSet(members) if kind == "set" else OrderedFrozenSet(members)
    ordered.order = dict.fromkeys(members)
    return ordered
