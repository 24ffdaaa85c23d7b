"""Shortest paths and doors: on real maps, against the first release, and against extremitypathfinder."""

import argparse
import functools
import itertools
import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import shapely
from against_release import answer, start
from measuring import open_points, pillars, race, report, timed
from scripts import grid

from outwit import eqs

LEVELS, ROUNDS, CROWD = os.environ.get("OUTWIT_TEST_LEVELS"), 11, 200
TARGETS = {"441 path lengths within 12": 2.5, "a short path": 2.5, "a path on Aurora": 2, "a door on Aurora": 3}


def against_peer(python: str, count: int) -> None:
    level, shapes = pillars(count)
    trips = [(tuple(a), tuple(b)) for a, b in open_points(level, 100).reshape(-1, 2, 2).tolist()]
    holes = [list(shapely.orient_polygons(shape, exterior_cw=True).exterior.coords[:-1]) for shape in shapes]
    job = json.dumps({"size": level.bounds[2], "holes": holes, "trips": trips})
    script = Path(__file__).with_name("peer_paths.py")
    peer = json.loads(subprocess.run([python, script], input=job, text=True, stdout=subprocess.PIPE, check=True).stdout)
    assert np.allclose([level.path(*trip).length for trip in trips], peer["lengths"])
    ours = race({"ours": lambda: [level.path(*trip) for trip in trips]})["ours"]
    figure = f"{ours * 1e6 / len(trips):.0f} us, {peer['seconds'] / ours:,.0f} x extremitypathfinder"
    report(f"a path among {count} obstacles", figure, "100 x", peer["seconds"] / ours >= 100)


def trips_of(folder: Path, name: str) -> np.ndarray:
    return np.loadtxt(folder / f"{name}.octile.csv", delimiter=",", skiprows=1, usecols=range(4)).reshape(-1, 2, 2)


def with_door(level: eqs.Level, x: float, y: float) -> eqs.Level:
    return level.with_obstacle("door", shapely.box(x - 2, y - 0.5, x + 2, y + 0.5))


def one_goal(name: str, level: eqs.Level, starts: np.ndarray, goals: np.ndarray, radius: float) -> None:
    """From the first path on. Goals that differ by a hair share nothing."""
    seconds = np.zeros(2)
    for goal in goals + 0.25:
        for column, hair in enumerate((0, 1e-6)):
            began = time.process_time()
            for k, each in enumerate(starts):
                level.path(each, goal + k * hair, radius)
            seconds[column] += time.process_time() - began
    shared, apart = seconds * 1e6 / len(goals) / len(starts)
    report(
        f"{name}: {len(starts)} paths to one goal", f"{shared:.0f} us each, {apart / shared:.1f} x a search for each"
    )


@functools.cache
def workload(name: str) -> list[Callable[[], object]]:
    if "Aurora" in name:
        folder = Path(LEVELS, "movingai")
        level, trips = eqs.Level.load(folder / "Aurora.map"), trips_of(folder, "Aurora")
        level.prepare(0)
        if "door" in name:
            return [functools.partial(with_door, level, *each) for each in trips[:20, 0]]
        # The goals move by a hair each time, so that no round shares a search with an earlier one.
        hairs = itertools.count(0, 1e-12)
        return [lambda a=a, b=b: level.path(a, b + next(hairs)) for a, b in trips]
    level = pillars(180)[0]
    level.prepare(0.4)
    places = [tuple(each) for each in open_points(level, 500).tolist()]
    if "short" in name:
        return [functools.partial(level.path, (x, y), level.nearest_open((x + 6, y + 4), 0.5), 0.4) for x, y in places]
    return [functools.partial(level.path_lengths, each, each + grid(10), 0.4, 12) for each in places]


def serve() -> None:
    """Answers the name of a workload with its processor seconds per call."""
    for name in map(str.strip, sys.stdin):
        calls, began = workload(name), time.process_time()
        for call in calls:
            call()
        print((time.process_time() - began) / len(calls), flush=True)


def against_release(release: str) -> None:
    with start({}, __file__, "--serve") as ours, start({"PYTHONPATH": release}, __file__, "--serve") as theirs:
        for name, target in TARGETS.items():
            if LEVELS or "Aurora" not in name:
                times = [(answer(ours, name), answer(theirs, name)) for _ in range(ROUNDS)]
                ratio, median = statistics.median(b / a for a, b in times), statistics.median(a for a, _ in times)
                report(
                    name, f"{median * 1e6:,.0f} us, {ratio:.2f} x the release's speed", f"{target} x", ratio >= target
                )


def real_map(folder: Path, name: str) -> None:
    trips, began = trips_of(folder, name), time.perf_counter()
    level = eqs.Level.load(folder / f"{name}.map")
    level.path(*trips[-1])
    ready = time.perf_counter() - began
    report(f"{name}: load and first path", f"{ready:.2f} s", "10 s", ready <= 10)
    times = np.array([timed(lambda trip=trip: level.path(*trip)) for trip in trips]) * 1e3
    report(f"{name}: a path", f"{np.median(times):.2f} ms median, {times.max():.1f} ms at most")
    door(name, level, trips[:20, 0])
    one_goal(name, level, trips[:CROWD, 0], trips[-5:, 1], 0)


def door(name: str, level: eqs.Level, places: np.ndarray) -> None:
    """With one radius prepared, as for one size of agent."""
    times = []
    for x, y in places:
        times.append(timed(functools.partial(with_door, level, x, y)))
    report(
        f"{name}: closing a door",
        f"{np.median(times) * 1e3:.1f} ms median, {max(times) * 1e3:.1f} ms at most",
    )


def built_walls() -> None:
    level = pillars(29)[0]
    level.prepare(0.4)
    for index, (x, y) in enumerate(open_points(level, 50)):
        level = level.with_obstacle(str(index), shapely.box(x, y, x + 1, y + 1))
    adding = timed(lambda: level.with_obstacle("new", shapely.box(20, 20, 21, 21)))
    removing = max(timed(lambda name=name: level.without_obstacle(name)) for name in level.overlays)
    report(
        "with 50 built walls: adding one, removing one",
        f"{adding * 1e3:.1f} ms, {removing * 1e3:.1f} ms at most",
    )


def main(peer: str | None, release: str | None) -> None:
    level = pillars(500)[0]
    level.prepare(0.4)
    door("500 obstacles", level, open_points(level, 20))
    for count in (CROWD, 10 * CROWD):
        one_goal("500 obstacles", level, open_points(level, count), open_points(level, 5, seed=1), 0.4)
    built_walls()
    if LEVELS:
        for name in ("brc202d", "Aurora"):
            real_map(Path(LEVELS, "movingai"), name)
    else:
        print("Set OUTWIT_TEST_LEVELS to time the Moving AI maps too.")
    if release:
        against_release(release)
    if peer:
        against_peer(peer, 29)
        against_peer(peer, 500)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", nargs="?", help="a Python that has extremitypathfinder")
    parser.add_argument("--release", help="the folder that holds the first release as outwit/")
    parser.add_argument("--serve", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.serve:
        serve()
    else:
        main(options.peer, options.release)
