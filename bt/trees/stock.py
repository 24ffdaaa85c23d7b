"""Stock py_trees nodes in a world: their blackboard clients, and those that ignore game time."""

import contextlib
import functools
import re
import warnings
from collections.abc import Iterator
from typing import Any

from py_trees import behaviours, decorators, timers
from py_trees.behaviour import Behaviour
from py_trees.blackboard import Blackboard, Client, IntermediateVariableFetcher

from ...common.errors import OutwitError
from ..board import Board

UUID = re.compile(r"[0-9a-f]{8}(?:[-_][0-9a-f]{4}){3}[-_][0-9a-f]{12}")

_REPLACEMENTS = {
    timers.Timer: ("reads the wall clock", "bt.Wait"),
    decorators.Timeout: ("reads the wall clock", "bt.TimeLimit"),
    behaviours.ProbabilisticBehaviour: ("draws from the global random generator", "bt.Probability"),
}
_UNSET: Any = object()


@functools.cache
def _replacement(cls: type) -> tuple[str, str] | None:
    return next((advice for stock, advice in _REPLACEMENTS.items() if issubclass(cls, stock)), None)


def warn_if_unrepeatable(node: Any) -> None:
    if advice := _replacement(type(node)):
        fault, ours = advice
        message = f'{type(node).__name__} "{node.name}" {fault}, so it ignores pauses, saves and seeds. Use {ours}.'
        warnings.warn(message, stacklevel=2)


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

    def __init__(self) -> None:
        self._ids: dict[str, int] = {}

    def __missing__(self, key: str) -> str:
        def numbered(found: re.Match[str]) -> str:
            return f"id{self._ids.setdefault(found[0].replace('-', '_'), len(self._ids))}"

        self[key] = UUID.sub(numbered, key.lstrip("/"))
        return self[key]


class Registrations:
    """What py_trees' process-wide blackboard held before a tree was built, so that it can be put back."""

    def __init__(self) -> None:
        self._clients = set(Blackboard.clients)
        self._values = dict(Blackboard.storage)

    def clients_of(self, node: Any) -> list[Client]:
        """A node's clients: attached, kept in an attribute, or newly made and held by a closure or a helper."""
        found = [*vars(node).get("blackboards", ())]
        for value in vars(node).values():
            if issubclass(type(value), Client):
                found.append(value)
            elif len(Blackboard.clients) > len(self._clients) and not isinstance(value, Behaviour):
                found += [each for each in _captured(value) if each.unique_identifier not in self._clients]
        return list(dict.fromkeys(found))

    def adopt(self, client: Client, board: Board, keys: Keys, may_move: bool = False) -> None:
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
        elif client._keys is not keys and not may_move:
            raise OutwitError(f'The client "{client.name}" already serves another agent. Make it inside the factory.')
        vars(client).update(_board=board, _keys=keys)
        for stored in client.remappings.values():
            keys[stored]

    def settle(self, board: Board | None, keys: Keys) -> None:
        """Move what the new clients wrote to the board, and take their registrations out of the process."""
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
