"""Looking around in a crowd, against a plain model of each agent's mind."""

import gc
import weakref

import numpy as np
import pytest

from outwit import bt


def idle():
    return bt.Wait(1e9)


def in_sight(agent, others):
    found = [each for each in others if each is not agent and agent.distance_to(each) <= agent.senses.sight]
    return sorted(found, key=agent.distance_to)


@pytest.mark.parametrize("size", [(60, 60), (4, 900), (900, 4)])
def test_everyone_sees_those_in_range_whatever_the_shape_of_the_crowd(size):
    rng, world = np.random.default_rng(0), bt.World()
    world.add(at=(1e300, -1e12))
    for at in rng.uniform(-0.5, 0.5, (150, 2)) * size:
        world.spawn(idle, at, senses=bt.Senses(sight=rng.choice([0, 3, 6, 6, 6, 25])))
    world.step(0.1)
    assert [each.visible for each in world.agents] == [in_sight(each, world.agents) for each in world.agents]


@pytest.mark.parametrize("memory", [0.35, 3, 1000])
@pytest.mark.parametrize("asked_every", [1, 7, 120])
def test_memories_and_sightings_are_the_same_however_seldom_they_are_asked_for(memory, asked_every):
    rng, world = np.random.default_rng(1), bt.World()
    agent = world.spawn(idle, senses=bt.Senses(sight=5, memory=memory))
    others, before, last, events = [world.add() for _ in range(9)], [], {}, []
    for step in range(1, 241):
        if step % 10 == 0:
            world.despawn(others.pop(0))
            others.append(world.add())
        for each in others:
            each.position = rng.uniform(-6, 6, 2)
        if step % 13 == 0:
            world.noise((0, 1), 9, others[3])
            last[others[3]] = (0.0, 1.0), world.time, "noise"
        world.step(0.125)
        seen, now = in_sight(agent, others), world.time
        events += [bt.Event("sighting", now, each.position, each) for each in seen if each not in before]
        before, last = seen, last | {each: (each.position, now, "sighting") for each in seen}
        assert agent.visible == seen
        if step % asked_every == 0:
            remembered = {each: trace for each, trace in last.items() if now - trace[1] < memory}
            assert {each.entity: (each.position, now - each.age, each.sense) for each in agent.memories} == remembered
            taken, fresh = agent.take_events("sighting"), [each for each in events if now - each.time <= memory]
            assert taken == (fresh if len(fresh) < 230 else fresh[-len(taken) :])
            events = []


def test_those_who_have_left_are_let_go_once_no_one_can_remember_them():
    world = bt.World()
    world.spawn(idle, senses=bt.Senses(sight=5))
    seen, unseen = (weakref.ref(world.add(at=(x, 0))) for x in (1, 9))
    world.step(0.1)
    world.despawn(seen()), world.despawn(unseen())
    gc.collect(0)
    assert (seen() is None, unseen() is None) == (False, True)
    world.step(31)
    world.despawn(world.add())
    assert seen() is None


def test_a_stream_of_passers_by_is_let_go_at_once_except_those_whom_a_watcher_has_yet_to_recall():
    world = bt.World()
    watcher = world.spawn(idle, senses=bt.Senses(sight=5, memory=20))
    passer, left = weakref.ref(world.add(at=(1, 0))), []
    world.step(0.01)
    world.despawn(passer())
    for _ in range(200):
        pair = [world.spawn(idle, (x, 50), senses=bt.Senses(sight=5)) for x in (0, 1)]
        world.step(0.01)
        left += map(weakref.ref, pair)
        while pair:
            world.despawn(pair.pop())
    gc.collect()
    assert sum(each() is not None for each in left) < 100
    assert [memory.entity for memory in watcher.memories] == [passer()]
