"""Searching settings and parameters."""

import random
import sys
from types import SimpleNamespace

import pytest

from outwit import bt, eqs, tools
from outwit.common import OutwitError
from outwit.tools.cli import main


class Hill:
    """The score is highest at x = 3, with the shape "round". Luck adds the same to every game of a seed."""

    def __init__(self, fails_after=None):
        self.played, self.fails_after = [], fails_after

    def make(self, seed, settings):
        if len(self.played) == self.fails_after:
            raise KeyboardInterrupt
        self.played.append((seed, settings))
        score = 10 - (settings.get("x", 0) - 3) ** 2 + 5 * (settings.get("shape") == "round")
        result = {"score": score + random.Random(seed).gauss(0, 1), "duration": 1, "outcome": "done"}
        return SimpleNamespace(done=True, result=lambda: result)


def test_it_finds_the_top_and_reports_it_from_seeds_that_chose_nothing():
    found = tools.tune(hill := Hill(), {"x": (-5.0, 10.0), "shape": ["flat", "round"]}, games=5, trials=50)
    assert found.settings == {"x": pytest.approx(3, abs=0.4), "shape": "round"}
    assert found.change.mean == pytest.approx(14 - (found.settings["x"] - 3) ** 2)
    check, choosing = ({seed for seed, _ in part} for part in (hill.played[-30:], hill.played[:-30]))
    assert (len(check), check & choosing) == (15, set())


@pytest.mark.parametrize(("goal", "x"), [("lowest", 8), (6, 5), ("highest", 3)])
def test_the_goal_may_be_the_lowest_score_or_a_given_one(goal, x):
    assert tools.tune(Hill(), {"x": (2, 8)}, games=20, trials=25, goal=goal).settings == {"x": x}


def test_the_scene_as_it_is_wins_if_nothing_beats_it():
    found = tools.tune(Hill(), {"x": (7, 9)}, games=3, trials=4)
    assert (found.settings, found.change.mean) == ({}, 0)


def test_an_interrupted_search_goes_on_from_its_kept_games_to_the_same_end(tmp_path):
    def search(scene, **more):
        return tools.tune(scene, {"x": (0.0, 9.0)}, games=10, trials=14, **more)

    shares, whole, resumed = [], Hill(), Hill()
    with pytest.raises(KeyboardInterrupt):
        search(Hill(fails_after=125), keep=tmp_path / "kept")
    assert search(resumed, keep=tmp_path / "kept", progress=shares.append) == search(whole)
    assert len(resumed.played) < len(whole.played) - 100
    assert (shares, shares[-1]) == (sorted(shares), 1)


def walk(seed, settings):
    """The agent's own board hides the world's `gap`. The score is best when it stops 4 from the middle."""
    query = eqs.Query(eqs.Grid(radius=8, spacing=1), eqs.Distance((0, 0)).prefer_near(eqs.Param("gap")))
    world = bt.World(seed=seed)
    agent = world.spawn(lambda: bt.RunQuery(query, into="goal"), board={"gap": 1})

    def result():
        world.step(0.1)
        return {"score": -abs(agent.distance_to(agent.board["goal"]) - 4), "duration": 1, "outcome": "done"}

    return SimpleNamespace(done=True, world=world, result=result)


def test_the_command_tunes_the_param_of_a_query(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(sys.modules, "walks", SimpleNamespace(walk=walk))
    monkeypatch.setattr(sys, "argv", ["outwit", "tune", "walks:walk", "--param", "gap=2..7", "--games", "2"])
    with pytest.raises(SystemExit) as exit:
        main()
    assert (exit.value.code, capsys.readouterr().out.splitlines()[0]) == (None, "Best: gap=4")
    assert not list(tmp_path.iterdir())


def test_a_name_that_the_game_never_reads_is_pointed_out():
    with pytest.warns(UserWarning, match="Check that the game reads: gpa"):
        tools.tune(SimpleNamespace(make=walk), params={"gpa": (2, 7)}, games=1, trials=5)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({}, "nothing to tune"),
        ({"vary": {"x": (3, 1)}}, "lower end first"),
        ({"vary": {"x": (0, float("nan"))}}, "high end"),
        ({"vary": {"x": 5}}, "a pair"),
        ({"vary": {"x": (0, 1)}, "params": {"x": (0, 1)}}, "both"),
        ({"vary": {"x": (0, 1)}, "goal": "best"}, "goal"),
        ({"vary": {"x": (0, 1)}, "trials": 10**6}, "10,000 trials"),
        ({"params": {"x": (0, 1)}}, "has none"),
    ],
)
def test_a_search_that_makes_no_sense_is_refused(arguments, words):
    with pytest.raises(OutwitError, match=words):
        tools.tune(Hill(), **arguments)
