import numpy as np
import py_trees
import pytest
from playing import FAILURE, RUNNING, SUCCESS, Count, flag, idle, run, statuses

from outwit import bt
from outwit.common import OutwitError


@pytest.mark.parametrize("dt", [1 / 60, 0.1, 1, 5])
def test_a_wait_takes_its_game_seconds_at_any_step(dt):
    assert statuses(lambda: bt.Wait(5), round(5 / dt) + 1, dt) == "R" * round(5 / dt) + "S"


def test_a_paused_game_ends_no_wait():
    assert statuses(lambda: bt.Wait(0.01), 50, dt=0) == "R" * 50


def test_random_waits_cover_their_range_and_follow_the_seed():
    letters = statuses(lambda: bt.RandomWait(2, 5), 400)
    assert {len(run) for run in letters.split("S")[:-1]} == {3, 4, 5}
    assert letters == statuses(lambda: bt.RandomWait(2, 5), 400) != statuses(lambda: bt.RandomWait(2, 5), 400, seed=1)


@pytest.mark.parametrize(
    ("make", "expected"),
    [
        (lambda: bt.Cooldown(3, Count()), "SFFSFFS"),
        (lambda: bt.Cooldown(2, bt.Wait(1)), "RSFRSFR"),
        (lambda: bt.Cooldown(9, Count(outcome=FAILURE)), "FFF"),
        (lambda: bt.TimeLimit(2, bt.Wait(2)), "RRSRRS"),
        (lambda: bt.TimeLimit(2, bt.Wait(3)), "RRFRRF"),
        (lambda: bt.Delay(2, bt.Wait(1)), "RRRSRRRS"),
        (lambda: bt.RunLimit(2, bt.Wait(1)), "RSRSFF"),
        (lambda: bt.Repeat(3, Count()), "RRSRRS"),
        (lambda: bt.Repeat(None, bt.RunLimit(3, Count())), "RRRF"),
        (lambda: bt.Parallel("p", "all", [bt.Wait(1), bt.Wait(2)]), "RRS"),
        (lambda: bt.Parallel("p", "any", [bt.Wait(1), bt.Wait(2)]), "RS"),
        (lambda: bt.Do(lambda node: None), "S"),
        (lambda: bt.Do(lambda node: False), "F"),
        (lambda: bt.Do(lambda node: RUNNING), "R"),
        (lambda: bt.Do(lambda node: np.float64(1) > 2), "F"),
        (lambda: bt.If(lambda node: FAILURE), "F"),
        (lambda: bt.If(lambda node: node.world.time > 1), "FS"),
    ],
)
def test_statuses_second_by_second(make, expected):
    assert statuses(make, len(expected)) == expected


def test_probability_is_drawn_once_per_start():
    letters = statuses(lambda: bt.Probability(0.25, bt.Wait(1)), 4000)
    assert "RF" not in letters
    assert letters.count("S") / (letters.count("S") + letters.count("F")) == pytest.approx(0.25, abs=0.03)


def test_a_weighted_selector_follows_its_weights_and_passes_over_failures():
    world = bt.World()
    options = (("rare", SUCCESS, 1), ("common", SUCCESS, 3), ("broken", FAILURE, 50))
    agent = world.spawn(lambda: bt.WeightedSelector("w", [(Count(key, status), w) for key, status, w in options]))
    run(world, 200)
    assert agent.board["rare"] + agent.board["common"] == 2000
    assert agent.board["common"] == pytest.approx(1500, abs=80)


def test_a_shuffled_selector_tries_every_child_once_and_sticks_with_a_running_one():
    world = bt.World()
    failing = world.spawn(lambda: bt.ShuffledSelector("s", [Count(key, FAILURE) for key in "abc"]))
    running = [world.spawn(lambda: bt.ShuffledSelector("s", [Count(key, RUNNING) for key in "abc"])) for _ in range(30)]
    run(world, 1)
    assert dict(failing.board.items()) == {"a": 10, "b": 10, "c": 10}
    assert {tuple(agent.board.items()) for agent in running} == {((key, 1),) for key in "abc"}


