"""Are calibrated levels even, and does the director hold its target? About six minutes; needs the train extra."""

import argparse
import itertools
import statistics
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from measuring import report

from outwit import tools
from outwit.tools.batch import game_seeds

SCENE = "hide-and-seek"
PLAYERS = ("novice", "regular", "expert")
TARGET, SITTINGS = 8, 20


def check_levels(games: int, seed: int, pool: ProcessPoolExecutor) -> None:
    found = tools.calibrate(SCENE, 5, jobs=pool)
    with tempfile.TemporaryDirectory() as folder:
        model = found.export(Path(folder, "levels.onnx"))
        runs = [
            tools.simulate(SCENE, games, seed, {"model": model, "difficulty": name}, jobs=pool) for name in found.levels
        ]
    for (name, reference), run in zip(found.levels.items(), runs, strict=True):
        report(f"{name}, reference {reference:g}", f"{run.mean():.2f}")
    gaps = [easier.minus(harder).mean for easier, harder in itertools.pairwise(runs)]
    worst = max(abs(gap / statistics.fmean(gaps) - 1) for gap in gaps)
    report(
        f"gaps {', '.join(f'{gap:.2f}' for gap in gaps)}: farthest from their mean",
        f"{worst:.0%}",
        "35%",
        worst <= 0.35,
    )


def check_director(games: int, seed: int, pool: ProcessPoolExecutor) -> None:
    for player in PLAYERS:
        fixed = (
            tools.simulate(SCENE, games, seed, {"player": player, "difficulty": d}, jobs=pool) for d in (1, 0.12, 0.002)
        )
        report(f"{player} at reference 1 / 0.12 / 0.002", " / ".join(f"{run.mean().mean:.2f}" for run in fixed))
        settings = {"player": player, "difficulty": "adaptive", "target": TARGET}
        sittings = [pool.submit(tools.simulate, SCENE, 100, each, settings) for each in game_seeds(seed, SITTINGS)]
        held = tools.Interval.of(statistics.fmean(g["score"] for g in each.result().games[30:]) for each in sittings)
        report("  directed, games 31 to 100", f"{held:.2f}", f"{TARGET} +- 0.5", abs(held.mean - TARGET) <= 0.5)
        report(
            "  sittings that called the target unreachable",
            f"{sum(bool(s.result().director.unreachable) for s in sittings)}",
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=2026)
    arguments = parser.parse_args()
    with ProcessPoolExecutor(2) as executor:
        check_levels(arguments.games, arguments.seed, executor)
        check_director(arguments.games, arguments.seed, executor)
