"""Does the complementary companion keep the player alive longer? About 15 CPU-minutes; needs the companion extra."""

import argparse

from measuring import report

from outwit import tools

STYLES = ("builder", "fighter", "mixed")
RIVALS = ("none", "random", "mimic", "thrifty")
OURS, BLIND = "complementary", "no look-ahead"
COMPANIONS = {name: {"companion": name} for name in (*RIVALS, OURS)} | {BLIND: {"lookahead": False}}


def ratio(run: tools.Simulation, part: str, whole: str) -> float:
    return run.mean(part).mean / run.mean(whole).mean


def describe(label: str, runs: dict[str, tools.Simulation]) -> None:
    for name, run in runs.items():
        figure = f"{run.mean().mean:.1f} s"
        if name != "none":
            figure += f", blocks {ratio(run, 'blocked', 'player_actions'):.1%} of the player's actions"
            figure += f", mix distance {run.mean('mix_distance').mean:.2f}"
        report(f"{label}, {name}", figure)
    for name in RIVALS:
        gap = runs[OURS].minus(runs[name])
        report(f"  {OURS} - {name}", f"{gap:+.1f}", "clear of zero", (gap.low or 0) > 0)
    report(f"  {OURS} - {BLIND}", f"{runs[OURS].minus(runs[BLIND]):+.1f}")
    for name in ("none", OURS):
        run = runs[name]
        gap = run.minus(
            tools.Simulation([game | {"guessed": game["commonest_guessed"]} for game in run.games]), "guessed"
        )
        shares = f"{ratio(run, 'guessed', 'guesses'):.1%} against {ratio(run, 'commonest_guessed', 'guesses'):.1%}"
        figure = f"{shares}, {gap:+.1f} a game"
        report(f"  right guesses against the commonest, with {name}", figure, "clear of zero", (gap.low or 0) > 0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=200, help="for each style and companion")
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--seed", type=int, default=2026)
    given = parser.parse_args()
    totals = dict.fromkeys(COMPANIONS, 0.0)
    for style in STYLES:
        runs = {
            name: tools.simulate("towers", given.games, given.seed, {"player": style, **settings}, jobs=given.jobs)
            for name, settings in COMPANIONS.items()
        }
        describe(style, runs)
        totals = {name: total + runs[name].mean().mean for name, total in totals.items()}
    for name in ("mimic", "thrifty"):
        report(f"all styles, {OURS} over {name}", f"{totals[OURS] / totals[name] - 1:+.1%}")
    report(f"all styles, {BLIND} over mimic", f"{totals[BLIND] / totals['mimic'] - 1:+.1%}")


if __name__ == "__main__":
    main()
