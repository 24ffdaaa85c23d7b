"""A pool's members as columns of numbers, and the terms that are worked out from them."""

import functools
import inspect
import numbers
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from ....common.checks import Floats, finite
from ....common.errors import OutwitError
from ... import Entity
from .news import known_with
from .travel import Travel

Formula: TypeAlias = float | str | Callable[[Any, "Targets"], Any]
"""A number, a key of each target's board, or `function(me, targets)` giving a number or one for each target."""


class Targets:
    """What a term is given: `targets["gold"]` is an array of that board key, with one number for each."""

    def __init__(
        self, me: Entity, tag: str, entities: list[Entity], pools: dict[str, "Targets"], travel: Travel | None = None
    ) -> None:
        self.tag = tag
        self.entities = entities
        self._me, self._pools, self._travel = me, pools, travel or Travel(me)
        self._columns: dict[str, Floats] = {}

    def __len__(self) -> int:
        return len(self.entities)

    def __getitem__(self, key: str) -> Floats:
        if key not in self._columns:
            values = [entity.board[key] for entity in self.entities]
            try:
                self._columns[key] = np.fromiter(values, np.float64, len(values))
            except (TypeError, ValueError):
                raise OutwitError(
                    f'The key "{key}" is not a number on every {self.tag}. Read it with targets.each(function).'
                ) from None
        return self._columns[key]

    def each(self, function: Callable[[Entity], Any]) -> Floats:
        """An array of what a function says about each entity."""
        return np.fromiter(map(function, self.entities), np.float64, len(self.entities))

    @functools.cached_property
    def points(self) -> Floats:
        """Their positions, as the rows of an array."""
        return self._me.world.positions_of(self.entities)

    def seconds(self, who: Entity | None = None) -> Floats:
        """How long the asker, or another, would take to each by its cheapest way: `inf` if it has none."""
        self._travel.add(self, self.points)
        return self._travel.seconds(self._me if who is None else who, self)

    def others(self, tag: str) -> "Targets":
        """All that the asker knows of with any tag, such as those who might guard these."""
        return pool_of(self._me, tag, self._pools, self._travel)


def pool_of(me: Entity, tag: str, pools: dict[str, Targets], travel: Travel | None = None) -> Targets:
    """`pools` lasts for one ranking, so that its terms read each board key once between them."""
    if tag not in pools:
        pools[tag] = Targets(me, tag, known_with(me, tag), pools, travel)
    return pools[tag]


def checked_term(term: Formula, what: str) -> Formula:
    if isinstance(term, numbers.Real):
        return finite(term, what)
    if isinstance(term, str) or (callable(term) and _takes_two(term)):
        return term
    raise OutwitError(f"{what} must be a number, a board key or a function (me, targets), not {term!r:.80}.")


def _takes_two(function: Callable[..., Any]) -> bool:
    try:
        inspect.signature(function).bind(None, None)
    except TypeError:
        return False
    except ValueError:  # a built-in function may have no signature to read
        pass
    return True


def evaluate(term: Formula, me: Entity, targets: Targets) -> Any:
    """One number, or one for each target."""
    return term(me, targets) if callable(term) else targets[term] if isinstance(term, str) else term
