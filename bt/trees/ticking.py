"""py_trees' tick and stop as direct calls, without its generators and debug strings.

Each function here is the twin of one in py_trees, and calls the same hooks in the same order. `dispatch.py` gives every
node the right two as `_bt_run()` and `_bt_halt(status)`, so one tick of a tree is `run(root)`.
"""

from typing import Any

from py_trees.common import ParallelPolicy, Status
from py_trees.composites import Composite

from ...common.errors import OutwitError
from .children import Children, children_of
from .patience import gives_way, settle

SUCCESS, FAILURE, RUNNING, INVALID = Status.SUCCESS, Status.FAILURE, Status.RUNNING, Status.INVALID


def run(node: Any) -> Status:
    return node._bt_run()


def halt(node: Any, status: Status = INVALID) -> None:
    node._bt_halt(status)


def reset(nodes: list[Any]) -> None:
    """Stop those that are not stopped already."""
    for node in nodes:
        if node.status is not INVALID:
            node._bt_halt(INVALID)


def run_own_tick(node: Any) -> Status:
    if isinstance(node, Composite):
        children_of(node)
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
    children = node.children
    if type(children) is not Children:
        children = children_of(node)
    remaining = children
    if node.status is not RUNNING:
        if children.quiet:
            for child in children:
                child.status = INVALID
        else:
            for child in children:
                if child.status is not INVALID:
                    child._bt_halt(INVALID)
        if children.hooked:
            remaining = children = _start(node)
    elif node.memory and node.current_child is not None:
        remaining = children[children.index(node.current_child) :]

    status, child, has_waiter = SUCCESS, None, False
    for child in remaining:
        status = child._bt_run()
        if status is not SUCCESS:
            if node.status is RUNNING and not node.memory and child is not node.current_child:
                if gives_way(node, child, node.current_child, SUCCESS):
                    status, has_waiter = SUCCESS, True
                    continue
                reset(children[children.index(child) + 1 :])
            break
    node.current_child = child
    if has_waiter:
        settle(node, status)
    if status is INVALID or (children.hooked and status is not RUNNING):
        halt(node, status)
    else:
        node.status = status
    return status


def run_selector(node: Any) -> Status:
    children = node.children
    if type(children) is not Children:
        children = children_of(node)
    remaining = children
    if node.status is not RUNNING:
        node.current_child = children[0] if children else None
        if children.hooked:
            remaining = children = _start(node)
    elif node.memory:
        remaining = children[resume_selector(node) :]

    child, has_waiter = None, False
    for child in remaining:
        status = child._bt_run()
        if status is RUNNING or status is SUCCESS:
            if child is not node.current_child:
                if status is RUNNING and gives_way(node, child, node.current_child, FAILURE):
                    has_waiter = True
                    continue
                node.current_child = child
                reset(children[children.index(child) + 1 :])
            break
    else:
        status = FAILURE
    if has_waiter:
        settle(node, status)
    if children.hooked and status is not RUNNING:
        halt(node, status)
    node.status, node.current_child = status, child
    return status


def _start(node: Any) -> Children:
    """Call a composite's `initialise`, and return its children as that has left them."""
    node.current_child = node.children[0] if node.children else None
    node.initialise()
    return children_of(node)


def resume_selector(node: Any) -> int:
    """Where a running selector with memory goes on: its current child, unless an earlier one interrupts."""
    children, current = node.children, node.current_child
    for index, child in enumerate(children):
        if current is not None and child is not current:
            if not (hasattr(child, "_interrupts") and child._interrupts()):
                if child.status is not INVALID:
                    child.stop(INVALID)
                continue
            current.stop(INVALID)
        node.current_child = child
        return index
    return 0


def run_parallel(node: Any) -> Status:
    children, policy = children_of(node), node.policy
    if type(policy) not in (ParallelPolicy.SuccessOnAll, ParallelPolicy.SuccessOnOne) or not children:
        return run_own_tick(node)
    if node.status is not RUNNING:
        reset(children)
        node.current_child = None
        node.initialise()
        children = children_of(node)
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
        halt(node, status)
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
    children = node.children
    if type(children) is not Children:
        children = children_of(node)
    if status is INVALID:
        node.current_child = None
        for child in children:
            if child.status is not INVALID:
                child._bt_halt(INVALID)
    if children.hooked:
        node.terminate(status)
    node.status = status


def halt_parallel(node: Any, status: Status) -> None:
    reset([child for child in node.children if child.status is RUNNING])
    halt_composite(node, status)
