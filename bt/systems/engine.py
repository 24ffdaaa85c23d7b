"""The roster and the systems of one world, the order of a step, and the coming and going of entities and trees."""

import contextlib
import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from ...common.errors import OutwitError, unknown
from ...eqs import Level, Navigator, Query, Sight
from ...eqs.level import Space
from ..core.board import stop_observing
from ..core.entity import Actor, Entity, overwritten_of
from ..core.roster import Roster
from ..core.system import System
from ..trees.tree import Factory, Tree
from .events import Events
from .movement import Movement
from .queue import WorkQueue
from .sensing import Sensing
from .stand_in import StandIn
from .steady_gc import SteadyGC
from .thinking import Thinking

_SPARE_FACTORIES = 1000


class Engine:
    """`world` is the front that a game sees, and `agent_class` that of its agents. Neither is looked into here."""

    def __init__(
        self, world: Any, agent_class: type[Actor], seed: int, query_budget: float, route_budget: float
    ) -> None:
        self.world, self.agent_class = world, agent_class
        roster = self.roster = Roster(np.random.default_rng(seed))
        self.queue = WorkQueue(roster, query_budget, route_budget)
        self.movement = Movement(roster, self.queue)
        self.thinking = Thinking(roster, self._stop_acting)
        self.sensing = Sensing(roster, self.thinking)
        self.events = Events(roster, self.sensing, self.queue)
        self.own_systems: tuple[Any, ...] = self.events, self.sensing, self.thinking, self.queue, self.movement
        self.systems: dict[str, System] = {system.name: system for system in self.own_systems}
        """In the order that they run. An edit makes a new dictionary, so that it is safe during a step."""
        self.spare_trees: dict[int, list[Tree]] = {}
        """Those of closed forks, by the id of their factory. A world and all its forks share it."""
        self.is_closed = self.is_stepping = False
        self.waiting_trees: list[Tree] = []
        """Those that will replace their agents' trees."""
        self.checks: list[Callable[[], None]] = []
        """Each raises at the next step if the game has left something undone by then."""
        self.driver: Callable[[float], None] | None = None
        """Takes the game's calls of `step`, and passes them on unless it holds the game."""
        self.is_held = False
        """Whether the driver left out the latest step."""
        self.revise: Callable[[Query], Query] | None = None
        """Gives the query to ask in place of a node's own. Forks share it."""
        self._put_off: list[Callable[[], None]] = []
        self._is_in_hooks = False

    def step(self, dt: float) -> None:
        if self.is_stepping or self.is_closed:
            raise OutwitError("This world is closed." if self.is_closed else "A step cannot start inside another.")
        while self.checks:
            self.checks.pop()()
        clock, world = self.roster.clock, self.world
        clock.time += dt
        clock.steps += 1
        self.is_stepping, self.is_held = True, False
        try:
            if self.movement.stand_in:
                self._step_fork(self.movement.stand_in, dt)
            else:
                for system in self.systems.values():
                    system.step(world, dt)
        finally:
            self.is_stepping = False
            if self._put_off:
                self._catch_up()

    def set_space(self, level: Level | None, sight: Sight | None, navigator: Navigator | None) -> None:
        """`sight` and `navigator` are the game's own."""
        roster, space = self.roster, Space.of(level, sight, navigator)
        if roster.entities and space.axes != roster.space.axes:
            raise OutwitError(
                "A world with entities cannot change between a flat level and one with floors, since their positions "
                "differ. Start with a stack, if need be of one floor."
            )
        roster.space, roster.own_sight, roster.own_navigator = space, sight, navigator
        self.movement.space_changed()

    def add_system(self, system: System, before: str | None = None) -> None:
        if not (isinstance(getattr(system, "name", None), str) and callable(getattr(system, "step", None))):
            raise OutwitError(
                f"A system is an object with a `name` and a method step(world, dt), not {system!r:.80}. For a "
                'function, pass types.SimpleNamespace(name="rules", step=function).'
            )
        names = list(self.systems)
        if self.systems.get(system.name) is system:
            raise OutwitError(
                f'The system "{system.name}" is in this world already. A belief or an influence map adds itself.'
            )
        if system.name in names:
            raise OutwitError(f'The world already has a system called "{system.name}". Give this one another name.')
        if before is not None and before not in names:
            raise unknown("The world", "system", before, names)
        names.insert(names.index(before) if before else len(names), system.name)
        self.systems = {name: self.systems.get(name, system) for name in names}

    def remove_system(self, name: str) -> None:
        if name not in self.systems:
            raise unknown("The world", "system", name, self.systems)
        if any(name == system.name for system in self.own_systems):
            raise OutwitError(f'The system "{name}" is part of the world, and cannot be removed.')
        _release(self.systems[name])
        self.systems = {key: system for key, system in self.systems.items() if key != name}

    def admit(self, agent: Actor, factory: Factory, think_period: float, is_moved_by_host: bool) -> None:
        self.movement.admit(agent, is_moved_by_host)
        self.thinking.admit(agent, think_period)
        self.thinking.install(tree := Tree(factory, agent))
        if tree.needs_setup:
            self._call_hooks(tree.set_up)
        else:
            tree.set_up()

    def replace_tree(self, agent: Actor, factory: Factory) -> None:
        self.waiting_trees.append(tree := Tree(factory, agent))
        self._between_steps(functools.partial(self._swap, tree))

    def despawn(self, entity: Entity) -> None:
        if entity.alive:
            self.roster.remove(entity)
            self.sensing.sightings.see_off(entity, self.roster.clock.time)
            self._between_steps(functools.partial(self._retire, entity))

    def close(self) -> None:
        if self.is_stepping:
            raise OutwitError("A world cannot be closed in the middle of its own step.")
        trees, self.thinking.trees = list(self.thinking.trees.values()), {}
        if len(self.spare_trees) > _SPARE_FACTORIES + len(trees):
            self.spare_trees.clear()
        try:
            _do_all([tree.shut_down for tree in trees if tree.needs_shutdown])
        finally:
            for tree in trees:
                if tree.is_reusable:
                    self.spare_trees.setdefault(id(tree.factory), []).append(tree)
            self.movement.close()
            self.sensing.close()
            self.roster.clear()
            for system in self.systems.values():
                _release(system)
            self.systems, self.is_closed = {}, True

    def _step_fork(self, stand_in: StandIn, dt: float) -> None:
        own = set(map(id, self.own_systems))
        stand_in.begin_step([each for each in self.systems.values() if id(each) not in own])
        for system in self.systems.values():
            if id(system) in own:
                system.step(self.world, dt)
            else:
                stand_in.watch(system, self.world, dt)
        self.movement.make_up_for_host(dt)

    def _between_steps(self, action: Callable[[], None]) -> None:
        """What ends a tree has to wait while that tree may still be ticking, starting or ending."""
        self._put_off.append(action)
        self._catch_up()

    def _catch_up(self) -> None:
        if self._put_off and not (self.is_stepping or self._is_in_hooks):
            actions, self._put_off = self._put_off, []
            self._call_hooks(actions[0] if len(actions) == 1 else functools.partial(_do_all, actions))

    def _call_hooks(self, action: Callable[[], None]) -> None:
        """A node's `setup`, `terminate` or `shutdown` may itself despawn an agent or replace a tree."""
        before, self._is_in_hooks = self._is_in_hooks, True
        try:
            action()
        finally:
            self._is_in_hooks = before
            self._catch_up()

    def _swap(self, tree: Tree) -> None:
        self.waiting_trees.remove(tree)
        agent = tree.agent
        if not (agent.alive and agent.id in self.thinking.trees):
            return
        try:
            self.thinking.end(self.thinking.trees[agent.id])
        finally:
            self._stop_acting(agent)
            agent.results.clear()
            agent.decisions.clear()
            overwritten_of(agent).clear()
            self.thinking.install(tree)
            try:
                tree.set_up()
            except Exception as error:
                agent.enabled = False
                self.thinking.report(tree, error)

    def _retire(self, entity: Entity) -> None:
        try:
            if tree := self.thinking.trees.get(entity.id):
                self.thinking.end(tree)
        finally:
            for system in self.systems.values():
                if forget := getattr(system, "forget", None):
                    forget(entity)
            stop_observing(entity.board)

    def _stop_acting(self, agent: Entity) -> None:
        self.movement.forget(agent)
        self.queue.forget(agent)


def _release(system: System) -> None:
    """A game's own system may have a `close` that means something else."""
    if isinstance(system, SteadyGC):
        system.close()


def _do_all(actions: list[Callable[[], None]]) -> None:
    """In order, and each even if an earlier one raises."""
    with contextlib.ExitStack() as stack:
        for action in reversed(actions):
            stack.callback(action)
