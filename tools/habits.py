"""Training habits on a scene's games."""

from collections.abc import Mapping
from typing import Any

from ..common.errors import OutwitError
from ..common.extras import require_extra
from ..common.files import FilePath
from ..models import Habits, TrainedHabits, train_habits
from ..scenes import Scene, find_scene
from .batch import simulate
from .runner import Progress
from .workers import Jobs


def train_habits_on(
    scene: str | Scene,
    games: int,
    seed: int = 0,
    settings: Mapping[str, Any] | None = None,
    *,
    jobs: Jobs = 1,
    progress: Progress | None = None,
    keep: FilePath | None = None,
) -> TrainedHabits:
    """Play games as `simulate` does, and train the scene's habits on the `visits` and `start` of their results."""
    require_extra("train", "torch", "onnx")
    if (habits := habits_of(scene, settings or {})) is None:
        raise OutwitError(f"{scene} learns no habits with these settings. Give it habits(settings), or other settings.")
    played = simulate(scene, games, seed, settings, jobs=jobs, progress=progress, keep=keep).games
    if not all("visits" in game for game in played):
        raise OutwitError('To learn habits from, each result needs "visits": the goals, in the order of their visits.')
    return train_habits(habits, [game["visits"] for game in played], [game.get("start") for game in played])


def habits_of(scene: str | Scene, settings: Mapping[str, Any]) -> Habits | None:
    habits = getattr(find_scene(scene), "habits", None)
    return habits(settings) if callable(habits) else None  # pyright: ignore[reportReturnType]
