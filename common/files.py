"""Reading files as people save them, and writing them so that a failure loses nothing."""

import codecs
import contextlib
import json
import os
import re
import secrets
from pathlib import Path
from typing import Any, TypeAlias

from .errors import OutwitError

FilePath: TypeAlias = str | os.PathLike[str]

MAX_FILE_BYTES = 256 * 2**20
_WRITE_TRIES = 3


def existing(path: FilePath, what: str) -> Path:
    """`path`, if it is a file with real content."""
    path = Path(path)
    if not path.is_file():
        cause = "is a folder, not a file" if path.is_dir() else "does not exist"
        raise FileNotFoundError(f"The {what} {path} {cause}. Check the path.")
    with path.open("rb") as file:
        start = file.read(32)
    if not start:
        raise OutwitError(f"The {what} {path} is empty. Save or copy it again.")
    if start.startswith(b"version https://git-lfs"):
        raise OutwitError(f"The {what} {path} is a Git LFS pointer, not the file itself. Run `git lfs pull`.")
    return path


def read_text(path: FilePath, what: str) -> str:
    """The text of a UTF-8, UTF-16 or Windows-1252 file, without its byte order mark."""
    path = existing(path, what)
    if path.stat().st_size > MAX_FILE_BYTES:
        raise OutwitError(f"The {what} {path} is over the limit of {MAX_FILE_BYTES >> 20} MB. Split it.")
    data = path.read_bytes()
    # Libraries that guess an encoding misread or refuse short files, stray bytes or control characters.
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data.decode("utf-16", errors="replace")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        return data.decode("cp1252", errors="replace")


def parse_json(text: str, path: FilePath) -> Any:
    """The value in a JSON file's text."""
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise OutwitError(f"{path} is not valid JSON ({error}). It may be cut short: save or copy it again.") from None


def read_versioned(path: FilePath, key: str, supported: int, what: str) -> dict[str, Any]:
    """The rest of a JSON file of ours, which has its format version under `key`."""
    return read_with_version(path, key, supported, what)[1]


def read_with_version(path: FilePath, key: str, supported: int, what: str) -> tuple[int, dict[str, Any]]:
    """As `read_versioned`, for a format that has had several versions."""
    content = parse_json(read_text(path, what), path)
    if not isinstance(content, dict) or key not in content:
        raise OutwitError(f'{path} is not a {what}, which has the key "{key}". Check the path.')
    check_version(version := content.pop(key), supported, path)
    return version, content


def check_version(found: object, supported: int, path: FilePath) -> None:
    """Refuse a file of ours whose format version this release cannot read."""
    if type(found) is not int or found < 1:
        raise OutwitError(f"The format version of {path} is {found!r:.40}. Write it as a whole number, such as 1.")
    if found > supported:
        raise OutwitError(
            f"{path} has format version {found}, and this Outwit reads up to {supported}. Upgrade Outwit."
        )


def write_whole(path: FilePath, data: bytes) -> Path:
    """Replace the file in one move, so that a failed write leaves the earlier file as it was.

    It also removes the drafts of this file that were there before it began, such as those of a killed process.
    """
    path = Path(path)
    if path.is_dir():
        raise IsADirectoryError(f"{path} is a folder. Give the name of a file to write.")
    path.parent.mkdir(parents=True, exist_ok=True)
    earlier = _drafts_of(path)
    # A slow writer looks like a dead one, so it writes again if a later write has removed its draft.
    # One that is overtaken each time gives way: the file then holds newer data than its own.
    for _ in range(_WRITE_TRIES):
        if _replace_by_draft(path, data):
            break
    for draft in earlier:
        with contextlib.suppress(OSError):
            draft.unlink()
    return path


def _replace_by_draft(path: Path, data: bytes) -> bool:
    """False if the draft was removed before it could take the file's place."""
    draft = path.with_name(f".{path.name}.{secrets.token_hex(4)}.tmp")
    file = draft.open("xb")
    try:
        with file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except FileNotFoundError:
        if not path.exists():
            raise
        return False
    finally:
        draft.unlink(missing_ok=True)
    return True


def _drafts_of(path: Path) -> list[Path]:
    try:
        names = os.listdir(path.parent)  # noqa: PTH208, as making a Path of each name is slow in a large folder
    except OSError:
        # A folder may allow writing and not listing.
        return []
    pattern = re.compile(rf"\.{re.escape(path.name)}\.[0-9a-f]{{8}}\.tmp")
    return [path.with_name(name) for name in filter(pattern.fullmatch, names)]
