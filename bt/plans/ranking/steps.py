"""The subtrees that carry a plan out: approach, collect or attack, and pick up what drops."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar, TypeAlias

import numpy as np
from py_trees.common import Status

from ....common.checks import NonNegative, Positive, check_fields, number, positive
from ....common.errors import OutwitError
from ... import Agent, Entity, Mover, Node, Selector, Sequence
from .fighters import speed_of
from .news import knows, learn, nearby
from .personality import roll
from .ranker import Ranker, work_of
from .travel import short_of

Command: TypeAlias = Callable[[Agent, Any], object]
"""Your game's way for an agent to do something to, or with, something else."""

# An attacker closes in to this share of its reach, so that a small step does not take the target out of it.
_CLOSE = 0.7
# The approach ends, and with it all detours, at this many times the reach.
_ENGAGED = 2.0


def checked_command(command: Any, what: str) -> Any:
    if not callable(command):
        raise OutwitError(f"{what} must be a function that takes the agent and one more, not {command!r:.80}.")
    return command


@dataclass(frozen=True, kw_only=True)
class Looting:
    """How an agent picks things up. Lengths are in the level's units."""

    ranker: Ranker
    """Its pools say what is loot, and which piece comes first."""
    reach: Positive
    """How near the agent must be to take a piece."""
    take: Command | None = None
    """`take(agent, piece)`. Leave it out if your game picks up whatever is within reach."""
    detour: NonNegative = 0.0
    """On its way to a target, the agent pauses for loot this near, if a roll against its greed passes."""
    scatter: NonNegative = 0.0
    """After an attack, it picks up all loot this near to where the target fell."""

    def __post_init__(self) -> None:
        if not isinstance(self.ranker, Ranker):
            raise OutwitError(f"The ranker of Looting must be a ranking.Ranker, not {self.ranker!r:.80}.")
        check_fields(self, "The {} of Looting")
        if self.take is not None:
            checked_command(self.take, "The take of Looting")


def collect(looting: Looting) -> Node:
    """A subtree that walks to `target` and takes it. It fails once the agent hears that the target has gone."""
    return Selector("collect", memory=False, children=[Detour(looting), Collect(looting)])


def attack(
    strike: Command, reach: float, *, standoff: float = 0.0, patience: float = 2.0, looting: Looting | None = None
) -> Node:
    """A subtree that goes up to `target`, strikes until it has gone, and picks up what it dropped.

    Args:
        strike: `strike(agent, target)`, called on every tick within reach. Your game decides if a blow is ready.
        standoff: As in the target's `Pool`.
        patience: Seconds of chasing a target that has slipped out of reach, before the attack fails.
    """
    reach = positive(reach, "The reach of an attack")
    standoff = number(standoff, "The standoff of an attack, which must be within its reach,", 0, reach)
    approach = Approach(reach, standoff)
    fight = Strike(checked_command(strike, "strike"), reach, standoff, number(patience, "patience", 0))
    if looting is None:
        return Sequence("attack", memory=True, children=[approach, fight])
    on_the_way = Selector("on the way", memory=False, children=[Detour(looting), approach])
    return Sequence("attack", memory=True, children=[on_the_way, fight, PickUpDrops(looting)])


class Approach(Mover):
    saved = ()

    def __init__(self, reach: float, standoff: float, name: str = "Approach") -> None:
        super().__init__(name)
        self.reach, self.standoff = reach, standoff

    def update(self) -> Status:
        target = self.board["target"]
        if not knows(self.agent, target):
            return Status.FAILURE
        return Status.SUCCESS if self.agent.distance_to(target) <= _ENGAGED * self.reach else self._close_in(target)

    def _close_in(self, target: Entity) -> Status:
        if not self.standoff:
            return self.head_for(target.position, _CLOSE * self.reach)
        place = short_of(np.array([target.position]), self.agent, self.standoff)[0].tolist()
        return self.head_for(tuple(place), _CLOSE * (self.reach - self.standoff))


class Strike(Approach):
    saved: ClassVar = {"strike.give_up_at": "_give_up_at"}

    def __init__(self, strike: Command, reach: float, standoff: float, patience: float) -> None:
        super().__init__(reach, standoff, "Strike")
        self.strike, self.patience = strike, patience
        self._give_up_at = 0.0

    def initialise(self) -> None:
        rest_of_the_way = max(self.agent.distance_to(self.board["target"]) - self.reach, 0)
        self._give_up_at = self.world.time + self.patience + rest_of_the_way / (speed_of(self.agent) or math.inf)

    def update(self) -> Status:
        agent, target = self.agent, self.board["target"]
        if not knows(agent, target):
            return Status.SUCCESS
        gap = agent.distance_to(target)
        if gap <= self.reach:
            self._give_up_at = self.world.time + self.patience
            if not target.alive:
                learn(agent, target)
                return Status.SUCCESS
            self.strike(agent, target)
        elif self.world.has_reached(self._give_up_at):
            return Status.FAILURE
        if gap > _CLOSE * self.reach and self._close_in(target) is Status.FAILURE and gap > self.reach:
            return Status.FAILURE
        return Status.RUNNING


