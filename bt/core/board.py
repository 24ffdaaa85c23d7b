"""Blackboards. A read that finds nothing goes up to the team's board and then the world's; a write stays."""

import copy
import itertools
from collections.abc import Callable, Iterator, Mapping, MutableMapping
from typing import Any, TypeAlias

from ...common.errors import OutwitError, unknown

Listener: TypeAlias = Callable[[str, Any, Any], object]
Watcher: TypeAlias = tuple["Board", str, Listener]
"""The board that is observed, the key there, and whom to tell."""

_UNSET: Any = object()
_has, _get, _set = dict.__contains__, dict.get, dict.__setitem__


class Board(dict[str, Any]):
    """A dictionary with a parent. `[]`, `get` and `in` see the parent's keys; iterating lists only its own."""

    __slots__ = ("_declared", "_observers", "_parent", "_watched", "_watching")

    def __init__(self, parent: "Board | None" = None) -> None:
        self._parent = parent
        # The keys that are declared or observed anywhere in the world. All others take the short way.
        self._watched: set[str] = set() if parent is None else parent._watched
        self._declared: dict[str, Any] | None = None
        self._observers: dict[str, dict[object, Watcher]] | None = None
        self._watching: dict[object, Callable[[], None]] | None = None

    def __missing__(self, key: str) -> Any:
        value = _UNSET if self._parent is None else self._parent.get(key, _UNSET)
        if value is _UNSET:
            known = (name for board, declared in self._chain() for name in (*board, *declared))
            raise unknown("The board", "key", key, (name for name in known if name != key))
        return value

    def get(self, key: str, default: Any = None) -> Any:
        value = _get(self, key, _UNSET)
        if value is not _UNSET:
            return value
        return default if self._parent is None else self._parent.get(key, default)

    def __contains__(self, key: Any) -> bool:
        return self.get(key, _UNSET) is not _UNSET

    def __setitem__(self, key: str, value: Any) -> None:
        if key in self._watched:
            self._change(key, value)
        else:
            _set(self, key, value)

    def __delitem__(self, key: str) -> None:
        if not _has(self, key):
            raise unknown("This board itself", "key", key, self)
        self._change(key, _UNSET)

    def pop(self, key: str, default: Any = _UNSET) -> Any:
        value = _get(self, key, default)
        if _has(self, key) or default is _UNSET:
            del self[key]
        return value

    # dict's own versions of these would bypass observers and declared types.
    update, setdefault = MutableMapping.update, MutableMapping.setdefault  # pyright: ignore[reportAssignmentType]
    popitem, clear = MutableMapping.popitem, MutableMapping.clear  # pyright: ignore[reportAssignmentType]

    def __ior__(self, other: Any) -> Any:
        self.update(other)
        return self

    def declare(self, key: str, kind: Any = object, default: Any = _UNSET) -> None:
        """Allow only values of `kind` under a key, here and on the boards below. `float` admits ints.

        The default is written to this board unless the key already has a value.
        """
        value = self.get(key, default)
        if value is not _UNSET:
            _check(key, value, kind)
        self._declared = (self._declared or {}) | {key: kind}
        self._watched.add(key)
        if value is not _UNSET and key not in self:
            self[key] = value

    def observe(self, key: str, observer: Listener) -> Callable[[], None]:
        """Call `observer(key, old, new)` when the value seen from this board changes; a missing one is None.

        Returns a function that stops observing.
        """
        token, lists = object(), self._observers_of(key)
        for observers in lists:
            observers[token] = (self, key, observer)

        def stop() -> None:
            for observers in (*lists, self._watching or {}):
                observers.pop(token, None)

        self._watching = (self._watching or {}) | {token: stop}
        return stop

    def __repr__(self) -> str:
        return f"Board({dict(self.items())})"

    def _chain(self) -> Iterator[tuple["Board", Mapping[str, Any]]]:
        """This board and those above it, each with the kinds that it declares."""
        yield self, self._declared or {}
        if self._parent is not None:
            yield from self._parent._chain()

    def _observers_of(self, key: str) -> list[dict[object, Any]]:
        """The observers of a key, on every board that a read of it may reach."""
        if self._observers is None:
            self._observers = {}
        self._watched.add(key)
        return [self._observers.setdefault(key, {}), *(() if self._parent is None else self._parent._observers_of(key))]

    def _change(self, key: str, value: Any) -> None:
        if value is not _UNSET:
            for _, declared in self._chain():
                if key in declared:
                    _check(key, value, declared[key])
        watchers = self._watchers_of(key)
        before = _seen_by(watchers)
        if value is _UNSET:
            dict.__delitem__(self, key)
        else:
            _set(self, key, value)
        _tell(watchers, before)

    def _watchers_of(self, key: str) -> list[Watcher]:
        return list((self._observers or {}).get(key, {}).values())


