"""Working out whether the player obeys or defies, and whether they are listening at all."""

from dataclasses import dataclass
from typing import Annotated

from ....common.checks import Range, Share, check_fields

_DRIFT = 0.01
"""The chance that a player changes their ways between two decisions. It keeps any belief open to revision."""


@dataclass(frozen=True, kw_only=True)
class Wariness:
    """What a wary commentator expects of a player. All are chances."""

    whim: Annotated[float, Range(0, 1, above_zero=True)] = 0.2
    """That a player who is listening chooses at random all the same."""
    caught: Share = 0.3
    """That a player sees through a lie, and stops listening."""
    forgiven: Share = 0.12
    """That a player who has stopped starts to listen again, at each decision."""
    heard: Share = 0.6
    """The least chance of being listened to at which it lies over a small matter."""

    def __post_init__(self) -> None:
        check_fields(self)


@dataclass
class Ear:
    """A belief over four kinds of player, updated by Bayes' rule. Advice is honest until a defier is the likelier."""

    wariness: Wariness
    defiance: float = 0.5
    """The chance that the player does the opposite of what they hear."""
    listening: tuple[float, float] = (1.0, 1.0)
    """The chance that they are listening, if they are one who obeys, and if they are one who defies."""

    @property
    def attention(self) -> float:
        return (1 - self.defiance) * self.listening[0] + self.defiance * self.listening[1]

    @property
    def is_defied(self) -> bool:
        return self.defiance > 0.5

    def advised(self, lied: bool, allowed: int, choices: int, obeyed: bool) -> None:
        """Take in a decision among `choices`, of which the words allowed `allowed`."""
        whim, by_chance = self.wariness.whim, (allowed if obeyed else choices - allowed) / choices
        weights, listening = [], []
        for defies, share in enumerate((1 - self.defiance, self.defiance)):
            listens = self.listening[defies] * (1 - lied * self.wariness.caught)
            heeding = listens * (whim * by_chance + (1 - whim) * (obeyed != defies))
            total = heeding + (1 - listens) * by_chance
            weights.append(share * total)
            listening.append(heeding / total)
        self.defiance = weights[1] / sum(weights)
        self.listening = listening[0], listening[1]

    def time_passes(self) -> None:
        self.defiance = _DRIFT + (1 - 2 * _DRIFT) * self.defiance
        obeyer, defier = (each + (1 - each) * self.wariness.forgiven for each in self.listening)
        self.listening = obeyer, defier
