import functools
import math
import warnings

import py_trees
import pytest
from playing import FAILURE, INVALID, RUNNING, SUCCESS, Count, flag, idle, run

from outwit import bt, eqs
from outwit.common import OutwitError

QUERY = eqs.Query(eqs.Grid(radius=5, spacing=0.5), eqs.Distance("self").prefer_high())


class Logged(bt.Node):
    def __init__(self, name, outcome=RUNNING):
        super().__init__(name)
        self.outcome = outcome

    def initialise(self):
        self.board.setdefault("log", []).append(f"+{self.name}")

    def update(self):
        return self.outcome

    def terminate(self, new_status):
        if self.status is RUNNING:
            self.board["log"].append(f"-{self.name}")


def guard():
    states = {
        "patrol": bt.Patrol([(0, 0), (4, 0)]),
        "suspicious": bt.Face("clue"),
        "search": bt.Sequence("look", True, [bt.MoveTo("clue"), bt.Wait(1)]),
        "chase": bt.MoveTo("player"),
    }
    return bt.StateMachine(
        "guard",
        states,
        [
            ("*", bt.Sees("player", into="clue"), "chase"),
            (("patrol", "search"), bt.Noticed("noise", into="clue"), "suspicious"),
            ("suspicious", 1, "search"),
            ("search", SUCCESS, "patrol"),
            ("chase", lambda node: not node.agent.can_see(node.board["player"]), "search"),
        ],
    )


def guard_world(factory=guard, **options):
    world = bt.World()
    world.add("player", (50, 50))
    return world, world.spawn(factory, speed=2, senses=bt.Senses(sight=5), **options)


def machine(transitions, names="abc", **board):
    world = bt.World()
    agent = world.spawn(
        lambda: bt.StateMachine("m", {name: Logged(name) for name in names}, transitions()), board=board
    )
    return world, agent


@pytest.mark.parametrize("with_visitor", [False, True])
def test_a_guard_goes_round_its_diagram_on_time(with_visitor):
    world, agent = guard_world()
    if with_visitor:
        agent.visitors.append(py_trees.visitors.SnapshotVisitor())
    changes = []
    for step in range(1, 80):
        if step == 11:
            world.noise((2, 2), 10)
        if step in (51, 56):
            world.board["player"].position = (3, 0) if step == 51 else (50, 50)
        world.step(0.1)
        if not changes or changes[-1][1] != agent.root.state:
            changes.append((step, agent.root.state))
    # It is at (2, 0) when it hears the noise, and needs a second to get there and a second to wait.
    assert changes[:6] == [
        (1, "patrol"),
        (11, "suspicious"),
        (21, "search"),
        (41, "patrol"),
        (51, "chase"),
        (56, "search"),
    ]


def test_the_old_state_is_stopped_before_the_new_one_starts_in_the_same_tick():
    world, agent = machine(lambda: [("a", flag("go"), "b")])
    world.step(1)
    agent.board["go"] = True
    world.step(1)
    assert agent.board["log"] == ["+a", "-a", "+b"]
    assert agent.root.tip().name == "b"


def test_the_first_listed_transition_wins():
    world, agent = machine(lambda: [("a", flag("go"), "c"), ("*", flag("go"), "b")], go=True)
    world.step(1)
    assert agent.board["log"][:3] == ["+a", "-a", "+c"]


def test_from_any_state_does_not_restart_its_own_target_but_a_named_one_does():
    world, agent = machine(lambda: [("*", flag("go"), "b"), ("b", "again", "b")], go=True)
    run(world, 1)
    assert agent.board["log"] == ["+a", "-a", "+b"]
    world.notify([agent], "again", (0, 0))
    world.step(0.1)
    assert agent.board["log"][3:] == ["-b", "+b"]


def test_a_circle_of_transitions_ticks_each_state_once_a_tick():
    states = lambda: {"a": Count("a"), "b": Count("b", FAILURE)}  # noqa: E731
    world = bt.World()
    agent = world.spawn(lambda: bt.StateMachine("m", states(), [("a", SUCCESS, "b"), ("b", FAILURE, "a")]))
    run(world, 0.5)
    assert (agent.board["a"], agent.board["b"], agent.root.status) == (5, 5, RUNNING)
    assert agent.root.tip() is agent.root


def test_a_state_that_ends_and_is_not_left_runs_again_and_its_time_goes_on():
    world = bt.World()
    agent = world.spawn(
        lambda: bt.StateMachine("m", {"a": Count("a"), "b": idle()}, [("a", 3, "b"), ("a", FAILURE, "b")])
    )
    run(world, 9, dt=1)
    assert (agent.board["a"], agent.root.state) == (3, "b")


def test_time_starts_again_at_each_entry_and_may_be_a_param():
    world, agent = machine(lambda: [("a", eqs.Param("patience"), "b"), ("a", "poke", "a"), ("b", 0.5, "a")], patience=2)
    run(world, 1.5)
    world.notify([agent], "poke", (0, 0))
    run(world, 2)
    assert agent.root.state == "a"
    world.step(0.1)
    assert agent.root.state == "b"


