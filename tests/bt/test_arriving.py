"""One walker, among walls and bodies that stand still."""

import math

import numpy as np
import pytest
import shapely
from crowds import play
from playing import idle, run
from slow_geometry import rotated_level, tile_level

from outwit import bt, eqs

SIZE = 14


def clutter(seed, scale=1.0):
    """A level, barrels, and a trip for which shapely finds a way 1.2 times as wide as the body; or no such trip."""
    rng = np.random.default_rng(seed)
    bounds, walls = (tile_level, rotated_level)[seed % 2](rng, size=SIZE)
    radius, count = rng.uniform(0.15, 0.4), rng.integers(5, 45)
    barrels = np.column_stack([rng.uniform(0, SIZE, (count, 2)), rng.uniform(0.2, 0.8, count)])
    solid = shapely.union_all([*walls, *shapely.buffer(shapely.points(barrels[:, :2]), barrels[:, 2], quad_segs=16)])
    rooms = shapely.get_parts(shapely.box(*bounds).difference(solid).buffer(-1.2 * radius))
    room = max(rooms, key=lambda each: each.area)
    spots = rng.uniform(0, SIZE, (400, 2))
    spots = spots[shapely.contains_xy(room, *spots.T)]
    start, goal = spots[0], spots[np.hypot(*(spots - spots[0]).T).argmax()]
    level = eqs.Level(np.multiply(bounds, scale), [shapely.transform(each, lambda xy: xy * scale) for each in walls])
    return level, barrels * scale, tuple(start * scale), tuple(goal * scale), radius * scale, rng


def trip(seed, moved_by, scale=1.0, **handling):
    level, barrels, start, goal, radius, rng = clutter(seed, scale)
    world = bt.World(level)
    for x, y, size in barrels:
        world.add(at=(x, y), radius=size)
    agent = world.spawn(idle, start, speed=rng.uniform(1, 8) * scale, radius=radius, moved_by=moved_by, **handling)
    order, trail, longest = agent.move_to(goal), [start], rng.choice([1 / 60, 0.05, 0.2, 1])
    while order.status == "moving" and world.time < 200:
        world.step(dt := longest * rng.uniform(0.3, 1))
        if moved_by == "host":
            agent.position = np.add(agent.position, np.multiply(agent.desired_velocity, dt))
        trail.append(agent.position)
    return level, barrels, agent, order, np.array(trail)


def check_trip(seed, moved_by, **handling):
    level, barrels, agent, order, trail = trip(seed, moved_by, **handling)
    assert (order.status, order.complete) == ("arrived", True)
    assert agent.distance_to(order.goal) < agent.radius * (1 if handling else 0.25)
    assert level.clearance(trail).min() > 0.99 * agent.radius
    gaps = np.hypot(*(trail[:, None] - barrels[:, :2]).T).T / (barrels[:, 2] + agent.radius)
    assert gaps.min() > 0.95
    if moved_by == "host":
        assert shapely.LineString(trail).distance(level.obstacles) > 0.95 * agent.radius


@pytest.mark.parametrize("moved_by", ["world", "host"])
@pytest.mark.parametrize("seed", range(20))
def test_a_walker_arrives_through_clutter_and_touches_nothing(seed, moved_by):
    check_trip(seed, moved_by)


