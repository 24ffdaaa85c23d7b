"""A ranker's answer, and the reasons for it."""

import functools
import math

import numpy as np

from .... import eqs
from ... import Entity
from .pickers import Greedy, bar
from .sheet import CHANCE, DISTANCE, TERMS, WANTED, Sheet

_BEST = eqs.Best()
_UNITS = ("", "", "s", "s", "x")
"""Of the terms that are shown."""


class Ranking:
    """Falsy if there was nothing to pick. Scores are reward per second, and below zero for a losing target."""

    def __init__(self, name: str, sheet: Sheet, picker: Greedy, luck: float) -> None:
        self._name, self._sheet = name, sheet
        self.top_score = float(sheet.scores.max(initial=-math.inf))
        """The highest score, which a `Varied` picker may have passed over."""
        sheet.reason = "there were no targets" if not sheet.entities else "every target was ruled out"
        if self.top_score > -math.inf:
            may_draw = picker.is_random and self.top_score > 0
            pick = picker if may_draw and (sheet.scores >= bar(picker, self.top_score)).sum() > 1 else _BEST
            sheet.picked, sheet.reason = int(pick.choose(sheet.scores, luck)[0]), pick.reason
            sheet.bar = None if pick is _BEST else bar(picker, self.top_score)

    def __bool__(self) -> bool:
        return self._sheet.picked is not None

    @property
    def best(self) -> Entity | None:
        """The pick."""
        return None if self._sheet.picked is None else self._sheet.entities[self._sheet.picked]

    @property
    def tag(self) -> str | None:
        """The pool that the pick came from."""
        return None if self._sheet.picked is None else self._sheet.tags[self._sheet.picked]

    @functools.cached_property
    def ranked(self) -> list[Entity]:
        """Every target that was not ruled out, from the highest score down."""
        self._sheet.measure()
        scores, entities = self._sheet.scores, self._sheet.entities
        return [entities[row] for row in eqs.All().choose(scores, 0.0)[: np.isfinite(scores).sum()].tolist()]

    def score_of(self, target: Entity | None) -> float:
        """Minus infinity if it was ruled out, or was not among the targets."""
        rows = np.array([row for row, each in enumerate(self._sheet.entities) if each is target], np.int64)
        self._sheet.measure(rows)
        return float(self._sheet.scores[rows].max(initial=-math.inf))

    def explain(self) -> eqs.Decision:
        """Every target with its terms and the picker's bias, or the reason that it was ruled out."""
        sheet = self._sheet
        objections, chances = sheet.objections(), self._chances()
        options = []
        for row, (entity, terms, place) in enumerate(
            zip(sheet.entities, sheet.terms.T.tolist(), sheet.points.tolist(), strict=True)
        ):
            terms[DISTANCE] = terms[DISTANCE] if terms[WANTED] else math.inf
            shown = tuple(eqs.Term(TERMS[k], terms[k], None, unit) for k, unit in enumerate(_UNITS))
            shown += self._further_terms(row)
            score = None if row in objections else float(sheet.scores[row])
            name, objection = label(entity, sheet.tags[row]), objections.get(row, "")
            options.append(
                eqs.Option(name, score, shown, tuple(place), objection, sheet.formula(row), chances.get(row))
            )
        options += [eqs.Option(label(each, tag), None, (), place, why) for each, tag, place, why in sheet.left_out]
        reason = sheet.reason if sheet.picked is None else f"{options[sheet.picked].label} {sheet.reason}"
        return eqs.Decision(self._name, tuple(options), sheet.picked, reason, "reward per second")

    def _further_terms(self, row: int) -> tuple[eqs.Term, ...]:
        """Those that only some rankers have."""
        sheet, terms = self._sheet, []
        if sheet.has_chances:
            terms.append(eqs.Term("chance", float(sheet.terms[CHANCE, row]), None, "x"))
        if tours := sheet.tours:
            stops = ", ".join(label(sheet.entities[k], sheet.tags[k]) for k in tours.stops[row].tolist() if k >= 0)
            terms.append(eqs.Term("onward gain", float(tours.gain[row]), note=stops and f"then {stops}"))
            terms.append(eqs.Term("onward time", float(tours.seconds[row]), None, "s"))
        return tuple(terms)

    def _chances(self) -> dict[int, float]:
        """By row, for those in the draw."""
        if self._sheet.bar is None:
            return {}
        scores = self._sheet.scores
        rows = (scores >= self._sheet.bar).nonzero()[0]
        return dict(zip(rows.tolist(), (scores[rows] / scores[rows].sum()).tolist(), strict=True))

    def __repr__(self) -> str:
        return f"<Ranking of {self._name}: best {self.best} of {len(self._sheet.entities)}>"


def sheet_of(ranking: Ranking) -> Sheet:
    return ranking._sheet


def label(entity: Entity, tag: str) -> str:
    return f"{tag if entity.name == 'entity' else entity.name}#{entity.id}"
