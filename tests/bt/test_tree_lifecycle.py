"""Replacing trees, and one shutdown for each setup."""

import contextlib
import threading

import py_trees
import pytest
import small_saves
from playing import INVALID, RUNNING, Count, idle, run
from py_trees import behaviours, composites

from outwit import bt
from outwit.bt.recording.file import Reader
from outwit.common import OutwitError


class Logged(bt.Node):
    """Logs its hooks, and calls the function that it was given for each."""

    saved = ()

    def __init__(self, name, log, **hooks):
        super().__init__(name)
        self.log, self.hooks = log, hooks

    def call(self, hook):
        self.log.append(f"{self.name} {hook}")
        self.hooks.get(hook, id)(self)

    def setup(self):
        self.call("setup")

    def update(self):
        self.call("update")
        return RUNNING

    def terminate(self, new_status):
        self.call("terminate")

    def shutdown(self):
        self.call("shutdown")


def logged(name, log, **hooks):
    return lambda: Logged(name, Log(log), **hooks)


class Log:
    """Neither data nor code, so a fork appends to the same list."""

    def __init__(self, lines):
        self.append = lines.append


def fail(node=None):
    raise RuntimeError("broken")


def walker():
    return bt.MoveTo((100, 0))


def test_a_replaced_tree_ends_before_the_new_one_starts():
    world, log = bt.World(), []
    agent = world.spawn(logged("old", log))
    world.step(1)
    world.replace_tree(agent, logged("new", log))
    world.step(1)
    world.close()
    assert log == [
        *("old setup", "old update", "old terminate", "old shutdown"),
        *("new setup", "new update", "new shutdown"),
    ]


def test_a_replaced_tree_gives_up_its_move_claim_and_query_and_keeps_its_board():
    world = small_saves.queued()
    agents, queue = world.agents, world.systems["query"]
    agents[0].board["ammo"] = 3
    assert agents[0].order
    assert queue.get_state()["claims"]
    assert queue.get_state()["query_line"]
    for agent in agents:
        world.replace_tree(agent, idle)
    places = [agent.position for agent in agents]
    assert (agents[0].order, queue.get_state()["claims"], queue.get_state()["query_line"]) == (None, [], [])
    run(world, 1)
    assert ([agent.position for agent in agents], agents[0].board["ammo"]) == (places, 3)


def test_an_agent_that_replaces_its_own_tree_finishes_its_tick_first():
    world, log = bt.World(), []
    first = logged("first", log, update=lambda node: world.replace_tree(node.agent, logged("new", log)))
    second = logged("second", log)
    world.spawn(lambda: bt.Parallel("both", "all", [first(), second()]))
    log.clear()
    run(world, 0.2)
    assert log[:2] == ["first update", "second update"]
    assert sorted(log[2:6]) == ["first shutdown", "first terminate", "second shutdown", "second terminate"]
    assert log[6:] == ["new setup", "new update"]


@pytest.mark.parametrize("hook", ["setup", "update", "terminate", "shutdown"])
@pytest.mark.parametrize("act", ["replace", "despawn"])
def test_any_hook_may_replace_its_tree_or_despawn_its_agent(hook, act):
    world, log = bt.World(), []

    def strike(node):
        if act == "despawn":
            world.despawn(node.agent)
        else:
            world.replace_tree(node.agent, logged("third", log))

    agent = world.spawn(logged("first", log, **{hook: strike}))
    world.step(1)
    if hook in ("terminate", "shutdown"):
        world.replace_tree(agent, logged("second", log))
    assert [each.root.name for each in world.agents] == (["third"] if act == "replace" else [])
    if act == "replace":
        world.despawn(agent)
    lives = [line.split() for line in log if line.endswith(("setup", "shutdown"))]
    assert lives == [[name, hook] for name, _ in lives[::2] for hook in ("setup", "shutdown")]
    assert log.count("first terminate") == (hook != "setup")


def test_the_last_of_two_replacements_in_a_step_wins_unless_the_agent_is_gone():
    world, log = bt.World(), []

    def twice(node):
        world.replace_tree(node.agent, logged("lost", log))
        world.replace_tree(node.agent, walker)
        if node.agent.id:
            world.despawn(node.agent)

    stays, _ = (world.spawn(lambda: bt.Do(twice)) for _ in range(2))
    run(world, 2, dt=1)
    assert (stays.position, world.agents, log) == ((1, 0), (stays,), ["lost setup", "lost shutdown"])


