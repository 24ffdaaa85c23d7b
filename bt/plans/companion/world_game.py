"""The `Game` of a `bt.World`, whose futures are forks of that world."""

import copy
import math
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np

from ....bt import Agent, Entity, World
from ....common.axes import upright
from ....common.checks import Point, as_point, positive, whole
from ....common.errors import OutwitError, unknown
from .actions import Action, Job, carry_on, position_of
from .game import Act, Game
from .regions import Region

JOB = "companion.job"
"""The key of an actor's board that holds its action."""
# A region to try spans this share of the map, so that a target which moves meanwhile is still in it.
_AROUND = 1 / 16


class WorldGame(Game):
    """Your own systems and trees play its futures. An actor is the entity under that name on the world's board.

    Args:
        world: Or None, if its party is for `World.load`.
        score, features: Functions of a world. See `Game`.
        bounds: By default, those of the world's level.
        speed: That of an actor that is no agent, as the player often is. By default, it acts without walking.
        targets: How many of each action's targets a companion tries, nearest first, besides the player's places.
        work: What a fork, or one step of it, takes from the world's `query_budget`. It is also the fork's budget.
    """

    def __init__(
        self,
        world: World | None,
        actions: Mapping[str, Action],
        score: Callable[[World], float],
        features: Callable[[World], Mapping[str, float]] | None = None,
        *,
        bounds: tuple[float, float, float, float] | None = None,
        speed: float | None = None,
        targets: int = 3,
        work: float = 25_000,
    ) -> None:
        if not isinstance(world, World | None):
            raise OutwitError(f"A WorldGame takes a bt.World first, not {world!r:.80}.")
        if not (isinstance(actions, Mapping) and all(isinstance(each, Action) for each in actions.values())):
            raise OutwitError(f"The actions must be a dictionary of names and companion.Action, not {actions!r:.80}.")
        if not callable(score) or not (features is None or callable(features)):
            raise OutwitError("The score and the features must be functions that take a world.")
        if not (bounds := bounds or (world and world.level and world.level.bounds)):
            raise OutwitError("Without a world that has a level, give the map's rectangle as bounds=(x0, y0, x1, y1).")
        self.actions, self.bounds, self.queue_work = tuple(actions), bounds, positive(work, "work")
        self._world, self._actions, self._score, self._features = world, dict(actions), score, features
        self._speed, self._targets = speed if speed is None else positive(speed, "speed"), whole(targets, "targets")
        self._actors: tuple[str, ...] = ()
        self._is_copy = False

    @property
    def world(self) -> World:
        if self._world is None:
            raise OutwitError("This WorldGame has no world yet. Pass its party to World.load, and step that world.")
        return self._world

    def features(self) -> Mapping[str, float]:
        return self._features(self.world) if self._features else {}

    def score(self) -> float:
        return self._score(self.world)

    def spots(self, action: str, region: Region) -> Iterable[Point]:
        return [spot_of(target, self.world) for target in self._action(action).targets(self.world)]

    def regions_to_try(self, actor: str, action: str) -> Iterable[Region]:
        if (entity := self._actor(actor)) is None:
            return []
        targets = [each for each in self._action(action).targets(self.world) if self._may(entity, action, each)]
        nearest = sorted(targets, key=lambda each: entity.distance_to(position_of(each)))[: self._targets]
        x0, y0, x1, y1 = self.bounds
        half = _AROUND * max(x1 - x0, y1 - y0) / 2
        spots = [spot_of(each, self.world) for each in nearest]
        return [Region(x - half, y - half, x + half, y + half) for x, y in spots]

    def contexts(self, actor: str) -> Mapping[str, Any]:
        return {"self": spot_of(self._actor(actor), self.world)}

    def is_possible(self, actor: str, action: str, spot: Point) -> bool:
        return self._target(actor, action, spot) is not None

    def perform(self, actor: str, action: str, spot: Point) -> None:
        """You may call it for the player too, whom the game then walks there."""
        entity, target, chosen = self._actor(actor), self._target(actor, action, spot), self._action(action)
        if entity is None or target is None:
            raise OutwitError(f'"{actor}" cannot {action} at {spot} now. Ask is_possible first.')
        if chosen.start:
            chosen.start(entity, target)
        entity.board[JOB] = tuple(Job(action, target, chosen.seconds))

    def doing(self, actor: str) -> Act | None:
        job = _job_of(self._actor(actor))
        return job and Act(job.action, spot_of(job.target, self.world))

    def advance(self, dt: float) -> None:
        self._carry_on(dt)
        self.world.step(dt)

    def copy(self, seed: int) -> "WorldGame":
        """In the fork, the player and the companions start nothing, and no party thinks."""
        fork = self.world.fork(seed, self.queue_work)
        for name in [name for name, system in fork.systems.items() if isinstance(getattr(system, "game", None), Game)]:
            fork.remove_system(name)
        for name in self._actors:
            if isinstance(agent := fork.board[name], Agent):
                agent.enabled = False
        twin = copy.copy(self)
        vars(twin).update(_world=fork, _is_copy=True)
        return twin

    def close(self) -> None:
        if self._is_copy:
            self.world.close()

    def on_party_step(self, world: World | None, actors: tuple[str, ...], dt: float) -> None:
        self._world, self._actors = world or self._world, actors
        if dt:
            self._carry_on(dt)

    def _carry_on(self, dt: float) -> None:
        for entity in filter(None, map(self._actor, self._actors)):
            if job := _job_of(entity):
                entity.board[JOB] = None
                if left := carry_on(job, self._action(job.action), entity, self._speed, dt):
                    entity.board[JOB] = tuple(left)

    def _actor(self, name: str) -> Entity | None:
        """None for one that has been despawned."""
        found = self.world.board[name]
        if not isinstance(found, Entity | None):
            raise OutwitError(f'The board key "{name}" holds {found!r:.80}. Give that name to the actor\'s entity.')
        return found

    def _action(self, name: str) -> Action:
        if name not in self._actions:
            raise unknown("The game", "action", name, self._actions)
        return self._actions[name]

    def _target(self, actor: str, action: str, spot: Point) -> Any:
        """The nearest that is open at a spot: on floors, there may be several."""
        entity, spot = self._actor(actor), spot_of(spot, self.world)
        if entity is None:
            return None
        there = [each for each in self._action(action).targets(self.world) if spot_of(each, self.world) == spot]
        there = [each for each in there if self._may(entity, action, each)]
        return min(there, key=lambda each: math.dist(entity.position, position_of(each)), default=None)

    def _may(self, entity: Entity, name: str, target: Any) -> bool:
        action = self._actions[name]
        if not action.is_shared:
            others = [_job_of(other) for other in map(self._actor, self._actors) if other is not entity]
            if any(job and job[:2] == (name, target) for job in others):
                return False
        return action.when is None or bool(action.when(entity, target))


def _job_of(entity: Entity | None) -> Job | None:
    plain = entity and entity.board.get(JOB)
    return Job(*plain) if plain else None


def spot_of(target: Any, world: World) -> Point:
    """An entity or a position as it is seen from above, on whatever floor."""
    position = position_of(target)
    if isinstance(position, tuple | list | np.ndarray) and len(position) == 3:
        position = upright(tuple(position), world.navigator and world.navigator.up)[:2]
    return as_point(position, "A spot")
