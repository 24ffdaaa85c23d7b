"""A companion in a game that has no `bt.World`: a farmer sows and sells, and a farmhand works out how to help."""

import copy
import itertools

from outwit.bt.plans import companion

# Seconds, and the change in seeds, crops and coins. Costs are paid at the start, and gains come at the end.
JOBS = {
    "thresh": (3, {"seeds": +2}),
    "sow": (2, {"seeds": -3, "crops": +1}),
    "sell": (2, {"crops": -1, "coins": +10}),
    "fish": (3, {"coins": +2}),
}


class Farm(companion.Game):
    """The companion sees the game through these methods only."""

    bounds = (0, 0, 40, 20)
    actions = tuple(JOBS)

    def __init__(self) -> None:
        self.stock = {"seeds": 3, "crops": 0, "coins": 0}
        self.jobs: dict[str, tuple[companion.Act, float]] = {}

    def features(self) -> dict[str, float]:
        return {"crops": self.stock["crops"]}

    def is_possible(self, actor: str, action: str, spot: tuple[float, float]) -> bool:
        return all(self.stock[good] + change >= 0 for good, change in JOBS[action][1].items())

    def perform(self, actor: str, action: str, spot: tuple[float, float]) -> None:
        seconds, changes = JOBS[action]
        for good, change in changes.items():
            self.stock[good] += min(change, 0)
        self.jobs[actor] = companion.Act(action, spot), seconds

    def doing(self, actor: str) -> companion.Act | None:
        return self.jobs[actor][0] if actor in self.jobs else None

    def advance(self, dt: float) -> None:
        for actor, (act, left) in list(self.jobs.items()):
            self.jobs[actor] = act, left - dt
            if left <= dt:
                del self.jobs[actor]
                for good, change in JOBS[act.action][1].items():
                    self.stock[good] += max(change, 0)

    def score(self) -> float:
        return self.stock["coins"] + 6 * self.stock["crops"] + self.stock["seeds"]

    def copy(self, seed: int) -> "Farm":
        return copy.deepcopy(self)


def play(has_farmhand: bool) -> int:
    farm = Farm()
    party = companion.Party(farm, "farmer", companion.Settings(enter_after=9, adopt_after=2, pause=2, horizon=6))
    farmhand = companion.tree("farmhand", party)
    routine = itertools.cycle([("sow", (8, 12)), ("sell", (35, 5)), ("thresh", (4, 3))])
    wish = next(routine)
    for _ in range(400):
        if not farm.doing("farmer") and not farm.is_possible("farmer", *wish):
            farm.perform("farmer", "thresh", (4, 3))
            party.observe("thresh", (4, 3))
        elif not farm.doing("farmer"):
            farm.perform("farmer", *wish)
            party.observe(*wish)
            wish = next(routine)
        party.step()
        if has_farmhand:
            farmhand.tick_once()
        farm.advance(0.5)
    if has_farmhand:
        print(party.decisions["farmhand"].explain())
    return farm.stock["coins"]


if __name__ == "__main__":
    print(f"Coins alone: {play(False)}. With a farmhand: {play(True)}.")
