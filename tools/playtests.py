"""The file of a blind playtest: people's games, with how hard each felt."""

import numbers
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..common.errors import OutwitError
from ..common.files import FilePath, read_versioned, write_whole
from .runner import as_json

FORMAT = 1
FEELINGS = ("easy", "medium", "hard")
_FIELDS = {"enemy": str, "felt": str, "settings": dict, "score": numbers.Real, "duration": numbers.Real, "outcome": str}


def read_playtest(path: FilePath) -> list[dict[str, Any]]:
    stored = read_versioned(path, "outwit_playtest", FORMAT, "playtest")
    if not isinstance(stored.get("games"), list):
        raise OutwitError(f'{path} has no list of "games". Correct it, or name another file.')
    for number, game in enumerate(stored["games"], start=1):
        for key, kind in _FIELDS.items():
            if not (isinstance(game, dict) and isinstance(game.get(key), kind)):
                raise OutwitError(f'Game {number} of {path} has no proper "{key}". Correct or remove that game.')
    return stored["games"]


def add_to_playtest(path: FilePath, game: Mapping[str, Any]) -> None:
    games = [*(read_playtest(path) if Path(path).exists() else []), game]
    lines = b",\n".join(map(as_json, games)).decode()
    write_whole(path, f'{{"outwit_playtest": {FORMAT}, "games": [\n{lines}\n]}}\n'.encode())
