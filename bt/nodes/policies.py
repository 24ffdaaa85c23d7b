"""Acting by a trained policy. A Gymnasium environment observes and acts through the same functions."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, TypeAlias

import numpy as np
from py_trees.common import Status

from ...common.axes import shifted
from ...common.checks import Floats, Point, finite, positive, whole
from ...common.errors import OutwitError, listing
from ...common.files import FilePath
from ...eqs import Decision, Option
from ...eqs.space.surface import onto_surface
from ...models import Model
from ..core.clock import next_beat
from ..core.entity import body_of
from ..core.settings import Number, Setting
from ..trees.ticking import RUNNING
from .moving import Mover

_WORK = 100
"""About what an observation and one run of a small model take, in units of the query budget."""
_INTERVAL, _TEMPERATURE = Setting(finite, "interval", 0), Setting(finite, "temperature", 0)


@dataclass(frozen=True)
class Axes:
    """A continuous action: `act` is given the agent, and an array with a number from -1 to 1 for each name."""

    names: Sequence[str]
    act: Callable[[Any, Floats], object]


Observe: TypeAlias = Callable[[Any], Any]
Actions: TypeAlias = Mapping[str, Callable[[Any], object]] | Axes


def action_names(actions: Actions) -> tuple[str, ...]:
    """It also checks them."""
    if isinstance(actions, Axes) and actions.names and not isinstance(actions.names, str) and callable(actions.act):
        return tuple(actions.names)
    if isinstance(actions, Mapping) and actions and all(map(callable, actions.values())):
        return tuple(map(str, actions))
    raise OutwitError(f"Actions are {{name: function of the agent}} or bt.Axes(names, function), not {actions!r:.80}.")


def observation(observe: Observe, subject: Any) -> np.ndarray:
    """A flat row of float32, which is all that a policy is ever given."""
    seen = observe(subject)
    try:
        with np.errstate(over="ignore"):
            row = np.array(seen, dtype=np.float32).ravel()
    except (TypeError, ValueError):
        raise OutwitError(f"An observation must be a list or an array of numbers, not {seen!r:.80}.") from None
    if not len(row):
        raise OutwitError("The observation is empty. Give observe= a function that returns some numbers.")
    for index in np.flatnonzero(~np.isfinite(row))[:1]:
        name = f'"{names[index]}"' if (names := getattr(observe, "names", ())) else index
        raise OutwitError(f"Number {name} of the observation is {row[index]}. Give a finite one, such as 0.")
    return row


def perform(actions: Actions, action: Any, subject: Any) -> object:
    """`action` is the position of one of the actions, or the numbers for axes."""
    if isinstance(actions, Axes):
        return actions.act(subject, np.clip(np.asarray(action, np.float64), -1, 1))
    return list(actions.values())[action](subject)


def compass(
    stride: float, directions: int = 8, walk: Callable[[Any, Point], object] | None = None
) -> dict[str, Callable[[Any], object]]:
    """Actions: "wait", which lets a move go on, and a walk of `stride` in each direction, such as "walk 90".

    Args:
        walk: Sends an agent to a point. By default, its `move_to`.
    """
    stride, directions = positive(stride, "stride"), whole(directions, "directions", 2)
    angles = [360 * index / directions for index in range(directions)]
    return {"wait": _wait, **{f"walk {angle:g}": _Walk(stride, math.radians(angle), walk) for angle in angles}}


def _wait(agent: Any) -> None:
    pass


@dataclass(frozen=True)
class _Walk:
    stride: float
    angle: float
    walk: Callable[[Any, Point], object] | None

    def __call__(self, agent: Any) -> None:
        navigator, up = agent.world.navigator, body_of(agent).up
        goal: Any = shifted(agent.position, self.stride * math.cos(self.angle), self.stride * math.sin(self.angle), up)
        if navigator and navigator.up:
            goal = tuple(onto_surface(navigator, np.array([goal]), agent.world.walker_of(agent))[0].tolist())
        if (level := agent.world.level) is not None:
            goal = level.nearest_open(goal, agent.radius) or goal
        if self.walk is None:
            agent.move_to(goal)
        else:
            self.walk(agent, goal)


class RunPolicy(Mover):
    """Observes, runs an ONNX model and acts, at an interval. It runs until an action returns SUCCESS or FAILURE.

    When it stops, so does a move that one of its actions began.

    Args:
        model: Gives a score for each action, such as a logit or a Q-value, or a number for each of the `Axes`.
        observe: A function of the agent that returns the model's row of features, such as `Surroundings`.
        actions: Functions of the agent by name, in the order of the model's outputs, or `Axes`.
        interval: Seconds between choices. By default the model's own, or else every tick.
        temperature: With 0 it takes the best action. Otherwise it draws one by the softmax of score / temperature.
    """

    saved: ClassVar = {"policy.due": "_due"}

    def __init__(
        self,
        model: FilePath | Model,
        observe: Observe,
        actions: Actions,
        interval: Number | None = None,
        temperature: Number = 0.0,
        name: str | None = None,
    ) -> None:
        self.model = model if isinstance(model, Model) else Model.load(model)
        super().__init__(name or f"Policy {self.model.path.stem}")
        if not callable(observe):
            raise OutwitError(f"observe must be a function of the agent, such as bt.Surroundings, not {observe!r:.80}.")
        if isinstance(actions, Axes) and temperature != 0:
            raise OutwitError("A temperature draws among named actions. Leave it out with bt.Axes.")
        _check_names(self.model, "outputs", self.model.info.outputs, action_names(actions), "actions")
        if (names := tuple(getattr(observe, "names", ()))) and self.model.info.features:
            _check_names(self.model, "features", self.model.info.features, names, "observed numbers")
        self.observe, self.actions = observe, actions
        self.interval = _INTERVAL.checked((self.model.info.interval or 0.0) if interval is None else interval)
        self.temperature = _TEMPERATURE.checked(temperature)
        self._due = 0.0

    def initialise(self) -> None:
        self._due = self.world.time

    def update(self) -> Status:
        if not (self.world.has_reached(self._due) and self.has_turn(_WORK, may_succeed=False)):
            return RUNNING
        interval = _INTERVAL.now(self.interval, self.board)
        self._due = next_beat(self._due, interval, self.world.time) if interval else self.world.time
        scores, before = self._scores(), self.agent.order
        outcome = perform(self.actions, scores if isinstance(self.actions, Axes) else self._choose(scores), self.agent)
        if self.agent.order is not before:
            self._order = self.agent.order
        return outcome if type(outcome) is Status else RUNNING

    def _scores(self) -> Floats:
        model, row = self.model, observation(self.observe, self.agent)
        if len(row) != (model.width or len(row)):
            raise OutwitError(
                f"{model.path} takes {model.width} features, but the observation has {len(row)}. "
                "Give the node the observe= that the policy was trained with."
            )
        scores = model.predict(row[None])[0]
        # A policy may rule an action out with minus infinity.
        if not (np.isfinite(scores.max()) and len(scores) == len(model.info.outputs)):
            raise OutwitError(f"{model.path} gives the scores {listing(scores)}. Train or export it again.")
        return scores

    def _choose(self, scores: Floats) -> int:
        chosen, reason = int(scores.argmax()), "the highest score"
        if temperature := _TEMPERATURE.now(self.temperature, self.board):
            weights = np.exp((scores - scores.max()) / temperature)
            chosen = int(self.world.rng.choice(len(scores), p=weights / weights.sum()))
            reason = f"drawn with a chance of {weights[chosen] / weights.sum():.0%}"
        options = tuple(
            Option(name, score) if score > -math.inf else Option(name, None, ruled_out="by the policy")
            for name, score in zip(action_names(self.actions), scores.tolist(), strict=True)
        )
        self.agent.decisions[self.name] = Decision(self.name, options, chosen, reason)
        return chosen


def _check_names(model: Model, kind: str, own: tuple[str, ...], given: tuple[str, ...], what: str) -> None:
    """Names count only if the file has some of the same: another tool's file has names of its own."""
    remedy = "Give the node those that the policy was trained with, in the same order."
    if len(own) != len(given):
        raise OutwitError(f"{model.path} has {len(own)} {kind}, but there are {len(given)} {what}. {remedy}")
    if own != given and set(own) & set(given):
        raise OutwitError(f"{model.path} has the {kind} {listing(own)}, but the {what} are {listing(given)}. {remedy}")
