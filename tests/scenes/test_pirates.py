"""Whole games on the island."""

import functools
import json
import os
import subprocess
import sys

import pytest
import shapely

from outwit import bt, tools
from outwit.bt.plans import ranking
from outwit.common import OutwitError
from outwit.scenes import pirates
from outwit.scenes.pirates import boss, combat, commands, enemy, harm, island, pirate, supply, tally, things
from outwit.scenes.pirates.game import Pirates


@functools.cache
def play(games=4, **settings):
    return tools.simulate("pirates", games, 7, {"duration": 30, **settings})


def run(game, seconds):
    for _ in range(round(seconds * 10)):
        game.step()
    return game


def ending(game):
    while not game.done:
        game.step()
    return game.result(), [(each.id, each.position, each.board.get("health")) for each in game.world.entities.values()]


def test_a_ranked_captain_picks_up_more_than_a_random_one():
    assert play().mean("loot").mean > 1.2 * play(captain="random").mean("loot").mean


def test_no_pirate_stays_still_stays_in_the_water_or_flips_plans():
    others = [play(1, layout=layout, rivals=mind) for layout, mind in enumerate(("nearest", "random", "varied"), 1)]
    for game in [game for each in (play(), *others) for game in each.games]:
        assert game["longest_still"] <= 6
        assert game["longest_swim"] <= 3
        assert 1 <= game["most_plans_in_a_second"] <= 2


def test_the_tally_notices_standing_still_swimming_flipping_and_ganging_up():
    game = pirates.make(0)
    captain, *rivals = things.crew(game.world)
    for each in game.world.agents:
        each.enabled = False
    assert harm.shove(rivals[2], commands.bearing((22, 22), rivals[2].position), 9)
    for step in range(30):
        captain.board.update(plan="pirate", target=rivals[step // 2 % 2])
        rivals[0].board["target"], rivals[1].board["target"] = captain, captain if step < 10 else None
        game.step()
    figures = [game.result()[key] for key in ("longest_still", "longest_swim", "most_plans_in_a_second", "ganging_up")]
    assert figures == [3, 3, 5, 1]


def test_a_fight_is_started_by_the_first_blow_after_a_truce():
    game = pirates.make(0)
    a, b, *_ = things.crew(game.world)
    for each in game.world.agents:
        each.enabled = False
    for attacker, victim, pause in [(a, b, 1), (b, a, 1), (a, b, harm.TRUCE + 0.1), (b, a, 0)]:
        harm.hurt(victim, 1, attacker)
        run(game, pause)
    assert (a.board["fights"], b.board["fights"]) == (1, 1)


def test_the_seed_turns_the_table():
    games = [pirates.make(seed) for seed in range(4)]
    assert [game.result()["seat"] for game in games] == [0, 1, 2, 3]
    assert len({game.captain.position for game in games}) == 4


def test_a_death_drops_half_and_no_coin_is_lost():
    game = pirates.make(0, {"head_start": 41})
    before = sum(each.board["value"] for each in game.world.tagged("treasure"))
    harm.destroy(game.captain, None)
    dropped = sum(each.board["value"] for each in game.world.tagged("treasure")) - before
    assert (game.result()["score"], dropped, game.world.tagged("ghost")) == (21, 20, [game.captain])


def test_a_person_can_play_the_captain_with_the_same_commands():
    game = pirates.make(0)
    for each in game.world.agents:
        each.enabled = False
    chest = game.world.tagged("chest")[0]
    game.captain.move_to((chest.position[0] + 1.3, chest.position[1]))
    for _ in range(150):
        commands.strike(game.captain, chest)
        game.step()
    assert not chest.alive


@pytest.mark.parametrize("count", [2, 3, 4])
def test_several_islands_have_a_sandbar_and_all_else_is_a_swim_away(count):
    for layout in range(3):
        ground = island.island(layout, count)
        assert not any(island.is_wet(ground.level, at) for at in (*ground.homes, *ground.spots))
        land = shapely.box(*ground.level.bounds) - ground.level.areas[island.SEA].shape
        assert len(shapely.get_parts(land)) == count - 1


@pytest.mark.parametrize(
    ("seed", "moment", "settings"),
    [(1, 7.3, {"duration": 15, "captain": "shrewd", "islands": 3, "boss": True}), (3, 16.9, {"duration": 25})],
)
def test_a_forked_or_saved_game_goes_on_exactly(seed, moment, settings, tmp_path):
    game = run(pirates.make(seed, {"rivals": "varied", "head_start": 100, **settings}), moment)
    fork, file = Pirates(game.world.fork()), game.world.save(tmp_path / "save.json")
    systems = [combat.Combat(), supply.Pickups(), supply.Supply(0, 0), tally.Tally()]
    trees, types = [pirate.pirate_tree, enemy.monster, boss.god], [ranking.Personality, tally.Watch]
    loaded = Pirates(bt.World.load(file, island.island(0, settings.get("islands", 1)).level, trees, systems, types))
    assert ending(fork) == ending(game) == ending(loaded)


def test_the_command_line_gives_the_same_games_under_another_hash_seed():
    command = [sys.executable, "-m", "outwit.tools", "simulate", "pirates", "--games", "1", "--seed", "7", "--json"]
    env = os.environ | {"PYTHONHASHSEED": "4321"}
    output = subprocess.run([*command, "--set", "duration=30"], env=env, capture_output=True, check=True).stdout
    assert json.loads(output)["games"] == play().games[:1]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"captin": "ranked"}, 'Did you mean "captain"'),
        ({"rivals": "clever"}, "ranked, varied, nearest, random"),
        ({"personality": "hero"}, "sailor, brute, miser, coward"),
        ({"personalities": "brute,miser"}, "one name or three"),
        ({"islands": 5}, "islands must be"),
        ({"duration": 0}, "duration must be above zero"),
    ],
)
def test_bad_settings_are_named(settings, message):
    with pytest.raises(OutwitError, match=message):
        pirates.make(0, settings)
