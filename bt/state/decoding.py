"""State from the JSON of `encoding.py`. Nothing in a file is imported or called: types are among those given."""

import base64
import collections
import dataclasses
import enum
import random
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import shapely
from py_trees.common import Status

from ...common.errors import OutwitError
from ...eqs import Level
from ...eqs.level.changes import with_changes
from ..core import board as boards
from ..systems.engine import Engine
from ..trees.node_state import ABSENT
from . import records, snapshot
from .copying import DEEPEST, can_be_filled_later
from .encoding import ARRAY_KINDS, DEFAULTS, MAPPINGS
from .hooks import hook_from
from .notes import Notes
from .sets import in_order
from .upgrading import FIRST_COLUMNS

Fill = Callable[[], object]


@dataclass(frozen=True)
class Source:
    """What it takes to read the values of one save."""

    engine: Engine
    level: Level | None
    types: Mapping[str, type]
    shared: list[Any]
    node_at: Callable[[int, str], Any]
    """An agent's node by its path in the save, or None if a patch has removed it."""
    notes: Notes
    functions: Mapping[str, Any]


def row_from(body: Mapping[str, Any], source: Source) -> list[Any]:
    """One value for each column. A column that is newer than the save starts at zero."""
    columns = source.engine.roster.bodies.columns
    source.notes.unknown(body, [each.name for each in columns if each.is_saved], "the bodies")
    row = [body[each.name] if each.name in FIRST_COLUMNS else body.get(each.name, 0.0) for each in columns]
    for column, values in zip(columns, row, strict=True):
        if column.name in body and np.shape(values) != np.shape(body["x"]):
            raise ValueError(f'"{column.name}" does not have one number for each body')
        if not np.isfinite(np.asarray(values, np.float64)).all():
            raise ValueError(f'"{column.name}" has a number that is not finite')
        if column.name in ("radius", "speed", "within", "think_period") and np.any(np.less(values, 0)):
            raise ValueError(f'"{column.name}" has a negative number')
    return row


