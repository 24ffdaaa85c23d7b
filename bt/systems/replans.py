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
    is_detour: bool = False
    """Whether it only needs to get round bodies."""


class Replans:
    """`replan(order, afresh)` finds the new route, and `detour(order)` bends the old one."""

    def __init__(
        self, queue: WorkQueue, replan: Callable[[Order, bool], None], detour: Callable[[Order], None]
    ) -> None:
        self._queue, self._replan, self._detour = queue, replan, detour
        self.waiting: dict[Order, Replan] = {}

    def ask(self, order: Order, afresh: bool, is_detour: bool = False) -> None:
        """At once, if the queue allows."""
        ticket = None
        if earlier := self.waiting.pop(order, None):
            ticket, afresh, is_detour = earlier.ticket, afresh or earlier.afresh, is_detour and earlier.is_detour
        if ticket := ticket or self._queue.turn_to_route(order.agent):
            self.waiting[order] = Replan(ticket, afresh, is_detour)
        else:
            self._do(order, afresh, is_detour)

    def ask_at_next_step(self, order: Order) -> None:
        earlier = self.waiting.get(order)
        if earlier is None or earlier.is_detour:
            self.waiting[order] = Replan(earlier and earlier.ticket, afresh=True)

    def take_turns(self) -> None:
        up = [each for each in self.waiting.items() if (ticket := each[1].ticket) is None or ticket.status != "waiting"]
        for order, replan in up:
            if replan.ticket is None or replan.ticket.status == "cancelled":
                del self.waiting[order]
                self.ask(order, replan.afresh, replan.is_detour)
            elif self._queue.redeem(replan.ticket):
                del self.waiting[order]
                self._do(order, replan.afresh, replan.is_detour)

    def cancel(self, order: Order) -> None:
        if (replan := self.waiting.pop(order, None)) and replan.ticket:
            replan.ticket.cancel()

    def is_out_of_date(self, order: Order) -> bool:
        return order in self.waiting and not self.waiting[order].is_detour

    def _do(self, order: Order, afresh: bool, is_detour: bool) -> None:
        if is_detour:
            self._detour(order)
        else:
            self._replan(order, afresh)
