"""Things in a world: entities, and agents, which are entities with a tree."""

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from py_trees.behaviour import Behaviour

from ..common.checks import Point, as_point, finite
from .board import Board
from .bodies import ADRIFT, HEADING, RADIUS, SPEED, VX, VY, Bodies, Y
from .perception import Event, Memory, Perception, Senses

if TYPE_CHECKING:
    from ..eqs import Explainable, Result
    from .systems.movement import Order
    from .trees.tree import Tree
    from .world import World

_OWN_ATTRIBUTES = frozenset(
    {"world", "id", "name", "board", "alive", "_team", "_tags", "_bodies", "_at"}
    | {"root", "visitors", "results", "decisions", "enabled", "order", "_tree", "_period", "_perception"}
)


class Entity:
    """Anything with a place: the player, a chest. Make one with `World.add`."""

    _bodies: Bodies
    _at: int

    def __init__(self, world: "World", id: int, name: str, team: str | None, tags: frozenset[str]) -> None:
        self.world = world
        self.id = id
        """Never reused, and the same in a fork or a loaded game."""
        self.name = name
        self._team, self._tags = team, tags
        self.board = Board(world.board if team is None else world.team_board(team))
        self.alive = True
        """False once despawned."""

    @property
    def position(self) -> Point:
        flat, at = self._bodies.flat, self._at
        return flat[at], flat[at + Y]

    @position.setter
    def position(self, value: Any) -> None:
        flat, at = self._bodies.flat, self._at
        flat[at], flat[at + Y] = as_point(value, f"The position of {self.name}")
        flat[at + ADRIFT] = flat[at + ADRIFT] or 1

    @property
    def heading(self) -> float:
        """Radians from +x toward +y."""
        return self._bodies.flat[self._at + HEADING]

    @heading.setter
    def heading(self, value: float) -> None:
        self._bodies.flat[self._at + HEADING] = finite(value, "A heading")

    @property
    def radius(self) -> float:
        return self._bodies.flat[self._at + RADIUS]

    @property
    def team(self) -> str | None:
        return self._team

    @property
    def tags(self) -> frozenset[str]:
        return self._tags

    @tags.setter
    def tags(self, tags: Any) -> None:
        self.world._retag(self, tags)

    @property
    def properties(self) -> Mapping[str, Any]:
        """The entity's own board keys, as `eqs.Property` reads them."""
        return dict(self.board.items())

    def distance_to(self, other: Any) -> float:
        """To a point, or to anything with a position."""
        return math.dist(self.position, getattr(other, "position", other))

    def _added_attributes(self) -> dict[str, Any]:
        """Those that the host has set, such as `player.health`."""
        return {name: vars(self)[name] for name in sorted(vars(self).keys() - _OWN_ATTRIBUTES)}

    def __hash__(self) -> int:
        # The default, the address, would order a set of entities differently in each run.
        return self.id

    def __repr__(self) -> str:
        return f"{self.name}#{self.id}"

    def __deepcopy__(self, memo: dict[Any, Any]) -> "Entity":
        """A copy of your data still means the same entity. Only a fork, which leaves a hook, has other ones."""
        return memo[Entity](self) if Entity in memo else self


class Agent(Entity):
    """An entity that thinks. Make one with `World.spawn`."""

    root: Behaviour
    _tree: "Tree"

    def __init__(self, world: "World", id: int, name: str, team: str | None, tags: frozenset[str]) -> None:
        super().__init__(world, id, name, team, tags)
        self.visitors: list[Any] = []
        """py_trees visitors to run on each tick. With any, the tree takes py_trees' own, slower path."""
        self.results: dict[str, Result] = {}
        """The latest answer of each `RunQuery`, by the key that it writes. Forks and saves leave it out."""
        self.decisions: dict[str, Explainable] = {}
        """The latest choice of each plan, by its name. Forks and saves leave it out."""
        self.enabled = True
        """Whether the tree is ticked."""
        self.order: Order | None = None
        """The move that is under way."""
        self._period = 0.0
        self._perception = Perception()

    @property
    def speed(self) -> float:
        """Units per second, for moves that do not name their own."""
        return self._bodies.flat[self._at + SPEED]

    @speed.setter
    def speed(self, value: float) -> None:
        self._bodies.flat[self._at + SPEED] = finite(value, "speed", 0)

    @property
    def desired_velocity(self) -> Point:
        """Where the agent is heading, in units per second. A host with its own physics applies this."""
        flat, at = self._bodies.flat, self._at
        return flat[at + VX], flat[at + VY]

    def move_to(self, goal: Any, within: float = 0.0, speed: float | None = None, turn: bool = True) -> "Order":
        """Set off along the shortest path, in place of any move under way. With no path, nothing changes.

        Args:
            within: How far from the goal to stop.
            turn: Whether to face the direction of travel.
        """
        return self.world._movement.start(self, as_point(goal, "A goal"), within, speed, turn)

    @property
    def senses(self) -> Senses:
        return self._perception.senses

    @senses.setter
    def senses(self, senses: Senses) -> None:
        self.world._sensing.equip(self, senses)

    def can_see(self, target: Any) -> bool:
        """Whether a point or entity is in the sight cone with no wall between, right now."""
        return self._perception.in_view(self, as_point(getattr(target, "position", target)))

    @property
    def visible(self) -> list[Entity]:
        """Those that the agent noticed on its last look around, nearest first."""
        return [each for each in self._perception.noticed if each.alive]

    @property
    def memories(self) -> list[Memory]:
        """Where the agent last sensed each entity that it still remembers, freshest first."""
        found = (self.last_known(entity) for entity in self._perception.traces)
        return sorted(filter(None, found), key=lambda memory: memory.age)

    def last_known(self, entity: Entity) -> Memory | None:
        return self._perception.recall(entity, self.world.time)

    def take_events(self, kind: str) -> list[Event]:
        """The events of a kind that have reached the agent, oldest first. Each is handed out once."""
        return self._perception.take(kind, self.world.time)

    def _get_state(self) -> dict[str, Any]:
        state = self._tree.get_state()
        state.update(self._perception.get_state(), enabled=self.enabled, period=self._period, order=self.order)
        return state

    def _set_state(self, state: dict[str, Any]) -> None:
        self.enabled, self._period, self.order = state["enabled"], state["period"], state["order"]
        self._perception.set_state(state)
        self._tree.set_state(state)
