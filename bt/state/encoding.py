"""State as JSON. Anything but None, bool, int, float and str is an object whose one other key names its kind.

A value that is referred to twice gets an "id", and stands as {"ref": id} from then on. Nothing in a file is
imported or called: types are looked up among those that the loader was given.
"""

import base64
import collections
import dataclasses
import enum
import math
import random
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
import shapely
from py_trees.behaviour import Behaviour
from py_trees.common import Status
from shapely.geometry.base import BaseGeometry

from ...common.errors import OutwitError
from ...eqs import Context, Level, Marker
from ...eqs.contexts import Facts
from ..entity import Entity
from ..perception import Event, Memory, Senses
from ..systems.movement import Order
from . import snapshot
from .snapshot import KEEP_DATA, Member, NotData

if TYPE_CHECKING:
    from ..world import World

_OURS = {kind: f"outwit.{kind.__name__}" for kind in (Context, Event, Facts, Memory, Order, Senses)}
_MAPPINGS = {"dict": dict, "ordered": collections.OrderedDict, "counter": collections.Counter}
_DEFAULTS = {kind.__name__: kind for kind in (int, float, str, list, dict, set)}
_ITERATORS = tuple(type(iter(each)) for each in ([], (), range(0), set(), {}, {}.values(), {}.items()))


class Encoder:
    def __init__(self, world: "World") -> None:
        self._world = world
        self._seen: dict[int, tuple[Any, dict[str, Any]]] = {}
        self._shared = 0

    def encode(self, value: Any) -> Any:
        kind = type(value)
        if kind in (type(None), bool, int, str) or (kind is float and math.isfinite(value)):
            return value
        if isinstance(value, tuple | frozenset | float | enum.Enum | np.generic):
            return dict([self._describe(value)])
        if id(value) in self._seen:
            first = self._seen[id(value)][1]
            if "id" not in first:
                first["id"] = self._shared = self._shared + 1
            return {"ref": first["id"]}
        encoded: dict[str, Any] = {}
        self._seen[id(value)] = value, encoded
        encoded.update([self._describe(value)])
        return encoded

    def _all(self, values: Iterable[Any]) -> list[Any]:
        return [self.encode(each) for each in values]

    def _pairs(self, mapping: Any) -> list[Any]:
        pairs = []
        for key, item in mapping.items():
            try:
                pairs.append([self.encode(key), self.encode(item)])
            except NotData as error:
                error.keys.append(key)
                raise
        return pairs

    def _describe(self, value: Any) -> tuple[str, Any]:
        kind, world = type(value), self._world
        if kind in (list, tuple, set, frozenset):
            return kind.__name__, self._all(value)
        for name, mapping in _MAPPINGS.items():
            if kind is mapping:
                return name, self._pairs(value)
        match value:
            case Status():
                return "status", value.name
            case enum.Enum():
                return "enum", [
                    kind.__name__,
                    self.encode(value.value) if isinstance(value, enum.Flag) else value.name,
                ]
            case np.ndarray() | np.generic() if value.dtype.kind in "biufcU":
                name = "array" if kind is np.ndarray else "scalar"
                return name, [value.dtype.str, value.shape, base64.b64encode(value.tobytes()).decode()]
            case float():
                return "float", repr(value)
            case bytes():
                return "bytes", base64.b64encode(value).decode()
            case range():
                return "range", [value.start, value.stop, value.step]
            case collections.deque():
                return "deque", [value.maxlen, self._all(value)]
            case collections.defaultdict() if value.default_factory in _DEFAULTS.values():
                return "defaultdict", [value.default_factory.__name__, self._pairs(value)]  # pyright: ignore
            case random.Random() if kind is random.Random:
                return "random", self.encode(value.getstate())
            case np.random.Generator() if value is world.rng:
                return "world_rng", None
            case np.random.Generator() if type(value.bit_generator) is np.random.PCG64:
                return "generator", value.bit_generator.state
            case Entity() if value.alive and value.world is world:
                return "entity", value.id
            case Entity():
                member = [value.id, value.name, value.team, sorted(value.tags)]
                return "departed", [member, snapshot.row_of(value), self._pairs(value.board)]
            case Behaviour() if (tree := getattr(value, "_bt_tree", None)) and tree.agent.id in world._entities:
                return "node", [tree.agent.id, tree.position_of(value)]
            case Marker() if world.level and value in world.level.markers:
                return "marker", world.level.markers.index(value)
            case Level() if world.level and value._terrain is world.level._terrain:
                return "level", [[name, each.shape.wkb_hex, each.blocks] for name, each in value.overlays.items()]
            case BaseGeometry():
                return "geometry", value.wkb_hex
            case tuple() if hasattr(value, "_fields"):
                return "record", [_OURS.get(kind, kind.__name__), self._pairs(value._asdict())]  # pyright: ignore
        if kind in _ITERATORS:
            _, (items,), *index = value.__reduce__()
            return "iterator", [self.encode(items), index[0] if index and index[0] else 0]
        if dataclasses.is_dataclass(value) and not isinstance(value, type):
            fields = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
            return "record", [
                _OURS.get(kind, kind.__name__),
                self._pairs(fields | getattr(value, "__dict__", {})),
            ]
        raise NotData(value, KEEP_DATA)


