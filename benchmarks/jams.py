"""Jams, played by Outwit and by RVO2 on Outwit's paths; and the cost of a crowd in the open.

`--tune` searches RVO2's settings for each jam, on seeds of its own. `--plot FILE` draws the trails.
"""

import argparse
import itertools
import math
import statistics
import time
from typing import NamedTuple, Protocol

import numpy as np
import pyrvo
import shapely
from jam_scenes import JAMS, RADIUS, SPEED, Jam
from matplotlib.figure import Figure
from measuring import report, time_system
from scipy.spatial.distance import pdist

from outwit import bt, eqs

FRAME, LIMIT = 1 / 60, 120
SEEDS, TUNING_SEEDS = range(2026, 2031), (1, 2, 3)


class Settings(NamedTuple):
    horizon: float
    wall_horizon: float
    neighbours: int
    shake: float
    """Random velocity that is added to break ties, as RVO2's examples do."""


GRID = list(itertools.starmap(Settings, itertools.product((0.05, 0.15, 0.5, 2), (0.05, 0.3), (10,), (0.01, 1))))
TUNED = {
    "door": Settings(0.05, 0.05, 10, 0.01),
    "swap": Settings(0.05, 0.3, 10, 1),
    "corridor": Settings(0.05, 0.05, 10, 0.01),
    "head-on": Settings(0.05, 0.3, 10, 0.01),
    "circle": Settings(2, 0.3, 10, 1),
}


class Player(Protocol):
    def step(self) -> float:
        """Returns the seconds that moving took."""
        ...

    def positions(self) -> np.ndarray: ...

    def arrived(self) -> int: ...


class Outwit:
    """Only the system "move" is timed, with its route following and replanning."""

    def __init__(self, jam: Jam) -> None:
        self.world = bt.World(jam.level)
        body = {"speed": SPEED, "radius": RADIUS, "think_rate": 1e-6}
        self.orders = [self.world.spawn(lambda: bt.Wait(1e9), at, **body).move_to(goal) for at, goal in jam.trips]
        self.seconds = time_system(self.world, "move")

    def step(self) -> float:
        self.world.step(FRAME)
        return self.seconds.pop()

    def positions(self) -> np.ndarray:
        return self.world.positions_of(self.world.agents)

    def arrived(self) -> int:
        return sum(order.status == "arrived" for order in self.orders)


class Rvo2:
    """It heads for the farthest waypoint that it has room to, and gets a new path if it has lost them all.

    It has arrived once it has been within a radius of its goal, and then keeps to it. Only its own step is timed.
    """

    def __init__(self, jam: Jam, settings: Settings) -> None:
        self.level, self.shake, self.rng = jam.level, settings.shake, np.random.default_rng(0)
        reach = 2 * RADIUS + min(2 * SPEED * settings.horizon + RADIUS, 6 * RADIUS)
        self.sim = pyrvo.RVOSimulator(
            FRAME, reach, settings.neighbours, settings.horizon, settings.wall_horizon, RADIUS, SPEED
        )
        walls = shapely.get_parts(shapely.orient_polygons(jam.level.obstacles))
        for wall in walls[~shapely.is_empty(walls)]:
            self.sim.add_obstacle(list(wall.exterior.coords[:-1]))
        self.sim.process_obstacles()
        for at, _ in jam.trips:
            self.sim.add_agent(at)
        self.goals = np.array([goal for _, goal in jam.trips])
        self.routes = [list(jam.level.path(at, goal, RADIUS).points[1:]) for at, goal in jam.trips]
        self.has_arrived = np.zeros(len(self.goals), bool)

    def step(self) -> float:
        places = self.positions()
        self.has_arrived |= np.hypot(*(self.goals - places).T) <= RADIUS
        in_sight = self.level.sees(places, np.array([route[0] for route in self.routes]))
        for i, at in enumerate(map(tuple, places.tolist())):
            self._update_route(i, at, in_sight[i])
        wishes = np.array([route[0] for route in self.routes]) - places
        distances = np.hypot(*wishes.T)
        wishes *= np.minimum(SPEED / np.maximum(distances, 1e-9), 1 / FRAME)[:, None]
        wishes += self.rng.uniform(-self.shake, self.shake, wishes.shape) * ~self.has_arrived[:, None]
        for i, wish in enumerate(wishes.tolist()):
            self.sim.set_agent_pref_velocity(i, tuple(wish))
        start = time.process_time()
        self.sim.do_step()
        return time.process_time() - start

    def _update_route(self, i: int, at: tuple[float, float], is_in_sight: bool) -> None:
        route = self.routes[i]
        if not is_in_sight and (path := self.level.path(self.level.nearest_open(at, RADIUS), route[-1], RADIUS)):
            route[:] = path.points[1:]
        while len(route) > 1 and (
            math.dist(at, route[0]) < RADIUS / 4 or self.sim.query_visibility(at, route[1], 0.95 * RADIUS)
        ):
            del route[0]

    def positions(self) -> np.ndarray:
        return np.array([self.sim.get_agent_position(i).to_tuple() for i in range(len(self.goals))])

    def arrived(self) -> int:
        return int(self.has_arrived.sum())