@pytest.mark.parametrize("moved_by", ["world", "host"])
@pytest.mark.parametrize("seed", range(20, 28))
def test_so_does_one_with_inertia(seed, moved_by):
    check_trip(seed, moved_by, acceleration=(2, 10)[seed % 4 // 2])


@pytest.mark.parametrize("moved_by", ["world", "host"])
@pytest.mark.parametrize("seed", range(4))
def test_the_trail_in_pixels_is_the_trail_in_metres(seed, moved_by):
    assert trip(seed, moved_by, scale=32.0)[-1] / 32 == pytest.approx(trip(seed, moved_by)[-1], abs=1e-6)


def walk(world, start, goal, seconds=40, **settings):
    body = {key: settings.pop(key) for key in ("team", "moved_by") if key in settings}
    agent = world.spawn(idle, start, speed=3, radius=0.4, **body)
    order = agent.move_to(goal, **settings)
    return order, play(world, [order], seconds=seconds)[:, -1]


def test_a_walker_never_enters_a_dead_end_of_crates():
    world = bt.World()
    for angle in np.linspace(-math.pi / 2, math.pi / 2, 40):
        world.add(at=(20 + 10 * math.cos(angle), 10 * math.sin(angle)), radius=0.5)
    order, trail = walk(world, (0, 0), (40, 0))
    # Two tangents to a circle of radius 10.9, and the arc between them.
    shortest = 2 * math.sqrt(400 - 10.9**2) + 10.9 * (math.pi - 2 * math.acos(10.9 / 20))
    assert (order.status, shapely.LineString(trail).length) == ("arrived", pytest.approx(shortest, rel=0.01))


def hall(*doors):
    """Two rooms, with a door of width 1 at each of these heights."""
    wall = shapely.box(9, 0, 10, 60).difference(
        shapely.union_all([shapely.box(9, y - 0.5, 10, y + 0.5) for y in doors])
    )
    return eqs.Level((0, 0, 20, 60), [wall])


@pytest.mark.parametrize("moved_by", ["world", "host"])
def test_blocked_doorways_send_a_walker_to_the_one_that_is_free(moved_by):
    world = bt.World(hall(5, 12, 50))
    world.add(at=(9.5, 5), radius=0.4)
    sentry = world.spawn(idle, (9.5, 12), radius=0.4, team="others")
    order, trail = walk(world, (2, 5), (17, 5), moved_by=moved_by)
    assert (order.status, round(trail[:, 1].max()), sentry.position) == ("arrived", 50, (9.5, 12))


def test_a_chaser_does_not_turn_back_to_a_door_that_it_found_blocked():
    world = bt.World(hall(5, 25))
    world.add(at=(9.5, 5), radius=0.4)
    prey, agent = world.add("prey", (17, 5)), world.spawn(lambda: bt.MoveTo("prey"), (2, 5), speed=3, radius=0.4)
    while agent.root.status is not bt.Status.SUCCESS:
        prey.position = (17, 5 + 2 * math.sin(world.time / 2))
        world.step(0.05)
        assert world.time < 17


@pytest.mark.parametrize("moved_by", ["world", "host"])
def test_an_idle_teammate_makes_way_and_goes_back_to_its_place(moved_by):
    world = bt.World(hall(5))
    mate = world.spawn(idle, (9.5, 5), speed=2, radius=0.4, team="town", moved_by=moved_by)
    order, _ = walk(world, (2, 5), (17, 5), team="town", moved_by=moved_by)
    assert (order.status, world.time < 6.5) == ("arrived", True)
    play(world, [], seconds=2)
    assert (mate.position, mate.desired_velocity) == (pytest.approx((9.5, 5), abs=0.01), (0, 0))


def test_a_teammate_that_cannot_get_out_of_the_way_sends_the_walker_round():
    world = bt.World(hall(5, 12))
    world.spawn(idle, (9.5, 5), radius=0.4, team="town", moved_by="host")
    agent = world.spawn(idle, (2, 5), speed=3, radius=0.4, team="town")
    order = agent.move_to((17, 5))
    run(world, 15, 1 / 60)
    assert order.status == "arrived"


def test_a_detour_keeps_out_of_forbidden_ground():
    fire = shapely.box(3, 5.3, 9, 9)
    world = bt.World(eqs.Level((0, 0, 12, 12)).with_area("fire", fire, cost=math.inf))
    world.add(at=(6, 4.4), radius=0.6)
    order, trail = walk(world, (1, 4.6), (11, 4.6))
    assert (order.status, shapely.LineString(trail).intersects(fire)) == ("arrived", False)


def test_a_body_on_another_floor_is_in_no_ones_way():
    world = bt.World(eqs.Level.stack({0: hall(5), 4: hall(5)}))
    world.add(at=(9.5, 5, 4), radius=0.4)
    world.add(at=(5, 5, 0), radius=0.4)
    order, trail = walk(world, (2, 5, 0), (17, 5, 0))
    assert (order.status, 0.79 < abs(trail[:, 1] - 5).max() < 0.85) == ("arrived", True)


FIELD = eqs.Level((0, 0, 20, 30))
RIVER = shapely.box(9, 0, 11, 30)
BRIDGED = shapely.box(9, 0, 11, 26)


@pytest.mark.parametrize("moved_by", ["world", "host"])
@pytest.mark.parametrize(
    ("level", "within"),
    [
        (FIELD.with_obstacle("river", RIVER, blocks="movement"), 6),
        (FIELD.with_obstacle("river", RIVER, blocks="movement"), 3.41),
        (FIELD.with_obstacle("river", BRIDGED, blocks="movement"), 6),
        (FIELD.with_obstacle("fence", BRIDGED, height=1), 6),
        (FIELD.with_area("lava", BRIDGED, cost=math.inf), 6),
        (eqs.Level((0, 0, 20, 30), [shapely.box(10.5, 0.5, 13.5, 3.5)]), 2.5),
        (eqs.Level((0, 0, 20, 30), [shapely.box(10.1, 0, 13, 30)]), 2.5),
    ],
    ids=["river", "only just", "far bridge", "fence", "lava", "table", "counter"],
)
def test_within_counts_from_the_walkers_own_side(level, within, moved_by):
    order, trail = walk(bt.World(level), (2, 2), (12, 2), within=within, moved_by=moved_by)
    assert (order.status, order.complete) == ("arrived", True)
    assert trail[-1] == pytest.approx((12 - within, 2), abs=0.02)


@pytest.mark.parametrize(("wall", "status"), [(BRIDGED, "arrived"), (RIVER, "no path")])
def test_within_does_not_count_through_a_wall(wall, status):
    level = eqs.Level((0, 0, 20, 30), [wall]).with_obstacle("pond", shapely.box(0, 20, 1, 21), blocks="movement")
    order, trail = walk(bt.World(level), (2, 2), (12, 2), within=6)
    assert (order.status, trail[-1, 0] > 11) == (status, status == "arrived")
