"""Treasure, chests and enemies turning up, and loot being picked up."""

import math
from typing import Any

import numpy as np

from ... import bt
from . import enemy, things
from .cast import MONSTERS
from .island import Point, island

PICKUP_RANGE = 0.9
COIN_VALUES, COIN_CHANCES = (1, 3, 10), (0.7, 0.22, 0.08)

RHYTHMS = {"treasure": (1.0, 10, 16), "chest": (4.0, 2, 4), "enemy": (5.0, 1, 6)}
"""For each tag: the seconds between arrivals, how many there are at the start, and the most in play."""

_CLEAR_OF_OTHERS = 2.5
_TRIES = 8


class Supply:
    """It has dice of its own, so that games with one seed get the same arrivals however they are played."""

    name = "supply"

    def __init__(self, seed: int, layout: int, islands: int = 1) -> None:
        self._rng, self._layout, self._islands = np.random.default_rng([seed, 1]), layout, islands
        self._due = {tag: (1 - at_start) * every for tag, (every, at_start, _) in RHYTHMS.items()}

    def step(self, world: bt.World, dt: float) -> None:
        for tag, (every, _, most) in RHYTHMS.items():
            while self._due[tag] <= world.time:
                self._due[tag] += every
                self._deliver(world, tag, has_room=len(world.tagged(tag)) < most)

    def get_state(self) -> dict[str, Any]:
        return {"rng": self._rng, "layout": self._layout, "due": self._due, "islands": self._islands}

    def set_state(self, state: dict[str, Any]) -> None:
        self._rng, self._layout, self._due = state["rng"], state["layout"], state["due"]
        self._islands = state.get("islands", 1)

    def _deliver(self, world: bt.World, tag: str, has_room: bool) -> None:
        """Draws the same numbers whether or not anything comes of them."""
        spots = island(self._layout, self._islands).spots
        places = [spots[i] for i in self._rng.integers(len(spots), size=_TRIES).tolist()]
        size, luck, kind = self._rng.random(3).tolist()
        at = next((place for place in places if _is_clear(world, place)), None) if has_room else None
        if at is None:
            return
        if tag == "treasure":
            things.add_treasure(world, at, COIN_VALUES[np.cumsum(COIN_CHANCES[:-1]).searchsorted(size)])
        elif tag == "chest":
            least, most = things.CHEST_TREASURE
            power_up = things.POWER_UPS[int(kind * len(things.POWER_UPS))] if luck < things.CHEST_POWER_UP else None
            things.add_chest(world, at, least + int(size * (most - least + 1)), power_up)
        else:
            enemy.spawn(world, list(MONSTERS)[int(kind * len(MONSTERS))], at)


def _is_clear(world: bt.World, place: Point) -> bool:
    taken = [each.position for each in world.entities.values()] + [each.board["home"] for each in things.crew(world)]
    return all(math.dist(place, other) >= _CLEAR_OF_OTHERS for other in taken)


class Pickups:
    """A living pirate takes whatever it comes near, but carries only one power-up of each kind."""

    name = "pickups"

    def step(self, world: bt.World, dt: float) -> None:
        pirates = [(pirate, pirate.position) for pirate in world.tagged("pirate")]
        for piece in world.tagged("treasure") + world.tagged("power-up"):
            at = piece.position
            for pirate, place in pirates:
                if math.dist(at, place) <= PICKUP_RANGE and _take(pirate, piece):
                    things.remove(piece, by=pirate)
                    break

    def get_state(self) -> None:
        """Having this is what makes forks and saves keep the system."""

    def set_state(self, state: None) -> None:
        pass


def _take(pirate: bt.Entity, piece: bt.Entity) -> bool:
    board = pirate.board
    if "treasure" in piece.tags:
        board["treasure"] += piece.board["value"]
        board["loot"] += piece.board["value"]
    elif piece.board["kind"] in board["power_ups"]:
        return False
    else:
        board["power_ups"] = [*board["power_ups"], piece.board["kind"]]
    return True
