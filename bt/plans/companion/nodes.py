"""The decision as a py_trees subtree. Its nodes hold no state: the party does, so it runs with or without a world."""

from collections.abc import Callable
from functools import partial

from py_trees.behaviour import Behaviour

from ....bt import Node, Selector, Sequence, Status
from ....common.errors import OutwitError
from . import branches
from .mind import Mind
from .moves import Course
from .party import Party
from .thought import Thought

FAILURE, INVALID, RUNNING, SUCCESS = Status.FAILURE, Status.INVALID, Status.RUNNING, Status.SUCCESS

_Choose = Callable[[Thought, branches.Simulate], branches.Verdict]


def tree(actor: str, party: Party | str = "party", default: Behaviour | None = None) -> Node:
    """One companion's subtree. It is RUNNING while the companion thinks or acts, and otherwise ticks `default`.

    Args:
        actor: The companion's name in your game.
        party: The party; or, in a `bt.World`, its name as a system, so that a fork finds its own.
        default: What to do before the party is ready, and when no action is chosen. By default, nothing.
    """
    if not isinstance(actor, str) or not isinstance(party, Party | str):
        raise OutwitError(f"companion.tree takes the companion's name and then its party, not {actor!r}, {party!r}.")

    def branch(key: str, name: str, choose: _Choose) -> Node:
        return _Branch(name, actor, party, key, choose)

    def by_chance(key: str, name: str, choose: _Choose) -> Node:
        return Sequence(key, False, [_Chance(actor, party, key), branch(key, name, choose)])

    first = branches.first_harmless
    choices = [
        by_chance("unblock", "Unblock the predicted action", branches.unblock),
        branch("follow", "Finish a sequence", branches.follow),
        by_chance("help", "Help with the current action", partial(first, "help")),
        by_chance("parallel", "Do the predicted action too", partial(first, "parallel")),
        branch("best", "Best simulated outcome", branches.best),
        by_chance("untried", "An action the player never tried", partial(first, "untried")),
        _Pass("Settle for the default"),
    ]
    swap = [by_chance("experiment", "Swap for an untried action", branches.experiment), _Pass("Keep the choice")]
    steps = [
        _Predict("Predict the player", actor, party),
        Selector("choose", False, choices),
        Selector("reconsider", False, swap),
        _Act("Check again and act", actor, party),
    ]
    children = [_Busy("Carry on", actor, party), _Decide(actor, party, steps), default or _Pass("Stand by")]
    return Selector("companion", False, children)


def _mind_of(node: Node, actor: str, party: Party | str) -> Mind:
    world, name = getattr(node, "world", None), party.name if isinstance(party, Party) else party
    found = world and world.systems.get(name)
    # In a fork, a party that the factory was given is the live game's, and must not be touched.
    if isinstance(party, Party) and (world is None or not world.is_fork):
        found = party
    if not isinstance(found, Party):
        raise OutwitError(
            f'The companion "{actor}" finds no party called "{name}". '
            'Call world.add_system(party, before="think"), or, without a world, pass the party to companion.tree.'
        )
    return found._mind(actor)


class _Pass(Node):
    def update(self) -> Status:
        return SUCCESS


class _Decide(Sequence):
    saved = ()

    def __init__(self, actor: str, party: Party | str, children: list[Node]) -> None:
        super().__init__("decide", False, children)
        self.actor, self.party = actor, party

    def terminate(self, new_status: Status) -> None:
        """A decision that is interrupted would be stale by the time that the branch came back to it."""
        if new_status is INVALID and self.status is RUNNING:
            _mind_of(self, self.actor, self.party).drop_thought()


class _Step(Node):
    saved = ()

    def __init__(self, name: str, actor: str, party: Party | str) -> None:
        super().__init__(name)
        self.actor, self.party = actor, party

    def update(self) -> Status:
        mind = _mind_of(self, self.actor, self.party)
        try:
            return self.think(mind)
        except Exception:
            # If the host carries on, the companion rests and then starts afresh.
            mind.rest()
            raise

    def think(self, mind: Mind) -> Status:
        raise NotImplementedError

    def may_work(self, mind: Mind) -> bool:
        """Whether there is budget for one copy or simulated step, both in the party and in the world."""
        work = mind.party.game.queue_work
        return mind.work_left > 0 and (not hasattr(self, "world") or self.has_turn(work, may_succeed=False))

    def may_copy(self, mind: Mind) -> bool:
        """The copies that begin and check a decision count only in a game whose copies are heavy work."""
        if not mind.party.game.queue_work:
            return True
        if has_budget := self.may_work(mind):
            mind.spend(1)
        return has_budget


class _Busy(_Step):
    saved = ()

    def think(self, mind: Mind) -> Status:
        return RUNNING if mind.party.game.doing(mind.actor) else FAILURE


class _Predict(_Step):
    saved = ()

    def think(self, mind: Mind) -> Status:
        if mind.thought is None and not mind.is_resting and (wishes := mind.crew.wishes()):
            if not self.may_copy(mind):
                return RUNNING
            mind.begin(wishes)
        return SUCCESS if mind.thought else FAILURE


class _Chance(_Step):
    saved = ()

    def __init__(self, actor: str, party: Party | str, key: str) -> None:
        super().__init__(f"Chance of {key}", actor, party)
        self.key = key

    def think(self, mind: Mind) -> Status:
        assert mind.thought is not None
        self.feedback_message = f"{mind.thought.chances[self.key]:.0%}"
        return FAILURE if self.key in mind.thought.unlucky else SUCCESS


class _Branch(_Step):
    saved = ()

    def __init__(self, name: str, actor: str, party: Party | str, key: str, choose: _Choose) -> None:
        super().__init__(name, actor, party)
        self.key, self.choose = key, choose

    def think(self, mind: Mind) -> Status:
        thought = mind.thought
        assert thought is not None
        if thought.branch != self.key and self.key not in thought.declined:
            verdict = self.choose(thought, partial(self.simulate, mind))
            if verdict is None:
                return RUNNING
            if isinstance(verdict, str):
                thought.declined[self.key] = verdict
            else:
                thought.branch, thought.plan = self.key, verdict
        return SUCCESS if thought.branch == self.key else FAILURE

    def simulate(self, mind: Mind, plans: list[Course]) -> bool:
        if not mind.party.game.queue_work:
            return mind.simulate(plans, mind.work_left)
        is_done = mind.simulate(plans, 0)
        while not is_done and self.may_work(mind):
            is_done = mind.simulate(plans, 1)
        return is_done


class _Act(_Step):
    saved = ()

    def think(self, mind: Mind) -> Status:
        if mind.thought and mind.thought.plan and not self.may_copy(mind):
            return RUNNING
        record = mind.party.decisions[mind.actor] = mind.act()
        if hasattr(self, "agent"):
            self.agent.decisions["companion"] = record
        return RUNNING if record.plan else FAILURE
