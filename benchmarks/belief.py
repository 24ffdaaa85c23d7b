"""What a belief and an influence map cost on a level of 100 x 100 cells, at 60 steps a second. About a minute."""

import functools
import time

import hiding
import numpy as np
import shapely
from measuring import race, report

from outwit import bt, eqs

SECONDS, GOALS = 120, 16
GROUND = hiding.rooms(0, size=100.0, count=10)


class Timed:
    """Stands in the world for a system, and notes the processor time of each of its steps."""

    def __init__(self, world: bt.World, name: str) -> None:
        self.name, self.system, self.times = name, world.systems[name], []
        world.remove_system(name)
        world.add_system(self, before="think")

    def step(self, world: bt.World, dt: float) -> None:
        start = time.thread_time()
        self.system.step(world, dt)
        self.times.append(1e3 * (time.thread_time() - start))

    def report(self, what: str, target: float | None = None) -> None:
        mean, high, worst = np.mean(self.times), np.percentile(self.times, 99), max(self.times)
        figure = f"{mean:.3f} ms a step, 99th percentile {high:.2f}, worst {worst:.2f}"
        report(what, figure, f"{target} ms", target and mean < target)


def watched(sight: float = 15) -> tuple[bt.World, bt.Belief]:
    """Three guards patrol, and the player walks from goal to goal."""
    world, rng = bt.World(GROUND.level, seed=1), np.random.default_rng(1)
    goals = rng.choice(GROUND.middles, GOALS, replace=False).tolist()
    player = world.spawn(functools.partial(bt.Patrol, goals), goals[0], name="player", speed=4, radius=0.35)
    for _ in range(3):
        route = rng.choice(GROUND.middles, 8, replace=False).tolist()
        senses = bt.Senses(sight=sight, fov=2.0)
        world.spawn(functools.partial(bt.Patrol, route), route[0], speed=3, radius=0.35, team="guards", senses=senses)
    belief = bt.Belief(world, player, "guards", speed=4, cell=1)
    belief.set_goals(goals, near=10)
    belief.saw(player)
    return world, belief


def steps(what: str, sight: float = 15, noise_every: int = 0, wall_every: int = 0, target: float | None = None) -> None:
    world, _ = watched(sight)
    timed, player = Timed(world, "belief"), world.board["player"]
    for step in range(1, 60 * SECONDS + 1):
        if noise_every and step % noise_every == 0:
            world.noise(player, 200, player)
        if wall_every and step % wall_every == 0:
            x = 1 + 2 * step // wall_every
            world.level = world.level.with_obstacle("crate", shapely.box(x, 1, x + 1, 2))
        world.step(1 / 60)
    timed.report(what, target)


def influence() -> None:
    world, _ = watched()
    world.remove_system("belief")
    danger = bt.Influence(world, cell=1, spread=2)
    timed = Timed(world, "influence")
    for step in range(60 * SECONDS):
        if step % 30 == 0:
            danger.stamp(world.board["player"], radius=8)
        world.step(1 / 60)
    timed.report("an influence map that spreads")
    report("  one stamp, 8 cells in radius", f"{1e3 * race({'': lambda: danger.stamp((55, 55), 1, 8)})['']:.3f} ms")


def queries() -> None:
    world, belief = watched()
    for _ in range(600):
        world.step(1 / 60)
    contexts = {"self": world.agents[1], "belief": belief}

    def fresh_snapshot() -> None:
        belief.speed = 4
        belief.snapshot()

    tests = eqs.ChanceNear(radius=3), eqs.Reveals(range=10), eqs.TimeToCutOff(speed=3, reach=3)
    asked = {each.name: eqs.Query(eqs.LikelyPlaces(), each.prefer_high()) for each in tests}
    runs = {"a snapshot, once for all queries after an update": fresh_snapshot}
    runs["64 likely places"] = functools.partial(eqs.Query(eqs.LikelyPlaces()).run, world.level, contexts)
    runs |= {f"  with {name}": functools.partial(query.run, world.level, contexts) for name, query in asked.items()}
    runs["a fork of the whole world"] = lambda: world.fork().close()
    for name, seconds in race(runs).items():
        report(name, f"{1e3 * seconds:.3f} ms")


if __name__ == "__main__":
    steps(f"a belief with 3 watchers and {GOALS} goals", target=0.3)
    steps("  who see to any distance", sight=np.inf)
    steps("  with a footstep 3 times a second", noise_every=20)
    steps("  with a new obstacle every 10 s", wall_every=600)
    influence()
    queries()
