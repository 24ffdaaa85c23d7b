"""A ranker's answer, and the reasons for it."""

import functools
import math

import numpy as np

from .... import eqs
from ...entity import Entity
from .pickers import Greedy
from .sheet import BIAS, DISTANCE, TERMS, WANTED, Sheet


class Ranking:
    """Falsy if there was nothing to pick. Scores are reward per second, and below zero for a losing target."""

    def __init__(self, name: str, sheet: Sheet, picker: Greedy, luck: float) -> None:
        self._name, self._sheet = name, sheet
        self.top_score = float(sheet.scores.max(initial=-math.inf))
        """The highest score, which a `Varied` picker may have passed over."""
        self._row, self._reason = None, "there were no targets" if not sheet.entities else "every target was ruled out"
        if self.top_score > -math.inf:
            good = (sheet.scores >= picker._bar(self.top_score)).nonzero()[0]
            pick = picker._pick if self.top_score > 0 and len(good) > 1 else eqs.Best()
            self._row, self._reason = int(good[pick._choose(sheet.scores[good], luck)[0]]), pick._reason

    def __bool__(self) -> bool:
        return self._row is not None

    @property
    def best(self) -> Entity | None:
        """The pick."""
        return None if self._row is None else self._sheet.entities[self._row]

    @property
    def tag(self) -> str | None:
        """The pool that the pick came from."""
        return None if self._row is None else self._sheet.tags[self._row]

    @functools.cached_property
    def ranked(self) -> list[Entity]:
        """Every target that was not ruled out, from the highest score down."""
        self._sheet.measure()
        scores, entities = self._sheet.scores, self._sheet.entities
        return [entities[row] for row in eqs.All()._choose(scores, 0.0)[: np.isfinite(scores).sum()].tolist()]

    def score_of(self, target: Entity | None) -> float:
        """Minus infinity if it was ruled out, or was not among the targets."""
        rows = np.array([row for row, each in enumerate(self._sheet.entities) if each is target], np.int64)
        self._sheet.measure(rows)
        return float(self._sheet.scores[rows].max(initial=-math.inf))

    def explain(self) -> eqs.Decision:
        """Every target with its four terms and the picker's bias, or the reason that it was ruled out."""
        sheet = self._sheet
        objections = sheet.objections()
        options = []
        for row, (entity, terms, (x, y)) in enumerate(
            zip(sheet.entities, sheet.terms.T.tolist(), sheet.points.tolist(), strict=True)
        ):
            terms[DISTANCE] = terms[DISTANCE] if terms[WANTED] else math.inf
            shown = tuple(map(eqs.Term, TERMS[: BIAS + 1], terms))
            score = None if row in objections else float(sheet.scores[row])
            options.append(eqs.Option(label(entity, sheet.tags[row]), score, shown, (x, y), objections.get(row, "")))
        reason = self._reason if self._row is None else f"{options[self._row].label} {self._reason}"
        return eqs.Decision(self._name, tuple(options), self._row, reason)

    def __repr__(self) -> str:
        return f"<Ranking of {self._name}: best {self.best} of {len(self._sheet.entities)}>"

    def _keep(self, target: Entity, reason: str) -> None:
        """Make the pick one that the asker already had."""
        self._row, self._reason = self._sheet.entities.index(target), reason


def label(entity: Entity, tag: str) -> str:
    return f"{tag if entity.name == 'entity' else entity.name}#{entity.id}"
