"""The whole state of a game, small enough to copy in microseconds."""

import math
from collections.abc import Mapping
from operator import attrgetter
from typing import Any

from . import pieces
from .pieces import Building, Enemy, Hero, Point

PLAYER = "player"

_enemy_row, _building_row, _hero_row = (attrgetter(*kind.__slots__) for kind in (Enemy, Building, Hero))


class State:
    def __init__(self, seed: int, steepness: float = 1.0) -> None:
        self.seed, self.steepness, self.time = seed, steepness, 0.0
        self.gold, self.lives = pieces.FIRST_GOLD, pieces.LIVES
        self.wave = self.place = 0
        """Which enemy of which wave comes next."""
        self.numbered = 0
        self.enemies: list[Enemy] = []
        self.buildings: dict[Point, Building] = {}
        self.heroes = {PLAYER: Hero(*pieces.BASE)}

    @property
    def forge_level(self) -> int:
        forge = self.buildings.get(pieces.FORGE)
        return forge.level if forge else 0

    def walls(self) -> list[Point]:
        """Those that are finished."""
        return [at for at, each in self.buildings.items() if each.kind == "wall" and each.level]

    def new_number(self) -> int:
        self.numbered += 1
        return self.numbered

    def enemy_nearest(self, spot: Point) -> Enemy | None:
        x, y = spot
        alive = [each for each in self.enemies if each.health > 0]
        return min(alive, key=lambda each: math.hypot(each.x - x, each.y - y), default=None)

    def get_state(self) -> dict[str, Any]:
        return {
            "numbers": (self.seed, self.time, self.gold, self.lives, self.wave, self.place, self.numbered),
            "steepness": self.steepness,
            "enemies": list(map(_enemy_row, self.enemies)),
            "buildings": list(map(_building_row, self.buildings.values())),
            "heroes": {name: _hero_row(hero) for name, hero in self.heroes.items()},
        }

    def set_state(self, state: Mapping[str, Any]) -> None:
        self.seed, self.time, self.gold, self.lives, self.wave, self.place, self.numbered = state["numbers"]
        self.steepness = state.get("steepness", 1.0)
        self.enemies = [Enemy(*row) for row in state["enemies"]]
        buildings = [Building(*row) for row in state["buildings"]]
        self.buildings = {(each.x, each.y): each for each in buildings}
        self.heroes = {name: Hero(*row) for name, row in state["heroes"].items()}
