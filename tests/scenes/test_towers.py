import json
import os
import subprocess
import sys

import pytest

from outwit import tools
from outwit.common import OutwitError
from outwit.scenes import towers
from outwit.scenes.towers import pieces, waves
from outwit.scenes.towers.field import Field
from outwit.scenes.towers.game import Towers, load
from outwit.scenes.towers.pieces import Building, Enemy, Hero
from outwit.scenes.towers.tally import Tally

TOWER, WALL, MINE = (19.5, 7.5), (22.5, 10.5), pieces.MINES[0]


def run(game, seconds):
    for _ in range(round(seconds * game.settings.rate)):
        game.step()
    return game


def skirmish(breed, x, health, *buildings, seconds, dt=0.25):
    """One enemy in the middle lane, before the first wave."""
    field, enemy = Field(0), Enemy(1, breed, x, 10.5, health, health)
    field.enemies = [enemy]
    field.buildings = {at: Building(9, kind, *at, 100, 100, level=1) for kind, at in buildings}
    for _ in range(round(seconds / dt)):
        field.advance(dt)
    return field, enemy


@pytest.mark.parametrize("dt", [1 / 60, 1])
def test_a_wall_stops_a_grunt_and_is_worn_down_whatever_the_step(dt):
    field, grunt = skirmish("grunt", 26.5, 20, ("wall", WALL), seconds=5, dt=dt)
    # It walks 3 m in 1.5 s, and then strikes for 3.5 s at 5 a second.
    assert (grunt.x, field.buildings[WALL].health) == pytest.approx((23.5, 82.5))


def test_a_runner_leaps_walls_and_costs_a_life_at_the_base():
    field, _ = skirmish("runner", 26, 10, ("wall", WALL), seconds=7)
    assert (field.lives, field.enemies, field.buildings[WALL].health) == (9, [], 100)


def test_a_brute_shrugs_off_tower_fire_and_breaks_through():
    field, brute = skirmish("brute", 23.5, 99, ("wall", WALL), ("tower", TOWER), seconds=8)
    assert brute.health == pytest.approx(99 - 8 * 5 * 0.6)
    assert list(field.buildings) == [TOWER]


def test_an_archer_shoots_towers_as_it_passes():
    field, _ = skirmish("archer", 22, 99, ("tower", TOWER), seconds=2)
    assert field.buildings[TOWER].health == pytest.approx(100 - 2 * 3)


def test_waves_grow():
    def health(wave):
        return sum(waves.recruit(seed, wave, i, 0).health for seed in range(20) for i in range(waves.size(wave)))

    assert health(0) < health(3) < health(6) < health(12)


def test_steeper_waves_are_tougher_in_the_game_and_in_its_copies():
    usual, steep = (towers.make(0, {"steepness": each}).field.copy(seed=1) for each in (1, 2))
    for _ in range(25):
        usual.advance(1), steep.advance(1)
    assert steep.enemies[-1].health / usual.enemies[-1].health == pytest.approx(1.6 / 1.3)


def test_later_waves_are_harder_on_buildings():
    field, _ = skirmish("grunt", 23.5, 20, ("wall", WALL), seconds=0)
    field.wave = 10
    field.advance(2)
    assert field.buildings[WALL].health == pytest.approx(100 - 2 * 5 * 1.5)


@pytest.mark.parametrize("dt", [1 / 60, 1])
def test_the_forge_strengthens_blows_and_each_kill_pays_whatever_the_step(dt):
    field, _ = skirmish("grunt", 23.5, 15, ("wall", WALL), seconds=0)
    field.gold, field.enemies = 60, []
    for _ in range(2):
        field.perform("player", "forge", pieces.FORGE)
        field.advance(4)
    assert (field.forge_level, field.gold, field.is_possible("player", "forge", pieces.FORGE)) == (2, 0, False)
    field.heroes["player"] = Hero(22.5, 12.1)
    field.enemies = [Enemy(i, "grunt", 23.5, 10.5, health, health) for i, health in enumerate((6, 9, 50))]
    field.perform("player", "fight", WALL)
    for _ in range(round(1 / dt)):
        field.advance(dt)
    # One second at 14 + 2 x 8 a second.
    assert ([each.health for each in field.enemies], field.gold) == ([pytest.approx(35)], 10)


