"""The counts behind a game's result."""

from collections import Counter
from dataclasses import dataclass, field

from .pieces import ACTIONS


@dataclass
class Tally:
    player: Counter[str] = field(default_factory=Counter)
    companions: Counter[str] = field(default_factory=Counter)
    spent: int = 0
    """The gold that companions have spent since the player's last action."""
    blocked: int = 0
    guess: str = ""
    """The prediction of the player's next action, made as the current one began."""
    guesses: int = 0
    right: int = 0
    right_by_habit: int = 0
    """How many of those guesses the commonest action so far would have got right."""

    def player_acted(self, action: str, next_guess: str) -> None:
        if self.guess:
            self.guesses += 1
            self.right += action == self.guess
            self.right_by_habit += action == self.player.most_common(1)[0][0]
        self.player[action] += 1
        self.spent, self.guess = 0, next_guess

    def player_was_short(self, missing: int) -> None:
        """A command was refused for lack of gold. That is a block if the gold has just gone to a companion."""
        if 0 < missing <= self.spent:
            self.blocked, self.spent = self.blocked + 1, 0

    def companion_acted(self, action: str, price: int) -> None:
        self.companions[action] += 1
        self.spent += price

    def figures(self) -> dict[str, float]:
        mine, theirs = self.player.total(), self.companions.total()
        gaps = [abs(self.player[each] / mine - self.companions[each] / theirs) for each in ACTIONS if mine and theirs]
        return {
            "player_actions": mine,
            "companion_actions": theirs,
            "blocked": self.blocked,
            "mix_distance": sum(gaps) / 2,
            "guesses": self.guesses,
            "guessed": self.right,
            "commonest_guessed": self.right_by_habit,
        }
