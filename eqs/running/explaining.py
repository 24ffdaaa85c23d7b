"""The reasons for a query's answer. They take far longer to work out than the answer, so they wait until asked."""

import functools
import math
from collections import Counter
from typing import Any, cast

import numpy as np

from ...common.checks import as_position
from ..parts.measures.criterion import Criterion
from ..parts.picks import Pick, RandomBest
from .decision import Decision, Option, Term
from .scoring import Scoring


class Explanation:
    def __init__(self, scoring: Scoring) -> None:
        self._scoring = scoring

    def decision(self) -> Decision:
        scoring, options = self._scoring, self._options
        if len(scoring.picked):
            chosen = int(scoring.picked[0])
            passed = f"{len(scoring.alive)} of {len(options)} passed the filters"
            reason = f"{options[chosen].label} {scoring.reason} ({passed})"
        else:
            chosen, reason = None, self.failure()
        for failed in scoring.instead_of:
            reason += f"; asked because in {failed.name} {Explanation(failed).failure()}"
        return Decision(scoring.name, options, chosen, reason)

    def why_not(self, point: Any) -> str:
        scoring, options = self._scoring, self._options
        if not options:
            return "There were no candidates."
        points = scoring.candidates.points
        found = [i for i, member in enumerate(scoring.candidates.members) if member is point]
        gaps = np.linalg.norm(points - as_position(getattr(point, "position", point), axes=points.shape[1]), axis=1)
        index = found[0] if found else int(gaps.argmin())
        option = options[index]
        subject = option.label if found or gaps[index] < 1e-9 else f"The nearest candidate, {option.label},"
        if index in scoring.picked:
            return f"{subject} was picked."
        if option.ruled_out or option.score is None:
            return f"{subject} was removed: {option.ruled_out}."
        winner = options[scoring.picked[0]]
        outcome = f"{subject} scored {option.score:.3f} against {winner.score:.3f} for {winner.label}"
        if option.score >= (winner.score or 0):
            return f"{outcome}, which {'came first' if scoring.reason == Pick.reason else scoring.reason}."
        if self._could_be_drawn(option.score):
            return f"{outcome}, which {scoring.reason}. It could have been drawn too."
        pairs = zip(option.terms, winner.terms, strict=True)
        own, other = min(pairs, key=lambda pair: (pair[0].contribution or 0) - (pair[1].contribution or 0))
        loss = (other.contribution or 0) - (own.contribution or 0)
        return f"{outcome}. {own.name} cost it most: {loss:.3f}, with {own.value:.4g} against {other.value:.4g}."

    def _could_be_drawn(self, score: float) -> bool:
        scoring = self._scoring
        if (asked := scoring.question) is None:
            return False
        pick = asked.blueprint.plan(asked.params).pick
        if scoring.reason != pick.reason:
            return False
        totals = scoring.totals if scoring.free is None else scoring.totals[scoring.free]
        return isinstance(pick, RandomBest) and score >= totals.max() - cast(float, pick.within)

    def failure(self) -> str:
        causes = Counter(option.ruled_out.partition(" is ")[0] for option in self._options)
        removed = ", ".join(f"{count} by {cause}" for cause, count in causes.most_common())
        return f"every candidate was removed: {removed}" if causes else "there were no candidates"

    @functools.cached_property
    def _options(self) -> tuple[Option, ...]:
        scoring = self._scoring
        points, alive = scoring.candidates.points.tolist(), scoring.alive.tolist()
        terms: list[list[Term]] = [[] for _ in points]
        claimed = [] if scoring.free is None else scoring.alive[~scoring.free].tolist()
        ruled_out = dict.fromkeys(claimed, "another agent's claim")
        seen: Counter[str] = Counter()
        for reading in scoring.readings:
            seen[name := reading.test.name] += 1
            name += f" #{seen[name]}" if seen[name] > 1 else ""
            shares = {}
            if reading.scores is not None:
                shares = dict(zip(alive, (reading.scores * reading.share).tolist(), strict=True))
            kept = None if reading.kept is None else set(reading.kept.tolist())
            for index, value in zip(reading.measured.tolist(), reading.values.tolist(), strict=True):
                terms[index].append(Term(name, value, shares.get(index)))
                if kept is not None and index not in kept:
                    ruled_out[index] = f"{name} is {_shortfall(reading.test, value)}"
        scores = dict(zip(alive, scoring.totals.tolist(), strict=True))
        return tuple(
            Option(
                self._label(i), None if i in ruled_out else scores[i], tuple(terms[i]), tuple(at), ruled_out.get(i, "")
            )
            for i, at in enumerate(points)
        )

    def _label(self, index: int) -> str:
        place = ", ".join(f"{each:.6g}" for each in self._scoring.candidates.points[index])
        return f"{getattr(self._scoring.item(index), 'name', '')} ({place})".lstrip()


def _shortfall(test: Criterion, value: float) -> str:
    if test.filter is None or (value == math.inf and test.infinite_means):
        return f"infinite: {test.infinite_means}"
    return f"{value:.4g}, and must be {test.filter}"
