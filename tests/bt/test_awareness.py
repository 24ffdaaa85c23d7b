"""Awareness that builds and fades, zones, wide bodies, the visibility hook, and senses on a dial."""

import dataclasses
import functools
import math

import numpy as np
import pytest
import shapely

from outwit import bt, eqs
from outwit.common import OutwitError

DIAL = eqs.Param("dial")
WALL = eqs.Level((-20, -20, 20, 20), [shapely.box(4, 0, 6, 9)])


def idle():
    return bt.Wait(1e9)


def lit(agent, target):
    return target.board.get("light", 1.0)


def scene(at=(5, 0), level=None, radius=0.0, think_rate=None, tree=idle, **senses):
    world = bt.World(level)
    player = world.add("player", at, radius=radius)
    guard = world.spawn(tree, (0, 0, *at[2:]), team="guards", senses=bt.Senses(**senses), think_rate=think_rate)
    return world, guard, player


def run(world, seconds, dt=0.05):
    for _ in range(round(seconds / dt)):
        world.step(dt)


def sensed(guard, player):
    return [player in guard.visible, guard.look_for(player), guard.last_known(player) is not None]


@pytest.mark.parametrize("think_rate", [None, 0.7, 3, 10])
@pytest.mark.parametrize("dt", [1 / 60, 0.1, 0.5])
def test_awareness_takes_the_detection_time_at_any_think_rate_and_step(think_rate, dt):
    world, guard, player = scene(detection=2, think_rate=think_rate)
    for value, stage in [(0.25, "unaware"), (0.5, "suspicious"), (0.75, "suspicious"), (1, "alert")]:
        run(world, 0.5, dt)
        assert (guard.awareness(player), guard.stage(player), guard.stage()) == (pytest.approx(value), stage, stage)


@pytest.mark.parametrize(
    ("distance", "angle", "rate"),
    [
        (1, 3, 1),
        (2, 0, 1),
        (6, 0, 0.8125),
        (10, 0, 0.25),
        (6, 0.5, 0.40625),
        (6, -0.9, 0.203125),
        (6, 1.1, 0),
        (11, 0, 0),
    ],
)
@pytest.mark.parametrize("unit", [1, 32])
def test_awareness_builds_by_the_zone_in_any_unit(distance, angle, rate, unit):
    at = unit * distance * math.cos(angle), unit * distance * math.sin(angle)
    world, guard, player = scene(at, detection=1, sight=10 * unit, near=2 * unit, fov=1, peripheral=2)
    world.step(0.5)
    assert guard.awareness(player) == pytest.approx(rate / 2)
    assert guard.can_see(at) == (rate > 0)


def test_a_target_is_glimpsed_before_it_is_seen_and_each_stage_sends_an_event():
    world, guard, player = scene(detection=1, sight=1e9, fov=1, fade=2)
    run(world, 0.25)
    assert sensed(guard, player) == [False, False, False]
    run(world, 0.25)
    assert sensed(guard, player) == [False, False, True]
    assert (guard.last_known(player).position, guard.last_known(player).sense) == ((5, 0), "glimpse")
    run(world, 0.5)
    assert sensed(guard, player) == [True, True, True]
    player.position = (-5, 0)
    run(world, 3)
    events = [each for kind in ("stage_up", "sighting", "stage_down") for each in guard.take_events(kind)]
    assert [each.data for each in events] == ["suspicious", "alert", None, "suspicious", "unaware"]
    assert [each.time for each in events] == pytest.approx([0.3, 1, 1, 1.7, 2.7], abs=0.051)
    assert {(each.source, each.position) for each in events} == {(player, (5, 0))}
    assert (guard.awareness(player), guard.last_known(player).age) == (0, pytest.approx(3))


def test_a_stage_does_not_flicker_at_its_threshold():
    world, guard, player = scene(detection=1, fade=1, fov=1, stages={"calm": 0, "wary": 0.4, "sure": 0.8})
    run(world, 0.4)
    for step in range(40):
        player.position = (5 if step % 2 else -5, 0)
        world.step(0.05)
        assert guard.stage() == "wary"
    assert (len(guard.take_events("stage_up")), guard.take_events("stage_down")) == (1, [])


def test_one_long_step_passes_through_every_stage():
    world, guard, _ = scene(detection=1)
    world.step(100)
    assert [each.data for each in guard.take_events("stage_up")] == ["suspicious", "alert"]


def test_a_disabled_guard_grows_no_more_aware():
    world, guard, player = scene(detection=1)
    run(world, 0.5)
    guard.enabled = False
    run(world, 1)
    assert guard.awareness(player) == pytest.approx(0.4)


