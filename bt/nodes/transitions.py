"""The parts of a state machine. Each is a node, so that visitors, displays, forks and saves need nothing more."""

from collections import abc
from numbers import Real
from typing import Any

from py_trees.behaviour import Behaviour
from py_trees.common import Status

from ...common.errors import OutwitError, unknown
from ...eqs import Param
from ..trees.ticking import FAILURE, SUCCESS
from .base import Condition, If
from .decorators import Decorator
from .sensing import Noticed
from .timing import Wait

ANY = "*"
_ENDINGS = (SUCCESS, FAILURE)


class State(Decorator):
    """A subtree under the name of its state."""

    saved = ()


class Ended(Condition):
    """The trigger that holds when the machine's state has just ended in this way."""

    saved = ()

    def __init__(self, outcome: Status) -> None:
        super().__init__(outcome.name.capitalize())
        self.outcome = outcome

    def holds(self) -> bool:
        transition: Any = self.parent
        return transition.parent.current_child.status is self.outcome


class Transition(Decorator):
    """Succeeds when its trigger does. The `target` is a state, or the status that the machine is to end with."""

    saved = ()

    def __init__(self, sources: tuple[str, ...], trigger: Behaviour, target: str | Status) -> None:
        super().__init__(f"{', '.join(sources)} -> {target if isinstance(target, str) else target.name}", trigger)
        self.sources, self.target = sources, target

    def leads_from(self, state: str) -> bool:
        return state in self.sources or (ANY in self.sources and state != self.target)

    @property
    def is_on_ending(self) -> bool:
        return isinstance(self.decorated, Ended)

    def kinds_of_event(self) -> list[str]:
        return [node.kind for node in self.iterate() if isinstance(node, Noticed)]


def states_from(machine: str, subtrees: Any) -> list[State]:
    if not (isinstance(subtrees, abc.Mapping) and subtrees):
        raise OutwitError(
            f'The state machine "{machine}" needs its states by name, as in {{"patrol": bt.Patrol(route)}}, '
            f"not {subtrees!r:.80}."
        )
    for name in subtrees:
        if type(name) is not str or name == ANY:
            raise OutwitError(f'A state of "{machine}" cannot be called {name!r:.80}. Use any text but "{ANY}".')
    return [State(name, _check_unused(subtree, machine)) for name, subtree in subtrees.items()]


def transition_from(machine: str, row: Any, states: abc.Collection[str]) -> Transition:
    if not (isinstance(row, tuple | list) and len(row) == 3):
        raise OutwitError(
            f'A transition of "{machine}" is (from, trigger, to), as in ("patrol", "noise", "search"), not {row!r:.80}.'
        )
    source, trigger, target = row
    sources: Any = tuple(source) if isinstance(source, tuple | list) and source else (source,)
    named = [each for each in sources if each != ANY] + ([] if target in _ENDINGS else [target])
    for name in named:
        if not (isinstance(name, str) and name in states):
            raise unknown(f'The state machine "{machine}"', "state", name, states)
    return Transition(sources, _as_node(trigger, machine), target)


def _as_node(trigger: Any, machine: str) -> Behaviour:
    if isinstance(trigger, Behaviour):
        return _check_unused(trigger, machine)
    if isinstance(trigger, str):
        return Noticed(trigger)
    if isinstance(trigger, Status) and trigger in _ENDINGS:
        return Ended(trigger)
    if isinstance(trigger, Real | Param) and not isinstance(trigger, bool):
        seconds: Any = trigger
        return Wait(seconds)
    if callable(trigger) and not isinstance(trigger, type):
        return If(trigger)
    raise OutwitError(
        f'A trigger in "{machine}" must be a node, a function of the node, a kind of event, a number of seconds, '
        f"Status.SUCCESS or Status.FAILURE, not {trigger!r:.80}."
    )


def _check_unused(node: Any, machine: str) -> Any:
    if isinstance(node, Behaviour) and node.parent is not None:
        raise OutwitError(f'"{machine}" uses the node "{node.name}" twice. Build a new one for each place.')
    return node
