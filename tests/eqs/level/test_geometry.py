import math

import numpy as np
import pytest
import shapely
from numba import njit
from slow_geometry import (
    SlowLevel,
    awkward_points,
    exact_side,
    lattice_level,
    pillar_field,
    rotated_level,
    tile_level,
)

from outwit import eqs
from outwit.common import OutwitError
from outwit.eqs.level import shapes
from outwit.eqs.level.kernels.predicates import side
from outwit.eqs.level.triangles import triangulate

KINDS = pytest.mark.parametrize("make", [tile_level, lattice_level, rotated_level])


def test_side_is_exact_for_points_a_rounding_error_from_the_line():
    compiled = njit(lambda a, b, p: side(a[0], a[1], b[0], b[1], p[0], p[1]))
    rng = np.random.default_rng(0)
    for _ in range(3000):
        a, b = rng.normal(size=(2, 2)) * 10.0 ** rng.integers(-3, 6, (2, 1))
        p = a + (b - a) * rng.choice([0, 0.5, 1, 2, rng.random()])
        assert np.sign(compiled(a, b, p)) == exact_side(a, b, p)
    # Whole numbers, whose products differ by less than a rounding.
    for big, off in rng.integers([2**28, -1], [2**40, 2], (100, 2)).tolist():
        a, b, p = np.array([(3, 5), (big + 3, big + 5 + off), (big + 3 - off, big + 5)], float)
        assert np.sign(compiled(a, b, p)) == exact_side(a, b, p)


@KINDS
@pytest.mark.parametrize("seed", range(12))
def test_sight_matches_shapely_and_is_symmetric(make, seed):
    rng = np.random.default_rng(seed)
    bounds, obstacles = make(rng)
    level, slow = eqs.Level(bounds, obstacles), SlowLevel(bounds, obstacles)
    a, b = awkward_points(rng, slow, 400), awkward_points(rng, slow, 400)
    expected = [slow.sees(p, q) for p, q in zip(a, b, strict=True)]
    assert level.sees(a, b).tolist() == expected
    assert level.sees(b, a).tolist() == expected
    assert [level.sees(tuple(p), tuple(q)) for p, q in zip(a.tolist(), b.tolist(), strict=True)] == expected
    assert level.sees(a[0], b).tolist() == [slow.sees(a[0], q) for q in b]


@KINDS
@pytest.mark.parametrize("seed", range(12))
def test_paths_match_a_visibility_graph(make, seed):
    rng = np.random.default_rng(seed)
    bounds, obstacles = make(rng)
    level, slow = eqs.Level(bounds, obstacles), SlowLevel(bounds, obstacles)
    points = awkward_points(rng, slow, 40)
    start = points[level.sees(points, points)][0]
    expected = slow.path_lengths(start, points)
    assert level.path_lengths(start, points) == pytest.approx(expected, abs=1e-6)
    for goal, length in zip(points, expected, strict=True):
        path = level.path(start, goal)
        assert (path.length if path else math.inf) == pytest.approx(length, abs=1e-6)
        if path:
            assert (path.points[0], path.points[-1]) == (tuple(start), tuple(goal))
            assert shapely.LineString(path.points).length == pytest.approx(path.length)
            assert all(map(slow.sees, path.points[:-1], path.points[1:]))


@KINDS
@pytest.mark.parametrize("seed", range(6))
def test_paths_with_a_radius_keep_clear_and_are_nearly_shortest(make, seed):
    rng = np.random.default_rng(seed)
    bounds, obstacles = make(rng)
    level, space, radius = eqs.Level(bounds, obstacles), SlowLevel(bounds, obstacles).space, 0.2
    points = rng.random((40, 2)) * 7
    start = points[level.clearance(points) > 1.5 * radius][0]
    tight, loose = (
        eqs.Level(bounds, [shapely.box(*bounds).difference(space.buffer(-r))]).path_lengths(start, points)
        for r in (0.999 * radius, 1.45 * radius)
    )
    lengths = level.path_lengths(start, points, radius)
    assert (tight <= lengths + 1e-6).all()
    assert (lengths <= loose + 1e-6).all()
    for goal in points[np.isfinite(lengths)]:
        line = shapely.LineString(level.path(start, goal, radius).points)
        assert line.distance(space.boundary) >= radius - 1e-8


