"""py_trees keeps one blackboard for the whole process. Here each of its clients gets an agent's board instead."""

import contextlib
import copy
import functools
import re
import threading
from collections.abc import Iterator
from typing import Any, Self

from py_trees.behaviour import Behaviour
from py_trees.blackboard import Blackboard, Client, IntermediateVariableFetcher

from ....common.errors import OutwitError
from ...core.board import Board

UUID = re.compile(r"[0-9a-f]{8}(?:[-_][0-9a-f]{4}){3}[-_][0-9a-f]{12}")
_UNSET: Any = object()

# Held while a client is on the process's blackboard, where a world in another thread would take it for its own.
_LOCK = threading.RLock()


def tidy_name(name: str) -> str:
    """A node's name on one line, without the random id that idioms and XML trees put in it."""
    return " ".join(UUID.sub("", name).rstrip("_").split())


def has_more_clients_than(count: int) -> bool:
    """Once no other thread is building a tree."""
    with _LOCK:
        return len(Blackboard.clients) > count


class BoardClient(Client):
    """What a stock client becomes at spawn: the same access rules, over an agent's board.

    The py_trees key "/a/b" is the board's "a/b".
    """

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        key = Blackboard.absolute_name(self.namespace, name)
        if key in self.read or key in self.write or key in self.exclusive:
            value = self._board.get(self._board_key(key), _UNSET)
            if value is _UNSET:
                raise KeyError(f'The client "{self.name}" read "{self._board_key(key)}", which has no value yet.')
            return value
        if key in self.namespaces:
            return IntermediateVariableFetcher(self, key)
        raise AttributeError(f'The client "{self.name}" has not registered "{key}". Call register_key first.')

    def __setattr__(self, name: str, value: Any) -> None:
        self._board[self._writable(name)] = value

    def set(self, name: str, value: Any, overwrite: bool = True) -> bool:
        if self._writable(Blackboard.key(name)) in self._board and not overwrite:
            return False
        return super().set(name, value)

    def unset(self, key: str) -> bool:
        try:
            del self._board[self._board_key(Blackboard.absolute_name(self.namespace, key))]
        except KeyError:
            return False
        return True

    def register_key(self, key: str, access: Any, required: bool = False, remap_to: str | None = None) -> None:
        with _LOCK:
            try:
                super().register_key(key, access, required, remap_to)
            finally:
                _unregister({self.unique_identifier})

    def unregister_key(self, key: str, clear: bool = True, update_namespace_cache: bool = True) -> None:
        """The value stays on the board, which `agent.board` also reads."""
        key = Blackboard.absolute_name(self.namespace, key)
        for keys in (self.read, self.write, self.exclusive, self.required):
            keys.discard(key)
        del self.remappings[key]
        self._update_namespaces()

    def unregister(self, clear: bool = True) -> None:
        self.unregister_all_keys(clear)

    def _writable(self, name: str) -> str:
        key = Blackboard.absolute_name(self.namespace, name)
        if key not in self.write and key not in self.exclusive:
            raise AttributeError(f'The client "{self.name}" has not registered "{key}" for writing.')
        return self._board_key(key)

    def _board_key(self, key: str) -> str:
        return self._keys[self.remappings[key]]


class Keys(dict[str, str]):
    """One tree's board key for each py_trees key.

    Idioms and XML trees put random ids in their keys. Numbering those in order gives a rebuilt tree the same
    keys, which forks and saves need.
    """

    __slots__ = ("_ids",)

    def __init__(self) -> None:
        self._ids: dict[str, int] = {}

    def __missing__(self, key: str) -> str:
        def numbered(found: re.Match[str]) -> str:
            return f"id{self._ids.setdefault(found[0].replace('-', '_'), len(self._ids))}"

        self[key] = UUID.sub(numbered, key.lstrip("/"))
        return self[key]


