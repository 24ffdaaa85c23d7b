"""Hide and seek with an enemy that knows only what it sees, and learns the player."""

import itertools

import pytest
from typer.testing import CliRunner

from outwit import bt, models, tools
from outwit.common import OutwitError
from outwit.scenes import hide_and_seek
from outwit.scenes.hide_and_seek import arena, tastes
from outwit.tools.cli import app

DARK = {"knowledge": "blind", "light": 6, "player": "router", "habit": 1, "ground": "rooms"}
ITEMS = arena.rooms(0).items
LOOP = [ITEMS.index(at) for at in tastes.private_loop(ITEMS, 1)]


def play(games, **settings):
    return tools.simulate("hide-and-seek", games, 7, DARK | settings)


@pytest.fixture
def knowing(tmp_path):
    habits = hide_and_seek.habits(DARK)
    for first in range(0, 16, 4):
        habits.learn(LOOP[first:] + LOOP[:first])
    return habits.save(tmp_path / "known.json")


def unhindered(seed, **settings):
    game = hide_and_seek.make(seed, DARK | {"knowledge": "full", "patrol": "random"} | settings)
    game.enemy.enabled, game.enemy.position, order = False, (-99, -99), []
    while not game.done:
        game.step()
        order += [k for k, at in enumerate(ITEMS) if at == game.player.board.get("last pickup") and k not in order]
    return order


def test_a_router_keeps_to_its_loop_as_far_as_it_is_loyal():
    def kept(loyalty):
        return sum(LOOP[LOOP.index(b) - 1] == a for a, b in itertools.pairwise(unhindered(3, loyalty=loyalty)))

    assert kept(1) == 15
    assert kept(0) < 10
    assert tastes.private_loop(ITEMS, 1) != tastes.private_loop(ITEMS, 2)


def test_a_blind_enemy_does_the_same_wherever_the_unseen_player_goes_and_whatever_it_takes(knowing):
    def walk(hiding_place, **settings):
        game = hide_and_seek.make(0, DARK | {"player": "idle", "model": knowing} | settings)
        game.player.position, game.enemy.senses = hiding_place, bt.Senses(sight=2, scans=False)
        steps = [(game.step(), game.enemy.position, game.enemy.heading) for _ in range(40)]
        assert game.score == 1
        return steps

    start = hide_and_seek.make(0, DARK).enemy
    one, other = sorted(ITEMS, key=start.distance_to)[-2:]
    for settings in ({}, {"patrol": "intercept"}, {"patrol": "sight"}, {"difficulty": "medium"}):
        assert walk(one, **settings) == walk(other, **settings)
    for knowledge in ("fair", "full"):
        assert walk(one, patrol="intercept", knowledge=knowledge) != walk(
            other, patrol="intercept", knowledge=knowledge
        )


def test_with_no_games_learned_it_plays_as_the_written_enemy():
    assert play(1).games == play(1, patrol="intercept").games


def test_known_habits_put_the_belief_nearer_the_player(knowing):
    def chance_on_the_player(seed, **settings):
        game = hide_and_seek.make(seed, DARK | {"loyalty": 1} | settings)
        game.enemy.enabled, game.enemy.position = False, (-99, -99)
        for _ in range(80):
            game.step()
        return game.world.board["belief"].chance_near(game.player, 6)

    learned, written = (
        sum(chance_on_the_player(seed, model=knowing, patrol=patrol) for seed in range(6))
        for patrol in ("model", "intercept")
    )
    assert learned > 1.5 * written


def test_the_dial_lets_the_enemy_take_worse_trips_from_its_next_choice_on(knowing):
    game = hide_and_seek.make(0, DARK | {"player": "idle", "model": knowing, "light": 0.1})
    shortfalls = {}
    for level in ("hard", "easy", 0.12):
        game.world.board["difficulty"], results = level, {game.enemy.results.get("goal"): 0}
        while len(results) < 7:
            game.step()
            result = game.enemy.results["goal"]
            results.setdefault(result, 1 - result.explain().choice.score)
        shortfalls[level] = max(results.values())
    assert shortfalls["hard"] == 0 < shortfalls[0.12] < 0.5 < shortfalls["easy"]


def test_a_memory_takes_in_each_game_in_order(tmp_path):
    settings = DARK | {"memory": tmp_path / "me.json"}
    run, expected = tools.simulate("hide-and-seek", 3, 7, settings, jobs=2), hide_and_seek.habits(DARK)
    for game in run.games:
        assert len(game["visits"]) == game["score"]
        expected.learn(game["visits"], game["start"])
    assert (tmp_path / "me.json").read_text() == expected.save(tmp_path / "expected.json").read_text()


def test_the_command_line_trains_a_file_that_the_scene_plays(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    settings = ["--set", *(f"{key}={value}" for key, value in DARK.items())]
    done = CliRunner().invoke(app, ["train", "hide-and-seek", *settings, "--games", "2", "--out", "m.onnx"])
    assert "with the habits of 2 games" in done.output
    assert models.Habits.load("m.onnx").places == ITEMS
    assert hide_and_seek.make(0, DARK | {"model": "m.onnx"}).world.board["difficulty"] == "hard"
    for change, message in (({"layout": 1}, "about other items"), ({"knowledge": "full"}, "knowledge=blind")):
        with pytest.raises(OutwitError, match=message):
            hide_and_seek.make(0, DARK | {"model": "m.onnx"} | change)


def test_a_fork_of_the_hunt_goes_on_exactly(knowing):
    world = hide_and_seek.make(2, DARK | {"model": knowing}).world
    for _ in range(15):
        world.step(0.1)
    fork = world.fork()
    for each in (world, fork) * 40:
        each.step(0.1)
    assert [each.position for each in fork.agents] == [each.position for each in world.agents]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"patrol": "defend"}, "Leave out knowledge=blind"),
        ({"patrol": "intercept", "memory": "me.json"}, "patrol=model"),
        ({"memory": "me.onnx"}, "memory=FILE.json"),
        ({"model": hide_and_seek.default_model({})}, "not of habits"),
        ({"loyalty": 90}, "loyalty"),
        ({"light": 0}, "light"),
    ],
)
def test_bad_settings_are_named(settings, message):
    with pytest.raises(OutwitError, match=message):
        hide_and_seek.make(0, DARK | settings)
