"""The trees that are not ticked, because a tick would change nothing."""

import functools
import heapq
import itertools
import math
from collections.abc import Callable, Iterable, Mapping, Sequence

from ..core.clock import TOLERANCE
from ..core.entity import Actor
from ..trees.resting import Rest
from ..trees.ticking import RUNNING
from ..trees.tree import Tree

# Of the trees whose turn it has been, one in this many is looked at: to let it rest, or to see that it still may.
_LOOK_EVERY = 11


class Sleepers:
    """One that waits only for the time is passed over unseen. One that waits for more is asked at each turn."""

    def __init__(self) -> None:
        self.rests: dict[int, Rest] = {}
        """By the agent's id, as are the next two, which share them out."""
        self._unseen: set[int] = set()
        self._asked: dict[int, Callable[[], bool]] = {}
        self._alarms: list[tuple[float, int]] = []
        """A heap of times and ids. One that is out of date merely wakes a tree early."""
        self._ids: tuple[Sequence[Actor], list[int]] = (), []
        self.visited: set[int] = set()
        """Those whose list of visitors has been handed out. It may be added to at any time, so they do not rest."""

    def expect_visitors(self, id: int) -> None:
        self.visited.add(id)
        self.wake(id)

    def awake_among(self, agents: Sequence[Actor], trees: Mapping[int, Tree], now: float) -> Iterable[Actor]:
        """It goes through them only as they are asked for, so that one agent's tick can wake a later one."""
        while self._alarms and self._alarms[0][0] <= now + TOLERANCE:
            self.wake(heapq.heappop(self._alarms)[1])
        if agents is not self._ids[0]:
            self._ids = agents, [agent.id for agent in agents]
        asked = self._asked
        for id in itertools.filterfalse(self._unseen.__contains__, self._ids[1]):
            if is_idle := asked.get(id):
                if is_idle():
                    continue
                self.wake(id)
            yield trees[id].agent

    def look_over(self, agents: Sequence[Actor], trees: Mapping[int, Tree], step: int, now: float) -> None:
        for agent in agents[step % _LOOK_EVERY :: _LOOK_EVERY]:
            if rest := self.rests.get(agent.id):
                if not rest.is_undisturbed():
                    self.wake(agent.id)
            elif agent.root.status is RUNNING and agent.id not in self.visited:
                rest = Rest(functools.partial(self.wake, agent.id))
                if rest.begin(agent.root, now):
                    self._add(trees[agent.id], rest)

    def wake(self, id: int, *_: object) -> None:
        if self.rests.pop(id, None):
            self._unseen.discard(id)
            self._asked.pop(id, None)

    def wake_all(self) -> None:
        for id in list(self.rests):
            self.wake(id)
        self._ids = (), []

    def _add(self, tree: Tree, rest: Rest) -> None:
        id = tree.agent.id
        self.rests[id], tree.wake = rest, rest.wake
        if rest.is_idle is None:
            self._unseen.add(id)
        else:
            self._asked[id] = rest.is_idle
        if len(self._alarms) > 2 * len(self.rests):
            self._alarms = sorted((each.until, id) for id, each in self.rests.items() if each.until < math.inf)
        elif rest.until < math.inf:
            heapq.heappush(self._alarms, (rest.until, id))
