"""Choosing a suggestion or a warning, and whether to mean it."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from ....eqs import Decision, Option, Term
from .temperament import Temperament
from .wariness import Ear
from .web import Web

_HOPELESS = 0.75
"""The chance of defiance above which honest advice is withheld. Silence wears the belief down, so it tries again."""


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


def consider(
    turn: Turn, trail: Sequence[str], web: Web, stance: Stance, cooperation: float, limits: Temperament, ear: Ear | None
) -> Decision:
    """Fill in the turn's advice: about the choice with the most at stake, if any is worth a word."""
    turn.considered, turn.advice = True, None
    turn.step, turn.stake = (trail[-1], max(0.0, web.importance(trail[0]))) if trail else (None, 0.0)

    options, is_defied = [], ear.is_defied if ear else cooperation <= limits.defiant
    silence = _why_hold_tongue(ear, stance.lying, _is_decisive(turn, web, limits.fear)) if ear else ""
    for action in turn.choices:
        worth = Term("worth", web.worth(action))
        if len(turn.choices) == 1:
            options.append(Option(action, None, (worth,), ruled_out="the player has no other choice"))
        elif silence:
            options.append(Option(action, None, (worth,), ruled_out=silence))
        elif action == turn.step:
            options.append(Option(action, turn.stake, (worth, Term("objective", web.importance(trail[0]), turn.stake))))
        elif worth.value > -limits.fear:
            options.append(Option(action, None, (worth,), ruled_out="neither the next step nor feared"))
        elif ear and trail:
            options.append(Option(action, None, (worth,), ruled_out="the next step leads away from it too"))
        elif why := _why_not_warn(action in stance.warned, bool(trail), stance.lying, is_defied):
            options.append(Option(action, None, (worth,), ruled_out=why))
        else:
            options.append(Option(action, -worth.value, (Term("worth", worth.value, -worth.value),)))

    left = [index for index, option in enumerate(options) if option.score is not None]
    if not left:
        return Decision(
            "advice", tuple(options), None, silence or "it has nothing to suggest or to warn of", "at stake"
        )
    chosen = max(left, key=lambda index: (options[index].score, turn.choices[index] == turn.step))
    wanted = turn.choices[chosen] == turn.step
    turn.advice = Advice(turn.choices[chosen], wanted, urged=wanted != stance.lying)
    grounds = f"the chance of defiance is {ear.defiance:.0%}" if ear else f"cooperation is {cooperation:+.2f}"
    return Decision("advice", tuple(options), chosen, _reason(turn.advice, trail, grounds), "at stake")


def _is_decisive(turn: Turn, web: Web, fear: float) -> bool:
    """Whether something feared is on offer, or the step is more than a move from place to place."""
    gives = turn.step and web.topics[turn.step].gives
    is_move = bool(gives) and web.topics[gives].kind == "place"
    return not is_move or any(web.worth(action) <= -fear for action in turn.choices)


def _why_hold_tongue(ear: Ear, lying: bool, is_decisive: bool) -> str:
    if ear.defiance > _HOPELESS and not lying:
        return "this player would do the opposite, and it may not lie"
    if lying and not is_decisive and ear.attention < ear.wariness.heard:
        return f"it saves its lies, as the chance that the player is listening is {ear.attention:.0%}"
    return ""


def _why_not_warn(warned: bool, has_step: bool, lying: bool, defiant: bool) -> str:
    if lying:
        return "forbidding the next step steers this player better" if has_step else ""
    if defiant:
        return "a warning would tempt this player"
    return "it has warned of this, and has a step to suggest" if warned and has_step else ""


def _reason(advice: Advice, trail: Sequence[str], grounds: str) -> str:
    motive = f"it wants {' <- '.join(trail)}" if advice.wanted else f"it fears {advice.action}"
    words = "suggests it" if advice.urged else "warns against it"
    if advice.urged == advice.wanted:
        return f"{motive}, and {words}"
    return f"{motive}, but lies and {words}, since {grounds}"
