"""Worlds on a surface in three dimensions. Places are written upright, and turned for a level whose y is up."""

import math

import numpy as np
import pytest
from bridge_space import TOP, Bridge, BridgeSight, bridge_world, nearest_floor

from outwit import bt, eqs
from outwit.common.axes import upright
from outwit.common.errors import OutwitError

ON, UNDER = (20.0, 10.0, TOP), (20.0, 10.0, 0.0)


def y_up(*place):
    return upright(tuple(map(float, place)), 1)


def idle():
    return bt.Wait(99)


def step(world, seconds, dt=0.1):
    for _ in range(round(seconds / dt)):
        world.step(dt)
        for agent in world.agents:
            if agent.board.get("hosted"):
                agent.position = np.add(agent.position, np.multiply(agent.desired_velocity, dt))


def is_on_surface(agent, slack=1e-9):
    x, y, height = upright(agent.position, agent.world.navigator.up)
    return not np.isnan(nearest_floor(np.array(x), np.array(y), height, slack))


def ask(query, **contexts):
    return query.run(None, contexts, sight=BridgeSight(1), navigator=Bridge(1))


def test_a_pattern_lies_on_each_floor_within_its_reach_and_nowhere_else():
    def places(centre, **settings):
        return ask(eqs.Query(eqs.Ring(count=4, **settings)), self=y_up(*centre)).items

    assert {each[1] for each in places(UNDER, radius=1)} == {0}
    assert {each[1] for each in places(UNDER, radius=1, all_floors=True)} == {0, TOP}
    expected = [(28, 10, 0), (20, 18, 0), (12, 10, 0), (12, 10, TOP), (20, 2, 0)]
    assert places(UNDER, radius=8) == [y_up(*each) for each in expected]
    assert places((7, 10, 1.5), radius=1) == [(8, 2, 10), (7, 1.5, 11), (6, 1, 10), (7, 1.5, 9)]
    assert len(places((0.5, 0.5, 0), radius=1)) == 2


def test_a_reachable_grid_keeps_the_floor_that_is_a_short_walk_from_each_centre():
    query = eqs.Query(eqs.ReachableGrid("both", radius=1, spacing=1, max_path=1.1))
    assert [each[1] for each in ask(query, both=[y_up(*ON), y_up(*UNDER)]).items] == [TOP] * 5 + [0] * 5


def test_height_is_of_the_candidate_or_above_a_context_and_is_zero_on_a_flat_level():
    query = eqs.Query(eqs.Points("places"), eqs.Height().prefer_high(), eqs.Height("foes").prefer_high())
    result = ask(query, places=[y_up(*UNDER), y_up(*ON)], foes=[y_up(6, 10, 1), y_up(1, 1, 0)])
    assert (result.best, result.values(0).tolist(), result.values(1).tolist()) == (y_up(*ON), [0, 3], [-1, 2])
    assert query.run(None, {"places": [(1, 2)], "foes": (3, 4)}).values(1).tolist() == [0]


def test_directions_are_along_the_ground():
    watcher = bridge_world(1).add(at=y_up(20, 5, 0), heading=math.pi / 2)
    tests = eqs.Facing("self").prefer_high(), eqs.ViewCone("self", range=5.5).prefer_high()
    result = ask(eqs.Query(eqs.Points("places"), *tests), self=watcher, places=[y_up(*UNDER), y_up(*ON), (25, 0, 5)])
    assert result.values(0) == pytest.approx([1, 1, 0])
    assert result.values(1).tolist() == [1, 0, 0]
    cone = eqs.Cone(radius=1, spacing=1, angle=0, toward="aim")
    assert ask(eqs.Query(cone), self=watcher, aim=y_up(*ON)).best == pytest.approx((20, 0, 6))


def test_a_spawn_settles_on_the_surface_or_is_refused():
    world = bridge_world(1)
    assert world.spawn(idle, (20, 3.4, 10)).position == (20, 3, 10)
    assert world.positions_of(world.agents).tolist() == [[20, 3, 10]]
    with pytest.raises(OutwitError, match=r"not on walkable ground.*Its y is"):
        world.spawn(idle, (20, 10, 3))
    with pytest.raises(OutwitError, match="another up axis"):
        world.navigator = Bridge(2)


@pytest.mark.parametrize("moved_by", ["world", "host"])
def test_a_walker_goes_from_under_a_bridge_onto_it_and_stays_on_the_surface(moved_by):
    world = bridge_world(1)
    agent = world.spawn(
        idle, y_up(*UNDER), speed=8, radius=0.3, moved_by=moved_by, board={"hosted": moved_by == "host"}
    )
    order = agent.move_to(y_up(*ON))
    assert order.waypoints[-1] == y_up(*ON)
    assert order.waypoints[0][1] == 0
    for _ in range(55):
        step(world, 0.1)
        assert is_on_surface(agent)
    assert order.status == "arrived"
    assert agent.position == pytest.approx(y_up(*ON))


