"""What a game sees: the world and its agents. Both are thin fronts, and the work is done in `systems/`."""

import math
import operator
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from types import MappingProxyType
from typing import Any, Literal, NoReturn, Self

import numpy as np

from ..common.axes import upright
from ..common.checks import Floats, Point, as_position, finite, number, one_of, positive, whole
from ..common.errors import OutwitError, listing
from ..common.files import FilePath
from ..eqs import Context, Level, Navigator, Query, Result, Sight, Walker
from ..eqs.running.evaluation import Run
from ..eqs.space.routes import plain_walker
from .core.board import Board
from .core.bodies import STANCE, Z
from .core.clock import TOLERANCE
from .core.entity import Actor, Entity, Footing, body_of, stance_of
from .core.system import System
from .core.tags import as_tags
from .state import forking, loading, saving
from .systems import handling
from .systems.crossings import Crossing
from .systems.crowd.columns import SPEED, VX, VY
from .systems.engine import Engine
from .systems.orders import Order
from .systems.perception import Perception
from .systems.queue import QUERY_BUDGET, ROUTE_BUDGET
from .systems.senses import DEFAULT_SENSES, Event, Memory, Senses
from .systems.thinking import NodeError
from .trees.factories import name_of
from .trees.tree import Factory

_MOST_THREADS = 64


class Agent(Actor):
    """An entity that thinks. Make one with `World.spawn`."""

    world: "World"

    def __init__(
        self, world: "World", id: int, name: str, team: str | None, tags: frozenset[str], footing: Footing | None = None
    ) -> None:
        super().__init__(world, id, name, team, tags, footing)
        self._engine = engine_of(world)
        self._perception = self._engine.sensing.admit(self)

    @property
    def speed(self) -> float:
        """Units per second, for moves that do not name their own."""
        return self._row.flat[self._row.at + SPEED]

    @speed.setter
    def speed(self, value: float) -> None:
        self._row.flat[self._row.at + SPEED] = finite(value, "speed", 0)

    @property
    def desired_velocity(self) -> Point:
        """Where the agent is heading, in units per second. A host with its own physics applies this.

        On a mesh it has three numbers, and follows the slope.
        """
        body, engine = self._row, self._engine
        flat, at = body.flat, body.at
        velocity = (0.0, 0.0) if engine.is_held else (flat[at + VX], flat[at + VY])
        if body.axes == 2 or not engine.roster.space.headroom:
            return velocity
        return upright((*velocity, 0.0 if engine.is_held else engine.movement.treading.climb_rate(self)), body.up)

    @property
    def order(self) -> Order | None:
        """The move that is under way."""
        return self._engine.movement.order_of(self)

    def move_to(
        self, goal: Any, within: float = 0.0, speed: float | None = None, turn: bool = True, partial: bool = False
    ) -> Order:
        """Set off along the cheapest path, in place of any move under way. With no path, nothing changes.

        The path is found at once. The movement nodes wait for their turn in the work queue first.

        Args:
            within: How far from the goal to stop.
            turn: Whether to face the direction of travel.
            partial: If there is no path, go as near as possible. The order's `complete` is then false.
        """
        return self._engine.movement.start(
            self, as_position(goal, "A goal", self._row.axes), within, speed, turn, partial
        )

    @property
    def senses(self) -> Senses:
        return self._perception.senses

    @senses.setter
    def senses(self, senses: Senses) -> None:
        self._engine.sensing.equip(self._perception, senses)

    def can_see(self, target: Any) -> bool:
        """Whether a point or entity is in view right now, however aware of it the agent is."""
        point = self._engine.roster.position(target)
        return self._perception.has_in_view(target) if isinstance(target, Entity) else self._perception.in_view(point)

    @property
    def visible(self) -> list[Entity]:
        """Those that the agent noticed on its last look around, nearest first."""
        return self._perception.noticed()

    @property
    def memories(self) -> list[Memory]:
        """Where the agent last sensed each entity that it still remembers, freshest first."""
        return self._perception.recall_all(self._engine.roster.clock.time)

    def last_known(self, entity: Entity) -> Memory | None:
        return self._perception.recall(entity, self._engine.roster.clock.time)

    def awareness(self, target: Entity) -> float:
        """How sure the agent is of a target, from 0 to 1."""
        return self._perception.awareness_of(target)

    def stage(self, target: Entity | None = None) -> str:
        """The name of its stage of awareness of a target; by default, the highest for anyone."""
        return self._perception.stage_of(target)

    def look_for(self, entity: Entity) -> bool:
        """Whether it sees an entity and has had time to react. As with `Sees`, that counts as a sighting."""
        return self._perception.look_at(entity)

    def take_events(self, kind: str) -> list[Event]:
        """The events of a kind that have reached the agent, oldest first. Each is handed out once."""
        return self._perception.take(kind, self._engine.roster.clock.time)


