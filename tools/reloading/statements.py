"""The definitions at the top level of a source file, and the names that each makes and uses."""

import ast
import symtable
from collections.abc import Iterator
from typing import NamedTuple

_DEFINITIONS = ast.FunctionDef, ast.ClassDef, ast.Assign, ast.AnnAssign, ast.AugAssign, ast.Import, ast.ImportFrom


class Statement(NamedTuple):
    node: ast.stmt
    text: str
    """Without comments and layout."""
    makes: frozenset[str]
    uses: frozenset[str]
    """Global names, at any depth."""
    attributes: frozenset[str]
    """All that follow a dot, since what comes before it may be a module."""


def statements_of(source: bytes, path: str) -> list[Statement]:
    """Calls, loops and `if` blocks are left out: they are the game, and not its trees."""
    found = []
    for node in ast.parse(source, path).body:
        if isinstance(node, _DEFINITIONS):
            top = symtable.symtable(text := ast.unparse(node), path, "exec")
            makes = {each.get_name() for each in top.get_symbols() if each.is_assigned() or each.is_imported()}
            uses = set(_globals_in(top)) | (makes if isinstance(node, ast.AugAssign) else set())
            attributes = {each.attr for each in ast.walk(node) if isinstance(each, ast.Attribute)}
            found.append(Statement(node, text, frozenset(makes), frozenset(uses), frozenset(attributes)))
    return found


def names_in(source: bytes, path: str) -> set[str]:
    """All the globals that a file may ever make, in a loop or a function too."""
    scopes = list(_scopes(symtable.symtable(ast.unparse(ast.parse(source, path)), path, "exec")))
    symbols = (each for scope in scopes for each in scope.get_symbols() if scope is scopes[0] or each.is_global())
    return {each.get_name() for each in symbols if each.is_assigned() or each.is_imported()}


def _globals_in(top: symtable.SymbolTable) -> Iterator[str]:
    for scope in _scopes(top):
        yield from (each.get_name() for each in scope.get_symbols() if each.is_referenced() and each.is_global())


def _scopes(scope: symtable.SymbolTable) -> Iterator[symtable.SymbolTable]:
    yield scope
    for child in scope.get_children():
        yield from _scopes(child)
