"""Mass, priority, inertia and turning; and the physics of a host."""

import itertools
import math

import numpy as np
import pytest
import shapely
from crowds import play
from playing import idle, run

from outwit import bt, eqs
from outwit.common import OutwitError

CORNER = eqs.Level((0, 0, 30, 30), [shapely.box(10, 0, 11, 20)])


@pytest.mark.parametrize("scale", [1, 32])
@pytest.mark.parametrize(
    ("walker", "stander", "is_moved"),
    [
        ({"radius": 0.2}, {"radius": 1}, False),
        ({"radius": 1}, {"radius": 0.2}, True),
        ({"radius": 0.2, "mass": 90}, {"radius": 1, "mass": 60}, True),
        ({"radius": 1, "mass": 10}, {"radius": 0.2, "mass": 60}, False),
        ({"radius": 0.6}, {"radius": 0.6, "mass": 5}, False),
        ({"radius": 0.6, "mass": math.inf}, {"radius": 0.6, "mass": math.inf}, False),
        ({"radius": 0.6}, {"radius": 0.6}, True),
    ],
)
def test_only_one_that_is_heavy_enough_pushes_a_stranger_along_a_corridor(walker, stander, is_moved, scale):
    def spawn(x, radius, **body):
        return world.spawn(idle, (x * scale, 1.05 * scale), speed=3 * scale, radius=radius * scale, **body)

    world = bt.World(eqs.Level((0, 0, 40 * scale, 2.1 * scale)))
    stranger, order = spawn(10, **stander, team="b"), spawn(5, **walker).move_to((20 * scale, 1.05 * scale))
    trail = play(world, [order])[:, 0]
    assert (np.ptp(trail, axis=0).max() > 0, order.status) == (is_moved, "arrived" if is_moved else "stuck")
    assert is_moved or stranger.position == (10 * scale, 1.05 * scale)


@pytest.mark.parametrize("first", [{"radius": 1.0}, {"radius": 0.4, "mass": 3}, {"radius": 0.3, "priority": 1}])
@pytest.mark.parametrize("order", [1, -1])
def test_one_with_the_right_of_way_walks_straight_on(first, order):
    world = bt.World()
    bodies = [((0, 0), (12, 0), first), ((12, 0), (0, 0), {"radius": 0.4})][::order]
    orders = [world.spawn(idle, start, speed=3, **body).move_to(goal) for start, goal, body in bodies]
    swerves = abs(play(world, orders)[:, ::order, 1]).max(axis=0)
    assert ([each.status for each in orders], swerves[0] < 1e-9, swerves[1] > 0.7) == (["arrived"] * 2, True, True)


@pytest.mark.parametrize(("body", "is_moved"), [({}, True), ({"mass": math.inf}, False), ({"radius": 2}, False)])
def test_the_player_shoves_only_those_who_are_light_enough(body, is_moved):
    world = bt.World()
    agent, player = world.spawn(idle, **{"radius": 0.4} | body), world.add(at=(-4, 0), radius=0.4)
    for x in np.linspace(-4, -0.1, 60):
        player.position = x, 0
        world.step(1 / 60)
    run(world, 1)
    assert (agent.position != (0, 0)) is is_moved


@pytest.mark.parametrize("moved_by", ["world", "host"])
@pytest.mark.parametrize("braking", [None, 8])
def test_a_straight_walk_takes_the_time_that_its_acceleration_and_braking_allow(braking, moved_by):
    world = bt.World()
    agent = world.spawn(idle, speed=4, radius=0.4, acceleration=2, braking=braking, moved_by=moved_by)
    xs = play(world, [agent.move_to((20, 0))])[:, 0, 0]
    assert world.time == pytest.approx(20 / 4 + 4 / (2 * 2) + 4 / (2 * (braking or 2)), rel=0.04)
    xs = np.append(xs, play(world, [], seconds=1)[1:, 0, 0])
    changes = np.diff(xs, 2) * 60**2
    assert (changes.max(), changes.min() >= -(braking or 2) - 1e-6) == (pytest.approx(2), True)
    assert (xs[-1], agent.desired_velocity) == (pytest.approx(20, abs=0.02), (0, 0))


def test_a_bend_is_taken_within_its_acceleration():
    world = bt.World(CORNER)
    agent = world.spawn(idle, (3, 8), speed=6, radius=0.4, acceleration=4)
    trail = play(world, [order := agent.move_to((20, 8))])[:, 0]
    assert (order.status, world.time < 10) == ("arrived", True)
    assert np.hypot(*np.diff(trail, 2, axis=0).T).max() * 60**2 < 4.001


def test_one_whose_move_is_cancelled_coasts_to_a_halt():
    world = bt.World()
    agent = world.spawn(idle, speed=4, braking=2)
    order = agent.move_to((100, 0))
    run(world, 1, 1 / 60)
    order.cancel()
    run(world, 3, 1 / 60)
    assert agent.position[0] == pytest.approx(4 + 4**2 / (2 * 2), abs=0.05)