@pytest.mark.parametrize("detection", [None, 0.5])
def test_every_way_of_seeing_obeys_the_visibility(detection):
    world, guard, player = scene(visibility=lit, detection=detection, tree=lambda: bt.Sees("player"))
    player.board["light"] = 0
    run(world, 1)
    assert (sensed(guard, player), guard.root.status) == ([False] * 3, bt.Status.FAILURE)
    player.board["light"] = np.float32(0.5)
    run(world, 0.5)
    assert guard.awareness(player) == pytest.approx(0.5 if detection else 1)
    run(world, 0.5)
    assert (sensed(guard, player), guard.root.status) == ([True] * 3, bt.Status.SUCCESS)
    player.board["light"], player.position = False, (6, 0)
    run(world, 0.1)
    assert (sensed(guard, player), guard.last_known(player).position) == ([False, False, True], (5, 0))


@pytest.mark.parametrize("scans", [True, False])
def test_without_detection_the_visibility_shortens_the_sight(scans):
    for light, is_seen in [(0.49, False), (0.5, True)]:
        world, guard, player = scene(sight=10, visibility=lit, scans=scans)
        player.board["light"] = light
        world.step(0.1)
        assert sensed(guard, player) == [is_seen and scans, is_seen, is_seen]


@pytest.mark.parametrize("light", [math.nan, -0.1, 1.5, None, "dark"])
def test_a_visibility_outside_0_to_1_is_refused(light):
    world, _, player = scene(visibility=lit)
    player.board["light"] = light
    with pytest.raises(OutwitError, match="visibility that lit gives player#0 for idle#1 must be a number from 0 to 1"):
        world.step(0.1)


@pytest.mark.parametrize(
    ("at", "senses", "is_seen"),
    [
        ((10, 0.4), {}, False),
        ((10, 0.4), {"wide_bodies": True}, True),
        ((10, 0.4), {"detection": 0}, True),
        ((10, 0.4), {"detection": 0, "wide_bodies": False}, False),
        ((10, 0.6), {"wide_bodies": True}, False),
        ((10, -0.4), {"wide_bodies": True, "fov": 0.001}, True),
        ((10, -0.6), {"wide_bodies": True, "fov": 0.001}, False),
        ((-10, 0), {"wide_bodies": True, "fov": 0.001}, False),
        ((-10.4, 0), {"wide_bodies": True, "sight": 10}, True),
    ],
)
def test_a_wide_body_is_seen_when_part_of_it_is(at, senses, is_seen):
    for level, place in [(WALL, at), (eqs.Level.stack({0: WALL, 3: WALL}), (*at, 3))]:
        world, guard, player = scene(place, level, 0.5, **senses)
        world.step(0.1)
        assert sensed(guard, player) == [is_seen] * 3


def test_the_scan_and_a_single_look_agree_among_walls_and_low_cover():
    rng = np.random.default_rng(1)
    level = WALL.with_obstacle("crate", shapely.box(-6, -6, -4, 4), height=1)
    world, senses = bt.World(level), bt.Senses(sight=14, fov=1, peripheral=2.5, near=3, wide_bodies=True)
    for _ in range(40):
        at = level.nearest_open(rng.uniform(-12, 12, 2), 0.8)
        agent = world.spawn(idle, at, heading=rng.uniform(0, 7), radius=rng.choice([0, 0.7]), senses=senses)
        world.set_stance(agent, rng.choice([0.5, 2]))
    world.systems["sense"].step(world, 0.1)
    for agent in world.agents:
        assert set(agent.visible) == {each for each in world.agents if each is not agent and agent.look_for(each)}
    assert sum(len(agent.visible) for agent in world.agents) > 150


def test_a_changing_crowd_matches_a_sum_kept_for_each_pair():
    rng, world, expected = np.random.default_rng(2), bt.World(), {}
    for step in range(120):
        if step < 60:
            world.spawn(idle, senses=bt.Senses(detection=0.5, fade=1, near=6, sight=0))
        if step % 7 == 6:
            world.despawn(world.agents[rng.integers(len(world.agents))])
        for agent in world.agents:
            agent.position = rng.uniform(0, 14, 2) if rng.random() < 0.2 else agent.position
        pairs = [(a, b) for a in world.agents for b in world.agents if a is not b]
        for a, b in pairs:
            change = 0.2 if a.distance_to(b) <= 6 else -0.1
            expected[a.id, b.id] = min(max(expected.get((a.id, b.id), 0) + change, 0), 1)
        world.step(0.1)
    assert np.allclose([a.awareness(b) for a, b in pairs], [expected[a.id, b.id] for a, b in pairs])


def investigator():
    look = bt.When(bt.Aware("suspicious", into="clue", who="suspect"), bt.MoveTo("clue"))
    return bt.Selector("guard", False, [bt.When(bt.Aware("alert", "player"), bt.Wait(9)), look, idle()])


