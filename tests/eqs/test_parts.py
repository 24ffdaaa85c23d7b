"""Each generator and measure, on numbers that can be checked by hand."""

import math
from types import SimpleNamespace

import numpy as np
import pytest
import shapely

from outwit import eqs

MARKERS = [
    eqs.Marker("well", (1, 1), tags={"water"}, properties={"depth": 3, "colour": "blue"}),
    eqs.Marker("yard", (8, 2), layer="zones", shape=shapely.box(7, 0, 10, 4)),
]
# A wall from the bottom edge up to y = 6, and a sealed cell in the top right corner.
WALLS = [shapely.box(4, 0, 6, 6), shapely.box(8, 8, 10, 10).difference(shapely.box(8.5, 8.5, 10, 10))]
LEVEL = eqs.Level((0, 0, 10, 10), WALLS, MARKERS)
ME = SimpleNamespace(position=(1, 2), heading=math.pi / 2, tags={"orc"})


def items(generator, radius=0, level=LEVEL, **contexts):
    return eqs.Query(generator).run(level, {"self": ME, **contexts}, radius=radius).items


def values(measure, points):
    result = eqs.Query(eqs.Points(points), measure.prefer_high()).run(LEVEL, {"self": ME})
    return [option.terms[0].value for option in result.explain().options]


def test_a_grid_is_square_and_row_by_row():
    assert len(items(eqs.Grid(around="self", radius=10, spacing=1))) == 21 * 21
    assert len(items(eqs.Grid(radius=0.3, spacing=0.1))) == 7 * 7
    assert items(eqs.Grid(radius=1, spacing=1))[:4] == [(0, 1), (1, 1), (2, 1), (0, 2)]
    assert items(eqs.Grid([(0, 0), (5, 5)], radius=0, spacing=1)) == [(0, 0), (5, 5)]


def test_a_reachable_grid_leaves_out_walls_sealed_rooms_and_long_ways():
    found = items(eqs.ReachableGrid(radius=8, spacing=1))
    assert ((7, 2) in found, (5, 2) in found, (9, 9) in found, (-1, 2) in found) == (
        True,
        False,
        False,
        False,
    )
    assert (7, 2) not in items(eqs.ReachableGrid(radius=8, spacing=1, max_path=8))
    assert (4, 2) not in items(eqs.ReachableGrid(radius=8, spacing=1), radius=0.5)


def test_rings_donuts_and_cones():
    assert items(eqs.Ring(radius=2, count=4)) == [(3, 2), (1, 4), (-1, 2), (1, 0)]
    donut = items(eqs.Donut((0, 0), inner=1, outer=3, rings=3, count=5))
    assert [math.hypot(*point) for point in donut] == pytest.approx([1] * 5 + [2] * 5 + [3] * 5)
    for cone, axis in (
        (eqs.Cone(radius=5, spacing=1, angle=1), math.pi / 2),
        (eqs.Cone(radius=5, spacing=1, angle=1, toward=(9, 2)), 0),
    ):
        offsets = np.subtract(items(cone), ME.position)
        assert np.abs(np.arctan2(*offsets.T[::-1]) - axis).max() == pytest.approx(0.5)
        assert np.hypot(*offsets.T).max() == pytest.approx(5)


def test_cover_points_line_the_walls_and_stay_put_as_the_asker_moves():
    cover = eqs.CoverPoints(radius=5, spacing=1, offset=0.5)
    found = items(cover)
    assert shapely.distance(LEVEL.obstacles, shapely.points(found)) == pytest.approx(0.5)
    assert 5 <= sum(x == 3.5 for x, _ in found) <= 6
    assert max(math.dist(point, ME.position) for point in found) <= 5
    assert {point for point in found if point[0] == 3.5} <= set(items(cover, self=(2, 3)))
    crated = LEVEL.with_obstacle("crate", shapely.box(1, 4, 2, 5))
    assert sum(shapely.box(1, 4, 2, 5).distance(shapely.Point(p)) == 0.5 for p in items(cover, level=crated)) == 4


