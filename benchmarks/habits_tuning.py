"""Which tactics make the written `intercept` strongest? The learner takes them over, and has no tuning of its own here.

    python benchmarks/habits_tuning.py [ROUNDS]

Luck decides much of a game, so trying one setting at a time would take days. Each seed is played three times, with the
three values of every setting shuffled among those games, and least squares gives each value's effect on the score.
"""

import sys
from typing import Any

import numpy as np
from measuring import report

from outwit.scenes.hide_and_seek import game, hunt
from outwit.tools.batch import play_out

LEVELS = [(ground, layout) for layout in range(4) for ground in ("pillars", "rooms")]
VALUES: dict[str, Any] = {
    "near": (0.35, 0.8, 2),
    "speed": (3.2, 3.7, 4.2),
    "shy": (10, 12, 16),
    "flight": (2.5, 3.5, 5),
    "wander": (0.01, 0.08, 0.25),
    "foresight": (5, 8, 11),
    "reach": (2, 3.5, 5),
    "shortest_trip": (3, 4.5, 6),
    "longest_trip": (11, 15, 20),
    "rethink": (1.3, 2, 3.5),
    "pause": (0, 0.2, 0.5),
}


def main(rounds: int = 60) -> None:
    rng, tried, scores = np.random.default_rng(0), [], []
    for ground, layout in LEVELS * rounds:
        seed, habit = int(rng.integers(2**40)), int(rng.integers(24))
        dark: dict[str, Any] = {"ground": ground, "layout": layout, "habit": habit, "light": 6}
        settings = game.Settings("intercept", knowledge="blind", player="router", **dark)
        picks = np.array([rng.permutation(3) for _ in VALUES]).T
        tactics = [
            hunt.Tactics(**{name: VALUES[name][k] for name, k in zip(VALUES, row, strict=True)}) for row in picks
        ]
        three = np.array([play_out(game.HideAndSeek(seed, settings, each))["score"] for each in tactics])
        tried += list(np.eye(3)[picks].reshape(3, -1) - 1 / 3)
        scores += list(three - three.mean())
    effects = np.linalg.lstsq(np.array(tried), np.array(scores))[0].reshape(-1, 3)
    error = np.std(scores) / (len(scores) / 3) ** 0.5
    print(f"Items gained or lost in {len(scores)} games. The standard error is {error:.2f}.")
    for (name, values), row in zip(VALUES.items(), effects, strict=True):
        report(name, "   ".join(f"{value}: {effect:+.2f}" for value, effect in zip(values, row, strict=True)))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
