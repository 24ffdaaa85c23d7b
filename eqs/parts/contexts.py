"""What a query refers to, and the frozen copy of it that the query runs on."""

import functools
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self, cast

import numpy as np

from ...common.checks import Floats, Point, as_points, as_position, finite, number, positive
from ...common.errors import OutwitError, listing

NO_DEFAULT: Any = ...
_NO_HEADING = np.array([math.nan])
_NO_HEADING.flags.writeable = False


@dataclass(frozen=True)
class Param:
    """Stands for a number, or a difficulty, that is read from the boards each time it is needed.

    Queries, nodes and `bt.Senses` take one in place of a number.
    """

    name: str
    default: Any = NO_DEFAULT
    """What the key is taken to hold while no board has it."""
    named: tuple[tuple[str, Any], ...] = field(default=(), kw_only=True)
    """Set by `levels`."""
    ends: tuple[float, float] | None = field(default=None, kw_only=True)
    """Set by `between`."""
    span: tuple[float, float] | None = field(default=None, kw_only=True, repr=False)
    """Set by `references`."""

    def references(self, easiest: float = 0.002, hardest: float = 1.0) -> Self:
        """A number in the key is a model's reference value, and this is its place on a `Director`'s dial, 0 to 1."""
        span = positive(easiest, "The easiest reference"), positive(hardest, "The hardest reference")
        if self.span or self.ends or easiest == hardest:
            raise OutwitError(f'Give Param("{self.name}") two different references once, before between().')
        return replace(self, span=span)

    def between(self, at_0: float, at_1: float) -> Self:
        """The key is a dial from 0 to 1, and this runs evenly from one end to the other. Either may be the larger."""
        if self.ends is not None:
            raise OutwitError(f'Param("{self.name}") already has its ends. Call between() on the plain dial.')
        for name, value in self.named:
            number(value, f'Before between(), the level "{name}" of Param("{self.name}")', 0, 1)
        return replace(self, ends=(finite(at_0, "The value at 0"), finite(at_1, "The value at 1")))

    def levels(self, /, **values: float | str) -> Self:
        """The key holds one of these names, and this is its value. Before `between`, they are places on the dial."""
        if not values or self.named or self.ends:
            raise OutwitError(f'Give Param("{self.name}") its levels once, before between(): levels(easy=0, hard=1).')
        for name, value in values.items():
            if not isinstance(value, str):
                number(value, f'The level "{name}" of Param("{self.name}")')
        return replace(self, named=tuple(values.items()))

    def read(self, board: Mapping[str, Any]) -> Any:
        """What it stands for now, by a board or any other mapping."""
        value = board[self.name] if self.default is NO_DEFAULT else board.get(self.name, self.default)
        if self.span and not (self.named and isinstance(value, str)):
            reference = number(value, f'The key "{self.name}", which is read as a reference value,')
            (easiest, hardest), within = self.span, min(max(reference, min(self.span)), max(self.span))
            value = abs(math.log(within / easiest) / math.log(hardest / easiest))
        elif self.named and (self.ends is None or isinstance(value, str)):
            values = dict(self.named)
            if not (isinstance(value, str) and value in values):
                raise OutwitError(f'The key "{self.name}" must hold one of {listing(values)}, not {value!r:.80}.')
            value = values[value]
        if self.ends is None:
            return value
        share, (at_0, at_1) = number(value, f'The key "{self.name}", which is read as a dial,', 0, 1), self.ends
        # Rounding must not take it past an end, which may be the limit of a setting.
        return at_1 if share == 1 else min(max(at_0 + share * (at_1 - at_0), min(self.ends)), max(self.ends))

    def __format__(self, spec: str) -> str:
        """So that a node can put a number or a `Param` into its name in one way."""
        return f"[{self.name}]"


@dataclass(frozen=True)
class Tagged:
    """A context: every entity with this tag, other than the one that asks."""

    tag: str


@dataclass(frozen=True)
class LastKnown:
    """A target or a query's context: where the agent last sensed the entity under a key, while it remembers."""

    key: str

    @property
    def __name__(self) -> str:
        return f"last known {self.key}"

    def __call__(self, agent: Any) -> Point | None:
        memory = agent.last_known(agent.board[self.key])
        return memory and memory.position


class Facts(NamedTuple):
    """An entity's tags and properties at the moment of asking."""

    tags: frozenset[str]
    properties: Mapping[str, Any]


