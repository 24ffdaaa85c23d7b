"""Turning the difficulty dial so that a player's results stay at a target."""

import json
import math
import statistics
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Self

from ..common.checks import (
    Count,
    Finite,
    NonNegative,
    Positive,
    Share,
    check_fields,
    finite,
)
from ..common.errors import OutwitError
from ..common.files import FilePath, read_versioned, write_whole

FORMAT = 1

# How far one typical miss turns the dial: boldly at first, and then just enough to follow a player who improves.
_FIRST_GAIN, _LEAST_GAIN = 0.25, 0.04
# The size of a typical miss must change slowly, or large misses would count for less and bias the mean.
_MISS_MEMORY = 50
# The dial turns on a little past its ends, so that one lucky game does not pull it off them.
_SLACK = 0.2
_GAMES_TO_GIVE_UP, _GAMES_REMEMBERED = 10, 40


@dataclass
class Director:
    """An integral controller on the logarithm of the reference value.

    Ask for `reference` when a game starts, or for `during` as it goes on, and call `finish` when it ends.
    Scores may be in any unit, and are taken to fall as the game gets harder: if yours rise, swap the two ends.
    """

    target: Finite
    """The mean score to hold."""
    easiest: Positive = 0.002
    hardest: Positive = 1.0
    """The ends of the range of reference values. Both are above zero."""
    response: Share = 0.15
    """How far the score so far turns the dial within a game, as a share of its range."""
    pressure: NonNegative = 0.0
    relief: NonNegative = 0.0
    """Seconds of each, in turn, within a game."""
    swing: Share = 0.25
    """How far pressure turns the dial up, and relief down."""

    dial: Finite = field(default=0.5, kw_only=True)
    """0 is easiest and 1 is hardest."""
    games: Count = field(default=0, kw_only=True)
    miss: NonNegative = field(default=0.0, kw_only=True, repr=False)
    """The root mean square distance of recent scores from the target."""
    at_end: list[float] = field(default_factory=list, kw_only=True, repr=False)
    """The latest scores since the dial came to rest at one of its ends."""

    def __post_init__(self) -> None:
        plain = check_fields(self, "A director's {}")
        self.target, self.dial, self.games, self.miss = plain["target"], plain["dial"], plain["games"], plain["miss"]
        if plain["easiest"] == plain["hardest"]:
            raise OutwitError("A director's easiest and hardest references must differ.")
        if (self.pressure == 0) != (self.relief == 0):
            raise OutwitError("Pressure and relief take turns. Give the seconds of both, or of neither.")
        self.at_end = [finite(score, "A score") for score in self.at_end]

    @property
    def reference(self) -> float:
        """For the next game, before anything that happens in it."""
        return self._reference_at(self.dial)

    def during(self, time: float, score: float | None = None) -> float:
        """The reference at `time` seconds into a game: milder below the target score, and harsher above it."""
        turn = 0.0
        if score is not None:
            lead = (finite(score, "The score") - self.target) / (max(abs(self.target), self.miss) or 1)
            turn += self.response * min(max(lead, -1), 1)
        if self.pressure:
            turn += self.swing if time % (self.pressure + self.relief) < self.pressure else -self.swing
        return self._reference_at(self.dial + turn)

    def finish(self, score: float) -> None:
        """Learn from the final score of a game."""
        error = finite(score, "The score") - self.target
        reach = 0.5 + self.response + (self.swing if self.pressure else 0)
        self.at_end = [*self.at_end, float(score)][-_GAMES_REMEMBERED:] if abs(self.dial - 0.5) >= reach else []
        self.games += 1
        self.miss = math.sqrt(self.miss**2 + (error**2 - self.miss**2) / min(self.games, _MISS_MEMORY))
        if error:
            turned = self.dial - 0.5 + max(_FIRST_GAIN / math.sqrt(self.games), _LEAST_GAIN) * error / self.miss
            self.dial = 0.5 + min(max(turned, -reach - _SLACK), reach + _SLACK)

    @property
    def unreachable(self) -> str:
        """Why this player cannot be held at the target, once that is clear. Otherwise empty."""
        if len(self.at_end) < _GAMES_TO_GIVE_UP:
            return ""
        mean, doubt = statistics.fmean(self.at_end), statistics.stdev(self.at_end) / math.sqrt(len(self.at_end))
        end, shortfall = ("hardest", mean - self.target) if self.dial > 0.5 else ("easiest", self.target - mean)
        if shortfall <= 2 * doubt:
            return ""
        better = "higher" if end == "hardest" else "lower"
        return (
            f"The target {self.target:g} is out of reach: at the {end} reference, this player's last "
            f"{len(self.at_end)} games averaged {mean:.3g}. Choose a {better} target."
        )

    @property
    def summary(self) -> dict[str, Any]:
        return {"target": self.target, "reference": self.reference, "unreachable": self.unreachable}

    def save(self, path: FilePath) -> Path:
        return write_whole(path, json.dumps({"outwit_director": FORMAT, **asdict(self)}, indent=1).encode())

    @classmethod
    def load(cls, path: FilePath) -> Self:
        stored = read_versioned(path, "outwit_director", FORMAT, "saved director")
        try:
            return cls(**stored)
        except (TypeError, OutwitError) as error:
            raise OutwitError(f"{path} is damaged: {error} Correct it, or delete it to start afresh.") from None

    def _reference_at(self, dial: float) -> float:
        return self.easiest * (self.hardest / self.easiest) ** min(max(dial, 0), 1)
