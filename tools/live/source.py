"""The tuned values as Python. Every name in it is a quoted string, or a comment on one line."""

import keyword
import re
from typing import Any

from ... import eqs
from ...common.text import printable
from ...eqs.parts import arithmetic
from ...eqs.parts.contexts import NO_DEFAULT
from ...eqs.parts.measures.base import rules_of
from .tuning import Changes, Tuning, difficulty_param, with_changes
from .values import Values


def as_python(values: Values, tuning: Tuning) -> str:
    boards = [f"{each.holder.source}[{each.key!r}] = {each.value!r}" for each in values.changed()]
    blocks = [boards, *(_query(*each) for each in tuning.changed.values())]
    return "\n\n".join("\n".join(lines) for lines in blocks if lines)


def _query(written: eqs.Query, changes: Changes) -> list[str]:
    name, tests = _identifier(written.name), with_changes(written, changes, None).tests
    lines = [f"{name} = eqs.Query(", f"    {name}.generator,"]
    for place, test in enumerate(tests):
        call = f".{_preference(test, changes[place])}" if place in changes else ""
        lines.append(f"    {name}.tests[{place}]{call},  # {printable(test.name)}")
    return [*lines, f"    pick={name}.pick, fallback={name}.fallback, name={name}.name,", ")"]


def _preference(test: eqs.Measure, settings: dict[str, Any]) -> str:
    preference: Any = rules_of(test).preference
    if (difficulty := settings.get("difficulty", difficulty_param(test))) is not None:
        method, arguments = "at_difficulty", [_value(difficulty)]
    elif preference.mode == arithmetic.NEAR:
        method, arguments = "prefer_near", [_value(preference.target)]
    else:
        method, arguments = "prefer_high" if preference.mode == arithmetic.HIGH else "prefer_low", []
    arguments.append(f"weight={_value(preference.weight)}")
    if preference.curve not in ("linear", None):
        arguments.append(f"curve={_value(preference.curve)}")
    if preference.low is not None:
        arguments.append(f"bounds=({_value(preference.low)}, {_value(preference.high)})")
    return f"{method}({', '.join(arguments)})"


def _value(value: Any) -> str:
    if isinstance(value, eqs.Param):
        default = "" if value.default is NO_DEFAULT else f", {value.default!r}"
        levels = f".levels(**{dict(value.named)!r})" if value.named else ""
        return f"eqs.Param({value.name!r}{default}){levels}{f'.between{value.ends!r}' if value.ends else ''}"
    if isinstance(value, eqs.Logistic):
        return f"eqs.Logistic({_value(value.steepness)}, {_value(value.middle)})"
    if isinstance(value, eqs.Piecewise):
        return f"eqs.Piecewise({list(map(tuple, value.points.tolist()))})"
    if callable(value):
        name = getattr(value, "__name__", "")
        return name if name.isidentifier() else "your_curve"
    return repr(value)


def _identifier(name: str) -> str:
    word = re.sub(r"\W+", "_", str(name), flags=re.ASCII).strip("_")
    return word if word.isidentifier() and not keyword.iskeyword(word) and word not in ("eqs", "world") else "query"
