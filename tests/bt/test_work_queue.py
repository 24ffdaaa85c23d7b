import math
import random
from collections import Counter

import numpy as np
import pytest
import shapely
from playing import RUNNING, SUCCESS, flag, idle, run

from outwit import bt, eqs
from outwit.bt.plans import ranking


class Straight(eqs.Navigator):
    """Notes the step and the start of each path, and the step of each batch."""

    def __init__(self):
        self.world, self.paths, self.batches = None, [], []

    def path(self, start, goal, walker):
        self.paths.append((self.world and self.world.steps, start))
        return eqs.Path((start, goal))

    def lengths(self, start, goals, walker, limit):
        self.batches.append(self.world and self.world.steps)
        return np.hypot(*(goals - start).T)

    costs = lengths

    def can_walk(self, starts, ends, walker):
        return np.ones(len(starts), bool)


def counting_world(**budgets):
    navigator = Straight()
    navigator.world = bt.World(navigator=navigator, **budgets)
    return navigator.world, navigator


def most_in_a_step(navigator):
    return max(Counter(step for step, _ in navigator.paths).values())


class Toil(bt.Node):
    """Notes each step in which it has a turn."""

    def __init__(self, work):
        super().__init__()
        self.work = work

    def update(self):
        if not self.has_turn(self.work):
            return RUNNING
        self.board["turns"] = [*self.board.get("turns", ()), self.world.steps]
        return SUCCESS


def test_an_overdrawn_budget_is_repaid_by_later_steps():
    world = bt.World(query_budget=100)
    agent = world.spawn(lambda: Toil(1000))
    run(world, 10)
    assert agent.board["turns"] == [1, *range(12, 100, 10)]


@pytest.mark.parametrize("think_rate", [None, 3])
@pytest.mark.parametrize("count", [5, 40])
def test_turns_are_shared_evenly_and_use_up_the_budget(count, think_rate):
    world = bt.World(query_budget=400)
    for _ in range(count):
        world.spawn(lambda: Toil(100), think_rate=think_rate)
    run(world, 20)
    turns = [len(agent.board["turns"]) for agent in world.agents]
    assert min(turns) >= (0.9 if count > 5 and think_rate is None else 0.6) * max(turns)
    assert 0.75 * min(4 * 200, count * 20 * (think_rate or 10)) <= sum(turns) <= 4 * 200


@pytest.mark.parametrize(("quick", "slow"), [(4, 1), (4, 4), (8, 12)])
def test_those_who_think_on_every_step_do_not_starve_those_who_think_later_and_seldom(quick, slow):
    world = bt.World(query_budget=400)
    for think_rate in [None] * quick + [2] * slow:
        world.spawn(lambda: Toil(100), think_rate=think_rate, board={"turns": []})
    run(world, 30)
    assert min(len(agent.board["turns"]) for agent in world.agents) >= 15


def test_a_crowd_sets_off_over_several_steps_in_order_and_leaves_the_query_budget_alone():
    world, navigator = counting_world(route_budget=5, query_budget=10)
    for k in range(52):
        world.spawn(lambda: bt.MoveTo((100, 0)), (0, k))
    worker = world.spawn(lambda: Toil(10))
    run(world, 1.5)
    assert [start for _, start in navigator.paths] == [(0, k) for k in range(52)]
    assert (most_in_a_step(navigator), worker.board["turns"]) == (5, list(range(1, 16)))


def test_a_mover_that_takes_a_turn_before_it_heads_off_gets_its_route():
    class Careful(bt.Mover):
        def update(self):
            return self.head_for((100, 0)) if self.agent.order or self.has_turn(10) else RUNNING

    world, _ = counting_world(route_budget=1)
    agents = [world.spawn(Careful, (0, k)) for k in range(8)]
    run(world, 2)
    assert all(agent.order for agent in agents)


def test_with_an_infinite_query_budget_no_route_waits():
    world, navigator = counting_world(query_budget=math.inf)
    for k in range(60):
        world.spawn(lambda: bt.MoveTo((100, 0)), (0, k))
    world.step(0.1)
    assert len(navigator.paths) == 60


def test_every_move_of_a_crowd_replans_once_and_walks_on_meanwhile():
    world, navigator = counting_world()
    orders = [world.spawn(idle, (0, k)).move_to((100, k)) for k in range(100)]
    navigator.paths.clear()
    world.navigator = navigator
    run(world, 1)
    assert sorted(start[1] for _, start in navigator.paths) == list(range(100))
    assert most_in_a_step(navigator) == 24
    assert [order.agent.position[0] for order in orders] == pytest.approx([1] * 100)


def test_no_one_gives_up_at_a_new_wall_while_waiting_to_replan():
    world = bt.World(eqs.Level((-5, -5, 100, 100)), route_budget=1)
    orders = [world.spawn(idle, (0, k), speed=30).move_to((5, k)) for k in range(40)]
    world.level = world.level.with_obstacle("wall", shapely.box(1, -2, 2, 45))
    run(world, 12)
    assert {order.status for order in orders} == {"arrived"}


