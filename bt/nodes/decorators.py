"""Nodes that decide whether, when and how often their one child runs."""

import math
from collections.abc import Callable, Mapping
from typing import Any, ClassVar

from py_trees import decorators
from py_trees.behaviour import Behaviour
from py_trees.common import Status

from ...common.checks import number, positive, whole
from ...common.errors import OutwitError
from ...common.text import label_of
from ...eqs import Param
from ..core.board import Board, ScopedBoard, restore
from ..core.clock import next_beat
from ..core.settings import Number, Setting
from ..trees.resting import Rest
from ..trees.ticking import FAILURE, INVALID, RUNNING, SUCCESS, halt, run_leaf
from .base import Branch, Node, may_start

_COOLDOWN, _CHANCE = Setting(number, "A cooldown", 0), Setting(number, "A chance", 0, 1)
_RUNS, _REPEATS = Setting(whole, "A run limit", 0), Setting(whole, "A number of repeats", 1)
_TIME, _INTERVAL = Setting(number, "A time limit or a delay", 0), Setting(positive, "A service's interval")


class Decorator(Branch, decorators.Decorator):
    """The base of these. `update` ticks the child, if it wants to, with `self.run(self.decorated)`."""

    def __init__(self, name: str, child: Behaviour) -> None:
        if not isinstance(child, Behaviour):
            raise OutwitError(f"{name} takes one node as its child, not {child!r:.80}.")
        Node.__init__(self, name)
        self.children, self.decorated, child.parent = [child], child, self

    def update(self) -> Status:
        return self.run(self.decorated)


def _passes_ticks_on(node: Decorator, rest: Rest) -> Behaviour:
    """The `_rest` of one that does nothing else while its child runs."""
    return node.decorated


class _Gate(Decorator):
    """Fails without ticking its child unless `_opens`. A child that has started may finish."""

    def _opens(self) -> bool:
        raise NotImplementedError

    def update(self) -> Status:
        if self.status is RUNNING or self._opens():
            return self.run(self.decorated)
        if self.decorated.status is not INVALID:
            halt(self.decorated)
        return FAILURE


class Cooldown(_Gate):
    """Fails for some seconds after its child has succeeded or been interrupted."""

    saved: ClassVar = {"cooldown.ready_at": "_ready_at"}
    _rest = _passes_ticks_on

    def __init__(self, seconds: Number, child: Behaviour, name: str | None = None) -> None:
        self.seconds = _COOLDOWN.checked(seconds)
        super().__init__(name or f"Cooldown {seconds:g} s", child)
        self._ready_at = -math.inf

    def _short_cut(self) -> Status:
        if self.status is RUNNING or self.decorated.status is not INVALID or self.world.has_reached(self._ready_at):
            return run_leaf(self)
        self.status = FAILURE
        return FAILURE

    def _opens(self) -> bool:
        return self.world.has_reached(self._ready_at)

    def _may_start(self) -> bool:
        return self._opens() and may_start(self.decorated)

    def _shut_until(self) -> float:
        return self._ready_at if self.decorated.status is INVALID else -math.inf

    def _refund(self) -> None:
        self._ready_at = -math.inf

    def terminate(self, new_status: Status) -> None:
        if new_status is SUCCESS or (new_status is INVALID and self.status is RUNNING):
            self._ready_at = self.world.time + _COOLDOWN.now(self.seconds, self.board)


class RunLimit(_Gate):
    """Lets its child start only so many times, ever."""

    saved: ClassVar = {"limit.runs": "_runs"}
    _rest = _passes_ticks_on

    def __init__(self, times: int | Param, child: Behaviour, name: str | None = None) -> None:
        self.times = _RUNS.checked(times)
        super().__init__(name or f"At most {times} times", child)
        self._runs = 0

    def _opens(self) -> bool:
        self._runs += 1
        if self._runs <= _RUNS.now(self.times, self.board):
            return True
        if isinstance(self.times, Param):
            # The limit may yet rise, and a try that was refused was no run.
            self._runs -= 1
        return False

    def _may_start(self) -> bool:
        return self._runs < _RUNS.now(self.times, self.board) and may_start(self.decorated)

    def _refund(self) -> None:
        self._runs -= 1


