"""How a belief spreads, is drawn to goals, and is changed by clues and looks."""

import math

import numpy as np
import pytest
import shapely
import tile_space

from outwit import bt, eqs
from outwit.bt.maps import flooding, walking
from outwit.common import OutwitError

WALL = shapely.box(9.9, 0, 10.1, 10)
OPEN = eqs.Level((0, 0, 20, 10))
HALVES = eqs.Level((0, 0, 20, 10), [WALL])
DOORWAY = eqs.Level((0, 0, 20, 10), [WALL.difference(shapely.box(9, 4, 11, 6))])


def idle():
    return bt.Wait(1e9)


def believing(level, seen_at=None, **settings):
    world = bt.World(level, seed=1)
    belief = bt.Belief(world, None, **{"speed": 2, "cell": 1, "stay": math.inf} | settings)
    if seen_at:
        belief.saw(seen_at)
    return world, belief


def run(world, seconds):
    for _ in range(round(seconds * 10)):
        world.step(0.1)


def on_the_right(belief):
    return belief.snapshot().values[..., 10:].sum()


def test_flooding_finds_the_costs_that_scipy_does():
    from scipy.sparse import csgraph, random_array

    matrix = random_array((300, 300), density=0.02, rng=1, format="csr")
    costs, _, order = flooding.flood(matrix.indptr.astype(np.int64), matrix.indices.astype(np.int64), matrix.data, 0, 1)
    assert costs == pytest.approx(csgraph.dijkstra(matrix, indices=0, limit=1))
    assert costs[order].tolist() == sorted(costs[costs < math.inf])


def test_it_spreads_round_walls_at_the_targets_speed_and_ends_up_even():
    world, belief = believing(DOORWAY, (7.5, 0.5))
    for seconds in (2, 4):
        run(world, 2)
        heat = belief.snapshot()
        ways = DOORWAY.path_lengths((7.5, 0.5), heat.places)
        assert heat.values.sum() == pytest.approx(1)
        assert ways.max() <= 1.2 * 2 * seconds + 1
        # Most places are further off than this, so most of the belief is still running.
        assert heat.chances[ways > 0.8 * 2 * seconds].sum() > 0.5
    run(world, 10)
    quarters = belief.snapshot().values.reshape(2, 5, 2, 10).sum(axis=(1, 3))
    assert quarters == pytest.approx(np.full((2, 2), 0.25), abs=0.04)


SHUT = DOORWAY.with_door("gate", shapely.box(9.9, 4, 10.1, 6), key="brass")
MOAT = OPEN.with_area("moat", shapely.box(9, 0, 10, 10), cost=math.inf)
SLIT = eqs.Level((0, 0, 20, 10), [shapely.box(9, 0, 11, 10).difference(shapely.box(0, 4.7, 20, 4.95))])


@pytest.mark.parametrize(
    ("level", "own", "gets_across"),
    [
        (HALVES, {}, False),
        (SLIT, {}, True),
        (SHUT, {}, False),
        (SHUT, {"keys": ["brass"]}, True),
        (SHUT.with_door_open("gate"), {}, True),
        (MOAT, {}, False),
        (MOAT, {"costs": {"moat": 2}}, True),
        (HALVES.with_link("drop", (8, 5), (12, 5), both_ways=False), {}, True),
        (HALVES.with_link("drop", (12, 5), (8, 5), both_ways=False), {}, False),
        (HALVES.with_link("jump", (8, 5), (12, 5)), {"costs": {"jump": math.inf}}, False),
    ],
)
def test_it_gets_across_just_where_the_target_could(level, own, gets_across):
    world, belief = believing(level, (5, 5), speed=20, stay=0.2, **own)
    run(world, 2)
    assert (level.path((5, 5), (15, 5), **own) is not None) == gets_across
    assert on_the_right(belief) > 0.3 if gets_across else on_the_right(belief) == 0


