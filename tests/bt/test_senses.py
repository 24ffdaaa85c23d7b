import math

import numpy as np
import pytest
import shapely
from playing import FAILURE, SUCCESS, idle, run
from slow_geometry import pillar_field

from outwit import bt, eqs

ROOM = eqs.Level((0, 0, 20, 20), [shapely.box(9, 0, 11, 8)])


@pytest.mark.parametrize(
    ("at", "seen"),
    [((8, 5), True), ((8, 8), True), ((8, 8.1), False), ((2, 5), False), ((12, 5), False), ((14, 13), False)],
)
def test_the_cone_has_a_width_a_range_and_walls(at, seen):
    world = bt.World(ROOM)
    world.add("thief", at=at)
    agent = world.spawn(lambda: bt.Sees("thief"), at=(5, 5), senses=bt.Senses(sight=10, fov=math.pi / 2))
    world.step(0.1)
    assert agent.can_see(at) == (agent.root.status is SUCCESS) == bool(agent.visible) == seen


def test_a_crowd_scan_agrees_with_looking_one_by_one():
    level, rng, world = pillar_field(), np.random.default_rng(0), None
    world = bt.World(level)
    for i in range(80):
        senses = bt.Senses(sight=rng.uniform(3, 50), fov=rng.uniform(0, math.tau), notices="all")
        world.spawn(idle, level.nearest_open(rng.uniform(0, 40, 2), 0.1), heading=i, senses=senses)
    world.step(0.1)
    for agent in world.agents:
        expected = [other for other in world.agents if other is not agent and agent.can_see(other)]
        assert agent.visible == sorted(expected, key=agent.distance_to)


@pytest.mark.parametrize(
    ("notices", "names"),
    [("enemies", "foe stray"), ("allies", "friend"), ("all", "friend foe stray"), ("none", "")],
)
def test_the_team_filter_applies_to_sight_and_hearing(notices, names):
    world = bt.World()
    agent = world.spawn(idle, team="red", senses=bt.Senses(notices=notices))
    for x, (name, team) in enumerate([("friend", "red"), ("foe", "blue"), ("stray", None)], start=1):
        world.noise((x, 0), 10, source=world.add(name, (x, 0), team=team))
    world.step(0.1)
    assert [each.name for each in agent.visible] == [e.source.name for e in agent.take_events("noise")] == names.split()


def test_a_noise_carries_by_its_radius_and_the_hearer():
    world = bt.World()
    ears = [
        world.spawn(lambda: bt.Noticed("noise", into="heard"), (15, 0), senses=bt.Senses(hearing=h)) for h in (1, 2)
    ]
    world.noise((0, 0), radius=10, data="twig")
    world.step(0.1)
    assert "heard" not in ears[0].board
    assert (ears[1].board["heard"].position, ears[1].board["heard"].data) == ((0, 0), "twig")
    world.step(0.1)
    assert ears[1].root.status is FAILURE


def test_damage_gives_away_the_attacker_and_the_memory_fades():
    world = bt.World(ROOM)
    sniper, agent = world.add("sniper", (15, 2)), world.spawn(idle, (5, 2), senses=bt.Senses(memory=4))
    world.damage(agent, 25, source=sniper)
    sniper.position = (18, 3)
    run(world, 1)
    assert [event.data for event in agent.take_events("damage")] == [25]
    assert agent.memories == [bt.Memory(sniper, (15, 2), pytest.approx(1), pytest.approx(0.75), "damage")]
    assert bt.LastKnown("sniper")(agent) == (15, 2)
    run(world, 3)
    assert agent.last_known(sniper) is None


def reaction_times(seed):
    world, times = bt.World(seed=seed), {}
    for _ in range(200):
        world.spawn(idle, senses=bt.Senses(reaction=(0.2, 0.6), scans=False))
    world.noise((0, 0), 1)
    for _ in range(70):
        world.step(0.01)
        times |= {agent.id: world.time for agent in world.agents if agent.take_events("noise")}
    return list(times.values()), list(times)


def test_reaction_delays_are_seeded_and_lean_to_the_short_end():
    times, order = reaction_times(1)
    assert len(times) == 200
    assert 0.2 <= min(times) < np.median(times) < 0.4 < max(times) <= 0.61
    assert order == reaction_times(1)[1] != reaction_times(2)[1]


@pytest.mark.parametrize("scans", [True, False])
def test_a_sighting_waits_for_the_reaction_and_lingers_as_told(scans):
    world, letters = bt.World(ROOM), ""
    thief = world.add("thief", (7, 2))
    senses = bt.Senses(reaction=0.2, scans=scans)
    agent = world.spawn(lambda: bt.Sees("thief", into="spot", forget_after=0.3), (5, 2), senses=senses)
    for step in range(8):
        thief.position = (7, 2) if step < 4 else (15, 2)
        world.step(0.1)
        letters += agent.root.status.name[0]
    assert (letters, agent.board["spot"]) == ("FFSSSSFF", (7, 2))
    assert len(agent.take_events("sighting")) == 1


def test_seeing_anyone_picks_the_nearest():
    world = bt.World()
    world.add("far", (9, 0)), world.add("near", (0, 4))
    agent = world.spawn(lambda: bt.Sees(into="spot", who="foe"), senses=bt.Senses())
    world.step(0.1)
    assert (agent.board["foe"].name, agent.board["spot"]) == ("near", (0, 4))


def test_old_news_that_arrives_late_does_not_overwrite_newer():
    world = bt.World()
    thief = world.add(at=(1, 0))
    agent = world.spawn(lambda: bt.Wait(9), senses=bt.Senses(scans=False, reaction=1))
    world.noise(thief, radius=10, source=thief)
    world.step(0.1)
    thief.position, agent.senses = (5, 0), bt.Senses(scans=False)
    assert agent.look_for(thief)
    world.step(1)
    assert [event.position for event in agent.take_events("noise")] == [(1, 0)]
    assert (agent.last_known(thief).position, agent.last_known(thief).sense) == ((5, 0), "sighting")
