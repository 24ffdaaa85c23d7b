"""Agents on links, at doors and on costly ground."""

import itertools
import math

import numpy as np
import pytest
import shapely
from keep import go, keep, play, step
from playing import FAILURE, RUNNING, SUCCESS, Count, flag, idle, run
from shapely import box

from outwit import bt, eqs
from outwit.common import OutwitError

KEEP = keep()
HALL, ROOM, VAULT, LOFT = (3.0, 12.0, 0.0), (25.0, 16.0, 0.0), (36.0, 10.0, 0.0), (30.0, 15.0, 4.0)
FOOT, TOP = (25, 19.6, 0), (25, 19.6, 4)


def outcomes(world):
    return [agent.board["outcome"] for agent in world.agents]


def assert_out_of_walls(level, trails):
    for trail in trails.swapaxes(0, 1):
        a, b = trail[:-1], trail[1:]
        walked = a[:, 2] == b[:, 2]
        assert level.without_door("hall").sees(a[walked], b[walked]).all()


def on_the_ladder(tree=None, **options):
    world = bt.World(KEEP)
    agent = go(world, ROOM, LOFT, tree, **options)
    play(world, until=lambda: world.crossing_of(agent))
    return world, agent


def at_the_vault(seconds=1.0):
    world = bt.World(KEEP.with_door("vault", KEEP.doors["vault"].shape, "brass", seconds=seconds, floor=0))
    agent = go(world, ROOM, VAULT, keys=["brass"])
    play(world, until=lambda: world.crossing_of(agent))
    return world, agent


@pytest.mark.parametrize("moved_by", ["world", "host"])
@pytest.mark.parametrize("radius", [0, 0.4])
@pytest.mark.parametrize("dt", [1 / 60, 0.1, 0.37, 2.5])
def test_an_agent_goes_through_a_door_up_a_ladder_and_down_a_drop(moved_by, radius, dt):
    world, met = bt.World(KEEP), []
    tree = lambda: bt.Patrol([LOFT, (3, 6, 0)], mode="once")  # noqa: E731
    agent = go(world, HALL, None, tree, radius=radius, moved_by=moved_by)

    def is_back():
        met.append(getattr(world.crossing_of(agent), "name", None))
        return agent.board["outcome"]

    if dt > 1 and moved_by == "host":
        agent.speed = 0.4  # A host that strides straight on for ten metres has no use for a path.
    trails = play(world, dt, [agent] * (moved_by == "host"), is_back, seconds=600)
    assert outcomes(world) == ["arrived"]
    assert agent.distance_to((3, 6, 0)) < 0.4
    assert [name for name, _ in itertools.groupby(met) if name][:2] == ["hall", "up"]
    assert world.level.doors["hall"].is_open
    assert not KEEP.doors["hall"].is_open
    if dt < 0.2 and moved_by == "world":
        assert KEEP.without_door("hall").clearance(trails[~np.isnan(trails[..., 0])]).min() >= 0.99 * radius


def test_a_trip_takes_the_time_of_its_ground_its_doors_and_its_links():
    level = eqs.Level((0, 0, 40, 2), [box(30, 0, 34, 2)]).with_door("door 1", box(5, 0, 6, 2), seconds=1.5)
    level = level.with_area("mud", box(10, 0, 14, 2), speed=0.25).with_area("road", box(20, 0, 28, 2), speed=2)
    for seconds, expected in [(None, 3), (0, 0), (2, 2)]:
        world = bt.World(level.with_link("jump", (29, 1), (35, 1), seconds=seconds))
        go(world, (1, 1), (39, 1), speed=2, radius=0)
        play(world, 0.02)
        assert world.time == pytest.approx(20 / 2 + 1.5 + 4 / 0.5 + 8 / 4 + expected, abs=0.25)


def test_a_host_is_told_to_slow_down_on_slow_ground():
    world = bt.World(KEEP)
    agent = go(world, (19, 19, 0), (19, 12, 0), moved_by="host", costs={"mud": 1})
    world.step(0.1)
    assert agent.desired_velocity == pytest.approx((0, -2))


