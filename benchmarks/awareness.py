"""What awareness adds to sensing: the same crowd on the same walks, with and without `detection`.

Only the system "sense" is timed. The two worlds take turns step by step, so a slow spell hits both alike.
"""

import dataclasses

import numpy as np
from measuring import open_points, pillars, race, report, time_system

from outwit import bt

STEP = 1 / 60
PLAIN = bt.Senses(sight=15, fov=2.0)


def crowd(
    senses: bt.Senses, count: int, intruders: int, think_rate: float | None, speed: float = 2, seed: int = 0
) -> bt.World:
    """Guards and intruders who walk to and fro. With no intruders, the guards are two teams that watch each other."""
    level, _ = pillars(max(29, count // 2))
    world, points = bt.World(level, route_budget=np.inf), open_points(level, 3 * (count + intruders), seed).tolist()
    for i in range(count + intruders):
        route = [tuple(point) for point in points[3 * i : 3 * i + 3]]
        team = str(i >= count if intruders else i % 2)
        own = {"senses": senses} if i < count else {}
        world.spawn(
            lambda route=route: bt.Patrol(route),
            route[-1],
            speed=speed,
            radius=0.4,
            team=team,
            think_rate=think_rate,
            **own,
        )
    return world


def compare(what: str, count: int, intruders: int, think_rate: float | None, speed: float = 2, walks: int = 1) -> None:
    """A small crowd needs several sets of `walks`, since what it costs depends on who happens to meet."""
    kinds = PLAIN, dataclasses.replace(PLAIN, detection=1), dataclasses.replace(PLAIN, detection=1, wide_bodies=False)
    means = []
    for seed in range(walks):
        worlds = [crowd(senses, count, intruders, think_rate, speed, seed) for senses in kinds]
        times = [time_system(world, "sense") for world in worlds]
        for _ in range(900):
            for world in worlds:
                world.step(STEP)
        means.append([np.mean(each[300:]) for each in times])
    plain, aware, centres = np.mean(means, axis=0).tolist()
    figure = f"{plain * 1e6:5.0f} us, {aware / plain - 1:+4.0%} ({centres / plain - 1:+4.0%} by centres only)"
    report(what, figure, "+20%", aware <= 1.2 * plain)


def noises() -> None:
    world = crowd(PLAIN, 200, 1, None)
    source, events = world.agents[-1], world.systems["events"]

    def noise(muffled: bool) -> None:
        world.noise(source, 15, source, muffled=muffled)
        events.set_state({"under_way": [], "sent": 0})
        world.systems["query"].step(world, 0)

    times = race({"plain": lambda: noise(False), "muffled": lambda: noise(True)})
    report("A noise of radius 15 among 200 guards", ", ".join(f"{k} {v * 1e6:.0f} us" for k, v in times.items()))


if __name__ == "__main__":
    compare("200 guards and 1 intruder", 200, 1, None)
    compare("200 guards and 20 intruders", 200, 20, None)
    compare("Two teams of 100", 200, 0, None)
    compare("Two teams of 100, thinking 10 times a second", 200, 0, 10)
    compare("Two teams of 100 who stand still, all alert", 200, 0, None, speed=0)
    compare("10 guards and 1 intruder", 10, 1, None, walks=12)
    compare("30 guards and 3 intruders", 30, 3, None, walks=4)
    noises()
