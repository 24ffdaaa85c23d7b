"""py_trees' tick and stop as direct calls, without its generators and debug strings.

Every node in an agent's tree has `_bt_run()` and `_bt_halt(status)`, chosen here by the `tick` and `stop` that its
class has. Stock classes get twins that call the same hooks in the same order. Any other `tick` or `stop` is
called as it is.
"""

from collections.abc import Callable
from typing import Any

from py_trees import composites, decorators
from py_trees.behaviour import Behaviour
from py_trees.common import ParallelPolicy, Status

from ...common.errors import OutwitError

SUCCESS, FAILURE, RUNNING, INVALID = Status.SUCCESS, Status.FAILURE, Status.RUNNING, Status.INVALID

Runner = Callable[[Any], Status]
Halter = Callable[[Any, Status], None]


def run_own_tick(node: Any) -> Status:
    for _ in node.tick():
        pass
    return node.status


def _not_a_status(node: Any, value: object) -> Status:
    """A stock node keeps py_trees' leniency."""
    if hasattr(type(node), "_bt_run"):
        raise OutwitError(f"update() returned {value!r:.60}. Return Status.SUCCESS, FAILURE or RUNNING.")
    node.logger.error(f"update() returned {value!r:.60} instead of a Status, which counts as INVALID")
    return INVALID


def run_leaf(node: Any) -> Status:
    if node.status is not RUNNING:
        node.initialise()
    status = node.update()
    if status is not RUNNING:
        if type(status) is not Status:
            status = _not_a_status(node, status)
        node._bt_halt(status)
    node.status = status
    return status


def run_plain_leaf(node: Any) -> Status:
    status = node.update()
    node.status = status = status if type(status) is Status else _not_a_status(node, status)
    return status


def run_plain_condition(node: Any) -> Status:
    node.status = status = SUCCESS if node.holds() else FAILURE
    return status


def run_decorator(node: Any) -> Status:
    if node.status is not RUNNING:
        node.initialise()
    node.decorated._bt_run()
    status = node.update()
    if status is not RUNNING:
        if type(status) is not Status:
            status = _not_a_status(node, status)
        node._bt_halt(status)
    node.status = status
    return status


def run_sequence(node: Any) -> Status:
    children = remaining = node.children
    if node.status is not RUNNING:
        if children.quiet:
            for child in children:
                child.status = INVALID
        else:
            for child in children:
                if child.status is not INVALID:
                    child._bt_halt(INVALID)
        if node._bt_hooked:
            node.current_child = children[0] if children else None
            node.initialise()
    elif node.memory and node.current_child is not None:
        remaining = children[children.index(node.current_child) :]

    status, child = SUCCESS, None
    for child in remaining:
        status = child._bt_run()
        if status is not SUCCESS:
            if node.status is RUNNING and not node.memory and child is not node.current_child:
                _halt_after(children, child)
            break
    node.current_child = child
    if status is INVALID or (node._bt_hooked and status is not RUNNING):
        node._bt_halt(status)
    else:
        node.status = status
    return status


def run_selector(node: Any) -> Status:
    children = remaining = node.children
    if node.status is not RUNNING:
        node.current_child = children[0] if children else None
        if node._bt_hooked:
            node.initialise()
    elif node.memory:
        remaining = children[resume_selector(node) :]

    child = None
    for child in remaining:
        status = child._bt_run()
        if status is RUNNING or status is SUCCESS:
            if child is not node.current_child:
                node.current_child = child
                _halt_after(children, child)
            break
    else:
        status = FAILURE
    if node._bt_hooked and status is not RUNNING:
        node._bt_halt(status)
    node.status, node.current_child = status, child
    return status


def resume_selector(node: Any) -> int:
    """Where a running selector with memory goes on: its current child, unless an earlier one interrupts."""
    children, current = node.children, node.current_child
    for index, child in enumerate(children):
        if current is not None and child is not current:
            if not (getattr(child, "_interrupts", None) and child._interrupts()):
                if child.status is not INVALID:
                    child.stop(INVALID)
                continue
            current.stop(INVALID)
        node.current_child = child
        return index
    return 0


