"""Paths over areas with costs: how near the least cost they are, and their time against plain paths."""

import json
import os
import sys
from pathlib import Path

import numpy as np
import shapely
from measuring import race, report, timed

from outwit.eqs.level import costs

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from slow_costs import KINDS, Scene, SlowCosts, published_scene

GRID = np.stack(np.meshgrid(np.linspace(-10, 10, 21), np.linspace(-10, 10, 21)), axis=-1).reshape(-1, 2)


def excess(name: str, found: np.ndarray, least: np.ndarray) -> None:
    reachable = np.isfinite(least)
    over = np.maximum(found[reachable] / least[reachable] - 1, 0)
    figure = f"{over.mean():.2%} on average, {over.max():.1%} at worst"
    report(f"{name} over the least cost", figure, "1%, 3%", over.mean() <= 0.01 and over.max() <= 0.03)


def accuracy(name: str, scenes: list[Scene]) -> None:
    paths, many, least = [], [], []
    for scene in scenes:
        rng = np.random.default_rng(0)
        starts = scene.open_points(rng, 10)
        targets = np.concatenate([scene.open_points(rng, 50), scene.open_points_near(rng, starts, 2.0)])
        least += SlowCosts(scene).least_costs(starts, targets, 0.5).ravel().tolist()
        for start in starts:
            many += scene.router.costs(start, targets)[0].tolist()
            paths += [getattr(scene.router.path(start, target), "cost", np.inf) for target in targets]
    excess(f"{name}: a path", np.array(paths), np.array(least))
    excess(f"{name}: many costs", np.array(many), np.array(least))


def speed(name: str, scenes: list[Scene], targeted: bool = True) -> None:
    trips = [
        (scene, tuple(a), tuple(b), GRID + a)
        for scene in scenes
        for a, b in scene.open_points(np.random.default_rng(1), 40).reshape(-1, 2, 2).tolist()
    ]
    times = race(
        {
            "a path": lambda: [scene.router.path(a, b) for scene, a, b, _ in trips],
            "plain a path": lambda: [scene.level.path(a, b, scene.radius) for scene, a, b, _ in trips],
            "441 costs": lambda: [scene.router.costs(a, grid) for scene, a, _, grid in trips],
            "plain 441 costs": lambda: [scene.level.path_lengths(a, grid, scene.radius) for scene, a, _, grid in trips],
        }
    )
    for what in ("a path", "441 costs"):
        ratio = times[what] / times[f"plain {what}"]
        figure = f"{times[what] * 1e6 / len(trips):,.0f} us, {ratio:.1f} x plain"
        report(f"{name}: {what}", figure, "10 x", ratio <= 10 if targeted else None)


def building(name: str, scene: Scene) -> float:
    areas = list(zip(scene.ground.names, scene.shapes, strict=True))
    runners = {
        "ground": lambda: costs.Ground(scene.level.bounds, areas),
        "waypoints": lambda: costs.Waypoints(scene.ground, scene.space),
        "router": lambda: costs.Router(scene.waypoints, scene.costs),
    }
    times = race(runners, rounds=3)
    report(f"{name}: building", ", ".join(f"{what} {seconds * 1e3:.2f} ms" for what, seconds in times.items()))
    return times["waypoints"]


def pillar_scene(across: int) -> Scene:
    """Octagonal pillars with a lake, a fire and a road among them."""
    size, rng = 7.0 * across, np.random.default_rng(0)
    centres = 7 * (np.indices((across, across)).reshape(2, -1).T + rng.uniform(0.2, 0.8, (across**2, 2)))
    areas = [
        (shapely.Point(0.3 * size, 0.6 * size).buffer(0.15 * size), 3),
        (shapely.box(0.6 * size, 0.2 * size, 0.7 * size, 0.4 * size), 20),
        (shapely.LineString([(0, 0.1 * size), (size, 0.8 * size)]).buffer(2), 0.5),
    ]
    return Scene(shapely.buffer(shapely.points(centres), 1.2, quad_segs=2), areas, bounds=(0, 0, size, size))


def main() -> None:
    report("compiling, or loading from the cache", f"{timed(costs.compile_kernels):.1f} s")
    groups = {
        kind.__name__: [Scene(*kind(np.random.default_rng(seed)), radius) for seed, radius in enumerate((0, 0.4, 0))]
        for kind in KINDS
    }
    if folder := os.environ.get("OUTWIT_TEST_LEVELS"):
        groups["costs.json"] = [published_scene(each) for each in json.loads(Path(folder, "costs.json").read_text())]
    else:
        print("Set OUTWIT_TEST_LEVELS to measure on costs.json too.")
    for name, scenes in groups.items():
        speed(name, scenes)
        building(name, scenes[0])
    small, large = pillar_scene(16), pillar_scene(50)
    growth = building("20,000 vertices", large) / building("2,048 vertices", small)
    report("building for ten times the vertices", f"{growth:.1f} x", "15 x", growth <= 15)
    speed("20,000 vertices", [large], targeted=False)
    for name, scenes in groups.items():
        accuracy(name, scenes)


if __name__ == "__main__":
    main()