@pytest.mark.parametrize(
    ("factory", "error"), [(fail, RuntimeError), (lambda: 5, OutwitError), (bt.Wait(1), OutwitError)]
)
def test_the_old_tree_goes_on_if_the_factory_fails(factory, error):
    world = bt.World()
    agent = world.spawn(walker)
    world.step(1)
    with pytest.raises(error):
        world.replace_tree(agent, factory)
    world.step(1)
    assert agent.position == (2, 0)


@pytest.mark.parametrize("on_error", ["raise", "disable"])
@pytest.mark.parametrize("hook", ["terminate", "shutdown", "setup"])
def test_a_hook_that_fails_in_a_replacement_is_named_and_leaves_a_sound_world(hook, on_error, tmp_path):
    world, log = bt.World(on_error=on_error), []
    old = logged("old", log, **({} if hook == "setup" else {hook: fail}))
    new = logged("new", log, **({hook: fail} if hook == "setup" else {}))
    agent = world.spawn(lambda: bt.Parallel("root", "all", [old(), walker()]))
    world.step(1)
    culprit = "in new:" if hook == "setup" else "in root / old:"
    with pytest.raises(bt.NodeError, match=culprit) if on_error == "raise" else contextlib.nullcontext():
        world.replace_tree(agent, new)
    assert [culprit in str(each) for each in world.errors] == [True] * (on_error == "disable")
    assert (agent.root.name, agent.order, log.count("old shutdown")) == ("new", None, 1)
    assert agent.enabled == (on_error == "raise" and hook != "setup")

    world.replace_tree(agent, walker)
    agent.enabled = True
    assert log.count("new shutdown") == (hook != "setup")
    for each in (world.fork(), bt.World.load(world.save(tmp_path / "s.json"), None, [walker], strict=True), world):
        each.step(1)
        assert each.agents[0].position == (2, 0)


def test_a_fork_in_mid_step_has_the_tree_that_is_about_to_replace_another():
    world, forks = bt.World(), []

    def change(node):
        node.world.replace_tree(node.agent, walker)
        forks.append(node.world.fork())

    world.spawn(lambda: bt.Do(change))
    world.step(1)
    forks[0].step(1)
    assert (forks[0].agents[0].position, len(forks)) == ((1, 0), 1)


def test_a_fork_that_replaced_a_tree_leaves_the_next_fork_alone():
    world = bt.World()
    world.spawn(walker)
    for _ in range(2):
        with world.fork() as future:
            future.step(1)
            reached = future.agents[0].position
            future.replace_tree(future.agents[0], idle)
        assert reached == (1, 0)


def test_a_recording_shows_both_trees(tmp_path):
    world = bt.World()
    agent = world.spawn(lambda: bt.Wait(9, "before"))
    with bt.Recorder(world, tmp_path / "a", rate=1):
        run(world, 2, dt=1)
        world.replace_tree(agent, lambda: bt.Sequence("after", True, [walker()]))
        run(world, 2, dt=1)
    facts = [repr(frame.facts) for segment in Reader(tmp_path / "a").segments() for frame in segment]
    assert [("before" in each, "after" in each) for each in (facts[0], facts[3])] == [(True, False), (False, True)]


def test_only_a_living_agent_of_this_world_has_a_tree_to_replace():
    world = bt.World()
    world.despawn(gone := world.spawn(idle))
    for entity in (gone, world.add(), bt.World().spawn(idle)):
        with pytest.raises(OutwitError, match=r"not a living agent|not of this world"):
            world.replace_tree(entity, idle)


def is_paired(log):
    names = {line.split()[0] for line in log}
    return bool(names) and all(log.count(f"{name} setup") == log.count(f"{name} shutdown") for name in names)


@pytest.mark.parametrize("ending", ["despawn", "close", "fork", "failed fork", "load", "refused load"])
def test_every_setup_gets_its_shutdown(ending, tmp_path):
    world, log = bt.World(), []
    trees = {"tree": lambda: bt.Sequence("root", True, [logged("a", log)(), bt.Subtree(logged("b", log)())])}
    agent = world.spawn(trees["tree"])
    world.step(1)
    path = world.save(tmp_path / "s.json", trees)
    if ending not in ("despawn", "close"):
        log.clear()
    match ending:
        case "despawn":
            world.despawn(agent)
            world.close()
        case "close":
            world.close()
            world.close()
        case "fork":
            world.fork().close()
            world.fork().close()
        case "failed fork":
            world.spawn(logged("c", log, setup=lambda node: node.world.is_fork and fail()))
            log.clear()
            with pytest.raises(RuntimeError):
                world.fork()
            log.remove("c setup")
        case "load":
            bt.World.load(path, None, trees).close()
        case "refused load":
            with pytest.raises(OutwitError, match="not go on exactly"):
                bt.World.load(path, None, {"tree": logged("a", log)}, strict=True)
    assert is_paired(log)