def _halt_after(children: list[Any], last: Any) -> None:
    for child in children[children.index(last) + 1 :]:
        if child.status is not INVALID:
            child._bt_halt(INVALID)


def run_parallel(node: Any) -> Status:
    children, policy = node.children, node.policy
    if type(policy) not in (ParallelPolicy.SuccessOnAll, ParallelPolicy.SuccessOnOne) or not children:
        return run_own_tick(node)
    if node.status is not RUNNING:
        for child in children:
            if child.status is not INVALID:
                child._bt_halt(INVALID)
        node.current_child = None
        node.initialise()
    for child in children:
        if not (policy.synchronise and child.status is SUCCESS):
            child._bt_run()

    failed = [child for child in children if child.status is FAILURE]
    succeeded = [child for child in children if child.status is SUCCESS]
    if failed:
        status, node.current_child = FAILURE, failed[0]
    elif len(succeeded) >= (len(children) if type(policy) is ParallelPolicy.SuccessOnAll else 1):
        status, node.current_child = SUCCESS, succeeded[-1]
    else:
        status, node.current_child = RUNNING, children[-1]
    if status is not RUNNING:
        node._bt_halt(status)
    node.status = status
    return status


def halt_own_stop(node: Any, status: Status) -> None:
    node.stop(status)


def halt_leaf(node: Any, status: Status) -> None:
    node.terminate(status)
    node.status = status


def halt_plain_leaf(node: Any, status: Status) -> None:
    node.status = status


def halt_decorator(node: Any, status: Status) -> None:
    node.terminate(status)
    if status is INVALID or node.decorated.status is RUNNING:
        node.decorated._bt_halt(INVALID)
    node.status = status


def halt_composite(node: Any, status: Status) -> None:
    if status is INVALID:
        node.current_child = None
        for child in node.children:
            if child.status is not INVALID:
                child._bt_halt(INVALID)
    if node._bt_hooked:
        node.terminate(status)
    node.status = status


def halt_parallel(node: Any, status: Status) -> None:
    for child in node.children:
        if child.status is RUNNING:
            child._bt_halt(INVALID)
    halt_composite(node, status)


RUNNERS: dict[object, Runner] = {
    Behaviour.tick: run_leaf,
    decorators.Decorator.tick: run_decorator,
    composites.Sequence.tick: run_sequence,
    composites.Selector.tick: run_selector,
    composites.Parallel.tick: run_parallel,
}
_HALTERS: dict[object, Halter] = {
    Behaviour.stop: halt_leaf,
    decorators.Decorator.stop: halt_decorator,
    composites.Composite.stop: halt_composite,
    composites.Sequence.stop: halt_composite,
    composites.Selector.stop: halt_composite,
    composites.Parallel.stop: halt_parallel,
}


def same_as(runner: Runner) -> Callable[[Any], Any]:
    """Mark a `tick` of ours as doing what `runner` does."""

    def mark(tick: Any) -> Any:
        RUNNERS[tick] = runner
        return tick

    return mark


def choose(cls: Any, overridden: Any = ()) -> tuple[Runner, Halter, bool]:
    """A class's `_bt_run` and `_bt_halt`, and whether it has hooks. `overridden` names an instance's own methods."""
    run = run_own_tick if "tick" in overridden else RUNNERS.get(cls.tick, run_own_tick)
    halt = halt_own_stop if "stop" in overridden else _HALTERS.get(cls.stop, halt_own_stop)
    hooked = halt is halt_own_stop or any(
        name in overridden or getattr(cls, name) is not getattr(Behaviour, name) for name in ("initialise", "terminate")
    )
    if not hooked and halt is halt_leaf:
        return run_plain_leaf if run is run_leaf else run, halt_plain_leaf, False
    return run, halt, hooked