def test_entities_markers_and_unions_keep_their_identity():
    orc, elf = (SimpleNamespace(position=(3, 3), tags={tag}) for tag in ("orc", "elf"))
    everything = eqs.Union(eqs.Entities("orc"), eqs.Points([(2, 2)]), eqs.Markers("water"), eqs.Markers("zones"))
    assert items(everything, entities=[ME, orc, elf]) == [orc, (2, 2), *MARKERS]
    with pytest.raises(KeyError, match='Did you mean "water"'):
        items(eqs.Markers("watter"))


@pytest.mark.parametrize(
    ("measure", "points", "expected"),
    [
        (eqs.Distance("self"), [(4, 6)], [5]),
        (eqs.LineOfSight("self"), [(4, 6), (7, 2)], [1, 0]),
        (
            eqs.ViewCone("self", angle=math.pi / 2, range=5),
            [(1, 7), (1, 7.1), (3, 4), (3.1, 4), (1, 1)],
            [1, 0, 1, 0, 0],
        ),
        (eqs.Facing("self"), [(1, 5), (3, 2), (1, 0)], [1, 0, -1]),
        (eqs.Facing("self", toward=(9, 2)), [(1, 5), (3, 2)], [0, 1]),
        (eqs.Aim((1, 0)), [ME, (5, 5)], [-1, 1]),
        (eqs.PathLength("self"), [(9, 2), (5, 2), (9, 9)], [12, math.inf, math.inf]),
        (eqs.Reachable("self"), [(9, 2), (5, 2), (9, 9)], [1, 0, 0]),
        (eqs.Clearance(), [(3, 5), (5, 2), (0.5, 5)], [1, 0, 0.5]),
        (eqs.Clearance().at("self"), [(3, 5), (5, 2)], [1, 1]),
        (eqs.Inside(shapely.box(0, 0, 2, 2)), [(1, 1), (2, 2), (3, 3)], [1, 1, 0]),
        (eqs.Inside("yard"), [(8, 1), (1, 1)], [1, 0]),
        (eqs.HasTag("water"), [*MARKERS, (0, 0)], [1, 0, 0]),
        (eqs.Property("depth", default=-1), MARKERS, [3, -1]),
        (eqs.Property("colour", equals="blue"), MARKERS, [1, 0]),
        (eqs.Custom(lambda points, me: points[:, 0] - me.points[0, 0], ["self"]), [(4, 0)], [3]),
    ],
)
def test_worked_values(measure, points, expected):
    assert values(measure, points) == pytest.approx(expected, abs=1e-12)


def test_exposure_is_the_length_of_path_in_view():
    # Of the way round the wall, 5 up, 2 across and 5 down, a watcher at its foot on the far side sees the last 5.
    assert values(eqs.Exposure((6, 0.5)), [(9, 2), (1, 5), (9, 9)]) == pytest.approx([5, 0, math.inf], abs=12 / 32)


def test_a_point_that_cannot_be_reached_is_never_the_farthest():
    result = eqs.Query(eqs.Points([(9, 9), (9, 2), (2, 2)]), eqs.PathLength("self").prefer_high()).run(
        LEVEL, {"self": ME}
    )
    assert (result.best, result.scores.tolist()) == ((9, 2), [1, 0])
    assert "no path" in result.why_not((9, 9))


@pytest.mark.parametrize("measure", [eqs.Distance("self"), eqs.PathLength("self")])
def test_rounding_does_not_drop_a_point_that_is_on_a_bound(measure):
    query = eqs.Query(eqs.Ring(radius=3), measure.within(3).within(high=3))
    assert len(query.run(eqs.Level((0, 0, 20, 20)), {"self": (12.3, 7.7)}).items) == 16


@pytest.mark.parametrize("test", [eqs.PathLength("self").prefer_low(), eqs.Reachable("self").require(True)])
def test_paths_are_measured_from_a_context_that_hugs_a_wall_but_not_from_inside_one(test):
    query = eqs.Query(eqs.Points([(1, 1), (9, 1)]), test)
    assert [len(query.run(LEVEL, {"self": (x, 3)}, radius=0.4).items) for x in (3.9, 4.1)] == [2, 0]
