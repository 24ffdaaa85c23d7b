import numpy as np
import pytest
import shapely
from slow_geometry import pillar_field, rotated_level, tile_level

from outwit import eqs
from outwit.common import UnknownNameError

DOORWAY = shapely.box(3, 1, 4, 2)


@pytest.fixture
def rooms():
    return eqs.Level.from_tiles(["...#...", ".......", "...#..."])


@pytest.mark.parametrize(("blocks", "seen", "walked"), [("both", 0, 0), ("sight", 0, 1), ("movement", 1, 0)])
def test_an_obstacle_blocks_what_it_says_and_leaves_the_original_alone(rooms, blocks, seen, walked):
    closed = rooms.with_obstacle("door", DOORWAY, blocks)
    assert closed.sees((1, 1.5), (6, 1.5)) == seen
    assert (closed.path((1, 1.5), (6, 1.5), radius=0.3) is not None) == walked
    for level in (rooms, closed.without_obstacle("door")):
        assert level.sees((1, 1.5), (6, 1.5))
        assert level.path((1, 1.5), (6, 1.5), radius=0.3).length == 5


def test_nothing_passes_along_the_seam_between_a_door_and_its_frame(rooms):
    closed = rooms.with_obstacle("door", DOORWAY)
    assert not closed.sees((1, 1), (6, 1))
    assert closed.path((1, 1), (6, 1)) is None
    assert closed.sees((3, 0.5), (3, 2.5))


@pytest.mark.parametrize(
    ("picture", "start", "goal"),
    [
        ("#...#.. ....o#. #...#.. ...#.#. ....... #..#... o....#.", (2.5, 1.5), (2.5, 6.5)),
        ("...#... ....... ...o...", (0.5, 1.5), (6.5, 1.5)),
        ("...o... ....... ...o...", (0.5, 1.5), (6.5, 1.5)),
    ],
)
def test_a_gap_one_body_wide_beside_an_obstacle_is_open(picture, start, goal):
    level = eqs.Level.from_tiles(picture.split())
    for x, y in [marker.position for marker in reversed(level.markers)]:
        level = level.with_obstacle(f"{x} {y}", shapely.box(x - 0.5, y - 0.5, x + 0.5, y + 0.5))
    assert level.path(start, goal, radius=0.5).points == (start, goal)


@pytest.mark.parametrize("make", [tile_level, rotated_level])
@pytest.mark.parametrize("seed", range(10))
def test_obstacles_that_come_and_go_equal_a_level_built_with_them(make, seed):
    rng = np.random.default_rng(seed)
    bounds, fixed = make(rng)
    level, extras = eqs.Level(bounds, fixed), make(rng)[1][:6]
    level.prepare(0.15)
    present = {}
    for index in rng.integers(len(extras), size=10):
        name = str(index)
        if present.pop(name, None):
            level = level.without_obstacle(name)
        else:
            level, present[name] = level.with_obstacle(name, extras[index]), extras[index]
        rebuilt = eqs.Level(bounds, [*fixed, *present.values()])
        points = rng.random((60, 2)) * 7
        if make is tile_level:
            points[30:] = rng.integers(0, 8, (30, 2))
        start = points[np.argmax(rebuilt.clearance(points))]
        assert level.sees(points, points[::-1]).tolist() == rebuilt.sees(points, points[::-1]).tolist()
        assert level.clearance(points) == pytest.approx(rebuilt.clearance(points))
        assert level.path_lengths(start, points) == pytest.approx(rebuilt.path_lengths(start, points))
        assert level.path_lengths(start, points, 0.15) == pytest.approx(
            rebuilt.path_lengths(start, points, 0.15), rel=0.02
        )


def test_a_level_depends_on_its_obstacles_and_not_on_their_history():
    base, boxes = pillar_field(), [shapely.box(x, 18, x + 3, 21) for x in (10, 12, 20)]
    base.prepare(0.4)
    winding = base.with_obstacle("a", boxes[0]).with_obstacle("b", boxes[1]).with_obstacle("c", boxes[2])
    direct = pillar_field().with_obstacle("b", boxes[1]).with_obstacle("c", boxes[2])
    goals = np.random.default_rng(0).uniform(0, 40, (50, 2))
    assert [winding.without_obstacle("a").path((15, 10), g, 0.4) for g in goals] == [
        direct.path((15, 10), goal, 0.4) for goal in goals
    ]


def test_removing_an_unknown_obstacle_suggests_the_near_name(rooms):
    with pytest.raises(UnknownNameError, match='Did you mean "door"'):
        rooms.with_obstacle("door", DOORWAY).without_obstacle("dor")
