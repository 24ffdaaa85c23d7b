"""State as JSON.

A list is an array, and a dictionary with plain text for keys is an object. Any other value that JSON lacks is an
object with one key, which starts with "$" and names its kind. A value that is referred to twice, or lies very deep, is
listed in the save's "shared", and stands as {"$ref": its place there}.
"""

import base64
import collections
import dataclasses
import enum
import json
import math
import random
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from py_trees.behaviour import Behaviour
from py_trees.common import Status
from shapely.geometry.base import BaseGeometry

from ...eqs import Level, Marker
from ...eqs.level.changes import changes_of, has_same_walls
from ..core.entity import Entity, added_attributes
from ..core.scope import KnownByName
from ..systems.engine import Engine
from ..systems.senses import Senses
from ..trees.children import tree_of
from ..trees.node_state import ABSENT
from . import records, snapshot
from .copying import DEEPEST, can_be_filled_later
from .hooks import HookNames
from .sets import SETS
from .snapshot import NotData
from .views import Views

MAPPINGS = {"$dict": dict, "$ordered": collections.OrderedDict, "$counter": collections.Counter}
DEFAULTS = {kind.__name__: kind for kind in (int, float, str, list, dict, set)}
ARRAY_KINDS = "biufcU"
_ITERATORS = tuple(type(iter(each)) for each in ([], (), range(0), set(), {}, {}.values(), {}.items()))


@dataclasses.dataclass(slots=True)
class _Slot:
    """Where a value that has an identity goes. Whether it is shared is known only at the end."""

    value: Any
    content: Any = None
    number: int | None = None


def to_json(document: Any) -> bytes:
    def written(slot: _Slot) -> Any:
        return slot.content if slot.number is None else {"$ref": slot.number}

    return json.dumps(document, default=written, separators=(",", ":"), allow_nan=False).encode()


