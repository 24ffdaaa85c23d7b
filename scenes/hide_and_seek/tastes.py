"""How scripted players choose their next item, when it is not simply the nearest."""

import functools
import itertools
from dataclasses import dataclass

import numpy as np

from ... import bt
from .arena import Arena, Point

_MISJUDGED = 0.21
"""The standard deviation of the logarithm of a router's error about a distance."""
_DRIFT = 3.0
"""Each so many metres make an item e times less likely for the drifter."""


@dataclass(frozen=True)
class Router:
    """Takes the next item that is left on a loop. Its first item, and any that it is disloyal about, is the nearest."""

    loop: tuple[Point, ...]
    loyalty: float
    seed: int

    def __call__(self, player: bt.Agent) -> bt.Entity | None:
        last, left = player.board.get("last pickup"), {item.position: item for item in player.world.tagged("item")}
        if last is None or _dice(self.seed, len(left)).random() >= self.loyalty:
            return None
        here = self.loop.index(last)
        return next((left[at] for at in self.loop[here:] + self.loop[:here] if at in left), None)


@dataclass(frozen=True)
class Drifter:
    """Takes any item, and a near one more often."""

    metre: float
    seed: int

    def __call__(self, player: bt.Agent) -> bt.Entity | None:
        if not (items := player.world.tagged("item")):
            return None
        metres = np.array([player.distance_to(item) for item in items]) / self.metre
        return items[(_dice(self.seed, len(items)).gumbel(size=len(items)) - metres / _DRIFT).argmax()]


def of(player: str, ground: Arena, habit: int, loyalty: float, seed: int) -> Router | Drifter | None:
    if player == "router":
        return Router(private_loop(ground.items, habit), loyalty, seed)
    return Drifter(ground.metre, seed) if player == "drifter" else None


@functools.lru_cache(maxsize=32)
def private_loop(items: tuple[Point, ...], habit: int) -> tuple[Point, ...]:
    """A short round of the items, by distances that this person misjudges: no reversal of a stretch shortens it."""
    rng, points, count = np.random.default_rng([habit, 2]), np.array(items), len(items)
    errors = np.triu(rng.normal(0, _MISJUDGED, (count, count)))
    felt = np.linalg.norm(points[:, None] - points, axis=2) * np.exp(errors + errors.T)
    order, is_shorter = rng.permutation(count).tolist(), True
    while is_shorter:
        is_shorter = False
        for first, last in itertools.combinations(range(1, count), 2):
            before, start, end, after = order[first - 1], order[first], order[last], order[(last + 1) % count]
            if felt[before, end] + felt[start, after] < (felt[before, start] + felt[end, after]) * (1 - 1e-9):
                order[first : last + 1], is_shorter = reversed(order[first : last + 1]), True
    return tuple(items[index] for index in order)


def _dice(seed: int, items_left: int) -> np.random.Generator:
    """The same until the next pickup, so that a player keeps its mind through a fright, and whoever the enemy is."""
    return np.random.default_rng([seed, 3, items_left])
