"""Where a follower is to go: to its place if there is room, and otherwise into single file, or out of the way."""

import itertools
import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from ...common.axes import are_level, upright, upright_rows
from ...common.checks import Floats, Point
from ...eqs.space.surface import onto_surface
from ..core.entity import Entity
from ..world import Agent, engine_of
from .trail import Track, shifted

Line = tuple[Point, Point]

# A follower aims for where its place will be in so many seconds, at the pace that gets it there in time.
_HORIZON = 0.5
# In spacings: how far ahead it wants room, so as to be in file by the time it is at a door; and how near is there.
_FORESIGHT, _NEAR = 1.5, 0.15
# Two bodies pass with their middles this many times the sum of their radii apart.
_BERTH = 1.25


class Aim(NamedTuple):
    goal: Point | None
    """None to stand still."""
    within: float = 0.0
    speed: float = math.inf
    """The least that will do."""


class Outlook:
    """One follower's view of the march at one moment. `speed` is the leader's. Its places are all upright."""

    def __init__(self, agent: Agent, leader: Entity, track: Track, speed: float, rank: int, spacing: float) -> None:
        self._agent, self._track, self._speed, self._rank, self._spacing = agent, track, speed, rank, spacing
        self._space = engine_of(agent.world).roster.space
        self._here = upright(agent.position, self._space.up)
        self._berth = _BERTH * (agent.radius + leader.radius) if agent.radius and leader.radius else 0.0
        # A leader that the game moves has no route to go by, and is taken to walk straight on.
        self._to_go = track.end or (math.inf if speed * _HORIZON > _NEAR * spacing else 0.0)
        self._lead = min(speed * _HORIZON, self._to_go)

    def in_formation(self, ahead: float, aside: float) -> Aim | None:
        """None unless there is room at the place and a little further on, and a straight way to it."""
        track, mark, room = self._track, ahead + self._lead, math.copysign(self._agent.radius, aside)
        foresight = min(_FORESIGHT * self._spacing, self._to_go - self._lead)
        marks = mark, mark + foresight / 2, mark + foresight
        edges, place = [track.beside(each, aside + room) for each in marks], track.beside(mark, aside)
        lines = [(track.within_ends(each), track.at(each)) for each in marks]
        lines += [*zip(map(track.at, marks), edges, strict=True), *itertools.pairwise(edges), *self._lanes_to(place)]
        if not self._are_clear(lines):
            return None
        # Straight behind the leader there is always room, but there may be none to get past it.
        return (None if aside or ahead > 0 else self._making_way()) or self._toward(place, 0.0)

    def in_file(self) -> Aim:
        """Where the trail does not reach back to its place, it merely keeps its distance."""
        if aim := self._making_way():
            return aim
        track, mark = self._track, min(self._lead - self._rank * self._spacing, 0.0)
        goal, within = track.at(mark), 0.0
        if not self._are_clear([(track.within_ends(mark), goal)]):
            goal, within = (track.at(track.start), track.start - mark) if mark < track.start else (track.at(0.0), -mark)
        return self._toward(goal, within) if self._are_clear([(self._here, goal)]) else Aim(goal, within)

    def _toward(self, goal: Point, within: float) -> Aim:
        """For a goal that there is a straight way to."""
        agent, distance = self._agent, math.dist(self._here, goal) - within
        if not self._to_go:
            is_there = distance <= _NEAR * self._spacing
            return Aim(None) if is_there else Aim(goal, within, max(distance / _HORIZON, agent.speed / 2))
        (x, y), (dx, dy) = self._here[:2], self._track.direction(0.0)
        is_past = (goal[0] - x) * dx + (goal[1] - y) * dy < 0
        if is_past and distance < self._rank * self._spacing:
            return Aim(None)  # Its place is coming to it.
        return Aim(goal, within, max(distance / _HORIZON, self._speed / 2, agent.speed / 20))

    def _making_way(self) -> Aim | None:
        """For one who is in front of the leader. In a corridor it has to go on ahead until it can step aside."""
        track, here, spacing = self._track, self._here, self._spacing
        if not self._berth or not are_level(here, track.at(0.0), 2, self._space.headroom):
            return None
        mark, aside = track.locate(here, (self._rank + 2) * spacing)
        if mark <= 0 or abs(aside) > 3 * spacing or not self._are_clear([(here, track.at(mark))]):
            return None
        if not self._to_go:
            return None if self._room_beside(0.0, (self._berth, -self._berth)) else Aim(None)
        if abs(aside) >= self._berth:
            return Aim(None)
        side = math.copysign(1, aside) if abs(aside) > self._berth / 4 else (-1) ** (self._rank + 1)
        # Those who are further from the leader get there first, and leave the nearer room to the others.
        widths = self._berth * (1.2 + (self._rank - 1) // 2), self._berth * 1.2
        place = self._room_beside(mark + spacing / 2, [sign * width for width in widths for sign in (side, -side)])
        return Aim(place or track.at(mark + _FORESIGHT * spacing))

    def _room_beside(self, mark: float, asides: Iterable[float]) -> Point | None:
        track = self._track
        for aside in asides:
            if self._are_clear(
                [(track.at(mark), track.beside(mark, aside + math.copysign(self._agent.radius, aside)))]
            ):
                return track.beside(mark, aside)
        return None

    def _lanes_to(self, end: Point) -> list[Line]:
        """The middle and nearly the edges of the ground that its body would cover. A navigator may test bare lines."""
        start, edge = self._here, 0.9 * self._agent.radius
        length = math.dist(start[:2], end[:2]) or 1.0
        across = (start[1] - end[1]) / length, (end[0] - start[0]) / length
        return [(shifted(start, across, side), shifted(end, across, side)) for side in (0.0, edge, -edge)]

    def place_for(self, goal: Point) -> Point:
        """The goal of an aim as a position in the world."""
        return tuple(self._on_ground([goal])[0].tolist()) if self._space.headroom else goal

    def _on_ground(self, points: Sequence[Point]) -> Floats:
        space, places = self._space, np.array(points, np.float64)
        if not space.headroom:
            return places
        return onto_surface(space.navigator, upright_rows(places, space.up), self._agent.world.walker_of(self._agent))

    def _are_clear(self, lines: list[Line]) -> bool:
        world = self._agent.world
        if world.navigator is None:
            return True
        if not self._space.headroom and any(start[2:] != end[2:] for start, end in lines):
            return False
        starts, ends = (self._on_ground(points) for points in zip(*lines, strict=True))
        return bool(np.all(world.navigator.can_walk(starts, ends, world.walker_of(self._agent))))
