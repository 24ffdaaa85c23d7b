import math

import numpy as np
import pytest
import shapely

from outwit import bt, eqs
from outwit.common import OutwitError

LEVEL = eqs.Level((0, 0, 20, 10), [shapely.box(10, 0, 11, 8)])


def test_a_stamp_falls_off_with_the_walk_round_walls():
    danger = bt.Influence(bt.World(LEVEL), cell=0.25)
    danger.stamp((8.1, 5.1), amount=-2, radius=10)
    points = np.array([(8.1, 5.1), (3.1, 5.1), (12.1, 8.1), (12.1, 5.1), (11.6, 0.1), (10.6, 5.1)])
    assert danger.at(points) == pytest.approx(-2 * (1 - LEVEL.path_lengths((8.1, 5.1), points) / 10).clip(0), abs=0.1)


@pytest.mark.parametrize("dt", [0.05, 4])
def test_it_spreads_and_fades_by_its_settings_whatever_the_steps(dt):
    world = bt.World()
    danger = bt.Influence(world, cell=32, bounds=(-656, -656, 656, 656), half_life=2, spread=48)
    danger.stamp((0, 0), 8)
    for _ in range(round(4 / dt)):
        world.step(dt)
    values, line = danger.snapshot().values[0], 32.0 * np.arange(-20, 21)
    assert values.sum() == pytest.approx(2)
    assert math.sqrt((values * (line**2 + line[:, None] ** 2)).sum() / 2) == pytest.approx(96, rel=1e-3)


def test_it_stays_on_its_side_of_a_shut_door_if_told_to_and_follows_links():
    floor = LEVEL.with_door("gate", shapely.box(10, 8, 11, 10))
    world = bt.World(eqs.Level.stack({0: floor, 3: LEVEL}).with_link("ladder", (1, 1, 0), (1, 1, 3)))
    smoke = bt.Influence(world, cell=1, spread=5, half_life=math.inf, costs={"door": math.inf})
    smoke.stamp((9, 9, 0))
    world.step(3)
    assert smoke.at((12, 9, 0)) == 0 < smoke.at((2, 2, 3))
    world.level = world.level.with_door_open("gate")
    world.step(1)
    assert smoke.at((12, 9, 0)) > 0
    assert smoke.snapshot().values.sum() == pytest.approx(1)


def test_a_snapshot_never_changes_and_a_query_reads_it():
    danger = bt.Influence(bt.World(LEVEL), "danger", cell=1)
    danger.stamp((3, 3), radius=3)
    danger.stamp((300, 3))
    before = danger.snapshot()
    danger.clear()
    query = eqs.Query(eqs.Points([(-5, 0), (3.5, 3.5), (19.5, 3.5)]), eqs.Heat("danger").prefer_high())
    assert query.run(LEVEL, {"danger": before}).values(0).tolist() == [0, 1, 0]
    assert danger.at((3, 3)) == 0
    with pytest.raises(ValueError, match="read-only"):
        before.values[0] = 1


def test_bad_numbers_are_refused():
    world = bt.World(LEVEL)
    with pytest.raises(OutwitError, match="half_life must be above zero"):
        bt.Influence(world, cell=1, half_life=0)
    with pytest.raises(OutwitError, match="amount must be a number"):
        bt.Influence(world, cell=1).stamp((1, 1), math.nan)
