"""Everything about a companion that a designer can tune."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ....common.checks import finite, number, positive, whole

CHANCES = ("unblock", "help", "parallel", "untried", "experiment")


@dataclass(frozen=True, kw_only=True)
class Settings:
    """A step is a call of `Party.step`. The defaults suit 60 steps a second."""

    unblock: float = 1.0
    """The chance of trying to clear the way, when the player's predicted action is impossible."""
    help: float = 0.2
    """The chance of joining the player's current action."""
    parallel: float = 0.2
    """The chance of doing the predicted action, and not looking for the best one."""
    untried: float = 1.0
    """The chance of an action that the player has never tried, when all others were rejected."""
    experiment: float = 0.1
    """The chance of swapping the choice for an action that the player has never tried."""
    untried_share: float = 0.2
    """The most of a companion's actions that may be untried ones, rounded up to a whole action."""
    drift: float = 0.25
    """How far an action's share of a companion's mix may pass its share of the player's, before others come first."""
    protect_above: float = 0.1
    """Any action with at least this chance of being the player's next is, like the predicted one, kept possible."""
    feedback_rate: float = 0.5
    """What one unit of feedback adds to the logarithm of the odds."""
    pause: int = 60
    """Steps of the default behaviour before thinking again."""

    horizon: float = 10.0
    """Game seconds that each candidate is simulated for. With 0, only an action's immediate effect is seen."""
    stride: float = 0.5
    """Game seconds in one simulated step."""
    budget: int = 30
    """Work in one step, for all companions together. A simulated step is 1, and so is starting a simulation."""
    candidates: int = 12
    """The most pairs of action and region that one decision takes from the trace."""
    sequences: int = 2
    """How many of the best actions are also tried two in a row, in every order. 0 for none."""

    smallest_region: float | None = None
    """No cut leaves a side shorter than this, in the map's units. By default 1/16 of the map's longer side."""
    classifier: Any = None
    """Any scikit-learn classifier, which is cloned. By default, a decision tree."""
    features: Sequence[str] | None = None
    """Those of the game's features that the classifier sees. By default, all."""
    enter_after: int = 20
    """The player's actions before the first training."""
    retrain_every: int = 5
    """The player's actions between trainings."""
    window: int = 500
    """How many of the latest actions are trained on and searched for candidates."""
    adopt_after: int = 30
    """Steps from the start of a training to the use of its result. If it is not done by then, that step waits."""

    def __post_init__(self) -> None:
        for name in (*CHANCES, "untried_share", "drift", "protect_above"):
            number(getattr(self, name), f"The setting {name}", 0, 1)
        for name in ("feedback_rate", "horizon"):
            finite(getattr(self, name), f"The setting {name}", 0)
        positive(self.stride, "The setting stride")
        least = {"pause": 0, "sequences": 0, "budget": 1, "candidates": 1, "retrain_every": 1, "adopt_after": 1}
        # It takes two actions to make one example of what follows what.
        for name, low in (least | {"enter_after": 2, "window": 2}).items():
            object.__setattr__(self, name, whole(getattr(self, name), f"The setting {name}", low))
