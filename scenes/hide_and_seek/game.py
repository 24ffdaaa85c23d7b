"""The rules."""

import functools
import itertools
import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ... import bt, models
from .. import read_settings
from . import arena, belief, enemy, fair, hunt, player, tastes
from .settings import MODELS, Settings

STEP = 0.1
TIME_LIMIT = 180.0
CATCH_RANGE = PICKUP_RANGE = 1.0

# A patrol move that turns back by more than 120 degrees from the one before is a reversal.
_REVERSAL_COSINE = -0.5


class HideAndSeek:
    def __init__(self, seed: int, settings: Settings, tactics: hunt.Tactics | None = None) -> None:
        ground, tactics = settings.load_arena(), tactics or hunt.Tactics()
        metre = self.metre = ground.metre
        model = settings.load_model()
        info = settings.load_dial() if settings.is_hunt else model.info if model else models.ModelInfo()
        usual = list(info.levels)[-1 if settings.is_hunt else len(info.levels) // 2]
        difficulty = usual if settings.difficulty is None else settings.difficulty
        info.reference(difficulty, "capture")
        self.levels = list(info.levels) if model or settings.learns else []
        self.is_human = settings.player == "human"

        # A step here is several frames of a real game, and the budget is meant for one.
        budget: dict[str, Any] = {"query_budget": math.inf} if settings.is_hunt else {}
        world = self.world = bt.World(ground.level, seed, **budget)
        world.board["difficulty"] = difficulty
        self._items = {at: world.add(at=at, tags=["item"]) for at in ground.items}
        player_at, enemy_at = ground.spawns(world.rng)
        player_heading, enemy_heading = world.rng.uniform(-math.pi, math.pi, 2)
        self.player = _add_player(world, settings, player_at, player_heading, seed)
        if settings.is_hunt:
            query = hunt.patrol_query(settings.patrol, tactics, metre)
            tree = functools.partial(hunt.tree, query, settings.knowledge, info, tactics, metre)
        else:
            plain = fair.tree if settings.knowledge == "fair" else enemy.tree
            tree = functools.partial(plain, settings.patrol, model, metre)
        self.enemy = world.spawn(
            tree,
            enemy_at,
            name="enemy",
            heading=enemy_heading,
            speed=enemy.PATROL_SPEED * metre,
            radius=arena.BODY_RADIUS * metre,
            senses=enemy.senses(metre, settings.light),
            board={"visited": [], "defends": True},
        )
        self._habits = settings.load_habits(tactics) if settings.is_hunt else None
        if self._habits:
            hunt.begin(self.enemy, self._habits, tactics, metre)
        elif settings.knowledge == "fair":
            belief.begin(self.enemy, metre)
        self.enemy.board.observe("visited", lambda key, old, new: self._stops.append(new[-1]))
        self._stops: list[arena.Point] = []
        self._start, self._memory = player_at, settings.memory
        self._pickups: list[arena.Point] = []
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
            self._pickups.append(at)
            self.player.board["last pickup"] = at
            self._count("pickup")
        if not self._items:
            self._outcome = "cleared"
        elif math.dist(player_at, enemy_at) <= CATCH_RANGE * self.metre:
            self._outcome = "caught"
            self._count("capture")
        elif self.world.steps >= round(TIME_LIMIT / STEP):
            self._outcome = "timeout"
        if self._outcome and self._habits and self._memory:
            self._habits.learn(self._pickups, self._start)
            self._habits.save(self._memory)
            self._memory = None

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
        } | self._log()

    def _log(self) -> dict[str, Any]:
        """All that habits are learned from, and only once the game is over."""
        if not self._habits:
            return {}
        return {"start": list(self._start), "visits": list(map(self._habits.places.index, self._pickups))}

    def _count(self, event: str) -> None:
        if self.sampler:
            self.sampler.count(event)


def _add_player(world: bt.World, settings: Settings, at: arena.Point, heading: float, seed: int) -> bt.Entity:
    ground = settings.load_arena()
    metre, radius = ground.metre, arena.BODY_RADIUS * ground.metre
    if settings.player == "idle":
        return world.add("player", at, heading=heading, radius=radius)
    body = {"name": "player", "heading": heading, "speed": player.SPEED * metre, "radius": radius}
    if settings.player == "human":
        return world.spawn(player.await_orders, at, **body)
    skill = player.SKILLS[settings.player]
    taste = tastes.of(settings.player, ground, settings.habit, settings.loyalty, seed)
    return world.spawn(
        functools.partial(player.tree, skill, metre, taste), at, senses=player.senses(skill, metre), **body
    )


def default_model(settings: Mapping[str, Any]) -> Path | None:
    """None with knowledge=blind, since habits are of one player."""
    return MODELS.get(read_settings(Settings, {"knowledge": settings.get("knowledge", "full")}).knowledge)


def habits(settings: Mapping[str, Any]) -> models.Habits | None:
    """What the enemy knows of the player to begin with, if these settings are ones in which it learns habits."""
    given = read_settings(Settings, settings)
    return given.load_habits(hunt.Tactics()) if given.knowledge == "blind" else None


def plays_in_order(settings: Mapping[str, Any]) -> bool:
    """With a memory, each game depends on those before it."""
    return bool(settings.get("memory"))


def make(seed: int, settings: Mapping[str, Any] | None = None) -> HideAndSeek:
    return HideAndSeek(seed, read_settings(Settings, settings))
