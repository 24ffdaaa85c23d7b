"""Many walkers in too little room."""

import math

import numpy as np
import pytest
import shapely
from crowds import play, step
from jam_scenes import JAMS, RADIUS, SPEED, Jam, two_rooms
from playing import idle
from scipy.spatial.distance import pdist

from outwit import bt, eqs


def set_off(jam, scale=1, **body):
    walls = shapely.transform(jam.level.obstacles, lambda xy: xy * scale)
    world = bt.World(eqs.Level(np.multiply(jam.level.bounds, scale), [walls]))
    body |= {"speed": SPEED * scale, "radius": RADIUS * scale, "think_rate": 0.01}
    return world, [world.spawn(idle, at, **body).move_to(goal) for at, goal in np.multiply(jam.trips, scale)]


def reversals(trails, dt):
    """How often each walker turns right round from one step to the next, on average."""
    steps = np.diff(trails, axis=0)
    is_real = 0.1 * SPEED * dt < np.hypot(*steps.T).T
    return (((steps[1:] * steps[:-1]).sum(axis=2) < 0) & is_real[1:] & is_real[:-1]).sum() / trails.shape[1]


def check_all_arrive(jam, dt, seconds, **body):
    world, orders = set_off(jam, **body)
    trails = play(world, orders, dt, seconds)
    assert [order.status for order in orders] == ["arrived"] * len(orders)
    assert (
        min(pdist(places).min() for places in trails[round(0.5 / dt) :: 5]) > (0.88 if dt < 0.05 else 0.65) * 2 * RADIUS
    )
    assert jam.level.clearance(trails[::5].reshape(-1, 2)).min() > 0.99 * RADIUS
    return world, orders, trails


@pytest.mark.parametrize(("name", "seconds"), [("door", 40), ("swap", 20), ("corridor", 60), ("head-on", 80)])
def test_a_jam_clears_calmly_and_those_who_have_arrived_stand_still(name, seconds):
    world, orders, trails = check_all_arrive(JAMS[name](0), 1 / 60, seconds)
    assert reversals(trails, 1 / 60) < 10
    play(world, [], seconds=3)
    assert np.ptp(play(world, [], seconds=1), axis=0).max() == 0
    assert max(order.agent.distance_to(order.goal) for order in orders) < RADIUS


@pytest.mark.parametrize("body", [{}, {"moved_by": "host"}, {"acceleration": 8}], ids=str)
@pytest.mark.parametrize(("seed", "dt"), [(1, 1 / 30), (2, 0.1), (3, 0.15)])
def test_two_groups_swap_through_a_door_at_any_step_length(seed, dt, body):
    check_all_arrive(JAMS["swap"](seed), dt, 60, **body)


def test_a_jam_in_pixels_plays_as_in_metres():
    metres, pixels = (play(*set_off(JAMS["swap"](1), scale), 0.05) for scale in (1, 32))
    assert pixels / 32 == pytest.approx(metres, abs=1e-6)


@pytest.mark.parametrize("body", [{}, {"moved_by": "host"}, {"acceleration": 8, "turn_rate": 4}], ids=str)
def test_a_jam_forks_and_saves_exactly(body, tmp_path):
    world, _ = set_off(jam := JAMS["swap"](2), **body)
    world.add(at=(-6, 9), radius=0.5)
    world.spawn(hunt, (9, 3), speed=4, radius=RADIUS, board={"prey": world.agents[0]}, **body)
    for _ in range(8):
        copies = [bt.World.load(world.save(tmp_path / "s.json"), jam.level, [idle, hunt], strict=True)]
        copies += [] if body.get("moved_by") else [world.fork()]
        expected = play(world, [], 0.05, 1.7)
        assert all(np.array_equal(play(copy, [], 0.05, 1.7), expected) for copy in copies)


