"""Stacked levels, and every generator and measure on them."""

import math
import pickle

import numpy as np
import pytest
from shapely import box

from outwit import eqs
from outwit.common import OutwitError

BOUNDS = (0, 0, 20, 10)
CELLAR = eqs.Level(BOUNDS, [box(9, 0, 11, 8)], [eqs.Marker("rat", (3, 3), shape=box(2, 2, 4, 4))])
LOFT = eqs.Level(BOUNDS, [box(0, 0, 1, 1)], [eqs.Marker("bat", (3, 3))]).with_area("straw", box(4, 0, 6, 10), 3)
HOUSE = eqs.Level.stack({4: LOFT, 0: CELLAR, 9: eqs.Level(BOUNDS)}).with_link("up", (2, 5, 0), (2, 5, 4), 1, seconds=1)
ME = eqs.Marker("me", (5, 5, 0))
SPOTS = [(8, 5, 0), (8, 5, 4), (10, 5, 0), (10, 5, 4), (5, 5, 9)]


def generated(generator, me=ME):
    found = eqs.Query(generator, pick=eqs.All()).run(HOUSE, {"self": me}).picks
    return np.array([getattr(each, "position", each) for each in found])


def test_a_stack_keeps_each_floor_and_lifts_its_markers_and_links():
    assert list(HOUSE.floors) == [0, 4, 9]
    assert HOUSE.floors[4].markers == LOFT.markers
    assert [each.position for each in HOUSE.markers] == [(3, 3, 0), (3, 3, 4)]
    assert list(HOUSE.floors[4].areas) == ["straw"]
    assert not HOUSE.floors[0].areas
    level = eqs.Level.stack({7: CELLAR.with_link("hole", (8, 1), (12, 1))})
    assert level.path((8, 1, 7), (12, 1, 7)).points == ((8, 1, 7), (12, 1, 7))
    assert pickle.loads(pickle.dumps(HOUSE)).path(ME.position, SPOTS[1]) == HOUSE.path(ME.position, SPOTS[1])


def test_sight_and_room_are_those_of_the_nearest_floor():
    assert HOUSE.sees((5, 5, 4), SPOTS).tolist() == [False, True, False, True, False]
    assert [HOUSE.sees((5.0, 5.0, z), (15.0, 5.0, 4.0)) for z in (0.0, 1.9, 2.1, 6.4, 6.6)] == [0, 0, 1, 1, 0]
    assert HOUSE.clearance(SPOTS).tolist() == [1, 5, 0, 5, 5]
    assert HOUSE.nearest_open((9.2, 5, 1), 0.5) == pytest.approx((8.5, 5, 0))
    assert HOUSE.path(ME.position, (15, 5, 9), partial=True).points[-1] == (15, 5, 4)


@pytest.mark.parametrize(
    "make",
    [
        lambda **floors: eqs.Grid(radius=2, spacing=1, **floors),
        lambda **floors: eqs.Ring(radius=2, count=5, **floors),
        lambda **floors: eqs.Donut(inner=1, outer=2, **floors),
        lambda **floors: eqs.Cone(radius=3, spacing=1, **floors),
    ],
)
def test_a_pattern_lies_on_its_own_floor_or_on_all(make):
    flat = eqs.Query(make(), pick=eqs.All()).run(CELLAR, {"self": eqs.Marker("me", (5, 5))}).picks
    assert generated(make(), eqs.Marker("on a ladder", (5, 5, 3))).tolist() == [[*xy, 4] for xy in flat]
    assert generated(make(all_floors=True)).tolist() == [[*xy, z] for z in (0, 4, 9) for xy in flat]


def test_a_reachable_grid_goes_up_ladders():
    assert set(generated(eqs.ReachableGrid(radius=3, spacing=3))[:, 2]) == {0, 4}
    assert set(generated(eqs.ReachableGrid(radius=3, spacing=3, all_floors=False))[:, 2]) == {0}
    near = generated(eqs.ReachableGrid(radius=3, spacing=3, max_path=7.5))
    assert near[near[:, 2] == 4].tolist() == [[2, 5, 4]]


def test_cover_points_markers_and_unions_know_their_floors():
    cover = eqs.CoverPoints(radius=4.5, spacing=1)
    flat = eqs.Query(cover, pick=eqs.All()).run(CELLAR, {"self": (5, 5)}).picks
    assert generated(cover).tolist() == [[*xy, 0] for xy in flat]
    assert flat
    nothing = eqs.CoverPoints(radius=0.1, spacing=1)
    assert generated(eqs.Union(eqs.Markers(), nothing, eqs.Points([]))).tolist() == [[3, 3, 0], [3, 3, 4]]


