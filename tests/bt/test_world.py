import gc
import math
import time
import weakref

import py_trees
import pytest
import shapely
from playing import RUNNING, Count, idle, run

from outwit import bt, eqs
from outwit.common import OutwitError


def test_think_rates_hold_and_are_spread_over_frames():
    world, per_frame = bt.World(), []
    for _ in range(120):
        world.spawn(Count, think_rate=10)
    for _ in range(120):
        before = sum(agent.board.get("count", 0) for agent in world.agents)
        world.step(1 / 60)
        per_frame.append(sum(agent.board.get("count", 0) for agent in world.agents) - before)
    assert {agent.board["count"] for agent in world.agents} <= {20, 21}
    assert 18 <= min(per_frame) <= max(per_frame) <= 22


def test_a_huge_step_ticks_once_and_keeps_the_agents_spread():
    world = bt.World()
    for _ in range(60):
        world.spawn(Count, think_rate=10)
    world.step(1e5)
    assert {agent.board["count"] for agent in world.agents} == {1}
    world.step(1 / 60)
    assert sum(agent.board["count"] - 1 for agent in world.agents) == pytest.approx(10, abs=2)


def test_spawning_and_despawning_during_a_step():
    def churn(node):
        node.world.despawn(node.world.agents[1])
        node.world.despawn(node.agent)
        node.world.spawn(Count)

    world = bt.World()
    leaver = world.spawn(lambda: bt.Sequence("s", True, [bt.Do(churn), bt.MoveTo((5, 5))]), at=(1, 2))
    victim, bystander = world.spawn(Count), world.spawn(Count, at=(7, 7))
    world.step(0.1)
    assert (leaver.alive, leaver.position, leaver.root.status) == (False, (1, 2), bt.Status.INVALID)
    assert ("count" in victim.board, bystander.board["count"], bystander.position) == (False, 1, (7, 7))
    world.step(0.1)
    assert [agent.board["count"] for agent in world.agents] == [2, 1]


def test_a_despawned_agent_leaves_nothing_behind():
    query = eqs.Query(eqs.Grid(radius=1, spacing=1))
    world = bt.World()
    agent = world.spawn(
        lambda: bt.Sequence("s", True, [bt.RunQuery(query, "goal", claim=1), bt.MoveTo("goal")]),
        name="boss", tags=["orc"], team="red", senses=bt.Senses(), radius=0.2,
    )  # fmt: skip
    agent.board.observe("alarm", print)
    world.step(0.1)
    world.despawn(agent)
    ghosts = [weakref.ref(agent), weakref.ref(agent.root)]
    del agent
    gc.collect()
    assert [ghost() for ghost in ghosts] == [None, None]
    assert (world.board["boss"], world.tagged("orc"), dict(world.entities)) == (None, [], {})


class Broken(bt.Node):
    def update(self):
        return 1 / 0


def broken_tree():
    return bt.Selector(
        "guard", False, [bt.Parallel("attack", "all", [bt.MoveTo((9, 9)), bt.Cooldown(1, Broken("aim"))])]
    )


def test_an_exception_names_the_agent_and_the_path():
    world = bt.World()
    agent = world.spawn(broken_tree, name="archer")
    with pytest.raises(bt.NodeError, match=r"archer#0 failed in guard / attack / Cooldown 1 s / aim") as caught:
        world.step(0.1)
    assert (caught.value.agent, type(caught.value.__cause__)) == (agent, ZeroDivisionError)


def test_an_update_that_forgets_its_status_is_an_error():
    world = bt.World()
    world.spawn(lambda: Count("lazy", outcome=None))
    with pytest.raises(bt.NodeError, match=r"in lazy.*returned None"):
        world.step(0.1)


def test_the_host_can_have_a_failing_agent_disabled(caplog):
    world = bt.World(on_error="disable")
    broken, fine = world.spawn(broken_tree), world.spawn(Count)
    run(world, 0.3)
    assert (broken.enabled, broken.position, fine.board["count"]) == (False, (0, 0), 3)
    assert [error.path for error in world.errors] == ["guard / attack / Cooldown 1 s / aim"]
    assert "disabled" in caplog.text


@pytest.mark.parametrize(
    "wrap", [lambda node: node, lambda node: py_trees.decorators.EternalGuard("g", node, lambda: True)]
)
def test_the_profile_puts_the_slow_node_first(wrap, monkeypatch):
    world, spent = bt.World(), []
    monkeypatch.setattr(time, "perf_counter", lambda: sum(spent))
    for _ in range(2):
        world.spawn(
            lambda: bt.Sequence("root", False, [Count(), wrap(bt.Do(lambda node: spent.append(0.02), "slow")), idle()])
        )
    with bt.Profile(world.agents) as profile:
        run(world, 0.3)
    world.step(0.1)
    assert (profile.nodes[0].path.endswith("slow"), profile.nodes[0].calls) == (True, 6)
    assert profile.nodes[0].seconds == pytest.approx(0.12)
    assert "slow" in str(profile).splitlines()[1]
    assert world.agents[0].root.status is RUNNING


def test_a_host_system_runs_where_it_is_put():
    class Clock:
        name = "clock"

        def step(self, world, dt):
            world.board["now"] = world.time

    world = bt.World()
    world.add_system(Clock(), before="think")
    agent = world.spawn(lambda: bt.Do(lambda node: node.board.update(seen=node.board["now"])))
    world.step(0.5)
    assert agent.board["seen"] == 0.5
    assert list(world.systems) == ["events", "sense", "clock", "think", "query", "move"]
    assert "clock" not in world.fork().systems


def test_one_tree_object_cannot_serve_two_agents():
    world, tree = bt.World(), bt.Sequence("shared", False, [Count()])
    first = world.spawn(lambda: tree)
    for make in (lambda: tree, lambda: bt.Cooldown(1, tree)):
        with pytest.raises(OutwitError, match="new nodes each time"):
            world.spawn(make)
    with pytest.raises(OutwitError, match=r"spawn\(guard\), not spawn\(guard\(\)\)"):
        world.spawn(tree)
    world.step(0.1)
    assert (world.agents, first.board["count"]) == ((first,), 1)


@pytest.mark.parametrize(
    ("act", "message"),
    [
        (lambda world: world.step(-0.1), "dt must be a number of at least 0"),
        (lambda world: world.step(math.nan), "dt"),
        (lambda world: world.step(math.inf), "dt must be finite"),
        (lambda world: world.spawn(idle, at=(math.nan, 1)), "finite"),
        (lambda world: world.spawn(idle, at=(5, 5)), "inside a wall"),
        (lambda world: world.spawn(idle, at=(1, 1), speed=-1), "speed"),
        (lambda world: world.spawn(lambda: None, at=(1, 1)), "must return a py_trees behaviour"),
        (lambda world: setattr(world.agents[0], "position", (1, math.nan)), "finite"),
        (lambda world: world.fork().despawn(world.agents[0]), "not of this world"),
        (lambda world: bt.World("level.tmx"), "Level.load"),
    ],
)
def test_bad_input_is_refused_and_changes_nothing(act, message):
    world = bt.World(eqs.Level((0, 0, 10, 10), [shapely.box(4, 4, 6, 6)]))
    agent = world.spawn(idle, at=(1, 1))
    with pytest.raises(OutwitError, match=message):
        act(world)
    world.step(0.1)
    assert (world.agents, agent.position, world.time) == ((agent,), (1, 1), 0.1)