def test_two_heroes_build_in_half_the_time_and_pay_once():
    field = Field(0)
    field.heroes = {"player": Hero(*TOWER), "ally": Hero(*TOWER)}
    for name in field.heroes:
        field.perform(name, "tower", TOWER)
    field.advance(1.25)
    assert field.buildings[TOWER].level == 0
    field.advance(0.25)
    assert (field.buildings[TOWER].level, field.gold) == (1, 20)


def test_a_person_can_do_everything_through_commands():
    game = towers.make(0, {"player": "human", "companion": "none"})
    assert game.command("tower", (19, 8))
    (tower,) = run(game, 6).world.tagged("tower")
    assert (tower.position, tower.board["level"], game.world.board["gold"]) == (TOWER, 1, 20)
    refused = [("upgrade", TOWER), ("repair", TOWER), ("wall", TOWER), ("fight", TOWER), ("wall", (-9, 0))]
    assert not any(game.command(*each) for each in refused)
    assert game.command("gather", MINE)
    assert run(game, 5).command("upgrade", TOWER)
    assert run(game, 6).world.board["gold"] == 0
    game.field.buildings[TOWER].health = 10
    assert game.command("repair", TOWER)
    assert (run(game, 2.5).world.tagged("tower"), tower.board["level"], tower.board["health"]) == ([tower], 2, 100)
    foe = min(game.world.tagged("enemy"), key=lambda enemy: enemy.position)
    assert game.command("fight", foe.position)
    assert not run(game, 6).world.entities.get(foe.id)
    assert game.command("walk", (30, -5))
    assert run(game, 6).world.board["player"].position == pytest.approx((30, 0))
    assert [moment.action for moment in game.party.trace.moments] == ["tower", "gather", "upgrade", "repair", "fight"]
    with pytest.raises(OutwitError, match='no command "dance"'):
        game.command("dance", TOWER)
    with pytest.raises(OutwitError, match="two finite numbers"):
        game.command("walk", (float("nan"), 0))


def test_an_idle_player_is_overrun_and_no_companion_enters():
    game = towers.make(0, {"player": "human"})
    while not game.done:
        game.step()
    assert (game.result()["outcome"], game.result()["score"]) == ("overrun", game.world.time)
    assert (game.world.board["base"].board["health"], game.world.tagged("companion")) == (0, [])


@pytest.mark.parametrize("kind", ["random", "mimic", "complementary"])
def test_companions_enter_once_the_player_is_known_and_the_world_shows_everything(kind):
    game = towers.make(1, {"companion": kind, "companions": 2})
    while not game.world.tagged("companion"):
        game.step()
    assert (len(game.party.trace), len(game.world.tagged("companion"))) == (10, 2)
    world, field = run(game, 30).world, game.field
    assert all(each.decisions["companion"].explain().options for each in world.tagged("companion"))
    for tag, shown in (("enemy", field.enemies), ("building", field.buildings.values())):
        seen = [(*each.position, each.board["health"], each.board["max_health"]) for each in world.tagged(tag)]
        assert sorted(seen) == sorted((each.x, each.y, each.health, each.max_health) for each in shown) != []


def test_companions_leave_the_reserve_and_never_begin_what_another_is_doing():
    game = towers.make(2, {"companions": 3, "reserve": 20, "player": "fighter"})
    field, perform, purchases = game.field, game.field.perform, []

    def watched(actor, action, spot):
        others = [field.doing(name) for name in field.heroes if name not in (actor, "player")]
        assert actor == "player" or (action, spot) not in others
        if actor != "player" and field.price(action, spot):
            purchases.append(field.gold - field.price(action, spot))
        perform(actor, action, spot)

    field.perform = watched
    run(game, 110)
    assert min(purchases) == 20


def test_looking_ahead_never_changes_the_live_game():
    game = run(towers.make(3), 60)
    before, tally = game.field.get_state(), game.result()
    future = game.field.copy(seed=9)
    future.perform("companion1", "gather", MINE)
    for _ in range(30):
        future.advance(1)
    assert (game.field.get_state(), game.result()) == (before, tally)
    assert future.get_state() != before


@pytest.mark.parametrize("kind", ["mimic", "best-list", "complementary"])
def test_forks_and_saves_go_on_exactly_even_in_mid_thought(kind, tmp_path):
    settings = {"companion": kind, "companions": 2, "rate": 20}
    game = run(towers.make(4, settings), 45)
    while kind == "complementary" and not any(mind["thought"] for mind in game.party.get_state()["minds"].values()):
        game.step()
    fork, loaded = Towers(game.world.fork(), game.settings), load(game.world.save(tmp_path / "save.json"), settings)
    ends = [(run(each, 10).field.get_state(), each.party.get_state(), each.result()) for each in (fork, game, loaded)]
    assert ends[0] == ends[1] == ends[2]


