"""One companion: how it begins a decision, and how it acts on one."""

import contextlib
import itertools
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from typing import Any

from ....common.chance import weighted_shuffle
from ....common.checks import Point
from .crew import Crew
from .experience import Deed
from .lookahead import LookAhead, copy_of
from .moves import WAIT, Course, Move
from .regions import Region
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
        self.next_moves: Course = ()
        """The rest of a sequence or routine."""
        self.deed: Deed | None = None
        self.recent: list[tuple[Move, float]] = []
        """Its latest moves in a row, each with its merit."""
        self.resting_until = 0
        self.allowance = self.party.settings.budget
        """Its share of this step's budget."""

    @property
    def is_resting(self) -> bool:
        return self.crew.steps < self.resting_until

    @property
    def work_left(self) -> int:
        return min(self.allowance, self.party.settings.budget - self.party.work)

    def spend(self, work: int) -> None:
        self.allowance, self.party.work = self.allowance - work, self.party.work + work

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

        offered = {"help": joining, "parallel": look.prediction}
        moves = {source: [move] if move and is_open(move) else [] for source, move in offered.items()}
        moves["follow"] = list(self.next_moves) if self.next_moves and is_open(self.next_moves[0]) else []
        seen = _in_turns([filter(is_open, each) for each in self._seen()], party.settings.candidates)
        moves["seen"] = list(dict.fromkeys([*seen, *filter(is_open, self._suggested())]))
        moves["untried"] = [move for each in self._untried() for move in itertools.islice(filter(is_open, each), 1)]
        subjects = {"help": joining and joining.action, "parallel": look.prediction.action}
        chances = {branch: party.chance(branch, subjects.get(branch)) for branch in CHANCES}
        unlucky = [branch for branch, chance in chances.items() if rng.random() >= chance]
        excess, routines = self._excess(), self.crew.experience.routines(party.settings)
        docked = {action: dock for action, each in excess.items() if (dock := party.settings.likeness * each)}
        self.thought = Thought(
            look, moves, self._welcome(excess), chances, {}, unlucky=unlucky, routines=routines, docked=docked
        )

    def simulate(self, plans: list[Course], most: int) -> bool:
        """Spend up to so much on these plans. True once they all have an outcome."""
        assert self.thought is not None
        look, plans = self.thought.look, [WAIT, *plans]
        self.spend(look.work_on(plans, most))
        return all(plan in look.outcomes for plan in plans)

    def act(self) -> Record:
        """End the decision. The game has moved on since it began, so the plan is checked against the live one."""
        assert self.thought is not None
        party, thought = self.party, self.thought
        self.drop_thought()
        self.next_moves, prospect = (), self._learn(thought)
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
        self.next_moves = thought.plan[1:] if party.settings.follow else ()
        self.deed = None if prospect is None else Deed(thought.branch, move, prospect, self.crew.steps)
        self.crew.latest = thought.branch, move.action
        return Record(thought, spot)

    def _learn(self, thought: Thought) -> float | None:
        """Judge the previous action by the prospect that it left, which this returns."""
        settings, waiting = self.party.settings, thought.look.outcomes.get(WAIT)
        if not (waiting and (settings.learning_rate or settings.routines)):
            return None
        deed, self.deed = self.deed, None
        if deed is None:
            self.recent = []
        else:
            merit = self.crew.experience.judge(deed, waiting.score, self.crew.steps, settings)
            self.recent = [*self.recent, (deed.move, merit)][-settings.longest_routine :]
            if settings.routines:
                self.crew.experience.note(self.recent)
        return waiting.score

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

    def _suggested(self) -> Iterator[Move]:
        game, trace = self.party.game, self.party.trace
        for action in trace.actions:
            if trace.counts[action] or self._may_try_more:
                yield from (Move(action, Region(*region)) for region in game.regions_to_try(self.actor, action))

    @property
    def _may_try_more(self) -> bool:
        return self.untried < self.party.settings.untried_share * (self.counts.total() + 1) - 1e-9

    def _untried(self) -> list[list[Move]]:
        """For each action that the player has not, every region, shuffled. Most regions are where the player acts."""
        trace = self.party.trace
        if not self._may_try_more:
            return []
        weights = self.crew.feedback.welcome(trace.actions)
        actions = [action for action in trace.actions if not trace.counts[action]]
        actions = weighted_shuffle(actions, weights.__getitem__, self.crew.rng)
        regions = trace.regions
        return [[Move(action, regions[i]) for i in self.crew.rng.permutation(len(regions))] for action in actions]

    def _excess(self) -> dict[str, float]:
        """By how much each action's share of its mix passes that of the player's."""
        trace, total = self.party.trace, max(self.counts.total(), 1)
        return {action: self.counts[action] / total - trace.counts[action] / len(trace) for action in trace.actions}

    def _welcome(self, excess: Mapping[str, float]) -> list[str]:
        """The actions that neither feedback nor its own mix speaks against, the most neglected first."""
        party, trace = self.party, self.party.trace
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
            "next_move": self.next_moves[0].plain() if self.next_moves else None,
            "later_moves": [move.plain() for move in self.next_moves[1:]],
            "deed": self.deed and self.deed.plain(),
            "recent": [(move.plain(), merit) for move, merit in self.recent],
            "resting_until": self.resting_until,
            "allowance": self.allowance,
        }

    def set_state(self, state: Mapping[str, Any]) -> None:
        party, self.thought = self.party, None
        if thought := state["thought"]:
            look = LookAhead.from_state(thought["look"], party.game, self.actor, self.crew.placing(), party.settings)
            self.thought = Thought.from_state(thought, look)
        self.counts, self.untried = Counter(state["counts"]), state["untried"]
        self.next_moves = tuple(map(Move.of, filter(None, [state["next_move"], *state.get("later_moves", ())])))
        self.deed = Deed.of(state["deed"]) if state.get("deed") else None
        self.recent = [(Move.of(move), merit) for move, merit in state.get("recent", ())]
        self.resting_until, self.allowance = state["resting_until"], state["allowance"]


def _in_turns(queues: list[Iterator[Move]], limit: int) -> list[Move]:
    """One from each queue in turn, so that a common action cannot crowd the others out."""
    turns = itertools.chain.from_iterable(itertools.zip_longest(*queues))
    return list(itertools.islice(filter(None, turns), limit))
