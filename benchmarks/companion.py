"""Does the complementary companion outlast the best lists? About 16 CPU-minutes; needs the companion extra."""

import argparse
import statistics
from typing import Any

from companion_lists import BARE, STYLES
from measuring import report

from outwit import tools

LISTS = ("best-list", "thrifty")
OTHERS = {name: {"companion": name} for name in ("none", "random", "mimic", *LISTS)}
OTHERS |= {"no look-ahead": {"lookahead": False}, "likeness=35": {"likeness": 35}}
Runs = dict[str, tools.Simulation]
"""By style, and under "all" the mean of the styles for each seed."""


def play(scene: Any, games: int, given: argparse.Namespace, **settings: Any) -> Runs:
    """The list "own" is the best one for each style."""
    runs, jobs = {}, 1 if scene is BARE else given.jobs
    for style in STYLES:
        own = {"list": style} if settings.get("list") == "own" else {}
        runs[style] = tools.simulate(scene, games, given.seed, settings | own | {"player": style}, jobs=jobs)
    keys = runs[STYLES[0]].games[0].keys() - {"seed", "outcome"}
    means = [
        same[0] | {key: statistics.fmean(game[key] for game in same) for key in keys}
        for same in zip(*(run.games for run in runs.values()), strict=True)
    ]
    return runs | {"all": tools.Simulation(means)}


def ratio(run: tools.Simulation, part: str, whole: str) -> float:
    return run.mean(part).mean / run.mean(whole).mean


def describe(name: str, runs: Runs) -> None:
    report(f"{name}, seconds", ", ".join(f"{style} {run.mean().mean:.1f}" for style, run in runs.items()))
    if runs["all"].games[0].get("companion_actions"):
        report("  blocked", ", ".join(f"{ratio(run, 'blocked', 'player_actions'):.1%}" for run in runs.values()))
        report("  mix distance", ", ".join(f"{run.mean('mix_distance').mean:.2f}" for run in runs.values()))


def paired(ours: tools.Simulation, theirs: tools.Simulation, key: str = "score") -> Any:
    """On the seeds that both have played."""
    count = min(len(ours.games), len(theirs.games))
    return tools.Simulation(ours.games[:count]).minus(tools.Simulation(theirs.games[:count]), key)


def lead(label: str, ours: tools.Simulation, theirs: tools.Simulation, target: float | None = None) -> None:
    gap, base = paired(ours, theirs), theirs.mean().mean
    figure = f"{gap:+.1f} s, or {gap.mean / base:+.1%} ({gap.low / base:+.1%} to {gap.high / base:+.1%})"
    is_met = None if target is None else gap.low > 0 and gap.mean >= target * base
    report(f"  {label}", figure, f"{target or 0:.0%}, clear of zero", is_met)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--games", type=int, default=150, help="for each style; steeper waves get a third, others a fifth"
    )
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--seed", type=int, default=2026)
    given = parser.parse_args()
    games, third, fifth = given.games, max(given.games // 3, 2), max(given.games // 5, 2)

    describe("complementary", ours := play("towers", games, given))
    blocked = ratio(ours["all"], "blocked", "player_actions")
    report("  blocked in all", f"{blocked:.2%}", "at most 3%", blocked <= 0.03)
    guessed, commonest = (ratio(ours["all"], each, "guesses") for each in ("guessed", "commonest_guessed"))
    report("  right guesses, against the commonest so far", f"{guessed:.1%} against {commonest:.1%}")
    lists = {name: play(BARE, games, given, list=name) for name in (*LISTS, "own")}
    for name, runs in lists.items():
        describe(name, runs)
        for style, run in runs.items():
            lead(f"complementary's lead, {style}", ours[style], run, 0.1 if style == "all" and name in LISTS else None)
    for style in ours:
        lead(f"own over best-list, {style}", lists["own"][style], lists["best-list"][style])

    describe("steepness=2, complementary", steep := play("towers", third, given, steepness=2))
    for name in LISTS:
        lead(f"its lead over {name}", steep["all"], play(BARE, third, given, list=name, steepness=2)["all"], 0)

    others = {name: play("towers", fifth, given, **settings) for name, settings in OTHERS.items()}
    for name, runs in others.items():
        describe(f"{name}, {fifth} games", runs)
    lead("likeness=35 over best-list", others["likeness=35"]["all"], others["best-list"]["all"])
    for name, runs in (("complementary", ours), ("likeness=35", others["likeness=35"])):
        gap = paired(runs["all"], others["random"]["all"], "mix_distance")
        report(f"mix distance, {name} - random", f"{gap:+.3f}", "below zero", gap.high < 0)


if __name__ == "__main__":
    main()
