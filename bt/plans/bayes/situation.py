"""What a fighter faced, and what it chose."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ....common.errors import OutwitError, unknown
from ....common.files import FilePath
from . import files
from .rows import as_mapping
from .variables import spelt


@dataclass(frozen=True)
class Situation:
    """A character is any key: an entity, or just a name."""

    characters: Mapping[Any, Mapping[str, Any]]
    """Each possible target, with its value of each variable."""
    previous: Any = None
    """The last target. One that is no longer among the characters counts as none."""
    unavailable: Mapping[Any, Mapping[str, str]] = field(default_factory=dict)
    """For a character, the skills that cannot be used on it now, each with the reason."""

    def __post_init__(self) -> None:
        as_mapping(self.characters, "The characters")
        for character, skills in as_mapping(self.unavailable, "unavailable").items():
            if character not in self.characters:
                raise unknown("The situation", "character", character, self.characters)
            if not isinstance(skills, Mapping):
                raise OutwitError(f"What is unavailable on {character} must map skills to reasons: {skills!r:.80}.")


@dataclass(frozen=True)
class Choice:
    """One recorded move of a player."""

    situation: Situation
    """As it was just before the move."""
    target: Any
    skill: str

    def __post_init__(self) -> None:
        if self.target not in self.situation.characters:
            raise unknown("The situation", "character", self.target, self.situation.characters)
        if reason := self.situation.unavailable.get(self.target, {}).get(self.skill):
            raise OutwitError(
                f"{self.skill} was not available on {self.target} ({reason}). "
                "Record the situation before the skill is used."
            )


def save_choices(path: FilePath, choices: Iterable[Choice]) -> Path:
    """Keep recorded play for another day. Characters and values are stored as their text."""
    return files.write(path, "choices", {"choices": [_as_data(choice) for choice in choices]})


def load_choices(path: FilePath) -> list[Choice]:
    with files.reading(path, "choices") as content:
        entries = files.fields(content, "The file", ("choices",))["choices"]
        if not isinstance(entries, list):
            raise OutwitError(f'"choices" must be a list, not {entries!r:.80}.')
        return [_from_data(entry, f"Choice {place}") for place, entry in enumerate(entries, start=1)]


def _as_data(choice: Choice) -> dict[str, Any]:
    situation = choice.situation
    characters = {
        str(who): {name: spelt(value) for name, value in seen.items()} for who, seen in situation.characters.items()
    }
    if len(characters) < len(situation.characters):
        raise OutwitError("Two characters of a situation have the same text, so a file would merge them. Rename one.")
    return {
        "target": str(choice.target),
        "skill": choice.skill,
        "previous": str(situation.previous) if situation.previous in situation.characters else None,
        "characters": characters,
        "unavailable": {str(who): dict(skills) for who, skills in situation.unavailable.items()},
    }


def _from_data(entry: Any, what: str) -> Choice:
    entry = files.fields(entry, what, ("target", "skill", "characters"), ("previous", "unavailable"))
    target, skill = entry.pop("target"), entry.pop("skill")
    if not all(isinstance(name, str) for name in (target, skill, entry.get("previous") or "")):
        raise OutwitError(f"{what} must name its target, skill and previous target in text.")
    try:
        return Choice(Situation(**entry), target, skill)
    except OutwitError as error:
        raise OutwitError(f"{what}: {error}") from None
