"""Queries and decisions as they are stored."""

import math
import numbers
from typing import Any

from ...eqs import Decision, Option, Result, Term
from ...eqs.running.result import scoring_of
from ..core.entity import Actor
from .queries import QueryPacker
from .words import in_words


def describe_decision(agent: Actor | None, key: Any, choice: Any, packer: QueryPacker) -> list[dict[str, Any]]:
    """What has no `explain`, such as a string, stands as the reason of a decision without options."""
    id = -1 if agent is None else agent.id
    if isinstance(choice, Result):
        return packer.add(choice, str(key), id)
    try:
        decision = choice.explain() if hasattr(choice, "explain") else choice
        if not isinstance(decision, Decision):
            decision = Decision(str(key), (), None, in_words(decision))
        stored = _with_options(decision)
    except Exception as error:  # Being watched must not stop a game, so the error takes the decision's place.
        reason = (
            f'"{key}" of {agent!r} cannot be shown: {type(error).__name__}: {error}. Give agent.decisions an '
            "eqs.Decision of eqs.Options, or something whose explain() returns one."
        )
        stored = _with_options(Decision("Error", (), None, reason))
    return [{"agent": id, "key": str(key), **stored}]


def outcome_of(choice: Any, stored: dict[str, Any]) -> Any:
    """Equal for two decisions that chose the same."""
    if isinstance(choice, Result):
        return scoring_of(choice).item(stored["picked"][0]) if stored["picked"] else None
    if not stored["options"]:
        return stored["reason"]
    return None if stored["chosen"] is None else stored["options"][stored["chosen"]][0]


def _with_options(decision: Decision) -> dict[str, Any]:
    options = list(map(_option, decision.options))
    chosen = None if decision.chosen is None else range(len(options))[int(decision.chosen)]
    stored = {"name": str(decision.name), "reason": str(decision.reason), "chosen": chosen, "options": options}
    return stored | {"score_name": str(decision.score_name)}


def _option(option: Option) -> tuple[Any, ...]:
    place = getattr(option.position, "position", option.position)
    position = None if place is None else [as_json_number(float(each)) for each in place]
    if position is not None and len(position) not in (2, 3):
        raise ValueError(f"the position of {option.label} has {len(position)} numbers")
    score, terms = as_json_number(option.score), list(map(_term, option.terms))
    ruled_out, formula = str(option.ruled_out or ""), str(option.formula)
    return str(option.label), score, position, ruled_out, terms, formula, as_json_number(option.chance)


def _term(term: Term) -> tuple[Any, ...]:
    value = term.value
    is_number = type(value) is float or isinstance(value, numbers.Real)
    shown = as_json_number(value) if is_number else [in_words(value)]
    return str(term.name), shown, as_json_number(term.contribution), str(term.unit), str(term.note)


def as_json_number(value: Any) -> float | str | None:
    """JSON has no infinity, so that goes as the text that JavaScript reads back."""
    if value is None:
        return None
    return float(value) if math.isfinite(value) else str(value).replace("inf", "Infinity")
