"""Does a crowd fit a 60 Hz frame? 500 agents in two teams sense, move, think at 10 Hz and query once a second.

The same crowd on stock py_trees and shapely does less: its agents have no bodies, and walk through each other.
"""

import inspect
import math
from collections.abc import Callable
from typing import Any

import numpy as np
import py_trees
from measuring import open_points, pillars, report, timed
from scripts import ShapelyLevel, grid, scaled

from outwit import bt, eqs

AGENTS, PILLARS, FRAME = 500, 180, 1 / 60
BUDGET = 52_000
"""A little over the work of 500 such queries a second, so that it evens out bunches and delays none for long."""
ROUTES = 24
SPEED, SIGHT, FOV = 3.0, 10.0, math.radians(120)
LEVEL, SHAPES = pillars(PILLARS)
STARTS = open_points(LEVEL, AGENTS)
OFFSETS = grid(10)

COVER = eqs.Query(
    eqs.Grid(around="self", radius=10, spacing=1),
    eqs.PathLength("self").within(4, 12),
    eqs.LineOfSight("threat").prefer_low(),
    eqs.Distance("threat").prefer_near(8),
    pick=eqs.RandomBest(0.1),
)


def soldier() -> bt.Node:
    # With a tick's wait for the answer, a cooldown of 0.9 s makes one query a second.
    chores = [bt.Cooldown(0.9, bt.RunQuery(COVER, into="goal")), bt.Sees(into="threat"), bt.Wait(0)]
    return bt.Sequence("soldier", False, [bt.Selector("chores", False, chores), bt.MoveTo("goal")])


def outwit_crowd(count: int = AGENTS, **settings: Any) -> bt.World:
    """More than `AGENTS` get a larger level and larger budgets, in proportion, and gather their queries."""
    scale = max(count // AGENTS, 1)
    if scale > 1 and "route_budget" in inspect.signature(bt.World).parameters:
        # The first release has none, and so finds a route for every answer.
        settings = {"route_budget": ROUTES * scale, "batch_queries": True} | settings
    level = LEVEL if scale == 1 else pillars(PILLARS * scale)[0]
    world, senses = bt.World(level, query_budget=BUDGET * scale, **settings), bt.Senses(sight=SIGHT, fov=FOV)
    for i, at in enumerate(open_points(level, count)):
        board = {"threat": (50, 50), "goal": None}
        world.spawn(soldier, at, speed=SPEED, radius=0.4, team="ab"[i % 2], senses=senses, think_rate=10, board=board)
        if i % (8 * scale) == 8 * scale - 1:
            world.step(FRAME)  # so that they do not all query in the same tenth of a second
    return world


def queries_per_second(world: bt.World) -> float:
    answered = 0
    for _ in range(180):
        before = [agent.results.get("goal") for agent in world.agents]
        world.step(FRAME)
        answered += sum(agent.results.get("goal") is not old for agent, old in zip(world.agents, before, strict=True))
    return answered / 3


class StockCrowd:
    def __init__(self) -> None:
        self.level, self.rng, self.frame = ShapelyLevel(SHAPES), np.random.default_rng(0), 0
        self.at, self.facing = STARTS.copy(), np.tile([1.0, 0.0], (AGENTS, 1))
        self.threat, self.waypoint = np.full((AGENTS, 2), 50.0), STARTS.copy()
        self.routes: list[list[np.ndarray]] = [[] for _ in range(AGENTS)]
        steps = (self.look, self.rethink, self.walk)
        self.trees = [
            py_trees.composites.Sequence("soldier", False, [Call(s, i) for s in steps]) for i in range(AGENTS)
        ]

    def look(self, i: int) -> None:
        others = self.at[1 - i % 2 :: 2]
        distances = np.hypot(*(others - self.at[i]).T)
        ahead = (distances <= SIGHT) & ((others - self.at[i]) @ self.facing[i] >= distances * math.cos(FOV / 2))
        if ahead.any() and (seen := self.level.sees(self.at[i], others[ahead])).any():
            self.threat[i] = others[ahead][seen][distances[ahead][seen].argmin()]

    def rethink(self, i: int) -> None:
        if self.frame % 60 != i % 60:
            return
        points = self.at[i] + OFFSETS
        points = points[((points > 0) & (points < LEVEL.bounds[2])).all(axis=1)]
        lengths = self.level.path_lengths(self.at[i], points, 12)
        points = points[(lengths >= 4) & (lengths <= 12)]
        if len(points):
            hidden = scaled(1.0 - self.level.sees(self.threat[i], points))
            total = (hidden + scaled(-np.abs(np.hypot(*(points - self.threat[i]).T) - 8))) / 2
            self.routes[i] = self.level.path(self.at[i], self.rng.choice(points[total >= total.max() - 0.1]), 12)
            self.waypoint[i] = self.at[i]

    def walk(self, i: int) -> None:
        if self.routes[i] and math.dist(self.at[i], self.waypoint[i]) < 1e-9:
            self.waypoint[i] = self.routes[i].pop(0)

    def step(self) -> None:
        self.frame += 1
        for tree in self.trees[self.frame % 6 :: 6]:
            tree.tick_once()
        legs = self.waypoint - self.at
        lengths = np.hypot(*legs.T)[:, None]
        np.divide(legs, lengths, out=self.facing, where=lengths > 1e-9)
        self.at += self.facing * np.minimum(lengths, SPEED * FRAME)


class Call(py_trees.behaviour.Behaviour):
    def __init__(self, function: Callable[[int], None], agent: int) -> None:
        super().__init__(function.__name__)
        self.function, self.agent = function, agent

    def update(self) -> bt.Status:
        self.function(self.agent)
        return bt.Status.SUCCESS


def frames(step: Callable[[], None], count: int) -> np.ndarray:
    timed(step, 120)
    return np.array([timed(step) for _ in range(count)]) * 1e3


def main() -> None:
    world = outwit_crowd()
    ours = frames(lambda: world.step(FRAME), 3600)
    p99 = np.percentile(ours, 99)
    report(
        "500 agents",
        f"{ours.mean():.2f} ms mean, {p99:.2f} ms p99, {ours.max():.1f} ms at most",
        "p99 8 ms",
        p99 < 8,
    )
    report("  queries answered per second", f"{queries_per_second(world):.0f}")
    stock = frames(StockCrowd().step, 600)
    figure = (
        f"{stock.mean():.1f} ms mean, {np.percentile(stock, 99):.1f} ms p99, {stock.mean() / ours.mean():.1f} x ours"
    )
    report("  on stock py_trees and shapely", figure)


if __name__ == "__main__":
    main()
