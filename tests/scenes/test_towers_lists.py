import functools
import importlib
from pathlib import Path

import pytest

from outwit import tools
from outwit.scenes import towers
from outwit.scenes.towers import lists, pieces
from outwit.scenes.towers.field import Field
from outwit.scenes.towers.pieces import Building, Enemy, Hero
from outwit.scenes.towers.player import SWITCH_AT, Play

BENCHMARKS = Path(__file__).parents[2] / "benchmarks"
TOWER, GRUNT, BRUTE, GATHER = (19.5, 7.5), (12, 4.5), (20, 16.5), ("gather", (4.5, 19.5))


def scene():
    """60 gold, a worn tower, and a player who is fighting the foremost of two enemies."""
    field = Field(0)
    field.gold, field.time, field.heroes["ally"] = 60, 10, Hero(12, 12, health=50)
    field.buildings[TOWER] = Building(1, "tower", *TOWER, 40, 100, level=1)
    field.enemies = [Enemy(2, "grunt", *GRUNT, 9, 9), Enemy(3, "brute", *BRUTE, 9, 9)]
    field.perform("player", "fight", GRUNT)
    return field


@pytest.mark.parametrize(
    ("rules", "orders", "last", "expected"),
    [
        ("upgrade tower", {"spare": 60}, "", ("upgrade", TOWER)),
        ("upgrade tower", {"spare": 61}, "", ("tower", (16.5, 7.5))),
        ("upgrade", {"spare": 90, "spree": 30}, "gather", GATHER),
        ("upgrade", {"spare": 90, "spree": 30}, "wall", ("upgrade", TOWER)),
        ("wall", {"walls": 1, "wall_gap": 6}, "", ("wall", (22.5, 10.5))),
        ("wall forge repair", {"worn": 0.4}, "", GATHER),
        ("forge", {"forge_levels": 1}, "", ("forge", pieces.FORGE)),
        ("repair", {"worn": 0.5}, "", ("repair", TOWER)),
        ("alarm", {"alarm": 30}, "", ("fight", GRUNT)),
        ("alarm", {"alarm": 30, "shares_foes": False}, "", ("fight", BRUTE)),
        ("alarm", {"alarm": 30, "calm": 11}, "", GATHER),
        ("alarm", {"alarm": 30, "rested": 51}, "", GATHER),
        ("alarm", {"alarm": 10, "rested": 51, "pursuit": 3}, "fight", ("fight", GRUNT)),
        ("brute", {"brute_alarm": 30}, "", ("fight", BRUTE)),
        ("join", {"join_within": 8}, "", ("fight", GRUNT)),
        ("join", {"join_within": 7}, "", GATHER),
    ],
)
def test_a_list_follows_the_first_rule_that_applies(rules, orders, last, expected):
    assert lists.choose(lists.Orders(tuple(rules.split()), **orders), scene(), "ally", last) == expected


def test_a_list_leaves_the_reserve():
    choose = functools.partial(lists.choose, lists.Orders(("upgrade",)), scene(), "ally", "")
    assert (choose(reserve=30), choose(reserve=31)) == (("upgrade", TOWER), GATHER)


def test_a_board_key_takes_the_place_of_an_order():
    game = towers.make(0, {"companion": "thrifty", "player": "builder"})
    game.world.board["spare"] = game.world.board["tower_spare"] = 1e9
    while game.world.time < 70:
        game.step()
    assert list(game.field.tally.companions) == ["gather"]


@pytest.mark.parametrize(("seed", "fights"), [(0, [True, False]), (1, [False, True])])
def test_the_switcher_fights_only_before_or_only_after_its_switch(seed, fights):
    field, asked = scene(), []
    for field.time in (SWITCH_AT - 1, SWITCH_AT + 1):
        field.heroes["player"].action = ""
        Play("switcher", seed).play(field, lambda action, _: not asked.append(action))
    assert [action == "fight" for action in asked] == fights


def test_the_search_plays_the_very_game_of_the_scene_and_the_best_list_depends_on_the_style(monkeypatch):
    monkeypatch.syspath_prepend(BENCHMARKS)
    bare = importlib.import_module("companion_lists")
    settings = {"player": "switcher", "steepness": 3}
    whole = tools.simulate("towers", 1, 3, settings | {"companion": "best-list"})
    assert tools.simulate(bare, 1, 3, settings | {"list": "best-list"}).mean() == whole.mean()
    for style, other in (("builder", "fighter"), ("fighter", "builder")):
        own, others = (tools.simulate(bare, 3, 3, {"player": style, "list": name}) for name in (style, other))
        assert own.mean().mean > 1.05 * others.mean().mean