def test_a_running_trigger_can_ask_that_a_condition_has_held_for_a_while():
    world, agent = machine(lambda: [("a", bt.When(flag("go"), bt.Wait(2)), "b")])
    states = ""
    for go in (1, 1, 0, 1, 1, 1):
        agent.board["go"] = go
        world.step(1)
        states += agent.root.state
    assert states == "aaaaab"


def test_the_claim_of_a_trigger_lasts_through_the_state_that_it_leads_to():
    def tree():
        pick = bt.RunQuery(eqs.Query(eqs.Ring(radius=1, count=4), eqs.Distance("self").prefer_low()), "spot", claim=9)
        return bt.StateMachine("m", {name: idle() for name in "abc"}, [("a", pick, "b"), ("b", 2, "c")])

    world = bt.World()
    agents = [world.spawn(tree, team="red") for _ in range(2)]
    run(world, 1.5)
    assert [each.root.state for each in agents] == ["b", "a"]
    run(world, 1.5)
    assert [each.root.state for each in agents] == ["c", "b"]


@pytest.mark.parametrize("think_rate", [None, 1])
def test_an_event_that_a_state_ignored_does_not_fire_in_a_later_one(think_rate):
    def tree():
        return bt.StateMachine("m", {name: idle() for name in "abc"}, [("a", 4, "b"), ("b", "noise", "c")])

    world = bt.World()
    agent = world.spawn(tree, think_rate=think_rate)
    run(world, 1)
    world.noise((0, 0), 1)
    world.notify([agent], "other", (0, 0))
    run(world, 5.3)
    assert agent.root.state == "b"
    assert len(agent.take_events("other")) == 1
    world.noise((0, 0), 1)
    run(world, 1)
    assert agent.root.state == "c"


def test_an_event_that_comes_as_the_state_is_entered_counts():
    world, agent = machine(lambda: [("a", flag("go"), "b"), ("b", "noise", "c")])
    world.step(1)
    agent.board["go"] = True
    world.noise((0, 0), 1)
    world.step(1)
    assert agent.root.state == "c"


def test_an_event_behind_a_condition_that_failed_goes_stale_too():
    world, agent = machine(lambda: [("a", bt.Sequence("and", False, [flag("awake"), bt.Noticed("noise")]), "b")])
    world.noise((0, 0), 1)
    run(world, 1)
    agent.board["awake"] = True
    run(world, 1)
    assert agent.root.state == "a"


@pytest.mark.parametrize(("age", "state"), [(0.2, "b"), (3, "a")])
def test_a_machine_that_starts_heeds_only_recent_events(age, state):
    world = bt.World()
    agent = world.spawn(lambda: bt.Delay(age, bt.StateMachine("m", {"a": idle(), "b": idle()}, [("a", "noise", "b")])))
    world.noise((0, 0), 1)
    run(world, 4)
    assert agent.root.decorated.state == state


def nested():
    fight = bt.StateMachine(
        "fight", {"aim": Logged("aim"), "fire": Logged("fire")}, [("aim", 1, "fire"), ("fire", 1, FAILURE)]
    )
    transitions = [("fight", FAILURE, "rest"), ("fight", "hit", "rest"), ("rest", 1, "fight")]
    return bt.StateMachine("outer", {"fight": fight, "rest": Logged("rest")}, transitions)


def test_a_nested_machine_ends_with_a_status_is_stopped_from_outside_and_starts_afresh():
    world = bt.World()
    agent = world.spawn(nested)
    run(world, 5, dt=1)
    world.notify([agent], "hit", (0, 0))
    world.step(1)
    inner = agent.root.children[0].decorated
    assert (inner.state, inner.status, agent.decisions["fight"].reason) == (None, INVALID, "was interrupted")
    world.step(1)
    assert " ".join(agent.board["log"]) == "+aim -aim +fire -fire +rest -rest +aim -aim +fire -fire +rest -rest +aim"


def test_it_says_why_it_changed_and_what_it_waits_for(tmp_path):
    world, agent = guard_world()
    with bt.Recorder(world, tmp_path / "game.outwit"):
        world.noise((2, 2), 10)
        run(world, 0.5)
    decision = agent.decisions["guard"]
    assert (decision.reason, decision.choice.label) == ("patrol -> suspicious, on Noticed noise", "suspicious")
    assert [each.ruled_out for each in decision.options[2:]] == ["waits for Wait 1 s", "waits for Sees player"]
    world.step(0.1)
    assert agent.decisions["guard"] is decision
    with world.fork() as future:
        future.step(0.1)
        assert future.agents[0].decisions["guard"] == decision


def test_stock_visitors_and_displays_see_states_and_transitions():
    world, agent = guard_world()
    agent.visitors.append(visitor := py_trees.visitors.SnapshotVisitor())
    run(world, 0.2)
    visited = {node.name for node in agent.root.iterate() if node.id in visitor.visited}
    assert visited == {
        "guard",
        "patrol",
        "Patrol",
        "* -> chase",
        "Sees player",
        "patrol, search -> suspicious",
        "Noticed noise",
    }
    assert "suspicious -> search" in py_trees.display.unicode_tree(agent.root, show_status=True)
    assert "Face clue" in py_trees.display.dot_tree(agent.root).to_string()


