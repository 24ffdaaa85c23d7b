"""Trees written for plain py_trees, inside a world."""

import operator
from types import SimpleNamespace

import py_trees
import pytest
from playing import FAILURE, RUNNING, SUCCESS, Count, idle, run
from py_trees import behaviours, composites, decorators, idioms
from py_trees.blackboard import Blackboard, Client
from py_trees.common import Access, ComparisonExpression
from py_trees.parsers.behaviour_tree_xml import parse_behaviour_tree_xml
from py_trees.ports import BehaviourWithPorts, PortInformation

from outwit import bt


@pytest.fixture(autouse=True)
def nothing_is_left_in_the_process():
    Blackboard.clear()
    yield
    assert (Blackboard.storage, Blackboard.clients, Blackboard.metadata) == ({}, {}, {})


class Owner(py_trees.behaviour.Behaviour):
    def __init__(self):
        super().__init__("owner")
        self.data = self.attach_blackboard_client(namespace="stats")
        self.data.register_key("ticks", Access.EXCLUSIVE_WRITE)
        self.data.ticks = 0

    def update(self):
        self.data.ticks += 1
        return SUCCESS


def test_exclusive_keys_are_exclusive_per_agent_and_per_world():
    first, second = bt.World(), bt.World()
    early = first.spawn(Owner)
    run(first, 0.3)
    late, elsewhere = first.spawn(Owner), second.spawn(Owner)
    run(first, 0.2)
    assert [agent.board["stats/ticks"] for agent in (early, late, elsewhere)] == [5, 2, 0]


def test_stock_nodes_share_keys_with_the_board_at_every_scope():
    def tree():
        check = behaviours.CheckBlackboardVariableValue("hurt?", ComparisonExpression("health", 30, operator.lt))
        alarm = behaviours.CheckBlackboardVariableExists("alarm?", "alarm")
        return composites.Sequence(
            "s", False, [alarm, check, behaviours.SetBlackboardVariable("flee", "mood", "afraid", True)]
        )

    world = bt.World()
    hurt, well = world.spawn(tree, board={"health": 10}), world.spawn(tree, board={"health": 90})
    world.step(0.1)
    assert "mood" not in hurt.board
    world.board["alarm"] = True
    world.step(0.1)
    assert (hurt.board["mood"], well.board.get("mood")) == ("afraid", None)


def test_eternal_guard_reads_its_own_agent():
    def tree():
        return decorators.EternalGuard("guard", idle(), lambda blackboard: blackboard.awake, {"awake"})

    world = bt.World()
    agents = [world.spawn(tree, board={"awake": awake}) for awake in (True, False)]
    world.step(0.1)
    assert [agent.root.status for agent in agents] == [RUNNING, FAILURE]


def for_each():
    def note(node):
        node.board["seen"] = [*node.board.get("seen", []), node.board["item"]]

    return decorators.ForEach("each", bt.Do(note), "items", "item")


def test_for_each_walks_its_own_list_also_after_a_fork_and_a_load(tmp_path):
    world = bt.World()
    (
        world.spawn(for_each, board={"items": [1, 2, 3]}),
        world.spawn(for_each, board={"items": "abc"[::-1].split("b")}),
    )
    world.step(0.1)
    loaded = bt.World.load(world.save(tmp_path / "save.json"), None, [for_each])
    for each in (world.fork(), loaded, world):
        run(each, 0.2)
        assert [agent.board["seen"] for agent in each.agents] == [[1, 2, 3], ["c", "a", "c"]]


def either_or():
    conditions = [ComparisonExpression("side", side, operator.eq) for side in ("left", "right")]
    return idioms.either_or(conditions, [Count("left", RUNNING), Count("right", RUNNING)])


def test_idioms_work_per_agent_and_survive_a_load(tmp_path):
    world = bt.World()
    for side in ("left", "right"):
        world.spawn(either_or, board={"side": side})
    once = world.spawn(lambda: idioms.oneshot(Count()))
    run(world, 0.3)
    assert once.board["count"] == 1
    world.despawn(once)
    loaded = bt.World.load(world.save(tmp_path / "save.json"), None, [either_or])
    run(loaded, 0.3)
    assert [agent.root.tip().name for agent in loaded.agents] == ["left", "right"]
    assert [dict(agent.board.items()) for agent in loaded.agents] == [dict(a.board.items()) for a in world.agents]


class AddUp(BehaviourWithPorts):
    INPUT_PORTS = {"a": PortInformation(int), "b": PortInformation(int)}  # noqa: RUF012
    OUTPUT_PORTS = {"total": PortInformation(int)}  # noqa: RUF012

    def update(self):
        self._set_output("total", self.get_input("a") + self.get_input("b"))
        return SUCCESS


def test_a_tree_from_xml_runs_once_per_agent(tmp_path):
    file = tmp_path / "tree.xml"
    file.write_text(
        '<root main_tree_to_execute="main"><BehaviorTree ID="main"><Sequence>'
        '<AddUp a="{gold}" b="5" total="{gold}"/></Sequence></BehaviorTree></root>'
    )

    def tree():
        return parse_behaviour_tree_xml(str(file))

    world = bt.World()
    for gold in (0, 100):
        world.spawn(tree, board={"gold": gold})
    world.step(0.1)
    for each in (world.fork(), bt.World.load(world.save(tmp_path / "save.json"), None, [tree]), world):
        each.step(0.1)
        assert [agent.board["gold"] for agent in each.agents] == [10, 110]