class Decoder:
    def __init__(self, source: Source) -> None:
        self._source = source
        self.lost_nodes = 0
        """How many references to nodes that are gone it has read as None."""
        self._known: dict[int, Any] = {}
        self._put_off: list[Fill] = []
        self._depth = 0

    def decode(self, encoded: Any) -> Any:
        self._depth = 0
        value = self._decode(encoded)
        while self._put_off:
            self._put_off.pop()()
        return value

    def record_name(self, encoded: Any) -> str | None:
        """The name of the class, if the value is a record. Nothing is built."""
        if isinstance(encoded, dict) and "$ref" in encoded:
            encoded = self._source.shared[encoded["$ref"]]
        return encoded["$record"][0] if isinstance(encoded, dict) and "$record" in encoded else None

    def _decode(self, encoded: Any, number: int | None = None) -> Any:
        if not isinstance(encoded, dict | list):
            return encoded
        if isinstance(encoded, dict) and "$ref" in encoded:
            place = encoded["$ref"]
            return self._known[place] if place in self._known else self._decode(self._source.shared[place], place)
        # A container is noted before it is filled, since it may contain itself.
        value, fill = self._shell(encoded)
        if number is not None:
            self._known[number] = value
        if fill and number is not None and self._depth >= DEEPEST and can_be_filled_later(type(value)):
            self._put_off.append(fill)
        elif fill:
            self._depth += 1
            fill()
            self._depth -= 1
        return value

    def _all(self, items: list[Any]) -> list[Any]:
        return list(map(self._decode, items))

    def _pairs(self, pairs: Any) -> dict[Any, Any]:
        return {self._decode(key): self._decode(item) for key, item in pairs}

    def _shell(self, encoded: Any) -> tuple[Any, Fill | None]:
        value: Any
        if isinstance(encoded, list):
            value = []
            return value, lambda: value.extend(self._all(encoded))
        if not any(key.startswith("$") for key in encoded):
            value = {}
            return value, lambda: value.update(self._pairs(encoded.items()))
        ((tag, body),) = encoded.items()
        match tag:
            case "$dict" | "$ordered" | "$counter":
                value = MAPPINGS[tag]()
                return value, lambda: value.update(self._pairs(body))
            case "$defaultdict":
                value = collections.defaultdict(DEFAULTS[body[0]])
                return value, lambda: value.update(self._pairs(body[1]))
            case "$deque":
                value = collections.deque(maxlen=body[0])
                return value, lambda: value.extend(self._all(body[1]))
            case "$departed":
                return self._departed(body)
            case "$record" if issubclass(kind := self._type(body[0]), tuple):
                return kind(**self._fields(kind, body[1])), None
            case "$record":
                value = object.__new__(kind := self._type(body[0]))
                return value, lambda: self._fill_record(value, body[1])
        return self._whole(tag, body), None

    def _departed(self, body: Any) -> tuple[Any, Fill]:
        self._source.notes.unknown(body, (*snapshot.Member._fields, "body", "board", "attributes"), "an entity")
        member = snapshot.Member(body["id"], body["name"], body["team"], frozenset(body["tags"]), body["is_agent"])
        entity = snapshot.departed(self._source.engine, member, row_from(body["body"], self._source))

        def fill() -> None:
            boards.restore(entity.board, self._decode(body["board"]))
            vars(entity).update(self._decode(body["attributes"]))

        return entity, fill

    def _fill_record(self, record: Any, saved: Mapping[str, Any]) -> None:
        for attribute, value in self._fields(type(record), saved).items():
            if value is not ABSENT:
                object.__setattr__(record, attribute, value)

    def _fields(self, kind: Any, saved: Mapping[str, Any]) -> dict[str, Any]:
        """By attribute. The class may have gained or lost fields since the save."""
        names, notes, values = records.field_names(kind), self._source.notes, {}
        takes_any = kind not in records.NAMES and not issubclass(kind, tuple) and kind.__dictoffset__
        for name, item in saved.items():
            if name in names or takes_any:
                values[names.get(name, name)] = self._decode(item)
            else:
                notes.add(f'The class {kind.__name__} has no field "{name}", so that value is dropped.')
        for name, attribute in names.items():
            if attribute not in values:
                values[attribute] = _default(kind, attribute)
                # As with columns, the default of one of our own fields is what an older save meant.
                if kind not in records.NAMES:
                    notes.add(f'The field "{name}" of {kind.__name__} is new, and starts at its default.')
        return values

    def _whole(self, tag: str, body: Any) -> Any:
        roster, level = self._source.engine.roster, self._source.level
        match tag:
            case "$tuple":
                return tuple(self._all(body))
            case "$set" | "$frozenset":
                return in_order(tag[1:], self._all(body))
            case "$status":
                return Status[body]
            case "$enum":
                kind = self._enum(*body)
                return kind(body[1]) if issubclass(kind, enum.Flag) else kind[body[1]]
            case "$array" | "$scalar" if np.dtype(body[0]).kind in ARRAY_KINDS:
                array = np.frombuffer(base64.b64decode(body[2]), body[0]).reshape(body[1]).copy()
                return array if tag == "$array" else array[()]
            case "$view" if np.dtype(body[0]).kind in ARRAY_KINDS:
                return np.ndarray(body[1], body[0], self._decode(body[2]), body[3], body[4])
            case "$float":
                return float(body)
            case "$bytes":
                return base64.b64decode(body)
            case "$range":
                return range(*body)
            case "$absent" | "$ellipsis":
                return ABSENT if tag == "$absent" else ...
            case "$iterator":
                iterator = iter(self._decode(body[0]))
                iterator.__setstate__(body[1])
                return iterator
            case "$random":
                generator = random.Random()
                generator.setstate(self._decode(body))
                return generator
            case "$generator":
                bits = np.random.PCG64()
                bits.state = body
                return np.random.Generator(bits)
            case "$world_rng":
                return roster.rng
            case "$entity":
                return roster.entities[body]
            case "$system":
                return self._source.engine.systems[body]
            case "$node":
                node = self._source.node_at(*body)
                self.lost_nodes += node is None
                return node
            case "$function":
                return hook_from(body[0], self._decode(body[1]), self._source.functions)
            case "$geometry":
                return shapely.from_wkb(body)
            case "$marker" if level:
                return level.markers[body]
            case "$level" if level:
                return with_changes(level, body)
        raise ValueError(f'"{tag}" is no kind of value')

    def _type(self, name: str) -> Any:
        if name not in records.RECORDS and name not in self._source.types:
            raise OutwitError(f"It holds a {name}. Pass that class in types=[...].")
        return records.RECORDS.get(name) or self._source.types[name]

    def _enum(self, name: str, member: Any) -> Any:
        """Enums are only names and values, so one that the program has defined need not be passed in."""
        if name not in self._source.types:
            found = [each for each in set(_subclasses(enum.Enum)) if each.__name__ == name]
            found = [each for each in found if issubclass(each, enum.Flag) or member in each.__members__]
            if len(found) == 1:
                return found[0]
        return self._type(name)


def _default(kind: Any, attribute: str) -> Any:
    if issubclass(kind, tuple):
        if attribute in (defaults := getattr(kind, "_field_defaults", {})):
            return defaults[attribute]
    else:
        (field,) = (each for each in dataclasses.fields(kind) if each.name == attribute)
        if field.default is not dataclasses.MISSING:
            return field.default
        if field.default_factory is not dataclasses.MISSING:
            return field.default_factory()
    raise OutwitError(f'It has no value for the field "{attribute}" of {kind.__name__}. Give that field a default.')


def _subclasses(cls: type) -> Iterator[Any]:
    for subclass in cls.__subclasses__():
        yield subclass
        yield from _subclasses(subclass)
