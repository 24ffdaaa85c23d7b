"""What has changed on the boards, in a form that is quick to make and safe to store.

The values of all boards are read into one list, and compared by identity with those of the last frame.
"""

from collections.abc import Iterator
from itertools import chain, compress
from math import isfinite
from operator import is_not
from typing import Any

import numpy as np

from ..core.board import Board
from ..core.entity import Entity
from .words import in_words, is_point

RECHECK = 10
"""Comparing cannot tell that one of your own objects has changed inside, so it is read again every so many frames."""

_ATOMS, _COPIED = (int, float, str, type(None), Entity), frozenset({list, dict, set})
_UNSEEN = object()
_Place = tuple[str, str]
"""The name of a board, and that of a key."""


class BoardWatch:
    def __init__(self) -> None:
        self.forget()

    def forget(self) -> None:
        self._layout: tuple[list[Any], ...] = ()
        self._places: list[_Place] = []
        self._values: list[Any] = []
        self._texts: dict[int, str] = {}
        """By position in those two lists, like the next, for what is neither a number nor a point."""
        self._objects: dict[int, Any] = {}
        """For what can change inside: a copy if it is a list, dictionary or set, and otherwise None."""

    def changes(self, names: list[str], boards: list[Board], count: int) -> dict[str, dict[str, Any]]:
        """By board, each key that has changed, as a number, a point or text, with None for one that is gone."""
        changes: dict[str, dict[str, Any]] = {}
        values = list(chain.from_iterable(map(dict.values, boards)))
        if (layout := (names, list(map(len, boards)), list(chain.from_iterable(boards)))) != self._layout:
            self._layout = layout
            for name, key in self._rearrange(names, boards):
                changes.setdefault(name, {})[key] = None
        before, self._values, places, texts = self._values, values, self._places, self._texts
        for at in self._changed_inside(values, count):
            before[at] = _UNSEEN
        for at in compress(range(len(values)), map(is_not, values, before)):
            value = values[at]
            # The page formats numbers and points, unless JSON has no way to write them.
            if type(value) is tuple and len(value) == 2:
                x, y = value
                is_plain = type(x) is float is type(y) and isfinite(x + y)
            else:
                is_plain = isfinite(value) if type(value) is float else is_point(value)
            if at in texts or not is_plain:
                if (value := self._shown(at, value)) is None:
                    continue
            elif type(before[at]) is type(value) and before[at] == value:
                continue
            name, key = places[at]
            if name in changes:
                changes[name][key] = value
            else:
                changes[name] = {key: value}
        return changes

    def _rearrange(self, names: list[str], boards: list[Board]) -> list[_Place]:
        """Keys or boards have come or gone. Returns the keys that are gone from the boards that are left."""
        earlier = {place: at for at, place in enumerate(self._places)}
        self._places = [
            (name, key if type(key) is str else in_words(key))
            for name, board in zip(names, boards, strict=True)
            for key in board
        ]
        moves = [earlier.pop(place, -1) for place in self._places]
        self._values = [_UNSEEN if old < 0 else self._values[old] for old in moves]
        self._texts = {at: self._texts[old] for at, old in enumerate(moves) if old in self._texts}
        self._objects = {at: self._objects[old] for at, old in enumerate(moves) if old in self._objects}
        present = set(names)
        return [place for place in earlier if place[0] in present]

    def _changed_inside(self, values: list[Any], count: int) -> Iterator[int]:
        for at, copy in self._objects.items():
            try:
                if (at + count) % RECHECK == 0 or (copy is not None and copy != values[at]):
                    yield at
            except Exception:  # arrays, and whatever else has no plain answer
                yield at

    def _shown(self, at: int, value: Any) -> Any:
        """None if its words are as they were."""
        before = self._texts.pop(at, None)
        self._objects.pop(at, None)
        value = value.item() if isinstance(value, np.generic) else value
        if isfinite(value) if type(value) is float else is_point(value):
            return value
        if not isinstance(value, _ATOMS):
            self._objects[at] = value.copy() if type(value) in _COPIED else None
        text = self._texts[at] = in_words(value)
        return None if text == before else text
