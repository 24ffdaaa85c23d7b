"""Running again those definitions of a game's files that its trees use and an edit has touched.

`importlib.reload` would run a whole file, which in a small game holds the world and the main loop too.
"""

import ast
import functools
import inspect
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from ...bt.trees.factories import with_arguments
from ...common.bytecode import names_in
from .sources import Source
from .statements import Statement

Name = tuple[Source, str]
Definition = tuple[Source, Statement]


class Sources:
    """The files of some factories, and those in the same folder or below that they import. Each follows its imports."""

    def __init__(self) -> None:
        self.all: dict[int, Source] = {}
        self._seen: set[int] = set()

    def of(self, factory: Any) -> Source | None:
        return self.all.get(id(getattr(function_of(factory), "__globals__", None)))

    def watch(self, factory: Any) -> None:
        namespace = getattr(function_of(factory), "__globals__", {})
        if file := namespace.get("__file__"):
            self._add(namespace, Path(file).resolve().parent)

    def follow_imports(self) -> None:
        for source in list(self.all.values()):
            self._follow(source, source.path.parent)

    def _add(self, namespace: dict[str, Any], folder: Path) -> None:
        if id(namespace) in self._seen:
            return
        path = Path(namespace.get("__file__") or "").resolve()
        is_library = "site-packages" in path.parts[len(folder.parts) :] or namespace["__name__"].startswith(_ENGINE)
        if path.suffix == ".py" and path.is_relative_to(folder) and path.is_file() and not is_library:
            self._seen.add(id(namespace))
            self._follow(source := Source(path, namespace), folder)
            self.all[id(namespace)] = source

    def _follow(self, source: Source, folder: Path) -> None:
        for statement in source.statements:
            for _, module, _ in source.imports(statement):
                self._add(vars(module), folder)


_ENGINE = tuple(f"outwit.{each}" for each in ("bt", "eqs", "models", "common", "tools"))


class Patch:
    """Call `apply`, and then `accept` or `undo`."""

    def __init__(self, sources: Sources, factories: Iterable[Any]) -> None:
        self._sources, self._factories = sources, list(factories)
        self._before = {source: dict(source.namespace) for source in sources.all.values()}
        self.successors: dict[int, tuple[Any, Any]] = {}
        """By its id, each function, class or query that has been replaced, and its replacement."""

    def apply(self) -> bool:
        """Returns whether anything that the trees use has changed."""
        for source in self._before:
            source.parse()
        used = self._used_definitions()
        if not (touched := self._touched(used)):
            return False
        for source, statement in used:
            # A plain function is harmless to make again, which keeps the line numbers of its errors right.
            is_plain = isinstance(statement.node, ast.FunctionDef) and not statement.node.decorator_list
            if is_plain or (source, statement) in touched:
                source.run(statement)
        for source, statement in touched:
            source.check_names(statement)
        for source, before in self._before.items():
            for name, old in before.items():
                if (new := source.namespace.get(name, old)) is not old and _has_identity(old):
                    self.successors[id(old)] = old, new
        return True

    def accept(self) -> None:
        for source in self._before:
            source.accept()

    def undo(self) -> None:
        for source, before in self._before.items():
            for name in source.namespace.keys() - before.keys():
                del source.namespace[name]
            source.namespace.update(before)

    def _used_definitions(self) -> list[Definition]:
        """In the order in which they are to run."""
        definitions = [(s, each) for s in self._before for each in s.statements if s.can_run(each)]
        wanted = {name for factory in self._factories for name in self._names_of(factory)}
        used: set[Definition] = set()
        while more := [d for d in definitions if d not in used and any((d[0], n) in wanted for n in d[1].makes)]:
            used.update(more)
            wanted.update(name for each in more for name in self._needs(*each))
        return [each for each in definitions if each in used]

    def _touched(self, used: list[Definition]) -> set[Definition]:
        """Those that are new, and all that depend on them or make the same names."""
        touched: set[Definition] = set()
        changed: set[Name] = set()
        needs = {d: {*self._needs(*d), *((d[0], name) for name in d[1].makes)} for d in used}
        while more := [d for d in used if d not in touched and (d[0].is_new(d[1]) or needs[d] & changed)]:
            touched.update(more)
            changed.update((source, name) for source, statement in more for name in statement.makes)
        return touched

    def _needs(self, source: Source, statement: Statement) -> Iterator[Name]:
        yield from ((source, name) for name in statement.uses)
        for _, module, name in source.imports(statement):
            if name and (other := self._sources.all.get(id(vars(module)))):
                yield other, name
        yield from self._through_modules(source, statement.uses, statement.attributes)

    def _through_modules(self, source: Source, names: Iterable[str], attributes: Iterable[str]) -> Iterator[Name]:
        """What `module.name` may mean."""
        for statement in source.statements:
            for made, module, name in source.imports(statement):
                if name is None and made in names and (other := self._sources.all.get(id(vars(module)))):
                    yield from ((other, each) for each in attributes)

    def _names_of(self, factory: Any) -> Iterator[Name]:
        """Those that it goes by, uses, or has among its arguments."""
        parts = [function := function_of(factory)]
        with_arguments(factory, lambda value: parts.append(value) or value)
        ids = {id(each) for each in parts if _has_identity(each)}
        for source, before in self._before.items():
            yield from ((source, name) for name, value in before.items() if id(value) in ids)
        if source := self._sources.of(factory):
            names = names_in(function.__code__)
            yield from ((source, name) for name in names)
            yield from self._through_modules(source, names, names)


def function_of(factory: Any) -> Any:
    while isinstance(factory, functools.partial):
        factory = factory.func
    return factory.__init__ if inspect.isclass(factory) else factory


def _has_identity(value: Any) -> bool:
    """Equal numbers and words may be one object by chance."""
    return not (value is None or isinstance(value, int | float | str | bytes))