@pytest.mark.parametrize(
    ("level", "seconds"),
    [
        (OPEN, 5),
        (OPEN.with_area("mud", shapely.box(8, 0, 12, 10), speed=0.5), 7),
        (DOORWAY.with_door("gate", shapely.box(9.9, 4, 10.1, 6), seconds=3), 8),
        (HALVES.with_link("lift", (8.5, 5.5), (12.5, 5.5), seconds=6), 9),
    ],
)
def test_slow_ground_doors_and_links_take_their_time(level, seconds):
    _, belief = believing(level, (5.5, 5.5))
    belief.set_goals([(15.5, 5.5)], wander=0, pause=100)
    heat = belief.snapshot()
    arrivals = (heat.routes == (15.5, 5.5)).all(axis=2).argmax(axis=1) * heat.interval
    assert np.median(arrivals) == pytest.approx(seconds, abs=0.5)


def test_it_climbs_to_another_floor_where_no_one_below_can_clear_it():
    level = eqs.Level.stack({0: OPEN, 4: OPEN}).with_link("ladder", (1, 1, 0), (1, 1, 4))
    world, belief = believing(level, (5, 5, 0), speed=20)
    run(world, 3)
    assert belief.snapshot().values.sum(axis=(1, 2)) == pytest.approx([0.5, 0.5], abs=0.05)
    belief.watchers = world.spawn(idle, (5, 5, 0))
    run(world, 0.1)
    assert belief.chance_near([(5, 5, 0), (5, 5, 4)], 99) == pytest.approx([0, 1])
    assert belief.position[2] == 4


def test_it_follows_the_level_as_that_changes():
    world, belief = believing(DOORWAY, (5, 5))
    belief.set_goals([(15, 5)], wander=0, pause=100)
    run(world, 1)
    world.level = DOORWAY.with_obstacle("rubble", shapely.box(9, 3, 11, 7))
    run(world, 6)
    assert on_the_right(belief) == 0 == belief.snapshot().at((9.5, 5))
    world.level = eqs.Level((0, 0, 5, 5))
    run(world, 0.1)
    assert (belief.snapshot().values.shape, belief.age) == ((1, 5, 5), math.inf)


def test_an_obstacle_gives_the_cells_that_a_fixed_wall_would():
    shape = shapely.Point(8.3, 4.4).buffer(2.2).union(shapely.box(3, 1, 15.45, 1.2))
    graphs = [
        believing(level)[1]._ground().graph for level in (OPEN.with_obstacle("x", shape), eqs.Level(OPEN.bounds, shape))
    ]
    assert np.array_equal(graphs[0].points, graphs[1].points)
    assert np.array_equal(graphs[0].steps[:2], graphs[1].steps[:2])


def test_it_keeps_heading_for_a_goal_and_goes_on_to_the_next():
    world, belief = believing(eqs.Level((0, 0, 30, 30)), (2.5, 2.5), speed=4)
    goals = [(22.5, 2.5), (22.5, 22.5), (2.5, 22.5)]
    belief.set_goals(goals, after=[[0, 3, 1], [1, 0, 1], [1, 1, 0], [1, 0, 0]], wander=0)
    run(world, 3)
    assert belief.chance_near((14.5, 2.5), 2.5) > 0.95
    run(world, 4)
    assert belief.goal_chances() == pytest.approx([0, 0.75, 0.25], abs=0.04)
    assert belief.chance_near((22.5, 10.5), 4) == pytest.approx(0.75, abs=0.08)


@pytest.mark.parametrize(("once", "chance"), [(True, 1), (False, 0)])
def test_one_who_picks_things_up_does_not_go_back(once, chance):
    world, belief = believing(OPEN, (1.5, 5.5), speed=4)
    belief.set_goals([(2.5, 5.5), (6.5, 5.5), (18.5, 5.5)], near=0.05, wander=0, once=once)
    run(world, 4)
    assert belief.chance_near((18.5, 5.5), 3) == pytest.approx(chance, abs=0.05)


