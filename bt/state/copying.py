"""`copy.deepcopy` for a fork: quicker for what makes up most of a world, and not limited by how far data is linked."""

import collections
import contextlib
import copy
import copyreg
import dataclasses
import functools
from collections.abc import Callable
from types import FunctionType, MethodType
from typing import Any

import numpy as np
from py_trees.behaviour import Behaviour
from py_trees.blackboard import Client
from py_trees.common import Status
from py_trees.logging import Logger

from ...common.errors import OutwitError
from ..core import board as boards
from ..core.entity import Entity, added_attributes
from ..systems.engine import Engine
from ..systems.senses import Senses
from ..trees.factories import with_arguments
from ..trees.node_state import Absent
from ..trees.tree import unbound_copy
from . import snapshot
from .sets import SETS, in_order
from .snapshot import NotData
from .views import Views

DEEPEST = 30
"""What is linked further than this is filled in afterwards."""

_IMMUTABLE = frozenset({type(None), bool, int, float, str, bytes, Status, Absent, Logger})
all_immutable = _IMMUTABLE.issuperset
_MAPPINGS = frozenset({dict, collections.OrderedDict, collections.defaultdict, collections.Counter})
_COPY_HOOKS = ("__new__", "__deepcopy__", "__reduce_ex__", "__reduce__", "__getstate__", "__setstate__")
_WRITTEN_IN_C = 1 << 8
"""Py_TPFLAGS_IMMUTABLETYPE."""


