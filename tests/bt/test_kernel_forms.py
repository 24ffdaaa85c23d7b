"""Bodies that cannot meet are moved by a simpler form of the kernels."""

import pytest

from outwit import bt, eqs
from outwit.bt.systems import detours, walking

LEVEL = eqs.Level.from_tiles(["........", "..#..#..", "..#.....", "........"])


def patrol():
    return bt.Patrol([(0.5, 0.5), (7.5, 3.5), (3.5, 1.5)])


@pytest.mark.parametrize("inertia", [{}, {"acceleration": 4, "turn_rate": 3}])
def test_a_lone_walker_goes_as_it_does_when_others_are_far_away(inertia):
    def track(has_company):
        world = bt.World(eqs.Level((0, 0, 8, 99), [LEVEL.obstacles]))
        agent, places = world.spawn(patrol, (4.5, 3.5), radius=0.3, speed=3, **inertia), []
        if has_company:
            world.add(at=(4, 90), radius=1)
        for step in range(80):
            if step % 25 == 24:
                agent.position = 4.0, 0.5
            world.step(0.1)
            places.append((agent.position, agent.heading))
        return places

    assert track(has_company=False) == track(has_company=True)


@pytest.mark.parametrize("way", ["added", "spawned", "forked"])
def test_the_form_for_crowds_is_compiled_when_a_second_body_comes_and_then_goes_round_it(way, monkeypatch):
    asked, world = [], bt.World()
    monkeypatch.setattr(walking, "compile_kernels", lambda width, others: asked.append(others))
    monkeypatch.setattr(detours, "compile_kernels", lambda width: asked.append("detours"))
    world.spawn(lambda: bt.MoveTo((6, 0)), (0, 0), radius=0.5, speed=3)
    assert asked == [None]
    if way == "spawned":
        world.spawn(lambda: bt.Wait(9), (3, 0), radius=0.5, mass=99)
    else:
        world.add(at=(3, 0), radius=0.5)
    assert asked == [None, True, "detours"]
    world, widest = world.fork() if way == "forked" else world, 0.0
    for _ in range(30):
        world.step(0.1)
        widest = max(widest, abs(world.agents[0].position[1]))
    assert widest > 0.9
