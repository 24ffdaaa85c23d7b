"""A query's answer, and the reasons for it."""

import functools
import math
from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..common.checks import Bools, Floats, as_point
from .contexts import Context, Situation
from .decision import Decision, Option, Term
from .level import Level
from .measure import Measure
from .picks import Pick


@dataclass(slots=True)
class Reading:
    """What one test found."""

    test: Measure
    measured: Any
    """The candidates that were still in when its turn came."""
    values: Floats
    kept: Any = None
    """Those still in afterwards, if it dropped any."""
    scores: Any = None
    """From 0 to 1, for the final survivors."""
    share: float = 0.0


class Result:
    """Falsy if nothing was picked. An item is an entity or marker if the generator gave one, else a point."""

    def __init__(
        self,
        name: str,
        situation: Situation,
        candidates: Context,
        alive: Any,
        readings: list[Reading],
        scores: Floats,
    ) -> None:
        self.name = name
        """The query that answered, which may be a fallback."""
        self.scores = scores
        """From 0 to 1, for each of `items`."""
        self._situation, self._candidates, self._alive, self._readings = (
            situation,
            candidates,
            alive,
            readings,
        )
        self._picked: Any = alive[:0]
        self._free: Bools | None = None
        self._reason = ""
        self._instead_of: list[Result] = []

    def __bool__(self) -> bool:
        return len(self._picked) > 0

    @property
    def best(self) -> Any:
        """The pick, or the first of several; None if nothing was left."""
        return self._item(self._picked[0]) if self else None

    @property
    def picks(self) -> list[Any]:
        return [self._item(index) for index in self._picked]

    @functools.cached_property
    def items(self) -> list[Any]:
        """The candidates that passed every filter, in the order that they were generated."""
        return [self._item(index) for index in self._alive.tolist()]

    @property
    def level(self) -> Level | None:
        return self._situation.maybe_level

    @property
    def contexts(self) -> dict[str, Context]:
        """The contexts that have a name, as the query saw them."""
        return {name: each for name, each in self._situation.contexts.items() if isinstance(name, str)}

    def explain(self) -> Decision:
        """Every candidate with its raw values and their contributions, or the reason that it was dropped."""
        options = self._options
        if self:
            chosen = int(self._picked[0])
            reason = f"{options[chosen].label} {self._reason} ({len(self._alive)} of {len(options)} passed the filters)"
        else:
            chosen, reason = None, self._failure()
        for failed in self._instead_of:
            reason += f"; asked because in {failed.name} {failed._failure()}"
        return Decision(self.name, options, chosen, reason)

    def why_not(self, point: Any) -> str:
        """Why the candidate at or nearest to a point, or an entity, was not picked."""
        if not self._options:
            return "There were no candidates."
        found = [i for i, member in enumerate(self._candidates.members) if member is point]
        gaps = np.hypot(*(self._candidates.points - as_point(getattr(point, "position", point))).T)
        index = found[0] if found else int(gaps.argmin())
        option = self._options[index]
        subject = option.label if found or gaps[index] < 1e-9 else f"The nearest candidate, {option.label},"
        if index in self._picked:
            return f"{subject} was picked."
        if option.ruled_out or option.score is None:
            return f"{subject} was removed: {option.ruled_out}."
        winner = self._options[self._picked[0]]
        outcome = f"{subject} scored {option.score:.3f} against {winner.score:.3f} for {winner.label}"
        if option.score >= (winner.score or 0):
            return f"{outcome}, which {'came first' if self._reason == Pick._reason else self._reason}."
        pairs = zip(option.terms, winner.terms, strict=True)
        own, other = min(pairs, key=lambda pair: (pair[0].contribution or 0) - (pair[1].contribution or 0))
        loss = (other.contribution or 0) - (own.contribution or 0)
        return f"{outcome}. {own.name} cost it most: {loss:.3f}, with {own.value:.4g} against {other.value:.4g}."

    def __repr__(self) -> str:
        return f"<Result of {self.name}: best {self.best}, {len(self._alive)} of {len(self._candidates.points)} left>"

    def _pick(self, pick: Pick, free: Bools | None, holder: int | None, margin: float) -> None:
        alive, scores = (self._alive, self.scores) if free is None else (self._alive[free], self.scores[free])
        self._free, self._reason = free, pick._reason
        if not len(alive):
            return
        self._picked = alive[pick._choose(scores, self._situation.luck)]
        if (
            holder is not None
            and holder != self._picked[0]
            and (scores[alive == holder] >= scores.max() - margin).any()
        ):
            self._picked = np.append(holder, self._picked[self._picked != holder])[: len(self._picked)]
            self._reason = f"was kept, since nothing beat it by more than {margin:g}"

    def _picked_places(self) -> Context:
        return self._candidates.take(self._picked)

    def _item(self, index: int) -> Any:
        members = self._candidates.members
        if members and members[index] is not None:
            return members[index]
        return tuple(self._candidates.points[index].tolist())

    def _failure(self) -> str:
        causes = Counter(option.ruled_out.partition(" is ")[0] for option in self._options)
        removed = ", ".join(f"{count} by {cause}" for cause, count in causes.most_common())
        return f"every candidate was removed: {removed}" if causes else "there were no candidates"

    @functools.cached_property
    def _options(self) -> tuple[Option, ...]:
        points, alive = self._candidates.points.tolist(), self._alive.tolist()
        terms: list[list[Term]] = [[] for _ in points]
        ruled_out = (
            {} if self._free is None else dict.fromkeys(self._alive[~self._free].tolist(), "another agent's claim")
        )
        seen: Counter[str] = Counter()
        for reading in self._readings:
            seen[name := reading.test.name] += 1
            name += f" #{seen[name]}" if seen[name] > 1 else ""
            shares = (
                {}
                if reading.scores is None
                else dict(zip(alive, (reading.scores * reading.share).tolist(), strict=True))
            )
            kept = None if reading.kept is None else set(reading.kept.tolist())
            for index, value in zip(reading.measured.tolist(), reading.values.tolist(), strict=True):
                terms[index].append(Term(name, value, shares.get(index)))
                if kept is not None and index not in kept:
                    ruled_out[index] = f"{name} is {_shortfall(reading.test, value)}"
        scores = dict(zip(alive, self.scores.tolist(), strict=True))
        return tuple(
            Option(
                self._label(i),
                None if i in ruled_out else scores[i],
                tuple(terms[i]),
                (x, y),
                ruled_out.get(i, ""),
            )
            for i, (x, y) in enumerate(points)
        )

    def _label(self, index: int) -> str:
        x, y = self._candidates.points[index]
        return f"{getattr(self._item(index), 'name', '')} ({x:.6g}, {y:.6g})".lstrip()


def _shortfall(test: Measure, value: float) -> str:
    if test._filter is None or (value == math.inf and test._infinite_means):
        return f"infinite: {test._infinite_means}"
    return f"{value:.4g}, and must be {test._filter}"
