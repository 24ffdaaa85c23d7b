"""Turning `key=value` settings into a scene's dataclass."""

import contextlib
import dataclasses
import functools
import math
import os
import types
import typing
from collections.abc import Mapping
from typing import Any, Literal, TypeVar

from ..common.checks import check_fields
from ..common.errors import OutwitError, unknown

T = TypeVar("T")

_WORDS = {bool: "true or false", int: "a whole number", float: "a number", str: "text"}
_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


def read_settings(kind: type[T], settings: Mapping[str, Any] | None) -> T:
    """Fill a dataclass from text or values. Fields may be bool, int, float, str, a Literal, or a union.

    A number may have limits: `rate: Annotated[int, Range(1, 1000)]`.
    """
    hints = _hints(kind)
    values = {}
    for key, value in (settings or {}).items():
        if key not in hints:
            raise unknown("The scene", "setting", key, hints)
        values[key] = _convert(key, value, hints[key])
    chosen = kind(**values)
    check_fields(chosen, "The setting {}")
    return chosen


@functools.cache
def _hints(kind: Any) -> dict[str, Any]:
    hints = typing.get_type_hints(kind)
    return {field.name: hints[field.name] for field in dataclasses.fields(kind)}


def _convert(key: str, value: Any, hint: Any) -> Any:
    choices = typing.get_args(hint) if typing.get_origin(hint) in (typing.Union, types.UnionType) else (hint,)
    if value is None and type(None) in choices:
        return None
    text, wanted = os.fspath(value) if isinstance(value, os.PathLike) else str(value), []
    for choice in choices:
        if typing.get_origin(choice) is Literal:
            wanted += typing.get_args(choice)
            if text.strip().casefold() in wanted:
                return text.strip().casefold()
        elif choice in _WORDS:
            wanted.append(_WORDS[choice])
            with contextlib.suppress(KeyError, ValueError):
                converted = _TRUTH[text.strip().casefold()] if choice is bool else choice(text)
                if choice is not float or math.isfinite(converted):
                    return converted
    raise OutwitError(f'The setting {key} cannot be "{text}". It takes: {", ".join(wanted)}.')
