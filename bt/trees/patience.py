"""A node that merely waits for its turn in the work queue does not break off a later branch that is running.

Until it is served, a selector goes on as if it had failed, and a sequence as if it had succeeded.
"""

from collections.abc import Iterator
from typing import Any

from py_trees.common import Status

from ..core.tickets import Ticket
from .children import tree_of

SUCCESS, FAILURE, RUNNING, INVALID = Status.SUCCESS, Status.FAILURE, Status.RUNNING, Status.INVALID


def only_waits(node: Any, as_if: Status) -> bool:
    """Whether all that runs in a branch is nodes that wait, and that may yet end as `as_if`."""
    tree = tree_of(node)
    return node.status is RUNNING and tree is not None and bool(tree.tickets) and _waits(node, tree.tickets, as_if)


def _waits(node: Any, tickets: dict[Any, Ticket], as_if: Status) -> bool:
    has_running_child = False
    for child in node.children:
        if child.status is RUNNING:
            if not _waits(child, tickets, as_if):
                return False
            has_running_child = True
    if has_running_child:
        return True
    ticket = tickets.get(node)
    return ticket is not None and ticket.status != "cancelled" and (as_if is FAILURE or ticket.may_succeed)


def gives_way(composite: Any, child: Any, current: Any, as_if: Status) -> bool:
    """Whether `child`, which has just been ticked, is to leave `current` running, whose tick is still to come."""
    if composite.status is not RUNNING or current is None or current is child or current.status is not RUNNING:
        return False
    return only_waits(child, as_if)


def settle(composite: Any, status: Status) -> None:
    """A composite that has gone past waiters ends without them. Two that kept asking would never let it end."""
    if status is not RUNNING:
        for child in composite.children:
            if child.status is RUNNING:
                withdraw(child)


def withdraw(waiter: Any) -> None:
    """Stop a branch that never got its turn. A `Cooldown` or `RunLimit` does not count that as a run."""
    gates = [node for node in waiter.iterate() if node.status is RUNNING and hasattr(node, "_refund")]
    waiter.stop(INVALID)
    for gate in gates:
        gate._refund()


def has_asked(node: Any) -> bool:
    """Whether a running branch has a place in the queue, or an answer that it has not yet taken."""
    if node.status is not RUNNING or (tree := tree_of(node)) is None or not tree.tickets:
        return False
    return node in tree.tickets or any(map(has_asked, node.children))


def patiently(composite: Any, ticks: Iterator[Any], as_if: Status) -> Iterator[Any]:
    """py_trees' own tick of a selector or a sequence, which is shown `as_if` in place of a waiter's status."""
    current, waiters = composite.current_child, []
    for node in ticks:
        if node is composite and waiters:
            for waiter in waiters:
                waiter.status = RUNNING
            settle(composite, composite.status)
        yield node
        if node.status is RUNNING and node in composite.children and gives_way(composite, node, current, as_if):
            node.status = as_if
            waiters.append(node)
