"""One companion: how it begins a decision, and how it acts on one."""

import contextlib
import itertools
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from typing import Any

from ....common.chance import weighted_shuffle
from ....common.checks import Point
from .crew import Crew
from .lookahead import LookAhead, copy_of
from .moves import WAIT, Course, Move
from .settings import CHANCES
from .thought import Record, Thought


class Mind:
    """`members` is a live view of the names of the party's companions."""

    def __init__(self, crew: Crew, actor: str, members: Collection[str]) -> None:
        self.crew, self.party, self.actor, self._members = crew, crew.party, actor, members
        self.thought: Thought | None = None
        self.counts: Counter[str] = Counter()
        """How often it has done each action."""
        self.untried = 0
        """How many of its actions the player had not tried at the time."""
        self.next_move: Move | None = None
        """The second half of a sequence."""
        self.resting_until = 0
        self.allowance = self.party.settings.budget
        """Its share of this step's budget."""

    @property
    def is_resting(self) -> bool:
        return self.crew.steps < self.resting_until

    def rest(self) -> None:
        self.drop_thought()
        self.resting_until = self.crew.steps + self.party.settings.pause

    def drop_thought(self) -> None:
        thought, self.thought = self.thought, None
        if thought:
            thought.look.close()

    def begin(self, wishes: list[Move]) -> None:
        """Freeze the game, list what could be done in it, and roll the dice."""
        party, rng = self.party, self.crew.rng
        seed, placing = int(rng.integers(2**31)), self.crew.placing()
        look = LookAhead(copy_of(party.game, seed), self.actor, wishes, placing, party.settings, seed)
        current = party.game.doing(party.player)
        joining = current and Move(current.action, party.trace.region_at(current.spot), joins=True)

        def is_open(move: Move) -> bool:
            return not self._is_taken(move) and placing.allows(look.start, self.actor, move)

        offered = {"follow": self.next_move, "help": joining, "parallel": look.prediction}
        moves = {source: [move] if move and is_open(move) else [] for source, move in offered.items()}
        moves["seen"] = _in_turns([filter(is_open, each) for each in self._seen()], party.settings.candidates)
        moves["untried"] = [move for each in self._untried() for move in itertools.islice(filter(is_open, each), 1)]
        subjects = {"help": joining and joining.action, "parallel": look.prediction.action}
        chances = {branch: party.chance(branch, subjects.get(branch)) for branch in CHANCES}
        unlucky = [branch for branch, chance in chances.items() if rng.random() >= chance]
        self.thought = Thought(look, moves, self._welcome(), chances, {}, unlucky=unlucky)

    def simulate(self, plans: list[Course]) -> bool:
        """Spend what is left of the allowance on these plans. True once they all have an outcome."""
        assert self.thought is not None
        party, look, plans = self.party, self.thought.look, [WAIT, *plans]
        work = look.work_on(plans, min(self.allowance, party.settings.budget - party.work))
        self.allowance, party.work = self.allowance - work, party.work + work
        return all(plan in look.outcomes for plan in plans)

    def act(self) -> Record:
        """End the decision. The game has moved on since it began, so the plan is checked against the live one."""
        assert self.thought is not None
        party, thought = self.party, self.thought
        self.drop_thought()
        self.next_move = None
        if not thought.plan:
            self.rest()
            return Record(thought)
        move, seed = thought.plan[0], thought.look.seed
        if self._is_taken(move):
            return Record(thought, dropped="another companion has taken it on")
        spot = self.crew.placing().spot(party.game, self.actor, move, seed)
        if spot is None:
            return Record(thought, dropped="it is no longer possible")
        if self._would_spoil(move.action, spot, seed):
            return Record(thought, dropped="it would now block the player")
        party.game.perform(self.actor, move.action, spot)
        self.counts[move.action] += 1
        self.untried += not party.trace.counts[move.action]
        self.next_move = thought.plan[1] if len(thought.plan) > 1 else None
        self.crew.latest = thought.branch, move.action
        return Record(thought, spot)

    def _would_spoil(self, action: str, spot: Point, seed: int) -> bool:
        party, placing = self.party, self.crew.placing()
        wishes = placing.open_to_player(party.game, self.crew.wishes())
        with contextlib.closing(copy_of(party.game, seed)) as game:
            game.perform(self.actor, action, spot)
            return placing.open_to_player(game, wishes) != wishes

    def _is_taken(self, move: Move) -> bool:
        """Whether another companion is doing this action in this region."""
        party = self.party
        acts = [party.game.doing(other) for other in self._members if other != self.actor]
        return any(act and act.action == move.action and move.region.contains(act.spot) for act in acts)

    def _seen(self) -> list[list[Move]]:
        """For each action that the player has done, its regions, latest first."""
        by_action: dict[str, list[Move]] = {}
        for action, region in self.party.trace.pairs(self.party.settings.window):
            by_action.setdefault(action, []).append(Move(action, region))
        return list(by_action.values())

    def _untried(self) -> list[list[Move]]:
        """For each action that the player has not, every region, shuffled. Most regions are where the player acts."""
        party, trace = self.party, self.party.trace
        if self.untried >= party.settings.untried_share * (self.counts.total() + 1) - 1e-9:
            return []
        weights = self.crew.feedback.welcome(trace.actions)
        actions = [action for action in trace.actions if not trace.counts[action]]
        actions = weighted_shuffle(actions, weights.__getitem__, self.crew.rng)
        regions = trace.regions
        return [[Move(action, regions[i]) for i in self.crew.rng.permutation(len(regions))] for action in actions]

    def _welcome(self) -> list[str]:
        """The actions that neither feedback nor its own mix speaks against, the most neglected first."""
        party, trace, total = self.party, self.party.trace, max(self.counts.total(), 1)
        excess = {action: self.counts[action] / total - trace.counts[action] / len(trace) for action in trace.actions}
        chances = self.crew.feedback.welcome(trace.actions)
        liked = [action for action in chances if self.crew.rng.random() < chances[action]]
        return sorted((action for action in liked if excess[action] <= party.settings.drift), key=excess.__getitem__)

    def get_state(self) -> dict[str, Any]:
        """A thought is left out if its frozen game cannot give its state."""
        thought = self.thought and self.thought.get_state()
        return {
            "thought": thought if thought and thought["look"]["start"] is not None else None,
            "counts": dict(self.counts),
            "untried": self.untried,
            "next_move": self.next_move and self.next_move.plain(),
            "resting_until": self.resting_until,
            "allowance": self.allowance,
        }

    def set_state(self, state: Mapping[str, Any]) -> None:
        party, self.thought = self.party, None
        if thought := state["thought"]:
            look = LookAhead.from_state(thought["look"], party.game, self.actor, self.crew.placing(), party.settings)
            self.thought = Thought.from_state(thought, look)
        self.counts, self.untried = Counter(state["counts"]), state["untried"]
        self.next_move = state["next_move"] and Move.of(state["next_move"])
        self.resting_until, self.allowance = state["resting_until"], state["allowance"]


def _in_turns(queues: list[Iterator[Move]], limit: int) -> list[Move]:
    """One from each queue in turn, so that a common action cannot crowd the others out."""
    turns = itertools.chain.from_iterable(itertools.zip_longest(*queues))
    return list(itertools.islice(filter(None, turns), limit))
