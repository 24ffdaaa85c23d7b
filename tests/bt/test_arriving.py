"""One walker, among walls and bodies that stand still."""

import numpy as np
import pytest
import shapely
from playing import idle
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
    assert agent.distance_to(order.goal) < agent.radius / 4
    assert level.clearance(trail).min() > 0.99 * agent.radius
    gaps = np.hypot(*(trail[:, None] - barrels[:, :2]).T).T / (barrels[:, 2] + agent.radius)
    assert gaps.min() > 0.95
    if moved_by == "host":
        assert shapely.LineString(trail).distance(level.obstacles) > 0.95 * agent.radius


@pytest.mark.parametrize("moved_by", ["world", "host"])
@pytest.mark.parametrize("seed", range(20))
def test_a_walker_arrives_through_clutter_and_touches_nothing(seed, moved_by):
    check_trip(seed, moved_by)
