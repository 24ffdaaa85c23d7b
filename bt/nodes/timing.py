"""Waiting, in game time."""

from typing import ClassVar

from py_trees.common import Status

from ...common.checks import finite, number
from ..trees.ticking import RUNNING, SUCCESS
from .base import Node


class Wait(Node):
    saved: ClassVar = {"wait.until": "_until"}

    def __init__(self, seconds: float, name: str | None = None) -> None:
        self.seconds = number(seconds, "A wait", 0)
        super().__init__(name or f"Wait {seconds:g} s")
        self._until = 0.0

    def initialise(self) -> None:
        self._until = self.world.time + self.seconds

    def update(self) -> Status:
        return SUCCESS if self.world.has_reached(self._until) else RUNNING


class RandomWait(Wait):
    """Waits for a time drawn evenly between two bounds."""

    saved = ()

    def __init__(self, shortest: float, longest: float, name: str | None = None) -> None:
        self.longest = finite(longest, "The longest wait", finite(shortest, "The shortest wait", 0))
        super().__init__(shortest, name or f"Wait {shortest:g} to {longest:g} s")

    def initialise(self) -> None:
        self._until = self.world.time + self.world.rng.uniform(self.seconds, self.longest)
