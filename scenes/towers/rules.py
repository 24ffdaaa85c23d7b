"""The field inside a world: the player's commands, and an entity for everything that can be seen."""

import math
from collections.abc import Mapping
from typing import Any, Self

import shapely

from ... import bt
from ...bt.plans import companion
from ...common import OutwitError
from . import pieces
from .field import Field
from .pieces import Point
from .state import PLAYER
from .tally import Tally

RADIUS = {"enemy": 0.6, "wall": 0.5, "tower": 1.0, "forge": 1.0, "mine": 1.2, "base": 1.5}


class LiveField(Field):
    """The one field that is really played. It counts what companions do, which its copies need not."""

    def __init__(self, seed: int, steepness: float = 1.0) -> None:
        super().__init__(seed, steepness)
        self.tally = Tally()

    def perform(self, actor: str, action: str, spot: Point) -> None:
        if actor != PLAYER:
            self.tally.companion_acted(action, self.price(action, spot))
        super().perform(actor, action, spot)


class Rules:
    """A system. The field is the truth, and the entities and the level follow it."""

    name = "towers"

    def __init__(self, field: LiveField, party: companion.Party) -> None:
        self.field, self.party = field, party
        self._shown: dict[int, bt.Entity] = {}
        """By the number of the enemy or building."""
        self._walls: list[Point] = []
        """Those that are obstacles of the world's level."""

    @classmethod
    def of(cls, world: bt.World) -> Self:
        return world.systems[cls.name]  # pyright: ignore[reportReturnType]

    def command(self, action: str, at: Point) -> bool:
        """Set the player to an action in the cell at a point, or to "walk" there. False if it is not possible."""
        field = self.field
        if not hasattr(at, "__len__") or len(at) != 2 or not all(map(math.isfinite, at)):
            raise OutwitError(f"A command's point must be two finite numbers (x, y), not {at!r:.80}.")
        if action == "walk":
            field.walk(PLAYER, at)
            return True
        if action not in pieces.ACTIONS:
            raise OutwitError(f'There is no command "{action}". Give one of: walk, {", ".join(pieces.ACTIONS)}.')
        spot = at if action == "fight" else pieces.cell_of(at)
        if not field.is_possible(PLAYER, action, spot):
            field.tally.player_was_short(field.price(action, spot) - field.gold)
            return False
        field.perform(PLAYER, action, spot)
        self.party.observe(action, spot)
        prediction = self.party.predict()
        field.tally.player_acted(action, prediction.action if prediction else "")
        return True

    def step(self, world: bt.World, dt: float) -> None:
        self.field.advance(dt)
        self.show(world)

    def show(self, world: bt.World) -> None:
        field, before, self._shown = self.field, self._shown, {}
        for enemy in field.enemies:
            entity = before.pop(enemy.number, None) or _add(world, enemy, "enemy", enemy.breed)
            self._shown[enemy.number] = entity
            entity.position, entity.board["health"] = (enemy.x, enemy.y), enemy.health
        for each in field.buildings.values():
            entity = before.pop(each.number, None) or _add(world, each, each.kind, "building")
            self._shown[each.number] = entity
            entity.board["health"], entity.board["level"] = each.health, each.level
        for entity in before.values():
            world.despawn(entity)
        for name, hero in field.heroes.items():
            if (entity := world.board[name]) is not None:
                entity.position = hero.x, hero.y
                entity.board["health"], entity.board["action"] = hero.health, hero.action
        if (base := world.board["base"]) is not None:
            base.board["health"] = max(field.lives, 0)
        world.board["gold"], world.board["wave"] = field.gold, field.wave + bool(field.place)
        if (walls := field.walls()) != self._walls:
            self._change_level(world, walls)

    def _change_level(self, world: bt.World, walls: list[Point]) -> None:
        level, (width, length) = world.level, pieces.WALL_SIZE
        assert level is not None
        for x, y in [each for each in self._walls if each not in walls]:
            level = level.without_obstacle(f"wall {x:g}, {y:g}")
        for x, y in [each for each in walls if each not in self._walls]:
            shape = shapely.box(x - width / 2, y - length / 2, x + width / 2, y + length / 2)
            level = level.with_obstacle(f"wall {x:g}, {y:g}", shape)
        world.level, self._walls = level, walls

    def forget(self, entity: bt.Entity) -> None:
        """A despawned companion leaves the field. The player's hero stays, idle, since predictions refer to it."""
        if "companion" in entity.tags:
            self.field.heroes.pop(entity.name, None)
        elif "player" in entity.tags:
            self.field.heroes[PLAYER].action = ""

    def get_state(self) -> dict[str, Any]:
        return {
            "field": self.field.get_state(),
            "tally": vars(self.field.tally),
            "shown": self._shown,
            "walls": self._walls,
        }

    def set_state(self, state: Mapping[str, Any]) -> None:
        self.field.set_state(state["field"])
        self.field.tally, self._shown = Tally(**state["tally"]), state["shown"]
        self._walls = state.get("walls", [])


def _add(world: bt.World, piece: pieces.Enemy | pieces.Building, kind: str, tag: str) -> bt.Entity:
    return world.add(
        at=(piece.x, piece.y), radius=RADIUS[kind], tags=[kind, tag], board={"max_health": piece.max_health}
    )
