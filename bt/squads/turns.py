"""A limit on how many do something at once, with a line for the others."""

from typing import Any

from py_trees.common import Status

from ...eqs import Decision, Option
from ..nodes.base import Node
from ..world import Agent

# One who waits keeps its place for twice the time between its last two tries, within these seconds.
_SHORTEST_HOLD, _FIRST_HOLD, _LONGEST_HOLD = 0.25, 1.0, 3.0


class Turns:
    """Those of one kind. A turn belongs to a node, so it cannot outlive the node's run, even through a patched save."""

    def __init__(self, kind: str) -> None:
        self._title = f"Turn to {kind}"
        self._holders: list[Node] = []
        self._line: dict[Agent, float] = {}
        """When each last asked. The first has waited longest."""
        self._holds: dict[Agent, float] = {}
        """For how long after that each keeps its place."""

    @property
    def holders(self) -> list[Agent]:
        return list(dict.fromkeys(node.agent for node in self._holders))

    def ask(self, agent: Agent, limit: int) -> bool:
        """Whether it could have a turn now. Asking is what keeps a place in the line."""
        holders, now = self.holders, agent.world.time
        if agent in holders:
            return True
        self._keep_place(agent, now)
        waiting = [
            each for each, asked_at in self._line.items() if now <= asked_at + self._holds.get(each, _FIRST_HOLD)
        ]
        ahead = waiting[: waiting.index(agent)]
        if len(holders) + len(ahead) < limit:
            return True
        self._show(agent, f"waits behind {len(ahead)}, while {len(holders)} of {limit} turns are taken")
        return False

    def take(self, node: Node, limit: int) -> bool:
        if node not in self._holders:
            if not self.ask(node.agent, limit):
                return False
            self._line.pop(node.agent, None)
            self._holders.append(node)
        self._show(node.agent, "has a turn", has_turn=True)
        return True

    def release(self, node: Node) -> None:
        if node in self._holders:
            self._holders.remove(node)
            if node.agent not in self.holders:
                self._show(node.agent, "has had its turn")

    def drop(self, agent: Agent) -> None:
        self._line.pop(agent, None)
        self._holds.pop(agent, None)
        for node in [node for node in self._holders if node.agent is agent]:
            self.release(node)

    def step(self, now: float) -> None:
        for node in [node for node in self._holders if node.status is not Status.RUNNING]:
            self.release(node)
        for agent in [agent for agent, asked_at in self._line.items() if asked_at + _LONGEST_HOLD < now]:
            del self._line[agent]
            self._show(agent, "no longer waits")

    def get_state(self) -> dict[str, Any]:
        return {"holders": self._holders, "line": self._line, "holds": self._holds}

    def set_state(self, state: dict[str, Any]) -> None:
        """A node that a patch has removed is None."""
        self._holders = [node for node in state["holders"] if node is not None]
        self._line, self._holds = state["line"], state["holds"]

    def _keep_place(self, agent: Agent, now: float) -> None:
        """A free turn waits for one who thinks seldom, but not for long for one who has lost interest."""
        if gap := now - self._line.get(agent, now):
            self._holds[agent] = min(max(2 * gap, _SHORTEST_HOLD), _LONGEST_HOLD)
        self._line[agent] = now

    def _show(self, agent: Agent, reason: str, has_turn: bool = False) -> None:
        """The recorder stores each new decision, so one that says the same is left as it is."""
        if getattr(agent.decisions.get(self._title), "reason", None) != reason:
            holders = self.holders
            options = [Option(repr(each), 1.0, position=each.position) for each in holders]
            options += [Option(repr(each), None, position=each.position, ruled_out="waits") for each in self._line]
            chosen = holders.index(agent) if has_turn else None
            agent.decisions[self._title] = Decision(self._title, tuple(options), chosen, reason)
