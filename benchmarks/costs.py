"""Paths over areas with costs: how near the least cost they are, and their time against plain paths."""

import json
import os
import sys
from pathlib import Path

import numpy as np
import shapely
from measuring import race, report, timed

from outwit import eqs
from outwit.eqs.level import costs

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from slow_costs import KINDS, Scene, SlowCosts, published_scene

GRID = np.stack(np.meshgrid(np.linspace(-10, 10, 21), np.linspace(-10, 10, 21)), axis=-1).reshape(-1, 2)


def with_areas(scene: Scene) -> eqs.Level:
    level = scene.level
    for number, (shape, cost) in enumerate(zip(scene.shapes, scene.costs, strict=True)):
        level = level.with_area(f"area {number}", shape, cost)
    return level


def excess(name: str, found: np.ndarray, least: np.ndarray) -> None:
    reachable = np.isfinite(least)
    over = np.maximum(found[reachable] / least[reachable] - 1, 0)
    figure = f"{over.mean():.2%} on average, {over.max():.1%} at worst"
    report(f"{name} over the least cost", figure, "1%, 3%", over.mean() <= 0.01 and over.max() <= 0.03)


def accuracy(name: str, scenes: list[Scene]) -> None:
    paths, many, least = [], [], []
    for scene in scenes:
        rng, level, radius = np.random.default_rng(0), with_areas(scene), scene.radius
        starts = scene.open_points(rng, 10)
        targets = np.concatenate([scene.open_points(rng, 50), scene.open_points_near(rng, starts, 2.0)])
        least += SlowCosts(scene).least_costs(starts, targets, 0.5).ravel().tolist()
        for start in starts:
            many += level.path_costs(start, targets, radius).tolist()
            paths += [getattr(level.path(start, target, radius), "cost", np.inf) for target in targets]
    excess(f"{name}: a path", np.array(paths), np.array(least))
    excess(f"{name}: many costs", np.array(many), np.array(least))


def speed(name: str, scenes: list[Scene], targeted: bool = True) -> None:
    trips = [
        (level, scene.level, scene.radius, tuple(a), tuple(b), GRID + a)
        for scene, level in zip(scenes, map(with_areas, scenes), strict=True)
        for a, b in scene.open_points(np.random.default_rng(1), 40).reshape(-1, 2, 2).tolist()
    ]
    compare(name, trips, targeted)


def speed_on_floors(name: str, scenes: list[Scene], has_areas: bool) -> None:
    """Two floors and four links. Half of the trips end upstairs, and each grid lies on the floor of its goal."""
    (below, above), rng = scenes, np.random.default_rng(1)
    floors = {0: below, 4: above}
    level = eqs.Level.stack({z: with_areas(each) if has_areas else each.level for z, each in floors.items()})
    for number, (foot, top) in enumerate(zip(below.open_points(rng, 4), above.open_points(rng, 4), strict=True)):
        level = level.with_link(f"link {number}", (*foot, 0), (*top, 4), cost=4, both_ways=number > 0)
    trips = [
        (level, below.level, 0, (*a, 0.0), (*b, float(z)), np.insert(GRID + a, 2, z, axis=1))
        for z, scene in floors.items()
        for a, b in zip(below.open_points(rng, 20).tolist(), scene.open_points(rng, 20).tolist(), strict=True)
    ]
    compare(name, trips, targeted=False)


def compare(name: str, trips: list[tuple], targeted: bool) -> None:
    """A trip is a level, the flat one with only its walls, a radius, a start, a goal and a grid."""
    plain = [(flat, radius, a[:2], b[:2], grid[:, :2].copy()) for _, flat, radius, a, b, grid in trips]
    times = race(
        {
            "a path": lambda: [level.path(a, b, radius) for level, _, radius, a, b, _ in trips],
            "plain a path": lambda: [flat.path(a, b, radius) for flat, radius, a, b, _ in plain],
            "441 costs": lambda: [level.path_costs(a, grid, radius) for level, _, radius, a, _, grid in trips],
            "plain 441 costs": lambda: [flat.path_lengths(a, grid, radius) for flat, radius, a, _, grid in plain],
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
    speed_on_floors("two floors with links", groups["patches"][::2], has_areas=False)
    speed_on_floors("two floors with links and areas", groups["patches"][::2], has_areas=True)
    small, large = pillar_scene(16), pillar_scene(50)
    growth = building("20,000 vertices", large) / building("2,048 vertices", small)
    report("building for ten times the vertices", f"{growth:.1f} x", "15 x", growth <= 15)
    speed("20,000 vertices", [large], targeted=False)
    for name, scenes in groups.items():
        accuracy(name, scenes)


if __name__ == "__main__":
    main()