@pytest.mark.parametrize("dt", [1 / 60, 0.1])
def test_a_host_is_not_led_across_the_corners_of_a_fire(dt):
    fire = box(8, 3, 12, 17)
    world = bt.World(eqs.Level((0, 0, 20, 20)).with_area("fire", fire, math.inf))
    agent = go(world, (7, 6), (13, 7), moved_by="host", radius=0.5)
    assert not shapely.contains_xy(fire, *play(world, dt, [agent])[:, 0].T).any()
    assert outcomes(world) == ["arrived"]


def test_the_world_carries_an_agent_evenly_and_a_teleporter_at_the_end():
    world, agent = on_the_ladder()
    heights = [world.step(0.25) or agent.position[2] for _ in range(4)]
    assert heights == pytest.approx([1, 2, 3, 4])
    assert world.crossing_of(agent) is None
    world = bt.World(KEEP.with_link("beam", ROOM, LOFT, cost=0, kind="teleporter", seconds=1))
    agent = go(world, ROOM, LOFT)
    assert [world.step(0.25) or agent.position for _ in range(4)] == [ROOM, ROOM, ROOM, LOFT]


def test_one_without_speed_is_stuck_before_a_link_and_not_on_it():
    world = bt.World(KEEP)
    agent = go(world, (2, 2, 4), (3, 6, 0), speed=0)
    play(world, seconds=5)
    assert outcomes(world) == ["failed"]
    assert world.crossing_of(agent) is None


