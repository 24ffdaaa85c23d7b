import level_files
import numpy as np
import pytest
import shapely

from outwit import bt, tools
from outwit.common import OutwitError
from outwit.scenes import hide_and_seek
from outwit.scenes.hide_and_seek import belief


def play(games=150, **settings):
    return tools.simulate("hide-and-seek", games, 7, settings)


def test_the_arena_has_29_pillars_and_16_items_and_spawns_are_apart():
    for seed in range(20):
        game = hide_and_seek.make(seed, {"layout": seed % 3})
        assert (shapely.get_num_geometries(game.world.level.obstacles), len(game.world.tagged("item"))) == (
            29,
            16,
        )
        assert game.player.distance_to(game.enemy) >= 15


def test_the_shipped_model_puts_the_difficulties_in_order():
    easy, medium, hard = (play(difficulty=name) for name in ("easy", "medium", "hard"))
    assert easy.minus(medium).low > 0
    assert medium.minus(hard).low > 0
    assert 0.3 < medium.minus(hard).mean / easy.minus(hard).mean < 0.7
    assert play(20, difficulty=0.0572).games == medium.games[:20]


def test_better_players_score_more():
    assert play(player="expert").minus(play(player="novice")).low > 0


@pytest.mark.parametrize(
    "settings",
    [{"patrol": "random"}, {"patrol": "sight"}, *({"difficulty": d} for d in ("easy", "medium", "hard"))],
)
def test_an_idle_player_neither_freezes_the_enemy_nor_makes_it_pace(settings):
    run = play(15, player="idle", **settings)
    assert run.mean("enemy_still").mean <= 0.3
    assert run.mean("enemy_reversals").mean <= 0.35 * run.mean("enemy_moves").mean


def test_the_enemy_gives_up_one_second_after_losing_sight():
    game = hide_and_seek.make(0, {"player": "idle"})
    game.enemy.position, game.enemy.heading, game.player.position = (0.5, 0.5), 0, (15, 0.5)
    branches = []
    for _ in range(12):
        game.step()
        branches.append(game.enemy.root.current_child.name)
        game.player.position = (39, 39)
    assert branches == ["chase"] * 10 + ["patrol"] * 2


def test_a_recorded_game_holds_the_events_of_the_played_one():
    result = play(1, patrol="random").games[0]
    (episode,) = hide_and_seek.record(result["seed"]).episodes
    assert episode.events.sum(axis=0).tolist() == [result["outcome"] == "caught", result["score"]]
    assert len(episode.features) == int(result["duration"] / 0.3 + 1e-6)


def test_a_level_in_pixels_plays_like_the_same_level_in_cells(tmp_path):
    ids = [int(x % 6 == 3 and y % 5 == 2) for y in range(30) for x in range(30)]
    pixels = level_files.tmx(tmp_path, level_files.tile_layer(ids, width=30), width=30, height=30)
    (cells := tmp_path / "same.txt").write_text(
        "\n".join("".join(".#"[i] for i in ids[y : y + 30]) for y in range(0, 900, 30))
    )
    assert play(5, level=pixels).games == play(5, level=cells).games


@pytest.mark.parametrize("name", ["arena", "den312d"])
def test_real_levels_can_be_played(levels, name):
    run = play(20, level=levels / "movingai" / f"{name}.map", difficulty="hard")
    assert run.summary["outcomes"].get("timeout", 0) <= 1
    assert run.mean().mean > 1


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"dificulty": "hard"}, 'Did you mean "difficulty"'),
        ({"difficulty": "brutal"}, "easy, medium, hard"),
        ({"difficulty": "nan"}, "finite"),
        ({"patrol": "smart"}, "random, sight, model"),
        ({"layout": "1.5"}, "whole number"),
        ({"patrol": "defend", "knowledge": "fair"}, "has to know"),
        ({"model": hide_and_seek.default_model({}), "knowledge": "fair"}, "trained with knowledge=full"),
    ],
)
def test_bad_settings_are_named(settings, message):
    with pytest.raises(OutwitError, match=message):
        hide_and_seek.make(0, settings)


def branch(game):
    return game.enemy.root.current_child.name


def test_the_guard_takes_turns_with_the_hunt_and_goes_to_an_item():
    game = hide_and_seek.make(0, {"patrol": "defend", "player": "idle", "difficulty": "easy"})
    game.player.position, game.enemy.position, branches, gaps = (0.5, 0.5), (30, 30), {}, []
    while game.world.time < 18 and not game.done:
        game.step()
        branches[round(game.world.time, 1)] = branch(game)
        gaps.append(game.enemy.distance_to(game.enemy.board["guarded"]))
    assert [branches[time] == "defend" for time in (1, 9.9, 10.1, 14.9, 15.1)] == [True, True, False, False, True]
    assert min(gaps[:100]) < 1.6


def test_the_guard_leaves_the_last_items_alone():
    for seed in range(6):
        game = hide_and_seek.make(seed, {"patrol": "defend", "player": "expert", "difficulty": "easy"})
        for item in game.world.tagged("item")[2:]:
            game.world.despawn(game._items.pop(item.position))
        while not game.done:
            game.step()
            assert branch(game) != "defend"


@pytest.mark.parametrize("settings", [{"patrol": "sight"}, {"difficulty": "hard"}, {"difficulty": "medium"}])
def test_a_fair_enemy_does_the_same_wherever_the_unseen_player_is(settings):
    def walk(hiding_place, knowledge):
        game = hide_and_seek.make(0, {"player": "idle", "knowledge": knowledge, **settings})
        game.player.position, game.enemy.position, game.enemy.senses = hiding_place, (20, 20), bt.Senses(sight=0)
        return [(game.step(), game.enemy.position) for _ in range(40)]

    assert walk((0.5, 0.5), "fair") == walk((39.5, 0.5), "fair")
    assert walk((0.5, 0.5), "full") != walk((39.5, 0.5), "full")


def test_a_vanished_item_is_a_clue_from_which_the_players_route_is_guessed():
    game = hide_and_seek.make(0, {"player": "idle", "knowledge": "fair", "patrol": "sight"})
    game.enemy.senses, board = bt.Senses(sight=0), game.enemy.board
    gone = game.player.position = board["items"][3]
    for _ in range(3):
        game.step()
    assert (board["clue"], board["has_clue"]) == (gone, True)
    board.update(items=[(4.0, 0.0), (4.0, 6.0), (-20.0, 6.0)], clue=(0.0, 0.0), clue_time=game.world.time - 0.5)
    belief.forecast(game.enemy)
    guesses = [board[f"guess {lead}"] for lead in (0, 1, 2, 6)]
    assert np.array(guesses) == pytest.approx(np.array([(2, 0), (4, 2), (4, 6), (-12, 6)]))


def test_the_shipped_fair_model_puts_the_difficulties_in_order():
    easy, medium, hard = (play(60, knowledge="fair", difficulty=name) for name in ("easy", "medium", "hard"))
    assert easy.minus(medium).low > 0 < medium.minus(hard).low
    assert 0.3 < medium.minus(hard).mean / easy.minus(hard).mean < 0.7


def test_trips_are_compared_within_one_game():
    lessons = [hide_and_seek.record(seed, {"knowledge": "fair"}) for seed in range(8)]
    denied = [each.returns(0)[:, 1] for each in lessons if len(each)]
    assert {len(each) for each in denied} == {5}
    assert [each.sum() for each in denied] == pytest.approx([0] * len(denied))
    assert np.ptp(denied) > 0
