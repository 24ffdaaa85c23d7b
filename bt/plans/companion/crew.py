"""What the companions of one party share."""

from collections.abc import Mapping
from typing import Protocol

import numpy as np

from .... import eqs
from .experience import Experience
from .feedback import Feedback
from .game import Game
from .moves import Move, Placing
from .predictor import Predictor
from .settings import Settings
from .thought import Record
from .trace import Trace, map_of


class Host(Protocol):
    """The members of a `Party` that the game can read and replace, and that companions therefore look up each time."""

    game: Game
    player: str
    settings: Settings
    trace: Trace
    decisions: dict[str, Record]
    work: int

    def chance(self, branch: str, action: str | None = None) -> float: ...


class Crew:
    """The part of a party that the game does not see."""

    def __init__(self, party: Host, queries: Mapping[str, eqs.Query], seed: int) -> None:
        self.party, self.queries = party, queries
        self.reserve: dict[str, float] = {}
        self.rng = np.random.default_rng(seed)
        self.predictor = Predictor(party.settings, seed)
        self.feedback = Feedback()
        self.experience = Experience()
        self.steps = 0
        self.latest: tuple[str, str] | None = None
        """The branch and action of the last thing that any companion did."""

    def wishes(self) -> list[Move]:
        """The predicted move; then, anywhere on the map, its action and the other likely ones."""
        trace = self.party.trace
        forecast = self.predictor.predict(trace, self.party.game.features())
        if forecast is None:
            return []
        (action, spot), anywhere = forecast.act, map_of(trace).whole
        others = [Move(each, anywhere) for each in dict.fromkeys([action, *forecast.likely])]
        return [Move(action, trace.region_at(spot)), *others]

    def placing(self) -> Placing:
        return Placing(self.party.player, self.queries, self.reserve)
