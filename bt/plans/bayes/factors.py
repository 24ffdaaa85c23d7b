"""The arrays behind `Tables`, which inference and learning work on."""

import itertools
from collections.abc import Mapping, Sequence
from typing import Any, Protocol, Self

import numpy as np

from ....common.checks import Bools, Floats, positive
from ....common.errors import OutwitError, unknown
from .rows import as_mapping, distribution, read_rows, rounded, write_rows
from .situation import Situation
from .variables import Layout, Variable, as_names


class Factors:
    """`target` is (cells,), `skill` is (owners of rows, cells) and `prior` is (skills,). All start uniform."""

    def __init__(
        self, skills: Sequence[str], variables: Sequence[Variable], groups: Mapping[str, Sequence[str]]
    ) -> None:
        self.skills = as_names(skills, "The skills")
        if not self.skills:
            raise OutwitError("The skills are empty. List at least one.")
        self._columns = {name: column for column, name in enumerate(self.skills)}
        self.layout = Layout(variables)
        self.groups = {
            name: as_names(members, f"The skills of the group {name}")
            for name, members in as_mapping(groups, "The groups").items()
        }
        owners = self._owner_of_each_skill()
        # An owner of rows is a group, or a skill that is in none.
        self.owners = list(dict.fromkeys(owners))
        self.owner_of = np.array([self.owners.index(each) for each in owners])
        self.target = 1 / self.layout.totals(np.ones(self.layout.size))
        self.skill = np.tile(self.target, (len(self.owners), 1))
        self.prior = np.full(len(self.skills), 1 / len(self.skills))

    def copy_from(self, other: Self) -> None:
        """Take the probabilities of factors with the same shape."""
        self.target, self.skill, self.prior = other.target.copy(), other.skill.copy(), other.prior

    def write(self, target: Any, skill: Any, prior: Any, persistence: float) -> None:
        """Write rows over the present probabilities. Inference needs this to have been called once."""
        self.persistence = positive(persistence, "persistence")
        if target is not None:
            read_rows(self.layout, target, self.target, None)
        for owner, rows in as_mapping({} if skill is None else skill, "The rows of the skills").items():
            if owner not in self.owners:
                if owner not in self._columns:
                    raise unknown("The model", "skill or group", owner, self.owners)
                group = self.owners[self.owner_of[self._columns[owner]]]
                raise OutwitError(f"{owner} shares the rows of its group. Write them under {group}.")
            read_rows(self.layout, rows, self.skill[self.owners.index(owner)], owner)
        if prior is not None:
            try:
                self.prior = distribution(prior, self.skills, self.prior)
            except OutwitError as error:
                raise OutwitError(f"In the prior of the skills: {error}") from None
        with np.errstate(divide="ignore"):
            self.log_target = np.log(self.target / self.layout.totals(self.target))
            self.log_skill = np.log((self.skill / self.layout.totals(self.skill)).T, order="C")
            self.log_prior = np.log(self.prior / self.prior.sum())

    def written(self, target: Floats, skill: Floats, prior: Floats, persistence: float, digits: int) -> dict[str, Any]:
        """Arrays of this model's shapes, as the arguments that would make them."""
        return {
            "persistence": rounded(np.array([persistence]), digits)[0],
            "prior": dict(zip(self.skills, rounded(prior, digits), strict=True)),
            "target": write_rows(self.layout, target, digits),
            "skill": {name: write_rows(self.layout, skill[place], digits) for place, name in enumerate(self.owners)},
        }

    def column(self, skill: str) -> int:
        if skill not in self._columns:
            raise unknown("The model", "skill", skill, self.skills)
        return self._columns[skill]

    def available(self, situation: Situation) -> Bools:
        """(characters, skills)."""
        rows = [situation.unavailable.get(character, ()) for character in situation.characters]
        flags = b"".join([bytes(map(skills.__contains__, self.skills)) for skills in rows])
        if flags.count(True) < sum(map(len, rows)):
            # Some name matched no skill. Looking each up raises the error that says which.
            for skill in itertools.chain.from_iterable(rows):
                self.column(skill)
        return ~np.frombuffer(flags, np.bool_).reshape(len(rows), len(self.skills))

    def _owner_of_each_skill(self) -> list[str]:
        owners: dict[str, str] = {}
        for group in as_names(self.groups, "The groups"):
            if group in self._columns:
                raise OutwitError(f'"{group}" names both a group and a skill. Rename the group.')
            for member in self.groups[group]:
                self.column(member)
                if owners.setdefault(member, group) != group:
                    raise OutwitError(f"{member} is in the groups {owners[member]} and {group}. Keep it in one.")
        return [owners.get(name, name) for name in self.skills]


class HasFactors(Protocol):
    """`Tables`, to the code that it is built on."""

    _factors: Factors


def factors_of(tables: HasFactors) -> Factors:
    return tables._factors
