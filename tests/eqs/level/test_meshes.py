import copy
import itertools
import math
import pickle

import numpy as np
import pytest
import shapely
from mesh_scenes import STOREY, box, building, extruded, hills, level_of, turned
from mesh_walking import WALKER, walk

from outwit import bt, eqs
from outwit.common.errors import OutwitError

UP = np.array([0, 0, 1.0])
FLOOR = box(0, 0, -1, 12, 8, 0)
GROUND_FLOOR, UPSTAIRS = (12.0, 12.0, 0.0), (12.0, 12.0, STOREY)


@pytest.fixture(scope="module")
def house():
    return level_of(building(2, 2))


@pytest.fixture(scope="module")
def halls():
    """Two storeys that nothing joins, each with a wall that has a gap at either end."""
    walls = [box(5.5, 2, z, 6.5, 6, z + 2.8) for z in (0, 3)]
    return level_of(np.concatenate([FLOOR, box(0, 0, 2.8, 12, 8, 3), *walls]))


def ramp(x0, x1, y0, y1, z0, z1):
    a, b, c, d = (x0, y0, z0), (x1, y0, z1), (x1, y1, z1), (x0, y1, z0)
    return np.array([(a, b, c), (a, c, d)], float)


def crosses_any(triangles, start, end):
    """The slow twin of the tree: solve for the crossing with each triangle."""
    corner = triangles[:, 0]
    ways = np.broadcast_to(start - end, corner.shape)
    frames = np.stack([triangles[:, 1] - corner, triangles[:, 2] - corner, ways], axis=2)
    u, v, share = np.linalg.solve(frames, (start - corner)[:, :, None])[:, :, 0].T
    return bool(((u >= 0) & (v >= 0) & (u + v <= 1) & (share > 0) & (share < 1)).any())


def test_rays_agree_with_trying_every_triangle():
    rng = np.random.default_rng(1)
    triangles = np.concatenate([FLOOR, rng.uniform(0, 8, (300, 1, 3)) + rng.normal(0, 0.5, (300, 3, 3))])
    starts, ends = rng.uniform(-1, 9, (2, 300, 3))
    expected = [not crosses_any(triangles, a, b) for a, b in zip(starts, ends, strict=True)]
    assert 50 < sum(expected) < 250
    assert level_of(triangles, cell=0.5).sees(starts, ends).tolist() == expected


def test_a_ray_may_graze_the_floor_but_not_slip_between_triangles(halls):
    assert halls.sees((1, 1, 0), (11, 1, 0))
    assert not halls.sees((6, 4, 5), (6, 4, -2))
    assert not halls.sees((3, 2, 1), (3, 2, 4))


def test_the_engine_sees_between_eyes_and_a_crouching_body_is_hidden_by_a_low_wall():
    level, a, b = level_of(np.concatenate([FLOOR, box(5, 0, 0, 6, 8, 1.2)])), (1.0, 4.0, 0.0), (11.0, 4.0, 0.0)
    assert level.sight.clear_line(a, b)
    assert not level.sight.at_height(1.0).clear_line(a, b)
    assert [level.sees(a, b, height) for height in (None, 1.1, 1.3)] == [False, False, True]


@pytest.mark.parametrize(
    ("between", "is_open"),
    [
        (box(5, 0, 0, 7, 8, 0.4), True),
        (box(5, 0, 0, 7, 8, 0.6), False),
        (box(5, 0, 2.1, 7, 8, 3), True),
        (box(5, 0, 1.9, 7, 8, 3), False),
        (np.concatenate([ramp(4, 6, 0, 8, 0, 1.5), ramp(6, 8, 0, 8, 1.5, 0)]), True),
        (np.concatenate([ramp(4, 6, 0, 8, 0, 2.5), ramp(6, 8, 0, 8, 2.5, 0)]), False),
        (np.concatenate([box(5, 0, 0, 7, 3.5, 3), box(5, 4.5, 0, 7, 8, 3)]), True),
        (np.concatenate([box(5, 0, 0, 7, 3.7, 3), box(5, 4.3, 0, 7, 8, 3)]), False),
    ],
    ids=["step", "ledge", "lintel", "low beam", "ramp", "cliff", "doorway", "slit"],
)
def test_the_bake_obeys_the_bodys_step_height_slope_and_radius(between, is_open):
    level = level_of(np.concatenate([FLOOR, between]), climb=0.5)
    assert (level.path((1, 4, 0), (11, 4, 0), 0.4) is not None) == is_open


