import pytest
from playing import RUNNING, Count, flag, idle, run

from outwit import bt


def noticed():
    return bt.Noticed("noise", into="clue")


@pytest.mark.parametrize("memory", [False, True])
@pytest.mark.parametrize("abort", ["both", "self"])
@pytest.mark.parametrize(
    "condition",
    [
        noticed,
        lambda: bt.Sequence("awake and", False, [bt.If(lambda _: True), noticed()]),
        lambda: bt.Selector("either", False, [bt.Noticed("damage", into="clue"), noticed()]),
        lambda: bt.Cooldown(10, noticed()),
    ],
)
def test_a_condition_that_holds_for_a_moment_does_not_stop_its_own_branch(condition, abort, memory):
    world = bt.World()
    agent = world.spawn(lambda: bt.Selector("s", memory, [bt.When(condition(), bt.MoveTo("clue"), abort), bt.Wait(0)]))
    world.noise((3, 0), radius=10)
    run(world, 3.5)
    assert agent.position == (3, 0)


@pytest.mark.parametrize(("is_momentary", "x"), [(True, 1), (False, 0.1)])
def test_a_condition_of_your_own_can_say_that_it_is_momentary(is_momentary, x):
    kind = type("First", (bt.Condition,), {"is_momentary": is_momentary, "holds": lambda self: self.world.steps == 1})
    world = bt.World()
    agent = world.spawn(lambda: bt.When(kind(), bt.MoveTo((3, 0))))
    run(world, 1)
    assert agent.position[0] == pytest.approx(x)


@pytest.mark.parametrize(
    ("branch", "attacks"),
    [
        (lambda: bt.Cooldown(1, Count("attacks")), 5),
        (lambda: bt.Sequence("s", True, [bt.Cooldown(1, Count("attacks")), bt.Wait(0.2)]), 5),
        (lambda: bt.TimeLimit(9, bt.Cooldown(1, Count("attacks"))), 5),
        (lambda: bt.Cooldown(1, bt.RunLimit(2, Count("attacks"))), 2),
    ],
)
def test_a_cooldown_behind_a_steady_condition_takes_over_each_time_that_it_is_ready(branch, attacks):
    world = bt.World()
    agent = world.spawn(lambda: bt.Selector("s", True, [bt.When(lambda _: True, branch()), Count("walks", RUNNING)]))
    run(world, 4.5)
    assert (agent.board["attacks"], agent.board["walks"]) == (attacks, attacks)


def test_a_steady_condition_over_a_failing_branch_does_not_restart_the_lower_one():
    world = bt.World()
    agent = world.spawn(lambda: bt.Selector("s", True, [bt.When(lambda _: True, flag("no")), Count("walks", RUNNING)]))
    run(world, 2)
    assert agent.board["walks"] == 1


def test_a_condition_that_runs_for_another_reason_than_the_queue_counts_as_false():
    world = bt.World()
    agent = world.spawn(lambda: bt.Selector("s", False, [bt.When(idle(), Count("upper")), Count("lower", RUNNING)]))
    run(world, 1)
    assert (agent.board.get("upper"), agent.board["lower"]) == (None, 1)
