"""The mesh that paths search: its polygons, its pockets and parts, and what obstacles and floods do to them."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import shapely
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from slow_geometry import exact_side, pillar_field, rotated_level

from outwit import eqs
from outwit.eqs.level import floods, paths
from outwit.eqs.level.kernels.halfedges import CORNER, PART, REMOVED, TWIN, WALL, following
from outwit.eqs.level.kernels.merging import AFTER, POCKET, POLYGON


def caves(seed=0, size=28):
    """With several parts, many pockets, and sealed rooms."""
    return eqs.Level.from_tiles(np.random.default_rng(seed).random((size, size)) < 0.22)


def colonnade():
    """Most trips here have several shortest paths."""
    return eqs.Level.from_tiles(["." * 25, ".#" * 12 + "."] * 12 + ["." * 25])


def with_boxes(level, seed):
    rng = np.random.default_rng(seed)
    for index, (x, y) in enumerate(rng.integers(0, level.bounds[2] - 2, (4, 2))):
        width, height = rng.permutation([1, level.bounds[2] // 2])
        level = level.with_obstacle(str(index), shapely.box(x, y, x + width, y + height))
    return level


def arrays_of(level, radius=0.0):
    (xy, links, *_), _, regions = level.navigator.pathfinder(radius).mesh
    return xy, links, regions


def groups(count, a, b):
    return connected_components(coo_array((np.ones(len(a)), (a, b)), (count, count)), directed=False)[1]


def are_alike(ours, theirs):
    """Whether two labellings make the same groups."""
    return len(set(ours)) == len(set(theirs)) == len(set(zip(ours, theirs, strict=True)))


LEVELS = {
    "caves": caves,
    "cut caves": lambda: with_boxes(caves(1), 1),
    "cut pillars": lambda: with_boxes(pillar_field(), 2),
    "cut planks": lambda: with_boxes(eqs.Level(*rotated_level(np.random.default_rng(0))), 3),
}


@pytest.fixture(params=LEVELS, scope="module")
def arrays(request):
    return arrays_of(LEVELS[request.param]())


def test_each_polygon_is_the_convex_union_of_its_triangles(arrays):
    xy, links, _ = arrays
    polygons = np.where(links[::3, PART] == REMOVED, -1, links[::3, POLYGON])
    areas = shapely.area(shapely.polygons(xy.reshape(-1, 3, 2)))
    for polygon in set(polygons) - {-1}:
        ring = [polygon]
        while links[ring[-1], AFTER] != polygon:
            ring.append(links[ring[-1], AFTER])
        assert all(exact_side(*xy[[ring[k - 2], ring[k - 1], ring[k]]]) >= 0 for k in range(len(ring)))
        assert shapely.Polygon(xy[ring]).area == pytest.approx(areas[polygons == polygon].sum())
    assert len(set(polygons)) < 0.7 * (polygons >= 0).sum()


def test_regions_are_the_connected_triangles(arrays):
    _, links, regions = arrays
    live = links[:, PART] != REMOVED
    inner = np.flatnonzero(live & (links[:, TWIN] != WALL))
    expected = groups(len(links) // 3, inner // 3, links[inner, TWIN] // 3)
    assert are_alike(regions[links[live, PART]], expected.repeat(3)[live])


def test_corners_are_the_fans_of_more_than_half_a_turn(arrays):
    xy, links, _ = arrays
    live = np.flatnonzero(links[:, PART] != REMOVED)
    inner = live[links[live, TWIN] != WALL]
    fans = groups(len(links), inner, following(links[inner, TWIN]))[live]
    points = xy.view(complex)[:, 0]
    angles = np.angle((points[following(following(live))] - points[live]) / (points[following(live)] - points[live]))
    turns = np.bincount(fans, np.abs(angles))[fans] / (2 * np.pi)
    is_corner, is_plain = links[live, CORNER] >= 0, (abs(turns - 0.5) > 1e-9) & (turns < 1 - 1e-9)
    assert (is_corner == (turns > 0.5))[is_plain].all()
    assert are_alike(links[live[is_corner], CORNER], fans[is_corner])


def test_the_mouth_of_a_pocket_is_the_only_way_in():
    _, links, _ = arrays_of(with_boxes(caves(1), 1))
    live = links[:, PART] != REMOVED
    mouths, inner = np.flatnonzero(live & (links[:, POCKET] >= 0)), np.flatnonzero(live & (links[:, TWIN] != WALL))
    assert len(mouths) > 20
    for mouth in mouths:
        others = inner[(inner != mouth) & (inner != links[mouth, TWIN])]
        apart = groups(len(links) // 3, others // 3, links[others, TWIN] // 3)
        assert apart[mouth // 3] != apart[links[mouth, POCKET] // 3]


def test_arrays_that_are_used_again_keep_no_trace_of_earlier_obstacles():
    level, box = caves(), shapely.box(3, 9, 20, 10)
    level.prepare(0)
    kept = level.with_obstacle("kept", box)
    expected = [each.copy() for each in arrays_of(kept)]
    for seed in range(3):
        with_boxes(level, seed)
        assert all(map(np.array_equal, arrays_of(level.with_obstacle("again", box)), expected))
    assert all(map(np.array_equal, arrays_of(kept), expected))


@pytest.mark.parametrize(("make", "radius"), [(colonnade, 0), (colonnade, 0.25), (caves, 0), (pillar_field, 0.4)])
def test_paths_to_a_popular_goal_take_fewer_steps_and_are_those_of_a_search_alone(make, radius, monkeypatch):
    level = make()
    goal, size = level.nearest_open((2.5, 4.5), 0.45), int(level.bounds[2])
    starts = np.random.default_rng(0).integers(0, 2 * size, (150, 2)) / 2
    scratch = level.navigator.pathfinder(radius)._workspace.scratch

    def ask(worth_sharing):
        monkeypatch.setattr(paths, "WORTH_SHARING", worth_sharing)
        return zip(*[(level.path(start, goal, radius), scratch.steps[0]) for start in starts], strict=True)

    (alone, steps_alone), (shared, steps_shared) = ask(np.inf), ask(0)
    assert shared == alone
    assert sum(steps_shared[75:]) < 0.8 * sum(steps_alone[75:])


def test_floods_that_make_way_for_each_other_change_no_path(monkeypatch):
    level, rng = colonnade(), np.random.default_rng(0)
    trips = [(start, (2 * rng.integers(4) + 0.5, 0.5)) for start in rng.integers(0, 50, (120, 2)) / 2]
    monkeypatch.setattr(paths, "WORTH_SHARING", np.inf)
    alone = [level.path(*trip) for trip in trips]
    monkeypatch.setattr(paths, "WORTH_SHARING", 0)
    monkeypatch.setattr(floods, "_MOST_FLOODS", 2)
    assert [level.path(*trip) for trip in trips] == alone


def test_threads_that_search_one_level_at_once_get_the_answers_of_one():
    level, points = pillar_field(), np.random.default_rng(0).uniform(0, 40, (200, 2))

    def ask(start):
        return level.path_lengths(start, points, 0.4, 25).tolist(), level.path(start, points[0], 0.4)

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(ask, points[:100])) == list(map(ask, points[:100]))
