"""Mesh levels: rays against Embree, a query against the flat one, and the bake.

Give the names of mesh files, with y up, to time rays on those too.
"""

import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from embreex import mesh_construction, rtcore_scene
from measuring import open_points, pillars, race, report
from mesh_scenes import building, extruded, hills, level_of, turned

from outwit import eqs
from outwit.eqs.level.level import layout_of

RADIUS = 0.4
GRID = np.stack(np.meshgrid(np.arange(-10.0, 11), np.arange(-10.0, 11), 0.0), axis=-1).reshape(-1, 3)


def places_on(level: eqs.Level, count: int) -> np.ndarray:
    """On the largest stretch of ground."""
    body, rng = layout_of(level).floors[0].terrain.body, np.random.default_rng(0)
    points = body.turned(np.insert(rng.uniform(level.bounds[:2], level.bounds[2:], (40 * count, 2)), 2, 0, axis=1))
    walker = eqs.Walker(RADIUS)
    places = rng.permutation(level.navigator.surface_at(points, walker)[1])
    joined = max((level.navigator.reachable(tuple(each), places, walker) for each in places[:20]), key=np.sum)
    return places[joined][:count]


def rays(name: str, level: eqs.Level) -> None:
    """From an eye to a grid of 441 points about it. Embree gets arrays that are ready for it."""
    scenery, scene = layout_of(level).floors[0].terrain, rtcore_scene.EmbreeScene()
    mesh_construction.TriangleMesh(scene, scenery.triangles.astype(np.float32))
    eyes, grid = places_on(level, 20) + scenery.body.turned(np.array([0, 0, 1.6])), scenery.body.turned(GRID + 0.01)
    ours = [(tuple(eye), eye + grid) for eye in eyes]
    lengths = np.linalg.norm(grid, axis=1)
    ways, lengths = (grid / lengths[:, None]).astype(np.float32), lengths.astype(np.float32)
    starts, sight = [np.tile(eye, (len(grid), 1)).astype(np.float32) for eye in eyes], level.sight.at_height(0)
    runners = {
        "ours": lambda: [sight.clear_from(*each) for each in ours],
        "embree": lambda: [scene.run(each, ways, dists=lengths.copy(), query="OCCLUDED") for each in starts],
    }
    agreed = np.mean(np.array(runners["ours"]()) == (np.array(runners["embree"]()) < 0))
    times = race(runners)
    ratio = times["ours"] / times["embree"]
    figure = f"{times['ours'] / len(eyes) * 1e6:.0f} µs, {ratio:.2f} times Embree; {agreed:.2%} agree"
    report(f"441 rays, {name}", figure, "2 times", ratio <= 2)


def query() -> None:
    flat = pillars(116)[0]
    mesh, places = level_of(extruded(flat)), open_points(flat, 20, margin=10)
    asked = eqs.Query(
        eqs.Grid(radius=10, spacing=1), eqs.LineOfSight("enemy").prefer_low(), eqs.PathLength("self").prefer_low()
    )

    def runner(level: eqs.Level, points: np.ndarray) -> Callable[[], object]:
        pairs = [{"self": tuple(a), "enemy": tuple(a + (b - a) / 8)} for a, b in zip(points, points[::-1], strict=True)]
        return lambda: [asked.run(level, each, radius=RADIUS) for each in pairs]

    times = race({"flat": runner(flat, places), "mesh": runner(mesh, np.insert(places, 2, 0, axis=1))})
    ratio = times["mesh"] / times["flat"]
    figure = f"{times['mesh'] / len(places) * 1e6:.0f} µs, {ratio:.2f} times the flat one"
    report("A 441-point query with sight and path length", figure, "3 times", ratio <= 3)


def bake(name: str, triangles: np.ndarray) -> eqs.Level:
    start = time.process_time()
    level = level_of(triangles)
    level.prepare(RADIUS)
    seconds = time.process_time() - start
    report(f"Bake, {name} of {len(triangles):,} triangles", f"{seconds:.1f} s", "10 s", seconds < 10)
    with tempfile.TemporaryDirectory() as folder:
        file, start = level.save_bake(Path(folder, "level.bake")), time.process_time()
        eqs.Level.load(file).prepare(RADIUS)
        seconds = time.process_time() - start
        report("  loading its bake", f"{seconds:.2f} s, {file.stat().st_size / 1e6:.1f} MB", "1 s", seconds < 1)
    places = places_on(level, 40).tolist()
    times = race({"path": lambda: [level.path(a, b, RADIUS) for a, b in zip(places, places[::-1], strict=True)]}, 3)
    report("  a path between two random places", f"{times['path'] / len(places) * 1e3:.2f} ms")
    return level


if __name__ == "__main__":
    level_of(hills(4))
    query()
    for name, triangles in {"a building": turned(building(9, 5, crates=7), 0.4), "rough hills": hills(174)}.items():
        rays(name, bake(name, triangles))
    for file in sys.argv[1:]:
        rays(Path(file).name, eqs.Level.load(file))
