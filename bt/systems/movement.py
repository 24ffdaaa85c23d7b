"""Orders to move: planning their paths, replanning them, and ending them."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from ...common.checks import Point, as_point, finite
from ...eqs import Level
from ...eqs.level.kernels.sight import line_is_clear
from ..bodies import ADRIFT, CLOSEST, END, NEXT, PACE, STALLED, TURNS, VX, VY, WIDTH, WITHIN, X
from ..entity import Agent, Entity
from . import steering

if TYPE_CHECKING:
    from ..world import World

_REPLANS_PER_STEP = 24
# A goal that has moved by less than this share of its distance is not worth a new path yet.
_DRIFT = 0.1


@dataclass(eq=False)
class Order:
    """One move. Only its holder can cancel it, so an old branch that stops late cannot halt a new one."""

    agent: Agent
    goal: Point
    status: Literal["moving", "arrived", "no path", "stuck", "cancelled"] = "moving"
    _planned_for: Point | None = None

    def retarget(self, goal: Any) -> None:
        """Head for a goal that has moved."""
        self.goal = as_point(goal, "A goal")
        if self.status == "moving" and self._planned_for:
            distance = math.dist(self.agent.position, self.goal) - self.agent._bodies.flat[self.agent._at + WITHIN]
            if math.dist(self.goal, self._planned_for) > _DRIFT * distance:
                self.agent.world._movement.replan(self)

    def cancel(self) -> None:
        if self.status == "moving":
            _end(self, "cancelled")

    @property
    def waypoints(self) -> list[Point]:
        """The rest of the path."""
        flat, at = self.agent._bodies.flat, self.agent._at
        rows = self.agent.world._movement._routes[int(flat[at + NEXT]) : int(flat[at + END]), :2].tolist()
        return list(map(tuple, rows)) if self.status == "moving" else []


def _end(order: Order, status: Any) -> None:
    order.status, order.agent.order = status, None
    flat, at = order.agent._bodies.flat, order.agent._at
    flat[at + NEXT] = flat[at + END] = flat[at + VX] = flat[at + VY] = 0


def walking_radius(agent: Entity) -> float:
    """A body without a radius gets a tiny one, or rounding would put it inside the walls that it runs along."""
    return max(agent.radius, _least_radius(agent.world.level))


def _least_radius(level: Level | None) -> float:
    return 1e-9 if level is None else 1e3 * level._terrain.slack


class Movement:
    name = "move"

    def __init__(self) -> None:
        self.hosted = True
        """False in a fork, which moves every agent itself."""
        self._routes = np.empty((64, 3))
        self._used = 0
        self._out_of_date: list[Order] = []
        self._has_bodies = False
        self._scratch, self._news = np.empty((0, 2)), np.empty((0, 2), np.int32)

    def admit(self, agent: Agent) -> None:
        """Do now whatever the agent's first move would otherwise wait for."""
        world = agent.world
        if world.level is not None:
            world.level.prepare(walking_radius(agent))
        self._has_bodies |= agent.radius > 0
        if not steering.move_all.signatures:  # pyright: ignore[reportFunctionMemberAccess]
            self._move(world, world._bodies.rows[:0], 0.0)

    def start(self, agent: Agent, goal: Point, within: float, speed: float | None, turn: bool) -> Order:
        within, pace = finite(within, "within", 0), -1.0 if speed is None else finite(speed, "speed", 0)
        route = _route(agent, goal, within) if agent.alive else None
        if route is None:
            return Order(agent, goal, "no path")
        if agent.order:
            agent.order.cancel()
        order = agent.order = Order(agent, goal)
        flat, at = agent._bodies.flat, agent._at
        flat[at + WITHIN], flat[at + PACE], flat[at + TURNS] = within, pace, bool(turn)
        self._follow(order, route, afresh=True)
        return order

    def replan(self, order: Order, afresh: bool = True) -> None:
        """`afresh` gives the agent new patience; one that was merely jostled keeps counting."""
        agent = order.agent
        route = _route(agent, order.goal, agent._bodies.flat[agent._at + WITHIN])
        if route is None:
            _end(order, "no path")
        else:
            self._follow(order, route, afresh)

    def level_changed(self, world: "World") -> None:
        """Replanning is spread over the next steps. Meanwhile walls still stop everyone."""
        self._out_of_date = []
        for agent in world.agents:
            self.admit(agent)
            if agent.order:
                agent._bodies.flat[agent._at + ADRIFT] = steering.OUT_OF_DATE
                self._out_of_date.append(agent.order)

    def step(self, world: "World", dt: float) -> None:
        if self._out_of_date:
            batch, self._out_of_date = (
                self._out_of_date[:_REPLANS_PER_STEP],
                self._out_of_date[_REPLANS_PER_STEP:],
            )
            for order in batch:
                if order.status == "moving":
                    self.replan(order)
        if not (self._used or self._has_bodies):
            return
        for row, outcome in self._move(world, world._bodies.rows, dt):
            order = world._bodies.owners[row].order  # pyright: ignore[reportAttributeAccessIssue]
            if outcome == steering.STUCK:
                _end(order, "stuck")
            elif outcome == steering.LOST or order.goal != order._planned_for:
                self.replan(order, afresh=outcome != steering.LOST)
            else:
                _end(order, "arrived")

    def forget(self, entity: Entity) -> None:
        if isinstance(entity, Agent) and entity.order:
            entity.order.cancel()

    def _move(self, world: "World", rows: Any, dt: float) -> list[list[int]]:
        if len(self._news) < len(rows):
            self._scratch, self._news = np.empty((2 * len(rows), 2)), np.empty((2 * len(rows), 2), np.int32)
        walls = steering.edges_of(world.level, "movement")
        by_x, least = rows[:, X].argsort(kind="stable"), _least_radius(world.level)
        count = steering.move_all(rows, by_x, self._routes, *walls, dt, least, self.hosted, self._scratch, self._news)
        return self._news[:count].tolist() if count else []

    def _follow(self, order: Order, route: list[Point], afresh: bool) -> None:
        agent = order.agent
        flat, at = agent._bodies.flat, agent._at
        rows, left = [(*route[-1], 0.0)], 0.0
        for k in range(len(route) - 2, -1, -1):
            left += math.dist(route[k], route[k + 1])
            rows.append((*route[k], left))
        order._planned_for = order.goal
        if left <= flat[at + WITHIN] * (1 + 1e-9):
            _end(order, "arrived")
            return
        count = len(rows) - 1
        if self._used + count > len(self._routes):
            self._compact(agent.world, count)
        self._routes[self._used : self._used + count] = rows[-2::-1]
        flat[at + NEXT], flat[at + END], flat[at + ADRIFT] = self._used, self._used + count, 0
        self._used += count
        if afresh:
            flat[at + CLOSEST], flat[at + STALLED] = left, 0

    def _compact(self, world: "World", extra: int) -> None:
        """Drop the waypoints that no one will visit any more, and leave room for as many again."""
        rows = world._bodies.rows
        counts = (rows[:, END] - rows[:, NEXT]).astype(np.int64)
        starts = np.cumsum(counts) - counts
        self._used = int(counts.sum())
        kept = self._routes[np.repeat(rows[:, NEXT].astype(np.int64) - starts, counts) + np.arange(self._used)]
        self._routes = np.concatenate([kept, np.empty((self._used + extra + 256, 3))])
        rows[:, NEXT], rows[:, END] = starts, starts + counts

    def check_routes(self, world: "World") -> None:
        """The kernel trusts the table, so one that came from a file is checked first."""
        rows, routes = world._bodies.rows, self._routes
        if not (
            rows.shape == (len(world._entities), WIDTH)
            and routes.shape[1:] == (3,)
            and rows.dtype == routes.dtype == np.float64
            and np.isfinite(rows).all()
            and np.isfinite(routes).all()
            and ((rows[:, NEXT] >= 0) & (rows[:, NEXT] <= rows[:, END]) & (rows[:, END] <= len(routes))).all()
        ):
            raise ValueError("the bodies and their routes do not agree")

    def get_state(self) -> dict[str, Any]:
        return {
            "routes": self._routes[: self._used],
            "out_of_date": self._out_of_date,
            "has_bodies": self._has_bodies,
        }

    def set_state(self, state: dict[str, Any]) -> None:
        self._routes, self._out_of_date, self._has_bodies = (
            state["routes"],
            state["out_of_date"],
            state["has_bodies"],
        )
        self._used = len(self._routes)


def _route(agent: Agent, goal: Point, within: float) -> list[Point] | None:
    """The points from the agent to the goal, or to beside it if the goal is too near a wall to stand on."""
    start, level = agent.position, agent.world.level
    if level is None:
        return [start, goal]
    finder = level._pathfinder(walking_radius(agent))
    if path := finder.path(start, goal):
        return list(path.points)
    entry, end = finder.nearest(start), finder.nearest(goal)
    if entry is None or end is None or math.dist(end, goal) > within + 1.5 * finder.radius:
        return None
    # An agent that a closing door caught may walk out of it, but no one may cross a wall to find room.
    for point, beside in ((start, entry), (goal, end)):
        for walls in level._layers(level._solid):
            if line_is_clear(walls.edges, *point, *point) and not line_is_clear(walls.edges, *point, *beside):
                return None
    path = finder.path(entry, end)
    return path and [start, *path.points]
