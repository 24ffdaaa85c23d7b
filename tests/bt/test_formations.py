import functools
import math

import numpy as np
import pytest
from playing import idle, run
from shapely import box

from outwit import bt, eqs
from outwit.common import OutwitError

STARTS = [(4, 6), (2.5, 5), (2.4, 7.2), (1, 4), (0.8, 8.2)]


def hall(unit=1):
    """A door at x = 12, and a corridor from 22 to 28. Both are one body wide."""
    walls = [(12, 0, 12.5, 5.4), (12, 6.6, 12.5, 12), (22, 0, 28, 5.4), (22, 6.6, 28, 12)]
    return eqs.Level((0, 0, 42 * unit, 12 * unit), [box(*np.multiply(each, unit)) for each in walls])


HALL = hall()


def marcher(route, shape="wedge"):
    return bt.Selector("s", False, [bt.InFormation(shape), bt.Sequence("lead", True, [*map(bt.MoveTo, route), idle()])])


def march(level, route, shape="wedge", unit=1, starts=STARTS, world=None, **spawn):
    world = world or bt.World(level)
    tree = functools.partial(marcher, [tuple(unit * each for each in stop) for stop in route], shape)
    spawn = {"speed": 3 * unit, "radius": 0.4 * unit} | spawn
    agents = [world.spawn(tree, np.multiply(start, unit), **spawn) for start in starts]
    world.add_system(bt.Squad("squad", agents))
    return world, agents


def offsets(leader, followers, spacing=1.6):
    """Sorted, and rounded to half a spacing. The leader must have come along +x."""
    found = (np.subtract(each.position, leader.position)[:2] / spacing for each in followers)
    return sorted(tuple((np.round(2 * each) / 2).tolist()) for each in found)


WEDGE = [(-2, -2), (-2, 2), (-1, -1), (-1, 1)]


@pytest.mark.parametrize(
    ("shape", "places"),
    [
        ("wedge", WEDGE),
        ("line", [(0, -2), (0, -1), (0, 1), (0, 2)]),
        ("column", [(-4, 0), (-3, 0), (-2, 0), (-1, 0)]),
        ([(2, 0), (-1, 1.5)], [(-3, 0), (-2, 0), (-1, 1.5), (2, 0)]),
    ],
)
def test_with_no_level_they_keep_their_shape_on_the_move_without_stopping_and_then_stand(shape, places):
    world, (leader, *followers) = march(None, [(50, 6)], shape)
    run(world, 12)
    for _ in range(20):
        world.step(0.1)
        assert offsets(leader, followers) == places
        assert all(math.hypot(*each.desired_velocity) == pytest.approx(3, rel=0.15) for each in followers)
    run(world, 4)
    assert (leader.position, offsets(leader, followers)) == ((50, 6), places)
    assert [each.order for each in followers] == [None] * 4


@pytest.mark.parametrize("moved_by", ["world", "host"])
def test_they_pass_a_door_and_a_corridor_in_file_without_touching_and_form_again(moved_by):
    world, agents = march(HALL, [(38, 6)], moved_by=moved_by)
    widest_between = 0
    for _ in range(300):
        world.step(0.05)
        for each in agents if moved_by == "host" else ():
            each.position = np.add(each.position, np.multiply(each.desired_velocity, 0.05))
        places = world.positions_of(agents)
        assert np.sort(np.linalg.norm(places[:, None] - places, axis=2))[:, 1].min() > 0.8
        assert all(abs(y - 6) < 0.21 for x, y in places if 12 < x < 12.5 or 22 < x < 28)
        widest_between = max([widest_between, *(abs(y - 6) for x, y in places if 14 < x < 21)])
    assert widest_between > 1.4
    assert agents[0].distance_to((38, 6)) < 0.2
    assert offsets(agents[0], agents[1:]) == WEDGE


def test_a_level_in_pixels_gives_the_same_march():
    (metres, a), (pixels, b) = march(HALL, [(38, 6)]), march(hall(32), [(38, 6)], unit=32)
    for _ in range(120):
        metres.step(0.1), pixels.step(0.1)
        assert pixels.positions_of(b) / 32 == pytest.approx(metres.positions_of(a), abs=1e-4)


@pytest.mark.parametrize("shape", ["wedge", "column"])
def test_when_the_leader_turns_back_in_a_corridor_they_make_way(shape):
    world, (leader, *followers) = march(HALL, [(27, 6), (3, 6)], shape)
    run(world, 21, dt=0.05)
    assert leader.distance_to((3, 6)) < 0.5
    assert all(3 < each.position[0] < 10 for each in followers)


