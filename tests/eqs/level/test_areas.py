"""Areas, through the level's own methods. The search behind them is tested in test_costs.py."""

import json
import math
from types import SimpleNamespace

import numpy as np
import pytest
import shapely
from shapely import box
from slow_costs import SIZE, SlowCosts, patches, roads, strips
from slow_links import by_floor, least_costs, true_cost

from outwit import eqs
from outwit.common import OutwitError

FIELD = eqs.Level((0, 0, 20, 10))


def assert_near_least(found, least):
    found, least = np.ravel(found), np.ravel(least)
    assert (np.isfinite(found) == np.isfinite(least)).all()
    rows = np.isfinite(least) & (least > 1e-6)
    over = np.maximum(found[rows] / least[rows] - 1, 0)
    assert over.mean() <= 0.01
    assert over.max() <= 0.03
    assert (found[rows] > 0.9 * least[rows]).all()


def busy_floor(rng, make, radius):
    """With a river under a bridge, and a wall with a plain and a locked door. Returns the level and its twin."""
    walls, areas = make(rng)
    walls += [box(44, 0, 46, 10), box(44, 16, 46, 40), box(44, 46, 46, SIZE)]
    river, bridge, locked = box(20, -1, 24, 52), box(18, 20, 26, 25), box(44.5, 39, 45.5, 47)
    level = eqs.Level((0, 0, SIZE, SIZE), walls).with_door("plain", box(44.5, 9, 45.5, 17))
    level = level.with_door("locked", locked, key="brass")
    for number, (shape, cost) in enumerate(areas):
        level = level.with_area(str(number), shape, cost)
    level = level.with_area("river", river, math.inf).with_area("bridge", bridge, 0.8)
    barred = eqs.Level(level.bounds, [*walls, locked, river.difference(bridge)])
    shapes, costs = zip(*areas, (bridge, 0.8), strict=True)
    space = barred.navigator.space(eqs.Walker(radius))
    return level, SlowCosts(SimpleNamespace(space=space, shapes=shapes, costs=costs)), space.buffer(-0.05)


@pytest.mark.parametrize(("makers", "radius"), [((patches, strips), 0), ((roads, patches), 0.5)])
def test_ways_over_areas_links_doors_and_floors_are_near_the_least_cost(makers, radius):
    rng = np.random.default_rng(len(makers[0].__name__))
    floors = {5.0 * number: busy_floor(rng, make, radius) for number, make in enumerate(makers)}

    def place(height):
        while not shapely.contains_xy(floors[height][2], *(point := rng.uniform(0, SIZE, 2).tolist())):
            pass
        return (*point, height)

    level = eqs.Level.stack({height: floor[0] for height, floor in floors.items()})
    links = [
        (place(a), place(b), cost, both) for a, b, cost, both in [(0, 5, 5, True), (5, 0, 1, False), (0, 0, 0, True)]
    ]
    for number, link in enumerate(links):
        level = level.with_link(f"link {number}", *link)
    points = [place(height) for height in [0.0, 5.0] * 5]
    least = least_costs(by_floor(lambda z, places: floors[z][1].least_costs(places, places, 1.5)), links, points)
    paths = [[level.path(a, b, radius) for b in points] for a in points]
    assert_near_least([[path.cost if path else math.inf for path in row] for row in paths], least)
    assert_near_least([level.path_costs(a, points, radius) for a in points], least)

    def walk_cost(a, b):
        return floors[a[2]][1].cost([a[:2], b[:2]])

    link_costs = {name: link.cost for name, link in level.links.items()}
    for path in filter(None, [*paths[0], *paths[1]]):
        assert true_cost(path, walk_cost, link_costs) == pytest.approx(path.cost, rel=1e-4)
    assert {door for row in paths for path in row if path for door in path.doors} == {"plain"}


def test_ways_are_near_the_published_least_costs(levels):
    for entry in json.loads((levels / "costs.json").read_text()):
        level = eqs.Level(entry["bounds"], map(shapely.Polygon, entry["walls"]))
        for number, area in enumerate(entry["areas"]):
            level = level.with_area(str(number), shapely.Polygon(area["points"]), cost=area["cost"])
        least = [cost for _, _, cost in entry["trips"]]
        assert_near_least([level.path(a, b).cost for a, b, _ in entry["trips"]], least)
        assert_near_least([level.path_costs(a, [b]) for a, b, _ in entry["trips"]], least)


