"""The model: its variables, its skills and their probabilities."""

import dataclasses
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Self

from ....common.files import FilePath
from . import files
from .belief import Belief
from .factors import Factors, factors_of
from .rows import Row, Rows
from .situation import Situation
from .variables import VARIABLES, Variable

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
        self._factors = Factors(skills, variables, {} if groups is None else groups)
        self._factors.write(target, skill, prior, persistence)

    @property
    def skills(self) -> tuple[str, ...]:
        return self._factors.skills

    @property
    def variables(self) -> tuple[Variable, ...]:
        return tuple(self._factors.layout.variables.values())

    @property
    def groups(self) -> Mapping[str, tuple[str, ...]]:
        return dict(self._factors.groups)

    @property
    def persistence(self) -> float:
        return self._factors.persistence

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
        factors = factors_of(tables)
        factors.copy_from(self._factors)
        factors.write(target, skill, prior, self.persistence if persistence is None else persistence)
        return tables

    def save(self, path: FilePath) -> Path:
        shape = {"skills": self.skills, "variables": list(map(dataclasses.asdict, self.variables))}
        factors = self._factors
        rows = factors.written(factors.target, factors.skill, factors.prior, self.persistence, _FULL_DIGITS)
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
