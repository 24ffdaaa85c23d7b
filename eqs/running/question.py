"""A query as it was asked at one moment."""

from dataclasses import dataclass
from typing import Any, Self

from ..level import Space
from ..parts.contexts import Context, Param
from ..parts.scope import Scope
from ..space import Walker
from .planning import Blueprint


@dataclass(slots=True)
class Question:
    """Everything that one run may look at. It gives the same answer however much later it is worked out."""

    blueprint: Blueprint
    space: Space
    walker: Walker
    contexts: dict[Any, Context]
    params: dict[Param, Any]
    luck: float
    """The one random number, from 0 up to 1, that a random pick uses."""

    @classmethod
    def ask(cls, blueprint: Blueprint, space: Space, walker: Walker, scope: Scope, rng: Any) -> Self:
        contexts = {spec: scope.freeze(spec, blueprint.reads_facts) for spec in blueprint.specs}
        params = {param: scope.param(param) for param in blueprint.params} if blueprint.params else {}
        return cls(blueprint, space, walker, contexts, params, rng.random() if blueprint.is_random else 0.0)
