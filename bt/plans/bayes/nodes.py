"""The fighter in a tree. Its state is on boards, so forks and saves need nothing from these nodes."""

from typing import Any

from ....bt import Entity, Node, Status
from ....common.errors import OutwitError
from ....common.text import label_of
from .belief import Pair, Verdict
from .fighter import Fighter, check_model
from .tables import Tables


class _Inference(Node):
    saved = ()

    def __init__(self, name: str, tables: Tables, fighter: Fighter, prefix: str) -> None:
        super().__init__(name)
        check_model(tables, fighter, name)
        self.tables, self.fighter, self.prefix = tables, fighter, prefix

    def _decide(self, user: Entity, sample: bool) -> Status:
        belief = self.tables.infer(self.fighter.situation(user))
        pair = belief.sample(self.world.rng) if sample else belief.best()
        self.agent.decisions[self.name] = Verdict(self.name, belief, pair, sample)
        return self._answer(pair)

    def _answer(self, pair: Pair | None) -> Status:
        self.board[f"{self.prefix}target"], self.board[f"{self.prefix}skill"] = pair or (None, None)
        return Status.SUCCESS if pair else Status.FAILURE


class Choose(_Inference):
    """Writes the likeliest available pair to `target` and `skill`. With none, it writes None to both and fails.

    Args:
        sample: Draw the pair from the joint, with the world's generator.
        prefix: Goes before the names of both keys.
    """

    saved = ()

    def __init__(
        self, tables: Tables, fighter: Fighter, *, sample: bool = False, prefix: str = "", name: str | None = None
    ) -> None:
        super().__init__(name or f"{'Draw' if sample else 'Choose'} target and skill", tables, fighter, prefix)
        self.sample = sample

    def update(self) -> Status:
        return self._decide(self.agent, self.sample)


class Predict(_Inference):
    """Writes another entity's likeliest next move to `predicted_target` and `predicted_skill`.

    Like `Choose`, it fails if there is none, and also if that entity is gone.
    """

    saved = ()

    def __init__(
        self, who: Any, tables: Tables, fighter: Fighter, *, prefix: str = "predicted_", name: str | None = None
    ) -> None:
        super().__init__(name or f"Predict {label_of(who)}", tables, fighter, prefix)
        self.who = who

    def update(self) -> Status:
        player = self.lookup(self.who)
        if player is not None and not isinstance(player, Entity):
            raise OutwitError(f"Only an entity can be predicted, not {player!r:.80}.")
        if player is None or not player.alive:
            self.agent.decisions.pop(self.name, None)
            return self._answer(None)
        return self._decide(player, sample=False)
