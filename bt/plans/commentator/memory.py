"""The file that carries what a commentator has learned from one game to the next."""

import dataclasses
import json
from pathlib import Path
from typing import Any

from ....common.checks import finite, number, whole
from ....common.errors import OutwitError, unknown
from ....common.files import FilePath, read_versioned, write_whole
from .clues import Clues
from .player import PlayerModel
from .web import check_name

FORMAT = 2


@dataclasses.dataclass(frozen=True)
class Learned:
    importances: dict[str, float]
    lessons: dict[str, int]
    player: PlayerModel
    lying: bool
    clues: dict[str, Clues]
    defiance: float | None


def write(path: FilePath, learned: Learned) -> Path:
    file = {"outwit_commentator": FORMAT, **dataclasses.asdict(learned)}
    if not learned.clues and learned.defiance is None:
        # So that a game that uses neither goes on writing files that its earlier builds can read.
        del file["clues"], file["defiance"]
        file["outwit_commentator"] = 1
    return write_whole(path, (json.dumps(file, indent=2, ensure_ascii=False) + "\n").encode())


def read(path: FilePath) -> Learned:
    file = read_versioned(path, "outwit_commentator", FORMAT, "commentator's file")
    try:
        return _learned(file)
    except OutwitError as error:
        raise type(error)(f"{path} cannot be loaded. {error}") from None


def checked_importances(importances: Any) -> dict[str, float]:
    pairs = _table(importances, "importances").items()
    return {check_name(name): number(value, f'The importance of "{name}"', -1, 1) for name, value in pairs}


def _learned(file: dict[str, Any]) -> Learned:
    keys = [field.name for field in dataclasses.fields(Learned)]
    for key in file:
        if key not in keys:
            raise unknown("The format", "key", key, keys)
    if not isinstance(lying := file.get("lying", False), bool):
        raise OutwitError(f"lying must be true or false, not {lying!r:.80}.")
    lessons = _table(file.get("lessons", {}), "lessons").items()
    return Learned(
        checked_importances(file.get("importances", {})),
        {name: whole(count, f'The lessons of "{name}"') for name, count in lessons},
        _player(_table(file.get("player", {}), "player")),
        lying,
        {
            check_name(name): _clues(name, each)
            for name, each in _table(file.get("clues", {}), "clues", "clues").items()
        },
        None if file.get("defiance") is None else number(file["defiance"], "defiance", 0, 1),
    )


def _clues(action: str, stored: Any) -> Clues:
    def names(value: Any) -> list[str]:
        if not isinstance(value, list):
            raise OutwitError(f'The clues of "{action}" must list their items, not have {value!r:.80}.')
        return list(map(check_name, value))

    values = dataclasses.asdict(Clues())
    for key in _table(stored, f'The clues of "{action}"', "values"):
        if key not in values:
            raise unknown(f'The entry for "{action}" in clues', "key", key, values)
    place, suspects, refusals, nearby = (values | stored).values()
    if not isinstance(refusals, list):
        raise OutwitError(f'The refusals of "{action}" must be a list of lists, not {refusals!r:.80}.')
    return Clues(
        None if place is None else check_name(place),
        None if suspects is None else names(suspects),
        list(map(names, refusals)),
        names(nearby),
    )


def _player(stored: dict[str, Any]) -> PlayerModel:
    values = dataclasses.asdict(PlayerModel())
    for key in stored:
        if key not in values:
            raise unknown("The player", "figure", key, values)
    values |= stored
    advised = whole(values["advised"], "advised")
    return PlayerModel(
        decision_time=finite(values["decision_time"], "decision_time", 0),
        decisions=whole(values["decisions"], "decisions"),
        cooperation=number(values["cooperation"], "cooperation", -1, 1),
        impact=number(values["impact"], "impact", -1, 1),
        advised=advised,
        followed=whole(number(values["followed"], "followed", 0, advised), "followed"),
    )


def _table(value: Any, what: str, of: str = "numbers") -> dict[str, Any]:
    if not hasattr(value, "items"):
        raise OutwitError(f"{what} must map names to {of}, not be {value!r:.80}.")
    return dict(value)