@pytest.mark.parametrize(
    ("measure", "expected"),
    [
        (eqs.Distance("self"), [3, 5, 5, 41**0.5, 9]),
        (eqs.LineOfSight("self"), [1, 0, 0, 0, 0]),
        (eqs.ViewCone("self", range=5), [1, 1, 1, 0, 0]),
        (eqs.Facing("self"), [1] * 5),
        (eqs.Facing("self", toward=(5, 9, 4)), [0, 0, 0, 0, 1]),
        (eqs.Aim("self"), [1] * 5),
        (eqs.Clearance(), [1, 5, 0, 5, 5]),
        (eqs.Reachable("self"), [1, 1, 0, 1, 0]),
        (eqs.PathLength("self"), [3, 13, math.inf, 15, math.inf]),
        (eqs.PathCost("self"), [3, 14, math.inf, 16, math.inf]),
        (eqs.WalkingDistance("self"), [3, 14, math.inf, 16, math.inf]),
        (eqs.Exposure((15, 5, 4)), [0, 8, math.inf, 10, math.inf]),
        (eqs.Inside(box(7, 0, 9, 9)), [1, 1, 0, 0, 0]),
        (eqs.Custom(lambda points: points[:, 2]), [0, 4, 0, 4, 9]),
    ],
    ids=lambda value: getattr(value, "name", ""),
)
def test_measures_on_floors(measure, expected):
    result = eqs.Query(eqs.Points(SPOTS), measure.prefer_low()).run(HOUSE, {"self": ME})
    assert result.values(0) == pytest.approx(expected, rel=0.03, abs=1e-9)


def test_inside_counts_a_place_between_floors_as_on_the_nearest():
    spots = [(5, 3, 0), (5, 3, 4), (5, 3, 3), (3, 3, 0), (3, 3, 1), (3, 3, 4)]
    query = eqs.Query(eqs.Points(spots), eqs.Inside("straw").prefer_low(), eqs.Inside("rat").prefer_low())
    result = query.run(HOUSE, {})
    assert [result.values(test).tolist() for test in (0, 1)] == [[0, 1, 1, 0, 0, 0], [0, 0, 0, 1, 1, 0]]


def test_a_query_goes_by_the_costs_and_keys_that_it_is_given():
    level = HOUSE.with_door("gate", box(7, 0, 7.5, 10), key="brass", floor=4)
    query = eqs.Query(eqs.Points(SPOTS[:2]), eqs.PathCost("self").prefer_low())
    assert query.run(level, {"self": ME}).values(0).tolist() == [3, math.inf]
    assert query.run(level, {"self": ME}, costs={"straw": 1, "up": 0}, keys=["brass"]).values(0).tolist() == [3, 9]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: HOUSE.with_link("a", (1, 5, 0), (1, 5, 3)), 'end of the link "a" is at height 3.* no floor. Give one'),
        (lambda: HOUSE.with_link("a", (10, 5, 0), (10, 5, 4)), 'start of the link "a".* in a wall'),
        (lambda: HOUSE.with_area("a", box(1, 1, 2, 2)), 'area "a" needs a floor'),
        (lambda: HOUSE.with_door("a", box(1, 1, 2, 2), floor=5), "no floor"),
        (lambda: HOUSE.with_area("straw", box(1, 1, 2, 2), floor=0).without_area("straw"), "Say which"),
        (lambda: HOUSE.path((1, 5), (2, 5)), "height"),
        (lambda: HOUSE.sees((1, 5), (2, 5)), "height"),
        (lambda: generated(eqs.Ring(radius=1), (5, 5)), "height"),
        (lambda: eqs.Level.stack({}), "levels by height"),
        (lambda: eqs.Level.stack([CELLAR]), "levels by height"),
        (lambda: eqs.Level.stack({math.nan: CELLAR}), "height of a floor"),
        (lambda: eqs.Level.stack({0: HOUSE}), "has floors itself"),
        (lambda: eqs.Level.stack(dict.fromkeys(range(65), CELLAR)), "64 floors"),
        (lambda: eqs.Level.stack(dict.fromkeys((0, 1), LOFT.with_link("a", (2, 2), (3, 3)))), 'link called "a"'),
    ],
)
def test_bad_floors_are_refused(call, message):
    with pytest.raises(OutwitError, match=message):
        call()
