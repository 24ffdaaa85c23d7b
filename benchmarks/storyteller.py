"""How often does the commentator get its ending, and what does it cost to keep a large web ranked?"""

import itertools
from types import SimpleNamespace

import numpy as np
from measuring import race, report
from storyteller_tuning import MIX, SCEPTIC, Hurried

from outwit import scenes, tools
from outwit.bt.plans import commentator
from outwit.scenes.storyteller.game import Settings

GAMES, SEED = 300, 2026


def play(**settings: object) -> tools.Simulation:
    return tools.simulate("storyteller", GAMES, SEED, settings)


def endings() -> None:
    obedient = play(player="obedient").mean()
    report("obedient player", f"{obedient:.1%}", "90%", obedient.mean >= 0.9)
    report("obedient player, whim 0.2", f"{play(player='obedient', whim=0.2).mean():.1%}")
    report("random player", f"{play(player='random').mean():.1%}")
    for whim in (0, 0.2):
        lying, honest = (play(player="contrary", whim=whim, lying=allowed) for allowed in (True, False))
        report(f"contrary player, whim {whim}, lying", f"{lying.mean():.1%}")
        report(f"contrary player, whim {whim}, honest", f"{honest.mean():.1%}")


def against_the_guide(games: int = 600) -> None:
    scene = SimpleNamespace(make=lambda seed, settings: Hurried(seed, scenes.read_settings(Settings, settings)))
    cases = [(games, SCEPTIC | each) for each in MIX] + [
        (games // 4, {"player": "obedient"} | each) for each in MIX[1:]
    ]
    for count, case in cases:
        magpies = ("guide", "wary", "commentator") if case["player"] == "sceptic" else ("guide", "wary")
        runs = {each: tools.simulate(scene, count, SEED, case | {"magpie": each}) for each in magpies}
        print(case)
        for magpie, run in runs.items():
            wins, choices, lies = (run.mean(key).mean for key in ("score", "choices", "lies"))
            lead = run.minus(runs["guide"])
            report(
                f"  {magpie}: wins, over guide, choices, lies", f"{wins:.1%}, {lead:+.1%}, {choices:.1f}, {lies:.1f}"
            )
        if "commentator" in runs:
            report("  wary - commentator", f"{runs['wary'].minus(runs['commentator']):+.1%}")


def learning() -> None:
    for practice in range(3):
        run = play(importances="learned", practice=practice)
        report(f"learning from nothing, obedient player, game {practice + 1}", f"{run.mean():.1%}")


def ranking(size: int) -> None:
    rng, mind = np.random.default_rng(SEED), commentator.Commentator()
    for number, importance in enumerate(rng.uniform(-1, 1, size).tolist()):
        mind.discover(f"item {number}", "item", importance=importance)
    news = itertools.cycle([(f"item {number}", rng.uniform(-1, 1)) for number in rng.integers(size, size=5000)])
    seconds = race({"feedback": lambda: mind.feedback(*next(news))})["feedback"]
    report(f"one feedback among {size:,} discoveries", f"{seconds * 1e6:.1f} us")


def main() -> None:
    endings()
    against_the_guide()
    learning()
    for size in (100, 10_000):
        ranking(size)


if __name__ == "__main__":
    main()
