"""Asking a spatial query from a tree."""

import math
from typing import Any, ClassVar

from py_trees.common import Status

from ... import eqs
from ...common.checks import finite, number
from ...common.errors import OutwitError
from ..core.settings import Number, Setting
from ..systems import claims
from ..systems.asking import Request
from ..systems.claims import Claim
from ..trees.resting import Rest
from ..trees.ticking import FAILURE, INVALID, RUNNING, SUCCESS
from ..world import engine_of
from .base import Node

_MARGIN, _CLAIM = Setting(number, "margin", 0, 1), Setting(finite, "claim", 0)
_RETRY_AFTER = Setting(number, "retry_after", 0)


class RunQuery(Node):
    """Runs a query and writes its pick to `into`: a list if the query picks several. Fails if none is left.

    It waits as RUNNING while the world's query budget is used up, and an abort cancels the query.

    Args:
        margin: Keep the last pick, while it passes the filters, unless another scores this much higher.
        claim: Keep agents of the same team this far from the pick, until the branch ends or asks again.
        retry_after: After an empty result, fail at once for this many seconds.
    """

    saved: ClassVar = {"query.held": "_held", "query.retry_at": "_retry_at", "query.claim": "_claim"}

    def __init__(
        self,
        query: eqs.Query,
        into: str,
        margin: Number = 0.0,
        claim: Number | None = None,
        retry_after: Number = 0.5,
        name: str | None = None,
    ) -> None:
        if not isinstance(query, eqs.Query):
            raise OutwitError(f"RunQuery takes an eqs.Query, not {query!r:.80}.")
        super().__init__(name or f"Run {query.name}")
        self.query, self.into = query, into
        self.margin = _MARGIN.checked(margin)
        self.claim = None if claim is None else _CLAIM.checked(claim)
        self.retry_after = _RETRY_AFTER.checked(retry_after)
        if claim is not None:
            claims.compile_kernels()
        self._held: Any = None
        self._retry_at = -math.inf
        self._claim: Claim | None = None

    def update(self) -> Status:
        ticket = self._bt_tree.tickets.get(self)
        if ticket is None or ticket.status == "cancelled":
            if not self.world.has_reached(self._retry_at):
                return FAILURE
            queue = engine_of(self.world).queue
            query, request = self._asking()
            ticket = queue.ask(self.agent, queue.question(query, self.agent, self.board), request)
            self._wait_with(ticket)
        if not self._is_served(ticket):
            return RUNNING
        if isinstance(picks := ticket.answer, Exception):
            raise picks
        self._held = picks[0] if picks and self.margin else None
        self.take_answer(picks)
        if not picks:
            self._retry_at = self.world.time + _RETRY_AFTER.now(self.retry_after, self.board)
        return SUCCESS if picks else FAILURE

    def take_answer(self, picks: list[Any]) -> None:
        """Called with each answer, which may be empty. It writes to `into`."""
        if picks:
            self.board[self.into] = picks if isinstance(self.query.pick, eqs.All) else picks[0]

    def terminate(self, new_status: Status) -> None:
        if new_status is INVALID:
            for held in (self._bt_tree.tickets.pop(self, None), self._claim):
                if held is not None:
                    held.cancel()

    def _rest(self, rest: Rest) -> Node:
        rest.is_idle = self._is_in_line
        return self

    def _asking(self) -> tuple[eqs.Query, Request]:
        """What the queue is to work out. A fork or a load asks again, to take up a query that was waiting."""
        if self.claim is not None:
            radius = _CLAIM.now(self.claim, self.board)
            self._claim = self._claim or Claim(self.agent, radius)
            self._claim.radius = radius
        elif self._claim is not None:
            self._claim.cancel()
        margin = _MARGIN.now(self.margin, self.board)
        revise = engine_of(self.world).revise
        query = self.query if revise is None else revise(self.query)
        return query, Request(self.into, self._held, margin, None if self.claim is None else self._claim)
