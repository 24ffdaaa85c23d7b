import json
import os
import subprocess
import sys

import pytest
import released_games

from outwit import bt, tools
from outwit.bt.plans import commentator
from outwit.common import OutwitError
from outwit.scenes import storyteller
from outwit.scenes.storyteller import cast, guide, rules, story


def run(games=20, **settings):
    return tools.simulate("storyteller", games, seed=100, settings=settings)


def finish(world):
    while not world.board["tale"].outcome:
        world.step(0.5)
    return world.board["tale"], rules.mind_of(world).player, rules.mind_of(world).ranking, world.time


def test_each_area_has_one_useless_item_and_the_key_to_another_area():
    layouts = [storyteller.make(seed).world.board["tale"].ground for seed in range(12)]
    keys = {area.key for area in story.AREAS.values()}
    for ground in layouts:
        assert sorted(item for items in ground.values() for item in items) == sorted([*keys, *story.JUNK])
        for name, items in ground.items():
            assert len(items) == 2
            assert len(keys.intersection(items)) == 1
            assert story.AREAS[name].key not in items
    assert len(set(map(str, layouts))) > 4


def test_an_obedient_player_is_led_to_its_ending_without_a_lie():
    games = run()
    assert games.mean().mean >= 0.9
    assert games.mean("lies").mean == 0
    assert {game["outcome"] for game in games.games} == set(story.AREAS)
    assert 0 < games.mean("player_got_wish").mean < 1


def test_lying_wins_over_a_contrary_player():
    honest = run(player="contrary", lying="false")
    assert run(player="contrary").minus(honest).low >= 0.3
    assert honest.mean("lies").mean == 0


@pytest.mark.parametrize("magpie", ["commentator", "wary", "guide"])
def test_without_being_told_the_needs_it_finds_them_and_is_quicker_the_next_time(magpie):
    first, third = (run(3, magpie=magpie, needs="learned", practice=games) for games in (0, 2))
    assert first.mean().mean == third.mean().mean == 1
    assert third.mean("choices").mean <= 8 < first.mean("choices").mean


def test_with_learned_needs_it_hears_of_no_key_before_seeing_it():
    game = storyteller.make(0, {"player": "human", "needs": "learned"})
    game.choose("go to the river")
    mind = rules.mind_of(game.world)
    assert "the oar" not in mind.ranking
    assert mind.needs_of("row down the river") == ("the river",)


@pytest.mark.parametrize("wits", [0, 1])
def test_a_sceptic_who_sees_through_every_lie_is_no_longer_steered(wits):
    games = [game for game in run(12, player="sceptic", magpie="guide", wits=wits).games if game["lies"]]
    assert [game["lies_caught"] for game in games] == [wits * game["lies"] for game in games]
    assert all(game["score"] for game in games) == (not wits)


def test_a_random_player_cannot_be_steered():
    assert 0.1 < run(player="random").mean().mean < 0.6


def test_from_nothing_it_learns_its_goal_over_repeated_games():
    assert run(12, importances="learned").mean().mean < 0.7
    assert run(12, importances="learned", practice=3).mean().mean == 1


@pytest.mark.parametrize("seed", range(5))
def test_it_knows_and_names_only_what_the_player_has_come_across(seed):
    game, seen = storyteller.make(seed, {"player": "random"}), ""
    tale = game.world.board["tale"]
    hidden = [*story.JUNK, *(area.key for area in story.AREAS.values())]
    visited = set()
    while not game.done:
        text, visited = game.take_text(), visited | {tale.area}
        seen += " ".join(line for line in text if not line.startswith("Magpie"))
        known = rules.mind_of(game.world).ranking
        for item in hidden:
            if item.removeprefix("the") not in seen:
                assert item not in known
                assert item not in " ".join(text).lower()
        assert {name for name, area in story.AREAS.items() if area.ending in known} == visited - {None}
        game.step()


