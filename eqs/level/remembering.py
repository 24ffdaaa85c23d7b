"""Keeping what is dear to prepare, without keeping all of it for good."""

from collections.abc import Callable
from typing import Any, TypeVar

from ..space import Walker

T = TypeVar("T")
_REMEMBERED = 64


def for_walker(kept: dict[Walker, T], walker: Walker, make: Callable[[Walker], T]) -> T:
    """Every question asks this, so a hit writes nothing. A full store starts afresh."""
    if (found := kept.get(walker)) is None:
        if len(kept) >= _REMEMBERED:
            kept.clear()
        found = kept[walker] = make(walker)
    return found


def recent(kept: dict[Any, T], key: Any, make: Callable[[], T]) -> T:
    """The least recently used is forgotten first."""
    if (found := kept.pop(key, None)) is None:
        found = make()
    kept[key] = found
    if len(kept) > _REMEMBERED:
        kept.pop(next(iter(kept)), None)
    return found
