"""An action of a game that is built on `bt.World`, and how an actor carries one out."""

import math
from collections.abc import Callable, Iterable
from dataclasses import KW_ONLY, dataclass
from typing import Any, NamedTuple

import numpy as np

from ....bt import Agent, Entity, World
from ....common.axes import ground_offset, shifted
from ....common.checks import finite, number
from ....common.errors import OutwitError

Position = tuple[float, ...]


@dataclass(frozen=True)
class Action:
    """Walk to a target, spend some time there, and have an effect.

    Its functions also run in forks, so they must reach the game only through their arguments.

    Args:
        effect: Takes the actor and the target, when the time is up.
        at: The tag of its targets, or a function of the world that lists entities or positions.
        reach: How near the actor must get. By default, it acts from where it stands.
        seconds: Of work, once it is there.
        when: Takes the actor and the target, and says whether the action can begin.
        start: Takes them as it begins: to pay its price, say.
        is_shared: Whether several can do it at one target at once.
    """

    effect: Callable[[Entity, Any], object]
    at: str | Callable[[World], Iterable[Any]]
    _: KW_ONLY
    reach: float = math.inf
    seconds: float = 0.0
    when: Callable[[Entity, Any], object] | None = None
    start: Callable[[Entity, Any], object] | None = None
    is_shared: bool = True

    def __post_init__(self) -> None:
        for name in ("effect", "when", "start"):
            if not (callable(given := getattr(self, name)) or (given is None and name != "effect")):
                raise OutwitError(f"An action's {name} is a function of the actor and the target, not {given!r:.80}.")
        if not (isinstance(self.at, str) or callable(self.at)):
            raise OutwitError(f"An action is done at a tag, or a function of the world, not at {self.at!r:.80}.")
        number(self.reach, "An action's reach", 0)
        finite(self.seconds, "An action's seconds", 0)

    def targets(self, world: World) -> list[Any]:
        found = world.tagged(self.at) if isinstance(self.at, str) else self.at(world)
        return [each if isinstance(each, Entity) else tuple(map(float, position_of(each))) for each in found]


class Job(NamedTuple):
    """An action that is under way. An actor's board holds it as a plain tuple, so that any save can."""

    action: str
    target: Entity | Position
    seconds_left: float
    goal: Position | None = None
    """Where an agent was last sent."""
    way: tuple[Position, ...] = ()
    """What is left of the path of an actor that is no agent."""


def position_of(target: Any) -> Position:
    return getattr(target, "position", target)


def carry_on(job: Job, action: Action, actor: Entity, speed: float | None, dt: float) -> Job | None:
    """Returns what is left to do. `speed` is that of an actor that is no agent; with None, it need not walk."""
    order = actor.order if isinstance(actor, Agent) else None
    is_ours = order is not None and order.goal == job.goal
    is_there = actor.distance_to(position_of(job.target)) <= action.reach * (1 + 1e-6)
    is_gone = job.target not in action.targets(actor.world)
    if order and is_ours and (is_there or is_gone):
        order.cancel()
    if is_gone:
        return None
    if not is_there and isinstance(actor, Agent):
        return _send(job, action, actor, is_ours)
    if not is_there and speed is not None:
        return _slide(job, actor, speed * dt)
    if job.seconds_left > dt + 1e-9:
        return Job(job.action, job.target, job.seconds_left - dt)
    action.effect(actor, job.target)
    return None


def _send(job: Job, action: Action, agent: Agent, is_on_its_way: bool) -> Job | None:
    """It gives up if there is no path, if it gets stuck, or if another branch of its tree sends it elsewhere."""
    goal, order = position_of(job.target), agent.order
    if order and is_on_its_way:
        if goal != job.goal:
            order.retarget(goal)
    elif job.goal == goal or (order and job.goal):
        return None
    else:
        order = agent.move_to(goal, within=action.reach)
    return Job(job.action, job.target, job.seconds_left, order.goal)


def _slide(job: Job, actor: Entity, length: float) -> Job | None:
    """Along the cheapest path, through any other body, and across a link as if it were ground."""
    world, here, goal = actor.world, actor.position, position_of(job.target)
    way = list(job.way)
    if goal != job.goal or not way:
        if world.navigator is None:
            way = [goal]
        elif path := world.navigator.path(here, goal, world.walker_of(actor)):
            way = list(path.points[1:])
        else:
            return None
    up = world.navigator and world.navigator.up
    while way and (gap := math.hypot(*ground_offset(here, way[0], up))) <= length:
        here, length = way.pop(0), length - gap
    actor.position = _toward(actor, here, way[0], length) if way else here
    return Job(job.action, job.target, job.seconds_left, goal, tuple(way))


def _toward(actor: Entity, here: Position, corner: Position, length: float) -> Position:
    """So far along a straight stretch. On a mesh it follows the ground, unless the stretch leaves that."""
    navigator = actor.world.navigator
    up = navigator and navigator.up
    dx, dy = ground_offset(here, corner, up)
    share = length / math.hypot(dx, dy)
    there = shifted(here, dx * share, dy * share, up)
    if not up:
        return there
    walked = tuple(navigator.slide(np.array([here]), np.array([there]), actor.world.walker_of(actor))[0].tolist())
    return walked if math.hypot(*ground_offset(walked, there, up)) < length / 100 else there
