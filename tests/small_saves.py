"""Small games that the first release saved in mid-action. The games use only what that release had.

Run as a script, it writes each game's save into a folder, and prints how each went on.
"""

import dataclasses
import json
import sys
from pathlib import Path

import py_trees
import shapely

from outwit import bt, eqs

LEVEL = eqs.Level((0, 0, 20, 20), [shapely.box(8, 4, 10, 16)])
POST = eqs.Query(eqs.Grid(radius=4, spacing=1), eqs.Distance("flag").prefer_low(), name="post")
SURVEY = eqs.Query(
    eqs.Grid(radius=6, spacing=1), eqs.PathLength("self").within(1, 9), eqs.Distance("flag").prefer_low(), name="survey"
)


@dataclasses.dataclass
class Purse:
    coins: int


class Tally(bt.Node):
    def __init__(self):
        super().__init__("tally")
        self.ticks = 0

    def update(self):
        self.ticks = self.board["ticks"] = self.ticks + 1
        return bt.Status.RUNNING


def shoot(node):
    node.board["shots"] = [*node.board.get("shots", []), round(node.world.time, 1)]


def shooting(seconds=10):
    return bt.Cooldown(seconds, bt.Do(shoot))


def holding():
    return bt.Sequence("hold", True, [bt.RunQuery(POST, "post", claim=1), bt.MoveTo("post"), bt.Wait(50)])


def sentry():
    return bt.Parallel("sentry", "all", [Tally(), bt.Repeat(None, bt.Selector("duty", False, [shooting(), holding()]))])


def surveyor():
    return bt.Sequence("survey", True, [bt.RunQuery(SURVEY, "spot", claim=1), bt.MoveTo("spot")])


def chores():
    return bt.Sequence("chores", True, [bt.Wait(1, name) for name in ("sweep", "cook", "wash", "rest")])


class Watch(py_trees.decorators.Decorator):
    def update(self):
        return self.decorated.status


def stock():
    count = py_trees.behaviours.TickCounter("count", 3, bt.Status.SUCCESS)
    once = py_trees.decorators.OneShot("once", bt.Wait(0.2), py_trees.common.OneShotPolicy.ON_COMPLETION)
    thrice = py_trees.decorators.Repeat("thrice", Watch("watch", count), 3)
    return py_trees.composites.Sequence("stock", True, [once, thrice, py_trees.decorators.Inverter("not", shooting())])


def posted():
    """The sentry's cooldown runs until 10.1 s, and it is on its way to a post that it has claimed."""
    world = bt.World(LEVEL)
    world.add("flag", (5, 10))
    world.spawn(sentry, (2, 10), team="red", board={"purse": Purse(7)})
    return stepped(world, 5)


def queued():
    """One query is done, one is half done, and the rest wait."""
    world = bt.World(LEVEL, query_budget=400)
    world.add("flag", (5, 10))
    for y in (6, 9, 12, 15):
        world.spawn(surveyor, (2, y), team="red", speed=4)
    while not any(agent.order for agent in world.agents):
        world.step(0.1)
    return stepped(world, 2)


def edited():
    world = bt.World(LEVEL)
    root = world.spawn(chores, (1, 1)).root
    root.remove_child(root.children[1])
    root.children.reverse()
    return stepped(world, 15)


def bereft():
    world = bt.World(LEVEL)
    fallen = [world.spawn(chores, (3, 4), team="red", board={"rank": 2}), world.add("chest", (6, 7), tags=["loot"])]
    world.spawn(chores, (1, 1), board={"fallen": fallen}, senses=bt.Senses(sight=9, reaction=(0.1, 0.3)))
    world.noise((3, 4), 9, source=fallen[0])
    stepped(world, 5)
    for each in fallen:
        world.despawn(each)
    return world


def decorated():
    world = bt.World(LEVEL)
    world.spawn(stock, (1, 1))
    return stepped(world, 8)


GAMES = {game.__name__: game for game in (posted, queued, edited, bereft, decorated)}
TREES = {tree.__name__: tree for tree in (sentry, surveyor, chores, stock)}


def stepped(world, steps):
    for _ in range(steps):
        world.step(0.1)
    return world


def outcome(world):
    """How things stand after each of three seconds."""
    return [
        [repr(agent), [round(each, 6) for each in agent.position], repr(dict(agent.board)), statuses(agent.root)]
        for _ in range(3)
        for agent in stepped(world, 10).agents
    ]


def claims(world):
    return world.systems["query"].get_state()["claims"]


def askers(world):
    line = world.systems["query"].get_state()["query_line"]
    return [each.agent for each in line if each.ticket.status == "waiting"]


def statuses(root):
    return ", ".join(f"{node.name} {node.status.name[0]}" for node in root.iterate())


if __name__ == "__main__":
    later = {}
    for name, game in GAMES.items():
        world = game()
        world.save(Path(sys.argv[1], f"{name}-1.json"))
        later[name] = outcome(world)
    json.dump(later, sys.stdout)