def test_new_weights_turn_no_more_guesses_than_they_must():
    pictures = []
    for sets_again in (False, True):
        world, belief = believing(OPEN, (10, 5))
        goals = [(0.5, 5), (19.5, 5)]
        belief.set_goals(goals, [1, 3], wander=0)
        for _ in range(20):
            world.step(0.1)
            if sets_again:
                belief.set_goals(goals, [2, 6], wander=0)
        pictures.append(belief.snapshot().values)
    assert np.array_equal(*pictures)
    belief.set_goals(goals[::-1], [1, 1], wander=0)
    assert belief.goal_chances() == pytest.approx([0.5, 0.5], abs=0.04)
    run(world, 2)
    assert belief.chance_near([(2.5, 5), (10.5, 5), (18.5, 5)], 3) == pytest.approx([0.25, 0.25, 0.5], abs=0.05)


def test_the_course_on_which_it_was_seen_says_where_it_is_going():
    world, belief = believing(OPEN)
    for x in np.linspace(7.5, 10.5, 15):
        world.step(0.1)
        belief.saw((x, 5))
    with world.fork() as future:
        run(future, 3)
        assert on_the_right(future.board["belief"]) > 0.7
    belief.set_goals([(0.5, 5), (19.5, 5)], wander=0)
    assert belief.goal_chances()[1] > 0.95


def test_late_news_catches_up_and_older_news_changes_nothing():
    world, belief = believing(OPEN)
    run(world, 5)
    belief.set_goals([(19.5, 5.5)], wander=0)
    belief.saw((1.5, 5.5), time=1)
    belief.saw((1.5, 0.5), time=0.5)
    belief.heard((1.5, 0.5), time=0.5)
    assert belief.age == pytest.approx(4)
    assert belief.chance_near((9.5, 5.5), 2) > 0.95


def watched(level=DOORWAY, senses=None, at=(19, 0.2), **settings):
    world = bt.World(level, seed=1)
    player = world.add("player", at)
    guard = world.spawn(idle, (2.2, 5.1), team="guards", senses=senses or bt.Senses(sight=12, fov=1.5))
    return world, bt.Belief(world, player, "guards", **{"speed": 2, "cell": 1, "stay": math.inf} | settings), guard


@pytest.mark.parametrize(
    ("height", "stance", "heading"), [(None, None, 0), (0.5, None, 0.4), (None, 0.5, 7), (None, None, -1.6)]
)
def test_just_the_cells_where_it_would_be_seen_are_cleared(height, stance, heading):
    level = DOORWAY.with_obstacle("pew", shapely.box(6, 5, 6.2, 8), height=1)
    world, belief, guard = watched(level, height=height)
    world.set_stance(guard, stance)
    guard.heading = heading
    world.step(0.1)
    probe = world.add(at=(0, 0))
    world.set_stance(probe, height)
    for y, x in np.ndindex(10, 20):
        probe.position = x + 0.5, y + 0.5
        is_cleared = guard.can_see(probe) or guard.distance_to(probe) < 0.75
        assert (belief.snapshot().at(probe) == 0) == is_cleared, probe.position


def test_a_target_in_the_dark_is_ruled_out_at_the_given_rate():
    world, belief, _ = watched(HALVES, bt.Senses(), notice=0.5, doubt=0)
    before = on_the_right(belief)
    run(world, 2)
    assert on_the_right(belief) == pytest.approx(before / (before + (1 - before) / 4), abs=0.01)


def test_a_sighting_collapses_it_and_a_noise_shifts_it():
    world, belief, _ = watched(at=(6.2, 5.2), trust=0.7)
    world.step(0.1)
    assert (belief.snapshot().at((6.2, 5.2)), belief.age, belief.position) == (pytest.approx(1), 0, (6.5, 5.5))
    player = world.board["player"]
    player.position = 0, 0
    belief.notice = 0
    run(world, 0.2)
    world.noise((10.5, 0.5), 30, player)
    run(world, 0.5)
    assert on_the_right(belief) == pytest.approx(0.7, abs=0.01)