@pytest.mark.parametrize("radius", [0, 0.4])
@pytest.mark.parametrize("physics", ["thrust", "lag", "mud", "whole speed"])
def test_a_host_with_physics_of_its_own_arrives_without_circling(physics, radius):
    world, velocity = bt.World(CORNER), np.zeros(2)
    agent = world.spawn(idle, (3, 8), speed=6, radius=radius, moved_by="host")
    order, trail = agent.move_to((20, 8)), []
    while order.status == "moving":
        world.step(1 / 60)
        wish = np.array(agent.desired_velocity)
        change = wish - velocity
        velocity = {
            "thrust": velocity + change * min(1, 4 / 60 / max(np.hypot(*change), 1e-9)),
            "lag": velocity + change * 0.03,
            "mud": 0.35 * wish,
            "whole speed": 6 * wish / max(np.hypot(*wish), 1e-9),
        }[physics]
        agent.position = CORNER.nearest_open(agent.position + velocity / 60, radius)
        trail.append(agent.position)
    assert (order.status, agent.distance_to((20, 8)) < 0.15) == ("arrived", True)
    assert shapely.LineString(trail).length < 1.1 * CORNER.path((3, 8), (20, 8), radius).length


def test_a_patrol_swings_round_at_its_turn_rate():
    world, headings = bt.World(), []
    agent = world.spawn(lambda: bt.Patrol([(4, 0), (0, 0)]), speed=2, turn_rate=math.pi)
    for _ in range(240):
        world.step(1 / 60)
        headings.append(agent.heading)
    turns = [abs(math.remainder(b - a, math.tau)) for a, b in itertools.pairwise(headings)]
    assert (max(turns), sum(turns)) == pytest.approx((math.pi / 60, math.pi))


def test_face_turns_at_the_agents_rate_and_wins_over_the_direction_of_travel():
    world = bt.World()
    watch = lambda: bt.Parallel("p", "all", [bt.MoveTo((100, 0)), bt.Repeat(None, bt.Face((0, 1e9)))])  # noqa: E731
    agent = world.spawn(watch, turn_rate=1, think_rate=10)
    run(world, 1, 1 / 60)
    assert agent.heading == pytest.approx(1, abs=0.11)
    run(world, 1, 1 / 60)
    assert agent.heading == pytest.approx(math.pi / 2)


def test_a_heading_that_the_game_wrote_is_kept_until_the_next_move():
    world = bt.World(CORNER)
    agent = world.spawn(idle, (3, 8), speed=6)
    agent.move_to((20, 8))
    for _ in range(30):
        agent.heading = math.radians(math.degrees(agent.heading))
        world.step(0.1)
    assert agent.heading < 0
    agent.heading = 2
    run(world, 1)
    assert agent.heading == 2
    agent.move_to((agent.position[0], 29))
    world.step(0.1)
    assert agent.heading == math.pi / 2


@pytest.mark.parametrize("name", ["mass", "acceleration", "braking", "turn_rate"])
@pytest.mark.parametrize("value", [0, -1, math.nan, "heavy"])
def test_a_setting_that_is_not_above_zero_is_refused_by_name(name, value):
    world = bt.World()
    with pytest.raises(OutwitError, match=f"{name} must be"):
        world.spawn(idle, **{name: value})
    assert world.agents == ()


def test_handling_is_changed_whole_or_not_at_all():
    world = bt.World()
    agent = world.spawn(idle, acceleration=1)
    with pytest.raises(OutwitError, match='Did you mean "turn_rate"'):
        world.set_handling(agent, acceleration=None, turnrate=1)
    agent.move_to((9, 0))
    world.step(0.1)
    world.set_handling(agent, acceleration=None)
    world.step(0.1)
    assert agent.position[0] == pytest.approx(0.005 + 0.1, abs=0.003)


class Rules:
    name = "rules"

    def get_state(self):
        return {}

    def set_state(self, state):
        pass

    def step(self, world, dt):
        pass


class Mud(Rules):
    def step(self, world, dt):
        for agent in world.agents:
            agent.position = np.add(agent.position, np.multiply(agent.desired_velocity, 0.35 * dt))


class Tar(Rules):
    moves_agents = True


@pytest.mark.parametrize("before", [None, "think"])
@pytest.mark.parametrize("warm_up", [0, 3])
@pytest.mark.parametrize("physics", [Mud, Tar])
def test_a_fork_leaves_an_agent_to_the_physics_that_it_carries(physics, warm_up, before):
    world = bt.World(CORNER)
    agent = world.spawn(lambda: bt.MoveTo((20, 8)), (3, 8), speed=6, radius=0.4, moved_by="host")
    world.add_system(physics(), before)
    run(world, warm_up * 0.1)
    fork = world.fork()
    run(world, 9), run(fork, 9)
    assert fork.agents[0].position == agent.position


@pytest.mark.parametrize("dt", [0.1, 4])
def test_a_fork_whose_systems_move_no_one_moves_the_hosts_agents_itself(dt):
    ends = []
    for moved_by in ("world", "host"):
        world = bt.World(CORNER)
        world.spawn(lambda: bt.MoveTo((20, 8)), (3, 8), speed=6, radius=0.4, moved_by=moved_by)
        world.add_system(Rules())
        run(fork := world.fork(), 4, dt)
        ends.append(fork.agents[0].position)
    assert ends[1] == pytest.approx(ends[0])


def test_a_seed_gives_a_fork_other_luck_and_leaves_the_worlds_own():
    world = bt.World(seed=5)
    same, one, again, two = (world.fork(seed).rng.random() for seed in (None, 1, 1, 2))
    assert same == world.rng.random() != one == again != two
    with pytest.raises(OutwitError, match="seed must be"):
        world.fork(seed=-1)