@pytest.mark.parametrize("angle", [0, 0.5, math.pi / 2])
@pytest.mark.parametrize(("gap", "is_open"), [(0.2, True), (0.6, False)])
def test_a_body_steps_over_the_cracks_of_a_plank_bridge_but_not_over_a_missing_plank(gap, is_open, angle):
    planks = [box(x + gap, 1, -0.1, x + 0.8, 3, 0) for x in (2, 2.8, 3.6)]
    level = level_of(turned(np.concatenate([box(0, 0, -1, 2, 4, 0), *planks, box(4.4, 0, -1, 7, 4, 0)]), angle))
    path = level.path(*turned(np.array([(1, 2, 0), (6, 2, 0)]), angle), 0.4)
    assert (path is not None) == is_open
    assert not is_open or walk(level, path.points, stride=0.05)[:, 2] == pytest.approx(0, abs=0.01)


@pytest.mark.parametrize(("tread", "is_open"), [(0.3, True), (0.1, False)])
def test_steep_stairs_are_a_way_up_but_the_ledges_of_a_wall_are_not(tread, is_open):
    steps = [box(5 + k * tread, 0, 0, 12, 8, 0.4 * (k + 1)) for k in range(4)]
    level = level_of(np.concatenate([FLOOR, *steps]), climb=0.4, slope=30)
    assert (level.path((1, 4, 0), (11, 4, 1.6), 0.4) is not None) == is_open


def test_a_body_takes_the_stairs_to_the_room_above_and_stays_on_the_floor(house):
    path = house.path(GROUND_FLOOR, UPSTAIRS, 0.4)
    places = walk(house, path.points)
    assert places[-1] == pytest.approx(UPSTAIRS, abs=1e-3)
    assert not house.sees(places + UP / 100, places - UP / 100).any()
    assert house.sees(places[:-1] + UP, places[1:] + UP).all()
    assert path.length == pytest.approx(sum(itertools.starmap(math.dist, itertools.pairwise(path.points))))
    assert house.path_lengths(GROUND_FLOOR, [UPSTAIRS, (12, 12, 9)], 0.4) == pytest.approx([path.length, math.inf])
    assert house.path_lengths(GROUND_FLOOR, [UPSTAIRS], 0.4, limit=path.length - 0.1) == [math.inf]
    assert not house.navigator.can_walk(np.array([GROUND_FLOOR]), np.array([UPSTAIRS]), WALKER)[0]


def test_either_up_axis_either_winding_and_any_unit_give_the_same_way(house):
    length, triangles = house.path(GROUND_FLOOR, UPSTAIRS, 0.4).length, building(2, 2)
    untidy = np.concatenate([triangles, triangles[:50], triangles[:50, [0, 1, 1]]])
    other = level_of(64 * untidy[:, :, [0, 2, 1]] + 64_000, up="y", height=128)
    a, b = 64 * np.array([GROUND_FLOOR, UPSTAIRS])[:, [0, 2, 1]] + 64_000
    assert other.path(a, b, 64 * 0.4).length == pytest.approx(64 * length, rel=0.005)


