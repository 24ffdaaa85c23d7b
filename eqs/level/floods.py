"""Sharing one search among the many paths to a goal.

A flood from the goal finds how far each corner is from there. With that for an estimate, a path's own search opens
only the corners on its way. Since estimates never show in an answer, a flood changes nothing but the time.
"""

from collections.abc import Callable, Hashable
from typing import TypeAlias

from .kernels.frontier import Guide
from .kernels.placing import FLOOD, FLOOD_ON, OUT_OF_MEMORY
from .scratch import Scratch

NO_GUIDE: Guide = Scratch().guide
WORTH_SHARING = 100
"""A search of fewer steps takes no longer than the Python round it."""

Pour: TypeAlias = Callable[[Scratch, int, int], int]
"""Runs a task of `find_paths` from the goal, up to a number of steps."""

_SEARCHES_ALONE = 3
_MOST_GOALS = 1024
# Floods are kept for this many half-edges together, at about 32 bytes each.
_MOST_HALF_EDGES, _FEWEST_FLOODS, _MOST_FLOODS = 1_000_000, 2, 64
_MOST_SHARES = 4


class Floods:
    """Each search for a popular goal takes its flood further by a few times its own steps, so that none waits long."""

    def __init__(self) -> None:
        self.by_goal: dict[Hashable, Scratch] = {}
        """The least recently needed comes first."""
        self._searches: dict[Hashable, int] = {}

    def note_search(self, goal: Hashable, steps: int, length: float, half_edges: int, pour: Pour) -> None:
        if len(self._searches) >= _MOST_GOALS:
            self._searches = {each: self._searches[each] for each in self.by_goal}
        searches = self._searches[goal] = self._searches.get(goal, 0) + 1
        if searches <= _SEARCHES_ALONE:
            return
        flood = self.by_goal[goal] = self.by_goal.pop(goal, None) or self._spare(half_edges)
        if flood.search["reach"][0] < length:
            done, share = flood.steps[0], steps * min(searches // _SEARCHES_ALONE, _MOST_SHARES)
            task = FLOOD_ON if done else FLOOD
            while pour(flood, task, done + share) == OUT_OF_MEMORY:
                flood.grow()
                task = FLOOD

    def _spare(self, half_edges: int) -> Scratch:
        if len(self.by_goal) < min(max(_MOST_HALF_EDGES // half_edges, _FEWEST_FLOODS), _MOST_FLOODS):
            flood = Scratch()
        else:
            flood = self.by_goal.pop(oldest := next(iter(self.by_goal)))
            del self._searches[oldest]
        if flood.half_edges < half_edges:
            flood.make_room(half_edges, 0)
        flood.search["reach"] = flood.search["steps"] = 0
        return flood
