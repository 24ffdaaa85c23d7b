"""A node whose states are subtrees."""

from collections import abc
from typing import Any, ClassVar

from py_trees.behaviour import Behaviour
from py_trees.common import Status

from ...common.errors import unknown
from ...eqs import Decision, Option
from ..trees.patience import has_asked, withdraw
from ..trees.ticking import INVALID, RUNNING, SUCCESS
from ..world import perception_of
from .composites import Composite
from .transitions import Transition, states_from, transition_from

# A machine that starts has no earlier tick to tell stale events by, so it heeds those of so many seconds.
_HINDSIGHT = 0.5


class StateMachine(Composite):
    """Runs one of its states at a time, beginning with the first. A state that ends and is not left runs again.

    Args:
        states: Subtrees by name.
        transitions: Each is `(from, trigger, to)`, and the first whose trigger succeeds is taken. `from` is a state,
            several, or "*" for any other. A trigger is a node, a function of the node, a kind of event, seconds in
            the state, or the status that the state ends with. `to` is a state, or a status to end the machine with.
    """

    saved: ClassVar = {"machine.reason": "_reason", "machine.ticked_at": "_ticked_at"}

    def __init__(
        self, name: str, states: abc.Mapping[str, Behaviour], transitions: abc.Iterable[tuple[Any, Any, Any]] = ()
    ) -> None:
        subtrees = states_from(name, states)
        super().__init__(name, [*subtrees, *(transition_from(name, row, states) for row in transitions)])
        self._reason, self._ticked_at = "has not started", 0.0

    @property
    def state(self) -> str | None:
        """The name of the state that it is in, or None while it is not running."""
        return None if self.current_child is None else self.current_child.name

    def initialise(self) -> None:
        self._ticked_at = self.world.time - _HINDSIGHT

    def update(self) -> Status:
        if self.current_child is None:
            first = self._states()[0]
            self._change_to(first, f"began in {first.name}")
        elif self.name not in self.agent.decisions:  # after a fork or a load
            self._publish()
        status = self._follow_transitions()
        self._ticked_at = self.world.time
        return status

    def terminate(self, new_status: Status) -> None:
        if new_status is INVALID and self.status is RUNNING:
            self.current_child, self._reason = None, "was interrupted"
            self._publish()

    def tip(self) -> Behaviour | None:
        return super().tip() or (None if self.status is INVALID else self)

    def explain(self) -> Decision:
        """Why it last changed state, and what would lead from there to each of the others."""
        states, current = self._states(), self.current_child
        ways_out = [] if current is None else self._transitions_from(current)
        options = []
        for state in states:
            triggers = " or ".join(each.decorated.name for each in ways_out if each.target == state.name)
            why_not = f"waits for {triggers}" if triggers else "no transition leads there now"
            options.append(Option(state.name, 1.0) if state is current else Option(state.name, None, ruled_out=why_not))
        return Decision(self.name, tuple(options), None if current is None else states.index(current), self._reason)

    def _follow_transitions(self) -> Status:
        """No state is ticked twice, so a circle of transitions goes on at the next tick."""
        ticked = []
        while (state := self.current_child) is not None and state not in ticked:
            ways_out = self._transitions_from(state)
            # A state that has just been entered has one tick before anything can end it.
            is_new = state.status is INVALID
            taken = None if is_new else self._first_to_fire([each for each in ways_out if not each.is_on_ending])
            if taken is None:
                ticked.append(state)
                if self.run(state) is RUNNING and not is_new:
                    break
                taken = self._first_to_fire([each for each in ways_out if is_new or each.is_on_ending])
            if taken is None:
                break
            reason = f"{state.name} -> {getattr(taken.target, 'name', taken.target)}, on {taken.decorated.name}"
            if isinstance(taken.target, Status):
                self._change_to(None, reason, taken)
                return taken.target
            self._change_to(self._state_called(taken.target), reason, taken)
        return RUNNING

    def _first_to_fire(self, transitions: list[Transition]) -> Transition | None:
        for transition in transitions:
            self._drop_stale_events(transition)
            if self.run(transition) is SUCCESS:
                return transition
        return None

    def _drop_stale_events(self, transition: Transition) -> None:
        """Those that had arrived before the last tick were ignored then, and are no news now."""
        perception = perception_of(self.agent)
        if (perception.events or perception.senses.scans) and (kinds := transition.kinds_of_event()):
            perception.drop_events(kinds, before=self._ticked_at)

    def _change_to(self, state: Behaviour | None, reason: str, taken: Transition | None = None) -> None:
        """The transition that was taken is not stopped, so a claim that its trigger made lasts through the state."""
        for child in self.children:
            if isinstance(child, Transition) and has_asked(child):
                withdraw(child)
            elif child is not taken and child.status is not INVALID:
                child.stop(INVALID)
        self.current_child, self._reason = state, reason
        self._publish()

    def _publish(self) -> None:
        self.agent.decisions[self.name] = self.explain()

    def _states(self) -> list[Behaviour]:
        return [child for child in self.children if not isinstance(child, Transition)]

    def _state_called(self, name: str) -> Behaviour:
        states = {state.name: state for state in self._states()}
        if name not in states:
            raise unknown(f'The state machine "{self.name}"', "state", name, states)
        return states[name]

    def _transitions_from(self, state: Behaviour) -> list[Transition]:
        return [child for child in self.children if isinstance(child, Transition) and child.leads_from(state.name)]
