"""Where a leader has walked and is about to, and who follows it."""

import bisect
import itertools
import math
from typing import Any

from py_trees.common import Status

from ...common.axes import are_level, ground_offset, upright
from ...common.checks import Point
from ...eqs.level.doors import DOOR
from ..core.entity import Entity, body_of
from ..nodes.base import Node
from ..world import Agent, engine_of

# The trail has a point for each such share of a spacing. The leader's speed is averaged over about so many seconds.
_GRAIN, _SMOOTHING = 0.25, 0.15
# A leader who is this many spacings further after one step has not walked there.
_LEAP = 4.0
# The trail reaches this many spacings further back than a single file does.
_SPARE = 4


class Track:
    """A line on one floor, measured from the leader: behind it is below zero. It runs straight on past both ends.

    Its points are upright. On a slope, their heights are only near those of the ground.
    """

    def __init__(self, behind: list[Point], ahead: list[Point], heading: float, grain: float, up: int) -> None:
        self._points = points = [upright(point, up) for point in (*behind, *ahead)]
        lengths = list(itertools.accumulate(map(math.dist, points, points[1:]), initial=0.0))
        self._marks = [each - lengths[len(behind) - 1] for each in lengths]
        self.start, self.end, self._grain = self._marks[0], self._marks[-1], grain
        self._backward = self._forward = self._heading = math.cos(heading), math.sin(heading)
        # Over less than a grain, a nudge would swing the whole formation round.
        if self.end - self.start >= grain:
            self._backward = self._between(self.start, min(self.start + 2 * grain, self.end))
            self._forward = self._between(max(self.end - 2 * grain, self.start), self.end)

    def at(self, mark: float) -> Point:
        marks, points = self._marks, self._points
        if mark <= self.start:
            return shifted(points[0], self._backward, mark - self.start)
        if mark >= self.end:
            return shifted(points[-1], self._forward, mark - self.end)
        after = bisect.bisect_right(marks, mark)
        share = (mark - marks[after - 1]) / (marks[after] - marks[after - 1])
        return tuple([a + share * (b - a) for a, b in zip(points[after - 1], points[after], strict=True)])

    def within_ends(self, mark: float) -> Point:
        """As `at`, but never past an end."""
        return self.at(min(max(mark, self.start), self.end))

    def direction(self, mark: float) -> Point:
        """A unit vector that turns gradually at corners."""
        return self._between(mark - 3 * self._grain, mark + 3 * self._grain)

    def beside(self, mark: float, aside: float) -> Point:
        """Aside is toward +y for a line that runs toward +x."""
        dx, dy = self.direction(mark)
        return shifted(self.at(mark), (-dy, dx), aside)

    def locate(self, point: Point, reach: float) -> tuple[float, float]:
        """The mark and the distance aside of a point, by the nearest part of the line from the leader up to `reach`."""
        step = 2 * self._grain
        mark = min((step * i for i in range(int(reach / step) + 1)), key=lambda each: math.dist(point, self.at(each)))
        (x, y), (dx, dy) = self.at(mark)[:2], self._between(mark, mark + step)
        along, aside = (point[0] - x) * dx + (point[1] - y) * dy, (point[1] - y) * dx - (point[0] - x) * dy
        return mark + along, aside

    def _between(self, first: float, last: float) -> Point:
        a, b = self.at(first), self.at(last)
        length = math.dist(a[:2], b[:2])
        return ((b[0] - a[0]) / length, (b[1] - a[1]) / length) if length > 1e-6 * self._grain else self._heading


def shifted(point: Point, direction: Point, distance: float) -> Point:
    return point[0] + direction[0] * distance, point[1] + direction[1] * distance, *point[2:]


