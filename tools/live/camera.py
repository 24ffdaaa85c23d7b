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
_SEGMENT_SECONDS, _SEGMENT_FRAMES = 5.0, 200
# In real seconds, for a game whose own clock is slow or stands still.
_LONGEST_WAIT = 0.25


class Camera:
    def __init__(self, world: bt.World, history: History, journal: Journal) -> None:
        self._world, self._history, self._journal, self._feed = world, history, journal, Feed(world)
        self._kept: list[bt.Agent] = []
        self._due = self._segment_due = self._time = world.time
        self._frames_left, self._taken_at = 0, 0.0

    @property
    def is_due(self) -> bool:
        return self._world.has_reached(self._due) or time.monotonic() > self._taken_at + _LONGEST_WAIT

    def take(self, chosen: list[bt.Agent]) -> None:
        world, self._taken_at = self._world, time.monotonic()
        if world.time < self._time:
            self._history.start_again()
            self._due, self._frames_left = world.time, 0
        self._time, self._due = world.time, next_beat(self._due, _PERIOD, world.time)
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
