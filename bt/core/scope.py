"""What the names in an entity's queries stand for."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from ...eqs import Context, Param
from ...eqs.parts.scope import Scope
from .board import Board
from .entity import Entity


class KnownByName:
    """One of our systems that trees and boards may hold. A fork or a load has its own under the same name."""

    name: str


def counterpart(world: Any, value: Any) -> Any:
    """A world's own entity or system, if the value is one that a tree's code brought along from another world."""
    if isinstance(value, Entity):
        return value if value.world is world else world.entities.get(value.id)
    if isinstance(value, KnownByName) and type(own := world.systems.get(value.name)) is type(value):
        return own
    return value


class BoardScope(Scope):
    """Looks a query's contexts and parameters up on an entity's boards."""

    def __init__(self, entity: Entity, board: Board) -> None:
        self._entity, self._board = entity, board

    def value(self, name: str) -> Any:
        return self._entity if name == "self" else self._board[name]

    def freeze(self, spec: Any, with_facts: bool = False) -> Context:
        if type(spec) is str and spec == "self" and self._entity.alive and not with_facts:
            entity = self._entity
            return Context(np.array([entity.position]), np.array([entity.heading]), (entity,))
        return super().freeze(spec, with_facts)

    def param(self, param: Param) -> Any:
        return param.read(self._board)

    def given(self, value: Any) -> Any:
        world = self._entity.world
        if type(value) is tuple:
            return [found for each in value if (found := counterpart(world, each)) is not None]
        return counterpart(world, value)

    def asker(self) -> Any:
        return self._entity

    def tagged(self, tag: str) -> Iterable[Any]:
        return self._entity.world.tagged(tag)