def test_the_surface_has_every_floor_over_a_point_and_none_inside_a_pillar():
    level = level_of(np.concatenate([FLOOR, box(0, 0, 2.8, 5, 8, 3), box(8, 3, -0.5, 10, 5, 4)]))
    rows, places = level.navigator.surface_at(np.array([[2.0, 2, 9], [9, 4, 9], [20, 2, 0]]), WALKER)
    assert sorted(zip(rows.tolist(), places[:, 2].tolist(), strict=True)) == [(0, 0), (0, 3), (1, 4)]
    settled = level.navigator.settle(np.array([[2.0, 2, 1.2], [2, 2, 2.9], [2, 2, 9]]), WALKER)
    np.testing.assert_array_equal(settled[:, 2], [0, 3, np.nan])


def test_the_back_of_a_ceiling_is_no_ground_but_a_floor_that_faces_down_is():
    floor, ceiling = ramp(0, 9, 0, 9, 0, 0), ramp(0, 5, 0, 5, 3, 3)[:, ::-1]
    for triangles, expected in ([floor, ceiling], [0]), ([floor[:, ::-1], ceiling], [0, 3]):
        places = level_of(np.concatenate(triangles)).navigator.surface_at(np.ones((1, 3)), WALKER)[1]
        assert sorted(places[:, 2]) == expected


def test_a_body_slides_along_a_wall_and_never_leaves_the_surface(halls):
    slid = halls.navigator.slide(np.array([[4.5, 3, 3]]), np.array([[6.5, 4, 3]]), WALKER)[0]
    assert slid == pytest.approx((5.1, 4, 3), abs=0.13)
    rng, places = np.random.default_rng(0), np.tile([2.0, 2, 3], (200, 1))
    for _ in range(30):
        places = halls.navigator.slide(places, places + rng.normal(0, 2, places.shape), WALKER)
    assert (places[:, 2] == 3).all()
    assert halls.clearance(places).min() > 0.25


def test_a_body_that_slides_past_a_corner_heads_for_its_goal_again(halls):
    slid = halls.navigator.slide(np.array([[4.9, 2.2, 3]]), np.array([[7.0, 1.0, 3]]), WALKER)[0]
    assert slid == pytest.approx((7, 1, 3))


def test_clearance_cover_and_the_nearest_places_are_those_of_the_own_floor(halls):
    assert halls.clearance([(4, 4, 3), (6, 4, 3)]) == pytest.approx([1.5, 0], abs=0.05)
    assert halls.nearest_open((5.6, 4, 3), 0.4) == pytest.approx((5.1, 4, 3), abs=0.1)
    cover = halls.navigator.cover_points(np.array([[6.0, 4, 0]]), 2.9, 1.0, 0.5)
    assert len(cover) == 10
    assert shapely.distance(shapely.box(5.5, 2, 6.5, 6), shapely.points(cover)) == pytest.approx(0.5, abs=0.1)
    assert halls.path((1, 1, 0), (9, 4, 3), 0.4, partial=True).points[-1] == pytest.approx((9, 4, 0))


def test_a_flat_level_extruded_has_the_same_sight_and_nearly_the_same_paths():
    rng = np.random.default_rng(3)
    centres = np.reshape(np.indices((4, 4)).T, (-1, 2)) * 7 + rng.uniform(4, 5.5, (16, 2))
    walls = [shapely.affinity.rotate(shapely.box(x - 2, y - 0.6, x + 2, y + 0.6), 40 * x) for x, y in centres]
    flat = eqs.Level((0, 0, 30, 30), walls)
    mesh, points = level_of(extruded(flat)), rng.uniform(0, 30, (400, 2))
    points = points[flat.clearance(points) > 0.6]
    lifted = np.insert(points, 2, 0, axis=1)
    assert mesh.sight.clear_lines(lifted, lifted[::-1]).tolist() == flat.sees(points, points[::-1]).tolist()
    for radius, row in itertools.product((0, 0.5), range(5)):
        expected = flat.path_lengths(points[row], points, radius)
        assert mesh.path_lengths(lifted[row], lifted, radius) == pytest.approx(expected, rel=0.03)


