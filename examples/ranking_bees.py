"""Target ranking in another game: a bee in a garden, measured in pixels, weighs flowers against going home."""

import numpy as np
import shapely

from outwit import bt, eqs
from outwit.bt.plans import ranking


def nectar_that_fits(bee: bt.Entity, flowers: ranking.Targets) -> np.ndarray:
    return flowers["nectar"].clip(max=bee.board["capacity"] - bee.board["load"])


def spiders(bee: bt.Entity, flowers: ranking.Targets) -> np.ndarray:
    return flowers["webs"] * (1 + bee.board["load"])


FORAGING = ranking.Ranker(
    ranking.Pool("flower", reward=nectar_that_fits, risk=spiders, difficulty="depth"),
    ranking.Pool("hive", reward=lambda bee, hives: bee.board["load"], difficulty=2),
    name="foraging",
)


def main() -> None:
    hedge = shapely.box(300, 0, 320, 420)
    garden = bt.World(eqs.Level((0, 0, 640, 480), [hedge]))
    garden.add("hive", at=(40, 440), tags=["hive"])
    for name, at, nectar, webs, depth in [
        ("daisy", (220, 120), 2, 0, 1),
        ("foxglove", (120, 60), 9, 0, 3),
        ("rose", (340, 100), 9, 0, 1),
        ("thistle", (260, 160), 6, 4, 1),
    ]:
        garden.add(name, at=at, tags=["flower"], board={"nectar": nectar, "webs": webs, "depth": depth})
    bee = garden.add("bee", at=(260, 100), board={"speed": 80, "capacity": 10})
    for load in (0, 9):
        bee.board["load"] = load
        print(f"Carrying {load} of 10", FORAGING.rank(bee).explain(), sep="\n", end="\n\n")


if __name__ == "__main__":
    main()
