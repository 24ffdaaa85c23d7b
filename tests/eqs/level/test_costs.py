"""Areas with costs: the ground, and ways over it against worked numbers and a slow twin."""

import itertools
import json
import math
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import shapely
import shapely.affinity
from shapely import box
from slow_costs import KINDS, Scene, SlowCosts, patches, published_scene
from slow_geometry import SlowLevel, awkward_points, lattice_level, rotated_level, tile_level

from outwit.common.errors import OutwitError
from outwit.eqs.level import costs
from outwit.eqs.level.costs import ground, waypoints

BOUNDS = (0, 0, 60, 60)


def both_costs(scene, a, b):
    return scene.router.path(a, b).cost, scene.router.costs(a, np.array([b], float))[0][0]


def assert_near_least(found, least):
    found, least = np.ravel(found), np.ravel(least)
    assert (np.isinf(found) == np.isinf(least)).all()
    ratios = found[np.isfinite(least)] / least[np.isfinite(least)]
    assert ratios.mean() <= 1.01
    assert ratios.max() <= 1.03


def test_a_later_area_lies_on_top_and_holes_show_what_is_under():
    ring = box(10, 10, 30, 30).difference(box(15, 15, 25, 25))
    areas = costs.Ground(BOUNDS, [("mud", box(0, 0, 20, 20)), ("fire", ring), ("far", box(50, -1e9, 1e9, 1e9))])
    points = [(5, 5), (12, 12), (17, 17), (22, 22), (60, 60), (-99, 5)]
    assert areas.areas_at(points).tolist() == [0, 1, 0, areas.plain, 2, areas.plain]
    assert areas.cost([(5, 17), (35, 17), (35, 20)], [2, 10, 7]) == pytest.approx(10 + 50 + 10 + 5 + 50 + 5 + 3)


@pytest.mark.parametrize(("left", "right"), [(3, 5), (5, 3), (0.5, 2)])
@pytest.mark.parametrize("angle", [0, 37])
def test_a_border_counts_as_its_cheaper_side(left, right, angle):
    def turned(shape):
        return shapely.affinity.rotate(shape, angle, origin=(30, 30))

    areas = costs.Ground(BOUNDS, [("left", turned(box(20, 15, 30, 45))), ("right", turned(box(30, 20, 40, 40)))])
    seam, outer = (turned(shapely.LineString([(x, 22), (x, 38)])).coords for x in (30, 20))
    assert areas.cost(seam, [left, right]) == pytest.approx(16 * min(left, right))
    assert areas.cost(outer, [left, right]) == pytest.approx(16 * min(left, 1))
    assert areas.areas_at(seam, [left, right]).tolist() == [int(right < left)] * 2


def test_a_way_bends_at_a_border_by_snells_law():
    # The sines are 4/5 on plain ground and 3/5 at a cost of 4/3.
    scene = Scene([], [(box(0, 30, 60, 60), 4 / 3)])
    route = scene.router.path((10, 21), (31, 42))
    assert np.array(route.points) == pytest.approx(np.array([(10, 21), (22, 30), (31, 42)]), abs=0.05)
    assert (route.cost, route.length) == pytest.approx((35, 30), rel=1e-3)


@pytest.mark.parametrize("size", [0.02, 0.2, 1, 4])
def test_a_way_joins_a_road_at_the_critical_angle_however_short_it_is(size):
    scene = Scene([], [(box(0, 25, 60, 30), 0.6)])
    a, b = (7.1, 30 + size), (7.1 + 10 * size, 30 + size)
    assert both_costs(scene, a, b) == pytest.approx([size * (10 * 0.6 + 2 * 0.8)] * 2, rel=0.005)


def test_a_thin_costly_area_is_crossed_squarely():
    scene = Scene([], [(box(-5, 30, 65, 30.1), 100)])
    assert both_costs(scene, (10.3, 27), (18.3, 33.1)) == pytest.approx([20, 20], rel=0.002)


def test_mud_from_wall_to_wall_cannot_be_passed_along_the_wall():
    scene = Scene([box(0, 0, 60, 28), box(0, 32, 60, 60)], [(box(20, 28, 30, 32), 5)])
    assert both_costs(scene, (10, 28), (40, 28)) == pytest.approx([70, 70], rel=1e-3)


def test_walkers_with_different_costs_share_the_waypoints():
    scene = Scene([], [(box(20, 20, 40, 40), 10)])
    swimmer = costs.Router(scene.waypoints, [1])
    assert swimmer.path((10, 29), (50, 31)).points == ((10, 29), (50, 31))
    assert scene.router.path((10, 29), (50, 29)).points == ((10, 29), (20, 20), (40, 20), (50, 29))