class March:
    """It keeps a trail only while someone is in formation. A place belongs to a node, as a turn does."""

    def __init__(self) -> None:
        self._followers: dict[Node, float] = {}
        """From the front to the back, each with its spacing."""
        self._trail: list[Point] = []
        """Oldest first. The last is where the leader was at the last step."""
        self._heading = 0.0
        self.speed = self._walked = 0.0
        """The leader's, and how far it has come since that was worked out."""

    @property
    def followers(self) -> list[Agent]:
        return list(dict.fromkeys(node.agent for node in self._followers))

    def place_of(self, node: Node, leader: Entity, spacing: float) -> tuple[int, Track]:
        """A follower's rank, from 1, and the line that it goes by."""
        is_new = node not in self._followers
        self._followers[node] = spacing
        self._extend(leader)
        order = leader.order if isinstance(leader, Agent) and not leader.world.crossing_of(leader) else None
        space, height = engine_of(leader.world).roster.space, self._trail[-1][2:]
        ahead = order.waypoints if order else []
        if not space.headroom:
            ahead = list(itertools.takewhile(lambda point: point[2:] == height, ahead))
        track = Track(self._trail, ahead, self._heading, _GRAIN * spacing, space.up)
        if is_new:
            self._fall_in(leader, track, spacing)
        return self.followers.index(node.agent) + 1, track

    def release(self, node: Node) -> None:
        self._followers.pop(node, None)

    def drop(self, agent: Entity) -> None:
        self._followers = {node: spacing for node, spacing in self._followers.items() if node.agent is not agent}

    def restart(self) -> None:
        self._trail, self.speed, self._walked = [], 0.0, 0.0

    def step(self, leader: Entity | None, dt: float) -> None:
        if self._followers:
            self._followers = {
                node: spacing for node, spacing in self._followers.items() if node.status is Status.RUNNING
            }
        if leader is None or not self._followers:
            self.restart()
            return
        self._extend(leader)
        if dt:
            self.speed += (self._walked / dt - self.speed) * -math.expm1(-dt / _SMOOTHING)
            self._walked = 0.0

    def get_state(self) -> dict[str, Any]:
        leader = {"trail": self._trail, "heading": self._heading, "speed": self.speed, "walked": self._walked}
        return {"followers": list(self._followers.items()), **leader}

    def set_state(self, state: dict[str, Any]) -> None:
        """A node that a patch has removed is None."""
        self._followers = {node: spacing for node, spacing in state["followers"] if node is not None}
        self._trail, self._heading = state["trail"], state["heading"]
        self.speed, self._walked = state["speed"], state["walked"]

    def _fall_in(self, leader: Entity, track: Track, spacing: float) -> None:
        """The nearest go first, and two of one row keep to their sides, so that no one has to push past another."""
        nodes, (dx, dy) = sorted(self._followers, key=lambda node: leader.distance_to(node.agent)), track.direction(0.0)
        for i in range(0, len(nodes) - 1, 2):
            x, y = ground_offset(nodes[i].agent.position, nodes[i + 1].agent.position, body_of(leader).up)
            if y * dx - x * dy > spacing / 2:
                nodes[i], nodes[i + 1] = nodes[i + 1], nodes[i]
        self._followers = {node: self._followers[node] for node in nodes}

    def _extend(self, leader: Entity) -> None:
        """No one can stand on a link, so the trail begins anew at its far end."""
        trail, crossing = self._trail, leader.world.crossing_of(leader)
        here = crossing.end if crossing and crossing.kind != DOOR else leader.position
        if trail and here == trail[-1]:
            return
        spacing = min(self._followers.values())
        space = engine_of(leader.world).roster.space
        is_walked = trail and here == leader.position and are_level(here, trail[-1], space.up, space.headroom)
        if not is_walked or math.dist(here, trail[-1]) > _LEAP * spacing:
            self._trail, self._heading = [here], leader.heading
            return
        self._walked += math.dist(here, trail[-1])
        if len(trail) > 1 and math.dist(trail[-2], trail[-1]) < _GRAIN * spacing:
            trail.pop()
        trail.append(here)
        depth = (len(self._followers) + _SPARE) * max(self._followers.values())
        del trail[: -math.ceil(depth / (_GRAIN * spacing))]
