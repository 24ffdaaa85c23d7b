"""The JSON that tables and recorded choices are stored in."""

import contextlib
import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from ....common.errors import OutwitError, unknown
from ....common.files import FilePath, read_versioned, write_whole
from .rows import as_mapping

_VERSION = 1


def write(path: FilePath, kind: str, content: Mapping[str, Any]) -> Path:
    return write_whole(path, (_laid_out({f"outwit_{kind}": _VERSION, **content}) + "\n").encode())


@contextlib.contextmanager
def reading(path: FilePath, kind: str) -> Iterator[dict[str, Any]]:
    """A file's content. An error in making sense of it gains the file's name."""
    content = read_versioned(path, f"outwit_{kind}", _VERSION, f"{kind} file")
    try:
        yield content
    except OutwitError as error:
        raise OutwitError(f"{path}: {error}") from None


def fields(value: Any, what: str, required: tuple[str, ...], optional: tuple[str, ...] = ()) -> dict[str, Any]:
    """An object of a file, if it has the keys that it must and no others."""
    for key in as_mapping(value, what):
        if key not in required + optional:
            raise unknown(what, "key", key, required + optional)
    for key in required:
        if key not in value:
            raise OutwitError(f'{what} lacks the key "{key}". Add it.')
    return dict(value)


def _laid_out(value: Any, indent: str = "") -> str:
    """JSON with one row of a table, one variable or one choice on each line."""
    inner = indent + "  "
    if isinstance(value, Mapping) and any(isinstance(each, Mapping | list | tuple) for each in value.values()):
        lines = [f"{inner}{_line(key)}: {_laid_out(each, inner)}" for key, each in value.items()]
        return "{\n" + ",\n".join(lines) + f"\n{indent}}}"
    if isinstance(value, list) and any(isinstance(each, Mapping) for each in value):
        return "[\n" + ",\n".join(inner + _line(each) for each in value) + f"\n{indent}]"
    return _line(value)


def _line(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)
