import math

import numpy as np
import pytest
import shapely
from shapely import box
from slow_geometry import SlowLevel, lattice_level, rotated_level, tile_level
from slow_links import by_floor, least_costs, true_cost

from outwit import eqs
from outwit.common import OutwitError

SPLIT = eqs.Level((0, 0, 20, 10), [box(9, 0, 11, 10)])


def open_places(rng, slows, count):
    """Anywhere, or on the half grid, which is often against a wall."""
    while count:
        height, point = rng.choice(list(slows)), rng.random(2) * 7
        point = tuple((point if rng.random() < 0.6 else (point * 2).round() / 2).tolist())
        if slows[height].sees(point, point) and point not in slows[height].pinches:
            count -= 1
            yield (*point, float(height))


@pytest.mark.parametrize("floors", [0, 3])
@pytest.mark.parametrize("make", [tile_level, lattice_level, rotated_level])
@pytest.mark.parametrize("seed", range(2))
def test_ways_across_links_are_exact(make, floors, seed):
    rng = np.random.default_rng([seed, floors])
    plans = {3.0 * floor: make(rng) for floor in range(floors or 1)}
    slows, axes = {height: SlowLevel(*plan) for height, plan in plans.items()}, 3 if floors else 2
    level = eqs.Level.stack({z: eqs.Level(*plan) for z, plan in plans.items()}) if floors else eqs.Level(*plans[0])
    own, links = {"0": math.inf, "1": 0.25, "rope": 0.5}, {}
    for name in map(str, range(7)):
        a, b = open_places(rng, slows, 2)
        cost, both_ways = [None, 0, 0, 2, math.inf][rng.integers(5)], rng.random() < 0.5
        kind = "rope" if name in "12" else "link"
        level = level.with_link(name, a[:axes], b[:axes], cost, both_ways, kind)
        links[name] = a, b, own.get(name, own.get(kind, math.dist(a, b) if cost is None else cost)), both_ways
    points = [*open_places(rng, slows, 7), *links["3"][:2]]
    on_foot = by_floor(lambda height, places: slows[height].table(places))
    least, points = least_costs(on_foot, list(links.values()), points), [point[:axes] for point in points]
    link_costs = {name: link[2] for name, link in links.items()}

    def walk_cost(a, b):
        return math.dist(a, b) if a[2:] == b[2:] and slows[a[2] if floors else 0].nearly_sees(a, b) else math.inf

    for start, row in zip(points, least, strict=True):
        assert level.path_costs(start, points, costs=own) == pytest.approx(row, abs=1e-6)
        assert level.path_costs(start, points, costs=own, limit=3.1) == pytest.approx(
            np.where(row <= 3.1, row, math.inf), abs=1e-6
        )
        walker = eqs.Walker.of(0, own)
        assert (level.navigator.reachable(start, np.array(points), walker) == np.isfinite(row)).all()
        for goal, cost in zip(points, row, strict=True):
            path = level.path(start, goal, costs=own)
            assert (path.cost if path else math.inf) == pytest.approx(cost, abs=1e-6)
            if path:
                assert (path.points[0], path.points[-1], path.complete) == (start, goal, True)
                assert true_cost(path, walk_cost, link_costs) == pytest.approx(path.cost)
                assert path.length == pytest.approx(eqs.Path(path.points).length)
                assert len(set(path.links)) == len(path.links)


def test_a_link_costs_its_length_unless_told_otherwise():
    level = SPLIT.with_link("jump", (8, 1), (12, 4))
    path = level.path((2, 1), (12, 9))
    assert (path.points, path.links, path.cost) == (((2, 1), (8, 1), (12, 4), (12, 9)), ("jump",), 16)
    assert level.path((2, 1), (12, 9), costs={"jump": 0}).cost == 11
    assert level.path_lengths((2, 1), [(12, 9)], costs={"jump": 50}, limit=16).tolist() == [16]
    assert level.path_lengths((2, 1), [(12, 9)], costs={"jump": 0}, limit=15).tolist() == [math.inf]
    assert level.without_link("jump").path((2, 1), (12, 9)) is None


