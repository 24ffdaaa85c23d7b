"""Asking a query again as it was once asked, with today's tuning and any moved contexts. The game notices nothing."""

import bisect
from collections import deque
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from ... import bt, eqs
from ...bt.core.entity import overwritten_of
from ...bt.core.scope import BoardScope
from ...bt.world import engine_of
from ...common.checks import Point
from ...common.errors import OutwitError
from ...eqs.parts.part import spec_label
from ...eqs.running.evaluation import Run
from ...eqs.running.query import blueprint_of
from ...eqs.running.question import Question
from ...eqs.running.result import scoring_of
from ...eqs.space.surface import onto_surface
from .history import SECONDS
from .tuning import Tuning, chain, with_changes

_MOST_HANDLES = 24


class Asked(NamedTuple):
    """Far smaller than the result that it led to."""

    time: float
    question: Question
    claimed: frozenset[Point]


class Journal:
    """What was asked for each result that the pages have been sent."""

    def __init__(self) -> None:
        self._asked: dict[bt.Agent, dict[str, deque[Asked]]] = {}

    def note(self, agents: list[bt.Agent], time: float) -> None:
        for agent in agents:
            failures = {f"{key}: {name}": each for (key, name), each in overwritten_of(agent).items()}
            for key, result in (agent.results | failures | agent.decisions).items():
                if not isinstance(result, eqs.Result):
                    continue
                scoring, past = scoring_of(result), self._asked.setdefault(agent, {}).setdefault(str(key), deque())
                if scoring.question and not (past and past[-1].question is scoring.question):
                    taken = () if scoring.free is None else scoring.candidates.points[scoring.alive[~scoring.free]]
                    past.append(Asked(time, scoring.question, frozenset(map(tuple, taken))))

    def trim(self, now: float) -> None:
        for agent, keys in list(self._asked.items()):
            for past in keys.values():
                while len(past) > 1 and past[1].time < now - SECONDS:
                    past.popleft()
            if not agent.alive:
                del self._asked[agent]

    def find(self, agent: bt.Agent, key: str, name: str, time: float) -> Asked | None:
        """A query that found nothing has a tab of its own, whether its fallback or another query then answered."""
        keys = self._asked.get(agent, {})
        if not (past := keys.get(key) or keys.get(key.removesuffix(f": {name}"))):
            return None
        return past[max(bisect.bisect_right(past, time, key=lambda each: each.time) - 1, 0)]


@dataclass(frozen=True, eq=False)
class Subject:
    """One decision of one agent's query."""

    agent: bt.Agent
    key: str
    name: str
    """That of the query, which may be a fallback."""
    asked: Asked
    moved: dict[tuple[int, int], Point] = field(default_factory=dict)
    """By the place of a context among the query's, and that of its member."""

    def locate(self) -> tuple[bt.RunQuery, eqs.Query] | None:
        """The node that asks it, and the query as it is written now."""
        asked, revise, found = self.asked.question.blueprint, engine_of(self.agent.world).revise, {}
        for node in (each for each in self.agent.root.iterate() if isinstance(each, bt.RunQuery)):
            own = blueprint_of(revise(node.query) if revise else node.query)
            # Since it was asked, it may have been tuned or reloaded.
            writes_key, has_tests = self.key in (node.into, f"{node.into}: {self.name}"), own.names == asked.names
            if writes_key or has_tests:
                likeness = writes_key, own is asked, has_tests
                found |= {(node, each): likeness for each in chain(node.query) if each.name == self.name}
        return max(found, key=found.__getitem__, default=None)

    def dragged(self, context: int, member: int, point: Point) -> "Subject":
        return replace(self, moved=self.moved | {(context, member): self.on_ground(point)})

    def on_ground(self, point: Point) -> Point:
        """On a mesh, the page knows only the band of height in which a point was given."""
        question = self.asked.question
        if len(point) != question.space.axes:
            return point
        return tuple(onto_surface(question.space.navigator, np.array([point], float), question.walker)[0].tolist())


class Trial:
    """A subject with the query and the parameters of this moment. Making one measures nothing."""

    def __init__(self, subject: Subject, node: bt.RunQuery, written: eqs.Query, tuning: Tuning) -> None:
        self.subject, self.written, self.tuned = subject, written, tuning.revise(written)
        self._scope, blueprint, asked = BoardScope(subject.agent, node.board), blueprint_of(self.tuned), subject.asked
        self.params = {each: self._scope.param(each) for each in blueprint.params}
        was_asked = asked.question.blueprint
        while was_asked and was_asked is not blueprint:
            was_asked = was_asked.fallback
        self.differs = bool(subject.moved) or not (was_asked and self.params.items() <= asked.question.params.items())
        """Whether it could come out otherwise than it did in the game."""

    def is_like(self, other: "Trial | None") -> bool:
        return other is not None and (other.subject, other.tuned, other.params) == (
            self.subject,
            self.tuned,
            self.params,
        )

    def contexts(self) -> dict[Any, eqs.Context]:
        """After a reload, a function is known by its name, and a new context is taken as it is now."""
        blueprint, asked = blueprint_of(self.tuned), self.subject.asked.question
        named = {spec_label(spec): each for spec, each in asked.contexts.items() if callable(spec)}
        if blueprint.reads_facts and not asked.blueprint.reads_facts:
            named, asked = {}, replace(asked, contexts={})
        contexts: dict[Any, eqs.Context] = {}
        for spec in blueprint.specs:
            known = asked.contexts.get(spec) or (named.get(spec_label(spec)) if callable(spec) else None)
            contexts[spec] = known or self._scope.freeze(spec, blueprint.reads_facts)
        for (place, member), point in self.subject.moved.items():
            spec = blueprint.specs[place] if place < len(contexts) else None
            if spec is None or member >= len(contexts[spec].points) or len(point) != contexts[spec].points.shape[1]:
                raise OutwitError(f'"{self.tuned.name}" has no such context. Put the contexts back.')
            points = contexts[spec].points.copy()
            points[member] = point
            contexts[spec] = contexts[spec]._replace(points=points)
        return contexts

    def handles(self) -> list[dict[str, Any]]:
        """The places that a page may drag."""
        return [
            {"context": place, "member": member, "name": spec_label(spec), "point": point}
            for place, (spec, context) in enumerate(self.contexts().items())
            for member, point in enumerate(context.points[:_MOST_HANDLES].tolist())
        ]

    def run(self) -> eqs.Result:
        """Without its fallback and its margin, and with the luck and the claims that it met then."""
        asked, blueprint = self.subject.asked, blueprint_of(with_changes(self.tuned, {}, None))
        question = replace(asked.question, blueprint=blueprint, contexts=self.contexts(), params=self.params)

        def free(items: eqs.Context) -> Any:
            return np.array([tuple(point) not in asked.claimed for point in items.points], np.bool_)

        return Run(question, free=free if asked.claimed else None).finish()


def trial_of(subject: Subject | None, tuning: Tuning) -> Trial | None:
    """None if no node of a living agent asks that query."""
    found = subject and subject.agent.alive and subject.locate()
    return Trial(subject, *found, tuning) if subject and found else None
