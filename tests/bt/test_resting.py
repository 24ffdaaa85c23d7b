"""Trees that rest, against the same trees ticked; and think rates that fall with distance."""

import random

import py_trees
import pytest

from outwit import bt, eqs
from outwit.bt.systems.thinking import Thinking
from outwit.common import OutwitError

QUERY = eqs.Query(eqs.Ring(radius=3, count=40), eqs.Distance("post").prefer_low())


def count(node):
    node.board["count"] += 1


def random_tree(rng, depth=3):
    seconds, below = rng.choice([0.3, 1, 2.5]), lambda: random_tree(rng, depth - 1)
    leaves = [
        lambda: bt.Wait(seconds),
        lambda: bt.RandomWait(0.5, 2),
        lambda: bt.MoveTo(rng.choice(["goal", "post", "chest", (9, 9)])),
        lambda: bt.Patrol([(0, 0), (4, 0), (4, 4)], pause=seconds),
        lambda: bt.RunQuery(QUERY, "goal"),
        lambda: bt.Do(count),
    ]
    composite = rng.choice([bt.Sequence, bt.Selector, py_trees.composites.Sequence, py_trees.composites.Selector])
    branches = [
        lambda: composite("c", rng.random() < 0.7, [below(), below(), below()]),
        lambda: bt.Selector("s", False, [bt.Cooldown(2 * seconds, bt.Do(count)), below()]),
        lambda: rng.choice([bt.Cooldown, bt.TimeLimit, bt.Delay])(seconds, below()),
        lambda: rng.choice([bt.Repeat, bt.RunLimit])(3, below()),
        lambda: bt.Service(count, seconds, below()),
        lambda: bt.Subtree(bt.Probability(0.9, below()), {"goal": "goal"}),
    ]
    return rng.choice(branches if depth and rng.random() < 0.85 else leaves)()


def meddle(world, agent, rng):
    """All the ways in which a game may disturb a tree from outside."""
    node, point = rng.choice(list(agent.root.iterate())), (rng.uniform(0, 9), rng.uniform(0, 9))
    is_composite = isinstance(node, py_trees.composites.Composite)
    rng.choice(
        [
            lambda: agent.board.update(goal=point),
            lambda: world.board.update(post=point),
            lambda: setattr(world.board["chest"], "position", point),
            lambda: agent.order and agent.order.cancel(),
            lambda: agent.move_to(point),
            lambda: agent.root.stop(bt.Status.INVALID),
            lambda: node.stop(bt.Status.INVALID),
            lambda: agent.root.tick_once(),
            lambda: setattr(agent, "enabled", not agent.enabled),
            lambda: setattr(world, "time", world.time + 0.2),
            lambda: world.replace_tree(agent, lambda: bt.Wait(3)),
            lambda: is_composite and node.insert_child(bt.Do(count), 0),
            lambda: is_composite and setattr(node, "children", node.children[::-1]),
            lambda: is_composite and setattr(node, "memory", not node.memory),
            lambda: isinstance(node, bt.MoveTo) and setattr(node, "target", point),
            lambda: isinstance(node, bt.Patrol) and node.route.reverse(),
        ]
    )()


