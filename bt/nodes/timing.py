"""Waiting, in game time."""

from typing import ClassVar

from py_trees.common import Status

from ...common.checks import finite, number
from ...eqs import Param
from ..core.settings import Number, Setting
from ..trees.resting import Rest
from ..trees.ticking import RUNNING, SUCCESS
from .base import Node

_WAIT = Setting(number, "A wait", 0)
_SHORTEST, _LONGEST = Setting(finite, "The shortest wait", 0), Setting(finite, "The longest wait", 0)


class Wait(Node):
    saved: ClassVar = {"wait.until": "_until"}

    def __init__(self, seconds: Number, name: str | None = None) -> None:
        self.seconds = _WAIT.checked(seconds)
        super().__init__(name or f"Wait {seconds:g} s")
        self._until = 0.0

    def initialise(self) -> None:
        self._until = self.world.time + _WAIT.now(self.seconds, self.board)

    def update(self) -> Status:
        return SUCCESS if self.world.has_reached(self._until) else RUNNING

    def _rest(self, rest: Rest) -> Node | None:
        rest.end_at(self._until)
        return self


class RandomWait(Wait):
    """Waits for a time drawn evenly between two bounds."""

    saved = ()
    _rest = Wait._rest

    def __init__(self, shortest: Number, longest: Number, name: str | None = None) -> None:
        self.longest = _LONGEST.checked(longest)
        _SHORTEST.checked(shortest)
        if not (isinstance(shortest, Param) or isinstance(longest, Param)):
            finite(longest, "The longest wait", shortest)
        super().__init__(shortest, name or f"Wait {shortest:g} to {longest:g} s")

    def initialise(self) -> None:
        # A dial may take one bound past the other.
        bounds = sorted((_SHORTEST.now(self.seconds, self.board), _LONGEST.now(self.longest, self.board)))
        self._until = self.world.time + self.world.rng.uniform(*bounds)
