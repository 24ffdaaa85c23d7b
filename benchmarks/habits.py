"""Does an enemy that learns a player's habits beat the best written one, in the dark?

    python benchmarks/habits.py [routes] [change] [half] [none] [--games 100] [--jobs 2]

No tuning has seen these levels, habits or seeds. A learner is trained and played as on the command line, through its
ONNX file, and learns nothing from the games that it is judged on. All enemies of a pair play the same seeds.
"""

import argparse
import functools
import json
import statistics
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

from measuring import report

from outwit import tools

SCENE = "hide-and-seek"
DARK = {"knowledge": "blind", "light": 6, "player": "router"}
PAIRS = [{"ground": ("pillars", "rooms")[k % 2], "layout": 800 + k, "habit": 500 + k} for k in range(12)]
WITHOUT_HABITS = ("regular", "drifter", "expert", "kiter", "novice", "drifter")
WRITTEN = "intercept"
_LESSONS, _RELEARNING, _TRIALS = 31_000, 32_000, 33_000

Scores = dict[str, list[int]]


def scores(settings: dict[str, Any], games: int, **enemy: Any) -> list[int]:
    run = tools.simulate(SCENE, games, _TRIALS + settings["layout"], settings | enemy)
    return [game["score"] for game in run.games]


def trained(settings: dict[str, Any], games: int, folder: str) -> Path:
    found = tools.train_habits_on(SCENE, games, _LESSONS + settings["layout"], settings)
    return found.export(Path(folder, f"after-{games}.onnx"))


def routes(pair: dict[str, Any], games: int, folder: str) -> Scores:
    """A router who keeps to its route nine times in ten."""
    settings = DARK | pair
    learned = {f"after {n} games": scores(settings, games, model=trained(settings, n, folder)) for n in (40, 5)}
    told = scores(settings, games, patrol=WRITTEN, knowledge="full")
    return {WRITTEN: _written(settings, games, folder), **learned, "told where the player is": told}


def change(pair: dict[str, Any], games: int, folder: str) -> Scores:
    """It had another route for 40 games. The enemy is not told of the change, and goes on learning without torch."""
    settings, memory = DARK | pair, Path(folder, "memory.json")
    stale = trained(settings | {"habit": pair["habit"] + 1000}, 40, folder)
    found = {WRITTEN: _written(settings, games, folder), "at once": scores(settings, games, model=stale)}
    tools.simulate(SCENE, 20, _RELEARNING + pair["layout"], settings | {"model": stale, "memory": memory})
    return found | {"20 games later": scores(settings, games, model=memory)}


def half(pair: dict[str, Any], games: int, folder: str) -> Scores:
    """A router who keeps to its route half of the time."""
    return _after_40(DARK | pair | {"loyalty": 0.5}, games, folder)


def none(pair: dict[str, Any], games: int, folder: str) -> Scores:
    """Players without a route, each on both kinds of ground."""
    return _after_40(DARK | pair | {"player": WITHOUT_HABITS[PAIRS.index(pair) // 2]}, games, folder)


def _after_40(settings: dict[str, Any], games: int, folder: str) -> Scores:
    learned = scores(settings, games, model=trained(settings, 40, folder))
    return {WRITTEN: scores(settings, games, patrol=WRITTEN), "after 40 games": learned}


def _written(settings: dict[str, Any], games: int, folder: str) -> list[int]:
    """Two parts need these scores, so they are kept beside the folder of each."""
    file = Path(folder).parent / f"written-{settings['layout']}.json"
    if not file.exists():
        file.write_text(json.dumps(scores(settings, games, patrol=WRITTEN)))
    return json.loads(file.read_text())


def lead(base: list[float], ours: list[float]) -> tools.Interval:
    """The share of the items that is saved, with the interval of a ratio of means across pairs."""
    mean, share = statistics.fmean(base), 1 - sum(ours) / sum(base)
    return tools.Interval.of(share + (b - o - share * b) / mean for b, o in zip(base, ours, strict=True))


def _play(part: Any, games: int, scratch: str, pair: dict[str, Any]) -> dict[str, float]:
    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        return {name: statistics.fmean(each) for name, each in part(pair, games, folder).items()}


def main() -> None:
    parts = {each.__name__: each for each in (routes, change, half, none)}
    parser = argparse.ArgumentParser()
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--games", type=int, default=100)
    parser.add_argument("--jobs", type=int, default=2)
    given = parser.parse_args()
    with ProcessPoolExecutor(given.jobs) as pool, tempfile.TemporaryDirectory() as scratch:
        for part in (parts[name] for name in given.parts):
            print(f"\n{part.__doc__} Items given up in {given.games} games:")
            rows, play = [], functools.partial(_play, part, given.games, scratch)
            for pair, means in zip(PAIRS, pool.map(play, PAIRS), strict=True):
                report(f"  {pair['ground']} {pair['layout']}", "  ".join(f"{k}: {v:.2f}" for k, v in means.items()))
                rows.append(means)
            base = [row[WRITTEN] for row in rows]
            report(WRITTEN, f"{statistics.fmean(base):.2f}")
            for name in list(rows[0])[1:]:
                ours = [row[name] for row in rows]
                ahead = f"ahead in {sum(o < b for b, o in zip(base, ours, strict=True))} of {len(rows)}"
                report(name, f"{statistics.fmean(ours):.2f}, {lead(base, ours):.1%} fewer, {ahead}")


if __name__ == "__main__":
    main()
