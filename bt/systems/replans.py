"""Moves that keep to their old route until they have their turn for a new one."""

from collections.abc import Callable
from typing import NamedTuple

from ..core.tickets import Ticket
from .orders import Order
from .queue import WorkQueue


class Replan(NamedTuple):
    ticket: Ticket | None
    """None until the next step asks for one."""
    afresh: bool
    """Whether the move gets new patience. One that was merely jostled keeps counting."""


class Replans:
    """`replan(order, afresh)` finds the new route."""

    def __init__(self, queue: WorkQueue, replan: Callable[[Order, bool], None]) -> None:
        self._queue, self._replan = queue, replan
        self.waiting: dict[Order, Replan] = {}

    def ask(self, order: Order, afresh: bool) -> None:
        """At once, if the queue allows."""
        earlier = self.waiting.pop(order, None)
        ticket = (earlier and earlier.ticket) or self._queue.turn_to_route(order.agent)
        afresh = afresh or bool(earlier and earlier.afresh)
        if ticket is None:
            self._replan(order, afresh)
        else:
            self.waiting[order] = Replan(ticket, afresh)

    def ask_at_next_step(self, order: Order) -> None:
        self.waiting.setdefault(order, Replan(None, afresh=True))

    def take_turns(self) -> None:
        for order, (ticket, afresh) in list(self.waiting.items()):
            if ticket is None or ticket.status == "cancelled":
                del self.waiting[order]
                self.ask(order, afresh)
            elif self._queue.redeem(ticket):
                del self.waiting[order]
                self._replan(order, afresh)

    def cancel(self, order: Order) -> None:
        if (replan := self.waiting.pop(order, None)) and replan.ticket:
            replan.ticket.cancel()
