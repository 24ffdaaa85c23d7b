"""Everything about a companion that a designer can tune."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any

from ....common.checks import (
    Count,
    NonNegative,
    Positive,
    PositiveCount,
    Range,
    Share,
    check_fields,
)

CHANCES = ("unblock", "help", "parallel", "untried", "experiment")


@dataclass(frozen=True, kw_only=True)
class Settings:
    """A step is a call of `Party.step`. The defaults suit 60 steps a second."""

    unblock: Share = 1.0
    """The chance of trying to clear the way, when the player's predicted action is impossible."""
    help: Share = 0.2
    """The chance of joining the player's current action."""
    parallel: Share = 0.2
    """The chance of doing the predicted action, and not looking for the best one."""
    untried: Share = 1.0
    """The chance of an action that the player has never tried, when all others were rejected."""
    experiment: Share = 0.1
    """The chance of swapping the choice for an action that the player has never tried."""
    untried_share: Share = 0.2
    """The most of a companion's actions that may be untried ones, rounded up to a whole action."""
    drift: Share = 0.25
    """How far an action's share of a companion's mix may pass its share of the player's, before others come first."""
    likeness: NonNegative = 0.0
    """The score that an action is docked for each unit by which its share of a companion's mix passes the player's."""
    protect_above: Share = 0.1
    """Any action with at least this chance of being the player's next is, like the predicted one, kept possible."""
    feedback_rate: NonNegative = 0.5
    """What one unit of feedback adds to the logarithm of the odds."""
    learning_rate: NonNegative = 0.0
    """What an outcome one usual deviation better than usual adds to the logarithm of its branch's odds."""
    pause: Count = 60
    """Steps of the default behaviour before thinking again."""

    horizon: NonNegative = 10.0
    """Game seconds that each candidate is simulated for. With 0, only an action's immediate effect is seen."""
    stride: Positive = 0.5
    """Game seconds in one simulated step."""
    budget: PositiveCount = 30
    """Work in one step, for all companions together. A simulated step is 1, and so is starting a simulation."""
    candidates: Count = 12
    """The most pairs of action and region that one decision takes from the trace."""
    sequences: Count = 2
    """How many of the best actions are also tried two in a row, in every order. 0 for none."""
    routines: Count = 0
    """How many runs of actions that have turned out well are merged, and tried as single actions are."""
    merge_after: PositiveCount = 3
    """How often a run must have been done first."""
    longest_routine: Annotated[int, Range(2)] = 3
    follow: bool = True
    """Whether it goes on with a sequence or routine while that beats waiting, or decides afresh after each action."""
    may_wait: bool = False
    """Whether waiting can be the best plan. Otherwise it takes the least bad action."""

    smallest_region: float | None = None
    """No cut leaves a side shorter than this, in the map's units. By default 1/16 of the map's longer side."""
    classifier: Any = None
    """Any scikit-learn classifier, which is cloned. By default, a decision tree."""
    features: Sequence[str] | None = None
    """Those of the game's features that the classifier sees. By default, all."""
    enter_after: Annotated[int, Range(2)] = 20
    """The player's actions before the first training. It takes two to make one example of what follows what."""
    retrain_every: PositiveCount = 5
    """The player's actions between trainings."""
    window: Annotated[int, Range(2)] = 500
    """How many of the latest actions are trained on and searched for candidates."""
    adopt_after: PositiveCount = 30
    """Steps from the start of a training to the use of its result. If it is not done by then, that step waits."""

    def __post_init__(self) -> None:
        for name, value in check_fields(self, "The setting {}").items():
            if isinstance(value, int):
                object.__setattr__(self, name, value)
