"""Awareness, zones, states and squads in the overlay."""

import math

import pygame
import pytest
import shapely

from outwit import bt, eqs, tools
from outwit.tools.window.minds import captions_of

WARY, SURE = (230, 159, 0), (215, 48, 31)


def picture_of(world):
    surface = pygame.Surface((400, 400), pygame.SRCALPHA)
    tools.draw_debug(surface, world)
    return surface


def idle():
    return bt.Wait(math.inf)


def test_the_near_zone_and_the_peripheral_cone_are_drawn_and_stop_at_walls():
    world = bt.World(eqs.Level((0, 0, 400, 400), [shapely.box(150, 0, 170, 400)]))
    world.spawn(idle, (200, 200), senses=bt.Senses(sight=150, fov=1, peripheral=3, near=70))
    picture = picture_of(world)
    ahead, aside, behind, past_the_wall, far_behind = (
        picture.get_at(each).a for each in [(300, 200), (240, 100), (180, 180), (140, 200), (180, 100)]
    )
    assert behind > ahead > aside > past_the_wall == far_behind == 0


@pytest.mark.parametrize("others", [0, 20])
def test_a_ring_fills_with_awareness_and_changes_colour_at_the_highest_stage(others):
    world = bt.World()
    world.add("thief", at=(300, 100))
    world.spawn(idle, (200, 200), radius=16, team="guards", senses=bt.Senses(detection=1, near=200))
    for place in range(others):
        world.spawn(idle, (10 * place, 390), team="guards")
    right, left, round_the_thief = (220, 200), (180, 200), (300, 94)
    world.step(0.5)
    picture = picture_of(world)
    assert (picture.get_at(right)[:3], picture.get_at(left).a) == (WARY, 0)
    assert (picture.get_at(round_the_thief)[:3] == WARY) == (not others)
    world.step(0.5)
    assert picture_of(world).get_at(left)[:3] == SURE


def test_captions_give_nested_states_the_role_the_squad_and_each_reading():
    def tree():
        return bt.StateMachine("outer", {"fight": bt.StateMachine("inner", {"aim": bt.Wait(5)})})

    world = bt.World()
    world.add("thief", at=(1, 0))
    senses = bt.Senses(detection=10, near=2)
    first, second = (world.spawn(tree, team="red", senses=each) for each in (senses, bt.Senses()))
    world.add_system(bt.Squad("watch", [first, second], roles={"scout": lambda agent: -agent.id}, report_every=None))
    world.step(1)
    world.noise((5, 5), radius=10)
    world.step(0)
    assert list(captions_of(first)) == [
        "fight > aim > Wait 5 s",
        "scout in watch",
        "no source: suspicious 0.65",
        "thief: unaware 0.10",
    ]
    assert list(captions_of(second)) == ["fight > aim > Wait 5 s", "in watch"]


def test_the_members_of_a_squad_share_the_colour_of_their_badges():
    world = bt.World()
    a, b, c, _ = (world.spawn(idle, (50 + 100 * place, 200)) for place in range(4))
    world.add_system(bt.Squad("left", [a, b]))
    world.add_system(bt.Squad("right", [c]))
    picture = picture_of(world)
    first, second, third, none = (picture.get_at((63 + 100 * place, 187)) for place in range(4))
    assert (first == second != third, third.a, none.a) == (True, 255, 0)
