"""Telling what a factory gives a node, and will give it again, from data; and noticing when that has changed inside."""

import collections
import dataclasses
import enum
import functools
import logging
import os
import pickle
import random
import re
import types
from collections.abc import Iterator
from typing import Any

import numpy as np
import py_trees
from py_trees.behaviour import Behaviour
from py_trees.blackboard import Client
from shapely.geometry.base import BaseGeometry

from ...eqs import Level, Navigator, Query, Sight
from ...eqs.parts.part import Part
from ...models import Model
from ..core.board import Board
from ..core.entity import Entity
from .children import tree_of
from .shims.clients import UUID

_ATOMS = frozenset({type(None), bool, int, float})
_CONTAINERS = frozenset({list, set, dict, collections.deque, collections.defaultdict, collections.Counter})
_CODE: Any = (
    *(Behaviour, Client, Board, Query, Part, Level, Sight, Navigator, Model, BaseGeometry),
    *(types.ModuleType, logging.Logger, os.PathLike, re.Pattern),
)
# Their state is not in attributes, but they can write it out.
_OPAQUE = (random.Random, np.random.Generator, np.ndarray, Iterator)


def is_code(value: Any) -> bool:
    """Whether a value is a setting that calling the factory again will bring back as it is."""
    kind: Any = type(value)
    if kind is str:
        # py_trees' idioms keep random keys, which match only the clients that were built with them.
        return bool(UUID.search(value))
    if kind in _ATOMS or issubclass(kind, enum.Enum):
        return False
    if kind in (tuple, frozenset):
        return any(map(is_code, value))
    if kind in (list, set, dict):
        return bool(value) and all(map(is_code, value.values() if kind is dict else value))
    if kind.__module__.partition(".")[0] == py_trees.__name__ or issubclass(kind, _CODE) or callable(value):
        return True
    return _is_frozen(value)


def are_atoms(values: list[Any]) -> bool:
    return _ATOMS.issuperset(map(type, values))


def is_literal(value: Any) -> bool:
    """Whether it is a number or text, or tuples and lists of those."""
    if type(value) in (tuple, list):
        return all(map(is_literal, value))
    return type(value) in _ATOMS or (type(value) is str and not is_code(value))


def may_lead_back(value: Any) -> bool:
    """Whether a fork that shared this with the original could read or change the original through it."""
    if isinstance(value, types.MethodType) and isinstance(value.__self__, Behaviour | Entity):
        return True
    return isinstance(value, (Behaviour, Entity, types.FunctionType, *_OPAQUE)) or contents_of(value) is not None


def can_change_unseen(value: Any) -> bool:
    """Whether a value could change without `contents_of` showing it."""
    if type(value) in (tuple, frozenset):
        return any(map(can_change_unseen, value))
    return not (isinstance(value, str | bytes | enum.Enum) or type(value) in _ATOMS | _CONTAINERS or is_code(value))


def contents_of(value: Any) -> list[Any] | None:
    """All that is in a container or a helper, at any depth; None if the value is neither.

    A helper is an object that can be called, or a node outside the tree. What it merely refers to, such as the
    game, is listed and not entered.
    """
    if type(value) in _ATOMS or _inside(value) is None:
        return None
    found, entered = [value], set()
    for each in found:
        if id(each) in entered or type(each) in _ATOMS:
            continue
        entered.add(id(each))
        if isinstance(each, _OPAQUE) and not isinstance(each, types.GeneratorType):
            found.append(_written_out(each))
        elif each is value or type(each) is not tuple:
            found += _inside(each) or ()
    return found


def have_changed(value: Any, contents: list[Any]) -> bool:
    now = contents_of(value) or []
    if len(now) != len(contents):
        return True
    return any(a is not b and not (type(a) is bytes and a == b) for a, b in zip(now, contents, strict=True))


def _inside(value: Any) -> list[Any] | None:
    kind = type(value)
    if kind in _CONTAINERS or kind is tuple:
        return [*value, *value.values()] if isinstance(value, dict) else list(value)
    if kind is functools.partial or kind is types.MethodType:
        called = value.func if kind is functools.partial else value.__self__
        return None if _inside(called) is None else [called]
    if isinstance(value, Behaviour):
        is_helper = tree_of(value) is None
    else:
        is_written = isinstance(getattr(kind, "__call__", None), types.FunctionType)  # noqa: B004
        is_helper = is_written and not isinstance(value, type) and not _is_frozen(value)
    if not is_helper:
        return None
    slots = [getattr(value, name, None) for name in getattr(kind, "__slots__", ())]
    return [*getattr(value, "__dict__", {}).values(), *slots]


def _written_out(value: Any) -> bytes | None:
    """The bytes are only ever compared."""
    try:
        return pickle.dumps(value)
    except Exception:
        return None


def _is_frozen(value: Any) -> bool:
    return dataclasses.is_dataclass(value) and value.__dataclass_params__.frozen  # pyright: ignore
