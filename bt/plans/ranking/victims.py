"""The simpler mind of a monster: choose a victim, and run when outnumbered."""

import functools

from .... import eqs
from ....common.checks import finite, positive, whole
from ....common.errors import OutwitError
from ... import Condition, Entity, RunQuery
from .news import Tags, as_tags, known_with, nearby


class ChooseVictim(RunQuery):
    """Writes to `target` the known entity with a tag that has the best blend of nearness and board keys.

    `ChooseVictim("pirate", nearness=1, kills=0.5, treasure=2)` weighs the shortness of the path and those two
    keys, each scaled from the lowest among the candidates to the highest. It fails if none can be reached.
    """

    saved = ()

    def __init__(self, tag: str, nearness: float = 1.0, **keys: float) -> None:
        weights = [(key, finite(weight, f"The weight of {key}", 0)) for key, weight in keys.items()]
        super().__init__(_query(tag, finite(nearness, "The weight of nearness", 0), tuple(weights)), into="target")

    def take_answer(self, picks: list[Entity]) -> None:
        self.board[self.into] = picks[0] if picks else None
        if self.into in self.agent.results:
            self.agent.decisions["victim"] = self.agent.results[self.into]


@functools.lru_cache(maxsize=64)
def _query(tag: str, nearness: float, weights: tuple[tuple[str, float], ...]) -> eqs.Query:
    def victims(me: Entity) -> list[Entity]:
        return known_with(me, tag)

    tests = [eqs.Property(key).prefer_high(weight) for key, weight in weights if weight]
    if not (tests or nearness):
        raise OutwitError("ChooseVictim has nothing to go by. Give nearness, or a board key, a weight above zero.")
    way = eqs.WalkingDistance("self").named("nearness")
    return eqs.Query(
        eqs.Points(victims), way.prefer_low(nearness) if nearness else way.within(0), *tests, name="victim"
    )


class Outnumbered(Condition):
    """Succeeds while the known `foes` within `radius` are `by` more than the agent and its `friends` there.

    It writes those foes to `into`, for `bt.Flee`.
    """

    saved = ()

    def __init__(self, foes: Tags, radius: float, friends: Tags = (), by: int = 1, into: str = "threats") -> None:
        self.foes, self.friends = as_tags(foes, "The foes of Outnumbered"), as_tags(friends, "Its friends")
        self.radius, self.by = positive(radius, "The radius of Outnumbered"), whole(by, "The by of Outnumbered", 1)
        self.into = into
        super().__init__(f"Outnumbered by {', '.join(self.foes)}")

    def holds(self) -> bool:
        foes = nearby(self.agent, self.foes, self.radius)
        if len(foes) <= self.by or len(foes) <= self.by + len(nearby(self.agent, self.friends, self.radius)):
            return False
        self.board[self.into] = foes
        return True
