"""Steps of the crypt at 60 Hz with its accomplice, in processor time. Under a minute; needs the companion extra."""

import argparse
import sys
import time
from pathlib import Path

import numpy as np
from measuring import report

sys.path.insert(0, str(CRYPT := Path(__file__).parents[1] / "examples" / "crypt"))

from accomplice import Partners
from rules import Heist
from thief import Thief

RATE = 60


def steps(heist: Heist, seed: int, seconds: float) -> list[tuple[float, int]]:
    """The milliseconds of each step of the game, without the scripted thief's own thinking, and its look-ahead."""
    thief, step, found = Thief(heist, seed), heist.step, []

    def timed_step(*given: object) -> None:
        start = time.process_time()
        step(*given)
        found.append((1000 * (time.process_time() - start), heist.party.work if isinstance(heist, Partners) else 0))

    heist.step = timed_step
    while not heist.ending and heist.world.time < seconds:
        thief.step(1 / RATE)
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=4)
    parser.add_argument("--seconds", type=float, default=40, help="the most of each game")
    parser.add_argument("--seed", type=int, default=2026)
    given = parser.parse_args()
    for label, kind in (("alone", Heist), ("with the accomplice", Partners)):
        seeds = range(given.seed, given.seed + given.games)
        times, work = np.array([each for seed in seeds for each in steps(kind(seed=seed), seed, given.seconds)]).T
        median, p99, worst = np.percentile(times, [50, 99, 100])
        report(label, f"{len(times)} steps, {np.mean(work > 0):.0%} with look-ahead, median {median:.2f} ms")
        report("  p99, and the worst", f"{p99:.1f} ms, {worst:.0f} ms", "p99 under 8 ms", p99 < 8)
        if work.any():
            report("  p99 of the steps with look-ahead", f"{np.percentile(times[work > 0], 99):.1f} ms")
    code = [line for line in (CRYPT / "accomplice.py").read_text(encoding="utf-8").splitlines()[1:] if line.strip()]
    report("lines of code in accomplice.py", str(len(code)), "under 25", len(code) < 25)


if __name__ == "__main__":
    main()