@pytest.mark.parametrize("has_source", [True, False])
def test_noise_makes_a_guard_suspicious_and_no_more_and_it_goes_to_look(has_source):
    world, guard, player = scene((50, 0), sight=5, detection=1, tree=investigator)
    for _ in range(20):
        world.noise((0, 3), 10, player if has_source else None)
        world.step(0.1)
    run(world, 2)
    assert (guard.stage(), guard.position) == ("suspicious", pytest.approx((0, 3)))
    assert guard.board["suspect"] is (player if has_source else None)
    run(world, 4)
    assert guard.stage() == "unaware"


def test_damage_or_word_of_a_sighting_alerts_but_a_friend_does_not():
    for kind in ("damage", "sighting"):
        world, guard, player = scene((50, 0), sight=5, detection=1, tree=investigator)
        world.damage(guard, 1, world.add(at=(1, 1), team="guards"))
        world.step(0.1)
        assert guard.stage() == "unaware"
        world.notify([guard], kind, player, player)
        world.step(0.1)
        assert (guard.stage(player), guard.root.tip().name, guard.visible) == ("alert", "Wait 9 s", [])
        world.despawn(player)
        assert (guard.stage(), guard.awareness(player)) == ("unaware", 0)


def test_an_ally_is_heard_without_becoming_a_target():
    for hears, count in [(None, 0), ("all", 1)]:
        world, guard, _ = scene((50, 0), sight=5, detection=1, hears=hears)
        world.noise((1, 1), 10, world.add(at=(1, 1), team="guards"), "Over here!")
        world.step(0.1)
        assert (len(guard.take_events("noise")), guard.memories, guard.stage()) == (count, [], "unaware")


@pytest.mark.parametrize(
    ("senses", "message"), [({"detection": 1}, 'no stage "alret". Did you mean "alert"'), ({}, "detection=")]
)
def test_aware_refuses_a_stage_that_the_agent_lacks(senses, message):
    with pytest.raises(bt.NodeError, match=message):
        scene(tree=lambda: bt.Aware("alret"), **senses)[0].step(0.1)


@pytest.mark.parametrize(
    "senses",
    [
        {"detection": -1},
        {"detection": math.nan},
        {"detection": 1, "scans": False},
        {"fade": 0},
        {"visibility": 0.5},
        {"hears": "friends"},
        {"peripheral": 180},
        {"stages": ["calm", "alert"]},
        {"stages": {"calm": 0}},
        {"stages": {"calm": 0.1, "alert": 1}},
        {"stages": {"calm": 0, "a": 0.6, "b": 0.5}},
        {"sight": DIAL.between(-1, 1)},
    ],
    ids=str,
)
def test_bad_senses_are_refused(senses):
    with pytest.raises(OutwitError, match=next(iter(senses))):
        bt.Senses(**senses)


def test_senses_follow_a_dial_on_any_board_and_keep_it_when_edited():
    world = bt.World()
    world.board["dial"], player = 0, world.add(at=(15, 0))
    senses = bt.Senses(sight=DIAL.between(10, 20), reaction=(0.1, DIAL.between(1, 0)), hearing=DIAL)
    guard, other = (world.spawn(idle, team="guards", senses=senses) for _ in range(2))
    other.board["dial"] = 0.25
    guard.senses = dataclasses.replace(guard.senses, fov=1, hearing=3)
    run(world, 2)
    assert guard.visible == []
    world.team_board("guards")["dial"] = 1
    assert guard.senses == bt.Senses(sight=20, reaction=(0, 0.1), fov=1, hearing=3)
    run(world, 0.2)
    assert (guard.visible, other.visible, other.senses.sight) == ([player], [], 12.5)
    other.board["dial"] = "hard"
    with pytest.raises(OutwitError, match='key "dial"'):
        world.step(0.1)
    other.board["dial"] = 1
    run(world, 0.2)
    assert other.visible == [player]


def busy():
    world = bt.World(WALL.with_door("door", shapely.box(4, 9, 6, 20)), seed=3, query_budget=2000)
    world.board["dial"] = 0.2
    senses = bt.Senses(
        sight=12, fov=2, near=1, detection=DIAL.between(2, 0.5), fade=3, visibility=lit, reaction=(0, 0.3)
    )
    world.add("player", (0, 0), radius=0.4)
    for i in range(5):
        world.spawn(
            investigator, (4 * i - 8, -3), heading=i, radius=0.3, team="guards", senses=senses, think_rate=2 + 3 * i
        )
    return world


def play(world, steps):
    log, player = [], world.board["player"]
    for _ in range(steps):
        player.position, player.board["light"] = (9 * math.sin(world.time), -1), world.rng.random()
        world.board["dial"] = world.steps // 20 % 2
        world.step(0.1)
        for source in (player, None, player) if world.steps % 30 == 0 else ():
            world.noise((7, 5), 14, source, muffled=True)
        for each in world.agents:
            events = [event[:3] for kind in ("stage_up", "stage_down", "noise") for event in each.take_events(kind)]
            log.append((each.position, each.awareness(player), each.stage(), events, [m[1:] for m in each.memories]))
    return log