class ScopedBoard(Board):
    """A subtree's board. Its ports are other names for keys of the parent, for reading and writing."""

    __slots__ = ("_outer", "_ports")

    def __init__(self, parent: Board, ports: Mapping[str, str]) -> None:
        super().__init__(parent)
        self._outer, self._ports = parent, ports

    def __missing__(self, key: str) -> Any:
        return self._outer[self._ports[key]] if key in self._ports else super().__missing__(key)

    def get(self, key: str, default: Any = None) -> Any:
        return self._outer.get(self._ports[key], default) if key in self._ports else super().get(key, default)

    def __setitem__(self, key: str, value: Any) -> None:
        if key in self._ports:
            self._outer[self._ports[key]] = value
        else:
            super().__setitem__(key, value)

    def __delitem__(self, key: str) -> None:
        if key in self._ports:
            del self._outer[self._ports[key]]
        else:
            super().__delitem__(key)

    def _observers_of(self, key: str) -> list[dict[object, Any]]:
        return self._outer._observers_of(self._ports[key]) if key in self._ports else super()._observers_of(key)

    def lies_in(self, board: Board) -> bool:
        return self._outer is board


class SharedBoard(Board):
    """A group's board. It has no parent: its `readers` look here before they look at their own parents."""

    __slots__ = ("readers",)

    def __init__(self) -> None:
        super().__init__()
        self.readers: list[Board] = []

    def __setitem__(self, key: str, value: Any) -> None:
        self._change(key, value)

    def _watchers_of(self, key: str) -> list[Watcher]:
        """Those of a reader are not listed here, since they may have begun to observe before it joined."""
        return super()._watchers_of(key) + [each for reader in self.readers for each in _watchers(reader, key)]

    def __deepcopy__(self, memo: dict[Any, Any]) -> "SharedBoard":
        """For a fork, which has readers and observers of its own."""
        twin = memo[id(self)] = SharedBoard()
        for key, kind in (self._declared or {}).items():
            twin.declare(key, kind)
        restore(twin, copy.deepcopy(dict(self.items()), memo))
        return twin


class Junction(Board):
    """Stands between one reader of a shared board and its parent, which may differ from reader to reader."""

    __slots__ = ("_shared",)

    def __init__(self, shared: SharedBoard, parent: Board) -> None:
        super().__init__(parent)
        self._shared = shared

    def get(self, key: str, default: Any = None) -> Any:
        value = _get(self._shared, key, _UNSET)
        return super().get(key, default) if value is _UNSET else value

    def _chain(self) -> Iterator[tuple[Board, Mapping[str, Any]]]:
        yield self._shared, {}
        yield from itertools.islice(super()._chain(), 1, None)


def set_parent(board: Board, parent: Board, tells_observers: bool) -> None:
    """Put a `Junction` above a board, or take it out again."""
    watchers = _watchers(board) if tells_observers else []
    before = _seen_by(watchers)
    board._parent = parent
    _tell(watchers, before)


def _watchers(board: Board, key: str | None = None) -> list[Watcher]:
    """Those of one key or of all, on this board and the boards below it."""
    observers = board._observers or {}
    return [each for name in (observers if key is None else [key]) for each in observers.get(name, {}).values()]


def _seen_by(watchers: list[Watcher]) -> list[Any]:
    return [viewer.get(name) for viewer, name, _ in watchers]


def _tell(watchers: list[Watcher], before: list[Any]) -> None:
    for (_, name, observer), old, new in zip(watchers, before, _seen_by(watchers), strict=True):
        if _differ(old, new):
            observer(name, old, new)


def restore(board: Board, values: Mapping[str, Any]) -> None:
    """Replace the contents without telling observers."""
    dict.clear(board)
    dict.update(board, values)


def stop_observing(board: Board) -> None:
    for stop in list((board._watching or {}).values()):
        stop()


def declare_alike(board: Board, like: Board) -> None:
    for key, kind in (like._declared or {}).items():
        board.declare(key, kind)


def _check(key: str, value: Any, kind: Any) -> None:
    if not isinstance(value, kind) and not (type(value) is int and isinstance(0.0, kind)):
        wanted = getattr(kind, "__name__", kind)
        raise OutwitError(f'The key "{key}" is declared as {wanted}, so it cannot hold {value!r:.80}.')


def _differ(old: Any, new: Any) -> bool:
    if old is new:
        return False
    try:
        return bool(old != new)
    except ValueError:  # arrays have no single answer
        return True
