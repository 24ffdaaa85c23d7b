import itertools
import math

import numpy as np
import pytest
import shapely
from playing import FAILURE, RUNNING, SUCCESS, flag, idle, run
from slow_geometry import pillar_field, rotated_level, tile_level

from outwit import bt, eqs

TWO_DOORS = eqs.Level.from_tiles(["....#....", ".........", "....#....", "....#....", ".........", "....#...."])
NORTH_DOOR, SOUTH_DOOR = shapely.box(4, 1, 5, 2), shapely.box(4, 4, 5, 5)


def go():
    return bt.MoveTo("goal")


def finish(world, order, dt=0.1, limit=60):
    while order.status == "moving" and world.time < limit:
        world.step(dt)
    return order.status


@pytest.mark.parametrize("dt", [1 / 60, 0.5, 3600])
@pytest.mark.parametrize("scale", [1, 32])
def test_a_walk_takes_the_length_of_the_shortest_path_at_any_step_and_scale(dt, scale):
    level = eqs.Level((0, 0, 10 * scale, 10 * scale), [shapely.box(4 * scale, 0, 6 * scale, 8 * scale)])
    start, goal, world = (scale, scale), (9 * scale, scale), bt.World(level)
    agent = world.spawn(idle, start, speed=2 * scale, radius=0.4 * scale)
    assert finish(world, agent.move_to(goal), dt) == "arrived"
    assert agent.position == goal
    assert world.steps == math.ceil(level.path(start, goal, 0.4 * scale).length / (2 * scale) / dt)


def test_a_chase_that_pre_empts_a_patrol_keeps_its_order():
    def tree():
        return bt.Selector(
            "s", False, [bt.Sequence("chase", False, [flag("alarm"), bt.MoveTo((0, 9))]), bt.MoveTo((9, 0))]
        )

    world = bt.World()
    agent = world.spawn(tree)
    run(world, 1)
    agent.board["alarm"] = True
    run(world, 0.3)
    assert agent.order.goal == (0, 9)
    assert agent.position[1] > 0.25


def test_a_moving_goal_is_followed_and_a_chaser_does_not_swerve():
    world = bt.World()
    prey = world.spawn(lambda: bt.MoveTo((100, 0)), (3, 0), name="prey", speed=4, radius=0.4)
    hunter = world.spawn(lambda: bt.MoveTo("prey"), speed=4.4, radius=0.4)
    run(world, 8)
    assert hunter.position[1] == 0
    assert hunter.distance_to(prey) < 1.3


def test_a_closing_door_makes_agents_go_round_or_give_up():
    world = bt.World(TWO_DOORS)
    agent = world.spawn(idle, (1, 1.5), speed=2, radius=0.3)
    order = agent.move_to((8, 1.5))
    run(world, 1)
    world.level = world.level.with_obstacle("north", NORTH_DOOR)
    run(world, 1)
    assert max(y for _, y in order.waypoints) > 4
    fork = world.fork()
    fork.level = fork.level.with_obstacle("south", SOUTH_DOOR)
    assert finish(fork, fork.agents[0].order) == "no path"
    assert finish(world, order) == "arrived"


def test_no_one_walks_through_a_door_while_waiting_to_replan():
    world = bt.World(TWO_DOORS)
    for _ in range(200):
        world.spawn(go, (3.9, 1.5), speed=3, board={"goal": (8, 1.5)})
    world.step(0.01)
    world.level = world.level.with_obstacle("north", NORTH_DOOR).with_obstacle("south", SOUTH_DOOR)
    run(world, 2)
    assert max(agent.position[0] for agent in world.agents) < 4


def test_an_agent_that_a_door_closes_on_walks_out():
    world = bt.World(TWO_DOORS)
    agent = world.spawn(idle, (4.7, 1.5), radius=0.3)
    world.level = world.level.with_obstacle("north", NORTH_DOOR)
    assert finish(world, agent.move_to((8, 1.5))) == "arrived"


@pytest.mark.parametrize("make", [tile_level, rotated_level])
@pytest.mark.parametrize(("seed", "dt", "radius"), [(0, 1 / 30, 0.3), (1, 0.25, 0.2), (2, 0.1, 0.0), (3, 2.0, 0.3)])
def test_a_jostling_crowd_never_enters_a_wall(make, seed, dt, radius):
    rng = np.random.default_rng(seed)
    level = eqs.Level(*make(rng, size=9))

    def wander(node):
        node.board["goal"] = tuple(node.world.rng.uniform(0, 9, 2))

    world = bt.World(level, seed)
    for _ in range(25):
        at = level.nearest_open(rng.uniform(0, 9, 2), radius + 0.01)
        world.spawn(lambda: bt.Sequence("s", True, [bt.Do(wander), go()]), at, speed=3, radius=radius)
    travelled = 0
    for _ in range(300):
        before = np.array([agent.position for agent in world.agents])
        world.step(dt)
        after = np.array([agent.position for agent in world.agents])
        assert level.clearance(after).min() >= max(radius - 1e-6, 1e-9)
        assert all(level.path(a, b) for a, b in zip(before[:5], after[:5], strict=True))
        travelled += np.hypot(*(after - before).T).sum()
    assert travelled > 100


def closest_pair(world):
    return min(a.distance_to(b) for a, b in itertools.combinations(world.agents, 2))


@pytest.mark.parametrize("count", [2, 16])
def test_agents_that_cross_in_the_middle_keep_apart_and_all_arrive(count):
    world, places = (
        bt.World(),
        [(8 * math.cos(a), 8 * math.sin(a)) for a in np.arange(count) * math.tau / count],
    )
    orders = [world.spawn(idle, (x, y), speed=2, radius=0.4).move_to((-x, -y)) for x, y in places]
    while any(order.status == "moving" for order in orders):
        world.step(1 / 60)
        assert closest_pair(world) > 0.9 * 0.8
    assert {order.status for order in orders} == {"arrived"}
    assert world.time < 14


