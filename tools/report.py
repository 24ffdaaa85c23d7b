"""Comparing enemies: how games end, and where everyone went."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..common.errors import OutwitError
from ..common.files import FilePath
from ..scenes import Scene
from . import tracks
from .batch import Simulation, game_seeds, maker, play_games
from .calibration import model_of
from .drawing import charts, figures
from .playtests import FEELINGS, read_playtest
from .runner import Progress, running
from .workers import Jobs


@dataclass(frozen=True)
class Report:
    runs: dict[str, Simulation]
    """By enemy."""
    pictures: tuple[Path, ...]
    page: Path | None = None
    """The inspector's page of one game, from `demo`."""
    sittings: dict[str, list[Simulation]] = field(default_factory=dict)
    """From `demo`: by enemy, runs of games in the dark against one player with habits."""


def report(
    scene: str | Scene,
    out: FilePath,
    enemies: Mapping[str, Mapping[str, Any]] | None = None,
    games: int = 200,
    seed: int = 0,
    settings: Mapping[str, Any] | None = None,
    *,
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
    runs = {}
    with running(jobs, progress, keep) as runner:
        for index, (name, own) in enumerate(enemies.items()):
            stage, changed = runner.stage(index, len(enemies)), settings | dict(own)
            runs[name] = play_games(stage, scene, games, seed, changed, tracks.track, saves_director=False)
    return Report(runs, _pictures(runs, levels, out))


def report_playtest(scene: str | Scene, out: FilePath, playtests: Iterable[FilePath]) -> Report:
    """The same pictures for the games that people played with `play(playtest=...)`, and how hard each enemy felt."""
    runs: dict[str, Simulation] = {}
    for game in (game for file in playtests for game in read_playtest(file)):
        runs.setdefault(game["enemy"], Simulation([])).games.append(game)
    if not runs:
        raise OutwitError("The playtest has no games. Play some with `outwit play --playtest FILE`.")
    runs = dict(sorted(runs.items(), key=lambda each: -each[1].mean().mean))
    levels = {name: _level(scene, 0, run.games[0]["settings"]) for name, run in runs.items()}
    felt = figures.save(charts.feelings(runs, FEELINGS), Path(out, "felt.png"))
    return Report(runs, (*_pictures(runs, levels, out), felt))


def _pictures(runs: Mapping[str, Simulation], levels: Mapping[str, Any], out: FilePath) -> tuple[Path, ...]:
    """Takes the tracks out of the games."""
    places = {name: tracks.merged(game.pop(tracks.KEY, {}) for game in run.games) for name, run in runs.items()}
    boxes = figures.save(charts.box_plots(runs), Path(out, "box-plots.png"))
    if not any(places.values()):
        return (boxes,)
    return boxes, figures.save(charts.heat_maps(places, levels), Path(out, "heat-maps.png"))


def _levels(scene: str | Scene, settings: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
    model = model_of(scene, settings)
    if model is None:
        raise OutwitError("Say which enemies to compare, as in --enemy difficulty=easy --enemy difficulty=hard.")
    return {name: {"difficulty": name} for name in model.info.levels}


def _level(scene: str | Scene, seed: int, settings: dict[str, Any]) -> Any:
    game = maker(scene, settings)(game_seeds(seed, 1)[0])
    return getattr(getattr(game, "world", None), "level", None)
