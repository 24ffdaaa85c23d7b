"""What lies around an entity, as a row of numbers for a policy."""

import math
import numbers
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...common.axes import ground_offset, upright, upright_rows
from ...common.checks import Floats, positive, whole
from ...common.errors import OutwitError
from ...eqs import Tagged
from ...eqs.parts.contexts import as_group
from ...eqs.space.surface import onto_surface
from ..core.entity import Entity, body_of
from ..core.scope import BoardScope

_ANGLES = range(0, 360, 45)
_AROUND = np.array([(math.cos(math.radians(each)), math.sin(math.radians(each))) for each in _ANGLES])
_ALONG = np.array([0.25, 0.5, 0.75, 1.0])


@dataclass(frozen=True)
class Surroundings:
    """A function of an entity that gives one number for each of `names`, in no unit, along the world's axes.

    Args:
        near: Board keys and `eqs.Tagged` groups. Each thing gives its closeness, from 1 here to 0 at `reach`, and
            the x and y of its direction. One that is missing or out of reach gives zeros.
        count: How many of each tagged group to give, nearest first. A key gives one.
        properties: Keys of each thing's own board to give too; 0 where it has none.
        keys: Keys of the entity's boards. These and the properties go through asinh, which tames large numbers.
        feelers: How far to look for walls in eight directions. Each gives the share of that length that is hidden.
        seen_only: Whether to leave out what the agent cannot see now. Otherwise it knows through walls.
    """

    near: Sequence[str | Tagged]
    reach: float
    count: int = 1
    properties: Sequence[str] = ()
    keys: Sequence[str] = ()
    feelers: float | None = None
    seen_only: bool = False

    def __post_init__(self) -> None:
        for name in ("near", "properties", "keys"):
            given = getattr(self, name)
            object.__setattr__(self, name, (given,) if isinstance(given, str | Tagged) else tuple(given))
        for each in (each for each in self.near if not isinstance(each, str | Tagged)):
            raise OutwitError(f"What is near must be a board key or an eqs.Tagged, not {each!r:.80}.")
        positive(self.reach, "reach")
        whole(self.count, "count", 1)
        if self.feelers is not None:
            positive(self.feelers, "feelers")

    @property
    def names(self) -> tuple[str, ...]:
        things = [
            name
            for each in self.near
            for name in ([each] if isinstance(each, str) else [f"{each.tag} {i + 1}" for i in range(self.count)])
        ]
        about_things = [f"{thing} {part}" for thing in things for part in ("closeness", "x", "y", *self.properties)]
        return (*about_things, *self.keys, *(f"wall {angle}" for angle in _ANGLES if self.feelers))

    def __call__(self, entity: Entity) -> Floats:
        row = [number for each in self.near for number in self._nearest(entity, each)]
        row += [_tamed(entity.board[key], key) for key in self.keys]
        return np.array([*row, *self._walls(entity)], np.float64)

    def _nearest(self, entity: Entity, spec: str | Tagged) -> list[float]:
        if isinstance(spec, Tagged):
            count, group = self.count, entity.world.tagged(spec.tag)
        else:
            found = BoardScope(entity, entity.board).value(spec)
            count, group = 1, [found] if isinstance(found, Entity) else as_group(found, f'The key "{spec}"')
        others = [each for each in group if each is not entity and getattr(each, "alive", True)]
        row, width, here = [], 3 + len(self.properties), entity.position
        for thing in sorted(others, key=entity.distance_to):
            if (distance := entity.distance_to(thing)) >= self.reach or len(row) == count * width:
                break
            if self.seen_only and not entity.can_see(thing):  # pyright: ignore[reportAttributeAccessIssue]
                continue
            there: Any = getattr(thing, "position", thing)
            dx, dy = ground_offset(here, there, body_of(entity).up)
            own = getattr(thing, "properties", {}) if self.properties else {}
            row += [1 - distance / self.reach, dx / (distance or 1), dy / (distance or 1)]
            row += [_tamed(own.get(key), key) for key in self.properties]
        return row + [0.0] * (count * width - len(row))

    def _walls(self, entity: Entity) -> Any:
        if self.feelers is None:
            return ()
        if (sight := entity.world.sight) is None:
            return np.zeros(len(_AROUND))
        world, up = entity.world, body_of(entity).up
        targets = np.tile(upright(entity.position, up), (len(_AROUND) * len(_ALONG), 1))
        targets[:, :2] += (self.feelers * _ALONG[:, None, None] * _AROUND).reshape(-1, 2)
        targets = onto_surface(world.navigator, upright_rows(targets, up), world.walker_of(entity))
        return 1 - sight.clear_from(entity.position, targets).reshape(len(_ALONG), -1).mean(axis=0)


def _tamed(value: Any, key: str) -> float:
    if value is None:
        return 0.0
    if not isinstance(value, numbers.Real | np.bool_):
        raise OutwitError(f'The key "{key}" is observed, so it must hold a number or None, not {value!r:.80}.')
    # A game may write "never" as an infinite time.
    return min(max(math.asinh(value), -20.0), 20.0)
