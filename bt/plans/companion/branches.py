"""How each branch of the decision picks its plan.

A branch returns a plan, or the reason that it has none, or None while its simulations are unfinished. It is
asked again on every tick until it answers, and finds its earlier simulations done.
"""

import itertools
from collections.abc import Callable
from typing import TypeAlias

from .lookahead import Outcome
from .moves import WAIT, Course
from .thought import Thought

Simulate: TypeAlias = Callable[[list[Course]], bool]
"""Works on these plans, and on waiting, and says whether all now have an outcome."""
Verdict: TypeAlias = Course | str | None

_NONE_OPEN = "no such action is open"
_ALL_BLOCK = "it would block the player, or has no spot"


def unblock(thought: Thought, simulate: Simulate) -> Verdict:
    """The action that makes the predicted one possible soonest, if that is sooner than waiting would."""
    if not thought.look.is_obstructed:
        return "nothing is in the player's way"
    plans = thought.plans("seen") + thought.plans("untried")
    if not simulate(plans):
        return None
    harmless = _harmless(thought, [WAIT, *plans])
    clearing = [plan for plan, outcome in harmless.items() if harmless[WAIT].is_later_than(outcome)]
    if not clearing:
        return "no action clears the way sooner than waiting"
    return min(_ranked(thought, clearing), key=lambda plan: (harmless[plan].ready_at, harmless[plan].ready_anywhere_at))


def first_harmless(source: str, thought: Thought, simulate: Simulate, rival: Outcome | None = None) -> Verdict:
    """The first of a kind of move that does not block the player, nor keep them waiting longer than a rival."""
    for plan in thought.plans(source):
        if not simulate([plan]):
            return None
        if (outcome := _harmless(thought, [plan]).get(plan)) and not (rival and outcome.is_later_than(rival)):
            return plan
    return _ALL_BLOCK if thought.moves[source] else _NONE_OPEN


def follow(thought: Thought, simulate: Simulate) -> Verdict:
    """The rest of a sequence or routine, if it is still better than waiting."""
    verdict = first_harmless("follow", thought, simulate)
    if isinstance(verdict, tuple) and _ranked(thought, [WAIT, verdict])[0] == WAIT:
        return "it no longer pays"
    return verdict


def best(thought: Thought, simulate: Simulate) -> Verdict:
    """The highest score among the seen pairs, and then among the best few two in a row, and the routines."""
    plans = thought.plans("seen")
    welcome = [plan for action in thought.welcome for plan in plans if plan[0].action == action]
    if not simulate(welcome):
        return None
    # The unwelcome ones get their turn only if nothing else is better than waiting.
    if _ranked(thought, [WAIT, *welcome])[0] != WAIT:
        plans = welcome
    elif not simulate(plans):
        return None
    singles = _ranked(thought, list(dict.fromkeys(welcome + plans)))
    if not singles:
        return _ALL_BLOCK if plans else _NONE_OPEN
    leaders = singles[: thought.look.settings.sequences]
    sequences = [first + second for first, second in itertools.product(leaders, repeat=2)]
    for first, *rest in thought.routines:
        # A routine begins wherever its first action is best done now.
        sequences += [(*plan, *rest) for plan in singles if plan[0].action == first.action][:1]
    waiting = [WAIT] if thought.look.settings.may_wait else []
    return _ranked(thought, waiting + singles + sequences)[0] if simulate(sequences) else None


def experiment(thought: Thought, simulate: Simulate) -> Verdict:
    """An untried action in place of the chosen plan, if it keeps the player waiting no longer than that would."""
    if thought.branch == "untried":
        return "the choice is already an untried action"
    return first_harmless("untried", thought, simulate, rival=thought.look.outcomes.get(thought.plan))


def _harmless(thought: Thought, plans: list[Course]) -> dict[Course, Outcome]:
    look = thought.look
    return {plan: outcome for plan in plans if (outcome := look.outcomes[plan]) and not look.blocks(plan)}


def _ranked(thought: Thought, plans: list[Course]) -> list[Course]:
    """Best first. Ties keep their order, so a second action has to add something."""
    harmless = _harmless(thought, plans)
    return sorted(harmless, key=lambda plan: thought.dock(plan) - harmless[plan].score)
