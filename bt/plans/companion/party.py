"""The player and their companions: all that the companions know and share."""

import dataclasses
from collections.abc import Mapping
from types import MappingProxyType
from typing import Any

from .... import eqs
from ....common.checks import Point, finite, one_of, whole
from ....common.errors import OutwitError, unknown
from ....common.files import check_version
from .crew import Crew
from .experience import Experience
from .feedback import Feedback
from .game import Game
from .mind import Mind
from .moves import Move, central_query
from .regions import Region
from .settings import CHANCES, Settings
from .thought import Record
from .trace import Trace
from .world_game import WorldGame, spot_of

FORMAT = 1


class Party:
    """Tell it what the player does, and call `step` once a frame, before the companions' trees are ticked.

    In a `bt.World` it is a system: add it before "think", and it is stepped, forked and saved with the world.

    Args:
        player: The player's name as an actor.
        queries: For any action, the query that picks its exact spot from the context "spots". By default it is
            the one nearest to "centre", the middle of the region.
        reserve: How much of each resource companions must leave for the player.
        name: Its name as a system.
    """

    def __init__(
        self,
        game: Game,
        player: str = "player",
        settings: Settings | None = None,
        *,
        queries: Mapping[str, eqs.Query] | None = None,
        reserve: Mapping[str, float] | None = None,
        seed: int = 0,
        name: str = "party",
    ) -> None:
        if not (isinstance(game, Game) and hasattr(game, "actions") and hasattr(game, "bounds")):
            raise OutwitError(f"A party needs a companion.Game that has actions and bounds, not {game!r:.80}.")
        if not isinstance(settings, Settings | None):
            raise OutwitError(f"A party's settings must be a companion.Settings, not {settings!r:.80}.")
        self.game, self.player, self.name = game, player, name
        self.settings = settings or Settings()
        self.trace = Trace(game.actions, game.bounds, self.settings.smallest_region)
        self.decisions: dict[str, Record] = {}
        """Each companion's latest. Saves leave it out."""
        self.work = 0
        """How much of this step's budget has been spent."""
        spot_queries = dict.fromkeys(self.trace.actions, central_query())
        for action, query in (queries or {}).items():
            if not isinstance(query, eqs.Query):
                raise OutwitError(f"The query for {action} must be an eqs.Query, not {query!r:.80}.")
            spot_queries[self._known(action)] = query
        self._crew = Crew(self, spot_queries, whole(seed, "seed"))
        self.reserve = reserve or {}
        self._minds: dict[str, Mind] = {}
        self._step_game()

    @property
    def is_ready(self) -> bool:
        """Whether enough of the player has been seen and learnt for a companion to enter."""
        return self._crew.predictor.is_ready

    @property
    def reserve(self) -> Mapping[str, float]:
        """Assign another at any time."""
        return MappingProxyType(self._crew.reserve)

    @reserve.setter
    def reserve(self, amounts: Mapping[str, float]) -> None:
        if not isinstance(amounts, Mapping):
            raise OutwitError(f'A reserve names its resources, as in {{"gold": 20}}, and cannot be {amounts!r:.80}.')
        for name in amounts:
            if name not in self.game.resources():
                raise unknown("The game's resources()", "resource", name, self.game.resources())
        self._crew.reserve = {name: finite(amount, f"The reserve of {name}", 0) for name, amount in amounts.items()}

    @property
    def routines(self) -> list[tuple[str, ...]]:
        """The runs of actions that have been merged, best first."""
        return [tuple(move.action for move in each) for each in self._crew.experience.routines(self.settings)]

    def observe(self, action: str, spot: Any) -> None:
        """Call it just after the player has begun an action."""
        if isinstance(self.game, WorldGame):
            spot = spot_of(spot, self.game.world)
        self.trace.record(self.game.features(), action, spot)

    def step(self, world: Any = None, dt: float = 0.0) -> None:
        """Start or adopt a training, and share out a new budget. A world passes the arguments."""
        self._step_game(world, dt)
        self._crew.steps, self.work = self._crew.steps + 1, 0
        thinking = [mind for mind in self._minds.values() if mind.thought]
        for mind in self._minds.values():
            mind.allowance = self.settings.budget // (len(thinking) + 1)
        # The remainder goes round, so that even a budget of 1 serves everyone in the end.
        for turn, mind in enumerate(thinking, self._crew.steps):
            mind.allowance = (self.settings.budget + turn % len(thinking)) // len(thinking)
        self._crew.predictor.step(self.trace)

    def predict(self) -> Move | None:
        """The `action` that the player will do after the current one, and its `region`. None until `is_ready`."""
        return next(iter(self._crew.wishes()), None)

    def spot(self, actor: str, action: str, region: Region) -> Point | None:
        """Where in a region the actor would do an action now, or None if it cannot or the reserve forbids it."""
        move = Move(self._known(action), Region(*region))
        return self._crew.placing().spot(self.game, actor, move, self._crew.steps)

    def feedback(self, approval: float, *, branch: str | None = None, action: str | None = None) -> None:
        """Praise (1) or blame (-1) a branch, an action or, by default, the last thing that a companion did."""
        shift = finite(approval, "The approval") * self.settings.feedback_rate
        if branch is None and action is None:
            branch, action = self._crew.latest or (None, None)
            branch = "best" if branch == "follow" else branch
        branch = branch if branch is None else one_of(branch, "The branch", (*CHANCES, "best"))
        self._crew.feedback.add(shift, branch, action if action is None else self._known(action))

    def chance(self, branch: str, action: str | None = None) -> float:
        """A branch's probability after feedback and learning, if it would lead to this action."""
        configured = getattr(self.settings, one_of(branch, "The branch", CHANCES))
        action, learnt = action if action is None else self._known(action), self._crew.experience.shifts.get(branch, 0)
        return self._crew.feedback.chance(configured, branch, action, learnt)

    def get_state(self) -> dict[str, Any]:
        """Plain data, with the trace and without the classifier."""
        return {
            "version": FORMAT,
            "trace": self.trace.get_state(),
            "predictor": self._crew.predictor.get_state(),
            "feedback": dataclasses.asdict(self._crew.feedback),
            "experience": self._crew.experience.get_state(),
            "reserve": dict(self._crew.reserve),
            "rng": self._crew.rng.bit_generator.state,
            "steps": self._crew.steps,
            "work": self.work,
            "latest": self._crew.latest,
            "minds": {actor: mind.get_state() for actor, mind in self._minds.items()},
        }

    def set_state(self, state: Mapping[str, Any]) -> None:
        """Go on from `get_state`, with the classifier fitted again. Restore the game itself separately."""
        try:
            check_version(state["version"], FORMAT, "The party's state")
            self._restore(state)
        except OutwitError:
            raise
        except (LookupError, TypeError, ValueError) as error:
            raise OutwitError(f"The party's state is damaged ({error!r:.120}). Load another.") from error

    def forget(self, entity: Any) -> None:
        """Drop a companion that has left the game, by its name. A world does so for an agent of that name."""
        actor = getattr(entity, "name", entity)
        self._minds.pop(actor, None)
        self.decisions.pop(actor, None)

    def _restore(self, state: Mapping[str, Any]) -> None:
        self.trace.set_state(state["trace"])
        self._crew.predictor.set_state(state["predictor"], self.trace)
        self._crew.feedback = Feedback(dict(state["feedback"]["branches"]), dict(state["feedback"]["actions"]))
        self._crew.experience = Experience.from_state(state["experience"]) if "experience" in state else Experience()
        self._crew.reserve, self._crew.rng.bit_generator.state = dict(state["reserve"]), state["rng"]
        self._crew.steps, self.work, self._crew.latest = state["steps"], state["work"], state["latest"]
        self._minds, self.decisions = {}, {}
        for actor, each in state["minds"].items():
            self._mind(actor).set_state(each)

    def _mind(self, actor: str) -> Mind:
        if actor not in self._minds:
            if actor == self.player:
                raise OutwitError(f'"{actor}" is the player. Give the companion a name of its own.')
            self._minds[actor] = Mind(self._crew, actor, self._minds)
            self._step_game()
        return self._minds[actor]

    def _step_game(self, world: Any = None, dt: float = 0.0) -> None:
        self.game.on_party_step(world, (self.player, *self._minds), dt)

    def _known(self, action: str) -> str:
        if action not in self.trace.actions:
            raise unknown("The game", "action", action, self.trace.actions)
        return action