def test_a_walker_has_its_own_costs_and_a_name_comes_before_a_kind():
    level = FIELD.with_area("lake", box(4, 0, 6, 10), math.inf, kind="water").with_area("ford", box(12, 0, 15, 10), 2)
    trip = (1, 5), (19, 5)
    assert level.path(*trip) is None
    assert level.path(*trip, costs={"water": 3}).cost == pytest.approx(18 + 2 * 2 + 3)
    assert level.path(*trip, costs={"water": 3, "lake": 0.5}).cost == pytest.approx(18 - 1 + 3)
    assert level.path(*trip, costs={"water": 1, "ford": 1}).cost == 18
    assert level.path_lengths(trip[0], [trip[1]], costs={"water": 9}, limit=18.1) == pytest.approx([18], rel=1e-3)
    assert level.path(*trip, radius=0.5, partial=True).points[-1] == pytest.approx((3.5, 5))
    assert level.without_area("lake").path(*trip).cost == pytest.approx(21)


@pytest.mark.parametrize("radius", [0, 0.5])
def test_a_partial_path_over_costly_ground_ends_at_the_wall(radius):
    level = eqs.Level((0, 0, 20, 10), [shapely.Polygon([(10, 0), (20, 0), (20, 10), (13, 10)])])
    level, space = level.with_area("mud", box(5, 2, 15, 8), 3), level.navigator.space(eqs.Walker(radius))
    for goal in np.random.default_rng(0).uniform((14, -3), (22, 13), (30, 2)):
        path = level.path((1, 5), goal, radius, partial=True)
        assert math.dist(path.points[-1], goal) == pytest.approx(space.distance(shapely.Point(goal)), abs=1e-6)
        assert not path.complete
        assert path.cost >= path.length - 1e-9


def test_a_level_in_pixels_has_the_ways_of_the_same_one_in_metres():
    walls, areas = patches(np.random.default_rng(3))
    points, found = np.random.default_rng(0).uniform(0, SIZE, (60, 2)), []
    for unit in (1, 32):
        level = eqs.Level((0, 0, SIZE * unit, SIZE * unit), shapely.transform(walls, lambda xy, unit=unit: xy * unit))
        for number, (shape, cost) in enumerate(areas):
            level = level.with_area(str(number), shapely.transform(shape, lambda xy, unit=unit: xy * unit), cost)
        found.append(level.path_costs((unit, unit), points * unit, 0.4 * unit) / unit)
    assert found[0] == pytest.approx(found[1], rel=0.005)
    assert np.isfinite(found[0]).sum() > 40


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda level: level.with_area("a", box(1, 1, 2, 2), cost=0), 'area "a" must be above zero.* use 0.01'),
        (lambda level: level.with_area("a", box(1, 1, 2, 2), cost=-2), 'area "a" must be above zero'),
        (lambda level: level.with_area("a", box(1, 1, 2, 2), cost=math.nan), 'area "a" must be a number'),
        (lambda level: level.with_area("a", box(1, 1, 2, 2), speed=0), 'speed of the area "a"'),
        (lambda level: level.with_area("a", shapely.Point(1, 1)), 'area "a" cannot be used'),
        (lambda level: level.with_area("a", shapely.Polygon()), 'area "a" has no area'),
        (lambda level: level.with_area("a", box(1, 1, 2, math.inf)), 'area "a" cannot be used'),
        (lambda level: level.with_area(7, box(1, 1, 2, 2)), "needs a string as its name"),
        (lambda level: level.with_area("a", box(1, 1, 2, 2), floor=4), "the level is flat"),
        (lambda level: level.with_area("a", shapely.Point(5, 5).buffer(4, quad_segs=5001)), "limit of 20,000"),
        (lambda level: level.without_area("mdu"), 'Did you mean "mud"'),
        (lambda level: level.path((1, 1), (2, 2), costs={"mdu": 2}), 'Did you mean "mud"'),
        (lambda level: level.path((1, 1), (2, 2), costs={"mud": 0}), 'area "mud" must be above zero'),
    ],
)
def test_a_bad_area_is_refused_by_name(change, message):
    with pytest.raises(OutwitError, match=message):
        change(FIELD.with_area("mud", box(4, 4, 6, 6), 2))


def test_too_many_crossings_are_refused_as_the_area_is_added():
    lines = np.linspace(0.5, 9.5, 150)
    level = FIELD.with_area("rows", shapely.MultiPolygon([box(0, y, 10, y + 0.01) for y in lines]), 2)
    with pytest.raises(OutwitError, match="22,500 pairs"):
        level.with_area("columns", shapely.MultiPolygon([box(x, 0, x + 0.01, 10) for x in lines]), 3)


def test_a_floor_takes_a_thousand_areas_and_no_more():
    level = FIELD
    for number in range(1000):
        level = level.with_area(str(number), box(number / 50, 4, number / 50 + 0.01, 6), 2)
    with pytest.raises(OutwitError, match="1,000 areas"):
        level.with_area("more", box(1, 1, 2, 2))
