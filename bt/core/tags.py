"""Who has which tag."""

from collections.abc import Iterable
from operator import attrgetter
from typing import Any


def as_tags(tags: Iterable[str]) -> frozenset[str]:
    return frozenset([tags] if isinstance(tags, str) else tags)


class TagIndex:
    """Each tag's entities, in the order of their ids, which a fork can rebuild."""

    def __init__(self) -> None:
        self._tagged: dict[str, dict[Any, None]] = {}

    def find(self, tag: str) -> list[Any]:
        return list(self._tagged.get(tag, ()))

    def add_newest(self, entity: Any, tags: Iterable[str]) -> None:
        for tag in tags:
            self._tagged.setdefault(tag, {})[entity] = None

    def change(self, entity: Any, old: frozenset[str], new: frozenset[str]) -> None:
        for tag in old - new:
            del self._tagged[tag][entity]
            if not self._tagged[tag]:
                del self._tagged[tag]
        for tag in new - old:
            self._tagged[tag] = dict.fromkeys(sorted([*self.find(tag), entity], key=attrgetter("id")))

    def clear(self) -> None:
        self._tagged.clear()