def test_chasers_of_a_target_that_jumps_about_all_get_new_paths():
    world, navigator = counting_world(route_budget=3)
    prey = world.add("prey", (50, 0))
    agents = [world.spawn(lambda: bt.MoveTo("prey", speed=0.01), (0, 10 * k)) for k in range(12)]
    for step in range(60):
        prey.position = (500, (-1) ** step * (500 + 70 * step))
        world.step(0.01)
    paths = Counter(round(start[1] / 10) for _, start in navigator.paths)
    assert len(paths) == len(agents)
    assert min(paths.values()) >= 0.6 * max(paths.values())
    assert most_in_a_step(navigator) <= 2 * 3


def test_flights_take_turns_and_everyone_gets_away():
    world, navigator = counting_world(query_budget=6000)
    world.add("ogre")
    agents = [world.spawn(lambda: bt.Flee("ogre", 5), (math.cos(k), math.sin(k)), speed=4) for k in range(20)]
    run(world, 4)
    assert max(Counter(navigator.batches).values()) == 2
    assert all(agent.root.status is SUCCESS for agent in agents)


def take(agent, coin):
    agent.board["gold"] += 1
    agent.world.despawn(coin)


RANKER = ranking.Ranker(ranking.Pool("coin", reward=1))
LOOTING = ranking.Looting(ranker=RANKER, reach=0.5, take=take, detour=2)


def looter():
    return ranking.Plans(RANKER, {"coin": ranking.collect(LOOTING)})


def test_rankings_take_turns_and_every_looter_gets_its_coins():
    world, navigator = counting_world(query_budget=2000, route_budget=1)
    for k in range(8):
        world.spawn(looter, (0, 500 * k), speed=3, board={"gold": 0})
        for x in (2, 3, 6):
            world.add(at=(x, 500 * k), tags=["coin"])
    run(world, 15)
    assert max(Counter(navigator.batches).values()) == 1
    assert [agent.board["gold"] for agent in world.agents] == [3] * 8


def test_a_despawned_agent_gives_up_its_place():
    world = bt.World(query_budget=100)
    first, *middle, last = (world.spawn(lambda: Toil(100)) for _ in range(30))
    world.step(0.1)
    for agent in middle:
        world.despawn(agent)
    run(world, 0.2)
    assert (first.board["turns"], last.board["turns"]) == ([1], [3])


SPOT = eqs.Query(eqs.Grid(radius=3, spacing=1), eqs.PathLength("self").prefer_high(), pick=eqs.RandomBest(0.3))


def restless():
    roam = bt.Sequence("roam", True, [bt.RunQuery(SPOT, "spot", claim=1), bt.MoveTo("spot"), Toil(300)])
    flee = bt.When(flag("afraid"), bt.Flee("ogre", 30))
    return bt.Selector("restless", False, [flag("away"), flee, bt.When(flag("greedy"), looter()), roam])


def pester(world, first, steps):
    """Keeps breaking branches off, so that the lines hold cancelled jobs too."""
    trace = []
    for step in range(first, first + steps):
        dice = random.Random(step)
        for agent in world.agents:
            if dice.random() < 0.3:
                agent.board.update(away=dice.random() < 0.5, afraid=dice.random() < 0.1, greedy=dice.random() < 0.2)
        if step % 17 == 0:
            world.navigator = world.navigator
        world.step(0.1)
        trace.append([(each.position, [node.status for node in each.root.iterate()]) for each in world.agents])
    return trace


@pytest.mark.parametrize("query_budget", [200, 900])
def test_forks_and_saves_go_on_exactly_while_work_waits(tmp_path, query_budget):
    world = bt.World(navigator=Straight(), query_budget=query_budget, route_budget=1)
    world.add("ogre", (-3, 0))
    for k in range(6):
        world.spawn(restless, (k, k), speed=3, team="red", board={"gold": 0})
        world.add(at=(9, 3 * k), tags=["coin"])
    for first in range(0, 150, 15):
        loaded = bt.World.load(world.save(tmp_path / "save"), None, [restless], navigator=Straight(), strict=True)
        assert pester(world.fork(), first, 15) == pester(loaded, first, 15) == pester(world, first, 15)


@pytest.mark.parametrize(("held", "asked"), [(3, 0.1), (0.1, 3)])
def test_the_larger_of_two_claim_radii_keeps_teammates_apart(held, asked):
    spots = eqs.Query(eqs.Points([(1, 0), (2, 0), (9, 0)]), eqs.Distance("self").prefer_low())
    world = bt.World()
    for radius in (held, asked):
        world.spawn(lambda r=radius: bt.Sequence("s", True, [bt.RunQuery(spots, "goal", claim=r), idle()]), team="red")
    world.step(0.1)
    assert [agent.board["goal"] for agent in world.agents] == [(1, 0), (9, 0)]


@pytest.mark.parametrize("work", [-1, math.nan, math.inf, "much"])
def test_work_must_be_a_finite_amount(work):
    world = bt.World()
    world.spawn(lambda: Toil(work))
    with pytest.raises(bt.NodeError, match="work must be"):
        world.step(0.1)


def test_a_fork_can_have_a_smaller_budget_than_its_world():
    def toil(node):
        node.world.board["turns"] += node.has_turn(10)
        return bt.Status.RUNNING

    world = bt.World(query_budget=100)
    world.board["turns"] = 0
    for _ in range(10):
        world.spawn(lambda: bt.Do(toil))
    fork = world.fork(query_budget=20)
    world.step(1), fork.step(1)
    assert (world.board["turns"], fork.board["turns"]) == (10, 2)