class Context(NamedTuple):
    """Zero or more places, as they were when a query was asked."""

    points: Floats
    """(n, 2), or on a level with floors (n, 3)."""
    headings: Floats
    """(n,) radians; NaN for a bare point."""
    members: tuple[Any, ...] = ()
    """The entity or marker at each point, or None; empty if all are bare points."""
    facts: tuple[Facts | None, ...] = ()

    @classmethod
    def of(cls, value: Any, name: object = "", with_facts: bool = False) -> Self:
        """Freeze a point, anything with a `position`, a group of either, or None."""
        is_pair = type(value) is tuple and len(value) == 2 and type(value[0]) is float is type(value[1])
        if is_pair and math.isfinite(value[0] + value[1]):
            return cls(np.array([value]), _NO_HEADING)
        if isinstance(value, cls):
            return value
        what = f'The context "{name}"'
        if isinstance(value, np.ndarray):
            axes = 3 if value.shape[-1:] == (3,) else 2
            points = as_points(value, what, axes).reshape(-1, axes)
            return cls(points, np.full(len(points), math.nan))
        if hasattr(value, "position") and getattr(value, "alive", True):
            facts = (_facts(value),) if with_facts else ()
            heading = np.array([getattr(value, "heading", math.nan)], np.float64)
            return cls(np.array([as_position(cast(Any, value).position, what)]), heading, (value,), facts)
        group = as_group(value, what)
        members = tuple([each if hasattr(each, "position") else None for each in group])
        points = [
            as_position(each if member is None else each.position, what)
            for each, member in zip(group, members, strict=True)
        ]
        headings = np.array([getattr(each, "heading", math.nan) for each in members], dtype=np.float64)
        if all(member is None for member in members):
            members = ()
        facts = tuple(map(_facts, members)) if with_facts else ()
        if len(set(map(len, points))) > 1:
            raise OutwitError(f"{what} mixes (x, y) with (x, y, height). Give all its points one form.")
        return cls(np.array(points) if points else np.empty((0, 2)), headings, members, facts)

    def take(self, indices: Any) -> Self:
        """Some of the places, by an array of their positions."""
        points, headings, members, facts = self
        members, facts = (
            members and tuple([members[i] for i in indices]),
            facts and tuple([facts[i] for i in indices]),
        )
        return type(self)(points.take(indices, 0), headings.take(indices), members, facts)

    @classmethod
    def join(cls, parts: Iterable[Self]) -> Self:
        parts = list(parts)

        def joined(field: int) -> tuple[Any, ...]:
            if not any(part[field] for part in parts):
                return ()
            return tuple(each for part in parts for each in part[field] or [None] * len(part.points))  # pyright: ignore

        points = np.concatenate([part.points for part in parts])
        headings = np.concatenate([part.headings for part in parts])
        return cls(points, headings, joined(2), joined(3))


def bare(points: Floats) -> Context:
    """Places that nothing stands on."""
    return Context(points, _no_headings(len(points)))


@functools.lru_cache(maxsize=16)
def _no_headings(count: int) -> Floats:
    headings = np.full(count, math.nan)
    headings.flags.writeable = False
    return headings


def as_group(value: Any, what: str) -> list[Any]:
    """None, one place or several, as a list."""
    if value is None:
        return []
    if hasattr(value, "position"):
        return [value] if getattr(value, "alive", True) else []
    try:
        group = list(value.values() if isinstance(value, Mapping) else value)
    except TypeError:
        group = None
    if group is None or isinstance(value, str):
        raise OutwitError(f"{what} must be a point, something with a position, or a group, not {value!r:.80}.")
    is_point = group and not hasattr(group[0], "position") and not hasattr(group[0], "__len__")
    # A despawned entity stays in users' lists, but is no longer anywhere.
    return [value] if is_point else [each for each in group if getattr(each, "alive", True)]


def _facts(member: Any) -> Facts | None:
    if member is None:
        return None
    return Facts(frozenset(getattr(member, "tags", ())), dict(getattr(member, "properties", {})))


@dataclass(frozen=True, eq=False)
class Given:
    """A context that was written into the query itself."""

    value: Any

    def __str__(self) -> str:
        return f"{getattr(self.value, 'name', self.value)!s:.40}"


class Subquery:
    """The base of `Query`, as far as its parts need to know: as a context, it stands for its picks."""
