"""What is observed of each character, and where each observation falls in the tables."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ....common.checks import Floats, one_of
from ....common.errors import OutwitError, listing, unknown

_PUNCTUATION = frozenset("|,=")
_MOST_CELLS = 100_000


def spelt(value: Any) -> str:
    """A value as a row or a file names it."""
    return str(value).lower() if isinstance(value, bool | np.bool_) else str(value)


def as_names(names: Any, what: str) -> tuple[str, ...]:
    """Distinct names that can stand in the heading of a row."""
    if isinstance(names, str) or not isinstance(names, Iterable) or isinstance(names, set | frozenset):
        raise OutwitError(f"{what} must be a list, not {names!r:.80}.")
    found = tuple(names)
    for name in found:
        if not isinstance(name, str) or not name or name != name.strip() or _PUNCTUATION & set(name):
            raise OutwitError(f"{what} cannot include {name!r:.80}. Use text without | , = or outer spaces.")
        if found.count(name) > 1:
            raise OutwitError(f'{what} include "{name}" twice. Remove one.')
    return found


@dataclass(frozen=True)
class Variable:
    """Something observed of every character."""

    name: str
    values: Sequence[str | int | bool] = (False, True)
    _: KW_ONLY
    given: Sequence[str] = ()
    """The variables, declared before this one, that its tables depend on."""
    skill_only: bool = False
    """Whether it bears on the choice of skill alone, and not on the choice of target."""

    def __post_init__(self) -> None:
        as_names([self.name], "The names of variables")
        listed = isinstance(self.values, Sequence) and not isinstance(self.values, str)
        if not listed or not self.values or not all(isinstance(each, str | int) for each in self.values):
            raise OutwitError(
                f"The values of {self.name} must be a list of words, whole numbers or booleans, "
                f"not {self.values!r:.80}."
            )
        as_names(map(spelt, self.values), f"The values of {self.name}")
        one_of(self.skill_only, f"skill_only of {self.name}", (False, True))
        object.__setattr__(self, "values", tuple(self.values))
        object.__setattr__(self, "given", as_names(self.given, f"The variables that {self.name} is given"))


HEALTH_LEVELS = 10
ZONES = ("contact", "close", "far", "very_far")
_RESISTANCES = ("none", "fire", "ice", "nature", "fire+ice", "fire+nature", "ice+nature", "fire+ice+nature")

VARIABLES = (
    Variable("ally"),
    Variable("class", ("tank", "contact", "ranged", "healer"), given=["ally"]),
    Variable("health", range(HEALTH_LEVELS), given=["ally", "class"]),
    Variable("distance", ZONES, given=["ally"]),
    Variable("trend", ("falling", "steady", "rising"), given=["ally", "class"]),
    Variable("dying"),
    Variable("resists", _RESISTANCES, skill_only=True),
)
"""The standard variables, which a `Fighter` observes by itself."""


class Layout:
    """Every variable's table, end to end in one array of cells, so that inference is a single look-up."""

    def __init__(self, variables: Sequence[Variable]) -> None:
        if not isinstance(variables, Sequence) or not all(isinstance(each, Variable) for each in variables):
            raise OutwitError(f"The variables must be a list of bayes.Variable, not {variables!r:.80}.")
        names = as_names([each.name for each in variables], "The variables")
        self.variables: dict[str, Variable] = {}
        self.size = 0
        self._places: dict[str, tuple[slice, tuple[int, ...]]] = {}
        self._strides = np.zeros((len(names), len(names)), np.intp)
        for column, variable in enumerate(variables):
            self._check_parents(variable)
            self.variables[variable.name] = variable
            axes = [*variable.given, variable.name]
            shape = tuple(len(self.variables[axis].values) for axis in axes)
            if math.prod(shape) > _MOST_CELLS:
                raise OutwitError(f"The table of {variable.name} has over {_MOST_CELLS:,} cells. Drop a parent.")
            for place, axis in enumerate(axes):
                self._strides[names.index(axis), column] = math.prod(shape[place + 1 :])
            self._places[variable.name] = slice(self.size, self.size + math.prod(shape)), shape
            self.size += math.prod(shape)
        self._starts = np.array([cells.start for cells, _ in self._places.values()], np.intp)
        self._codes = {
            each.name: {key: code for code, value in enumerate(each.values) for key in (value, spelt(value))}
            for each in variables
        }

    def variable(self, name: str) -> Variable:
        if name not in self.variables:
            raise unknown("The model", "variable", name, self.variables)
        return self.variables[name]

    def code(self, name: str, value: Any) -> int:
        """The position of a value among its variable's."""
        values = [spelt(each) for each in self.variable(name).values]
        if spelt(value) not in values:
            raise unknown(f"The variable {name}", "value", spelt(value), values)
        return values.index(spelt(value))

    def table(self, cells: Floats, name: str) -> Floats:
        """A view of one variable's part of the last axis, with an axis for each parent and then its own."""
        place, shape = self._places[name]
        return cells[..., place].reshape(*cells.shape[:-1], *shape)

    def totals(self, cells: Floats) -> Floats:
        """For each cell, the sum of its row."""
        totals = np.empty_like(cells)
        for name in self.variables:
            self.table(totals, name)[...] = self.table(cells, name).sum(axis=-1, keepdims=True)
        return totals

    def locate(self, characters: Mapping[Any, Mapping[str, Any]]) -> NDArray[np.intp]:
        """The cell of each character's value of each variable, as (characters, variables)."""
        lookups = self._codes.items()
        try:
            codes = [known[seen[name]] for seen in characters.values() for name, known in lookups]
        except (KeyError, TypeError):
            codes = [self._checked(who, seen, name) for who, seen in characters.items() for name in self.variables]
        return np.array(codes, np.intp).reshape(len(characters), len(lookups)) @ self._strides + self._starts

    def _checked(self, who: Any, seen: Any, name: str) -> int:
        if not isinstance(seen, Mapping) or seen.get(name) is None:
            values = listing(map(spelt, self.variables[name].values))
            raise OutwitError(f'{who} has no value for "{name}". Give it one of: {values}.')
        try:
            return self.code(name, seen[name])
        except OutwitError as error:
            raise OutwitError(f"{who}: {error}") from None

    def _check_parents(self, variable: Variable) -> None:
        for parent in variable.given:
            if parent not in self.variables:
                raise OutwitError(f'{variable.name} is given "{parent}", which must be declared before it.')
            if self.variables[parent].skill_only and not variable.skill_only:
                raise OutwitError(f"{variable.name} is given {parent}, which is skill_only. Make it skill_only too.")
