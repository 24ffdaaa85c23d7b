"""Setting a game up, and what a window or a batch run sees of it."""

import functools
import math
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

import shapely

from ... import bt, eqs
from ...bt.plans import companion
from ...common import OutwitError
from .. import Range, read_settings
from . import allies, pieces
from .pieces import Point
from .player import Play
from .rules import RADIUS, LiveField, Rules
from .state import PLAYER

MOST_COMPANIONS = 8


@dataclass(frozen=True)
class Settings:
    companion: Literal["none", "random", "mimic", "complementary", "thrifty", "best-list"] = "complementary"
    companions: Annotated[int, Range(0, MOST_COMPANIONS)] = 1
    player: Literal["builder", "fighter", "mixed", "switcher", "human"] = "mixed"
    """A human one does only what `Towers.command` tells it."""
    lookahead: bool = True
    reserve: Annotated[int, Range(0)] = 0
    """The gold that companions must leave."""
    rate: Annotated[int, Range(1, 1000)] = 4
    """Steps per second."""
    steepness: Annotated[float, Range(0.5, 10)] = 1.0
    """How fast the enemies' health grows from wave to wave, against the usual."""
    likeness: Annotated[float, Range(0)] = 0.0
    """How much the complementary companion gives up to act in the player's proportions, in gold."""


class Towers:
    """All its state is in the world, so `Towers(game.world.fork(), game.settings)` plays on from here."""

    def __init__(self, world: bt.World, settings: Settings) -> None:
        self.world, self.settings = world, settings
        self._rules = Rules.of(world)
        self.field, self.party = self._rules.field, self._rules.party

    @property
    def done(self) -> bool:
        return self.field.lives <= 0

    def command(self, action: str, at: Point) -> bool:
        """Set the player to an action in the cell at a point, or to "walk" there. False if it is not possible."""
        if self.world.board[PLAYER] is None:
            raise OutwitError("The player has been despawned, and takes no commands. Start another game.")
        return self._rules.command(action, at)

    def step(self) -> None:
        self.world.step(1 / self.settings.rate)
        # A despawned agent's key stays on the board, so companions enter only once.
        if self.party.is_ready and "companion1" not in self.world.board and self.settings.companion != "none":
            for number in range(1, self.settings.companions + 1):
                name, seed = f"companion{number}", int(self.world.rng.integers(2**31))
                self.field.heroes[name] = pieces.Hero(*pieces.BASE)
                _spawn(self.world, functools.partial(allies.ally, self.settings.companion, name, seed), name)

    def result(self) -> dict[str, Any]:
        seconds = round(self.world.time, 6)
        outcome = "overrun" if self.done else "unfinished"
        return {"score": seconds, "duration": seconds, "outcome": outcome, **self.field.tally.figures()}


def make(seed: int, settings: Mapping[str, Any] | None = None) -> Towers:
    chosen = read_settings(Settings, settings)
    world = bt.World(_level(), seed)
    party, rules = _systems(seed, chosen)
    world.add_system(party, before="think")
    world.add_system(rules)
    lives = {"health": pieces.LIVES, "max_health": pieces.LIVES}
    world.add("base", pieces.BASE, radius=RADIUS["base"], tags=["base"], board=lives)
    for mine in pieces.MINES:
        world.add(at=mine, radius=RADIUS["mine"], tags=["mine"])
    _spawn(world, functools.partial(player, chosen.player, int(world.rng.integers(2**31))), PLAYER)
    rules.show(world)
    return Towers(world, chosen)


def load(path: str | Path, settings: Mapping[str, Any] | None = None) -> Towers:
    """Go on from `game.world.save(path)`, with the settings that the game had."""
    chosen = read_settings(Settings, settings)
    return Towers(bt.World.load(path, _level(), [player, allies.ally], _systems(0, chosen)), chosen)


def player(style: str, seed: int) -> bt.Node:
    return bt.Wait(math.inf) if style == "human" else Play(style, seed)


@functools.cache
def _level() -> eqs.Level:
    """Nothing blocks a path until a wall is built. The lanes are marked only so that pictures show them."""
    half, (x0, _, x1, _) = pieces.CELL / 2, pieces.BOUNDS
    lanes = [eqs.Marker("lane", (x1, y), shape=shapely.box(x0, y - half, x1, y + half)) for y in pieces.LANES]
    return eqs.Level(pieces.BOUNDS, [], lanes)


def _systems(seed: int, settings: Settings) -> tuple[companion.Party, Rules]:
    field, tuning = (
        LiveField(seed, settings.steepness),
        allies.tuning(settings.rate, settings.lookahead, settings.likeness),
    )
    reserve = {"gold": settings.reserve} if settings.reserve else None
    party = companion.Party(field, PLAYER, tuning, queries=allies.spot_queries(), reserve=reserve, seed=seed)
    return party, Rules(field, party)


def _spawn(world: bt.World, factory: Any, name: str) -> None:
    # No radius: the field moves heroes, and the world must not push them apart.
    tags = ["hero", "player" if name == PLAYER else "companion"]
    board = {"health": pieces.HERO_HEALTH, "max_health": pieces.HERO_HEALTH, "action": ""}
    world.spawn(factory, pieces.BASE, name=name, tags=tags, board=board, moved_by="host")
