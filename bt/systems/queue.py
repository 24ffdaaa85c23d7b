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


class WaitingTurn(NamedTuple):
    agent: Actor
    ticket: Ticket
    work: float


class WorkQueue:
    name = "query"

    def __init__(self, roster: Roster, query_budget: float, route_budget: float) -> None:
        self._roster, self._claims = roster, Claims()
        self._queries, self._routes = Lane(query_budget), Lane(route_budget)
        self._restored: list[WaitingQuery | WaitingTurn] = []

    def question(self, query: Query, entity: Entity, board: Board) -> Question:
        """Freeze all that a query will look at."""
        roster, scope = self._roster, BoardScope(entity, board)
        return Question.ask(blueprint_of(query), roster.space, roster.walker(entity.radius), scope, roster.rng)

    def ask(self, agent: Actor, question: Question, request: Request) -> Ticket:
        ticket = Ticket()
        self._queries.submit(QueryJob(agent, ticket, question, request, self._claims))
        return ticket

    def turn(self, agent: Actor, work: float, may_succeed: bool) -> Ticket | None:
        """A ticket to wait with, or None if the work may be done at once."""
        return _turn(self._queries, agent, work, may_succeed)

    def turn_to_route(self, agent: Actor) -> Ticket | None:
        """As `turn`, for finding one path."""
        return _turn(self._routes, agent, _STRAIGHT_ROUTE if self._roster.space.navigator is None else 1, False)

    def step(self, world: Any, dt: float) -> None:
        self._queries.end_step()
        self._routes.end_step()

    def forget(self, entity: Entity) -> None:
        self._queries.forget(entity.id)
        self._routes.forget(entity.id)
        self._claims.forget(entity)

    def get_state(self) -> dict[str, Any]:
        state: dict[str, Any] = {"claims": self._claims.all()}
        for name, lane in (("query", self._queries), ("route", self._routes)):
            waiting = [
                job.get_state()
                if isinstance(job, QueryJob) and job.ticket.status == "waiting"
                else WaitingTurn(job.agent, job.ticket, job.work)
                for job in lane.jobs()
            ]
            state |= {f"{name}_budget": lane.budget, f"{name}_spent": lane.spent, f"{name}_line": waiting}
        return state

    def set_state(self, state: dict[str, Any]) -> None:
        """Queries are code, so their lane stays empty until `resume`."""
        for name, lane in (("query", self._queries), ("route", self._routes)):
            lane.budget = number(state[f"{name}_budget"], f"Its {name}_budget", 1)
            lane.spent = number(state[f"{name}_spent"], f"Its {name}_spent", 0)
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


def _turn(lane: Lane, agent: Actor, work: float, may_succeed: bool) -> Ticket | None:
    if lane.spend(work):
        return None
    ticket = Ticket(may_succeed)
    lane.add(Job(agent, ticket, work))
    return ticket
