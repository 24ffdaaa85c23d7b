"""Saves and recordings that the first release wrote in mid-action."""

import json
import math

import pytest
from released_games import FOLDER, LOADERS, later

from outwit import models, tools
from outwit.scenes.towers import game as towers


@pytest.mark.parametrize("game", [each for each in LOADERS if each not in ("pirates", "towers")])
def test_a_released_save_goes_on_as_it_did_in_that_release(game):
    expected = json.loads((FOLDER / "later-1.json").read_text())[game]
    assert later(LOADERS[game](FOLDER / f"{game}-1.json")) == expected


@pytest.mark.parametrize("game", ["hide-and-seek", "hide-and-seek-fair"])
def test_one_at_medium_goes_on_at_the_calibrated_medium(game):
    path = FOLDER / f"{game}-1.json"
    world, old = LOADERS[game](path, load=models.Model.load), LOADERS[game](path)
    old.board["difficulty"] = 0.063 if "fair" in game else 0.0572
    assert (world.load_notes, later(world)) == ([], later(old))


def test_so_does_one_in_which_bodies_meet_except_for_how_they_pass_each_other():
    expected = json.loads((FOLDER / "later-1.json").read_text())["pirates"]
    world = LOADERS["pirates"](FOLDER / "pirates-1.json")
    saved = set(map(repr, world.entities.values()))
    found = later(world)
    # A blow that lands a step later drops other loot, so only what was in the save is compared.
    both = saved & found.keys() & expected.keys()
    assert len(both) > 0.9 * len(saved & expected.keys())
    assert all(found[name] == expected[name] for name in both if not expected[name][1])
    assert max(math.dist(found[name][0], expected[name][0]) for name in both) < 3


def test_a_released_game_of_towers_opens_whole_and_goes_on_under_todays_rules():
    expected = json.loads((FOLDER / "later-1.json").read_text())["towers"]
    game = towers.load(FOLDER / "towers-1.json")
    assert (game.world.load_notes, game.world.time, game.result()["player_actions"]) == ([], 36.25, 11)
    assert len(game.party.trace) == 11
    found = later(game.world)
    # Heroes now walk round walls, and enemies hit those harder.
    changed = {"player#3", "companion1#13", "entity#5"}
    assert {name: found[name] for name in expected.keys() - changed} == {
        name: expected[name] for name in expected.keys() - changed
    }
    assert not game.world.level.sees((20, 10.5), (25, 10.5))


@pytest.mark.parametrize("game", LOADERS)
def test_a_released_recording_opens_whole(game, tmp_path):
    """One that is cut short or damaged would warn, which fails a test."""
    assert tools.inspect(FOLDER / f"{game}-1.outwit", tmp_path / "page.html").stat().st_size > 10_000