class Registrations:
    """A `with` block in which clients may be made. At its end, the process's blackboard is as it was.

    What the new clients wrote there moves to `board`, if there is one.
    """

    def __init__(self, keys: Keys, board: Board | None) -> None:
        self._keys, self.board = keys, board

    def __enter__(self) -> Self:
        _LOCK.acquire()
        self._clients, self._values = set(Blackboard.clients), dict(Blackboard.storage)
        return self

    def __exit__(self, *_: object) -> None:
        try:
            if Blackboard.clients:
                self._settle(self.board, self._keys)
        finally:
            _LOCK.release()

    def clients_of(self, node: Any) -> list[Client]:
        """A node's clients: attached, kept in an attribute, or newly made and held by a closure or a helper."""
        found = [*vars(node).get("blackboards", ())]
        for value in vars(node).values():
            if issubclass(type(value), Client):
                found.append(value)
            elif len(Blackboard.clients) > len(self._clients) and not isinstance(value, Behaviour):
                found += [each for each in _captured(value) if each.unique_identifier not in self._clients]
        return list(dict.fromkeys(found))

    def adopt(self, client: Client, board: Board, may_move: bool = False) -> None:
        keys = self._keys
        if type(client) is Client:
            client_id = client.unique_identifier
            for key, stored in client.remappings.items():
                # A tree that was built before the spawn has already left its first values here.
                if client_id in self._clients and key not in client.read and stored in self._values:
                    _give_default(board, keys[stored], self._values.pop(stored))
                    del Blackboard.storage[stored]
            self._clients.discard(client_id)
            object.__setattr__(client, "__class__", BoardClient)
        elif type(client) is not BoardClient:
            raise OutwitError(f"{type(client).__name__} is a kind of client that cannot be given its own board.")
        elif (owner := client._keys) is not None and owner is not keys and not may_move:
            raise OutwitError(f'The client "{client.name}" already serves another agent. Make it inside the factory.')
        vars(client).update(_board=board, _keys=keys)
        for stored in client.remappings.values():
            keys[stored]

    def _settle(self, board: Board | None, keys: Keys) -> None:
        new = Blackboard.clients.keys() - self._clients
        if not new:
            return
        for key, value in list(Blackboard.storage.items()):
            users = Blackboard.metadata.get(key)
            if users and new & (users.write | users.exclusive) and self._values.get(key, _UNSET) is not value:
                if board is not None:
                    _give_default(board, keys[key], value)
                del Blackboard.storage[key]
                if key in self._values:
                    Blackboard.storage[key] = self._values[key]
        _unregister(new)


def detach_clients(node: Any) -> None:
    """Give the shallow copy of a node copies of its clients, which serve no agent yet."""

    @functools.cache
    def detached(client: Any) -> Any:
        twin = object.__new__(type(client))
        vars(twin).update(
            {name: copy.copy(value) for name, value in vars(client).items() if name[0] != "_"}, _keys=None
        )
        return twin

    attributes = vars(node)
    attributes.update({name: detached(value) for name, value in attributes.items() if type(value) is BoardClient})
    if "blackboards" in attributes:
        node.blackboards = list(map(detached, node.blackboards))


def _give_default(board: Board, key: str, value: Any) -> None:
    """What a node wrote while it was being built gives way to the values that the agent was spawned with."""
    if not dict.__contains__(board, key):
        board[key] = value


def _unregister(client_ids: set[Any]) -> None:
    for client_id in client_ids:
        Blackboard.clients.pop(client_id, None)
    for key, users in list(Blackboard.metadata.items()):
        for group in (users.read, users.write, users.exclusive):
            group -= client_ids
        if not (users.read or users.write or users.exclusive or key in Blackboard.storage):
            del Blackboard.metadata[key]


def _captured(holder: Any) -> Iterator[Client]:
    values = [*getattr(holder, "__dict__", {}).values(), *(getattr(holder, "__defaults__", None) or ())]
    values += holder.args if isinstance(holder, functools.partial) else ()
    for cell in getattr(holder, "__closure__", None) or ():
        with contextlib.suppress(ValueError):
            values.append(cell.cell_contents)
    return (value for value in values if issubclass(type(value), Client))
