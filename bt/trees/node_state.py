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
from shapely.geometry.base import BaseGeometry

from ...eqs import Level, Query
from ...eqs.part import Part
from ...models import Model
from ..board import Board

STRUCTURE = frozenset(
    {
        *("id", "name", "qualified_name", "status", "iterator", "logger", "blackbox_level", "blackboards"),
        *("parent", "children", "current_child", "decorated", "attach_blackboard_client", "tick"),
        *("_run", "_halt", "_hooked", "_tree", "_visited", "_outwit_board"),
    }
)
"""Attributes that py_trees or the tree look after."""
BOUND = STRUCTURE | {"agent", "world", "board"}

_ATOMS = frozenset({type(None), bool, int, float, str})
_CODE = (Behaviour, Board, Query, Part, Level, Model, BaseGeometry, types.ModuleType, logging.Logger, os.PathLike, re.Pattern)


@functools.cache
def declared_state(cls: type) -> tuple[str, ...] | None:
    """The attributes that a class lists in `saved`, with those of its bases; None if it lists none itself."""
    if "saved" not in vars(cls):
        return None
    return tuple(dict.fromkeys(name for base in cls.__mro__ for name in vars(base).get("saved", ())))


def is_code(value: Any) -> bool:
    """Whether a value is a setting that calling the factory again will bring back as it is."""
    kind = type(value)
    if kind in _ATOMS or issubclass(kind, enum.Enum):
        return False
    if kind in (tuple, frozenset):
        return any(map(is_code, value))
    if kind in (list, set, dict):
        return bool(value) and all(map(is_code, value.values() if kind is dict else value))
    if kind.__module__.partition(".")[0] == py_trees.__name__ or issubclass(kind, _CODE) or callable(value):
        return True
    return dataclasses.is_dataclass(value) and kind.__dataclass_params__.frozen