def test_a_crowd_files_through_a_door():
    world = bt.World(eqs.Level((0, 0, 30, 12), [shapely.box(14, 0, 15, 5), shapely.box(14, 7, 15, 12)]))
    places = list(itertools.product((2, 4, 6, 8), (2, 4, 6, 8, 10)))
    orders = [world.spawn(idle, (x, y), speed=3, radius=0.4).move_to((x + 18, y)) for x, y in places]
    run(world, 25, 1 / 60)
    assert {order.status for order in orders} == {"arrived"}


def test_agents_spawned_on_one_spot_spread_out():
    world = bt.World()
    for _ in range(8):
        world.spawn(idle, radius=0.5)
    run(world, 3)
    assert closest_pair(world) > 0.99


def test_a_blocked_corridor_ends_in_failure_and_a_halt():
    world = bt.World(eqs.Level((0, 0, 10, 1)))
    world.add("crate", (5, 0.5), radius=0.4)
    agent = world.spawn(idle, (1, 0.5), speed=2, radius=0.4)
    assert finish(world, agent.move_to((9, 0.5))) == "stuck"
    assert (world.time < 5, agent.position[0] < 4.4, agent.desired_velocity) == (True, True, (0, 0))


@pytest.mark.parametrize(
    ("goal", "status"), [((3.9, 0.5), SUCCESS), ((4.5, 3), FAILURE), ((50, 3), FAILURE), (None, FAILURE)]
)
def test_a_goal_beside_a_wall_is_approached_and_one_deep_inside_is_not(goal, status):
    world = bt.World(TWO_DOORS)
    agent = world.spawn(go, (3, 1), speed=9, radius=0.3, board={"goal": goal})
    run(world, 0.2)
    assert agent.root.status is status


def test_a_host_moves_its_agent_by_the_desired_velocity_and_a_fork_moves_it_alone():
    level = pillar_field()
    start, goal, world = level.nearest_open((1, 1), 0.5), level.nearest_open((38, 37), 0.5), bt.World(level)
    agent = world.spawn(idle, start, speed=4, radius=0.4, moved_by="host")
    order, velocity = agent.move_to(goal), np.zeros(2)
    world.step(1 / 60)
    assert (agent.position, math.hypot(*agent.desired_velocity)) == (start, pytest.approx(4))
    fork = world.fork()
    assert finish(fork, fork.agents[0].order) == "arrived"
    while order.status == "moving":
        velocity += (agent.desired_velocity - velocity) * 0.3
        agent.position = level.nearest_open(agent.position + velocity / 60, 0.4)
        world.step(1 / 60)
    assert order.status == "arrived"
    assert agent.distance_to(goal) < 0.2


def test_an_agent_that_is_teleported_behind_a_wall_finds_a_new_way():
    world = bt.World(TWO_DOORS)
    agent = world.spawn(idle, (6, 3), speed=2, radius=0.3)
    order = agent.move_to((8, 3))
    agent.position = (2, 3)
    assert finish(world, order) == "arrived"
    assert world.time > 3.3


def test_follow_keeps_its_distance_until_the_target_is_gone():
    world = bt.World()
    leader, agent = world.add("leader", (5, 0)), world.spawn(lambda: bt.Follow("leader", distance=2), speed=5)
    for place in ((5, 0), (5, 10)):
        leader.position = place
        run(world, 3)
        assert (agent.distance_to(leader), agent.root.status) == (pytest.approx(2), RUNNING)
    world.despawn(leader)
    world.step(0.1)
    assert agent.root.status is FAILURE


@pytest.mark.parametrize(
    ("level", "status"),
    [(None, SUCCESS), (eqs.Level((0, 0, 30, 30)), SUCCESS), (eqs.Level((0, 0, 6, 6)), FAILURE)],
)
def test_flee_gets_away_or_is_cornered(level, status):
    world = bt.World(level)
    wolf, agent = (
        world.add("wolf", (2, 3)),
        world.spawn(lambda: bt.Flee("wolf", distance=8), (3, 3), speed=3, radius=0.3),
    )
    run(world, 6)
    assert agent.root.status is status
    assert agent.distance_to(wolf) >= (8 if status is SUCCESS else 2)


def test_face_turns_the_short_way_at_its_rate():
    world = bt.World()
    agent = world.spawn(lambda: bt.Face((0, -1), rate=math.pi / 2), heading=math.pi)
    run(world, 0.6)
    assert (agent.heading, agent.root.status) == (pytest.approx(-0.75 * math.pi), RUNNING)
    run(world, 0.5)
    assert (agent.heading, agent.root.status) == (-math.pi / 2, SUCCESS)


@pytest.mark.parametrize(("mode", "visits"), [("loop", "abcabc"), ("bounce", "abcbab"), ("once", "abc")])
def test_a_patrol_visits_its_stops_in_order(mode, visits):
    stops, seen, world = {(1, 0): "a", (2, 0): "b", (2, 1): "c"}, "", bt.World()
    route = eqs.Marker("route", (1, 0), shape=shapely.LineString(list(stops)))
    agent = world.spawn(lambda: bt.Patrol(route, pause=0.2, mode=mode))
    while len(seen) < 6 and agent.root.status is not SUCCESS:
        world.step(0.1)
        seen += "" if seen.endswith(stops.get(agent.position, "")) else stops[agent.position]
    assert seen == visits
