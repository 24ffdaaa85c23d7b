"""Saves and recordings that the first release wrote in mid-action."""

import json

import pytest
from released_games import FOLDER, LOADERS, later

from outwit import tools


@pytest.mark.parametrize("game", LOADERS)
def test_a_released_save_goes_on_as_it_did_in_that_release(game):
    expected = json.loads((FOLDER / "later-1.json").read_text())[game]
    assert later(LOADERS[game](FOLDER / f"{game}-1.json")) == expected


@pytest.mark.parametrize("game", LOADERS)
def test_a_released_recording_opens_whole(game, tmp_path):
    """One that is cut short or damaged would warn, which fails a test."""
    assert tools.inspect(FOLDER / f"{game}-1.outwit", tmp_path / "page.html").stat().st_size > 10_000
