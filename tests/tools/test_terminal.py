import io
import os
import sys
from types import SimpleNamespace

import pytest

from outwit import tools
from outwit.bt.plans.commentator import Lines
from outwit.common import OutwitError
from outwit.scenes import find_scene, storyteller
from outwit.tools.terminal import play_in_terminal

needs_select = pytest.mark.skipif(sys.platform == "win32", reason="select cannot wait on a pipe in Windows")


@pytest.fixture
def play(monkeypatch, capsys):
    monkeypatch.setenv("COLUMNS", "100")

    def play(typed, scene="storyteller", **settings):
        monkeypatch.setattr(sys, "stdin", io.StringIO(typed) if isinstance(typed, str) else typed)
        play_in_terminal(game := find_scene(scene).make(101, {"player": "human", **settings}))
        return game.result(), capsys.readouterr().out

    return play


@pytest.fixture
def pipe():
    reading, writing = os.pipe()
    with os.fdopen(reading, encoding="utf-8") as stdin, os.fdopen(writing, "wb", buffering=0) as keyboard:
        yield stdin, keyboard


def test_a_game_is_played_by_numbers_and_words_to_its_end(play):
    result, shown = play("2\nTake OAR\ngo back to the town\n1.\nrow\nnever read\n")
    assert (result["outcome"], result["choices"], result["score"]) == ("river", 5, 1)
    assert "  2. go to the mountains\n" in shown
    assert "> Take OAR\n\nYou take the oar.\n" in shown
    assert shown.split("\n\n")[-2].startswith("Magpie:")


@pytest.mark.parametrize("typed", ["river", "river\n", "river\nQuit\n1\n"])
def test_the_end_of_input_or_quitting_leaves_the_game_unfinished(typed, play):
    result, shown = play(typed)
    assert (result["outcome"], result["choices"], shown[-1]) == ("unfinished", 1, "\n")


def test_unclear_input_is_asked_about_and_costs_no_turn(play):
    result, shown = play("go\n\n0\n4\nxyzzy\n")
    assert result["choices"] == 0
    assert "Which one: go to the river, or go to the mountains, or go to the fields?" in shown
    assert shown.count("Type the number") == 5


def test_a_scripted_player_can_be_watched(play):
    result, shown = play("", player="contrary")
    assert result["outcome"] != "unfinished"
    assert "Magpie:" in shown
    assert ">" not in shown


def test_control_characters_in_lines_and_input_stay_text(play, tmp_path):
    lines = Lines.write_example(tmp_path / "lines.toml")
    lines.write_text(lines.read_text().replace("{action}", r"{action}\u00a0!\u001b[2J"))
    _, shown = play("\x1b[1A\n", lines=lines)
    assert "\x1b" not in shown
    assert r"go to the river !\x1b[2J" in shown


@needs_select
def test_piped_lines_are_all_read_with_no_time_passing_whatever_their_bytes(play, pipe):
    stdin, keyboard = pipe
    keyboard.write(b"\xef\xbb\xbf2\r\n\xff\xfe\r\noar\r\n")
    keyboard.close()
    result, _ = play(stdin)
    assert (result["choices"], result["duration"]) == (2, 0)


@needs_select
@pytest.mark.parametrize(("jump", "outcome"), [(0, "unfinished"), (3600, "nightfall")])
def test_the_game_goes_on_while_the_player_types_nothing(jump, outcome, play, pipe):
    stdin, keyboard = pipe

    def make(seed, settings):
        game = storyteller.make(seed, settings)
        step, game.step_seconds = game.step, 0

        def five_seconds():
            game.world.step(5)
            if game.world.time >= 25:
                game.world.step(jump)
                keyboard.close()
            step()

        game.step = five_seconds
        return game

    result, shown = play(stdin, SimpleNamespace(make=make))
    assert result["outcome"] == outcome
    assert shown.count("> \n\nMagpie:") == 2 + bool(jump)


def test_play_seats_a_person_at_a_text_scene_and_refuses_a_game_with_nothing_to_show(monkeypatch, capsys):
    monkeypatch.setattr(sys, "stdin", io.StringIO("river\n"))
    tools.play("storyteller", 1)
    assert "You go to the river." in capsys.readouterr().out
    with pytest.raises(OutwitError, match="cannot be shown"):
        tools.play(SimpleNamespace(make=lambda seed, settings: object()))
