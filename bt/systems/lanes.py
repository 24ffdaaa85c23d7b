"""Jobs that share one budget, in a line for each agent."""

from collections.abc import Iterator
from typing import Any

from ..core.clock import Clock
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

    def advance(self, lane: "Lane") -> float:
        """Do one slice, and return its work. The last one serves the ticket."""
        self.ticket.status = "served"
        return self.work


class Lane:
    def __init__(self, budget: float, clock: Clock) -> None:
        self.budget, self._clock = budget, clock
        self._used, self._used_by_old, self._used_in_step = 0.0, 0.0, -1
        self.spent = 0.0
        """Work that is not yet paid for. A slice may overdraw one step, and later steps repay it."""
        self.lines: dict[int, list[Job]] = {}
        self.threads = 1
        """How many its jobs may share their work among."""

    def jobs(self) -> Iterator[Job]:
        """Cancelled ones too: until its turn comes, each keeps its agent's place and makes newcomers wait."""
        return (job for line in self.lines.values() for job in line if job.agent.alive)

    def spend(self, work: float) -> bool:
        """Pay for work that is done at once, unless others are waiting or the budget is used up."""
        if self.lines or self.spent >= self.budget:
            return False
        self.spent += work
        return True

    def redeem(self, ticket: Ticket) -> bool:
        """Whether this step has room for the turn of a ticket that has been served.

        Old tickets, of agents that think seldom, may all come up together. They have room of their own, so that
        those who think earlier in the step cannot starve them.
        """
        if not ticket.work:
            return True
        self._open_step()
        is_old = self._clock.steps > ticket.served_in + 1
        if (self._used_by_old if is_old else self._used) >= self.budget:
            # Holding back the line lets those who are put off catch up.
            self._owe(ticket.work)
            return False
        self._used += ticket.work
        self._used_by_old += is_old * ticket.work
        return True

    def charge(self, work: float) -> None:
        """For work that turned out to be more."""
        self._open_step()
        self._used, self._used_by_old = self._used + work, self._used_by_old + work
        self._owe(work)

    def _owe(self, work: float) -> None:
        """One step runs up no more debt than the next can repay."""
        if self.spent < 2 * self.budget:
            self.spent += work

    def _open_step(self) -> None:
        if self._used_in_step != self._clock.steps:
            self._used, self._used_by_old, self._used_in_step = 0.0, 0.0, self._clock.steps

    def add(self, job: Job) -> None:
        self.lines.setdefault(job.agent.id, []).append(job)

    def submit(self, job: Job) -> None:
        """If no one is waiting and there is budget left, the job is done before this returns."""
        was_idle = not self.lines
        self.add(job)
        if was_idle:
            self._serve()

    def end_step(self) -> None:
        self._serve()
        self.spent = max(self.spent - self.budget, 0.0)

    def forget(self, id: int) -> None:
        for job in self.lines.pop(id, ()):
            job.ticket.cancel()

    def _serve(self) -> None:
        """Agents take turns, however many jobs each has waiting."""
        while self.lines and self.spent < self.budget:
            id, line = next(iter(self.lines.items()))
            job = line[0]
            if job.ticket.status == "waiting":
                work, job.ticket.served_in = job.advance(self), self._clock.steps
                self.spent, job.done_in_turn = self.spent + work, job.done_in_turn + work
                if job.ticket.status == "waiting" and job.done_in_turn < _TURN:
                    continue
            job.done_in_turn = 0.0
            self.lines.pop(id, None)
            if len(line) == 1 and job.ticket.status != "waiting":
                continue
            if line := [each for each in line if each.ticket.status == "waiting"]:
                self.lines[id] = line