@pytest.mark.parametrize(("kind", "radius"), list(zip(KINDS, itertools.cycle([0, 0.4]))))
def test_ways_are_near_the_least_cost_and_state_their_true_cost(kind, radius):
    rng = np.random.default_rng(5)
    scene = Scene(*kind(rng), radius)
    slow, starts = SlowCosts(scene), scene.open_points(rng, 6)
    targets = np.concatenate([scene.open_points(rng, 20), scene.open_points_near(rng, starts, 2)])
    least = slow.least_costs(starts, targets, spacing=1.0)
    routes = [[scene.router.path(a, b) for b in targets] for a in starts]
    found = np.array([[route.cost if route else math.inf for route in row] for row in routes])
    many, lengths = np.array([scene.router.costs(a, targets) for a in starts]).transpose(1, 0, 2)
    assert_near_least(found, least)
    assert_near_least(many, least)
    assert many == pytest.approx(found, rel=0.025)
    assert np.median(np.abs(lengths / [[route.length for route in row] for row in routes] - 1)) < 0.005
    for route in routes[0] + routes[1]:
        assert route.cost == pytest.approx(slow.cost(route.points), rel=1e-4)
        assert route.cost == pytest.approx(scene.ground.cost(route.points, scene.costs), rel=1e-7)
        assert route.length == pytest.approx(shapely.LineString(route.points).length)


def test_ways_are_near_the_published_least_costs(levels):
    for entry in json.loads((levels / "costs.json").read_text()):
        scene, least = published_scene(entry), [cost for _, _, cost in entry["trips"]]
        for found in zip(*(both_costs(scene, a, b) for a, b, _ in entry["trips"]), strict=True):
            assert_near_least(found, least)
            assert (np.divide(found, least) > 0.98).all()


@pytest.mark.parametrize("make", [tile_level, lattice_level, rotated_level])
@pytest.mark.parametrize("seed", range(4))
def test_at_a_cost_of_one_ways_are_the_shortest_and_slip_through_no_pinch(make, seed):
    rng = np.random.default_rng(seed)
    bounds, walls = make(rng)
    areas = [(box(*corner, *(corner + rng.integers(1, 4, 2))), 1) for corner in rng.integers(0, 6, (3, 2))]
    scene, points = Scene(walls, areas, bounds=bounds), awkward_points(rng, SlowLevel(bounds, walls), 25)
    for a in points[:8]:
        exact = scene.level.path_lengths(a, points)
        routes = [scene.router.path(a, b) for b in points]
        assert [route.cost if route else math.inf for route in routes] == pytest.approx(exact, rel=0.01, abs=1e-8)
        assert scene.router.costs(a, points)[0] == pytest.approx(exact, rel=0.02, abs=1e-8)


def test_a_road_does_not_lead_through_the_point_where_two_walls_meet():
    road = shapely.LineString([(5, 55), (55, 5)]).buffer(2)
    scene = Scene([box(0, 0, 30, 30), box(30, 30, 60, 50)], [(road, 0.1)])
    assert scene.router.path((20, 40), (40, 20)) is None
    assert scene.router.costs((20, 40), np.array([(40.0, 20.0), (30, 30)]))[0] == pytest.approx([math.inf, 2**0.5])


def test_a_level_that_is_cut_into_tiles_keeps_its_shortest_ways():
    rng = np.random.default_rng(0)
    centres = 3 * (np.indices((20, 20)).reshape(2, -1).T + rng.uniform(0.3, 0.7, (400, 2)))
    scene = Scene(shapely.buffer(shapely.points(centres), 0.8, quad_segs=2), [(box(-1, -1, 61, 61), 2)])
    points = scene.open_points(rng, 60)
    exact = 2 * scene.level.path_lengths(points[0], points)
    assert scene.router.costs(points[0], points)[0] == pytest.approx(exact)
    assert [scene.router.path(points[0], b).cost for b in points] == pytest.approx(exact)


def test_a_limit_hides_only_what_costs_more():
    rng = np.random.default_rng(1)
    scene = Scene(*patches(rng))
    points = scene.open_points(rng, 200)
    free = scene.router.costs(points[0], points)[0]
    for limit in (0, 10, 35):
        limited, lengths = scene.router.costs(points[0], points, limit)
        assert limited == pytest.approx(np.where(free <= limit, free, math.inf), rel=1e-3)
        assert (np.isinf(lengths) == np.isinf(limited)).all()