def test_a_walker_steps_onto_a_link_from_where_it_has_room():
    path = SPLIT.with_link("vault", (9, 5), (11, 5)).path((2, 5), (18, 5), radius=1)
    assert np.array(path.points) == pytest.approx(np.array([(2, 5), (8, 5), (12, 5), (18, 5)]))


@pytest.mark.parametrize("mud", [1, 3])
def test_no_way_goes_through_a_free_teleporter_and_back(mud):
    level = eqs.Level((0, 0, 40, 20), [box(30, 0, 31, 20), box(8, 3, 9, 17)]).with_area("mud", box(12, 2, 17, 18), mud)
    for start, goal in np.random.default_rng(0).uniform([[1, 1], [20, 1]], [[7, 19], [29, 19]], (40, 2, 2)):
        bend = level.path(start, goal).points[1]
        assert level.with_link("beam", bend, (35, 10), cost=0).path(start, goal).links == ()


@pytest.mark.parametrize("seed", range(6))
def test_a_partial_path_ends_at_the_nearest_point_that_can_be_reached(seed):
    rng = np.random.default_rng(seed)
    (bounds, walls), radius = rotated_level(rng), 0.2 * (seed % 2)
    level = eqs.Level(bounds, [*walls, box(0, 3.9, 8, 4.1), box(3.9, 0, 4.1, 8)])
    rooms = shapely.get_parts(level.navigator.space(eqs.Walker(radius)))
    rooms = sorted(rooms, key=lambda room: -room.area)[:3]
    start, beyond, behind = (room.point_on_surface().coords[0] for room in rooms)
    level = level.with_link("on", start, beyond, both_ways=False).with_link("back", behind, start, both_ways=False)
    for goal in rng.uniform(-1, 9, (25, 2)):
        path, gap = (
            level.path(start, goal, radius, partial=True),
            shapely.distance(rooms[:2], shapely.Point(goal)).min(),
        )
        if not (path.complete and 0 < gap < radius / 2):  # The mesh blunts corners, where there is still room.
            assert math.dist(path.points[-1], goal) == pytest.approx(gap, abs=1e-6)
            assert path.complete == (gap == 0)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda level: level.with_link("a", (10, 5), (1, 1)), 'start of the link "a".* in a wall.* Move it'),
        (lambda level: level.with_link("a", (1, 1), (30, 5)), 'end of the link "a".* outside'),
        (lambda level: level.with_link("a", (1, 1), (math.nan, 5)), 'end of the link "a"'),
        (lambda level: level.with_link("a", (1, 1), (2, 2, 4)), 'end of the link "a"'),
        (lambda level: level.with_link("a", (1, 1), (2, 2), cost=-1), 'cost of the link "a".* at least 0'),
        (lambda level: level.with_link("a", (1, 1), (2, 2), cost=math.nan), 'cost of the link "a"'),
        (lambda level: level.with_link("a", (1, 1), (2, 2), seconds=math.inf), 'seconds of the link "a"'),
        (lambda level: level.with_link("a", (1, 1), (2, 2), seconds=""), 'seconds of the link "a"'),
        (lambda level: level.with_link("a", (1, 1), (2, 2), kind="door"), "Use with_door"),
        (lambda level: level.with_link("a", (1, 1), (2, 2), kind=None), 'link "a" needs a string as its kind'),
        (lambda level: level.without_link("jupm"), 'Did you mean "jump"'),
        (lambda level: level.path((1, 1), (2, 2), costs={"jupm": 1}), 'Did you mean "jump"'),
        (lambda level: level.path_costs((1, 1), [(2, 2)], costs={"jump": math.nan}), 'cost of "jump"'),
        (lambda level: level.path((1, 1), (2, 2), costs=["jump"]), "maps names to costs"),
    ],
)
def test_a_bad_link_is_refused_by_name(change, message):
    with pytest.raises(OutwitError, match=message):
        change(SPLIT.with_link("jump", (8, 5), (12, 5)))


def test_a_level_takes_a_thousand_links_and_no_more():
    level = SPLIT
    for number in range(1000):
        level = level.with_link(str(number), (8, number / 100), (12, number / 100), both_ways=False)
    assert level.path((7, 5), (13, 5)).links == ("500",)
    with pytest.raises(OutwitError, match="1,000 links"):
        level.with_link("more", (1, 1), (2, 2))
