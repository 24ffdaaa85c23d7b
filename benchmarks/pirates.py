"""Does ranking win treasure, is the varied picker fair without being a coward, and do personalities show?"""

import argparse
import itertools
import math
from collections import Counter

from measuring import report

from outwit import tools

FORTUNE = 200
CHARACTERS = ("brute", "miser", "coward")
# Standing still for longer than this is being stuck. Dazes and a failed move add up to about 4 s.
LIMITS = {"longest_still": 6, "longest_swim": 3, "most_plans_in_a_second": 2}


class Experiment:
    def __init__(self, seed: int, jobs: int) -> None:
        self.seed, self.jobs = seed, jobs
        self.played: list[dict] = []

    def play(self, games: int, **settings: object) -> tools.Simulation:
        run = tools.simulate("pirates", games, self.seed, {"captain": "ranked"} | settings, jobs=self.jobs)
        self.played += run.games
        return run

    def treasure(self, games: int) -> None:
        """Every captain meets the same rivals, who are `ranked`."""
        runs = {mind: self.play(games, captain=mind, rivals="ranked") for mind in ("looter", "ranked", "shrewd")}
        seats = Counter(game["seat"] for game in runs["looter"].games)
        report(f"{games} games, by seat", str([seats[seat] for seat in range(4)]))
        for mind, run in runs.items():
            means = ", ".join(f"{run.mean(key).mean:.2f}" for key in ("loot", "deaths", "fights"))
            report(f"{mind}: treasure; loot, deaths, fights", f"{run.mean():.1f}; {means}")
        for mind, other in (("shrewd", "looter"), ("ranked", "looter"), ("shrewd", "ranked")):
            gain = runs[mind].minus(runs[other])
            share = gain.mean / runs[other].mean().mean
            is_met = share >= 0.15 and gain.low > 0 if (mind, other) == ("shrewd", "looter") else None
            report(f"  {mind} - {other}", f"{gain:+.1f}, {share:+.0%}", "+15%", is_met)

    def ganging_up(self, games: int) -> None:
        ranked, varied = (self.play(games, rivals=mind, head_start=FORTUNE) for mind in ("ranked", "varied"))
        for key, low, high, target in [
            ("ganging_up", 0, 0.5, "at most 50%"),
            ("rival_fights", 0.6, math.inf, "at least 60%"),
        ]:
            share = varied.mean(key).mean / ranked.mean(key).mean
            report(f"{key}, {games} games: ranked; varied", f"{ranked.mean(key):.2f}; {varied.mean(key):.2f}")
            report("  varied - ranked", f"{varied.minus(ranked, key):+.2f}, {share:.0%}", target, low <= share <= high)

    def personalities(self, games: int) -> None:
        runs = {name: self.play(games, personality=name) for name in CHARACTERS}
        for key in ("fights", "flights", "loot", "score"):
            means = ", ".join(f"{run.mean(key).mean:.2f}" for run in runs.values())
            report(f"{key}, {games} games: {', '.join(runs)}", means)
            for a, b in itertools.combinations(runs, 2):
                gap = runs[a].minus(runs[b], key)
                is_clear = None if key == "score" else gap.low * gap.high > 0
                report(f"  {a} - {b}", f"{gap:+.2f}", "clear of zero", is_clear)

    def health(self) -> None:
        for key, limit in LIMITS.items():
            worst = max(game[key] for game in self.played)
            report(f"{key}, any pirate in {len(self.played)} games", f"{worst:g}", f"at most {limit}", worst <= limit)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=360, help="for each captain; the other runs play a sixth as many")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--seed", type=int, default=2026)
    options = parser.parse_args()
    if options.games < 12:
        parser.error("--games must be at least 12, or there are no intervals")
    experiment = Experiment(options.seed, options.jobs)
    experiment.treasure(options.games)
    experiment.ganging_up(options.games // 6)
    experiment.personalities(options.games // 6)
    experiment.health()


if __name__ == "__main__":
    main()