def places(x, y, height, count):
    return [(x + 1.2 * (k % 5), y + 1.8 * (k // 5), height) for k in range(count)]


@pytest.mark.parametrize(("moved_by", "dt"), [("world", 1 / 30), ("world", 0.1), ("world", 0.2), ("host", 0.06)])
@pytest.mark.parametrize("back", [0, 10])
@pytest.mark.parametrize(
    ("there", "door_seconds"), [((34, 3, 4), 0), ((1, 8, 0), 0), ((1, 8, 0), 4)], ids=["ladder", "door", "slow door"]
)
def test_a_crowd_gets_through(there, door_seconds, back, moved_by, dt):
    world = bt.World(level := keep(door_seconds=door_seconds))
    for k, trip in enumerate(zip(places(22, 8, 0, 20), places(*there, 20), strict=True)):
        go(world, *trip[:: -1 if k < back else 1], lambda: bt.MoveTo("goal", within=3), moved_by=moved_by)
    trails = play(world, dt, world.agents * (moved_by == "host"), seconds=40)
    assert outcomes(world) == ["arrived"] * 20
    assert all(math.dist(each.position, each.board["goal"]) < 5 for each in world.agents)
    assert_out_of_walls(level, trails)


def test_a_crowd_presses_against_a_locked_door_until_someone_brings_the_key():
    world = bt.World(KEEP)
    for place in places(22, 8, 0, 19):
        go(world, place, VAULT, lambda: bt.Follow("goal", 1, partial=True), costs={"ladder": math.inf})
    trails = play(world, until=lambda: world.time > 6)
    assert 29.7 < trails[..., 0].max() < 30.3 - 0.39
    world.set_walker(max(world.agents, key=lambda agent: agent.position[0]), keys=["brass"])
    play(world, until=lambda: sum(agent.position[0] > 31 for agent in world.agents) > 5)


def test_those_who_wait_at_a_door_go_on_when_another_has_opened_it():
    world, agent = at_the_vault(seconds=30)
    world.level = world.level.with_door_open("vault")
    play(world, seconds=3)
    assert agent.position == VAULT


@pytest.mark.parametrize("change", ["key", "lock", "costs"])
def test_a_door_stays_shut_if_the_agent_loses_the_right_while_opening_it(change):
    world, agent = at_the_vault()
    if change == "lock":
        world.level = world.level.with_door("vault", KEEP.doors["vault"].shape, "iron", floor=0)
    else:
        world.set_walker(agent, **{"keys": []} if change == "key" else {"costs": {"door": math.inf}})
    run(world, 4)
    assert outcomes(world) == ["failed"]
    assert not world.level.doors["vault"].is_open


@pytest.mark.parametrize("budget", [1, 24])
def test_a_door_that_is_shut_again_is_opened_again_and_a_locked_one_stops_all(budget):
    for key, outcome in [(None, "arrived"), ("iron", "failed")]:
        world = bt.World(KEEP.with_door_open("hall"), route_budget=budget)
        for place in places(4, 8, 0, 10):
            go(world, place, (place[0] + 18, place[1] - 5, 0), lambda: bt.MoveTo("goal", within=2))
        play(world, until=lambda world=world: max(each.position[0] for each in world.agents) > 13)
        world.level = world.level.with_door("hall", KEEP.doors["hall"].shape, key, floor=0)
        trails = play(world)
        assert outcomes(world) == [outcome] * 10
        assert world.level.doors["hall"].is_open == (key is None)
        assert key is None or trails[..., 0].max() < 14.3


def test_agents_take_up_areas_and_links_that_appear_in_mid_move():
    world, fire = bt.World(eqs.Level((0, 0, 40, 20))), box(10, 4, 14, 20)
    agent = go(world, (2, 10), (38, 10))
    run(world, 1)
    world.level = world.level.with_area("fire", fire, 50)
    trails = play(world, until=lambda: agent.position[0] > 15)
    assert not shapely.contains_xy(fire.buffer(-1e-6), *trails[:, 0].T).any()
    world.level = world.level.with_link("beam", (17, 3), (37, 10), cost=0)
    play(world, seconds=1.5)
    assert agent.position == (38, 10)


@pytest.mark.parametrize("tree", [lambda: bt.MoveTo((2, 10)), lambda: bt.Flee((19.5, 10), 14)])
def test_one_whom_a_fire_surrounds_walks_out_but_not_through_a_locked_door(tree):
    level = eqs.Level((0, 0, 30, 20), [box(20, 0, 20.2, 8), box(20, 12, 20.2, 20)])
    world = bt.World(level.with_door("vault", box(20, 8, 20.2, 12), key="brass"))
    go(world, (19, 10), None, tree)
    world.level = world.level.with_area("fire", box(12, 0, 20, 20), math.inf)
    assert play(world)[..., 0].max() <= 19
    assert outcomes(world) == ["arrived"]


def test_no_one_takes_a_link_that_is_gone_or_forbidden():
    for change in (
        lambda world: setattr(world, "level", world.level.without_link("up")),
        lambda world: world.set_walker(world.agents[0], costs={"ladder": math.inf}),
    ):
        world = bt.World(KEEP)
        go(world, ROOM, LOFT)
        run(world, 0.7)
        change(world)
        assert play(world)[..., 2].max() == 0
        assert outcomes(world) == ["failed"]


@pytest.mark.parametrize(
    ("change", "outcome"),
    [
        (lambda level: level.without_link("up"), "arrived"),
        (lambda level: level.with_link("up", (22, 2, 0), (22, 2, 4)), "arrived"),
        (lambda level: level.with_obstacle("crate", box(24, 19, 26, 20), floor=4), "arrived"),
        (lambda level: level.with_door("new", box(27, 0, 28, 20), floor=4), "arrived"),
        (lambda level: level.with_area("fire", box(27, 0, 28, 20), math.inf, floor=4), "failed"),
    ],
)
def test_one_on_a_link_gets_across_whatever_changes(change, outcome):
    world, agent = on_the_ladder()
    world.step(0.3)
    world.level = change(world.level)
    run(world, 4)
    assert outcomes(world) == [outcome]
    assert agent.position[2] == 4
    assert all(door.is_open for door in world.level.floors[4].doors.values())


def test_a_new_move_on_a_link_starts_from_its_far_end():
    world, agent = on_the_ladder()
    world.step(0.3)
    world.replace_tree(agent, idle)
    order = agent.move_to(ROOM)
    assert np.array(order.waypoints) == pytest.approx(np.array([TOP, TOP, FOOT, ROOM]))
    play(world, until=lambda: order.status != "moving")
    assert agent.position == pytest.approx(ROOM)


@pytest.mark.parametrize(("end", "outcome", "height"), [("finish", "arrived", 4), ("fail", "failed", 0)])
def test_a_callback_gets_a_crossing_once_and_says_how_it_ends(end, outcome, height):
    (world, agent), calls = on_the_ladder(), []
    world.on_link("ladder", calls.append)
    run(world, 5)
    assert calls == [world.crossing_of(agent)]
    assert agent.position[2] == 0
    assert agent.desired_velocity == (0, 0)
    agent.position = (25, 19, 3)
    getattr(calls[0], end)()
    play(world)
    assert (outcomes(world), agent.position[2], len(calls)) == ([outcome], height, 1)


@pytest.mark.parametrize(("end", "outcome"), [("finish", "arrived"), ("fail", "failed")])
def test_a_callback_may_take_over_at_doors(end, outcome):
    world, _ = at_the_vault(seconds=50)
    world.on_link("door", lambda crossing: getattr(crossing, end)())
    play(world, seconds=4)
    assert outcomes(world) == [outcome]
    assert world.level.doors["vault"].is_open == (end == "finish")


def test_the_world_carries_in_a_fork_and_once_the_callback_is_removed():
    world, _ = on_the_ladder()
    world.on_link("up", lambda crossing: None)
    run(world, 2)
    play(fork := world.fork())
    world.on_link("up", None)
    play(world)
    assert outcomes(world) == outcomes(fork) == ["arrived"]
    assert world.time == fork.time


def test_a_callback_that_raises_or_despawns_holds_up_no_one_else():
    world = bt.World(KEEP)
    first, second, third = (go(world, FOOT, LOFT, radius=0) for _ in range(3))
    actions = {first: bt.Crossing.finish, second: lambda _: world.despawn(second), third: lambda _: 1 / 0}
    world.on_link("ladder", lambda crossing: actions[crossing.agent](crossing))
    with pytest.raises(ZeroDivisionError):
        run(world, 1)
    world.crossing_of(third).finish()
    play(world, seconds=5)
    assert outcomes(world) == ["arrived"] * 2
    assert world.crossing_of(second) is None


def climbing(action=lambda: bt.Wait(3)):
    return lambda: bt.OnLink("ladder", action(), bt.MoveTo("goal"))


@pytest.mark.parametrize("think_rate", [None, 2])
@pytest.mark.parametrize(("status", "outcome", "height"), [(SUCCESS, "arrived", 4), (FAILURE, "failed", 0)])
def test_a_subtree_takes_over_before_a_callback(status, outcome, height, think_rate):
    tree = climbing(lambda: bt.Sequence("climb", True, [bt.Wait(3), Count("climbs", status)]))
    world, agent = on_the_ladder(tree, think_rate=think_rate)
    world.on_link("ladder", lambda crossing: pytest.fail("The tree comes first."))
    run(world, 2.5)
    assert agent.position[2] == 0
    assert agent.board["link"] is world.crossing_of(agent)
    play(world)
    assert (outcomes(world), agent.position[2], agent.board["climbs"]) == ([outcome], height, 1)


def test_a_subtree_starts_afresh_at_each_link():
    level = eqs.Level.stack({height: eqs.Level((0, 0, 9, 9)) for height in (0, 4, 8)})
    for height in (0, 4):
        level = level.with_link(f"from {height}", (5, 5, height), (5, 5, height + 4), kind="ladder")
    world = bt.World(level)
    agent = go(world, (5, 5, 0), (5, 5, 8), climbing(lambda: Count("climbs", RUNNING)))
    for _ in range(2):
        run(world, 1)
        agent.board["link"].finish()
    play(world)
    assert agent.board["climbs"] == 2
    assert agent.position == (5, 5, 8)


@pytest.mark.parametrize("how", ["interrupt", "replace_tree"])
def test_the_world_finishes_a_crossing_that_a_tree_has_dropped(how):
    def tree():
        return bt.Selector("top", False, [bt.Sequence("stop", False, [flag("stop"), idle()]), climbing(idle)()])

    world, agent = on_the_ladder(tree)
    run(world, 2)
    agent.board["stop"] = True
    if how == "replace_tree":
        world.replace_tree(agent, idle)
    run(world, 2)
    assert agent.position == pytest.approx(TOP)
    assert agent.order is world.crossing_of(agent) is None


@pytest.mark.parametrize("in_a_step", [False, True])
def test_one_who_is_despawned_on_a_link_fails_its_crossing(in_a_step, tmp_path):
    action = lambda: bt.Do(lambda node: node.world.despawn(node.agent) if in_a_step else RUNNING)  # noqa: E731
    world, agent = on_the_ladder(climbing(action))
    crossing, order = world.crossing_of(agent), agent.order
    world.step(0.1) if in_a_step else world.despawn(agent)
    run(world, 2)
    assert (order.status, world.crossing_of(agent), agent.position[2]) == ("cancelled", None, 0)
    assert in_a_step or crossing.status == "failed"
    assert bt.World.load(world.save(tmp_path / "game"), KEEP, []).agents == ()


def carried():
    return bt.Patrol([LOFT, VAULT, (3, 6, 4), HALL])


def climber():
    return bt.OnLink("ladder", bt.Wait(0.7), bt.OnLink("door", bt.Wait(0.4), carried()))


def state(world):
    agents = [
        (each.position, each.heading, each.desired_velocity, each.order and each.order.waypoints)
        for each in world.agents
    ]
    return agents, [door.is_open for door in world.level.doors.values()], list(world.level.areas)


def test_forks_and_saves_resume_exactly_from_every_step(tmp_path):
    world, copies, kinds = bt.World(KEEP, route_budget=1), [], set()
    world.spawn(carried, HALL, speed=9, radius=0.4, keys=["brass"])
    world.spawn(climber, (5, 11, 0), speed=9, radius=0.4, costs={"mud": 5})
    world.spawn(carried, LOFT, speed=7, radius=0.4)
    for number in range(90):
        saved = bt.World.load(world.save(tmp_path / "game"), KEEP, [carried, climber], strict=True)
        copies = [*copies[-22:], world.fork(), saved]
        for each in (world, *copies):
            each.step(0.2)
            if number == 20:
                each.level = each.level.with_area("tar", box(24, 8, 28, 12), 3, speed=0.5, floor=0)
                each.set_walker(each.agents[1], keys=["brass"])
        assert [state(each) for each in copies] == [state(world)] * len(copies)
        kinds |= {(agent.id, crossing.name) for agent in world.agents if (crossing := world.crossing_of(agent))}
    assert kinds >= {(1, "hall"), (0, "up"), (0, "drop"), (1, "up")}


@pytest.mark.parametrize("moved_by", ["world", "host"])
def test_pixels_behave_like_metres(moved_by):
    trails = []
    for unit in (1, 32):
        world = bt.World(keep(unit))
        for start in (HALL, (5, 8, 0)):
            trip = (tuple(unit * each for each in place) for place in (start, (8, start[1], 4)))
            go(world, *trip, speed=4 * unit, radius=0.4 * unit, moved_by=moved_by)
        trails.append(play(world, hosted=world.agents * (moved_by == "host")) / unit)
    np.testing.assert_allclose(*trails, atol=0.01)


def test_a_host_that_puts_an_agent_on_another_floor_makes_it_replan():
    world = bt.World(KEEP)
    agent = go(world, ROOM, (28, 3, 0), moved_by="host")
    step(world, 0.1, [agent])
    agent.position = LOFT
    assert np.isnan(play(world, hosted=[agent])).any()
    assert agent.distance_to((28, 3, 0)) < 0.2


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda world: go(world, HALL, LOFT, costs={"mdu": 2}), 'Did you mean "mud"'),
        (lambda world: go(world, HALL, LOFT, keys=[1]), "names of keys"),
        (lambda world: world.set_walker(world.agents[0], costs={"mud": 0}), "above zero"),
        (lambda world: world.on_link("ladder", 3), "a function"),
        (lambda world: bt.OnLink(idle(), idle(), idle()), "name or kind"),
    ],
)
def test_bad_input_is_refused_and_changes_nothing(call, message):
    world, agent = on_the_ladder()
    with pytest.raises(OutwitError, match=message):
        call(world)
    play(world)
    assert world.agents == (agent,)
    assert agent.position == LOFT
