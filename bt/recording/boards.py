"""What has changed on a board, in a form that is quick to make and safe to store."""

import math
import reprlib
from typing import Any

import numpy as np

from ..core.board import Board
from ..core.entity import Entity
from ..world import Agent

_LONGEST_TEXT = 160
_ATOMS = frozenset({int, float, str, bool, type(None), Agent, Entity})
_COPIED = frozenset({list, dict, set})

_short = reprlib.Repr()
vars(_short)["repr_float"] = vars(_short)["repr_float64"] = lambda value, level: f"{value:.5g}"
_short.maxother = _short.maxstring = _LONGEST_TEXT


class BoardWatch:
    __slots__ = ("_texts", "board", "has_objects", "seen")

    def __init__(self, board: Board) -> None:
        self.board = board
        self.seen: dict[str, Any] = {}
        self.has_objects = False
        self._texts: dict[str, str] = {}

    def changes(self, recheck: bool) -> dict[str, Any] | None:
        """Each key that has changed, as a number, a point or text, with None for one that is gone."""
        board, seen, texts = self.board, self.seen, self._texts
        recheck = recheck and self.has_objects
        try:
            if not recheck and seen == board:
                return None
        except Exception:  # arrays, and whatever else has no plain answer
            pass
        changed = {}
        for key, value in board.items():
            if seen.get(key, seen) is value and not (recheck and key in texts):
                continue
            kind, name, seen[key] = type(value), key if type(key) is str else repr(key), value
            if kind is not tuple and isinstance(value, np.generic):
                kind = type(value := value.item())
            is_point = kind is tuple and _is_point(value)
            # The page formats numbers and points, unless JSON has no way to write them.
            if math.isfinite(sum(value) if is_point else value if kind is float else math.nan):
                changed[name] = value
                texts.pop(key, None)
                continue
            text = (repr(value) if kind in _ATOMS else _short.repr(value))[:_LONGEST_TEXT]
            if kind in _COPIED:
                seen[key] = value.copy()
            self.has_objects |= kind not in _ATOMS
            if text != texts.get(key):
                changed[name] = texts[key] = text
        if len(seen) > len(board):
            for key in seen.keys() - board.keys():
                del seen[key]
                texts.pop(key, None)
                changed[key if type(key) is str else repr(key)] = None
        return changed


def _is_point(values: tuple[Any, ...]) -> bool:
    return len(values) in (2, 3) and type(values[0]) is type(values[1]) is type(values[-1]) is float
