"""Training a model on its own play."""

import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..common.checks import whole
from ..common.files import FilePath
from ..models import Dataset, Trained, Training, train
from ..scenes import Scene
from .batch import game_seeds, record_games
from .runner import Progress, running
from .workers import Jobs

# Older rounds show what a worse player would have achieved.
_ROUNDS_REMEMBERED = 4


def train_on(
    scene: str | Scene,
    games: int,
    seed: int = 0,
    settings: Mapping[str, Any] | None = None,
    *,
    jobs: Jobs = 1,
    progress: Progress | None = None,
    keep: FilePath | None = None,
    rounds: int = 1,
    training: Training | None = None,
    folder: FilePath | None = None,
) -> Trained:
    """Record games and train on them. Each later round plays with the setting `model` set to the one before.

    Args:
        games: In each round.
        folder: Where to put those models for a while. A cluster's workers must be able to read it.
    """
    settings, recent = dict(settings or {}), []
    seeds = [seed, *game_seeds(seed, whole(rounds, "The number of rounds", 1))[1:]]
    with running(jobs, progress, keep) as runner, tempfile.TemporaryDirectory(prefix=".outwit-", dir=folder) as scratch:
        for index, round_seed in enumerate(seeds):
            recording, learning = (runner.stage(2 * index + half, 2 * rounds) for half in (0, 1))
            played = record_games(recording, scene, games, round_seed, settings)
            recent = [*recent, played][-_ROUNDS_REMEMBERED:]
            trained = train(Dataset.join(recent), training or Training(seed=seed), learning.progress)
            settings["model"] = str(trained.export(Path(scratch, f"round-{index + 1}.onnx")).resolve())
    return trained  # pyright: ignore[reportPossiblyUnboundVariable]
