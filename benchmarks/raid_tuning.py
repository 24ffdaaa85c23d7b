"""The searches behind the raid's tuned druids. Each has the same budget, and none sees the seed of the figures."""

import argparse
from collections.abc import Mapping
from types import SimpleNamespace
from typing import Any

from outwit import tools
from outwit.scenes import raid

SEED, TRIALS, GAMES = 100, 50, 20
HOME = {"encounter": "lich", "might": 1.4}
"""The default encounter, made hard enough to tell good druids apart."""
HABITS = {
    "look_ahead": (0.0, 6.0),
    "rescue_under": (0.0, 0.7),
    "heal_under": (0.0, 0.9),
    "hot_under": (0.0, 1.0),
    "regen_under": (0.2, 1.0),
    "reserve": (0.0, 0.7),
    "first_foe": ["weakest", "most struck", "fiercest"],
    **dict.fromkeys(("weaken", "cure", "shield", "tend", "attack"), (0.0, 1.0)),
}


def graded(seed: int, settings: Mapping[str, Any]) -> Any:
    """A raid whose score also counts the margin, since wins alone are too coarse to search by."""
    game = raid.make(seed, settings)
    plain = game.result
    game.result = lambda: plain() | {"score": plain()["score"] + plain()["margin"]}
    return game


def tune_veteran(fight: Mapping[str, Any]) -> tools.Tuning:
    settings = {"druid": "veteran", **fight}
    return tools.tune(SimpleNamespace(make=graded), None, GAMES, SEED, settings, params=HABITS, trials=TRIALS)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["veteran", "pack", "coven"])
    what = parser.parse_args().what
    print(tune_veteran(HOME if what == "veteran" else {"encounter": what}))


if __name__ == "__main__":
    main()
