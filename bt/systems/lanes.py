"""Jobs that share one budget, in a line for each agent."""

from collections.abc import Iterator
from typing import Any

from ..core.tickets import Ticket

# After this much work a job goes to the back, so that a huge one cannot hold up the rest.
_TURN = 25_000


class Job:
    """A turn at some work, which the ticket's holder does itself once it has been served."""

    __slots__ = ("agent", "done_in_turn", "ticket", "work")

    def __init__(self, agent: Any, ticket: Ticket, work: float) -> None:
        self.agent, self.ticket, self.work = agent, ticket, work
        self.done_in_turn = 0.0
        """The work since it last came to the front."""

    def advance(self) -> float:
        """Do one slice, and return its work. The last one serves the ticket."""
        self.ticket.status = "served"
        return self.work


class Lane:
    def __init__(self, budget: float) -> None:
        self.budget = budget
        self.spent = 0.0
        """Work that is not yet paid for. A slice may overdraw one step, and later steps repay it."""
        self._lines: dict[int, list[Job]] = {}

    def jobs(self) -> Iterator[Job]:
        """Also cancelled ones, which keep their agent's place until they come to the front."""
        return (job for line in self._lines.values() for job in line)

    def spend(self, work: float) -> bool:
        """Pay for work that is done at once, unless others are waiting or the budget is used up."""
        if self._lines or self.spent >= self.budget:
            return False
        self.spent += work
        return True

    def add(self, job: Job) -> None:
        self._lines.setdefault(job.agent.id, []).append(job)

    def submit(self, job: Job) -> None:
        """If no one is waiting and there is budget left, the job is done before this returns."""
        was_idle = not self._lines
        self.add(job)
        if was_idle:
            self._serve()

    def end_step(self) -> None:
        if self.spent or self._lines:
            self._serve()
            self.spent = max(self.spent - self.budget, 0.0)

    def forget(self, id: int) -> None:
        for job in self._lines.pop(id, ()):
            job.ticket.cancel()

    def _serve(self) -> None:
        """Agents take turns, however many jobs each has waiting."""
        while self._lines and self.spent < self.budget:
            id, line = next(iter(self._lines.items()))
            job = line[0]
            if job.ticket.status == "waiting":
                work = job.advance()
                self.spent, job.done_in_turn = self.spent + work, job.done_in_turn + work
                if job.ticket.status == "waiting" and job.done_in_turn < _TURN:
                    continue
            job.done_in_turn = 0.0
            self._lines.pop(id, None)
            if line := [each for each in line if each.ticket.status == "waiting"]:
                self._lines[id] = line