def play(seed):
    rng, world, history = random.Random(seed), bt.World(query_budget=30, route_budget=1), []
    world.board["post"] = (5.0, 5.0)
    world.add("chest", (7, 1))
    for i in range(40):
        board, rate = {"goal": (1.0, 8.0), "count": 0}, (None, 5)[i % 2]
        world.spawn(lambda i=i: random_tree(random.Random(seed + i)), (i % 7, i // 7), board=board, think_rate=rate)
    rested = 0
    for _ in range(150):
        world.step(0.05)
        rested += len(world.systems["think"]._resting)
        for agent in rng.sample(world.agents, 1):
            meddle(world, agent, rng)
        history.append(
            [(each.position, dict(each.board), [node.status for node in each.root.iterate()]) for each in world.agents]
        )
    return history, rested / 150 / 40


@pytest.mark.parametrize("seed", [0, 100, 200, 300])
def test_trees_that_rest_do_what_ticked_ones_do(seed, monkeypatch):
    history, share = play(seed)
    monkeypatch.setattr(Thinking, "_offer_rest", lambda *_: None)
    assert (history, 0) == play(seed)
    assert share > 0.25


def waiters(leaf=bt.Wait):
    world = bt.World()
    for _ in range(40):
        world.spawn(lambda: bt.Sequence("s", True, [bt.Do(count), leaf(5)]), board={"count": 0})
    for _ in range(12):
        world.step(0.1)
    return world


def test_a_waiting_tree_is_not_ticked_until_its_time_is_up(monkeypatch):
    world, times, update = waiters(), [], bt.Wait.update
    monkeypatch.setattr(bt.Wait, "update", lambda node: times.append(round(node.world.time, 1)) or update(node))
    for _ in range(39):
        world.step(0.1)
    assert times == [5.1] * 40


def test_a_games_subclass_a_visitor_and_a_profile_get_every_tick():
    class Counting(bt.Wait):
        def update(self):
            count(self)
            return super().update()

    assert {each.board["count"] for each in waiters(Counting).agents} == {13}
    world, visitor = waiters(), py_trees.visitors.SnapshotVisitor()
    world.agents[0].visitors.append(visitor)
    with bt.Profile(world.agents[1:3]) as profile:
        for _ in range(30):
            world.step(0.1)
    assert len(visitor.visited) == 2
    assert sorted(each.calls for each in profile.nodes) == [0, 60, 60]


def counting():
    return bt.Do(count)


def spread_out(**settings):
    world = bt.World()
    world.add("player", (0, 0))
    for x in (10, 30, 30.1, 90):
        world.spawn(counting, (x, 0), board={"count": 0}, **settings)
    world.add_system(bt.ThinkRates("player", {80: 1, 30: 5}))
    world.step(1 / 60)
    return world


def ticks_in(world, seconds):
    for agent in world.agents:
        agent.board["count"] = 0
    for _ in range(round(60 * seconds)):
        world.step(1 / 60)
    return [agent.board["count"] for agent in world.agents]


@pytest.mark.parametrize(("rate", "ticks"), [(None, [120, 120, 10, 2]), (10, [20, 20, 10, 2]), (2, [4, 4, 4, 2])])
def test_far_agents_think_at_the_rate_of_their_distance_and_never_above_their_own(rate, ticks):
    ticks_in(world := spread_out(think_rate=rate), 1)
    assert ticks_in(world, 2) == ticks


def test_think_rates_follow_a_group_and_end_without_one():
    world = spread_out()
    world.board["player"] = [(0, 0), (95, 0)]
    world.step(1 / 60)
    assert ticks_in(world, 1) == [60, 60, 5, 60]
    world.board["player"] = None
    world.step(1 / 60)
    assert ticks_in(world, 1) == [60] * 4
    world.board["player"] = (500, 0)
    world.step(1 / 60)
    world.remove_system("think rates")
    world.step(1 / 60)
    assert ticks_in(world, 1) == [60] * 4


def test_think_rates_go_on_in_a_fork_and_after_a_load(tmp_path):
    world = spread_out()
    twins = world.fork(), bt.World.load(world.save(tmp_path / "s"), None, [counting], [bt.ThinkRates("x", {1: 1})])
    expected = [ticks_in(world, 1 / 60) for _ in range(70)]
    assert [[ticks_in(each, 1 / 60) for _ in range(70)] for each in twins] == [expected, expected]


@pytest.mark.parametrize(("around", "rates"), [("p", {}), ("p", [1]), ("p", {5: 0}), ("p", {-1: 2}), ((0, 0), {1: 1})])
def test_bad_think_rates_are_refused(around, rates):
    with pytest.raises(OutwitError):
        bt.ThinkRates(around, rates)
