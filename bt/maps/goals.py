"""Where a belief's target may be making for, and how it chooses."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple, Self

import numpy as np

from ...common.checks import Floats, Point, finite, number, positive
from ...common.errors import OutwitError

MAX_GOALS = 64


class Goals(NamedTuple):
    places: tuple[Point, ...] = ()
    weights: Floats = np.empty((1, 0))
    """Of each goal after each goal, and in a last row after none."""
    near: float = math.inf
    wander: float = 0.0
    once: bool = False
    pause: float = 0.0

    @classmethod
    def of(
        cls, places: list[Point], weights: Any, after: Any, near: float, wander: float, once: bool, pause: float
    ) -> Self:
        """From the arguments of `Belief.set_goals`, which are checked and copied."""
        count = len(places)
        if count > MAX_GOALS:
            raise OutwitError(f"A belief may have {MAX_GOALS} goals, not {count}. Keep the likeliest ones.")
        table = np.ones((count + 1, count))
        if after is not None:
            rows = _weights(after, "after=", [(count, count), (count + 1, count)], "a row for each goal")
            table[: len(rows)] = rows
        if weights is not None:
            table *= _weights(weights, "weights=", [(count,)], "one for each goal")
        near = math.inf if number(near, "near") == math.inf else positive(near, "near")
        return cls(tuple(places), table, near, number(wander, "wander", 0, 1), bool(once), finite(pause, "pause", 0))

    @classmethod
    def from_state(cls, state: Mapping[str, Any]) -> Self:
        places = state["places"]
        return cls.of(places, None, state["weights"], state["near"], state["wander"], state["once"], state["pause"])

    def successors(self, earlier: Self) -> list[int]:
        """For each earlier goal, the one of these that is at its place, or -1."""
        free: dict[Point, list[int]] = {}
        for index, place in enumerate(self.places):
            free.setdefault(place, []).append(index)
        return [free[place].pop(0) if free.get(place) else -1 for place in earlier.places]


def _weights(given: Any, what: str, shapes: list[tuple[int, ...]], wanted: str) -> Floats:
    try:
        values = np.array(given, np.float64)
    except (TypeError, ValueError):
        values = np.array(math.nan)
    if values.shape not in shapes and (values.size or shapes[0][0]):
        raise OutwitError(f"{what} takes numbers of shape {shapes[0]}, {wanted}, not {given!r:.80}.")
    if not ((values >= 0) & (values < math.inf)).all():
        raise OutwitError(f"{what} takes finite numbers of at least 0, not {given!r:.80}.")
    return values if values.size else values.reshape(shapes[0])
