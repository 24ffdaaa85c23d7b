"""The shape of a tree as a save describes it, and which of its nodes are which after a patch."""

import re
from collections import Counter
from typing import Any, NamedTuple

from ..trees.shims.clients import UUID, tidy_name
from ..trees.tree import Tree

# Version 1 wrote each run of digits as "#".
_NUMBER = re.compile(r"-?[\d.#]+(?:e[-+]?[\d#]+)?")
# A node that has moved is taken for the same one if this share of its subtree is.
_ALIKE = 0.5


class Entry(NamedTuple):
    """One node. An outline lists them with parents first."""

    path: str
    kind: str
    name: str
    children: int


class Outline:
    def __init__(self, entries: list[Entry]) -> None:
        self.entries = entries
        self.labels = [(each.kind, _NUMBER.sub("#", each.name)) for each in entries]
        """Without numbers, so that a node that has only been tuned is the same node."""
        self.parents: list[int | None] = []
        self.children: list[list[int]] = [[] for _ in entries]
        unfinished: list[int] = []
        for position in range(len(entries)):
            while unfinished and len(self.children[unfinished[-1]]) >= entries[unfinished[-1]].children:
                unfinished.pop()
            self.parents.append(unfinished[-1] if unfinished else None)
            if unfinished:
                self.children[unfinished[-1]].append(position)
            unfinished.append(position)

    def below(self, position: int) -> list[int]:
        """A node and all under it."""
        return [position, *(each for child in self.children[position] for each in self.below(child))]

    def describe(self, position: int) -> str:
        parent, name = self.parents[position], tidy_name(self.entries[position].name)
        return name if parent is None else f"{self.describe(parent)} / {name}"


def outline_of(tree: Tree) -> Outline:
    """As it was built. A path is the names from the root down, with a count after any that is not the first such."""
    described = zip(tree.nodes, tree.names, tree.sizes, strict=True)
    outline = Outline([Entry("", type(node).__name__, UUID.sub("", name), size) for node, name, size in described])
    entries, taken = outline.entries, set()
    for position, parent in enumerate(outline.parents):
        _, kind, name, size = entries[position]
        path = first = ("" if parent is None else entries[parent].path + "/") + tidy_name(name)
        count = 1
        while path in taken:
            count += 1
            path = f"{first}[{count}]"
        taken.add(path)
        entries[position] = Entry(path, kind, name, size)
    return outline


def match(old: Outline, new: Outline) -> dict[int, int]:
    """The new position of each old node that is still there."""
    old_names, new_names = ([each.name for each in outline.entries] for outline in (old, new))
    only_swapped = old_names != new_names and sorted(old_names) == sorted(new_names)
    if old.labels == new.labels and not only_swapped:
        return {position: position for position in range(len(old.entries))}
    found: dict[int, int] = {}
    _pair(old, new, [0], [0], 0.0, found)
    # What is left may have been moved, or wrapped in a new node, or have a parent with a new name.
    for position in range(len(old.entries)):
        if position not in found:
            _pair(old, new, [position], list(range(len(new.entries))), _ALIKE, found)
    return found


def _pair(old: Outline, new: Outline, olds: list[int], news: list[int], least: float, found: dict[int, int]) -> None:
    """Pair nodes with the same label, the most alike first, and then their children."""
    options = [(a, b) for a in olds for b in news if old.labels[a] == new.labels[b]]
    likeness = {(a, b): _likeness(old, a, new, b) for a, b in options}
    for a, b in sorted(options, key=likeness.__getitem__, reverse=True):
        if a not in found and b not in found.values() and likeness[a, b][0] >= least:
            found[a] = b
            _pair(old, new, old.children[a], new.children[b], 0.0, found)


def _likeness(old: Outline, a: int, new: Outline, b: int) -> tuple[float, float]:
    """The share of two subtrees that is the same, without and with the numbers in their names."""
    labels = Counter(old.labels[i] for i in old.below(a)), Counter(new.labels[i] for i in new.below(b))
    names = Counter(old.entries[i].name for i in old.below(a)), Counter(new.entries[i].name for i in new.below(b))
    return _overlap(*labels), _overlap(*names)


def _overlap(a: Counter[Any], b: Counter[Any]) -> float:
    return (a & b).total() / (a | b).total()
