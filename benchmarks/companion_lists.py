"""Which fixed list does best in towers, over all styles and for each? Needs the tune extra.

With no arguments it compares the lists, in about a CPU-minute. `--search NAME` looks for a better one than that.
"""

import argparse
import dataclasses
import math
import sys
from collections.abc import Mapping
from typing import Any

import numpy as np
from measuring import report

from outwit import tools
from outwit.scenes.towers import allies, lists
from outwit.scenes.towers.field import Field
from outwit.scenes.towers.pieces import BASE, Hero, Point
from outwit.scenes.towers.player import Play

STYLES = ("builder", "fighter", "mixed", "switcher")
RATE = 4
FOR_STYLE = {
    "builder": lists.Orders(
        ("wall", "upgrade", "join", "tower", "alarm"),
        **{"spare": 86, "tower_spare": 130, "wall_spare": 15, "spree": 120, "front": 20.6, "wall_gap": -9, "walls": 2},
        **{"calm": 176, "alarm": 10.4, "join_within": 26.5, "pursuit": 8.3, "rested": 77},
    ),
    "fighter": lists.Orders(
        ("repair", "forge", "tower", "upgrade", "alarm", "wall", "join"),
        **{"tower_spare": 139, "spree": 52, "front": 15.2, "wall_gap": -9, "walls": 3, "forge_levels": 18, "worn": 0.1},
        **{"calm": 128, "alarm": 38, "join_within": 6.4, "pursuit": 15, "shares_foes": False},
    ),
    "mixed": lists.Orders(
        ("upgrade", "forge", "alarm", "tower", "join", "wall"),
        **{"spare": 71, "tower_spare": 150, "spree": 25, "front": 17.1, "wall_gap": -6, "walls": 3, "forge_levels": 18},
        **{"calm": 144, "alarm": 40, "join_within": 2, "pursuit": 15, "rested": 29, "shares_foes": False},
    ),
    "switcher": lists.Orders(
        ("upgrade", "alarm", "brute", "tower", "wall", "join"),
        **{"spare": 90, "tower_spare": 146, "spree": 68, "front": 19.4, "wall_gap": -9, "walls": 3},
        **{"calm": 178, "alarm": 27.1, "brute_alarm": 14.3, "join_within": 17.1, "pursuit": 10.3},
    ),
}
LISTS = allies.LISTS | FOR_STYLE
RANGES = {
    **{"spare": (30, 150), "tower_spare": (30, 150), "spree": (0, 120), "front": (7.0, 30.0)},
    **{"wall_spare": (10, 120), "wall_gap": (-9.0, 9.0), "walls": (0, 3), "forge_spare": (30, 150)},
    **{"forge_levels": (0, 30), "worn": (0.0, 0.7), "calm": (0, 250), "rested": (25, 90), "pursuit": (0.0, 15.0)},
    **dict.fromkeys(["alarm", "brute_alarm", "join_within"], (0.0, 40.0)),
}


class BareGame:
    """The scene's very game without its world and its predictor, which a list does not need. It is ten times faster.

    Its settings are the scene's `player` and `steepness`, a `list` by name, and changes to that list: any of its
    orders, and `place_of_<rule>`. Without a `player`, the seed picks the style.
    """

    def __init__(self, seed: int, settings: Mapping[str, Any]) -> None:
        self.field, self.orders = Field(seed, settings.get("steepness", 1.0)), changed(settings)
        style = settings.get("player", STYLES[seed % len(STYLES)])
        self.player = Play(style, int(np.random.default_rng(seed).integers(2**31)))
        self.commands, self.enters_at, self.last = 0, math.inf, ""

    @property
    def done(self) -> bool:
        return self.field.lives <= 0

    def command(self, action: str, spot: Point) -> bool:
        if is_possible := self.field.is_possible("player", action, spot):
            self.field.perform("player", action, spot)
            self.commands += 1
            if self.commands == 10:
                self.enters_at = self.field.time + 1
        return is_possible

    def step(self) -> None:
        field = self.field
        if field.time == self.enters_at:
            field.heroes["ally"] = Hero(*BASE)
        self.player.play(field, self.command)
        if "ally" in field.heroes and not field.heroes["ally"].action:
            self.last, spot = lists.choose(self.orders, field, "ally", self.last)
            field.perform("ally", self.last, spot)
        field.advance(1 / RATE)

    def result(self) -> dict[str, Any]:
        return {"score": self.field.time, "duration": self.field.time, "outcome": "overrun"}


make = BareGame
BARE = sys.modules[__name__]


def changed(settings: Mapping[str, Any]) -> lists.Orders:
    orders = LISTS[settings["list"]]
    if places := {rule: settings[key] for rule in lists.RULES if (key := f"place_of_{rule}") in settings}:
        orders = dataclasses.replace(orders, rules=tuple(sorted(places, key=places.__getitem__)))
    return dataclasses.replace(orders, **{key: settings[key] for key in vars(orders) if key in settings})


def search(name: str, span: float, games: int, trials: int, seed: int) -> None:
    """`span` is the share of each range that is searched on either side of the list as it is."""
    orders, vary = LISTS[name], {}
    for key, (low, high) in list(RANGES.items())[: 4 if name == "thrifty" else None]:
        now, reach, kind = getattr(orders, key), span * (high - low), type(low)
        vary[key] = kind(max(now - reach, low)), kind(min(now + reach, high))
    if name != "thrifty":
        vary["shares_foes"] = [False, True]
        for place, rule in enumerate(dict.fromkeys(orders.rules + lists.RULES)):
            vary[f"place_of_{rule}"] = place - span * len(lists.RULES), place + span * len(lists.RULES)
    settings = {"list": name} | ({"player": name} if name in STYLES else {})
    vary = {key: each for key, each in vary.items() if each[0] != each[1]}
    found = tools.tune(BARE, vary, games, seed, settings, trials=trials)
    report(f"{name}, on fresh seeds", f"{found.before:.1f} s as it is, and {found.change:+.1f} with this:")
    print(changed(settings | found.settings))


def compare(games: int, seed: int) -> None:
    for style in STYLES:
        runs = {name: tools.simulate(BARE, games, seed, {"list": name, "player": style}) for name in LISTS}
        report(f"{style}, with the list for", ", ".join(f"{name} {run.mean().mean:.1f}" for name, run in runs.items()))
        gap, overall = runs[style].minus(runs["best-list"]), runs["best-list"].mean().mean
        report("  its own list - best-list", f"{gap:+.1f}, or {gap.mean / overall:+.1%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--search", choices=LISTS)
    parser.add_argument("--span", type=float, default=1.0, help="the share of each range to search, round the list")
    parser.add_argument("--trials", type=int, default=200)
    parser.add_argument("--games", type=int, default=100)
    parser.add_argument("--seed", type=int, help="100 for a search, and 2026 otherwise")
    given = parser.parse_args()
    if given.search:
        search(given.search, given.span, given.games, given.trials, 100 if given.seed is None else given.seed)
    else:
        compare(given.games, 2026 if given.seed is None else given.seed)


if __name__ == "__main__":
    main()
