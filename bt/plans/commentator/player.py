"""What the commentator makes of the player."""

from dataclasses import dataclass, replace

RATE = 0.1
"""The weight of the newest value in each moving average."""


@dataclass(frozen=True)
class PlayerModel:
    """The moving averages start at 0."""

    decision_time: float = 0.0
    """A moving average of the game seconds from an offer to the choice."""
    decisions: int = 0
    cooperation: float = 0.0
    """A moving average of +1 for doing as told and -1 for not, whether or not the advice was honest."""
    impact: float = 0.0
    """A moving average of how much each choice helped the commentator, from -1 to 1."""
    advised: int = 0
    """The decisions on which it gave a suggestion or a warning."""
    followed: int = 0
    """Those in which the player did as told."""

    @property
    def share_followed(self) -> float:
        """From 0 to 1, and 0 before any advice. Unlike `cooperation`, it never forgets."""
        return self.followed / self.advised if self.advised else 0.0


def after_decision(before: PlayerModel, seconds: float, helpfulness: float, obeyed: bool | None) -> PlayerModel:
    """The model after one more decision. `obeyed` is None if there was no advice."""
    model = replace(
        before,
        decision_time=_blend(before.decision_time, seconds),
        decisions=before.decisions + 1,
        impact=_blend(before.impact, helpfulness),
    )
    if obeyed is None:
        return model
    return replace(
        model,
        cooperation=_blend(before.cooperation, 1 if obeyed else -1),
        advised=before.advised + 1,
        followed=before.followed + obeyed,
    )


def _blend(average: float, value: float) -> float:
    return RATE * value + (1 - RATE) * average
