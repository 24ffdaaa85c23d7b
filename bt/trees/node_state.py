"""Reading and writing the attributes that are the state of a tree's nodes."""

import contextlib
import enum
import functools
from typing import Any, NamedTuple

from py_trees.behaviour import Behaviour

from .attributes import attributes_of
from .given import can_change_unseen, contents_of, have_changed, is_code


class Absent(enum.Enum):
    ABSENT = "absent"


ABSENT = Absent.ABSENT
"""Stands for an attribute that a node does not have."""

Field = tuple[str, int, str]
"""A key such as "3.ammo", and the position and the attribute that it names."""


class Fields(NamedTuple):
    """The attributes of a tree as it is built."""

    state: list[Field]
    code: list[Field]
    settings: list[Field]
    """Code and settings count as state only once they have changed."""


def find_fields(nodes: list[Any]) -> Fields:
    fields = Fields([], [], [])
    for position, node in enumerate(nodes):
        attributes, names = attributes_of(type(node)), _state_names(node)
        for name in names:
            (fields.code if is_code(getattr(node, name, None)) else fields.state).append(field(position, name))
        settings = (name for name in attributes.settings if name not in names and name in vars(node))
        fields.settings.extend(field(position, name) for name in settings)
    return fields


@functools.lru_cache(maxsize=4096)
def field(position: int, name: str) -> Field:
    return f"{position}.{name}", position, name


@functools.lru_cache(maxsize=4096)
def split(key: str) -> tuple[int, str]:
    position, _, name = key.partition(".")
    return int(position), name


class NodeStates:
    """Make it when the nodes have been built and set up."""

    def __init__(self, nodes: list[Any], fields: Fields) -> None:
        self._nodes, self._built, self._given_fields = nodes, fields.state, fields.settings
        if fields.code:
            # Another tree from the same factory may have data where the first had code.
            code = [each for each in fields.code if is_code(getattr(nodes[each[1]], each[2], None))]
            self._given_fields = self._given_fields + code
            self._built = self._built + [each for each in fields.code if each not in code]
        self._given = [getattr(nodes[position], name, ABSENT) for _, position, name in self._given_fields]
        self._contents = {i: found for i, value in enumerate(self._given) if (found := contents_of(value)) is not None}
        self._fields: dict[str, tuple[Any, str]] = {}
        self._scanned: list[dict[str, Any]] = []
        self._sizes: list[int] | None = None
        self._unlisted: list[Any] | None = None

    def get(self) -> dict[str, Any]:
        values = {key: getattr(node, name, ABSENT) for key, (node, name) in self._current_fields().items()}
        if id(ABSENT) in map(id, values.values()):
            # It may have given way to another attribute, which would leave the count as it was.
            self._sizes = None
            values = {key: getattr(node, name, ABSENT) for key, (node, name) in self._current_fields().items()}
        nodes = self._nodes
        for (key, position, name), given in zip(self._given_fields, self._given, strict=True):
            if (value := getattr(nodes[position], name, ABSENT)) is not given:
                values[key] = value
        for i in self._changed_inside() if self._contents else ():
            values.setdefault(self._given_fields[i][0], self._given[i])
        return values

    def forget_all_but(self, values: dict[str, Any]) -> None:
        """Undo what a reused tree picked up in its last world."""
        fields, nodes = self._current_fields(), self._nodes
        for key in fields.keys() - values.keys():
            vars(fields[key][0]).pop(fields[key][1], None)
            self._sizes = None
        for (_, position, name), given in zip(self._given_fields, self._given, strict=True):
            if getattr(nodes[position], name, ABSENT) is not given:
                put(nodes[position], name, given)

    def watch_unlisted(self) -> None:
        """Note what a game's own classes keep beside their listed state. The tree is reused only if that is as new."""
        self._unlisted = contents_of(self._unlisted_values())

    @property
    def can_be_reset(self) -> bool:
        if self._contents and self._changed_inside():
            return False
        if self._unlisted is not None and len(self._unlisted) == 1:
            return True
        now, before = (contents_of(self._unlisted_values()) or [])[1:], (self._unlisted or [])[1:]
        return list(map(id, now)) == list(map(id, before)) and not any(map(can_change_unseen, now))

    def _changed_inside(self) -> list[int]:
        return [i for i, contents in self._contents.items() if have_changed(self._given[i], contents)]

    def _unlisted_values(self) -> list[Any]:
        """Each such node, and then those of its attributes."""
        found = []
        for node in self._nodes:
            attributes = attributes_of(type(node))
            if attributes.listed is not None and not attributes.is_built_in:
                skipped = attributes.looked_after.union(attributes.listed)
                found += [node, *(value for name, value in vars(node).items() if name not in skipped)]
        return found

    def _current_fields(self) -> dict[str, tuple[Any, str]]:
        """Nodes seldom gain attributes, so they are searched again only when a count has changed."""
        if list(map(len, self._scanned)) != self._sizes:
            self._fields = {key: (self._nodes[position], name) for key, position, name in self._built}
            self._scanned, given = [], {key for key, _, _ in self._given_fields}
            for position, node in enumerate(self._nodes):
                attributes = attributes_of(type(node))
                if attributes.listed is None:
                    self._scanned.append(vars(node))
                    for name in vars(node):
                        if name not in attributes.looked_after and (key := field(position, name)[0]) not in given:
                            self._fields[key] = node, name
            self._sizes = list(map(len, self._scanned))
        return self._fields


def state_of_added(node: Any, position: int) -> dict[str, Any]:
    """A node that no factory builds has no settings to fall back on, so a fork needs all that can change."""
    attributes = attributes_of(type(node))
    values = {name: getattr(node, name, ABSENT) for name in attributes.listed or ()}
    for name, value in vars(node).items():
        is_state = attributes.listed is None and not is_code(value)
        may_change = isinstance(value, Behaviour) or contents_of(value) is not None
        if name not in attributes.looked_after and (is_state or may_change):
            values[name] = value
    return {field(position, name)[0]: value for name, value in values.items()}


def put(node: Any, name: str, value: Any) -> None:
    if value is ABSENT:
        with contextlib.suppress(AttributeError):
            delattr(node, name)
    else:
        setattr(node, name, value)


def _state_names(node: Any) -> list[str]:
    attributes = attributes_of(type(node))
    if attributes.listed is not None:
        return list(attributes.listed)
    return [name for name in vars(node) if name not in attributes.looked_after]
