"""Tables as people write them: a row of probabilities under a heading such as "health | ally=true"."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np

from ....common.checks import Floats, number
from ....common.errors import OutwitError, unknown
from .variables import Layout, spelt

Row: TypeAlias = Sequence[float] | Mapping[Any, float]
"""A probability for every value, in order; or for some values by name, the others sharing what is left."""
Rows: TypeAlias = Mapping[str, Row]

_ROUNDING = 1e-3
"""How far from 1 the sum of a row may be."""


def as_mapping(value: Any, what: str) -> Mapping[Any, Any]:
    if not isinstance(value, Mapping):
        raise OutwitError(f"{what} must be a mapping of names to values, not {value!r:.80}.")
    return value


def read_rows(layout: Layout, rows: Rows, cells: Floats, owner: str | None) -> None:
    """Write rows into `cells`, the more specific last. `owner` is their skill or group; None for the target."""
    whose = "the target" if owner is None else owner
    for heading in sorted(as_mapping(rows, f"The rows of {whose}"), key=lambda heading: str(heading).count("=")):
        try:
            name, place = _parse(layout, str(heading))
            variable = layout.variable(name)
            if owner is None and variable.skill_only:
                raise OutwitError(f"{name} is skill_only. Move the row to a skill.")
            table = layout.table(cells, name)
            table[place] = distribution(rows[heading], list(map(spelt, variable.values)), table[place])
        except OutwitError as error:
            raise OutwitError(f'In the row "{heading}" of {whose}: {error}') from None


def distribution(row: Row, values: Sequence[str], before: Floats) -> Floats:
    """A checked row. Values that it leaves out keep the proportions that they have along the last axis of `before`."""
    if not isinstance(row, Mapping):
        if isinstance(row, str) or not isinstance(row, Sequence | np.ndarray) or len(row) != len(values):
            raise OutwitError(f"Give {len(values)} probabilities, or name the values that you set, not {row!r:.80}.")
        row = dict(zip(values, row, strict=True))
    given, left_out = np.zeros(len(values)), np.ones(len(values))
    for value, probability in row.items():
        if spelt(value) not in values:
            raise unknown("It", "value", spelt(value), values)
        place = values.index(spelt(value))
        given[place], left_out[place] = number(probability, f"The probability of {spelt(value)}", 0, 1), 0
    total = given.sum()
    if total > 1 + _ROUNDING or (total < 1 - _ROUNDING and not left_out.any()):
        raise OutwitError(f"The probabilities add up to {total:.6g}. Make them add up to 1.")
    if total >= 1 or not left_out.any():
        # Kept as written, so that saving gives the same digits back. Inference scales away the rounding.
        return given
    shares = before * left_out
    shares = np.where(shares.any(axis=-1, keepdims=True), shares, left_out)
    return given + (1 - total) * shares / shares.sum(axis=-1, keepdims=True)


def write_rows(layout: Layout, cells: Floats, digits: int) -> dict[str, Row]:
    """The rows that give `cells`, less those that are uniform and the conditions that make no difference."""
    rows: dict[str, Row] = {}
    for name, variable in layout.variables.items():
        table, parents = layout.table(cells, name), list(variable.given)
        for axis in reversed(range(len(parents))):
            if (table == table.take([0], axis)).all():
                table = table.take([0], axis).squeeze(axis)
                del parents[axis]
        for place in np.ndindex(table.shape[:-1]):
            if np.ptp(table[place]):
                values = [layout.variables[parent].values[code] for parent, code in zip(parents, place, strict=True)]
                conditions = ", ".join(f"{p}={spelt(value)}" for p, value in zip(parents, values, strict=True))
                row = dict(zip(map(spelt, variable.values), rounded(table[place], digits), strict=True))
                rows[f"{name} | {conditions}" if parents else name] = row
    return rows


def rounded(row: Floats, digits: int) -> list[float]:
    """To significant digits, so that a small probability never becomes an impossibility."""
    return [float(f"{each:.{digits}g}") for each in row]


def _parse(layout: Layout, heading: str) -> tuple[str, tuple[int | slice, ...]]:
    """A heading's variable, and the part of its table that the conditions select."""
    name, bar, conditions = (part.strip() for part in heading.partition("|"))
    parents = layout.variable(name).given
    fixed: dict[str, int] = {}
    for condition in conditions.split(",") if bar else ():
        parent, equals, value = (part.strip() for part in condition.partition("="))
        if not equals or parent in fixed:
            raise OutwitError('Name each condition once, as in "health | ally=true, class=tank".')
        if parent not in parents:
            raise unknown(f"The variable {name}", "parent", parent, parents)
        fixed[parent] = layout.code(parent, value)
    return name, tuple(fixed.get(parent, slice(None)) for parent in parents)