class World:
    """Your game calls `step` once a frame. The same seed, inputs and steps give the same game.

    Args:
        query_budget: The work that all queries, flights and rankings together may do in one step, or `math.inf`.
        on_error: What an exception in a node does: "raise" from `step`, or "disable" that agent.
        route_budget: How many paths may be found for moves in one step. By default 24, or with an infinite
            `query_budget`, any number.
        sight, navigator: Your own, in place of any level's.
        batch_queries: Answer a step's queries together at its end, which is quicker for a crowd. Each then reaches
            its tree at the next tick.
        threads: How many share the batches of queries. The game is the same with any number.
    """

    def __init__(
        self,
        level: Level | None = None,
        seed: int = 0,
        *,
        query_budget: float = QUERY_BUDGET,
        on_error: Literal["raise", "disable"] = "raise",
        route_budget: float | None = None,
        sight: Sight | None = None,
        navigator: Navigator | None = None,
        batch_queries: bool = False,
        threads: int = 1,
    ) -> None:
        query_budget = number(query_budget, "query_budget", 1)
        if route_budget is None:
            route_budget = math.inf if query_budget == math.inf else ROUTE_BUDGET
        self._engine = Engine(self, Agent, whole(seed, "seed"), query_budget, number(route_budget, "route_budget", 1))
        self._roster, self._clock = self._engine.roster, self._engine.roster.clock
        self.board = self._roster.board
        self.on_error, self.threads, self._engine.queue.gathers_queries = on_error, threads, bool(batch_queries)
        self.load_notes: list[str] = []
        """After `load`, each way in which this game differs from the saved one."""
        self._engine.set_space(level, sight, navigator)

    @property
    def time(self) -> float:
        """Game seconds."""
        return self._clock.time

    @time.setter
    def time(self, time: float) -> None:
        self._clock.time = time

    @property
    def steps(self) -> int:
        return self._clock.steps

    @steps.setter
    def steps(self, steps: int) -> None:
        self._clock.steps = steps

    def has_reached(self, time: float) -> bool:
        """Whether it is `time` or later. Sixty steps of 1/60 s reach one second, though their sum is a hair less."""
        return self._clock.time + TOLERANCE >= time

    @property
    def rng(self) -> np.random.Generator:
        return self._roster.rng

    @rng.setter
    def rng(self, rng: np.random.Generator) -> None:
        self._roster.rng = rng

    @property
    def on_error(self) -> str:
        return self._engine.thinking.on_error

    @on_error.setter
    def on_error(self, policy: str) -> None:
        self._engine.thinking.on_error = one_of(policy, "on_error", ("raise", "disable"))

    @property
    def threads(self) -> int:
        """It suits a machine and not a game, so a fork or a loaded world starts with 1."""
        return self._engine.queue.threads

    @threads.setter
    def threads(self, count: int) -> None:
        self._engine.queue.threads = whole(number(count, "threads", 1, _MOST_THREADS), "threads")

    @property
    def errors(self) -> list[NodeError]:
        """Why each disabled agent was disabled."""
        return self._engine.thinking.errors

    @errors.setter
    def errors(self, errors: list[NodeError]) -> None:
        self._engine.thinking.errors = errors

    @property
    def level(self) -> Level | None:
        """Assign another, such as `level.with_obstacle(...)`, and agents replan."""
        return self._roster.space.level

    @level.setter
    def level(self, level: Level | None) -> None:
        self._engine.set_space(level, self._roster.own_sight, self._roster.own_navigator)

    @property
    def sight(self) -> Sight | None:
        """Your own, or else the level's."""
        return self._roster.space.sight if self._roster.own_sight is None else self._roster.own_sight

    @sight.setter
    def sight(self, sight: Sight | None) -> None:
        self._engine.set_space(self.level, sight, self._roster.own_navigator)

    @property
    def navigator(self) -> Navigator | None:
        """Your own, or else the level's. Assign yours again when its answers have changed, and agents replan."""
        return self._roster.space.navigator if self._roster.own_navigator is None else self._roster.own_navigator

    @navigator.setter
    def navigator(self, navigator: Navigator | None) -> None:
        self._engine.set_space(self.level, self._roster.own_sight, navigator)

    @property
    def agents(self) -> tuple[Agent, ...]:
        """In the order that they were spawned."""
        return self._roster.actors

    @property
    def entities(self) -> Mapping[int, Entity]:
        """Agents and other entities, by id."""
        return MappingProxyType(self._roster.entities)

    @property
    def systems(self) -> Mapping[str, System]:
        """By name, in the order that they run."""
        return MappingProxyType(self._engine.systems)

    @property
    def is_fork(self) -> bool:
        return self._engine.movement.stand_in is not None

    def tagged(self, tag: str) -> list[Entity]:
        return self._roster.tags.find(tag)

    def team_board(self, team: str) -> Board:
        return self._roster.team_board(team)

    def positions_of(self, entities: Sequence[Entity]) -> Floats:
        """As the rows of an array. For many, it is several times faster than reading each."""
        return self._roster.positions_of(entities)

    def walker_of(self, entity: Entity) -> Walker:
        """An entity as the navigator knows it."""
        return self._roster.walker_of(entity)

    def set_walker(
        self, entity: Entity, costs: Mapping[str, float] | None = None, keys: Iterable[str] | None = None
    ) -> None:
        """Replace an entity's own costs or its keys, or both. An agent replans."""
        self._check_own(entity)
        now, roster = self.walker_of(entity), self._roster
        walker = roster.space.walker(0.0, costs, now.keys if keys is None else keys)
        if entity.alive:
            roster.walkers[entity.id] = Walker(0.0, now.costs if costs is None else walker.costs, walker.keys)
            if isinstance(entity, Agent):
                self._engine.movement.walker_changed(entity)

    def stance_of(self, entity: Entity) -> float | None:
        return stance_of(entity) or None

    def set_stance(self, entity: Entity, height: float | None) -> None:
        """How high an entity reaches above the ground. Low cover that is higher hides it, and blinds it.

        With None, as at first, it stands above all low cover.
        """
        self._check_own(entity)
        body = body_of(entity)
        body.flat[body.at + STANCE] = 0.0 if height is None else positive(height, "The height of a stance")

    def set_handling(self, agent: Agent, **settings: float | None) -> None:
        """Change some of these. None restores a default.

        Args:
            mass: Nothing under half as heavy can push it, and with `math.inf` nothing at all. By default, by radius.
            priority: Others make way for one with a higher priority. By default 0.
            acceleration: In units per second per second. By default it changes velocity at once.
            braking: The same for slowing down. By default, its acceleration.
            turn_rate: How fast its heading swings, in radians per second. By default, at once.
        """
        self._check_own(agent)
        handling.change(body_of(agent), settings)

    def crossing_of(self, entity: Entity) -> Crossing | None:
        """The link that an agent is on, or the door that it is opening."""
        return self._engine.movement.crossings.of.get(entity.id)

    def on_link(self, label: str, callback: Callable[[Crossing], object] | None) -> None:
        """Take agents across the links or doors with this name or kind yourself; with None, no longer.

        The callback gets each `Crossing` once, and the agent waits until you call its `finish` or `fail`. Forks
        and saves leave the callback out. Set it again after a load, and it gets those that are under way.
        """
        if not (isinstance(label, str) and (callback is None or callable(callback))):
            raise OutwitError(f'on_link takes a name or kind, such as "ladder", and a function, not {label!r:.80}.')
        callbacks = self._engine.movement.crossings.callbacks
        if callback is None:
            callbacks.pop(label, None)
        else:
            callbacks[label] = callback

    def freeze_query(self, query: Query, asker: Entity) -> Callable[[Context | None], Result]:
        """Take what a query looks at from an entity's boards, as it is now.

        The function that it returns answers at once, as often as you like. Give it None, or candidates to measure
        in place of the generator's.
        """
        question = self._engine.queue.question(query, asker, asker.board)
        return lambda candidates: Run(question, candidates=candidates).finish()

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
        entity = self._enter(Entity, name or "entity", at, heading, radius, team, tags, board)
        self._engine.movement.admit_thing(entity)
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
        costs: Mapping[str, float] | None = None,
        keys: Iterable[str] = (),
        mass: float | None = None,
        acceleration: float | None = None,
        turn_rate: float | None = None,
        braking: float | None = None,
        priority: float = 0.0,
    ) -> Agent:
        """Add an agent with a tree of its own.

        Args:
            tree_factory: Builds the same tree from new nodes each time that it is called.
            name: Also becomes a key of the world's board.
            board: Its first board values.
            senses: By default it sees all round, to any distance, but only what its `Sees` nodes name.
            think_rate: Ticks per second. By default it ticks on every step.
            moved_by: With "host", your game moves it, by its `desired_velocity`.
            costs: Its own cost for areas and links, by name or kind. `inf` forbids one, or a door.
            keys: Those that it holds for locked doors.
            mass, acceleration, turn_rate, braking, priority: See `set_handling`.
        """
        roster, navigator = self._roster, self._roster.space.navigator
        at, own = roster.position(at, "A spawn point"), roster.space.walker(0.0, costs, keys) if costs or keys else None
        walker = plain_walker(max(finite(radius, "radius", 0), roster.space.least_radius))
        if navigator is not None and navigator.up:
            at = _settled(navigator, at, walker)
        elif navigator is not None and at[2:] and at[2] not in navigator.floors:
            raise OutwitError(
                f"The spawn point {at} is on no floor. Give one of the heights {listing(navigator.floors)}."
            )
        if navigator is not None and not navigator.is_open(at, walker):
            raise OutwitError(
                f"The spawn point {at} is inside a wall or outside the level. Try level.nearest_open(point)."
            )
        is_moved_by_host = one_of(moved_by, "moved_by", ("world", "host")) == "host"
        period = 0.0 if think_rate is None else 1 / positive(think_rate, "think_rate")
        agent = self._enter(Agent, name or name_of(tree_factory), at, heading, radius, team, tags, board)
        try:
            agent.speed, agent.senses = speed, senses
            if (mass, acceleration, turn_rate, braking, priority) != (None, None, None, None, 0):
                limits = {"acceleration": acceleration, "turn_rate": turn_rate, "braking": braking}
                self.set_handling(agent, mass=mass, priority=priority, **limits)
            if own:
                roster.walkers[agent.id] = own
            self._engine.admit(agent, tree_factory, period, is_moved_by_host)
        except BaseException:
            self._engine.despawn(agent)
            raise
        if name:
            self.board[name] = agent
        return agent

    def despawn(self, entity: Entity) -> None:
        """Remove an agent or entity, at any time. If it had a name, that key of the world's board becomes None."""
        self._check_own(entity)
        self._engine.despawn(entity)

    def replace_tree(self, agent: Agent, factory: Factory) -> None:
        """Give an agent another tree. It keeps its board, its senses and its place.

        The old tree is stopped and shut down, and its move, queries and claims end. During a step, that happens
        when the step is over. If the factory fails, the agent keeps the old tree.
        """
        self._check_own(agent)
        if not (isinstance(agent, Agent) and agent.alive):
            raise OutwitError(f"{agent!r} is not a living agent, so it has no tree to replace. Spawn one.")
        self._engine.replace_tree(agent, factory)

    def step(self, dt: float) -> None:
        """Let `dt` game seconds pass. Each tree is ticked at most once, however long that is."""
        (self._engine.driver or self._engine.step)(finite(dt, "dt", 0))

    def noise(
        self, at: Any, radius: float, source: Entity | None = None, data: Any = None, muffled: bool = False
    ) -> None:
        """A sound that carries `radius` far, through walls and floors too.

        A `muffled` one has to travel round them, and is heard as coming from the last corner or door on its way.
        """
        event = Event("noise", self.time, self._roster.position(at), source, data)
        self._engine.events.sound(event, finite(radius, "A noise's radius", 0), muffled)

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
        self._engine.events.send(Event(kind, self.time, self._roster.position(at), source, data), agents)

    def add_system(self, system: System, before: str | None = None) -> None:
        """Run a system of your own on each step, last or before a named one."""
        self._engine.add_system(system, before)

    def remove_system(self, name: str) -> None:
        """Stop running a system that you added."""
        self._engine.remove_system(name)

    def fork(self, seed: int | None = None, query_budget: float | None = None) -> Self:
        """An independent copy, in mid-action, that shares the level and models. With a `seed` it has other luck.

        It moves the host's agents itself, unless a system that it carries does. Use it in a `with` block, or `close`
        it, and the next fork reuses its trees. With a `query_budget` it has that one, so that its steps can be cheaper.
        """
        if self._engine.is_closed:
            raise OutwitError("This world is closed, so it cannot be forked.")
        luck = None if seed is None else np.random.default_rng(whole(seed, "seed")).bit_generator.state
        budget = None if query_budget is None else number(query_budget, "query_budget", 1)
        fork = forking.fork(self._engine, _empty_like).world
        if budget:
            engine_of(fork).queue.start_budget(budget)
        if luck:
            fork.rng.bit_generator.state = luck
        return fork

    def close(self) -> None:
        """Shut its nodes down and free it now, without waiting for the garbage collector. It cannot be used again."""
        self._engine.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def save(self, path: FilePath, trees: Mapping[str, Factory] | None = None) -> Path:
        """Write everything that later steps depend on. `trees` names factories, such as lambdas, that need it."""
        return saving.save(self._engine, path, trees or {})

    @classmethod
    def load(
        cls,
        path: FilePath,
        level: Level | None,
        trees: Iterable[Callable[..., Any]] | Mapping[str, Callable[..., Any]],
        systems: Iterable[System] = (),
        types: Iterable[type] = (),
        *,
        strict: bool = False,
        sight: Sight | None = None,
        navigator: Navigator | None = None,
    ) -> Self:
        """Go on from a saved game. The file holds no code, so you supply it.

        If that code has changed, what still fits goes on and the rest starts afresh. A warning and `load_notes`
        say which.

        Args:
            trees: The agents' factories, and the `visibility` functions of their senses.
            systems: New instances of your own systems.
            types: Your dataclasses and named tuples that boards or nodes held.
            strict: Refuse a save that would not go on exactly.
        """
        world = cls(level)
        engine_of(world).set_space(level, sight, navigator)
        world.load_notes = loading.load(engine_of(world), path, trees, systems, types, strict)
        if world.load_notes:
            warnings.warn(f"{path} does not go on exactly. {' '.join(world.load_notes)}", stacklevel=2)
        return world

    def __reduce__(self) -> NoReturn:
        raise OutwitError(
            "A world holds code, so it cannot be deep-copied or pickled. Use world.fork() or world.save()."
        )

    def _check_own(self, entity: Entity) -> None:
        if getattr(entity, "world", None) is not self:
            raise OutwitError(f"{entity!r} is not of this world. In a fork, find it with fork.entities[entity.id].")

    def _enter(
        self, kind: Any, name: str, at: Any, heading: float, radius: float, team: Any, tags: Any, board: Any
    ) -> Any:
        roster = self._roster
        x, y, *height = upright(roster.position(at), roster.space.up)
        place = (x, y, finite(heading, "heading"), finite(radius, "radius", 0), *(height or [0.0]))
        entity = roster.enter(kind, self, roster.next_id, name, team, as_tags(tags))
        roster.next_id += 1
        roster.bodies.rows[-1, : Z + 1] = place
        try:
            for key, value in dict(board or ()).items():
                entity.board[key] = value
        except BaseException:
            self._engine.despawn(entity)
            raise
        return entity


def _settled(navigator: Navigator, at: Point, walker: Walker) -> Point:
    place = navigator.settle(np.array([at]), walker)[0]
    if np.isnan(place).any():
        raise OutwitError(
            f"The spawn point {at} is not on walkable ground, or just above it. Its {'xyz'[navigator.up or 2]} is "
            "taken for the height. Try level.nearest_open(point)."
        )
    return tuple(place.tolist())


def _empty_like(engine: Engine) -> Engine:
    return engine_of(type(engine.world)())


engine_of: Callable[[World], Engine] = operator.attrgetter("_engine")
"""For the built-in nodes and the recorder."""
perception_of: Callable[[Agent], Perception] = operator.attrgetter("_perception")
