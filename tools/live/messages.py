"""What a page may say. All of it is plain data, and is checked before the game's thread sees it."""

import json
from collections.abc import Callable
from typing import Any

from ...common.errors import OutwitError

MOST_BYTES = 8192
_LARGEST = 1e15


def _is_whole(value: Any) -> bool:
    return type(value) is int and 0 <= value <= _LARGEST


def _is_number(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) <= _LARGEST


def _is_text(value: Any) -> bool:
    return type(value) is str


def _is_flag(value: Any) -> bool:
    return type(value) is bool


def _is_point(value: Any) -> bool:
    return type(value) is list and len(value) in (2, 3) and all(map(_is_number, value))


def _is_value(value: Any) -> bool:
    return _is_flag(value) or _is_number(value) or _is_text(value) or _is_point(value)


def _is_setting(value: Any) -> bool:
    """A curve is a name, two numbers, or pairs of them."""
    return _is_value(value) or (type(value) is list and all(map(_is_point, value)))


_FIELDS: dict[str, dict[str, Callable[[Any], bool]]] = {
    "pause": {},
    "resume": {},
    "step": {},
    "choose": {"agent": _is_whole, "tunes": _is_flag},
    "study": {"key": _is_text, "name": _is_text, "time": _is_number},
    "set": {"owner": _is_text, "key": _is_text, "value": _is_value},
    "tune": {"name": _is_text, "test": _is_whole, "setting": _is_text, "value": _is_setting},
    "untune": {},
    "drag": {"context": _is_whole, "member": _is_whole, "point": _is_point},
    "undrag": {},
    "wish": {"point": _is_point},
    "unwish": {"number": _is_whole},
    "within": {"distance": _is_number},
    "apply": {},
    "break_at_node": {"node": _is_whole, "name": _is_text, "event": _is_text, "everyone": _is_flag},
    "break_at_key": {"key": _is_text, "everyone": _is_flag},
    "unbreak": {"number": _is_whole},
}


def parse(text: str | bytes) -> tuple[str, dict[str, Any]]:
    """The name of a command, and its arguments."""
    try:
        message = json.loads(text) if isinstance(text, str) else None
    except (ValueError, RecursionError):
        message = None
    if type(message) is not dict or type(command := message.pop("do", None)) is not str or command not in _FIELDS:
        raise OutwitError("The page sent something that is no command. Reload it.")
    fields = _FIELDS[command]
    if message.keys() != fields.keys():
        raise OutwitError(f'The command "{command}" takes exactly: {", ".join(fields) or "nothing"}. Reload the page.')
    for name, fits in fields.items():
        if not fits(message[name]):
            raise OutwitError(f"{message[name]!r:.40} is not a usable {name}. A number must be within {_LARGEST:g}.")
    return command, message
