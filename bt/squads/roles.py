"""Who has which role."""

import math
from typing import Any

from ...common.checks import finite
from ...eqs import Decision, Option, Term
from ..core.tickets import Ticket
from ..world import Agent, World
from .assignment import assign
from .budget import wait_for_turn
from .rules import Rules

# In units of the query budget: to score one agent for one role and explain it, and to weigh it against another.
_SCORE_WORK, _PAIR_WORK = 100, 5


class Roles:
    def __init__(self, rules: Rules) -> None:
        self._rules, self._title = rules, f"Role in {rules.name}"
        self.held: dict[Agent, str] = {}
        self._due = -math.inf
        self._ticket: Ticket | None = None

    def review_soon(self) -> None:
        self._due = -math.inf

    def drop(self, agent: Agent) -> None:
        self.held.pop(agent, None)
        if self._title in agent.decisions:
            agent.decisions[self._title] = Decision(self._title, (), None, "has fallen or left")
        self.review_soon()

    def step(self, world: World, agents: list[Agent]) -> None:
        if not (self._rules.roles and agents and world.has_reached(self._due)):
            return
        work = len(self._rules.roles) * len(agents) * (_SCORE_WORK + _PAIR_WORK * len(agents))
        self._ticket = wait_for_turn(self._ticket, agents[0], work)
        if self._ticket is None:
            self._due = world.time + self._rules.review_every
            self._review(agents)

    def get_state(self) -> dict[str, Any]:
        return {"held": self.held, "due": self._due, "ticket": self._ticket}

    def set_state(self, state: dict[str, Any]) -> None:
        """A patch may have removed a role."""
        self.held = {agent: role for agent, role in state["held"].items() if role in self._rules.roles}
        self._due, self._ticket = state["due"], state["ticket"]

    def _review(self, agents: list[Agent]) -> None:
        names = list(self._rules.roles)
        scores = [[self._score(name, agent) for agent in agents] for name in names]
        # Even with no margin, or a score of zero, a tie goes to the holder.
        nudge = 1e-9 * (max((abs(score) for row in scores for score in row if score), default=1.0))
        favoured = [list(row) for row in scores]
        for member, agent in enumerate(agents):
            if agent in self.held and (score := scores[role := names.index(self.held[agent])][member]) is not None:
                favoured[role][member] = score + self._rules.margin * abs(score) + nudge
        found = assign(favoured, [role.places for role in self._rules.roles.values()])
        before, self.held = self.held, {agents[member]: names[role] for member, role in sorted(found.items())}
        for member, agent in enumerate(agents):
            agent.decisions[self._title] = self._explain(agent, [row[member] for row in scores], before.get(agent))

    def _score(self, role: str, agent: Agent) -> float | None:
        score = self._rules.roles[role].score(agent)
        if score is None or (type(score) is float and math.isfinite(score)):
            return score
        return finite(score, f'The score of {agent!r} for the role "{role}", unless it is None,')

    def _explain(self, agent: Agent, scores: list[float | None], before: str | None) -> Decision:
        names, role = list(self._rules.roles), self.held.get(agent)
        options = []
        for name, score in zip(names, scores, strict=True):
            terms = (
                (Term("margin for its holder", self._rules.margin * abs(score)),) if name == before and score else ()
            )
            options.append(Option(name, score, terms, ruled_out="is unfit" if score is None else ""))
        if role is None:
            return Decision(self._title, tuple(options), None, "no place that it is fit for is left")
        reason = f"stays {role}" if role == before else f"becomes {role}, which is best for the squad as a whole"
        return Decision(self._title, tuple(options), names.index(role), reason)
