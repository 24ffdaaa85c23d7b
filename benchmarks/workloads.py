"""The work of the other benchmarks, on the first release's API alone, for `against_release.py`.

Run as a script, it reads the name of a workload from each line of its input, and answers with CPU seconds per call.
"""

import functools
import gc
import math
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import bayes
import crowd
import guard_tree
import numpy as np
import queries
import ranking
import shapely
import trees
from measuring import open_points, pillars

from outwit import bt, scenes

Work = Callable[[], object]
FOLDER = tempfile.TemporaryDirectory()


def ticks() -> Work:
    return functools.partial(trees.crowd(1000).step, 0.1)


def guard_ticks() -> Work:
    world = bt.World()
    for agent in range(500):
        world.spawn(guard_tree.tree, board=guard_tree.first_values(agent))
    return functools.partial(world.step, guard_tree.STEP)


def forks(closed: bool) -> Work:
    world = trees.crowd(30)
    world.step(0.1)
    return (lambda: world.fork().close()) if closed else world.fork


def spawns() -> Work:
    world = trees.crowd(30)
    return lambda: world.despawn(world.spawn(trees.tree, board=trees.first_values(0), tags=["new"]))


def sight() -> Work:
    level = pillars(29)[0]
    cases = [(player, at + queries.OFFSETS) for at, player in queries.places(level)]
    return lambda: [level.sees(*case) for case in cases]


def paths() -> Work:
    level = pillars(29)[0]
    trips = open_points(level, 100).reshape(-1, 2, 2).tolist()
    return lambda: [level.path(a, b) for a, b in trips]


def door() -> Work:
    level = pillars(500)[0]
    level.prepare(0.4)
    x, y = open_points(level, 1, margin=20)[0]
    return lambda: level.with_obstacle("door", shapely.box(x, y, x + 2, y + 0.5))


def query(with_paths: bool) -> Work:
    level, asked = pillars(29)[0], queries.make_query(queries.make_model(Path(FOLDER.name)), with_paths)
    contexts = [{"self": tuple(at.tolist()), "player": tuple(foe.tolist())} for at, foe in queries.places(level)]
    return lambda: [asked.run(level, each).best for each in contexts]


def crowd_second(count: int, recorded: bool = False) -> Work:
    world = crowd.outwit_crowd(count)
    if recorded:
        bt.Recorder(world, Path(FOLDER.name, "crowd.outwit"))
    return lambda: [world.step(crowd.FRAME) for _ in range(60)]


def rank(count: int) -> Work:
    return functools.partial(ranking.RANKER.rank, ranking.scatter(pillars(29)[0], count))


def fighter() -> Work:
    tables, who, agent = bayes.battle(np.random.default_rng(0))
    return lambda: tables.infer(who.situation(agent)).best()


def games(scene: str, count: int, steps: float = math.inf, **settings: object) -> Work:
    def play() -> None:
        for seed in range(count):
            game = scenes.find_scene(scene).make(seed, settings)
            while not game.done and game.world.steps < steps:
                game.step()

    return play


WORKLOADS: dict[str, Callable[[], Work]] = {
    "ticks of the 21-node tree": ticks,
    "ticks of the guard's tree": guard_ticks,
    "a fork, closed after use": lambda: forks(closed=True),
    "a fork, left to the collector": lambda: forks(closed=False),
    "a spawn and a despawn": spawns,
    "441 sight lines": sight,
    "a path": paths,
    "closing a door": door,
    "a query": lambda: query(with_paths=False),
    "a query with path length": lambda: query(with_paths=True),
    "a crowd of 500": lambda: crowd_second(500),
    "a crowd of 50, recorded": lambda: crowd_second(50, recorded=True),
    "ranking 100 targets": lambda: rank(100),
    "ranking 1,000 targets": lambda: rank(1000),
    "a Bayesian choice": fighter,
    # A number, since the level "medium" is not the same in every release.
    "hide and seek": lambda: games("hide-and-seek", 5, difficulty=0.12),
    "pirates": lambda: games("pirates", 1, steps=200, captain="ranked"),
    "raid": lambda: games("raid", 1),
    "storyteller": lambda: games("storyteller", 10),
}


def serve() -> None:
    current, work, calls = "", lambda: None, 1
    for name in map(str.strip, sys.stdin):
        if name != current:
            current, work = name, WORKLOADS[name]()
            work()
            gc.collect()
            gc.freeze()
            calls = max(1, int(0.04 / cpu_seconds(work, 1)))
        print(cpu_seconds(work, calls) / calls, flush=True)


def cpu_seconds(work: Work, calls: int) -> float:
    start = time.process_time()
    for _ in range(calls):
        work()
    return time.process_time() - start


if __name__ == "__main__":
    serve()
