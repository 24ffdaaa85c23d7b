"""A scene behind Gymnasium's interface. This file imports gymnasium, so only `as_gym` may import it."""

from collections.abc import Callable, Mapping
from typing import Any

import gymnasium
import numpy as np

from .. import bt, models
from ..bt.core.clock import next_beat
from ..bt.nodes.policies import Actions, Observe, action_names, observation, perform
from ..common.checks import finite
from ..common.errors import OutwitError
from ..scenes import Scene
from .seats import seat_in

_LARGEST = float(np.finfo(np.float32).max)
_MOST_STEPS = 100_000
"""Of a game between two choices."""


class SceneEnv(gymnasium.Env):
    """See `as_gym`."""

    def __init__(
        self,
        scene: Scene,
        settings: Mapping[str, Any],
        agent: str | None,
        observe: Observe | None,
        actions: Actions | None,
        score: Callable[[Any], float],
        interval: float,
    ) -> None:
        self._scene, self._settings, self._score_of, self._interval = scene, settings, score, interval
        # Spaces must be known before the first reset, and the same in every copy, so seed 0 settles the defaults.
        self._seat = seat_in(scene, scene.make(0, settings), agent, actions is not None)
        self.observe = self._seat.default_observe(interval) if observe is None else observe
        self.actions = self._seat.default_actions(interval) if actions is None else actions
        self._has_default_actions, self._is_playing = actions is None, False
        outputs, width = action_names(self.actions), len(observation(self.observe, self._seat.subject))
        self.observation_space = gymnasium.spaces.Box(-_LARGEST, _LARGEST, (width,), np.float32)
        if isinstance(self.actions, bt.Axes):
            self.action_space = gymnasium.spaces.Box(-1, 1, (len(outputs),), np.float32)
        else:
            self.action_space = gymnasium.spaces.Discrete(len(outputs))
        features = tuple(getattr(self.observe, "names", ())) or tuple(f"observed {i}" for i in range(width))
        self.model_info = models.ModelInfo(features, outputs, interval=interval or None, levels={})
        """For `models.export`, so that `bt.RunPolicy` can check the file, and keep to the same interval."""

    @property
    def game(self) -> Any:
        return self._seat.game

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        """The game is the scene's own for that seed. `options` are settings for this game alone."""
        super().reset(seed=seed)
        seed = int(self.np_random.integers(2**53)) if seed is None else seed
        self._seat.take(self._scene.make(seed, {**self._settings, **(options or {})}))
        self._due = self._world.time if self._world else 0.0
        self._play_on()
        self._score, self._is_playing = self._score_now(), True
        return self._observation(), {"seed": seed, **self._mask()}

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        if not self._is_playing:
            raise gymnasium.error.ResetNeeded("No game is going on. Call reset() first.")
        action = self._checked(action)
        if not self.game.done:
            perform(self.actions, action, self._seat.subject)
        if not self.game.done:
            self.game.step()
            self._play_on()
        before, self._score = self._score, self._score_now()
        self._is_playing = not self.game.done
        result = {} if self._is_playing else dict(self.game.result())
        is_cut_off = result.get("outcome") == "timeout"
        info = {**self._mask(), **({"result": result} if result else {})}
        return self._observation(), self._score - before, not (self._is_playing or is_cut_off), is_cut_off, info

    @property
    def _world(self) -> bt.World | None:
        return world if isinstance(world := getattr(self.game, "world", None), bt.World) else None

    def _play_on(self) -> None:
        """Until the next choice is due. They keep to a beat, as those of `bt.RunPolicy` do."""
        world = self._world
        for _ in range(_MOST_STEPS):
            if self.game.done or ((world is None or world.has_reached(self._due)) and not self._seat.is_waiting()):
                if world and self._interval:
                    self._due = next_beat(self._due, self._interval, world.time)
                return
            self.game.step()
        raise OutwitError(
            f"No choice came due in {_MOST_STEPS:,} steps. The game must end, and step its world, or give interval=0."
        )

    def _checked(self, action: Any) -> Any:
        values, outputs = np.asarray(action), len(self.model_info.outputs)
        if isinstance(self.actions, bt.Axes):
            if values.shape == (outputs,) and values.dtype.kind in "fiu" and np.isfinite(values).all():
                return values
        elif values.size == 1 and values.dtype.kind in "iu" and 0 <= values.item() < outputs:
            return values.item()
        raise OutwitError(f"The action {action!r:.80} is not one of {self.action_space}.")

    def _score_now(self) -> float:
        return finite(self._score_of(self.game), "The game's score")

    def _observation(self) -> np.ndarray:
        if isinstance(subject := self._seat.subject, bt.Entity) and not subject.alive:
            return np.zeros(len(self.model_info.features), np.float32)
        row = observation(self.observe, subject)
        if len(row) != (width := len(self.model_info.features)):
            raise OutwitError(f"The observation had {width} numbers, and now has {len(row)}. Pad it to one length.")
        return row

    def _mask(self) -> dict[str, Any]:
        mask = self._seat.mask() if self._has_default_actions else None
        return {} if mask is None else {"action_mask": np.array(mask, np.int8)}