@pytest.mark.parametrize("doubt", [0, 0.003])
def test_when_all_is_cleared_it_goes_to_what_is_out_of_view(doubt):
    world, belief, guard = watched(HALVES, bt.Senses(), doubt=doubt)
    belief.saw((5, 5))
    run(world, 6)
    assert belief.snapshot().values[..., :10].sum() == pytest.approx(1)
    guard.senses = bt.Senses(fov=math.pi)
    run(world, 0.2)
    assert belief.snapshot().values[..., :2].sum() == pytest.approx(1)


def test_watchers_may_come_and_go():
    world, belief, guard = watched(HALVES, bt.Senses(), at=(19, 1))
    belief.watchers = members = []
    run(world, 0.2)
    assert on_the_right(belief) == pytest.approx(0.5, abs=0.02)
    members.append(guard)
    run(world, 0.2)
    assert on_the_right(belief) == pytest.approx(1)
    world.despawn(guard)
    world.despawn(belief.target)
    belief.reset()
    run(world, 0.2)
    assert (belief.watchers, on_the_right(belief)) == ([], pytest.approx(0.5, abs=0.02))


def test_pixels_give_the_belief_that_metres_do():
    def played(unit):
        level = eqs.Level((0, 0, 20 * unit, 10 * unit), shapely.transform(DOORWAY.obstacles, lambda xy: xy * unit))
        world, belief = believing(level, (3.3 * unit, 3.3 * unit), speed=2 * unit, cell=unit, stay=1, trip=5)
        belief.watchers = world.spawn(idle, (12.2 * unit, 5.1 * unit), senses=bt.Senses(sight=6 * unit, fov=2))
        belief.set_goals(np.multiply([(18.3, 1.3), (1.3, 8.3)], unit), wander=0.5, near=3)
        run(world, 3)
        belief.heard((15.3 * unit, 2.3 * unit))
        run(world, 3)
        return belief.snapshot().values

    assert played(32) == pytest.approx(played(1), abs=1e-9)
    assert np.abs(played(0.3) - played(1)).sum() < 0.2


def test_it_works_with_no_level_and_with_a_games_own_sight_and_navigator():
    world, belief = believing(None, (5, 5), bounds=(0, 0, 20, 10), speed=20)
    run(world, 2)
    assert on_the_right(belief) == pytest.approx(0.5, abs=0.05)

    world = bt.World(sight=tile_space.Rays(), navigator=tile_space.Tiles())
    guard = world.spawn(idle, tile_space.middle(2, 2))
    belief = bt.Belief(world, None, guard, speed=640, cell=32, bounds=(0, 0, 384, 288))
    belief.saw(tile_space.middle(9, 1))
    run(world, 2)
    values = belief.snapshot().values[0]
    assert values[tile_space.SOLID].sum() == values[7, 9:].sum() == values[1:5, 1:5].sum() == 0
    with world.fork() as future:
        assert future.board["belief"]._ground() is belief._ground()


