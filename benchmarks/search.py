"""How soon does a squad find a player who hides? About three minutes. --tune takes much longer."""

import argparse
import functools
import statistics
from collections.abc import Callable
from typing import NamedTuple

import hiding
from measuring import report

TUNING_SEEDS = range(1000, 1100)


class Method(NamedTuple):
    squad: Callable[..., hiding.Squad]
    best: dict[str, float]
    choices: dict[str, tuple[float, ...]]


LOOKS = (0, 2, 4.3)
METHODS = {
    "random": Method(
        hiding.at_random,
        {"radius": 25, "growth": 0.2, "near": 8, "far": 25, "claim": 6, "look": 0, "within": 3},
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
        {"spacing": 2, "pull": 0.2, "reach": 45, "claim": 8, "look": 0, "rethink": 1},
        {
            "spacing": (1.5, 2, 3, 4),
            "pull": (0, 0.2, 0.5),
            "reach": (35, 45, 200),
            "claim": (4, 8, 12),
            "rethink": (0.5, 1, 2, 4),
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


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tune", choices=METHODS)
    tune(METHODS[parser.parse_args().tune])
