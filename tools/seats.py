"""Where a learner sits in a scene, and what it sees and does there unless its user says otherwise."""

import functools
import math
import numbers
import re
import zlib
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np

from .. import bt, eqs
from ..common.checks import Floats
from ..common.errors import OutwitError, listing
from ..scenes import Controls
from .terminal import TextGame

_NEAREST = 3
_NEAREST_IN_ALL = 8
"""A scene with few kinds of thing shows more of each."""
_AIMS = 6
_CHOICES = 8
_BUCKETS = 32


class Seat:
    """A seat in one game after another. In this plainest kind, functions are given the game itself."""

    game: Any
    subject: Any
    """What the functions that observe and act are given."""

    def take(self, game: Any) -> None:
        self.game = self.subject = game

    def is_waiting(self) -> bool:
        """Whether there is nothing to decide yet."""
        return False

    def mask(self) -> list[bool] | None:
        """Which of the default actions can be taken now, if the seat knows."""
        return None

    def default_observe(self, interval: float) -> Callable[[Any], Any]:
        names = _numeric(self.game.result())
        return lambda game: np.arcsinh(list(map(game.result().get, names)))

    def default_actions(self, interval: float) -> Mapping[str, Callable[[Any], object]]:
        raise OutwitError(
            "This scene has no controls, no choices and no lone agent, so nothing says what a learner can do. "
            "Name an agent with agent=, or give actions={name: function of the game}."
        )


