"""A query in the work queue."""

import functools
from collections.abc import Iterator
from typing import Any, NamedTuple

from ...eqs import Context, Level, Query, Walker
from ...eqs.running.batching import work_ahead
from ...eqs.running.evaluation import Run
from ...eqs.running.query import blueprint_of
from ...eqs.running.question import Question
from ..core.entity import Actor, note_result
from ..core.roster import Roster
from ..core.tickets import Ticket
from .claims import Claim, Claims
from .lanes import Job, Lane

# A batch may take this many times what is left of the budget. It counts each query at its worst, so with no margin
# the last few of a step would need a second batch. What it works out early is there for the next step.
_AHEAD = 1.3


class Request(NamedTuple):
    """What is to become of a query's result."""

    into: str
    """Its key in `agent.results`."""
    held: Any
    margin: float
    claim: Claim | None


class WaitingQuery(NamedTuple):
    """A half-done run is not data. It follows from what was asked, so it is kept as that and a count of slices."""

    agent: Actor
    ticket: Ticket
    level: Level | None
    walker: Walker
    contexts: list[Context]
    params: list[Any]
    luck: float
    slices: int
    done_in_turn: float


class QueryJob(Job):
    __slots__ = ("_claims", "_request", "_slices", "run")

    def __init__(self, agent: Actor, ticket: Ticket, question: Question, request: Request, claims: Claims) -> None:
        super().__init__(agent, ticket, 0)
        self._request, self._claims, self._slices = request, claims, 0
        if request.claim and request.claim.spot is not None:
            claims.stake(request.claim, request.claim.spot)
        free = request.claim and functools.partial(claims.free_for, request.claim)
        self.run = Run(question, request.held, request.margin, free)

    def advance(self, lane: Lane | None) -> float:
        if self.run.is_fresh and lane and len(lane.lines) > 1:
            work_ahead(_fresh_runs(lane), _AHEAD * (lane.budget - lane.spent), lane.threads)
        try:
            work = self.run.advance()
        except Exception as error:
            # Its node raises it at the next tick, where it is reported with that node's path.
            self.ticket.status, self.ticket.answer = "served", error
            return 0
        self._slices += 1
        if (result := self.run.result) is not None:
            note_result(self.agent, self._request.into, result)
            self.ticket.status, self.ticket.answer = "served", result.picks
            if self._request.claim:
                self._claims.stake(self._request.claim, result.best)
        return work

    def get_state(self) -> WaitingQuery:
        asked = self.run.question
        frozen = asked.space.level, asked.walker, list(asked.contexts.values()), list(asked.params.values())
        return WaitingQuery(self.agent, self.ticket, *frozen, asked.luck, self._slices, self.done_in_turn)


def _fresh_runs(lane: Lane) -> Iterator[Run]:
    """Of the first job of each agent, in the order of their turns."""
    for line in lane.lines.values():
        if isinstance(job := line[0], QueryJob) and job.run.is_fresh and job.ticket.status == "waiting":
            yield job.run


def resumed(saved: WaitingQuery, query: Query, request: Request, roster: Roster, claims: Claims) -> QueryJob | None:
    """None if the query no longer takes what was frozen for it."""
    blueprint = blueprint_of(query)
    if (len(blueprint.specs), len(blueprint.params)) != (len(saved.contexts), len(saved.params)):
        return None
    contexts = dict(zip(blueprint.specs, saved.contexts, strict=True))
    params = dict(zip(blueprint.params, saved.params, strict=True))
    walker = Walker.of(saved.walker.radius, saved.walker.costs, saved.walker.keys)
    question = Question(blueprint, roster.space_with(saved.level), walker, contexts, params, saved.luck)
    job = QueryJob(saved.agent, saved.ticket, question, request, claims)
    for _ in range(saved.slices):
        if saved.ticket.status != "waiting":
            break
        job.advance(None)
    job.done_in_turn = saved.done_in_turn
    return job
