"""The searches behind the storyteller's tuned magpies. Each has the same budget, and none sees the figures' seed."""

import argparse
import functools
from collections.abc import Mapping
from types import SimpleNamespace
from typing import Any

from outwit import scenes, tools
from outwit.scenes.storyteller import game

SEED, TRIALS, GAMES = 100, 50, 300
SCEPTIC = {"player": "sceptic", "whim": 0.2}
MIX = [{"needs": "given"}, *({"needs": "learned", "practice": games} for games in range(3))]
"""Games take turns among these."""
HABITS = {
    "lies_from": (-1.0, 1.5),
    "weak_sign": (0.0, 1.0),
    "cap": (1.0, 8.0),
    "hush_after": (1, 5),
    "hush_for": (0, 12),
    **{name: [False, True] for name in ("lies_in_town", "lies_to_leave", "takes_early", "takes_both", "sweeps")},
}

WARINESS = {"whim": (0.05, 0.6), "caught": (0.0, 0.8), "forgiven": (0.02, 0.5), "heard": (0.0, 1.0)}


class Hurried(game.Storyteller):
    """Scripted players choose as they would, without the many steps of thinking in between."""

    step_seconds = 12.0


def with_habits(magpie: str, seed: int, habits: Mapping[str, Any]) -> Hurried:
    settings = scenes.read_settings(game.Settings, SCEPTIC | MIX[seed % len(MIX)] | {"magpie": magpie})
    return Hurried(seed, settings, habits)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["guide", "wary"])
    magpie = parser.parse_args().what
    scene = SimpleNamespace(make=functools.partial(with_habits, magpie))
    print(tools.tune(scene, HABITS if magpie == "guide" else WARINESS, GAMES, SEED, trials=TRIALS))


if __name__ == "__main__":
    main()
