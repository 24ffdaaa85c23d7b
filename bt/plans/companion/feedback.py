"""What the player has said about the companions, and how that shifts their chances."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field

# Praise or blame stops counting at 20 times the odds, so that a player can always change their mind.
_LIMIT = 3.0


def limited(shift: float) -> float:
    return min(max(shift, -_LIMIT), _LIMIT)


@dataclass
class Feedback:
    """Logarithms of the factors by which odds are multiplied."""

    branches: dict[str, float] = field(default_factory=dict)
    actions: dict[str, float] = field(default_factory=dict)

    def add(self, shift: float, branch: str | None, action: str | None) -> None:
        if branch == "best":
            # That branch has no chance of its own: it is what happens when these two are passed over.
            self.add(-shift, "help", None)
            self.add(-shift, "parallel", None)
        for shifts, key in ((self.branches, branch), (self.actions, action)):
            if key is not None:
                shifts[key] = limited(shifts.get(key, 0.0) + shift)

    def chance(self, configured: float, branch: str, action: str | None, learnt: float) -> float:
        """A chance of 0 or 1 stays as the designer set it."""
        weight = configured * math.exp(learnt + self.branches.get(branch, 0.0) + self.actions.get(action or "", 0.0))
        return weight / (weight + (1 - configured))

    def welcome(self, actions: Iterable[str]) -> dict[str, float]:
        """The chance that each action is considered first, which is 1 for the best liked."""
        liking = {action: self.actions.get(action, 0.0) for action in actions}
        most = max(liking.values())
        return {action: math.exp(each - most) for action, each in liking.items()}
