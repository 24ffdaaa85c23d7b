"""The main job: five enemies hunt a scripted player, and one learns its habits."""

from pathlib import Path
from typing import Any

from .. import eqs
from ..common.errors import OutwitError
from ..common.files import FilePath
from ..scenes import hide_and_seek
from ..scenes.hide_and_seek import ENEMIES
from .batch import Simulation, game_seeds, play_games
from .demo_of_habits import show_learning
from .drawing import charts, figures, maps
from .inspector.page import inspect
from .replay import replay
from .report import Report
from .runner import Progress, running

DIFFICULTIES = ("easy", "medium", "hard")
_MOST_IN_THE_DARK = 80


def demo(
    out: FilePath,
    level: FilePath | None = None,
    walls: str | None = None,
    games: int = 100,
    seed: int = 0,
    *,
    progress: Progress | None = None,
) -> Report:
    """Play each enemy, and write pictures, a recording and its inspector page into the folder `out`."""
    ground = {"level": level, "walls": walls}
    Path(out).mkdir(parents=True, exist_ok=True)
    runs: dict[str, Simulation] = {}
    with running(progress=progress) as runner:
        for index, (name, settings) in enumerate(ENEMIES.items()):
            stage = runner.stage(index, 2 * len(ENEMIES))
            runs[name] = play_games(stage, "hide-and-seek", games, seed, settings | ground)
        sittings, learning = show_learning(runner.stage(1, 2), Path(out), min(games, _MOST_IN_THE_DARK), seed)
    moment = maps.score_maps(_one_moment(ground, seed), "Where the enemy would patrol next, at each difficulty")
    scores = charts.score_distributions(runs, "items that the player collected")
    pictures = figures.save(moment, Path(out, "score-maps.png")), figures.save(scores, Path(out, "scores.png"))
    # The game in which the medium enemy had most to think about, short of a stalemate.
    moves = [game["enemy_moves"] * (game["outcome"] != "timeout") for game in runs["medium"].games]
    recording = replay(
        "hide-and-seek", Path(out, "game.outwit"), moves.index(max(moves)), seed, ENEMIES["medium"] | ground
    )
    return Report(runs, (*pictures, learning), inspect(recording), sittings)


def _one_moment(ground: dict[str, Any], seed: int) -> dict[str, eqs.Result]:
    """The same query at each difficulty, at a moment with much open ground and the player not far off."""
    moments = []
    for game_seed in game_seeds(seed, 100):
        if len(moments) >= 30:
            break
        game = hide_and_seek.make(game_seed, ENEMIES["easy"] | ground)
        while not game.done:
            before, last = game.world.fork(), game.enemy.results.get("goal")
            game.step()
            if (result := game.enemy.results.get("goal")) is not last and result is not None:
                clarity = len(result.items) - 30 * abs(game.enemy.distance_to(game.player) / game.metre - 9)
                moments.append((clarity, before, game.world.time))
    if not moments:
        raise OutwitError("The enemy never patrols on this level, since it always sees the player. Try a larger one.")
    _, before, time = max(moments, key=lambda moment: moment[0])
    return {name: _asked_at(before, name, time) for name in DIFFICULTIES}


def _asked_at(world: Any, difficulty: str, time: float) -> eqs.Result:
    fork = world.fork()
    fork.board["difficulty"] = difficulty
    fork.step(time - fork.time)
    return fork.board["enemy"].results["goal"]
