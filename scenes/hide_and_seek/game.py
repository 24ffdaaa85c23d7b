"""The rules, and the settings."""

import functools
import itertools
import math
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

from ... import bt, models
from ...common import OutwitError
from .. import Range, read_settings
from . import arena, belief, enemy, fair, player

STEP = 0.1
TIME_LIMIT = 180.0
CATCH_RANGE = PICKUP_RANGE = 1.0
MODELS = {"full": Path(__file__).with_name("threat.onnx"), "fair": Path(__file__).with_name("fair.onnx")}

# A patrol move that turns back by more than 120 degrees from the one before is a reversal.
_REVERSAL_COSINE = -0.5


@dataclass(frozen=True)
class Settings:
    patrol: Literal["random", "sight", "model", "defend"] = "model"
    difficulty: float | str | None = None
    """By default, the middle one of the model's levels."""
    knowledge: Literal["full", "fair"] = "full"
    player: Literal["novice", "regular", "expert", "idle", "human"] = "regular"
    model: str | None = None
    layout: Annotated[int, Range(0)] = 0
    """The seed of the pillars and items."""
    level: str | None = None
    walls: str | None = None
    """The level's wall layer, if it is not obvious."""
    metre: Annotated[float, Range(above_zero=True)] | None = None
    """The length of a metre in the level's units. By default, one cell."""

    def __post_init__(self) -> None:
        if (self.patrol, self.knowledge) == ("defend", "fair"):
            raise OutwitError("patrol=defend has to know where the player is. Leave out knowledge=fair.")

    def load_model(self) -> models.Model | None:
        if not (self.model or self.patrol in ("model", "defend")):
            return None
        model = models.Model.load(self.model or MODELS[self.knowledge])
        if ("trip" in model.info.features) != (self.knowledge == "fair"):
            other = "full" if self.knowledge == "fair" else "fair"
            raise OutwitError(f"{model.path} was trained with knowledge={other}. Set that, or train another.")
        return model

    def ground(self) -> arena.Arena:
        if self.level is None:
            return arena.pillar_field(self.layout)
        file = Path(self.level)
        return arena.from_file(
            self.level, file.exists() and file.stat().st_mtime_ns, self.walls, self.metre, self.layout
        )


class HideAndSeek:
    def __init__(self, seed: int, settings: Settings) -> None:
        ground = settings.ground()
        metre = self.metre = ground.metre
        model = settings.load_model()
        info = model.info if model else models.ModelInfo()
        difficulty = list(info.levels)[len(info.levels) // 2] if settings.difficulty is None else settings.difficulty
        info.reference(difficulty, "capture")
        self.levels = list(model.info.levels) if model else []
        self.is_human = settings.player == "human"

        world = self.world = bt.World(ground.level, seed)
        world.board["difficulty"] = difficulty
        self._items = {at: world.add(at=at, tags=["item"]) for at in ground.items}
        player_at, enemy_at = ground.spawns(world.rng)
        player_heading, enemy_heading = world.rng.uniform(-math.pi, math.pi, 2)
        radius = arena.BODY_RADIUS * metre
        if settings.player == "idle":
            self.player = world.add("player", player_at, heading=player_heading, radius=radius)
        elif settings.player == "human":
            body = {"heading": player_heading, "speed": player.SPEED * metre, "radius": radius}
            self.player = world.spawn(player.await_orders, player_at, name="player", **body)
        else:
            skill = player.SKILLS[settings.player]
            self.player = world.spawn(
                functools.partial(player.tree, skill, metre),
                player_at,
                name="player",
                heading=player_heading,
                speed=player.SPEED * metre,
                radius=radius,
                senses=player.senses(skill, metre),
            )
        is_fair = settings.knowledge == "fair"
        self.enemy = world.spawn(
            functools.partial(fair.tree if is_fair else enemy.tree, settings.patrol, model, metre),
            enemy_at,
            name="enemy",
            heading=enemy_heading,
            speed=enemy.PATROL_SPEED * metre,
            radius=radius,
            senses=enemy.senses(metre),
            board={"visited": [], "defends": True},
        )
        if is_fair:
            belief.begin(self.enemy, metre)
        self.enemy.board.observe("visited", lambda key, old, new: self._stops.append(new[-1]))
        self._stops: list[arena.Point] = []
        self._still_steps = 0
        self._outcome = ""
        self.sampler: bt.Sampler | None = None

    @property
    def done(self) -> bool:
        return bool(self._outcome)

    @property
    def has_ended(self) -> bool:
        """By its rules, and not by the clock or by being left."""
        return self._outcome in ("caught", "cleared")

    @property
    def score(self) -> int:
        return arena.ITEMS - len(self._items)

    def positions(self) -> dict[str, arena.Point | None]:
        at = self.player.position
        return {"player": at, "enemy": self.enemy.position, "capture": at if self._outcome == "caught" else None}

    def step(self) -> None:
        before = self.enemy.position
        self.world.step(STEP)
        player_at, enemy_at = self.player.position, self.enemy.position
        self._still_steps += enemy_at == before
        reach = PICKUP_RANGE * self.metre
        for at in [at for at in self._items if math.dist(at, player_at) <= reach]:
            self.world.despawn(self._items.pop(at))
            self._count("pickup")
        if not self._items:
            self._outcome = "cleared"
        elif math.dist(player_at, enemy_at) <= CATCH_RANGE * self.metre:
            self._outcome = "caught"
            self._count("capture")
        elif self.world.steps >= round(TIME_LIMIT / STEP):
            self._outcome = "timeout"

    def result(self) -> dict[str, Any]:
        moves = [complex(*b) - complex(*a) for a, b in itertools.pairwise(self._stops) if a != b]
        turns = [(b / a).real / abs(b / a) for a, b in itertools.pairwise(moves)]
        return {
            "score": self.score,
            "duration": round(self.world.time, 6),
            "outcome": self._outcome or "unfinished",
            "enemy_still": self._still_steps / max(self.world.steps, 1),
            "enemy_moves": len(moves),
            "enemy_reversals": sum(cosine < _REVERSAL_COSINE for cosine in turns),
        }

    def _count(self, event: str) -> None:
        if self.sampler:
            self.sampler.count(event)


def default_model(settings: Mapping[str, Any]) -> Path:
    return MODELS[read_settings(Settings, {"knowledge": settings.get("knowledge", "full")}).knowledge]


def make(seed: int, settings: Mapping[str, Any] | None = None) -> HideAndSeek:
    return HideAndSeek(seed, read_settings(Settings, settings))
