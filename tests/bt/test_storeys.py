"""Senses, bodies, nodes and rankings on a level with floors and costs."""

import math

import numpy as np
import pytest
from keep import go, keep, play
from playing import FAILURE, idle, run
from shapely import box

from outwit import bt, eqs
from outwit.bt.plans import ranking
from outwit.common import OutwitError

KEEP = keep()


def test_no_one_is_seen_on_another_floor():
    world = bt.World(KEEP)
    below, above = world.add(at=(26, 5, 0)), world.add("above", (26, 5, 4))
    guard = world.spawn(lambda: bt.Sees("above"), (24, 5, 0), senses=bt.Senses(sight=10))
    world.step(0.1)
    assert guard.visible == [below]
    assert not guard.can_see(above)
    assert guard.root.status is FAILURE
    guard.position = (24, 5, 3)
    world.step(0.1)
    assert guard.visible == [above]
    assert guard.last_known(above).position == (26, 5, 4)


@pytest.mark.parametrize(("radius", "heard"), [(4.9, 0), (5.1, 1)])
def test_noise_goes_through_floors_by_the_straight_line(radius, heard):
    world = bt.World(KEEP)
    guard = world.spawn(idle, (24, 5, 0))
    world.noise((27, 5, 4), radius)
    run(world, 0.2)
    assert [event.position for event in guard.take_events("noise")] == [(27, 5, 4)] * heard


def test_bodies_meet_only_on_their_own_floor():
    world = bt.World(KEEP)
    still = [world.spawn(idle, (25, 5, height), radius=0.5) for height in (0, 4)]
    world.add(at=(25, 8, 4), radius=1)
    walker = go(world, (22, 8, 0), (28, 8, 0))
    assert (play(world, until=lambda: walker.board["outcome"])[:, 2, 1] == 8).all()
    assert [each.position for each in still] == [(25, 5, 0), (25, 5, 4)]


def test_a_claim_holds_only_on_its_floor():
    world, spots = bt.World(KEEP), [(25, 5, 0), (25.5, 5, 0), (25, 5, 4), (25.5, 5, 4)]
    query = eqs.Query(eqs.Points(spots))
    for _ in range(3):
        world.spawn(
            lambda: bt.Sequence("hold", True, [bt.RunQuery(query, "spot", claim=6), idle()]), spots[0], team="a"
        )
    run(world, 0.3)
    assert [agent.board.get("spot") for agent in world.agents] == [spots[0], spots[2], None]


def test_a_tree_asks_with_its_own_costs_and_keys():
    world = bt.World(KEEP)
    chests = [world.add(at=place, tags=["chest"]) for place in [(32, 10, 0), (25, 19, 4), (15.2, 0.2, 0)]]
    query = eqs.Query(eqs.Entities("chest"), eqs.PathCost("self").prefer_low())
    for own in ({"keys": ["brass"]}, {}, {"costs": {"ladder": 50}}):
        world.spawn(lambda: bt.RunQuery(query, "chest"), (28, 10, 0), **own)
    world.step(0.1)
    assert [agent.board["chest"] for agent in world.agents] == chests


def test_a_sampler_measures_all_the_way_up_a_ladder():
    world = bt.World(KEEP)
    agent = go(world, (25, 15.6, 0), (25, 15.6, 4), speed=1, radius=0)
    features = {"line": eqs.Distance("goal"), "cost": eqs.PathCost("goal"), "seen": eqs.LineOfSight("goal")}
    world.add_system(sampler := bt.Sampler(agent, features, ["win"], interval=0.25))
    play(world, 0.25)
    samples = sampler.dataset(ended=True).samples
    assert samples[0] == pytest.approx([math.hypot(0.25, 4), 12.55, 0], abs=1e-4)
    assert (np.diff(samples[:, 1]) <= 1e-6).all()
    assert samples[-1] == pytest.approx([0, 0, 1], abs=1e-4)


def test_a_patrol_follows_a_line_on_its_floor_and_goes_as_near_as_it_can():
    line = eqs.Marker("round", (22, 2, 4), shape=box(22, 2, 26, 6))
    world = bt.World(KEEP)
    above = go(world, (25, 16, 0), None, lambda: bt.Patrol(line, mode="once"))
    below = go(world, (20, 5, 0), None, lambda: bt.Patrol([(31.5, 10, 0)], mode="once", partial=True))
    play(world)
    assert above.position == (22, 2, 4)
    assert below.position == pytest.approx((29.9, 10, 0))
    assert [agent.board["outcome"] for agent in world.agents] == ["arrived"] * 2


