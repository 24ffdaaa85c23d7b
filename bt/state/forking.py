"""Copying a running world."""

import contextlib
import copy
import gc
from operator import attrgetter
from types import FunctionType
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

import numpy as np
from py_trees.common import Status

from ...common.errors import OutwitError
from ..entity import Agent, Entity
from ..perception import Event, Perception, Senses
from ..systems.movement import Order
from ..trees.factories import with_arguments
from ..trees.tree import Tree
from . import snapshot
from .snapshot import Member, NotData

if TYPE_CHECKING:
    from ..world import World

W = TypeVar("W", bound="World")

Pool: TypeAlias = dict[int, list[Tree]]
"""The trees of closed forks, by the id of their factory. A world and all its forks share one."""
_SPARE_FACTORIES = 1000

_IMMUTABLE = frozenset({type(None), bool, int, float, str, bytes, Status, Senses})
_kind_of = attrgetter("__class__.__name__")
_all_immutable = _IMMUTABLE.issuperset


def fork(world: W) -> W:
    if world._is_closed:
        raise OutwitError("This world is closed, so it cannot be forked.")
    # A collection in mid-build would promote the new objects, and enough of those bring on a full pass.
    collecting = gc.isenabled()
    gc.disable()
    try:
        return _fork(world)
    except NotData as error:
        raise error.explained(world, "fork") from None
    finally:
        if collecting:
            gc.enable()


def _fork(world: W) -> W:
    state = snapshot.get_state(world)
    twin = type(world)()
    twin._pool, twin._movement.hosted = world._pool, False
    own = twin.systems
    twin._systems = [
        own.get(system.name) or copy.copy(system)
        for system in world._systems
        if system.name in own or hasattr(system, "get_state")
    ]

    def build(factory: Any, agent: Agent) -> Tree:
        if spare := twin._pool.get(id(factory)):
            tree = spare.pop()
            tree.rebind(agent)
            return tree
        return Tree(with_arguments(factory, twin._own), agent)

    def fresh_state() -> dict[str, Any]:
        copier = _Copier(twin, dict(counterparts))
        for system in twin._systems:
            if system.name not in own:
                copier.separate(system, like=world.systems[system.name])
        return copier.copy(state)

    snapshot.populate(twin, world._teams, snapshot.cast_of(world), build)
    counterparts = _counterparts(world, twin)
    snapshot.set_state(twin, fresh_state)
    return twin


def _counterparts(world: "World", twin: "World") -> dict[int, Any]:
    """The fork's object for each of the original's, by `id`."""
    found: dict[int, Any] = {id(world): twin, id(world.rng): twin.rng}
    found.update({id(system): twin.systems.get(system.name) for system in world._systems})
    boards = [(world.board, twin.board), *zip(world._teams.values(), twin._teams.values(), strict=True)]
    for old, new in zip(world._entities.values(), twin._entities.values(), strict=True):
        found[id(old)] = new
        boards.append((old.board, new.board))
    for old, new in zip(world.agents, twin.agents, strict=True):
        if list(map(_kind_of, old._tree.nodes)) != list(map(_kind_of, new._tree.nodes)):
            raise OutwitError(
                f"The factory of {old!r} built a different tree this time. It must always build the same."
            )
        found.update(zip(map(id, old._tree.nodes), new._tree.nodes, strict=True))
    twin.board._watched.update(world.board._watched)
    for old, new in boards:
        found[id(old)], new._declared = new, old._declared
    return found


class _Copier:
    """`copy.deepcopy`, with short cuts for the types that make up most of a world."""

    def __init__(self, twin: "World", memo: dict[Any, Any]) -> None:
        self._twin, self._memo = twin, memo
        memo[Entity] = self._departed

    def copy(self, value: Any) -> Any:
        kind = type(value)
        if kind in _IMMUTABLE:
            return value
        if kind is tuple:
            return value if _all_immutable(map(type, value)) else tuple(map(self.copy, value))
        if (known := self._memo.get(id(value))) is not None:
            return known
        if kind is dict and _all_immutable(map(type, value)):
            result = self._memo[id(value)] = value.copy()
            if not _all_immutable(map(type, value.values())):
                self._fill(result, {key: item for key, item in value.items() if type(item) not in _IMMUTABLE})
        elif kind is dict:
            result = self._memo[id(value)] = {}
            self._fill(result, value)
        elif kind is list:
            result = self._memo[id(value)] = []
            result += map(self.copy, value)
        elif kind is Order:
            result = self._memo[id(value)] = Order(self.copy(value.agent), value.goal, value.status, value._planned_for)
        elif kind is Event:
            result = Event._make(map(self.copy, value))
        elif kind is FunctionType and any(id(cell.cell_contents) in self._memo for cell in value.__closure__ or ()):
            raise NotData(value, "It was made while running, and would act on the original. Make it in setup().")
        elif kind is np.ndarray and value.dtype != object:
            result = self._memo[id(value)] = value.copy()
        else:
            try:
                result = copy.deepcopy(value, self._memo)
            except (TypeError, copy.Error):
                raise NotData(value, snapshot.KEEP_DATA) from None
        return result

    def separate(self, system: Any, like: Any) -> None:
        """Give a fork's system its own copy of every attribute that can be copied, and let it share the rest."""
        for name, value in getattr(like, "__dict__", {}).items():
            with contextlib.suppress(NotData):
                vars(system)[name] = self.copy(value)

    def _fill(self, result: dict[Any, Any], source: dict[Any, Any]) -> None:
        key = None
        try:
            for key, item in source.items():
                result[self.copy(key)] = self.copy(item)
        except NotData as error:
            error.keys.append(key)
            raise

    def _departed(self, entity: Entity) -> Entity:
        member = Member(entity.id, entity.name, entity.team, entity.tags, None)
        stand_in = self._memo[id(entity)] = snapshot.departed(self._twin, member, snapshot.row_of(entity))
        self._fill(values := {}, dict(entity.board.items()))
        stand_in.board._restore(values)
        return stand_in


def close(world: "World") -> None:
    if world._leaving is not None:
        raise OutwitError("A world cannot be closed in the middle of its own step.")
    if len(world._pool) > _SPARE_FACTORIES + len(world.agents):
        world._pool.clear()
    for agent in world.agents:
        tree = agent._tree
        if tree.is_reusable:
            world._pool.setdefault(id(tree.factory), []).append(tree)
        agent.order = None
        agent._perception = Perception()
    for entity in world._entities.values():
        entity.alive = False
        entity.board._restore({})
    world.board._restore({})
    world._bodies.owners.clear()
    world._entities, world._agents, world._tagged, world._systems, world._is_closed = {}, (), {}, [], True