def test_a_failed_spawn_shuts_down_what_it_had_set_up():
    world, log = bt.World(), []
    with pytest.raises(RuntimeError):
        world.spawn(lambda: bt.Sequence("root", True, [logged("a", log, setup=fail)(), logged("b", log)()]))
    assert (log, world.agents) == (["b setup", "a setup", "b shutdown"], ())


def test_one_shutdown_that_fails_does_not_stop_the_others():
    world, log = bt.World(), []
    for name in "ab":
        world.spawn(lambda n=name: bt.Sequence("root", True, [logged(n + k, log, shutdown=fail)() for k in "12"]))
    with pytest.raises(RuntimeError):
        world.close()
    assert is_paired(log)


@pytest.mark.parametrize("edit", ["add", "remove", "wrap", "hand over"])
def test_nodes_that_come_and_go_are_set_up_and_shut_down_in_turn(edit):
    world, log = bt.World(), []
    root, other = (world.spawn(lambda: bt.Sequence("root", True, [idle()])).root for _ in range(2))
    root.add_child(node := logged("a", log)())
    if edit != "add":
        root.remove_child(node)
    if edit == "wrap":
        root.add_child(bt.Cooldown(1, node))
    if edit == "hand over":
        other.add_child(node)
    world.close()
    assert log == ["a setup", "a shutdown"] * (2 if edit == "hand over" else 1)


@pytest.mark.parametrize("base", [composites.Selector, composites.Sequence, bt.Selector, bt.Sequence])
def test_a_composite_may_assign_its_children(base, tmp_path):
    class Turning(base):
        def initialise(self):
            self.children = self.children[1:] + self.children[:1]

    def build():
        return Turning("turning", False, [behaviours.Success(name) for name in "abc"])

    stock, world = build(), bt.World()
    world.spawn(build)
    for _ in range(4):
        stock.tick_once()
        copies = [world.fork(), bt.World.load(world.save(tmp_path / "s.json"), None, [build], strict=True), world]
        for each in copies:
            each.step(1)
            assert small_saves.statuses(each.agents[0].root) == small_saves.statuses(stock)


def test_a_node_in_an_assigned_list_joins_the_agent():
    world = bt.World()
    agent = world.spawn(lambda: bt.Sequence("root", False, [Count("a")]))
    agent.root.children = [Count("b")]
    for each in (world.fork(), world):
        each.step(1)
        assert (dict(each.agents[0].board), each.agents[0].root.status is INVALID) == ({"b": 1}, False)


class Armed(py_trees.behaviour.Behaviour):
    def __init__(self, key):
        super().__init__("armed")
        self.client = self.attach_blackboard_client()
        self.client.register_key(key, py_trees.common.Access.WRITE)
        self.client.set(key, 6)

    def update(self):
        return RUNNING


@pytest.mark.parametrize("build", ["spawn", "replace", "fork"])
def test_worlds_in_threads_keep_their_stock_blackboard_keys_apart(build):
    first_is_building, second_has_client, boards = threading.Event(), threading.Event(), {}
    second_has_client.set()

    def first():
        first_is_building.set()
        # With the builds kept apart, this can only time out.
        second_has_client.wait(0.05)
        return Armed("arrows")

    def second():
        node = Armed("bolts")
        second_has_client.set()
        return node

    def play_first():
        if build == "replace":
            world.replace_tree(world.agents[0], first)
        elif build == "spawn":
            world.spawn(first)
        boards["first"] = dict((world.fork() if build == "fork" else world).agents[-1].board)

    world = bt.World()
    world.spawn(first if build == "fork" else idle)
    first_is_building.clear()
    second_has_client.clear()
    (thread := threading.Thread(target=play_first)).start()
    first_is_building.wait()
    boards["second"] = dict(bt.World().spawn(second).board)
    thread.join()
    assert boards == {"first": {"arrows": 6}, "second": {"bolts": 6}}
    assert not {"/arrows", "/bolts"} & py_trees.blackboard.Blackboard.keys()
