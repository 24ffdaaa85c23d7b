"""A system's place in the work queue."""

from ..core.tickets import Ticket
from ..world import Agent, engine_of


def wait_for_turn(ticket: Ticket | None, agent: Agent, work: float) -> Ticket | None:
    """The ticket to ask again with, or None if the work may be done now. It waits in the line of `agent`."""
    queue = engine_of(agent.world).queue
    if ticket is None or ticket.status == "cancelled":
        return queue.turn(agent, work, may_succeed=False)
    return None if queue.redeem(ticket) else ticket
