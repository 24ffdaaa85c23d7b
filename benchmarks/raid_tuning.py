"""The searches behind the raid's tuned druids. Each has the same budget, and none sees the seed of the figures."""

import argparse
import json
import tempfile
from collections.abc import Mapping
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from outwit import tools
from outwit.bt.plans import bayes
from outwit.scenes import raid
from outwit.scenes.raid import druids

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

SUPPORT = "small_heal", "big_heal", "hot", "poison_abol", "malediction_abol", "buff_armor"
LEANINGS = dict.fromkeys([*SUPPORT, "small_dd", "big_dd", "dot", "rest", "attackers", "helpers"], (0.1, 10.0))
"""Factors on the prior of a skill, and on an ally's chance of being the target for each attacker or helper."""


def graded(seed: int, settings: Mapping[str, Any]) -> Any:
    """A raid whose score also counts the margin, since wins alone are too coarse to search by."""
    game = raid.make(seed, settings)
    plain = game.result
    game.result = lambda: plain() | {"score": plain()["score"] + plain()["margin"]}
    return game


def tune_veteran(fight: Mapping[str, Any]) -> tools.Tuning:
    settings = {"druid": "veteran", **fight}
    return tools.tune(SimpleNamespace(make=graded), None, GAMES, SEED, settings, params=HABITS, trials=TRIALS)


def leaning(file: Path, factors: Mapping[str, float]) -> bayes.Tables:
    def scaled(row: Mapping[str, float], by: Mapping[str, float]) -> dict[str, float]:
        weights = {value: chance * by.get(value, 1) for value, chance in row.items()}
        return {value: weight / sum(weights.values()) for value, weight in weights.items()}

    written, target = json.loads(file.read_text()), {}
    for name in ("attackers", "helpers"):
        heading, factor = f"{name} | ally=true", factors.get(name, 1)
        target[heading] = scaled(written["target"][heading], {"1": factor, "2": factor**2})
    return bayes.Tables.load(file).revised(target=target, prior=scaled(written["prior"], factors))


def tune_seer() -> tools.Tuning:
    with tempfile.TemporaryDirectory() as folder:

        def make(seed: int, factors: Mapping[str, float]) -> Any:
            file = Path(folder, f"{hash(tuple(factors.values()))}.json")
            if not file.exists():
                leaning(druids.SHIPPED["seer"], factors).save(file)
            return graded(seed, {"druid": "seer", "tables": file, **HOME})

        return tools.tune(SimpleNamespace(make=make), LEANINGS, GAMES, SEED, trials=TRIALS)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["seer", "veteran", "pack", "coven"])
    what = parser.parse_args().what
    print(tune_seer() if what == "seer" else tune_veteran(HOME if what == "veteran" else {"encounter": what}))


if __name__ == "__main__":
    main()
