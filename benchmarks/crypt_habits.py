"""Do the crypt's guards gain by learning a scripted thief's order of gems? About six CPU-minutes."""

import functools
import sys
from pathlib import Path

import numpy as np
from measuring import report

from outwit import tools

sys.path.append(str(Path(__file__).parents[1] / "examples" / "crypt"))
import learning
from rules import Heist
from thief import rob

HABITS, LESSONS, GAMES, SECONDS = range(2026, 2042), 6, 5, 60


def camping(heist: Heist) -> Heist:
    """The strongest script that we found: each guard stands by the nearest gem that no other has."""
    for agent in learning.expect(heist, learning.blank_habits()).world.agents:
        heist.world.replace_tree(agent, functools.partial(learning.lurker, learning.NEAREST))
    return heist


def gems_lost(habit: int) -> dict[str, float]:
    habits = learning.blank_habits()
    for seed in range(100 * habit, 100 * habit + LESSONS):
        habits.learn(rob(learning.expect(Heist(seed=seed), habits), seed, habit, SECONDS).taken, learning.START)
    guards = {
        "patrolling": lambda heist: heist,
        "camping": camping,
        "lurking by the plain guess": lambda heist: learning.expect(heist, learning.blank_habits()),
        "learned": lambda heist: learning.expect(heist, habits),
    }
    seeds = range(100 * habit + LESSONS, 100 * habit + LESSONS + GAMES)
    return {
        name: np.mean([len(rob(post(Heist(seed=seed)), seed, habit, SECONDS).taken) for seed in seeds])
        for name, post in guards.items()
    }


if __name__ == "__main__":
    rows = list(map(gems_lost, HABITS))
    for name in rows[0]:
        gap = tools.Interval.of(row[name] - row["learned"] for row in rows)
        report(name, f"{np.mean([row[name] for row in rows]):.2f} gems, {gap:+.2f} more than learned")