class Outcome(NamedTuple):
    arrivals: float
    """As a share."""
    seconds: float
    """Until all had arrived, or the limit."""
    overlap: float
    """The deepest after the first half second, as a share of a body's width."""
    cost: float
    """Mean seconds per step."""
    trails: np.ndarray


def play(player: Player) -> Outcome:
    trails, costs = [player.positions()], []
    while player.arrived() < len(trails[0]) and len(costs) * FRAME < LIMIT:
        costs.append(player.step())
        if len(costs) % 3 == 0:
            trails.append(player.positions())
    overlap = max(1 - pdist(places).min() / (2 * RADIUS) for places in trails[10:])
    share = player.arrived() / len(trails[0])
    return Outcome(share, len(costs) * FRAME, max(overlap, 0), statistics.mean(costs), np.array(trails))


def means(outcomes: list[Outcome]) -> list[float]:
    return np.mean([outcome[:4] for outcome in outcomes], axis=0).tolist()


def describe(outcomes: list[Outcome]) -> str:
    arrivals, seconds, overlap, cost = means(outcomes)
    return f"{arrivals:6.1%} arrive, clear in {seconds:5.1f} s, overlap {overlap:4.0%}, {cost * 1e3:.2f} ms a step"


def tune() -> None:
    for name, make in JAMS.items():
        for settings in GRID:
            report(f"{name}, {settings}", describe([play(Rvo2(make(seed), settings)) for seed in TUNING_SEEDS]))


def compare(plot: str | None) -> None:
    figure = Figure(figsize=(16, 4 * len(JAMS)), layout="constrained")
    for (name, make), row in zip(JAMS.items(), figure.subplots(len(JAMS), 2), strict=True):
        ours = [play(Outwit(make(seed))) for seed in SEEDS]
        theirs = [play(Rvo2(make(seed), TUNED[name])) for seed in SEEDS]
        (arrivals, seconds, *_), (their_arrivals, their_seconds, *_) = means(ours), means(theirs)
        leads = arrivals >= their_arrivals and seconds < their_seconds
        report(f"{name}: Outwit", describe(ours), "as many, sooner", leads)
        report(f"{name}: RVO2", describe(theirs))
        for axes, outcome, player in zip(row, (ours[0], theirs[0]), ("Outwit", "RVO2"), strict=True):
            axes.plot(outcome.trails[:, :, 0], outcome.trails[:, :, 1], linewidth=0.5)
            axes.set(title=f"{name}: {player}", aspect="equal")
    if plot:
        figure.savefig(plot, dpi=90)


def in_the_open(count: int = 500) -> None:
    """One to every 16 square metres, on trips that outlast the measurement."""
    side, rng = math.isqrt(count) + 1, np.random.default_rng(0)
    starts = [(4.0 * (i % side), 4.0 * (i // side)) for i in range(count)]
    turns = rng.uniform(0, math.tau, count)
    trips = [((x, y), (x + 300 * math.cos(a), y + 300 * math.sin(a))) for (x, y), a in zip(starts, turns, strict=True)]
    jam, costs = Jam(eqs.Level((-400, -400, 500, 500)), trips), {"Outwit": [], "RVO2": []}
    for _ in range(7):
        for name, player in (("Outwit", Outwit(jam)), ("RVO2", Rvo2(jam, TUNED["circle"]))):
            costs[name].append(statistics.mean(player.step() for _ in range(300)))
    ours, theirs = map(statistics.median, costs.values())
    figure = f"{ours * 1e3:.2f} ms against {theirs * 1e3:.2f}: {theirs / ours:.1f} x cheaper"
    report(f"{count} walkers in the open", figure, "2 x", theirs / ours >= 2)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tune", action="store_true")
    parser.add_argument("--plot")
    arguments = parser.parse_args()
    if arguments.tune:
        tune()
    else:
        compare(arguments.plot)
        in_the_open()
