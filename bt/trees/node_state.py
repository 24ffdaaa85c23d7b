"""Reading and writing the attributes that are the state of a tree's nodes."""

import contextlib
import enum
import functools
import operator
from typing import Any, NamedTuple

from .attributes import attributes_of
from .given import are_atoms, can_change_unseen, contents_of, have_changed, is_code, is_literal, may_lead_back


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
    listing: list[int]
    """The game's own nodes that list their state, and may keep more beside it."""


def find_fields(nodes: list[Any]) -> Fields:
    fields = Fields([], [], [], [])
    for position, node in enumerate(nodes):
        attributes, names = attributes_of(type(node)), _state_names(node)
        for name in names:
            (fields.code if is_code(getattr(node, name, None)) else fields.state).append(field(position, name))
        settings = (name for name in attributes.settings if name not in names and name in vars(node))
        fields.settings.extend(field(position, name) for name in settings)
        if attributes.listed is not None and not attributes.is_built_in:
            fields.listing.append(position)
    return fields


@functools.lru_cache(maxsize=4096)
def field(position: int, name: str) -> Field:
    return f"{position}.{name}", position, name


@functools.lru_cache(maxsize=4096)
def split(key: str) -> tuple[int, str]:
    position, _, name = key.partition(".")
    return int(position), name


class _Scan(NamedTuple):
    fields: dict[str, tuple[Any, str]]
    """Each key's node and attribute."""
    searched: list[dict[str, Any]]
    """The `vars` of the nodes that do not list their state."""
    sizes: list[int]


class NodeStates:
    """Make it when the nodes have been built and set up."""

    def __init__(self, nodes: list[Any], fields: Fields) -> None:
        self._nodes, self._built, self._given_fields = nodes, fields.state, fields.settings
        self._listing = fields.listing
        if fields.code:
            # Another tree from the same factory may have data where the first had code.
            code = [each for each in fields.code if is_code(getattr(nodes[each[1]], each[2], None))]
            self._given_fields = self._given_fields + code
            self._built = self._built + [each for each in fields.code if each not in code]
        self._given = [getattr(nodes[position], name, ABSENT) for _, position, name in self._given_fields]
        self._contents: dict[int, list[Any]] = {}
        if not are_atoms(self._given):
            self._contents = {i: found for i, value in enumerate(self._given) if (found := contents_of(value))}
        self._scan: _Scan | None = None
        self._unlisted: list[Any] | None = None

    def get(self) -> dict[str, Any]:
        values = {key: getattr(node, name, ABSENT) for key, (node, name) in self._current_fields().items()}
        if Absent in map(type, values.values()):
            # It may have given way to another attribute, which would leave the count as it was.
            self._scan = None
            values = {key: getattr(node, name, ABSENT) for key, (node, name) in self._current_fields().items()}
        nodes = self._nodes
        for (key, position, name), given in zip(self._given_fields, self._given, strict=True):
            if (value := getattr(nodes[position], name, ABSENT)) is not given:
                values[key] = value
        for i in self._changed_inside() if self._contents else ():
            values.setdefault(self._given_fields[i][0], self._given[i])
        return values

    def settings_unlike(self, other: "NodeStates") -> dict[str, Any]:
        """Those that the factory gave another value in the other tree, as by drawing lots."""
        their_values = other._given
        if all(map(operator.is_, self._given, their_values)):
            return {}
        others = dict(zip(other._given_fields, their_values, strict=True))
        return {
            each[0]: value
            for each, value in zip(self._given_fields, self._given, strict=True)
            if value is not (theirs := others.get(each)) and is_literal([value, theirs]) and value != theirs
        }

    def forget_all_but(self, values: dict[str, Any]) -> None:
        """Undo what a reused tree picked up in its last world."""
        fields, nodes = self._current_fields(), self._nodes
        if not fields.keys() <= values.keys():
            for key in fields.keys() - values.keys():
                vars(fields[key][0]).pop(fields[key][1], None)
            self._scan = None
        for (_, position, name), given in zip(self._given_fields, self._given, strict=True):
            if getattr(nodes[position], name, ABSENT) is not given:
                put(nodes[position], name, given)

    def watch_unlisted(self) -> None:
        """Note what a game's own classes keep beside their listed state. The tree is reused only if that is as new."""
        if self._listing:
            self._unlisted = contents_of(self._unlisted_values())

    @property
    def can_be_reset(self) -> bool:
        if self._contents and self._changed_inside():
            return False
        if not self._listing:
            return True
        now, before = (contents_of(self._unlisted_values()) or [])[1:], (self._unlisted or [])[1:]
        return list(map(id, now)) == list(map(id, before)) and not any(map(can_change_unseen, now))

    def _changed_inside(self) -> list[int]:
        return [i for i, contents in self._contents.items() if have_changed(self._given[i], contents)]

    def _unlisted_values(self) -> list[Any]:
        """Each such node, and then those of its attributes."""
        found = []
        for node in map(self._nodes.__getitem__, self._listing):
            attributes = attributes_of(type(node))
            skipped = attributes.looked_after.union(attributes.listed or ())
            found += [node, *(value for name, value in vars(node).items() if name not in skipped)]
        return found

    def _current_fields(self) -> dict[str, tuple[Any, str]]:
        """Nodes seldom gain attributes, so they are searched again only when a count has changed."""
        scan = self._scan
        if scan is None or list(map(len, scan.searched)) != scan.sizes:
            fields = {key: (self._nodes[position], name) for key, position, name in self._built}
            searched, given = [], {key for key, _, _ in self._given_fields}
            for position, node in enumerate(self._nodes):
                attributes = attributes_of(type(node))
                if attributes.listed is None:
                    searched.append(vars(node))
                    for name in vars(node):
                        if name not in attributes.looked_after and (key := field(position, name)[0]) not in given:
                            fields[key] = node, name
            scan = self._scan = _Scan(fields, searched, list(map(len, searched)))
        return scan.fields


def state_of_added(node: Any, position: int) -> dict[str, Any]:
    """A node that no factory builds has no settings to fall back on, so a fork needs all that can change."""
    attributes = attributes_of(type(node))
    values = {name: getattr(node, name, ABSENT) for name in attributes.listed or ()}
    for name, value in vars(node).items():
        is_state = attributes.listed is None and not is_code(value)
        if name not in attributes.looked_after and (is_state or may_lead_back(value)):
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
