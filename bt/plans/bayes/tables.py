"""The model: its variables, its skills and their probabilities."""

import dataclasses
import itertools
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np

from ....common.checks import Bools, Floats, positive
from ....common.errors import OutwitError, unknown
from ....common.files import FilePath
from . import files
from .belief import Belief
from .rows import Row, Rows, as_mapping, distribution, read_rows, rounded, write_rows
from .situation import Situation
from .variables import VARIABLES, Layout, Variable, as_names

_FULL_DIGITS = 12


class Tables:
    """How a fighter chooses. Whatever is left out is uniform. Tables never change, so agents can share them.

    Args:
        skills: Their names, including those that are not always available.
        groups: Lists of skills that share one set of rows, by the group's name.
        target: Rows of P(variable | the character is the target).
        skill: For each group, and each skill that is in none, rows of P(variable | it is used on the character).
        prior: A row of P(skill).
        persistence: How many times likelier the previous target is, before any evidence, than each other one.
    """

    def __init__(
        self,
        skills: Sequence[str],
        variables: Sequence[Variable] = VARIABLES,
        *,
        groups: Mapping[str, Sequence[str]] | None = None,
        target: Rows | None = None,
        skill: Mapping[str, Rows] | None = None,
        prior: Row | None = None,
        persistence: float = 1.0,
    ) -> None:
        self._skills = as_names(skills, "The skills")
        if not self._skills:
            raise OutwitError("The skills are empty. List at least one.")
        self._columns = {name: column for column, name in enumerate(self._skills)}
        self._layout = Layout(variables)
        self._groups = {
            name: as_names(members, f"The skills of the group {name}")
            for name, members in as_mapping({} if groups is None else groups, "The groups").items()
        }
        owners = self._owner_of_each_skill()
        # An owner of rows is a group, or a skill that is in none.
        self._owners = list(dict.fromkeys(owners))
        self._owner_of = np.array([self._owners.index(each) for each in owners])
        self._target = 1 / self._layout.totals(np.ones(self._layout.size))
        self._skill = np.tile(self._target, (len(self._owners), 1))
        self._prior = np.full(len(self._skills), 1 / len(self._skills))
        self._apply(target, skill, prior, persistence)

    @property
    def skills(self) -> tuple[str, ...]:
        return self._skills

    @property
    def variables(self) -> tuple[Variable, ...]:
        return tuple(self._layout.variables.values())

    @property
    def groups(self) -> Mapping[str, tuple[str, ...]]:
        return dict(self._groups)

    @property
    def persistence(self) -> float:
        return self._persistence

    def infer(self, situation: Situation) -> Belief:
        """The probability of every pair of target and skill."""
        return Belief(self, situation)

    def revised(
        self,
        *,
        target: Rows | None = None,
        skill: Mapping[str, Rows] | None = None,
        prior: Row | None = None,
        persistence: float | None = None,
    ) -> Self:
        """A copy with these rows written over it. Values that a row leaves out keep their proportions."""
        tables = type(self)(self.skills, self.variables, groups=self.groups)
        tables._target, tables._skill, tables._prior = self._target.copy(), self._skill.copy(), self._prior
        tables._apply(target, skill, prior, self.persistence if persistence is None else persistence)
        return tables

    def save(self, path: FilePath) -> Path:
        shape = {"skills": self.skills, "variables": list(map(dataclasses.asdict, self.variables))}
        rows = self._written(self._target, self._skill, self._prior, self.persistence, _FULL_DIGITS)
        return files.write(path, "tables", {**shape, "groups": self.groups, **rows})

    @classmethod
    def load(cls, path: FilePath) -> Self:
        optional = ("variables", "groups", "persistence", "prior", "target", "skill", "note")
        with files.reading(path, "tables") as content:
            arguments = files.fields(content, "The file", ("skills",), optional)
            arguments.pop("note", None)
            if isinstance(arguments.get("variables"), list):
                arguments["variables"] = [
                    Variable(**files.fields(each, "A variable", ("name",), ("values", "given", "skill_only")))
                    for each in arguments["variables"]
                ]
            return cls(**arguments)

    def __repr__(self) -> str:
        return f"Tables({len(self.skills)} skills, {len(self.variables)} variables)"

    def _owner_of_each_skill(self) -> list[str]:
        owners: dict[str, str] = {}
        for group in as_names(self._groups, "The groups"):
            if group in self._columns:
                raise OutwitError(f'"{group}" names both a group and a skill. Rename the group.')
            for member in self._groups[group]:
                self._column(member)
                if owners.setdefault(member, group) != group:
                    raise OutwitError(f"{member} is in the groups {owners[member]} and {group}. Keep it in one.")
        return [owners.get(name, name) for name in self.skills]

    def _apply(self, target: Any, skill: Any, prior: Any, persistence: float) -> None:
        self._persistence = positive(persistence, "persistence")
        if target is not None:
            read_rows(self._layout, target, self._target, None)
        for owner, rows in as_mapping({} if skill is None else skill, "The rows of the skills").items():
            if owner not in self._owners:
                if owner not in self._columns:
                    raise unknown("The model", "skill or group", owner, self._owners)
                group = self._owners[self._owner_of[self._columns[owner]]]
                raise OutwitError(f"{owner} shares the rows of its group. Write them under {group}.")
            read_rows(self._layout, rows, self._skill[self._owners.index(owner)], owner)
        if prior is not None:
            try:
                self._prior = distribution(prior, self.skills, self._prior)
            except OutwitError as error:
                raise OutwitError(f"In the prior of the skills: {error}") from None
        with np.errstate(divide="ignore"):
            self._log_target = np.log(self._target / self._layout.totals(self._target))
            self._log_skill = np.log((self._skill / self._layout.totals(self._skill)).T, order="C")
            self._log_prior = np.log(self._prior / self._prior.sum())

    def _written(self, target: Floats, skill: Floats, prior: Floats, persistence: float, digits: int) -> dict[str, Any]:
        """Arrays of this model's shapes, as the arguments that would make them."""
        return {
            "persistence": rounded(np.array([persistence]), digits)[0],
            "prior": dict(zip(self.skills, rounded(prior, digits), strict=True)),
            "target": write_rows(self._layout, target, digits),
            "skill": {name: write_rows(self._layout, skill[place], digits) for place, name in enumerate(self._owners)},
        }

    def _column(self, skill: str) -> int:
        if skill not in self._columns:
            raise unknown("The model", "skill", skill, self.skills)
        return self._columns[skill]

    def _available(self, situation: Situation) -> Bools:
        """(characters, skills)."""
        rows = [situation.unavailable.get(character, ()) for character in situation.characters]
        flags = b"".join([bytes(map(skills.__contains__, self._skills)) for skills in rows])
        if flags.count(True) < sum(map(len, rows)):
            # Some name matched no skill. Looking each up raises the error that says which.
            for skill in itertools.chain.from_iterable(rows):
                self._column(skill)
        return ~np.frombuffer(flags, np.bool_).reshape(len(rows), len(self._skills))
