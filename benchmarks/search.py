"""How soon does a squad find a player who hides? About five minutes. --tune takes much longer."""

import argparse
import functools
import math
import statistics
from collections.abc import Callable
from typing import NamedTuple

import hiding
import numpy as np
from measuring import report

from outwit import bt, eqs
from outwit.tools.intervals import Interval

TUNING_SEEDS, REPORTED_SEEDS = range(1000, 1100), range(300)


def by_belief(
    trip: float, stay: float, sight: float, haste: float, claim: float, look: float, rethink: float
) -> hiding.Squad:
    """Goes where it would see most of a shared belief, as far as `sight`. `haste` is the weight of a short walk."""
    query = eqs.Query(
        eqs.LikelyPlaces(count=100),
        eqs.Reveals(range=sight).prefer_high(curve="sqrt"),
        eqs.PathLength("self").prefer_low(haste, bounds=(0, 100)),
    )

    def guard() -> bt.Node:
        search, close_in = hiding.searching(query, claim, look, rethink), bt.TimeLimit(0.5, bt.MoveTo("clue"))
        return bt.Selector("guard", memory=True, children=[search, close_in])

    def prepare(world: bt.World) -> Callable[[], bt.Node]:
        bt.Belief(world, world.board["player"], "guards", speed=hiding.PLAYER_SPEED, cell=1, trip=trip, stay=stay)
        return guard

    return prepare


class Method(NamedTuple):
    squad: Callable[..., hiding.Squad]
    best: dict[str, float]
    choices: dict[str, tuple[float, ...]]


LOOKS = (0, 2, 4.3)
METHODS = {
    "random": Method(
        hiding.at_random,
        {"radius": 25, "growth": 0.2, "near": 0, "far": 25, "claim": 6, "look": 4.3, "within": 3},
        {
            "look": LOOKS,
            "radius": (15, 25, 35, 70),
            "growth": (0, 0.2, 0.5),
            "near": (0, 8, 15),
            "far": (18, 25, 40, 100),
            "claim": (0, 6, 12),
            "within": (1, 3, 8),
        },
    ),
    "checklist": Method(
        hiding.by_checklist,
        {"spacing": 2, "pull": 0.5, "reach": 200, "claim": 8, "look": 2, "rethink": 4},
        {
            "spacing": (1.5, 2, 3, 4),
            "pull": (0, 0.2, 0.5, 0.8),
            "reach": (35, 45, 200),
            "claim": (4, 8, 12),
            "rethink": (0.5, 1, 2, 4, 8),
            "look": LOOKS,
        },
    ),
    "belief": Method(
        by_belief,
        {"trip": 5, "stay": 300, "sight": 3, "haste": 8, "claim": 8, "look": 2, "rethink": 4},
        {
            "haste": (2, 4, 8, 16),
            "sight": (2, 3, 5, 10),
            "trip": (5, 10, math.inf),
            "stay": (30, 300),
            "claim": (4, 8, 12),
            "rethink": (0.5, 1, 2, 4, 8),
            "look": LOOKS,
        },
    ),
}


def tune(method: Method) -> None:
    """Try each value of each setting, keeping the best so far, until a whole round changes nothing."""

    @functools.cache
    def score(**settings: float) -> float:
        mean = statistics.fmean(hiding.seconds_to_find(method.squad(**settings), seed) for seed in TUNING_SEEDS)
        report(str(settings), f" {mean:.1f} s")
        return mean

    best, before = method.best, None
    while best != before:
        before = best
        for name, values in method.choices.items():
            best = min((best | {name: value} for value in values), key=lambda settings: score(**settings))
    report("best ", str(best))


def compare(stay: float) -> None:
    times = {
        name: np.array([hiding.seconds_to_find(squad(**best), seed, stay) for seed in REPORTED_SEEDS])
        for name, (squad, best, _) in METHODS.items()
    }
    for name, each in times.items():
        figure = f"{Interval.of(each):.1f} s, median {np.median(each):.1f}"
        report(f"  {name}", f"{figure}, never found in {np.count_nonzero(each > hiding.LIMIT - 0.05)}")
    # The same games are drawn for both squads, which makes the interval a paired one.
    draws = np.random.default_rng(0).integers(len(REPORTED_SEEDS), size=(10_000, len(REPORTED_SEEDS)))
    for name in ("random", "checklist"):
        gain = 1 - times["belief"].mean() / times[name].mean()
        low, high = np.percentile(
            1 - times["belief"][draws].mean(axis=1) / times[name][draws].mean(axis=1), [2.5, 97.5]
        )
        met = gain >= 0.3 if name == "random" else None
        report(f"  the belief is sooner than {name} by", f"{gain:.0%} ({low:.0%} to {high:.0%})", "30%", met)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tune", choices=METHODS)
    if name := parser.parse_args().tune:
        tune(METHODS[name])
    else:
        print("A player who hides and stays:")
        compare(math.inf)
        print(f"One who moves on after {hiding.RESTLESS_STAY:g} s, which no squad was tuned for:")
        compare(hiding.RESTLESS_STAY)
