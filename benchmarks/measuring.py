"""Timing and reporting for the benchmarks. Garbage collection stays on, as it is in a game."""

import statistics
import time
from collections.abc import Callable, Mapping

import numpy as np
import shapely

from outwit import bt, eqs


def race(runners: Mapping[str, Callable[[], object]], rounds: int = 15, seconds: float = 0.03) -> dict[str, float]:
    """The median seconds per call of each. They take turns, so a slow spell of the machine hits all alike."""
    calls = {}
    for name, run in runners.items():
        run()
        calls[name] = max(1, int(seconds / timed(run)))
    samples: dict[str, list[float]] = {name: [] for name in runners}
    for _ in range(rounds):
        for name, run in runners.items():
            samples[name].append(timed(run, calls[name]) / calls[name])
    return {name: statistics.median(times) for name, times in samples.items()}


def timed(run: Callable[[], object], calls: int = 1) -> float:
    start = time.perf_counter()
    for _ in range(calls):
        run()
    return time.perf_counter() - start


def report(what: str, figure: str, target: str = "", met: bool | None = None) -> None:
    verdict = "" if met is None else f"   [target {target}: {'met' if met else 'MISSED'}]"
    print(f"{what:<62}{figure}{verdict}", flush=True)


def pillars(count: int, seed: int = 0) -> tuple[eqs.Level, list[shapely.Polygon]]:
    """Octagonal pillars that do not touch, at the density of 29 to a 40 m square."""
    size, rng = 40 * (count / 29) ** 0.5, np.random.default_rng(seed)
    centres = np.empty((0, 2))
    while len(centres) < count:
        centre = rng.uniform(2, size - 2, 2)
        if (np.hypot(*(centres - centre).T) > 4).all():
            centres = np.vstack([centres, centre])
    shapes = [shapely.Point(centre).buffer(1.2, quad_segs=2) for centre in centres]
    return eqs.Level((0, 0, size, size), shapes), shapes


def open_points(level: eqs.Level, count: int, seed: int = 0, margin: float = 0.0) -> np.ndarray:
    size = level.bounds[2]
    points = np.random.default_rng(seed).uniform(margin, size - margin, (3 * count + 20, 2))
    return points[level.clearance(points) > 0.5][:count]


def time_system(world: bt.World, name: str) -> list[float]:
    """Returns a list that gets the processor seconds of each of that system's steps."""
    system, seconds = world.systems[name], []
    step = system.step

    def timed_step(world: bt.World, dt: float) -> None:
        start = time.thread_time()
        step(world, dt)
        seconds.append(time.thread_time() - start)

    system.step = timed_step
    return seconds