@KINDS
def test_clearance_and_the_nearest_open_point_match_shapely(make):
    rng = np.random.default_rng(3)
    bounds, obstacles = make(rng)
    level, space = eqs.Level(bounds, obstacles), SlowLevel(bounds, obstacles).space
    points = rng.uniform(-2, 10, (300, 2))
    marks = shapely.points(points)
    expected = np.where(shapely.covers(space, marks), shapely.distance(space.boundary, marks), 0)
    assert level.clearance(points) == pytest.approx(expected)
    nearest = [level.nearest_open(point) for point in points]
    assert np.hypot(*(nearest - points).T) == pytest.approx(shapely.distance(space, marks), abs=1e-9)
    assert level.sees(nearest, nearest).all()


def test_a_line_may_graze_a_box_but_not_take_its_diagonal():
    level = eqs.Level((0, 0, 10, 10), [shapely.box(4, 4, 6, 6)])
    assert level.sees((0, 4), (10, 4)) is True
    assert level.sees((3, 5), (5, 3)) is True
    assert level.sees((0, 0), (10, 10)) is False
    assert level.sees((4, 4), (6, 6)) is False
    assert level.sees((5, 5), (5, 5)) is False


def test_nothing_slips_between_walls_that_meet_at_a_point():
    level = eqs.Level((0, 0, 4, 4), [shapely.box(1, 1, 2, 2), shapely.box(2, 2, 3, 3)])
    assert not level.sees((1, 3), (3, 1))
    assert level.path((1, 3), (3, 1)).length == pytest.approx(4)


def test_a_corridor_exactly_as_wide_as_the_agent_is_open():
    level = eqs.Level.from_tiles(["...#...", ".......", "...#..."], size=32)
    assert level.path((16, 48), (208, 48), radius=16).length == pytest.approx(192)
    assert level.path((32, 32), (192, 64), radius=16) is not None
    assert level.path((32, 48), (192, 48), radius=16.01) is None


def test_a_body_that_fits_beside_a_corner_can_start_and_end_there():
    level = eqs.Level((0, 0, 10, 10), [shapely.box(0, 0, 5, 5)])
    beside = (5 + 1.001 * math.cos(0.39), 5 + 1.001 * math.sin(0.39))
    assert level.path(beside, (8, 8), radius=1).points[0] == beside
    assert level.path((8, 8), beside, radius=1).points[-1] == beside
    assert level.path((5.99, 3), (8, 8), radius=1) is None


def test_a_limit_cuts_off_longer_paths_only():
    level, points = pillar_field(), np.random.default_rng(0).uniform(0, 40, (3000, 2))
    full = level.path_lengths((20, 20), points)
    assert level.path_lengths((20, 20), points, limit=12).tolist() == np.where(full <= 12, full, np.inf).tolist()


def test_every_small_tile_map_triangulates():
    rng = np.random.default_rng(0)
    for _ in range(1500):
        blocked = rng.random((9, 9)) < 0.3
        space = shapely.box(0, 0, 9, 9).difference(shapes.from_cells(blocked))
        assert shapely.area(shapely.polygons(triangulate(space))).sum() == pytest.approx((~blocked).sum())


def test_a_level_that_is_all_wall_answers_no():
    level = eqs.Level((0, 0, 2, 2), [shapely.box(-1, -1, 3, 3)])
    assert level.obstacles.area == 16
    assert not level.sees((1, 1), (1, 1.5))
    assert level.path((1, 1), (1, 1.5)) is None
    assert level.nearest_open((1, 1)) is None


def test_crossed_and_overlapping_polygons_are_repaired():
    bow_tie = shapely.Polygon([(0, 0), (2, 2), (2, 0), (0, 2)])
    level = eqs.Level((0, 0, 9, 9), [bow_tie, shapely.box(4, 4, 6, 6), shapely.box(5, 5, 7, 7)])
    assert level.obstacles.is_valid
    assert level.obstacles.area == pytest.approx(2 + 7)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: eqs.Level((0, 0, 0, 5)), "x0 < x1"),
        (lambda: eqs.Level((0, 0, 5, 5), [(1, 2, 3, 4)]), "shapely geometry"),
        (lambda: eqs.Level((0, 0, 5, 5), [shapely.LineString([(0, 0), (1, 1)])]), "buffer"),
        (lambda: eqs.Level((0, 0, 5, 5)).sees((math.nan, 0.0), (1.0, 1.0)), "finite"),
        (lambda: eqs.Level((0, 0, 5, 5)).sees(np.ones((3, 2)), np.ones((4, 2))), "pair up"),
        (lambda: eqs.Level((0, 0, 5, 5)).path((1, 1), (2, 2), radius=-1), "radius"),
    ],
)
def test_bad_geometry_is_refused_with_its_cause(call, message):
    with pytest.raises(OutwitError, match=message):
        call()
