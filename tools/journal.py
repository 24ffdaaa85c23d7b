"""Finished games on disk, so that an interrupted run can go on."""

import contextlib
import hashlib
import importlib.metadata
import os
import sqlite3
import sys
import time
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, Self

from ..common.errors import OutwitError
from ..common.files import FilePath, check_version
from ..scenes import find_scene

FORMAT = 1
_APPLICATION = int.from_bytes(b"Owit")
_SECONDS_BETWEEN_WRITES = 1.0


class Journal:
    """One run's games in an SQLite file, which may hold other runs too. Without a path it keeps nothing."""

    def __init__(self, path: FilePath | None, run: Any) -> None:
        self._path, self._run = None if path is None else Path(path), run
        self._unwritten: list[tuple[str, int, bytes]] = []
        self._written_at = time.monotonic()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._flush()

    def read(self, seeds: list[int]) -> list[tuple[int, bytes]]:
        """Those of the games that it holds, in the order asked for."""
        if not self._path:
            return []
        with self._open(self._path) as file:
            stored = dict(file.execute("SELECT seed, result FROM games WHERE run = ?", [self._run]))
        return [(seed, stored[seed]) for seed in seeds if seed in stored]

    def write(self, seed: int, result: bytes) -> None:
        self._unwritten.append((self._run, seed, result))
        if time.monotonic() > self._written_at + _SECONDS_BETWEEN_WRITES:
            self._flush()

    def _flush(self) -> None:
        if self._path and self._unwritten:
            with self._open(self._path) as file:
                file.executemany("INSERT OR REPLACE INTO games VALUES (?, ?, ?)", self._unwritten)
        self._unwritten, self._written_at = [], time.monotonic()

    @staticmethod
    @contextlib.contextmanager
    def _open(path: Path) -> Iterator[sqlite3.Connection]:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with contextlib.closing(sqlite3.connect(path, timeout=30)) as file, file:
                file.execute("BEGIN IMMEDIATE")
                if not file.execute("SELECT 1 FROM sqlite_master").fetchone():
                    file.execute("CREATE TABLE games (run TEXT, seed INTEGER, result BLOB, PRIMARY KEY (run, seed))")
                    file.execute(f"PRAGMA application_id = {_APPLICATION}")
                    file.execute(f"PRAGMA user_version = {FORMAT}")
                if file.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION:
                    raise sqlite3.DatabaseError("it holds something else")
                check_version(file.execute("PRAGMA user_version").fetchone()[0], FORMAT, path)
                yield file
        except sqlite3.Error as error:
            raise OutwitError(f"Finished games cannot be kept in {path} ({error}). Name another file.") from None


def identify(task: str, scene: Any, settings: Mapping[str, Any], first_result: bytes) -> str:
    """A name for a run, which changes with the scene's code, its settings, their files, or its first game."""
    found = find_scene(scene)
    described = sorted((key, _content(value)) for key, value in settings.items())
    module = getattr(found.make, "__module__", None) or ""
    code = [_content(file) for file in _sources(module)]
    facts = task, module, code, described, importlib.metadata.version("outwit"), first_result
    return hashlib.sha256(repr(facts).encode()).hexdigest()


def _sources(module: str) -> list[Path]:
    """A module's file, or all those of its package."""
    loaded = sys.modules.get(module)
    if not (file := getattr(loaded, "__file__", None)):
        return []
    return sorted(Path(file).parent.rglob("*.py")) if getattr(loaded, "__package__", "") else [Path(file)]


def _content(value: Any) -> str:
    """A file counts by what is in it, wherever it is."""
    if isinstance(value, str | os.PathLike) and os.path.isfile(value):  # noqa: PTH113, as any text may come here
        with Path(value).open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    return str(value)
