"""Shortest paths, against extremitypathfinder and on real maps; and the cost of opening and closing a door.

Usage: paths.py [PYTHON], where PYTHON is an interpreter that has extremitypathfinder.
"""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import shapely
from measuring import open_points, pillars, race, report, timed

from outwit import eqs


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


def real_map(folder: Path, name: str) -> None:
    trips = np.loadtxt(folder / f"{name}.octile.csv", delimiter=",", skiprows=1, usecols=range(4)).reshape(-1, 2, 2)
    start = time.perf_counter()
    level = eqs.Level.load(folder / f"{name}.map")
    level.path(*trips[-1])
    ready = time.perf_counter() - start
    report(f"{name}: load and first path", f"{ready:.2f} s", "10 s", ready <= 10)
    times = np.array([timed(lambda trip=trip: level.path(*trip)) for trip in trips]) * 1e3
    report(f"{name}: a path", f"{np.median(times):.2f} ms median, {times.max():.1f} ms at most")
    door(name, level, trips[:20, 0])


def door(name: str, level: eqs.Level, places: np.ndarray) -> None:
    """With one radius prepared, as for one size of agent."""
    times = []
    for x, y in places:
        start = time.perf_counter()
        level.with_obstacle("door", shapely.box(x - 2, y - 0.5, x + 2, y + 0.5))
        times.append(time.perf_counter() - start)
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


def main() -> None:
    level = pillars(500)[0]
    level.prepare(0.4)
    door("500 obstacles", level, open_points(level, 20))
    built_walls()
    if folder := os.environ.get("OUTWIT_TEST_LEVELS"):
        for name in ("brc202d", "Aurora"):
            real_map(Path(folder, "movingai"), name)
    else:
        print("Set OUTWIT_TEST_LEVELS to time the Moving AI maps too.")
    for python in sys.argv[1:2]:
        against_peer(python, 29)
        against_peer(python, 500)


if __name__ == "__main__":
    main()
