"""Goals that move."""

import math

import pytest
import shapely
from crowds import step
from playing import RUNNING, SUCCESS

from outwit import bt, eqs


def chase(node, velocity, start=(6, 0), dt=1 / 60, level=None, stop_at=math.inf, **body):
    """Returns the time and the distance at which the node succeeded."""
    world = bt.World(level)
    prey, agent = world.add("prey", start, radius=0.4), world.spawn(node, speed=4, radius=0.4, **body)
    while agent.root.status is not SUCCESS and world.time < 30:
        if world.time < stop_at:
            prey.position = prey.position[0] + velocity[0] * dt, prey.position[1] + velocity[1] * dt
        world.board["spot"], gap = prey.position, agent.distance_to(prey)
        step(world, dt)
    return world.time, gap


@pytest.mark.parametrize("moved_by", ["world", "host"])
@pytest.mark.parametrize("think_rate", [None, 10, 2])
@pytest.mark.parametrize("speed", [1, 3])
@pytest.mark.parametrize(("target", "within"), [("prey", 1.5), ("spot", 1.5), ("prey", None), ("spot", 0)])
def test_a_slower_target_is_caught_and_is_then_in_range(target, within, speed, think_rate, moved_by):
    seconds, gap = chase(lambda: bt.MoveTo(target, within), (speed, 0), think_rate=think_rate, moved_by=moved_by)
    tick, reach = 1 / (think_rate or 60), within or 0.8
    # Until it has ticked, it has not set off.
    soonest = (6 - reach) / (4 - speed)
    assert soonest - 0.15 < seconds < soonest + 0.1 + tick * (3 + 4 / (4 - speed))
    assert gap <= (within + 1e-6 if within else 1.0)


def test_a_faster_target_is_never_caught():
    assert chase(lambda: bt.MoveTo("prey", 1), (4.1, 0), start=(1.3, 0), think_rate=5)[0] > 29


@pytest.mark.parametrize("moved_by", ["world", "host"])
def test_one_with_inertia_does_not_brake_for_a_target_that_runs(moved_by):
    assert chase(lambda: bt.MoveTo("prey", 1.5), (3, 0), acceleration=4, moved_by=moved_by)[0] < 7.5


def test_intercepting_takes_the_time_that_geometry_says():
    straight, cut = (chase(lambda i=i: bt.MoveTo("prey", 1, intercept=i), (0, 3), (12, 0))[0] for i in (False, True))
    # 12² + (3t)² = (4t + 1)²
    assert cut == pytest.approx((math.sqrt(64 + 28 * 143) - 8) / 14, abs=0.1)
    assert straight > 1.3 * cut


def test_an_interceptor_turns_to_a_target_that_has_stopped():
    seconds, gap = chase(lambda: bt.MoveTo("prey", 1, intercept=True), (0, 3), (12, 0), stop_at=1)
    assert (seconds < 3.3, gap <= 1 + 1e-6) == (True, True)


def test_an_interceptor_does_not_aim_through_a_wall():
    level = eqs.Level((-1, -1, 20, 20), [shapely.box(3, 5, 20, 6)])
    assert chase(lambda: bt.MoveTo("prey", 1, intercept=True), (0, 3), (12, 0), level=level, stop_at=1.4)[0] < 3.2


@pytest.mark.parametrize("think_rate", [None, 1])
def test_a_goal_that_jumps_is_walked_to_exactly(think_rate):
    world = bt.World()
    agent = world.spawn(lambda: bt.MoveTo("goal"), speed=2, board={"goal": (3, 0)}, think_rate=think_rate)
    while agent.position[0] < 3:
        world.step(0.1)
    agent.board["goal"], highest = (3, 1), 0
    while agent.root.status is RUNNING:
        world.step(0.1)
        highest = max(highest, agent.position[1])
    assert (agent.position, highest) == ((3, 1), 1)


def test_touching_a_passer_by_is_not_catching_the_goal():
    world = bt.World(eqs.Level((-2, -0.5, 99, 0.5)))
    world.spawn(lambda: bt.MoveTo((90, 0)), (0.8, 0), speed=3, radius=0.4)
    agent = world.spawn(lambda: bt.MoveTo("goal"), speed=4, radius=0.4)
    for _ in range(200):
        agent.board["goal"] = (4 + 3 * world.time, 0)
        world.step(1 / 60)
        assert agent.root.status is RUNNING


def test_a_follower_walks_as_evenly_as_its_leader():
    world = bt.World()
    leader, agent = world.add("leader", (2, 0)), world.spawn(lambda: bt.Follow("leader", 2), speed=5)
    for frame in range(1, 100):
        leader.position = 2 + frame / 60, 0
        world.step(1 / 60)
        assert agent.position == pytest.approx((frame / 60, 0))


def test_a_dial_changes_the_speed_of_a_move_that_is_under_way():
    world, speed = bt.World(), eqs.Param("dial").between(1, 3)
    agent = world.spawn(lambda: bt.MoveTo((20, 0), eqs.Param("reach"), speed), board={"dial": 0, "reach": 2})
    world.step(1)
    agent.board["dial"] = 1
    world.step(1)
    assert agent.position == pytest.approx((4, 0))
    world.step(100)
    assert agent.position == pytest.approx((18, 0))
