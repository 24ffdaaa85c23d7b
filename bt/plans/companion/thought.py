"""One decision, while it is being made and afterwards."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self

from ....common.checks import Point
from ....eqs import Decision, Option, Term
from .lookahead import LookAhead, describe
from .moves import WAIT, Course, Move


@dataclass
class Thought:
    """All that is left to chance is drawn at the start, so the tree can be walked afresh on every tick."""

    look: LookAhead
    moves: dict[str, list[Move]]
    """What may be done, by where it came from: "follow", "help", "parallel", "seen" and "untried"."""
    welcome: list[str]
    """The actions that are considered first."""
    chances: dict[str, float]
    declined: dict[str, str]
    """Why each branch that has had its turn gave no plan."""
    branch: str = "default"
    plan: Course = WAIT
    unlucky: list[str] = field(default_factory=list)
    """The branches whose chance did not come up."""
    routines: list[Course] = field(default_factory=list)
    docked: dict[str, float] = field(default_factory=dict)
    """What each action loses of its score for making the companion's mix less like the player's."""

    def plans(self, source: str) -> list[Course]:
        """The moves to follow make one plan together."""
        moves = self.moves[source]
        return [tuple(moves)] if source == "follow" and moves else [(move,) for move in moves]

    def dock(self, plan: Course) -> float:
        return sum(self.docked.get(move.action, 0.0) for move in plan)

    def get_state(self) -> dict[str, Any]:
        return {
            "look": self.look.get_state(),
            "moves": {source: [move.plain() for move in moves] for source, moves in self.moves.items()},
            "welcome": list(self.welcome),
            "chances": dict(self.chances),
            "declined": dict(self.declined),
            "branch": self.branch,
            "plan": [move.plain() for move in self.plan],
            "unlucky": list(self.unlucky),
            "routines": [[move.plain() for move in each] for each in self.routines],
            "docked": dict(self.docked),
        }

    @classmethod
    def from_state(cls, state: Mapping[str, Any], look: LookAhead) -> Self:
        moves = {source: list(map(Move.of, each)) for source, each in state["moves"].items()}
        welcome, chances, declined = list(state["welcome"]), dict(state["chances"]), dict(state["declined"])
        plan = tuple(map(Move.of, state["plan"]))
        routines = [tuple(map(Move.of, each)) for each in state.get("routines", ())]
        unlucky, docked = list(state["unlucky"]), dict(state.get("docked", {}))
        return cls(look, moves, welcome, chances, declined, state["branch"], plan, unlucky, routines, docked)


class Record:
    """A finished decision. It keeps no copy of the game."""

    def __init__(self, thought: Thought, spot: Point | None = None, dropped: str = "") -> None:
        look = thought.look
        self.branch = thought.branch
        self.prediction = look.prediction
        """The player's next `action` and `region`."""
        self.plan = thought.plan
        """The chosen moves, each with an `action` and a `region`."""
        self.spot = spot
        """Where the first was begun, if it was."""
        self.dropped = dropped
        """Why it was not, if the last check failed."""
        self.declined = thought.declined
        self._actor, self._outcomes = look.actor, look.outcomes
        self._blocking = [plan for plan in look.outcomes if look.blocks(plan)]
        self._docks = {plan: thought.dock(plan) for plan in look.outcomes} if thought.docked else {}

    def explain(self) -> Decision:
        """Each simulated plan with its score, and with how long the player would have to wait."""
        reason = f"{self.branch}, expecting the player to {self.prediction}"
        if self.dropped:
            reason += f"; dropped, because {self.dropped}"
        reason += "".join(f"; not {branch}: {why}" for branch, why in self.declined.items())
        plans = list(self._outcomes)
        chosen = plans.index(self.plan) if self.spot is not None else None
        return Decision(self._actor, tuple(map(self._option, plans)), chosen, reason, "gain over waiting")

    def __deepcopy__(self, memo: Any) -> Self:
        return self

    def _option(self, plan: Course) -> Option:
        outcome, waiting = self._outcomes[plan], self._outcomes[WAIT]
        position = self.spot if plan == self.plan and self.spot else plan[0].region.centre if plan else None
        if outcome is None or waiting is None:
            return Option(describe(plan), None, (), position, "its query found no spot")
        terms = [
            Term(
                "simulated score",
                outcome.score,
                outcome.score - waiting.score,
                note=f"waiting gets {waiting.score:.4g}",
            )
        ]
        if dock := self._docks.get(plan, 0.0):
            terms.append(Term("likeness", -dock, -dock))
        waits = {"player ready in": outcome.ready_at, "anywhere in": outcome.ready_anywhere_at}
        terms += [Term(name, seconds, None, "s") for name, seconds in waits.items() if math.isfinite(seconds)]
        if plan in self._blocking:
            return Option(describe(plan), None, tuple(terms), position, "it blocks the player")
        return Option(describe(plan), outcome.score - waiting.score - dock, tuple(terms), position)
