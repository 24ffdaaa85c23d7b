"""What the companions have learnt from how their actions turned out."""

import dataclasses
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

from .feedback import limited
from .moves import Course, Move
from .settings import CHANCES, Settings

# The usual outcome is that of about this many of the latest, since what is usual changes as a game goes on.
_MEMORY = 20
_MOST_MERIT = 2.0


class Deed(NamedTuple):
    """An action that has been begun, and whose outcome shows at the next decision."""

    branch: str
    move: Move
    prospect: float
    """The simulated score of waiting, before it."""
    step: int

    def plain(self) -> tuple[Any, ...]:
        return self.branch, self.move.plain(), self.prospect, self.step

    @classmethod
    def of(cls, plain: Any) -> Self:
        return cls(plain[0], Move.of(plain[1]), plain[2], plain[3])


class Run(NamedTuple):
    """Some actions that have been done in a row."""

    times: int
    merit: float
    """In all."""
    latest: Course


@dataclass
class Experience:
    """An action's outcome is how fast the real game's prospect rose from its decision to the next.

    Its merit is how far that is above the usual outcome, in usual deviations, so the scale of a score does not matter.
    """

    count: int = 0
    usual: float = 0.0
    deviation: float = 0.0
    shifts: dict[str, float] = field(default_factory=dict)
    """For each branch, the logarithm of the factor by which its odds are multiplied."""
    runs: dict[tuple[str, ...], Run] = field(default_factory=dict)

    def judge(self, deed: Deed, prospect: float, step: int, settings: Settings) -> float:
        """Returns its merit."""
        surprise = (prospect - deed.prospect) / max(step - deed.step, 1) - self.usual
        self.count += 1
        self.usual += surprise / min(self.count, _MEMORY)
        if self.count == 1:
            return 0.0
        self.deviation += (abs(surprise) - self.deviation) / min(self.count - 1, _MEMORY)
        merit = min(max(surprise / self.deviation, -_MOST_MERIT), _MOST_MERIT) if self.deviation else 0.0
        if deed.branch in CHANCES:
            self.shifts[deed.branch] = limited(self.shifts.get(deed.branch, 0.0) + settings.learning_rate * merit)
        return merit

    def note(self, recent: Sequence[tuple[Move, float]]) -> None:
        """Count each run that ends with the last of a companion's moves, which come with their merits."""
        for first in range(len(recent) - 1):
            moves, merits = zip(*recent[first:], strict=True)
            actions = tuple(move.action for move in moves)
            times, merit, _ = self.runs.get(actions, (0, 0.0, ()))
            self.runs[actions] = Run(times + 1, merit + sum(merits), moves)

    def routines(self, settings: Settings) -> list[Course]:
        """The runs that have proved themselves, best first."""
        proven = [run for run in self.runs.values() if run.times >= settings.merge_after and run.merit > 0]
        return [run.latest for run in sorted(proven, key=lambda run: -run.merit)[: settings.routines]]

    def get_state(self) -> dict[str, Any]:
        runs = [(times, merit, [move.plain() for move in moves]) for times, merit, moves in self.runs.values()]
        return dataclasses.asdict(dataclasses.replace(self, runs={})) | {"runs": runs}

    @classmethod
    def from_state(cls, state: Mapping[str, Any]) -> Self:
        runs = [Run(times, merit, tuple(map(Move.of, moves))) for times, merit, moves in state["runs"]]
        by_actions = {tuple(move.action for move in run.latest): run for run in runs}
        return cls(state["count"], state["usual"], state["deviation"], dict(state["shifts"]), by_actions)
