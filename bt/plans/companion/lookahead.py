"""Simulating plans on copies of the game, a little in each step."""

import contextlib
import copy
import math
from collections.abc import Generator, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

from ....common.checks import finite
from ....common.errors import OutwitError
from .game import Game
from .moves import WAIT, Course, Move, Placing
from .settings import Settings


class Outcome(NamedTuple):
    score: float
    """The game's score at the horizon."""
    ready_at: float
    """Seconds until the player is free and the predicted action is possible; infinite if not by the horizon."""
    ready_anywhere_at: float
    """The same, for that action in any region: the action is predicted more surely than its place."""
    spoils: bool
    """Whether something that the player is likely to do was possible just before the plan began, and not just after."""

    def is_later_than(self, other: "Outcome") -> bool:
        return self.ready_at > other.ready_at or self.ready_anywhere_at > other.ready_anywhere_at


@dataclass
class Simulation:
    """One that has been begun and not finished."""

    plan: Course
    progress: int = 0
    """The work done on it."""
    steps: Generator[None, None, Outcome | None] | None = None


def describe(plan: Course) -> str:
    return ", then ".join(map(str, plan)) or "wait"


def copy_of(game: Game, seed: int) -> Game:
    with _explained("Copying the game"):
        twin = game.copy(seed)
    if twin is game or not isinstance(twin, Game):
        raise OutwitError(f"{type(game).__name__}.copy must return a new, independent game, not {twin!r:.80}.")
    return twin


@contextlib.contextmanager
def _explained(what: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        raise OutwitError(
            f"{what} for a companion's look-ahead raised {type(error).__name__}: {error}. "
            "Check that the game's methods work on a copy."
        ) from error


class LookAhead:
    """The simulations of one decision. All start from one frozen copy and one seed, so only their plans differ.

    Args:
        wishes: What the player may do next: the predicted move, the same action anywhere, and other likely actions.
    """

    def __init__(
        self, start: Game, actor: str, wishes: list[Move], placing: Placing, settings: Settings, seed: int
    ) -> None:
        self.start, self.actor, self.wishes, self.placing = start, actor, wishes, placing
        self.prediction, self._anywhere = wishes[:2]
        self.settings, self.seed = settings, seed
        self._open_to_player = placing.open_to_player(start, wishes)
        self.is_obstructed = self.prediction not in self._open_to_player
        self.outcomes: dict[Course, Outcome | None] = {}
        """None for a plan that could not begin."""
        self.underway: Simulation | None = None
        self._is_shared = False

    def work_on(self, plans: Iterable[Course], allowance: int) -> int:
        """Simulate those that have no outcome yet, as far as the allowance goes. Returns the work done."""
        work = 0
        for plan in plans:
            while plan not in self.outcomes and work < allowance:
                with _explained(f'Simulating "{describe(plan)}"'):
                    work += self._continue(plan, allowance - work)
        return work

    def close(self) -> None:
        """Free the copies of the game, but for a frozen one that a fork may still be using."""
        if self.underway and self.underway.steps:
            self.underway.steps.close()
        if not self._is_shared:
            self.start.close()

    def blocks(self, plan: Course) -> bool:
        """Whether a simulated plan is worse for the player's next action than waiting would be."""
        outcome, waiting = self.outcomes[plan], self.outcomes[WAIT]
        return bool(outcome and waiting and (outcome.spoils or outcome.is_later_than(waiting)))

    def _continue(self, plan: Course, allowance: int) -> int:
        if self.underway is None or self.underway.plan != plan:
            self.underway = Simulation(plan)
        simulation = self.underway
        if simulation.steps is None:
            # A generator cannot be saved, so after a load or a fork it is played again to where it was.
            simulation.steps = self._simulate(plan)
            for _ in range(simulation.progress):
                next(simulation.steps)
        for work in range(1, allowance + 1):
            try:
                next(simulation.steps)
            except StopIteration as end:
                self.outcomes[plan], self.underway = end.value, None
                return work
        simulation.progress += allowance
        return allowance

    def _simulate(self, plan: Course) -> Generator[None, None, Outcome | None]:
        """Pauses between units of work. The player finishes the current action and then does the predicted one."""
        player, steps = self.placing.player, math.ceil(self.settings.horizon / self.settings.stride - 1e-9)
        dt = self.settings.horizon / max(steps, 1)
        with contextlib.closing(copy_of(self.start, self.seed)) as game:
            if plan and not self._begin(game, self.actor, plan[0]):
                return None
            spoils = self.placing.open_to_player(game, self._open_to_player) != self._open_to_player
            ready_at = anywhere_at = math.inf
            rest = plan[1:]
            for step in range(steps + 1):
                if step:
                    yield
                    game.advance(dt)
                if ready_at == math.inf and (step == steps or not game.doing(player)):
                    if anywhere_at == math.inf and self.placing.allows(game, player, self._anywhere):
                        anywhere_at = step * dt
                    if self.placing.allows(game, player, self.prediction):
                        ready_at = step * dt
                        if step < steps:
                            self._begin(game, player, self.prediction)
                if rest and step < steps and not game.doing(self.actor) and self._begin(game, self.actor, rest[0]):
                    rest = rest[1:]
            return Outcome(finite(game.score(), "The game's score"), ready_at, anywhere_at, spoils)

    def _begin(self, game: Game, actor: str, move: Move) -> bool:
        spot = self.placing.spot(game, actor, move, self.seed)
        if spot is not None:
            game.perform(actor, move.action, spot)
        return spot is not None

    def get_state(self) -> dict[str, Any]:
        outcomes = [([move.plain() for move in plan], each and tuple(each)) for plan, each in self.outcomes.items()]
        return {
            "start": self.start.get_state(),
            "wishes": [move.plain() for move in self.wishes],
            "reserve": dict(self.placing.reserve),
            "seed": self.seed,
            "outcomes": outcomes,
            "plan": self.underway and [move.plain() for move in self.underway.plan],
            "progress": self.underway.progress if self.underway else 0,
        }

    @classmethod
    def from_state(cls, state: Mapping[str, Any], live: Game, actor: str, placing: Placing, settings: Settings) -> Self:
        start = copy_of(live, state["seed"])
        start.set_state(state["start"])
        placing = Placing(placing.player, placing.queries, dict(state["reserve"]))
        look = cls(start, actor, list(map(Move.of, state["wishes"])), placing, settings, state["seed"])
        look.outcomes = {tuple(map(Move.of, plan)): each and Outcome(*each) for plan, each in state["outcomes"]}
        if state["plan"] is not None:
            look.underway = Simulation(tuple(map(Move.of, state["plan"])), state["progress"])
        return look

    def __deepcopy__(self, memo: Any) -> Self:
        """The frozen game never changes, so copies share it."""
        self._is_shared = True
        twin = copy.copy(self)
        twin.outcomes = dict(self.outcomes)
        twin.underway = self.underway and Simulation(self.underway.plan, self.underway.progress)
        return twin
