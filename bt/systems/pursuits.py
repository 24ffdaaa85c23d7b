"""Goals that keep moving: how fast they go, and where to head for them.

A walker that heads for where its goal was at the last tick arrives only after it has left. So over the last stretch
it heads for where the goal will be at the next tick, and has caught it when a tick finds it in range.
"""

import heapq
import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...common.checks import Point
from ..core.roster import Roster
from .moves import Move
from .orders import Order

# A goal that has not moved again after this many of its intervals, or seconds at first, has stopped.
_MISSED_BEATS, _FIRST_WAIT = 1.5, 2.0
# One that seems this many times as fast as the walker has jumped.
_JUMP = 3.0
# The share of a goal's movement between ticks by which a guess of it may be off.
_DOUBT = 0.25
# It is not cut off farther ahead than this many times the time that it would take to where it is now.
_FARTHEST_LEAD = 2.0


@dataclass(eq=False)
class Track:
    order: Order
    place: Point
    time: float
    velocity: Point = (0.0, 0.0)
    interval: float = 0.0
    """Between its last two moves; 0 until it has made two."""
    touched_in: int = -1
    """The last step in which the walker came up against it."""

    @property
    def speed(self) -> float:
        return math.hypot(*self.velocity)

    @property
    def stops_at(self) -> float:
        """Unless it has moved again by then."""
        return self.time + (_MISSED_BEATS * self.interval or _FIRST_WAIT)


class Pursuits:
    def __init__(self, roster: Roster) -> None:
        self._roster = roster
        self.tracks: dict[int, Track] = {}
        self._stops: list[tuple[float, int]] = []
        """A heap of each `stops_at` with its agent's id, including those that are out of date."""

    def note(self, order: Order, pace: float) -> None:
        """Its goal has moved."""
        now, track = self._roster.clock.time, self.tracks.get(order.agent.id)
        if track is None or math.dist(order.goal, track.place) > _JUMP * pace * (now - track.time):
            track = self.tracks[order.agent.id] = Track(order, order.goal, now)
        elif (seconds := now - track.time) > 0:
            track.velocity = (order.goal[0] - track.place[0]) / seconds, (order.goal[1] - track.place[1]) / seconds
            track.order, track.place, track.time, track.interval = order, order.goal, now, seconds
        heapq.heappush(self._stops, (track.stops_at, order.agent.id))

    def stopped(self) -> list[Order]:
        """Forget the goals that have stopped, and list their orders."""
        now, stops, over = self._roster.clock.time, self._stops, []
        while stops and stops[0][0] < now:
            time, id = heapq.heappop(stops)
            if (track := self.tracks.get(id)) and track.stops_at == time:
                over.append(self.tracks.pop(id).order)
        return over

    def reach(self, move: Move) -> float:
        """The distance from its goal that now counts as arriving."""
        track = self.tracks.get(move.order.agent.id)
        if track is None or move.manner == "follow":
            return move.within
        if track.touched_in >= max(self._roster.clock.steps - 1, 0):
            return math.inf
        return max(move.within, _DOUBT * track.speed * track.interval)

    def lead(self, move: Move, pace: float) -> Point | None:
        """Where to head for, if that is not the goal itself."""
        order, track = move.order, self.tracks.get(move.order.agent.id)
        if track is None or not track.speed or move.manner == "follow":
            return None
        distance = math.dist(order.agent.position, order.goal)
        if distance <= self.reach(move):
            return None
        seconds = _seconds_to_meet(move, track.velocity, pace) if move.manner == "intercept" else 0.0
        if distance - move.within <= pace * track.interval:
            seconds = max(seconds, track.interval)
        return self._ahead(order, track.velocity, seconds) if seconds else None

    def is_on(self, order: Order) -> bool:
        """Whether its goal is on the move."""
        return order.agent.id in self.tracks and self.tracks[order.agent.id].speed > 0

    def touch(self, order: Order) -> None:
        """The walker has come up against a body, which may be the one on its goal or merely one going that way."""
        track, agent = self.tracks[order.agent.id], order.agent
        slack = agent.radius / 2 + track.speed * (self._roster.clock.time - track.time)
        radius = self._roster.bodies.radius_at(order.goal[0], order.goal[1], slack)
        if radius and math.dist(agent.position, order.goal) <= agent.radius + radius + slack:
            track.touched_in = self._roster.clock.steps

    def ending(self, move: Move, end: Point) -> tuple[float, float]:
        """How far short of the end of its route a walker may stop, and how fast the goal is going."""
        within, speed = move.within, 0.0
        if track := self.tracks.get(move.order.agent.id):
            doubt, speed = _DOUBT * track.speed * track.interval, track.speed
            within = within - doubt if move.lead else within if move.manner == "follow" else max(within, doubt)
        return max(within - math.dist(end, move.lead or move.planned_for), 0.0), speed

    def _ahead(self, order: Order, velocity: Point, seconds: float) -> Point | None:
        """Where the goal will be, or most of the way to the wall that stops it."""
        navigator, (x, y, *height) = self._roster.space.navigator, order.goal
        places = [
            (x + velocity[0] * t, y + velocity[1] * t, *height) for t in (seconds * (1 - k / 8) for k in range(8))
        ]
        if navigator is None:
            return places[0]
        is_open = navigator.can_walk(np.array([order.goal] * 8), np.array(places), self._roster.walker_of(order.agent))
        return places[is_open.argmax()] if is_open.any() else None

    def get_state(self) -> list[Track]:
        return [each for each in self.tracks.values() if each.order.agent.alive]

    def set_state(self, tracks: list[Any]) -> None:
        self.tracks = {each.order.agent.id: each for each in tracks}
        self._stops = sorted((each.stops_at, id) for id, each in self.tracks.items())


def _seconds_to_meet(move: Move, velocity: Point, pace: float) -> float:
    """Until a walker that goes straight has the goal in range, if that keeps its velocity."""
    here, goal = move.order.agent.position, move.order.goal
    dx, dy, within = goal[0] - here[0], goal[1] - here[1], move.within
    latest = _FARTHEST_LEAD * (math.hypot(dx, dy) - within) / pace
    # The first root of |d + v t| = pace t + within.
    a = velocity[0] ** 2 + velocity[1] ** 2 - pace**2
    b = dx * velocity[0] + dy * velocity[1] - pace * within
    c = dx * dx + dy * dy - within**2
    if b * b < a * c or (divisor := math.sqrt(b * b - a * c) - b) <= 0:
        return max(latest, 0.0) / 4  # It cannot be met, and may well turn.
    return max(min(c / divisor, latest), 0.0)