@pytest.mark.parametrize(
    "triangles", [hills(30, seed=2), turned(building(2, 3, crates=4), 0.5)], ids=["hills", "house"]
)
def test_every_path_that_is_found_can_be_walked(triangles):
    level, rng = level_of(triangles), np.random.default_rng(0)
    points = np.insert(rng.uniform(level.bounds[:2], level.bounds[2:], (24, 2)), 2, 0, axis=1)
    places = [level.nearest_open(each, 0.4) for each in level.navigator.surface_at(points, WALKER)[1]]
    paths = [path for a, b in itertools.pairwise(places[:14]) if (path := level.path(a, b, 0.4))]
    assert len(paths) > 8
    for path in paths:
        walked = walk(level, path.points, 1.0)
        assert walked[-1] == pytest.approx(path.points[-1], abs=1e-3)
        assert not level.sees(walked + UP / 100, walked - UP / 100).any()


def test_an_obstacle_blocks_only_its_own_floor(halls):
    level = halls.with_obstacle("a", shapely.box(5, 0, 7, 2.5), floor=3).with_obstacle(
        "b", shapely.box(5, 5.5, 7, 8), floor=3
    )
    assert [level.path((1, 1, z), (11, 1, z), 0.4) is None for z in (0, 3)] == [False, True]
    assert [level.sees((1, 1, z), (11, 1, z), 1.5) for z in (0, 3)] == [True, False]
    assert level.without_obstacle("b").path((1, 1, 3), (11, 1, 3), 0.4).length > 14
    with pytest.raises(OutwitError, match="needs a floor"):
        halls.with_obstacle("a", shapely.box(5, 0, 7, 2))


def test_a_surface_is_cut_alike_whatever_was_cut_from_it_before():
    def with_crates(level, places):
        for x, y in places.tolist():
            level = level.with_obstacle(f"crate {x}", shapely.box(x, y, x + 0.7, y + 0.7), floor=0)
        return level

    places, goals = np.random.default_rng(0).uniform(2, (10, 7), (2, 12, 2))
    used, fresh = level_of(FLOOR), level_of(FLOOR)
    with_crates(used, places).prepare(0.3)
    used, fresh = (with_crates(each, places[::2]) for each in (used, fresh))
    lengths = [each.path_lengths((1, 1, 0), np.insert(goals, 2, 0, axis=1), 0.3).tolist() for each in (used, fresh)]
    assert lengths[0] == lengths[1]
    flat = eqs.Level((0, 0, 12, 8), [shapely.box(x, y, x + 0.7, y + 0.7) for x, y in places[::2]])
    is_clear = [flat.clearance(goal) > 0.45 for goal in goals]
    assert np.array(lengths[0])[is_clear] == pytest.approx(flat.path_lengths((1, 1), goals[is_clear], 0.3), rel=0.02)


def test_a_locked_door_needs_its_key_and_stops_bodies_until_it_is_open(halls):
    level, a, b = halls.with_door("gate", shapely.box(5.9, 0, 6.1, 2), "brass", floor=3), (1, 1, 3), (11, 1, 3)
    assert level.path(a, b, 0.4).length > 14
    path = level.path(a, b, 0.4, keys=["brass"])
    assert (path.length, path.doors) == (10, ("gate",))
    assert path.points[path.legs[0].start] == pytest.approx((5.48, 1, 3))
    assert level.path((1, 1, 0), (11, 1, 0), 0.4).doors == ()
    assert walk(level, [a, b], 5)[-1] == pytest.approx((5.5, 1, 3), abs=1e-3)
    assert walk(level.with_door_open("gate"), [a, b], 5)[-1] == pytest.approx(b)


