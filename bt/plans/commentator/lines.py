"""The commentator's words: templates in a TOML file, checked when they are loaded."""

import functools
import string
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Self

from ....common.errors import OutwitError, unknown
from ....common.files import FilePath, check_version, read_text, write_whole
from .temperament import TONES

FORMAT = 1
_BUNDLED = Path(__file__).with_name("lines.toml")


class _Section(NamedTuple):
    keys: tuple[str, ...]
    placeholders: tuple[str, ...]


_BY_TONE = tuple(TONES.values())
_BY_FEELING = ("plain", "liked", "disliked")
_SECTIONS = {
    "suggestion": _Section(_BY_TONE, ("action",)),
    "warning": _Section(_BY_TONE, ("action",)),
    "player": _Section(_BY_TONE, ("decisions", "advised", "followed", "seconds")),
    "place": _Section(_BY_FEELING, ("place",)),
    "item": _Section(_BY_FEELING, ("item",)),
    "reaction": _Section(_BY_FEELING, ()),
}


class Phrasebook(NamedTuple):
    """Finding and filling in the templates of some `Lines`."""

    templates: Mapping[str, Mapping[str, tuple[str, ...]]]
    names: Mapping[str, str]

    def choices(self, section: str, key: str) -> tuple[str, ...]:
        return self.templates[section].get(key) or self.templates[section]["plain"]

    def fill(self, template: str, values: Mapping[str, str | int]) -> str:
        words = {
            key: self.names.get(value, value) if isinstance(value, str) else str(value) for key, value in values.items()
        }
        capitalised = {key.capitalize(): word[:1].upper() + word[1:] for key, word in words.items()}
        # Loading has refused everything that `format` can do beyond filling in a plain name.
        return template.format_map(words | capitalised)


@dataclass(frozen=True, repr=False)
class Lines:
    """What a commentator can say. Make one with `load`."""

    _templates: Mapping[str, Mapping[str, tuple[str, ...]]]
    _names: Mapping[str, str]

    @classmethod
    def load(cls, path: FilePath | None = None) -> Self:
        """Read a lines file, or with no path the bundled English one."""
        if path is None:
            return cls(*_bundled())
        return cls(*_read(path))

    @staticmethod
    def write_example(path: FilePath) -> Path:
        """Copy the bundled file, with its notes for writers, as a start for your own."""
        if Path(path).exists():
            raise OutwitError(f"{path} already exists, and may hold a writer's work. Delete it, or give another name.")
        return write_whole(path, _BUNDLED.read_bytes())

    @property
    def _phrasebook(self) -> Phrasebook:
        return Phrasebook(self._templates, self._names)


@functools.cache
def _bundled() -> tuple[Any, Any]:
    return _read(_BUNDLED)


def _read(path: FilePath) -> tuple[Any, Any]:
    try:
        file = tomllib.loads(read_text(path, "lines file"))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise OutwitError(f"{path} is not valid TOML: {error}. Check the quotes, commas and brackets there.") from None
    if "outwit_lines" not in file:
        raise OutwitError(
            f"{path} is not a lines file. Check the path, or start the file with outwit_lines = {FORMAT}."
        )
    check_version(file.pop("outwit_lines"), FORMAT, path)
    for name, table in file.items():
        if name not in (*_SECTIONS, "names"):
            raise unknown(f"{path}: a lines file", "section", name, [*_SECTIONS, "names"])
        if not isinstance(table, dict):
            raise OutwitError(f"{path}: {name} must be a section. Start it with a line that reads [{name}].")
    names = file.get("names", {})
    for name, words in names.items():
        if not isinstance(words, str) or not words.strip():
            raise OutwitError(f'{path}: "{name}" in [names] must be some text in quotes, not {words!r:.80}.')
    return {name: _read_section(file.get(name, {}), name, path) for name in _SECTIONS}, names


def _read_section(table: dict[str, Any], name: str, path: FilePath) -> dict[str, tuple[str, ...]]:
    section, found = _SECTIONS[name], {}
    for key, value in table.items():
        if key not in section.keys:
            raise unknown(f"{path}: [{name}]", "key", key, section.keys)
        templates = value if isinstance(value, list) else [value]
        for number, template in enumerate(templates, start=1):
            _check_template(template, section.placeholders, f"{path}: line {number} of {key} in [{name}]")
        found[key] = tuple(dict.fromkeys(templates))
    if not found.get("plain"):
        raise OutwitError(f'{path} has no plain lines in [{name}]. Add some: plain = ["..."].')
    return found


def _check_template(template: Any, placeholders: tuple[str, ...], where: str) -> None:
    if not isinstance(template, str) or not template.strip():
        raise OutwitError(f"{where} must be some text in quotes, not {template!r:.80}.")
    try:
        fields = [part[1:] for part in string.Formatter().parse(template) if part[1] is not None]
    except ValueError:
        raise OutwitError(f"{where} has an unmatched brace. Close it, or write {{{{ or }}}} for a brace.") from None
    allowed = [*placeholders, *map(str.capitalize, placeholders)]
    for name, spec, conversion in fields:
        if name not in allowed:
            raise unknown(f"{where} cannot be filled in: that section", "placeholder", name, placeholders)
        if spec or conversion:
            raise OutwitError(f"{where} has more than a name between its braces. Write {{{name}}}.")
    if placeholders == ("action",) and not fields:
        raise OutwitError(f"{where} does not say what the advice is about. Put {{action}} in it.")
