"""A place in the world's work queue. Whoever holds one polls it: the queue calls no one back."""

from dataclasses import dataclass
from typing import Any, Literal


@dataclass(eq=False, slots=True)
class Ticket:
    may_succeed: bool = True
    """Whether its node may succeed as soon as it is served. It may always fail."""
    status: Literal["waiting", "served", "cancelled"] = "waiting"
    answer: Any = None
    """For a query, its list of picks, or the exception that it raised."""
    work: float = 0.0
    """For a turn, what its holder is to do."""
    is_for_route: bool = False
    served_in: int = 0
    """The step in which it was served."""

    def cancel(self) -> None:
        self.status = "cancelled"
