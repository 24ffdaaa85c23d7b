"""Taking frames of a world for the pages."""

import time

from ... import bt
from ...bt.core.clock import next_beat
from ...bt.recording.feed import Feed
from .history import History
from .trials import Journal

A_CROWD = 64
"""With more agents than this, only the decisions of those that a page has chosen are kept."""
_PERIOD = 0.1
_A_THRONG = 200
"""With more than this, frames are twice as far apart."""
_SEGMENT_SECONDS, _SEGMENT_FRAMES = 5.0, 200
# A game's own clock may be slow, or stand still. Then a frame is due after so many periods of real time.
_LONGEST_WAIT = 2.5


class Camera:
    def __init__(self, world: bt.World, history: History, journal: Journal) -> None:
        self._world, self._history, self._journal, self._feed = world, history, journal, Feed(world)
        self._kept: list[bt.Agent] = []
        self._due = self._segment_due = self._time = world.time
        self._frames_left, self._overdue = 0, 0.0

    @property
    def is_due(self) -> bool:
        return self._world.has_reached(self._due) or time.monotonic() > self._overdue

    def take(self, chosen: list[bt.Agent]) -> None:
        world = self._world
        period = _PERIOD * (2 if len(world.agents) > _A_THRONG else 1)
        self._overdue = time.monotonic() + _LONGEST_WAIT * period
        if world.time < self._time:
            self._history.start_again()
            self._due, self._frames_left = world.time, 0
        self._time, self._due = world.time, next_beat(self._due, period, world.time)
        kept = chosen if len(world.agents) > A_CROWD else list(world.agents)
        if kept != self._kept:
            self._feed.keep_decisions_of(kept)
            self._kept = kept
        if in_full := not self._frames_left or world.has_reached(self._segment_due):
            self._segment_due = world.time + _SEGMENT_SECONDS
            self._journal.trim(world.time)
        # If the frame fails, the next cannot build on it.
        left, self._frames_left = _SEGMENT_FRAMES if in_full else self._frames_left - 1, 0
        self._history.add(self._feed.frame(in_full), world.time, in_full)
        self._frames_left = left
        self._journal.note(kept, world.time)
