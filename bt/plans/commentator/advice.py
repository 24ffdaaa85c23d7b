"""Choosing a suggestion or a warning, and whether to mean it."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from ....eqs import Decision, Option, Term
from .temperament import Temperament
from .trails import find_trail
from .web import Web


@dataclass(frozen=True)
class Advice:
    action: str
    wanted: bool
    """Whether the commentator wants it done."""
    urged: bool
    """Whether it says so. In a lie, this differs from `wanted`."""


@dataclass
class Turn:
    """The decision that the player is facing."""

    choices: tuple[str, ...]
    since: float
    considered: bool = False
    advice: Advice | None = None
    step: str | None = None
    """The choice that leads to the commentator's objective."""
    stake: float = 0.0
    """The importance of that objective."""


@dataclass
class Stance:
    """Whether it lies. It changes its ways when the present ones keep misfiring."""

    lying: bool = False
    misfires: int = 0
    """How many pieces of advice in a row did not bring about what it wanted."""
    warned: set[str] = field(default_factory=set)

    def review(self, advice: Advice, chosen: str, cooperation: float, limits: Temperament) -> None:
        if not advice.wanted:
            self.warned.add(advice.action)
        worked = (chosen == advice.action) == advice.wanted
        self.misfires = 0 if worked else self.misfires + 1
        if self.misfires >= limits.patience and (self.lying or (limits.may_lie and cooperation <= limits.defiant)):
            self.lying, self.misfires = not self.lying, 0


def consider(turn: Turn, web: Web, stance: Stance, cooperation: float, limits: Temperament) -> Decision:
    """Fill in the turn's advice: about the choice with the most at stake, if any is worth a word."""
    trail = find_trail(web, turn.choices, limits.fear)
    turn.considered, turn.advice = True, None
    turn.step, turn.stake = (trail[-1], max(0.0, web.importance(trail[0]))) if trail else (None, 0.0)

    options = []
    for action in turn.choices:
        worth = Term("worth", web.worth(action))
        if len(turn.choices) == 1:
            options.append(Option(action, None, (worth,), ruled_out="the player has no other choice"))
        elif action == turn.step:
            options.append(Option(action, turn.stake, (worth, Term("objective", web.importance(trail[0]), turn.stake))))
        elif worth.value > -limits.fear:
            options.append(Option(action, None, (worth,), ruled_out="neither the next step nor feared"))
        elif why := _why_not_warn(action in stance.warned, bool(trail), stance.lying, cooperation <= limits.defiant):
            options.append(Option(action, None, (worth,), ruled_out=why))
        else:
            options.append(Option(action, -worth.value, (Term("worth", worth.value, -worth.value),)))

    left = [index for index, option in enumerate(options) if option.score is not None]
    if not left:
        return Decision("advice", tuple(options), None, "it has nothing to suggest or to warn of", "at stake")
    chosen = max(left, key=lambda index: (options[index].score, turn.choices[index] == turn.step))
    wanted = turn.choices[chosen] == turn.step
    turn.advice = Advice(turn.choices[chosen], wanted, urged=wanted != stance.lying)
    return Decision("advice", tuple(options), chosen, _reason(turn.advice, trail, cooperation), "at stake")


def _why_not_warn(warned: bool, has_step: bool, lying: bool, defiant: bool) -> str:
    if lying:
        return "forbidding the next step steers this player better" if has_step else ""
    if defiant:
        return "a warning would tempt this player"
    return "it has warned of this, and has a step to suggest" if warned and has_step else ""


def _reason(advice: Advice, trail: Sequence[str], cooperation: float) -> str:
    motive = f"it wants {' <- '.join(trail)}" if advice.wanted else f"it fears {advice.action}"
    words = "suggests it" if advice.urged else "warns against it"
    if advice.urged == advice.wanted:
        return f"{motive}, and {words}"
    return f"{motive}, but lies and {words}, since cooperation is {cooperation:+.2f}"
