"""How long does ranking take, and does it grow in step with the number of targets?"""

import numpy as np
from measuring import open_points, pillars, race, report

from outwit import bt, eqs
from outwit.bt.plans import ranking
from outwit.scenes import pirates

COUNTS = (250, 1_000, 4_000, 16_000)
RADIUS = 0.4

RANKER = ranking.Ranker(
    ranking.Pool("coin", reward="value"),
    ranking.Pool("chest", reward=12, difficulty=lambda me, chests: chests["health"] / me.board["strength"]),
    ranking.Pool("orc", reward=ranking.Culling(0.01), risk=lambda me, orcs: orcs["health"] / 20, difficulty=2),
)


def scatter(level: eqs.Level, count: int) -> bt.Entity:
    """An asker, among that many targets all over the level: three fifths coins, and the rest chests and orcs."""
    world, rng = bt.World(level), np.random.default_rng(0)
    start, *points = open_points(level, count + 1)
    assert len(points) == count
    for index, point in enumerate(points):
        tag = ("coin", "coin", "coin", "chest", "orc")[index % 5]
        world.add(at=point, tags=[tag], board={"value": rng.uniform(1, 10), "health": rng.uniform(10, 100)})
    return world.add(at=start, radius=RADIUS, board={"speed": 4.0, "strength": 25.0})


def by_hand(me: bt.Entity) -> bt.Entity:
    """The same choice from a plain loop, over path lengths from one search."""
    world, orcs = me.world, len(me.world.tagged("orc"))
    targets = [each for each in world.entities.values() if each is not me]
    lengths = world.level.path_lengths(me.position, [each.position for each in targets], RADIUS).tolist()

    def score(each: bt.Entity, length: float) -> float:
        if "coin" in each.tags:
            gain, work = each.board["value"], 0.0
        elif "chest" in each.tags:
            gain, work = 12, each.board["health"] / me.board["strength"]
        else:
            gain, work = 0.01 * orcs - each.board["health"] / 20, 2.0
        effort = max(length / me.board["speed"] + work, 0.01)
        return gain / effort if gain >= 0 else gain * effort

    return targets[int(np.argmax(list(map(score, targets, lengths))))]


def measure(name: str, level: eqs.Level) -> None:
    askers = {count: scatter(level, count) for count in COUNTS}
    runners = {"loop": lambda: by_hand(askers[1_000])}
    for count, me in askers.items():
        assert RANKER.rank(me).best is RANKER.rank(me).ranked[0] is by_hand(me)
        runners[f"pick {count}"] = lambda me=me: RANKER.rank(me).best
        runners[f"order {count}"] = lambda me=me: RANKER.rank(me).ranked
    times = race(runners)
    for job, what in (("pick", "rank and pick"), ("order", "every path, and the whole order")):
        each = times[f"{job} 1000"]
        report(f"{name}, 1,000 targets: {what}", f"{each * 1e3:.2f} ms", "0.5 ms", each < 5e-4)
        costs = [times[f"{job} {count}"] / count for count in COUNTS]
        figure = ", ".join(f"{cost * 1e6:.2f}" for cost in costs) + " µs"
        report("  per target, at 250, 1,000, 4,000 and 16,000", figure, "linear", max(costs[2:]) <= 1.25 * costs[1])
    report("  a plain loop over the same 1,000", f"{times['loop'] * 1e3:.2f} ms")


def main() -> None:
    measure("The island", pirates.make(0).world.level)
    measure("29 pillars", pillars(29)[0])


if __name__ == "__main__":
    main()