def test_areas_cost_slow_and_forbid(halls):
    a, b, mud = (1, 1, 0), (11, 1, 0), shapely.box(5, 0, 7, 2)
    level = halls.with_area("mud", mud, cost=2, speed=0.5, floor=0)
    assert level.path_costs(a, [b], 0.4) == pytest.approx([12])
    assert level.path_costs((1, 1, 3), [(11, 1, 3)], 0.4) == pytest.approx([10])
    assert level.navigator.speeds(np.array([[6.0, 1, 0], [6, 1, 3]])).tolist() == [0.5, 1]
    for cost in (9, math.inf):
        assert 14 < level.path(a, b, 0.4, {"mud": cost}).cost < 17
    bridged = halls.with_area("lava", mud, math.inf, floor=0).with_area("bridge", mud.buffer(1), floor=0)
    assert bridged.path(a, b, 0.4).length == 10


def test_an_agent_opens_a_door_and_climbs_a_ladder_and_a_save_goes_on_alike(halls, tmp_path):
    level = halls.with_link("ladder", (11, 1, 0), (11, 1, 3), seconds=1)
    level = level.with_door("gate", shapely.box(5.9, 0, 6.1, 2), seconds=0.5, floor=0)
    assert level.path((1, 1, 0), (1, 1, 3), 0.4).links == ("ladder",)

    def climber():
        return bt.Sequence("climb", True, [bt.MoveTo((1, 1, 3)), bt.Wait(99)])

    world = bt.World(level)
    world.spawn(climber, (1, 1, 0), name="guard", speed=4, radius=0.4)
    for _ in range(25):
        world.step(0.1)
    world.save(tmp_path / "game.json")
    loaded = bt.World.load(tmp_path / "game.json", level, {"climber": climber})
    for each in [world, loaded] * 60:
        each.step(0.1)
    assert loaded.level.doors["gate"].is_open
    assert loaded.agents[0].position == world.agents[0].position == pytest.approx((1, 1, 3), abs=0.1)
    with pytest.warns(UserWarning, match="walls have changed"):
        bt.World.load(tmp_path / "game.json", level_of(FLOOR), {"climber": climber})


def test_a_level_can_go_to_another_process(halls):
    level = halls.with_link("ladder", (11, 1, 0), (11, 1, 3))
    assert copy.deepcopy(level) is level
    assert pickle.loads(pickle.dumps(level)).path((1, 1, 0), (1, 7, 3), 0.4) == level.path((1, 1, 0), (1, 7, 3), 0.4)


def test_a_navigation_mesh_is_used_as_it_is():
    corner = np.concatenate([ramp(0, 2, 0, 2, 0, 0), ramp(2, 10, 0, 2, 0, 0), ramp(0, 2, 2, 8, 0, 0)[:, ::-1]])
    level = level_of(FLOOR, navmesh=(corner.reshape(-1, 3), np.arange(18).reshape(-1, 3)))
    assert level.path((9, 1, 0), (1, 7, 0), 0.4).points == ((9, 1, 0), (2, 2, 0), (1, 7, 0))


@pytest.mark.parametrize(
    ("triangles", "settings", "message"),
    [
        (np.empty((0, 3, 3)), {}, "no triangles"),
        (np.zeros((4, 3, 3)), {}, "no triangles with an area"),
        (FLOOR * (1, np.nan, 1), {}, "NaN"),
        (ramp(0, 9, 0, 9, 0, 0), {"up": "y"}, "the up axis and the scale"),
        (FLOOR / 1000, {}, "the up axis and the scale"),
        (FLOOR * 1000, {}, "past the limit"),
        (FLOOR, {"up": "x"}, "up"),
        (FLOOR, {"climb": 2}, "less than the height"),
        (FLOOR, {"slope": 90}, "degrees"),
        (FLOOR, {"navmesh": "ground"}, "vertices, faces"),
    ],
)
def test_bad_triangles_and_settings_are_refused(triangles, settings, message):
    with pytest.raises(OutwitError, match=message):
        level_of(triangles, **settings)
