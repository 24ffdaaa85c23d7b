"""The world: a clock, the entities, and the systems that run on each step."""

import math
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from types import MappingProxyType
from typing import Any, Literal, Self

import numpy as np

from ..common.checks import as_point, finite, number, one_of, positive, whole
from ..common.errors import OutwitError, unknown
from ..common.files import FilePath
from ..eqs import Level
from ..eqs.level.kernels.sight import line_is_clear
from . import bodies
from .board import Board
from .clock import TOLERANCE
from .entity import Agent, Entity
from .perception import DEFAULT_SENSES, Event, Senses
from .state import forking, saving
from .systems.base import System
from .systems.events import Events
from .systems.movement import Movement
from .systems.querying import DEFAULT_BUDGET, Querying
from .systems.sensing import Sensing
from .systems.thinking import NodeError, Thinking, report
from .trees.factories import name_of
from .trees.running import INVALID
from .trees.tree import Factory, Tree

_GOLDEN = (math.sqrt(5) - 1) / 2


class World:
    """Your game calls `step` once a frame. The same seed, inputs and steps give the same game.

    Args:
        query_budget: The work that all queries together may do in one step, or `math.inf`.
        on_error: What an exception in a node does: "raise" from `step`, or "disable" that agent.
    """

    def __init__(
        self,
        level: Level | None = None,
        seed: int = 0,
        *,
        query_budget: float = DEFAULT_BUDGET,
        on_error: Literal["raise", "disable"] = "raise",
    ) -> None:
        self.time = 0.0
        """Game seconds."""
        self.steps = 0
        self.rng = np.random.default_rng(whole(seed, "seed"))
        self.board = Board()
        self.on_error = one_of(on_error, "on_error", ("raise", "disable"))
        self.errors: list[NodeError] = []
        """Why each disabled agent was disabled."""
        self._events, self._sensing, self._querying, self._movement = (
            Events(),
            Sensing(),
            Querying(),
            Movement(),
        )
        self._systems: list[System] = [
            self._events,
            self._sensing,
            Thinking(),
            self._querying,
            self._movement,
        ]
        self._querying.budget = number(query_budget, "query_budget", 1)
        self._bodies = bodies.Bodies()
        self._entities: dict[int, Entity] = {}
        self._agents: tuple[Agent, ...] | None = ()
        self._teams: dict[str, Board] = {}
        self._tagged: dict[str, dict[Entity, None]] = {}
        self._next_id = 0
        self._leaving: list[Entity] | None = None
        """Despawned during this step; None between steps."""
        self._pool: forking.Pool = {}
        self._is_closed = False
        self.level = level

    @property
    def level(self) -> Level | None:
        """Assign another, such as `level.with_obstacle(...)`, and agents replan."""
        return self._level

    @level.setter
    def level(self, level: Level | None) -> None:
        if level is not None and not isinstance(level, Level):
            raise OutwitError(f"A level must be an eqs.Level, such as eqs.Level.load(path), not {level!r:.80}.")
        self._level = level
        self._movement.level_changed(self)

    @property
    def agents(self) -> tuple[Agent, ...]:
        """In the order that they were spawned."""
        if self._agents is None:
            self._agents = tuple([each for each in self._entities.values() if isinstance(each, Agent)])
        return self._agents

    @property
    def entities(self) -> Mapping[int, Entity]:
        """Agents and other entities, by id."""
        return MappingProxyType(self._entities)

    @property
    def is_fork(self) -> bool:
        return not self._movement.hosted

    def has_reached(self, time: float) -> bool:
        """Whether it is `time` or later. Sixty steps of 1/60 s reach one second, though their sum is a hair less."""
        return self.time + TOLERANCE >= time

    @property
    def systems(self) -> Mapping[str, System]:
        """By name, in the order that they run."""
        return {system.name: system for system in self._systems}

    def tagged(self, tag: str) -> list[Entity]:
        return list(self._tagged.get(tag, ()))

    def team_board(self, team: str) -> Board:
        if team not in self._teams:
            self._teams[team] = Board(self.board)
        return self._teams[team]

    def add(
        self,
        name: str | None = None,
        at: Any = (0, 0),
        *,
        heading: float = 0.0,
        radius: float = 0.0,
        team: str | None = None,
        tags: Iterable[str] = (),
        board: Mapping[str, Any] | None = None,
    ) -> Entity:
        """Add something that your game moves, or that stays put. A name becomes a key of the world's board."""
        entity = Entity(self, self._next_id, name or "entity", team, _as_tags(tags))
        self._place(entity, at, heading, radius, board)
        if name:
            self.board[name] = entity
        return entity

    def spawn(
        self,
        tree_factory: Factory,
        at: Any = (0, 0),
        *,
        name: str | None = None,
        heading: float = 0.0,
        speed: float = 1.0,
        radius: float = 0.0,
        team: str | None = None,
        tags: Iterable[str] = (),
        board: Mapping[str, Any] | None = None,
        senses: Senses = DEFAULT_SENSES,
        think_rate: float | None = None,
        moved_by: Literal["world", "host"] = "world",
    ) -> Agent:
        """Add an agent with a tree of its own.

        Args:
            tree_factory: Builds the same tree from new nodes each time that it is called.
            name: Also becomes a key of the world's board.
            board: Its first board values.
            senses: By default it sees all round, to any distance, but only what its `Sees` nodes name.
            think_rate: Ticks per second. By default it ticks on every step.
            moved_by: With "host", your game moves it, by its `desired_velocity`.
        """
        at, level = as_point(getattr(at, "position", at), "A spawn point"), self._level
        if level is not None and not all(line_is_clear(w.edges, *at, *at) for w in level._layers(level._solid)):
            raise OutwitError(
                f"The spawn point {at} is inside a wall or outside the level. Try level.nearest_open(point)."
            )
        driver = bodies.HOST if one_of(moved_by, "moved_by", ("world", "host")) == "host" else bodies.WORLD
        agent = Agent(self, self._next_id, name or name_of(tree_factory), team, _as_tags(tags))
        if think_rate is not None:
            agent._period = 1 / positive(think_rate, "think_rate")
        self._place(agent, at, heading, radius, board)
        try:
            agent._bodies.flat[agent._at + bodies.DRIVER] = driver
            # Multiples of the golden ratio stay evenly spread however many there are.
            agent._bodies.flat[agent._at + bodies.DUE] = self.time + agent._period * (agent.id * _GOLDEN % 1)
            agent.speed, agent.senses = speed, senses
            agent._tree = Tree(tree_factory, agent)
            agent.root = agent._tree.root
            agent._tree.set_up()
            self._movement.admit(agent)
        except BaseException:
            self._remove(agent)
            self._release(agent)
            raise
        if name:
            self.board[name] = agent
        return agent

    def despawn(self, entity: Entity) -> None:
        """Remove an agent or entity, at any time. If it had a name, that key of the world's board becomes None."""
        self._check_own(entity)
        if entity.alive:
            self._remove(entity)
            if self._leaving is None:
                self._retire(entity)
            else:
                self._leaving.append(entity)

    def step(self, dt: float) -> None:
        """Let `dt` game seconds pass. Each tree is ticked at most once, however long that is."""
        dt = finite(dt, "dt", 0)
        if self._leaving is not None or self._is_closed:
            raise OutwitError("This world is closed." if self._is_closed else "A step cannot start inside another.")
        self.time += dt
        self.steps += 1
        leaving = self._leaving = []
        try:
            for system in self._systems:
                system.step(self, dt)
        finally:
            self._leaving = None
            for entity in leaving:
                self._retire(entity)

    def noise(self, at: Any, radius: float, source: Entity | None = None, data: Any = None) -> None:
        """A sound that carries `radius` far, through walls too."""
        event = Event("noise", self.time, as_point(getattr(at, "position", at)), source, data)
        self._events.sound(self, event, finite(radius, "A noise's radius", 0))

    def damage(self, target: Entity, amount: float, source: Entity | None = None) -> None:
        """Tell an agent that it was hurt, and from where. Health is your game's to keep."""
        self.notify([target], "damage", (source or target).position, source, amount)

    def notify(
        self, agents: Iterable[Entity], kind: str, at: Any, source: Entity | None = None, data: Any = None
    ) -> None:
        """Send an event of any kind. Each agent gets it after its own reaction time."""
        agents = list(agents)
        for agent in agents:
            self._check_own(agent)
        self._events.send(Event(kind, self.time, as_point(getattr(at, "position", at)), source, data), agents)

    def add_system(self, system: System, before: str | None = None) -> None:
        """Run a system of your own on each step, last or before a named one."""
        names = list(self.systems)
        if system.name in names:
            raise OutwitError(f'The world already has a system called "{system.name}". Give this one another name.')
        if before is not None and before not in names:
            raise unknown("The world", "system", before, names)
        place = names.index(before) if before else len(names)
        self._systems = [*self._systems[:place], system, *self._systems[place:]]

    def remove_system(self, name: str) -> None:
        """Stop running a system that you added."""
        if name not in self.systems:
            raise unknown("The world", "system", name, self.systems)
        if isinstance(self.systems[name], Events | Sensing | Thinking | Querying | Movement):
            raise OutwitError(f'The system "{name}" is part of the world, and cannot be removed.')
        self._systems = [each for each in self._systems if each.name != name]

    def fork(self) -> Self:
        """An independent copy, in mid-action, that shares the level and models and moves all agents itself.

        Use it in a `with` block, or `close` it, and the next fork reuses its trees.
        """
        return forking.fork(self)

    def close(self) -> None:
        """Free the world now, without waiting for the garbage collector. It cannot be used afterwards."""
        forking.close(self)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def save(self, path: FilePath, trees: Mapping[str, Factory] | None = None) -> Path:
        """Write everything that later steps depend on. `trees` names factories, such as lambdas, that need it."""
        return saving.save(self, path, trees or {})

    @classmethod
    def load(
        cls,
        path: FilePath,
        level: Level | None,
        trees: Iterable[Callable[..., Any]] | Mapping[str, Callable[..., Any]],
        systems: Iterable[System] = (),
        types: Iterable[type] = (),
    ) -> Self:
        """Go on from a saved game. The file holds no code, so you supply it.

        Args:
            trees: The agents' factories.
            systems: New instances of your own systems.
            types: Your dataclasses and named tuples that boards or nodes held.
        """
        return saving.load(cls(level), path, trees, systems, types)

    def _check_own(self, entity: Entity) -> None:
        if getattr(entity, "world", None) is not self:
            raise OutwitError(f"{entity!r} is not of this world. In a fork, find it with fork.entities[entity.id].")

    def _own(self, value: Any) -> Any:
        """This world's counterpart, if the value is an entity that a tree's code brought along from another."""
        return self._entities.get(value.id) if isinstance(value, Entity) and value.world is not self else value

    def _place(self, entity: Entity, at: Any, heading: float, radius: float, values: Mapping[str, Any] | None) -> None:
        row = (
            *as_point(getattr(at, "position", at)),
            finite(heading, "heading"),
            finite(radius, "radius", 0),
        )
        entity.board.update(values or {})
        self._next_id += 1
        self._enter(entity)
        team = bodies.NO_TEAM if entity.team is None else list(self._teams).index(entity.team)
        self._bodies.rows[-1, : bodies.TEAM + 1] = (*row, team)

    def _enter(self, entity: Entity) -> None:
        self._entities[entity.id], self._agents = entity, None
        self._bodies.attach(entity)
        for tag in entity._tags:
            self._tagged.setdefault(tag, {})[entity] = None

    def _retag(self, entity: Entity, tags: Iterable[str]) -> None:
        old, entity._tags = entity._tags, _as_tags(tags)
        if entity.alive:
            self._untag(entity, old - entity._tags)
            for tag in entity._tags - old:
                # In the order of ids, which a fork can rebuild.
                self._tagged[tag] = dict.fromkeys(sorted([*self._tagged.get(tag, ()), entity], key=lambda e: e.id))

    def _untag(self, entity: Entity, tags: Iterable[str]) -> None:
        for tag in tags:
            del self._tagged[tag][entity]
            if not self._tagged[tag]:
                del self._tagged[tag]

    def _remove(self, entity: Entity) -> None:
        entity.alive = False
        if isinstance(entity, Agent):
            entity.enabled, self._agents = False, None
        del self._entities[entity.id]
        self._bodies.detach(entity)
        self._untag(entity, entity._tags)
        if self.board.get(entity.name) is entity:
            self.board[entity.name] = None

    def _retire(self, entity: Entity) -> None:
        """The part of a despawn that has to wait while the agent's own tree may still be ticking."""
        try:
            if isinstance(entity, Agent) and entity.root.status is not INVALID:
                entity.root._bt_halt(INVALID)  # pyright: ignore[reportAttributeAccessIssue]
        except Exception as error:
            report(entity, error)  # pyright: ignore[reportArgumentType]
        finally:
            self._release(entity)

    def _release(self, entity: Entity) -> None:
        """End an entity's moves, queries and claims, and, if it is gone, whatever else refers to it."""
        if entity.alive:
            self._movement.forget(entity)
            self._querying.forget(entity)
            return
        for system in self._systems:
            if forget := getattr(system, "forget", None):
                forget(entity)
        entity.board._stop_observing()
        if tree := getattr(entity, "_tree", None):
            tree.release()


def _as_tags(tags: Iterable[str]) -> frozenset[str]:
    return frozenset([tags] if isinstance(tags, str) else tags)
