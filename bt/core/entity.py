"""Things in a world."""

import math
import operator
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np
from py_trees.behaviour import Behaviour

from ...common.checks import Bools, Point, as_point, as_position, finite
from ...eqs import Explainable, Result
from .board import Board
from .bodies import COLUMNS, HEADING, PLACED, RADIUS, STANCE, TURNED, Body, Y, Z, lone_body
from .tags import TagIndex, as_tags


class Footing(NamedTuple):
    """What an entity has of its world."""

    body: Body
    parent_board: Board | None = None
    tags: TagIndex | None = None
    """None for one that is no longer in the world."""


class Entity:
    """Anything with a place: the player, a chest. Make one with `World.add`."""

    # Games add attributes of their own, such as `body` or `speed`, so a new public one here would break them.
    def __init__(
        self, world: Any, id: int, name: str, team: str | None, tags: frozenset[str], footing: Footing | None = None
    ) -> None:
        self.world = world
        self.id = id
        """Never reused, and the same in a fork or a loaded game."""
        self.name = name
        self._team, self._tags = team, tags
        self._row, parent, self._tag_index = footing or Footing(lone_body([0.0] * len(COLUMNS)))
        self.board = Board(parent)
        self.alive = self._tag_index is not None
        """False once despawned."""

    @property
    def position(self) -> Point:
        body = self._row
        flat, at = body.flat, body.at
        return (flat[at], flat[at + Y]) if body.axes == 2 else (flat[at], flat[at + Y], flat[at + Z])

    @position.setter
    def position(self, value: Any) -> None:
        flat, at = self._row.flat, self._row.at
        if self._row.axes == 2:
            flat[at], flat[at + Y] = as_point(value, f"The position of {self.name}")
        else:
            flat[at], flat[at + Y], flat[at + Z] = as_position(value, f"The position of {self.name}", 3)
        flat[at + PLACED] = 1

    @property
    def heading(self) -> float:
        """Radians from +x toward +y."""
        return self._row.flat[self._row.at + HEADING]

    @heading.setter
    def heading(self, value: float) -> None:
        flat, at, heading = self._row.flat, self._row.at, finite(value, "A heading")
        # A game that merely writes back what it read, perhaps by way of degrees, has not turned it.
        if abs(math.remainder(heading - flat[at + HEADING], math.tau)) > 1e-5:
            flat[at + TURNED] = 1
        flat[at + HEADING] = heading

    @property
    def radius(self) -> float:
        return self._row.flat[self._row.at + RADIUS]

    @property
    def team(self) -> str | None:
        return self._team

    @property
    def tags(self) -> frozenset[str]:
        return self._tags

    @tags.setter
    def tags(self, tags: Any) -> None:
        old, self._tags = self._tags, as_tags(tags)
        if self.alive and self._tag_index:
            self._tag_index.change(self, old, self._tags)

    @property
    def properties(self) -> Mapping[str, Any]:
        """The entity's own board keys, as `eqs.Property` reads them."""
        return dict(self.board.items())

    def distance_to(self, other: Any) -> float:
        """To a point, or to anything with a position."""
        place = getattr(other, "position", other)
        try:
            return math.dist(self.position, place)
        except ValueError:
            return math.dist(self.position, as_position(place, "A position", self._row.axes))

    def __hash__(self) -> int:
        # The default, the address, would order a set of entities differently in each run.
        return self.id

    def __repr__(self) -> str:
        return f"{self.name}#{self.id}"

    def __deepcopy__(self, memo: dict[Any, Any]) -> "Entity":
        """A copy of your data still means the same entity. Only a fork, which leaves a hook, has other ones."""
        return memo[Entity](self) if Entity in memo else self


class Actor(Entity):
    """An agent, as far as trees and systems need to know it."""

    root: Behaviour

    def __init__(
        self, world: Any, id: int, name: str, team: str | None, tags: frozenset[str], footing: Footing | None = None
    ) -> None:
        super().__init__(world, id, name, team, tags, footing)
        self.visitors: list[Any] = []
        """py_trees visitors to run on each tick. With any, the tree takes py_trees' own, slower path."""
        self.results: dict[str, Result] = {}
        """The latest answer of each `RunQuery`, by the key that it writes. Forks and saves leave it out."""
        self.decisions: dict[str, Explainable] = {}
        """The latest choice of each plan, by its name. Forks and saves leave it out."""
        self._answers, self._overwritten = 0, {}
        self.enabled = self.alive
        """Whether the tree is ticked."""


_OWN_ATTRIBUTES = frozenset(
    {"world", "id", "name", "board", "alive", "_team", "_tags", "_row", "_tag_index"}
    | {"root", "visitors", "results", "decisions", "_answers", "_overwritten", "enabled", "_engine", "_perception"}
)


def added_attributes(entity: Entity) -> dict[str, Any]:
    """Those that the game has set, such as `player.health`."""
    attributes = vars(entity)
    return {name: attributes[name] for name in sorted(attributes.keys() - _OWN_ATTRIBUTES)}


answers_of = operator.attrgetter("_answers")
"""How many of an agent's queries have been answered."""


def note_result(agent: Actor, key: str, result: Result) -> None:
    before, agent.results[key] = agent.results.get(key), result
    agent._answers += 1
    if before is not None and not before:
        overwritten_of(agent)[key, before.name] = before


def overwritten_of(agent: Actor) -> dict[tuple[str, str], Result]:
    """By key and name, the latest empty results that others have replaced, perhaps before anyone could look."""
    return agent._overwritten


def are_enabled(agents: Iterable[Actor]) -> Bools:
    return np.array([agent.enabled for agent in agents], np.bool_)


body_of: Callable[[Entity], Body] = operator.attrgetter("_row")
"""Also once it has left the world."""


def starts_of(entities: Iterable[Entity]) -> list[int]:
    """The `at` of the bodies of those that are alive."""
    return [each._row.at for each in entities if each.alive]


def stance_of(entity: Entity) -> float:
    """0 if it stands above all low cover."""
    body = entity._row
    return body.flat[body.at + STANCE]