class BodySeat(Seat):
    """A person's avatar, or an agent whose tree is taken away."""

    def __init__(self, scene: Any, agent: str | None) -> None:
        self._scene, self._agent = scene, agent

    def take(self, game: Any) -> None:
        self.game = game
        if self._agent is None and hasattr(self._scene, "controls"):
            self._controls: Controls | None = self._scene.controls(game)
            if self._controls is None or self._controls.avatar is None:
                raise OutwitError("With these settings a script plays. Leave that setting out, or name an agent=.")
            self.subject = self._controls.avatar
            return
        if not isinstance(getattr(game, "world", None), bt.World):
            raise OutwitError("agent= needs a game that has a `world`. Leave it out, and give actions=.")
        agents = game.world.agents
        self._controls, self.subject = None, agents[0] if self._agent is None else game.world.board.get(self._agent)
        if not isinstance(self.subject, bt.Agent):
            named = [key for key, value in game.world.board.items() if isinstance(value, bt.Agent)]
            raise OutwitError(f'The game starts with no agent called "{self._agent}". It has: {listing(named)}.')
        game.world.replace_tree(self.subject, _await_actions)

    def is_waiting(self) -> bool:
        """Once the body is gone, the game is played out, since its score may still depend on what the body did."""
        return not self.subject.alive

    def default_observe(self, interval: float) -> bt.Surroundings:
        me, world = self.subject, self.subject.world
        others = [each for each in world.entities.values() if each is not me]
        named = [key for key, each in world.board.items() if isinstance(each, bt.Entity) and each is not me]
        # A scene's looks also list the kinds of thing that come later in a game.
        drawn = [each for each in (self._controls.looks if self._controls else ()) if each not in world.board]
        tags = sorted({*drawn, *(tag for each in others for tag in each.tags)})
        own = _numeric(me.properties)
        return bt.Surroundings(
            near=[*(key for key in named if not world.board[key].tags), *map(eqs.Tagged, tags)],
            reach=_extent(world) or 20 * self._stride(interval),
            count=max(_NEAREST, min(_NEAREST_IN_ALL // (len(tags) or 1), len(others))),
            properties=[key for key in own if any(key in each.properties for each in others)],
            keys=list(dict.fromkeys([*own, *(key for key in _numeric(world.board) if key != "difficulty")])),
            feelers=4 * self._stride(interval) if world.sight else None,
        )

    def default_actions(self, interval: float) -> dict[str, Callable[[Any], object]]:
        if self._controls is None:
            return bt.compass(self._stride(interval))
        actions = bt.compass(self._stride(interval), walk=self._walk)
        for index, action in enumerate(self._controls.actions):
            label = f"{action.label} ({action.key})" if action.label in actions else action.label
            actions[label] = functools.partial(self._press, index, 0)
            for rank in range(1, 1 + _AIMS * action.aims):
                actions[f"{label} at nearest {rank}"] = functools.partial(self._press, index, rank)
        return actions

    def _stride(self, interval: float) -> float:
        """Long enough to keep walking until the next choice."""
        stride = max(self._controls.stride if self._controls else 0, getattr(self.subject, "speed", 0) * interval)
        return stride or 1.0

    def _walk(self, avatar: bt.Entity, goal: Any) -> None:
        if self._controls:
            self._controls.walk(goal)

    def _press(self, index: int, rank: int, avatar: bt.Entity) -> None:
        """With the pointer on the avatar, or on the entity that is so many from it."""
        others = (each for each in avatar.world.entities.values() if each is not avatar)
        aims = [avatar, *sorted(others, key=avatar.distance_to)] if rank else [avatar]
        if self._controls and rank < len(aims):
            self._controls.actions[index].act(aims[rank].position)


class TextSeat(Seat):
    """A game of text and choices."""

    def take(self, game: Any) -> None:
        super().take(game)
        self._text = ""

    def is_waiting(self) -> bool:
        return not self.game.choices

    def mask(self) -> list[bool]:
        return [True, *(index < len(self.game.choices) for index in range(_CHOICES))]

    def default_observe(self, interval: float) -> Callable[[Any], Any]:
        return self._words

    def default_actions(self, interval: float) -> dict[str, Callable[[Any], object]]:
        choices = {f"choice {index + 1}": functools.partial(_choose, index) for index in range(_CHOICES)}
        return {"wait": lambda game: None, **choices}

    def _words(self, game: TextGame) -> Floats:
        self._text = " ".join(game.take_text()) or self._text
        if len(game.choices) > _CHOICES:
            raise OutwitError(f"The game offers over {_CHOICES} choices. Give your own observe= and actions=.")
        texts = [self._text, *game.choices, *[""] * (_CHOICES - len(game.choices))]
        return np.concatenate([_hashed(re.findall(r"\w+", text.casefold())) for text in texts])


def seat_in(scene: Any, game: Any, agent: str | None, has_actions: bool) -> Seat:
    """The seat that suits a game, already taken."""
    world = getattr(game, "world", None)
    if agent is not None or hasattr(scene, "controls"):
        seat = BodySeat(scene, agent)
    elif isinstance(game, TextGame):
        seat = TextSeat()
    else:
        is_lone = isinstance(world, bt.World) and len(world.agents) == 1
        seat = BodySeat(scene, None) if is_lone and not has_actions else Seat()
    seat.take(game)
    return seat


def _await_actions() -> bt.Node:
    return bt.Wait(math.inf, name="Await actions")


def _choose(index: int, game: TextGame) -> None:
    if index < len(game.choices):
        game.choose(game.choices[index])


def _hashed(words: Iterable[str]) -> Floats:
    """How often the words of each bucket occur, scaled to length 1."""
    counts = np.zeros(_BUCKETS)
    for word in words:
        counts[zlib.crc32(word.encode()) % _BUCKETS] += 1
    return counts / (np.linalg.norm(counts) or 1)


def _numeric(values: Mapping[str, Any]) -> list[str]:
    return [key for key, value in values.items() if isinstance(value, numbers.Real)]


def _extent(world: bt.World) -> float:
    """The level's diagonal, or without one, twice that of the box around everything."""
    if world.level is not None:
        return math.dist(world.level.bounds[:2], world.level.bounds[2:])
    return 2 * float(np.linalg.norm(np.ptp(world.positions_of(list(world.entities.values())), axis=0)))