def test_the_front_of_the_file_leads_on_when_the_leader_falls():
    world, agents = march(HALL, [(38, 6)])
    run(world, 7.7)
    front = max(agents[1:], key=lambda each: each.position[0])
    world.despawn(agents[0])
    run(world, 9)
    assert world.systems["squad"].leader is front
    assert front.distance_to((38, 6)) < 0.2
    assert offsets(front, set(agents[1:]) - {front}) == [(-2, 2), (-1, -1), (-1, 1)]


def keep():
    ground = HALL.with_door("gate", box(12.1, 5.3, 12.4, 6.7), seconds=0.5)
    level = eqs.Level.stack({0: ground, 4: eqs.Level((0, 0, 42, 12))})
    return level.with_link("up", (18, 6, 0), (18, 6, 4), kind="ladder", seconds=1)


@pytest.mark.parametrize("goal", [(30, 6, 4), (18.5, 6, 4)])
def test_they_follow_through_a_shut_door_and_up_a_ladder_and_fork_and_save_on_the_way(goal, tmp_path):
    level = keep()
    world, (leader, *followers) = march(level, [goal], starts=[(*each, 0) for each in STARTS])
    while not world.crossing_of(leader) or world.crossing_of(leader).kind != "ladder":
        world.step(0.1)
    run(world, 0.5)
    loaded = bt.World.load(world.save(tmp_path / "s.json"), level, [marcher], [bt.Squad("squad")], strict=True)
    worlds = world, world.fork(), loaded
    for each in worlds:
        run(each, 12)
    assert len({tuple(agent.position for agent in each.agents) for each in worlds}) == 1
    assert all(each.position[2] == 4 and each.distance_to(leader) < 5 for each in followers)
    assert goal[0] < 30 or offsets(leader, followers) == WEDGE


def test_they_follow_a_player_whom_the_game_moves_and_teleports():
    world = bt.World(HALL)
    player = world.add("player", (4, 6), radius=0.4)
    followers = [world.spawn(bt.InFormation, start, speed=3, radius=0.4) for start in STARTS[1:]]
    world.add_system(bt.Squad("party", [player, *followers]))
    for step in range(150):
        player.position = min(4 + step / 4, 19), 6
        world.step(0.1)
    assert offsets(player, followers) == WEDGE
    player.position = 38, 6
    run(world, 10)
    assert offsets(player, followers) == WEDGE


class Plaza(eqs.Navigator):
    """Open ground for y from 5 to 7, and for any y once x is past 15."""

    def path(self, start, goal, walker):
        return eqs.Path((start, goal))

    def can_walk(self, starts, ends, walker):
        return [all(x > 15 or 5 <= y <= 7 for x, y in pair) for pair in zip(starts, ends, strict=True)]


def test_a_games_own_navigator_decides_where_there_is_room():
    starts = [(4 - i, 6) for i in range(5)]
    world, (leader, *followers) = march(None, [(30, 6)], starts=starts, world=bt.World(navigator=Plaza()))
    run(world, 3)
    assert [each.position[1] for each in followers] == [6] * 4
    run(world, 9)
    assert offsets(leader, followers) == WEDGE


def test_they_get_there_on_a_short_budget_and_thinking_seldom():
    world = bt.World(HALL, query_budget=1500, route_budget=1)
    world, (leader, *followers) = march(HALL, [(38, 6)], world=world, think_rate=5)
    run(world, 18, dt=0.05)
    assert offsets(leader, followers) == WEDGE


def test_spacing_may_be_a_dial_and_needs_no_bodies():
    world = bt.World()
    agents = [world.spawn(lambda: bt.InFormation("column", eqs.Param("gap")), (-i, 0), speed=5) for i in range(3)]
    world.add_system(bt.Squad("squad", agents))
    for gap in (2, 4):
        world.board["gap"] = gap
        run(world, 4)
        assert offsets(agents[0], agents[1:], gap) == [(-2, 0), (-1, 0)]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"shape": "wege"}, 'Did you mean "wedge"'),
        ({"shape": []}, "ahead, aside"),
        ({"shape": (1, 2)}, "two finite numbers"),
        ({"spacing": 0}, "above zero"),
        ({"hurry": 0.5}, "at least 1"),
    ],
)
def test_wrong_settings_are_refused(options, message):
    with pytest.raises(OutwitError, match=message):
        bt.InFormation(**options)