@pytest.mark.parametrize("moved_by", ["world", "host"])
def test_speed_and_range_are_measured_along_a_slope(moved_by):
    world, start, goal = bridge_world(1), y_up(4.5, 10, 0.25), y_up(9.5, 10, 2.75)
    agent = world.spawn(idle, start, speed=2, moved_by=moved_by, board={"hosted": moved_by == "host"})
    order = agent.move_to(goal, within=2)
    step(world, 1)
    assert agent.distance_to(start) == pytest.approx(2)
    assert agent.desired_velocity == pytest.approx((4 / 5**0.5, 2 / 5**0.5, 0))
    step(world, 1.5)
    assert order.status == "arrived"
    assert 1.85 < agent.distance_to(goal) <= 2.05


def test_a_goal_that_is_in_range_only_from_above_is_still_walked_to():
    agent = bridge_world(1).spawn(idle, y_up(6, 10, 1))
    assert agent.move_to(y_up(8, 10, 2), within=2.1).status == "moving"


def test_one_long_step_round_several_corners_ends_on_the_right_floor():
    world = bridge_world(1)
    agent = world.spawn(idle, y_up(*UNDER), speed=30)
    agent.move_to(y_up(*ON))
    world.step(1)
    assert agent.position[1] == TOP


@pytest.mark.parametrize(("height", "swerves"), [(0, False), (TOP, True)])
@pytest.mark.parametrize("other_walks", [False, True])
def test_bodies_meet_only_on_one_floor(height, swerves, other_walks):
    world = bridge_world(1)
    agent = world.spawn(idle, y_up(14, 10, TOP), radius=0.5, speed=4)
    other = world.spawn(idle, y_up(19, 10, height), radius=0.5, speed=4, team="other")
    order, widest = agent.move_to(y_up(23, 10, TOP)), 0.0
    if other_walks:
        other.move_to(y_up(13, 10, height))
    for _ in range(30):
        world.step(0.1)
        widest = max(widest, abs(agent.position[2] - 10))
        assert agent.distance_to(other) > 0.95
    assert order.status == "arrived"
    assert widest > 0.3 if swerves else widest == 0


def test_one_who_is_put_under_its_goal_has_not_arrived():
    world = bridge_world(1)
    agent = world.spawn(idle, y_up(19, 10, TOP), moved_by="host", radius=0.3)
    order = agent.move_to(y_up(*ON))
    agent.position = y_up(*UNDER)
    step(world, 0.3)
    assert order.status == "moving"
    assert len(order.waypoints) > 1


def test_senses_give_places_in_the_levels_axes():
    world = bridge_world(1)
    senses = bt.Senses(sight=12, fov=1, detection=0.1)
    guard = world.spawn(idle, y_up(20, 2, 0), heading=math.pi / 2, senses=senses)
    above, below = world.add(at=y_up(20, 8.5, TOP)), world.spawn(idle, y_up(20, 10, 0), senses=bt.Senses(sight=9))
    step(world, 0.6)
    assert guard.visible == [above, below]
    assert below.visible == [guard]
    assert guard.can_see(above)
    assert not below.can_see(above)
    assert not guard.can_see(y_up(25, 2, 0))
    assert guard.last_known(above).position == above.position
    assert {each.position for each in guard.take_events("stage_up")} == {above.position, below.position}


def test_a_noise_carries_through_a_bridge_unless_it_is_muffled():
    world = bridge_world(1)
    below = world.spawn(idle, y_up(*UNDER))
    for radius, muffled in ((2.9, False), (3.1, False), (9, True)):
        world.noise(y_up(*ON), radius, data=radius, muffled=muffled)
    world.step(0.1)
    assert [each.data for each in below.take_events("noise")] == [3.1]


def test_a_claim_covers_a_slope_but_not_the_floor_above():
    spots = [y_up(*each) for each in (UNDER, ON, (6, 10, 1), (7, 10, 1.5), (6, 14, 0))]
    query, world = eqs.Query(eqs.Points(spots)), bridge_world(1)
    agents = [world.spawn(lambda: bt.RunQuery(query, "spot", claim=3), y_up(1, 1, 0)) for _ in range(4)]
    world.step(0.1)
    assert [each.board["spot"] for each in agents] == [*spots[:3], spots[4]]