class Collect(Mover):
    saved = ()

    def __init__(self, looting: Looting, name: str = "Collect") -> None:
        super().__init__(name)
        self.looting = looting

    def update(self) -> Status:
        return self._fetch(self.board["target"])

    def _fetch(self, piece: Entity) -> Status:
        """Success is standing where the piece was, with the piece gone."""
        agent, looting = self.agent, self.looting
        if agent.distance_to(piece) > looting.reach:
            walked = self.head_for(piece.position, 0.0) if knows(agent, piece) else Status.FAILURE
            return Status.RUNNING if walked is Status.RUNNING else Status.FAILURE
        if looting.take and piece.alive:
            looting.take(agent, piece)
        learn(agent, piece)
        return Status.FAILURE if knows(agent, piece) else Status.SUCCESS


class _Gather(Collect):
    """Collects one piece after another, and tries none twice."""

    saved: ClassVar = {"gather.piece": "_piece", "gather.tried": "_tried"}

    def __init__(self, looting: Looting, name: str) -> None:
        super().__init__(looting, name)
        self._tags = frozenset(pool.tag for pool in looting.ranker.pools)
        self._piece: Entity | None = None
        self._tried: list[Entity] = []

    def terminate(self, new_status: Status) -> None:
        super().terminate(new_status)
        self._piece = None

    def _on_offer(self) -> list[Entity]:
        raise NotImplementedError

    def _gather(self) -> bool:
        """Whether it is busy."""
        while True:
            if self._piece is not None:
                if self._fetch(self._piece) is Status.RUNNING:
                    return True
                self._tried.append(self._piece)
                self.terminate(Status.SUCCESS)
            pieces = self._on_offer()
            if not pieces:
                return False
            if not self.has_turn(work_of(self.looting.ranker, self.agent), may_succeed=False):
                return True
            ranking = self.looting.ranker.rank(self.agent, pieces.__contains__)
            self.agent.decisions[self.looting.ranker.name] = ranking
            if ranking.top_score <= 0:
                self._tried += pieces
                return False
            self._piece = ranking.best


class Detour(_Gather):
    """Runs while there is loot on the way, and otherwise fails, so that the plan goes on."""

    saved: ClassVar = {"detour.tempting": "_tempting"}

    def __init__(self, looting: Looting) -> None:
        super().__init__(looting, "Loot on the way")
        self._tempting: list[Entity] = []

    def update(self) -> Status:
        return Status.RUNNING if self.looting.detour and self._gather() else Status.FAILURE

    def _on_offer(self) -> list[Entity]:
        agent, target = self.agent, self.board["target"]
        if not knows(agent, target):
            return []
        near = nearby(agent, self._tags, min(self.looting.detour, agent.distance_to(target)))
        # One roll for each piece while it stays near, or rolling on every tick would make everyone greedy.
        self._tried = [piece for piece in self._tried if piece in near]
        fresh = [piece for piece in near if piece is not target and piece not in self._tried]
        self._tempting = [piece for piece in fresh if piece in self._tempting or roll(agent, "greed")]
        self._tried += [piece for piece in fresh if piece not in self._tempting]
        return self._tempting


class PickUpDrops(_Gather):
    """Waits as long as news of the drops can take, and picks them up."""

    saved: ClassVar = {"drops.fell_at": "_fell_at", "drops.wait_until": "_wait_until"}

    def __init__(self, looting: Looting) -> None:
        super().__init__(looting, "Pick up drops")
        self._fell_at, self._wait_until = (0.0, 0.0), -math.inf

    def initialise(self) -> None:
        self._fell_at, self._tried = self.board["target"].position, []
        self._wait_until = self.world.time + self.agent.senses.longest_reaction

    def update(self) -> Status:
        return Status.RUNNING if self._gather() or not self.world.has_reached(self._wait_until) else Status.SUCCESS

    def _on_offer(self) -> list[Entity]:
        near = nearby(self.agent, self._tags, self.looting.scatter, self._fell_at)
        return [piece for piece in near if piece not in self._tried]