def test_clients_made_in_a_closure_in_setup_or_while_running_are_adopted():
    class Late(py_trees.behaviour.Behaviour):
        def setup(self, **kwargs):
            self.early = Client()
            self.early.register_key("from_setup", Access.WRITE)

        def update(self):
            client = self.attach_blackboard_client()
            client.register_key("from_tick", Access.EXCLUSIVE_WRITE)
            client.from_tick = self.early.from_setup = 1
            return SUCCESS

    def tree():
        client = Client()
        client.register_key("ready", Access.WRITE)
        client.ready = True
        return decorators.EternalGuard("guard", Late("late"), lambda: client.ready)

    world = bt.World()
    one, other = world.spawn(tree), world.spawn(tree)
    other.board["ready"] = False
    world.step(0.1)
    assert dict(one.board.items()) == {"ready": True, "from_setup": 1, "from_tick": 1}
    assert dict(other.board.items()) == {"ready": False}


def test_a_tree_built_before_the_spawn_brings_its_values():
    tree = Owner()
    assert bt.World().spawn(lambda: tree).board["stats/ticks"] == 0


def test_the_static_blackboard_stays_process_wide():
    Blackboard.set("stats/ticks", "mine")
    agent = bt.World().spawn(Owner)
    assert (Blackboard.get("stats/ticks"), agent.board["stats/ticks"]) == ("mine", 0)
    Blackboard.clear()


def test_a_factory_that_fails_leaves_no_registrations_and_no_agent():
    def broken():
        Owner()
        raise RuntimeError("no tree")

    world = bt.World()
    with pytest.raises(RuntimeError, match="no tree"):
        world.spawn(broken)
    assert not world.agents


@pytest.mark.parametrize(
    ("make", "replacement"),
    [
        (py_trees.timers.Timer, "bt.Wait"),
        (lambda: decorators.Timeout("t", idle()), "bt.TimeLimit"),
        (lambda: behaviours.ProbabilisticBehaviour("p"), "bt.Probability"),
    ],
)
def test_nodes_that_ignore_game_time_or_the_seed_get_a_warning(make, replacement):
    with pytest.warns(UserWarning, match=replacement):
        bt.World().spawn(make)


@pytest.mark.parametrize("family", [bt, composites])
def test_children_come_and_go_while_running(family):
    world = bt.World()
    agent = world.spawn(lambda: family.Selector("root", False, [Count("old", RUNNING)]))
    world.step(0.1)
    agent.root.prepend_child(new := composites.Sequence("new", True, [Owner(), Count("new", RUNNING)]))
    world.step(0.1)
    assert (agent.root.tip().name, agent.board["stats/ticks"]) == ("new", 1)
    agent.root.remove_child(new)
    world.step(0.1)
    assert (agent.root.tip().name, agent.board["old"]) == ("old", 2)


def test_a_step_added_during_a_tick_runs_in_that_tick():
    world = bt.World()
    agent = world.spawn(lambda: bt.Sequence("plan", True, [bt.Do(lambda node: node.parent.add_child(Count()))]))
    world.step(0.1)
    assert agent.board["count"] == 1


def test_display_functions_draw_our_nodes():
    def tree():
        rest = bt.Cooldown(2, bt.WeightedSelector("rest", [(bt.Wait(1), 1)]))
        return bt.Selector("guard", False, [bt.When(lambda node: False, bt.MoveTo("goal"), name="alert"), rest])

    world = bt.World()
    agent = world.spawn(tree)
    agent.visitors.append(visitor := py_trees.visitors.SnapshotVisitor())
    world.step(0.1)
    text = py_trees.display.unicode_tree(agent.root, show_only_visited=True, visited=visitor.visited)
    assert all(name in text for name in ("guard", "alert", "Cooldown 2 s", "Wait 1 s"))
    assert agent.root.tip().name == "Wait 1 s"
    assert "Move to goal" in py_trees.display.dot_tree(agent.root).to_string()


def test_clients_that_cannot_be_kept_apart_are_refused_or_warned_of():
    def holding(client):
        node = behaviours.Success("holder")
        node.client = client
        return node

    world, shared = bt.World(), Client(name="shared")
    world.spawn(lambda: holding(shared))
    with pytest.raises(ValueError, match='"shared" already serves another agent'):
        world.spawn(lambda: holding(shared))
    world.spawn(lambda: bt.Do(lambda node: Client()))
    with pytest.warns(UserWarning, match="attach_blackboard_client"):
        world.step(0.1)
    Blackboard.clear()


def test_a_client_in_a_helper_is_adopted_and_spawn_values_beat_a_nodes_defaults():
    class Shooter(py_trees.behaviour.Behaviour):
        def __init__(self):
            super().__init__("shooter")
            self.gun = SimpleNamespace(data=Client())
            self.gun.data.register_key("ammo", Access.WRITE)
            self.gun.data.ammo = 3

        def _run(self):
            self.gun.data.ammo -= 1

        def update(self):
            self._run()
            return SUCCESS

    world = bt.World()
    world.spawn(Shooter), world.spawn(Shooter, board={"ammo": 10})
    world.step(0.1)
    assert [agent.board["ammo"] for agent in world.agents] == [2, 9]