class Copier:
    """`memo` holds the fork's own object for each of the original's, by `id`."""

    def __init__(self, twin: Engine, memo: dict[Any, Any], views: Views) -> None:
        self._twin, self._memo, self._views = twin, memo, views
        self._depth = 0
        self._put_off: list[tuple[Callable[[Any, Any], None], Any, Any]] = []
        memo[Entity] = self._departed

    def copy(self, value: Any) -> Any:
        result = self._copy(value)
        while self._put_off:
            fill, shell, source = self._put_off.pop()
            fill(shell, source)
        return result

    def separate(self, system: Any, like: Any) -> None:
        """Give a fork's system its own copy of every attribute that can be copied, and let it share the rest."""
        attributes, slots = _attributes(like)
        for name, value in (attributes | slots).items():
            known = len(self._memo)
            try:
                object.__setattr__(system, name, self.copy(value))
            except (NotData, RecursionError):
                self._depth, self._put_off = 0, []
                while len(self._memo) > known:
                    self._memo.popitem()

    def _copy(self, value: Any) -> Any:
        kind = type(value)
        if kind in _IMMUTABLE or (kind is Senses and value.visibility is None):
            return value
        if kind is tuple:
            return value if all_immutable(map(type, value)) else tuple(map(self._copy, value))
        if (known := self._memo.get(id(value))) is not None:
            return known
        if kind is dict and all_immutable(map(type, value.values())) and all_immutable(map(type, value)):
            result = self._memo[id(value)] = value.copy()
            return result
        if kind is dict or kind is list:
            return self._build(kind(), self._fill_mapping if kind is dict else self._fill_list, value)
        return self._copy_rarer(kind, value)

    def _copy_rarer(self, kind: Any, value: Any) -> Any:
        if issubclass(kind, tuple) and hasattr(kind, "_fields") and not getattr(value, "__dict__", None):
            return tuple.__new__(kind, map(self._copy, value))
        if kind in _MAPPINGS or kind is collections.deque:
            shell = value.copy()
            shell.clear()
            return self._build(shell, self._fill_list if kind is collections.deque else self._fill_mapping, value)
        if issubclass(kind, Behaviour):
            return self._build(unbound_copy(value), self._fill_node, value)
        if issubclass(kind, Client):
            return value
        if _is_plain(kind):
            return self._build(object.__new__(kind), self._fill_object, value)
        if isinstance(value, Senses):
            hook = self._hook(value.visibility)
            result = value if hook is value.visibility else dataclasses.replace(value, visibility=hook)
        elif kind in SETS:
            result = in_order(SETS[kind], list(map(self._copy, value)))
        elif kind is np.ndarray and value.dtype != object:
            result = self._array(value)
        elif kind is FunctionType and self._closes_over_state(value):
            raise NotData(value, "It was made while running, and would act on the original. Make it in setup().")
        else:
            try:
                result = copy.deepcopy(value, self._memo)
            except (TypeError, copy.Error, OutwitError):
                raise NotData(value) from None
        self._memo[id(value)] = result
        return result

    def _build(self, shell: Any, fill: Callable[[Any, Any], None], source: Any) -> Any:
        """A container is noted before it is filled, since it may contain itself."""
        self._memo[id(source)] = shell
        if self._depth < DEEPEST or not can_be_filled_later(type(shell)):
            self._depth += 1
            fill(shell, source)
            self._depth -= 1
        else:
            self._put_off.append((fill, shell, source))
        return shell

    def _fill_list(self, shell: Any, source: Any) -> None:
        shell.extend(list(map(self._copy, source)))

    def _fill_mapping(self, shell: Any, source: Any) -> None:
        for key, item in source.items():
            shell[self._copy(key)] = self._copy(item)

    def _fill_object(self, shell: Any, source: Any) -> None:
        attributes, slots = _attributes(source)
        if attributes:
            self._fill_mapping(vars(shell), attributes)
        for name, value in slots.items():
            object.__setattr__(shell, name, self._copy(value))

    def _fill_node(self, shell: Any, source: Any) -> None:
        """For one that is in no tree."""
        for name, value in vars(source).items():
            if name == "children":
                shell.children = list(map(self._copy, value))
            elif name in vars(shell) and name not in ("iterator", "blackboards") and not isinstance(value, Client):
                vars(shell)[name] = self._copy(value)

    def _array(self, array: Any) -> Any:
        if (place := self._views.locate(array)) is None:
            return array.copy()
        memory, offset = place
        if id(memory) not in self._memo:
            self._memo[id(memory)] = memory.copy()
        return np.ndarray(array.shape, array.dtype, self._memo[id(memory)], offset, array.strides)

    def _hook(self, function: Any) -> Any:
        """It is code, and shared. But what it is bound to becomes the fork's own, if the fork has one."""
        if isinstance(function, MethodType) and (owner := self._memo.get(id(function.__self__))) is not None:
            return MethodType(function.__func__, owner)
        if isinstance(function, FunctionType) and self._closes_over_state(function):
            raise NotData(
                function,
                f'The visibility function "{function.__name__}" would read the original world. Let it reach all '
                "that it needs through its agent and its target, or give it entities with functools.partial.",
            )
        return with_arguments(function, lambda each: self._memo.get(id(each), each))

    def _closes_over_state(self, function: Any) -> bool:
        with contextlib.suppress(ValueError):
            held = [cell.cell_contents for cell in function.__closure__ or ()]
            return any(self._memo.get(id(each), each) is not each for each in held)
        return False

    def _departed(self, entity: Entity) -> Entity:
        stand_in = snapshot.departed(self._twin, snapshot.member_of(entity), snapshot.row_of(entity, self._twin))
        return self._build(stand_in, self._fill_departed, entity)

    def _fill_departed(self, stand_in: Any, entity: Any) -> None:
        self._fill_mapping(values := {}, entity.board)
        boards.restore(stand_in.board, values)
        self._fill_mapping(vars(stand_in), added_attributes(entity))


def _attributes(value: Any) -> tuple[dict[str, Any], dict[str, Any]]:
    """Those in its `vars`, and those in slots."""
    state: Any = object.__getstate__(value)
    attributes, slots = state if type(state) is tuple else (state, {})
    return attributes or {}, slots


def can_be_filled_later(kind: type) -> bool:
    """An object that is hashed by its contents must have them before it goes into a set."""
    return kind.__hash__ in (None, object.__hash__, Entity.__hash__)


@functools.lru_cache(maxsize=1024)
def _is_plain(kind: type) -> bool:
    """Whether an instance is nothing but its attributes."""
    has_hooks = any(getattr(kind, name, None) is not getattr(object, name, None) for name in _COPY_HOOKS)
    is_in_python = kind is not object and not any(base.__flags__ & _WRITTEN_IN_C for base in kind.__mro__[:-1])
    return is_in_python and not has_hooks and kind not in copyreg.dispatch_table  # pyright: ignore