def test_a_seed_replays_exactly_in_another_process():
    command = [sys.executable, "-m", "outwit.tools", "simulate", "towers", "--games", "1", "--seed", "5", "--json"]
    command += ["--set", "steepness=5"]
    printed = subprocess.run(command, capture_output=True, check=True, env=os.environ | {"PYTHONHASHSEED": "7"}).stdout
    assert json.loads(printed)["games"] == tools.simulate("towers", 1, 5, {"steepness": 5}).games


def test_the_complementary_companion_outlasts_the_mimic_which_outlasts_none():
    none, mimic, ours = (
        tools.simulate("towers", 3, 7, {"companion": kind, "player": "fighter", "steepness": 2}).mean().mean
        for kind in ("none", "mimic", "complementary")
    )
    assert ours > 1.1 * mimic > 1.21 * none


@pytest.mark.parametrize(("zeal", "purchase"), [(0, "upgrade"), (0.5, "forge")])
def test_the_score_puts_gold_into_towers_beside_a_builder_and_into_the_forge_beside_a_fighter(zeal, purchase):
    def score(action, spot):
        field, _ = skirmish("grunt", 40, 1, ("tower", TOWER), seconds=0)
        field.wave, field.enemies, field.heroes["player"] = 10, [], Hero(*spot)
        field.perform("player", action, spot)
        field.advance(3)
        field.heroes["player"].zeal = zeal
        return field.score()

    assert max([("upgrade", TOWER), ("forge", pieces.FORGE)], key=lambda each: score(*each))[0] == purchase


def test_the_tally_counts_a_block_only_when_a_companion_took_the_missing_gold():
    tally = Tally()
    for spent, missing in ((10, 10), (10, 20), (0, 10), (30, 0)):
        tally.companion_acted("wall", spent)
        tally.player_was_short(missing)
        tally.player_acted("fight" if tally.player else "wall", next_guess="fight")
    figures = tally.figures()
    assert (figures["blocked"], figures["mix_distance"]) == (1, 0.75)
    assert (figures["guesses"], figures["guessed"], figures["commonest_guessed"]) == (3, 3, 1)


@pytest.mark.parametrize("settings", [{"companion": "twin"}, {"companions": 99}, {"rate": 0}, {"reserve": -1}])
def test_a_bad_setting_is_named(settings):
    with pytest.raises(OutwitError, match=f"setting {next(iter(settings))}"):
        towers.make(0, settings)


def entered(**settings):
    game = towers.make(3, settings)
    while not game.world.tagged("companion"):
        game.step()
    return run(game, 2)


@pytest.mark.parametrize("kind", ["complementary", "mimic"])
def test_despawned_companions_leave_for_good_and_the_rest_play_on(kind, tmp_path):
    settings = {"companion": kind, "companions": 2}
    game = entered(**settings)
    for name, left in (("companion1", ["player", "companion2"]), ("companion2", ["player"])):
        before = game.result()["companion_actions"]
        game.world.despawn(game.world.board[name])
        game = run(load(game.world.save(tmp_path / "game.json"), settings), 15)
        assert list(game.field.heroes) == [each.name for each in game.world.tagged("hero")] == left
        assert (game.result()["companion_actions"] > before) == (len(left) > 1)


def test_a_companion_can_be_despawned_in_the_middle_of_a_step():
    class Reaper:
        name = "reaper"

        def step(self, world, dt):
            if victim := world.board["companion1"]:
                world.despawn(victim)

    game = entered(companions=2)
    game.world.add_system(Reaper(), before="think")
    assert list(run(game, 5).field.heroes) == ["player", "companion2"]


def test_without_the_player_the_companion_plays_on_and_commands_are_refused():
    game = entered()
    before = game.result()
    game.world.despawn(game.world.board["player"])
    after = run(game, 20).result()
    assert after["player_actions"] == before["player_actions"]
    assert after["companion_actions"] > before["companion_actions"]
    with pytest.raises(OutwitError, match="player has been despawned"):
        game.command("gather", MINE)


def test_despawning_what_only_shows_the_game_changes_nothing():
    whole, stripped = entered(companion="mimic"), entered(companion="mimic")
    for entity in list(stripped.world.entities.values()):
        if "hero" not in entity.tags:
            stripped.world.despawn(entity)
    assert run(stripped, 20).field.get_state() == run(whole, 20).field.get_state()
