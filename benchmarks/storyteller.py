"""How often does the commentator get its ending, and what does it cost to keep a large web ranked?"""

import itertools

import numpy as np
from measuring import race, report

from outwit import tools
from outwit.bt.plans import commentator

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
        gain = lying.minus(honest)
        report(f"contrary player, whim {whim}, lying", f"{lying.mean():.1%}")
        report(f"contrary player, whim {whim}, honest", f"{honest.mean():.1%}")
        report("  lying minus honest", f"{gain:+.1%}", "+30%", gain.mean >= 0.3)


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
    learning()
    for size in (100, 10_000):
        ranking(size)


if __name__ == "__main__":
    main()