@pytest.mark.parametrize("steps", [0, 7, 30, 32, 55])
def test_a_fork_and_a_save_go_on_exactly(steps, tmp_path):
    world = busy()
    play(world, steps)
    level = world.level.without_door("door")
    loaded, fork = bt.World.load(world.save(tmp_path / "s"), level, [investigator, lit], strict=True), world.fork()
    log = play(world, 50)
    assert play(fork, 50) == log == play(loaded, 50)
    assert {"suspicious", "alert"} <= {each[2] for each in log}


def by_torch(torch, agent, target):
    return torch.board["fuel"]


class Lights:
    name, level = "lights", 0.5

    def step(self, world, dt): ...

    def get_state(self):
        return self.level

    def set_state(self, state):
        self.level = state

    def visibility(self, agent, target):
        return self.level


def test_a_hook_that_is_given_an_entity_or_is_a_method_of_a_system_reads_its_own_world(tmp_path):
    world, guard, player = scene()
    player.board["fuel"] = 0.25
    world.add_system(lights := Lights())
    guard.senses = bt.Senses(detection=1, visibility=functools.partial(by_torch, player))
    world.spawn(idle, team="guards", senses=bt.Senses(detection=1, visibility=lights.visibility))
    new = Lights()
    copies = world.fork(), bt.World.load(world.save(tmp_path / "s"), None, [idle, new.visibility], [new], [by_torch])
    player.board["fuel"] = lights.level = 0
    for copy in copies:
        copy.step(1)
        assert [each.awareness(copy.board["player"]) for each in copy.agents] == [0.25, 0.5]


def test_a_hook_that_cannot_be_carried_over_is_refused_with_the_remedy(tmp_path):
    world, guard, player = scene(visibility=lit)
    with pytest.raises(OutwitError, match=r'function "lit". Pass that .* trees='):
        bt.World.load(world.save(tmp_path / "s"), None, [idle])
    hooks = {"a": lambda agent, target: target is player, "b": lambda agent, target: 1}
    guard.senses = bt.Senses(visibility=hooks["a"])
    with pytest.raises(OutwitError, match="would read the original world"):
        world.fork()
    world.spawn(idle, senses=bt.Senses(visibility=hooks["b"]))
    with pytest.raises(OutwitError, match="no name of its own"):
        world.save(tmp_path / "s")
    loaded = bt.World.load(world.save(tmp_path / "s", hooks), None, {"idle": idle, **hooks})
    assert [each.senses.visibility for each in loaded.agents] == list(hooks.values())


def test_can_see_obeys_the_visibility_and_the_width_of_an_entity_but_not_of_a_point():
    _, guard, player = scene((10, 0.4), WALL, 0.5, detection=1, visibility=lit)
    assert (guard.can_see(player), guard.can_see(player.position)) == (True, False)
    player.board["light"], player.position = 0, (3, 0)
    assert (guard.can_see(player), guard.can_see(player.position)) == (False, True)


@pytest.mark.parametrize(
    ("options", "work"), [({}, 0), ({"detection": 1}, 3 * 5), ({"visibility": lambda agent, target: 1}, 3 * 30)]
)
def test_awareness_and_visibility_are_paid_from_the_query_budget(options, work):
    world = bt.World(query_budget=1)
    world.spawn(idle, senses=bt.Senses(sight=10, **options))
    for x in (1, 2, 3, 50):
        world.add(at=(x, 0))
    world.step(0.1)
    assert world.systems["query"].get_state()["query_spent"] == max(work - 1, 0)


@pytest.mark.parametrize("count", [3, 40])
def test_few_bodies_or_many_are_seen_by_their_sides_as_can_see_says(count):
    pillars = [shapely.box(x, y, x + 0.6, y + 0.6) for x in (3, 6) for y in range(1, 10, 2)]
    level = eqs.Level((0, 0, 12, 12), pillars).with_obstacle("pew", shapely.box(2, 0, 2.2, 5), height=1)
    world, rng = bt.World(level), np.random.default_rng(count)
    guard = world.spawn(idle, (1, 6), senses=bt.Senses(wide_bodies=True))
    others, by_a_side = [world.add(radius=0.5) for _ in range(count)], 0
    for _ in range(15):
        for each in others:
            each.position = rng.uniform((8, 1), 11)
            world.set_stance(each, 0.5 if rng.random() < 0.3 else None)
        world.step(0.1)
        assert set(guard.visible) == set(filter(guard.can_see, others))
        by_a_side += sum(not guard.can_see(each.position) for each in guard.visible)
    assert by_a_side > 3
