"""A tiny game whose futures can be worked out by hand, for the companion's tests."""

import copy
import random
from typing import NamedTuple

from outwit.bt.plans import companion

HERE = (1.0, 1.0)
CERTAIN = {"help": 0, "parallel": 0, "experiment": 0, "sequences": 0, "untried_share": 1, "drift": 1}
QUICK = {"enter_after": 2, "adopt_after": 1, "pause": 0, "horizon": 4, "stride": 1, "budget": 999, "smallest_region": 4}


class Job(NamedTuple):
    cost: int = 0
    """Wood, paid at the start."""
    wood: int = 0
    points: int = 0
    seconds: float = 1


JOBS = {
    "build": Job(cost=10, points=5),
    "chop": Job(wood=10),
    "paint": Job(cost=4, points=9),
    "sweep": Job(points=2),
    "sing": Job(points=1),
}


class Yard(companion.Game):
    bounds = (0, 0, 8, 4)

    def __init__(self, wood=0, jobs=JOBS, luck=0):
        self.actions, self.table = list(jobs), jobs
        self.wood, self.points, self.jobs, self.banned, self.log = wood, 0, {}, [], []
        self.luck, self.rng = luck, random.Random(0)

    def features(self):
        return {"wood": self.wood}

    def is_possible(self, actor, action, spot):
        return action not in self.banned and self.wood >= self.table[action].cost

    def perform(self, actor, action, spot):
        assert self.is_possible(actor, action, spot)
        self.wood -= self.table[action].cost
        self.jobs[actor] = [action, spot, self.table[action].seconds]
        self.log.append((actor, action, spot))

    def doing(self, actor):
        return companion.Act(*self.jobs[actor][:2]) if actor in self.jobs else None

    def advance(self, dt):
        self.points += self.luck * self.rng.random()
        for actor, job in list(self.jobs.items()):
            job[2] -= dt
            if job[2] <= 0:
                done = self.table[self.jobs.pop(actor)[0]]
                self.wood, self.points = self.wood + done.wood, self.points + done.points

    def score(self):
        return self.points

    def copy(self, seed):
        twin = copy.copy(self)
        twin.jobs, twin.banned, twin.log = copy.deepcopy(self.jobs), list(self.banned), []
        twin.rng = random.Random(seed)
        return twin

    def resources(self):
        return {"wood": self.wood}

    def cost(self, action, spot):
        return {"wood": self.table[action].cost}

    def get_state(self):
        return copy.deepcopy([self.wood, self.points, self.jobs, self.banned])

    def set_state(self, state):
        self.wood, self.points, self.jobs, self.banned = copy.deepcopy(state)


def party_for(game, seen="", expects="build", seed=0, queries=None, reserve=None, **settings):
    """A party whose player has done each of `seen` once, and is then predicted always to do `expects`."""
    chosen = companion.Settings(**{**CERTAIN, **QUICK, "window": 99, **settings})
    party = companion.Party(game, settings=chosen, seed=seed, queries=queries, reserve=reserve)
    for action in [*seen.split(), *[expects] * 8]:
        party.observe(action, HERE)
    party.step()
    party.step()
    return party


def decide(party, actor="ally"):
    """Tick a new tree, with the game held still, until it has decided."""
    root = companion.tree(actor, party)
    party.decisions.pop(actor, None)
    while actor not in party.decisions:
        party.step()
        root.tick_once()
    return party.decisions[actor]


def choice(record):
    return record.branch, " ".join(move.action for move in record.plan)


def keep_working(party, actions):
    """The decisions of a companion that is left to do so many."""
    records = []
    for _ in range(actions):
        records.append(decide(party))
        party.game.advance(9)
    return records
