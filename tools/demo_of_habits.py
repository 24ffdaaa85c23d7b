"""The demo's second part: in the dark, an enemy learns one player's private route."""

import math
import tempfile
from pathlib import Path

from ..scenes import hide_and_seek
from .batch import Simulation, game_seeds, play_games
from .drawing import figures, learning
from .runner import Runner

DARK = {"knowledge": "blind", "light": 6, "player": "router", "habit": 1}
WRITTEN, LEARNER = "intercept", "learner"
# One sitting is too noisy for a curve, so the enemy meets the same player this often, each time afresh.
_SITTINGS = 4
_MOMENTS, _GLIMPSE_AT = 6, 7.0


def show_learning(runner: Runner, out: Path, games: int, seed: int) -> tuple[dict[str, list[Simulation]], Path]:
    """Plays about `games` games with each enemy. Returns the sittings of each, and the picture."""
    length, sittings = math.ceil(games / _SITTINGS), {WRITTEN: [], LEARNER: []}
    with tempfile.TemporaryDirectory() as folder:
        enemies = {}
        for index, own_seed in enumerate(game_seeds(seed, _SITTINGS)):
            enemies = {WRITTEN: {"patrol": "intercept"}, LEARNER: {"memory": str(Path(folder, f"{index}.json"))}}
            for part, (name, settings) in enumerate(enemies.items()):
                stage = runner.stage(2 * index + part, 2 * _SITTINGS)
                sittings[name].append(play_games(stage, "hide-and-seek", length, own_seed, DARK | settings))
        glimpses = _glimpses(enemies, seed)
    return sittings, figures.save(learning.learning(sittings, glimpses), out / "learning.png")


def _glimpses(enemies: dict[str, dict[str, str]], seed: int) -> dict[str, learning.Glimpse]:
    """Of a few games, the one in which the player gets farthest unseen. Whose belief is right plays no part."""
    moments = [
        {name: _glimpse(own_seed, settings) for name, settings in enemies.items()}
        for own_seed in game_seeds(seed + 1, _MOMENTS)
    ]
    return max(moments, key=lambda each: min(map(_clarity, each.values())))


def _clarity(glimpse: learning.Glimpse) -> tuple[int, float]:
    return round(glimpse.unseen_for), math.dist(glimpse.route[0], glimpse.route[-1])


def _glimpse(seed: int, settings: dict[str, str]) -> learning.Glimpse:
    game = hide_and_seek.make(seed, DARK | settings)
    items, route = [each.position for each in game.world.tagged("item")], [game.player.position]
    while not (game.done or game.world.has_reached(_GLIMPSE_AT)):
        game.step()
        route.append(game.player.position)
    belief = game.world.board["belief"]
    return learning.Glimpse(game.world.level, items, route, game.enemy.position, belief.snapshot(), belief.age)
