import functools
import math

import numpy as np
import pytest
import shapely
from depot import GALLERY, depot

from outwit import bt, eqs
from outwit.bt.plans import companion
from outwit.common import OutwitError
from outwit.common.axes import upright

LEVEL = eqs.Level((0, 0, 400, 300), [shapely.box(180, 0, 220, 200)])
NEAR, FAR = (100, 100), (300, 100)
QUICK = {"enter_after": 2, "adopt_after": 1, "pause": 0, "horizon": 6, "stride": 1, "candidates": 0, "sequences": 0}
CERTAIN = {"help": 0, "parallel": 0, "experiment": 0, "untried_share": 1, "drift": 1}


class Growth:
    """A rule that the actions know nothing of: a watered bed yields its worth each second."""

    name = "growth"

    def step(self, world, dt):
        world.board["crop"] += dt * sum(bed.board["worth"] for bed in world.tagged("bed") if bed.board["wet"])

    def get_state(self):
        return {}

    def set_state(self, state):
        pass


def water(actor, bed):
    bed.board["wet"] = True


def draw(actor, bed):
    actor.world.board["water"] -= 1


def can_water(actor, bed):
    return not bed.board["wet"] and actor.board["water"] > 0


ACTIONS = {
    "water": companion.Action(water, "bed", reach=20, seconds=1, when=can_water, start=draw, is_shared=False),
    "rest": companion.Action(lambda *_: None, lambda world: [(50, 250)], when=lambda actor, _: actor.name == "player"),
}


def party_of(world, work=25_000, **settings):
    game = companion.WorldGame(
        world, ACTIONS, lambda each: each.board["crop"], bounds=LEVEL.bounds, speed=100, work=work
    )
    return companion.Party(game, settings=companion.Settings(**QUICK | CERTAIN | settings))


def idle():
    return bt.Wait(math.inf)


def garden(tree=idle, habit="rest", query_budget=100_000, **settings):
    world = bt.World(LEVEL, query_budget=query_budget)
    world.board["crop"], world.board["water"] = 0, 9
    world.add("player", (50, 100))
    for at, worth in ((NEAR, 1), (FAR, 20)):
        world.add(at=at, tags=["bed"], board={"wet": False, "worth": worth})
    world.add_system(Growth())
    world.add_system(party := party_of(world, **settings), before="think")
    world.spawn(tree, (60, 140), name="ally", speed=100)
    for _ in range(2):
        party.observe(habit, FAR if habit == "water" else (50, 250))
    return world, party


ALLY = functools.partial(companion.tree, "ally")


def run(world, seconds):
    for _ in range(round(seconds * 10)):
        world.step(0.1)
    return [bed.board["wet"] for bed in world.tagged("bed")]


def decided(world, party):
    while "ally" not in party.decisions:
        world.step(0.1)
    return party.decisions["ally"]


def busy_garden():
    """Its ally is known to the party, and never decides anything."""
    world, party = garden(ALLY, enter_after=99)
    world.step(0.1)
    return world, party.game


@pytest.mark.parametrize(("horizon", "bed"), [(3, NEAR), (8, FAR)])
def test_it_foresees_the_worlds_own_rules_and_paths_without_touching_that_world(horizon, bed):
    world, party = garden(ALLY, horizon=horizon)
    assert decided(world, party).spot == bed
    assert (world.board["crop"], world.board["water"]) == (0, 8)
    assert run(world, 1) == [False, False]
    assert run(world, 3.5)[bed == FAR]


def test_it_leaves_the_last_of_something_to_a_player_who_is_about_to_need_it():
    world, party = garden(ALLY, habit="water")
    world.board["water"] = 1
    record = decided(world, party)
    assert (record.plan, world.board["water"]) == ((), 1)
    assert {option.ruled_out for option in record.explain().options[1:]} == {"it blocks the player"}


@pytest.mark.parametrize("actor", ["player", "ally"])
def test_an_actor_walks_round_a_wall_and_then_works(actor):
    world, game = busy_garden()
    seconds = (LEVEL.path(world.board[actor].position, FAR).length - 20) / 100 + 1
    game.perform(actor, "water", FAR)
    assert (run(world, seconds - 0.2), game.doing(actor)) == ([False, False], ("water", FAR))
    assert (run(world, 0.5), game.doing(actor)) == ([False, True], None)


def test_a_target_that_is_not_shared_is_closed_to_others_and_one_that_moves_is_followed():
    world, game = busy_garden()
    game.perform("ally", "water", NEAR)
    assert (game.is_possible("player", "water", NEAR), game.is_possible("player", "water", FAR)) == (False, True)
    run(world, 0.2)
    world.tagged("bed")[0].position = (100, 280)
    assert run(world, 3.5) == [True, False]
    assert world.board["ally"].distance_to((100, 280)) < 21


