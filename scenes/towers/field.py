"""What heroes may do in a game, as a companion asks it."""

from collections.abc import Iterable
from typing import Any

from ...bt.plans import companion
from . import battle, judging, pieces
from .pieces import Building, Point
from .state import PLAYER, State

_SITES = {kind: frozenset(sites) for kind, sites in pieces.SITES.items()}
_WHOLE = companion.Region(*pieces.BOUNDS)
_BEFORE_THE_BASE = [companion.Region(pieces.GOAL, lane - 1, 5 * pieces.CELL, lane + 1) for lane in pieces.LANES]


class Field(State, companion.Game):
    bounds = pieces.BOUNDS
    actions = pieces.ACTIONS

    def is_possible(self, actor: str, action: str, spot: Point) -> bool:
        if action == "gather":
            return spot in pieces.MINES
        if action == "fight":
            return bool(self.enemies) and self.heroes[actor].health >= pieces.FIT_TO_FIGHT
        building = self.buildings.get(spot)
        if building is None:
            return spot in _SITES.get(action, ()) and self.gold >= pieces.PRICES[action]
        if building.level == 0:
            return action == building.kind
        if action in ("upgrade", "forge"):
            is_low_tower = building.kind == "tower" and building.level < pieces.TOP_LEVEL
            can_grow = is_low_tower if action == "upgrade" else building.kind == "forge"
            return can_grow and self.gold >= self.price(action, spot)
        return action == "repair" and building.health < pieces.WORN * building.max_health

    def price(self, action: str, spot: Point) -> int:
        """Work that has been paid for is free to join or to take up again."""
        building = self.buildings.get(spot)
        return 0 if building and building.work_left else pieces.PRICES.get(action, 0)

    def perform(self, actor: str, action: str, spot: Point) -> None:
        if price := self.price(action, spot):
            self.gold -= price
            if spot not in self.buildings:
                health = pieces.WALL_HEALTH if action == "wall" else pieces.TOWER_HEALTH
                self.buildings[spot] = Building(self.new_number(), action, *spot, health, health)
            self.buildings[spot].work_left = pieces.WORK[action]
        if action == "fight" and (foe := self.enemy_nearest(spot)):
            spot = foe.x, foe.y
        hero = self.heroes[actor]
        hero.action, hero.work_left, (hero.goal_x, hero.goal_y) = action, pieces.WORK.get(action, 0.0), spot

    def walk(self, actor: str, spot: Point) -> None:
        hero, (x0, y0, x1, y1) = self.heroes[actor], self.bounds
        hero.action, hero.goal_x, hero.goal_y = "walk", min(max(spot[0], x0), x1), min(max(spot[1], y0), y1)

    def doing(self, actor: str) -> companion.Act | None:
        hero = self.heroes[actor]
        return None if hero.action in ("", "walk") else companion.Act(hero.action, (hero.goal_x, hero.goal_y))

    def advance(self, dt: float) -> None:
        battle.advance(self, dt)

    def features(self) -> dict[str, float]:
        return judging.features(self, self.heroes[PLAYER])

    def score(self) -> float:
        return judging.score(self)

    def spots(self, action: str, region: companion.Region) -> Iterable[Point]:
        if action == "gather":
            return pieces.MINES
        if action == "fight":
            return list(filter(region.contains, [(each.x, each.y) for each in self.enemies])) or [region.centre]
        if self.gold < pieces.PRICES.get(action, 0):
            spots = [spot for spot, building in self.buildings.items() if building.work_left]
        else:
            spots = pieces.SITES.get(action, self.buildings)
        # Joining someone is helping, which is not another place to do the action.
        attended = [(hero.goal_x, hero.goal_y) for hero in self.heroes.values() if hero.action == action]
        return [spot for spot in spots if spot not in attended]

    def regions_to_try(self, actor: str, action: str) -> Iterable[companion.Region]:
        """Anywhere, as its query sees fit; but a wall in each lane, and a fight with the nearest enemy too."""
        hero = self.heroes[actor]
        if action == "fight" and (foe := self.enemy_nearest((hero.x, hero.y))):
            return _WHOLE, companion.Region(foe.x, foe.y, foe.x, foe.y)
        return _BEFORE_THE_BASE if action == "wall" else [_WHOLE]

    def contexts(self, actor: str) -> dict[str, Any]:
        hero = self.heroes[actor]
        return {"self": (hero.x, hero.y), "base": pieces.BASE}

    def resources(self) -> dict[str, float]:
        return {"gold": self.gold}

    def cost(self, action: str, spot: Point) -> dict[str, float]:
        return {"gold": self.price(action, spot)}

    def copy(self, seed: int) -> "Field":
        """With another seed, so that a companion cannot foresee the enemies that have yet to come."""
        twin = Field(seed)
        twin.set_state(self.get_state())
        twin.seed = seed
        return twin
