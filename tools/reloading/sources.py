"""A source file that is running, and the part of it that can be run again."""

import __future__

import ast
import builtins
import importlib.util
import sys
from pathlib import Path
from types import ModuleType
from typing import Any

from ...bt.core.board import Board
from ...bt.trees.given import is_code
from ...eqs import Level
from .statements import Statement, names_in, statements_of


class Source:
    def __init__(self, path: Path, namespace: dict[str, Any]) -> None:
        self.path, self.namespace = path, namespace
        self._stamp, self._bytes = self._stamp_now(), path.read_bytes()
        self.statements: list[Statement] = []
        try:
            self.parse()
        except SyntaxError:  # It has been edited since it ran, so all of its next version counts as new.
            self.statements = []
        self.accept()

    def has_been_saved(self) -> bool:
        """Since the last call. A file that an editor has taken away for a moment has not."""
        try:
            if (stamp := self._stamp_now()) == self._stamp:
                return False
            content = self.path.read_bytes()
        except OSError:
            return False
        self._stamp, earlier, self._bytes = stamp, self._bytes, content
        return content != earlier

    def parse(self) -> None:
        self.statements = statements_of(self._bytes, str(self.path))
        self._names = names_in(self._bytes, str(self.path))

    def accept(self) -> None:
        """Take the parsed statements as those that are running."""
        self._running = {each.text for each in self.statements}

    def is_new(self, statement: Statement) -> bool:
        return statement.text not in self._running

    def can_run(self, statement: Statement) -> bool:
        """An assignment runs again only if it makes settings or code, and never a world, an entity or other state."""
        if not isinstance(statement.node, ast.Assign | ast.AnnAssign | ast.AugAssign):
            return True
        values = [self.namespace.get(name) for name in statement.makes | statement.uses]
        return bool(statement.makes) and all(map(_is_setting, values))

    def run(self, statement: Statement) -> None:
        is_lazy = self.namespace.get("annotations") is __future__.annotations
        flags = __future__.annotations.compiler_flag if is_lazy else 0
        code = compile(ast.Module([statement.node], []), str(self.path), "exec", flags, dont_inherit=True)
        exec(code, self.namespace)

    def check_names(self, statement: Statement) -> None:
        """A misspelt name in a function would otherwise fail only at some later tick."""
        for name in sorted(statement.uses - self._names - self.namespace.keys() - vars(builtins).keys()):
            uses = (each for each in ast.walk(statement.node) if isinstance(each, ast.Name) and each.id == name)
            raise SyntaxError(f"name {name!r} is not defined", (str(self.path), next(uses).lineno, 0, None))

    def imports(self, statement: Statement) -> list[tuple[str, ModuleType, str | None]]:
        """Each name that it makes from a loaded module, with that module and its name there, or None for the module."""
        node, found = statement.node, []
        for alias in node.names if isinstance(node, ast.Import | ast.ImportFrom) else ():
            whole, name = alias.name, alias.asname or alias.name.partition(".")[0]
            if isinstance(node, ast.ImportFrom):
                relative = "." * node.level + (node.module or "")
                parent = importlib.util.resolve_name(relative, self.namespace.get("__package__"))
                whole = f"{parent}.{alias.name}"
                if whole not in sys.modules and parent in sys.modules:
                    found.append((name, sys.modules[parent], alias.name))
            if whole in sys.modules:
                found.append((name, sys.modules[whole], None))
        return found

    def _stamp_now(self) -> tuple[int, int]:
        status = self.path.stat()
        return status.st_mtime_ns, status.st_size


def _is_setting(value: Any) -> bool:
    if type(value) in (list, tuple, set, frozenset, dict):
        return all(map(_is_setting, value.values() if type(value) is dict else value))
    is_plain = value is None or isinstance(value, str | bytes | int | float | Level) or hasattr(value, "__array__")
    return is_plain or (is_code(value) and not isinstance(value, Board))