class Encoder:
    """`path_of(tree, node)` gives the name that a node has in the save."""

    def __init__(self, engine: Engine, path_of: Callable[[Any, Any], str], views: Views, hooks: HookNames) -> None:
        self._engine, self._path_of, self._views, self._hooks = engine, path_of, views, hooks
        self._slots: dict[int, _Slot] = {}
        self._shared: list[_Slot] = []
        self._put_off: list[_Slot] = []
        self._depth = 0
        self._classes: dict[str, str] = {}

    def encode(self, value: Any) -> Any:
        encoded = self._encode(value)
        while self._put_off:
            slot = self._put_off.pop()
            slot.content = self._describe(slot.value)
        return encoded

    def shared(self) -> list[Any]:
        return [slot.content for slot in self._shared]

    def body(self, row: Iterable[float]) -> dict[str, float]:
        columns = self._engine.roster.bodies.columns
        return {column.name: value for column, value in zip(columns, row, strict=False) if column.is_saved}

    def _encode(self, value: Any) -> Any:
        kind = type(value)
        if kind in (type(None), bool, int, str) or (kind is float and math.isfinite(value)):
            return value
        if isinstance(value, tuple | frozenset | float | enum.Enum | np.generic | Behaviour) or self._is_here(value):
            return self._describe(value)
        if slot := self._slots.get(id(value)):
            return self._share(slot)
        slot = self._slots[id(value)] = _Slot(value)
        if self._depth >= DEEPEST and can_be_filled_later(kind):
            self._put_off.append(slot)
            return self._share(slot)
        self._depth += 1
        slot.content = self._describe(value)
        self._depth -= 1
        return slot

    def _is_here(self, value: Any) -> bool:
        return isinstance(value, Entity) and value.alive and value.world is self._engine.world

    def _share(self, slot: _Slot) -> _Slot:
        if slot.number is None:
            slot.number = len(self._shared)
            self._shared.append(slot)
        return slot

    def _all(self, values: Iterable[Any]) -> list[Any]:
        return list(map(self._encode, values))

    def _pairs(self, mapping: Any) -> list[Any]:
        return [[self._encode(key), self._encode(item)] for key, item in mapping.items()]

    def _describe(self, value: Any) -> Any:
        kind = type(value)
        if kind is list:
            return self._all(value)
        if kind is dict and all(type(key) is str and not key.startswith("$") for key in value):
            return {key: self._encode(item) for key, item in value.items()}
        described = self._container(kind, value) or self._of_the_world(value) or self._plain(kind, value)
        if described is None:
            raise NotData(value)
        return described

    def _container(self, kind: Any, value: Any) -> dict[str, Any] | None:
        if kind is tuple or kind in SETS:
            return {f"${SETS.get(kind, 'tuple')}": self._all(value)}
        for tag, mapping in MAPPINGS.items():
            if kind is mapping:
                return {tag: self._pairs(value)}
        if kind is collections.deque:
            return {"$deque": [value.maxlen, self._all(value)]}
        if kind is collections.defaultdict and value.default_factory in DEFAULTS.values():
            return {"$defaultdict": [value.default_factory.__name__, self._pairs(value)]}
        if kind in _ITERATORS:
            _, (items,), *index = value.__reduce__()
            return {"$iterator": [self._encode(items), index[0] if index and index[0] else 0]}
        return None

    def _of_the_world(self, value: Any) -> dict[str, Any] | None:
        roster = self._engine.roster
        level = roster.space.level
        match value:
            case Entity() if self._is_here(value):
                return {"$entity": value.id}
            case Entity():
                id, name, team, tags, is_agent = snapshot.member_of(value)
                member = {"id": id, "name": name, "team": team, "tags": sorted(tags), "is_agent": is_agent}
                member["body"] = self.body(snapshot.row_of(value, self._engine))
                member["board"] = self._describe(dict(value.board.items()))
                return {"$departed": member | {"attributes": self._describe(added_attributes(value))}}
            case Behaviour() if (tree := tree_of(value)) and self._engine.thinking.trees.get(tree.agent.id) is tree:
                return {"$node": [tree.agent.id, self._path_of(tree, value)]}
            case KnownByName():
                if self._engine.systems.get(value.name) is not value:
                    raise NotData(value, "It is not among this world's systems, so let nothing refer to it.")
                return {"$system": value.name}
            case np.random.Generator() if value is roster.rng:
                return {"$world_rng": None}
            case Marker() if level and value in level.markers:
                # Two markers may be equal, and differ in their ids.
                same = (index for index, each in enumerate(level.markers) if each is value)
                return {"$marker": next(same, level.markers.index(value))}
            case Level() if level and has_same_walls(value, level):
                return {"$level": changes_of(value)}
        return None

    def _plain(self, kind: Any, value: Any) -> dict[str, Any] | None:
        """Subclasses are refused, since what makes them differ would be lost."""
        if value is ABSENT or value is Ellipsis:
            return {"$absent" if value is ABSENT else "$ellipsis": None}
        match value:
            case Status():
                return {"$status": value.name}
            case enum.Enum():
                return {"$enum": [kind.__name__, value.value if isinstance(value, enum.Flag) else value.name]}
            case np.generic() if value.dtype.kind in ARRAY_KINDS:
                return {"$scalar": _array(value)}
            case np.ndarray() if kind is np.ndarray and value.dtype.kind in ARRAY_KINDS:
                if (place := self._views.locate(value)) is None:
                    return {"$array": _array(value)}
                memory = self._share(self._slots.setdefault(id(place[0]), _Slot(place[0])))
                memory.content = memory.content or {"$array": _array(place[0])}
                return {"$view": [value.dtype.str, value.shape, memory, place[1], value.strides]}
            case float() if kind is float:
                return {"$float": repr(value)}
            case bytes() if kind is bytes:
                return {"$bytes": base64.b64encode(value).decode()}
            case range():
                return {"$range": [value.start, value.stop, value.step]}
            case random.Random() if kind is random.Random:
                return {"$random": self._encode(value.getstate())}
            case np.random.Generator() if type(value.bit_generator) is np.random.PCG64:
                return {"$generator": value.bit_generator.state}
            case BaseGeometry():
                return {"$geometry": value.wkb_hex}
        return self._record(kind, value)

    def _record(self, kind: Any, value: Any) -> dict[str, Any] | None:
        if not (hasattr(kind, "__dataclass_fields__") or (issubclass(kind, tuple) and hasattr(kind, "_fields"))):
            return None
        if isinstance(value, list | dict | set):
            return None
        fields = {name: getattr(value, attribute, ABSENT) for name, attribute in records.field_names(kind).items()}
        if kind not in records.NAMES:
            full_name = f"{kind.__module__}.{kind.__qualname__}"
            if (other := self._classes.setdefault(kind.__name__, full_name)) != full_name:
                raise NotData(value, f"A save knows a class by its name, which {other} has too. Rename one.")
            # Whatever else ours hold is worked out from their fields.
            fields |= getattr(value, "__dict__", {})
        hook = fields.pop("visibility") if isinstance(value, Senses) and value.visibility is not None else None
        encoded = {name: self._encode(item) for name, item in fields.items()}
        if hook is not None:
            encoded["visibility"] = {"$function": self._hooks.describe(hook, self._encode)}
        return {"$record": [records.NAMES.get(kind, kind.__name__), encoded]}


def _array(array: Any) -> list[Any]:
    return [array.dtype.str, array.shape, base64.b64encode(array.tobytes()).decode()]
