"""Asking a spatial query from a tree."""

import math
from collections.abc import Iterable
from typing import Any

from py_trees.common import Status

from ... import eqs
from ...common.checks import finite, number
from ...common.errors import OutwitError
from ...eqs.contexts import NO_DEFAULT, Scope
from ..board import Board
from ..entity import Entity
from ..systems.movement import walking_radius
from ..trees.running import FAILURE, INVALID, RUNNING, SUCCESS
from .base import Node


class BoardScope(Scope):
    """Looks a query's contexts and parameters up on an entity's boards."""

    def __init__(self, entity: Entity, board: Board) -> None:
        self._entity, self._board = entity, board

    def value(self, name: str) -> Any:
        return self._entity if name == "self" else self._board[name]

    def param(self, param: eqs.Param) -> Any:
        return self._board[param.name] if param.default is NO_DEFAULT else self._board.get(param.name, param.default)

    def given(self, value: Any) -> Any:
        own = self._entity.world._own
        return [found for each in value if (found := own(each)) is not None] if type(value) is tuple else own(value)

    def asker(self) -> Any:
        return self._entity

    def tagged(self, tag: str) -> Iterable[Any]:
        return self._entity.world.tagged(tag)


class RunQuery(Node):
    """Runs a query and writes its pick to `into`: a list if the query picks several. Fails if none is left.

    It waits as RUNNING while the world's query budget is used up, and an abort cancels the query.

    Args:
        margin: Keep the last pick, while it passes the filters, unless another scores this much higher.
        claim: Keep agents of the same team this far from the pick, until the branch ends or asks again.
        retry_after: After an empty result, fail at once for this many seconds.
    """

    saved = ("_asking", "_answer", "_held", "_retry_at")

    def __init__(
        self,
        query: eqs.Query,
        into: str,
        margin: float = 0.0,
        claim: float | None = None,
        retry_after: float = 0.5,
        name: str | None = None,
    ) -> None:
        if not isinstance(query, eqs.Query):
            raise OutwitError(f"RunQuery takes an eqs.Query, not {query!r:.80}.")
        super().__init__(name or f"Run {query.name}")
        self.query, self.into = query, into
        self.margin = number(margin, "margin", 0, 1)
        self.claim = None if claim is None else finite(claim, "claim", 0)
        self.retry_after = number(retry_after, "retry_after", 0)
        self._asking = False
        self._answer: list[Any] | Exception | None = None
        self._held: Any = None
        self._retry_at = -math.inf

    def update(self) -> Status:
        if not self._asking:
            if not self._reached(self._retry_at):
                return FAILURE
            world, agent = self.world, self.agent
            situation = self.query._ask(world.level, BoardScope(agent, self.board), walking_radius(agent), world.rng)
            self._asking = True
            world._querying.submit(self, situation, self._held)
        if self._answer is None:
            return RUNNING
        answer, self._answer, self._asking = self._answer, None, False
        if isinstance(answer, Exception):
            raise answer
        if not answer:
            self._retry_at = self.world.time + self.retry_after
            return FAILURE
        self.board[self.into] = answer if isinstance(self.query.pick, eqs.All) else answer[0]
        return SUCCESS

    def terminate(self, new_status: Status) -> None:
        if new_status is INVALID:
            self.world._querying.cancel(self)
            self.world._querying.unclaim(self)
            self._asking, self._answer = False, None

    def _receive(self, result: eqs.Result) -> None:
        self.agent.results[self.into] = result
        self._answer = result.picks
        self._held = result.best if self.margin else None

    def _fail(self, error: Exception) -> None:
        """Kept for the next tick, where it is reported with the node's path."""
        self._answer = error
