"""A world that uses every kind of state at once. Run as a script, it loads a save and plays on."""

import collections
import dataclasses
import enum
import functools
import json
import sys

import numpy as np
import py_trees
import shapely

from outwit import bt, eqs

LEVEL = eqs.Level((0, 0, 24, 24), [shapely.box(x, y, x + 3, y + 2) for x in (4, 11, 18) for y in (4, 11, 18)])
COVER = eqs.Query(
    eqs.Grid(radius=6, spacing=1),
    eqs.PathLength("self").within(1, eqs.Param("reach")),
    eqs.LineOfSight("player").prefer_low(),
    eqs.Distance(bt.LastKnown("player")).prefer_high(),
    pick=eqs.RandomBest(0.2),
)


class Mood(enum.Enum):
    CALM, ANGRY = range(2)


@dataclasses.dataclass
class Grudge:
    against: bt.Entity
    weight: float = 0.0


class Brood(bt.Node):
    def __init__(self):
        super().__init__()
        self.mood, self.recent, self.grudge, self.measure = (
            Mood.CALM,
            collections.deque(maxlen=3),
            None,
            np.hypot,
        )

    def setup(self):
        self.board["broods"] = 0

    def update(self):
        self.recent.append(float(self.measure(*self.agent.position)))
        self.grudge = self.board["grudge"] = self.grudge or Grudge(self.board["player"])
        self.grudge.weight += sum(self.recent) * (self.mood is Mood.ANGRY)
        self.mood = Mood(self.world.rng.integers(2))
        self.board["broods"] += 1
        return bt.Status.SUCCESS if self.mood is Mood.ANGRY else bt.Status.RUNNING


def guard(route):
    investigate = bt.Sequence("investigate", True, [bt.TimeLimit(2, bt.MoveTo("clue")), bt.Face("player", rate=3)])
    hide = bt.Sequence(
        "hide",
        True,
        [bt.RunQuery(COVER, "spot", margin=0.1, claim=1), bt.MoveTo("spot"), bt.RandomWait(0, 1)],
    )
    pastimes = [bt.Subtree(Brood()), Brood(), bt.TimeLimit(2, bt.Patrol(route, pause=0.3)), hide]
    return bt.Selector("guard", True, [
        bt.When(bt.Noticed("noise", into="clue"), investigate, abort="lower"),
        bt.Cooldown(3, bt.When(bt.Sees(into="foe", who="rival"), bt.TimeLimit(1, bt.Flee("rival", 5)), abort="self")),
        bt.ShuffledSelector("pass the time", pastimes),
    ])  # fmt: skip


def scout():
    counting = py_trees.decorators.Repeat("twice", py_trees.behaviours.TickCounter("count", 3, bt.Status.SUCCESS), 2)
    options = [
        (
            bt.Sequence("hide", True, [bt.RunQuery(COVER, "spot", claim=1), bt.MoveTo("spot")]),
            lambda n: n.world.rng.random(),
        ),
        (
            py_trees.composites.Parallel(
                "tail", py_trees.common.ParallelPolicy.SuccessOnOne(), [counting, bt.Follow("player", 3)]
            ),
            lambda n: 0.6,
        ),
    ]
    return bt.Service(
        lambda node: node.world.team_board("b").update(seen=node.world.time),
        0.7,
        bt.UtilitySelector("scout", options, 0.3),
    )


class Rules:
    name = "rules"

    def __init__(self):
        self.fallen = []

    def step(self, world, dt):
        rng, player = world.rng, world.board["player"]
        player.position = LEVEL.nearest_open(np.add(player.position, rng.normal(size=2)), 0.3)
        roll = rng.random()
        if roll < 0.1:
            world.noise(player, 9, source=player)
        elif roll < 0.13:
            self.fallen.append(world.agents[rng.integers(len(world.agents))])
            world.despawn(self.fallen[-1])
            enlist(world)
        elif roll < 0.17:
            level = world.level
            world.level = (
                level.without_obstacle("door")
                if level.overlays
                else level.with_obstacle("door", shapely.box(7, 11, 11, 12))
            )

    def get_state(self):
        return self.fallen

    def set_state(self, state):
        self.fallen = state


def enlist(world):
    rng, level = world.rng, world.level
    route = [level.nearest_open(rng.uniform(0, 24, 2), 0.4) for _ in range(3)]
    tree, team = (functools.partial(guard, route), "a") if rng.random() < 0.6 else (scout, "b")
    senses = bt.Senses(sight=7, fov=3, reaction=(0.1, 0.5), memory=3)
    world.spawn(tree, route[0], speed=3, radius=0.3, team=team, senses=senses, think_rate=rng.choice([None, 4]))


def make(seed):
    world = bt.World(LEVEL, seed, query_budget=900)
    world.add("player", (1, 1))
    world.board["reach"] = 8
    world.add_system(Rules(), before="sense")
    for _ in range(8):
        enlist(world)
    return world


def load(path):
    return bt.World.load(path, LEVEL, [guard, scout], systems=[Rules()], types=[Grudge])


def play(world, steps):
    """Everything that can be seen from outside, step by step, as text."""
    story = []
    for _ in range(steps):
        world.step(0.1)
        for agent in world.agents:
            nodes = "".join(node.status.name[0] for node in agent.root.iterate())
            story.append(
                repr((agent, agent.position, agent.heading, nodes, agent.board, agent.memories, agent.visible))
            )
        story.append(repr((world.systems["rules"].fallen, world.team_board("b"))))
    return story


if __name__ == "__main__":
    json.dump([play(load(path), 80) for path in sys.argv[1:]], sys.stdout)
