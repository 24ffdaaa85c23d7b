"""Keeping senses that have a `Param` in step with the boards. They cost nothing until a key changes."""

import operator
from collections.abc import Callable
from typing import Any, NamedTuple

from ...common.errors import OutwitError
from ...eqs.parts.contexts import NO_DEFAULT
from .perception import Perception
from .senses import Senses, as_given, as_read, keys_of

Fit = Callable[[Perception, Senses], None]
"""Gives a perception senses that have only numbers."""


class _Watch(NamedTuple):
    perception: Perception
    given: Senses
    keys: dict[str, list[str]]
    fit: Fit
    stops: list[Callable[[], None]]


class Dials:
    def __init__(self) -> None:
        self._watches: dict[int, _Watch] = {}
        self.unreadable: dict[int, None] = {}
        """The agents whose boards hold a bad value."""
        self._last: tuple[list[Any], Senses] | None = None
        """What the last reading was made from, and its result. A crowd shares its senses and its dial."""

    def equip(self, perception: Perception, senses: Senses, fit: Fit) -> None:
        agent, given = perception.agent, as_given(senses)
        keys = keys_of(given)
        read = as_read(given, keys, agent.board) if keys else given
        self.forget(agent.id)
        fit(perception, read)
        if keys and agent.alive:
            names = dict.fromkeys(name for each in keys.values() for name in each)
            stops = [agent.board.observe(name, lambda *_: self._turned(agent.id)) for name in names]
            self._watches[agent.id] = _Watch(perception, given, keys, fit, stops)

    def check(self) -> None:
        """Raise for a bad value that is still there."""
        for id in list(self.unreadable):
            self._read(id)

    def forget(self, id: int) -> None:
        if watch := self._watches.pop(id, None):
            self.unreadable.pop(id, None)
            for stop in watch.stops:
                stop()

    def close(self) -> None:
        for id in list(self._watches):
            self.forget(id)

    def _turned(self, id: int) -> None:
        """An error here would keep the board's other observers from being called, so it waits for the step."""
        try:
            if id in self._watches:
                self._read(id)
        except OutwitError:
            self.unreadable[id] = None

    def _read(self, id: int) -> None:
        perception, given, keys, fit, _ = self._watches[id]
        board = perception.agent.board
        inputs = [given, *(board.get(name, NO_DEFAULT) for names in keys.values() for name in names)]
        if self._last is None or not all(map(operator.is_, inputs, self._last[0])):
            self._last = inputs, as_read(given, keys, board)
        fit(perception, self._last[1])
        self.unreadable.pop(id, None)
