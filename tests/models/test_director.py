import dataclasses
from pathlib import Path

import numpy as np
import pytest

from outwit import models, scenes, tools
from outwit.common import OutwitError


def sitting(games=100, seed=0, **settings):
    return tools.simulate("toy_scenes:Dial", games, seed, {"difficulty": "adaptive", "noise": 2, **settings})


def test_the_first_steps_match_worked_numbers():
    director = models.Director(8, easiest=0.01, hardest=1)
    assert director.reference == pytest.approx(0.1)
    director.finish(11)
    assert (director.dial, director.miss) == (0.75, 3)
    director.finish(4)
    assert director.dial == pytest.approx(0.75 - 0.25 / 2**0.5 * 4 / 12.5**0.5)


@pytest.mark.parametrize("skill", [-1, 2, 5])
def test_players_of_different_skill_are_held_at_one_target(skill):
    runs = [sitting(seed=seed, player=skill, target=6) for seed in range(10)]
    assert np.mean([game["score"] for run in runs for game in run.games[30:]]) == pytest.approx(6, abs=0.2)
    assert not any(run.director.unreachable for run in runs)


def test_the_unit_of_the_score_does_not_matter():
    small, large = sitting(target=3), sitting(target=3000, span=8000, noise=2000)
    assert [game["reference"] for game in large.games] == pytest.approx([game["reference"] for game in small.games])


@pytest.mark.parametrize(("target", "end"), [(-3, "hardest"), (11, "easiest")])
def test_a_target_out_of_reach_is_reported(target, end):
    assert f"at the {end} reference" in sitting(30, target=target).summary["director"]["unreachable"]


def test_within_a_game_a_lead_hardens_and_pressure_takes_turns_with_relief():
    director = models.Director(8, easiest=0.01, hardest=1, response=0.25)
    assert [director.during(1, score) for score in (0, 8, 16, 99)] == pytest.approx(
        10 ** np.array([-1.5, -1, -0.5, -0.5])
    )
    paced = dataclasses.replace(director, pressure=6, relief=4, swing=0.5)
    assert [paced.during(time) for time in (0, 5.9, 6, 9.9, 10)] == pytest.approx([1, 1, 0.01, 0.01, 1])


def test_a_sitting_steers_the_running_game_and_judges_it_once():
    seated = scenes.Sitting("hide-and-seek", {"target": 6, "pressure": 1, "relief": 1})
    game, references = seated.make(3), []
    while not game.done:
        game.step()
        references.append(game.world.board["difficulty"])
    assert references[5] > 5 * references[15] < references[25]
    assert (game.done, seated.director.games) == (True, 1)


def test_a_saved_director_goes_on_as_the_original_would(tmp_path):
    first = sitting(15, target=-3, director=tmp_path / "player.json").director
    assert models.Director.load(tmp_path / "player.json") == first
    later = sitting(1, director=tmp_path / "player.json", target=4)
    assert (later.games[0]["reference"], later.director.games, later.director.target) == (first.reference, 16, 4)


def test_the_stored_sample_of_format_1_opens():
    director = models.Director.load(Path(__file__).parents[1] / "samples" / "director-1.json")
    assert (director.target, director.games, director.dial) == (8, 1, 0.75)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({}, "target=N"),
        ({"target": "lots"}, "a number"),
        ({"target": 3, "pressure": 5}, "both"),
        ({"target": 3, "easiest": 0}, "above zero"),
        ({"director": __file__}, "not valid JSON"),
    ],
)
def test_bad_settings_are_named(settings, message):
    with pytest.raises(OutwitError, match=message):
        sitting(**settings)
