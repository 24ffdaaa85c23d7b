"""Comparing enemies: how games end, and where everyone went."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ..common.checks import as_points
from ..common.errors import OutwitError
from ..common.files import FilePath
from ..eqs.contexts import as_group
from ..scenes import Scene, Sitting, find_scene
from .batch import Progress, Simulation, game_seeds, part_of, watch
from .calibration import model_of
from .drawing import charts, figures
from .workers import Jobs, executor_for

_POINTS_PER_GAME = 200
_TRACKS = "outwit tracks"


@dataclass(frozen=True)
class Report:
    runs: dict[str, Simulation]
    """By enemy. All play the same seeds."""
    pictures: tuple[Path, ...]


def report(
    scene: str | Scene,
    out: FilePath,
    enemies: Mapping[str, Mapping[str, Any]] | None = None,
    games: int = 200,
    seed: int = 0,
    settings: Mapping[str, Any] | None = None,
    jobs: Jobs = 1,
    progress: Progress | None = None,
    keep: FilePath | None = None,
) -> Report:
    """Play each enemy, and write box plots and, if the game gives `positions()`, heat maps into the folder `out`.

    Args:
        enemies: By name, the settings that each adds to `settings`. By default, each level of the scene's model.
    """
    settings = dict(settings or {})
    enemies = enemies or _levels(scene, settings)
    # Making a game of each first also finds a bad setting before the long wait.
    levels = {name: _level(scene, seed, settings | dict(own)) for name, own in enemies.items()}
    Path(out).mkdir(parents=True, exist_ok=True)
    runs, tracks = {}, {}
    with executor_for(jobs) as pool:
        for index, (name, own) in enumerate(enemies.items()):
            stage = part_of(progress, index, len(enemies))
            run = watch(scene, games, seed, settings | dict(own), pool, stage, keep, _track)
            tracks[name] = _merged([game.pop(_TRACKS) for game in run.games])
            runs[name] = run
    pictures = [figures.save(charts.box_plots(runs), Path(out, "box-plots.png"))]
    if any(tracks.values()):
        pictures.append(figures.save(charts.heat_maps(tracks, levels), Path(out, "heat-maps.png")))
    return Report(runs, tuple(pictures))


def _levels(scene: str | Scene, settings: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
    model = model_of(scene, settings)
    if model is None:
        raise OutwitError("Say which enemies to compare, as in --enemy difficulty=easy --enemy difficulty=hard.")
    return {name: {"difficulty": name} for name in model.info.levels}


def _track(game: Any) -> dict[str, Any]:
    """Play a game, and add (x, y, weight) for an even share of the positions under each name."""
    tracks: dict[str, list[Any]] = {}
    positions = getattr(game, "positions", dict)
    while not game.done:
        game.step()
        for name, places in positions().items():
            found = as_group(places, f'The positions of "{name}"')
            tracks.setdefault(name, []).extend(tuple(getattr(each, "position", each)) for each in found)
    thinned = {}
    for name, points in tracks.items():
        stride = len(points) // _POINTS_PER_GAME + 1
        kept = as_points(points[::stride], f'The positions of "{name}"')
        thinned[name] = np.c_[kept, np.full(len(kept), stride)]
    return {**game.result(), _TRACKS: thinned}


def _merged(games: list[dict[str, Any]]) -> dict[str, np.ndarray]:
    names = dict.fromkeys(name for game in games for name in game)
    return {name: np.reshape([row for game in games for row in game.get(name, ())], (-1, 3)) for name in names}


def _level(scene: str | Scene, seed: int, settings: dict[str, Any]) -> Any:
    first = game_seeds(seed, 1)[0]
    game = (
        Sitting(scene, settings).make(first)
        if Sitting.is_asked_for(settings)
        else find_scene(scene).make(first, settings)
    )
    return getattr(getattr(game, "world", None), "level", None)
