"""Which of the direct calls in `ticking.py` a node gets, as its `_bt_run()` and `_bt_halt(status)`.

The choice goes by the `tick` and `stop` that it has. Those of py_trees get their twins, and any other is called as
it is. Our own classes get them when they are defined, and any other node when it joins an agent.

A built-in class may define `_short_cut()`, which is its whole tick with a quick way through the commonest case.
Subclasses do not inherit that, since their hooks may differ.
"""

from collections.abc import Callable, Container
from types import MethodType
from typing import Any, NamedTuple

from py_trees import composites, decorators
from py_trees.behaviour import Behaviour
from py_trees.common import Status

from . import ticking

Runner = Callable[[Any], Status]
Halter = Callable[[Any, Status], None]

HOOKS = frozenset({"initialise", "update", "terminate", "stop", "tick"})

_RUNNERS: dict[object, Runner] = {
    Behaviour.tick: ticking.run_leaf,
    decorators.Decorator.tick: ticking.run_decorator,
    composites.Sequence.tick: ticking.run_sequence,
    composites.Selector.tick: ticking.run_selector,
    composites.Parallel.tick: ticking.run_parallel,
}
_HALTERS: dict[object, Halter] = {
    Behaviour.stop: ticking.halt_leaf,
    decorators.Decorator.stop: ticking.halt_decorator,
    composites.Composite.stop: ticking.halt_composite,
    composites.Sequence.stop: ticking.halt_composite,
    composites.Selector.stop: ticking.halt_composite,
    composites.Parallel.stop: ticking.halt_parallel,
}
_PLAIN_UPDATES: dict[object, Runner] = {}


class Calls(NamedTuple):
    run: Runner
    halt: Halter
    hooked: bool
    """Whether it has an `initialise`, `terminate` or `stop` of its own."""


def same_as(runner: Runner) -> Callable[[Any], Any]:
    """Mark a `tick` of ours, or the `update` of a leaf without hooks, as doing what `runner` does."""

    def mark(method: Any) -> Any:
        (_RUNNERS if method.__name__ == "tick" else _PLAIN_UPDATES)[method] = runner
        return method

    return mark


def calls_for(cls: Any, overridden: Container[str] = ()) -> Calls:
    """`overridden` names the methods that an instance has as attributes of its own."""
    run = ticking.run_own_tick if "tick" in overridden else _RUNNERS.get(cls.tick, ticking.run_own_tick)
    halt = ticking.halt_own_stop if "stop" in overridden else _HALTERS.get(cls.stop, ticking.halt_own_stop)
    hooked = halt is ticking.halt_own_stop or any(
        name in overridden or getattr(cls, name) is not getattr(Behaviour, name) for name in ("initialise", "terminate")
    )
    if "_short_cut" in vars(cls) and not any(name in overridden for name in HOOKS):
        run = vars(cls)["_short_cut"]
    if hooked or halt is not ticking.halt_leaf:
        return Calls(run, halt, hooked)
    if run is ticking.run_leaf:
        run = _PLAIN_UPDATES.get(None if "update" in overridden else cls.update, ticking.run_plain_leaf)
    return Calls(run, ticking.halt_plain_leaf, False)


def equip_class(cls: Any) -> None:
    cls._bt_run, cls._bt_halt, _ = calls_for(cls)


def equip_node(node: Any) -> None:
    run, halt, _ = calls_for(type(node), vars(node))
    node._bt_run, node._bt_halt = MethodType(run, node), MethodType(halt, node)
