"""The one queue in which all heavy work waits: queries, routes, flights and rankings.

Routes have a lane of their own, so that a crowd that sets off cannot use up a budget that a game chose for its queries.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

from ...common.checks import number
from ...eqs import Query
from ...eqs.running.query import blueprint_of
from ...eqs.running.question import Question
from ..core.board import Board
from ..core.entity import Actor, Entity
from ..core.roster import Roster
from ..core.scope import BoardScope
from ..core.tickets import Ticket
from .asking import QueryJob, Request, WaitingQuery, resumed
from .claims import Claims
from .lanes import Job, Lane

QUERY_BUDGET = 100_000
ROUTE_BUDGET = 24
# With no walls there is no search, and what is left of setting off takes about this share of the time.
_STRAIGHT_ROUTE = 0.25
_CORNERS_PER_ROUTE = 3


class WaitingTurn(NamedTuple):
    agent: Actor
    ticket: Ticket
    work: float


def _state_of(job: Job) -> WaitingQuery | WaitingTurn:
    if isinstance(job, QueryJob) and job.ticket.status == "waiting":
        return job.get_state()
    return WaitingTurn(job.agent, job.ticket, job.work)


class WorkQueue:
    name = "query"

    def __init__(self, roster: Roster, query_budget: float, route_budget: float) -> None:
        self._roster, self._claims = roster, Claims(roster)
        self._lanes = self._queries, self._routes = Lane(query_budget, roster.clock), Lane(route_budget, roster.clock)
        self._restored: list[WaitingQuery | WaitingTurn] = []
        self.gathers_queries = False
        """Whether they wait for the end of the step even if there is budget left, so that they can share batches."""

    @property
    def threads(self) -> int:
        return self._queries.threads

    @threads.setter
    def threads(self, count: int) -> None:
        self._queries.threads = count

    def question(self, query: Query, entity: Entity, board: Board) -> Question:
        """Freeze all that a query will look at."""
        roster, scope = self._roster, BoardScope(entity, board)
        return Question.ask(blueprint_of(query), roster.space, roster.walker_of(entity), scope, roster.rng)

    def ask(self, agent: Actor, question: Question, request: Request) -> Ticket:
        ticket = Ticket()
        job = QueryJob(agent, ticket, question, request, self._claims)
        if self.gathers_queries:
            self._queries.add(job)
        else:
            self._queries.submit(job)
        return ticket

    def turn(self, agent: Actor, work: float, may_succeed: bool) -> Ticket | None:
        """A ticket to wait with, or None if the work may be done at once."""
        return None if self._queries.spend(work) else _wait(self._queries, agent, Ticket(may_succeed, work=work))

    def start_budget(self, query_budget: float) -> None:
        """Another in place of the present one, with nothing owed."""
        self._queries.budget, self._queries.spent = query_budget, 0.0

    def spend(self, work: float) -> bool:
        """For a system, which has no place in the line: whether there was budget left for the work."""
        return self._queries.spend(work)

    def charge(self, work: float) -> None:
        """For work that could not wait. While others do, it leaves them half the budget, so that none starves."""
        lane = self._queries
        if not lane.spend(work):
            lane.spent = max(lane.spent, min(lane.spent + work, lane.budget / 2))

    def turn_to_route(self, agent: Actor) -> Ticket | None:
        """As `turn`, for finding one path."""
        work = _STRAIGHT_ROUTE if self._roster.space.navigator is None else 1
        if self._routes.spend(work):
            return None
        return _wait(self._routes, agent, Ticket(False, "waiting", None, work, True))

    def redeem(self, ticket: Ticket) -> bool:
        """Whether the holder of a ticket may act on it now."""
        lane = self._routes if ticket.is_for_route else self._queries
        return ticket.status == "served" and lane.redeem(ticket)

    def note_route(self, corners: int) -> None:
        """A path that turned out long is charged for the rest."""
        if corners > _CORNERS_PER_ROUTE:
            self._routes.charge(corners / _CORNERS_PER_ROUTE - 1)

    def step(self, world: Any, dt: float) -> None:
        for lane in self._lanes:
            if lane.spent or lane.lines:
                lane.end_step()

    def forget(self, entity: Entity) -> None:
        self._queries.forget(entity.id)
        self._routes.forget(entity.id)
        self._claims.forget(entity)

    def get_state(self) -> dict[str, Any]:
        state: dict[str, Any] = {"claims": self._claims.all(), "gathers_queries": self.gathers_queries}
        for name, lane in (("query", self._queries), ("route", self._routes)):
            waiting = list(map(_state_of, lane.jobs()))
            state |= {f"{name}_budget": lane.budget, f"{name}_spent": lane.spent, f"{name}_line": waiting}
        return state

    def set_state(self, state: dict[str, Any]) -> None:
        """Queries are code, so their lane stays empty until `resume`."""
        for name, lane in (("query", self._queries), ("route", self._routes)):
            lane.budget = number(state[f"{name}_budget"], f"Its {name}_budget", 1)
            lane.spent = number(state[f"{name}_spent"], f"Its {name}_spent", 0)
        self.gathers_queries = bool(state.get("gathers_queries"))
        for claim in state["claims"]:
            self._claims.stake(claim, claim.spot)
        for turn in state["route_line"]:
            self._routes.add(Job(*turn))
        self._restored = state["query_line"]

    def resume(self, queries: Mapping[Ticket, tuple[Query, Request]]) -> None:
        """Take up the waiting queries again. One that is gone, or no longer fits, is cancelled."""
        for saved in self._restored:
            if isinstance(saved, WaitingTurn):
                self._queries.add(Job(*saved))
            elif (asked := queries.get(saved.ticket)) and (job := resumed(saved, *asked, self._roster, self._claims)):
                self._queries.add(job)
            else:
                saved.ticket.cancel()
        self._restored = []


def _wait(lane: Lane, agent: Actor, ticket: Ticket) -> Ticket:
    lane.add(Job(agent, ticket, ticket.work))
    return ticket