def test_a_huge_step_is_quick_and_no_kernel_is_compiled_twice():
    world, belief = believing(DOORWAY, (5, 5), stay=0, guesses=50)
    belief.set_goals([(5, 5), (5, 5), (15, 5)])
    world.step(1e12)
    assert belief.snapshot().values.sum() == pytest.approx(1)
    kernels = walking.walk, walking.grow_tree, flooding._flood
    assert [len(each.signatures) for each in kernels] == [1, 1, 1]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"cell": 0.01}, "2,000,000 cells, over the limit of 250,000 .* cell= of 0.0297"),
        ({"cell": 1e-300}, "over the limit"),
        ({"speed": 0}, "speed must be above zero"),
        ({"notice": math.nan}, "notice must be a number from 0 to 1"),
        ({"guesses": 10**9}, "guesses must be a number from 1 to 100000"),
        ({"watchers": [3]}, "watchers of a belief are a team's name"),
        ({"costs": {"mud": 2}}, 'no area, link or door "mud"'),
        ({"bounds": (50, 50, 60, 60)}, "No cell of the map is on open ground"),
        ({"name": "think"}, "already has a system"),
    ],
)
def test_bad_settings_are_refused_and_leave_the_world_as_it_was(settings, message):
    world = bt.World(OPEN)
    with pytest.raises(OutwitError, match=message):
        bt.Belief(world, None, **{"speed": 1, "cell": 1} | settings)
    assert (len(world.systems), dict(world.board)) == (5, {})


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda belief: belief.set_goals([(1, 1)], [1, 2]), r"weights= takes numbers of shape \(1,\)"),
        (lambda belief: belief.set_goals([(1, 1)], [math.nan]), "finite numbers of at least 0"),
        (lambda belief: belief.set_goals([(1, 1)], after=[1]), "a row for each goal"),
        (lambda belief: belief.set_goals([(1, 1)] * 65), "may have 64 goals"),
        (lambda belief: belief.set_goals("chest"), "list of points"),
        (lambda belief: belief.saw((1, 1), time=5), "has passed"),
        (lambda belief: bt.Belief(bt.World(), None, speed=1, cell=1), "Give it bounds="),
    ],
)
def test_bad_calls_are_refused(call, message):
    with pytest.raises(OutwitError, match=message):
        call(believing(OPEN)[1])


def test_a_goal_that_is_found_visited_tells_which_way_the_target_went():
    left, right, far = (2.5, 5.5), (17.5, 5.5), (10.5, 0.5)
    for visited, share in ((True, 0.5 * 0.03 / (0.5 + 0.5 * 0.03)), (False, 0.5 / (0.5 + 0.5 * 0.03))):
        world, belief = believing(OPEN, doubt=0)
        belief.set_goals([left, right, far], [1, 1, 0], wander=0, once=True, pause=100)
        belief.saw((10, 5.5))
        run(world, 6)
        belief.checked(left, visited)
        belief.checked(left, visited)
        assert on_the_right(belief) == pytest.approx(share, abs=0.01)
    with pytest.raises(OutwitError, match="has no goal at"):
        belief.checked((1, 1), True)


def test_no_one_makes_for_an_item_that_is_known_to_be_gone():
    _, belief = believing(OPEN)
    belief.set_goals([(2, 5), (18, 5)], wander=0, once=True)
    belief.saw((10, 5))
    belief.checked((2, 5), visited=True)
    assert belief.goal_chances() == pytest.approx([0, 1])


@pytest.mark.parametrize(
    ("level", "watcher_at", "shy", "gets_there"),
    [(OPEN, (12, 5), 0, True), (OPEN, (12, 5), 9, False), (OPEN, (0.5, 5), 7, True), (HALVES, (12, 5), 9, True)],
)
def test_a_shy_target_runs_only_from_a_watcher_that_it_has_ahead_and_in_sight(level, watcher_at, shy, gets_there):
    world, belief = believing(level, shy=shy, trip=3, stay=0.1, doubt=0, guesses=300)
    belief.set_goals([(8.5, 5.5)], wander=0, pause=100)
    belief.saw((2.5, 5.5))
    run(world, 0.5)
    belief.watchers = world.spawn(idle, watcher_at, senses=bt.Senses(sight=0))
    run(world, 1)
    fork = world.fork()
    for each in (world, fork):
        run(each, 2.5)
    assert belief.chance_near((8.5, 5.5), 1) == pytest.approx(float(gets_there), abs=0.1)
    assert (fork.board["belief"].snapshot().values == belief.snapshot().values).all()
