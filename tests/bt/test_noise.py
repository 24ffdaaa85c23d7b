"""Muffled noise, which travels round walls."""

import math

import numpy as np
import pytest
import shapely
from shapely import box

from outwit import bt, eqs
from outwit.common import OutwitError

OPEN = eqs.Level((0, 0, 20, 20))
# Two rooms, with a doorway from y = 9 to 11.
ROOMS = eqs.Level((0, 0, 20, 20), [box(9, 0, 10, 9), box(9, 11, 10, 20)])
ROUND_THE_JAMB = 5 + 1 + 5


def idle():
    return bt.Wait(1e9)


def heard(level, source, ears, radius, hearing=1, **space):
    world = bt.World(level, **space)
    guards = [world.spawn(idle, tuple(ear), senses=bt.Senses(hearing=hearing, scans=False)) for ear in ears]
    player = world.add(at=source)
    world.noise(source, radius, player, muffled=True)
    world.step(0.1)
    places = [events[0].position if (events := guard.take_events("noise")) else None for guard in guards]
    assert places == [(memory := guard.last_known(player)) and memory.position for guard in guards]
    return places


@pytest.mark.parametrize("unit", [1, 32])
def test_a_noise_goes_round_the_wall_and_is_heard_from_the_doorway(unit):
    level = eqs.Level((0, 0, 20 * unit, 20 * unit), shapely.transform(ROOMS.obstacles, lambda xy: xy * unit))
    source, ears = (6 * unit, 5 * unit), [(13 * unit, 5 * unit), (2 * unit, 2 * unit)]
    assert heard(level, source, ears, ROUND_THE_JAMB * unit) == [(10 * unit, 9 * unit), source]
    assert heard(level, source, ears, 10.9 * unit) == [None, source]
    assert heard(level, source, ears, 5.5 * unit, hearing=2) == [(10 * unit, 9 * unit), source]


@pytest.mark.parametrize("seed", range(4))
def test_who_hears_and_from_where_agrees_with_the_paths_of_a_walker(seed):
    rng = np.random.default_rng(seed)
    level = eqs.Level.from_tiles(rng.random((16, 16)) < 0.22).with_obstacle(
        "pillar", shapely.Point(8, 8).buffer(1.3, 3)
    )
    points = rng.uniform(0, 16, (150, 2))
    source, *ears = map(tuple, points[level.clearance(points) > 0.05].tolist())
    places = heard(level, source, ears, 12)
    for ear, place in zip(ears, places, strict=True):
        path = level.path(source, ear)
        assert (place is not None) == (path is not None and path.length <= 12)
        if place:
            # Two ways may be as long, so the corner need not be the one that the path has.
            assert level.path(source, place).length + math.dist(place, ear) == pytest.approx(path.length, abs=1e-4)
            assert level.sees(place, ear)
            assert place != ear
            assert (place == source) == level.sees(source, ear)
    assert len(set(places)) > 5


@pytest.mark.parametrize(
    "leaves", [[box(9, 9, 10, 11)], [box(9.4, 8, 9.6, 14)], [box(9, 9, 10, 10), box(9, 10, 10, 11)]], ids=range(3)
)
def test_a_shut_door_uses_up_a_third_of_the_radius_even_if_locked(leaves):
    level = ROOMS
    for i, leaf in enumerate(leaves):
        level = level.with_door(f"leaf {i}", leaf, key="brass")
    assert heard(level, (5, 10), [(15, 10)], 14.9) == [None]
    assert heard(level, (5, 10), [(15, 10)], 15.1) == [pytest.approx((leaves[0].bounds[2], 10), abs=1e-3)]
    assert None not in heard(level, (9.5, 10), [(15, 10), (5, 10)], 6)
    assert heard(level.with_door_open("leaf 0"), (5, 9.5), [(15, 9.5)], 10) == [(5, 9.5)]


def test_an_open_way_round_beats_a_shut_door():
    level = eqs.Level((0, 0, 20, 20), [box(9, 0, 10, 9), box(9, 11, 10, 14)]).with_door("door", box(9, 9, 10, 11))
    assert heard(level, (6, 10), [(13, 10)], 30) == [(10, 14)]


BAND = box(9, 0, 10, 20)


@pytest.mark.parametrize(
    ("level", "passes"),
    [
        (OPEN.with_obstacle("river", BAND, "movement"), True),
        (OPEN.with_obstacle("smoke", BAND, "sight"), True),
        (OPEN.with_obstacle("hedge", BAND, height=1), True),
        (OPEN.with_area("lava", BAND, math.inf), True),
        (OPEN.with_area("mud", BAND, 9), True),
        (OPEN.with_obstacle("wall", BAND), False),
        (None, True),
    ],
)
def test_only_walls_stop_sound(level, passes):
    assert heard(level, (5, 5), [(15, 5)], 10) == [(5, 5) if passes else None]


def test_sound_goes_up_a_one_way_drop_and_not_through_the_floor():
    stack = eqs.Level.stack({0: OPEN, 3: ROOMS})
    assert heard(stack, (2, 5, 0), [(2, 5, 3)], 50) == [None]
    level = stack.with_link("drop", (6, 5, 3), (6, 5, 0), cost=40, both_ways=False)
    assert heard(level, (2, 5, 0), [(2, 5, 3), (13, 5, 3)], 4 + 3 + ROUND_THE_JAMB) == [(6, 5, 3), (10, 9, 3)]
    assert heard(level, (2, 5, 0), [(2, 5, 3)], 10.9) == [None]


def test_a_link_that_is_a_short_cut_carries_sound_further_than_its_radius():
    assert heard(OPEN.with_link("portal", (1, 1), (19, 19), cost=0), (2, 1), [(19, 17)], 3) == [(19, 19)]


def test_a_noise_in_a_wall_comes_from_its_nearer_face():
    assert heard(ROOMS, (9.1, 2), [(7, 2), (12, 2)], 5) == [pytest.approx((9, 2)), None]


class Ways(eqs.Navigator):
    def path(self, start, goal, walker):
        return ROOMS.path(start, goal)

    def can_walk(self, starts, ends, walker):
        return ROOMS.sees(starts, ends)


class Rays(eqs.Sight):
    def clear_lines(self, eyes, targets):
        return ROOMS.sees(eyes, targets)


def test_a_games_own_navigator_is_asked_and_its_own_sight_alone_is_refused():
    assert heard(None, (6, 5), [(13, 5), (13, 4), (2, 2)], 11, navigator=Ways(), sight=Rays()) == [
        (10, 9),
        None,
        (6, 5),
    ]
    with pytest.raises(OutwitError, match="Rays does not know"):
        heard(None, (6, 5), [(13, 5)], 11, sight=Rays())


def test_a_burst_of_noises_is_spread_over_steps_and_none_is_lost_when_a_listener_leaves():
    world = bt.World(ROOMS, query_budget=5000)
    first, guard = (world.spawn(idle, (13, 5)) for _ in range(2))
    for number in range(10):
        world.noise((6, 5), 12, data=number, muffled=True)
    arrivals = []
    for step in range(12):
        world.step(0.1)
        arrivals.append([each.data for each in guard.take_events("noise")])
        if step == 1:
            world.despawn(first)
    assert [number for each in arrivals for number in each] == list(range(10))
    assert max(map(len, arrivals)) <= 3
