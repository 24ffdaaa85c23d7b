import math

import numpy as np
import pytest
import shapely
from shapely import box

from outwit import eqs
from outwit.common import OutwitError

HALL = eqs.Level((0, 0, 20, 10), [box(9, 0, 11, 4), box(9, 6, 11, 10)])
LEAF = box(9.5, 4, 10.5, 6)
TRIP = (2, 5), (18, 5)


def test_a_shut_door_blocks_sight_and_bodies_but_not_paths():
    shut = HALL.with_door("door 1", LEAF, seconds=2)
    assert not shut.sees(*TRIP)
    assert shut.clearance((9, 5)) == 0.5
    path = shut.path(*TRIP, radius=0.5)
    assert (path.cost, path.doors, path.links, path.legs[0].seconds) == (16, ("door 1",), (), 2)
    assert path.points[path.legs[0].start] == pytest.approx((9, 5), abs=0.05)
    opened = shut.with_door_open("door 1")
    assert opened.sees(*TRIP)
    assert opened.path(*TRIP).legs == ()
    assert not shut.doors["door 1"].is_open
    assert not opened.with_door_open("door 1", False).sees(*TRIP)
    assert shut.without_door("door 1").sees(*TRIP)


@pytest.mark.parametrize("radius", [0, 0.5])
def test_only_a_key_holder_plans_through_a_locked_door(radius):
    level = HALL.with_door("vault", LEAF, key="brass")
    assert level.path(*TRIP, radius) is None
    assert level.path(*TRIP, radius, keys=["iron"]) is None
    assert level.path((2, 4), (18, 4), radius) is None
    assert level.path(*TRIP, radius, keys="brass").doors == ("vault",)
    assert level.path_costs(TRIP[0], [TRIP[1]], radius, keys=["brass"]).tolist() == [16]
    assert level.path(*TRIP, radius, keys=["brass"], costs={"door": math.inf}) is None
    assert level.with_door_open("vault").path(*TRIP, radius, costs={"vault": math.inf}).cost == 16
    assert level.path(*TRIP, radius, partial=True).points[-1] == pytest.approx((9.5 - radius, 5))


@pytest.mark.parametrize("radius", [0, 0.3])
@pytest.mark.parametrize("leaf", [box(9.5, 1, 10.5, 9), box(9, 1, 11, 9), box(8.5, 0.5, 11.5, 9.5)])
def test_no_body_touches_a_shut_door_before_it_has_stopped_for_it(leaf, radius):
    level = eqs.Level((0, 0, 20, 10), [box(9, 0, 11, 1), box(9, 9, 11, 10)]).with_door("gate", leaf)
    rng = np.random.default_rng(0)
    trips = [*rng.uniform((8, 0), (12, 10), (150, 2, 2)), *rng.integers((16, 0), (25, 21), (150, 2, 2)) / 2]
    for start, goal in trips:
        if level.clearance(start) >= max(radius, 0.01) and (path := level.path(start, goal, radius)):
            before = shapely.LineString([start, *path.points[: path.legs[0].start + 1 if path.legs else None]])
            assert not before.intersects(leaf.buffer(0.98 * radius - 1e-4))
            assert bool(path.legs) <= (shapely.LineString(path.points).distance(leaf) <= radius + 1e-9)
            assert path.length == pytest.approx(eqs.Path(path.points).length)


def test_a_path_that_runs_along_a_door_does_not_open_it():
    level = HALL.with_door("flush", box(9, 4, 11, 6))
    assert level.path((9, 1), (9, 9)).legs == level.path((8.5, 1), (8.5, 9), radius=0.5).legs == ()
    assert level.path((8.8, 5), (2, 5), radius=0.5).legs == ()


def test_a_way_may_start_or_end_in_a_doorway():
    level = HALL.with_door("door 1", LEAF).with_link("hatch", (10, 5), (1, 1), cost=0)
    assert level.path((10, 5), (10, 5)).cost == 0
    path = level.path((1, 2), (18, 5), radius=0.3)
    assert [leg.name for leg in path.legs] == ["hatch", "door 1"]
    assert path.cost == pytest.approx(9)


def test_doors_come_in_the_order_of_the_way():
    level = eqs.Level((0, 0, 20, 2))
    for x in (12, 4, 8, 4.2):
        level = level.with_door(f"at {x}", box(x, 0, x + 0.1, 2))
    assert level.path((1, 1), (19, 1), 0.5).doors == ("at 4", "at 4.2", "at 8", "at 12")
    assert level.path((10, 1), (1, 1), 0.5).doors == ("at 8", "at 4.2", "at 4")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda level: level.with_door_open("valut"), 'Did you mean "vault"'),
        (lambda level: level.without_door("valut"), 'Did you mean "vault"'),
        (lambda level: level.with_door("a", shapely.LineString(TRIP)), 'door "a" cannot be used'),
        (lambda level: level.with_door("a", LEAF, seconds=math.nan), 'door "a"\'s seconds'),
        (lambda level: level.with_door("a", LEAF, key=["brass"]), 'door "a" needs a string as its key'),
        (lambda level: level.path(*TRIP, costs={"vault": 3}), "has no cost"),
        (lambda level: level.path(*TRIP, keys=7), "names of keys"),
    ],
)
def test_a_bad_door_is_refused_by_name(change, message):
    with pytest.raises(OutwitError, match=message):
        change(HALL.with_door("vault", LEAF, key="brass"))


def test_a_floor_takes_500_doors_and_no_more():
    level = HALL
    for number in range(500):
        level = level.with_door(str(number), LEAF, is_open=True)
    with pytest.raises(OutwitError, match="500 doors"):
        level.with_door("more", LEAF)
