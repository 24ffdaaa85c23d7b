"""A belief goes by its watchers' own senses: their zones, how long they take to notice, and how they heard."""

import math

import numpy as np
import pytest
from playing import idle, run
from shapely import box

from outwit import bt, eqs

HALL = eqs.Level((0, 0, 20, 10))
ROOMS = eqs.Level((0, 0, 20, 10), [box(9.9, 0, 10.1, 4), box(9.9, 6, 10.1, 10)])


def watched(level, senses, guards=((4.5, 4.5),), at=(-50, 0), **settings):
    world = bt.World(level, seed=1)
    player = world.add("player", at)
    agents = [world.spawn(idle, each, team="guards", senses=senses) for each in guards]
    settings = {"speed": 1e-3, "cell": 1, "stay": math.inf, "doubt": 0, "watchers": "guards"} | settings
    return world, bt.Belief(world, player, **settings), player, *agents


@pytest.mark.parametrize("heading", [0, 2.5])
def test_the_near_and_peripheral_zones_are_cleared_too(heading):
    world, belief, _, guard = watched(ROOMS, bt.Senses(sight=7, fov=0.5, peripheral=2, near=2.5))
    guard.heading = heading
    world.step(0.1)
    for y, x in np.ndindex(10, 20):
        assert (belief.snapshot().at((x + 0.5, y + 0.5)) == 0) == guard.can_see((x + 0.5, y + 0.5))


def share_left(senses, spot, seconds, **settings):
    """Of the chance at a spot in view, against that of a spot behind the guard."""
    world, belief, *_ = watched(HALL, senses, **settings)
    belief.saw((0.5, 0.5))
    belief.heard(spot, radius=0, trust=0.1)
    run(world, seconds)
    return 9 * belief.chance_near(spot, 1.5) / belief.chance_near((0.5, 0.5), 1.5)


@pytest.mark.parametrize(
    ("options", "spot"),
    [
        ({"detection": 2}, (5.5, 4.5)),
        ({"detection": 2}, (13.5, 4.5)),
        ({"detection": 1, "peripheral": 3}, (5.5, 7.5)),
        ({"detection": 0.5, "stages": {"calm": 0, "hunting": 1}, "reaction": 0.4}, (8.5, 4.5)),
        ({"detection": 1, "visibility": lambda agent, target: 0.5}, (8.5, 4.5)),
        ({"reaction": 0.8}, (8.5, 4.5)),
    ],
)
def test_a_place_gets_e_times_less_likely_in_the_time_that_a_guard_takes_to_notice_someone_there(options, spot):
    senses = bt.Senses(sight=10, fov=1, **options)
    world = bt.World(HALL)
    player, guard = world.add("player", spot), world.spawn(idle, (4.5, 4.5), senses=senses)
    while not guard.last_known(player):
        world.step(0.01)
    assert share_left(senses, spot, 1) == pytest.approx(math.exp(-1 / world.time), rel=0.08)


def test_a_visibility_function_is_not_asked_about_one_out_of_view_and_far_ground_clears_slowly():
    senses = bt.Senses(sight=10, fov=1, visibility=lambda agent, target: 1 / 0)
    assert [share_left(senses, (x, 4.5), 1) for x in (6.5, 12.5)] == pytest.approx([0.2, 0.8], rel=0.02)
    assert share_left(senses, (12.5, 4.5), 1, notice=1) == 0


def test_a_glimpse_places_the_target_as_a_sighting_does():
    world, belief, player, guard = watched(HALL, bt.Senses(sight=10, detection=2), at=(6.5, 4.5), speed=4)
    while not guard.last_known(player):
        world.step(0.1)
    assert guard.last_known(player).sense == "glimpse"
    assert belief.snapshot().at(player) == pytest.approx(1)


def reporting(watchers):
    """Only the first guard can see the player, and only for a moment."""
    senses = bt.Senses(sight=3, detection=0.01)
    world, belief, player, *guards = watched(HALL, senses, [(2, 2), (18, 2)], at=(3.5, 2.5), speed=2)
    belief.watchers = [guards[each] for each in watchers]
    world.add_system(bt.Squad("watch", guards, delay=1))
    world.step(0.1)
    player.position = -50, 0
    run(world, 1.3)
    return belief, player, guards[1]


def test_a_report_is_a_late_sighting_to_a_belief_that_lacks_it_and_nothing_to_one_that_has_it():
    belief, *_ = reporting([1])
    assert belief.age == pytest.approx(1.3)
    assert belief.chance_near((3.5, 2.5), 4.5) == pytest.approx(1)
    assert reporting([0, 1])[0].snapshot().values.tolist() == reporting([0])[0].snapshot().values.tolist()


def test_a_report_makes_its_hearer_suspicious():
    _, player, hearer = reporting([])
    assert hearer.stage(player) == "suspicious"
    assert [(each.data, each.position) for each in hearer.take_events("stage_up")] == [("suspicious", (3.5, 2.5))]


def overhearing(guards, reaction=0):
    senses = bt.Senses(sight=0, reaction=reaction)
    world, belief, player, *agents = watched(ROOMS, senses, guards, at=(16.5, 1.5), speed=1, trust=0.8)
    world.noise(player, 16, player, muffled=True)
    return world, belief, player, agents


def test_a_muffled_noise_puts_the_target_beyond_the_doorway_also_after_a_save(tmp_path):
    world, *_ = overhearing([(6, 1)], reaction=0.15)
    for _ in range(3):
        world.step(0.05)
        world = bt.World.load(world.save(tmp_path / "s.json"), ROOMS, [idle], strict=True)
    world.step(0.05)
    belief, player = world.board["belief"], world.board["player"]
    assert world.agents[0].last_known(player).position == (9.9, 4)
    assert belief.snapshot().values[..., 10:].sum() > 0.75
    assert belief.chance_near(player, 2.5) > 0.1


def test_a_muffled_noise_does_not_put_the_target_behind_another_door():
    level = ROOMS.with_obstacle("closet", box(0, 6.9, 8, 7.1)).with_obstacle("its side", box(7.9, 7, 8.1, 9))
    world, belief, player, _ = watched(level, bt.Senses(sight=0), [(6, 5.5)], at=(16.5, 1.5), speed=1, trust=1)
    world.noise(player, 30, player, muffled=True)
    world.step(0.1)
    assert belief.snapshot().values[..., :8].sum() == 0


@pytest.mark.parametrize("guards", [[(6, 1), (6, 2), (12, 1)], [(12, 1), (6, 2), (6, 1)]])
def test_a_noise_that_many_hear_counts_once_by_the_one_who_heard_it_straight(guards):
    world, belief, player, _ = overhearing(guards)
    run(world, 0.2)
    assert belief.chance_near(player, 3) == pytest.approx(0.8 + 0.2 * 24 / 200, abs=0.01)
