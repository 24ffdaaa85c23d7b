"""Which queries and decisions are new since the last frame."""

import itertools
import operator
import weakref
from collections.abc import Iterable
from typing import Any

from ...eqs import Result
from ..core.entity import Entity, answers_of, overwritten_of
from ..world import Agent
from .boards import RECHECK
from .decisions import describe_decision, outcome_of
from .queries import QueryPacker

_decisions_of = operator.attrgetter("decisions")


def _nothing() -> None:
    return None


class _Told:
    """What the frames have said of one agent."""

    __slots__ = ("agent", "decisions", "outcomes", "overwritten", "results")

    def __init__(self, agent: Agent) -> None:
        self.agent = agent
        self.results: dict[str, weakref.ref[Result]] = {}
        """Results that lived on until the next frame would pile up, and set off garbage collections in the game."""
        self.decisions: dict[str, Any] = {}
        self.overwritten: dict[tuple[str, str], Result] = {}
        self.outcomes: dict[str, tuple[Any, float]] = {}
        """What each chose, and when it was told."""


class ChoiceWatch:
    def __init__(self, agents: Iterable[Entity] | Entity | None) -> None:
        self.packer = QueryPacker()
        self._told: dict[int, _Told] = {}
        self.keep_to(agents)

    def keep_to(self, agents: Iterable[Entity] | Entity | None) -> None:
        chosen = [agents] if isinstance(agents, Entity) else agents
        self._ids = None if chosen is None else {each.id for each in chosen}
        self._everyone: list[Agent] | None = None

    def news(self, everyone: list[Agent], time: float, count: int, repeats: bool) -> list[dict[str, Any]]:
        """With `repeats`, also those that were told before. Their arrays go to `packer`."""
        if everyone is not self._everyone:
            self._line_up(everyone)
        self.packer.take()  # what a frame that failed has left
        self._time = time
        kept, before, news = self._kept, self._answers, []
        answers = self._answers = list(map(answers_of, self._agents))
        # A game may put a result there itself.
        before[count % RECHECK :: RECHECK] = [-1] * len(before[count % RECHECK :: RECHECK])
        for told in kept if repeats else itertools.compress(kept, map(operator.ne, answers, before)):
            for key, result in told.agent.results.items():
                if told.results.get(key, _nothing)() is not result:
                    if overwritten_of(told.agent):
                        news += self._overwritten(told, key, result)
                    told.results[key] = weakref.ref(result)
                    news += self._new(told, key, result)
                elif repeats:
                    news += self._repeated(told, key, result)
        for told in itertools.compress(kept, map(_decisions_of, self._agents)):
            for key, choice in told.agent.decisions.items():
                if told.decisions.get(key, told) is not choice:
                    told.decisions[key] = choice
                    news += self._new(told, key, choice)
                elif repeats:
                    news += self._repeated(told, key, choice)
        return news

    def _line_up(self, everyone: list[Agent]) -> None:
        self._everyone = everyone
        self._told = {agent.id: self._told.get(agent.id) or _Told(agent) for agent in everyone}
        self._kept = [told for id, told in self._told.items() if self._ids is None or id in self._ids]
        self._agents = [told.agent for told in self._kept]
        self._answers = [-1] * len(self._kept)

    def _overwritten(self, told: _Told, key: str, latest: Result) -> list[dict[str, Any]]:
        """A query that found nothing gets a key of its own, unless it was shown and has only been asked again."""
        news = []
        for (into, name), failure in overwritten_of(told.agent).items():
            if into == key and told.overwritten.get((into, name)) is not failure:
                told.overwritten[into, name] = failure
                if name != latest.name or failure is not told.results.get(key, _nothing)():
                    news += self._new(told, f"{key}: {name}", failure)
        return news

    def _new(self, told: _Told, key: str, choice: Any) -> list[dict[str, Any]]:
        described = describe_decision(told.agent, key, choice, self.packer)
        outcome = outcome_of(choice, described[-1])
        if key in told.outcomes and told.outcomes[key][0] == outcome:
            described[-1]["is_review"] = True
        told.outcomes[key] = outcome, self._time
        return described

    def _repeated(self, told: _Told, key: str, choice: Any) -> list[dict[str, Any]]:
        described = describe_decision(told.agent, key, choice, self.packer)
        return [each | {"first_told": told.outcomes[key][1]} for each in described]
