"""The world's query budget, and the spots that agents have claimed."""

from collections import deque
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from ...common.checks import Bools, Point
from ...eqs import Context, Result
from ...eqs.contexts import Situation
from ...eqs.evaluation import Run
from ..entity import Agent, Entity

if TYPE_CHECKING:
    from ..nodes.queries import RunQuery
    from ..world import World

DEFAULT_BUDGET = 100_000
# After this much work a query goes to the back of the line, so that a huge one cannot hold up the rest.
_TURN = 25_000


@dataclass(eq=False)
class Job:
    node: "RunQuery"
    situation: Situation
    held: Any
    run: Run
    slices: int = 0
    turn: int = 0
    """The work done since it last came to the front of the line."""


class Querying:
    name = "query"

    def __init__(self) -> None:
        self.budget: float = DEFAULT_BUDGET
        # Work that was done and not yet paid for. A slice may overdraw one step, and later steps repay it.
        self._spent = 0.0
        self._lines: dict[Agent, deque[Job]] = {}
        self._claims: dict[RunQuery, tuple[Agent, Any, float]] = {}

    def submit(self, node: "RunQuery", situation: Situation, held: Any) -> None:
        """Queue a query. If no one is waiting and there is budget left, it is answered before this returns."""
        was_idle = not self._lines
        self._enqueue(node, situation, held)
        if was_idle:
            self._serve()

    def cancel(self, node: "RunQuery") -> None:
        for job in [job for job in self._lines.get(node.agent, ()) if job.node is node]:
            self._lines[node.agent].remove(job)
            if not self._lines[node.agent]:
                del self._lines[node.agent]

    def unclaim(self, node: "RunQuery") -> None:
        self._claims.pop(node, None)

    def step(self, world: "World", dt: float) -> None:
        if self._spent or self._lines:
            self._serve()
            self._spent = max(self._spent - self.budget, 0.0)

    def forget(self, entity: Entity) -> None:
        self._lines.pop(entity, None)  # pyright: ignore[reportArgumentType, reportCallIssue]
        if self._claims:
            self._claims = {node: claim for node, claim in self._claims.items() if claim[0] is not entity}

    def _enqueue(self, node: "RunQuery", situation: Situation, held: Any) -> Job:
        free = None if node.claim is None else lambda items: self._unclaimed(node, items)
        job = Job(node, situation, held, Run(node.query, situation, held, node.margin, free))
        self._lines.setdefault(node.agent, deque()).append(job)
        return job

    def _serve(self) -> None:
        """Agents take turns, however many queries each has waiting."""
        while self._lines and self._spent < self.budget:
            agent, line = next(iter(self._lines.items()))
            job = line[0]
            try:
                work = job.run.advance()
            except Exception as error:
                line.popleft().node._fail(error)
            else:
                job.slices, job.turn, self._spent = job.slices + 1, job.turn + work, self._spent + work
                if job.run.result is not None:
                    self._deliver(line.popleft().node, job.run.result)
                elif job.turn < _TURN:
                    continue
            job.turn = 0
            del self._lines[agent]
            if line:
                self._lines[agent] = line

    def _deliver(self, node: "RunQuery", result: Result) -> None:
        self.unclaim(node)
        if result and node.claim is not None:
            self._claims[node] = (node.agent, result.best, node.claim)
        node._receive(result)

    def _unclaimed(self, node: "RunQuery", items: Context) -> Bools:
        """A claim on an entity covers that entity. One on a place covers a circle around it."""
        free, (xs, ys) = np.ones(len(items.points), np.bool_), items.points.T
        if not len(free):
            return free
        (x0, y0), (x1, y1) = items.points.min(axis=0).tolist(), items.points.max(axis=0).tolist()
        for agent, item, radius in self._claims.values():
            if agent is node.agent or agent._team != node.agent._team:
                continue
            if isinstance(item, Entity):
                free[[i for i, member in enumerate(items.members) if member is item]] = False
                continue
            (x, y), reach = _place(item), max(radius, node.claim or 0.0)
            if x0 - reach <= x <= x1 + reach and y0 - reach <= y <= y1 + reach:
                free &= np.hypot(xs - x, ys - y) > reach
        return free

    def get_state(self) -> dict[str, Any]:
        jobs = [
            {
                "node": job.node,
                "level": job.situation.maybe_level,
                "radius": job.situation.radius,
                "contexts": [job.situation.contexts[spec] for spec in job.node.query._specs],
                "params": [job.situation.params[param] for param in job.node.query._params],
                "luck": job.situation.luck,
                "held": job.held,
                "slices": job.slices,
                "turn": job.turn,
            }
            for line in self._lines.values()
            for job in line
        ]
        return {"budget": self.budget, "spent": self._spent, "jobs": jobs, "claims": self._claims}

    def set_state(self, state: dict[str, Any]) -> None:
        self.budget, self._spent, self._claims, self._lines = (
            state["budget"],
            state["spent"],
            state["claims"],
            {},
        )
        for saved in state["jobs"]:
            query = saved["node"].query
            contexts = dict(zip(query._specs, saved["contexts"], strict=True))
            params = dict(zip(query._params, saved["params"], strict=True))
            situation = Situation(saved["level"], saved["radius"], contexts, params, saved["luck"])
            job = self._enqueue(saved["node"], situation, saved["held"])
            job.turn = saved["turn"]
            # A half-done run is not data, but it follows from its situation, so its slices are done again.
            while job.slices < saved["slices"] and job.run.result is None:
                job.run.advance()
                job.slices += 1


def _place(item: Any) -> Point:
    return getattr(item, "position", item)
