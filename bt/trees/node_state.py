"""Telling a node's state, which is data, from what its factory gave it, which is code."""

import dataclasses
import enum
import functools
import logging
import os
import re
import types
from typing import Any

import py_trees
from py_trees.behaviour import Behaviour
from py_trees.blackboard import Client
from shapely.geometry.base import BaseGeometry

from ...eqs import Level, Query
from ...eqs.part import Part
from ...models import Model
from ..board import Board
from .stock import UUID

# Attributes that py_trees or the tree look after, on any node and on ours.
_STRUCTURE = frozenset(
    {
        *("id", "name", "qualified_name", "status", "iterator", "logger", "blackbox_level", "blackboards"),
        *("parent", "children", "current_child", "decorated", "attach_blackboard_client", "tick"),
        *("_bt_run", "_bt_halt", "_bt_hooked", "_bt_tree", "_visited", "_bt_board"),
    }
)
_BOUND = _STRUCTURE | {"agent", "world", "board"}

_ABSENT = object()
_ATOMS = frozenset({type(None), bool, int, float})
_CODE: Any = (
    Behaviour,
    Client,
    Board,
    Query,
    Part,
    Level,
    Model,
    BaseGeometry,
    types.ModuleType,
    logging.Logger,
    os.PathLike,
    re.Pattern,
)


class NodeStates:
    """The attributes that are the state of a tree's nodes, each under a key such as "3.ammo"."""

    def __init__(self, nodes: list[Any]) -> None:
        self._nodes = nodes
        self._code: dict[str, Any] = {}
        self._contents: dict[str, list[Any]] = {}
        self._fields: dict[str, tuple[Any, str]] = {}
        self._scanned: list[dict[str, Any]] = []
        self._sizes: list[int] | None = None

    def find_code(self) -> list[str]:
        """The keys of the attributes that are code, while the tree is new."""
        return [key for key, (node, name) in self._current_fields().items() if _is_code(getattr(node, name, None))]

    def note_code(self, keys: list[str]) -> None:
        for key in keys:
            position, name = split(key)
            if _is_code(value := getattr(self._nodes[position], name, None)):
                self._code[key] = value
                if type(value) in (list, set, dict):
                    self._contents[key] = _items(value)

    def get(self) -> dict[str, Any]:
        values = {key: getattr(node, name, _ABSENT) for key, (node, name) in self._current_fields().items()}
        if id(_ABSENT) in map(id, values.values()):
            # It may have given way to another attribute, which would leave the count as it was.
            self._sizes = None
            fields = self._current_fields().items()
            values = {key: getattr(node, name) for key, (node, name) in fields if hasattr(node, name)}
        edited = self.edited_code()
        for key, code in self._code.items():
            if key in values and values[key] is code and key not in edited:
                del values[key]
        return values

    def edited_code(self) -> list[str]:
        """Lists of markers, say, that looked like settings but have since been changed in place."""
        return [
            key
            for key, before in self._contents.items()
            if list(map(id, _items(self._code[key]))) != list(map(id, before))
        ]

    def set(self, values: dict[str, Any]) -> None:
        nodes = self._nodes
        for key, value in values.items():
            position, name = split(key)
            setattr(nodes[position], name, value)

    def forget_all_but(self, values: dict[str, Any]) -> None:
        """Undo what a reused tree picked up in its last world."""
        fields = self._current_fields()
        for key in fields.keys() - values.keys() - self._code.keys():
            vars(fields[key][0]).pop(fields[key][1], None)
            self._sizes = None
        self.set(self._code)

    def _current_fields(self) -> dict[str, tuple[Any, str]]:
        """Nodes seldom gain attributes, so they are searched again only when a count has changed."""
        if list(map(len, self._scanned)) != self._sizes:
            self._fields, self._scanned = {}, []
            for position, node in enumerate(self._nodes):
                names = _declared(type(node))
                if names is None:
                    self._scanned.append(vars(node))
                    skipped = _BOUND if hasattr(type(node), "_bt_run") else _STRUCTURE
                    names = [name for name in vars(node) if name not in skipped]
                for name in names:
                    self._fields[_key(position, name)] = node, name
            self._sizes = list(map(len, self._scanned))
        return self._fields


def _items(container: Any) -> list[Any]:
    return [*container, *container.values()] if type(container) is dict else list(container)


@functools.lru_cache(maxsize=4096)
def _key(position: int, name: str) -> str:
    return f"{position}.{name}"


@functools.lru_cache(maxsize=4096)
def split(key: str) -> tuple[int, str]:
    position, _, name = key.partition(".")
    return int(position), name


@functools.cache
def _declared(cls: type) -> tuple[str, ...] | None:
    """The attributes that a class lists in `saved`, with those of its bases; None if it lists none itself."""
    if "saved" not in vars(cls):
        return None
    return tuple(dict.fromkeys(name for base in cls.__mro__ for name in vars(base).get("saved", ())))


def _is_code(value: Any) -> bool:
    """Whether a value is a setting that calling the factory again will bring back as it is."""
    kind: Any = type(value)
    if kind is str:
        # py_trees' idioms keep random keys, which match only the clients that were built with them.
        return bool(UUID.search(value))
    if kind in _ATOMS or issubclass(kind, enum.Enum):
        return False
    if kind in (tuple, frozenset):
        return any(map(_is_code, value))
    if kind in (list, set, dict):
        return bool(value) and all(map(_is_code, value.values() if kind is dict else value))
    if kind.__module__.partition(".")[0] == py_trees.__name__ or issubclass(kind, _CODE) or callable(value):
        return True
    return dataclasses.is_dataclass(value) and kind.__dataclass_params__.frozen