def test_a_utility_selector_switches_only_past_its_margin():
    def tree():
        options = [
            (Count("eat", RUNNING), lambda node: node.board["hunger"]),
            (Count("work", RUNNING), lambda node: 0.5),
        ]
        return bt.UtilitySelector("needs", options, margin=0.1)

    world, chosen = bt.World(), []
    agent = world.spawn(tree)
    for hunger in (0.4, 0.55, 0.6, 0.65, 0.45, 0.3):
        agent.board["hunger"] = hunger
        world.step(0.1)
        chosen.append(agent.root.explain().choice.label)
    assert chosen == ["work", "work", "work", "eat", "eat", "work"]
    assert [child.status for child in agent.root.children] == [bt.Status.INVALID, RUNNING]


def test_a_utility_selector_that_falls_through_does_not_restart_the_running_child():
    world = bt.World()
    options = (("best", FAILURE, 9), ("next", RUNNING, 1))
    agent = world.spawn(lambda: bt.UtilitySelector("u", [(Count(k, s), lambda node, u=u: u) for k, s, u in options]))
    run(world, 0.5)
    assert (agent.board["best"], agent.board["next"]) == (5, 1)


def test_a_service_runs_at_its_interval_only_while_its_branch_is_active():
    world, times = bt.World(), []
    service = lambda: bt.Service(lambda node: times.append(round(node.world.time, 6)), 0.5, idle())  # noqa: E731
    agent = world.spawn(lambda: bt.Selector("s", False, [flag("away"), service()]))
    run(world, 1.2)
    agent.board["away"] = True
    run(world, 0.1)
    agent.board["away"] = False
    run(world, 0.6)
    assert times == [0.1, 0.6, 1.1, 1.4, 1.9]


@pytest.mark.parametrize("with_visitor", [False, True])
@pytest.mark.parametrize(
    ("abort", "after_alarm", "after_calm"),
    [
        ("none", "patrol", "fight"),
        ("self", "patrol", "patrol"),
        ("lower", "fight", "fight"),
        ("both", "fight", "patrol"),
    ],
)
def test_a_condition_aborts_what_it_is_told_to(abort, after_alarm, after_calm, with_visitor):
    def tree():
        return bt.Selector(
            "s", True, [bt.When(flag("alarm"), Count("fight", RUNNING), abort), Count("patrol", RUNNING)]
        )

    world = bt.World()
    calm, alarmed = (world.spawn(tree, board={"alarm": alarm}) for alarm in (False, True))
    if with_visitor:
        calm.visitors = alarmed.visitors = [py_trees.visitors.SnapshotVisitor()]
    world.step(0.1)
    calm.board["alarm"], alarmed.board["alarm"] = True, False
    world.step(0.1)
    assert (calm.root.tip().name, alarmed.root.tip().name) == (after_alarm, after_calm)
    for agent in world.agents:
        assert sum(child.status is RUNNING for child in agent.root.children) == 1


def test_a_failing_branch_whose_condition_stays_true_does_not_keep_aborting():
    world = bt.World()
    branches = lambda: [bt.When(flag("alarm"), Count("fight", FAILURE)), Count("patrol", RUNNING)]  # noqa: E731
    agent = world.spawn(lambda: bt.Selector("s", True, branches()), board={"alarm": True})
    run(world, 1)
    assert (agent.board["fight"], agent.board["patrol"]) == (1, 1)


def test_an_event_can_abort_a_lower_branch():
    world = bt.World()
    agent = world.spawn(
        lambda: bt.Selector("s", True, [bt.When(bt.Noticed("noise"), Count("look", RUNNING), "lower"), idle()])
    )
    world.step(0.1)
    world.noise((0, 0), radius=1)
    run(world, 0.3)
    assert agent.root.tip().name == "look"


@pytest.mark.parametrize(
    "make",
    [
        lambda: bt.Wait(-1),
        lambda: bt.RandomWait(3, 1),
        lambda: bt.Probability(30, idle()),
        lambda: bt.Cooldown(1, [idle()]),
        lambda: bt.If("alarm"),
        lambda: bt.Do(lambda node: (yield)),
        lambda: bt.Sequence("no memory", [idle()]),
        lambda: bt.When(flag("a"), idle(), abort="always"),
        lambda: bt.WeightedSelector("w", [(idle(), 0)]),
        lambda: bt.Senses(fov=120),
    ],
)
def test_bad_settings_are_refused_when_the_node_is_built(make):
    with pytest.raises(OutwitError):
        make()