class Probability(_Gate):
    """Lets its child start with a chance from 0 to 1, drawn at each try."""

    saved = ()
    _rest = _passes_ticks_on

    def __init__(self, chance: Number, child: Behaviour, name: str | None = None) -> None:
        self.chance = _CHANCE.checked(chance)
        super().__init__(name or f"Chance {chance:.0%}", child)

    def _opens(self) -> bool:
        return self.world.rng.random() < _CHANCE.now(self.chance, self.board)


class _Timed(Decorator):
    saved: ClassVar = {"timer.until": "_until"}
    _label = ""

    def __init__(self, seconds: Number, child: Behaviour, name: str | None = None) -> None:
        self.seconds = _TIME.checked(seconds)
        super().__init__(name or f"{self._label} {seconds:g} s", child)
        self._until = 0.0

    def initialise(self) -> None:
        self._until = self.world.time + _TIME.now(self.seconds, self.board)


class TimeLimit(_Timed):
    """Fails if its child is still running when the time is up. Finishing on that very tick counts."""

    saved = ()
    _label = "Time limit"

    def update(self) -> Status:
        status = self.run(self.decorated)
        return FAILURE if status is RUNNING and self.world.has_reached(self._until) else status

    def _rest(self, rest: Rest) -> Behaviour:
        rest.end_at(self._until)
        return self.decorated

    def _may_start(self) -> bool:
        return may_start(self.decorated)


class Delay(_Timed):
    """Waits, and then runs its child."""

    saved = ()
    _label = "Delay"

    def update(self) -> Status:
        return self.run(self.decorated) if self.world.has_reached(self._until) else RUNNING

    def _rest(self, rest: Rest) -> Behaviour:
        if self.world.has_reached(self._until):
            return self.decorated
        rest.end_at(self._until)
        return self


class Repeat(Decorator):
    """Runs its child again after each success, `times` in all or, with None, until it fails."""

    saved: ClassVar = {"repeat.done": "_done"}
    _rest = _passes_ticks_on

    def __init__(self, times: int | Param | None, child: Behaviour, name: str | None = None) -> None:
        self.times = math.inf if times is None else _REPEATS.checked(times)
        super().__init__(name or ("Repeat" if times is None else f"Repeat {times} times"), child)
        self._done = 0

    def initialise(self) -> None:
        self._done = 0

    def update(self) -> Status:
        status = self.run(self.decorated)
        self._done += status is SUCCESS
        return RUNNING if status is SUCCESS and self._done < _REPEATS.now(self.times, self.board) else status


class Service(Decorator):
    """Calls a function of this node every `interval` seconds while the branch is active, before the child."""

    def __init__(
        self, function: Callable[[Node], object], interval: Number, child: Behaviour, name: str | None = None
    ) -> None:
        self.function, self.interval = function, _INTERVAL.checked(interval)
        super().__init__(name or f"{label_of(function)} every {interval:g} s", child)
        self._due = -math.inf

    def update(self) -> Status:
        # A branch that finishes and restarts on every tick keeps its rhythm; one that was left starts afresh.
        if self.world.has_reached(self._due):
            now, interval = self.world.time, _INTERVAL.now(self.interval, self.board)
            self._due = next_beat(self._due if self._due > -math.inf else now, interval, now)
            self.function(self)
        return self.run(self.decorated)

    def _rest(self, rest: Rest) -> Behaviour:
        rest.end_at(self._due)
        return self.decorated

    def terminate(self, new_status: Status) -> None:
        if new_status is INVALID and self.status is RUNNING:
            self._due = -math.inf


class Subtree(Decorator):
    """Gives a branch a board of its own. It reads outer keys too, but its writes stay inside.

    `ports` maps inner names to outer keys that the branch reads and writes as its own.
    """

    saved: ClassVar = {"subtree.values": "_values"}
    _rest = _passes_ticks_on
    scope: Board

    def __init__(self, child: Behaviour, ports: Mapping[str, str] | None = None, name: str | None = None) -> None:
        super().__init__(name or f"Subtree {getattr(child, 'name', '')}", child)
        self.ports = dict(ports or {})

    def _may_start(self) -> bool:
        return may_start(self.decorated)

    def _open_scope(self) -> Board:
        scope = getattr(self, "scope", None)
        if not (isinstance(scope, ScopedBoard) and scope.lies_in(self.board)):
            self.scope = ScopedBoard(self.board, self.ports)
        return self.scope

    @property
    def _values(self) -> dict[str, Any]:
        return dict(self.scope.items())

    @_values.setter
    def _values(self, values: dict[str, Any]) -> None:
        restore(self.scope, values)