def test_a_trigger_that_waits_in_the_queue_leaves_the_state_running_and_fires_when_served():
    def tree():
        return bt.StateMachine("m", {"a": Logged("a"), "b": idle()}, [("a", bt.RunQuery(QUERY, "spot"), "b")])

    world = bt.World(query_budget=200)
    agents = [world.spawn(tree) for _ in range(3)]
    run(world, 0.3)
    assert (agents[-1].root.state, agents[-1].board["log"]) == ("a", ["+a"])
    run(world, 20)
    assert [each.root.state for each in agents] == ["b"] * 3


def test_a_waiting_trigger_that_is_overtaken_leaves_the_queue_and_uses_up_no_cooldown():
    def tree():
        transitions = [("a", bt.Cooldown(99, bt.RunQuery(QUERY, "spot")), "c"), ("a", "poke", "b"), ("b", 1, "a")]
        return bt.StateMachine("m", {name: idle() for name in "abc"}, transitions)

    world = bt.World(query_budget=200)
    agent = [world.spawn(tree) for _ in range(3)][-1]
    world.step(0.1)
    world.notify([agent], "poke", (0, 0))
    run(world, 0.5)
    assert (agent.root.state, "spot" in agent.board) == ("b", False)
    run(world, 20)
    assert agent.root.state == "c"


def story(world, steps):
    seen = []
    for _ in range(steps):
        if world.steps % 47 == 10:
            world.noise((world.steps % 5, 2), 20)
        world.step(0.1)
        seen.append((world.agents[0].root.state, world.agents[0].position))
    return seen


@pytest.mark.parametrize("steps", [0, 5, 11, 15, 25, 39])
def test_forks_and_saves_go_on_exactly(steps, tmp_path):
    world, _ = guard_world()
    story(world, steps)
    loaded = bt.World.load(world.save(tmp_path / "save.json"), None, [guard], strict=True)
    with world.fork() as first:
        story(first, 13)
    assert story(world.fork(), 70) == story(loaded, 70) == story(world, 70)


def version(names, transitions):
    return bt.StateMachine("m", {name: Logged(name) for name in names}, transitions)


@pytest.mark.parametrize(
    ("names", "transitions", "log"),
    [
        ("xbca", [("x", 1, "a"), ("b", 3, "c"), ("a", 1, "b")], "+a -a +b -b +c"),
        ("ac", [("a", 9, "c")], "+a -a +b +a"),
        ("abc", [("b", 1.5, "a"), ("a", math.inf, "b")], "+a -a +b -b +a"),
    ],
)
def test_after_a_patch_it_keeps_its_state_and_its_time_or_starts_again(names, transitions, log, tmp_path):
    world = bt.World()
    old = functools.partial(version, "abc", [("a", 1, "b"), ("b", 3, "c")])
    world.spawn(old)
    run(world, 3, dt=1)
    path = world.save(tmp_path / "save.json", {"m": old})
    with warnings.catch_warnings(action="ignore"):
        loaded = bt.World.load(path, None, {"m": functools.partial(version, names, transitions)})
    run(loaded, 3 if names == "abc" else 2, dt=1)
    assert " ".join(loaded.agents[0].board["log"]) == log


def test_a_machine_that_was_added_at_run_time_forks():
    world = bt.World()
    agent = world.spawn(lambda: bt.Sequence("root", True, []))
    agent.root.add_child(nested())
    run(world, 2, dt=1)
    with world.fork() as future:
        future.step(1)
        assert (future.agents[0].root.children[0].state, agent.root.children[0].state) == ("rest", "fight")


SHARED = bt.Wait(1)


@pytest.mark.parametrize(
    ("states", "transitions", "message"),
    [
        (None, [("patrl", 1, "chase")], 'no state "patrl". Did you mean "patrol"'),
        (None, [(("patrol", "Chase"), 1, "chase")], 'Did you mean "chase"'),
        (None, [("patrol", 1, "*")], r'no state "\*"'),
        (None, [("patrol", "chase", 1)], 'no state "1"'),
        (None, [("patrol", 1, RUNNING)], "no state"),
        (None, [("patrol", "chase")], r"is \(from, trigger, to\)"),
        (None, ("patrol", 1, "chase"), r"is \(from, trigger, to\)"),
        (None, [("patrol", RUNNING, "chase")], "A trigger in"),
        (None, [("patrol", True, "chase")], "A trigger in"),
        (None, [("patrol", bt.Sees, "chase")], "A trigger in"),
        (None, [("patrol", math.nan, "chase")], "at least 0"),
        (None, [("patrol", SHARED, "chase"), ("chase", SHARED, "patrol")], "twice"),
        ({}, [], "needs its states by name"),
        ({"*": idle()}, [], "cannot be called"),
        ({"patrol": idle}, [], "patrol takes one node"),
    ],
)
def test_a_wrong_diagram_is_refused_when_it_is_built(states, transitions, message):
    with pytest.raises(OutwitError, match=message):
        bt.StateMachine("m", {"patrol": idle(), "chase": idle()} if states is None else states, transitions)
