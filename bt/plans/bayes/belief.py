"""Exact inference: P(target, skill | evidence) = P(target | evidence) P(skill | target, evidence).

A character that is not the target contributes the same uniform factor whoever the target is, so it cancels, and each
row of the joint needs only its own character's evidence.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ....common.checks import Floats
from ....common.errors import OutwitError
from ....eqs import Decision, Option, Term
from .factors import HasFactors, factors_of
from .situation import Situation
from .variables import spelt

_SCORE = "chance"


class Pair(NamedTuple):
    target: Any
    skill: str


class Belief:
    """What `Tables.infer` makes of a situation."""

    impossible: bool
    """Whether the tables rule out the evidence for every pair. The joint is then that of the priors alone."""

    def __init__(self, tables: HasFactors, situation: Situation) -> None:
        if not isinstance(situation, Situation):
            raise OutwitError(f"Inference takes a bayes.Situation, not {situation!r:.80}.")
        factors = factors_of(tables)
        self._factors, self._situation = factors, situation
        self._characters = list(situation.characters)
        self._cells = factors.layout.locate(situation.characters)
        self._available = factors.available(situation)
        self._weights = np.ones(len(self._characters))
        if situation.previous in situation.characters:
            self._weights[self._characters.index(situation.previous)] = factors.persistence

        skills = _normalised(factors.log_skill[self._cells.T].sum(axis=0)[:, factors.owner_of] + factors.log_prior)
        targets = np.log(self._weights) + factors.log_target[self._cells].sum(axis=1)
        # Left in, a character on which no skill is possible would take probability that no pair could receive.
        targets[np.isneginf(skills).all(axis=1)] = -np.inf
        self.impossible = bool(self._characters) and bool(np.isneginf(targets).all())
        if self.impossible:
            targets, skills = np.log(self._weights), factors.log_prior
        self._log_joint = _normalised(targets)[:, None] + skills

    @cached_property
    def joint(self) -> Floats:
        """P(target, skill), with a row for each character and a column for each skill, whether available or not."""
        return np.exp(self._log_joint)

    @property
    def targets(self) -> dict[Any, float]:
        """P(target), summed over the skills."""
        return dict(zip(self._characters, self.joint.sum(axis=1).tolist(), strict=True))

    @property
    def skills(self) -> dict[str, float]:
        """P(skill), summed over the targets."""
        return dict(zip(self._factors.skills, self.joint.sum(axis=0).tolist(), strict=True))

    @property
    def groups(self) -> dict[str, float]:
        """P(group), summed over its skills."""
        skills = self.skills
        return {name: math.fsum(skills[each] for each in members) for name, members in self._factors.groups.items()}

    @property
    def chances(self) -> Floats:
        """The joint over the available pairs alone: what will be done next. All zero if none has a chance."""
        return np.exp(_normalised(self._open_scores())).reshape(self.joint.shape)

    def best(self) -> Pair | None:
        """The likeliest available (target, skill), the first on a tie. None if no available pair has a chance."""
        scores = self._open_scores()
        return self._pair(int(scores.argmax())) if scores.max(initial=-np.inf) > -np.inf else None

    def sample(self, rng: np.random.Generator) -> Pair | None:
        """An available (target, skill), drawn in proportion to the joint. None as for `best`."""
        chances = self.chances.ravel()
        return self._pair(int(rng.choice(len(chances), p=chances))) if chances.any() else None

    def explain(self) -> Decision:
        """Every pair, scored by its entry in `chances`, with `best` as the choice."""
        return self._explain_pick("bayes", self.best(), sampled=False)

    def __repr__(self) -> str:
        return repr(self.explain())

    def _open_scores(self) -> Floats:
        return np.where(self._available, self._log_joint, -np.inf).ravel()

    def _pair(self, place: int) -> Pair:
        row, column = divmod(place, len(self._factors.skills))
        return Pair(self._characters[row], self._factors.skills[column])

    def _explain_pick(self, name: str, pair: Pair | None, sampled: bool) -> Decision:
        options = tuple(self._options(sampled))
        if pair is None:
            reason = "no available pair has a chance" if options else "there is nobody to target"
            return Decision(name, options, None, reason, _SCORE)
        factors, (target, skill) = self._factors, pair
        chosen = self._characters.index(target) * len(factors.skills) + factors.column(skill)
        seen = self._situation.characters[target]
        evidence = ", ".join(f"{each}={spelt(seen[each])}" for each in factors.layout.variables)
        how = "was drawn from the available pairs" if sampled else "is the likeliest available pair"
        basis = "by the priors alone, as the evidence is impossible" if self.impossible else f"given {evidence}"
        reason = f"{options[chosen].label} {how}, {basis}"
        likeliest = int(self._log_joint.argmax())
        if self.joint.flat[likeliest] > self.joint.flat[chosen] and options[likeliest].ruled_out:
            reason += f"; {options[likeliest].label} is likelier but ruled out ({options[likeliest].ruled_out})"
        return Decision(name, options, chosen, reason, _SCORE)

    def _options(self, sampled: bool) -> list[Option]:
        factors, chances, options = self._factors, self.chances.tolist(), []
        names = list(factors.layout.variables)
        available = float(np.exp(self._open_scores()).sum())
        formula = f"{{P(target)}} * {{P(skill | target)}} / {{P(any available pair)={available:.6g}}}"
        for row, (character, chance) in enumerate(self.targets.items()):
            unavailable, pulls = self._situation.unavailable.get(character, {}), self._pulls(row).tolist()
            seen = self._situation.characters[character]
            notes = [f"is {spelt(seen[name])}" for name in names]
            was_last = "was the last target" if character == self._situation.previous else ""
            of_target = Term("P(target)", chance)
            previous = Term("previous", float(self._weights[row]), None, "x", was_last)
            for column, skill in enumerate(factors.skills):
                terms = (
                    of_target,
                    Term("P(skill | target)", float(self.joint[row, column]) / chance if chance else 0.0),
                    previous,
                    *(
                        Term(name, pull, None, "x", note)
                        for name, pull, note in zip(names, pulls[column], notes, strict=True)
                    ),
                )
                ruled_out = "the tables give it no chance" if np.isneginf(self._log_joint[row, column]) else ""
                if skill in unavailable:
                    ruled_out = unavailable[skill] or "unavailable"
                score = None if ruled_out else chances[row][column]
                position = getattr(character, "position", None)
                label, drawn = f"{skill} on {character}", score if sampled else None
                options.append(Option(label, score, terms, position, ruled_out, formula, drawn))
        return options

    def _pulls(self, row: int) -> Floats:
        """(skills, variables): how much each of a character's values favours a pair; 1 is the average."""
        factors, cells = self._factors, self._cells[row]
        on_skills = factors.skill[:, cells][factors.owner_of]
        usual = factors.target[self._cells].mean(axis=0) * (factors.prior @ on_skills)
        return factors.target[cells] * on_skills / np.where(usual > 0, usual, 1)


@dataclass(frozen=True)
class Verdict:
    """A pair taken from a belief, which works out its reasons only when asked."""

    name: str
    belief: Belief
    pair: Pair | None
    sampled: bool

    def explain(self) -> Decision:
        return self.belief._explain_pick(self.name, self.pair, self.sampled)


def _normalised(logs: Floats) -> Floats:
    """Log probabilities that add up to 1 along the last axis, except where all are impossible."""
    top = logs.max(axis=-1, keepdims=True, initial=-np.inf)
    shifted = logs - np.where(top > -np.inf, top, 0)
    # The largest term is 1, so the floor touches only the rows that are all impossible.
    return shifted - np.log(np.maximum(np.exp(shifted).sum(axis=-1, keepdims=True), 1))
