"""Any scene as a Gymnasium environment."""

import functools
from collections.abc import Callable, Mapping
from typing import Any

from ..bt.nodes.policies import Actions, Observe
from ..common.checks import finite
from ..common.extras import require_extra
from ..scenes import Scene, find_scene


def as_gym(
    scene: str | Scene,
    settings: Mapping[str, Any] | None = None,
    *,
    agent: str | None = None,
    observe: Observe | None = None,
    actions: Actions | None = None,
    score: Callable[[Any], float] | None = None,
    interval: float = 0.3,
) -> Any:
    """A `gymnasium.Env` in which the learner has a person's seat. It needs the `gym` extra.

    Args:
        agent: The name of an agent for the learner to play instead, in place of its tree.
        observe, actions: As for `bt.RunPolicy`. Where the learner has no body, they are given the game.
        score: A function of the game. The reward is how much it rose during a step. By default, the game's score.
        interval: Game seconds for each step of the environment. With 0, or without a `world`, it is one of the game's.
    """
    require_extra("gym", "gymnasium")
    from gymnasium.envs.registration import EnvSpec

    from .gym_env import SceneEnv

    found = find_scene(scene)
    seated = {**(getattr(found, "HUMAN", {}) if agent is None else {}), **(settings or {})}
    env = SceneEnv(found, seated, agent, observe, actions, score or _score, finite(interval, "interval", 0))
    choices = {"agent": agent, "observe": observe, "actions": actions, "score": score, "interval": interval}
    again = functools.partial(as_gym, scene, settings, **choices)
    # Wrappers deep-copy the spec. A function is shared, where a partial would be copied with its module, and fail.
    env.spec = EnvSpec("outwit/Scene-v0", lambda **changes: again(**changes))
    return env


def _score(game: Any) -> float:
    return game.score if hasattr(game, "score") else game.result().get("score")