@pytest.mark.parametrize("moved_by", ["world", "host"])
def test_a_follower_keeps_up_over_a_ladder_and_a_drop(moved_by):
    world = bt.World(KEEP)
    leader = go(world, (25, 16, 0), None, lambda: bt.Patrol([(10, 10, 4), (8, 8, 0)], mode="once"), name="leader")
    follower = go(world, (25, 12, 0), None, lambda: bt.Follow("leader", 1.5), moved_by=moved_by)
    trails = play(world, hosted=[follower] * (moved_by == "host"), until=lambda: world.time > 25)
    assert follower.board["outcome"] is None
    assert follower.distance_to(leader) < 1.7
    assert np.nanmax(trails[:, 1, 2]) == 4
    assert leader.board["outcome"] == "arrived"


def test_one_who_is_right_below_a_target_has_not_reached_it():
    world = bt.World(KEEP)
    agent = go(world, (25, 16, 0), (25, 16, 4), lambda: bt.MoveTo("goal", within=5))
    play(world)
    assert agent.position[2] == 4


def test_facing_is_as_seen_from_above():
    world = bt.World(KEEP)
    agents = [world.spawn(lambda: bt.Face((25, 9, 4)), (25, y, 0), heading=3) for y in (5, 9)]
    world.step(0.1)
    assert [agent.heading for agent in agents] == [math.pi / 2, 3]


def test_one_who_is_cornered_flees_up_a_ladder_or_over_a_pit():
    closet = eqs.Level((0, 0, 30, 30), [box(6, 0, 30, 30), box(0, 3, 6, 30)])
    up = eqs.Level.stack({0: closet, 3: eqs.Level((0, 0, 30, 30))}).with_link("up", (5, 1, 0), (5, 1, 3), seconds=2)
    over = eqs.Level((0, 0, 30, 3), [box(6, 0, 9, 3)]).with_link("jump", (5, 1), (10, 1), seconds=2)
    for level, height in [(up, (0,)), (over, ())]:
        world, threat = bt.World(level), (1, 1, *height)
        agent = go(world, (3, 1, *height), threat, lambda: bt.Flee("goal", 14))
        play(world)
        assert agent.board["outcome"] == "arrived"
        assert agent.distance_to(threat) >= 14


def test_a_flight_keeps_off_costly_ground_unless_there_is_no_other():
    field = eqs.Level((0, 0, 40, 40))
    for shape, wades in [(box(22, 0, 40, 40), False), (box(0, 0, 40, 40), True)]:
        world = bt.World(field.with_area("swamp", shape, 30))
        agent = go(world, (20, 20), (18, 20), lambda: bt.Flee("goal", 10))
        assert (play(world)[..., 0].max() > 22.5) == wades
        assert agent.board["outcome"] == "arrived"


@pytest.mark.parametrize("count", [10, 120])
@pytest.mark.parametrize("floors", [False, True])
def test_a_ranking_goes_by_the_cost_of_each_way(count, floors):
    level = KEEP.with_area("road", box(0, 1, 40, 2), 0.1, floor=0).with_link("beam", (28, 5, 0), (38, 18, 4), 0)
    level, rng = level if floors else level.floors[0], np.random.default_rng(count)
    world, axes = bt.World(level), 3 if floors else 2
    places = np.column_stack([rng.uniform(1, (39, 19), (count, 2)), rng.choice([0, 4], count)])[:, :axes]
    places, rewards = places[level.clearance(places) > 0.6], rng.uniform(1, 9, count)
    loot = [
        world.add(at=place, tags=["loot"], board={"worth": worth})
        for place, worth in zip(places, rewards, strict=False)
    ]
    ranker = ranking.Ranker(ranking.Pool("loot", reward="worth", difficulty=3))
    for own in ({}, {"keys": ["brass"], "costs": {"mud": 0.2}}, {"costs": {"door": math.inf}}):
        me = world.spawn(idle, (27, 3, 0)[:axes], speed=2, radius=0.4, **own)
        scores = rewards[: len(loot)] / (level.path_costs(me.position, places, 0.4, **own) / 2 + 3)
        result = ranker.rank(me)
        assert result.best is loot[scores.argmax()]
        assert result.top_score == pytest.approx(scores.max(), rel=0.01)


def test_positions_need_a_height_on_a_floor():
    world = bt.World(KEEP)
    for place, message in [((3, 3), "height"), ((3, 3, 2), "on no floor"), ((14.5, 3, 0), "inside a wall")]:
        with pytest.raises(OutwitError, match=message):
            world.spawn(idle, place)
    world.spawn(idle, (14.5, 3, 4))
    with pytest.raises(OutwitError, match="flat level"):
        world.level = KEEP.floors[0]
