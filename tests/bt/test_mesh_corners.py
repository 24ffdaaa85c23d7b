"""Getting round corners on a mesh whose cells are as wide as those of a large level, so that its corners are sharp."""

import numpy as np
import pytest
from depot import idle, step
from mesh_scenes import box, building, level_of

from outwit import bt, eqs

RADIUS = 0.3
WALKER = eqs.Walker(RADIUS)


@pytest.fixture(scope="module")
def house():
    return level_of(building(2, 2, crates=7), climb=0.4, cell=0.17)


def trips(level, count, seed):
    """No two of their ends are close together."""
    points = np.random.default_rng(seed).uniform(0, (16, 16, 0), (9 * count, 3))
    points[::2, 2] = 3
    points = points[level.navigator.reachable((1.0, 1.0, 0.0), points, WALKER)]
    is_close = np.tril(np.linalg.norm(points[:, None] - points, axis=2) < 1, -1).any(axis=1)
    return np.reshape([level.nearest_open(each, RADIUS) for each in points[~is_close][: 2 * count]], (count, 2, 3))


def test_each_leg_of_a_path_can_be_walked_straight_and_slid_along(house):
    paths = [np.array(house.path(*trip, RADIUS).points) for seed in range(5) for trip in trips(house, 20, seed)]
    starts, ends = np.vstack([each[:-1] for each in paths]), np.vstack([each[1:] for each in paths])
    assert house.navigator.can_walk(starts, ends, WALKER).all()
    assert house.navigator.slide(starts, ends, WALKER) == pytest.approx(ends, abs=0.02)


@pytest.mark.parametrize("moved_by", ["world", "host"])
def test_a_crowd_that_cuts_corners_is_caught_on_none(house, moved_by):
    world = bt.World(house)
    orders = [
        world.spawn(idle, a, speed=5, radius=RADIUS, moved_by=moved_by).move_to(b) for a, b in trips(house, 24, 8)
    ]
    while any(each.status == "moving" for each in orders) and world.time < 25:
        step(world, 0.1, hosted=world.agents if moved_by == "host" else ())
        places = world.positions_of(world.agents)
        assert house.navigator.settle(places, WALKER) == pytest.approx(places, abs=0.01)
    assert {each.status for each in orders} == {"arrived"}


def test_a_desired_velocity_follows_the_floor_from_wherever_the_host_has_put_the_body(house):
    world = bt.World(house)
    agent = world.spawn(idle, (3.2, -3, 0.2), speed=5, radius=RADIUS, moved_by="host")
    agent.move_to((10, -3, 3))
    world.step(0.1)
    assert agent.desired_velocity[2] == pytest.approx(2)
    agent.position = (8, 3, 0)
    assert agent.desired_velocity[2] == 0


@pytest.mark.parametrize(("barrel", "start"), [((4.5, 3.6, 0), (3, 1, 0)), ((4.6, 3.7, 0), (4.5, 1, 0))])
def test_a_walker_does_not_try_to_squeeze_between_a_barrel_and_a_corner(barrel, start):
    world = bt.World(level_of(np.concatenate([box(0, 0, -1, 12, 8, 0), box(5, 0, 0, 7, 3, 3)])))
    world.add(at=barrel, radius=RADIUS)
    order = world.spawn(idle, start, speed=4, radius=RADIUS).move_to((9, 4, 0))
    step(world, 5)
    assert order.status == "arrived"