def test_its_advice_does_not_depend_on_where_unseen_items_lie():
    heard = []
    for swap in (False, True):
        game = storyteller.make(0, {"player": "human", "goal": "river"})
        ground = game.world.board["tale"].ground
        if swap:
            ground["mountains"], ground["fields"] = ground["fields"], ground["mountains"]
        game.choose("go to the river")
        game.choose(story.RETURN)
        heard.append(game.take_text())
    assert heard[0] == heard[1]
    assert "go to the mountains" in heard[0][-1]


@pytest.mark.parametrize(
    ("steps", "settings"),
    [(0, {}), (30, {}), (70, {}), *((40, {"magpie": magpie, "needs": "learned"}) for magpie in ("wary", "guide"))],
)
def test_a_fork_and_a_save_in_mid_game_continue_exactly(steps, settings, tmp_path):
    game = storyteller.make(3, {"player": "contrary", "whim": 0.2} | settings)
    for _ in range(steps):
        game.step()
    assert not game.done
    path = game.world.save(tmp_path / "save.json")
    trees = [cast.traveller, cast.magpie, guide.guide]
    loaded = bt.World.load(path, None, trees, types=[rules.Tale, *commentator.SAVED_TYPES])
    with game.world.fork() as fork:
        assert finish(fork) == finish(loaded) == finish(game.world)
    assert game.result()["lies"] > 0


def test_a_save_of_the_first_release_lacks_nothing():
    assert released_games.storyteller(released_games.FOLDER / "storyteller-1.json").load_notes == []


def test_the_story_does_not_depend_on_the_hash_seed():
    code = (
        "import json; from outwit.scenes.storyteller import make; game = make(5, {'player': 'random'})\n"
        "while not game.done: game.step()\n"
        "print(json.dumps(game.take_text()))"
    )
    env = os.environ | {"PYTHONHASHSEED": "7"}
    other = subprocess.run([sys.executable, "-c", code], env=env, capture_output=True, check=True).stdout
    assert json.loads(other) == finish(storyteller.make(5, {"player": "random"}).world)[0].transcript


def test_it_remembers_a_human_from_game_to_game_in_a_file(tmp_path):
    memory = tmp_path / "magpie.json"
    settings = {"player": "human", "goal": "fields", "importances": "learned", "memory": memory}
    scores = []
    for seed in range(4):
        game = storyteller.make(seed, settings)
        while not game.done:
            advice = game.world.board["tale"].advice
            game.choose(advice.about if advice and advice.kind == "suggestion" else game.choices[-1])
        scores.append(game.result()["score"])
    assert scores == [0, 0, 1, 1]
    stored = memory.read_bytes()
    assert run(3, **settings | {"player": "obedient"}).mean().mean == 1
    assert memory.read_bytes() == stored


def test_night_ends_a_game_of_pacing_or_of_doing_nothing():
    pacing, idle = (storyteller.make(0, {"player": "human"}) for _ in range(2))
    while not pacing.done:
        pacing.choose(pacing.choices[-1])
    idle.world.step(3599.5)
    idle.step()
    assert [(game.result()["outcome"], game.result()["choices"]) for game in (pacing, idle)] == [
        ("nightfall", 60),
        ("nightfall", 0),
    ]


def test_a_choice_that_is_not_open_is_refused():
    with pytest.raises(OutwitError, match="The choices are: go to the river"):
        storyteller.make(0, {"player": "human"}).choose("row down the river")


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"player": "rude"}, "obedient, contrary, sceptic, random"),
        ({"whim": "2"}, "whim must be a number from 0 to 1"),
        ({"memory": "magpie.json"}, "Add goal="),
        ({"player": "human", "practice": "1"}, "needs a scripted player"),
        ({"magpie": "guide", "importances": "learned"}, "The guide has no use"),
        ({"lines": __file__}, "not valid TOML"),
    ],
)
def test_bad_settings_are_named(settings, message):
    with pytest.raises(OutwitError, match=message):
        storyteller.make(0, settings)
