"""Recording one game of a batch."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from .. import bt
from ..common.checks import whole
from ..common.errors import OutwitError
from ..common.files import FilePath
from ..scenes import Scene, Sitting
from .batch import game_seeds, maker, play_out


def replay(
    scene: str | Scene, path: FilePath, game: int = 0, seed: int = 0, settings: Mapping[str, Any] | None = None
) -> Path:
    """Write a recording, for `inspect`, of the game that `simulate` lists at this place, counting from 0."""
    settings = dict(settings or {})
    *earlier, own = game_seeds(seed, whole(game, "The game's number") + 1)
    make = maker(scene, settings)
    for each in earlier if Sitting.is_asked_for(settings) else ():
        play_out(make(each))
    played = make(own)
    if not isinstance(world := getattr(played, "world", None), bt.World):
        raise OutwitError(f"A game of {scene} cannot be recorded. Give it its bt.World as the attribute `world`.")
    with bt.Recorder(world, path) as recorder:
        play_out(played)
    return recorder.path