@pytest.mark.parametrize("speed", [3.2, 6])
def test_a_faster_walker_overtakes(speed):
    world = bt.World()
    slow, fast = (world.spawn(idle, (x, 0), speed=pace, radius=RADIUS) for x, pace in ((1, 3), (0, speed)))
    slow.move_to((99, 0)), fast.move_to((200, 0))
    play(world, [], 1 / 30, 20)
    assert (fast.position[0] > slow.position[0] + 1, slow.position[1]) == (True, 0)


def hunt():
    return bt.MoveTo("prey", intercept=True)


def test_of_two_in_a_long_narrow_corridor_the_one_who_is_nearly_through_goes_on():
    world, orders = set_off(Jam(two_rooms(1.25, 20), [((-1, 10), (25, 12)), ((36, 10), (-5, 10))][::-1]))
    xs = play(world, orders)[:, 1, 0]
    assert ([order.status for order in orders], np.diff(xs).min() > -0.01) == (["arrived"] * 2, True)


@pytest.mark.parametrize("head_start", [0, 6])
def test_one_who_wants_into_a_dead_end_lets_the_other_out(head_start):
    level = eqs.Level((-20, 0, 8, 20), [two_rooms(1.25, 8).obstacles])
    world, orders = set_off(Jam(level, [((-1, 10), (7.5, 10)), ((7.5, 10), (7.5, 10))]))
    play(world, [], seconds=head_start / SPEED)
    orders[1] = orders[1].agent.move_to((-5, 10))
    play(world, orders)
    assert [order.status for order in orders] == ["arrived"] * 2


def test_two_who_cannot_ever_pass_are_stuck_in_the_end():
    world, orders = set_off(Jam(eqs.Level((0, 0, 8, 1)), [((1, 0.5), (7, 0.5)), ((7, 0.5), (1, 0.5))]))
    play(world, orders, seconds=90)
    assert "moving" not in [order.status for order in orders]


def test_a_stream_that_never_ends_lets_one_through_the_other_way():
    world, (order,) = set_off(Jam(two_rooms(1.25, 1), [((12, 10), (-8, 3))]))
    for frame in range(30 * 20):
        if frame % 7 == 0:
            world.spawn(idle, (-3, 10), speed=SPEED, radius=RADIUS).move_to((19, 10))
        for agent in world.agents[1:]:
            if agent.position[0] > 6:
                world.despawn(agent)
        world.step(0.05)
    assert order.status == "arrived"


@pytest.mark.parametrize("moved_by", ["world", "host"])
@pytest.mark.parametrize("count", [2, 7, 40])
@pytest.mark.parametrize("start", ["ring", "file"])
def test_those_sent_to_one_point_gather_round_it(start, count, moved_by):
    turns = np.arange(count) * math.tau / count
    places = [(9 * math.cos(a), 9 * math.sin(a)) if start == "ring" else (5 + 1.2 * k, 0) for k, a in enumerate(turns)]
    world, orders = set_off(Jam(eqs.Level((-60, -60, 60, 60)), [(at, (0, 0)) for at in places]), moved_by=moved_by)
    distances = np.hypot(*play(world, orders, 1 / 30)[-1].T)
    assert [order.status for order in orders] == ["arrived"] * count
    assert sum(order.complete for order in orders) == 1
    # A disc of which they fill a third.
    assert distances.max() < RADIUS * (1 + math.sqrt(3 * count))
    step(world, 1 / 30)
    assert np.ptp(play(world, [], seconds=1), axis=0).max() < 0.02


def test_a_goal_that_moves_out_of_reach_just_as_it_is_reached_only_fails_the_move():
    world = bt.World(eqs.Level((0, 0, 20, 20), [shapely.box(10, 0, 11, 20)]))
    world.board["goal"] = (2, 1)
    agent = world.spawn(lambda: bt.Sequence("go", True, [bt.MoveTo("goal")]), (1, 1), speed=4, think_rate=0.25)
    while agent.position != (2, 1):
        world.step(0.1)
    world.board["goal"] = (15, 1)
    for _ in range(70):
        world.step(0.1)
    assert (agent.root.status, agent.position) == (bt.Status.FAILURE, (2, 1))