@pytest.mark.parametrize(
    "mishap",
    [
        lambda world: world.despawn(world.tagged("bed")[1]),
        lambda world: world.board["ally"].move_to((20, 20)),
        lambda world: setattr(world, "level", LEVEL.with_obstacle("gate", shapely.box(180, 200, 220, 300))),
        lambda world: world.despawn(world.board["ally"]),
    ],
)
def test_an_action_that_cannot_be_finished_is_given_up(mishap):
    world, game = busy_garden()
    game.perform("ally", "water", FAR)
    run(world, 0.3)
    mishap(world)
    assert (any(run(world, 1)), game.doing("ally")) == (False, None)


def test_a_companion_plays_on_without_the_player():
    world, _ = garden(ALLY)
    world.despawn(world.board["player"])
    assert any(run(world, 6))


@pytest.mark.parametrize(("limits", "most"), [({"query_budget": 50_000}, 2 + 1), ({"budget": 1}, 1), ({}, 4 + 1)])
def test_forks_and_their_steps_keep_to_the_worlds_budget_and_the_partys(limits, most, monkeypatch):
    world, party = garden(ALLY, **limits)
    heavy = []
    for name in ("copy", "advance"):
        method = getattr(companion.WorldGame, name)
        monkeypatch.setattr(
            companion.WorldGame, name, lambda *given, call=method: heavy.append(world.steps) or call(*given)
        )
    assert decided(world, party).spot == FAR
    # One that begins the decision, 1 + 6 for each of three plans, and one that checks it.
    # A turn that has waited in the queue was paid for in an earlier step, and comes on top.
    assert (len(heavy), max(map(heavy.count, heavy))) == (23, most)


def test_a_save_and_a_fork_go_on_with_an_action_that_is_under_way(tmp_path):
    world, party = garden(ALLY)
    decided(world, party)
    run(world, 1)
    loaded = bt.World.load(world.save(tmp_path / "game.json"), LEVEL, [companion.tree], [Growth(), party_of(None)])
    worlds = loaded, world.fork(), world
    ends = [(run(each, 9), each.board["crop"], each.board["ally"].position) for each in worlds]
    assert ends[0] == ends[1] == ends[2]
    assert ends[0][0] == [True, True]


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: companion.Action("water", "bed"), "effect is a function"),
        (lambda: companion.Action(water, [NEAR]), "a tag, or a function"),
        (lambda: companion.Action(water, "bed", reach=-1), "reach"),
        (lambda: companion.WorldGame(bt.World(), ACTIONS, len), "bounds="),
        (lambda: companion.WorldGame(bt.World(LEVEL), {"water": water}, len), "companion.Action"),
        (lambda: companion.WorldGame(bt.World(LEVEL), ACTIONS, 0), "functions that take a world"),
        (lambda: party_of(None).game.score(), "no world yet"),
        (lambda: busy_garden()[1].perform("ally", "water", (1, 1)), "Ask is_possible"),
        (lambda: busy_garden()[1].perform("ally", "wter", NEAR), 'Did you mean "water"'),
        (lambda: busy_garden()[1].doing("crop"), "Give that name to the actor"),
    ],
)
def test_a_mistake_is_named(mistake, message):
    with pytest.raises(OutwitError, match=message):
        mistake()


@pytest.mark.parametrize("up", [1, 2])
def test_on_a_mesh_spots_are_seen_from_above_and_both_actors_take_the_stairs(up):
    world, at = bt.World(depot(up)), functools.partial(upright, up=up)
    world.board["crop"], world.board["water"] = 0, 9
    player = world.add("player", at((2, 9, 0)))
    places = [(12, 9, GALLERY), (14, 9.5, GALLERY)]
    near, far = (world.add(at=at(each), tags=["bed"], board={"wet": False, "worth": 1}) for each in places)
    world.add(at=at((12, 3, 0)), tags=["bed"], board={"wet": False, "worth": 0})  # It leaves the player one.
    world.add_system(Growth())
    actions = {"water": companion.Action(water, "bed", reach=1, when=can_water, is_shared=False)}
    game = companion.WorldGame(world, actions, lambda each: each.board["crop"], speed=4)
    party = companion.Party(game, settings=companion.Settings(**QUICK | CERTAIN | {"unblock": 0}))
    world.add_system(party, before="think")
    ally = world.spawn(ALLY, at((2, 5, 0)), name="ally", speed=4)
    game.perform("player", "water", near.position)
    for target in (near, near.position):
        party.observe("water", target)
    assert game.doing("player").spot == (12, 9)
    for _ in range(60):
        world.step(0.1)
        assert world.navigator.settle(np.array([player.position]), eqs.Walker())[0] == pytest.approx(player.position)
    assert (near.board["wet"], far.board["wet"]) == (True, True)
    assert (player.position[up], ally.position[up]) == (GALLERY, GALLERY)
