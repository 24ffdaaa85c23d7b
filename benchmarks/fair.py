"""Does the learned fair enemy beat the best written one? About two minutes, or ten with --tune."""

import argparse
import functools
from unittest import mock

from measuring import report

from outwit import tools
from outwit.scenes.hide_and_seek import fair

SCENE = "hide-and-seek"
SEED, TUNING_SEED = 2026, 100
UNSEEN_LAYOUT = 11
CHOICES = {
    "toward": ("clue", "next_item", "guess 0", "guess 1", "guess 2", "guess 3", "guess 4"),
    "sight": (0.0, 0.05, 0.1, 0.3, 1.0),
    "trip": (0.0, 0.2, 0.5),
}


def tune(games: int) -> None:
    """Try each value of each argument of the written query, keeping the best so far."""

    @functools.cache
    def score(**arguments: object) -> float:
        with mock.patch.object(fair, "written_query", functools.partial(fair.written_query, **arguments)):
            mean = tools.simulate(SCENE, games, TUNING_SEED, {"patrol": "sight", "knowledge": "fair"}).mean()
        report(str(arguments), f"{mean:.2f}")
        return mean.mean

    best = {"toward": "next_item", "sight": 0.0, "trip": 0.2}
    for name, values in CHOICES.items():
        best = min((best | {name: value} for value in values), key=lambda arguments: score(**arguments))
    report("best", str(best))


def compare(games: int) -> None:
    for layout in (0, UNSEEN_LAYOUT):
        play = functools.partial(tools.simulate, SCENE, games, SEED, jobs=2)
        common = {"layout": layout, "knowledge": "fair"}
        written = play(common | {"patrol": "sight"})
        easy, medium, hard = (play(common | {"difficulty": name}) for name in ("easy", "medium", "hard"))
        means = " / ".join(f"{run.mean().mean:.2f}" for run in (easy, medium, hard, written))
        report(f"layout {layout}: easy / medium / hard / written", means)
        gain = written.minus(hard)
        share = gain.mean / written.mean().mean
        report("  written - hard", f"{gain:+.2f}, {share:.1%}", "10%", share >= 0.1)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=1000)
    parser.add_argument("--tune", action="store_true")
    given = parser.parse_args()
    (tune if given.tune else compare)(given.games)