def test_ends_may_be_off_the_space_by_rounding_but_not_in_a_wall():
    scene = Scene([box(20, 20, 40, 40)], [(box(0, 0, 20, 60), 2)])
    a, b = (20 + 1e-9, 30), (-1e-9, 30)
    assert scene.router.path(a, b) == ((a, b), pytest.approx(20), pytest.approx(40))
    assert scene.router.path(a, a) == ((a, a), 0, 0)
    assert scene.router.path((20.001, 30), b) is None
    assert scene.router.path(a, (30, 30)) is None
    assert [len(each) for each in scene.router.costs(a, np.empty((0, 2)))] == [0, 0]


def test_no_room_and_no_areas_are_not_errors():
    assert Scene([], [(box(0, 0, 9, 9), 2)], radius=40).router.path((30, 30), (31, 31)) is None
    assert Scene([box(3, 0, 5, 4)], []).router.path((0, 0), (8, 0)).cost == pytest.approx(12)
    assert Scene([], [(box(900, 900, 909, 909), 0.5)]).router.path((0, 0), (3, 4)).cost == pytest.approx(5)


@pytest.mark.parametrize(("scale", "shift"), [(32, 0), (1e-3, 0), (1e6, 0), (1, 1e5)])
def test_units_and_the_origin_do_not_matter(scale, shift):
    def moved(shape):
        return shapely.transform(shape, lambda xy: xy * scale + shift)

    rng = np.random.default_rng(2)
    walls, areas = patches(rng)
    scene = Scene(walls, areas, 0.4)
    other = Scene(map(moved, walls), [(moved(s), c) for s, c in areas], 0.4 * scale, moved(box(*BOUNDS)).bounds)
    for a, b in scene.open_points(rng, 40).reshape(-1, 2, 2):
        expected = np.multiply(both_costs(scene, a, b), scale)
        assert both_costs(other, a * scale + shift, b * scale + shift) == pytest.approx(expected, rel=0.003)


def test_threads_and_rebuilding_give_the_same_ways():
    scene, again = (Scene(*patches(np.random.default_rng(3))) for _ in range(2))
    trips = scene.open_points(np.random.default_rng(0), 200).reshape(-1, 2, 2).tolist()
    with ThreadPoolExecutor(4) as pool:
        routes = list(pool.map(lambda trip: again.router.path(*trip), trips))
    assert routes == [scene.router.path(*trip) for trip in trips]


@pytest.mark.parametrize("cost", [0, -1, math.nan, math.inf, "2"])
def test_a_bad_cost_names_its_area(cost):
    with pytest.raises(OutwitError, match='cost of the area "area 0"'):
        Scene([], [(box(0, 0, 1, 1), cost)])


@pytest.mark.parametrize("shape", [shapely.LineString([(0, 0), (1, 1)]), shapely.Polygon(), "mud", box(0, 0, 1e13, 1)])
def test_a_bad_shape_names_its_area(shape):
    with pytest.raises(OutwitError, match='area "mud"'):
        costs.Ground(BOUNDS, [("mud", shape)])


def test_an_outline_that_crosses_itself_is_repaired():
    areas = costs.Ground(BOUNDS, [("mud", shapely.Polygon([(0, 0), (10, 10), (10, 0), (0, 10)]))])
    assert areas.areas_at([(1, 5), (9, 5), (5, 1)]).tolist() == [0, 0, areas.plain]


def test_limits_are_refused_with_a_remedy(monkeypatch):
    with pytest.raises(OutwitError, match=r"1,001 areas.*Join"):
        costs.Ground(BOUNDS, [("mud", box(0, 0, 1, 1))] * (ground.MAX_AREAS + 1))
    with pytest.raises(OutwitError, match=r'"lake".*vertices.*Simplify'):
        costs.Ground(BOUNDS, [("lake", shapely.Point(30, 30).buffer(9, quad_segs=ground.MAX_VERTICES // 4 + 1))])
    strips = [box(0, y, 60, y + 0.05) for y in np.arange(300) / 5]
    crossing = [*strips, *(shapely.affinity.rotate(strip, 90, origin=(30, 30)) for strip in strips)]
    with pytest.raises(OutwitError, match=r"cross.*Simplify"):
        costs.Ground(BOUNDS, [("road", strip) for strip in crossing])
    monkeypatch.setattr(waypoints, "MAX_LEGS", 100)
    with pytest.raises(OutwitError, match=r"see each other.*Simplify"):
        Scene(*patches(np.random.default_rng(0)))
