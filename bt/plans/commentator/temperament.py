"""The thresholds that make up a commentator's character, and the mood that follows from them."""

import math
from dataclasses import dataclass
from typing import Annotated

from ....common.checks import (
    Count,
    PositiveCount,
    Range,
    Share,
    check_fields,
)
from ....common.errors import OutwitError
from ....eqs import Decision, Option, Term
from .player import PlayerModel

TONES = {
    "neutral": "plain",
    "smug": "sly",
    "angry": "harsh",
    "frustrated": "sour",
    "impatient": "brisk",
    "thankful": "warm",
    "happy": "bright",
}
"""The tone of each mood."""


@dataclass(frozen=True, kw_only=True)
class Temperament:
    may_lie: bool = True
    defiant: Annotated[float, Range(-1, 1)] = -0.25
    """The cooperation, from -1 to 1, at or below which a player is taken to do the opposite."""
    patience: PositiveCount = 2
    """How many pieces of advice in a row must misfire before it starts or stops lying."""
    fear: Annotated[float, Range(0, 1, above_zero=True)] = 0.6
    """An action is feared when its worth is this far below 0, up to 1."""
    learning_rate: Share = 0.2
    """The least weight, from 0 to 1, of new feedback in an importance."""
    credit: Share = 0.5
    """The share, from 0 to 1, of an action's feedback that goes to each thing that it needs."""
    reserve: Count = 2
    """How many decisions it watches before it has a mood."""
    angry: Annotated[float, Range(-1, 1)] = -0.4
    """The cooperation at or below which it is angry, unless it is close to its goal."""
    frustrated: Annotated[float, Range(-1, 1)] = -0.15
    """The cooperation or impact at or below which it is frustrated."""
    slow: Annotated[float, Range(0, math.inf)] = 8.0
    """The decision time, in game seconds, from which it is impatient."""
    helpful: Annotated[float, Range(-1, 1)] = 0.15
    """The cooperation from which it is happy, and the impact from which it can be thankful."""
    loyal: Share = 0.75
    """The share of advice followed from which it can be thankful."""
    close: Share = 0.5
    """The progress, from 0 to 1, from which it counts itself close to its goal."""

    def __post_init__(self) -> None:
        if not isinstance(self.may_lie, bool):
            raise OutwitError(f"may_lie must be True or False, not {self.may_lie!r:.80}.")
        check_fields(self)


def judge_mood(limits: Temperament, player: PlayerModel, progress: float, lying: bool) -> Decision:
    """The first mood whose rule holds."""
    close = progress >= limits.close
    rules = [
        ("neutral", player.decisions < limits.reserve, f"fewer than {limits.reserve} decisions"),
        ("smug", lying and close, f"lying, and progress >= {limits.close:g}"),
        (
            "angry",
            player.cooperation <= limits.angry and not close,
            f"cooperation <= {limits.angry:g} and progress < {limits.close:g}",
        ),
        (
            "frustrated",
            min(player.cooperation, player.impact) <= limits.frustrated,
            f"cooperation or impact <= {limits.frustrated:g}",
        ),
        ("impatient", player.decision_time >= limits.slow, f"decision time >= {limits.slow:g} s"),
        (
            "thankful",
            player.share_followed >= limits.loyal and player.impact >= limits.helpful,
            f"share followed >= {limits.loyal:g} and impact >= {limits.helpful:g}",
        ),
        (
            "happy",
            player.cooperation >= limits.helpful or close,
            f"cooperation >= {limits.helpful:g} or progress >= {limits.close:g}",
        ),
        ("neutral", True, "no other rule holds"),
    ]
    chosen = next(index for index, (_, holds, _) in enumerate(rules) if holds)
    facts = (
        Term("decisions", player.decisions),
        Term("decision time", player.decision_time, None, "s"),
        Term("cooperation", player.cooperation),
        Term("share followed", player.share_followed),
        Term("impact", player.impact),
        Term("progress", progress),
    )
    options = [
        Option(mood, None, ruled_out="an earlier rule holds" if holds else f"needs {rule}")
        for mood, holds, rule in rules
    ]
    mood, _, rule = rules[chosen]
    options[chosen] = Option(mood, 1.0, facts)
    return Decision("mood", tuple(options), chosen, f"{mood}, because {rule}")