def test_a_belief_spreads_along_a_bridge_and_not_through_it():
    world = bridge_world(1)
    belief = bt.Belief(world, None, speed=2, cell=1, bounds=(0, 0, 30, 20), guesses=200, stay=0.1)
    belief.saw(y_up(20.5, 10.5, TOP))
    assert belief.position == y_up(20.5, 10.5, TOP)
    step(world, 1)
    assert belief.chance_near(y_up(*ON), 4) > 0.95
    assert belief.chance_near(y_up(*UNDER), 4) == 0
    query = eqs.Query(eqs.LikelyPlaces(), eqs.Reveals().prefer_high(), eqs.ChanceNear(radius=9, after=1).prefer_high())
    result = ask(query, belief=belief)
    assert {each[1] for each in result.items} == {TOP}
    assert min(result.values(0).min(), result.values(1).min()) > 0.9


def test_influence_goes_down_a_ramp_to_the_yard():
    danger = bt.Influence(bridge_world(1), cell=1, bounds=(0, 0, 30, 20))
    danger.stamp(y_up(11.5, 10.5, TOP), radius=10)
    down, foot, under = danger.at([y_up(7.5, 10.5, 1.75), y_up(3.5, 10.5, 0), y_up(11.5, 10.5, 0)])
    assert down == pytest.approx(1 - 0.96 * (1 + math.hypot(1, 0.25) + 2 * math.hypot(1, 0.5)) / 10)
    assert 0 < foot < down
    assert under == 0


HIGH_GROUND = eqs.Query(
    eqs.Donut(inner=3, outer=9, rings=2, count=8),
    eqs.Height("player").prefer_high(2),
    eqs.LineOfSight("player").require(True),
    eqs.Facing("player").prefer_low(0.3),
    pick=eqs.RandomBest(),
)


def archer():
    return bt.Sequence("Post", True, [bt.RunQuery(HIGH_GROUND, "post", claim=1), bt.MoveTo("post"), bt.Face("player")])


def hound():
    return bt.MoveTo("player", intercept=True)


def runner():
    return bt.Patrol("route")


def follower():
    return bt.InFormation()


def busy(up):
    def at(*place):
        return upright(tuple(map(float, place)), up)

    world, senses = bridge_world(up, seed=3), bt.Senses(sight=15, fov=3, detection=0.3)
    route = [at(14, 10, TOP), at(2, 3, 0)]
    player = world.spawn(runner, at(3, 10, 0), name="player", speed=4, radius=0.3, board={"route": route})
    guards = [world.spawn(archer, at(2, y, 0), speed=5, radius=0.3, senses=senses, team="red") for y in (7, 13)]
    world.spawn(hound, at(1, 3, 0), speed=5, radius=0.3, acceleration=20)
    world.add_system(bt.Squad("pair", [player, world.spawn(follower, at(1, 10, 0), speed=5, radius=0.3)]))
    bt.Belief(world, player, guards, speed=4, cell=2, bounds=(0, 0, 30, 20), guesses=50, shy=3, rate=2)
    return world


def story(world, seconds):
    up, told = world.navigator.up, []
    for _ in range(round(seconds / 0.1)):
        world.step(0.1)
        assert all(map(is_on_surface, world.agents))
        for each in world.agents:
            told += [*upright(each.position, up), each.heading, *(other.id for other in each.visible)]
        told += upright(world.board["belief"].position, up)
    return told


def test_a_game_is_the_same_whichever_axis_is_up_and_goes_on_exactly_in_a_fork_and_after_a_load(tmp_path):
    world, twin = busy(1), busy(2)
    assert story(world, 2) == pytest.approx(story(twin, 2), abs=1e-9)
    assert sum(each.position[1] > 0.5 for each in world.agents) >= 3
    path, trees = world.save(tmp_path / "game"), [archer, hound, runner, follower]
    loaded = bt.World.load(
        path, None, trees, [bt.Squad("pair")], sight=BridgeSight(1), navigator=Bridge(1), strict=True
    )
    assert story(world.fork(), 1) == story(loaded, 1) == story(world, 1)


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ({"up": 0}, "up must be 1 or 2"),
        ({"headroom": 0}, "headroom"),
        ({"settle": lambda points, walker: None}, r"Bridge.settle\(\) must return"),
        ({"surface_at": lambda points, walker: ([99], [(0, 0, 0)])}, r"Bridge.surface_at\(\) must return"),
    ],
)
def test_a_faulty_surface_is_named(fault, words):
    vars(navigator := Bridge(1)).update(fault)
    query = eqs.Query(eqs.Ring(radius=1))
    with pytest.raises(OutwitError, match=words):
        query.run(None, {"self": bt.World(navigator=navigator).spawn(idle, y_up(*ON))}, navigator=navigator)