class Decoder:
    def __init__(self, world: "World", level: Level | None, types: Iterable[type]) -> None:
        self._world, self._level = world, level
        self._types = {kind.__name__: kind for kind in types} | {name: kind for kind, name in _OURS.items()}
        self._shared: dict[int, Any] = {}

    def decode(self, encoded: Any) -> Any:
        if not isinstance(encoded, dict):
            return encoded
        if "ref" in encoded:
            return self._shared[encoded["ref"]]
        (kind,) = encoded.keys() - {"id"}
        # A container is registered before it is filled, since it may contain itself.
        value, fill = self._make(kind, encoded[kind])
        if "id" in encoded:
            self._shared[encoded["id"]] = value
        if fill:
            fill()
        return value

    def _pairs(self, pairs: list[Any]) -> dict[Any, Any]:
        return {self.decode(key): self.decode(item) for key, item in pairs}

    def _make(self, kind: str, body: Any) -> tuple[Any, Callable[[], object] | None]:
        value: Any
        match kind:
            case "list" | "deque":
                value, items = ([], body) if kind == "list" else (collections.deque(maxlen=body[0]), body[1])
                return value, lambda: value.extend([self.decode(each) for each in items])
            case "dict" | "ordered" | "counter":
                value = _MAPPINGS[kind]()
                return value, lambda: value.update(self._pairs(body))
            case "defaultdict":
                value = collections.defaultdict(_DEFAULTS[body[0]])
                return value, lambda: value.update(self._pairs(body[1]))
            case "departed":
                id, name, team, tags = body[0]
                value = snapshot.departed(self._world, Member(id, name, team, frozenset(tags), None), body[1])
                return value, lambda: value.board._restore(self._pairs(body[2]))
            case "record" if not issubclass(cls := self._type(body[0]), tuple):
                value = object.__new__(cls)
                return value, lambda: [object.__setattr__(value, *field) for field in self._pairs(body[1]).items()]
        return self._whole(kind, body), None

    def _whole(self, kind: str, body: Any) -> Any:
        world, level = self._world, self._level
        match kind:
            case "tuple" | "set" | "frozenset":
                return {"tuple": tuple, "set": set, "frozenset": frozenset}[kind](map(self.decode, body))
            case "record":
                return self._type(body[0])(**self._pairs(body[1]))
            case "status":
                return Status[body]
            case "enum":
                cls = self._enum(*body)
                return cls(body[1]) if issubclass(cls, enum.Flag) else cls[body[1]]
            case "array" | "scalar" if np.dtype(body[0]).kind in "biufcU":
                array = np.frombuffer(base64.b64decode(body[2]), body[0]).reshape(body[1]).copy()
                return array if kind == "array" else array[()]
            case "float":
                return float(body)
            case "bytes":
                return base64.b64decode(body)
            case "range":
                return range(*body)
            case "iterator":
                iterator = iter(self.decode(body[0]))
                iterator.__setstate__(body[1])
                return iterator
            case "random":
                generator = random.Random()
                generator.setstate(self.decode(body))
                return generator
            case "generator":
                bits = np.random.PCG64()
                bits.state = body
                return np.random.Generator(bits)
            case "world_rng":
                return world.rng
            case "entity":
                return world._entities[body]
            case "node":
                return world._entities[body[0]]._tree.nodes[body[1]]  # pyright: ignore[reportAttributeAccessIssue]
            case "geometry":
                return shapely.from_wkb(body)
            case "marker" if level:
                return level.markers[body]
            case "level" if level:
                for name in level.overlays:
                    level = level.without_obstacle(name)
                for name, shape, blocks in body:
                    level = level.with_obstacle(name, shapely.from_wkb(shape), blocks)
                return level
        raise ValueError(f'"{kind}" is no kind of value')

    def _type(self, name: str) -> Any:
        if name not in self._types:
            raise OutwitError(f"It holds a {name}. Pass that class in types=[...].")
        return self._types[name]

    def _enum(self, name: str, member: Any) -> Any:
        """Enums are only names and values, so one that the program has defined need not be passed in."""
        if name not in self._types:
            found = [each for each in set(_subclasses(enum.Enum)) if each.__name__ == name]
            found = [each for each in found if issubclass(each, enum.Flag) or member in each.__members__]
            if len(found) == 1:
                return found[0]
        return self._type(name)


def _subclasses(cls: type) -> Iterator[Any]:
    for subclass in cls.__subclasses__():
        yield subclass
        yield from _subclasses(subclass)
