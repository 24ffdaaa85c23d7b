"""Large levels are merged, shrunk and triangulated in another way than small ones, to the same effect."""

import numpy as np
import pytest
import shapely
from slow_geometry import SlowLevel, awkward_points, exact_side, lattice_level, rotated_level, tile_level

from outwit import eqs
from outwit.eqs.level import shapes
from outwit.eqs.level.triangles import triangulate

MAKERS = [tile_level, lattice_level, rotated_level]


@pytest.fixture
def call_all_large(monkeypatch):
    return lambda: monkeypatch.setattr(shapes, "_MOST_VERTICES_AT_ONCE", 0)


def assert_tiles(space):
    triangles = triangulate(space)
    assert all(exact_side(*triangle) > 0 for triangle in triangles.tolist())
    assert set(map(tuple, triangles.reshape(-1, 2))) == set(map(tuple, shapely.get_coordinates(space)))
    assert shapely.area(shapely.polygons(triangles)).sum() == pytest.approx(space.area, rel=1e-9)
    assert shapely.union_all(shapely.polygons(triangles)).symmetric_difference(space).area < 1e-9 * space.area
    return triangles


@pytest.mark.parametrize("make", MAKERS)
def test_triangles_tile_the_open_space_with_its_own_vertices(make, call_all_large):
    call_all_large()
    for seed in range(30):
        bounds, walls = make(np.random.default_rng(seed))
        assert_tiles(shapes.polygons(shapely.box(*bounds).difference(shapely.union_all(walls))))


def test_a_hole_may_touch_the_middle_of_an_edge(call_all_large):
    call_all_large()
    assert len(assert_tiles(shapely.Polygon([(0, 0), (4, 0), (4, 4), (0, 4)], [[(2, 0), (3, 1), (1, 1)]]))) == 6


def test_long_walls_among_small_ones_get_the_triangles_that_geos_finds(call_all_large):
    rng = np.random.default_rng(0)
    specks = shapely.buffer(shapely.points(rng.uniform(1, 99, (150, 2))), 0.3, quad_segs=1)
    fences = shapely.buffer(shapely.linestrings(rng.uniform(1, 99, (3, 2, 2))), 0.1, cap_style="flat")
    space = shapely.box(0, 0, 100, 100).difference(shapely.union_all([*specks, *fences]))
    expected = shapely.length(shapely.polygons(triangulate(space))).sum()
    call_all_large()
    assert shapely.length(shapely.polygons(assert_tiles(space))).sum() == pytest.approx(expected, rel=1e-3)


@pytest.mark.parametrize("make", MAKERS)
@pytest.mark.parametrize("seed", range(3))
def test_paths_match_the_visibility_graph(make, seed, call_all_large):
    call_all_large()
    rng = np.random.default_rng(seed)
    bounds, walls = make(rng)
    level, slow = eqs.Level(bounds, walls), SlowLevel(bounds, walls)
    goals = awkward_points(rng, slow, 12) if make is not rotated_level else rng.random((12, 2)) * 8
    start = slow.space.representative_point().coords[0]
    assert level.path_lengths(start, goals) == pytest.approx(slow.path_lengths(start, goals), abs=1e-6)


@pytest.mark.parametrize("make", MAKERS)
@pytest.mark.parametrize("radius", [0.15, 0.5])
def test_a_body_takes_the_same_ways_as_on_a_small_level(make, radius, call_all_large):
    def lengths():
        for seed in range(10):
            level = eqs.Level(*make(np.random.default_rng(seed)))
            points = np.indices((7, 7)).reshape(2, -1).T + 0.5
            yield level.path_lengths(points[np.argmax(level.clearance(points))], points, radius)

    expected = np.array(list(lengths()))
    call_all_large()
    assert np.array(list(lengths())) == pytest.approx(expected, abs=1e-6)


def test_a_field_of_pillars_takes_a_door():
    cells = np.zeros((100, 100), bool)
    cells[1::4, 1::4] = True
    level = eqs.Level.from_tiles(cells)
    assert shapes.is_large(level.obstacles)
    assert level.path((0.5, 3.5), (99.5, 3.5), 0.4).length == 99
    assert level.path((0, 1.5), (3, 1.5)).length == pytest.approx(1 + 2 * 1.25**0.5)
    assert level.with_obstacle("fence", shapely.box(50, 0, 51, 100)).path((0.5, 3.5), (99.5, 3.5), 0.4) is None
